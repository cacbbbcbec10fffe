"""The two outcomes' scores: as histograms, and as cumulative shares with the KS gap."""

import math
from collections.abc import Sequence

import numpy as np

from clfeval.analyses.ranking.score_axis import Scale
from clfeval.analyses.ranking.thinning import thin_trace
from clfeval.charts.records import INK, Axis, Bars, Line, Mark, Panel, ReferenceLine, unit_axis
from clfeval.core.arrays import Array, ratio
from clfeval.metrics.ranking import ks, ks_threshold
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking


def threshold_rule(threshold: float | None) -> list[Mark]:
    if threshold is None or not math.isfinite(threshold):
        return []
    label = "Threshold in use"
    return [ReferenceLine("x", threshold, "dotted", label=label, colour=INK, role="operating")]


def histogram(ranking: Ranking, edges: Array) -> tuple[Array, Array]:
    """The negative and positive weight between rising edges. The end bins hold all beyond them."""
    counts = ranking.counts_at(edges[1:-1])
    below = (counts.fp, counts.tp) if ranking.lower else (counts.tn, counts.fn)
    neg, pos = (
        np.diff(running, prepend=0, append=total).clip(0)
        for running, total in zip(below, (ranking.negatives, ranking.positives), strict=True)
    )
    return neg, pos


def _bin_edges(ranking: Ranking, scale: Scale, bins: int | None) -> Array:
    count = bins or int(np.clip(3 * min(ranking.sizes) ** (1 / 3), 12, 50))
    if scale.whole and max(-scale.low, scale.high) < 2**50:
        # Each bin takes equally many whole numbers, or the histogram would show false peaks.
        low, span = math.floor(scale.low), math.ceil(scale.high) - math.floor(scale.low) + 1
        width = 1 if bins is None and span <= 50 else math.ceil(span / count)
        return np.asarray(low - 0.5 + width * np.arange(math.ceil(span / width) + 1))
    if scale.low != scale.high:
        return scale.divided(count)
    room = abs(scale.low) / 10 or 0.5
    return np.array([scale.low - room, scale.high + room])


def distribution_panel(
    ranking: Ranking,
    scale: Scale,
    outcomes: Sequence[str],
    title: str = "",
    threshold: float | None = None,
    bins: int | None = None,
    words: str = "Score",
) -> Panel:
    """`outcomes` names the negatives and the positives. Each one's bars add up to 1."""
    edges, threshold = _bin_edges(ranking, scale, bins), scale.if_near(threshold)
    bars = [
        Bars(edges, ratio(weight, weight.sum()), label=name, colour=k, details={"Rows": weight})
        for k, (weight, name) in enumerate(zip(histogram(ranking, edges), outcomes, strict=True))
        if weight.any()
    ]
    view = scale._replace(low=edges[0], high=edges[-1]).including(threshold)
    x = view.axis("Grade" if scale.grades else words, "pooled")
    y = Axis("Share of outcome", (0, 1.05 * max(outcome.tops.max() for outcome in bars)))
    return Panel([*bars, *threshold_rule(threshold)], x, y, title)


def _running(block: RankBlock) -> dict[str, Array]:
    return {"threshold": block.scores, "pos": block.tp, "neg": block.fp}


def ks_panel(
    ranking: Ranking,
    scale: Scale,
    outcomes: Sequence[str],
    title: str = "",
    threshold: float | None = None,
    gap_label: str = "Widest gap",
) -> Panel:
    """Each outcome's share of rows up to each score, and where the two lie furthest apart."""
    widest, threshold = float(ks_threshold(ranking)), scale.if_near(threshold)
    scale = scale.including(widest, threshold)
    points = thin_trace(ranking, _running, "threshold", scale.edges)
    x = np.r_[points["threshold"][:1], points["threshold"]].astype(float)

    def below(flagged: Array, total: float) -> Array:
        share: Array = ratio(flagged, total)
        return share if ranking.lower else 1 - share

    totals = {"neg": ranking.negatives, "pos": ranking.positives}
    marks: list[Mark] = [
        Line(x, below(np.r_[0, points[side]], total), step="post", label=outcomes[k], colour=k)
        for k, (side, total) in enumerate(totals.items())
    ]
    if not math.isnan(ks(ranking)):
        counts = ranking.counts_at(np.array([widest]))
        ends = np.r_[below(counts.fp, ranking.negatives), below(counts.tp, ranking.positives)]
        gap = Line(np.full(2, widest), ends, dots=True, label=gap_label, colour=INK, role="gap")
        marks.append(gap)
    marks += threshold_rule(threshold)
    across = scale.axis("Grade" if scale.grades else "Score")
    return Panel(marks, across, unit_axis("Cumulative share"), title, "lower right")
