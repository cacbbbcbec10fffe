"""Gains tables and the back-test of rating grades. These are methods of `Evaluation`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from clfeval.analyses import backtest as tests
from clfeval.analyses.bins import Bands, cut_into_bands, distinct_scores, thresholds_missed
from clfeval.analyses.gains import gains as gain_columns
from clfeval.analyses.selection import Selection
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, option
from clfeval.core.schema import Schema
from clfeval.evaluation.cuts import (
    check_table_size,
    read_bands,
    shown_scores,
    sizes,
    stacked,
    with_segments,
)
from clfeval.evaluation.decisions import with_probabilities
from clfeval.evaluation.tables import labelled
from clfeval.inference.intervals import FEW_CLUSTERS
from clfeval.inference.views import View, two_class_problem

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

# Up to this many distinct probabilities are taken to be a rating scale.
MOST_GRADES = 50


def score_range(bands: Bands, schema: Schema) -> dict[str, pl.Series]:
    """The least and greatest score in each band."""
    low, high = (bands.best, bands.worst) if schema.lower else (bands.worst, bands.best)
    return {"min_score": shown_scores(low, schema), "max_score": shown_scores(high, schema)}


def gains_table(
    selections: Sequence[Selection], bands: int = 10, edges: Any = None, by_segment: bool = False
) -> pl.DataFrame:
    """`ev.gains()` in Polars."""
    schema, tables = selections[0].backend.schema, []
    cuts = read_bands(bands, edges, schema.grades)
    splits = (False, True) if by_segment and schema.segments else (False,)
    check_table_size(
        len(selections) * (1 + by_segment * len(schema.segments)),
        bands if cuts is None else len(cuts) + 1,
    )
    for chosen in selections:
        for split in splits:
            ranking = chosen.backend.ranking(chosen.view("a gains table"), split)
            found = cut_into_bands(ranking, bands, cuts)
            columns = gain_columns(found)
            columns |= {k: sizes(columns[k], schema) for k in ("rows", "positives", "negatives")}
            leading = {"band": found.band.astype(np.int64) + 1, **score_range(found, schema)}
            table = labelled(chosen, leading | columns)
            tables.append(with_segments(table, schema, found.segment) if split else table)
    return stacked(tables)


def usual_gains(ev: "Evaluation") -> dict[str, pl.DataFrame]:
    """The deciles of all rows, which a binary task's result holds unless told otherwise."""
    scored = any(model.kind for model in ev.schema.models)
    unasked = ev.task == "binary" and ev.settings.metrics is None and "gains" not in ev.extras
    return {"gains": gains_table(ev.select_each())} if scored and unasked else {}


def gains(
    self: "Evaluation",
    bands: int = 10,
    *,
    edges: Any = None,
    by_segment: bool = False,
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
) -> Any:
    """A row for each band of scores, riskiest first. Tied scores stay in one band.

    bands: how many equally full bands.
    edges: thresholds that part the bands, in place of that.
    by_segment: also give each segment's own table.
    """
    if by_segment and not self.segments:
        raise InputError(f"There are no segments. They come from {option('by')}")
    selections = self.select_each(model, segment, class_)
    return self.output(gains_table(selections, bands, edges, by_segment))


def _grade_of_rows(
    chosen: Selection, view: View, grades: Bands, split: bool
) -> tuple[Array, Array]:
    """Whether each row is positive, and its entry in `grades`."""
    rows = chosen.rows("a back-test of clustered rows")
    scores, positive, *_ = two_class_problem(rows, view)
    if split and rows.segment is not None:
        return positive, grades.segment.searchsorted(rows.segment)
    return positive, thresholds_missed(scores.values, grades.worst[::-1], lower=False)


def _tested(
    chosen: Selection, view: View, grades: Bands, names: pl.Series, split: bool = False
) -> pl.DataFrame:
    schema, size = chosen.backend.schema, tests.effective_rows(grades)
    note = np.full(len(size), None)
    if schema.clusters is not None:
        positive, grade = _grade_of_rows(chosen, view, grades, split)
        effect, clusters = tests.cluster_effects(chosen.rows("it"), positive, grade, grades)
        size = np.where(clusters < 3, np.nan, size / effect)
        note[clusters < FEW_CLUSTERS] = f"Rough test: fewer than {FEW_CLUSTERS} clusters"
        note[clusters < 3] = "No test: fewer than 3 clusters"
    jeffreys, binomial = tests.p_values(grades, size)
    columns = {
        "grade": names,
        **score_range(grades, schema),
        "rows": sizes(grades.weight, schema),
        "defaults": sizes(grades.pos, schema),
        "default_rate": grades.pos / grades.weight,
        "mean_probability": tests.mean_probability(grades),
        "effective_rows": size,
        "jeffreys_p": jeffreys,
        "binomial_p": np.where(np.isnan(size), np.nan, binomial),
        "note": pl.Series(note.tolist(), dtype=pl.String),
    }
    return labelled(chosen, columns)


def backtest_table(
    selections: Sequence[Selection], bands: int | None = None, edges: Any = None
) -> pl.DataFrame:
    """`ev.backtest()` in Polars."""
    schema, tables = selections[0].backend.schema, []
    cuts = read_bands(10 if bands is None else bands, edges, [])
    if cuts is not None and (cuts[0] < 0 or cuts[-1] > 1):
        raise InputError(f"A back-test's {option('edges')} are probabilities. Write 5% as 0.05")
    split = bands is None and cuts is None and bool(schema.segments)
    for chosen in selections:
        view = chosen.view("a back-test", probabilities=True)
        ranking = chosen.backend.ranking(view, split)
        if split:
            grades = cut_into_bands(ranking, 1, expected=True)
            names = pl.Series(schema.segments).gather(grades.segment)
        else:
            usual = MOST_GRADES if distinct_scores(ranking) <= MOST_GRADES else 10
            grades = cut_into_bands(ranking, bands or usual, cuts, expected=True)
            names = pl.Series(grades.band + 1).cast(pl.String)
        zero = np.zeros(1, np.intp)
        ends = grades.best.max(keepdims=True), grades.worst.min(keepdims=True)
        whole = Bands(zero, zero, *ends, *(each.sum(keepdims=True) for each in grades[4:]))
        tables.append(_tested(chosen, view, grades, names, split))
        tables.append(_tested(chosen, view, whole, pl.Series([None], dtype=pl.String)))
    return stacked(tables)


def backtest(
    self: "Evaluation",
    bands: int | None = None,
    *,
    edges: Any = None,
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
) -> Any:
    """For each rating grade, then all together: are there more defaults than predicted?

    The grades are `bands` or `edges` of the probabilities, as in `gains`. Without those they
    are the segments, or else the distinct probabilities if there are at most 50, or else deciles.
    """
    selections = with_probabilities(self.select_each(model, segment, class_))
    return self.output(backtest_table(selections, bands, edges))
