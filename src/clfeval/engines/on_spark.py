"""Spark dataframes. Columns arrive as Arrow batches, and records travel as pickled arrays."""

import pickle
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from pyspark import StorageLevel
from pyspark.sql import functions, types

from clfeval.base.errors import InputError
from clfeval.engines.partitions import FAN_IN, Record, by_sender, combined
from clfeval.engines.survey import Where, read_batch
from clfeval.inputs.frame import MemoryFrame
from clfeval.inputs.request import Request

T = TypeVar("T")

# Arrow's batches are joined up to about this many bytes.
_RECORD_BYTES = 16 << 20


def read_spark(data: Any, request: Request, names: Sequence[str]) -> "SparkPartitions":
    """What `read_batch` gives for each partition, or each part of a long one."""
    data = data.to_spark() if hasattr(type(data), "to_spark") else data
    if ".connect." in type(data).__module__:
        raise InputError(
            "Spark Connect has no RDDs, which clfeval needs. Use a classic Spark session"
        )
    narrow = data.select([_column(data, name) for name in names])
    blobs = narrow.mapInArrow(partial(_read, request), "record binary").rdd
    return SparkPartitions(blobs.map(lambda row: pickle.loads(row[0])))


def _column(data: Any, name: str) -> Any:
    if data.columns.count(name) > 1:
        raise InputError(f"The Spark dataframe repeats the column {name!r}. Rename one")
    column, kind = data["`" + name.replace("`", "``") + "`"], data.schema[name].dataType
    if type(kind).__name__ == "VectorUDT":
        from pyspark.ml.functions import vector_to_array

        column = functions.when(column.isNotNull(), vector_to_array(column))
    elif isinstance(kind, types.TimestampType):
        # Arrow would give it in UTC, and not in the session's zone.
        column = column.cast("timestamp_ntz")
    return column.alias(name)


def _read(request: Request, batches: Iterator[Any]) -> Iterator[Any]:
    import polars as pl
    import pyarrow as pa
    from pyspark import TaskContext

    number, start = TaskContext.get().partitionId(), 0
    for chunk, joined in enumerate(_joined(batches)):
        frame = pl.DataFrame(pa.Table.from_batches(joined))
        found = read_batch(request, MemoryFrame(frame), Where(number, start, "partition"))
        start += len(frame)
        # A prime, so that the numbers spread over any number of partitions.
        blob = pickle.dumps((number + chunk * 1_000_000_007, found), pickle.HIGHEST_PROTOCOL)
        yield pa.record_batch({"record": pa.array([blob], pa.binary())})


def _joined(batches: Iterator[Any]) -> Iterator[list[Any]]:
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.nbytes
        if size >= _RECORD_BYTES:
            yield held
            held, size = [], 0
    if held:
        yield held


class SparkPartitions:
    def __init__(self, rdd: Any, *parents: "SparkPartitions") -> None:
        # What was persisted stays so while anything made of it may still be run.
        self.rdd, self.parents = rdd, parents

    def map(self, work: Callable[[int, Any], Iterable[Record]]) -> "SparkPartitions":
        return SparkPartitions(self.rdd.flatMap(lambda record: work(*record)), self)

    def shuffle(
        self, spread: int | None = None, also: "SparkPartitions | None" = None
    ) -> "SparkPartitions":
        rdd = self.rdd if also is None else self.rdd.union(also.rdd)
        width = spread or (also or self).rdd.getNumPartitions()
        return SparkPartitions(_grouped(rdd, width), self, also or self)

    def persist(self) -> "SparkPartitions":
        kept = SparkPartitions(self.rdd.persist(StorageLevel.MEMORY_AND_DISK))
        weakref.finalize(kept, _free, kept.rdd).atexit = False
        return kept

    def collect(self, work: Callable[[int, Any], T]) -> list[tuple[int, T]]:
        return by_sender(self.rdd.map(lambda record: (record[0], work(*record))).collect())

    def fold(self, work: Callable[[int, Any], T], combine: Callable[[T, T], T]) -> T | None:
        # Spark's own tree combines in order of arrival, which would change the last bits.
        def own(number: int, records: Iterable[Record]) -> list[Record]:
            return [(number, combined(combine, (work(*each) for each in records)))]

        def together(results: Iterable[Record]) -> T | None:
            return combined(combine, (value for _, value in by_sender(results)))

        rdd = self.rdd.mapPartitionsWithIndex(own)
        while (width := rdd.getNumPartitions()) > FAN_IN:
            rdd = rdd.map(lambda result: (result[0] // FAN_IN, result))
            rdd = _grouped(rdd, -(-width // FAN_IN)).mapValues(together)
        return together(rdd.collect())


def _grouped(rdd: Any, width: int) -> Any:
    return rdd.groupByKey(max(width, 1), int).mapValues(list)


def _free(rdd: Any) -> None:
    def unpersist() -> None:
        with suppress(Exception):  # The session may have stopped, and freed it already.
            rdd.unpersist()

    # The garbage collector may have interrupted a call to Java on this thread's connection.
    threading.Thread(target=unpersist, daemon=True).start()
