"""The type a column takes in each role. One rule covers all its chunks and files."""

from collections.abc import Callable, Sequence

import polars as pl

from clfeval.base.errors import InputError
from clfeval.inputs.files.number_cells import NO_NUMBER, NumberCells, from_spark_vectors
from clfeval.inputs.files.table import Table
from clfeval.inputs.frame import Role
from clfeval.inputs.origin import Origin

# A column with more distinct values than this in one chunk holds ids, which coding only slows.
_MANY_VALUES = 20_000
# A leading zero or an exponent without a sign (007, 2E5) marks a code.
_PLAIN_NUMBER = r"^[-+]?(0|[1-9][0-9]{0,17})([.,][0-9]+)?([eE][-+][0-9]+)?$"
_TRUTH_VALUES = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}


class ColumnReader:
    """`take` sees every chunk; only then can `finish` give any of them its final type."""

    request: pl.DataType

    def start(self, table: Table) -> None:
        """Called before each file."""

    def take(self, cells: pl.Series, origin: Origin) -> pl.Series:
        raise NotImplementedError

    def finish(self, taken: pl.Series) -> pl.Series:
        return taken


class NumberReader(ColumnReader):
    def __init__(self) -> None:
        self.all_whole = True

    def start(self, table: Table) -> None:
        self.cells = NumberCells(table.decimal_mark)
        self.request = self.cells.request

    def take(self, cells: pl.Series, origin: Origin) -> pl.Series:
        if isinstance(cells.dtype, pl.Struct) and {"type", "values"} <= set(cells.struct.fields):
            return from_spark_vectors(cells)
        if cells.dtype in (pl.Categorical, pl.Enum):
            cells = cells.cast(pl.String)
        numbers = self.cells.read(cells, origin)
        self.request = self.cells.request
        self.all_whole &= numbers.dtype != pl.Float64
        return numbers

    def finish(self, taken: pl.Series) -> pl.Series:
        return taken if self.all_whole or taken.dtype != pl.Int64 else taken.cast(pl.Float64)


class TextReader(ColumnReader):
    """Text without padding, in one Unicode form, and null where nothing is left."""

    def __init__(self) -> None:
        self.coded = pl.Categorical(pl.Categories.random())
        self.request = pl.String()
        self.decided = False

    def take(self, cells: pl.Series, origin: Origin) -> pl.Series:
        if cells.dtype.is_nested():
            raise InputError(f"{origin.name} holds lists or records. Give one value per row")
        if cells.dtype not in (pl.String, pl.Categorical, pl.Enum, pl.Binary):
            return cells
        if cells.dtype != self.request:
            cells = cells.cast(pl.String)
            if not self.decided and cells.head(5 * _MANY_VALUES).n_unique() < _MANY_VALUES:
                self.request = self.coded
            self.decided = True
            cells = cells.cast(self.request)
        return _by_value(cells, lambda texts: _tidy(texts).cast(self.request))


class LabelReader(TextReader):
    """True/false or numbers if every label is one; otherwise text."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: list[pl.Series] = []
        self.convert: Callable[[pl.Series], pl.Series] | None = None

    def take(self, cells: pl.Series, origin: Origin) -> pl.Series:
        taken = super().take(cells, origin)
        if taken.dtype == self.request:
            self.seen.append(taken.unique().drop_nulls().cast(pl.String))
            if len(self.seen) > 64:
                self.seen = [self.labels()]
        return taken

    def labels(self) -> pl.Series:
        return pl.concat([pl.Series(dtype=pl.String), *self.seen]).unique()

    def finish(self, taken: pl.Series) -> pl.Series:
        if self.convert is None or taken.dtype != self.request:
            return taken
        return _by_value(taken, self.convert)


def reader_for(role: Role) -> ColumnReader:
    return {"number": NumberReader, "label": LabelReader}.get(role, TextReader)()


def settle_labels(readers: Sequence[ColumnReader]) -> None:
    """Decide each label column's type, once all its chunks have been taken."""
    labels = {each: each.labels() for each in readers if isinstance(each, LabelReader)}
    for reader, own in labels.items():
        reader.convert = _conversion(own)
    # Predictions of 1 and 2 alone are still text where the truth has 1, 2 and 3a.
    texts = [own for reader, own in labels.items() if reader.convert is None]
    for reader, own in labels.items():
        if any(_without_gaps(own).is_in(text.implode()).any() for text in texts):
            reader.convert = None


def _conversion(labels: pl.Series) -> Callable[[pl.Series], pl.Series] | None:
    known = _without_gaps(labels).drop_nulls()
    lower = known.str.to_lowercase()
    if lower.is_in(list(_TRUTH_VALUES)).all() and lower.is_in(["true", "false"]).any():
        return lambda texts: texts.str.to_lowercase().replace_strict(_TRUTH_VALUES, default=None)
    if known.is_empty() or not known.str.contains(_PLAIN_NUMBER).all():
        return None
    if not known.str.contains("[.,eE]").any():
        return lambda texts: texts.cast(pl.Int64, strict=False)
    numbers = _floats(known)
    fractions = numbers.filter(numbers != numbers.round())
    # 1.1 and 1.10 are two codes, and 1,2 is a list of labels.
    listed = known.str.contains(",").any() and len(fractions)
    if fractions.n_unique() < len(fractions) or listed or (numbers.abs() >= 2**53).any():
        return None
    return _floats if len(fractions) else lambda texts: _floats(texts).cast(pl.Int64)


def _floats(texts: pl.Series) -> pl.Series:
    return _without_gaps(texts).str.replace(",", ".").cast(pl.Float64)


def _without_gaps(texts: pl.Series) -> pl.Series:
    return texts.set(texts.str.to_lowercase().is_in(NO_NUMBER), None)


def _tidy(texts: pl.Series) -> pl.Series:
    texts = texts.str.strip_chars()
    if not texts.str.len_bytes().equals(texts.str.len_chars()):
        texts = texts.str.normalize("NFC")
    return texts.set(texts == "", None)


def _by_value(cells: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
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
