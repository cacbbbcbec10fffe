"""Vectorised checks that a block of delimited text is safe to hand to Polars."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from clfeval.core.arrays import Array

_QUOTE, _NEWLINE, _RETURN = b'"\n\r'


def regular_lines(block: bytes, separator: int, width: int) -> range | Array | None:
    """Each row's line within a block, if all have `width` cells and quotes only around cells."""
    data = np.frombuffer(block, np.uint8)
    if data[-1] != _NEWLINE:
        return None
    if b"\r" in block and (data[np.flatnonzero(data == _RETURN) + 1] != _NEWLINE).any():
        return None
    is_mark = (data == separator) | (data == _NEWLINE)
    quoted = b'"' in block
    marks = np.flatnonzero(is_mark | (data == _QUOTE) if quoted else is_mark)
    marked = kinds = data[marks]
    if quoted:
        is_quote = marked == _QUOTE
        quotes = marks[is_quote]
        beside = np.zeros(256, np.bool_)
        beside[[separator, _NEWLINE, _RETURN, _QUOTE]] = True
        if len(quotes) % 2 or not beside[data[np.r_[quotes[::2] - 1, quotes[1::2] + 1]]].all():
            return None
        outside = ~(np.logical_xor.accumulate(is_quote) | is_quote)
        kinds = marked[outside]
    rows = int(np.count_nonzero(kinds == _NEWLINE))
    if len(kinds) != rows * width or (kinds[width - 1 :: width] != _NEWLINE).any():
        return None
    if not quoted or np.count_nonzero(marked == _NEWLINE) == rows:
        return range(rows)
    return np.append(0, np.flatnonzero(outside[marked == _NEWLINE])[:-1] + 1)


def may_have_empty_row(columns: Iterable[pl.Series]) -> bool:
    """Whether some row is blank in all these columns."""
    empty = pl.Series([True])
    for column in sorted(columns, key=lambda series: not series.dtype.is_numeric()):
        blanks: Sequence[str] = []
        if not column.dtype.is_numeric():
            texts = column if column.dtype == pl.String else column.unique().cast(pl.String)
            blanks = texts.filter(texts.str.strip_chars() == "").unique().to_list()
        if not blanks and not column.has_nulls():
            return False
        empty &= column.is_null() | column.is_in(blanks) if blanks else column.is_null()
    return empty.any()
