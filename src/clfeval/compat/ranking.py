"""Metrics of the order that scores put the rows in."""

from collections.abc import Callable
from math import nan
from typing import Any, Literal, TypeAlias

import numpy as np

from clfeval.compat.arguments import (
    Y_SCORE,
    Y_TRUE,
    Label,
    Values,
    check_number,
    or_else,
    plain,
    positive_code,
    read_classes,
    scores_for,
    single_scores,
    weights_for,
)
from clfeval.compat.targets import check_same_shape, column_codes, dense, read_target, row_count
from clfeval.core.arrays import Array, Floats, dot, ratio
from clfeval.core.blockwise import fill, gather, totals
from clfeval.core.errors import InputError, check_choice
from clfeval.core.scores import Scores
from clfeval.io.labels import Labels
from clfeval.io.score_kinds import off_one
from clfeval.metrics.declaration import Metric
from clfeval.metrics.ranking import average_precision, gini, ks, partial_auc, roc_auc
from clfeval.summaries.narrowing import rank_near_widest_gap
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.score_tables import map_columns, rank_rows
from clfeval.summaries.sorted_rows import rank

Average: TypeAlias = Literal["micro", "macro", "samples", "weighted"] | None

_AVERAGES = ("macro", "micro", "weighted", "samples", None)


def read_ranking(
    y_true: Values, y_score: Values, pos_label: Label | None, sample_weight: Values | None
) -> Ranking:
    """One class against all the others."""
    truth = read_classes(y_true, Y_TRUE)
    return _rank_class(truth, positive_code(truth.classes, pos_label), y_score, sample_weight)


def _rank_class(
    truth: Labels,
    code: int,
    y_score: Values,
    sample_weight: Values | None,
    how: Callable[[Scores, Array, Array | None], Ranking] = rank,
) -> Ranking:
    rows = len(truth.codes)
    scores = single_scores(scores_for(rows, y_score))
    return how(scores, truth.is_class(code), weights_for(rows, sample_weight))


def _defined(value: Floats, metric: Metric, substitute: float = nan) -> Any:
    if type(value) is np.float64 and value == value:
        return float(value)
    why = f"{metric.title} is undefined where {metric.undefined}, and is taken as {substitute}"
    return plain(or_else(value, substitute, why))


def gini_score(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
) -> float:
    """2 AUC - 1. Labels other than 0/1, -1/1 and booleans need `pos_label`."""
    value: float = _defined(gini(read_ranking(y_true, y_score, pos_label, sample_weight)), gini)
    return value


def ks_statistic(
    y_true: Values,
    y_score: Values,
    *,
    pos_label: Label | None = None,
    sample_weight: Values | None = None,
) -> float:
    """The widest gap between two classes' distributions of scores, whichever is positive."""
    truth = read_classes(y_true, Y_TRUE)
    either = pos_label is None and len(truth.classes) <= 2
    code = 1 if either else positive_code(truth.classes, pos_label)
    ranking = _rank_class(truth, code, y_score, sample_weight, rank_near_widest_gap)
    value: float = _defined(ks(ranking), ks)
    return value


def average_precision_score(
    y_true: Values,
    y_score: Values,
    *,
    average: Average = "macro",
    pos_label: Label = 1,
    sample_weight: Values | None = None,
) -> Any:
    """Precision at each positive's score, averaged over the positives; 0 if there are none.

    With several classes or labels, `y_score` has a column for each, and `average` combines them.
    """
    check_choice("average", average, _AVERAGES)
    truth = read_target(y_true, Y_TRUE)
    if isinstance(truth, Labels) and len(truth.classes) <= 2:
        code = positive_code(truth.classes, pos_label)
        ranking = _rank_class(truth, code, y_score, sample_weight)
        return _defined(average_precision(ranking), average_precision, 0.0)
    if pos_label != 1:
        raise InputError(f"pos_label={pos_label!r} needs two classes. Leave it out")
    rows = row_count(truth)
    scores, weight = scores_for(rows, y_score), weights_for(rows, sample_weight)
    return _averaged(average_precision, _marks(truth, scores, None), scores, weight, average, 0.0)


def roc_auc_score(
    y_true: Values,
    y_score: Values,
    *,
    average: Average = "macro",
    sample_weight: Values | None = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: Values | None = None,
) -> Any:
    """Chance that a positive outscores a negative, ties counting half; NaN with one class.

    y_score: the scores of the greater label, or a column for each class or label.
    max_fpr: take the area up to this false positive rate, rescaled so that chance is 0.5.
    multi_class: set each class against the rest ("ovr") or against each other one ("ovo").
    labels: the sorted classes of the columns, if `y_true` lacks some.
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
    scores = scores_for(rows, y_score)
    weight = None if sample_weight is None else weights_for(rows, sample_weight)
    if type(truth) is Labels:
        if len(truth.classes) <= 2 and scores.values.ndim == 1:
            return _defined(metric(rank(scores, truth.is_class(1), weight)), metric)
        if len(truth.classes) <= 2 and scores.values.size == 2 * rows:
            single_scores(scores)
        _check_multiclass(scores, metric, average, multi_class, weight)
        if multi_class == "ovo":
            return _one_vs_one(_marks(truth, scores, labels), scores.values, average == "weighted")
    return _averaged(metric, _marks(truth, scores, labels), scores, weight, average, nan)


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


def _marks(truth: Any, scores: Scores, labels: Values | None) -> Array:
    """Each row's column of scores, or else a boolean table as large as theirs."""
    if isinstance(truth, Labels):
        columns = scores.values.shape[1] if scores.values.ndim > 1 else 2
        return column_codes(truth, labels, columns, Y_SCORE, strict=True)
    check_same_shape(truth, scores.values, Y_SCORE)
    return dense(truth)


def _averaged(
    metric: Metric,
    marks: Array,
    scores: Scores,
    weight: Array | None,
    average: Average,
    substitute: float,
) -> Any:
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
    values = _defined(values, metric, substitute)
    if average is None:
        return values
    if shares is None:
        return float(values.mean())
    # What has no weight does not count, even if it is undefined.
    return (
        float(dot(np.where(shares > 0, values, 0), shares) / shares.sum())
        if shares.any()
        else substitute
    )


def _one_vs_one(codes: Array, table: Array, by_size: bool) -> Any:
    """The mean AUC over ordered pairs of the classes that occur, with one sort per class.

    When each other class weighs what its pair does, one against the rest averages those pairs.
    """
    sizes = totals(codes, len(codes), table.shape[1]).astype(np.float64)

    def of_column(number: int, column: Scores) -> tuple[Floats, Floats]:
        if not sizes[number]:
            return 0.0, 0.0
        per_row = (sizes + sizes[number] if by_size else 1) / np.maximum(sizes, 1)
        ranking = rank(column, codes == number, gather(per_row, codes))
        return roc_auc(ranking), ranking.negatives

    values, shares = np.array(map_columns(of_column, table)).T
    return _defined(ratio(dot(values, shares), shares.sum()), roc_auc)
