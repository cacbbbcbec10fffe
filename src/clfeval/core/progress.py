"""A hook through which long work tells the command how far it has come."""

from collections.abc import Callable
from contextvars import ContextVar

# Called with what is being done, the steps finished and the steps in all.
listener: ContextVar[Callable[[str, int, int], None] | None] = ContextVar("listener", default=None)


def advance(work: str, done: int, steps: int) -> None:
    """Report progress, if anyone is listening."""
    if (listen := listener.get()) is not None:
        listen(work, done, steps)
