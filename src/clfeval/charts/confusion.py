"""Confusion matrices."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfeval.charts.layout import shown, text_width
from clfeval.charts.records import Axis, Chart, Heatmap, Panel
from clfeval.core.arrays import Array, ratio

# The smallest text in a cell, in points.
_LEAST_FONT = 7.5


class Matrix(NamedTuple):
    """Counts with the truth on the rows."""

    counts: Array
    classes: Sequence[str]
    title: str = ""


def shares(counts: Array, normalize: str) -> Array:
    axis = {"true": 1, "pred": 0, "all": None}[normalize]
    return np.asarray(ratio(counts, counts.sum(axis=axis, keepdims=True)))


def count_text(value: float) -> str:
    """A number of rows or their weight, in a few characters."""
    return f"{value:,.0f}" if value >= 100 or value % 1 == 0 else f"{value:.3g}"


def share_text(share: float, digits: int) -> str:
    """A percentage that reads 0% or 100% only if it is exactly that."""
    step = 10.0 ** -(digits + 2)
    if np.isnan(share):
        return "n/a"
    if share in (0, 1):
        return f"{share:.0%}"
    if step / 2 < share < 1 - step / 2:
        return f"{share:.{digits}%}"
    return f"<{step:.{digits}%}" if share < 0.5 else f">{1 - step:.{digits}%}"


def matrix_panel(
    heatmap: Heatmap, true: Sequence[object], predicted: Sequence[object], title: str = ""
) -> Panel:
    across, down = (
        {float(k): shown(name, 32) for k, name in enumerate(names)} for names in (predicted, true)
    )
    x = Axis("Predicted label", (-0.5, len(across) - 0.5), across, grid=False)
    y = Axis("True label", (len(down) - 0.5, -0.5), down, grid=False)
    return Panel([heatmap], x, y, title)


def matrix_chart(title: str, panels: Sequence[Panel]) -> Chart:
    """A chart of matrices, wide enough for the text in their cells."""
    heatmaps: list[Heatmap] = [panel.find("data")[0] for panel in panels]
    texts = {text for heatmap in heatmaps for row in heatmap.texts or () for text in row}
    size = max(len(heatmap.shades) for heatmap in heatmaps)
    font = _LEAST_FONT if size > 4 else 9.0
    cell = max([14.0, *(text_width(text, font) / 0.9 for text in texts)])
    columns = 1 if size > 3 else 2 if len(panels) <= 12 else 4
    return Chart(title, panels, columns, None, min(max(80, size * cell), 1400))


def confusion_chart(
    matrices: Sequence[Matrix], normalize: str | None = None, title: str = "Confusion matrix"
) -> Chart:
    """Counts are shaded by their share of the true class, so that a rare class can be read."""
    panels = []
    for counts, classes, panel_title in matrices:
        shades, digits = shares(counts, normalize or "true"), int(len(classes) <= 6)
        if normalize is None:
            texts = [[count_text(value) for value in row] for row in counts.tolist()]
        else:
            texts = [[share_text(value, digits) for value in row] for row in shades.tolist()]
        most = float(np.nan_to_num(shades).max()) if normalize == "all" else 1.0
        panels.append(
            matrix_panel(Heatmap(shades, texts, most or 1.0), classes, classes, panel_title)
        )
    return matrix_chart(title, panels)
