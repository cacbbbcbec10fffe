"""A block of a ranking under other weights of its rows, as in a resample.

AUC and average precision need only each positive's weight, and running sums over the negatives.
Reading those straight from the weights, which are often small integers, avoids building cells.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, cached, dot, sums_before
from clfeval.summaries.rank_block import BlockOffset, LazyCells, running


class Sides(NamedTuple):
    """The positive and the negative rows, best first, and where each positive stands among them.

    `above` counts the negatives that outscore it. `fp` and `tp` count the negatives and the
    positives that score at least as well, and are None if it has no ties of that class.
    """

    positives: Array
    negatives: Array
    above: Array
    fp: Array | None
    tp: Array | None

    @classmethod
    def of(cls, rows: Array, ranks: Array, positive: Array) -> "Sides":
        """`ranks` rise as the rows' scores get worse."""
        pos, neg = ranks[positive], ranks[~positive]
        above, fp = neg.searchsorted(pos), neg.searchsorted(pos, side="right")
        tp = pos.searchsorted(pos, side="right") if (pos[1:] == pos[:-1]).any() else None
        return cls(rows[positive], rows[~positive], above, fp if (above != fp).any() else None, tp)


class ReweightedRows(LazyCells):
    """Cells under new row weights. `weigh` builds `pos` and `neg` if a metric reads them."""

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
    def _positive_weights(self) -> Array:
        return self._weight.take(self._sides.positives, axis=-1).astype(np.float64, copy=False)

    @cached
    def _negatives_before(self) -> Array:
        return sums_before(self._weight.take(self._sides.negatives, axis=-1))

    def totals(self) -> tuple[Floats, ...]:
        pos = self._positive_weights.sum(axis=-1)
        return (pos, self._negatives_before[..., -1].astype(np.float64)) * 2

    def _top_negatives(self, how_many: Array) -> Array:
        """The weight of that many of the best-scored negatives."""
        return self._negatives_before.take(how_many, axis=-1).astype(np.float64, copy=False)

    def misordered_pairs(self, offset: BlockOffset) -> Floats:
        sides, weights = self._sides, self._positive_weights
        neg_above = self._top_negatives(sides.above)
        if sides.fp is not None:
            neg_above = (neg_above + self._top_negatives(sides.fp)) / 2
        neg_above += offset.neg_above
        return dot(weights, neg_above)

    def over_positives(self, term: Callable[[Array, Array], Array], offset: BlockOffset) -> Floats:
        sides, weights = self._sides, self._positive_weights
        tp = running(weights, offset.pos_above, self.whole)
        tp = tp if sides.tp is None else tp.take(sides.tp - 1, axis=-1)
        fp = self._top_negatives(sides.above if sides.fp is None else sides.fp)
        return dot(weights, term(tp, tp + fp + offset.neg_above))
