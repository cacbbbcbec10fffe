"""ROC, precision-recall, DET, gain and lift charts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from clfeval.analyses.ranking.points import rates
from clfeval.analyses.ranking.thinning import COLUMNS, UNIT_EDGES, thin_curve
from clfeval.charts.records import (
    GREY,
    INK,
    Axis,
    Chart,
    Colour,
    Dash,
    Line,
    Mark,
    Panel,
    Points,
    ReferenceLine,
    log_axis,
    padded,
    unit_axis,
)
from clfeval.core.arrays import Array
from clfeval.summaries.counts import Counts
from clfeval.summaries.ranking import Ranking

_NORMAL = NormalDist()
# A DET curve is drawn out to this many standard deviations, rates of about 1e-9.
_FAR = 6.0
_DET_EDGES = np.array([_NORMAL.cdf(z) for z in np.linspace(-_FAR, _FAR, 3 * COLUMNS)])
_DET_TICKS = (1e-5, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99)


@dataclass(frozen=True)
class Series:
    """One curve, strictest threshold first. `point` is where the threshold in use lies on it."""

    x: Array
    y: Array
    label: str = ""
    colour: Colour = 0
    dash: Dash = "solid"
    thresholds: Array | None = None
    point: tuple[float, float] | None = None
    prevalence: float | None = None

    @property
    def is_defined(self) -> bool:
        return bool(len(self.x)) and not np.isnan(self.x + self.y).any()


def deviates(shares: Array) -> Array:
    """Rates on the normal scale of a DET chart. 0 and 1 lie far outside any view."""
    inside = np.clip(np.asarray(shares, float), 1e-15, 1 - 1e-15).tolist()
    return np.array([_NORMAL.inv_cdf(p) if p == p else p for p in inside])


def guide(x: Sequence[float], y: Sequence[float], role: str) -> Line:
    dash: Dash = "dashed" if role == "chance" else "dotted"
    label = role.capitalize()
    return Line(np.array(x), np.array(y), dash, 1.0, label=label, colour=GREY, role=role)


def _shared_prevalence(series: Sequence[Series]) -> float | None:
    known = [curve.prevalence for curve in series if curve.prevalence is not None]
    return known[0] if known and known[0] > 0 and np.allclose(known, known[0], atol=0) else None


class Backdrop(NamedTuple):
    """The axes, guide lines and legend corner of one kind of chart."""

    x: Axis
    y: Axis
    guides: list[Mark]
    corner: str


def _roc(series: Sequence[Series]) -> Backdrop:
    guides: list[Mark] = [guide([0, 1], [0, 1], "chance"), guide([0, 0, 1], [0, 1, 1], "perfect")]
    x, y = "False positive rate (1 \u2212 specificity)", "True positive rate (recall)"
    return Backdrop(unit_axis(x), unit_axis(y), guides, "lower right")


def _precision_recall(series: Sequence[Series]) -> Backdrop:
    guides: list[Mark] = []
    if rate := _shared_prevalence(series):
        guides += [guide([0, 1], [rate, rate], "chance"), guide([0, 1, 1], [1, 1, rate], "perfect")]
    return Backdrop(unit_axis("Recall"), unit_axis("Precision"), guides, "best")


def _det(series: Sequence[Series]) -> Backdrop:
    inner = [np.minimum(curve.x, curve.y)[(curve.x > 0) & (curve.y > 0)] for curve in series]
    least = np.concatenate([[0.01], *inner]).min()
    limits = _NORMAL.inv_cdf(max(least, 1e-4) * 0.7), _NORMAL.inv_cdf(0.993)
    named = [rate for rate in _DET_TICKS if _NORMAL.inv_cdf(rate) > limits[0]]
    ticks = {_NORMAL.inv_cdf(rate): f"{100 * rate:g}%" for rate in named}
    x, y = (Axis(f"False {side} rate", limits, ticks) for side in ("positive", "negative"))
    return Backdrop(x, y, [guide([-_FAR, _FAR], [_FAR, -_FAR], "chance")], "upper right")


_DEPTH = "Share of rows, likeliest positives first"
_MOST_LINEAR_LIFT = 30


def _gain(series: Sequence[Series]) -> Backdrop:
    guides: list[Mark] = [guide([0, 1], [0, 1], "chance")]
    if rate := _shared_prevalence(series):
        guides.append(guide([0, rate, 1], [0, 1, 1], "perfect"))
    return Backdrop(unit_axis(_DEPTH), unit_axis("Share of positives found"), guides, "lower right")


def _lift(series: Sequence[Series]) -> Backdrop:
    guides: list[Mark] = [ReferenceLine("y", 1.0, label="Chance", colour=GREY, role="chance")]
    top = np.nanmax(np.concatenate([[1.5], *(curve.y for curve in series)]))
    if rate := _shared_prevalence(series):
        shares = np.r_[0, np.geomspace(rate, 1, 80)]
        guides.append(guide(shares.tolist(), (1 / np.maximum(shares, rate)).tolist(), "perfect"))
    y = Axis("Lift over the base rate", padded(0, 1.03 * top))
    if top > _MOST_LINEAR_LIFT:
        y = log_axis("Lift over the base rate (log scale)", 0.5, top)
    return Backdrop(unit_axis(_DEPTH), y, guides, "upper right")


class Kind(NamedTuple):
    """`x` and `y` name columns of `points.curve`."""

    title: str
    x: str
    y: str
    backdrop: Callable[[Sequence[Series]], Backdrop]
    edges: Array = UNIT_EDGES


KINDS = {
    "roc": Kind("ROC curve", "fpr", "tpr", _roc),
    "precision_recall": Kind("Precision and recall", "recall", "precision", _precision_recall),
    "det": Kind("Detection error trade-off", "fpr", "fnr", _det, _DET_EDGES),
    "gain": Kind("Cumulative gain", "share_of_rows", "share_of_positives", _gain),
    "lift": Kind("Lift", "share_of_rows", "lift", _lift),
}


def series_of(kind: str, ranking: Ranking, counts: Counts | None = None) -> Series:
    """The visible points of a ranking's curve. `counts` holds one table: the operating point."""
    spec, point = KINDS[kind], None
    wavy = [spec.y] if kind in ("precision_recall", "lift") else []
    points = thin_curve(ranking, kind, spec.x, spec.edges, wavy)
    if counts is not None and counts.flagged[0] > 0:
        operating = rates(ranking, kind, counts)
        point = float(operating[spec.x][-1]), float(operating[spec.y][-1])
    prevalence = float(ranking.positives / ranking.total)
    x, y = points[spec.x], points[spec.y]
    return Series(x, y, thresholds=points["threshold"], point=point, prevalence=prevalence)


