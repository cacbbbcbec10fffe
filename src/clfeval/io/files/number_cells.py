"""Cells of text become numbers: decimal commas, thousands marks, percentages and lists."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from clfeval.core.errors import InputError
from clfeval.io.files.table import DecimalMark
from clfeval.io.origin import Origin

# How R, Excel, SAS, pandas and databases write "no number", in lower case.
NO_NUMBER = ["", "na", "n/a", "#n/a", "#nv", "nan", "null", "none", "<na>", ".", "\\n"]
NO_NUMBER += ["#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]

_GROUP_MARKS: dict[DecimalMark, str] = {".": ",", ",": "."}
_SPELLINGS = {
    mark: rf"^[-+]?([0-9]*|[1-9][0-9]{{0,2}}([{group} '\u2019][0-9]{{3}})+)"
    rf"(\{mark}[0-9]*)?(e[-+]?[0-9]+)?$"
    for mark, group in _GROUP_MARKS.items()
}
_UNAMBIGUOUS = re.compile(r"\s*-?(?:0([.,])\d+|\d+([.,])(?:\d\d?|\d{4,}))\s*%?\s*")
_MARK_NAMES = {".": "point", ",": "comma"}
_NOT_A_NUMBER = "which is not a number. Correct it"


def decimal_mark_of(cells: Iterable[str]) -> DecimalMark | None:
    """The decimal mark of the unambiguous numbers, if they agree on one."""
    marks = {match[1] or match[2] for cell in cells if (match := _UNAMBIGUOUS.fullmatch(cell))}
    return "." if marks == {"."} else "," if marks == {","} else None


class NumberCells:
    """Reads one column of one file, chunk by chunk, holding it to one decimal mark."""

    def __init__(self, file_mark: DecimalMark | None, first_cells: Iterable[str]) -> None:
        self.file_mark = file_mark
        self.mark = decimal_mark_of(first_cells)
        # Polars' own decimal commas would take 1.500 for one and a half, so they come as text.
        guess = pl.Float64() if self.mark else pl.Int64()
        self.request: pl.DataType = pl.String() if "," in (self.mark, file_mark) else guess

    def read(self, cells: pl.Series, origin: Origin) -> pl.Series:
        """Integers if every cell is one, otherwise Float64 or lists of them."""
        if cells.dtype != pl.String:
            return cells
        first = cells.drop_nulls().head(20).str.strip_chars()
        if first.str.starts_with("[").any():
            self.request = pl.String()
            return _lists(cells, origin)
        plain = self._plain(cells)
        numbers = self._spelled(cells, origin) if plain is None else plain
        has_commas = "," in (self.mark, self.file_mark)
        self.request = pl.String() if plain is None or has_commas else plain.dtype
        return numbers

    def _plain(self, cells: pl.Series) -> pl.Series | None:
        """The usual cases, without a regular expression."""
        if (whole := _cast(cells, pl.Int64())) is not None:
            return whole
        if self.mark == ",":
            if cells.str.contains(".", literal=True).any():
                return None
            return _cast(cells.str.replace(",", ".", literal=True), pl.Float64())
        if self.mark is None and self.file_mark == ",":
            return None
        numbers = _cast(cells, pl.Float64())
        if numbers is not None and (self.mark or cells.str.contains(r"\.[0-9]").any()):
            self.mark = "."
            return numbers
        return None

    def _spelled(self, cells: pl.Series, origin: Origin) -> pl.Series:
        text = cells.str.normalize("NFKC").str.strip_chars().str.to_lowercase()
        text = text.set(text.is_in(NO_NUMBER), None)
        text = text.str.replace_all("\u2212", "-").replace({"true": "1", "false": "0"})
        percent = text.str.ends_with("%")
        text = text.str.strip_suffix("%").str.strip_chars_end()
        fits = {
            mark: (text.str.contains(pattern) & text.str.contains("[0-9]")) | _is_infinite(text)
            for mark, pattern in _SPELLINGS.items()
        }
        _refuse(~(fits["."] | fits[","]), cells, origin, _NOT_A_NUMBER)
        self.mark = self.mark or self._choose_mark(fits, text, cells, origin)
        mark = self.mark or "."
        mixed = f"but other cells have a decimal {_MARK_NAMES[mark]}. Use one decimal mark"
        _refuse(~fits[mark], cells, origin, mixed)
        group = _GROUP_MARKS[mark]
        text = text.str.replace_many([group, " ", "'", "\u2019", mark], ["", "", "", "", "."])
        for dtype in () if percent.any() else (pl.Int64(), pl.UInt64(), pl.Int128()):
            if (whole := _cast(text, dtype)) is not None:
                return whole
        numbers = text.cast(pl.Float64, strict=False)
        _refuse(numbers.is_null() & text.is_not_null(), cells, origin, _NOT_A_NUMBER)
        if not percent.any():
            return numbers
        # Moving the exponent makes 12.3% exactly the double that 0.123 is; dividing may not.
        hundredths = (text + "e-2").cast(pl.Float64, strict=False).fill_null(numbers / 100)
        return hundredths.zip_with(percent.fill_null(False), numbers)

    def _choose_mark(
        self, fits: dict[DecimalMark, pl.Series], text: pl.Series, cells: pl.Series, origin: Origin
    ) -> DecimalMark | None:
        only_point, only_comma = (fits["."] & ~fits[","]).sum(), (fits[","] & ~fits["."]).sum()
        if only_point or only_comma:
            return "." if only_point >= only_comma else ","
        either = "where the mark may be for decimals or for thousands. Save it without thousands"
        points, commas = (text.str.contains(mark, literal=True) for mark in ".,")
        if self.file_mark == ",":
            _refuse(points, cells, origin, f"{either} marks, and with decimal commas")
        if self.file_mark is None:
            _refuse(commas, cells, origin, f"{either} marks, and with decimal points")
        return (self.file_mark or ".") if points.any() or commas.any() else None


def _is_infinite(text: pl.Series) -> pl.Series:
    return text.str.strip_chars_start("+-").is_in(["inf", "infinity"])


def _cast(cells: pl.Series, dtype: pl.DataType) -> pl.Series | None:
    """None unless every cell is a number of this type or missing. A few cells are tried first."""
    for part in (cells.head(50), cells):
        numbers = part.cast(dtype, strict=False)
        if numbers.null_count() > part.null_count():
            unread = part.filter(numbers.is_null())
            if not unread.str.to_lowercase().is_in(NO_NUMBER).all():
                return None
    return numbers


def _refuse(bad: pl.Series, cells: pl.Series, origin: Origin, why: str) -> None:
    if bad.any():
        row = int(bad.arg_true()[0])
        raise InputError(f"{origin.name} has {cells[row][:60]!r} {origin.locate(row)}, {why}")


def _lists(cells: pl.Series, origin: Origin) -> pl.Series:
    """Class scores as JSON, pandas and NumPy print them: `[0.1, 0.9]`, `[0.1 0.9]`."""
    text = cells.str.strip_chars()
    text = text.set(text.str.to_lowercase().is_in(NO_NUMBER), None)
    items = text.str.extract_all(r"[^\[\],\s]+")
    numbers = items.cast(pl.List(pl.Float64), strict=False)
    unread = numbers.list.drop_nulls().list.len() + items.list.count_matches("null")
    bad = (unread != items.list.len()) | ~text.str.contains(r"^\[[^\[\]]*\]$")
    _refuse(bad, cells, origin, "which is not a list of numbers. Correct it")
    return numbers


def from_spark_vectors(vectors: pl.Series) -> pl.Series:
    """The lists in Spark ML's vector type, which is sparse in the rows where `type` is 0."""
    lists = vectors.struct.field("values")
    sparse = (vectors.struct.field("type") == 0).arg_true()
    if sparse.is_empty():
        return lists
    rows = lists.to_list()
    for row, vector in zip(sparse, vectors.gather(sparse), strict=True):
        dense = np.zeros(vector["size"])
        dense[vector["indices"]] = vector["values"]
        rows[row] = dense.tolist()
    return pl.Series(rows, dtype=lists.dtype)
