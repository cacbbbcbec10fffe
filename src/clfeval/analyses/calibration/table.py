"""The table of `ev.calibration()`."""

from collections.abc import Sequence
from typing import get_args

import polars as pl

from clfeval.analyses.calibration.reliability import Clustered, Kind, Strategy, reliability
from clfeval.analyses.context import Context
from clfeval.analyses.selection import Label, Segment, Selection, with_probabilities
from clfeval.analyses.tables import labelled
from clfeval.core.errors import check_choice
from clfeval.inference.views import View, two_class_problem
from clfeval.summaries.fits.binned import check_bins


def calibration_view(chosen: Selection) -> View:
    if chosen.backend.schema.task == "multiclass" and chosen.class_ is None:
        if chosen.model.confidence:
            return View(chosen.number, None, "top", probabilities=True)
        any_class = chosen._replace(class_=0).view("a calibration table", probabilities=True)
        return any_class._replace(class_=None, pooling="top")
    return chosen.view("a calibration table", probabilities=True)


def reliability_table(
    context: Context,
    chosen: Selection,
    kind: Kind = "bins",
    bins: int | None = None,
    strategy: Strategy = "uniform",
) -> pl.DataFrame:
    """One selection's table; of the top label if it is multi-class and has no class."""
    check_choice("kind", kind, get_args(Kind))
    check_choice("strategy", strategy, get_args(Strategy))
    bins = int(context.settings.parameters.get("bins", 10)) if bins is None else bins
    check_bins(bins)
    view, local = calibration_view(chosen), chosen.backend.local
    confidence, clustered = context.settings.intervals.level, None
    if confidence is not None and local is not None and local.rows.cluster is not None:
        scores, positive, *_ = two_class_problem(local.rows, view)
        clustered = Clustered(scores.values, positive, local.rows.weight, local.rows.cluster)
        if clustered.degrees_of_freedom < 2:
            confidence = None
    ranking = chosen.backend.ranking(view)
    table = labelled(chosen, reliability(ranking, kind, bins, strategy, confidence, clustered))
    return (
        table if context.schema.weighted else table.cast({"rows": pl.Int64, "positives": pl.Int64})
    )


def calibration_subjects(
    context: Context,
    model: str | None = None,
    segment: Segment | None = None,
    class_: Label | None = None,
    per_class: bool = False,
) -> Sequence[Selection]:
    """Every model that has probabilities: its top label, or else each of its classes."""
    if context.task != "multiclass" or class_ is not None or per_class:
        return with_probabilities(context.select_each(model, segment, class_))
    one = context.select(model, segment)
    every = [one._replace(number=k) for k in context.models] if model is None else [one]
    return [chosen for chosen in every if chosen.model.has_confidence] or every
