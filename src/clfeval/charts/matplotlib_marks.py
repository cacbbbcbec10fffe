"""Each kind of mark as matplotlib's artists."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

from clfeval.charts.layout import cell_font
from clfeval.charts.records import INK, Band, Bars, Heatmap, Line, Mark, Points, ReferenceLine

# Users' text is neither mathematics nor TeX.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
_SHAPES = {"circle": "o", "square": "s", "diamond": "D", "triangle": "^"}


def draw_mark(ax: Axes, mark: Mark, colour: str, style: Mapping[str, Any]) -> Artist:
    """Draw a mark and return its main artist. The keywords in `style` override its look."""
    keywords: dict[str, Any] = {"color": colour, "label": mark.label or None}
    if isinstance(mark, Line | ReferenceLine):
        keywords |= {"linestyle": mark.dash, "linewidth": 1.0, "zorder": 1.8}
        if isinstance(mark, Line):
            keywords |= {"linewidth": mark.width, "zorder": 1.8 if mark.role == "chance" else 2}
            if mark.step:
                keywords["drawstyle"] = f"steps-{mark.step}"
            if mark.dots:
                keywords |= {"marker": "o", "markersize": 4}
        keywords |= normalize_kwargs(dict(style), Line2D)
        if isinstance(mark, Line):
            return ax.plot(mark.x, mark.y, **keywords)[0]
        return (ax.axvline if mark.axis == "x" else ax.axhline)(mark.at, **keywords)
    if isinstance(mark, Band):
        return ax.fill_between(
            mark.x, mark.low, mark.high, step=mark.step, alpha=0.18, linewidth=0, **keywords
        )
    if isinstance(mark, Bars):
        inside = to_rgba(colour, 0.35 if mark.filled else 0)
        x, y = mark.outline
        return ax.fill(x, y, facecolor=inside, edgecolor=colour, lw=0.9, label=keywords["label"])[0]
    if isinstance(mark, Points):
        return _points(ax, mark, keywords)
    assert isinstance(mark, Heatmap)
    return _heatmap(ax, mark, style)


def _points(ax: Axes, mark: Points, keywords: dict[str, Any]) -> Artist:
    if mark.low is not None and mark.high is not None:
        # One line with gaps is far cheaper than an artist for each interval.
        gap = np.full(len(mark.x), np.nan)
        ends = np.column_stack([mark.low, mark.high, gap]).ravel()
        across = (mark.y if mark.along == "x" else mark.x).repeat(3)
        pair = (ends, across) if mark.along == "x" else (across, ends)
        ax.plot(*pair, color=keywords["color"], linewidth=1.1, linestyle="solid")
    inside = "white" if mark.hollow else keywords["color"]
    keywords |= {"marker": _SHAPES[mark.shape], "markersize": mark.size, "markerfacecolor": inside}
    return ax.plot(mark.x, mark.y, linestyle="", markeredgewidth=1.2, zorder=3, **keywords)[0]


def _heatmap(ax: Axes, mark: Heatmap, style: Mapping[str, Any]) -> Artist:
    """`style` may hold `text`, with keywords for the cells' text."""
    defaults = {"cmap": "Blues", "interpolation": "none", "aspect": "auto", "origin": "upper"}
    limits = {} if "norm" in style else {"vmin": 0, "vmax": mark.most}
    keywords: dict[str, Any] = defaults | limits | dict(style)
    text_style = keywords.pop("text", {})
    image = ax.imshow(mark.shades, **keywords)
    size = cell_font(mark, ax.bbox.width * 72 / ax.figure.dpi)
    light = image.to_rgba(np.nan_to_num(mark.shades))[..., :3] @ [0.299, 0.587, 0.114] > 0.5
    for row, texts in enumerate(mark.texts or ()):
        for column, text in enumerate(texts):
            look = {"ha": "center", "va": "center", "fontsize": size, **LITERAL}
            look["color"] = INK if light[row, column] else "white"
            ax.text(column, row, text, **look).update(text_style)
    return image
