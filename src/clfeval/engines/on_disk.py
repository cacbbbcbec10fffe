"""One machine's batches, worked on one at a time and kept in a temporary folder."""

import pickle
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from clfeval.base.errors import InputError
from clfeval.engines.partitions import Record, by_sender, combined

T = TypeVar("T")


class DiskPartitions:
    def __init__(self, records: Callable[[], Iterable[Record]]) -> None:
        self.records = records

    def map(self, work: Callable[[int, Any], Iterable[Record]]) -> "DiskPartitions":
        return DiskPartitions(lambda: (new for each in self.records() for new in work(*each)))

    def shuffle(
        self, spread: int | None = None, also: "DiskPartitions | None" = None
    ) -> "DiskPartitions":
        return DiskPartitions(_Folder(chain(self.records(), also.records() if also else ())).groups)

    def persist(self) -> "DiskPartitions":
        kept = DiskPartitions(_Folder(self.records()).groups)
        return kept.map(lambda number, values: [(number, value) for value in values])

    def collect(self, work: Callable[[int, Any], T]) -> list[tuple[int, T]]:
        return by_sender((number, work(number, value)) for number, value in self.records())

    def fold(self, work: Callable[[int, Any], T], combine: Callable[[T, T], T]) -> T | None:
        return combined(combine, (work(*record) for record in self.records()))


class _Folder:
    """A file for each number, in a folder that only this user can enter."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="clfeval-"))
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)
        self.sizes: dict[int, int] = {}
        for number, value in records:
            self.sizes[number] = self.sizes.get(number, 0) + 1
            try:
                with (self.path / str(number)).open("ab") as file:
                    pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
            except OSError as error:
                raise InputError(
                    f"Cannot keep the scores in {self.path.parent}: {error.strerror}. "
                    "Set TMPDIR to a folder with more room"
                ) from error

    def groups(self) -> Iterator[Record]:
        for number, size in sorted(self.sizes.items()):
            with (self.path / str(number)).open("rb") as file:
                yield number, [pickle.load(file) for _ in range(size)]
