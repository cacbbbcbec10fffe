"""The terminal's width and colour, and a progress bar."""

import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from clfeval.core.progress import listener

# Quick runs end before any bar appears.
_QUIET_SECONDS = 1.0


def width() -> int:
    return (
        max(40, min(shutil.get_terminal_size((100, 24)).columns, 140))
        if sys.stdout.isatty()
        else 100
    )


def has_colour() -> bool:
    return (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show long work on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns: Any = ("{task.description}", BarColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("Working", total=None)

    def show(work: str, done: int, steps: int) -> None:
        bar.update(task, description=work, completed=done, total=steps + 1)

    token, delay = listener.set(show), threading.Timer(_QUIET_SECONDS, bar.start)
    delay.start()
    try:
        yield
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()
        listener.reset(token)
