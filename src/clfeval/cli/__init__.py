"""The clfeval command."""

import os
import signal
import sys

from clfeval.base.errors import InputError, in_command


def main() -> None:
    """Exit with 0 when done, 1 when a rule failed, 2 on bad input or usage."""
    in_command.set(True)
    # Unwinding, as for Ctrl-C, lets a half-written output be removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    try:
        from clfeval.cli.app import app

        app(prog_name="clfeval")
    except InputError as error:
        from clfeval.report.text import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("Error: Out of memory. Ask for fewer models, segments or metrics", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def emit(text: str) -> None:
    """Print to standard output. A reader that has gone away is no error."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
