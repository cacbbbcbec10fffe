"""JSON Lines, and JSON as records or as columns."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clfeval.core.errors import InputError
from clfeval.io.files.stream import line_blocks
from clfeval.io.files.table import Chunk, Table, Types

# The keys of this many records are the columns.
_SAMPLE_RECORDS = 1000


class JsonLinesTable(Table):
    place = "on line"

    def __init__(self, path: Path, name: str, head: bytes) -> None:
        self.path, self.name = path, name
        sample = [record for _, record in islice(self.records(head, 1), _SAMPLE_RECORDS)]
        self.names = list(dict.fromkeys(chain.from_iterable(sample)))
        pairs = json.loads(head.lstrip().splitlines()[0], object_pairs_hook=list)
        keys = [key for key, _ in pairs]
        self.names += [key for key in set(keys) if keys.count(key) > 1]

    def records(self, block: bytes, first: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each object in a block, with its line."""
        for line, text in enumerate(block.splitlines(), first):
            if not text.strip():
                continue
            try:
                record = json.loads(text)
            except (json.JSONDecodeError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise InputError(
                    f"Line {line:,} of {self.name} is not a JSON object: "
                    f"{text.decode()[:60]!r}. Give one whole object on each line"
                )
            yield line, record

    def chunks(self, types: Types) -> Iterator[Chunk]:
        line = 1
        for block in line_blocks(self.path):
            lines = block.count(b"\n")
            columns = self._parse(block, types)
            if columns and all(len(column) == lines for column in columns.values()):
                yield Chunk(columns, range(line, line + lines))
            else:
                # Blank lines, or the NaN that Python writes and Polars refuses.
                rows = dict(self.records(block, line))
                yield Chunk(_cells(list(rows.values()), self.names, types), np.array(list(rows)))
                lines = len(block.splitlines())
            line += lines

    def _parse(self, block: bytes, types: Types) -> dict[int, pl.Series] | None:
        text: dict[int, pl.DataType] = dict.fromkeys(types, pl.String())
        numbers = text | {index: dtype for index, dtype in types.items() if dtype == pl.Float64}
        for attempt in [numbers] if numbers == text else [numbers, text]:
            schema = {self.names[index]: dtype for index, dtype in attempt.items()}
            try:
                frame = pl.scan_ndjson(block, schema=schema).collect()
            except pl.exceptions.ComputeError:
                continue
            return dict(zip(types, frame, strict=True))
        return None

    def whole(self) -> pl.DataFrame:
        rows = [record for block in line_blocks(self.path) for _, record in self.records(block, 1)]
        return _frame(rows, self.names)


class JsonTable(Table):
    place = "in record"

    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        try:
            document = json.loads(b"".join(line_blocks(path)))
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name} is not valid JSON on line {error.lineno:,}, at character {error.colno:,}: "
                f"{error.msg}. Correct it there"
            ) from error
        if isinstance(document, dict) and document.keys() >= {"format", "clfeval", "metrics"}:
            raise InputError(
                f"{name} is a stored result of clfeval, and holds no rows. Give the predictions, "
                "or open it in Python with clfeval.load()"
            )
        records = _records_in(document)
        if records is None:
            raise InputError(
                f"{name} is not a table. Give a list of objects, or an object of equally long lists"
            )
        self.rows = records
        self.names = list(dict.fromkeys(chain.from_iterable(records)))

    def chunks(self, types: Types) -> Iterator[Chunk]:
        yield Chunk(_cells(self.rows, self.names, types), range(1, len(self.rows) + 1))

    def whole(self) -> pl.DataFrame:
        return _frame(self.rows, self.names)


def is_json_lines(head: bytes) -> bool:
    """Whether an object closes on the first line, and more lines follow."""
    first, *others = head.strip()[: 1 << 22].splitlines()[:2]
    return bool(others) and first.startswith(b"{") and first.rstrip(b", ").endswith(b"}")


def _records_in(document: object) -> list[dict[str, Any]] | None:
    """The rows of a list of objects, of an object of columns, or of any layout of pandas'."""
    if isinstance(document, list):
        return document if all(isinstance(item, dict) for item in document) else None
    if not isinstance(document, dict) or not document:
        return None
    values = list(document.values())
    if set(document) - {"index"} == {"columns", "data"}:
        names, rows = [str(name) for name in document["columns"]], document["data"]
        fits = all(isinstance(row, list) and len(row) == len(set(names)) for row in rows)
        return [dict(zip(names, row, strict=True)) for row in rows] if fits else None
    tables = [item for item in values if isinstance(item, list) and item and _records_in(item)]
    if len(tables) == 1:
        return tables[0]
    if all(isinstance(item, dict) for item in values):
        if all(key.isdigit() for key in document) and not all(map(str.isdigit, values[0])):
            return values
        index = dict.fromkeys(chain.from_iterable(values))
        return [{name: column.get(key) for name, column in document.items()} for key in index]
    columns = {name: item for name, item in document.items() if isinstance(item, list)}
    if not columns:
        return [document]
    if len(set(map(len, columns.values()))) > 1:
        return None
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _cells(
    records: Sequence[dict[str, Any]], names: list[str], types: Types
) -> dict[int, pl.Series]:
    return {index: _texts([record.get(names[index]) for record in records]) for index in types}


def _texts(values: list[Any]) -> pl.Series:
    """Values as Polars gives them when it reads JSON as text."""

    def text(value: object) -> str | None:
        if value is None or value != value:
            return None
        if isinstance(value, float):
            return repr(value).removesuffix(".0")
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    return pl.Series([text(value) for value in values], dtype=pl.String)


def _frame(records: Sequence[dict[str, Any]], names: list[str]) -> pl.DataFrame:
    def column(values: list[Any]) -> pl.Series:
        kinds = set(map(type, values)) - {type(None)}
        if len(kinds) > 1 and kinds != {int, float}:
            return _texts(values)
        return pl.Series(values, strict=False)

    columns = (column([record.get(name) for record in records]) for name in names)
    return pl.DataFrame({str(index): series for index, series in enumerate(columns)})
