"""One column from parts that were saved in different types."""

import polars as pl

from clfeval.core.errors import InputError
from clfeval.io.containers import is_long
from clfeval.io.origin import Origin


def concatenate(parts: list[pl.Series], origin: Origin) -> pl.Series:
    """End to end, in a type that loses nothing."""
    filled = [part for part in parts if part.null_count() < len(part)] or parts[:1]
    dtypes = {part.dtype for part in filled}
    if len(dtypes) == 1:
        (dtype,) = dtypes
        return pl.concat(
            part if part.dtype == dtype else pl.Series(part.name, dtype=dtype).clear(len(part))
            for part in parts
        )
    if all(isinstance(dtype, pl.Date | pl.Datetime) for dtype in dtypes):
        return concatenate(_alike_times(parts), origin)
    is_numeric = all(dtype.is_numeric() for dtype in dtypes)
    if not (is_numeric or all(dtype.is_nested() for dtype in dtypes)):
        kinds = " and ".join(sorted({str(dtype.base_type()) for dtype in dtypes}))
        raise InputError(f"{origin.name} mixes {kinds} values. Save it in one type throughout")
    if is_numeric and any(map(is_long, filled)) and all(map(_is_whole, filled)):
        return pl.concat(_without_nan(part).cast(pl.Int128) for part in parts)
    return pl.concat([part.to_frame() for part in parts], how="vertical_relaxed").to_series()


def _alike_times(parts: list[pl.Series]) -> list[pl.Series]:
    """One unit and one zone. Where zones differ, each time stays the one that was written."""
    times = [part for part in parts if isinstance(part.dtype, pl.Datetime)]
    # Nanoseconds end in 2262, so they are used only where some time needs them.
    needs_ns = any((part.dt.nanosecond() % 1000 != 0).any() for part in times)
    zones = {getattr(part.dtype, "time_zone", None) for part in parts}
    if len(zones) > 1:
        parts = [
            part.dt.replace_time_zone(None) if isinstance(part.dtype, pl.Datetime) else part
            for part in parts
        ]
        zones = {None}
    dtype = pl.Datetime("ns" if needs_ns else "us", zones.pop())
    return [part.cast(dtype) for part in parts]


def _without_nan(part: pl.Series) -> pl.Series:
    return part.fill_nan(None) if part.dtype.is_float() else part


def _is_whole(part: pl.Series) -> bool:
    numbers = _without_nan(part)
    return numbers.cast(pl.Int128, strict=False).cast(numbers.dtype).equals(numbers)
