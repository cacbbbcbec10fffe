"""A chosen threshold, and how far to trust it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clfeval.analyses.context import Context
from clfeval.analyses.selection import Selection
from clfeval.analyses.thresholds.chosen import choice_items
from clfeval.analyses.thresholds.cross_fitting import CrossFit, Spread, bootstrap_spread, cross_fit
from clfeval.analyses.thresholds.goal import Wish
from clfeval.analyses.thresholds.search import Goal, cost, find_best, impossibility_reason, value_of
from clfeval.analyses.thresholds.table import label_metrics, takes_risk
from clfeval.core.arrays import Array, cached
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, plural, suggestion
from clfeval.inference.backend import Backend
from clfeval.inference.bootstrap import Resampler
from clfeval.inference.estimating import IntervalSettings
from clfeval.inference.folds import deal_folds
from clfeval.io.thresholds import ChosenThreshold
from clfeval.metrics.declaration import Metric
from clfeval.metrics.registry import find_metric
from clfeval.report.blocks import Item
from clfeval.report.text import to_text
from clfeval.summaries.counts import Counts

# `auto` resamples for the threshold's spread up to this many scores: rows times classes.
MOST_RESAMPLED_SCORES = 50_000
_WHAT = "choosing a threshold"


class Search:
    """What was asked for, and the folds and resamples that every model and class shares."""

    def __init__(
        self,
        backend: Backend,
        goal: Goal,
        metrics: Sequence[Metric],
        folds: int | None,
        intervals: IntervalSettings,
    ) -> None:
        self.backend, self.goal, self.folds, self.intervals = backend, goal, folds, intervals
        self.metrics = {metric.name: metric for metric in metrics}
        self.rows = None if backend.local is None else backend.local.rows
        self._dealt: dict[int, tuple[Dataset, Array]] = {}
        self._resamplers: dict[int, Resampler] = {}

    @cached
    def obstacle(self) -> str | None:
        """Why there can be no folds."""
        rows = self.rows
        if rows is None:
            return "they need the rows in memory"
        units = rows.schema.rows if rows.cluster is None else len(np.unique(rows.cluster))
        if units < (self.folds or 0):
            unit = "row" if rows.cluster is None else "cluster"
            return f"{self.folds} folds cannot be made of {plural(units, unit)}"
        return None

    def _scores_alone(self, model: int) -> Dataset:
        assert self.rows is not None
        return replace(self.rows.only([model]), predicted=[None] * len(self.rows.predicted))

    def dealt(self, model: int) -> tuple[Dataset, Array] | None:
        if self.folds is None or self.obstacle:
            return None
        if model not in self._dealt:
            self._dealt = {
                model: deal_folds(self._scores_alone(model), self.folds, self.intervals.seed)
            }
        return self._dealt[model]

    def resampler(self, model: int) -> Resampler:
        if model not in self._resamplers:
            self._resamplers = {model: Resampler(self._scores_alone(model), self.intervals.seed)}
        return self._resamplers[model]

    @property
    def spread_method(self) -> str | None:
        schema, method = self.backend.schema, self.intervals.method
        if method == "none" or self.obstacle:
            return None
        scores = schema.rows * (1 if schema.task == "binary" else len(schema.classes))
        if method != "auto" or scores <= MOST_RESAMPLED_SCORES:
            return "bootstrap"
        return "folds" if self.folds else None

    def read(self, counts: Counts) -> dict[str, float]:
        return {name: float(value_of(metric, counts)) for name, metric in self.metrics.items()}


class Point:
    """One model's threshold for one class. Folds and resamples wait until they are asked for."""

    def __init__(self, search: Search, chosen: Selection) -> None:
        self.search, self.chosen, self.view = search, chosen, chosen.view(_WHAT)
        ranking = chosen.ranking(_WHAT)
        self.best = find_best(ranking, search.goal)
        (self.score,) = self.best.thresholds(self.chosen.model.lower)
        self.failure = (
            impossibility_reason(ranking, search.goal) if np.isnan(self.best.merit) else None
        )

    @property
    def name(self) -> str:
        _, segment, class_ = self.chosen.labels.values()
        parts = {"model": self.chosen.model.name, "segment": segment, "class": class_}
        return ", ".join(f"{key} {value!r}" for key, value in parts.items() if value is not None)

    def named(self, score: Any) -> Any:
        """A threshold as `evaluate()` takes it."""
        grades = self.chosen.model.grades
        if not grades or score != score:
            return score
        position = math.floor(score) if self.chosen.model.lower else math.ceil(score)
        if 0 <= position < len(grades):
            return grades[position]
        # Past the last grade. A whole number could be some grade's name.
        return -0.5 if position < 0 else len(grades) - 0.5

    @cached
    def _by_folds(self) -> CrossFit:
        search = self.search
        if self.failure or (dealt := search.dealt(self.view.model)) is None:
            return CrossFit()
        return cross_fit(*dealt, self.view, search.goal, search.spread_method == "folds")

    @cached
    def spread(self) -> Spread:
        search, intervals = self.search, self.search.intervals
        if self.failure or search.spread_method is None:
            return Spread()
        if search.spread_method == "folds":
            ends = self._by_folds.spread
        else:
            resampler = search.resampler(self.view.model)
            ends = bootstrap_spread(
                resampler, self.view, search.goal, intervals.resamples, intervals.confidence
            )
            resampler.sorted.clear()
        # Of two equals, and against NaN, these give the first.
        low, high = min(ends.low, self.score), max(ends.high, self.score)
        return Spread(self.named(low), self.named(high), ends.failed)

    @property
    def in_sample(self) -> dict[str, float]:
        return self.search.read(self.best.counts)

    @property
    def cross_fitted(self) -> dict[str, float] | None:
        counts = self._by_folds.counts
        return None if counts is None else self.search.read(counts)

    @property
    def notes(self) -> list[str]:
        if self.failure:
            return [f"For {self.name}, {self.failure}. Its threshold flags nothing."]
        notes = [f"For {self.name}, it is best to flag nothing."] if self.best.nothing else []
        if failed := self._by_folds.failed:
            notes.append(
                f"For {self.name}, no threshold would do in {plural(failed, 'fold')}, where "
                "cross-fitting flags nothing."
            )
        if self.spread.failed > 0.01:
            tries = "folds alone" if self.search.spread_method == "folds" else "resamples"
            notes.append(
                f"For {self.name}, no threshold would do in {self.spread.failed:.0%} of the "
                f"{tries}, "
                + (
                    "so there is no spread."
                    if self.spread.failed > 0.5
                    else "which the spread leaves out."
                )
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.chosen.labels,
            "value": self.named(self.score),
            "low": self.spread.low,
            "high": self.spread.high,
            "met": self.failure is None,
            "in_sample": self.in_sample,
            "cross_fitted": self.cross_fitted,
        }


