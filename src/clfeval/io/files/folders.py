"""The data files in a folder, each once. What might be data is read or refused, never skipped."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from clfeval.core.errors import InputError

# What people keep beside their data.
_NOT_DATA_SUFFIXES = {".md", ".rst", ".pdf", ".html", ".docx", ".pptx", ".png", ".jpg", ".jpeg"}
_NOT_DATA_SUFFIXES |= {".svg", ".log", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".lock", ".dvc"}
_NOT_DATA_SUFFIXES |= {".py", ".pyc", ".ipynb", ".r", ".sh", ".sql", ".crc", ".md5", ".sha256"}
_NOT_DATA_NAMES = {"readme", "license", "licence", "thumbs", "sha256sums", "md5sums"}

_LOGS = {
    "_delta_log": ("a Delta table", "polars.scan_delta()"),
    ".hoodie": ("a Hudi table", "Spark"),
    "metadata/*.metadata.json*": ("an Iceberg table", "polars.scan_iceberg()"),
    "_spark_metadata": ("the output of a Spark stream", "Spark"),
}


def is_hidden(name: str) -> bool:
    """True for markers, checksums and lock files: _SUCCESS, .part-0.crc, ~$book.xlsx."""
    return name.startswith((".", "_", "~$")) and "=" not in name


def is_document(path: Path) -> bool:
    """Whether a name shows notes, code or a picture."""
    return path.suffix.lower() in _NOT_DATA_SUFFIXES or path.stem.lower() in _NOT_DATA_NAMES


def files_below(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file that is not hidden, in linked folders too. An unreadable folder raises."""
    real = folder.resolve()
    if any(visited.is_relative_to(real) for visited in above):
        return  # A link back up would never end.
    refuse_log(folder)
    for path in folder.iterdir():
        if is_hidden(path.name):
            continue
        if path.is_dir():
            yield from files_below(path, (*above, real))
        elif path.is_file():
            yield path
        elif not is_document(path):
            raise not_a_file(path)


def not_a_file(path: Path) -> InputError:
    kind = "not an ordinary file" if path.exists() else "a link to something that is not there"
    return InputError(f"{path} is {kind}, so rows may be missing. Mend or remove it")


def refuse_log(folder: Path) -> None:
    """A transaction log says which of a folder's files count; the others hold deleted rows."""
    for marker, (kind, reader) in _LOGS.items():
        if any(folder.glob(marker)) if "*" in marker else os.path.lexists(folder / marker):
            raise InputError(
                f"{folder} is {kind}, whose folder may hold rows that were deleted or never "
                f"committed. Read it with {reader} and pass that dataframe, or export it as Parquet"
            )


def unique_files(files: Iterable[Path]) -> list[Path]:
    """Drop a file's second names through links, such as `latest`. The direct name is kept."""
    files = list(files)
    real = {folder: folder.resolve() for folder in {file.parent for file in files}}
    for folder in {above for target in real.values() for above in (target, *target.parents)}:
        refuse_log(folder)
    named: dict[Path, Path] = {}
    for file in sorted(files, key=lambda file: (len(_links(file)), file)):
        named.setdefault(real[file.parent] / file.name, file)
    return [file for file in named.values() if not (file.is_symlink() and file.resolve() in named)]


def _links(file: Path) -> list[Path]:
    return [folder for folder in file.parents if folder.is_symlink()]
