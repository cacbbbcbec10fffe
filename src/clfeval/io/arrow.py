"""Arrow columns become Polars series, with what Polars alone would drop or cannot hold."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

# The digits that a decimal of 128 bits holds, which is the widest that Polars has.
DECIMAL_DIGITS = 38


def common_order(orders: Iterable[Sequence[Any]]) -> list[Any] | None:
    """The longest of several orders, if every other one is a part of it."""
    distinct = list(dict.fromkeys(map(tuple, orders)))
    longest = max(distinct, key=len, default=())
    for order in distinct:
        members = set(order)
        if order != tuple(value for value in longest if value in members):
            return None
    return list(longest) or None


def dictionary_order(column: "pa.Array | pa.ChunkedArray") -> list[Any] | None:
    """The values of an array or chunked array whose dictionary has the `ordered` flag."""
    if not getattr(getattr(column, "type", None), "ordered", False):
        return None
    chunks = getattr(column, "chunks", [column])
    return common_order(chunk.dictionary.drop_null().to_pylist() for chunk in chunks)


def to_series(column: "pa.Array | pa.ChunkedArray | pl.Series") -> "pl.Series":
    """An array or chunked array as a series. A series is returned as it is."""
    import polars as pl

    if isinstance(column, pl.Series):
        return column
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_run_end_encoded(column.type):
        column = pc.run_end_decode(column)
    if pa.types.is_dictionary(column.type) and pa.types.is_decimal(column.type.value_type):
        column = column.cast(column.type.value_type)
    if pa.types.is_decimal256(column.type):
        return _from_wide_decimal(column)
    if pa.types.is_timestamp(column.type) and (column.type.tz or "").startswith(("+", "-")):
        # Polars knows no zone such as +05:30.
        column = pc.local_timestamp(column)
    return pl.Series(column)


def _from_wide_decimal(column: "pa.Array | pa.ChunkedArray") -> "pl.Series":
    """The first exact type that fits. Longer integers become text, and longer fractions floats."""
    import polars as pl
    import pyarrow as pa

    for scale in (0, DECIMAL_DIGITS // 2):
        with suppress(pa.ArrowInvalid):
            return pl.Series(column.cast(pa.decimal128(DECIMAL_DIGITS, scale)))
    with suppress(pa.ArrowInvalid):
        return pl.Series(column.cast(pa.decimal256(2 * DECIMAL_DIGITS, 0)).cast(pa.string()))
    return pl.Series(column.cast(pa.string())).cast(pl.Float64)
