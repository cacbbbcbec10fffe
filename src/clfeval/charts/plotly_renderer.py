"""A chart as a Plotly figure."""

import html
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from clfeval.charts import layout as sizes
from clfeval.charts.layout import Layout, cell_font, lay_out, text_width
from clfeval.charts.records import (
    FAINT,
    INK,
    Axis,
    Band,
    Bars,
    Chart,
    Heatmap,
    Line,
    Mark,
    Panel,
    Points,
    ReferenceLine,
    paint,
)
from clfeval.core.errors import InputError

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Spec = dict[str, Any]

# Pixels to the point.
_SCALE = 1.5
_DASHES = {"solid": "solid", "dashed": "6px,3px", "dotted": "2px,3px", "dashdot": "dashdot"}
_STEPS = {None: "linear", "pre": "vh", "post": "hv"}


def literal(text: str) -> str:
    """Plotly reads tags, `$` as TeX and `%{` as a template; it decodes these entities."""
    escaped = html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "&#37;{")
    return escaped.replace("\n", "<br>")


def _rgba(colour: str, alpha: float) -> str:
    return f"rgba({','.join(str(byte) for byte in bytes.fromhex(colour[1:]))},{alpha})"


def _hover(mark: Mark, panel: Panel, extra: Spec) -> Spec:
    """The hover text. It omits a coordinate on an axis with named ticks, which means nothing."""
    coordinates = {f"%{{{key}:.4~g}}": axis for key, axis in (("x", panel.x), ("y", panel.y))}
    lines = [
        f"{literal(axis.label)}: {value}".removeprefix(": ")
        for value, axis in coordinates.items()
        if (axis.ticks is None or not mark.details) and not isinstance(mark, Bars)
    ]
    columns: list[Any] = []
    for name, values in {**mark.details, **extra}.items():
        is_text = len(values) and isinstance(values[0], str)
        value = f"%{{customdata[{len(columns)}]{'' if is_text else ':,.6~g'}}}"
        lines.append(f"{literal(name)}: {value}".removeprefix(": "))
        columns.append(list(map(literal, values)) if is_text else np.asarray(values).tolist())
    rows = list(zip(*columns, strict=True)) or None
    if mark.label:
        lines.insert(0, literal(mark.label))
    return {"customdata": rows, "hovertemplate": "<br>".join(lines) + "<extra></extra>"}


def _line(mark: Line, panel: Panel, colour: str) -> Spec:
    line = {"color": colour, "width": mark.width * _SCALE, "dash": _DASHES[mark.dash]}
    return {
        "x": mark.x,
        "y": mark.y,
        "mode": "lines+markers" if mark.dots else "lines",
        "line": line | {"shape": _STEPS[mark.step], "simplify": False},
        **_hover(mark, panel, {}),
    }


def _reference_line(mark: ReferenceLine, panel: Panel, colour: str) -> Spec:
    ends, at = np.array((panel.y if mark.axis == "x" else panel.x).limits), np.full(2, mark.at)
    x, y = (at, ends) if mark.axis == "x" else (ends, at)
    line = _line(Line(x, y, mark.dash, 1.0), panel, colour)
    return line | {"hoverinfo": "skip", "hovertemplate": None}


def _band(mark: Band, colour: str) -> Spec:
    known = ~np.isnan(mark.low + mark.high)
    x, low, high = mark.x[known], mark.low[known], mark.high[known]
    if mark.step is not None:
        first, second = slice(None, -1), slice(1, None)
        along, up = (second, first) if mark.step == "post" else (first, second)
        x, low, high = x.repeat(2)[along], low.repeat(2)[up], high.repeat(2)[up]
    outline = {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]], "mode": "none"}
    return outline | {"fill": "toself", "fillcolor": _rgba(colour, 0.18), "hoverinfo": "skip"}


def _points(mark: Points, panel: Panel, colour: str) -> Spec:
    marker = {
        "symbol": mark.shape.replace("triangle", "triangle-up"),
        "size": max(mark.size * _SCALE, 1),
        "color": "white" if mark.hollow else colour,
        "line": {"color": colour, "width": 1.6},
    }
    # Plotly leaves a trace without points out of the legend.
    x, y = (mark.x, mark.y) if len(mark.x) else ([None], [None])
    trace, ends = {"x": x, "y": y, "mode": "markers", "marker": marker}, {}
    if mark.low is not None and mark.high is not None:
        value, ends = getattr(mark, mark.along), {"From": mark.low, "To": mark.high}
        with np.errstate(invalid="ignore"):
            bar = {"array": mark.high - value, "arrayminus": value - mark.low}
        trace[f"error_{mark.along}"] = bar | {"color": colour, "width": 0, "thickness": 1.6}
    return trace | _hover(mark, panel, ends)


def _bars(mark: Bars, panel: Panel, colour: str) -> Spec:
    x, y = mark.outline
    details = {"From": mark.edges[:-1], "To": mark.edges[1:], **mark.details}
    at_corners = {name: np.pad(column.repeat(2), 1, "edge") for name, column in details.items()}
    return _line(Line(x, y, width=0.9), panel, colour) | {
        "fill": "toself",
        "fillcolor": _rgba(colour, 0.35 if mark.filled else 0.0),
        "hoveron": "points",
        **_hover(mark, panel, at_corners),
    }


