"""Any container becomes a NumPy array, without importing the library that made it."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError
from clfeval.core.forks import polars_would_hang
from clfeval.io.arrow import dictionary_order, to_series
from clfeval.io.origin import Origin

if TYPE_CHECKING:
    import polars as pl

# From here on, float64 cannot tell an integer from the next.
LONG_INTEGER = 2**53
# NumPy's `isbuiltin` for a dtype that another package adds, as ml_dtypes adds bfloat16.
_ADDED_DTYPE = 2


def library_of(values: object) -> str:
    """The top-level package that defines a value's type."""
    return type(values).__module__.partition(".")[0]


def unwrapped(values: Any) -> Any:
    """The Arrow column behind a pandas column of decimals, times, lists or categories.

    pandas' own conversions of these lose digits or time zones. Anything else is returned as it is.
    """
    dtype: Any = getattr(values, "dtype", None)
    if type(dtype).__name__ != "ArrowDtype" or dtype.kind not in "OM":
        return values
    return getattr(values, "array", values).__arrow_array__()


def declared_order(values: Any) -> list[Any] | None:
    """The categories of an ordered pandas categorical or Arrow dictionary, or of a Polars Enum."""
    values = unwrapped(values)
    library, dtype = library_of(values), getattr(values, "dtype", None)
    is_enum = library == "polars" and type(dtype).__name__ == "Enum"
    if is_enum or (library == "pandas" and getattr(dtype, "ordered", False)):
        return list(values.dtype.categories)
    return dictionary_order(values) if library == "pyarrow" else None


def may_be_rounded(array: Array) -> bool:
    """Whether floats are so large that integers would have lost digits in becoming them."""
    return array.dtype == np.float64 and bool((np.abs(array) >= LONG_INTEGER).any())


def to_array(values: object, origin: Origin) -> Array:
    """A view or copy with at least one axis. Missing values become NaN, or None among objects.

    Integers that no NumPy type holds exactly, such as long ones beside a null, become objects.
    """
    array = values if type(values) is np.ndarray else _convert(values, origin)
    if array.ndim == 0:
        raise InputError(
            f"{origin.name} is a single {type(values).__name__}. Give a list or array with one "
            "value for each row"
        )
    if not array.size:
        raise InputError(f"{origin.name} is empty. Give at least one row")
    if array.dtype.isbuiltin == _ADDED_DTYPE and np.can_cast(array.dtype, np.float32):
        return array.astype(np.float32)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _convert(values: Any, origin: Origin) -> Array:
    values = unwrapped(values)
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
    except TypeError:
        if not isinstance(values, list | tuple):
            raise
        # NumPy cannot read a list of single bfloat16 tensors in one step.
        array = np.array([np.asarray(item) for item in values])
    # NumPy would turn the NaN or the 1 in a list that also holds text into text, and a long
    # integer beside a NaN into a float.
    if array.dtype.kind in "US" or (isinstance(values, list | tuple) and may_be_rounded(array)):
        return np.array(values, dtype=object)
    return array


def _from_pandas(values: Any, origin: Origin) -> Array:
    array: Array = values.to_numpy()
    dtypes = values.dtypes if array.ndim == 2 else [values.dtype]
    if any(dtype.kind != "f" for dtype in dtypes) and may_be_rounded(array):
        columns = [column for _, column in values.items()] if array.ndim == 2 else [values]
        array = np.array([column.tolist() for column in columns], object).T.reshape(array.shape)
    if array.dtype != object or not array.size:
        return array
    if array.ndim == 1 and hasattr(array[0], "__len__") and not isinstance(array[0], str | bytes):
        return _from_sequence(list(array), origin)
    return np.where(np.asarray(values.isna()), None, array)  # type: ignore[call-overload,no-any-return]


def _from_polars(values: Any, origin: Origin) -> Array:
    import polars as pl

    if hasattr(values, "columns"):
        columns = values.get_columns() if isinstance(values, pl.DataFrame) else values.columns
        columns = [
            to_series(column).alias(str(position)) for position, column in enumerate(columns)
        ]
        if any(map(is_long, columns)):
            return np.array([column.to_list() for column in columns], object).T
        if polars_would_hang():
            return np.column_stack([_from_polars(column, origin) for column in columns])
        return pl.DataFrame(list(map(_narrowed, columns))).to_numpy()
    series = to_series(values)
    if isinstance(series.dtype, pl.List) and len(series):
        if polars_would_hang() or (widths := series.list.len().drop_nulls()).n_unique() != 1:
            return _from_sequence(series.to_list(), origin)
        series = series.list.to_array(widths[0])
    if isinstance(series.dtype, pl.Array) and _is_wide(series.dtype.inner):
        cells = _from_polars(series.reshape((-1,)), origin)
        return cells.reshape(len(series), -1)
    if (series.has_nulls() or _is_wide(series.dtype)) and is_long(series):
        return np.array(series.to_list(), object)
    return np.asarray(_narrowed(series).to_numpy())


def is_long(series: "pl.Series") -> bool:
    """Whether a Polars series of integers or decimals has one that float64 may round."""
    if not (series.dtype.is_integer() or series.dtype.is_decimal()):
        return False
    return any(abs(cast(int, end or 0)) >= LONG_INTEGER for end in (series.min(), series.max()))


def _is_wide(dtype: object) -> bool:
    import polars as pl

    return isinstance(dtype, pl.Decimal | pl.Int128 | pl.UInt128)


def _narrowed(series: "pl.Series") -> "pl.Series":
    """A series without long values, in a type that NumPy has."""
    if not _is_wide(series.dtype):
        return series
    return series.cast(float if series.dtype.is_decimal() else int)


def _from_tensor(values: Any) -> Array:
    # NumPy has no bfloat16 or 8-bit floats of its own; float32 holds them exactly.
    dtype = str(getattr(values, "dtype", ""))
    is_short_float = "bfloat16" in dtype or "float8" in dtype
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        if is_short_float:
            values = values.float()
    elif is_short_float or hasattr(values, "sharding"):
        # DLPack cannot carry these, nor a JAX array that is spread over devices.
        return np.asarray(values)
    on_cpu = values.__dlpack_device__()[0] == 1
    return np.from_dlpack(values) if on_cpu else np.from_dlpack(values, device="cpu")


def one_column(array: Array, origin: Origin) -> Array:
    """A vector, from a vector or a table of one column."""
    if array.ndim == 1:
        return array
    if array.shape[1:] == (1,):
        return array[:, 0]
    raise InputError(f"{origin.name} has the shape {array.shape}. Give one value for each row")
