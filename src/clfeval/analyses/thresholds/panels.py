"""Label metrics against the threshold, and decision curves."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from clfeval.analyses.ranking import points as curves
from clfeval.analyses.ranking.score_axis import Scale
from clfeval.analyses.ranking.score_panels import threshold_rule
from clfeval.analyses.ranking.thinning import thinned
from clfeval.charts.records import (
    GREY,
    INK,
    Axis,
    Band,
    Line,
    Mark,
    Panel,
    Points,
    ReferenceLine,
    dash_of,
    padded,
    unit_axis,
)
from clfeval.core.arrays import Array, ratio_or_zero
from clfeval.inference.count_statistics import table_intervals
from clfeval.metrics.declaration import Metric
from clfeval.metrics.labels import fbeta, precision, queue_rate, recall
from clfeval.summaries.counts import Counts
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

_BAND_STEP = 4


class Trace(NamedTuple):
    """A curve, and the ends of a band around it; NaN where there is none."""

    x: Array
    y: Array
    low: Array
    high: Array


def threshold_metrics(beta: float) -> dict[str, Metric]:
    """The four metrics, by their names in the legend."""
    f_score = fbeta.given(beta=beta)
    return {
        "Precision": precision,
        "Recall": recall,
        f"F{beta:g}": f_score,
        "Queue rate": queue_rate,
    }


def _tables(ranking: Ranking, edges: Array) -> tuple[Array, Counts, Array]:
    """The visible thresholds, their tables, and the squared weights in each of the four cells."""

    def tally(block: RankBlock) -> curves.Points:
        cells = block.cells
        points = {"at": block.scores, "tp": block.tp, "fp": block.fp}
        if cells.pos_squares is not cells.pos:
            points |= {"tp2": cells.pos_squares.cumsum(), "fp2": cells.neg_squares.cumsum()}
        points["precision"] = ratio_or_zero(block.tp, block.flagged)
        return thinned(curves.occupied(block, points), "at", edges, ["precision"])

    parts, above = [part for part in ranking.map(tally) if len(part["at"])], np.zeros((2, 1))
    start = np.zeros((2, 1))
    for part in parts:
        plain = np.stack([part["tp"], part["fp"]])
        squares = np.stack([part["tp2"], part["fp2"]]) if "tp2" in part else plain - start
        part["tp2"], part["fp2"] = running = above + squares
        above, start = running[:, -1:], plain[:, -1:]
    visible = thinned(curves.join(parts), "at", edges, ["precision"])

    def table(tp: Array, fp: Array) -> Array:
        return np.stack([tp, fp, tp[-1] - tp, fp[-1] - fp]).clip(0)

    counts = Counts(*table(visible["tp"], visible["fp"]))
    return visible["at"].astype(float), counts, table(visible["tp2"], visible["fp2"])


def threshold_traces(
    ranking: Ranking, scale: Scale, metrics: Mapping[str, Metric], confidence: float | None
) -> dict[str, Trace]:
    """Each metric with its interval at each visible threshold, for independent rows."""
    thresholds, counts, squares = _tables(ranking, scale.edges)
    traces = {}
    for name, metric in metrics.items():
        estimates = table_intervals(metric, counts, squares, confidence)
        traces[name] = Trace(thresholds, estimates.value, estimates.low, estimates.high)
    return traces


def thresholds_panel(
    traces: Mapping[str, Trace],
    scale: Scale,
    title: str = "",
    best: tuple[str, float, float] | None = None,
    threshold: float | None = None,
) -> Panel:
    """Traces run strictest first. `best` is the name, threshold and value of the best point."""
    marks: list[Mark] = []
    # Bands are faint, so one point in each few columns will do: the last, which spans any gap.
    column = scale.edges[::_BAND_STEP].searchsorted(next(iter(traces.values())).x)
    at = np.r_[0, np.flatnonzero(np.diff(column, append=-1))]
    for k, (name, (x, y, low, high)) in enumerate(traces.items()):
        if not np.isnan(low).all():
            marks.append(Band(x[at], low[at], high[at], "post", colour=k, role="band"))
        marks.append(Line(x, y, width=1.4, step="post", dots=len(x) == 1, label=name, colour=k))
    if best is not None:
        label, x, y = best[0], np.array(best[1:2]), np.array(best[2:])
        marks.append(ReferenceLine("x", best[1], colour=GREY, role="guide"))
        marks.append(Points(x, y, shape="diamond", label=label, colour=INK, role="best"))
    across = scale.axis("Threshold")
    return Panel([*marks, *threshold_rule(threshold)], across, unit_axis("Value"), title)


def decision_panel(
    models: Sequence[tuple[str, int, Trace]],
    treat_all: Array,
    prevalence: float,
    title: str = "",
    threshold: float | None = None,
) -> Panel:
    """Each model's name, colour and net benefit, at the same risks as `treat_all`."""
    marks: list[Mark] = []
    for name, colour, (x, y, low, high) in models:
        if len(models) <= 2 and not np.isnan(low).all():
            marks.append(Band(x, low, high, colour=colour, role="band"))
        marks.append(Line(x, y, dash_of(colour), dots=len(x) == 1, label=name, colour=colour))
    risks = models[0][2].x
    marks += [
        Line(risks, treat_all, "dashed", 1.0, label="Treat all", colour=GREY, role="treat all"),
        ReferenceLine("y", 0.0, "solid", label="Treat none", colour=INK, role="treat none"),
        ReferenceLine("y", prevalence, "dotted", label="Perfect", colour=GREY, role="perfect"),
    ]
    if threshold is not None and 0 <= threshold <= risks.max():
        marks += threshold_rule(threshold)
    top = prevalence or 0.1
    across = Axis("Risk threshold", padded(0, risks.max()))
    return Panel(marks, across, Axis("Net benefit", (-top / 4, top * 1.15)), title, "upper right")
