"""Files and Polars lazy frames: in memory if they are small, and otherwise in batches."""

import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import polars as pl

from clfeval.backends.disk import DiskPartitions
from clfeval.backends.memory import MemoryBackend
from clfeval.backends.partitioned import partitioned_backend
from clfeval.backends.partitions import Limits, Record
from clfeval.core.errors import InputError
from clfeval.core.progress import advance
from clfeval.inference.backend import Backend
from clfeval.io.batches.profile import Where, read_batch
from clfeval.io.files import FileFrame
from clfeval.io.frame import Frame, MemoryFrame, Role
from clfeval.io.origin import Column, Origin, at_position
from clfeval.io.reading import read_dataset
from clfeval.io.request import Request

Wanted = Sequence[tuple[str, Role]]

# Columns that take more bytes than this are read in batches.
MOST_LOADED_BYTES = 512 << 20
BATCH_BYTES = 32 << 20
# Labels and sort keys take room too, however narrow the columns.
_LEAST_ROW_BYTES = 16
# Nothing crosses a network here, and what the user asks for is theirs to hold.
LIMITS = Limits(
    held=2_000_000,
    kept=8_000_000,
    blocks=32_768,
    table=sys.maxsize,
    returned=sys.maxsize,
    fetch=True,
)


class LazyFrame:
    """The `Frame` of a Polars query. Only the wanted columns are computed."""

    name = "the dataframe"

    def __init__(self, query: pl.LazyFrame) -> None:
        self.query, self.columns = query, query.collect_schema().names()

    def select(self, wanted: Wanted) -> pl.LazyFrame:
        return self.query.select(pl.nth(self.columns.index(name)) for name in dict(wanted))

    def load(self, wanted: Wanted) -> list[Column]:
        return MemoryFrame(self.select(wanted).collect()).load(wanted)


class _Loaded(NamedTuple):
    """The `Frame` of one batch, whose wanted columns are at hand."""

    name: str
    columns: list[str]
    values: list[Column]

    def load(self, wanted: Wanted) -> list[Column]:
        return self.values


def file_backend(request: Request, frame: FileFrame, wanted: Wanted) -> Backend:
    rows, row_bytes = frame.size(wanted)
    if rows * row_bytes <= MOST_LOADED_BYTES:
        return MemoryBackend(read_dataset(request, frame))
    size = _batch_rows(row_bytes)

    def batches() -> Iterator[list[Column]]:
        for number, columns in enumerate(frame.batches(wanted, size)):
            advance("Rows", min(number * size, int(rows)), int(rows))
            yield columns
        advance("Rows", int(rows), int(rows))

    return _in_batches(request, frame, batches(), frame.name)


def lazy_backend(request: Request, frame: LazyFrame, wanted: Wanted) -> Backend:
    """A query's size shows only as it runs, so its first rows are held until they are too many."""
    query, held, size = frame.select(wanted), deque[pl.DataFrame](), 0.0
    nested = sum(dtype.is_nested() for dtype in query.collect_schema().dtypes())
    # A list of class scores is taken to be a few hundred long.
    rest = iter(query.collect_batches(chunk_size=_batch_rows(8 * len(wanted) + 2048 * nested)))
    for part in rest:
        held.append(part)
        if (size := size + part.estimated_size()) > MOST_LOADED_BYTES:
            break
    else:
        whole = pl.concat(held) if held else query.clear().collect()
        return MemoryBackend(read_dataset(request, _loaded(frame, MemoryFrame(whole).load(wanted))))

    def batches() -> Iterator[list[Column]]:
        start = 0
        for part in chain((held.popleft() for _ in range(len(held))), rest):
            yield [_from_row(start, column) for column in MemoryFrame(part).load(wanted)]
            start += len(part)

    return _in_batches(request, frame, batches(), frame.name)


def _batch_rows(row_bytes: float) -> int:
    return max(int(BATCH_BYTES / max(row_bytes, _LEAST_ROW_BYTES)), 1)


def _from_row(start: int, column: Column) -> Column:
    return Column(column.values, Origin(column.origin.name, lambda row: at_position(start + row)))


def _loaded(frame: Frame, columns: list[Column]) -> _Loaded:
    return _Loaded(frame.name, frame.columns, columns)


def _in_batches(request: Request, frame: Frame, batches: Iterable[Any], name: str) -> Backend:
    def records() -> Iterator[Record]:
        for number, columns in enumerate(batches):
            reading = read_batch(request, _loaded(frame, columns), Where(number))
            yield number, reading
            if reading[0].fault:
                return

    try:
        return partitioned_backend(DiskPartitions(records), request, name, LIMITS)
    except InputError as error:
        # Where one batch does not show whether the day or the month is first, all the rows may.
        if not error.needs_all_rows:
            raise
    return MemoryBackend(read_dataset(request, frame))
