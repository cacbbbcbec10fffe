"""What scikit-learn's displays have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from clfeval.analyses.ranking.curve_panels import KINDS, Series, curve_chart
from clfeval.analyses.ranking.thinning import COLUMNS, visible
from clfeval.charts.matplotlib_renderer import Drawing, Styles, draw
from clfeval.charts.records import Chart, Mark, Panel
from clfeval.compat.arguments import Label
from clfeval.core.errors import InputError

Keywords: TypeAlias = Mapping[str, Any] | None
CurveKeywords: TypeAlias = Mapping[str, Any] | list[Mapping[str, Any]] | None
# One curve's coordinates, or a list with those of each curve.
Curves: TypeAlias = ArrayLike | Sequence[ArrayLike]
Names: TypeAlias = str | list[str] | None
Size: TypeAlias = tuple[float, float] | None


def show_panel(
    panel: Panel, ax: Axes | None, styles: Styles | None = None, figsize: Size = None
) -> Drawing:
    """Draw on `ax`, or on a new figure in the user's matplotlib style."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=figsize)[1]
    return draw(Chart("", [panel]), ax, styles)


def as_list(value: Any, count: int, keyword: str) -> list[Any]:
    """One value for each curve."""
    values = value if isinstance(value, list) else [value] * count
    if len(values) not in (1, count):
        raise InputError(f"{keyword} has {len(values)} entries for {count} curves. Give one each")
    return values * (count // len(values))


def _curves_of(values: Any) -> list[ArrayLike]:
    """A list of arrays is several curves; anything else is one."""
    return values if isinstance(values, list) and values and np.ndim(values[0]) else [values]


def _visible_series(kind: str, x: ArrayLike, y: ArrayLike) -> Series:
    x, y = np.asarray(x, float), np.asarray(y, float)
    if x.shape != y.shape or x.ndim != 1:
        raise InputError(f"A curve has coordinates of shapes {x.shape} and {y.shape}. Give pairs")
    if len(x) > 4 * COLUMNS and ((x[1:] >= x[:-1]).all() or (x[1:] <= x[:-1]).all()):
        kept = visible(x, KINDS[kind].edges, [y])
        x, y = x[kept], y[kept]
    return Series(x, y)


def legend_label(name: str | None, metric: str, values: Sequence[float | None]) -> str:
    """`name (AUC = 0.81)`; of several values, their mean and standard deviation."""
    known = [value for value in values if value is not None]
    if not known:
        return "" if name is None else str(name)
    text = f"{metric} = {np.mean(known):0.2f}"
    if len(known) > 1:
        text += f" +/- {np.std(known):0.2f}"
    return text if name is None else f"{name} ({text})"


class CurveDisplay:
    """Draws the curves of a display, and keeps their artists as attributes."""

    pos_label: Label | None
    line_: Line2D | list[Line2D]
    chance_level_: Line2D | list[Line2D] | None
    ax_: Axes
    figure_: Figure
    _positive = "Positive label"

    def _draw(
        self,
        panel: Panel,
        labels: tuple[str, str],
        ax: Axes | None,
        looks: Sequence[Mapping[str, Any]],
        chance: Sequence[Mark] = (),
        chance_look: Keywords = None,
        despine: bool = False,
    ) -> None:
        positive = "" if self.pos_label is None else f" ({self._positive}: {self.pos_label})"
        x, y = (
            replace(axis, label=label + positive)
            for axis, label in zip((panel.x, panel.y), labels, strict=True)
        )
        lines = panel.find("data")
        styles = dict(zip(lines, looks, strict=True)) | dict.fromkeys(chance, chance_look or {})
        drawing = show_panel(replace(panel, marks=[*lines, *chance], x=x, y=y), ax, styles)
        self.ax_, self.figure_ = drawing.returned, drawing.returned.figure
        curves, guides = ([drawing.artists[mark] for mark in marks] for marks in (lines, chance))
        self.line_ = curves[0] if len(curves) == 1 else curves
        self.chance_level_ = guides[0] if len(guides) == 1 else guides or None
        if despine:
            self.ax_.spines[["top", "right"]].set_visible(False)


def curves_panel(
    kind: str,
    x: Curves,
    y: Curves,
    name: Names,
    metric: str = "",
    areas: float | list[float] | None = None,
    curve_kwargs: CurveKeywords = None,
) -> tuple[Panel, list[Mapping[str, Any]]]:
    """The curves, and matplotlib's keywords for each.

    Several curves share one entry in the legend, unless `curve_kwargs` is a list.
    """
    count = len(xs := _curves_of(x))
    ys = as_list(_curves_of(y), count, "The second coordinate")
    names, values = as_list(name, count, "name"), as_list(areas, count, metric)
    looks = [look or {} for look in as_list(curve_kwargs, count, "curve_kwargs")]
    series = [_visible_series(kind, *pair) for pair in zip(xs, ys, strict=True)]
    if count == 1 or isinstance(curve_kwargs, list):
        series = [
            replace(curve, label=legend_label(names[k], metric, [values[k]]), colour=k)
            for k, curve in enumerate(series)
        ]
    elif len(set(names)) > 1:
        raise InputError("To name each curve, give curve_kwargs a list with an entry for each")
    else:
        label = legend_label(names[0], metric, values)
        series = [replace(curve, label=label, dash="dashed") for curve in series]
        looks = [{"alpha": 0.5, **look} for look in looks]
    return curve_chart(kind, series, pro_rata=False).panels[0], looks
