"""ROC, precision-recall, DET, gain and lift charts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from clfeval.analysis.curves import Points as Columns
from clfeval.base.arrays import Array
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
    Rule,
    padded,
    unit_axis,
)
from clfeval.charts.thinning import COLUMNS, UNIT_EDGES, thin_curve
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


def deviates(rates: Array) -> Array:
    """Rates on the normal scale of a DET chart. 0 and 1 lie far outside any view."""
    inside = np.clip(np.asarray(rates, float), 1e-15, 1 - 1e-15).tolist()
    return np.array([_NORMAL.inv_cdf(p) if p == p else p for p in inside])


def _line(x: Sequence[float], y: Sequence[float], role: str) -> Line:
    dash: Dash = "dashed" if role == "chance" else "dotted"
    label = role.capitalize()
    return Line(np.array(x), np.array(y), dash, 1.0, label=label, colour=GREY, role=role)


def _shared_prevalence(series: Sequence[Series]) -> float | None:
    rates = [each.prevalence for each in series if each.prevalence is not None]
    return rates[0] if rates and rates[0] > 0 and np.allclose(rates, rates[0]) else None


class Frame(NamedTuple):
    """What surrounds the curves."""

    x: Axis
    y: Axis
    guides: list[Mark]
    corner: str


def _roc(series: Sequence[Series]) -> Frame:
    guides: list[Mark] = [_line([0, 1], [0, 1], "chance"), _line([0, 0, 1], [0, 1, 1], "perfect")]
    x, y = "False positive rate (1 \u2212 specificity)", "True positive rate (recall)"
    return Frame(unit_axis(x), unit_axis(y), guides, "lower right")


def _precision_recall(series: Sequence[Series]) -> Frame:
    guides: list[Mark] = []
    if rate := _shared_prevalence(series):
        guides += [_line([0, 1], [rate, rate], "chance"), _line([0, 1, 1], [1, 1, rate], "perfect")]
    return Frame(unit_axis("Recall"), unit_axis("Precision"), guides, "best")


def _det(series: Sequence[Series]) -> Frame:
    inner = [np.minimum(each.x, each.y)[(each.x > 0) & (each.y > 0)] for each in series]
    least = np.concatenate([[0.01], *inner]).min()
    limits = _NORMAL.inv_cdf(max(least, 1e-4) * 0.7), _NORMAL.inv_cdf(0.993)
    rates = [rate for rate in _DET_TICKS if _NORMAL.inv_cdf(rate) > limits[0]]
    ticks = {_NORMAL.inv_cdf(rate): f"{100 * rate:g}%" for rate in rates}
    x, y = (Axis(f"False {side} rate", limits, ticks) for side in ("positive", "negative"))
    return Frame(x, y, [_line([-_FAR, _FAR], [_FAR, -_FAR], "chance")], "upper right")


_TAKEN = "Share of rows, best scores first"


def _gain(series: Sequence[Series]) -> Frame:
    guides: list[Mark] = [_line([0, 1], [0, 1], "chance")]
    if rate := _shared_prevalence(series):
        guides.append(_line([0, rate, 1], [0, 1, 1], "perfect"))
    return Frame(unit_axis(_TAKEN), unit_axis("Share of positives found"), guides, "lower right")


def _lift(series: Sequence[Series]) -> Frame:
    guides: list[Mark] = [Rule("y", 1.0, label="Chance", colour=GREY, role="chance")]
    top = np.nanmax(np.concatenate([[1.5], *(each.y for each in series)]))
    if rate := _shared_prevalence(series):
        shares = np.r_[0, np.geomspace(rate, 1, 80)]
        guides.append(_line(shares.tolist(), (1 / np.maximum(shares, rate)).tolist(), "perfect"))
    y = Axis("Lift over the base rate", padded(0, 1.03 * top))
    return Frame(unit_axis(_TAKEN), y, guides, "upper right")


class Kind(NamedTuple):
    """`x` and `y` name columns of `analysis.curves.curve`."""

    title: str
    x: str
    y: str
    frame: Callable[[Sequence[Series]], Frame]
    edges: Array = UNIT_EDGES


KINDS = {
    "roc": Kind("ROC curve", "fpr", "tpr", _roc),
    "precision_recall": Kind("Precision and recall", "recall", "precision", _precision_recall),
    "det": Kind("Detection error trade-off", "fpr", "fnr", _det, _DET_EDGES),
    "gain": Kind("Cumulative gain", "share_of_rows", "share_of_positives", _gain),
    "lift": Kind("Lift", "share_of_rows", "lift", _lift),
}


def traced(ranking: Ranking, kind: str) -> Columns:
    """The visible points of a ranking's curve."""
    own = KINDS[kind]
    wavy = [own.y] if kind in ("precision_recall", "lift") else []
    return thin_curve(ranking, kind, own.x, own.edges, wavy)


