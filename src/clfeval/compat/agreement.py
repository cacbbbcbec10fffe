"""Metrics of predicted labels that have one value for the whole task."""

from collections.abc import Mapping
from math import inf, nan
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Target, check_two_classes, plain
from clfeval.compat.decisions import (
    Decisions,
    Sets,
    counts_of,
    read_decisions,
    single_label,
    wanted_labels,
)
from clfeval.compat.matrices import full_matrix, listed_only
from clfeval.compat.sweep import sweeps_with
from clfeval.compat.undefined import is_nan, or_else, warn
from clfeval.core.arrays import Floats, dot, ratio
from clfeval.core.errors import InputError, check_choice, check_number, listing
from clfeval.io.origin import Origin
from clfeval.metrics import agreement
from clfeval.metrics.averages import known_mean, micro_counts
from clfeval.metrics.declaration import Metric
from clfeval.metrics.labels import lr_minus, lr_plus, recall
from clfeval.summaries.counts import Counts

MOST_ORDERED_CLASSES = 5_000
_RATERS = (Origin("y1"), Origin("y2"))
_ORDINAL_KAPPAS = {"linear": agreement.kappa_linear, "quadratic": agreement.kappa_quadratic}


def _exact_matches(decisions: Decisions) -> Counts:
    """Counts in which a row is a true positive only if all its labels are right."""
    if not isinstance(decisions, Sets):
        return decisions.counts()
    rows, weight = decisions.row_counts(), decisions.weight
    exact = rows.fp + rows.fn == 0
    if weight is None:
        return Counts(np.count_nonzero(exact), 0.0, np.count_nonzero(~exact), 0.0)
    return Counts(dot(exact, weight), 0.0, dot(~exact, weight), 0.0)


def _accuracy(decisions: Decisions, normalize: bool) -> Floats:
    counts = _exact_matches(decisions)
    return agreement.accuracy(counts) if normalize else counts.pooled(lambda one: one.tp)


@sweeps_with(_accuracy)
def accuracy_score(
    y_true: Target,
    y_pred: Target,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Share of rows that are predicted right.

    A multilabel row is right only if all its labels are.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    normalize : bool, default True
        If False, give the number of right rows, or their weight.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        The share from 0 to 1, or the number of rows.

    Examples
    --------
    >>> from clfeval import accuracy_score
    >>> y_true = ["bus", "bus", "car", "car", "van"]
    >>> y_pred = ["bus", "car", "car", "car", "van"]
    >>> accuracy_score(y_true, y_pred)
    0.8
    >>> accuracy_score(y_true, y_pred, normalize=False)
    4.0
    """
    return float(_accuracy(read_decisions(y_true, y_pred, sample_weight), normalize))


def _zero_one_loss(decisions: Decisions, normalize: bool) -> Floats:
    counts = _exact_matches(decisions)
    return agreement.hamming_loss(counts) if normalize else counts.pooled(lambda one: one.fn)


@sweeps_with(_zero_one_loss)
def zero_one_loss(
    y_true: Target,
    y_pred: Target,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """Share of rows that are predicted wrong.

    A multilabel row is wrong if any of its labels is.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    normalize : bool, default True
        If False, give the number of wrong rows, or their weight.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        The share from 0 to 1, or the number of rows.

    Examples
    --------
    >>> from clfeval import zero_one_loss
    >>> y_true = ["bus", "bus", "car", "car", "van"]
    >>> y_pred = ["bus", "car", "car", "car", "van"]
    >>> zero_one_loss(y_true, y_pred)
    0.2
    """
    return float(_zero_one_loss(read_decisions(y_true, y_pred, sample_weight), normalize))


def _hamming_loss(decisions: Decisions) -> Floats:
    counts = micro_counts(decisions.counts()) if isinstance(decisions, Sets) else decisions.counts()
    return agreement.hamming_loss(counts)


@sweeps_with(_hamming_loss)
def hamming_loss(
    y_true: Target, y_pred: Target, *, sample_weight: ArrayLike | None = None
) -> float:
    """Share of labels that are predicted wrong.

    In a multilabel task, each label of each row counts by itself.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        From 0, which is best, to 1.

    Examples
    --------
    >>> from clfeval import hamming_loss
    >>> hamming_loss([[1, 0], [1, 1]], [[1, 0], [0, 1]])
    0.25
    """
    return float(_hamming_loss(read_decisions(y_true, y_pred, sample_weight)))


def _balanced_accuracy(decisions: Decisions, adjusted: bool) -> Floats:
    decisions = single_label(decisions, "Balanced accuracy")
    recalls = recall(decisions.counts())
    classes = (recalls == recalls).sum(axis=-1)
    if np.count_nonzero(classes < len(decisions.classes)):
        warn("Some classes have no true rows, and are left out of balanced accuracy", UserWarning)
    score = known_mean(recalls)
    if not adjusted:
        return score
    why = "Adjusted balanced accuracy is undefined, since only one class occurs"
    return or_else(ratio(score * classes - 1, classes - 1), nan, why)


@sweeps_with(_balanced_accuracy)
def balanced_accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    adjusted: bool = False,
) -> float:
    """Mean recall of the classes that occur in `y_true`.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    adjusted : bool, default False
        Whether to rescale the result so that chance scores 0. Perfect is still 1.

    Returns
    -------
    float
        At most 1, which is best. NaN if it is adjusted and only one class occurs.

    Examples
    --------
    >>> from clfeval import balanced_accuracy_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> balanced_accuracy_score(y_true, y_pred)
    0.625
    >>> balanced_accuracy_score(y_true, y_pred, adjusted=True)
    0.25
    """
    return float(_balanced_accuracy(read_decisions(y_true, y_pred, sample_weight), adjusted))


def _mcc(decisions: Decisions) -> Floats:
    return or_else(agreement.mcc(single_label(decisions, "MCC").counts()), 0.0, None)


@sweeps_with(_mcc)
def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Matthews correlation (MCC) between the true and the predicted labels.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        From -1 to 1, where chance is 0. It is 0 if either side has only one class.

    Examples
    --------
    >>> from clfeval import matthews_corrcoef
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> round(matthews_corrcoef(y_true, y_pred), 3)
    0.258
    """
    return float(_mcc(read_decisions(y_true, y_pred, sample_weight)))


def _kappa(
    decisions: Decisions, labels: ArrayLike | None, weights: str | None, replace_undefined_by: float
) -> Floats:
    check_choice("weights", weights, (*_ORDINAL_KAPPAS, None))
    if not is_nan(replace_undefined_by):
        check_number("replace_undefined_by", replace_undefined_by, -1, 1)
    decisions = listed_only(single_label(decisions, "Cohen's kappa"), labels, "y1")
    if weights is None:
        value = agreement.kappa(decisions.counts())
    else:
        matrix = full_matrix(decisions, MOST_ORDERED_CLASSES, "leave out weights")
        value = _ORDINAL_KAPPAS[weights](matrix)
    why = (
        "Cohen's kappa is undefined, since the rows that count hold fewer than two labels, and is "
        f"taken as {replace_undefined_by}. Set replace_undefined_by to choose the value"
    )
    return or_else(value, replace_undefined_by, why)


@sweeps_with(_kappa)
def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    weights: Literal["linear", "quadratic"] | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float = nan,
) -> float:
    """Cohen's kappa: how much two raters agree beyond chance.

    Parameters
    ----------
    y1 : array-like
        The label that one rater gave each row.
    y2 : array-like
        The label that the other rater gave each row.
    labels : array-like, optional
        The classes and their order. Rows that involve any other class are left out.
    weights : {"linear", "quadratic"}, optional
        For ordered classes, how a disagreement's cost grows with its number of steps. By default
        all disagreements cost the same.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    replace_undefined_by : float, default nan
        The result, given with a warning, if the rows hold fewer than two labels.

    Returns
    -------
    float
        From -1 to 1, where chance is 0.

    Examples
    --------
    >>> from clfeval import cohen_kappa_score
    >>> first, second = [1, 2, 3, 3], [1, 2, 2, 3]
    >>> round(cohen_kappa_score(first, second), 3)
    0.636
    >>> round(cohen_kappa_score(first, second, weights="quadratic"), 3)
    0.8
    """
    decisions = read_decisions(y1, y2, sample_weight, _RATERS)
    return float(_kappa(decisions, labels, weights, replace_undefined_by))


