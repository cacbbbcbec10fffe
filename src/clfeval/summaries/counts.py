"""Counts: the four outcomes of a yes-or-no decision, for one class or for each."""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np

from clfeval.core.arrays import ROUNDING, Array, Floats
from clfeval.core.blockwise import totals
from clfeval.core.threads import BLOCK, block_map, rows_per_block


class Counts:
    """A two-by-two confusion table, which a metric of predicted labels takes.

    It may be an array of tables, over classes, thresholds, segments or resamples, so write a
    formula with operations that broadcast. The cells are sums of weights in float64, which holds
    any count below 2**53 exactly and cannot overflow in a product.

    Parameters
    ----------
    tp : float or ndarray
        True positives.
    fp : float or ndarray
        False positives.
    fn : float or ndarray
        False negatives.
    tn : float or ndarray
        True negatives.

    Examples
    --------
    >>> import clfeval
    >>> counts = clfeval.Counts(tp=30, fp=10, fn=20, tn=40)
    >>> counts.fp / counts.flagged
    0.25
    >>> counts.positives, counts.total
    (50, 100)
    """

    __slots__ = ("fn", "fp", "tn", "tp")

    def __init__(self, tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> None:
        self.tp, self.fp, self.fn, self.tn = tp, fp, fn, tn

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.tp, self.fp, self.fn, self.tn))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(*(cell[index] for cell in self))

    def __add__(self, other: "Counts") -> Self:
        return type(self)(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(tp={self.tp}, fp={self.fp}, fn={self.fn}, tn={self.tn})"

    @property
    def positives(self) -> Floats:
        """Truly positive: TP + FN."""
        return self.tp + self.fn

    @property
    def negatives(self) -> Floats:
        """Truly negative: FP + TN."""
        return self.fp + self.tn

    @property
    def flagged(self) -> Floats:
        """Predicted positive: TP + FP."""
        return self.tp + self.fp

    @property
    def cleared(self) -> Floats:
        """Predicted negative: FN + TN."""
        return self.fn + self.tn

    @property
    def total(self) -> Floats:
        """All four cells: TP + FP + FN + TN."""
        return self.positives + self.negatives

    def pooled(self, term: Callable[["Counts"], Floats]) -> Floats:
        """Sum a term over the classes, each taken as the positive one in turn.

        With it, one formula declared with `whole_task=True` serves two classes or many.

        Parameters
        ----------
        term : callable
            Takes the `Counts` of one class against the rest, and returns a value.

        Returns
        -------
        float or ndarray
            The sum over the classes.

        Examples
        --------
        >>> import clfeval
        >>> counts = clfeval.Counts(tp=30, fp=10, fn=20, tn=40)
        >>> counts.pooled(lambda one_class: one_class.tp) / counts.total  # accuracy
        0.7
        """
        return term(self) + term(Counts(self.tn, self.fn, self.fp, self.tp))


class ClassCounts(Counts):
    """Each class against the rest, with the classes on the last axis."""

    __slots__ = ()

    def pooled(self, term: Callable[[Counts], Floats]) -> Floats:
        return term(self.apart()).sum(axis=-1)

    def apart(self) -> Counts:
        """The same cells as separate two-class tables."""
        return Counts(*self)

    @classmethod
    def from_margins(cls, tp: Array, fp: Array, fn: Array) -> Self:
        """Complete the tables of classes that exclude each other."""
        tp, fp, fn = (np.asarray(cell, np.float64) for cell in (tp, fp, fn))
        negatives, cleared = sum_of_others(tp + fn), sum_of_others(tp + fp)
        # Either margin gives the true negatives, and the smaller loses less to rounding.
        tn = np.where(negatives < cleared, negatives - fp, cleared - fn)
        return cls(tp, fp, fn, without_residue(tn, np.minimum(negatives, cleared)))

    @classmethod
    def from_matrix(cls, matrix: Array) -> Self:
        """From a confusion matrix with the truth on its rows."""
        wrong = np.where(np.eye(matrix.shape[-1], dtype=np.bool_), 0, matrix)
        return cls.from_margins(matrix.diagonal(axis1=-2, axis2=-1), wrong.sum(-2), wrong.sum(-1))


def without_residue(difference: Floats, whole: Floats) -> Floats:
    """A difference of two sums of weights, or 0 where it is within rounding error."""
    return difference * (difference > ROUNDING * whole)


def sum_of_others(values: Array) -> Array:
    """The sum along the last axis without each value; subtracting would lose small sums."""
    others = np.zeros_like(values)
    others[..., 1:] = values[..., :-1].cumsum(axis=-1)
    others[..., :-1] += values[..., :0:-1].cumsum(axis=-1)[..., ::-1]
    return others


def confusion(truth: Array, predicted: Array, classes: int, weight: Array | None = None) -> Array:
    """The full matrix of two arrays of codes, truth on the rows: int64, or float64 if weighted."""
    rows = len(truth)
    if classes == 2 and weight is None:

        def count(block: slice) -> tuple[int | np.intp, ...]:
            actual, guessed = truth[block], predicted[block]
            return tuple(map(np.count_nonzero, (actual & guessed, actual, guessed)))

        tp, positives, flagged = map(sum, zip(*block_map(count, rows, 8 * BLOCK), strict=True))
        return np.array([[rows - positives - flagged + tp, flagged - tp], [positives - tp, tp]])
    width = np.int16(classes) if classes < 180 else np.int64(classes)
    cells = totals(lambda block: truth[block] * width + predicted[block], rows, classes**2, weight)
    return cells.reshape(*cells.shape[:-1], classes, classes)


def count_classes(
    truth: Array,
    predicted: Array,
    classes: int,
    weight: Array | None = None,
    group: Array | None = None,
    groups: int = 1,
) -> ClassCounts:
    """Counts of shape (classes,), or (groups, classes), without the full matrix if it is large."""
    if group is None and classes**2 <= max(BLOCK // 16, len(truth) // 16):
        return ClassCounts.from_matrix(confusion(truth, predicted, classes, weight))

    def by_correctness(codes: Array) -> Array:
        def cell(block: slice) -> Array:
            start = 0 if group is None else group[block] * np.int64(classes)
            is_right = truth[block] == predicted[block]
            return np.asarray((start + codes[block]) * np.int64(2) + is_right)

        sums = totals(cell, len(truth), 2 * groups * classes, weight)
        return sums.reshape(*sums.shape[:-1], *(() if group is None else (groups,)), classes, 2)

    actual, guessed = by_correctness(truth), by_correctness(predicted)
    return ClassCounts.from_margins(actual[..., 1], guessed[..., 0], actual[..., 0])


def outcome_codes(truth: Array, predicted: Array) -> Array:
    """0 to 3 for tp, fp, fn and tn, from boolean arrays."""
    return np.asarray((~predicted).view(np.uint8) * np.uint8(2) + ~truth)


def count_labels(
    truth: Array,
    predicted: Array,
    weight: Array | None = None,
    group: Array | None = None,
    groups: int = 1,
) -> ClassCounts:
    """Counts of shape (labels,), or (groups, labels), from boolean tables of rows by labels."""
    rows, labels = truth.shape
    if group is None and (weight is None or weight.ndim == 1):

        def count(block: slice) -> Array:
            cells = outcome_codes(truth[block], predicted[block]) + 4 * np.arange(labels)
            repeated = None if weight is None else weight[block].repeat(labels)
            return np.bincount(cells.ravel(), repeated, 4 * labels)

        sums = np.sum(block_map(count, rows, max(64, rows_per_block(labels))), axis=0)
        return ClassCounts(*sums.reshape(labels, 4).T.astype(np.float64))
    start = 0 if group is None else group * np.int64(4)
    columns = [
        totals(start + outcome_codes(*label), rows, 4 * groups, weight)
        for label in zip(truth.T, predicted.T, strict=True)
    ]
    sums = np.stack(columns, axis=-1, dtype=np.float64)
    sums = sums.reshape(*sums.shape[:-2], *(() if group is None else (groups,)), 4, labels)
    return ClassCounts(*np.moveaxis(sums, -2, 0))


def count_rows(truth: Array, predicted: Array) -> Counts:
    """Counts of shape (rows,): each row's labels as a table of their own."""
    tp, positives, flagged = (
        np.einsum("ij->i", table.view(np.uint8), dtype=np.int32).astype(np.float64)
        for table in (truth & predicted, truth, predicted)
    )
    return Counts(tp, flagged - tp, positives - tp, truth.shape[1] - positives - flagged + tp)
