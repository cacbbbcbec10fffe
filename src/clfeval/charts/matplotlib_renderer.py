"""A chart on matplotlib's axes, in a file, or as SVG for a page."""

import hashlib
import html
import io
import math
import os
import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from clfeval.charts import layout as sizes
from clfeval.charts.fonts import find_fonts
from clfeval.charts.layout import Layout, is_crowded, lay_out
from clfeval.charts.matplotlib_marks import LITERAL, draw_mark
from clfeval.charts.records import FAINT, PALETTE, Axis, Chart, Mark, Panel, paint
from clfeval.core.errors import InputError, plural

# matplotlib's keywords for particular marks.
Styles = Mapping[Mark, Mapping[str, Any]]

_FOR_FILES = {"svg.fonttype": "none", "svg.hashsalt": "clfeval", "pdf.fonttype": 42}
_UNDATED: dict[str, dict[str, Any]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
}
_settings_lock = threading.RLock()


class Drawing(NamedTuple):
    """The axes of each panel, and the main artist of each mark."""

    axes: list[Axes]
    artists: dict[Mark, Any]

    @property
    def returned(self) -> Any:
        """As `pyplot.subplots` does: the axes, or an array of several."""
        return self.axes[0] if len(self.axes) == 1 else np.array(self.axes, object)


def draw(chart: Chart, ax: Any = None, styles: Styles | None = None) -> Drawing:
    """Draw on `ax`, which may be one for each panel; or else on a new figure of pyplot's."""
    styles = styles or {}
    if ax is None:
        from matplotlib import pyplot

        return _with_fonts(_fill(pyplot.figure(), chart, styles))
    given, panels = list(np.ravel(ax)), chart.panels
    if len(given) == 1 and len(panels) > 1:
        given = _divide(given[0], chart)
    if len(given) < len(panels):
        raise InputError(
            f"This chart has {plural(len(panels), 'panel')}, and ax= holds {len(given)} axes. "
            "Give one for each, or choose a model= or class_="
        )
    drawing, before = Drawing(given[: len(panels)], {}), _listed(given[0])
    for axes, panel in zip(given, panels, strict=False):
        width = axes.bbox.width * 72 / axes.figure.dpi
        drawing.artists.update(_panel(axes, panel, is_crowded(panel.x, width), styles))
        titles = [chart.title, panel.title] if len(panels) == 1 else [panel.title]
        if title := "\n".join(filter(None, titles)):
            axes.set_title(title, fontsize="medium", **LITERAL)
    entries = [*before, *_labelled(drawing, styles)]
    _legend(given[0], entries, loc=panels[0].corner, fontsize="small")
    return _with_fonts(drawing)


def _labelled(drawing: Drawing, styles: Styles) -> Iterator[Artist]:
    """The artists for the legend. As in matplotlib, a style's label hides if it starts with `_`."""
    for mark, artist in drawing.artists.items():
        style = styles.get(mark, {})
        hidden = "label" in style and str(style["label"]).startswith("_")
        if style.get("label", mark.label) and not hidden:
            yield artist


def _listed(ax: Axes) -> list[Artist]:
    """What is on the axes already and belongs in the legend."""
    legend, usual = ax.get_legend(), ax.get_legend_handles_labels()[0]
    named = {text.get_text() for text in legend.get_texts()} if legend else set()
    return [*usual, *(artist for artist in (*ax.lines, *ax.patches) if artist.get_label() in named)]


def _with_fonts(drawing: Drawing) -> Drawing:
    texts = [*drawing.axes[0].figure.texts]
    for ax in drawing.axes:
        legend = ax.get_legend()
        texts += [ax.title, *(legend.get_texts() if legend else ())]
        for axis in (ax.xaxis, ax.yaxis):
            texts += [axis.label, *(tick.label1 for tick in axis.majorTicks)]
    find_fonts(texts)
    return drawing


