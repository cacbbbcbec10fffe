"""Equal rows, found by a hash of their values."""

from collections.abc import Sequence

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import fill
from clfeval.summaries.sorting import sort_with_order


def group_duplicates(columns: Sequence[Array]) -> tuple[Array, Array]:
    """An order of the rows, by a hash of their values, and where each run of equal rows starts."""
    rows = len(columns[0])

    def hash_rows(block: slice) -> Array:
        state = np.zeros(block.stop - block.start, np.uint64)
        for column in columns:
            state ^= np.add(column[block], 0.0, dtype=np.float64).view(np.uint64)
            if column.dtype.kind in "iu" and column.itemsize == 8:
                # The last bits of a long integer, which the float has lost.
                is_long = np.abs(column[block], dtype=np.float64) >= 2**53
                state ^= (column[block].astype(np.uint64) << 20) * is_long
            for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's mixer
                state ^= state >> 29
                state *= multiplier
        return state

    hashes, order = sort_with_order(fill(hash_rows, rows, np.uint64), 64)
    repeats = np.flatnonzero(hashes[1:] == hashes[:-1])
    for column in columns:
        repeats = repeats[column[order[repeats]] == column[order[repeats + 1]]]
    first = np.ones(rows, np.bool_)
    first[repeats + 1] = False
    return order, np.flatnonzero(first)
