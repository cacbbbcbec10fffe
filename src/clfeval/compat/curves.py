"""Curves of one class's scores, and the area under any curve."""

import numpy as np
from numpy.typing import ArrayLike

from clfeval.analyses.ranking.points import curve, rates, threshold_counts
from clfeval.compat.arguments import FloatArray, Label, same_length
from clfeval.compat.ranking import read_ranking
from clfeval.compat.undefined import warn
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
    """The last score, each score that has a positive, and the score just above each of those."""
    kept: Array = pos > 0
    kept[:-1] |= kept[1:]
    kept[-1] = True
    return kept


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
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Points of the ROC curve: the true against the false positive rate.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A score for each row, where higher means more likely positive.
    pos_label : int, float, bool or str, optional
        The positive class. It is needed unless the labels are 0/1, -1/1 or booleans.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    drop_intermediate : bool, default True
        Whether to leave out points that lie midway along a straight run.

    Returns
    -------
    fpr : ndarray
        The false positive rate at each threshold.
    tpr : ndarray
        The true positive rate at each threshold.
    thresholds : ndarray
        Infinity, and then the scores from highest to lowest. A row at or above one is positive.

    Examples
    --------
    >>> from clfeval import roc_curve
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> fpr, tpr, thresholds = roc_curve(y_true, y_score)
    >>> fpr.round(2)
    array([0.  , 0.  , 0.33, 0.33, 1.  ])
    >>> tpr
    array([0. , 0.5, 0.5, 1. , 1. ])
    >>> thresholds
    array([inf, 0.9, 0.7, 0.6, 0.1])
    """
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    _warn_if_absent(ranking, negatives=True)
    points = curve(ranking, "roc", _bends if drop_intermediate else None)
    return points["fpr"], points["tpr"], points["threshold"].astype(np.float64, copy=False)


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[FloatArray, FloatArray, Array]:
    """Precision and recall with each distinct score as the threshold.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A score for each row, where higher means more likely positive.
    pos_label : int, float, bool or str, optional
        The positive class. It is needed unless the labels are 0/1, -1/1 or booleans.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    drop_intermediate : bool, default False
        Whether to leave out points whose recall is that of both neighbours.

    Returns
    -------
    precision : ndarray
        The precision at each threshold, and then a final 1.
    recall : ndarray
        The recall at each threshold, and then a final 0.
    thresholds : ndarray
        The scores from lowest to highest. A row at or above one is positive.

    Examples
    --------
    >>> from clfeval import precision_recall_curve
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> precision, recall, thresholds = precision_recall_curve(y_true, y_score)
    >>> precision.round(2)
    array([0.4 , 0.5 , 0.67, 0.5 , 1.  , 1.  ])
    >>> recall
    array([1. , 1. , 1. , 0.5, 0.5, 0. ])
    >>> thresholds
    array([0.1, 0.3, 0.6, 0.7, 0.9])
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
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Points of the detection error trade-off (DET) curve.

    It covers the thresholds at which one kind of error is traded for the other. Both classes must
    occur.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A score for each row, where higher means more likely positive.
    pos_label : int, float, bool or str, optional
        The positive class. It is needed unless the labels are 0/1, -1/1 or booleans.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    drop_intermediate : bool, default False
        Whether to leave out points whose false negative rate is that of both neighbours.

    Returns
    -------
    fpr : ndarray
        The false positive rate at each threshold.
    fnr : ndarray
        The false negative rate at each threshold.
    thresholds : ndarray
        From lowest to highest. A row at or above one is positive.

    Examples
    --------
    >>> from clfeval import det_curve
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> fpr, fnr, thresholds = det_curve(y_true, y_score)
    >>> fpr.round(2)
    array([0.33, 0.33, 0.  ])
    >>> fnr
    array([0. , 0.5, 0.5])
    >>> thresholds
    array([0.6, 0.7, 0.9])
    """
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    if not (ranking.positives and ranking.negatives):
        raise InputError("Only one class occurs in y_true. A DET curve needs rows of both")
    points = curve(ranking, "det", _beside_positives if drop_intermediate else None)
    fpr, fnr, thresholds = points["fpr"], points["fnr"], points["threshold"]
    at = slice(fpr.searchsorted(0, side="right") - 1, np.count_nonzero(fnr) + 1)
    return fpr[at][::-1], fnr[at][::-1], thresholds[at][::-1].astype(np.float64, copy=False)


def confusion_matrix_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[Array, Array, Array, Array, Array]:
    """The four cells of the confusion matrix with each distinct score as the threshold.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A score for each row, where higher means more likely positive.
    pos_label : int, float, bool or str, optional
        The positive class. It is needed unless the labels are 0/1, -1/1 or booleans.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    tn, fp, fn, tp : ndarray
        The number of rows in each cell, or their weight, at each threshold.
    thresholds : ndarray
        The scores from highest to lowest. A row at or above one is positive.

    Examples
    --------
    >>> from clfeval import confusion_matrix_at_thresholds
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> tn, fp, fn, tp, thresholds = confusion_matrix_at_thresholds(y_true, y_score)
    >>> tp
    array([1., 1., 2., 2., 2.])
    >>> thresholds
    array([0.9, 0.7, 0.6, 0.3, 0.1])
    """
    thresholds, counts = threshold_counts(read_ranking(y_true, y_score, pos_label, sample_weight))
    return counts.tn, counts.fp, counts.fn, counts.tp, thresholds


def ks_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[FloatArray, FloatArray, FloatArray, Array]:
    """The two rates whose widest gap is `ks_statistic`, at each threshold.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A score for each row, where higher means more likely positive.
    pos_label : int, float, bool or str, optional
        The positive class. It is needed unless the labels are 0/1, -1/1 or booleans.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    tpr : ndarray
        The true positive rate at each threshold.
    fpr : ndarray
        The false positive rate at each threshold.
    gap : ndarray
        The gap between the two rates.
    thresholds : ndarray
        Infinity, and then the scores from highest to lowest. A row at or above one is positive.

    Examples
    --------
    >>> from clfeval import ks_curve
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> tpr, fpr, gap, thresholds = ks_curve(y_true, y_score)
    >>> gap.round(2)
    array([0.  , 0.5 , 0.17, 0.67, 0.33, 0.  ])
    >>> thresholds
    array([inf, 0.9, 0.7, 0.6, 0.3, 0.1])
    """
    ranking = read_ranking(y_true, y_score, pos_label, sample_weight)
    _warn_if_absent(ranking, negatives=True)
    points = curve(ranking, "ks")
    return points["tpr"], points["fpr"], points["gap"], points["threshold"]


def _top_rows(ranking: Ranking, kind: str) -> dict[str, Array]:
    _warn_if_absent(ranking, negatives=False)
    return rates(ranking, kind, threshold_counts(ranking)[1])


def cumulative_gain_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[FloatArray, FloatArray]:
    """The share of all positives that is found among the best-scored rows.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A score for each row, where higher means more likely positive.
    pos_label : int, float, bool or str, optional
        The positive class. It is needed unless the labels are 0/1, -1/1 or booleans.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    share_of_rows : ndarray
        The share of rows at or above each distinct score, from the highest score down.
    share_of_positives : ndarray
        The share of all positives that those rows hold. Both arrays start with a 0.

    Examples
    --------
    >>> from clfeval import cumulative_gain_curve
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> share_of_rows, share_of_positives = cumulative_gain_curve(y_true, y_score)
    >>> share_of_rows
    array([0. , 0.2, 0.4, 0.6, 0.8, 1. ])
    >>> share_of_positives
    array([0. , 0.5, 0.5, 1. , 1. , 1. ])
    """
    points = _top_rows(read_ranking(y_true, y_score, pos_label, sample_weight), "gain")
    return points["share_of_rows"], points["share_of_positives"]


def lift_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[FloatArray, FloatArray]:
    """How many times as common positives are among the best-scored rows as among all.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A score for each row, where higher means more likely positive.
    pos_label : int, float, bool or str, optional
        The positive class. It is needed unless the labels are 0/1, -1/1 or booleans.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    share_of_rows : ndarray
        The share of rows at or above each distinct score, from the highest score down.
    lift : ndarray
        The positive rate of those rows, divided by that of all rows.

    Examples
    --------
    >>> from clfeval import lift_curve
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> share_of_rows, lift = lift_curve(y_true, y_score)
    >>> share_of_rows
    array([0.2, 0.4, 0.6, 0.8, 1. ])
    >>> lift.round(2)
    array([2.5 , 1.25, 1.67, 1.25, 1.  ])
    """
    points = _top_rows(read_ranking(y_true, y_score, pos_label, sample_weight), "lift")
    return points["share_of_rows"], points["lift"]


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """Area under any curve, by the trapezoid rule.

    Parameters
    ----------
    x : array-like
        The horizontal positions of two points or more, in rising or in falling order.
    y : array-like
        The height of each point.

    Returns
    -------
    float
        The area. NaN if any point holds a NaN.

    Examples
    --------
    >>> from clfeval import auc
    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    across, up = one_column(to_numbers(x, _X), _X), one_column(to_numbers(y, _Y), _Y)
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
