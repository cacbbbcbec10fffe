"""A copy of the input with more columns, in which every row and every other cell is as it was."""

import importlib
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, listing, plural
from clfeval.core.writing import whole_file
from clfeval.io.files.delimited import DelimitedTable
from clfeval.io.files.formats import reading
from clfeval.io.files.json_files import JsonLinesTable, JsonTable
from clfeval.io.files.paths import COMPRESSORS, PartFile, format_suffix
from clfeval.io.files.stream import is_plain_utf8, line_blocks
from clfeval.io.files.table import Table

_DELIMITED = (".csv", ".tsv", ".txt")
_JSON = (".jsonl", ".ndjson", ".json")
_BINARY = (".parquet", ".pq", ".arrow", ".feather", ".ipc", ".xlsx", ".npz")
_SHEET_ROWS = 1_048_575

Tables = Sequence[tuple[PartFile, Table]]


def write_copy(tables: Tables, new_columns: Mapping[str, Array], target: Path, name: str) -> None:
    """Text keeps its original lines if the format is unchanged; all else goes through a frame."""
    suffix, compressor = format_suffix(target), COMPRESSORS.get(target.suffix.lower())
    if suffix not in _DELIMITED + _JSON + (() if compressor else _BINARY):
        known = listing(_DELIMITED + _JSON + _BINARY, 20)
        raise InputError(f"The name {target} gives no format. The endings known are {known}")
    new = pl.DataFrame(dict(new_columns), nan_to_null=True)
    part, first = tables[0]
    alone = len(tables) == 1 and not part.partition
    with whole_file(target) as scratch:
        if suffix in _BINARY:
            _write_binary(_frame(tables, new, name, typed=True), scratch, suffix)
            return
        separator = _separator(first, suffix)
        if alone and isinstance(first, DelimitedTable) and separator == first.separator:
            texts = _delimited_lines(first, new)
        elif suffix in _DELIMITED:
            texts = _delimited_frame(_frame(tables, new, name, typed=False), first, suffix)
        else:
            texts = _json_lines(_json_records(tables, new, name), as_array=suffix == ".json")
        opener: Any = importlib.import_module(compressor).open if compressor else open
        with opener(scratch, "wt", encoding="utf-8", newline="") as stream:
            stream.writelines(texts)


def _separator(table: Table, suffix: str) -> str | None:
    """The input's separator, unless the names ask for a change from or to tabs."""
    if suffix not in _DELIMITED:
        return None
    if suffix == ".tsv":
        return "\t"
    if not isinstance(table, DelimitedTable):
        return ","
    if len(table.names) == 1:
        return ";" if table.decimal_mark == "," else ","
    return "," if (format_suffix(table.path), suffix) == (".tsv", ".csv") else table.separator


def _check_length(rows: int, new: pl.DataFrame, name: str) -> None:
    if rows != len(new):
        raise InputError(
            f"{name} has {plural(rows, 'row')} but the new columns have {len(new):,}. "
            "Give one value for each row"
        )


def _delimited_lines(table: DelimitedTable, new: pl.DataFrame) -> Iterator[str]:
    separator, width = table.separator, len(table.names)
    gap = "NA" if separator == " " else ""
    comma = table.decimal_mark == ","
    text = new.write_csv(
        separator=separator, decimal_comma=comma, null_value=gap, line_terminator="\0"
    )
    header, *cells = text.removesuffix("\0").split("\0")
    rows = 0
    with reading(table.name):
        if not is_plain_utf8(table.path):
            yield "\ufeff"  # Without it, Excel takes UTF-8 for the local code page.
        for record, is_row in table.records():
            whole = "".join(record.lines)
            body = whole.rstrip("\r\n")
            if is_row:
                # Cells beyond the header are empty, and would push the new ones out of line.
                added, spare = cells[rows] if rows < len(cells) else "", len(record.cells) - width
                rows += 1
            elif table.header is not None and record.line == table.header.line:
                added, spare = header, 0
            else:
                yield whole
                continue
            kept = body.rsplit(separator, spare)[0] if spare > 0 else body
            yield f"{kept}{separator * (1 - min(spare, 0))}{added}{whole[len(body) :]}"
    _check_length(rows, new, table.name)


def _delimited_frame(frame: pl.DataFrame, first: Table, suffix: str) -> Iterator[str]:
    separator, comma = _separator(first, suffix) or ",", first.decimal_mark == ","
    for index, rows in enumerate(_flat(frame).iter_slices(100_000)):
        yield rows.write_csv(include_header=index == 0, separator=separator, decimal_comma=comma)


def _json_records(tables: Tables, new: pl.DataFrame, name: str) -> Iterator[str]:
    if not all(isinstance(table, JsonLinesTable | JsonTable) for _, table in tables):
        for rows in _frame(tables, new, name, typed=True).iter_slices(100_000):
            yield from rows.write_ndjson().split("\n")[:-1]
        return
    added, count = new.iter_rows(named=True), 0
    for part, table in tables:
        with reading(table.name):
            for text in _original_records(table):
                more = json.dumps(part.partition | next(added, {}), ensure_ascii=False)[1:]
                start = text.strip()[:-1].rstrip()
                count += 1
                yield start + ("" if start == "{" else ", ") + more
    _check_length(count, new, name)