def _divide(ax: Axes, chart: Chart) -> list[Axes]:
    columns = min(chart.columns, len(chart.panels))
    rows = math.ceil(len(chart.panels) / columns)
    if (place := ax.get_subplotspec()) is None:
        raise InputError("This chart has several panels. Give ax= a list with one axes for each")
    grid, figure = place.subgridspec(rows, columns), ax.figure
    ax.remove()
    return [figure.add_subplot(grid[k]) for k in range(len(chart.panels))]


def _fill(figure: Figure, chart: Chart, styles: Styles) -> Drawing:
    """Size an empty figure for the chart, and draw it there."""
    plan, drawing = lay_out(chart), Drawing([], {})
    figure.set_layout_engine("none")
    figure.set_size_inches(plan.width / 72, plan.height / 72)
    for panel, box, title in zip(chart.panels, plan.boxes, plan.titles, strict=True):
        (left, top), (right, bottom) = (
            _place(plan, box.left + far * box.width, box.top + far * box.height) for far in (0, 1)
        )
        grid = figure.add_gridspec(left=left, right=right, top=top, bottom=bottom)
        ax = figure.add_subplot(grid[0])
        drawing.axes.append(ax)
        _style_axes(ax, panel, box.width)
        drawing.artists.update(_panel(ax, panel, plan.slanted, styles))
        # Given y, matplotlib skips its slow search for the title's position.
        ax.set_title(title, fontsize=plan.title_size, x=0, y=1, ha="left", pad=6, **LITERAL)
        for axis in (ax.xaxis, ax.yaxis):
            axis.label.set_fontsize(sizes.LABEL)
        ax.xaxis.set_label_coords(0.5, -plan.x_label / box.height)
        ax.yaxis.set_label_coords(-plan.y_label / box.width, 0.5)
    if plan.heading:
        x, y = _place(plan, sizes.EDGE, sizes.EDGE)
        figure.suptitle(plan.heading, x=x, y=y, ha="left", fontsize=sizes.TITLE, **LITERAL)
    _legend(
        drawing.axes[0],
        _labelled(drawing, styles),
        loc="upper center",
        bbox_to_anchor=_place(plan, plan.width / 2, plan.legend_top),
        bbox_transform=figure.transFigure,
        ncols=plan.legend_columns,
        fontsize=sizes.SMALL,
        frameon=False,
        borderpad=0,
        borderaxespad=0.2,
        labelspacing=0.45,
        columnspacing=1.2,
        handlelength=2.2,
        handletextpad=0.6,
    )
    return drawing


def _place(plan: Layout, left: float, top: float) -> tuple[float, float]:
    return left / plan.width, 1 - top / plan.height


