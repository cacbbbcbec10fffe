"""Confusion matrices."""

from typing import Literal

import numpy as np

from clfeval.compat.arguments import Values, warn
from clfeval.compat.decisions import (
    Pairs,
    Sets,
    Tables,
    counts_of,
    read_decisions,
    single_label,
    wanted_labels,
)
from clfeval.core.arrays import Array, ratio_or_zero
from clfeval.core.errors import InputError, check_choice, listing
from clfeval.io.numbers import to_numbers
from clfeval.io.origin import Origin

# A matrix of this many classes takes 5 GB.
MOST_CLASSES = 25_000
_AXES = {"true": -1, "pred": -2, "all": (-2, -1)}


def listed_only(decisions: Tables | Pairs, labels: Values | None, name: str) -> Tables | Pairs:
    """The rows whose true and predicted classes are both among `labels`, if it is given."""
    wanted = wanted_labels(decisions, labels)
    if wanted is None:
        return decisions
    if set(wanted.tolist()).isdisjoint(decisions.true_classes.tolist()):
        raise InputError(
            f"None of labels occurs in {name}, which holds {listing(decisions.true_classes)}. "
            "List at least one of those"
        )
    return decisions.among(wanted)


def full_matrix(decisions: Tables | Pairs, most: int, remedy: str) -> Array:
    if len(decisions.classes) > most:
        raise InputError(
            f"There are {len(decisions.classes):,} classes, and this takes a full confusion matrix "
            f"of at most {most:,}. Choose some with labels, or {remedy}"
        )
    return decisions.matrix()


def _like_weights(cells: Array, sample_weight: Values | None) -> Array:
    """Sums of integer weights as integers, while they are exact."""
    if sample_weight is None or cells.max() > 2**53:
        return cells
    whole = to_numbers(sample_weight, Origin("sample_weight")).dtype.kind in "iu"
    return cells.astype(np.int64) if whole else cells


def confusion_matrix(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    sample_weight: Values | None = None,
    normalize: Literal["true", "pred", "all"] | None = None,
) -> Array:
    """The rows of each true class (down) that were predicted as each class (across).

    labels: the classes and their order; by default all, sorted.
    normalize: give shares of each true class, of each predicted class or of all rows.
    """
    check_choice("normalize", normalize, (*_AXES, None))
    decisions = single_label(read_decisions(y_true, y_pred, sample_weight), "confusion_matrix")
    decisions = listed_only(decisions, labels, "y_true")
    matrix = full_matrix(decisions, MOST_CLASSES, "use multilabel_confusion_matrix")
    if labels is None and len(decisions.classes) == 1:
        warn("Only one label occurs, so the matrix is 1 by 1. List them all in labels", UserWarning)
    if normalize is not None:
        return np.asarray(ratio_or_zero(matrix, matrix.sum(_AXES[normalize], keepdims=True)))  # type: ignore[call-overload]
    return _like_weights(matrix, sample_weight)


def multilabel_confusion_matrix(
    y_true: Values,
    y_pred: Values,
    *,
    sample_weight: Values | None = None,
    labels: Values | None = None,
    samplewise: bool = False,
) -> Array:
    """[[TN, FP], [FN, TP]] for each class against the rest, or for each row if `samplewise`."""
    decisions = read_decisions(y_true, y_pred, sample_weight)
    wanted = wanted_labels(decisions, labels)
    if not samplewise:
        tp, fp, fn, tn = counts_of(decisions, wanted)
    elif isinstance(decisions, Sets):
        weight = decisions.weight
        cells = decisions.row_counts(wanted)
        tp, fp, fn, tn = cells if weight is None else (cell * weight for cell in cells)
    else:
        raise InputError("samplewise=True needs a column per label. Give that, or leave it out")
    dtype = np.float64 if decisions.weighted else np.int64
    tables = np.stack([tn, fp, fn, tp], axis=-1, dtype=dtype, casting="unsafe")
    return _like_weights(tables, sample_weight if samplewise else None).reshape(*tp.shape, 2, 2)
