"""Where a chart's parts go, for both renderers.

Margins come from an estimate of each text's width, which avoids the trial drawings that
automatic layout makes. Sizes are in points, from the top left.
"""

import math
import unicodedata
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from clfeval.charts.records import Axis, Chart, Heatmap, Panel

# At this width the text keeps its size on a phone.
WIDTH = 350.0
TITLE, LABEL, SMALL = 10.5, 9.5, 9.0
LINE = 1.35
EDGE = 6.0
# The gap between an axis and its tick labels.
TICK = 7.0
# What a legend's entry needs beside its text, and the height of its rows.
KEY, KEY_ROW = 38.0, 14.0
_LABEL_ROOM = LABEL * LINE + 3
_NUMBER = "\u22120.00"


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Layout(NamedTuple):
    """`titles` holds each panel's wrapped title. With several panels, `heading` is above all.

    `x_label` and `y_label` are the distances from an axis to the near side of its label.
    """

    width: float
    height: float
    boxes: list[Box]
    heading: str
    titles: list[str]
    title_size: float
    slanted: bool
    x_label: float
    y_label: float
    legend_top: float
    legend_columns: int


def _ems(letter: str) -> float:
    """About the width of a letter in DejaVu Sans, which is wider than most fonts."""
    if letter in " .,:;'|!()[]/\\-ijlftrIJ":
        return 0.37
    if letter in "mwMW%@\u2026":
        return 1.0
    if "\u0800" <= letter < "\u1d00" or letter >= "\u2e80":
        return 1.15  # Scripts that it lacks, at the width of matplotlib's placeholder.
    if letter in "<>=+#&~^\u2212":
        return 0.84
    return 0.0 if unicodedata.combining(letter) else 0.73 if letter.isupper() else 0.635


def text_width(text: str, size: float = SMALL) -> float:
    return size * max(sum(map(_ems, line)) for line in text.split("\n"))


def shown(name: object, most: int = 48) -> str:
    """A user's name on one line. A very long one loses its middle: names differ at the ends."""
    text = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in str(name))
    return text if len(text) <= most else f"{text[: most // 2]}\u2026{text[1 - most // 2 :]}"


def wrapped(text: str, width: float, size: float) -> str:
    lines: list[str] = []
    for paragraph in text.split("\n"):
        first, *words = paragraph.split(" ")
        lines.append(first)
        for word in words:
            if text_width(f"{lines[-1]} {word}", size) > width:
                lines.append(word)
            else:
                lines[-1] += f" {word}"
    return "\n".join(lines)


def _lines(text: str) -> int:
    return text.count("\n") + 1 if text else 0


def _longest_number(axis: Axis) -> str:
    """A number as wide as the tick labels that the renderer will choose."""
    if axis.limits is None or axis.log:
        return _NUMBER
    decimals = math.ceil(-math.log10(abs(axis.limits[1] - axis.limits[0]) / 7))
    numbers = (f"{abs(end):.{min(max(decimals, 0), 7)}f}" for end in axis.limits)
    return max(_NUMBER, *numbers, key=text_width)


def _widest(axis: Axis) -> float:
    names = [_longest_number(axis)] if axis.ticks is None else axis.ticks.values()
    return max(map(text_width, names), default=0.0)


def is_crowded(axis: Axis, width: float) -> bool:
    """Whether the tick labels of a horizontal axis would touch."""
    if not axis.ticks or axis.limits is None:
        return False
    scale = width / abs(axis.limits[1] - axis.limits[0])
    return any(
        abs(b - a) * scale < (text_width(one) + text_width(other)) / 2 + 4
        for (a, one), (b, other) in pairwise(axis.ticks.items())
    )


def cell_font(heatmap: Heatmap, width: float) -> float:
    """The size at which every cell's text fits a panel of this width."""
    texts = {text for row in heatmap.texts or () for text in row}
    widest = max((text_width(text, 1.0) for text in texts), default=0.0)
    return min(11.0, 0.9 * width / heatmap.shades.shape[1] / max(widest, 1.5))


def _left(panel: Panel) -> float:
    return EDGE + (_LABEL_ROOM if panel.y.label else 0) + _widest(panel.y) + TICK


def _legend_columns(entries: list[float], width: float) -> int:
    """The most columns that fit, when each is filled from the top down."""
    for columns in range(min(len(entries), 4), 1, -1):
        if sum(column.max() for column in np.array_split(np.array(entries), columns)) <= width:
            return columns
    return 1


def lay_out(chart: Chart) -> Layout:
    panels, columns = chart.panels, min(chart.columns, len(chart.panels))
    several = len(panels) > 1
    title_size = LABEL if several else TITLE
    titles = [panel.title for panel in panels]
    if not several:
        titles = ["\n".join(filter(None, (chart.title, panels[0].title)))]
    left, right = max(map(_left, panels)), 14.0
    entries = [text_width(mark.label) + KEY for mark in chart.legend]
    word = max(text_width(word, title_size) for title in titles for word in title.split() or [""])
    label = max(text_width(panel.x.label, LABEL) for panel in panels) - 2 * right
    inner = max(chart.least_width, word, label)
    width = max(WIDTH, max(entries, default=0) + EDGE, columns * (left + inner + right))
    inner = width / columns - left - right
    height = inner if chart.height is None else chart.height
    if slanted := any(is_crowded(panel.x, inner) for panel in panels):
        names = 0.71 * (max(_widest(panel.x) for panel in panels) + SMALL)
    else:
        names = SMALL * LINE
    below = TICK + names + (_LABEL_ROOM if any(panel.x.label for panel in panels) else 0) + EDGE
    heading = wrapped(chart.title, width - 2 * EDGE, TITLE) if several else ""
    titles = [wrapped(title, inner + right - EDGE, title_size) for title in titles]
    top, boxes = EDGE + _lines(heading) * TITLE * LINE + (4 if heading else 0), []
    for start in range(0, len(panels), columns):
        row = titles[start : start + columns]
        top += max(map(_lines, row)) * title_size * LINE + 4
        boxes += [Box(k * width / columns + left, top, inner, height) for k in range(len(row))]
        top += height + below
    legend_columns = _legend_columns(entries, width - EDGE)
    rows = math.ceil(len(entries) / legend_columns)
    total = top + rows * KEY_ROW + (EDGE if rows else 0)
    labels = TICK + names + 1, TICK + max(_widest(panel.y) for panel in panels) + 2
    texts = heading, titles, title_size
    return Layout(width, total, boxes, *texts, slanted, *labels, top, legend_columns)
