"""A chosen threshold, and how far to trust it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from clfeval.analyses.selection import Selection
from clfeval.analyses.thresholds.cross_fitting import CrossFit, Spread, bootstrap_spread, cross_fit
from clfeval.analyses.thresholds.search import Goal, cost, find_best, value_of, why_impossible
from clfeval.core.arrays import Array, cached
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, plural, suggestion
from clfeval.inference.bootstrap import Resampler
from clfeval.inference.estimating import IntervalSettings
from clfeval.inference.folds import deal_folds
from clfeval.inference.views import Backend
from clfeval.metrics.declaration import Metric
from clfeval.metrics.registry import find_metric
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
        self.metrics = {each.name: each for each in metrics}

    @cached
    def obstacle(self) -> str | None:
        """Why there can be no folds."""
        rows = self.backend.rows
        if rows is None:
            return "they need the rows in memory"
        units = rows.schema.rows if rows.cluster is None else len(np.unique(rows.cluster))
        if units < (self.folds or 0):
            unit = "row" if rows.cluster is None else "cluster"
            return f"{self.folds} folds cannot be made of {plural(units, unit)}"
        return None

    @cached
    def dealt(self) -> tuple[Dataset, Array] | None:
        if self.backend.rows is None or self.folds is None or self.obstacle:
            return None
        return deal_folds(self.backend.rows, self.folds, self.intervals.seed)

    @cached
    def resampler(self) -> Resampler:
        assert self.backend.rows is not None
        return Resampler(self.backend.rows, self.intervals.seed)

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
        return {name: float(value_of(each, counts)) for name, each in self.metrics.items()}


class Point:
    """One model's threshold for one class. Folds and resamples wait until they are asked for."""

    def __init__(self, search: Search, chosen: Selection) -> None:
        self.search, self.chosen, self.view = search, chosen, chosen.view(_WHAT)
        self.schema, ranking = chosen.backend.schema, chosen.ranking(_WHAT)
        self.best = find_best(ranking, search.goal)
        (self.score,) = self.best.thresholds(self.schema.lower)
        self.failure = why_impossible(ranking, search.goal) if np.isnan(self.best.merit) else None

    @property
    def name(self) -> str:
        _, segment, class_ = self.chosen.labels.values()
        parts = {"model": self.chosen.model.name, "segment": segment, "class": class_}
        return ", ".join(f"{key} {value!r}" for key, value in parts.items() if value is not None)

    def named(self, score: Any) -> Any:
        """A threshold as `evaluate()` takes it."""
        grades = self.schema.grades
        if not grades or score != score:
            return score
        position = math.floor(score) if self.schema.lower else math.ceil(score)
        if 0 <= position < len(grades):
            return grades[position]
        # Past the last grade. A whole number could be some grade's name.
        return -0.5 if position < 0 else len(grades) - 0.5

    @cached
    def _by_folds(self) -> CrossFit:
        search = self.search
        if search.dealt is None or self.failure:
            return CrossFit()
        return cross_fit(*search.dealt, self.view, search.goal, search.spread_method == "folds")

    @cached
    def spread(self) -> Spread:
        search, intervals = self.search, self.search.intervals
        if self.failure or search.spread_method is None:
            return Spread()
        if search.spread_method == "folds":
            found = self._by_folds.spread
        else:
            found = bootstrap_spread(
                search.resampler, self.view, search.goal, intervals.resamples, intervals.confidence
            )
            search.resampler.sorted.clear()
        # Of two equals, and against NaN, these give the first.
        low, high = min(found.low, self.score), max(found.high, self.score)
        return Spread(self.named(low), self.named(high), found.failed)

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
        notes = [f"For {self.name}, it is best to flag nothing."] * bool(self.best.nothing)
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
    """The best threshold for a goal. With several classes, each attribute is a dict by class.

    `choice["recall"]` is a metric at the threshold, on the rows that chose it.
    """

    def __init__(self, search: Search, selections: Sequence[Selection]) -> None:
        self._search = search
        self._points = [Point(search, chosen) for chosen in selections]
        if all(point.failure for point in self._points):
            first = self._points[0]
            raise InputError(f"For {first.name}, {first.failure}. Ask for something else")
        # The command chooses for every model at once. The attributes are the first one's.
        self.model = selections[0].model.name
        self._own = [point for point in self._points if point.chosen.model.name == self.model]

    def _each(self, read: Callable[[Point], Any]) -> Any:
        if len(self._own) == 1:
            return read(self._own[0])
        return {point.chosen.labels["class"]: read(point) for point in self._own}

    @property
    def value(self) -> Any:
        """The threshold, as `evaluate(threshold=...)` takes it."""
        return self._each(lambda point: point.named(point.score))

    @property
    def score(self) -> Any:
        """The same as a number: for a grade, its position."""
        return self._each(lambda point: point.score)

    @property
    def low(self) -> Any:
        """The lower end of the threshold's own spread; NaN if there is none."""
        return self._each(lambda point: point.spread.low)

    @property
    def high(self) -> Any:
        """The upper end of the threshold's own spread; NaN if there is none."""
        return self._each(lambda point: point.spread.high)

    @property
    def in_sample(self) -> Any:
        """Each label metric by name, on the rows that chose the threshold. These flatter it."""
        return self._each(lambda point: point.in_sample)

    @property
    def cross_fitted(self) -> Any:
        """The same with each fold judged at the other folds' choice; None without folds."""
        return self._each(lambda point: point.cross_fitted)

    @property
    def costs(self) -> dict[str, float] | None:
        """The cost of each of the four outcomes, if any were given."""
        found = self._search.metrics.get("cost")
        return dict(found.settings) if found and found.declaration == cost.declaration else None

    @property
    def notes(self) -> list[str]:
        """What was left out, or could not be met."""
        obstacle = self._search.obstacle
        general = [f"No cross-fitted figures and no spread: {obstacle}."] * bool(obstacle)
        return general + [note for point in self._points for note in point.notes]

    def __getitem__(self, metric: str | Metric) -> Any:
        known = self._search.metrics
        name = metric.name if isinstance(metric, Metric) else metric
        found = find_metric(metric) if name not in known else known[name]
        if isinstance(metric, Metric) and metric.declaration != found.declaration:
            found = metric
        elif found.name in known and found.declaration == known[found.name].declaration:
            found = known[found.name]
        if found.summary != "counts" or "risk" in found.parameters - found.settings.keys():
            raise InputError(f"A threshold has no {name!r}. {suggestion(name, list(known))}")
        return self._each(lambda point: float(value_of(found, point.best.counts)))

    def __float__(self) -> float:
        return float(self.score)

    def to_dict(self) -> dict[str, Any]:
        """As in the JSON result. `choices` has an entry for each model and class."""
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

    def summary(self) -> list[Any]:
        """Sentences, and tables as a header and rows."""
        from clfeval.report.decision_text import choice_items

        return choice_items(self.to_dict(), self._search.metrics)

    def __repr__(self) -> str:
        from clfeval.report.text import render

        return render(self.summary())
