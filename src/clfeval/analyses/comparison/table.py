"""The table of `ev.compare()`."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from clfeval.analyses.context import Context
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.tidy import Entry, tidy
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.inference.contrasts import Contrast, holm
from clfeval.metrics.presets import COMPARED


def comparison_entries(
    context: Context, names: MetricNames, baseline: int, groupings: Sequence[Grouping] | None = None
) -> list[Entry]:
    """Each challenger minus the baseline. Holm's p allows for the number of challengers."""
    store, entries = context.store, list[Entry]()
    metrics, unasked = store.named(names), names is None and store.is_default
    if names is None:
        metrics = [metric for metric in metrics if metric.interval != "none"]
    if unasked:
        metrics = [m for m in metrics if m.name in COMPARED and not store.is_per_class(m)]
    for grouping in [ALL_ROWS, *context.schema.groupings] if groupings is None else groupings:
        families: dict[str, list[Entry]] = {metric.name: [] for metric in metrics}
        for model in (k for k in context.models if k != baseline):
            wanted = store.available(metrics, model, baseline) if unasked else metrics
            contrasts = store.contrasts(Contrast(model, baseline), wanted, grouping)
            for metric, (estimates, p_value) in zip(wanted, contrasts, strict=True):
                families[metric.name].append(
                    Entry(model, metric.name, grouping, estimates, {"p_value": p_value})
                )
        for family in families.values():
            adjusted = holm(np.array([entry.more["p_value"] for entry in family]))
            for entry, p_holm in zip(family, adjusted, strict=True):
                entries.append(entry._replace(more={**entry.more, "p_holm": p_holm}))
    return sorted(entries, key=lambda entry: entry.model)


def comparison_table(
    context: Context, names: MetricNames, baseline: int, groupings: Sequence[Grouping] | None = None
) -> pl.DataFrame:
    entries = comparison_entries(context, names, baseline, groupings)
    table = tidy(context.schema, entries, "difference", ("p_value", "p_holm"))
    column = pl.Series("baseline", [context.names[baseline]] * len(table), pl.String)
    return table.insert_column(1, column)
