"""One machine's batches, worked on one at a time and kept in temporary files."""

import mmap
import pickle
import tempfile
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, TypeVar

from clfeval.backends.partitions import Record, by_sender, combined
from clfeval.core.errors import InputError

T = TypeVar("T")

_ALIGNMENT = 64


class DiskPartitions:
    def __init__(self, records: Callable[[], Iterable[Record]]) -> None:
        self.records = records

    def map(self, work: Callable[[int, Any], Iterable[Record]]) -> "DiskPartitions":
        return DiskPartitions(lambda: (new for record in self.records() for new in work(*record)))

    def shuffle(
        self, spread: int | None = None, also: "DiskPartitions | None" = None
    ) -> "DiskPartitions":
        return DiskPartitions(_Store(chain(self.records(), also.records() if also else ())).groups)

    def persist(self) -> "DiskPartitions":
        kept = DiskPartitions(_Store(self.records()).groups)
        return kept.map(lambda number, values: [(number, value) for value in values])

    def collect(self, work: Callable[[int, Any], T]) -> list[tuple[int, T]]:
        return by_sender((number, work(number, value)) for number, value in self.records())

    def fold(self, work: Callable[[int, Any], T], combine: Callable[[T, T], T]) -> T | None:
        return combined(combine, (work(*record) for record in self.records()))


class _Store:
    """Records in a file without a name, which goes when they do, however the process ends.

    Arrays are mapped, not read, so a pass over one class's column touches no other.
    """

    def __init__(self, records: Iterable[Record]) -> None:
        self.starts: dict[int, array[int]] = {}
        try:
            with tempfile.TemporaryFile() as file:
                _write(file, None)  # An empty file cannot be mapped.
                for number, value in records:
                    self.starts.setdefault(number, array("q")).append(_write(file, value))
                file.flush()
                self.bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise InputError(
                f"Cannot keep the rows in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room"
            ) from error

    def groups(self) -> Iterator[Record]:
        for number, starts in sorted(self.starts.items()):
            yield number, list(map(self._read, starts))
            if hasattr(mmap, "MADV_DONTNEED"):
                # The pages stay in the system's cache, but no longer count against this process.
                self.bytes.madvise(mmap.MADV_DONTNEED)

    def _read(self, start: int) -> Any:
        whole = memoryview(self.bytes)
        rest, places = pickle.loads(whole[start:])
        return pickle.loads(rest, buffers=[whole[at : at + size] for at, size in places])


def _write(file: IO[bytes], value: Any) -> int:
    """Write a value's arrays, and then the rest of it. Returns where the rest starts."""
    places = []

    def write_array(buffer: pickle.PickleBuffer) -> None:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        places.append((file.tell(), file.write(buffer.raw())))

    rest = pickle.dumps(value, pickle.HIGHEST_PROTOCOL, buffer_callback=write_array)
    start = file.tell()
    pickle.dump((rest, places), file)
    return start
