"""Confusion matrices."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import SAMPLE_WEIGHT, Target
from clfeval.compat.decisions import (
    Decisions,
    Pairs,
    Sets,
    Tables,
    counts_of,
    read_decisions,
    single_label,
    wanted_labels,
)
from clfeval.compat.sweep import sweeps_with
from clfeval.compat.undefined import warn
from clfeval.core.arrays import Array, ratio_or_zero
from clfeval.core.errors import InputError, check_choice, listing
from clfeval.io.numbers import to_numbers

# A matrix of this many classes takes 5 GB.
MOST_CLASSES = 25_000
_AXES = {"true": (-1,), "pred": (-2,), "all": (-2, -1)}


def listed_only(decisions: Tables | Pairs, labels: ArrayLike | None, name: str) -> Tables | Pairs:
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


def _like_weights(cells: Array, sample_weight: ArrayLike | None) -> Array:
    """Sums of integer weights as integers, while they are exact."""
    if sample_weight is None or cells.max() > 2**53:
        return cells
    whole = to_numbers(sample_weight, SAMPLE_WEIGHT).dtype.kind in "iu"
    return cells.astype(np.int64) if whole else cells


def _matrix(decisions: Decisions, labels: ArrayLike | None, normalize: str | None) -> Array:
    check_choice("normalize", normalize, (*_AXES, None))
    decisions = listed_only(single_label(decisions, "confusion_matrix"), labels, "y_true")
    matrix = full_matrix(decisions, MOST_CLASSES, "use multilabel_confusion_matrix")
    if labels is None and len(decisions.classes) == 1:
        warn("Only one label occurs, so the matrix is 1 by 1. List them all in labels", UserWarning)
    if normalize is not None:
        return np.asarray(ratio_or_zero(matrix, matrix.sum(_AXES[normalize], keepdims=True)))
    return matrix


@sweeps_with(_matrix)
def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    normalize: Literal["true", "pred", "all"] | None = None,
) -> Array:
    """Count the rows of each true class that were predicted as each class.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    labels : array-like, optional
        The classes and their order; by default all of them, sorted. Rows that involve any other
        class are left out.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    normalize : {"true", "pred", "all"}, optional
        Give shares of each true class, of each predicted class or of all rows, not counts.

    Returns
    -------
    ndarray of shape (classes, classes)
        True classes run down, and predicted classes across.

    Examples
    --------
    >>> from clfeval import confusion_matrix
    >>> y_true = ["bus", "bus", "car", "car", "van"]
    >>> y_pred = ["bus", "car", "car", "car", "van"]
    >>> confusion_matrix(y_true, y_pred)
    array([[1, 1, 0],
           [0, 2, 0],
           [0, 0, 1]])
    """
    matrix = _matrix(read_decisions(y_true, y_pred, sample_weight), labels, normalize)
    return matrix if normalize else _like_weights(matrix, sample_weight)


def _tables(decisions: Decisions, labels: ArrayLike | None, samplewise: bool) -> Array:
    wanted = wanted_labels(decisions, labels)
    if not samplewise:
        tp, fp, fn, tn = counts_of(decisions, wanted)
    elif isinstance(decisions, Sets):
        cells, weight = decisions.row_counts(wanted), decisions.weight
        tp, fp, fn, tn = cells if weight is None else (cell * weight for cell in cells)
    else:
        raise InputError("samplewise=True needs a column per label. Give that, or leave it out")
    dtype = np.float64 if decisions.weighted else np.int64
    tables = np.stack([tn, fp, fn, tp], axis=-1, dtype=dtype, casting="unsafe")
    return tables.reshape(*tp.shape, 2, 2)


@sweeps_with(_tables)
def multilabel_confusion_matrix(
    y_true: Target,
    y_pred: Target,
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
    samplewise: bool = False,
) -> Array:
    """A 2 by 2 confusion matrix for each class against the rest.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    samplewise : bool, default False
        For a multilabel task, whether to give a matrix for each row, not for each label.

    Returns
    -------
    ndarray of shape (classes or rows, 2, 2)
        Each matrix is [[TN, FP], [FN, TP]].

    Examples
    --------
    >>> from clfeval import multilabel_confusion_matrix
    >>> y_true = ["bus", "bus", "car", "car", "van"]
    >>> y_pred = ["bus", "car", "car", "car", "van"]
    >>> multilabel_confusion_matrix(y_true, y_pred, labels=["car"])
    array([[[2, 1],
            [0, 2]]])
    """
    tables = _tables(read_decisions(y_true, y_pred, sample_weight), labels, samplewise)
    return _like_weights(tables, sample_weight) if samplewise else tables
