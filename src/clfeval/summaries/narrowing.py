"""A ranking that is exact only where the two classes' distributions can be furthest apart.

Counts in fine bins bound the gap inside each bin. Only the rows of those that could hold the
widest are sorted, and the others become one cell above them and one below.
"""

import math

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import extremes, fill, totals
from clfeval.core.scores import Scores
from clfeval.core.threads import BLOCK, LONG_BLOCK, block_map
from clfeval.summaries.rank_block import Cells
from clfeval.summaries.ranking import MemoryBlocks, Ranking
from clfeval.summaries.sorted_rows import rank

_BINS = 4096


def rank_near_widest_gap(scores: Scores, positive: Array, weight: Array | None) -> Ranking:
    """A ranking with the same KS statistic as that of `rank`. It is valid for no other metric."""
    values, rows = scores.values, len(positive)
    top, span = float(scores.high), float(scores.high) - float(scores.low)
    if rows < 4 * BLOCK or not 1e-300 < span < math.inf:
        return rank(scores, positive, weight)

    def encode(block: slice) -> Array:
        # Each step is monotone, so a tie stays whole and no two scores change places.
        depth = np.subtract(top, values[block], dtype=np.float64)
        depth *= (_BINS - 1) / span
        cell: Array = depth.astype(np.int16)
        cell += cell
        cell += positive[block]
        return cell

    cell = fill(encode, rows, np.int16)
    neg, pos = totals(cell, rows, 2 * _BINS, weight).reshape(_BINS, 2).T.astype(np.float64)
    first, last = _possible_bins(pos, neg)

    def select(block: slice) -> Array:
        codes = cell[block]
        return np.flatnonzero((codes >= 2 * first) & (codes <= 2 * last + 1)) + int(block.start)

    inside = np.concatenate(block_map(select, rows, LONG_BLOCK))
    if not 0 < len(inside) < rows // 2:
        return rank(scores, positive, weight)
    near = values[inside]
    near_weight = None if weight is None else weight[inside]
    middle = rank(Scores(near, *extremes(near)), positive[inside], near_weight)
    above, below = (
        Cells(np.array([score]), pos[bins].sum(keepdims=True), neg[bins].sum(keepdims=True))
        for score, bins in ((scores.high, slice(first)), (scores.low, slice(last + 1, None)))
    )
    return Ranking(MemoryBlocks([above, *middle.store.map(lambda _, cells: cells), below]))


def _possible_bins(pos: Array, neg: Array) -> tuple[int, int]:
    """The first and the last bin in which the gap can reach the widest at any bin's end."""
    rise, fall = pos * neg.sum(), neg * pos.sum()
    at_end = (rise - fall).cumsum()
    reach = np.maximum(at_end + fall, rise - at_end)
    possible = np.flatnonzero(reach >= np.abs(at_end).max() * (1 - 1e-9))
    return (possible[0], possible[-1]) if len(possible) else (0, _BINS)
