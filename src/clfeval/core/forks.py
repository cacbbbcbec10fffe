"""Forked workers, in which Polars may wait for ever.

Polars starts its threads when it first needs them. A fork copies its record of them, but not the
threads, and nothing can start them again.
"""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

F = TypeVar("F", bound=Callable[..., object])

_PROCESSES = Path("/proc")
_POOL_THREAD = re.compile(r"polars-\d+|async-executor.*")
_FORKED_WITHOUT_EXEC = 0x40  # Linux's PF_FORKNOEXEC.


class _Thread(NamedTuple):
    name: str
    flags: int
    start_time: int


def polars_would_hang() -> bool:
    """Whether this process was forked from one in which Polars had started its threads."""
    return _threads_are_lost


def check_polars(what: str) -> None:
    """Fail at once where `what`, such as "Reading a file", would hang in Polars."""
    if _threads_are_lost:
        raise RuntimeError(
            f"{what} needs Polars, which hangs in a process that was forked after Polars had been "
            "used. Start the workers with 'spawn' or 'forkserver', as in "
            "multiprocessing.get_context('spawn')"
        )


def needs_polars(function: F) -> F:
    """Mark a public call that runs on Polars' threads."""

    @wraps(function)
    def checked(*args: object, **keywords: object) -> object:
        check_polars(f"{function.__name__}()")
        return function(*args, **keywords)

    return cast(F, checked)


def _threads_of(process: int) -> dict[int, _Thread]:
    """A process's threads by id. Empty where the system does not list them."""
    threads = {}
    with suppress(OSError):
        for folder in (_PROCESSES / str(process) / "task").iterdir():
            with suppress(OSError):  # The thread may have ended.
                record = (folder / "stat").read_text(errors="replace")
                name, _, rest = record.partition("(")[2].rpartition(")")
                fields = rest.split()  # See proc_pid_stat(5).
                threads[int(folder.name)] = _Thread(name, int(fields[6]), int(fields[19]))
    return threads


def _was_forked_from_polars() -> bool:
    """For a worker that imports clfeval only after the fork, which the hooks below have missed."""
    if "polars" not in sys.modules:
        return False
    threads = _threads_of(os.getpid())
    main = threads.get(os.getpid())
    if main is None or not main.flags & _FORKED_WITHOUT_EXEC:
        return False
    if any(thread.name.startswith("polars") for thread in threads.values()):
        return False  # Polars was started in this process.
    return any(
        _POOL_THREAD.fullmatch(thread.name) and thread.start_time <= main.start_time
        for thread in _threads_of(os.getppid()).values()
    )


def _before_fork() -> None:
    global _threads_were_started
    if "polars" in sys.modules and not _threads_were_started:
        names = [thread.name for thread in _threads_of(os.getpid()).values()]
        # Without a list of the threads, a refusal is better than a hang.
        _threads_were_started = not names or any(map(_POOL_THREAD.fullmatch, names))


def _after_fork_in_child() -> None:
    global _threads_are_lost
    _threads_are_lost = _threads_were_started


_threads_are_lost = _threads_were_started = _was_forked_from_polars()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_after_fork_in_child)
