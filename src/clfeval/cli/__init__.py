"""The clfeval command."""

import os
import sys
from contextlib import suppress

from clfeval.cli.signals import stopping_cleanly
from clfeval.cli.streams import emit, prepare_streams
from clfeval.core.errors import InputError, in_command
from clfeval.core.escaping import printable

RULE_FAILED, BAD_INPUT, UNEXPECTED, STOPPED, PIPE_CLOSED = 1, 2, 3, 130, 141


class RuleFailedError(Exception):
    """The only way to status 1, which a pipeline reads as a verdict on the model."""


def main() -> None:
    """Run the command, and exit with one of the statuses above, or 0."""
    in_command.set(True)
    try:
        with stopping_cleanly():
            prepare_streams()
            from clfeval.cli.app import app

            # Globs name columns as well as files, so they must arrive as they were typed.
            app(prog_name="clfeval", windows_expand_args=False)
    except SystemExit as stop:
        if stop.code != RULE_FAILED:
            raise
        # Typer and Rich exit with 1 while they handle a closed pipe or an EOFError.
        cause = stop.__context__ or stop
        sys.exit(_explain(cause.__cause__ or cause))
    except BaseException as error:  # A panic in Polars is no Exception.
        sys.exit(_explain(error))


def _explain(error: BaseException) -> int:
    """Say what ended the command, if it needs saying. Returns the exit status."""
    if isinstance(error, RuleFailedError):
        return RULE_FAILED
    if isinstance(error, KeyboardInterrupt):
        return STOPPED
    if isinstance(error, BrokenPipeError):
        return PIPE_CLOSED
    status, trace = BAD_INPUT, ""
    if isinstance(error, InputError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "Out of memory. Ask for fewer models, segments or metrics"
    elif isinstance(error, OSError):
        message = f"Reading or writing failed: {error}. Check the paths and the free space"
    else:
        status = UNEXPECTED
        message = (
            f"Unexpected {type(error).__name__}: {error}. This may be a fault in clfeval. "
            "Set CLFEVAL_TRACEBACK=1 to see where it arose"
        )
    if os.environ.get("CLFEVAL_TRACEBACK") == "1":
        import traceback

        trace = "".join(traceback.format_exception(error))
    # Either stream may be the thing that failed, and may still hold text that it cannot take.
    with suppress(InputError):
        emit("")
    with suppress(InputError):
        emit(f"{trace}Error: {printable(message)}\n", to_error=True)
    return status
