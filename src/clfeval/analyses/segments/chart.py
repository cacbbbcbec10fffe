"""The segments as points with intervals."""

from collections.abc import Sequence

import numpy as np

from clfeval.analyses.chart_subject import (
    Classes,
    Models,
    axis_title,
    charted_metrics,
    choose,
    listed,
)
from clfeval.analyses.context import Context
from clfeval.analyses.display import worst_first
from clfeval.analyses.segments.table import by_segment
from clfeval.analyses.selection import Segment, segment_name
from clfeval.charts.intervals import IntervalSeries, interval_chart, interval_panel
from clfeval.charts.layout import shown
from clfeval.charts.records import Chart, ReferenceLine
from clfeval.core.errors import InputError, option
from clfeval.core.formatting import format_number
from clfeval.metrics.availability import unavailable_reason
from clfeval.metrics.declaration import Metric

# Up to this many segments are all shown. Of more, the worst few are.
MOST_SEGMENTS, FEW_SEGMENTS = 40, 20


def segments(
    context: Context,
    metric: str | Metric | None = None,
    *,
    model: Models = None,
    segment: Segment | Sequence[Segment] | None = None,
    class_: Classes = None,
) -> Chart:
    """One metric in each segment, beside its value on all rows."""
    store, schema, names = context.store, context.schema, list(context.schema.segments)
    if not names:
        raise InputError(f"This evaluation has no segments. Evaluate with {option('by')}")
    subject = choose(context, model, None, class_, pooled=class_ is None)
    column, numbers = subject.classes[0], [one.number for one in subject.models]
    choices = (
        charted_metrics(context, column is not None) if metric is None else store.named(metric)
    )
    charted = max(choices, key=lambda choice: sum(store.has(choice, k) for k in numbers))
    subject.check_one_value([charted])
    if not (able := [k for k in numbers if store.has(charted, k)]):
        reason = unavailable_reason(charted, schema, numbers[0])
        raise InputError(
            f"There is no {charted.name} for model {context.names[numbers[0]]!r}: {reason}"
        )
    intervals = [by_segment(context, charted, k, column) for k in able]

    kept, remark = np.arange(len(names)), ""
    if segment is not None:
        named = [segment] if isinstance(segment, tuple) else listed(segment, "segment")
        kept = np.array([names.index(segment_name(schema, name)) for name in named])
    elif len(names) > MOST_SEGMENTS:
        kept = worst_first(intervals[0][0], charted)[:FEW_SEGMENTS]
        remark = f"the {FEW_SEGMENTS} {'worst' if charted.better else 'lowest'} of {len(names):,}"
    series, lines = [], []
    for k, (value, low, high) in zip(able, intervals, strict=True):
        name = shown(context.names[k]) if len(able) > 1 else ""
        series.append(IntervalSeries(value[kept], low[kept], high[kept], name, k))
        if np.isfinite(overall := context.estimate(charted, k, None, column).value):
            label = f"{f'{name}, all' if name else 'All'} rows: {format_number(overall)}"
            lines.append(ReferenceLine("x", overall, label=label, colour=k, role="all"))
    undefined = np.ravel(np.isnan([one.value for one in series]).all(axis=0))
    rows = [
        shown(names[k], 32) + (" (undefined)" if is_blank else "")
        for k, is_blank in zip(kept, undefined, strict=True)
    ]
    subject = subject._replace(models=[one for one in subject.models if one.number in able])
    by = shown("; ".join(grouping.title for grouping in schema.groupings))
    title = subject.title(f"{charted.title} by {by}", remark)
    return interval_chart(title, [interval_panel(rows, series, lines, axis_title(charted))])
