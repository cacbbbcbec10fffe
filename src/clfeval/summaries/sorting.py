"""Multithreaded sorting, and an argsort that costs little more than a sort."""

import numpy as np

from clfeval.core.arrays import Array, concatenated_ranges
from clfeval.core.blockwise import fill, gather
from clfeval.core.threads import BLOCK, block_map, thread_count, thread_map


def sort_in_place(keys: Array) -> None:
    """Split around medians until each thread has a part, then sort the parts."""
    if len(keys) <= 4 * BLOCK:
        keys.sort()
        return
    parts = [keys]
    while len(parts[0]) > 4 * BLOCK and len(parts) < thread_count():
        parts = [half for halves in thread_map(_halve, parts) for half in halves]
    thread_map(np.ndarray.sort, parts)


def _halve(keys: Array) -> tuple[Array, Array]:
    middle = len(keys) // 2
    keys.partition(middle)
    return keys[:middle], keys[middle:]


def sort_with_order(keys: Array, bits: int) -> tuple[Array, Array]:
    """Sorted keys, and the row that each came from. Keys are whole numbers below 2**bits.

    The row number takes the place of the keys' lowest bits, and the few rows that this
    leaves out of order are sorted again.
    """
    rows = len(keys)
    if rows < 2048:
        order = keys.argsort(kind="stable")
        return keys[order], order
    row_bits = (rows - 1).bit_length()
    lost = max(0, bits + row_bits - 64)

    def pack(block: slice) -> Array:
        packed: Array = keys[block].astype(np.uint64) >> lost
        packed <<= row_bits
        packed |= np.arange(block.start, block.stop, dtype=np.uint64)
        return packed

    packed = fill(pack, rows, np.uint64)
    sort_in_place(packed)
    ordered = np.empty_like(keys)

    def unpack(block: slice) -> None:
        part = packed[block]
        if not lost:
            ordered[block] = part >> row_bits
        part &= (1 << row_bits) - 1
        if lost:
            ordered[block] = keys.take(part.view(np.int64))

    block_map(unpack, rows)
    order = packed.view(np.int64)
    if lost:
        _repair(ordered, order, lost)
    return ordered, order


def _repair(keys: Array, order: Array, lost: int) -> None:
    """Sort each run of keys that agree but for their `lost` bits and are out of order."""

    def descents(block: slice) -> Array:
        return np.flatnonzero(keys[1:][block] < keys[:-1][block]) + int(block.start)

    unsorted = np.concatenate(block_map(descents, len(keys) - 1))
    if not len(unsorted):
        return
    low_bits = keys.dtype.type((1 << lost) - 1)
    heads = np.unique(keys[unsorted] & ~low_bits)
    starts = keys.searchsorted(heads)
    sizes = keys.searchsorted(heads | low_bits, side="right") - starts
    positions = concatenated_ranges(starts, sizes)
    moved = gather(positions, keys[positions].argsort(kind="stable"))
    keys[positions], order[positions] = keys[moved], order[moved]