def _style_axes(ax: Any, panel: Panel, width: float) -> None:
    """Style axes that we made. Those that the user gives keep their look."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    for name, axis, spec in (("x", ax.xaxis, panel.x), ("y", ax.yaxis, panel.y)):
        lines = {"gridOn": spec.grid, "grid_color": FAINT, "grid_linewidth": 0.6}
        ax.tick_params(name, labelsize=sizes.SMALL, length=3 if spec.grid else 0, pad=3, **lines)
        axis.set_major_locator(MaxNLocator(6 if width > 180 else 3, steps=[1, 2, 5, 10]))
        axis.get_major_formatter().set_useOffset(False)


def _panel(ax: Axes, panel: Panel, slanted: bool, styles: Styles) -> dict[Mark, Artist]:
    taken = len({str(line.get_color()) for line in ax.lines} & {*PALETTE})
    same_labels = (ax.get_xlabel(), ax.get_ylabel()) == (panel.x.label, panel.y.label)
    before = (ax.get_xlim(), ax.get_ylim()) if same_labels and ax.has_data() else (None, None)
    artists = {
        mark: draw_mark(ax, mark, paint(mark.colour, taken), styles.get(mark, {}))
        for mark in panel.marks
    }
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    _axis(ax.xaxis, ax.set_xlim, panel.x, before[0], slant)
    _axis(ax.yaxis, ax.set_ylim, panel.y, before[1], {})
    return artists


def _axis(axis: Any, set_limits: Any, spec: Axis, before: Any, look: Mapping[str, Any]) -> None:
    axis.set_label_text(spec.label, **LITERAL)
    if spec.log:
        axis.axes.set(**{f"{axis.axis_name}scale": "log"})
        axis.set_major_locator(LogLocator(numticks=5 if axis.get_tick_space() > 5 else 3))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_locator(NullLocator())
    if spec.ticks is not None:
        axis.set_ticks(list(spec.ticks), list(spec.ticks.values()), **look, **LITERAL)
    if spec.limits is not None:
        start, end = spec.limits
        ends = sorted((start, end, *(before or ())), reverse=bool(start > end))
        set_limits(ends[0], ends[-1])


def _legend(ax: Axes, artists: Iterable[Artist], **look: Any) -> None:
    # Labels are passed by hand, since matplotlib would drop one such as `_other`.
    entries: dict[tuple[str, str], Any] = {}
    for artist in artists:
        colour = artist.get_color() if isinstance(artist, Line2D) else ""
        entries.setdefault((str(artist.get_label()), str(colour)), artist)
    if entries:
        labels = [label for label, _ in entries]
        for text in ax.legend(list(entries.values()), labels, **look).get_texts():
            text.update(LITERAL)


@contextmanager
def _plain_settings() -> Iterator[None]:
    """Use matplotlib's defaults, so that a file does not depend on the user's style."""
    with _settings_lock:
        now: Any = dict(dict.items(matplotlib.rcParams))
        wanted: Any = dict(dict.items(matplotlib.rcParamsDefault)) | _FOR_FILES
        kept = ("backend", "backend_fallback", "interactive")
        changes = {k: v for k, v in wanted.items() if k not in kept and now[k] != v}
        with matplotlib.rc_context(changes):
            yield


def save(chart: Chart, file: str | os.PathLike[str] | IO[Any], format: str) -> None:
    """Write `png`, `svg` or `pdf`, without pyplot. The same chart gives the same bytes."""
    with _plain_settings(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        figure = Figure()
        drawing = _fill(figure, chart, {})
        if format != "svg":  # There the text stays text, and the viewer finds a font for it.
            _with_fonts(drawing)
        figure.savefig(file, format=format, dpi=300, metadata=_UNDATED[format])


def to_svg(chart: Chart) -> str:
    """An `<svg>` element for a page: it scales to the width it is given, and needs nothing else.

    Its ids come from its content, so different charts on one page share none.
    """
    save(chart, buffer := io.StringIO(), "svg")
    svg = buffer.getvalue()
    prefix = "c" + hashlib.sha256(svg.encode()).hexdigest()[:8]
    ids: dict[str, str] = {}

    def short_id(match: re.Match[str]) -> str:
        return match[1] + ids.setdefault(match[2], f"{prefix}-{len(ids)}")

    def shorten(match: re.Match[str]) -> str:
        tag = re.sub(r'^<g id="[^"]*"', "<g", match[1]).replace("xlink:href", "href")
        tag = re.sub(r'( id="|href="#|url\(#)(\w+)', short_id, tag)
        tag = re.sub(r"'DejaVu Sans',[^;\"]*", "'DejaVu Sans',Verdana,sans-serif", tag)
        return tag if tag.startswith("<image") else re.sub(r"(\.\d\d)\d+|(?<= )\s+", r"\1", tag)

    # Users' text lies between the tags, with its brackets escaped, and so is never touched.
    body = re.sub(r"(<[^>]*>)(?:\s*\n\s*(?=<))?", shorten, svg.partition("</defs>")[2]).strip()
    box = re.findall(r'viewBox="([^"]*)"', svg)[0]
    width, height = (round(float(points) * 4 / 3) for points in box.split()[2:])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}" width="{width}" '
        f'height="{height}" role="img" aria-label="{html.escape(chart.title)}" '
        f'stroke-linejoin="round" style="max-width:100%;height:auto">{body}'
    )
