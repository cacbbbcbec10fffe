"""Printing to standard output and standard error, either of which may fail."""

import os
import sys
from pathlib import Path
from typing import Any

from clfeval.core.errors import InputError


def prepare_streams() -> None:
    """Make any text printable, whatever the locale."""
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
    if sys.stdout is None:
        raise InputError(f"Standard output is closed. To discard it, redirect it to {os.devnull}")
    for stream in (sys.stdout, sys.stderr):
        _reconfigure(stream, errors="backslashreplace")


def emit(text: str, *, to_error: bool = False) -> None:
    """Print to standard output, or to standard error. A reader that has gone away is no error."""
    stream = sys.stderr if to_error else sys.stdout
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError as error:
        # Otherwise Python would try the same text again as it exits, and change the status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            name = "standard error" if to_error else "standard output"
            raise InputError(
                f"Cannot write to {name}: {error.strerror}. Redirect it to another place"
            ) from error


def emit_document(text: str) -> None:
    """Print what would otherwise be a file, and so is UTF-8 in any locale."""
    _reconfigure(sys.stdout, encoding="utf-8", errors="backslashreplace")
    emit(text)


def _reconfigure(stream: Any, **settings: str) -> None:
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(**settings)
