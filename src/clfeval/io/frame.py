"""What evaluate() needs of a dataframe or a file: named columns."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, Literal, Protocol, TypeAlias

from clfeval.core.errors import InputError, suggestion
from clfeval.io.origin import Column, Origin

# What a column is for, which tells a reader of text how to take its cells.
#   label   true/false and plain numbers if every cell is one, otherwise text
#   labels  several labels in a cell, which stay as typed
#   number  scores, weights and counts; also a list of class scores in each cell
#   text    clusters, ids and grades, which stay as typed
#   segment the same, but of a limited number of values
#   date    dates in any usual spelling
Role: TypeAlias = Literal["label", "labels", "number", "text", "segment", "date"]


class Frame(Protocol):
    """A table whose columns are loaded on request."""

    @property
    def name(self) -> str:
        """For messages: `loans.csv`, `the dataframe`."""

    @property
    def columns(self) -> list[str]:
        """The column names."""

    def load(self, wanted: Sequence[tuple[str, Role]]) -> list[Column]:
        """The wanted columns in order, all of one length, with gaps as nulls or NaN."""


def folded(name: str) -> str:
    """A column's name without its case and padding."""
    return name.strip().casefold()


def is_glob(name: str) -> bool:
    return any(mark in name for mark in "*?[")


def glob_columns(pattern: str, columns: Sequence[str]) -> list[str]:
    """The columns that match, or else those that do but for case or padding."""
    exact = [column for column in columns if fnmatchcase(column, pattern)]
    return exact or [column for column in columns if fnmatchcase(folded(column), folded(pattern))]


def find_column(name: str, columns: Sequence[str], where: str) -> str:
    """The column of that name, or else the only one that differs just in case or padding."""
    if name in columns:
        return name
    alike = [column for column in columns if folded(column) == folded(name)]
    if len(alike) == 1:
        return alike[0]
    raise InputError(f"No column {name!r} in {where}. {suggestion(name, alike or columns)}")


class MemoryFrame:
    """Any eager dataframe that narwhals knows, or a dict of columns."""

    name = "the dataframe"

    def __init__(self, data: Any) -> None:
        if isinstance(data, Mapping):
            self._native = data.__getitem__
            names = list(data)
        else:
            import narwhals as nw

            try:
                frame = nw.from_native(data, eager_only=True)
            except nw.exceptions.DuplicateError as error:
                raise InputError("The dataframe repeats a column name. Rename one") from error
            except TypeError as error:
                raise InputError(
                    f"The data is a {type(data).__name__}, not a dataframe or a path. "
                    "Pass arrays by keyword: evaluate(truth=y, score=p)"
                ) from error
            self._native = lambda name: frame.get_column(name).to_native()
            names = frame.columns
        self._keys = {str(name): name for name in names}
        self.columns = list(self._keys)

    def load(self, wanted: Sequence[tuple[str, Role]]) -> list[Column]:
        return [
            Column(self._native(self._keys[name]), Origin(f"Column {name!r}")) for name, _ in wanted
        ]
