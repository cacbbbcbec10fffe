"""CSV, TSV and space-separated text.

When it reads only some columns, Polars pads short rows, cuts long ones and loses those between
stray quotes, all silently. So it gets only the blocks that are proved regular, and the csv
module reads the others.
"""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from operator import call
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from clfeval.core.errors import InputError, plural
from clfeval.core.threads import thread_map
from clfeval.io.files import csv_parser
from clfeval.io.files.dialect import between_cells, double_quotes, find_separator
from clfeval.io.files.header import (
    SAMPLE_ROWS,
    find_header,
    is_blank,
    is_number,
    refuse_totals,
)
from clfeval.io.files.number_cells import decimal_mark_of
from clfeval.io.files.regular import may_have_empty_row, regular_lines
from clfeval.io.files.stream import line_blocks
from clfeval.io.files.table import Chunk, Table, Types

_SAMPLE_CELLS = 20_000
_TAIL_BYTES = 1 << 16


class Record(NamedTuple):
    """A row's cells, the number of its first line, and its lines as they stand."""

    cells: list[str]
    line: int
    lines: list[str]


class DelimitedTable(Table):
    place = "on line"

    def __init__(self, path: Path, name: str, head: bytes) -> None:
        self.path, self.name = path, name
        lines = list(islice(_lines(head), SAMPLE_ROWS))
        self.separator = find_separator(lines)
        records = list(islice(self._records(iter([head]), 1, sample=True), SAMPLE_ROWS))
        rows = [record.cells for record in records]
        # Unquoted decimal commas between commas also make rows longer than their header.
        row_names = self.separator != "," or bool(re.search(r'^"|\.\d', "".join(lines[1:]), re.M))
        header = find_header(rows, row_names=row_names)
        self.names, self.sample = header.names, rows[header.body :]
        self.header = records[header.body - 1] if header.body and not header.invented else None
        if header.invented and header.body:
            self._take_comment(records[header.body - 1])
        elif self.separator == " " and self.names[:1] == ["#"]:
            self.names = self.names[1:]
        self.names[:1] = [name.removeprefix("# ") for name in self.names[:1]]
        self.header_place = f" on line {self.header.line}" if self.header else ""
        self.skipped = sum(len(record.lines) for record in records[: header.body])
        self.decimal_mark = decimal_mark_of(islice(chain.from_iterable(self.sample), _SAMPLE_CELLS))

    def _take_comment(self, above: Record) -> None:
        """NumPy writes its header as a comment."""
        cells = self._split([above.lines[0].lstrip("# ")])
        if above.lines[0].startswith("#") and len(cells) == len(self.names):
            self.names, self.header = cells, above

    def chunks(self, types: Types) -> Iterator[Chunk]:
        blocks, line, last = self._body(), self.skipped + 1, b""
        for block in blocks:
            if (chunk := self._regular(block, line, types)) is not None:
                line += block.count(b"\n") if b'"' in block else len(chunk.places)
            else:
                chunk, line = self._irregular(chain([block], blocks), line, types)
            if len(chunk.places):
                last, last_line = block, chunk.places[-1]
                yield chunk
        if last:
            self._refuse_totals(last, last_line)

    def records(self) -> Iterator[tuple[Record, bool]]:
        """Every record of the file, titles and empty rows too, and whether it is a data row."""
        blocks, line = between_cells(line_blocks(self.path), self.separator), 1
        for block in blocks:
            for record in self._records(chain([block], blocks), line):
                yield record, record.line > self.skipped and self._is_row(record)
            line = record.line + len(record.lines)

    def _body(self) -> Iterator[bytes]:
        blocks = line_blocks(self.path)
        head = next(blocks, b"")
        start = len("".join(islice(_lines(head), self.skipped)).encode())
        body = filter(None, chain([head[start:]], blocks))
        # Each column of a block has a fixed cost, so a wide file needs longer blocks.
        merged = min(1 + len(self.names) // 200, 8)
        return between_cells(iter(lambda: b"".join(islice(body, merged)), b""), self.separator)

    def _regular(self, block: bytes, line: int, types: Types) -> Chunk | None:
        block = double_quotes(block, self.separator)
        steps: list[Callable[[], Any]] = [
            partial(regular_lines, block, ord(self.separator), len(self.names)),
            partial(self._parse, block, types),
        ]
        lines, columns = thread_map(call, steps, at_least=2 if len(block) > 1 << 20 else 3)
        if lines is None or not columns or set(map(len, columns.values())) != {len(lines)}:
            return None
        # Only the other columns can tell an empty row from a row with gaps.
        if len(self.names) > 1 and may_have_empty_row(columns.values()):
            return None
        # A repeated header would have failed to parse as numbers, unless its names are numbers.
        parsed = [self.names[index] for index in columns if columns[index].dtype.is_numeric()]
        unproved = len(self.names) > 1 and all(map(is_number, parsed))
        if unproved and self.header and self.header.lines[0].encode() in block:
            return None
        places = range(line, line + len(lines)) if isinstance(lines, range) else lines + line
        return Chunk(columns, places)

    def _parse(self, block: bytes, types: Types) -> dict[int, pl.Series] | None:
        text = {str(index): pl.String() for index in range(len(self.names))}
        for schema in (text | {str(index): dtype for index, dtype in types.items()}, text):
            scan = pl.scan_csv(block, has_header=False, schema=schema, separator=self.separator)
            with suppress(pl.exceptions.PolarsError, OSError):
                return dict(zip(types, scan.select(map(str, types)).collect(), strict=True))
        return None

    def _irregular(self, blocks: Iterator[bytes], line: int, types: Types) -> tuple[Chunk, int]:
        cells: dict[int, list[str]] = {index: [] for index in types}
        places = []
        for record in self._records(blocks, line):
            if self._is_row(record):
                places.append(record.line)
                for index, column in cells.items():
                    column.append(record.cells[index] if record.cells else "")
        columns = {index: pl.Series(column, dtype=pl.String) for index, column in cells.items()}
        return Chunk(columns, np.array(places)), record.line + len(record.lines)

    def _is_row(self, record: Record) -> bool:
        """False for an empty row; an error for one that does not fit the header."""
        cells, width = record.cells, len(self.names)
        if is_blank(cells):
            return width == 1  # With one column, an empty line is an empty cell.
        if len(cells) < width or not is_blank(cells[width:]):
            if not is_blank(self.names[len(cells) :]) or len(cells) > width:
                raise InputError(
                    f"Line {record.line:,} of {self.name} has {plural(len(cells), 'cell')}, but "
                    f"the table has {plural(width, 'column')}: {record.lines[0].strip()[:60]!r}. "
                    f"Mend or remove that line, and quote any cell that holds {self.separator!r}"
                )
            cells += [""] * (width - len(cells))
        if width > 1 and self.header and cells == self.header.cells:
            raise InputError(f"Line {record.line:,} of {self.name} repeats the header. Remove it")
        return True

    def _records(
        self, blocks: Iterator[bytes], line: int, *, sample: bool = False
    ) -> Iterator[Record]:
        """The records of one block, and of more while a quoted cell runs on."""
        taken: list[str] = []

        def feed() -> Iterator[str]:
            for block in blocks:
                respelled = _lines(double_quotes(block, self.separator))
                for typed, text in zip(_lines(block), respelled, strict=True):
                    taken.append(typed)
                    yield text
                if not taken:
                    return

        for cells in self._reader(feed()):
            if len(taken) > 1 and not sample:
                self._check_quotes(taken, line)
            yield Record(cells, line, taken.copy())
            line += len(taken)
            taken.clear()

    def _check_quotes(self, lines: list[str], line: int) -> None:
        try:
            text = double_quotes("".join(lines).encode(), self.separator)
            next(self._reader(_lines(text), strict=True))
        except csv_parser.Error as error:
            raise InputError(
                f"Line {line:,} of {self.name} opens a quote that it does not close: "
                f"{lines[0].strip()[:60]!r}. Close or remove the quote"
            ) from error

    def _reader(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        if self.separator == " ":
            lines = (text.rstrip() + "\n" for text in lines)
        rows: Iterator[list[str]] = csv_parser.reader(
            lines, delimiter=self.separator, skipinitialspace=True, strict=strict
        )
        return rows

    def _split(self, lines: list[str]) -> list[str]:
        return next(self._reader(lines), [])

    def _refuse_totals(self, block: bytes, line: int) -> None:
        tail = block[-_TAIL_BYTES:].decode(errors="ignore").splitlines()
        rows = [cells for text in tail[-20:] if not is_blank(cells := self._split([text]))]
        if rows:
            above = [row for row in self.sample if row != rows[-1]] + rows[:-1]
            refuse_totals(rows[-1], above, f"on line {line:,} of {self.name}")


def _lines(block: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(block), "utf-8", newline="")
