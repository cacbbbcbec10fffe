"""The methods section: what was read, how intervals were made, and what each metric means."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from clfeval import __version__
from clfeval.analyses import evidence
from clfeval.core.errors import plural
from clfeval.metrics.declaration import Metric
from clfeval.report.html.blocks import Block, Heading, Terms
from clfeval.report.summary import how_it_was_taken, what_was_read

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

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


def methods(ev: "Evaluation") -> Iterator[Block]:
    yield Terms([*_data(ev), *_intervals(ev), *_tests(ev), _warnings(ev)])
    yield Heading("Definitions")
    figures = ev.figures
    used = [m for m in figures.chosen if any(figures.has(m, model) for model in figures.models)]
    terms = {metric.title.removesuffix(f" ({metric.average})"): _meaning(metric) for metric in used}
    terms |= {f"{m.average.title()} average": _AVERAGES[m.average] for m in used if m.average}
    yield Terms([(title, meaning) for title, meaning in terms.items() if meaning])


def _meaning(metric: Metric) -> str:
    text = metric.description.partition("\n\n")[0].replace("`", "")
    settings = ", ".join(f"{name} = {value}" for name, value in metric.settings.items())
    return (
        text + f" Here {settings}." * bool(settings) + f" ({metric.source})" * bool(metric.source)
    )


def _data(ev: "Evaluation") -> Iterator[tuple[str, str]]:
    schema = ev.schema
    dropped = f" Dropped for missing values: {plural(schema.dropped, 'row')}." * bool(
        schema.dropped
    )
    yield "Data", what_was_read(ev) + dropped
    yield "Models", f"{', '.join(ev.models)}. {how_it_was_taken(ev, brackets=False)}"
    yield (
        "Computation",
        f"clfeval {__version__}. Every figure comes from all the rows, with no binning or sampling "
        "of scores; tied scores count as one block. The trivial model gives every row the base "
        "rates and the commonest label.",
    )


def _intervals(ev: "Evaluation") -> Iterator[tuple[str, str]]:
    settings, schema = ev.settings.intervals, ev.schema
    if settings.method == "none":
        yield "Intervals", "None were computed."
        return
    units = "Clusters of rows" if schema.clusters else "Rows"
    text = (
        f"Two-sided, at {100 * settings.confidence:g}%. {units} are taken to be independent"
        f"{', and weights to be sampling weights' * schema.weighted}. The intervals cover chance in "
        "which rows were drawn, not in how the models were trained."
    )
    yield "Intervals", text
    titles = {m.name: m.title.removesuffix(f" ({m.average})") for m in ev.figures.chosen}
    table = ev.metric_table(segments=False).drop_nulls("method")
    for (method,), rows in table.group_by("method", maintain_order=True):
        names = ", ".join(dict.fromkeys(titles[name] for name in rows["metric"]))
        how = _INTERVALS.get(method, method)
        if method in ("bootstrap", "bca"):
            how += f" of {settings.resamples:,} resamples, with seed {settings.seed}"
        yield "", f"{how}: {names}."


def _tests(ev: "Evaluation") -> Iterator[tuple[str, str]]:
    if len(ev.models) > 1:
        titles = {metric.name: metric.title for metric in ev.figures.chosen}
        table = ev.comparison_table(segments=False).drop_nulls("method")
        ways = [
            f"{_TESTS.get(method, method)} for "
            + ", ".join(dict.fromkeys(titles[name] for name in rows["metric"]))
            for (method,), rows in table.group_by("method", maintain_order=True)
        ]
        holm = " Holm's p allows for the number of challengers." * (len(ev.models) > 2)
        if ways:
            yield "Comparisons", f"By {'; '.join(ways)}.{holm}"
    if ev.segments and ev.settings.intervals.method != "none":
        yield (
            "Segments",
            "A gap's interval joins those of the segment and of the other rows (Newcombe's "
            "method). Holm's p allows for the number of segments.",
        )


def _warnings(ev: "Evaluation") -> tuple[str, str]:
    if ev.settings.intervals.method == "none":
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
