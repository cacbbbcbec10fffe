"""Array types and the few operations that every formula uses."""

from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import numpy.typing as npt

Array: TypeAlias = npt.NDArray[Any]
# What formulas take and give: an array of any shape, or a NumPy scalar.
Floats: TypeAlias = Any

T = TypeVar("T")

# Sums of the same weights in two orders can differ by this share.
ROUNDING = 1e-12
# BLAS starts threads above about 10,000 values, and its sums then depend on their number.
_SERIAL_BLAS = 8192
_TINY = np.finfo(np.float64).tiny


def ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, giving NaN and no warning where the denominator is zero."""
    if isinstance(bottom, np.ndarray):
        zero = bottom == 0
        with np.errstate(invalid="ignore"):
            return top / (np.where(zero, np.nan, bottom) if np.count_nonzero(zero) else bottom)
    return top / bottom if bottom and bottom == bottom else top * np.float64("nan")


def ratio_or_zero(top: Floats, bottom: Floats) -> Floats:
    """Divide, with 0 / 0 = 0. The numerator must be zero wherever the denominator is."""
    return top / np.maximum(bottom, _TINY)


def dot(left: Array, right: Array) -> Floats:
    """Sum of products along the last axis."""
    if left.shape[-1] <= _SERIAL_BLAS:
        return np.vecdot(left, right)
    return np.einsum("...i,...i->...", left, right)


def sums_before(values: Array) -> Array:
    """Running sums along the last axis, from 0 to the total.

    Booleans and bytes are summed as integers, which NumPy does many times faster than floats.
    """
    *lead, size = values.shape
    integer_type = np.int32 if size < 1 << 23 else np.int64
    sums = np.empty((*lead, size + 1), integer_type if values.itemsize == 1 else np.float64)
    sums[..., 0], sums[..., 1:] = 0, values
    return sums.cumsum(axis=-1, dtype=sums.dtype, out=sums)


def concatenated_ranges(starts: Array, sizes: Array) -> Array:
    """`range(start, start + size)` for each pair, end to end."""
    return np.asarray(np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes))


def index_type(size: int) -> type[np.signedinteger]:
    """The narrowest signed type that holds -1 to `size`."""
    if size < 2**15:
        return np.int8 if size < 2**7 else np.int16
    return np.int32 if size < 2**31 else np.int64


class cached(Generic[T]):
    """A cached property without the class-wide lock that Python 3.11's holds."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value


def comparable(threshold: Floats, dtype: np.dtype[np.generic]) -> Floats:
    """A threshold rounded to a floating score's type, so that float32 0.7 passes 0.7."""
    with np.errstate(over="ignore"):
        return np.asarray(threshold, dtype if dtype.kind == "f" else None)