def _ratio_substitutes(given: float | Mapping[str, float]) -> list[float]:
    if not isinstance(given, Mapping):
        if not is_nan(given):
            check_choice("replace_undefined_by", given, (1.0, nan))
        return [given, given]
    if set(given) != {"LR+", "LR-"}:
        raise InputError(f"replace_undefined_by has the keys {listing(given)}. Give LR+ and LR-")
    for key, low, high in (("LR+", 1, inf), ("LR-", 0, 1)):
        if not is_nan(given[key]):
            check_number(f"replace_undefined_by[{key!r}]", given[key], low, high)
    return [given["LR+"], given["LR-"]]


def _likelihood_ratios(
    decisions: Decisions,
    labels: ArrayLike | None,
    replace_undefined_by: float | Mapping[str, float],
) -> tuple[Floats, Floats]:
    substitutes = _ratio_substitutes(replace_undefined_by)
    decisions = single_label(decisions, "A likelihood ratio")
    check_two_classes(decisions.classes, "Likelihood ratios need two")
    wanted = wanted_labels(decisions, labels)
    if wanted is not None:
        if len(wanted) != 2:
            raise InputError(f"labels holds {listing(wanted)}. Give [negative, positive]")
        if unlisted := sorted(set(decisions.classes.tolist()) - set(wanted.tolist())):
            raise InputError(f"The data holds {unlisted[0]!r}. Put that in labels")
    elif len(decisions.classes) == 1 and decisions.classes[0] in (0, -1):
        wanted = np.array([1])
    counts = counts_of(decisions, wanted)[..., -1].apart()
    if not np.count_nonzero(counts.positives):
        substitutes = [nan, nan]

    def value(metric: Metric, substitute: float) -> Floats:
        why = f"{metric.title} is undefined, since {metric.undefined}, and is taken as {substitute}"
        return plain(or_else(metric(counts), substitute, why))

    return value(lr_plus, substitutes[0]), value(lr_minus, substitutes[1])


@sweeps_with(_likelihood_ratios)
def class_likelihood_ratios(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float | Mapping[str, float] = nan,
) -> tuple[float, float]:
    """How much a positive and a negative prediction multiply the odds of being positive.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    labels : array-like, optional
        The two classes as [negative, positive]. By default the greater label is positive.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    replace_undefined_by : float or dict, default nan
        What stands for an undefined ratio: NaN, 1.0 or `{"LR+": ..., "LR-": ...}`. If no row is
        positive, both are NaN.

    Returns
    -------
    lr_plus : float
        Sensitivity / (1 - specificity). Higher is better.
    lr_minus : float
        (1 - sensitivity) / specificity. Lower is better.

    Examples
    --------
    >>> from clfeval import class_likelihood_ratios
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> class_likelihood_ratios(y_true, y_pred)
    (1.5, 0.5)
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _likelihood_ratios(decisions, labels, replace_undefined_by)
