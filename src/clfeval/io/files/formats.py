"""A file's format, detected from its content: standard input has no name, and names mislead."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from clfeval.core.errors import InputError, option
from clfeval.io.files.csv_parser import Error as CsvError
from clfeval.io.files.foreign import SIGNATURE_BYTES, refuse_by_signature, refuse_foreign_text
from clfeval.io.files.stream import first_bytes, line_blocks, open_bytes
from clfeval.io.files.table import Table
from clfeval.io.files.typed import ArrayTable, ScannedTable

_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[{\]])')


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turn the errors of a damaged or unreadable file into one message."""
    import lzma
    import zipfile
    import zlib

    damage = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, CsvError, RecursionError)
    try:
        yield
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException, *damage) as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0].rstrip(".")
        forbidden = getattr(error, "filename", None) if isinstance(error, PermissionError) else None
        raise InputError(
            f"Cannot read {forbidden or name}: {cause}. Check that the file is whole and readable"
        ) from error


def open_table(path: Path, name: str, sheet: str | None, stem: str) -> Table | None:
    """The table in a file; None if the file is empty."""
    start = first_bytes(path)
    is_zip = start.startswith(b"PK\x03\x04")
    if start.startswith(b"\x93NUMPY") or (is_zip and _holds_arrays(path)):
        table: Table | None = ArrayTable(path, name, stem)
    elif is_zip or start.startswith(b"\xd0\xcf\x11\xe0"):
        from clfeval.io.files.workbook import open_sheet

        table, sheet = open_sheet(path, name, sheet), None
    elif start.startswith((b"PAR1", b"ARROW1", b"\xff\xff\xff\xff")):
        table = ScannedTable(path, name)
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
    with open_bytes(path) as stream:
        refuse_by_signature(stream.read(SIGNATURE_BYTES), name)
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
        from clfeval.io.files.json_files import JsonLinesTable, JsonTable, is_json_lines

        if is_json_lines(head) or (lines and not head.lstrip().startswith(b"[")):
            return JsonLinesTable(path, name, head)
        return JsonTable(path, name)
    from clfeval.io.files.delimited import DelimitedTable

    refuse_foreign_text(head, name)
    return DelimitedTable(path, name, head)
