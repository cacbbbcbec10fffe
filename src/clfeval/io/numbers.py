"""Scores, probabilities, weights and counts."""

import math
from numbers import Complex, Number, Real

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import extremes, fill
from clfeval.core.errors import InputError
from clfeval.core.scores import Scores
from clfeval.io.containers import may_be_rounded, one_column, to_array
from clfeval.io.origin import Origin

FILL_OR_REMOVE = "Fill them in, or remove those rows"
# On most systems a long double holds every 64-bit integer, and NaN too.
_HAS_LONG_FLOAT = np.finfo(np.longdouble).nmant >= 63


def to_numbers(values: object, origin: Origin) -> Array:
    """An integer or floating array of any shape, with NaN for missing values."""
    array = to_array(values, origin)
    kind = array.dtype.kind
    if kind in "fiu":
        return array
    if kind == "b":
        return array.view(np.uint8)
    if kind != "O":
        raise InputError(f"{origin.name} holds {array.flat[0]!s:.40}, not numbers. Give numbers")
    items = array.ravel().tolist()
    types = set(map(type, items))
    if all(issubclass(cls, int | np.integer) for cls in types):
        integers = np.array(items)
        if integers.dtype.kind in "iu":
            return integers.reshape(array.shape)
    if unusable := {cls for cls in types if not _is_real(cls)}:
        bad = np.array([type(item) in unusable for item in items])
        problem = f"something other than a number, such as {items[bad.argmax()]!r:.40},"
        raise origin.fault(bad.reshape(array.shape), problem, "Give numbers")
    floats = array.astype(np.float64)
    if may_be_rounded(floats) and not all(issubclass(cls, float) for cls in types):
        return _long_integers(array, floats, origin)
    return floats


def _is_real(kind: type) -> bool:
    """Whether values of a type are real numbers or None. Decimal is a Number, but not Complex."""
    if issubclass(kind, Complex):
        return issubclass(kind, Real)
    return issubclass(kind, Number | np.bool_ | None)


def _long_integers(objects: Array, floats: Array, origin: Origin) -> Array:
    """Integers that float64 would round, kept exact. With a fraction among them, the `floats`."""
    finite = np.isfinite(floats)
    given = objects[finite].tolist()
    integers = [int(number) for number in given]
    if integers != given or all(isinstance(number, float) for number in given):
        return floats
    dtype = _integer_type(min(integers), max(integers))
    if dtype is not None and finite.all():
        return np.array(integers, dtype).reshape(objects.shape)
    if dtype is not None and _HAS_LONG_FLOAT:
        # `check_finite` makes them integers again, once missing values have been dropped.
        exact = floats.astype(np.longdouble)
        exact[finite] = np.array(integers, dtype)
        return exact
    if len(np.unique(floats[finite])) == len(set(integers)):
        return floats
    raise InputError(
        f"{origin.name} has integers such as {max(integers, key=abs)}, which are too long to be "
        "told apart. Subtract the least from them all, or give their ranks"
    )


def _integer_type(low: int, high: int) -> type[np.integer] | None:
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            return dtype
    return None


def check_finite(array: Array, origin: Origin, remedy: str = FILL_OR_REMOVE) -> Scores:
    """Refuse missing values, with the given remedy, and infinite values."""
    low, high = extremes(array)
    if not (math.isfinite(low) and math.isfinite(high)):
        if low != low:
            raise origin.fault(np.isnan(array), "no value", remedy)
        raise origin.fault(np.isinf(array), "an infinite value", "Replace it with a finite one")
    if array.itemsize > 8 and (array == np.rint(array)).all():
        dtype = _integer_type(int(low), int(high))
        if dtype is not None:
            return Scores(array.astype(dtype), int(low), int(high))
    return Scores(array, low, high)


def read_scores(values: object, origin: Origin) -> Scores:
    """Finite numbers of any shape."""
    return check_finite(to_numbers(values, origin), origin)


def check_probabilities(scores: Scores, origin: Origin, remedy: str = "Give probabilities") -> None:
    """Refuse values outside [0, 1]."""
    if scores.low < 0 or scores.high > 1:
        outside = (scores.values < 0) | (scores.values > 1)
        raise origin.fault(outside, "a value outside 0 to 1", remedy)


def read_weights(
    values: object, origin: Origin, remedy: str = FILL_OR_REMOVE, *, batch: bool = False
) -> Array:
    """One float64 weight per row: finite, none negative and, unless in a `batch`, not all zero."""
    array, low, high = check_finite(one_column(to_numbers(values, origin), origin), origin, remedy)
    if low < 0:
        raise origin.fault(array < 0, "a negative value", "Use zero or more")
    if high == 0 and not batch:
        raise InputError(f"{origin.name} is zero in every row. Give some row a positive value")
    if array.dtype == np.float64:
        return array
    return fill(array.__getitem__, len(array), np.float64)
