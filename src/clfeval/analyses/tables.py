"""Results that are a table with rows for each model, segment and class."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar, TypeAlias

import numpy as np
import polars as pl

from clfeval.analyses.context import Context
from clfeval.analyses.selection import Selection
from clfeval.core.arrays import Array
from clfeval.core.schema import Grouping, Schema
from clfeval.report.blocks import Cell, Item, Table
from clfeval.report.result import Result

Record: TypeAlias = Mapping[str, Any]

PLACE = ("model", "segment", "class")
# A score may be a grade's name. In the analyses' tables, every other column holds numbers.
_MAY_BE_TEXT = (*PLACE, "note", "grade", "min_score", "max_score", "min_grade", "max_grade")
MOST_LINES = 20
MOST_TABLES = 12


class TableResult(Result):
    """A subclass names its `columns`, by which `including()` and `load()` know its tables."""

    kinds: ClassVar[list[type["TableResult"]]] = []
    columns: ClassVar[tuple[str, ...]]
    # The heading of its first column. Longer tables are sampled evenly.
    heading: str
    most_lines: ClassVar[int] = 3 * MOST_LINES

    def __init_subclass__(cls) -> None:
        TableResult.kinds.append(cls)

    def __init__(self, context: Context, table: pl.DataFrame, name: str = "") -> None:
        """`name` is the one that it was included under, which tells two of a kind apart."""
        self.context, self.table = context, table
        if name not in ("", self.key):
            self.heading = f"{self.heading} ({name})"

    @staticmethod
    def kind_of(table: pl.DataFrame) -> "type[TableResult] | None":
        """None for any other table, and for one that a user has given other kinds of columns."""
        for name, dtype in table.schema.items():
            is_text = dtype in (pl.String, pl.Null) and name in _MAY_BE_TEXT
            is_number = dtype.is_numeric() and name not in PLACE
            if not (is_text or is_number):
                return None
        fitting = [
            kind for kind in TableResult.kinds if {*PLACE, *kind.columns} <= {*table.columns}
        ]
        return max(fitting, key=lambda kind: len(kind.columns), default=None)

    def cells(self, row: Record) -> Mapping[str, str | Cell]:
        """One row as it is shown, by heading. The first cell names the row."""
        raise NotImplementedError

    def data(self) -> pl.DataFrame:
        return self.table

    def summary(self) -> Iterator[Item]:
        yield from self.parts(self.table)
        yield from self.remarks()

    def parts(self, table: pl.DataFrame) -> Iterator[Item]:
        """A table for each model, segment and class. Those of all rows come first."""
        places = table.select(PLACE).unique(maintain_order=True)
        places = places.sort(pl.col("segment").is_not_null(), maintain_order=True)
        for place in places.head(MOST_TABLES).to_dicts():
            part = table.filter(pl.col(key).eq_missing(name) for key, name in place.items())
            step = -(-len(part) // self.most_lines)
            rows = [self.cells(row) for row in part.gather_every(step, step - 1).to_dicts()]
            header = [f"{self.heading}: {place_name(place)}", *list(rows[0])[1:]]
            yield Table(header, [list(row.values()) for row in rows])
            yield from cut_short(len(part), len(rows), "rows")
        yield from cut_short(len(places), MOST_TABLES, "tables")

    def remarks(self) -> list[str]:
        notes = self.table.get_column("note", default=pl.Series()).drop_nulls()
        return [f"{note}." for note in notes.unique(maintain_order=True)]


def cut_short(size: int, shown: int, noun: str) -> list[str]:
    return [f"Showing {shown} of {size:,} {noun}; the JSON has all."] if size > shown else []


def place_name(row: Record) -> str:
    return ", ".join(row[key] for key in PLACE if row[key] is not None)


def within(row: Record, before: str) -> str:
    """A row's segment and class for a sentence, or nothing if it has neither."""
    names = [f"'{row[key]}'" for key in ("segment", "class") if row[key] is not None]
    return before + ", ".join(names) if names else ""


def labelled(chosen: Selection, columns: Mapping[str, Array | pl.Series]) -> pl.DataFrame:
    """A table that opens with its model, segment and class."""
    names = (pl.lit(value, pl.String).alias(key) for key, value in chosen.labels.items())
    return pl.DataFrame(dict(columns)).select(*names, pl.all())


def with_segments(table: pl.DataFrame, grouping: Grouping, codes: Array) -> pl.DataFrame:
    """The table with each row's segment named, if the grouping has any."""
    if not grouping.splits:
        return table
    return table.with_columns(segment=pl.Series(grouping.segments).gather(codes))


def row_counts(weights: Array, schema: Schema) -> Array:
    """Numbers of rows as integers; summed sampling weights as they are."""
    return weights if schema.weighted else weights.astype(np.int64)


def stacked(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One under another. Beside other models' numbers, grades get columns of their own."""
    tables = list(tables)
    graded = [table.schema.get("min_score") == pl.String for table in tables]
    if any(graded) and not all(graded):
        names = {"min_score": "min_grade", "max_score": "max_grade"}
        tables = [
            t.rename(names) if is_graded else t for t, is_graded in zip(tables, graded, strict=True)
        ]
    return pl.concat(tables, how="diagonal_relaxed")