def _original_records(table: Table) -> Iterator[str]:
    if isinstance(table, JsonTable):
        yield from (json.dumps(record, ensure_ascii=False) for record in table.rows)
    elif isinstance(table, JsonLinesTable):
        for block in line_blocks(table.path):
            yield from (line.decode() for line in block.splitlines() if line.strip())


def _json_lines(records: Iterator[str], *, as_array: bool) -> Iterator[str]:
    before, between, after = ("[\n", ",\n", "\n]\n") if as_array else ("", "\n", "\n")
    for index, record in enumerate(records):
        yield (between if index else before) + record
    yield after


def _frame(tables: Tables, new: pl.DataFrame, name: str, *, typed: bool) -> pl.DataFrame:
    frames = []
    for part, table in tables:
        with reading(table.name):
            cells = table.whole()
        cells.columns = _distinct_names([*table.names, *new.columns])[: cells.width]
        keys = [key for key in part.partition if key not in cells.columns]
        folders = [pl.lit(part.partition[key], pl.String).alias(key) for key in keys]
        frames.append(cells.with_columns(folders))
    with reading(name):
        frame = pl.concat(frames, how="diagonal_relaxed")
    if typed and isinstance(tables[0][1], DelimitedTable):
        frame = pl.DataFrame(map(_numbers_if_exact, frame))
    _check_length(len(frame), new, name)
    return frame.hstack(new)


def _distinct_names(names: list[str]) -> list[str]:
    """A frame cannot repeat a name, so a second `note` becomes `note_2`."""
    distinct: dict[str, None] = {}
    reserved = set(names)
    for name in names:
        candidate, copy = name, 1
        while candidate in distinct or (copy > 1 and candidate in reserved):
            copy += 1
            candidate = f"{name}_{copy}"
        distinct[candidate] = None
    return list(distinct)


def _numbers_if_exact(cells: pl.Series) -> pl.Series:
    """Numbers, unless that would lose something that was typed: the zeros of 007, or digits."""
    cells = cells.set(cells == "", None)
    whole = cells.cast(pl.Int64, strict=False)
    if whole.cast(pl.String).equals(cells):
        return whole
    numbers = cells.cast(pl.Float64, strict=False)
    plain = cells.str.contains(r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]+)?$").all()
    return numbers if plain else cells


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists and records as JSON, for formats whose cells cannot nest."""
    return frame.with_columns(_as_json(column) for column in frame if column.dtype.is_nested())


def _as_json(column: pl.Series) -> pl.Series:
    cells = [None if cell is None else json.dumps(cell, default=str) for cell in column.to_list()]
    return pl.Series(column.name, cells)


def _write_binary(frame: pl.DataFrame, path: Path, suffix: str) -> None:
    if suffix == ".xlsx":
        _write_sheet(_flat(frame), path)
    elif suffix == ".npz":
        arrays: dict[str, Any] = {column.name: _plain_array(column) for column in frame}
        with path.open("wb") as stream:
            np.savez(stream, **arrays)
    elif suffix in (".parquet", ".pq"):
        frame.write_parquet(path)
    else:
        frame.write_ipc(path, compat_level=pl.CompatLevel.oldest())


def _plain_array(column: pl.Series) -> Array:
    array = column.to_numpy()
    if array.dtype != object:
        return array
    return np.array(_flat(column.to_frame()).to_series().cast(pl.String).fill_null("").to_list())


def _write_sheet(frame: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(frame) > _SHEET_ROWS:
        raise InputError(
            f"A sheet holds {_SHEET_ROWS:,} rows, not {len(frame):,}. Write CSV instead"
        )
    as_typed = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(path, as_typed | {"remove_timezone": True}) as book:
        sheet = book.add_worksheet()
        # XlsxWriter takes text such as {=1} for a formula, whatever the options say.
        sheet.add_write_handler(str, lambda page, *cell: page.write_string(*cell))
        date_formats = {"Date": "yyyy-mm-dd", "Datetime": "yyyy-mm-dd hh:mm:ss", "Time": "hh:mm:ss"}
        sheet.write_row(0, 0, frame.columns)
        for index, column in enumerate(frame):
            pattern = date_formats.get(str(column.dtype.base_type()))
            # A cell holds 15 digits, so longer ids stay whole only as text.
            is_long = column.dtype.is_integer() and (column.cast(pl.Float64).abs() >= 1e15).any()
            cells = (column.cast(pl.String) if is_long else column).to_list()
            cell_format = book.add_format({"num_format": pattern}) if pattern else None
            sheet.write_column(1, index, cells, cell_format)
