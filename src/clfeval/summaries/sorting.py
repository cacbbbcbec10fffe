"""Sorts that use every core, and a permutation at nearly the price of a sort."""

import numpy as np

from clfeval.core.arrays import Array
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

    def pack(at: slice) -> Array:
        packed: Array = keys[at].astype(np.uint64) >> lost
        packed <<= row_bits
        packed |= np.arange(at.start, at.stop, dtype=np.uint64)
        return packed

    packed = fill(pack, rows, np.uint64)
    sort_in_place(packed)
    ordered = np.empty_like(keys)

    def unpack(at: slice) -> None:
        part = packed[at]
        if not lost:
            ordered[at] = part >> row_bits
        part &= (1 << row_bits) - 1
        if lost:
            ordered[at] = keys.take(part.view(np.int64))

    block_map(unpack, rows)
    order = packed.view(np.int64)
    if lost:
        _repair(ordered, order, lost)
    return ordered, order


def _repair(keys: Array, order: Array, lost: int) -> None:
    """Sort each run of keys that agree but for their `lost` bits and are out of order."""

    def descents(at: slice) -> Array:
        return np.flatnonzero(keys[1:][at] < keys[:-1][at]) + int(at.start)

    found = np.concatenate(block_map(descents, len(keys) - 1))
    if not len(found):
        return
    low_bits = keys.dtype.type((1 << lost) - 1)
    heads = np.unique(keys[found] & ~low_bits)
    starts = keys.searchsorted(heads)
    sizes = keys.searchsorted(heads | low_bits, side="right") - starts
    places = np.arange(sizes.sum()) + np.repeat(starts - (sizes.cumsum() - sizes), sizes)
    moved = gather(places, keys[places].argsort(kind="stable"))
    keys[places], order[places] = keys[moved], order[moved]
