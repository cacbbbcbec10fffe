"""The methods section: what was read, how intervals were made, and what each metric means."""

from collections.abc import Iterator

import polars as pl

from clfeval.analyses import evidence
from clfeval.analyses.comparison.table import comparison_table
from clfeval.analyses.context import Context
from clfeval.analyses.metrics import metric_table
from clfeval.analyses.overview import how_it_was_taken, what_was_read
from clfeval.core.errors import plural
from clfeval.core.schema import ALL_ROWS
from clfeval.core.version import VERSION
from clfeval.metrics.declaration import Metric
from clfeval.report.blocks import Block, Heading, Terms
from clfeval.report.result import Result

_INTERVALS = {
    "delong": "DeLong's variance, with the interval on the logit scale",
    "wilson": "Wilson's score interval",
    "influence": "Variance from influence values (the delta method), on a scale to suit the range",
    "bootstrap": "Percentile bootstrap",
    "bca": "Bias-corrected and accelerated bootstrap",
}
_TESTS = {
    "delong": "DeLong's paired test",
    "mcnemar": "McNemar's exact test",
    "influence": "a paired test from influence values",
    "bootstrap": "the paired bootstrap",
    "bca": "the paired bootstrap",
}
_AVERAGES = {
    "macro": "The plain mean over the classes.",
    "weighted": "The mean over the classes, weighted by their support.",
    "micro": "The metric of all the classes' decisions or scores, pooled.",
    "samples": "The mean over the rows of the metric on each row's labels.",
}


class Methods(Result):
    topic, title = "methods", "Methods"

    def __init__(self, context: Context) -> None:
        self.context = context

    def details(self) -> Iterator[Block]:
        context = self.context
        yield Terms([*_data(context), *_intervals(context), *_tests(context), _warnings(context)])
        yield Heading("Definitions")
        used = context.store.available(context.store.chosen)
        terms = {_base_title(metric): _meaning(metric) for metric in used}
        terms |= {f"{m.average.title()} average": _AVERAGES[m.average] for m in used if m.average}
        yield Terms([(title, meaning) for title, meaning in terms.items() if meaning])


def _base_title(metric: Metric) -> str:
    return metric.title.removesuffix(f" ({metric.average})")


def _meaning(metric: Metric) -> str:
    text = metric.description.partition("\n\n")[0].replace("`", "")
    if settings := ", ".join(f"{name} = {value}" for name, value in metric.settings.items()):
        text += f" Here {settings}."
    return f"{text} ({metric.source})" if metric.source else text


def _data(context: Context) -> Iterator[tuple[str, str]]:
    text, version = what_was_read(context), context.stored.get("clfeval", VERSION)
    if dropped := context.schema.dropped:
        text += f" Dropped for missing values: {plural(dropped, 'row')}."
    yield "Data", text
    yield "Models", f"{', '.join(context.names)}. {how_it_was_taken(context)}"
    yield (
        "Computation",
        f"clfeval {version}. Every figure comes from all the rows, with no binning or sampling "
        "of scores; tied scores count as one block. The trivial model gives every row the base "
        "rates and the commonest label.",
    )


def _by_method(table: pl.DataFrame, titles: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each method in a table of estimates, and the metrics that use it."""
    for (method,), rows in table.drop_nulls("method").group_by("method", maintain_order=True):
        yield method, ", ".join(dict.fromkeys(titles[name] for name in rows["metric"]))


def _intervals(context: Context) -> Iterator[tuple[str, str]]:
    settings, schema = context.settings.intervals, context.schema
    if settings.method == "none":
        yield "Intervals", "None were computed."
        return
    units = "Clusters of rows" if schema.clusters else "Rows"
    weights = ", and weights to be sampling weights" if schema.weighted else ""
    yield (
        "Intervals",
        f"Two-sided, at {100 * settings.confidence:g}%. {units} are taken to be "
        f"independent{weights}. The intervals cover chance in which rows were drawn, not in how "
        "the models were trained.",
    )
    titles = {metric.name: _base_title(metric) for metric in context.store.chosen}
    for method, names in _by_method(metric_table(context, None, [ALL_ROWS]), titles):
        how = _INTERVALS.get(method, method)
        if method in ("bootstrap", "bca"):
            how += f" of {settings.resamples:,} resamples, with seed {settings.seed}"
        yield "", f"{how}: {names}."


def _tests(context: Context) -> Iterator[tuple[str, str]]:
    titles = {metric.name: metric.title for metric in context.store.chosen}
    table = comparison_table(context, None, context.baseline, [ALL_ROWS])
    if ways := [f"{_TESTS.get(way, way)} for {names}" for way, names in _by_method(table, titles)]:
        holm = " Holm's p allows for the number of challengers." if len(context.names) > 2 else ""
        yield "Comparisons", f"By {'; '.join(ways)}.{holm}"
    if context.schema.groupings and context.settings.intervals.method != "none":
        yield (
            "Segments",
            "A gap's interval joins those of the segment and of the other rows (Newcombe's "
            "method). Holm's p allows for the number of segments.",
        )


def _warnings(context: Context) -> tuple[str, str]:
    if context.settings.intervals.method == "none":
        return "Warnings", "Without intervals no effect can be called clear, so none is warned of."
    return (
        "Warnings",
        f"An effect must be clear, at the {evidence.WARNING_LEVEL:.1%} level, and large: an AUC "
        f"under {evidence.CHANCE_AUC}; for given labels, a kappa under {evidence.CHANCE_KAPPA}; "
        f"log odds off by {evidence.LOG_ODDS_SHIFT}; a calibration slope outside "
        f"{1 / evidence.SLOPE_FACTOR} to {evidence.SLOPE_FACTOR}; an ECE of "
        f"{evidence.CALIBRATION_ERROR}; a Brier score {evidence.BRIER_EXCESS:.0%} above the "
        f"trivial model's; a challenger worse by {evidence.MODEL_DIFFERENCE}; a segment worse "
        f"by {evidence.SEGMENT_GAP}; or a PSI of {evidence.LARGE_PSI}. "
        "With few rows, a real fault may not be clear.",
    )
