"""Thresholds, edges and bands as users give them, and scores as users know them."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TypeAlias

import numpy as np
import polars as pl

from clfeval.analyses.bins import Bands, cut_into_bands
from clfeval.analyses.selection import Selection
from clfeval.analyses.tables import Record
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, in_command, option
from clfeval.core.formatting import format_score
from clfeval.core.schema import ModelSpec
from clfeval.io.request import check_model_names, for_model
from clfeval.io.thresholds import check_probability_threshold, threshold_number

# Numbers or grades. Models on different scales each get their own, in a dict.
ScoreValues: TypeAlias = float | str | Iterable[float | str]
Cuts: TypeAlias = ScoreValues | Mapping[str, ScoreValues]

MOST_BANDS = 10_000
MOST_TABLE_ROWS = 20_000_000


def read_cuts(values: ScoreValues, keyword: str, grades: Sequence[str] = ()) -> Array:
    """One or several numbers or grades as scores, in the order given."""
    numbers = [threshold_number(value, grades, keyword) for value in _listed(values)]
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


def checked_cuts(given: Cuts | None, keyword: str, selections: Sequence[Selection]) -> Cuts | None:
    """Refuse values that belong to another scale. Returns them in a form that can be read again."""
    if given is None:
        return None
    by_model = {chosen.model.name: chosen for chosen in selections if chosen.model.has_scores}
    if isinstance(given, Mapping):
        given = {name: _listed(values) for name, values in given.items() if values is not None}
    else:
        given = _listed(given)
        if len(by_model) > 1:
            _check_shared(given, keyword, list(by_model.values()))
    for name, chosen in by_model.items():
        cuts = model_cuts(given, keyword, chosen)
        if cuts is None or chosen.model.kind != "probability":
            continue
        # Beside values within 0 to 1, one past the end only closes the list.
        if not ((cuts > 0) & (cuts < 1)).any():
            whole_scores = _extremes(chosen).dtype.kind != "f"
            check_probability_threshold(cuts.tolist(), name, whole_scores, keyword)
    return given


def _listed(values: ScoreValues) -> list[float | str]:
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )


def _extremes(chosen: Selection) -> Array:
    """A model's least and greatest score."""
    band = cut_into_bands(chosen.ranking("a table"), 1, None)
    return np.sort(np.concatenate([band.best, band.worst]))


def _check_shared(values: ScoreValues, keyword: str, models: Sequence[Selection]) -> None:
    """Refuse one set of values for models that are plainly on different scales."""

    def refusal(chosen: Selection) -> InputError:
        first = next(iter(_listed(values)), 0)
        example = (
            option(keyword, f"MODEL={first}")
            if in_command.get()
            else f"{keyword}={{MODEL: [{first!r}]}}"
        )
        return InputError(
            f"{option(keyword)} is for every model, but the scores of {chosen.model.name!r} are on "
            f"another scale than some of the others. Give values for each model by name, "
            f"as in {example}"
        )

    graded = [chosen for chosen in models if chosen.model.grades]
    if graded:
        if len(graded) < len(models):
            raise refusal(graded[0])
        return
    unbounded = [chosen for chosen in models if chosen.model.kind != "probability"]
    cuts, ranges = read_cuts(values, keyword), [_extremes(chosen) for chosen in unbounded]
    beside_probabilities = len(unbounded) < len(models)
    for chosen, (low, high) in zip(unbounded, ranges, strict=True):
        if beside_probabilities:
            fits = ((low <= cuts) & (cuts <= high)).any() and cuts.min() >= 0 and cuts.max() <= 1
        else:
            fits = all(low <= other_high and other_low <= high for other_low, other_high in ranges)
        if not fits:
            raise refusal(chosen)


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
