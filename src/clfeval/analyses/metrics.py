"""The table of every metric, and the headline tables that are drawn from it."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from clfeval.analyses.context import Context
from clfeval.analyses.display import cell
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.labels.confusion import two_by_two_tables
from clfeval.analyses.tidy import Entry, tidy
from clfeval.core.formatting import format_number
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import CLASS_SUMMARY, HEADLINES
from clfeval.report.blocks import Block, Item, Row, Table, in_columns
from clfeval.report.result import Result


def metric_entries(
    context: Context, names: MetricNames = None, groupings: Sequence[Grouping] | None = None
) -> list[Entry]:
    """By default for all rows and every grouping. Unasked, a model gets only what it can have."""
    store, entries = context.store, list[Entry]()
    metrics, unasked = store.named(names), names is None and store.is_default
    groupings = [ALL_ROWS, *context.schema.groupings] if groupings is None else groupings
    store.check_size(metrics, groupings)
    for grouping in groupings:
        for model in context.models:
            wanted = store.available(metrics, model) if unasked else metrics
            pairs = zip(wanted, store.estimates(model, wanted, grouping), strict=True)
            entries += [
                Entry(model, metric.name, grouping, estimates) for metric, estimates in pairs
            ]
    return entries


def metric_table(
    context: Context, names: MetricNames = None, groupings: Sequence[Grouping] | None = None
) -> pl.DataFrame:
    return tidy(context.schema, metric_entries(context, names, groupings))


def headline_metrics(context: Context) -> dict[str, list[Metric]]:
    """The usual metrics under their titles, or else all that were asked for."""
    store = context.store
    if not store.is_default:
        return {"Metric": [metric for metric in store.chosen if not store.is_per_class(metric)]}
    # With classes that exclude each other, micro F1 is accuracy.
    repeated = "f1_micro" if context.task == "multiclass" else None
    return {
        title: store.held(name for name in names if name != repeated)
        for title, names in HEADLINES.items()
    }


def headline_tables(context: Context, title: str) -> Iterator[Item]:
    """One group of the usual metrics, for its section of the page."""
    metrics = headline_metrics(context).get(title, [])
    return _tables(context, {"Metric": metrics}, "Trivial model")


def _tables(
    context: Context, groups: Mapping[str, Sequence[Metric]], trivial: str = ""
) -> Iterator[Item]:
    """A table for each group, with a column for each model; then the notes on their values."""
    notes: dict[str, list[str]] = {}
    for title, metrics in groups.items():
        if title == "Labels" and context.task == "binary" and metrics:
            yield two_by_two_tables(context)
        rows: list[Row] = []
        for metric in metrics:
            cells = [cell(context, metric, model) for model in context.models]
            last = [format_number(context.trivial(metric))] if trivial else []
            rows.append([metric.title, *cells, *last])
            for note in filter(None, {context.estimate(metric, k).note for k in context.models}):
                notes.setdefault(note, []).append(metric.title)
        if rows:
            yield Table([title, *context.names, *([trivial] if trivial else [])], rows)
    yield from (f"{note} ({', '.join(titles)})." for note, titles in sorted(notes.items()))


class Metrics(Result):
    topic = key = "metrics"

    def __init__(self, context: Context) -> None:
        self.context, self.leads = context, not context.store.is_default
        self.title = "Metrics" if self.leads else "All metrics"

    def data(self) -> pl.DataFrame:
        return metric_table(self.context)

    def summary(self) -> Iterator[Item]:
        store, groups = self.context.store, headline_metrics(self.context)
        shown = [metric for metrics in groups.values() for metric in metrics]
        # Together, an average and the classes' own values cost one sort of each class.
        shown += store.held(CLASS_SUMMARY if store.is_default else None, per_class=True)
        metric_entries(self.context, shown, [ALL_ROWS])
        return _tables(self.context, groups, "trivial")

    def details(self) -> Iterator[Block]:
        if self.leads:
            tables = _tables(self.context, headline_metrics(self.context), "Trivial model")
        else:
            groups: dict[str, list[Metric]] = {}
            for metric in self.context.store.held():
                groups.setdefault(_family(metric), []).append(metric)
            tables = _tables(self.context, groups)
        yield from in_columns(tables)


def _family(metric: Metric) -> str:
    if metric.probabilities:
        return "Of the probabilities"
    if metric.family == "Counts":
        return "Counts"
    return "Of the ranking" if metric.family == "Ranking" else "Of the labels"