def _across_ties(kind: str, x: Array, y: Array) -> tuple[Array, Array]:
    """Add points within long steps, where sharing a tie pro rata does not draw a straight line."""
    grid = KINDS[kind].edges[1::3]
    if kind == "lift":
        x, y = np.r_[0, x], np.r_[y[:1], y]
    after = x.searchsorted(grid).clip(1, len(x) - 1)
    inside = (x[after - 1] < grid) & (grid < x[after]) & (y[after - 1] * x[after - 1] >= 0)
    inside &= np.diff(after, prepend=-1) * np.diff(after, append=-1) == 0
    grid, after = grid[inside], after[inside]
    between = np.interp(grid, x, x * y) / grid if kind == "lift" else np.interp(grid, x, y)
    return np.insert(x, after, grid), np.insert(y, after, between)


def heights(kind: str, x: Array, y: Array) -> Array:
    """A curve's height at each edge of the plot's columns, where thinning leaves it exact."""
    grid = KINDS[kind].edges
    if kind == "precision_recall":
        return np.asarray(y[x.searchsorted(grid, side="right").clip(max=x.argmax())])
    if kind == "lift":
        return np.r_[y[0], np.interp(grid[1:], np.r_[0, x], np.r_[0, x * y]) / grid[1:]]
    return np.asarray(np.interp(grid, x, y))


def macro_average(kind: str, each_heights: Sequence[Array]) -> tuple[Array, Array]:
    """The mean of several curves' `heights`, as a curve."""
    x, y = KINDS[kind].edges, np.mean(each_heights, axis=0)
    return (np.r_[0, x], np.r_[0, y]) if kind == "roc" else (x, y)


def curve_chart(
    kind: str, series: Sequence[Series], title: str | None = None, *, pro_rata: bool = True
) -> Chart:
    """Without `pro_rata`, the points are joined as they are given."""
    own, marks = KINDS[kind], list[Mark]()
    frame = own.frame(series)
    scale = deviates if kind == "det" else np.asarray
    for each in series:
        x, y = each.x, each.y
        if pro_rata and kind in ("det", "lift") and len(x) and not np.isnan(x + y).any():
            x, y = _across_ties(kind, x, y)
        details = {frame.x.label: x, frame.y.label: y} if kind == "det" else {}
        if each.thresholds is not None and len(x) == len(each.x):
            details["Threshold"] = each.thresholds
        marks.append(
            Line(
                scale(x),
                scale(y),
                each.dash,
                1.6 if len(series) < 6 or each.colour == INK else 1.1,
                "pre" if kind == "precision_recall" else None,
                label=each.label,
                colour=each.colour,
                details=details,
            )
        )
    marks += frame.guides
    for each in series:
        if each.point is not None:
            x, y = (scale(np.array([value])) for value in each.point)
            marks.append(Points(x, y, hollow=True, colour=each.colour, role="operating"))
    if any(each.point for each in series):
        marks.append(operating_key())
    panel = Panel(marks, frame.x, frame.y, corner=frame.corner)
    square = kind in ("roc", "det")
    return Chart(own.title if title is None else title, [panel], height=None if square else 220)


def operating_key() -> Points:
    """One entry in the legend for every curve's operating point."""
    nowhere = np.empty(0)
    return Points(nowhere, nowhere, hollow=True, label="Labels in use", colour=INK, role="key")