def _across_ties(kind: str, x: Array, y: Array) -> tuple[Array, Array]:
    """Add points inside long ties, since splitting a tie pro rata gives a curve on this scale."""
    grid = KINDS[kind].edges[1::3]
    if kind == "lift":
        x, y = np.r_[0, x], np.r_[y[:1], y]
    after = x.searchsorted(grid).clip(1, len(x) - 1)
    inside = (x[after - 1] < grid) & (grid < x[after])
    inside &= np.diff(after, prepend=-1) * np.diff(after, append=-1) == 0
    grid, after = grid[inside], after[inside]
    between = np.interp(grid, x, x * y) / grid if kind == "lift" else np.interp(grid, x, y)
    return np.insert(x, after, grid), np.insert(y, after, between)


def heights(kind: str, x: Array, y: Array) -> Array:
    """A curve's height at each edge of the plot's columns, where thinning leaves it exact."""
    grid = KINDS[kind].edges
    if kind == "precision_recall":
        return np.asarray(y[x.searchsorted(grid).clip(np.argmax(x > 0), x.argmax())])
    if kind == "lift":
        return np.append(y[0], np.interp(grid[1:], np.r_[0, x], np.r_[0, x * y]) / grid[1:])
    return np.asarray(np.interp(grid, x, y))


def macro_average(kind: str, series: Sequence[Series]) -> Series:
    """The mean height of those curves that are defined."""
    x = KINDS[kind].edges
    y = np.mean([heights(kind, s.x, s.y) for s in series if s.is_defined] or [x * np.nan], axis=0)
    return Series(np.r_[0, x], np.r_[0, y]) if kind == "roc" else Series(x, y)


def curve_chart(
    kind: str, series: Sequence[Series], title: str | None = None, *, pro_rata: bool = True
) -> Chart:
    """Without `pro_rata`, the points are joined as they are given."""
    spec, marks = KINDS[kind], list[Mark]()
    backdrop = spec.backdrop(series)
    scale = deviates if kind == "det" else np.asarray
    for curve in series:
        x, y = curve.x, curve.y
        if pro_rata and kind in ("det", "lift") and curve.is_defined:
            x, y = _across_ties(kind, x, y)
        details = {backdrop.x.label: x, backdrop.y.label: y} if kind == "det" else {}
        if curve.thresholds is not None and len(x) == len(curve.x):
            details["Threshold"] = curve.thresholds
        # Each precision holds back to the recall before it, so that the area is AP.
        step: Literal["pre", "post"] | None = None
        if kind == "precision_recall":
            step = "post" if len(x) and x[0] > x[-1] else "pre"
        width = 1.6 if len(series) < 6 or curve.colour == INK else 1.1
        x, y, label, colour = scale(x), scale(y), curve.label, curve.colour
        line = Line(x, y, curve.dash, width, step, label=label, colour=colour, details=details)
        marks.append(line)
    marks += backdrop.guides
    for curve in series:
        if curve.point is not None:
            x, y = (scale(np.array([value])) for value in curve.point)
            marks.append(Points(x, y, hollow=True, colour=curve.colour, role="operating"))
    if any(curve.point for curve in series):
        marks.append(operating_key())
    panel = Panel(marks, backdrop.x, backdrop.y, corner=backdrop.corner)
    square = kind in ("roc", "det")
    return Chart(spec.title if title is None else title, [panel], height=None if square else 220)


def operating_key() -> Points:
    """One entry in the legend for every curve's operating point."""
    nowhere = np.empty(0)
    return Points(nowhere, nowhere, hollow=True, label="Operating point", colour=INK, role="key")