class ThresholdChoice:
    """The best threshold for a goal, from `Evaluation.threshold`.

    `choice["recall"]` is a metric at the threshold, on the rows that chose it. With several
    classes, the threshold and each of its figures is a dict by class. To apply the choice, pass it
    to `evaluate` as `threshold`.

    Attributes
    ----------
    model : str
        The model that the attributes describe. With several models it is the first, and `to_dict`
        has them all.

    Examples
    --------
    >>> from clfeval import evaluate
    >>> path = "examples/breast_cancer.csv"
    >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
    >>> choice = ev.threshold("f1")
    >>> round(choice.value, 3), round(choice["recall"], 3)
    (0.542, 0.774)
    >>> round(choice.in_sample["f1"], 2), round(choice.cross_fitted["f1"], 2)
    (0.82, 0.81)
    """

    def __init__(self, search: Search, selections: Sequence[Selection]) -> None:
        self._search = search
        self._points = [Point(search, chosen) for chosen in selections]
        if all(point.failure for point in self._points):
            first = self._points[0]
            raise InputError(f"For {first.name}, {first.failure}. Ask for something else")
        # With several models, the attributes are the first one's.
        self.model = selections[0].model.name
        self._of_model = [point for point in self._points if point.chosen.model.name == self.model]

    def _by_class(self, read: Callable[[Point], Any]) -> Any:
        if len(self._of_model) == 1:
            return read(self._of_model[0])
        return {point.chosen.labels["class"]: read(point) for point in self._of_model}

    @property
    def value(self) -> Any:
        """The threshold, as `evaluate(threshold=...)` takes it."""
        return self._by_class(lambda point: point.named(point.score))

    @property
    def score(self) -> Any:
        """The same as a number: for a grade, its position."""
        return self._by_class(lambda point: point.score)

    @property
    def low(self) -> Any:
        """The lower end of the threshold's own spread; NaN if there is none."""
        return self._by_class(lambda point: point.spread.low)

    @property
    def high(self) -> Any:
        """The upper end of the threshold's own spread; NaN if there is none."""
        return self._by_class(lambda point: point.spread.high)

    @property
    def in_sample(self) -> Any:
        """Each label metric by name, on the rows that chose the threshold. These flatter it."""
        return self._by_class(lambda point: point.in_sample)

    @property
    def cross_fitted(self) -> Any:
        """The same with each fold judged at the other folds' choice; None without folds."""
        return self._by_class(lambda point: point.cross_fitted)

    @property
    def costs(self) -> dict[str, float] | None:
        """The cost of each of the four outcomes, if any were given."""
        priced = self._search.metrics.get("cost")
        return dict(priced.settings) if priced and priced.declaration == cost.declaration else None

    @property
    def notes(self) -> list[str]:
        """What was left out, or could not be met."""
        obstacle = self._search.obstacle
        general = [f"No cross-fitted figures and no spread: {obstacle}."] if obstacle else []
        return general + [note for point in self._points for note in point.notes]

    def __getitem__(self, metric: str | Metric) -> Any:
        known = self._search.metrics
        wanted = (
            known[metric] if isinstance(metric, str) and metric in known else find_metric(metric)
        )
        if known.get(wanted.name, wanted).declaration == wanted.declaration:
            wanted = known.get(wanted.name, wanted)  # With the evaluation's parameters.
        if wanted.summary != "counts" or takes_risk(wanted):
            raise InputError(
                f"A threshold has no {wanted.name!r}. {suggestion(wanted.name, list(known))}"
            )
        return self._by_class(lambda point: float(value_of(wanted, point.best.counts)))

    def __float__(self) -> float:
        return float(self.score)

    def to_dict(self) -> dict[str, Any]:
        """Give the choice as plain values, as in the JSON result.

        Returns
        -------
        dict
            - `model`, `value`: the first model, and its threshold.
            - `maximize`, `minimize`, `costs`, `at_least`, `at_most`, `folds`: what was asked for.
            - `spread`: where `low` and `high` come from: "bootstrap", "folds" or None.
            - `choices`: a dict for each model and class. It has `model`, `segment`, `class`,
              `value`, `low`, `high`, `met` (whether any threshold would do), `in_sample` and
              `cross_fitted`.
            - `notes`: what was left out, or could not be met.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> (entry,) = ev.threshold("f1").to_dict()["choices"]
        >>> round(entry["value"], 3), entry["met"]
        (0.542, True)
        """
        search, goal = self._search, self._search.goal
        return {
            "model": self.model,
            "value": self.value,
            "maximize": goal.metric.name if goal.sign > 0 else None,
            "minimize": goal.metric.name if goal.sign < 0 else None,
            "costs": self.costs,
            "at_least": {m.name: bound for m, sign, bound in goal.limits if sign > 0},
            "at_most": {m.name: bound for m, sign, bound in goal.limits if sign < 0},
            "folds": search.folds,
            "spread": search.spread_method,
            "choices": [point.to_dict() for point in self._points],
            "notes": self.notes,
        }

    def summary(self) -> list[Item]:
        """Give the parts of the printed choice.

        Returns
        -------
        list
            Sentences as text, and tables that have a `header` and `rows`.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> sentence, table = ev.threshold("f1").summary()
        >>> table.header
        ['Best threshold', 'logistic']
        """
        return choice_items(self.to_dict(), self._search.metrics)

    def __repr__(self) -> str:
        return to_text(self.summary())


def choose_threshold(
    context: Context, selections: Sequence[Selection], wish: Wish
) -> ThresholdChoice:
    goal, named = wish.read(lambda name: label_metrics(context, name)[0])
    usual = [metric for metric in label_metrics(context) if not takes_risk(metric)]
    backend, intervals = selections[0].backend, context.settings.intervals
    search = Search(backend, goal, [*usual, *named], wish.folds or None, intervals)
    return ThresholdChoice(search, selections)


def metrics_of(choice: ThresholdChoice) -> dict[str, Metric]:
    """The metrics in its `to_dict()`, by name."""
    return choice._search.metrics


def as_threshold(choice: ThresholdChoice) -> ChosenThreshold:
    """For `evaluate(threshold=choice)`."""
    values: dict[str, Any] = {}
    for point in choice._points:
        model, class_ = point.chosen.model.name, point.chosen.labels["class"]
        value = point.named(point.score)
        values[model] = value if class_ is None else values.get(model, {}) | {class_: value}
    models = {point.chosen.model.name: point.chosen.model for point in choice._points}
    return ChosenThreshold(values, models)
