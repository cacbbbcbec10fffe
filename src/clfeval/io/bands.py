"""Segments that are bands of a number, as in `age:30,45,60` or `age:quartile`."""

import math
from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context, Decimal
from itertools import pairwise

import numpy as np

from clfeval.core.arrays import Array, comparable, index_type
from clfeval.core.blockwise import gather, totals
from clfeval.io.labels import GAP, Labels

QUANTILES = {"quartile": 4, "quintile": 5, "decile": 10}


def parse_edges(text: str) -> list[float] | None:
    """The numbers in `30,45,60`, in order; None if it is anything else."""
    try:
        edges = {
            int(edge) if edge.lstrip(" -").isdigit() else float(edge) for edge in text.split(",")
        }
    except ValueError:
        return None
    return sorted(edges) if all(map(math.isfinite, edges)) else None


def band_names(edges: Sequence[float]) -> list[str]:
    """A band holds its lower edge."""
    shown = [str(edge).removesuffix(".0") for edge in edges]
    if not shown:
        return ["any value"]
    inner = (f"{low} to under {high}" for low, high in pairwise(shown))
    return [f"under {shown[0]}", *inner, f"{shown[-1]} or more"]


def band_codes(numbers: Array, edges: Sequence[float]) -> Array:
    """Each number's position among the `band_names`."""
    return np.asarray(comparable(edges, numbers.dtype).searchsorted(numbers, side="right"))


def into_bands(numbers: Array, edges: Sequence[float]) -> Labels:
    """Each number's band as a label. NaN is a gap."""
    names, codes = np.array(band_names(edges)), band_codes(numbers, edges)
    gaps = np.isnan(numbers)
    codes[gaps] = len(names)
    present = np.flatnonzero(totals(codes, len(codes), len(names) + 1)[:-1])
    present = present[names[present].argsort()]
    lookup = np.full(len(names) + 1, GAP, index_type(len(names)))
    lookup[present] = np.arange(len(present))
    return Labels(gather(lookup, codes), names[present], bool(gaps.any()))


def quantile_edges(values: Array, rows: Array, bands: int) -> list[float]:
    """Edges that part distinct, ascending values into equally full bands.

    Equal values go together to the band that holds their middle row.
    """
    band = ((rows.cumsum() - rows / 2) * bands // rows.sum()).astype(np.int64)
    starts = np.flatnonzero(np.diff(band)) + 1
    return [_round_edge(values[start - 1], values[start]) for start in starts]


def _round_edge(below: np.number, first: np.number) -> float:
    """The shortest number that parts a band's `first` value from the one `below` it."""
    if isinstance(first, np.integer):
        return int(first)
    exact = Decimal(str(first))
    edges = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(1, 22))
    return next((edge for edge in edges if comparable(edge, first.dtype) > below), float(first))
