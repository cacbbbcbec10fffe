"""Metrics of class or label scores that are the mean of a value that each row has."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import (
    Y_SCORE,
    Y_TRUE,
    Target,
    class_count,
    read_scored,
    single_scores,
    weights_for,
)
from clfeval.compat.targets import check_same_shape, read_indicators, true_columns
from clfeval.compat.undefined import warn
from clfeval.core.arrays import Array
from clfeval.core.errors import check_number
from clfeval.io.numbers import read_scores
from clfeval.io.origin import Origin
from clfeval.metrics.losses import top_k_accuracy
from clfeval.metrics.ranking import average_precision
from clfeval.metrics.row_values import coverage, hinge, ranking_loss
from clfeval.summaries.mean import Rows, weighted_sum
from clfeval.summaries.score_tables import rank_rows

_DECISION = Origin("pred_decision")


def row_mean(
    formula: Callable[[Rows], Array], rows: Rows, weight: Array | None, normalize: bool = True
) -> float:
    """The weighted mean of a per-row formula, or its sum."""
    total, mass = weighted_sum(formula, rows, weight)
    return total / mass if normalize else total


def top_k_accuracy_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """Share of rows whose true class is among the `k` with the best scores.

    The later class wins a tie.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A column per class, in sorted order. Two classes take one score, which picks the greater
        label above 0.5, or above 0 if any score lies outside 0 to 1.
    k : int, default 2
        How many of the best-scored classes count as right.
    normalize : bool, default True
        If False, give the number of right rows, or their weight.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    labels : array-like, optional
        The class of each column, sorted. It is needed if some class is absent from `y_true`.

    Returns
    -------
    float
        The share from 0 to 1, or the number of rows.

    Examples
    --------
    >>> from clfeval import top_k_accuracy_score
    >>> y_score = [[6, 3, 1], [5, 4, 1], [2, 7, 1], [1, 2, 7]]
    >>> top_k_accuracy_score([0, 1, 2, 2], y_score, k=2)
    0.75
    """
    check_number("k", k, 1, whole=True)
    truth, scores, weight = read_scored(y_true, y_score, sample_weight)
    classes = class_count(scores.values)
    codes = true_columns(truth, labels, scores.values, Y_SCORE, strict=True)
    formula = partial(top_k_accuracy, k=k, last_wins_ties=True)
    if classes == 2:
        single_scores(scores)
        cut = 0.5 if scores.low >= 0 and scores.high <= 1 else 0
        formula = partial(_binary_top_k, cut=cut, both_count=k > 1)
    if k >= classes:
        warn(f"k={k} takes in all {classes:,} classes, so every row is right. Use a smaller k")
    return row_mean(formula, Rows(codes, scores.values), weight, normalize)


def _binary_top_k(rows: Rows, cut: float, both_count: bool) -> Array:
    """Whether each row is right, where one score decides between two classes."""
    return np.asarray(((rows.score > cut) == rows.truth) | both_count)


def hinge_loss(
    y_true: ArrayLike,
    pred_decision: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Mean amount by which the margin falls short of 1.

    With three classes or more, the margin is the true class's score less the best other score
    (Crammer and Singer's form).

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    pred_decision : array-like
        The decision value for the greater of two labels, or a column per class in sorted order.
    labels : array-like, optional
        The class of each column, sorted. It is needed if some class is absent from `y_true`.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        0 or more, where 0 is best.

    Examples
    --------
    >>> from clfeval import hinge_loss
    >>> hinge_loss([0, 0, 1, 1], [-2.0, 0.5, 0.5, 3.0])
    0.5
    """
    truth, scores, weight = read_scored(y_true, pred_decision, sample_weight, _DECISION)
    if class_count(scores.values) == 2:
        single_scores(scores, _DECISION)
        if labels is None and truth.classes.tolist() in ([-1], [0], [1]):
            labels = [-1, 1] if truth.classes[0] else [0, 1]
    codes = true_columns(truth, labels, scores.values, _DECISION, strict=False)
    return row_mean(hinge, Rows(codes, scores.values), weight)


def _label_mean(
    formula: Callable[[Rows], Array],
    y_true: Target,
    y_score: ArrayLike,
    sample_weight: ArrayLike | None,
) -> float:
    truth, scores = read_indicators(y_true, Y_TRUE), read_scores(y_score, Y_SCORE).values
    check_same_shape(truth, scores, Y_SCORE)
    return row_mean(formula, Rows(truth, scores), weights_for(len(truth), sample_weight))


def coverage_error(
    y_true: Target, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """How many of a row's best-scored labels it takes, on average, to cover all its true ones.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        A 0/1 column per label.
    y_score : array-like
        A score for each row and label, where higher means more likely true.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        At best, the mean number of true labels in a row. Lower is better.

    Examples
    --------
    >>> from clfeval import coverage_error
    >>> y_true = [[1, 0, 0], [0, 1, 1]]
    >>> y_score = [[0.8, 0.3, 0.1], [0.6, 0.9, 0.2]]
    >>> coverage_error(y_true, y_score)
    2.0
    """
    return _label_mean(coverage, y_true, y_score, sample_weight)


def label_ranking_loss(
    y_true: Target, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Mean share of a row's pairs of a true and a false label that are tied or out of order.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        A 0/1 column per label.
    y_score : array-like
        A score for each row and label, where higher means more likely true.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        From 0, which is best, to 1.

    Examples
    --------
    >>> from clfeval import label_ranking_loss
    >>> y_true = [[1, 0, 0], [0, 1, 1]]
    >>> y_score = [[0.8, 0.3, 0.1], [0.6, 0.9, 0.2]]
    >>> label_ranking_loss(y_true, y_score)
    0.25
    """
    return _label_mean(
        lambda rows: ranking_loss(rank_rows(rows.truth, rows.score)), y_true, y_score, sample_weight
    )


def label_ranking_average_precision_score(
    y_true: Target, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Average precision of each row's ranking of the labels, averaged over the rows.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        A 0/1 column per label.
    y_score : array-like
        A score for each row and label, where higher means more likely true.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        From 0 to 1, which is best. A row with no true label scores 1.

    Examples
    --------
    >>> from clfeval import label_ranking_average_precision_score
    >>> y_true = [[1, 0, 0], [0, 1, 1]]
    >>> y_score = [[0.8, 0.3, 0.1], [0.6, 0.9, 0.2]]
    >>> round(label_ranking_average_precision_score(y_true, y_score), 3)
    0.917
    """

    def precision(rows: Rows) -> Array:
        values = average_precision(rank_rows(rows.truth, rows.score))
        return np.asarray(np.nan_to_num(values, nan=1.0))

    return _label_mean(precision, y_true, y_score, sample_weight)
