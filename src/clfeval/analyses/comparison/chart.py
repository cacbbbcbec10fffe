"""The paired differences as points with intervals."""

import numpy as np

from clfeval.analyses.chart_subject import (
    Classes,
    Models,
    axis_title,
    charted_metrics,
    choose,
)
from clfeval.analyses.context import Context
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.selection import Segment
from clfeval.charts.intervals import IntervalSeries, interval_chart, interval_panel
from clfeval.charts.layout import shown
from clfeval.charts.records import GREY, Chart, ReferenceLine
from clfeval.core.errors import InputError, option
from clfeval.core.formatting import format_number
from clfeval.core.schema import ALL_ROWS
from clfeval.inference.contrasts import Contrast
from clfeval.metrics.declaration import Metric


def comparable_metrics(
    context: Context, baseline: int, others: list[int], per_class: bool = False
) -> list[Metric]:
    """The usual metrics that the baseline shares with some other model."""
    usual = context.store.available(charted_metrics(context, per_class), baseline)
    return [metric for metric in usual if any(context.store.has(metric, k) for k in others)][:4]


def comparison(
    context: Context,
    metrics: MetricNames = None,
    *,
    model: Models = None,
    segment: Segment | None = None,
    class_: Classes = None,
    baseline: str | None = None,
) -> Chart:
    """Each model's paired difference from the baseline, in a panel for each metric."""
    subject = choose(context, model, segment, class_, pooled=class_ is None)
    base, column, store = context.select(baseline), subject.classes[0], context.store
    if not (others := [one for one in subject.models if one.number != base.number]):
        raise InputError(
            f"A comparison needs a model besides the baseline, {base.model.name!r}. "
            f"Evaluate with several in {option('score')} or {option('prediction')}"
        )
    numbers, name = [one.number for one in others], others[0].segment
    shared = comparable_metrics(context, base.number, numbers, column is not None)
    if not (charted := shared if metrics is None else store.named(metrics)):
        raise InputError(
            f"The models have no metric in common. Give those with scores a {option('threshold')}"
        )
    subject.check_one_value(charted)
    grouping, code = (ALL_ROWS, 0) if name is None else context.schema.segments[name]
    where = (code,) if column is None else (code, column)
    by_model = [store.contrasts(Contrast(k, base.number), charted, grouping) for k in numbers]
    zero, panels = ReferenceLine("x", 0.0, label="No difference", colour=GREY, role="chance"), []
    for metric, contrasts in zip(charted, zip(*by_model, strict=True), strict=True):
        ends = [(one.value[where], one.low[where], one.high[where]) for one, _ in contrasts]
        values, lows, highs = np.array(ends).T
        rows = [
            f"{shown(context.names[k], 32)}: {'+' if value > 0 else ''}{format_number(value)}"
            for k, value in zip(numbers, values, strict=True)
        ]
        series = IntervalSeries(values, lows, highs)
        panels.append(interval_panel(rows, [series], [zero], "", axis_title(metric)))
    subject = subject._replace(models=[*others, base])
    return interval_chart(subject.title(f"Difference from {shown(base.model.name)}"), panels)
