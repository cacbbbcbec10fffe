"""One or more files as a frame whose columns are loaded on request."""

import os
import shutil
import tempfile
import unicodedata
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError
from clfeval.core.forks import check_polars
from clfeval.io.arrow import common_order
from clfeval.io.files.batching import loaded_size, small_chunks
from clfeval.io.files.cells import ColumnReader, in_stored_order, reader_for, settle_labels
from clfeval.io.files.concatenating import concatenate
from clfeval.io.files.formats import open_table, reading
from clfeval.io.files.paths import PartFile, find_parts, is_stream, spool
from clfeval.io.files.table import Table
from clfeval.io.files.typed import ScannedTable
from clfeval.io.frame import Role, find_column
from clfeval.io.origin import Column, Origin

Wanted = Sequence[tuple[str, Role]]

# Files of fewer bytes than this are not worth measuring.
_SMALL_FILES = 1 << 22


class _Span(NamedTuple):
    """The line or row numbers of consecutive rows, and the words around one in a message."""

    places: Sequence[int] | Array
    before: str
    after: str


class _Piece(NamedTuple):
    columns: list[pl.Series]
    span: _Span

    def slice(self, rows: slice) -> "_Piece":
        span = self.span._replace(places=self.span.places[rows])
        return _Piece([column[rows] for column in self.columns], span)


def open_file(path: str | os.PathLike[str], *, sheet: str | None = None) -> "FileFrame":
    """A file, a folder of part files, a glob, or `-` for standard input."""
    check_polars("Reading a file")
    given = os.fspath(path)
    with reading(given):
        if not is_stream(given):
            return FileFrame(given, find_parts(given), sheet)
        folder = tempfile.mkdtemp(prefix="clfeval-")
        try:
            part = spool(given, folder)
            frame = FileFrame(part.name, [part], sheet)
        except BaseException:
            shutil.rmtree(folder)
            raise
    weakref.finalize(frame, shutil.rmtree, folder, ignore_errors=True)
    return frame


