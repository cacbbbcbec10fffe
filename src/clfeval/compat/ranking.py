"""Metrics of the order that scores put the rows in."""

from math import nan
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import (
    Y_SCORE,
    Y_TRUE,
    Label,
    Score,
    Target,
    plain,
    positive_code,
    read_scored,
    scores_for,
    single_scores,
    weights_for,
)
from clfeval.compat.targets import read_target, row_count, true_columns
from clfeval.compat.undefined import or_else
from clfeval.core.arrays import Array, Floats, dot, ratio
from clfeval.core.blockwise import fill, gather, totals
from clfeval.core.errors import InputError, check_choice, check_number
from clfeval.core.scores import Scores
from clfeval.io.labels import Labels
from clfeval.io.score_kinds import off_one
from clfeval.metrics.declaration import Metric
from clfeval.metrics.ranking import average_precision, gini, ks, partial_auc, roc_auc, roc_auc_ovo
from clfeval.summaries.narrowing import rank_near_widest_gap
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.score_tables import map_columns, rank_rows
from clfeval.summaries.sorted_rows import rank

Average: TypeAlias = Literal["micro", "macro", "samples", "weighted"] | None

_AVERAGES = ("macro", "micro", "weighted", "samples", None)


def read_ranking(
    y_true: ArrayLike, y_score: ArrayLike, pos_label: Label | None, sample_weight: ArrayLike | None
) -> Ranking:
    """One class against all the others."""
    truth, scores, weight = read_scored(y_true, y_score, sample_weight)
    positive = truth.is_class(positive_code(truth.classes, pos_label))
    return rank(single_scores(scores), positive, weight)


def _defined(value: Floats, metric: Metric, substitute: float = nan) -> Score:
    """The value, with `substitute` and a warning where it is NaN."""
    if type(value) is np.float64 and value == value:
        return float(value)
    why = f"{metric.title} is undefined where {metric.undefined}, and is taken as {substitute}"
    return plain(or_else(value, substitute, why))


def gini_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Gini coefficient, or accuracy ratio: 2 AUC - 1.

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
    float
        From -1 to 1, where chance is 0. NaN, with a warning, if only one class occurs.

    Examples
    --------
    >>> from clfeval import gini_score
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> round(gini_score(y_true, y_score), 3)
    0.667
    """
    return float(_defined(gini(read_ranking(y_true, y_score, pos_label, sample_weight)), gini))


def ks_statistic(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: Label | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Kolmogorov-Smirnov statistic: the widest gap between two classes' score distributions.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_score : array-like
        A score for each row. Its direction does not matter.
    pos_label : int, float, bool or str, optional
        The class to set against the rest. It is needed only with more than two classes.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        From 0 to 1, which is best. NaN, with a warning, if only one class occurs.

    Examples
    --------
    >>> from clfeval import ks_statistic
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> round(ks_statistic(y_true, y_score), 3)
    0.667
    """
    truth, scores, weight = read_scored(y_true, y_score, sample_weight)
    either = pos_label is None and len(truth.classes) <= 2
    code = 1 if either else positive_code(truth.classes, pos_label)
    ranking = rank_near_widest_gap(single_scores(scores), truth.is_class(code), weight)
    return float(_defined(ks(ranking), ks))


def average_precision_score(
    y_true: Target,
    y_score: ArrayLike,
    *,
    average: Average = "macro",
    pos_label: Label = 1,
    sample_weight: ArrayLike | None = None,
) -> Score:
    """Mean over the positives of the precision at each one's score.

    This is the area under the precision-recall curve, taken in steps.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_score : array-like
        The score of `pos_label`, or a column for each label or class, with classes sorted.
    average : {"macro", "weighted", "micro", "samples"} or None, default "macro"
        For several columns: their mean, their mean weighted by positives, all cells pooled, or the
        mean over rows. None gives a value per column.
    pos_label : int, float, bool or str, default 1
        The positive one of two classes.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float or ndarray
        From 0 to 1, or a value per column with `average=None`. With no positives it is 0, with a
        warning.

    Examples
    --------
    >>> from clfeval import average_precision_score
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> round(average_precision_score(y_true, y_score), 3)
    0.833
    """
    check_choice("average", average, _AVERAGES)
    truth = read_target(y_true, Y_TRUE)
    rows = row_count(truth)
    scores, weight = scores_for(rows, y_score), weights_for(rows, sample_weight)
    if isinstance(truth, Labels) and len(truth.classes) <= 2:
        code = positive_code(truth.classes, pos_label)
        ranking = rank(single_scores(scores), truth.is_class(code), weight)
        return _defined(average_precision(ranking), average_precision, 0.0)
    if pos_label != 1:
        raise InputError(f"pos_label={pos_label!r} needs two classes. Leave it out")
    marks = true_columns(truth, None, scores.values, Y_SCORE, strict=True)
    return _averaged(average_precision, marks, scores, weight, average, 0.0)


