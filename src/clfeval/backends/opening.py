"""Decide where the rows will be: in memory, in batches on this machine, or on an engine."""

from collections.abc import Sequence
from typing import Any

from clfeval.backends.memory import MemoryBackend
from clfeval.core.errors import InputError
from clfeval.core.forks import check_polars
from clfeval.inference.backend import Backend
from clfeval.io.containers import library_of
from clfeval.io.frame import Frame, Role
from clfeval.io.origin import Column
from clfeval.io.reading import read_dataset
from clfeval.io.request import Request, find_parts, open_frame

_ENGINES = {"dask": "Dask", "pyspark": "Spark"}


class EngineFrame:
    """The `Frame` of a Dask or Spark dataframe, whose columns stay where they are."""

    def __init__(self, data: Any) -> None:
        self.engine = _ENGINES[library_of(data)]
        self.name, self.data = f"the {self.engine} dataframe", data
        self.columns = list(map(str, data.columns))

    def refusal(self, what: str) -> InputError:
        return InputError(
            f"{what} needs the rows in memory, so it does not work on {self.engine}. "
            "Leave it out, or evaluate a sample of the rows"
        )

    def load(self, wanted: Sequence[tuple[str, Role]]) -> list[Column]:
        raise InputError(
            f"Rows of {self.name} cannot be joined to a second table here. "
            f"Join them in {self.engine} first, and leave out truth_file="
        )


def open_data(data: Any, sheet: str | None = None) -> Frame:
    """A path or any dataframe as a Frame. Nothing is read yet."""
    library = library_of(data)
    if library in _ENGINES and hasattr(data, "columns"):
        return EngineFrame(data)
    if library == "polars" and hasattr(data, "collect_batches"):
        from clfeval.backends.files import LazyFrame

        check_polars("A lazy frame")
        return LazyFrame(data)
    return open_frame(data, sheet)


def open_backend(request: Request, frame: Frame | None, needs_rows: str | None) -> Backend:
    """`needs_rows` names an option that only rows in memory can serve, if one was given."""
    # By name, so that rows in memory wait for no import.
    kind = type(frame).__name__
    if kind in ("FileFrame", "LazyFrame", "EngineFrame"):
        parts = find_parts(request, frame)
        wanted = [(str(part.name), part.role) for part in parts.wanted]
        if len(parts.every()) > len(wanted):
            needs_rows = "An array in place of a column's name"
        if isinstance(frame, EngineFrame):
            if needs_rows:
                raise frame.refusal(needs_rows)
            return _engine_backend(request, frame, wanted)
        if not needs_rows:
            from clfeval.backends import files

            read: Any = files.file_backend if kind == "FileFrame" else files.lazy_backend
            backend: Backend = read(request, frame, wanted)
            return backend
    return MemoryBackend(read_dataset(request, frame))


def _engine_backend(
    request: Request, frame: EngineFrame, wanted: Sequence[tuple[str, Role]]
) -> Backend:
    from clfeval.backends import partitions
    from clfeval.backends.partitioned import partitioned_backend

    records: partitions.Partitions
    if frame.engine == "Dask":
        from clfeval.backends.dask import read_dask

        records = read_dask(frame.data, request, list(dict(wanted)))
    else:
        from clfeval.backends.spark import read_spark

        records = read_spark(frame.data, request, list(dict(wanted)))
    return partitioned_backend(records, request, frame.name, partitions.LIMITS, recomputes=True)
