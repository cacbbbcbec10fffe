"""Signals that ask the command to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_REQUESTS_TO_STOP = [
    getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)
]


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Unwind on a request to stop, as for Ctrl-C, so that scratch files are removed."""
    for number in _REQUESTS_TO_STOP:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _stop)
    try:
        yield
    finally:
        _ignore_requests()  # A copy of standard input is removed as Python exits.


def _stop(*_: Any) -> None:
    # A closing terminal sends SIGHUP twice, and the second must not cut the clean-up short.
    _ignore_requests()
    raise KeyboardInterrupt


def _ignore_requests() -> None:
    for number in _REQUESTS_TO_STOP:
        # With SIG_IGN, Python would report a signal that is already on its way as an error.
        signal.signal(number, lambda *_: None)
