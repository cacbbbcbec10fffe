"""Dask series and arrays that were given in place of columns' names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from clfeval.inputs.containers import library_of
from clfeval.inputs.request import Request


def computed_together(request: Request) -> Request:
    """The request with its Dask collections in memory.

    One at a time, each would run its frame's merge or sample again, and get other rows.
    """
    lazy = {keyword: value for keyword, value in vars(request).items() if _holds_dask(value)}
    if not lazy:
        return request
    import dask

    (computed,) = dask.compute(lazy)
    return replace(request, **computed)


def _holds_dask(value: Any) -> bool:
    if isinstance(value, Mapping):
        return any(map(_holds_dask, value.values()))
    if isinstance(value, list | tuple) and value and getattr(value[0], "ndim", 0) > 0:
        return any(library_of(column) == "dask" for column in value)
    return library_of(value) == "dask"
