"""Metrics of predicted labels that each class has a value of."""

from collections.abc import Collection
from typing import Any

from clfeval.compat.arguments import Label, Values, check_number, plain
from clfeval.compat.averaging import (
    Average,
    Averaged,
    ZeroDivision,
    check_zero_division,
    read_averaged,
    support,
)
from clfeval.compat.decisions import read_decisions
from clfeval.metrics.declaration import Metric
from clfeval.metrics.labels import f1, fbeta, jaccard, npv, precision, recall


def scored(tables: Averaged, metric: Metric, zero_division: ZeroDivision, **settings: Any) -> Any:
    """A metric as a float, or as an array with `average=None`."""
    check_zero_division(zero_division)
    advice = ". Set zero_division to choose the value"
    return plain(tables.value(metric, zero_division, advice, **settings))


def precision_recall_fscore_support(
    y_true: Values,
    y_pred: Values,
    *,
    beta: float = 1.0,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: Values | None = None,
    zero_division: ZeroDivision = "warn",
) -> tuple[Any, Any, Any, Any]:
    """Precision, recall, F-beta and support; support is None if they are averaged.

    y_true, y_pred: one label per row, or a 0/1 column per label (dense or sparse).
    labels: the classes to score, and their order; by default all, sorted.
    pos_label: the class that `average="binary"` scores.
    average: None gives a value per class. "micro" pools the classes' counts, "macro" takes
        their mean, "weighted" weighs them by support, and "samples" averages over the rows of
        a multilabel task.
    warn_for: which undefined metrics earn a warning.
    zero_division: the value of 0/0. "warn" is 0 with a warning; NaN is left out of averages.
    """
    check_number("beta", beta, 0)
    decisions = read_decisions(y_true, y_pred, sample_weight)
    tables = read_averaged(decisions, labels, pos_label, average)

    def value(name: str, metric: Metric, **settings: Any) -> Any:
        quiet = zero_division == "warn" and name not in warn_for
        return scored(tables, metric, 0 if quiet else zero_division, **settings)

    return (
        value("precision", precision),
        value("recall", recall),
        value("f-score", fbeta, beta=beta),
        support(tables.counts, decisions) if average is None else None,
    )


def precision_score(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: Values | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Share of predicted positives that are positive: TP / (TP + FP).

    The options are those of `precision_recall_fscore_support`.
    """
    tables = read_averaged(
        read_decisions(y_true, y_pred, sample_weight), labels, pos_label, average
    )
    return scored(tables, precision, zero_division)


def recall_score(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: Values | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Share of positives that are found: TP / (TP + FN).

    The options are those of `precision_recall_fscore_support`.
    """
    tables = read_averaged(
        read_decisions(y_true, y_pred, sample_weight), labels, pos_label, average
    )
    return scored(tables, recall, zero_division)


def f1_score(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: Values | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN).

    The options are those of `precision_recall_fscore_support`.
    """
    tables = read_averaged(
        read_decisions(y_true, y_pred, sample_weight), labels, pos_label, average
    )
    return scored(tables, f1, zero_division)


def fbeta_score(
    y_true: Values,
    y_pred: Values,
    *,
    beta: float,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: Values | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """F1 with recall `beta` times as important as precision.

    The options are those of `precision_recall_fscore_support`.
    """
    check_number("beta", beta, 0)
    tables = read_averaged(
        read_decisions(y_true, y_pred, sample_weight), labels, pos_label, average
    )
    return scored(tables, fbeta, zero_division, beta=beta)


def jaccard_score(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: Values | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Overlap of true and predicted positives: TP / (TP + FP + FN).

    The options are those of `precision_recall_fscore_support`.
    """
    tables = read_averaged(
        read_decisions(y_true, y_pred, sample_weight), labels, pos_label, average
    )
    return scored(tables, jaccard, zero_division)


def npv_score(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: Values | None = None,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Share of predicted negatives that are negative: TN / (TN + FN).

    The options are those of `precision_recall_fscore_support`.
    """
    tables = read_averaged(
        read_decisions(y_true, y_pred, sample_weight), labels, pos_label, average
    )
    return scored(tables, npv, zero_division)
