"""The files that a path stands for: itself, a folder's parts, or a glob's matches."""

import glob
import os
import re
import shutil
import sys
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from clfeval.core.errors import InputError, listing
from clfeval.io.files.folders import files_below, is_document, is_hidden, not_a_file, unique_files

COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_FORMATS = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".npy", ".npz"}
_FORMATS |= {".parquet", ".pq", ".arrow", ".feather", ".ipc"}
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class PartFile(NamedTuple):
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


def spool(given: str, folder: str) -> PartFile:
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
    return PartFile(path, "standard input" if given == "-" else given, {})


def find_parts(given: str) -> list[PartFile]:
    """The files, in natural order: part-2 comes before part-10."""
    if "://" in given:
        raise InputError(f"{given} is not a local file. Download it first")
    path = Path(given).expanduser()
    if path.is_file():
        return [PartFile(path.absolute(), given, {})]
    if given and path.is_dir():
        root, files = path, _in_folder(path)
    elif glob.escape(given) != given:
        root = next(above for above in path.parents if above.is_dir() or above == path.parents[-1])
        files = _matching(root, path.relative_to(root))
    else:
        raise InputError(f"There is no file {given!r}. Check the path")
    if not files:
        raise InputError(f"No data files were found at {given!r}. Check the path")
    return [
        PartFile(file.absolute(), str(file), _partition(file.relative_to(root)))
        for file in sorted(unique_files(files), key=_natural)
    ]


def _matching(root: Path, pattern: Path) -> list[Path]:
    """The files that a glob matches, and those in the folders that it matches."""
    # `glob` silently skips a folder that it cannot open, so those on the way are opened here.
    for above in pattern.parents:
        for path in _matches(root, above):
            if path.is_dir():
                os.scandir(path).close()
            elif not path.exists() and not path.suffix:
                raise not_a_file(path)
    files = []
    for path in _matches(root, pattern):
        if not (path.is_dir() or path.is_file()):
            raise not_a_file(path)
        files += _in_folder(path) if path.is_dir() else [path]
    return files


def _matches(root: Path, pattern: Path) -> list[Path]:
    """A hidden name matches only where the pattern spells its first character."""
    spelled = [part for part in pattern.parts if is_hidden(part)]

    def is_wanted(name: str) -> bool:
        return not is_hidden(name) or any(fnmatch(name, part) for part in spelled)

    if not pattern.parts:
        return [root]
    matches = glob.glob(str(pattern), root_dir=root, recursive=True)  # noqa: PTH207
    return [root / match for match in matches if all(map(is_wanted, Path(match).parts))]


def _in_folder(folder: Path) -> list[Path]:
    files = [
        file
        for file in files_below(folder)
        if format_suffix(file) in _FORMATS or not is_document(file)
    ]
    known = sorted({format_suffix(file) for file in files} & _FORMATS)
    others = [file for file in files if format_suffix(file) not in _FORMATS and file.stat().st_size]
    if not known:
        return files
    example = min(file for file in files if format_suffix(file) == known[0])
    ending = example.name[example.name.lower().rindex(known[0]) :]
    pattern = folder / (f"*{ending}" if example.parent == folder else f"**/*{ending}")
    if len(known) > 1:
        raise InputError(
            f"{folder} holds {listing(known)} files. Choose some with a pattern, such as "
            f"'{pattern}'"
        )
    if others:
        names = sorted(str(file.relative_to(folder)) for file in others)
        raise InputError(
            f"Beside its {known[0]} files, {folder} holds {listing(names, 3)}, which may be data "
            f"too. Choose the parts with a pattern, such as '{pattern}'"
        )
    return [file for file in files if format_suffix(file) in _FORMATS]


def _natural(path: Path) -> tuple[list[str | int], str]:
    runs = re.split(r"([0-9]+)", str(path))
    return [int(run) if index % 2 else run for index, run in enumerate(runs)], str(path)


def _partition(relative: Path) -> dict[str, str | None]:
    pairs = (folder.split("=", 1) for folder in relative.parts[:-1] if "=" in folder)
    return {key: None if value == _HIVE_NULL else unquote(value) for key, value in pairs}
