"""What every format provides: named columns, read in chunks that carry their row numbers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

import polars as pl

from clfeval.core.arrays import Array

DecimalMark: TypeAlias = Literal[".", ","]
# Column positions, each with the type that a reader of text should try first.
Types: TypeAlias = Mapping[int, pl.DataType]


def is_text(dtype: pl.DataType) -> bool:
    # Not `==`, by which only a Categorical of the global categories equals its class.
    return isinstance(dtype, pl.String | pl.Categorical | pl.Binary)


class Chunk(NamedTuple):
    """Consecutive rows: columns by position, and each row's line or row number."""

    columns: dict[int, pl.Series]
    places: Sequence[int] | Array


def numbered_chunks(frames: Iterable[pl.DataFrame], positions: Sequence[int]) -> Iterator[Chunk]:
    """Consecutive frames of the columns at these positions, with rows numbered from 1."""
    row = 1
    for frame in frames:
        yield Chunk(dict(zip(positions, frame, strict=True)), range(row, row + len(frame)))
        row += len(frame)


class Table(ABC):
    """One file or sheet. `names` are its column names as typed, repeats included."""

    name: str
    names: list[str]
    place = "in row"
    header_place = ""
    # The decimal mark that the rest of the file shows, if it shows one.
    decimal_mark: DecimalMark | None = None
    # The first rows of a text file.
    sample: Sequence[Sequence[str]] = ()

    @abstractmethod
    def chunks(self, types: Types) -> Iterator[Chunk]:
        """The columns at these positions. The caller may change `types` between chunks.

        A column comes in the type asked for, as text if that fails, or in the file's own type.
        """

    def is_text(self, position: int) -> bool:
        """Whether a column's type depends on what its cells say."""
        return True

    def order(self, position: int) -> list[str] | None:
        """A column's categories, lowest first, if the file stores an order."""
        return None

    def has_values(self, position: int) -> bool:
        """False if a column is known to hold nothing but nulls."""
        return True

    def whole(self) -> pl.DataFrame:
        """Every cell, for a copy. Columns are named by position."""
        types = dict.fromkeys(range(len(self.names)), pl.String())
        return pl.concat(
            pl.DataFrame({str(index): chunk.columns[index] for index in types})
            for chunk in self.chunks(types)
        )
