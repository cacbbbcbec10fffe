"""A metric across the segments, and the table of `ev.gaps()`."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
import polars as pl

from clfeval.analyses.context import Context
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.selection import Segment, segment_name
from clfeval.analyses.tidy import Entry, tidy
from clfeval.core.arrays import Array
from clfeval.core.errors import check_choice
from clfeval.inference.contrasts import Contrast, Scale, holm
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import GAPPED


def by_segment(context: Context, metric: Metric, model: int, class_: int | None = None) -> Array:
    """The value, low end and high end on the first axis, and every segment on the second."""
    parts = (context.store.estimates(model, [metric], g)[0] for g in context.schema.groupings)
    joined = np.concatenate([[part.value, part.low, part.high] for part in parts], axis=1)
    return joined if class_ is None else joined[..., class_]


def gap_table(
    context: Context,
    names: MetricNames = None,
    models: Sequence[int] | None = None,
    reference: Segment | None = None,
    scale: Scale = "difference",
) -> pl.DataFrame:
    """Holm's p allows for the number of segments in each grouping."""
    check_choice("scale", scale, get_args(Scale))
    store, schema, entries = context.store, context.schema, list[Entry]()
    metrics, unasked = store.named(names), names is None and store.is_default
    if names is None:
        metrics = [m for m in metrics if m.interval != "none" and not store.is_per_class(m)]
    if unasked:
        metrics = [metric for metric in metrics if metric.name in GAPPED]
    groupings, code = schema.groupings, None
    if reference is not None:
        grouping, code = schema.segments[segment_name(schema, reference)]
        groupings = [grouping]
    for model in context.models if models is None else models:
        wanted = store.available(metrics, model) if unasked else metrics
        for grouping in groupings:
            contrasts = store.contrasts(Contrast(model, None, code, scale), wanted, grouping)
            for metric, (estimates, p_value) in zip(wanted, contrasts, strict=True):
                more = {"p_value": p_value, "p_holm": holm(p_value)}
                entries.append(Entry(model, metric.name, grouping, estimates, more))
    return tidy(schema, entries, "ratio" if scale == "ratio" else "gap", ("p_value", "p_holm"))
