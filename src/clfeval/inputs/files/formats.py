"""A file's format, told from its content: standard input has no name, and names mislead."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from clfeval.base.errors import InputError, option
from clfeval.inputs.files.stream import line_blocks
from clfeval.inputs.files.table import Table
from clfeval.inputs.files.typed import ArrayTable, ScannedTable

_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])')


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn the errors of a damaged or unreadable file into one message."""
    import csv
    import lzma
    import zipfile
    import zlib

    damage = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error, RecursionError)
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException, *damage) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
        raise InputError(
            f"Cannot read {name}: {cause}. Check that the file is whole and readable"
        ) from error


def open_table(path: Path, name: str, sheet: str | None, stem: str) -> Table | None:
    """The table in a file; None if the file is empty."""
    with path.open("rb") as stream:
        start = stream.read(8)
    is_zip = start.startswith(b"PK\x03\x04")
    if start.startswith(b"\x93NUMPY") or (is_zip and _holds_arrays(path)):
        table: Table | None = ArrayTable(path, name, stem)
    elif is_zip or start.startswith(b"\xd0\xcf\x11\xe0"):
        from clfeval.inputs.files.workbook import open_sheet

        table, sheet = open_sheet(path, name, sheet), None
    elif start.startswith(b"PAR1"):
        table = ScannedTable(pl.scan_parquet(path, glob=False, hive_partitioning=False), name)
    elif start.startswith(b"ARROW1"):
        table = ScannedTable(pl.scan_ipc(path, glob=False, hive_partitioning=False), name)
    elif start.startswith(b"\xff\xff\xff\xff"):
        table = ScannedTable(pl.read_ipc_stream(path.read_bytes()).lazy(), name)
    else:
        table = _open_text(path, name)
    if sheet is not None:
        raise InputError(f"{name} is not a workbook. Leave out {option('sheet', sheet)}")
    return table if table is not None and table.names else None


def _holds_arrays(path: Path) -> bool:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        return all(member.endswith(".npy") for member in archive.namelist())


def _open_text(path: Path, name: str) -> Table | None:
    head = next(line_blocks(path), b"")
    if not head.strip():
        return None
    if b"\0" in head.partition(b"\n")[0] or head[:4096].count(0) > 200:
        raise InputError(
            f"{name} is not in a format that clfeval reads. Save it as CSV (in UTF-8), Parquet, "
            "Arrow, JSON, JSON Lines, xlsx, .npy or .npz"
        )
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}
    lines = bool(suffixes & {".jsonl", ".ndjson"})
    if _JSON_START.match(head) or lines or ".json" in suffixes:
        from clfeval.inputs.files.json_files import JsonLinesTable, JsonTable, is_json_lines

        if is_json_lines(head) or (lines and not head.lstrip().startswith(b"[")):
            return JsonLinesTable(path, name, head)
        return JsonTable(path, name)
    from clfeval.inputs.files.delimited import DelimitedTable

    return DelimitedTable(path, name, head)
