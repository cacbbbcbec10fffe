"""Formats that store their own types: Parquet, Arrow and NumPy."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import polars as pl

from clfeval.base.arrays import Array
from clfeval.base.errors import InputError
from clfeval.base.threads import blocks
from clfeval.inputs.files.table import Chunk, Table, Types, is_text

_CHUNK_CELLS = 1 << 22


class ScannedTable(Table):
    """Parquet or Arrow."""

    def __init__(self, scan: pl.LazyFrame, name: str) -> None:
        self.scan, self.name = scan, name
        schema = scan.collect_schema()
        self.names, self.dtypes = schema.names(), schema.dtypes()

    def is_text(self, position: int) -> bool:
        return is_text(self.dtypes[position])

    def chunks(self, types: Types) -> Iterator[Chunk]:
        query = self.scan.select(pl.nth(at) for at in types)
        # A cell that holds a list of class scores is taken to be a few hundred wide.
        width = sum(256 if self.dtypes[at].is_nested() else 1 for at in types)
        row = 1
        for frame in query.collect_batches(chunk_size=max(_CHUNK_CELLS // width, 1024)):
            yield Chunk(dict(zip(types, frame, strict=True)), range(row, row + len(frame)))
            row += len(frame)

    def whole(self) -> pl.DataFrame:
        return self.scan.select(
            pl.nth(at).alias(str(at)) for at in range(len(self.names))
        ).collect()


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
        names = [self.names[at] for at in types]
        arrays = self._load(names)
        shapes = {name: array.shape for name, array in zip(names, arrays, strict=True)}
        if len({shape[:1] for shape in shapes.values()}) > 1 or not arrays[0].ndim:
            found = ", ".join(f"{name} {shape}" for name, shape in shapes.items())
            raise InputError(f"{self.name} has the shapes {found}. Give each array a row per case")
        width = sum(array[:1].size for array in arrays)
        for rows in blocks(len(arrays[0]), max(_CHUNK_CELLS // max(width, 1), 1)):
            columns = {at: _series(array[rows]) for at, array in zip(types, arrays, strict=True)}
            yield Chunk(columns, range(rows.start + 1, rows.stop + 1))


def _columns_of(array: Array, stem: str) -> dict[str, Array]:
    if array.dtype.names:
        return {field: array[field] for field in array.dtype.names}
    if array.ndim != 2:
        return {stem: array}
    return {stem: array} | {f"column_{at + 1}": column for at, column in enumerate(array.T)}


def _series(array: Array) -> pl.Series:
    array = np.array(array, array.dtype.newbyteorder("="), order="C")
    if array.shape[1:] == (1,):
        array = array[:, 0]
    if array.dtype.kind == "M":
        array = array.astype("datetime64[us]")
    return pl.Series(array)
