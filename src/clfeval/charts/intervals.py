"""Points with intervals, one row for each segment or model."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

import numpy as np

from clfeval.charts.records import Axis, Chart, Mark, Panel, Points, ReferenceLine, Shape, padded
from clfeval.core.arrays import Array

_SHAPES: tuple[Shape, ...] = get_args(Shape)


class IntervalSeries(NamedTuple):
    """A value and its interval for each row of the panel."""

    value: Array
    low: Array
    high: Array
    label: str = ""
    colour: int = 0


def interval_panel(
    rows: Sequence[str],
    series: Sequence[IntervalSeries],
    rules: Sequence[ReferenceLine],
    label: str,
    title: str = "",
) -> Panel:
    """Within a row, the series lie one below the other."""
    marks: list[Mark] = []
    for k, (value, low, high, name, colour) in enumerate(series):
        y = np.arange(len(rows)) + 0.7 * (k - (len(series) - 1) / 2) / len(series)
        shape, details = _SHAPES[colour % len(_SHAPES)], {"": list(rows)}
        marks.append(
            Points(
                value, y, low, high, "x", shape, size=5, label=name, colour=colour, details=details
            )
        )
    xs = np.concatenate([[rule.at for rule in rules], *(np.ravel(ends[:3]) for ends in series)])
    finite = xs[np.isfinite(xs)]
    x = Axis(label, padded(finite.min(), finite.max(), 0.06) if len(finite) else (0, 1))
    ticks = {float(k): name for k, name in enumerate(rows)}
    return Panel([*marks, *rules], x, Axis("", (len(rows) - 0.5, -0.5), ticks), title)


def interval_chart(title: str, panels: Sequence[Panel]) -> Chart:
    rows, series = len(panels[0].y.ticks or ()), len(panels[0].find("data"))
    height = max(rows * (8.0 + 6 * series), 90.0 if len(panels) == 1 else 26.0)
    return Chart(title, panels, 1, height, least_width=170)
