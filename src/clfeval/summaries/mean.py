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
    """What a per-row formula sees.

    Two classes: boolean `truth` and one score per row. Several classes: `truth` holds codes
    and `score` a column per class. Multilabel: all three have a column per label.
    """

    truth: Array
    score: Any = None
    predicted: Any = None

    def part(self, at: Any) -> "Rows":
        return Rows(self.truth[at], *(None if each is None else each[at] for each in self[1:]))

    @property
    def width(self) -> int:
        return max(each.size for each in self if each is not None) // len(self.truth)


class Mean(NamedTuple):
    """Enough for a weighted mean and its variance, for one group of rows or for each.

    `squares` sums the squared weights; `first` and `second` weigh the deviations from the
    mean, and their squares, by those.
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

    def add_up(at: slice) -> tuple[Any, Any]:
        values = formula(rows.part(at))
        if weight is None:
            return values.sum(dtype=np.float64), len(values)
        return dot(values.astype(np.float64, copy=False), weight[at]), weight[at].sum()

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

    def summarise(at: slice) -> Mean:
        values = np.asarray(read(at), np.float64)
        plain: Floats = np.broadcast_to(1.0, values.shape) if weight is None else weight[at]
        squared: Floats = plain if squares is None else squares[at]
        if np.isnan(values.sum()):
            known = ~np.isnan(values)
            values, plain, squared = np.where(known, values, 0), plain * known, squared * known

        def add_up(terms: Array) -> Array:
            if group is None:
                return np.array([terms.sum()])
            return totals(group[at], len(terms), groups, terms)

        mass, total = add_up(plain), add_up(plain * values)
        centre = ratio_or_zero(total, mass)
        deviation = values - (centre if group is None else centre[group[at]])
        first = squared * deviation
        return Mean(mass, total, add_up(squared), add_up(first), add_up(first * deviation))

    return reduce(add, block_map(summarise, rows, max(BLOCK, 16 * groups)))