class FileFrame:
    """The `Frame` of files. The first file gives the columns; the others are opened in turn."""

    def __init__(self, name: str, parts: list[PartFile], sheet: str | None) -> None:
        self._parts, self._sheet = parts, sheet
        self._orders: dict[str, list[str] | None] = {}
        first = next(self._open(parts), None)
        if first is None:
            raise InputError(f"{name} is empty. Give a file with a header and at least one row")
        self._first = first
        part, table = first
        self.name = table.name if len(parts) == 1 else name
        self.columns = list(dict.fromkeys([*filter(None, _names(table)), *part.partition]))

    def load(self, wanted: Wanted) -> list[Column]:
        """The wanted columns in order, with missing values as nulls."""
        readers = [reader_for(role) for _, role in wanted]
        pieces = list(self._pieces(wanted, readers))
        settle_labels(readers)
        return _join(pieces, wanted, readers) if wanted else []

    def size(self, wanted: Wanted) -> tuple[float, float]:
        """About how many rows there are, and their bytes each once loaded. Zeros if few."""
        with reading(self.name):
            sizes = [part.path.stat().st_size for part in self._parts]
            if sum(sizes) < _SMALL_FILES:
                return 0, 0
            part, table = self._parts[sizes.index(max(sizes))], None
            if part is not self._first[0]:
                table = open_table(part.path, part.name, self._sheet, self._parts[0].path.stem)
            if table is None:
                part, table = self._first
            positions = _positions([name for name, _ in wanted], part, table)
            stored = [position for position in positions if position is not None]
            rows, row_bytes = loaded_size(table, part.path, stored)
        return rows * sum(sizes) / max(sizes), row_bytes

    def batches(self, wanted: Wanted, rows: int) -> Iterator[list[Column]]:
        """What `load` gives, `rows` rows at a time.

        Columns of text are read twice, because their last cell may decide their type.
        """
        readers = [reader_for(role) for _, role in wanted]
        unsure = self._typed_by_cells(wanted)
        first_pass = [wanted[index] for index in unsure], [readers[index] for index in unsure]
        for _ in self._pieces(*first_pass, small=True):
            pass
        settle_labels(readers)
        held: list[_Piece] = []
        room = rows
        for piece in self._pieces(wanted, readers, small=True):
            while len(piece.span.places) >= room:
                yield _join([*held, piece.slice(slice(room))], wanted, readers)
                piece, held, room = piece.slice(slice(room, None)), [], rows
            if len(piece.span.places):
                held.append(piece)
                room -= len(piece.span.places)
        if held:
            yield _join(held, wanted, readers)

    def write_with(self, new_columns: Mapping[str, Array], target: str | os.PathLike[str]) -> None:
        """Write a copy with more columns, in the format of the target's suffix."""
        from clfeval.io.files.copying import write_copy

        path = Path(target).expanduser()
        if path.exists() and any(path.samefile(part.path) for part in self._parts):
            raise InputError(f"{target} is an input file. Choose another name for the copy")
        taken = {name.casefold() for name in self.columns}
        for name in new_columns:
            if name.strip().casefold() in taken:
                raise InputError(f"{self.name} already has a column {name!r}. Choose another name")
        write_copy(list(self._tables()), new_columns, path, self.name)

    def _tables(self) -> Iterator[tuple[PartFile, Table]]:
        yield self._first
        yield from self._open(part for part in self._parts if part is not self._first[0])

    def _open(self, parts: Iterable[PartFile]) -> Iterator[tuple[PartFile, Table]]:
        """The parts that are not empty, each with its table."""
        for part in parts:
            with reading(part.name):
                table = open_table(part.path, part.name, self._sheet, self._parts[0].path.stem)
            if table is not None:
                yield part, table

    def _order(self, name: str) -> list[str] | None:
        """The order of a column's categories, if every part stores one and they agree."""
        if not isinstance(self._first[1], ScannedTable):
            return None
        if name not in self._orders:
            orders: list[list[str]] = []
            for part, table in self._tables():
                (index,) = _positions([name], part, table)
                order = None if index is None else table.order(index)
                if order is None and (index is None or table.has_values(index)):
                    orders = []
                    break
                orders.append(order or [])
            self._orders[name] = common_order(orders)
        return self._orders[name]

    def _typed_by_cells(self, wanted: Wanted) -> list[int]:
        """Which of the wanted columns have a type that depends on what their cells say."""
        positions = _positions([name for name, _ in wanted], *self._first)
        return [
            number
            for number, ((_, role), index) in enumerate(zip(wanted, positions, strict=True))
            if role in ("label", "number") and (index is None or self._first[1].is_text(index))
        ]

    def _pieces(
        self, wanted: Wanted, readers: Sequence[ColumnReader], small: bool = False
    ) -> Iterator[_Piece]:
        if not wanted:
            return
        empty = True
        for part, table in self._tables():
            with reading(table.name):
                for piece in self._read(part, table, [name for name, _ in wanted], readers, small):
                    empty = False
                    yield piece
        if empty:
            raise InputError(f"{self.name} has no rows below its header. Give at least one")

    def _read(
        self,
        part: PartFile,
        table: Table,
        names: list[str],
        readers: Sequence[ColumnReader],
        small: bool,
    ) -> Iterator[_Piece]:
        positions = _positions(names, part, table)
        for index, reader in zip(positions, readers, strict=True):
            reader.start(table, index)

        def requests() -> dict[int, pl.DataType]:
            types: dict[int, pl.DataType] = {}
            for index, reader in zip(positions, readers, strict=True):
                if index is not None:
                    types[index] = pl.String() if index in types else reader.request
            return types

        # Some column must be read, if only to count the rows.
        types = requests() or {0: pl.String()}
        after = f" of {table.name}" if len(self._parts) > 1 else ""
        for chunk in small_chunks(table, part.path, types) if small else table.chunks(types):
            span, columns = _Span(chunk.places, table.place, after), []
            if not len(span.places):
                continue
            for name, index, reader in zip(names, positions, readers, strict=True):
                if index is None:
                    value = part.partition[name]
                    cells = pl.repeat(value, len(span.places), dtype=pl.String, eager=True)
                else:
                    cells = in_stored_order(chunk.columns[index], self._order(name))
                columns.append(reader.take(cells, _origin(name, [span])))
            types.update(requests())
            yield _Piece(columns, span)


def _names(table: Table) -> list[str]:
    return [unicodedata.normalize("NFC", name.strip()) for name in table.names]


def _positions(wanted: Sequence[str], part: PartFile, table: Table) -> list[int | None]:
    """Each column's position in a file; None if its value is in a folder's name."""
    places: dict[str, list[int]] = {}
    for index, name in enumerate(_names(table)):
        places.setdefault(name, []).append(index)

    def position(name: str) -> int | None:
        if name not in places and name in part.partition:
            return None
        indices = places.get(name) or places[find_column(name, list(places), table.name)]
        if len(indices) > 1:
            raise InputError(
                f"{table.name} has {len(indices)} columns named {name!r}{table.header_place}. "
                "Give each its own name"
            )
        return indices[0]

    return [position(name) for name in wanted]


def _join(pieces: list[_Piece], wanted: Wanted, readers: list[ColumnReader]) -> list[Column]:
    spans = [piece.span for piece in pieces]
    columns = []
    for index, ((name, _), reader) in enumerate(zip(wanted, readers, strict=True)):
        origin = _origin(name, spans)
        parts = [reader.finish(piece.columns[index]).alias(name) for piece in pieces]
        columns.append(Column(concatenate(parts, origin), origin))
    return columns


def _origin(name: str, spans: list[_Span]) -> Origin:
    return Origin(f"Column {name!r}", partial(_locate, spans))


def _locate(spans: list[_Span], row: int) -> str:
    for span in spans:
        if row < len(span.places):
            return f"{span.before} {span.places[row]:,}{span.after}"
        row -= len(span.places)
    raise IndexError(row)
