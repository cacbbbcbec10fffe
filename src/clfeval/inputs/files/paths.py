"""The files that a path stands for: itself, a folder's parts, or a glob's matches."""

import glob
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from clfeval.base.errors import InputError, listing

COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_FORMATS = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".npy", ".npz"}
_FORMATS |= {".parquet", ".pq", ".arrow", ".feather", ".ipc"}
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class Part(NamedTuple):
    """A file, its name in messages, and the columns that folders such as `month=3` give it."""

    path: Path
    name: str
    partition: dict[str, str | None]


def format_suffix(path: Path) -> str:
    """`.csv` for `a.CSV` and for `a.csv.gz`."""
    return (path.with_suffix("") if path.suffix.lower() in COMPRESSORS else path).suffix.lower()


def is_stream(given: str) -> bool:
    """Whether the input can be read only once."""
    path = Path(given)
    return given in ("-", "/dev/stdin") or path.is_fifo() or path.is_char_device()


def spool(given: str, folder: str) -> Part:
    """Copy standard input or a pipe to a file, since most formats need more than one pass."""
    path = Path(folder, "input")
    with path.open("wb") as copy:
        if given != "-":
            with Path(given).open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
        elif sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a file in, or give its path")
        else:
            shutil.copyfileobj(sys.stdin.buffer, copy)
    return Part(path, "standard input" if given == "-" else given, {})


def find_parts(given: str) -> list[Part]:
    """The files, in natural order: part-2 comes before part-10."""
    if "://" in given:
        raise InputError(f"{given} is not a local file. Download it first")
    path = Path(given).expanduser()
    if path.is_file():
        return [Part(path.absolute(), given, {})]
    if given and path.is_dir():
        root, files = path, _in_folder(path)
    elif glob.escape(given) != given:
        root = next(each for each in path.parents if each.is_dir() or each == path.parents[-1])
        pattern = Path(glob.escape(str(root)), path.relative_to(root))
        matches = [Path(each) for each in glob.glob(str(pattern), recursive=True)]  # noqa: PTH207
        found = [_in_folder(each) if each.is_dir() else [each] for each in matches]
        files = [file for group in found for file in group if _is_data(file.relative_to(root))]
    else:
        raise InputError(f"There is no file {given!r}. Check the path")
    if not files:
        raise InputError(f"No data files were found at {given!r}. Check the path")
    return [
        Part(file.absolute(), str(file), _partition(file.relative_to(root)))
        for file in sorted(set(files), key=_natural)
    ]


def _in_folder(folder: Path) -> list[Path]:
    files = [each for each in folder.rglob("*") if _is_data(each.relative_to(folder))]
    files = [each for each in files if each.is_file()]
    known = [each for each in files if format_suffix(each) in _FORMATS]
    if len(kinds := sorted({format_suffix(each) for each in known})) > 1:
        raise InputError(
            f"{folder} holds {listing(kinds)} files. Choose some with a pattern, such as "
            f"'{folder / ('*' + kinds[0])}'"
        )
    return known or files


def _is_data(relative: Path) -> bool:
    """False for markers, checksums and lock files: _SUCCESS, .part-0.crc, ~$book.xlsx."""
    return not any(part.startswith((".", "_", "~$")) and "=" not in part for part in relative.parts)


def _natural(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"([0-9]+)", str(path))
    return [int(piece) if at % 2 else piece for at, piece in enumerate(pieces)], str(path)


def _partition(relative: Path) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in relative.parts[:-1] if "=" in folder)
    return {key: None if value == _HIVE_NULL else unquote(value) for key, value in pairs}
