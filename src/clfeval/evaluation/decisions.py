"""Thresholds and decision curves. These are methods of `Evaluation`."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from clfeval.analyses import decision_curve as decision
from clfeval.analyses.bins import distinct_scores
from clfeval.analyses.estimate_store import Names
from clfeval.analyses.selection import Selection
from clfeval.analyses.thresholds import search as cutting
from clfeval.analyses.thresholds.choice import Search, ThresholdChoice
from clfeval.analyses.thresholds.search import Goal, Limit, cost
from clfeval.core.errors import InputError, listing, option
from clfeval.evaluation.cuts import MOST_BANDS, read_cuts, shown_scores, sizes, stacked
from clfeval.evaluation.tables import labelled
from clfeval.metrics.declaration import Metric
from clfeval.metrics.registry import METRICS

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

MOST_THRESHOLD_VALUES = 500_000_000
MOST_FOLDS = 100
OUTCOMES = ("tp", "fp", "fn", "tn")
Bounds = Mapping[Any, float] | None


def label_metrics(ev: "Evaluation", names: Names = None) -> list[Metric]:
    """These metrics, checked to depend on a threshold; by default all that do."""
    if names is None:
        usual = [each for each in METRICS.values() if each.default]
        return [
            each
            for each in ev.figures.named([*usual, *(ev.settings.metrics or ())])
            if each.summary == "counts" and not each.average
            if each.name not in ("support", "prevalence")
        ]
    metrics = ev.figures.named(names)
    for each in metrics:
        if each.summary != "counts":
            raise InputError(
                f"{each.name} is not read from the four outcomes at a threshold. Use a label "
                "metric, such as f1, youden_j, mcc or recall"
            )
        if each.average and (ev.task != "binary" or each.average == "samples"):
            raise InputError(
                f"Each class has a threshold of its own, so {each.name} has none. "
                f"Use {each.name.rpartition('_')[0]}"
            )
    return metrics


def _takes_risk(metric: Metric) -> bool:
    return "risk" in metric.parameters and "risk" not in metric.settings


def threshold_table(
    selections: Sequence[Selection], metrics: Sequence[Metric], at: Any = None
) -> pl.DataFrame:
    """`ev.thresholds()` in Polars. Only models with probabilities get net benefit."""
    tables, schema = [], selections[0].backend.schema
    cuts = None if at is None else read_cuts(at, "at", schema.grades)
    for chosen in selections:
        ranking, model = chosen.ranking("a table of thresholds"), chosen.model
        points = distinct_scores(ranking) if cuts is None else len(cuts)
        if points * len(selections) * len(metrics) > MOST_THRESHOLD_VALUES:
            raise InputError(
                f"The table of thresholds would pass the limit of {MOST_THRESHOLD_VALUES:,} "
                f"values. Choose fewer thresholds with {option('at')}"
            )
        own = [each for each in metrics if model.has_probabilities or not _takes_risk(each)]
        columns: dict[str, Any] = cutting.threshold_table(ranking, own, model.kind or "rank", cuts)
        columns |= {name: sizes(columns[name], schema) for name in OUTCOMES if name in columns}
        scores = columns.pop("threshold")
        if not schema.grades:
            leading = {"threshold": shown_scores(scores, schema)}
        else:
            grade = pl.Series(scores).replace_strict(dict(enumerate(schema.grades)), default=None)
            leading = {"threshold": scores, "grade": grade}
        tables.append(labelled(chosen, leading | columns))
    return stacked(tables)


def thresholds(
    self: "Evaluation",
    *,
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
    metrics: Names = None,
    at: Any = None,
) -> Any:
    """Every label metric and the queue rate with each distinct score as the threshold.

    metrics: just these.
    at: just these thresholds, in this order.
    """
    selections, wanted = self.select_each(model, segment, class_), label_metrics(self, metrics)
    if metrics is not None and any(map(_takes_risk, wanted)):
        for chosen in selections:
            chosen.view("net benefit", probabilities=True)
    return self.output(threshold_table(selections, wanted, at))


def _finite(value: Any, keyword: str, name: Any) -> float:
    if not (isinstance(value, Real) and math.isfinite(value)):
        raise InputError(
            f"{option(keyword)} gives {name} the value {value!r}. Give a finite number"
        )
    return float(value)


def _pairs(given: Any, keyword: str, example: Mapping[str, float]) -> Mapping[Any, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"{option(keyword)} takes a dict, such as {example}")
    return given or {}


def _cost_metric(costs: Any) -> Metric:
    given = _pairs(costs, "costs", {"fp": 1, "fn": 5})
    if strangers := [key for key in given if key not in OUTCOMES]:
        raise InputError(
            f"{option('costs')} names {listing(strangers)}. The outcomes are {listing(OUTCOMES)}"
        )
    each = {key: _finite(given.get(key, 0), "costs", key) for key in OUTCOMES}
    if each["tp"] == each["fn"] and each["fp"] == each["tn"]:
        raise InputError(
            f"Every threshold would cost the same. Give fp or fn a cost in {option('costs')}"
        )
    return cost.given(**each)


def choose_threshold(
    ev: "Evaluation",
    selections: Sequence[Selection],
    maximize: str | Metric | None = None,
    *,
    minimize: str | Metric | None = None,
    costs: Bounds = None,
    at_least: Bounds = None,
    at_most: Bounds = None,
    folds: int | None = 5,
) -> ThresholdChoice:
    """`ev.threshold()` for any models and classes of one source."""
    priced = [] if costs is None else [_cost_metric(costs)]

    def find(name: str | Metric) -> Metric:
        if name == "cost" and priced:
            return priced[0]
        if name == "cost" and all(each.name != name for each in ev.figures.chosen):
            raise InputError(f"Say what each outcome costs with {option('costs')}")
        if not isinstance(name, str | Metric):
            raise InputError(f"{name!r} is not a metric. Give one name, or use clfeval.metric")
        (found,) = label_metrics(ev, name)
        if _takes_risk(found):
            raise InputError(
                f"{found.name} takes its costs from the threshold, so it cannot choose one. For a "
                f"risk t, give fp the cost t and fn the cost 1 - t in {option('costs')}"
            )
        return found

    if maximize is not None and minimize is not None:
        raise InputError(f"Give {option('maximize')} or {option('minimize')}, not both")
    if maximize is None and minimize is None and not priced:
        raise InputError(
            f"Say what the threshold is for: {option('maximize', 'f1')}, "
            f"{option('minimize', 'fpr')} or {option('costs')}"
        )
    if folds and not (isinstance(folds, Integral) and 2 <= folds <= MOST_FOLDS):
        raise InputError(
            f"{option('folds', folds)} is not a whole number from 2 to {MOST_FOLDS}. "
            "Try 5, or 0 for no cross-fitting"
        )
    limits = tuple(
        Limit(metric := find(name), sign, _finite(bound, keyword, metric.name))
        for keyword, sign, given in (("at_least", 1, at_least), ("at_most", -1, at_most))
        for name, bound in _pairs(given, keyword, {"precision": 0.7}).items()
    )
    goal = Goal(find(maximize or minimize or "cost"), 1 if maximize else -1, limits)
    usual = [each for each in label_metrics(ev) if not _takes_risk(each)]
    metrics = [*usual, *priced, *(limit.metric for limit in limits), goal.metric]
    search = Search(selections[0].backend, goal, metrics, folds or None, ev.settings.intervals)
    return ThresholdChoice(search, selections)


def threshold(
    self: "Evaluation",
    maximize: str | Metric | None = None,
    *,
    minimize: str | Metric | None = None,
    costs: Bounds = None,
    at_least: Bounds = None,
    at_most: Bounds = None,
    folds: int | None = 5,
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
) -> ThresholdChoice:
    """The best threshold for a label metric or for costs; with several classes, one for each.

    costs: of `tp`, `fp`, `fn` and `tn`, by default 0. Alone, they are minimised.
    at_least, at_most: bounds on other metrics, such as `{"precision": 0.7}`.
    folds: for cross-fitting; 0 for none.

    Of equally good thresholds, it takes the one with the fewest false positives, and then the
    most true ones.
    """
    selections = self.select_each(self.baseline if model is None else model, segment, class_)
    limits = {"at_least": at_least, "at_most": at_most}
    return choose_threshold(
        self, selections, maximize, minimize=minimize, costs=costs, folds=folds, **limits
    )


def decision_curve_table(
    selections: Sequence[Selection], risks: Any = None, confidence: float | None = 0.95
) -> pl.DataFrame:
    """`ev.decision_curve()` in Polars. Without a `confidence`, it has no intervals."""
    at = np.arange(1, 100) / 100 if risks is None else np.unique(read_cuts(risks, "risks", []))
    if at[0] < 0 or at[-1] >= 1 or len(at) > MOST_BANDS:
        raise InputError(
            f"{option('risks')} takes up to {MOST_BANDS:,} probabilities, from 0 to below 1. "
            "Write 5% as 0.05"
        )
    views = [chosen.view("a decision curve", probabilities=True) for chosen in selections]
    return stacked(
        labelled(chosen, decision.decision_curve(chosen.backend, view, at * 1.0, confidence))
        for chosen, view in zip(selections, views, strict=True)
    )


def with_probabilities(selections: Sequence[Selection]) -> Sequence[Selection]:
    """Those whose model has probabilities; if none has, all, for the error to name one."""
    return [chosen for chosen in selections if chosen.model.has_probabilities] or selections


def decision_curve(
    self: "Evaluation",
    risks: Any = None,
    *,
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
) -> Any:
    """The net benefit of treating from each risk on, beside treating all and none.

    risks: probabilities; by default 0.01 to 0.99.
    """
    intervals = self.settings.intervals
    confidence = None if intervals.method == "none" else intervals.confidence
    selections = with_probabilities(self.select_each(model, segment, class_))
    return self.output(decision_curve_table(selections, risks, confidence))
