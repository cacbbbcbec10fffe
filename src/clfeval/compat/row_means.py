"""Metrics of class or label scores that are the mean of a value that each row has."""

from collections.abc import Callable
from functools import partial

import numpy as np

from clfeval.compat.arguments import (
    Y_SCORE,
    Y_TRUE,
    Values,
    check_number,
    read_classes,
    scores_for,
    single_scores,
    warn,
    weights_for,
)
from clfeval.compat.targets import check_same_shape, column_codes, read_indicators
from clfeval.core.arrays import Array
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
    y_true: Values,
    y_score: Values,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: Values | None = None,
    labels: Values | None = None,
) -> float:
    """Share, or number, of rows whose true class is among the k best scored.

    The later class wins a tie. Two classes take one score, which picks the greater label above
    0.5, or above 0 if any lies outside 0 to 1. `labels` lists the sorted classes of the columns.
    """
    check_number("k", k, 1, whole=True)
    truth = read_classes(y_true, Y_TRUE)
    scores = scores_for(len(truth.codes), y_score)
    weight = weights_for(len(truth.codes), sample_weight)
    classes = scores.values.shape[1] if scores.values.ndim > 1 else 2
    codes = column_codes(truth, labels, classes, Y_SCORE, strict=True)
    formula = partial(top_k_accuracy, k=k, last_wins_ties=True)
    if classes == 2:
        single_scores(scores)
        cut = 0.5 if scores.low >= 0 and scores.high <= 1 else 0
        formula = partial(_right_side, cut=cut, both_count=k > 1)
    if k >= classes:
        warn(f"k={k} takes in all {classes:,} classes, so every row is right. Use a smaller k")
    return row_mean(formula, Rows(codes, scores.values), weight, normalize)


def _right_side(rows: Rows, cut: float, both_count: bool) -> Array:
    return np.asarray(((rows.score > cut) == rows.truth) | both_count)


def hinge_loss(
    y_true: Values,
    pred_decision: Values,
    *,
    labels: Values | None = None,
    sample_weight: Values | None = None,
) -> float:
    """Mean shortfall of the margin from 1; Crammer and Singer's for more than two classes.

    pred_decision: the scores of the greater label, or a column per class in sorted order.
    labels: all the classes, if `y_true` lacks some.
    """
    truth = read_classes(y_true, Y_TRUE)
    scores = scores_for(len(truth.codes), pred_decision, _DECISION)
    weight = weights_for(len(truth.codes), sample_weight)
    classes = scores.values.shape[1] if scores.values.ndim > 1 else 2
    if classes == 2:
        single_scores(scores, _DECISION)
        if labels is None and truth.classes.tolist() in ([-1], [0], [1]):
            labels = [-1, 1] if truth.classes[0] else [0, 1]
    codes = column_codes(truth, labels, classes, _DECISION, strict=False)
    return row_mean(hinge, Rows(codes, scores.values), weight)


def _label_mean(
    formula: Callable[[Rows], Array], y_true: Values, y_score: Values, sample_weight: Values | None
) -> float:
    truth, scores = read_indicators(y_true, Y_TRUE), read_scores(y_score, Y_SCORE).values
    check_same_shape(truth, scores, Y_SCORE)
    return row_mean(formula, Rows(truth, scores), weights_for(len(truth), sample_weight))


def coverage_error(
    y_true: Values, y_score: Values, *, sample_weight: Values | None = None
) -> float:
    """How many of a row's best-scored labels it takes, on average, to cover all its true ones."""
    return _label_mean(coverage, y_true, y_score, sample_weight)


def label_ranking_loss(
    y_true: Values, y_score: Values, *, sample_weight: Values | None = None
) -> float:
    """Mean share of a row's pairs of a true and a false label that are tied or out of order."""
    return _label_mean(
        lambda rows: ranking_loss(rank_rows(rows.truth, rows.score)), y_true, y_score, sample_weight
    )


def label_ranking_average_precision_score(
    y_true: Values, y_score: Values, *, sample_weight: Values | None = None
) -> float:
    """Mean average precision of each row's labels. A row with no true label scores 1."""

    def precision(rows: Rows) -> Array:
        values = average_precision(rank_rows(rows.truth, rows.score))
        return np.asarray(np.nan_to_num(values, nan=1.0))

    return _label_mean(precision, y_true, y_score, sample_weight)
