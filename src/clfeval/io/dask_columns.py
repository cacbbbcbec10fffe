"""Dask series and arrays that were given in place of columns' names."""

import sys
from collections.abc import Mapping
from typing import Any

from clfeval.io.containers import library_of


def computed_together(*arguments: Any) -> list[Any]:
    """The arguments, with their Dask collections in memory.

    One at a time, each would run its frame's merge or sample again, and get other rows.
    """
    if "dask" not in sys.modules:
        return list(arguments)
    lazy = {place: value for place, value in enumerate(arguments) if _holds_dask(value)}
    computed = sys.modules["dask"].compute(lazy)[0] if lazy else {}
    return [computed.get(place, value) for place, value in enumerate(arguments)]


def _holds_dask(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(_holds_dask, value.values()))
    if isinstance(value, list | tuple) and value and getattr(value[0], "ndim", 0) > 0:
        return any(library_of(column) == "dask" for column in value)
    return library_of(value) == "dask"
