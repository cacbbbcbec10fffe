"""The type a column takes in each role. One rule covers all its chunks and files."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np
import polars as pl

from clfeval.core.errors import InputError
from clfeval.io.classes import MOST_CLASSES
from clfeval.io.files.number_cells import NO_NUMBER, NumberCells, from_spark_vectors
from clfeval.io.files.table import Table, is_text
from clfeval.io.frame import Role
from clfeval.io.origin import Origin
from clfeval.io.segments import MOST_SEGMENTS
from clfeval.io.spelling import bytes_text

# A column with more distinct values than this in one chunk holds ids, which coding only slows.
_MANY_VALUES = 20_000
# A leading zero or an exponent without a sign (007, 2E5) marks a code.
_PLAIN_NUMBER = r"^[-+]?(0|[1-9][0-9]{0,17})([.,][0-9]+)?([eE][-+][0-9]+)?$"
_LIST_OF_FLAGS = r"^\[[01](\.0?)?(,? [01](\.0?)?|,[01])+\]$"
_TRUTH_VALUES = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}

Conversion: TypeAlias = Callable[[pl.Series], pl.Series]


class ColumnReader:
    """`take` sees every chunk; only then can `finish` give any of them its final type."""

    request: pl.DataType

    def start(self, table: Table, position: int | None) -> None:
        """Called before each file, with the column's position in it."""

    def take(self, cells: pl.Series, origin: Origin) -> pl.Series:
        raise NotImplementedError

    def finish(self, taken: pl.Series) -> pl.Series:
        return taken


class NumberReader(ColumnReader):
    def __init__(self) -> None:
        self.all_whole = True
        self.has_unsigned = self.has_negative = False

    def start(self, table: Table, position: int | None) -> None:
        first: Sequence[str] = ()
        if table.sample and position is not None:
            first = table.sample[0][position : position + 1]
        self.cells = NumberCells(table.decimal_mark, first)
        self.request = self.cells.request

    def take(self, cells: pl.Series, origin: Origin) -> pl.Series:
        if isinstance(cells.dtype, pl.Struct) and {"type", "values"} <= set(cells.struct.fields):
            return from_spark_vectors(cells)
        if isinstance(cells.dtype, pl.Categorical):
            cells = cells.cast(pl.String)
        numbers = self.cells.read(cells, origin)
        self.request = self.cells.request
        self.all_whole &= numbers.dtype != pl.Float64
        self.has_unsigned |= numbers.dtype == pl.UInt64
        self.has_negative |= numbers.dtype == pl.Int64 and (numbers < 0).any()
        return numbers

    def finish(self, taken: pl.Series) -> pl.Series:
        if taken.dtype not in (pl.Int64, pl.UInt64):
            return taken
        if not self.all_whole:
            return taken.cast(pl.Float64)
        return taken.cast(pl.UInt64) if self.has_unsigned and not self.has_negative else taken


class TextReader(ColumnReader):
    """Text without padding, in one Unicode form, and null where nothing is left.

    A column of few values is kept as codes, and each value is tidied just once.
    """

    takes_lists = False

    def __init__(self) -> None:
        self.request = pl.String()
        self.decided = False
        self.known: set[str | None] = {None}

    def take(self, cells: pl.Series, origin: Origin) -> pl.Series:
        if isinstance(cells.dtype, pl.Struct) or (cells.dtype.is_nested() and not self.takes_lists):
            raise InputError(f"{origin.name} holds lists or records. Give one value per row")
        if not is_text(cells.dtype):
            return cells
        if cells.dtype == pl.Binary:
            cells = _decoded(cells)
        if not self.decided and cells.head(5 * _MANY_VALUES).n_unique() < _MANY_VALUES:
            self.request = pl.Categorical(pl.Categories.random())
        self.decided = True
        if self.request == pl.String:
            return _tidy(cells.cast(pl.String))
        if cells.dtype != self.request:
            cells = cells.cast(pl.String).cast(self.request)
        if not self.known.issuperset(cells.unique().to_list()):
            cells = _by_value(cells, lambda texts: _tidy(texts).cast(self.request))
            self.known.update(cells.unique().to_list())
        return cells


class SegmentReader(TextReader):
    """Text of a limited number of values, so that an id is refused long before the file ends."""

    most, counted, remedy = MOST_SEGMENTS, "segments", "Band it first"

    def take(self, cells: pl.Series, origin: Origin) -> pl.Series:
        taken = super().take(cells, origin)
        self.name = origin.name
        if taken.dtype == pl.String:
            self.known.update(taken.unique().head(self.most + 2).to_list())
        if len(self.known) > self.most + 1:
            raise InputError(
                f"{origin.name} has more than {self.most:,} different values, the limit on "
                f"{self.counted}. Is it an id or a score? {self.remedy}"
            )
        return taken


class LabelReader(SegmentReader):
    """True/false or numbers if every label is one; otherwise text."""

    most, counted, remedy = MOST_CLASSES, "classes", "Name the column of labels"
    takes_lists = True
    convert: Conversion | None = None

    def labels(self) -> pl.Series:
        return pl.Series(list(self.known), dtype=pl.String).drop_nulls().sort()

    def finish(self, taken: pl.Series) -> pl.Series:
        if self.convert is None or taken.dtype != self.request:
            return taken
        return _by_value(taken, self.convert)


