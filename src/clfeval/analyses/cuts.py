"""Thresholds, edges and bands as users give them, and scores as users know them."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TypeAlias

import numpy as np
import polars as pl

from clfeval.analyses.bins import Bands
from clfeval.analyses.selection import Selection
from clfeval.analyses.tables import Record
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, option
from clfeval.core.formatting import format_score
from clfeval.core.schema import ModelSpec
from clfeval.io.request import check_model_names, for_model
from clfeval.io.thresholds import threshold_number

# Numbers or grades. Models on different scales each get their own, in a dict.
ScoreValues: TypeAlias = float | str | Iterable[float | str]
Cuts: TypeAlias = ScoreValues | Mapping[str, ScoreValues]

MOST_BANDS = 10_000
MOST_TABLE_ROWS = 20_000_000


def read_cuts(values: object, keyword: str, grades: Sequence[str] = ()) -> Array:
    """One or several numbers or grades as scores, in the order given."""
    given = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    numbers = [threshold_number(value, grades, keyword) for value in given]
    if not numbers:
        raise InputError(f"{option(keyword)} is empty. Give at least one value")
    if all(isinstance(cut, int) and 0 <= cut < 2**64 for cut in numbers) and max(numbers) >= 2**63:
        return np.array(numbers, np.uint64)  # NumPy would take a float for small and long together.
    cuts = np.array(numbers)
    return cuts if cuts.dtype.kind in "iuf" else cuts.astype(np.float64)


def model_cuts(given: Cuts | None, keyword: str, chosen: Selection) -> Array | None:
    """Those for one model, on its own scale."""
    check_model_names(keyword, given, chosen.backend.schema.model_names)
    values = for_model(given, chosen.model.name)
    return None if values is None else read_cuts(values, keyword, chosen.model.grades)


def check_bands(bands: object) -> None:
    if not (isinstance(bands, Integral) and 1 <= int(bands) <= MOST_BANDS):
        raise InputError(
            f"{option('bands', bands)} is not a whole number from 1 to {MOST_BANDS:,}. Try 10, "
            f"or give the scores that part the bands in {option('edges')}"
        )


def read_edges(bands: int, edges: Cuts | None, chosen: Selection, tables: int = 1) -> Array | None:
    """Check both ways to ask for bands, in so many tables. Returns any edges, ascending."""
    check_bands(bands)
    if (cuts := model_cuts(edges, "edges", chosen)) is not None:
        cuts = np.unique(cuts)
        if (bands := len(cuts) + 1) > MOST_BANDS:
            raise InputError(f"{option('edges')} makes over {MOST_BANDS:,} bands. Give fewer")
    if tables * bands > MOST_TABLE_ROWS:
        raise InputError(
            f"These models, segments, classes and bands make {tables * bands:,} rows; the limit "
            f"is {MOST_TABLE_ROWS:,}. Choose fewer with {option('bands')} or {option('by')}"
        )
    return cuts


def shown_scores(scores: Array, model: ModelSpec) -> pl.Series:
    """Scores as a column; grades by name."""
    if model.grades:
        return pl.Series(model.grades).gather(scores.astype(np.int64))
    narrow = scores.dtype.kind == "f" and scores.itemsize != 4
    return pl.Series(scores.astype(np.float64, copy=False) if narrow else scores)


def score_range(bands: Bands, model: ModelSpec) -> dict[str, pl.Series]:
    """The least and greatest score in each band."""
    low, high = (bands.best, bands.worst) if model.lower else (bands.worst, bands.best)
    return {"min_score": shown_scores(low, model), "max_score": shown_scores(high, model)}


def format_range(row: Record) -> str:
    low, high = (
        format_score(row.get(f"{end}_grade") or row[f"{end}_score"]) for end in ("min", "max")
    )
    return low if low == high else f"{low} to {high}"
