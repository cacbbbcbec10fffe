"""Errors, and wording that suits both the library and the command."""

import math
import shlex
from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from numbers import Integral, Real
from typing import Any

# The command sets this, so that messages name flags in place of keywords.
in_command: ContextVar[bool] = ContextVar("in_command", default=False)

_FLAGS = {"classes": "class", "metrics": "metric", "grades": "grade"}
_FLAGS |= {"costs": "cost", "edges": "edge", "risks": "risk"}


class InputError(ValueError):
    """Input that cannot be evaluated. The message gives the cause and the remedy.

    It is a `ValueError`.

    Examples
    --------
    >>> from clfeval import InputError, evaluate
    >>> try:
    ...     evaluate(truth=["paid", "default"], score=[0.2, 0.7])
    ... except InputError as error:
    ...     print(error)
    truth has the labels 'default' and 'paid'. Say which is positive: positive='default' or
    positive='paid'
    """

    # Whether the message points at a row.
    located = False
    # Whether more rows than those of one batch might settle the matter.
    needs_all_rows = False


class NeedsRowsError(InputError):
    """A stored result was asked for something that only its rows could give."""


class UndefinedMetricWarning(UserWarning):
    """A function met a metric that has no value on this input, such as 0/0.

    It is a `UserWarning`. `evaluate` gives NaN with a note instead.

    Examples
    --------
    >>> import warnings
    >>> from clfeval import UndefinedMetricWarning, precision_score
    >>> with warnings.catch_warnings(action="ignore", category=UndefinedMetricWarning):
    ...     precision_score([0, 1], [0, 0])
    0.0
    """


def option(keyword: str, value: Any = None) -> str:
    """An option as this user would type it: `positive='bad'` or `--positive bad`."""
    if not in_command.get():
        return f"{keyword}=" + ("" if value is None else repr(value))
    flag = "--" + _FLAGS.get(keyword, keyword).replace("_", "-")
    if value is None or value is True:
        return flag
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{flag} {shlex.quote(str(each))}" for each in values)


def listing(values: Iterable[Any], most: int = 6) -> str:
    """Values in a sentence: `'a', 'b' and 3 more`."""
    every = list(values)
    words = [repr(v.item() if hasattr(v, "item") else v)[:60] for v in every[:most]]
    if len(every) > most:
        words.append(f"{len(every) - most:,} more")
    return " and ".join([", ".join(words[:-1]), words[-1]] if len(words) > 1 else words)


def plural(count: float, noun: str) -> str:
    """`1 row`, `2,000 rows`, `3 classes`."""
    ending = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,.0f} {noun}{ending}"


def suggestion(name: str, known: Sequence[str]) -> str:
    """`Did you mean 'score'?`, or else the choices."""
    from difflib import get_close_matches

    close = get_close_matches(name, known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"The choices are {listing(known, 12)}"


def check_choice(keyword: str, value: Any, choices: Sequence[Any]) -> None:
    """Refuse an option's value unless it is one of the choices."""
    if value not in choices:
        raise InputError(
            f"{option(keyword, value)} is not known. The choices are {listing(choices, 12)}"
        )


def check_number(
    keyword: str, value: Any, low: float, high: float = math.inf, *, whole: bool = False
) -> None:
    """Refuse an option's value unless it is a number within the bounds."""
    if not (isinstance(value, Integral if whole else Real) and low <= float(value) <= high):
        bounds = f"from {low} to {high}" if high < math.inf else f"of {low} or more"
        kind = "whole number" if whole else "number"
        raise InputError(f"{keyword}={value!r} is not allowed. Give a {kind} {bounds}")
