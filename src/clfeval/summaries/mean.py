"""Mean: weighted moments of a value that each row has."""

from collections.abc import Callable
from functools import reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, dot, ratio, ratio_or_zero
from clfeval.core.blockwise import totals
from clfeval.core.threads import BLOCK, LONG_BLOCK, block_map, rows_per_block


class Rows(NamedTuple):
    """The rows that a per-row metric takes. It returns a value for each, which clfeval averages.

    The formula is called on a block of rows at a time, and must not write to the arrays.

    Parameters
    ----------
    truth : ndarray
        With two classes, True for a positive. With more, the position of each row's class. In a
        multilabel task, booleans with a column for each label.
    score : ndarray or None
        With two classes, one score for each row. Otherwise a column for each class or label.
        Scores whose direction is `"lower"` come reversed, so that higher always means more likely.
        A metric declared with `probabilities=True` gets logits as probabilities.
    predicted : ndarray or None
        The predicted labels, in the form of `truth`, for the built-in metrics that need them.

    Examples
    --------
    >>> import clfeval
    >>> @clfeval.metric(bounds=(0, 1), better="lower", interval="score")
    ... def absolute_error(rows: clfeval.Rows):
    ...     return abs(rows.score - rows.truth)
    >>> ev = clfeval.evaluate(truth=[0, 0, 1, 1], score=[0.0, 0.5, 0.5, 1.0])
    >>> ev[absolute_error].value
    0.25
    """

    truth: Array
    score: Any = None
    predicted: Any = None

    def part(self, rows: slice | Array) -> "Rows":
        return Rows(self.truth[rows], *(None if data is None else data[rows] for data in self[1:]))

    @property
    def width(self) -> int:
        """How many values a row has in the widest of the arrays."""
        return max(array.size for array in self if array is not None) // len(self.truth)


class Mean(NamedTuple):
    """Enough for a weighted mean and its variance, for one group of rows or for each.

    With weights w and deviations d from the mean, `squares` sums w², `first` sums w² d and
    `second` sums w² d².
    """

    weight: Floats
    total: Floats
    squares: Floats
    first: Floats
    second: Floats

    @property
    def value(self) -> Floats:
        return ratio(self.total, self.weight)

    @property
    def size(self) -> Floats:
        """Kish's effective number of rows."""
        return ratio_or_zero(self.weight**2, self.squares)

    def __add__(self, other: "Mean") -> "Mean":  # type: ignore[override]
        weight, total = self.weight + other.weight, self.total + other.total
        first = second = 0
        for part in (self, other):
            shift = ratio_or_zero(part.total, part.weight) - ratio_or_zero(total, weight)
            second = second + part.second + shift * (2 * part.first + shift * part.squares)
            first = first + part.first + shift * part.squares
        return Mean(weight, total, self.squares + other.squares, first, second)


def weighted_sum(
    formula: Callable[[Rows], Array], rows: Rows, weight: Array | None
) -> tuple[float, float]:
    """The weighted sum of a per-row formula, and the sum of the weights."""

    def add_up(block: slice) -> tuple[Floats, Floats]:
        values = formula(rows.part(block))
        if weight is None:
            return values.sum(dtype=np.float64), len(values)
        return dot(values.astype(np.float64, copy=False), weight[block]), weight[block].sum()

    parts = block_map(add_up, len(rows.truth), rows_per_block(rows.width, LONG_BLOCK))
    return float(sum(part[0] for part in parts)), float(sum(part[1] for part in parts))


def moments(
    read: Callable[[slice], Array],
    rows: int,
    weight: Array | None = None,
    squares: Array | None = None,
    group: Array | None = None,
    groups: int = 1,
) -> Mean:
    """A Mean of shape (groups,) from the values that `read` gives. NaN rows are left out."""

    def summarise(block: slice) -> Mean:
        values = np.asarray(read(block), np.float64)
        weights: Floats = np.broadcast_to(1.0, values.shape) if weight is None else weight[block]
        squared: Floats = weights if squares is None else squares[block]
        if np.isnan(values.sum()):
            known = ~np.isnan(values)
            values, weights, squared = np.where(known, values, 0), weights * known, squared * known

        def add_up(terms: Array) -> Array:
            if group is None:
                return np.array([terms.sum()])
            return totals(group[block], len(terms), groups, terms)

        total_weight, total = add_up(weights), add_up(weights * values)
        centre = ratio_or_zero(total, total_weight)
        deviation = values - (centre if group is None else centre[group[block]])
        first = squared * deviation
        return Mean(total_weight, total, add_up(squared), add_up(first), add_up(first * deviation))

    return reduce(add, block_map(summarise, rows, max(BLOCK, 16 * groups)))
