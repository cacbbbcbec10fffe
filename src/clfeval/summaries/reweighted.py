"""A block of a ranking under other weights of its rows, as in a resample.

AUC and average precision need only each positive's weight, and running sums over the negatives.
Reading those straight from the weights, as small integers where they are, spares the cells.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, cached, dot, sums_before
from clfeval.summaries.rank_block import BlockOffset, LazyCells, running


class Sides(NamedTuple):
    """The positive and the negative rows, best first, and where each positive stands among them.

    `above` counts the negatives that outscore it; `reached` and `found` count the negatives and
    the positives that do at least as well. They are None where there are no such ties.
    """

    positives: Array
    negatives: Array
    above: Array
    reached: Array | None
    found: Array | None

    @classmethod
    def of(cls, rows: Array, ranks: Array, positive: Array) -> "Sides":
        """`ranks` rise as the rows' scores get worse."""
        own, others = ranks[positive], ranks[~positive]
        above, reached = others.searchsorted(own), others.searchsorted(own, side="right")
        found = own.searchsorted(own, side="right") if (own[1:] == own[:-1]).any() else None
        tied = (above != reached).any()
        return cls(rows[positive], rows[~positive], above, reached if tied else None, found)


class ReweightedRows(LazyCells):
    """`weigh` gives `pos` and `neg`, for the metrics that do read them."""

    def __init__(
        self, scores: Array, sides: Sides, weight: Array, weigh: Callable[[], tuple[Array, Array]]
    ) -> None:
        self._scores, self._sides, self._weight, self._weigh = scores, sides, weight, weigh
        self.whole = weight.dtype.kind == "u"

    @cached
    def _cells(self) -> tuple[Array, Array]:
        return self._weigh()

    pos = pos_squares = property(lambda self: self._cells[0])
    neg = neg_squares = property(lambda self: self._cells[1])

    @cached
    def _of_positives(self) -> Array:
        return self._weight.take(self._sides.positives, axis=-1).astype(np.float64, copy=False)

    @cached
    def _negatives_before(self) -> Array:
        return sums_before(self._weight.take(self._sides.negatives, axis=-1))

    def totals(self) -> tuple[Floats, ...]:
        pos = self._of_positives.sum(axis=-1)
        return (pos, self._negatives_before[..., -1].astype(np.float64)) * 2

    def _negatives(self, how_many: Array) -> Array:
        return self._negatives_before.take(how_many, axis=-1).astype(np.float64, copy=False)

    def misordered_pairs(self, offset: BlockOffset) -> Floats:
        sides, own = self._sides, self._of_positives
        beaten = self._negatives(sides.above)
        if sides.reached is not None:
            beaten = (beaten + self._negatives(sides.reached)) / 2
        beaten += offset.neg_above
        return dot(own, beaten)

    def over_positives(self, term: Callable[[Array, Array], Array], offset: BlockOffset) -> Floats:
        sides, own = self._sides, self._of_positives
        tp = running(own, offset.pos_above, self.whole)
        tp = tp if sides.found is None else tp.take(sides.found - 1, axis=-1)
        fp = self._negatives(sides.above if sides.reached is None else sides.reached)
        return dot(own, term(tp, tp + fp + offset.neg_above))
