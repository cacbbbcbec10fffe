"""Equal rows, found by a hash of their values."""

from collections.abc import Sequence

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import fill
from clfeval.summaries.sorting import sort_with_order


def group_duplicates(columns: Sequence[Array]) -> tuple[Array, Array]:
    """An order of the rows, by a hash of their values, and where each run of equal rows starts."""
    rows = len(columns[0])

    def scramble(at: slice) -> Array:
        state = np.zeros(at.stop - at.start, np.uint64)
        for column in columns:
            state ^= np.add(column[at], 0.0, dtype=np.float64).view(np.uint64)
            if column.dtype.kind in "iu" and column.itemsize == 8:
                # The last bits of a long integer, which the float has lost.
                long = np.abs(column[at], dtype=np.float64) >= 2**53
                state ^= (column[at].astype(np.uint64) << 20) * long
            for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # SplitMix64's mixer
                state ^= state >> 29
                state *= multiplier
        return state

    hashes, order = sort_with_order(fill(scramble, rows, np.uint64), 64)
    twins = np.flatnonzero(hashes[1:] == hashes[:-1])
    for column in columns:
        twins = twins[column[order[twins]] == column[order[twins + 1]]]
    first = np.ones(rows, np.bool_)
    first[twins + 1] = False
    return order, np.flatnonzero(first)
