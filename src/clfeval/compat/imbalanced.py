"""The metrics of imbalanced-learn."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, Literal

import numpy as np

from clfeval.compat.arguments import Label, Values, check_number
from clfeval.compat.averaging import AVERAGES, Average, read_averaged, support
from clfeval.compat.decisions import Pairs, Tables, read_decisions, single_label
from clfeval.core.arrays import ratio
from clfeval.core.errors import InputError, check_choice, listing
from clfeval.metrics.agreement import geometric_mean
from clfeval.metrics.averages import known_mean
from clfeval.metrics.labels import recall, specificity, tilt

Scorer = Callable[..., Any]


def _read(y_true: Values, y_pred: Values, sample_weight: Values | None) -> Tables | Pairs:
    return single_label(read_decisions(y_true, y_pred, sample_weight), "This metric")


def sensitivity_specificity_support(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = None,
    warn_for: Collection[str] = ("sensitivity", "specificity"),
    sample_weight: Values | None = None,
) -> tuple[Any, Any, Any]:
    """Sensitivity, specificity and support; support is None if they are averaged.

    The options are those of `precision_recall_fscore_support`. 0/0 is taken as 0.
    """
    decisions = _read(y_true, y_pred, sample_weight)
    tables = read_averaged(decisions, labels, pos_label, average)
    return (
        tables.value(recall, "warn" if "sensitivity" in warn_for else 0),
        tables.value(specificity, "warn" if "specificity" in warn_for else 0),
        support(tables.counts, decisions) if average is None else None,
    )


def sensitivity_score(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: Values | None = None,
) -> Any:
    """Share of positives that are found: TP / (TP + FN)."""
    tables = read_averaged(_read(y_true, y_pred, sample_weight), labels, pos_label, average)
    return tables.value(recall, "warn")


def specificity_score(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: Values | None = None,
) -> Any:
    """Share of negatives that are cleared: TN / (TN + FP)."""
    tables = read_averaged(_read(y_true, y_pred, sample_weight), labels, pos_label, average)
    return tables.value(specificity, "warn")


def geometric_mean_score(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    pos_label: Label | None = 1,
    average: Average | Literal["multiclass"] = "multiclass",
    sample_weight: Values | None = None,
    correction: float = 0.0,
) -> Any:
    """Geometric mean of the classes' recalls, with `correction` in place of a recall of 0.

    With any other `average`, it is that of the averaged sensitivity and specificity.
    """
    check_choice("average", average, ("multiclass", *AVERAGES))
    check_number("correction", correction, 0)
    decisions = _read(y_true, y_pred, sample_weight)
    if average != "multiclass":
        tables = read_averaged(decisions, labels, pos_label, average)
        return np.sqrt(tables.value(recall, "warn") * tables.value(specificity, "warn"))
    tables = read_averaged(decisions, labels, None, None)
    recalls = tables.value(recall, "warn")
    corrected = np.where(recalls == 0, correction, recalls)
    return geometric_mean(tables.counts, lambda _: corrected)[()]


def macro_averaged_mean_absolute_error(
    y_true: Values, y_pred: Values, *, sample_weight: Values | None = None
) -> Any:
    """For ordered classes: the mean distance to the prediction, averaged over the true classes."""
    decisions = _read(y_true, y_pred, sample_weight)
    if decisions.classes.dtype.kind not in "biuf":
        raise InputError(
            f"The labels {listing(decisions.classes)} have no distances. Give them as numbers"
        )
    return known_mean(ratio(decisions.distances(), decisions.counts().positives))


def make_index_balanced_accuracy(
    *, alpha: float = 0.1, squared: bool = True
) -> Callable[[Scorer], Scorer]:
    """A decorator that weighs a metric of labels by 1 + alpha (sensitivity - specificity).

    The metric is squared first, if `squared`. The two rates follow its own options.
    """
    check_number("alpha", alpha, -np.inf)

    def decorate(metric: Scorer) -> Scorer:
        signature = inspect.signature(metric)

        @functools.wraps(metric)
        def balanced(*args: Any, **kwargs: Any) -> Any:
            if not {"y_true", "y_pred"} <= signature.parameters.keys():
                raise AttributeError(
                    f"{balanced.__name__} has no y_true and y_pred. Give a metric of labels"
                )
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            given = bound.arguments
            average = given.get(
                "average", "binary" if balanced.__name__ == "accuracy_score" else None
            )
            found, cleared, _ = sensitivity_specificity_support(
                given["y_true"],
                given["y_pred"],
                labels=given.get("labels"),
                pos_label=given.get("pos_label", 1),
                average="macro" if average == "multiclass" else average,
                sample_weight=given.get("sample_weight"),
            )
            score = metric(*args, **kwargs)
            return tilt(score**2 if squared else score, found, cleared, alpha)

        # Names itself, so that a further wrapper, which copies attributes, is told apart.
        balanced.tilts = (balanced, metric)  # type: ignore[attr-defined]
        return balanced

    return decorate
