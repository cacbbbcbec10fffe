"""What a document is made of. All of it is plain data, and all its text stays text."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias, TypeVar

import polars as pl

from clfeval.charts.records import Chart
from clfeval.core.errors import InputError
from clfeval.core.formatting import format_number

T = TypeVar("T")


class Cell(NamedTuple):
    """A value, and its interval in brackets if it has one."""

    value: str
    interval: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.interval}" if self.interval else self.value

    @classmethod
    def of(
        cls, value: float, low: float, high: float, show: Callable[[float], str] = format_number
    ) -> "Cell":
        return cls(show(value), "" if math.isnan(low) else f"[{show(low)}, {show(high)}]")


class Alert(Cell):
    """A cell that makes its row stand out on the page."""


Row: TypeAlias = Sequence[str | Cell]


class Table(NamedTuple):
    """Its first column names its rows."""

    header: Sequence[str]
    rows: Sequence[Row]


class Matrices(Table):
    """A two-by-two table for each model, which lines up with the models' columns around it."""


class Figure(NamedTuple):
    """`caption` says how to read the chart."""

    chart: Chart
    caption: str


class Columns(NamedTuple):
    """Blocks that flow through two columns. A chart or table too wide for one spans both."""

    blocks: Sequence["Block"]


class Slider(NamedTuple):
    """The stops of each model or label, the costs of the four outcomes, and the metrics' titles."""

    choices: Sequence[dict[str, Any]]
    costs: dict[str, float]
    titles: dict[str, str]


class Terms(NamedTuple):
    """Names, and what they mean."""

    terms: Sequence[tuple[str, str]]


class Heading(NamedTuple):
    text: str
    topic: str = ""


# What every format can show, and what the page can.
Item: TypeAlias = str | Table
Block: TypeAlias = Item | Figure | Columns | Slider | Terms | Heading


class Section(NamedTuple):
    """`topic` is its anchor."""

    topic: str
    title: str
    blocks: Sequence[Block]


class Finding(NamedTuple):
    """A sentence or two. `topic` is the section that has the detail; by default its result's."""

    kind: Literal["warning", "result"]
    text: str
    topic: str = ""


class Tile(NamedTuple):
    """A headline metric: each model's name and value, and the trivial model's value."""

    title: str
    values: Sequence[tuple[str, Cell]]
    trivial: str


class Sheet(NamedTuple):
    """A table, under any lines of prose. `header` stands in for the table's column names."""

    name: str
    table: pl.DataFrame
    header: Sequence[str] = ()
    prose: Sequence[str] = ()


def in_columns(*parts: Iterable[Block]) -> list[Block]:
    blocks = [block for part in parts for block in part]
    return [Columns(blocks)] if blocks else []


def unless_refused(what: str, blocks: Iterable[T]) -> Iterator[T | str]:
    """A generator's blocks, or the reason why the evaluation cannot give them."""
    try:
        yield from blocks
    except InputError as error:
        yield f"{what} is left out. {error}."


def object_table(columns: dict[str, Iterable[object]]) -> pl.DataFrame:
    """A table whose cells keep their own types, as where a threshold may be a number or a grade."""
    return pl.DataFrame(
        [pl.Series(k, list(cells), dtype=pl.Object) for k, cells in columns.items()]
    )
