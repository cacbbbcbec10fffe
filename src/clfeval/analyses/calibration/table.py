"""Reliability tables and the comparison of recalibrations. These are methods of `Evaluation`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

import polars as pl

from clfeval.analyses.calibration.reliability import Clustered, Kind, Strategy, reliability
from clfeval.analyses.selection import Selection
from clfeval.core.errors import InputError, check_choice, option
from clfeval.evaluation.tables import labelled
from clfeval.inference.views import MemoryBackend, View, two_class_problem
from clfeval.metrics.registry import find_metric
from clfeval.summaries.fits.binned import check_bins

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

RECALIBRATION_METRICS = ("brier", "log_loss", "ece")


def calibration_view(chosen: Selection) -> View:
    if chosen.backend.schema.task == "multiclass" and chosen.class_ is None:
        if chosen.model.confidence:
            return View(chosen.number, None, "top", probabilities=True)
        any_class = chosen._replace(class_=0).view("a calibration table", probabilities=True)
        return any_class._replace(class_=None, pooling="top")
    return chosen.view("a calibration table", probabilities=True)


def reliability_table(
    ev: "Evaluation",
    chosen: Selection,
    kind: Kind = "bins",
    bins: int | None = None,
    strategy: Strategy = "uniform",
) -> pl.DataFrame:
    """One selection's `ev.calibration()` in Polars; top-label if multi-class with no class."""
    check_choice("kind", kind, get_args(Kind))
    check_choice("strategy", strategy, get_args(Strategy))
    bins = ev.settings.parameters.get("bins", 10) if bins is None else bins
    check_bins(bins)
    view, rows, intervals = calibration_view(chosen), chosen.backend.rows, ev.settings.intervals
    confidence, clustered = None if intervals.method == "none" else intervals.confidence, None
    if ev.schema.clusters is not None and confidence is not None:
        if rows is not None and rows.cluster is not None:
            scores, positive, *_ = two_class_problem(rows, view)
            clustered = Clustered(scores.values, positive, rows.weight, rows.cluster)
        if clustered is None or clustered.degrees_of_freedom < 2:
            confidence = None
    ranking = chosen.backend.ranking(view)
    table = labelled(chosen, reliability(ranking, kind, bins, strategy, confidence, clustered))
    return table if ev.schema.weighted else table.cast({"rows": pl.Int64, "positives": pl.Int64})


def calibration_table(
    ev: "Evaluation",
    kind: Kind = "bins",
    bins: int | None = None,
    strategy: Strategy = "uniform",
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
    per_class: bool = False,
) -> pl.DataFrame:
    """`ev.calibration()` in Polars."""
    every = ev.select_each(model, segment, class_)
    if ev.task == "multiclass" and class_ is None and not per_class:
        models = range(len(ev.models)) if model is None else [every[0].number]
        every = [every[0]._replace(number=number, class_=None) for number in models]
    usable = [each for each in every if each.model.has_confidence] or every[:1]
    return pl.concat([reliability_table(ev, each, kind, bins, strategy) for each in usable])


def calibration(
    self: "Evaluation",
    kind: Kind = "bins",
    *,
    bins: int | None = None,
    strategy: Strategy = "uniform",
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
    per_class: bool = False,
) -> Any:
    """The `observed` rate, with an interval, against the `predicted` probability.

    kind: `bins`; `isotonic`, a row per block of the best rising fit; or `smooth`, a curve.
    bins, strategy: how many bins, and whether equally wide (`uniform`) or full (`quantile`).

    Without `model`, the table holds every model that has probabilities. With several classes it
    sets the best class's probability against being right, unless `class_` or `per_class` is given.
    """
    return self.output(
        calibration_table(self, kind, bins, strategy, model, segment, class_, per_class)
    )


def stored_calibration(ev: "Evaluation") -> pl.DataFrame:
    """The JSON result's table: of all rows, where ECE is among the metrics."""
    wanted = any(each.name == "ece" for each in ev.figures.chosen)
    usable = any(each.has_confidence for each in ev.schema.models)
    return calibration_table(ev) if wanted and usable else pl.DataFrame()


def recalibration(
    self: "Evaluation",
    methods: Sequence[str] | str | None = None,
    *,
    model: str | None = None,
    segment: Any = None,
    folds: int = 5,
) -> "Evaluation":
    """Would recalibration help? An evaluation of the model and of each method, cross-fitted.

    Each row's probability comes from a calibrator fitted to the other folds, and clusters stay
    whole. `methods` are by default `platt`, `isotonic` and, where the scores allow it, `beta`.
    """
    from clfeval.recalibration.cross_fitting import cross_fitted

    chosen = self.select(model, segment)
    if chosen.model.kind is None:
        raise InputError(
            f"Recalibration needs scores, and model {chosen.model.name!r} has none. "
            f"Give {option('score')}"
        )
    names = [methods] if isinstance(methods, str) else methods
    rows = cross_fitted(
        chosen.rows("recalibration"), chosen.number, names, folds, self.settings.intervals.seed
    )
    metrics = [find_metric(name) for name in RECALIBRATION_METRICS]
    return type(self)(MemoryBackend(rows), replace(self.settings, metrics=metrics, baseline=0))
