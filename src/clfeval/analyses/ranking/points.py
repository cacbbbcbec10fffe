"""The points of each curve that a ranking traces as its threshold is lowered."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio
from clfeval.core.errors import check_choice
from clfeval.core.threads import BLOCK, block_map
from clfeval.metrics.counts import prevalence
from clfeval.metrics.labels import fnr, fpr, precision, queue_rate, recall
from clfeval.summaries.counts import Counts
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

Points: TypeAlias = dict[str, Array]
# Takes the positive and negative weight at each score, and marks the scores to keep.
Thinning: TypeAlias = Callable[[Array, Array], Array]


class Curve(NamedTuple):
    """How to compute a curve's columns, and whether it starts where nothing is flagged."""

    columns: Callable[[Counts], dict[str, Floats]]
    opens: bool = True


def _precision_recall(counts: Counts) -> dict[str, Floats]:
    # By convention the curve opens at precision 1, where nothing is flagged; fmin drops NaN.
    return {"recall": recall(counts), "precision": np.fmin(precision(counts), 1.0)}


def _ks(counts: Counts) -> dict[str, Floats]:
    tp_rate, fp_rate = recall(counts), fpr(counts)
    return {"tpr": tp_rate, "fpr": fp_rate, "gap": np.abs(tp_rate - fp_rate)}


def _lift(counts: Counts) -> dict[str, Floats]:
    lift = ratio(precision(counts), prevalence(counts))
    return {"share_of_rows": queue_rate(counts), "lift": lift}


_CURVES = {
    "roc": Curve(lambda counts: {"fpr": fpr(counts), "tpr": recall(counts)}),
    "precision_recall": Curve(_precision_recall),
    "det": Curve(lambda counts: {"fpr": fpr(counts), "fnr": fnr(counts)}),
    "ks": Curve(_ks),
    "gain": Curve(
        lambda counts: {"share_of_rows": queue_rate(counts), "share_of_positives": recall(counts)}
    ),
    "lift": Curve(_lift, opens=False),
}
CURVES = tuple(_CURVES)


def block_points(block: RankBlock, kind: str) -> Points:
    """A point for each cell of a block, empty cells included; see `occupied`."""
    return {"threshold": block.scores, **_CURVES[kind].columns(block.counts)}


def occupied(block: RankBlock, points: Points) -> Points:
    """Drop the points of scores that have no weight. The block must not have segments."""
    if block.is_full:
        return points
    kept = block.weight > 0
    return {name: column[kept] for name, column in points.items()}


def _beyond(ranking: Ranking) -> float:
    return -np.inf if ranking.lower else np.inf


def opening_point(ranking: Ranking, kind: str) -> Points | None:
    """The point beyond the best score, where nothing is flagged; None for lift, which lacks it."""
    if not _CURVES[kind].opens:
        return None
    nothing = np.float64(0)
    point = _CURVES[kind].columns(Counts(nothing, nothing, ranking.positives, ranking.negatives))
    # The narrowest type, so that joining it to the scores does not widen them.
    threshold = np.array([_beyond(ranking)], np.float16)
    return {"threshold": threshold, **{name: np.array([value]) for name, value in point.items()}}


def join(parts: list[Points]) -> Points:
    """Concatenate each column."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def trace(ranking: Ranking, points: Callable[[RankBlock], Points]) -> list[Points]:
    """For each block, the columns that `points` gives at the scores that have weight."""
    return ranking.map(lambda block: occupied(block, points(block)))


def threshold_counts(ranking: Ranking, keep: Thinning | None = None) -> tuple[Array, Counts]:
    """Each score that carries weight, best first, and the table that it gives as the threshold."""
    cells = join(trace(ranking, lambda b: {"at": b.scores, "pos": b.pos, "neg": b.neg}))
    kept = slice(None) if keep is None else np.flatnonzero(keep(cells["pos"], cells["neg"]))
    # One running sum from end to end: with fractional weights, sums restarted in each block
    # could step back by a last bit, and miss the total.
    tp, fp = (np.cumsum(cells[name], out=cells[name]) for name in ("pos", "neg"))
    kept_tp, kept_fp = tp[kept], fp[kept]
    return cells["at"][kept], Counts(kept_tp, kept_fp, tp[-1] - kept_tp, fp[-1] - kept_fp)


def rates(ranking: Ranking, kind: str, counts: Counts) -> Points:
    """A curve without its thresholds: any opening point, then one for each of the tables."""
    columns, size = _CURVES[kind].columns, len(counts.tp)
    parts = block_map(lambda at: columns(counts[at]), size, BLOCK // 2)
    opening = opening_point(ranking, kind)
    return join(parts if opening is None else [{name: opening[name] for name in parts[0]}, *parts])


def curve(ranking: Ranking, kind: str, keep: Thinning | None = None) -> Points:
    """A curve of a ranking without segments, as columns, strictest threshold first.

    roc               threshold, fpr, tpr
    precision_recall  threshold, recall, precision
    det               threshold, fpr, fnr
    ks                threshold, tpr, fpr, gap
    gain              threshold, share_of_rows, share_of_positives
    lift              threshold, share_of_rows, lift

    Tied scores are one point. All but lift open at an infinite threshold. A rate whose class
    is absent is NaN.
    """
    check_choice("kind", kind, CURVES)
    scores, counts = threshold_counts(ranking, keep)
    points = rates(ranking, kind, counts)
    if _CURVES[kind].opens:
        beyond = np.array([_beyond(ranking)], scores.dtype if scores.dtype.kind == "f" else float)
        scores = np.concatenate([beyond, scores])
    return {"threshold": scores, **points}
