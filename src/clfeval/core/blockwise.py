"""Common passes over long arrays, done in blocks and threads."""

from collections.abc import Callable
from typing import Any

import numpy as np
import numpy.typing as npt

from clfeval.core.arrays import Array
from clfeval.core.threads import BLOCK, LONG_BLOCK, block_map, rows_per_block


def extremes(values: Array) -> tuple[Any, Any]:
    """The least and greatest value; NaN if there is one."""
    if values.size <= BLOCK:
        if values.size > 4096:
            return values.min(), values.max()
        # On short arrays these calls cost a third of min() and max().
        return values.item(values.argmin()), values.item(values.argmax())
    size = rows_per_block(values.size // len(values), LONG_BLOCK)
    found = np.array(block_map(lambda at: (values[at].min(), values[at].max()), len(values), size))
    return found.min(), found.max()


def fill(
    compute: Callable[[slice], Array], rows: int, dtype: npt.DTypeLike, width: int = 1
) -> Array:
    """One value per row, computed block by block from rows of `width` values."""
    size = rows_per_block(width)
    if rows <= size:
        return compute(slice(0, rows)).astype(dtype, copy=False)
    out = np.empty(rows, dtype)

    def put(at: slice) -> None:
        out[at] = compute(at)

    block_map(put, rows, size)
    return out


def gather(values: Array, positions: Array) -> Array:
    """`values[positions]` for one-dimensional arrays."""
    return fill(lambda at: values.take(positions[at]), len(positions), values.dtype)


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
        found = np.bincount(stacked.ravel(), weight.ravel(), layers * size)
        return found.reshape(*weight.shape[:-1], size)

    def count(at: slice) -> Array:
        return np.bincount(read(at), None if weight is None else weight[at], size)

    # Blocks far longer than the result keep the partial results small beside the input.
    first, *others = block_map(count, rows, max(BLOCK, 16 * size))
    return sum(others, first)
