"""Metrics of predicted labels that have one value for the whole task."""

from collections.abc import Mapping
from math import inf, nan
from typing import Any, Literal

import numpy as np

from clfeval.compat.arguments import (
    Values,
    check_number,
    check_two_classes,
    is_nan,
    or_else,
    plain,
    warn,
)
from clfeval.compat.decisions import (
    Decisions,
    Sets,
    counts_of,
    read_decisions,
    single_label,
    wanted_labels,
)
from clfeval.compat.matrices import full_matrix, listed_only
from clfeval.core.arrays import dot, ratio
from clfeval.core.errors import InputError, check_choice, listing
from clfeval.io.origin import Origin
from clfeval.metrics import agreement
from clfeval.metrics.averages import known_mean, micro_counts
from clfeval.metrics.labels import lr_minus, lr_plus, recall
from clfeval.summaries.counts import Counts

MOST_ORDERED_CLASSES = 5_000
_RATERS = (Origin("y1"), Origin("y2"))
_ORDINAL_KAPPAS = {"linear": agreement.kappa_linear, "quadratic": agreement.kappa_quadratic}


def _verdicts(decisions: Decisions) -> Counts:
    """Counts in which a row is a true positive only if all of it is right."""
    if not isinstance(decisions, Sets):
        return decisions.counts()
    rows, weight = decisions.row_counts(), decisions.weight
    exact = rows.fp + rows.fn == 0
    right, wrong = (
        np.count_nonzero(each) if weight is None else dot(each, weight) for each in (exact, ~exact)
    )
    return Counts(right, 0.0, wrong, 0.0)


def accuracy_score(
    y_true: Values, y_pred: Values, *, normalize: bool = True, sample_weight: Values | None = None
) -> Any:
    """Share of rows predicted right, or their number. Multilabel: every label must be right."""
    counts = _verdicts(read_decisions(y_true, y_pred, sample_weight))
    return plain(agreement.accuracy(counts) if normalize else counts.pooled(lambda one: one.tp))


def zero_one_loss(
    y_true: Values, y_pred: Values, *, normalize: bool = True, sample_weight: Values | None = None
) -> Any:
    """Share of rows predicted wrong, or their number. Multilabel: one wrong label is enough."""
    counts = _verdicts(read_decisions(y_true, y_pred, sample_weight))
    return plain(agreement.hamming_loss(counts) if normalize else counts.pooled(lambda one: one.fn))


def hamming_loss(y_true: Values, y_pred: Values, *, sample_weight: Values | None = None) -> Any:
    """Share of labels predicted wrong."""
    decisions = read_decisions(y_true, y_pred, sample_weight)
    counts = micro_counts(decisions.counts()) if isinstance(decisions, Sets) else decisions.counts()
    return plain(agreement.hamming_loss(counts))


def balanced_accuracy_score(
    y_true: Values, y_pred: Values, *, sample_weight: Values | None = None, adjusted: bool = False
) -> Any:
    """Mean recall of the classes in `y_true`. `adjusted` rescales it so that chance is 0."""
    decisions = single_label(read_decisions(y_true, y_pred, sample_weight), "Balanced accuracy")
    recalls = recall(decisions.counts())
    classes = (recalls == recalls).sum(axis=-1)
    if np.count_nonzero(classes < len(decisions.classes)):
        warn("Some classes have no true rows, and are left out of balanced accuracy", UserWarning)
    score = known_mean(recalls)
    if not adjusted:
        return plain(score)
    why = "Adjusted balanced accuracy is undefined, since only one class occurs"
    return plain(or_else(ratio(score * classes - 1, classes - 1), nan, why))


def matthews_corrcoef(
    y_true: Values, y_pred: Values, *, sample_weight: Values | None = None
) -> Any:
    """Correlation of truth and prediction, from -1 to 1; 0 if either is all of one class."""
    decisions = single_label(read_decisions(y_true, y_pred, sample_weight), "MCC")
    return plain(or_else(agreement.mcc(decisions.counts()), 0.0, None))


def cohen_kappa_score(
    y1: Values,
    y2: Values,
    *,
    labels: Values | None = None,
    weights: Literal["linear", "quadratic"] | None = None,
    sample_weight: Values | None = None,
    replace_undefined_by: float = nan,
) -> Any:
    """Agreement of two raters beyond chance, from -1 to 1.

    labels: the classes and their order. Rows that involve any other are left out.
    weights: for ordered classes, how a disagreement's cost grows with its number of steps.
    """
    check_choice("weights", weights, (*_ORDINAL_KAPPAS, None))
    if not is_nan(replace_undefined_by):
        check_number("replace_undefined_by", replace_undefined_by, -1, 1)
    decisions = single_label(read_decisions(y1, y2, sample_weight, _RATERS), "Cohen's kappa")
    decisions = listed_only(decisions, labels, "y1")
    if weights is None:
        value = agreement.kappa(decisions.counts())
    else:
        matrix = full_matrix(decisions, MOST_ORDERED_CLASSES, "leave out weights")
        value = _ORDINAL_KAPPAS[weights](matrix)
    why = (
        "Cohen's kappa is undefined, since the rows that count hold fewer than two labels, and is "
        f"taken as {replace_undefined_by}. Set replace_undefined_by to choose the value"
    )
    return plain(or_else(value, replace_undefined_by, why))


def _ratio_substitutes(given: Any) -> list[float]:
    if not isinstance(given, Mapping):
        if not is_nan(given):
            check_choice("replace_undefined_by", given, (1.0, nan))
        return [given, given]
    if set(given) != {"LR+", "LR-"}:
        raise InputError(f"replace_undefined_by has the keys {listing(given)}. Give LR+ and LR-")
    for key, *bounds in (("LR+", 1, inf), ("LR-", 0, 1)):
        if not is_nan(given[key]):
            check_number(f"replace_undefined_by[{key!r}]", given[key], *bounds)
    return [given["LR+"], given["LR-"]]


def class_likelihood_ratios(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    sample_weight: Values | None = None,
    replace_undefined_by: float | Mapping[str, float] = nan,
) -> tuple[Any, Any]:
    """How much a positive and a negative prediction multiply the odds: LR+ and LR-.

    labels: [negative, positive]; by default the greater label is positive.
    replace_undefined_by: NaN, 1.0 or {"LR+": ..., "LR-": ...}. With no positives, both are NaN.
    """
    substitutes = _ratio_substitutes(replace_undefined_by)
    decisions = single_label(read_decisions(y_true, y_pred, sample_weight), "A likelihood ratio")
    check_two_classes(decisions.classes, "Likelihood ratios need two")
    wanted = wanted_labels(decisions, labels)
    if wanted is not None:
        if len(wanted) != 2:
            raise InputError(f"labels holds {listing(wanted)}. Give [negative, positive]")
        for label in decisions.classes.tolist():
            if label not in wanted.tolist():
                raise InputError(f"The data holds {label!r}. Put that in labels")
    elif len(decisions.classes) == 1 and decisions.classes[0] in (0, -1):
        wanted = np.array([1])
    counts = counts_of(decisions, wanted)[..., -1].apart()
    if not np.count_nonzero(counts.positives):
        substitutes = [nan, nan]

    def value(metric: Any, substitute: float) -> Any:
        why = f"{metric.title} is undefined, since {metric.undefined}, and is taken as {substitute}"
        return plain(or_else(metric(counts), substitute, why))

    return value(lr_plus, substitutes[0]), value(lr_minus, substitutes[1])
