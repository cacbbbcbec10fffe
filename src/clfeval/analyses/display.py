"""What the standard results share in laying out their tables."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from clfeval.analyses.context import Context
from clfeval.core.arrays import Array
from clfeval.core.formatting import format_amount, format_number, format_p_value
from clfeval.core.schema import ModelSpec
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import KEY
from clfeval.report.blocks import Cell

# The summary, and the page, list up to this many classes or segments. Of more, half as many.
MOST_IN_SUMMARY, MOST_ON_PAGE = 10, 40
# Tables that take a page for each model are given for this many, the baseline first.
MOST_DETAILED = 3
ELSEWHERE = "The workbook and the JSON result have them all."


def cell(
    context: Context,
    metric: Metric,
    model: int,
    segment: str | None = None,
    class_: int | None = None,
) -> Cell:
    estimate = context.estimate(metric, model, segment, class_)
    if "p_value" in metric.traits:
        return Cell(format_p_value(estimate.value))
    is_count = metric.interval == "total" and not math.isnan(estimate.value)
    show = format_amount if is_count else format_number
    return Cell.of(estimate.value, estimate.low, estimate.high, show)


def worst_first(values: Array, metric: Metric) -> Array:
    """The positions of the values, from the worst to the best, and then the undefined ones."""
    return np.argsort(-values if metric.better == "lower" else values, kind="stable")


def key_metrics(context: Context, most: int) -> list[Metric]:
    """What the summary compares by: the usual few, or the first that were asked for."""
    store = context.store
    if store.is_default:
        return store.held(KEY)[:most]
    return [m for m in store.chosen if m.interval != "none" and not store.is_per_class(m)][:most]


def rows_title(context: Context) -> str:
    return "Weight" if context.schema.weighted else "Rows"


def whose(context: Context, title: str, model: int) -> str:
    return f"{title}: {context.names[model]}" if len(context.names) > 1 else title


def detailed_models(
    context: Context, able: Callable[[ModelSpec], bool] = bool
) -> tuple[list[int], list[str]]:
    """The models that get tables of their own, and a sentence on any others."""
    models = [number for number in context.models if able(context.schema.models[number])]
    models.sort(key=lambda number: number != context.baseline)
    more = len(models) - MOST_DETAILED
    others = f"The workbook and the JSON result have this for {more} more of the models."
    return models[:MOST_DETAILED], [others] if more > 0 else []


def remarks(noted: Iterable[tuple[str | None, Metric, str]]) -> Iterator[str]:
    """Each note once, with the metrics and the places that it is for."""
    groups: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
    for note, metric, place in noted:
        if note is not None:
            titles, places = groups.setdefault(note, ({}, {}))
            titles[metric.title] = places[place] = None
    for note, (titles, places) in groups.items():
        more = f" and {len(places) - 5} more" if len(places) > 5 else ""
        yield f"{note} ({', '.join(titles)}; for {', '.join(list(places)[:5])}{more})."


def tested_cells(row: Mapping[str, float], column: str) -> list[str | Cell]:
    """A contrast with its interval, its p-value, and Holm's."""
    p_values = (format_p_value(row[name]) for name in ("p_value", "p_holm"))
    return [Cell.of(row[column], row["low"], row["high"]), *p_values]
