"""An evaluation's reliability diagram."""

from dataclasses import replace

import numpy as np
import polars as pl

from clfeval.analyses.calibration.reliability import Kind, Strategy
from clfeval.analyses.calibration.table import calibration_view, reliability_table
from clfeval.analyses.chart_subject import Classes, Models, choose, choose_scored, joined
from clfeval.analyses.context import Context
from clfeval.analyses.ranking.score_axis import linear_scale, score_scale
from clfeval.analyses.ranking.score_panels import histogram
from clfeval.analyses.selection import Segment
from clfeval.charts.calibration import HISTOGRAM_BINS, Reliability, calibration_chart, round_top
from clfeval.charts.records import Chart, dash_of

# Probabilities that all lie below this would fill too few of the equally wide bins.
_RARE = 0.3


def _reliability(table: pl.DataFrame, kind: Kind) -> Reliability:
    x, y, low, high = (table[name].to_numpy() for name in ("predicted", "observed", "low", "high"))
    if kind == "isotonic":
        x = table.select("score_from", "score_to").to_numpy().ravel()
        y, low, high = y.repeat(2), low.repeat(2), high.repeat(2)
    return Reliability(x, y, low=low, high=high)


def calibration(
    context: Context,
    kind: Kind = "bins",
    *,
    model: Models = None,
    segment: Segment | None = None,
    class_: Classes = None,
    bins: int | None = None,
    strategy: Strategy | None = None,
) -> Chart:
    """With classes that exclude each other, the best class's probability against being right."""
    best = context.task == "multiclass" and class_ is None
    if best:
        subject = choose(
            context, model, segment, None, lambda spec: spec.has_confidence, pooled=True
        )
    else:
        subject = choose_scored(context, model, segment, class_, probabilities=True)
    subject = subject.one_model_unless_few(model)
    every = subject.selections()
    views = list(map(calibration_view, every))
    rankings = [one.backend.ranking(view) for one, view in zip(every, views, strict=True)]
    largest = max(linear_scale(ranking).high for ranking in rankings)
    rare = largest < _RARE or all(score_scale(ranking).log for ranking in rankings)
    strategy = strategy or ("quantile" if rare else "uniform")
    curves = [
        _reliability(reliability_table(context, one, kind, bins, strategy), kind) for one in every
    ]
    reach = max(np.max((curve.predicted, curve.observed)) for curve in curves)
    # Equally full bins may all lie far below the largest probabilities.
    top = round_top(1.2 * reach if rare and kind == "bins" else max(largest, reach))
    edges = np.linspace(
        0, top, (HISTOGRAM_BINS if context.schema.rows > 1000 else HISTOGRAM_BINS // 2) + 1
    )
    has_ece = context.store.is_per_class(context.store.named("ece")[0]) == (
        every[0].class_ is not None
    )
    for place, (one, ranking) in enumerate(zip(every, rankings, strict=True)):
        ece = subject.headline(one, "ece", "ECE", len(subject.classes) == 1) if has_ece else ""
        k = one.number if len(subject.classes) == 1 else place
        label, weights = joined(subject.name(one), ece), np.add(*histogram(ranking, edges))
        curves[place] = replace(
            curves[place], label=label, colour=k, dash=dash_of(k), weights=weights
        )
    how = {"bins": "equally full bins" if strategy == "quantile" else ""}.get(kind, f"{kind} fit")
    labels = ("Predicted probability", "Observed rate")
    if best:
        labels = ("Probability of the best class", "Share that are right")
    return calibration_chart(curves, subject.title("Calibration", how), kind, top, labels)
