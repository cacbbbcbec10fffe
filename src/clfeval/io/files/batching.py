"""How large a file's columns are, and reading them with little in memory at a time."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from clfeval.core.threads import blocks
from clfeval.io.arrow import to_series
from clfeval.io.files.stream import line_blocks
from clfeval.io.files.table import Chunk, Table, Types, numbered_chunks
from clfeval.io.files.typed import ArrayTable, ScannedTable
from clfeval.io.files.with_pyarrow import has_pyarrow, is_parquet

_CHUNK_BYTES = 16 << 20
# Polars decodes whole row groups, which are usually up to this long.
_BAND_ROWS = 1 << 20
_BAND_COLUMNS = 16


def loaded_size(table: Table, path: Path, positions: Sequence[int]) -> tuple[float, float]:
    """About how many rows a file has, and the bytes that these columns take in each.

    Formats that are parsed whole when they are opened count as empty.
    """
    if isinstance(table, ScannedTable):
        rows = table.scan.select(pl.len()).collect().item()
        return rows, sum(_cell_bytes(table, path, index) for index in positions)
    if isinstance(table, ArrayTable):
        arrays = [table.arrays[table.names[index]] for index in positions if table.arrays]
        rows = max((len(array) for array in arrays if array.ndim), default=0)
        return rows, sum(array.nbytes for array in arrays) / max(rows, 1)
    from clfeval.io.files.json_files import JsonLinesTable

    if table.place != JsonLinesTable.place:
        return 0, 0
    head = next(line_blocks(path))
    rows = path.stat().st_size * max(head.count(b"\n"), head.count(b"\r")) / len(head)
    # A long cell holds a list of scores, in about twice the bytes that they take as numbers.
    cells = table.sample[0] if table.sample else ()
    lengths = [len(cells[index]) if index < len(cells) else 0 for index in positions]
    return rows, sum(max(8, length // 2) for length in lengths)


def _cell_bytes(table: ScannedTable, path: Path, index: int) -> float:
    dtype = table.dtypes[index]
    if not dtype.is_nested():
        if dtype.is_decimal():
            return 16
        return pl.Series([0]).cast(dtype).estimated_size() if dtype.is_numeric() else 1
    first = next(_list_frames(table, path, [index], 64), None)
    return 0 if first is None else first.estimated_size() / max(len(first), 1)


def small_chunks(table: Table, path: Path, types: Types) -> Iterator[Chunk]:
    """What `table.chunks` gives, but without holding a wide row group whole."""
    if not isinstance(table, ScannedTable):
        yield from table.chunks(types)
        return
    positions = list(types)
    width = sum(_cell_bytes(table, path, index) for index in positions)
    rows = max(int(_CHUNK_BYTES / max(width, 16)), 1)
    if any(table.dtypes[index].is_nested() for index in positions):
        frames = _list_frames(table, path, positions, rows)
    else:
        frames = _column_frames(table, positions, rows)
    yield from numbered_chunks(frames, positions)


def _list_frames(
    table: ScannedTable, path: Path, positions: Sequence[int], rows: int
) -> Iterator[pl.DataFrame]:
    """Only PyArrow can read part of one column of a row group."""
    names = [table.names[index] for index in positions]
    if not (is_parquet(path) and has_pyarrow()):
        yield from table.select(positions).collect_batches(chunk_size=rows)
        return
    import pyarrow.parquet as pq

    with path.open("rb") as file:
        reader = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        for batch in reader.iter_batches(rows, columns=names, use_threads=False):
            yield pl.DataFrame({name: to_series(batch.column(name)) for name in names})


def _column_frames(
    table: ScannedTable, positions: Sequence[int], rows: int
) -> Iterator[pl.DataFrame]:
    """A few columns at a time go to a temporary file, and come back a few rows at a time."""
    queries = [table.select(positions[span]) for span in blocks(len(positions), _BAND_COLUMNS)]
    if len(queries) == 1:
        yield from queries[0].collect_batches(chunk_size=rows)
        return
    for band in blocks(table.scan.select(pl.len()).collect().item(), _BAND_ROWS):
        with tempfile.TemporaryFile() as file:
            tiles: list[list[tuple[int, int]]] = []
            for query in queries:
                tiles.append([])
                for tile in query.slice(band.start, _BAND_ROWS).collect().iter_slices(rows):
                    blob = tile.write_ipc_stream(None).getbuffer()
                    tiles[-1].append((file.tell(), file.write(blob)))
            for across in zip(*tiles, strict=True):
                columns: list[pl.Series] = []
                for start, size in across:
                    file.seek(start)
                    columns.extend(pl.read_ipc_stream(file.read(size)))
                yield pl.DataFrame(columns)
