"""Thresholds, edges and bands as users give them, and scores as users know them."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, option
from clfeval.core.schema import Schema
from clfeval.io.thresholds import threshold_number

MOST_BANDS = 10_000
MOST_TABLE_ROWS = 20_000_000


def read_cuts(values: Any, keyword: str, grades: list[str]) -> Array:
    """One or several numbers or grades as scores, in the order given."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    found = [threshold_number(each, grades, keyword) for each in (values if several else [values])]
    if not found:
        raise InputError(f"{option(keyword)} is empty. Give at least one value")
    if all(isinstance(cut, int) and 0 <= cut < 2**64 for cut in found) and max(found) >= 2**63:
        return np.array(found, np.uint64)  # NumPy would take a float for small and long together.
    cuts = np.array(found)
    return cuts if cuts.dtype.kind in "iuf" else cuts.astype(np.float64)


def read_bands(bands: Any, edges: Any, grades: list[str]) -> Array | None:
    """Check both ways to ask for bands. Returns the edges in ascending order, if there are any."""
    if not (isinstance(bands, Integral) and 1 <= int(bands) <= MOST_BANDS):
        raise InputError(
            f"{option('bands', bands)} is not a whole number from 1 to {MOST_BANDS:,}. Try 10, "
            f"or give the scores that part the bands in {option('edges')}"
        )
    if edges is None:
        return None
    found = np.unique(read_cuts(edges, "edges", grades))
    if len(found) >= MOST_BANDS:
        raise InputError(f"{option('edges')} makes over {MOST_BANDS:,} bands. Give fewer")
    return found


def check_table_size(tables: int, bands: int) -> None:
    """Refuse more bands than a table can usefully hold."""
    if tables * bands > MOST_TABLE_ROWS:
        raise InputError(
            f"These models, segments, classes and bands make {tables * bands:,} rows; the limit "
            f"is {MOST_TABLE_ROWS:,}. Choose fewer with {option('bands')} or {option('by')}"
        )


def shown_scores(scores: Array, schema: Schema) -> pl.Series:
    """Scores as a column; grades by name."""
    if schema.grades:
        return pl.Series(schema.grades).gather(scores.astype(np.int64))
    narrow = scores.dtype.kind == "f" and scores.itemsize != 4
    return pl.Series(scores.astype(np.float64, copy=False) if narrow else scores)


def sizes(weights: Array, schema: Schema) -> Array:
    """Numbers of rows as integers; summed sampling weights as they are."""
    return weights if schema.weighted else weights.astype(np.int64)


def with_segments(table: pl.DataFrame, schema: Schema, codes: Array) -> pl.DataFrame:
    """The table with each row's segment named."""
    return table.with_columns(segment=pl.Series(schema.segments).gather(codes))


def stacked(tables: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """One under another, even if models differ in their scores' type or their metrics."""
    return pl.concat(tables, how="diagonal_relaxed")
