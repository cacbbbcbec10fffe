"""What PyArrow can read of a Parquet or Arrow file and Polars cannot."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from clfeval.io.arrow import common_order, dictionary_order, to_series
from clfeval.io.files.stream import first_bytes

if TYPE_CHECKING:
    import pyarrow as pa

# PyArrow cannot open every file that Polars can: not one with Int128, nor with pandas' intervals.
_UNREADABLE = (ValueError, TypeError, NotImplementedError)


def has_pyarrow() -> bool:
    return find_spec("pyarrow") is not None


def is_parquet(path: Path) -> bool:
    return first_bytes(path).startswith(b"PAR1")


def is_ipc_file(path: Path) -> bool:
    return first_bytes(path).startswith(b"ARROW1")


def awkward_columns(path: Path) -> set[str]:
    """The columns of an Arrow file or stream that Polars may fail on."""
    if not has_pyarrow():
        return set()
    with suppress(*_UNREADABLE):
        return {field.name for field in _ipc_schema(path) if _is_awkward(field.type)}
    return set()


def _is_awkward(dtype: "pa.DataType") -> bool:
    from pyarrow import types

    if types.is_dictionary(dtype):
        # pandas leaves the index -1 under a null, which Polars refuses.
        return bool(types.is_signed_integer(dtype.index_type))
    if types.is_timestamp(dtype):
        return (dtype.tz or "").startswith(("+", "-"))
    return bool(types.is_decimal256(dtype) or types.is_run_end_encoded(dtype))


def read_whole(path: Path) -> pl.LazyFrame:
    """Every column, in types that Polars has."""
    import pyarrow.parquet as pq

    try:
        with path.open("rb") as source:
            is_ipc = not is_parquet(path)
            table = _open_ipc(path, source).read_all() if is_ipc else pq.ParquetFile(source).read()
    except _UNREADABLE as error:
        raise OSError(str(error)) from error
    columns = zip(table.schema.names, table.columns, strict=True)
    return pl.LazyFrame([to_series(column).alias(name) for name, column in columns])


def read_column(path: Path, name: str) -> "pa.ChunkedArray":
    """One whole column, as a chunked array."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    if is_parquet(path):
        with pq.ParquetFile(path) as file:
            return file.read([name]).column(0)
    return pa.chunked_array(_ipc_chunks(path, name), _ipc_schema(path).field(name).type)


def read_order(path: Path, name: str) -> list[Any] | None:
    """The values of a column's dictionary, if it has the `ordered` flag."""
    with suppress(*_UNREADABLE):
        return _parquet_order(path, name) if is_parquet(path) else _ipc_order(path, name)
    return None


def _ipc_order(path: Path, name: str) -> list[Any] | None:
    if not getattr(_ipc_schema(path).field(name).type, "ordered", False):
        return None
    return common_order(dictionary_order(chunk) or [] for chunk in _ipc_chunks(path, name))


def _parquet_order(path: Path, name: str) -> list[Any] | None:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False) as file:
        if not getattr(file.schema_arrow.field(name).type, "ordered", False):
            return None
        leaf = [column.path for column in file.schema].index(name)
        orders = []
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            if not group.num_rows:
                continue
            # Without that page the flag survives, but the values come in the order of the rows.
            if not group.column(leaf).has_dictionary_page:
                return None
            first = next(file.iter_batches(1, [number], [name], use_threads=False))
            orders.append(dictionary_order(first.column(0)) or [])
    return common_order(orders)


def _open_ipc(path: Path, source: IO[bytes], fields: list[int] | None = None) -> Any:
    from pyarrow import ipc

    opener = ipc.open_file if is_ipc_file(path) else ipc.open_stream
    return opener(source, options=ipc.IpcReadOptions(included_fields=fields))


def _ipc_schema(path: Path) -> "pa.Schema":
    with path.open("rb") as source:
        return _open_ipc(path, source).schema


def _ipc_chunks(path: Path, name: str) -> Iterator["pa.Array"]:
    with path.open("rb") as source:
        batches = _open_ipc(path, source, [_ipc_schema(path).names.index(name)])
        if hasattr(batches, "get_batch"):
            batches = map(batches.get_batch, range(batches.num_record_batches))
        for batch in batches:
            yield batch.column(0)
