"""The table of `ev.thresholds()`, and how it is reported."""

from collections.abc import Sequence

import polars as pl

from clfeval.analyses.bins import distinct_scores
from clfeval.analyses.context import Context
from clfeval.analyses.cuts import Cuts, model_cuts, shown_scores
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.selection import Selection
from clfeval.analyses.tables import (
    MOST_LINES,
    PLACE,
    Record,
    TableResult,
    labelled,
    row_counts,
    stacked,
)
from clfeval.analyses.thresholds.search import threshold_points
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, option
from clfeval.core.formatting import format_number, format_score
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import AT_A_THRESHOLD
from clfeval.metrics.registry import METRICS

MOST_THRESHOLD_VALUES = 500_000_000
OUTCOMES = ("tp", "fp", "fn", "tn")


def label_metrics(context: Context, names: MetricNames = None) -> list[Metric]:
    """These metrics, checked to depend on a threshold; by default all that do."""
    if names is None:
        usual = [metric for metric in METRICS.values() if metric.default]
        return [
            metric
            for metric in context.store.named([*usual, *(context.settings.metrics or ())])
            if metric.summary == "counts" and not metric.average
            if "truth_only" not in metric.traits
        ]
    metrics = context.store.named(names)
    for metric in metrics:
        if metric.summary != "counts":
            raise InputError(
                f"{metric.name} is not read from the four outcomes at a threshold. Use a label "
                "metric, such as f1, youden_j, mcc or recall"
            )
        if metric.average and (context.task != "binary" or metric.average == "samples"):
            raise InputError(
                f"Each class has a threshold of its own, so {metric.name} has none. "
                f"Use {metric.name.rpartition('_')[0]}"
            )
    return metrics


def takes_risk(metric: Metric) -> bool:
    return "risk" in metric.parameters and "risk" not in metric.settings


def threshold_table(
    context: Context, selections: Sequence[Selection], names: MetricNames, at: Cuts | None
) -> pl.DataFrame:
    """Unasked, only models with probabilities get net benefit."""
    tables, metrics = [], label_metrics(context, names)
    for chosen in selections:
        if names is not None and any(map(takes_risk, metrics)):
            chosen.view("net benefit", probabilities=True)
        ranking, model = chosen.ranking("a table of thresholds"), chosen.model
        cuts = model_cuts(at, "at", chosen)
        size = distinct_scores(ranking) if cuts is None else len(cuts)
        if size * len(selections) * len(metrics) > MOST_THRESHOLD_VALUES:
            raise InputError(
                f"The table of thresholds would pass the limit of {MOST_THRESHOLD_VALUES:,} "
                f"values. Choose fewer thresholds with {option('at')}"
            )
        possible = [
            metric for metric in metrics if model.has_probabilities or not takes_risk(metric)
        ]
        points = threshold_points(ranking, possible, model.kind or "rank", cuts)
        points |= {
            name: row_counts(points[name], context.schema) for name in OUTCOMES if name in points
        }
        scores = points.pop("threshold")
        leading: dict[str, Array | pl.Series]
        if model.grades:
            grade = pl.Series(scores).replace_strict(dict(enumerate(model.grades)), default=None)
            leading = {"threshold": scores, "grade": grade}
        else:
            leading = {"threshold": shown_scores(scores, model)}
        tables.append(labelled(chosen, leading | points))
    return stacked(tables)


class Thresholds(TableResult):
    """Also a curve, whose table has the same shape."""

    topic, key, title = "threshold", "thresholds", "Table of thresholds"
    columns = ("threshold",)
    heading, most_lines = "Threshold", MOST_LINES

    def cells(self, row: Record) -> dict[str, str]:
        names = [name for name in row if name not in (*PLACE, "threshold", "grade")]
        usual = [name for name in (*AT_A_THRESHOLD, "f1", "mcc") if name in row]
        shown = usual if len(names) > 8 and usual else names
        cells = {name: format_number(row[name]) for name in shown}
        return {"": format_score(row.get("grade") or row["threshold"]), **cells}
