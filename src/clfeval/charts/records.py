"""A chart as plain data. All text is literal; the renderers escape it. Sizes are in points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np

from clfeval.core.arrays import Array

# A number is an index into the palette, so a chart drawn over another can use the next colours.
Colour: TypeAlias = int | str
Dash: TypeAlias = Literal["solid", "dashed", "dotted", "dashdot"]
Shape: TypeAlias = Literal["circle", "square", "diamond", "triangle"]

# Okabe and Ito's colours for colour-blind readers, with Tol's indigo for their faint yellow.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288")
INK, GREY, FAINT = "#222222", "#808080", "#e8e8e8"
DASHES: tuple[Dash, ...] = ("solid", "dashed", "dashdot", "dotted")
# More panels than this stand in two columns.
MOST_STACKED = 4


def paint(colour: Colour, taken: int = 0) -> str:
    """The colour as hex, skipping the first `taken` colours of the palette."""
    return colour if isinstance(colour, str) else PALETTE[(colour + taken) % len(PALETTE)]


def dash_of(series: int) -> Dash:
    """A dash pattern that tells apart the series that share a colour."""
    return DASHES[series // len(PALETTE) % len(DASHES)]


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    """`label` puts it in the legend. `role` says what it shows, for code that looks for it."""

    label: str = ""
    colour: Colour = 0
    role: str = "data"
    # Further values at each point, shown on hovering.
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Line(Mark):
    """With `step`, each y holds from the x before it (`pre`) or up to the next (`post`)."""

    x: Array
    y: Array
    dash: Dash = "solid"
    width: float = 1.6
    step: Literal["pre", "post"] | None = None
    dots: bool = False


@dataclass(frozen=True, eq=False)
class ReferenceLine(Mark):
    """A line right across the panel, where `axis` has the value `at`."""

    axis: Literal["x", "y"]
    at: float
    dash: Dash = "dashed"


@dataclass(frozen=True, eq=False)
class Band(Mark):
    x: Array
    low: Array
    high: Array
    step: Literal["pre", "post"] | None = None


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """`low` and `high` are the ends of intervals, which run along the axis `along`."""

    x: Array
    y: Array
    low: Array | None = None
    high: Array | None = None
    along: Literal["x", "y"] = "y"
    shape: Shape = "circle"
    hollow: bool = False
    size: float = 5.5


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """Bars that touch, between `edges`, from `base` up to `tops`."""

    edges: Array
    tops: Array
    base: float = 0.0
    filled: bool = True

    @property
    def outline(self) -> tuple[Array, Array]:
        return self.edges.repeat(2), np.r_[self.base, self.tops.repeat(2), self.base]


@dataclass(frozen=True, eq=False)
class Heatmap(Mark):
    """Cell (row, column) lies at y = row, x = column. The darkest shade stands for `most`."""

    shades: Array
    texts: Sequence[Sequence[str]] | None
    most: float = 1.0


@dataclass(frozen=True)
class Axis:
    """`limits` may run backward. `ticks` names positions; without it they are chosen."""

    label: str = ""
    limits: tuple[float, float] | None = None
    ticks: Mapping[float, str] | None = None
    grid: bool = True
    log: bool = False


@dataclass(frozen=True)
class Panel:
    """`corner` is where a legend is least in the way, when there is no room for it outside."""

    marks: Sequence[Mark]
    x: Axis
    y: Axis
    title: str = ""
    corner: str = "best"

    def find(self, role: str) -> list[Any]:
        return [mark for mark in self.marks if mark.role == role]


@dataclass(frozen=True)
class Chart:
    """Panels in a grid, over one legend.

    A panel is at least `least_width` wide, and `height` high; square if that is None.
    """

    title: str
    panels: Sequence[Panel]
    columns: int = 1
    height: float | None = 200.0
    least_width: float = 100.0

    @property
    def legend(self) -> list[Mark]:
        """The first mark with each label and colour."""
        first: dict[tuple[str, Colour], Mark] = {}
        for mark in (mark for panel in self.panels for mark in panel.marks if mark.label):
            first.setdefault((mark.label, mark.colour), mark)
        return list(first.values())


def padded(low: float, high: float, share: float = 0.02) -> tuple[float, float]:
    """Limits that leave room for a line along either end."""
    room = share * (high - low) or max(abs(low) * 0.05, 0.5 if low % 1 == 0 else 0.0)
    return low - room, high + room


def log_axis(label: str, low: float, high: float) -> Axis:
    room = (high / low) ** 0.02
    return Axis(label, (low / room, high * room), log=True)


def small_multiples(title: str, panels: Sequence[Panel], height: float = 200.0) -> Chart:
    """One panel at its full height, a few one above the other, or more in two columns."""
    if len(panels) <= MOST_STACKED:
        return Chart(title, panels, 1, height if len(panels) == 1 else 0.6 * height)
    return Chart(title, panels, 2, 0.45 * height)


def unit_axis(label: str) -> Axis:
    """From 0 to 1."""
    return Axis(label, padded(0, 1))
