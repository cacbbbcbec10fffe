"""Spark dataframes. Columns arrive as Arrow batches, and records travel as pickled arrays."""

import pickle
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, count
from typing import Any, TypeVar

from pyspark import StorageLevel
from pyspark.sql import functions, types

from clfeval.backends.checksums import CHANGED_ROWS
from clfeval.backends.partitions import FAN_IN, Record, by_sender, combined
from clfeval.core.errors import InputError
from clfeval.io.batches.profile import BatchProfile, Where, read_batch
from clfeval.io.frame import MemoryFrame
from clfeval.io.request import Request

T = TypeVar("T")

# Arrow's batches are joined up to about this many bytes.
_RECORD_BYTES = 16 << 20


def read_spark(data: Any, request: Request, names: Sequence[str]) -> "SparkPartitions":
    """What `read_batch` gives for each partition, or each part of a long one."""
    columns = list(map(str, data.columns))
    if repeated := [name for name in names if columns.count(name) > 1]:
        raise InputError(f"The Spark dataframe repeats the column {repeated[0]!r}. Rename one")
    positions = [columns.index(name) for name in names]
    if hasattr(type(data), "to_spark"):
        data, positions = _from_pandas_api(data, positions), list(range(len(names)))
    if ".connect." in type(data).__module__:
        raise InputError(
            "Spark Connect has no RDDs, which clfeval needs. Use a classic Spark session"
        )
    # Spark parses dots and backticks in a name and ignores its case, so it sees only positions.
    data = data.toDF(*(f"c{position}" for position in range(len(data.columns))))
    narrow = data.select([_column(data, f"c{position}") for position in positions])
    blobs = narrow.mapInArrow(partial(_read, request, names), "record binary").rdd
    return SparkPartitions(blobs.mapPartitionsWithIndex(_numbered))


def _from_pandas_api(data: Any, positions: list[int]) -> Any:
    """Those columns of a pandas-on-Spark frame, as a Spark dataframe."""
    narrow = data.iloc[:, positions]
    narrow.columns = [f"c{position}" for position in positions]
    frame = narrow.spark.frame()
    for name, dtype in narrow.dtypes.items():
        if hasattr(dtype, "categories"):
            # Spark holds only the codes. That of a gap is -1, for which `get` gives null.
            labels = functions.array(*map(functions.lit, dtype.categories.tolist()))
            frame = frame.withColumn(name, functions.get(labels, frame[name].cast("int")))
    return frame


def _column(data: Any, name: str) -> Any:
    column, kind = data[name], data.schema[name].dataType
    if type(kind).__name__ == "VectorUDT":
        from pyspark.ml.functions import vector_to_array

        column = functions.when(column.isNotNull(), vector_to_array(column))
    elif isinstance(kind, types.TimestampType):
        # Arrow would give it in UTC, and not in the session's zone.
        column = column.cast("timestamp_ntz")
    return column.alias(name)


def _read(request: Request, names: Sequence[str], batches: Iterator[Any]) -> Iterator[Any]:
    import polars as pl
    import pyarrow as pa
    from pyspark import TaskContext

    number, start = TaskContext.get().partitionId(), 0
    for joined in _joined(batches):
        frame = pl.DataFrame(pa.Table.from_batches(joined))
        named = MemoryFrame(dict(zip(names, frame.get_columns(), strict=True)))
        surveyed = read_batch(request, named, Where(number, start, "partition"))
        start += len(frame)
        blob = pickle.dumps(surveyed, pickle.HIGHEST_PROTOCOL)
        yield pa.record_batch({"record": pa.array([blob], pa.binary())})


def _numbered(partition: int, blobs: Iterable[Any]) -> Iterator[Record]:
    """By the partition's index. The task's id would differ if a union computed it again."""
    # An empty record marks the end, so that a partition which comes back shorter is noticed.
    surveyed = chain((pickle.loads(row[0]) for row in blobs), [(BatchProfile(), None)])
    # A prime, so that the numbers spread over any number of partitions.
    return zip(count(partition, 1_000_000_007), surveyed)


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
        return by_sender(_collected(self.rdd.map(lambda record: (record[0], work(*record)))))

    def fold(self, work: Callable[[int, Any], T], combine: Callable[[T, T], T]) -> T | None:
        # Spark's own tree combines in order of arrival, which would change the last bits.
        def fold_partition(number: int, records: Iterable[Record]) -> list[Record]:
            return [(number, combined(combine, (work(*record) for record in records)))]

        def together(results: Iterable[Record]) -> T | None:
            return combined(combine, (value for _, value in by_sender(results)))

        rdd = self.rdd.mapPartitionsWithIndex(fold_partition)
        while (width := rdd.getNumPartitions()) > FAN_IN:
            rdd = rdd.map(lambda result: (result[0] // FAN_IN, result))
            rdd = _grouped(rdd, -(-width // FAN_IN)).mapValues(together)
        return together(_collected(rdd))


def _collected(rdd: Any) -> list[Record]:
    try:
        return list(rdd.collect())
    except Exception as error:
        # A worker's error arrives as text, within one of Java's.
        if CHANGED_ROWS in str(error):
            raise InputError(CHANGED_ROWS) from None
        raise


def _grouped(rdd: Any, width: int) -> Any:
    return rdd.groupByKey(max(width, 1), int).mapValues(list)


def _free(rdd: Any) -> None:
    def unpersist() -> None:
        with suppress(Exception):  # The session may have stopped, and freed it already.
            rdd.unpersist()

    # The garbage collector may have interrupted a call to Java on this thread's connection.
    threading.Thread(target=unpersist, daemon=True).start()
