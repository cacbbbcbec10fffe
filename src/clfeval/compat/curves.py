"""Curves of one class's scores, and the area under any curve."""

import numpy as np

from clfeval.analyses.ranking.points import curve, rates, threshold_counts
from clfeval.compat.arguments import Label, Values, same_length, warn
from clfeval.compat.ranking import read_ranking
from clfeval.core.arrays import Array, dot
from clfeval.core.errors import InputError
from clfeval.core.threads import block_map
from clfeval.io.containers import one_column
from clfeval.io.numbers import to_numbers
from clfeval.io.origin import Origin
from clfeval.summaries.ranking import Ranking

_X, _Y = Origin("x"), Origin("y")


def _bends(pos: Array, neg: Array) -> Array:
    """The ends, and the scores whose step differs from the next."""
    kept = np.ones(len(pos), np.bool_)
    kept[1:-1] = (pos[1:-1] != pos[2:]) | (neg[1:-1] != neg[2:])
    return kept


def _beside_positives(pos: Array, neg: Array) -> Array:
    """The last score, and those at which or just after which a positive is found."""
    found: Array = pos > 0
    found[:-1] |= found[1:]
    found[-1] = True
    return found


def _first_or_beside_positives(pos: Array, neg: Array) -> Array:
    kept = _beside_positives(pos, neg)
    kept[0] = True
    return kept


def _warn_if_absent(ranking: Ranking, *, negatives: bool) -> None:
    if not ranking.positives:
        warn("y_true has no positives, so their rates are NaN")
    if negatives and not ranking.negatives:
        warn("y_true has no negatives, so their rates are NaN")


def roc_curve(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
    drop_intermediate: bool = True,
) -> tuple[Array, Array, Array]:
    """False positive rates, true positive rates and thresholds, which fall from infinity.

    drop_intermediate: leave out points that lie midway along a straight run.
    """
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    _warn_if_absent(ranking, negatives=True)
    points = curve(ranking, "roc", _bends if drop_intermediate else None)
    return points["fpr"], points["tpr"], points["threshold"].astype(np.float64, copy=False)


def precision_recall_curve(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """Precisions, recalls and rising thresholds. The last point, (1, 0), has no threshold.

    drop_intermediate: leave out points whose recall is that of both neighbours.
    """
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    keep = _first_or_beside_positives if drop_intermediate else None
    thresholds, counts = threshold_counts(ranking, keep)
    points = rates(ranking, "precision_recall", counts)
    if not ranking.positives:
        warn("y_true has no positives, so recall is taken as 1 at every threshold")
        points["recall"][0], points["recall"][1:] = 0, 1
    return points["precision"][::-1], points["recall"][::-1], thresholds[::-1]


def det_curve(
    y_true: Values,
    y_score: Values,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
    drop_intermediate: bool = False,
) -> tuple[Array, Array, Array]:
    """False positive rates, false negative rates and rising thresholds, while the two trade off.

    drop_intermediate: leave out points whose false negative rate is that of both neighbours.
    """
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    if not (ranking.positives and ranking.negatives):
        raise InputError("Only one class occurs in y_true. A DET curve needs rows of both")
    points = curve(ranking, "det", _beside_positives if drop_intermediate else None)
    fpr, fnr, thresholds = points["fpr"], points["fnr"], points["threshold"]
    at = slice(fpr.searchsorted(0, side="right") - 1, np.count_nonzero(fnr) + 1)
    return fpr[at][::-1], fnr[at][::-1], thresholds[at][::-1].astype(np.float64, copy=False)


def confusion_matrix_at_thresholds(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
) -> tuple[Array, Array, Array, Array, Array]:
    """TN, FP, FN and TP with each distinct score as the threshold, and those falling scores."""
    thresholds, counts = threshold_counts(read_ranking(y_true, y_score, pos_label, sample_weight))
    return counts.tn, counts.fp, counts.fn, counts.tp, thresholds


def ks_curve(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
) -> tuple[Array, Array, Array, Array]:
    """True and false positive rates, the gap between them, and thresholds from infinity down.

    The widest gap is `ks_statistic`.
    """
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    _warn_if_absent(ranking, negatives=True)
    points = curve(ranking, "ks")
    return points["tpr"], points["fpr"], points["gap"], points["threshold"]


def cumulative_gain_curve(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
) -> tuple[Array, Array]:
    """The share of rows at or above each score, and the share of positives there, from (0, 0)."""
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    _warn_if_absent(ranking, negatives=False)
    points = rates(ranking, "gain", threshold_counts(ranking)[1])
    return points["share_of_rows"], points["share_of_positives"]


def lift_curve(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
) -> tuple[Array, Array]:
    """The share of rows at or above each score, and their positive rate over that of all rows."""
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    _warn_if_absent(ranking, negatives=False)
    points = rates(ranking, "lift", threshold_counts(ranking)[1])
    return points["share_of_rows"], points["lift"]


def auc(x: Values, y: Values) -> float:
    """The area under a curve by trapezoids. `x` may rise or fall; a NaN gives NaN."""
    across, up = (one_column(to_numbers(*each), each[1]) for each in ((x, _X), (y, _Y)))
    same_length(len(across), _Y, len(up), _X)
    if len(across) < 2:
        raise InputError("x and y have one point. An area needs at least two")

    falls = across[-1] < across[0]
    left, right = (across[1:], across[:-1]) if falls else (across[:-1], across[1:])

    def add_up(at: slice) -> tuple[float, float]:
        widths = np.subtract(right[at], left[at], dtype=np.float64)
        return dot(widths, up[1:][at]) + dot(widths, up[:-1][at]), widths.min()

    areas, narrowest = zip(*block_map(add_up, len(left)), strict=True)
    if min(narrowest) < 0:
        raise InputError("x both rises and falls. Sort the points by x")
    return float(sum(areas)) / 2
