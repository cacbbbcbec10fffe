"""Checks and conventions that the functions' arguments share."""

from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clfeval.core.arrays import Array, Floats
from clfeval.core.errors import InputError, listing
from clfeval.core.scores import Scores
from clfeval.io.containers import one_column
from clfeval.io.labels import GAP, Labels, read_labels, shared_classes
from clfeval.io.numbers import read_scores, read_weights
from clfeval.io.origin import Origin, check_lengths


class SparseTable(Protocol):
    """One of SciPy's sparse arrays or matrices, described without importing SciPy."""

    def tocsr(self) -> object: ...


# ArrayLike takes in lists, tensors, and the columns and tables of dataframe libraries.
Target: TypeAlias = ArrayLike | SparseTable
Label: TypeAlias = int | float | bool | str
FloatArray: TypeAlias = NDArray[np.float64]
# One value, or one for each class.
Score: TypeAlias = float | FloatArray

# The sorted labels of a task whose positive class, 1, needs no naming.
USUAL_CODINGS = ([0, 1], [-1, 1], [0], [1], [-1])
Y_TRUE, Y_PRED, Y_SCORE, Y_PROB = map(Origin, ("y_true", "y_pred", "y_score", "y_prob"))
SAMPLE_WEIGHT, _LABELS = Origin("sample_weight"), Origin("labels")


def plain(value: Floats) -> Score:
    """A Python float, unless there are several values."""
    return value if getattr(value, "ndim", 0) else float(value)


def same_length(rows: int, origin: Origin, other: int, first: Origin = Y_TRUE) -> None:
    if rows != other:
        check_lengths({first.name: rows, origin.name: other})


def weights_for(rows: int, sample_weight: ArrayLike | None, first: Origin = Y_TRUE) -> Array | None:
    """One checked weight per row, if there are any."""
    if sample_weight is None:
        return None
    weight = read_weights(sample_weight, SAMPLE_WEIGHT)
    same_length(rows, SAMPLE_WEIGHT, len(weight), first)
    return weight


def scores_for(rows: int, values: ArrayLike, origin: Origin = Y_SCORE) -> Scores:
    """One score per row, or a table with two or more per row."""
    scores = read_scores(values, origin)
    if scores.values.shape == (rows,):
        return scores
    same_length(rows, origin, len(scores.values))
    if scores.values.ndim == 2 and scores.values.shape[1] > 1:
        return scores
    return scores._replace(values=one_column(scores.values, origin))


def read_scored(
    y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike | None, origin: Origin = Y_SCORE
) -> tuple[Labels, Scores, Array | None]:
    """Each row's true class, its score or scores, and its weight."""
    truth = read_classes(y_true, Y_TRUE)
    rows = len(truth.codes)
    return truth, scores_for(rows, y_score, origin), weights_for(rows, sample_weight)


def class_count(scores: Array) -> int:
    """How many classes the scores are for. A single column is for two."""
    return int(scores.shape[1]) if scores.ndim > 1 else 2


def single_scores(scores: Scores, origin: Origin = Y_SCORE) -> Scores:
    """Refuse a table where the positive class's scores are needed."""
    if scores.values.ndim > 1:
        raise InputError(
            f"{origin.name} has {scores.values.shape[1]:,} columns. Give the positive class's "
            f"alone, such as {origin.name}[:, 1]"
        )
    return scores


def read_classes(values: Target, origin: Origin) -> Labels:
    """One label per row. Fractions are refused, since they are scores given by mistake."""
    labels = read_labels(values, origin)
    kind = labels.classes.dtype.kind
    if kind == "S":
        raise TypeError(f"{origin.name} holds bytes, which equal no text. Decode them")
    if kind == "f" and np.count_nonzero(fractions := labels.classes % 1):
        problem = f"a fraction, such as {labels.classes[fractions != 0][0]:.6g},"
        raise origin.fault((fractions != 0)[labels.codes], problem, "Give labels, not scores")
    return labels


def read_label_list(labels: ArrayLike, beside: Array) -> Labels:
    """The `labels` argument: distinct, and of the same type as the classes `beside` it."""
    listed = read_labels(labels, _LABELS)
    if len(listed.classes) < len(listed.codes):
        repeated = listed.classes[np.bincount(listed.codes) > 1]
        raise InputError(f"labels repeats {listing(repeated)}. List each label once")
    if (listed.classes.dtype.kind in "US") != (beside.dtype.kind in "US"):
        shared_classes({"labels": listed, "the data": Labels(listed.codes, beside)})
    return listed


def positions(wanted: Array, classes: Array) -> Array:
    """Where each wanted label stands among the classes; `GAP` if it is not there."""
    return Labels(np.arange(len(wanted)), wanted).recode(classes)


def positive_code(classes: Array, pos_label: Label | None) -> int:
    """Which class is positive; `GAP` if only one class occurs and it is not the positive one."""
    known: list[Label] = classes.tolist()
    if pos_label is None:
        if known not in USUAL_CODINGS:
            raise InputError(
                f"y_true has the labels {listing(known)}. Say which is positive: "
                f"pos_label={known[-1]!r}"
            )
        pos_label = 1
    if pos_label in known:
        return known.index(pos_label)
    if len(known) > 1:
        raise InputError(
            f"pos_label={pos_label!r} is not among the labels, which are {listing(known)}. "
            "Give one of them"
        )
    return GAP


def check_two_classes(classes: Array, remedy: str) -> None:
    if len(classes) > 2:
        raise InputError(f"There are {len(classes):,} labels: {listing(classes)}. {remedy}")


def positive_rows(truth: Labels, pos_label: Label | None, remedy: str) -> Array:
    """Flags for the positive class's rows. More than two classes are refused with `remedy`."""
    check_two_classes(truth.classes, remedy)
    return truth.is_class(positive_code(truth.classes, pos_label))