def roc_auc_score(
    y_true: Target,
    y_score: ArrayLike,
    *,
    average: Average = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: ArrayLike | None = None,
) -> Score:
    """Area under the ROC curve: the chance that a positive outscores a negative.

    A tie counts half.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_score : array-like
        The score of the greater of two labels, or a column per label. Three classes or more need a
        column of probabilities each, in sorted order.
    average : {"macro", "weighted", "micro", "samples"} or None, default "macro"
        For several columns: their mean, their mean weighted by positives, all cells pooled, or the
        mean over rows. None gives a value per column.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    max_fpr : float, optional
        Take the area only up to this false positive rate, rescaled so that chance is 0.5.
    multi_class : {"raise", "ovr", "ovo"}, default "raise"
        With three classes or more, set each against the rest ("ovr") or against each other one
        ("ovo"). "raise" refuses them.
    labels : array-like, optional
        The class of each column, sorted. It is needed if some class is absent from `y_true`.

    Returns
    -------
    float or ndarray
        From 0 to 1, or a value per column with `average=None`. With only one class it is NaN, with
        a warning.

    Examples
    --------
    >>> from clfeval import roc_auc_score
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> round(roc_auc_score(y_true, y_score), 3)
    0.833
    """
    if average != "macro" or multi_class != "raise":
        check_choice("average", average, _AVERAGES)
        check_choice("multi_class", multi_class, ("raise", "ovr", "ovo"))
    metric = roc_auc
    if max_fpr is not None:
        check_number("max_fpr", max_fpr, 0, 1)
        if max_fpr == 0:
            raise InputError("max_fpr=0 leaves no area. Give a rate above 0")
        metric = roc_auc if max_fpr == 1 else partial_auc.given(max_fpr=float(max_fpr))
    truth = read_target(y_true, Y_TRUE)
    rows = row_count(truth)
    scores, weight = scores_for(rows, y_score), weights_for(rows, sample_weight)
    if type(truth) is Labels:
        if len(truth.classes) <= 2 and scores.values.ndim == 1:
            return _defined(metric(rank(scores, truth.is_class(1), weight)), metric)
        if len(truth.classes) <= 2 and scores.values.size == 2 * rows:
            single_scores(scores)
        _check_multiclass(scores, metric, average, multi_class, weight)
    marks = true_columns(truth, labels, scores.values, Y_SCORE, strict=True)
    if type(truth) is Labels and multi_class == "ovo":
        return _one_vs_one(marks, scores.values, average == "weighted")
    return _averaged(metric, marks, scores, weight, average, nan)


def _check_multiclass(
    scores: Scores, metric: Metric, average: Average, multi_class: str, weight: Array | None
) -> None:
    if scores.values.ndim == 1:
        raise InputError("y_true has more than two classes. Give y_score a column for each")
    if multi_class == "raise":
        raise InputError("There are more than two classes. Set multi_class to 'ovr' or 'ovo'")
    if metric is not roc_auc:
        raise InputError("max_fpr needs two classes, or a 0/1 column per label. Leave it out")
    if multi_class == "ovo" and average is None:
        raise NotImplementedError("multi_class='ovo' has no value per class. Choose an average")
    if average == "samples" or (multi_class, average) == ("ovo", "micro"):
        raise InputError(
            f"average={average!r} does not go with multi_class={multi_class!r}. Use 'macro'"
        )
    if multi_class == "ovo" and weight is not None:
        raise InputError("multi_class='ovo' takes no sample_weight. Use 'ovr'")
    if (stray := off_one(scores)).any():
        raise Y_SCORE.fault(stray, "a sum other than 1", "Give probabilities, as a softmax does")


def _averaged(
    metric: Metric,
    marks: Array,
    scores: Scores,
    weight: Array | None,
    average: Average,
    substitute: float,
) -> Score:
    table = scores.values
    rows, columns = table.shape

    def marked(at: slice) -> Array:
        return marks[at] if marks.ndim > 1 else np.asarray(marks[at, None] == np.arange(columns))

    def of_column(number: int, column: Scores) -> tuple[Floats, Floats]:
        positive = marks == number if marks.ndim == 1 else np.ascontiguousarray(marks[:, number])
        ranking = rank(column, positive, weight)
        return metric(ranking), ranking.positives

    if average == "micro":
        spread = None if weight is None else weight.repeat(columns)
        pooled = rank(scores._replace(values=table.ravel()), marked(slice(None)).ravel(), spread)
        return _defined(metric(pooled), metric, substitute)
    if average == "samples":
        values = fill(lambda at: metric(rank_rows(marked(at), table[at])), rows, float, columns)
        shares = weight
    else:
        values, positives = np.array(map_columns(of_column, table)).T
        shares = positives if average == "weighted" else None
    values = np.asarray(_defined(values, metric, substitute))
    if average is None:
        return values
    if shares is None:
        return float(values.mean())
    if not shares.any():
        return substitute
    # A value with no weight does not count, even if it is NaN.
    return float(dot(np.where(shares > 0, values, 0), shares) / shares.sum())


def _one_vs_one(codes: Array, table: Array, by_size: bool) -> Score:
    """The mean AUC over ordered pairs of the classes that occur, with one sort per class.

    Each other class gets the total weight that its pair has in the mean. The AUC of one class
    against the rest is then the mean over that class's pairs.
    """
    sizes = totals(codes, len(codes), table.shape[1]).astype(np.float64)

    def of_column(number: int, column: Scores) -> tuple[Floats, Floats]:
        if not sizes[number]:
            return 0.0, 0.0
        per_row = (sizes + sizes[number] if by_size else 1) / np.maximum(sizes, 1)
        ranking = rank(column, codes == number, gather(per_row, codes))
        return roc_auc_ovo(ranking), ranking.negatives

    values, shares = np.array(map_columns(of_column, table)).T
    return _defined(ratio(dot(values, shares), shares.sum()), roc_auc)
