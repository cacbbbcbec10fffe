"""Common passes over long arrays, done in blocks and threads."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt

from clfeval.core.arrays import Array, Floats
from clfeval.core.threads import BLOCK, LONG_BLOCK, block_map, rows_per_block


def extremes(values: Array) -> tuple[Floats, Floats]:
    """The least and greatest value; NaN if there is one."""
    if values.size <= BLOCK:
        if values.size > 4096:
            return values.min(), values.max()
        # On short arrays these calls cost a third of min() and max().
        return values.item(values.argmin()), values.item(values.argmax())
    size = rows_per_block(values.size // len(values), LONG_BLOCK)
    ends = block_map(lambda block: (values[block].min(), values[block].max()), len(values), size)
    return np.min(ends), np.max(ends)


def fill(
    compute: Callable[[slice], Array], rows: int, dtype: npt.DTypeLike, width: int = 1
) -> Array:
    """One value per row, computed block by block from rows of `width` values."""
    size = rows_per_block(width)
    if rows <= size:
        return compute(slice(0, rows)).astype(dtype, copy=False)
    out = np.empty(rows, dtype)

    def put(block: slice) -> None:
        out[block] = compute(block)

    block_map(put, rows, size)
    return out


def gather(values: Array, positions: Array) -> Array:
    """`values[positions]` for one-dimensional arrays."""
    return fill(lambda block: values.take(positions[block]), len(positions), values.dtype)


def totals(
    codes: Array | Callable[[slice], Array], rows: int, size: int, weight: Array | None = None
) -> Array:
    """The rows (int64) or weight (float64) under each code from 0 to `size` - 1.

    `codes` may be a function of a block of rows. Leading axes of `weight` are kept.
    """
    read = codes if callable(codes) else codes.__getitem__
    if weight is not None and weight.ndim > 1:
        layers = weight.size // rows
        stacked = read(slice(0, rows)) + size * np.arange(layers)[:, None]
        sums = np.bincount(stacked.ravel(), weight.ravel(), layers * size)
        return sums.reshape(*weight.shape[:-1], size)

    def count(block: slice) -> Array:
        return np.bincount(read(block), None if weight is None else weight[block], size)

    # Blocks far longer than the result keep the partial results small beside the input.
    first, *others = block_map(count, rows, max(BLOCK, 16 * size))
    return sum(others, first)