def reader_for(role: Role) -> ColumnReader:
    readers = {"number": NumberReader, "label": LabelReader, "segment": SegmentReader}
    return readers.get(role, TextReader)()


def in_stored_order(cells: pl.Series, order: list[str] | None) -> pl.Series:
    """An Enum of that order. An Enum of one part becomes text if the parts share no order."""
    if order is None:
        return cells.cast(pl.String) if isinstance(cells.dtype, pl.Enum) else cells
    dtype = pl.Enum(_tidy(pl.Series(order)).drop_nulls().unique(maintain_order=True))
    if cells.dtype == dtype:
        return cells
    if not isinstance(cells.dtype, pl.Categorical | pl.Enum):
        cells = cells.cast(pl.String)
    return _by_value(cells, lambda texts: _tidy(texts).cast(dtype))


def settle_labels(readers: Sequence[ColumnReader]) -> None:
    """Decide each label column's type, once all its chunks have been taken."""
    of_labels = [reader for reader in readers if isinstance(reader, LabelReader)]
    columns = [reader for reader in of_labels if len(reader.known) > 1]
    for reader in columns:
        reader.convert = _conversion(reader.labels(), reader.name)
    # Predictions of 1 and 2 alone are still text where the truth has 1, 2 and 3a.
    texts = {label for reader in columns if reader.convert is None for label in reader.known}
    for reader in columns:
        if any(label and label.lower() not in NO_NUMBER for label in reader.known & texts):
            reader.convert = None


def _conversion(labels: pl.Series, name: str) -> Conversion | None:
    known = _without_gaps(labels).drop_nulls()
    lower = known.str.to_lowercase()
    if known.is_empty():
        return None
    if lower.is_in(list(_TRUTH_VALUES)).all() and lower.is_in(["true", "false"]).any():
        return lambda texts: _without_gaps(texts).str.to_lowercase().replace_strict(_TRUTH_VALUES)
    if known.str.contains(_LIST_OF_FLAGS).all():
        return lambda texts: (
            _without_gaps(texts).str.extract_all(r"[01](\.0)?").cast(pl.List(pl.Float32))
        )
    if (lists := known.filter(known.str.contains(r"""^\[(['"].*['"]|\d+, \d+, .*)\]$"""))).len():
        raise InputError(
            f"{name} holds lists, such as {lists[0][:60]!r}. Give one label per row, or a column "
            "of 0 and 1 for each label"
        )
    return _to_numbers(known) if known.str.contains(_PLAIN_NUMBER).all() else None


def _to_numbers(known: pl.Series) -> Conversion | None:
    numbers = _floats(known)
    fractions = numbers.filter(numbers != numbers.round())
    if len(fractions):
        # 1.1 and 1.10 are two codes, and 1,2 may list two labels.
        codes = fractions.n_unique() < len(fractions) or known.str.contains(",").any()
        return None if codes else _floats
    largest = np.abs(numbers.to_numpy()).max()
    dtype = pl.Int8 if largest < 2**7 else pl.Int64
    if not known.str.contains("[.,eE]").any():
        return lambda texts: _without_gaps(texts).cast(dtype)
    return None if largest >= 2**53 else lambda texts: _floats(texts).cast(dtype)


def _floats(texts: pl.Series) -> pl.Series:
    return _without_gaps(texts).str.replace(",", ".").cast(pl.Float64)


def _without_gaps(texts: pl.Series) -> pl.Series:
    return texts.set(texts.str.to_lowercase().is_in(NO_NUMBER), None)


def _decoded(cells: pl.Series) -> pl.Series:
    """Bytes as text. Those that are not text, such as UUIDs, are spelled out."""
    with suppress(pl.exceptions.PolarsError):
        texts = cells.cast(pl.String)
        if not texts.str.contains(r"[\x00-\x08\x0e-\x1f]").any():
            return texts
    spelled = [None if cell is None else bytes_text(cell) for cell in cells.to_list()]
    return pl.Series(spelled, dtype=pl.String)


def _tidy(texts: pl.Series) -> pl.Series:
    texts = texts.str.strip_chars()
    if not texts.str.len_bytes().equals(texts.str.len_chars()):
        texts = texts.str.normalize("NFC")
    return texts.set(texts == "", None)


def _by_value(cells: pl.Series, change: Conversion) -> pl.Series:
    """`change` on text; for a coded column, on each distinct value just once."""
    if cells.dtype == pl.String:
        return change(cells)
    distinct = cells.unique().drop_nulls()
    changed = change(distinct.cast(pl.String))
    if changed.dtype == distinct.dtype and changed.equals(distinct):
        return cells
    codes = distinct.to_physical()
    lookup = pl.zeros(int(codes.to_numpy().max(initial=0)) + 1, pl.UInt32, eager=True)
    lookup.scatter(codes, pl.int_range(len(codes), dtype=pl.UInt32, eager=True))
    return changed.gather(lookup.gather(cells.to_physical()))