def _heatmap(mark: Heatmap, panel: Panel, width: float) -> Spec:
    across, down = (list(map(literal, (axis.ticks or {}).values())) for axis in (panel.x, panel.y))
    return {
        "type": "heatmap",
        "z": np.nan_to_num(mark.shades),
        "zmin": 0,
        "zmax": mark.most,
        "colorscale": "Blues",
        "showscale": False,
        "text": [list(map(literal, row)) for row in mark.texts or ()],
        "texttemplate": "%{text}",
        "textfont": {"size": cell_font(mark, width) * _SCALE},
        "customdata": [[f"{true} taken for {called}" for called in across] for true in down],
        "hovertemplate": "%{customdata}: %{text}<extra></extra>",
    }


def _trace(mark: Mark, panel: Panel, width: float) -> Spec:
    colour = paint(mark.colour)
    if isinstance(mark, Heatmap):
        return _heatmap(mark, panel, width)
    if isinstance(mark, Band):
        return _band(mark, colour)
    makers: dict[type, Callable[..., Spec]]
    makers = {Line: _line, ReferenceLine: _reference_line, Points: _points, Bars: _bars}
    return makers[type(mark)](mark, panel, colour)


def _axis(axis: Axis, anchor: str, domain: list[float], angle: int) -> Spec:
    font = {"size": sizes.LABEL * _SCALE}
    spec: Spec = {
        "anchor": anchor,
        "domain": domain,
        "range": axis.limits,
        "title": {"text": literal(axis.label), "font": font, "standoff": 6},
        "ticks": "outside" if axis.grid else "",
        "tickangle": angle,
        "nticks": 7,
        "exponentformat": "e",
    }
    spec |= {"showgrid": axis.grid, "gridcolor": FAINT, "zeroline": False, "linecolor": INK}
    if axis.log and axis.limits is not None:
        low, high = np.log10(axis.limits).tolist()
        spec |= {"type": "log", "range": (low, high), "dtick": (high - low) // 5 + 1}
    if axis.ticks is not None:
        spec |= {"tickvals": list(axis.ticks), "ticktext": list(map(literal, axis.ticks.values()))}
    return spec


def _caption(text: str, x: float, y: float, anchor: str, size: float) -> Spec:
    place = {"xref": "paper", "yref": "paper", "x": x, "y": y, "xanchor": "left", "yanchor": anchor}
    look = {"showarrow": False, "align": "left", "font": {"size": size * _SCALE}}
    return {"text": literal(text), **place, **look}


def _frame(chart: Chart, plan: Layout, height: float) -> Spec:
    """The legend goes on the right, where Plotly can scroll it."""
    entry = max((text_width(mark.label) + 50 for mark in chart.legend), default=0.0)
    return {
        "template": "none",
        "width": round((plan.width + entry) * _SCALE),
        "height": round(height * _SCALE),
        "margin": {"l": 0, "t": 0, "b": 0, "r": round(entry * _SCALE), "autoexpand": False},
        "font": {"family": "DejaVu Sans, Verdana, sans-serif", "size": sizes.SMALL * _SCALE},
        "legend": {"x": 1, "y": 1 - plan.boxes[0].top / height, "yanchor": "top"}
        | {"tracegroupgap": 0, "traceorder": "normal"},
        "showlegend": bool(chart.legend),
        "hovermode": "closest",
    }


def to_plotly(chart: Chart) -> "Figure":
    try:
        from plotly.graph_objects import Figure
    except ImportError as error:
        raise InputError("backend='plotly' needs Plotly: pip install 'clfeval[plotly]'") from error
    plan, traces, captions, listed = lay_out(chart), [], [], chart.legend
    height = plan.legend_top + sizes.EDGE
    layout = _frame(chart, plan, height)
    for k, (panel, box) in enumerate(zip(chart.panels, plan.boxes, strict=True)):
        n = str(k + 1) if k else ""
        across = [box.left / plan.width, (box.left + box.width) / plan.width]
        up = [1 - (box.top + box.height) / height, 1 - box.top / height]
        layout[f"xaxis{n}"] = _axis(panel.x, f"y{n}", across, -45 if plan.slanted else 0)
        layout[f"yaxis{n}"] = _axis(panel.y, f"x{n}", up, 0)
        captions.append(_caption(plan.titles[k], across[0], up[1], "bottom", plan.title_size))
        for mark in panel.marks:
            name = literal(mark.label)
            entry = {"name": name, "legendgroup": name or None, "showlegend": mark in listed}
            traces.append(
                _trace(mark, panel, box.width) | entry | {"xaxis": f"x{n}", "yaxis": f"y{n}"}
            )
    captions.append(_caption(plan.heading, sizes.EDGE / plan.width, 1, "top", sizes.TITLE))
    layout["annotations"] = [caption for caption in captions if caption["text"]]
    return Figure(traces, layout)
