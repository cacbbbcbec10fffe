"""Writing output: files are replaced atomically, streams appended to, inputs never replaced."""

import os
import re
import shutil
import stat
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from clfeval.core.errors import InputError

AnyPath = str | os.PathLike[str]

STANDARD_OUTPUT, STANDARD_ERROR = 1, 2
_MOST_LINKS = 40


@contextmanager
def whole_file(path: AnyPath) -> Iterator[Path]:
    """Give a scratch path to write to. Its bytes reach `path` only if the block succeeds."""
    target = Path(path).expanduser()
    try:
        with (_appending if is_appended_to(target) else _replacing)(target) as scratch:
            yield scratch
    except OSError as error:
        cause = error.strerror or str(error)
        raise InputError(f"Cannot write {path}: {cause}. Choose another place") from error


def write_text(path: AnyPath, text: str) -> None:
    """Write UTF-8 text, whole or not at all."""
    with whole_file(path) as scratch:
        # The text may quote a file's name, which need not be valid Unicode.
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace")


def check_not_input(path: AnyPath, inputs: Iterable[AnyPath], name: str | None = None) -> None:
    """Refuse an output that is one of the inputs, by any name or link."""
    target = _file_status(Path(path).expanduser())
    # A terminal or a socket can be both read and written without loss.
    if target is None or not stat.S_ISREG(target.st_mode):
        return
    for source in inputs:
        if _is_same_file(source, target):
            raise InputError(f"{name or path} would overwrite an input. Choose another name")


def is_appended_to(path: Path) -> bool:
    """Whether others write here too: an open stream, a pipe, a device or a step summary."""
    if descriptor_of(path) is not None or _is_step_summary(path):
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def descriptor_of(path: Path) -> int | None:
    """The descriptor that a path such as /dev/stdout or /dev/fd/3 stands for, if any.

    The file that standard output or error is redirected to stands for it too.
    """
    # One link at a time, because the last leads on from the descriptor to the file behind it.
    pattern = re.compile(rf"(?:/dev|/proc/{os.getpid()}(?:/task/\d+)?)/fd/(\d+)")
    link = path
    for _ in range(_MOST_LINKS):
        link = Path(os.path.realpath(link.parent), link.name)
        if match := pattern.fullmatch(str(link)):
            return int(match[1])
        if not link.is_symlink():
            break
        link = link.parent / link.readlink()
    target = _file_status(path)
    if target is not None and stat.S_ISREG(target.st_mode):
        for descriptor in (STANDARD_OUTPUT, STANDARD_ERROR):
            if _is_same_file(descriptor, target):
                return descriptor
    return None


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        scratch.touch()
        with suppress(FileNotFoundError):
            scratch.chmod(stat.S_IMODE(target.stat().st_mode))
        yield scratch
        scratch.replace(target)
    finally:
        if scratch.exists():
            scratch.unlink()


@contextmanager
def _appending(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="clfeval-") as folder:
        scratch = Path(folder, f"output{path.suffix}")
        scratch.touch()
        yield scratch
        descriptor = descriptor_of(path)
        if descriptor is None:
            opened = path.open("ab")
        else:
            _flush_printed_text()
            # Opening the path again would start a second position in the file.
            opened = os.fdopen(descriptor, "wb", closefd=False)
        with opened as stream, scratch.open("rb") as content:
            if _is_step_summary(path) and path.stat().st_size:
                stream.write(b"\n")  # Or Markdown would run on from the paragraph before.
            shutil.copyfileobj(content, stream)


def _flush_printed_text() -> None:
    for stream in (sys.stdout, sys.stderr):
        if stream is not None and not stream.closed:
            stream.flush()


def _is_step_summary(path: Path) -> bool:
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    target = _file_status(path)
    return bool(summary and target and _is_same_file(summary, target))


def _is_same_file(file: AnyPath | int, target: os.stat_result) -> bool:
    status = _file_status(file)
    return status is not None and os.path.samestat(status, target)


def _file_status(file: AnyPath | int) -> os.stat_result | None:
    try:
        return os.fstat(file) if isinstance(file, int) else Path(file).stat()
    except OSError:
        return None
