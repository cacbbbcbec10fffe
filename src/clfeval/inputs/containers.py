"""Any container becomes a NumPy array, without importing the library that made it."""

from typing import Any

import numpy as np

from clfeval.base.arrays import Array
from clfeval.base.errors import InputError
from clfeval.inputs.origin import Origin


def library_of(values: Any) -> str:
    """The top-level package that defines a value's type."""
    return type(values).__module__.partition(".")[0]


def declared_order(values: Any) -> list[Any] | None:
    """The categories of an ordered pandas categorical or a Polars Enum."""
    library, dtype = library_of(values), getattr(values, "dtype", None)
    if library == "pandas" and getattr(dtype, "ordered", False):
        return list(values.dtype.categories)
    if library == "polars" and type(dtype).__name__ == "Enum":
        return list(values.dtype.categories)
    return None


def to_array(values: Any, origin: Origin) -> Array:
    """A view or copy with at least one axis. Gaps become NaN, or None among objects."""
    array = values if type(values) is np.ndarray else _convert(values, origin)
    if array.ndim == 0:
        raise InputError(
            f"{origin.name} is a single {type(values).__name__}. Give a list or array with one "
            "value for each row"
        )
    if not array.size:
        raise InputError(f"{origin.name} is empty. Give at least one row")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _convert(values: Any, origin: Origin) -> Array:
    library = library_of(values)
    if library == "pandas":
        return _from_pandas(values, origin)
    if library in ("polars", "pyarrow"):
        return _from_polars(values, origin)
    if isinstance(values, np.ma.MaskedArray):
        if not np.ma.is_masked(values):
            return np.asarray(values.data)
        return np.where(np.ma.getmaskarray(values), None, values.data)  # type: ignore[call-overload,no-any-return]
    if hasattr(values, "__dlpack__") and not isinstance(values, np.ndarray):
        return _from_tensor(values)
    if hasattr(values, "toarray"):
        return np.asarray(values.toarray())
    if isinstance(values, list | tuple) and values and isinstance(values[0], str):
        return np.fromiter(values, object, len(values))
    return _from_sequence(values, origin)


def _from_sequence(values: Any, origin: Origin) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(
            f"{origin.name} has rows of different lengths. Give every row the same number of values"
        ) from error
    # NumPy would turn the NaN or the 1 in a list that also holds text into text.
    return np.array(values, dtype=object) if array.dtype.kind in "US" else array


def _from_pandas(values: Any, origin: Origin) -> Array:
    array: Array = values.to_numpy()
    if array.dtype != object or not array.size:
        return array
    if array.ndim == 1 and hasattr(array[0], "__len__") and not isinstance(array[0], str | bytes):
        return _from_sequence(list(array), origin)
    return np.where(np.asarray(values.isna()), None, array)  # type: ignore[call-overload,no-any-return]


def _from_polars(values: Any, origin: Origin) -> Array:
    import polars as pl

    if hasattr(values, "columns"):
        return pl.DataFrame(values).to_numpy()
    series = values if isinstance(values, pl.Series) else pl.Series(values)
    if isinstance(series.dtype, pl.List) and len(series):
        widths = series.list.len().drop_nulls()
        if widths.n_unique() != 1:
            return _from_sequence(series.to_list(), origin)
        series = series.list.to_array(widths[0])
    return (series.cast(pl.Float64) if series.dtype.is_decimal() else series).to_numpy()


def _from_tensor(values: Any) -> Array:
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        # NumPy has no bfloat16 or 8-bit floats; float32 holds them exactly.
        if any(name in str(values.dtype) for name in ("bfloat16", "float8")):
            values = values.float()
    on_cpu = values.__dlpack_device__()[0] == 1
    return np.from_dlpack(values) if on_cpu else np.from_dlpack(values, device="cpu")


def one_column(array: Array, origin: Origin) -> Array:
    """A vector, from a vector or a table of one column."""
    if array.ndim == 1:
        return array
    if array.shape[1:] == (1,):
        return array[:, 0]
    raise InputError(f"{origin.name} has the shape {array.shape}. Give one value for each row")
