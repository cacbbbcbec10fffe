"""Whatever a user includes, or a stored result holds, becomes a Result."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, is_dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from clfeval.analyses.checks.gate import Gate
from clfeval.analyses.checks.outcomes import Checks
from clfeval.analyses.context import Context
from clfeval.analyses.frames import from_pandas
from clfeval.analyses.stored.estimates import stored_metric
from clfeval.analyses.tables import MOST_LINES, TableResult, cut_short
from clfeval.analyses.thresholds.choice import ThresholdChoice, as_threshold, metrics_of
from clfeval.analyses.thresholds.chosen import ChosenThresholds
from clfeval.analyses.thresholds.search import cost
from clfeval.core.errors import InputError
from clfeval.core.forks import check_polars
from clfeval.core.formatting import format_number
from clfeval.io.containers import library_of
from clfeval.io.thresholds import SavedChoice
from clfeval.report.blocks import Block, Item, Table
from clfeval.report.document import Document, title_of
from clfeval.report.result import Result

_MOST_LINES_ON_PAGE = 200


def as_result(context: Context, name: str, value: object) -> Result:
    if isinstance(value, Result):
        return value
    if isinstance(value, Document):
        return Nested(name, value)
    if isinstance(value, Checks):
        return Gate(value)
    if isinstance(value, ThresholdChoice):
        choice = SavedChoice(value.to_dict(), list(as_threshold(value).models.values()))
        return ChosenThresholds(context, choice, metrics_of(value))
    if isinstance(value, SavedChoice):
        return saved_choice(context, value)
    data = _plain(name, value)
    if isinstance(data, pl.DataFrame) and (kind := TableResult.kind_of(data)) is not None:
        return kind(context, data, name)
    return PlainData(name, data)


def saved_choice(context: Context, choice: SavedChoice) -> ChosenThresholds:
    known = {"cost": cost, **{metric.name: metric for metric in context.store.chosen}}
    names = choice["choices"][0]["in_sample"]
    return ChosenThresholds(context, choice, {n: known.get(n) or stored_metric(n) for n in names})


def as_value(result: Result) -> object:
    """The way back, for `ev.included`."""
    if isinstance(result, Gate):
        return result.checks
    return result.data()


def _plain(name: str, value: Any) -> object:
    """Polars tables and plain values, in dicts and lists."""
    library = library_of(value)
    if isinstance(value, pl.DataFrame):
        return _savable(name, value)
    if library in ("pandas", "polars", "pyarrow"):
        check_polars("Including a table")
        if isinstance(value, pl.LazyFrame):
            return _savable(name, value.collect())
        if library == "pandas" and hasattr(value, "index"):
            return from_pandas(value)
        if hasattr(value, "columns") or isinstance(value, pl.Series):
            return _savable(name, pl.DataFrame(value))
    if isinstance(value, np.ndarray | np.generic):
        return _plain(name, value.tolist())
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): _plain(name, entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(name, entry) for entry in value]
    if hasattr(value, "to_dict"):
        return _plain(name, value.to_dict())
    if is_dataclass(value) and not isinstance(value, type):
        return _plain(name, asdict(value))
    raise InputError(
        f"{name}= holds a {type(value).__name__}, which cannot be saved. Give a result, a table, "
        "or numbers and text in dicts and lists"
    )


def _savable(name: str, table: pl.DataFrame) -> pl.DataFrame:
    for column, dtype in table.schema.items():
        if dtype in (pl.Binary, pl.Object):
            raise InputError(
                f"{name}= has the column {column!r} of the type {dtype}, which cannot be saved. "
                "Drop it, or turn it into text"
            )
    return table


class PlainData(Result):
    """A table or values that no analysis knows, shown as they are."""

    def __init__(self, name: str, data: object) -> None:
        self.name, self._data = name, data

    def data(self) -> object:
        return self._data

    def summary(self) -> Iterator[Item]:
        return _items(title_of(self.name), self._data, MOST_LINES)

    def details(self) -> Iterator[Block]:
        return _items(title_of(self.name), self._data, _MOST_LINES_ON_PAGE)


def _items(title: str, data: object, most: int) -> Iterator[Item]:
    if isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        names = list(dict.fromkeys(name for row in data for name in row))
        yield from _table(
            title, names, [[row.get(n) for n in names] for row in data[:most]], len(data)
        )
    elif isinstance(data, pl.DataFrame):
        filled = data[[column.name for column in data if column.null_count() < len(column)]]
        yield from _table(title, filled.columns, filled.head(most).rows(), len(data))
    elif isinstance(data, dict):
        nested = {key: entry for key, entry in data.items() if _is_nested(entry)}
        if rows := [[key, _text(entry)] for key, entry in data.items() if key not in nested]:
            yield Table([title, "Value"], rows[:most])
            yield from cut_short(len(rows), most, "rows")
        for key, entry in nested.items():
            yield from _items(f"{title}, {key}", entry, most)
    else:
        yield f"{title}: {_text(data)}"


def _is_nested(data: object) -> bool:
    first = data[0] if isinstance(data, list) and data else data
    return isinstance(first, dict | pl.DataFrame)


def _table(
    title: str, names: list[str], rows: Sequence[Sequence[object]], size: int
) -> Iterator[Item]:
    if not names:
        yield f"{title}: no rows."
        return
    yield Table([f"{title}: {names[0]}", *names[1:]], [list(map(_text, row)) for row in rows])
    yield from cut_short(size, len(rows), "rows")


def _text(value: object) -> str:
    if isinstance(value, list):
        more = f" and {len(value) - MOST_LINES:,} more" if len(value) > MOST_LINES else ""
        return ", ".join(map(_text, value[:MOST_LINES])) + more
    return "" if value is None else format_number(value) if isinstance(value, float) else str(value)


class Nested(Result):
    """Another evaluation, such as that of `ev.recalibration()`."""

    def __init__(self, name: str, document: Document) -> None:
        self.name, self.document = name, document

    def data(self) -> object:
        return self.document.entries()

    def summary(self) -> list[Item]:
        return [f"{title_of(self.name)}:", *self.document.summary()]
