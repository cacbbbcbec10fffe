"""Reliability diagrams, with a histogram of the probabilities in a strip below."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clfeval.charts.records import (
    GREY,
    Axis,
    Band,
    Bars,
    Chart,
    Colour,
    Dash,
    Line,
    Mark,
    Panel,
    Points,
    ReferenceLine,
    padded,
)
from clfeval.core.arrays import Array

HISTOGRAM_BINS = 50
# The strip's depth, as a share of the diagram's height.
_STRIP = 0.17
# With more curves than this, their intervals would hide one another.
_MOST_WITH_INTERVALS = 2


@dataclass(frozen=True)
class Reliability:
    """One curve. `weights` is its histogram: rows in equal bins from 0 to the end of the axis."""

    predicted: Array
    observed: Array
    label: str = ""
    colour: Colour = 0
    dash: Dash = "solid"
    low: Array | None = None
    high: Array | None = None
    weights: Array | None = None


def round_top(largest: float) -> float:
    """Where the axes end, so that a rare outcome's probabilities fill the chart."""
    if not 1e-300 < largest <= 0.5:
        return 1.0
    decade = 10.0 ** np.floor(np.log10(largest))
    return float(next(k * decade for k in (1, 2, 2.5, 5, 10) if k * decade >= largest))


def _marks(curve: Reliability, kind: str, intervals: bool) -> list[Mark]:
    x, y, low, high, colour = curve.predicted, curve.observed, curve.low, curve.high, curve.colour
    dots = len(x) <= (50 if kind == "bins" else 2)
    line = Line(x, y, curve.dash, 1.4, dots=dots, label=curve.label, colour=colour)
    if not intervals or low is None or high is None or np.isnan(low).all():
        return [line]
    if kind == "bins":
        return [Points(x, y, low, high, size=0, colour=colour, role="band"), line]
    return [Band(x, low, high, colour=colour, role="band"), line]


def calibration_chart(
    curves: Sequence[Reliability],
    title: str = "Calibration",
    kind: str = "bins",
    top: float = 1.0,
    labels: tuple[str, str] = ("Predicted probability", "Observed rate"),
) -> Chart:
    """`kind` is `bins` for points with bars, and anything else for a curve with a band."""
    few = len(curves) <= _MOST_WITH_INTERVALS
    marks = [mark for curve in curves for mark in _marks(curve, kind, few)]
    diagonal = np.array([0, top])
    marks.append(Line(diagonal, diagonal, "dashed", 1, label="Perfect", colour=GREY, role="chance"))
    histograms = [(curve, curve.weights) for curve in curves if curve.weights is not None]
    tallest = max((weights.max() for _, weights in histograms), default=0)
    base = -_STRIP * top
    for curve, weights in histograms:
        marks.append(
            Bars(
                np.linspace(0, top, len(weights) + 1),
                # Square roots keep the thin tails visible beside a tall peak.
                base * (1 - 0.8 * np.sqrt(weights / tallest)),
                base,
                filled=few,
                colour=curve.colour,
                role="histogram",
                details={"Rows": weights},
            )
        )
    x = Axis(labels[0], padded(0, top))
    y = Axis(labels[1], x.limits)
    if histograms:
        marks.append(ReferenceLine("y", base * 0.12, "solid", colour="#cccccc", role="guide"))
        ticks = {base * 0.6: "rows", **{top * k / 5: f"{top * k / 5:g}" for k in range(6)}}
        y = Axis(labels[1], (base, 1.02 * top), ticks)
    return Chart(title, [Panel(marks, x, y, corner="upper left")], height=290)
