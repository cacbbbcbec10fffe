"""Formats that store their own types: Parquet, Arrow and NumPy."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError
from clfeval.core.threads import blocks
from clfeval.io.arrow import DECIMAL_DIGITS, to_series
from clfeval.io.files.table import Chunk, Table, Types, is_text, numbered_chunks
from clfeval.io.files.with_pyarrow import (
    awkward_columns,
    has_pyarrow,
    is_ipc_file,
    is_parquet,
    read_column,
    read_order,
    read_whole,
)

_CHUNK_CELLS = 1 << 22


class ScannedTable(Table):
    """Parquet or Arrow."""

    def __init__(self, path: Path, name: str) -> None:
        self.scan, self.path, self.name = _scan(path), path, name
        self.awkward = awkward_columns(path) if is_ipc_file(path) else set()
        schema = self.scan.collect_schema()
        self.names, self.dtypes = schema.names(), schema.dtypes()

    def is_text(self, position: int) -> bool:
        return is_text(self.dtypes[position])

    def order(self, position: int) -> list[str] | None:
        dtype = self.dtypes[position]
        if isinstance(dtype, pl.Enum):
            return dtype.categories.to_list()
        # Polars reads a dictionary of integers as plain integers, and Parquet does not keep one.
        may_be_coded = dtype.is_integer() and not is_parquet(self.path)
        if not (isinstance(dtype, pl.Categorical) or may_be_coded) or not has_pyarrow():
            return None
        order = read_order(self.path, self.names[position])
        if order is None:
            return None
        # A writer may give up on its dictionary midway, which then lacks the later values.
        present = self.select([position]).unique().collect(engine="streaming").to_series()
        return list(map(str, order)) if set(present.drop_nulls()) <= set(order) else None

    def has_values(self, position: int) -> bool:
        if not isinstance(self.dtypes[position], pl.Categorical | pl.Null):
            return True
        return not self.select([position]).drop_nulls().head(1).collect().is_empty()

    def select(self, positions: Iterable[int]) -> pl.LazyFrame:
        """The query for some columns."""
        return self.scan.select(map(self._column, positions))

    def _column(self, position: int) -> pl.Expr:
        dtype, name = self.dtypes[position], self.names[position]
        if not (_is_decimal256(dtype) or name in self.awkward):
            return pl.nth(position)
        if not has_pyarrow():
            raise InputError(
                f"Column {name!r} of {self.name} holds decimals of more than {DECIMAL_DIGITS} "
                "digits. Install pyarrow to read them"
            )
        return pl.lit(to_series(read_column(self.path, name))).alias(name)

    def chunks(self, types: Types) -> Iterator[Chunk]:
        query = self.select(types)
        # A cell that holds a list of class scores is taken to be a few hundred wide.
        width = sum(256 if self.dtypes[index].is_nested() else 1 for index in types)
        frames = query.collect_batches(chunk_size=max(_CHUNK_CELLS // width, 1024))
        yield from numbered_chunks(frames, list(types))

    def whole(self) -> pl.DataFrame:
        columns = (self._column(index).alias(str(index)) for index in range(len(self.names)))
        return self.scan.select(columns).collect()


def _scan(path: Path) -> pl.LazyFrame:
    if is_parquet(path):
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    elif is_ipc_file(path):
        scan = pl.scan_ipc(path, glob=False, hive_partitioning=False)
    elif awkward_columns(path):
        return read_whole(path)
    else:
        return pl.read_ipc_stream(path.read_bytes()).lazy()
    try:
        scan.collect_schema()
    except pl.exceptions.PanicException:
        # One column of a type that it lacks, such as a time at +05:30, stops Polars altogether.
        if not has_pyarrow():
            raise
        return read_whole(path)
    return scan


def _is_decimal256(dtype: pl.DataType) -> bool:
    return isinstance(dtype, pl.Decimal) and (dtype.precision or 0) > DECIMAL_DIGITS


class ArrayTable(Table):
    """An .npy file, whose array is called `stem`, or the arrays of an .npz file."""

    def __init__(self, path: Path, name: str, stem: str) -> None:
        self.name = name
        try:
            loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        except ValueError as error:
            raise self._unreadable(error) from error
        self.path = path
        self.arrays: Mapping[str, Array] | None = None
        if isinstance(loaded, np.ndarray):
            self.arrays = _columns_of(loaded, stem)
            self.names = list(self.arrays)
        else:
            with loaded:
                self.names = list(loaded)

    def _unreadable(self, error: ValueError) -> InputError:
        return InputError(
            f"Cannot read {self.name}: {str(error).rstrip('.')}. Save arrays of numbers or of "
            "text (`.astype(str)`), since pickled objects are never loaded"
        )

    def _load(self, names: list[str]) -> list[Array]:
        if self.arrays is not None:
            return [self.arrays[name] for name in names]
        try:
            with np.load(self.path, allow_pickle=False) as archive:
                return [archive[name] for name in names]
        except ValueError as error:
            raise self._unreadable(error) from error

    def chunks(self, types: Types) -> Iterator[Chunk]:
        names = [self.names[index] for index in types]
        arrays = self._load(names)
        shapes = {name: array.shape for name, array in zip(names, arrays, strict=True)}
        if len({shape[:1] for shape in shapes.values()}) > 1 or not arrays[0].ndim:
            listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
            raise InputError(f"{self.name} has the shapes {listed}. Give each array a row per case")
        width = sum(array[:1].size for array in arrays)
        for rows in blocks(len(arrays[0]), max(_CHUNK_CELLS // max(width, 1), 1)):
            columns = dict(zip(types, (_series(array[rows]) for array in arrays), strict=True))
            yield Chunk(columns, range(rows.start + 1, rows.stop + 1))


def _columns_of(array: Array, stem: str) -> dict[str, Array]:
    if array.dtype.names:
        return {field: array[field] for field in array.dtype.names}
    if array.ndim != 2:
        return {stem: array}
    return {stem: array} | {f"column_{index + 1}": column for index, column in enumerate(array.T)}


def _series(array: Array) -> pl.Series:
    array = np.array(array, array.dtype.newbyteorder("="), order="C")
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if array.dtype.kind == "M":
        array = array.astype("datetime64[us]")
    return pl.Series(array)
