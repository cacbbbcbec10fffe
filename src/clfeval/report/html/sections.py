"""The report's sections, in reading order. One with nothing to show is left out."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from clfeval.base.errors import InputError, option
from clfeval.evaluation.banded import usual_gains
from clfeval.evaluation.rules import Checks
from clfeval.report.contrasts import gap_metric
from clfeval.report.html import methods, tables
from clfeval.report.html.blocks import Block, Heading, Section, Slider
from clfeval.report.html.figures import figures, left_out
from clfeval.report.html.slider import slider_data
from clfeval.report.summary import Grid, extra_items, headline_metrics, metric_items

if TYPE_CHECKING:
    from clfeval.evaluation.result import Evaluation

# Tables that take a page for each model are given for this many, the baseline first.
MOST_DETAILED = 3
MOST_SLIDERS = 12
# The section in which each result from `including` belongs. Any other gets one of its own.
_HOMES = {
    "threshold": "threshold",
    "thresholds": "threshold",
    "decision_curve": "threshold",
    "gains": "gains",
}
_TITLES = {
    "threshold": "Chosen threshold",
    "thresholds": "Table of thresholds",
    "stability": "Stability",
    "backtest": "Back-test",
}
_EXPLAINED = {
    "stability": "The population stability index (PSI) sums how far each band's share of the rows "
    "has moved from the reference's. By custom, under 0.1 is steady and over 0.25 a large shift.",
    "backtest": "A small p-value says that a grade has more defaults than its probability allows.",
}


def sections(ev: "Evaluation") -> list[Section]:
    def own(key: str) -> Section:
        return Section(key if key == "checks" else f"added-{key}", _title(key), _added(ev, key))

    asked = ev.settings.metrics is not None
    metrics = [_section(ev, "metrics", "Metrics" if asked else "All metrics", _every_metric)]
    found = [
        *(own(key) for key in ev.extras if key == "checks"),
        *metrics * asked,
        _section(ev, "ranking", "Ranking", _ranking),
        _section(ev, "threshold", "Threshold" if _can_slide(ev) else "Labels", _labels),
        _section(ev, "classes", "Classes" if ev.task == "multiclass" else "Each label", _classes),
        _section(ev, "calibration", "Calibration", _calibration),
        _section(ev, "gains", "Gains", _gains),
        _section(ev, "segments", "Segments", _segments),
        _section(ev, "comparison", "Comparison", _comparison),
        *(own(key) for key in ev.extras if key != "checks" and key not in _HOMES),
        *metrics * (not asked),
        _section(ev, "methods", "Methods", methods.methods),
    ]
    return [section for section in found if section.blocks]


def _section(
    ev: "Evaluation", topic: str, title: str, build: Callable[["Evaluation"], Iterator[Block]]
) -> Section:
    blocks: list[Block] = []
    try:
        blocks += build(ev)
    except InputError as error:
        blocks.append(left_out("The rest of this section", error))
    for key in (key for key in ev.extras if _HOMES.get(key) == topic):
        blocks += [Heading(_title(key))] * (key != "gains") + _added(ev, key)
    fitted = (tables.in_panels(each) if isinstance(each, Grid) else [each] for each in blocks)
    return Section(topic, title, [block for parts in fitted for block in parts])


def _title(key: str) -> str:
    return _TITLES.get(key) or key.replace("_", " ").capitalize()


def _added(ev: "Evaluation", key: str) -> list[Block]:
    if isinstance(result := ev.extras[key], Checks):
        return [*tables.checks(result)]
    items = extra_items(result) or ["This result is in the workbook and the JSON result."]
    return [*filter(None, [_EXPLAINED.get(key)]), *items]


def _headline(ev: "Evaluation", group: str) -> Iterator[Block]:
    yield from metric_items(ev, {"Metric": headline_metrics(ev).get(group, [])})


def _detailed(ev: "Evaluation", able: Callable[[Any], Any] = bool) -> list[str]:
    models = [model.name for model in ev.study.models if able(model)]
    return sorted(models, key=lambda name: name != ev.baseline)[:MOST_DETAILED]


def _others(ev: "Evaluation", able: Callable[[Any], Any] = bool) -> list[str]:
    more = sum(bool(able(model)) for model in ev.study.models) - MOST_DETAILED
    return [f"The workbook and the JSON result have this for {more} more of the models."] * (
        more > 0
    )


def _ranking(ev: "Evaluation") -> Iterator[Block]:
    if not any(model.kind for model in ev.study.models):
        return
    yield "How well the scores put the rows in order, whatever the threshold."
    yield from _headline(ev, "Ranking")
    yield from figures(
        ev, "roc", "precision_recall", *("distribution", "ks") * (ev.task == "binary")
    )


def _can_slide(ev: "Evaluation") -> bool:
    return ev.task != "multiclass" and any(model.kind for model in ev.study.models)


def _labels(ev: "Evaluation") -> Iterator[Block]:
    if any(model.labels for model in ev.study.models):
        yield "How often the labels in use are right."
        yield from _headline(ev, "Labels")
    elif _can_slide(ev):
        yield f"No threshold is in use. Give {option('threshold')} for label metrics with intervals."
    yield from figures(ev, "confusion", *("thresholds", "decision") * (ev.task == "binary"))
    if _can_slide(ev):
        yield from _slider(ev)


def _slider(ev: "Evaluation") -> Iterator[Block]:
    every = sorted(ev.select_each(), key=lambda each: each.model.name != ev.baseline)
    choices = [
        slider_data(each, ", ".join(filter(None, each.labels.values())))
        for each in every[:MOST_SLIDERS]
    ]
    costs = getattr(ev.extras.get("threshold"), "costs", None)
    yield Heading("At another threshold")
    yield Slider(choices, costs or {"tp": 0, "fp": 1, "fn": 1, "tn": 0})
    if len(every) > len(choices):
        yield f"The slider has the first {len(choices)} of {len(every):,} models and labels."


def _classes(ev: "Evaluation") -> Iterator[Block]:
    for model in _detailed(ev) if ev.task != "binary" else ():
        yield from tables.class_table(ev, model)
        if ev.task == "multiclass" and ev.select(model).model.labels:
            yield from tables.confused_pairs(ev, model)
    yield from _others(ev) * (ev.task != "binary")


def _calibration(ev: "Evaluation") -> Iterator[Block]:
    def able(model: Any) -> Any:
        return model.has_probabilities

    if not (models := _detailed(ev, able)):
        return
    yield "Whether the probabilities mean what they say."
    yield from _headline(ev, "Probability")
    yield from figures(ev, "calibration")
    if ev.task != "multilabel":
        for model in models:
            yield from tables.reliability(ev, model)
        yield from _others(ev, able)


def _gains(ev: "Evaluation") -> Iterator[Block]:
    if ev.task == "binary" and any(model.kind for model in ev.study.models):
        yield "What is gained by taking the best-scored rows first."
        yield from figures(ev, "gain", "lift")
        for table in usual_gains(ev).values():
            yield from extra_items(table)


def _segments(ev: "Evaluation") -> Iterator[Block]:
    if ev.segments:
        names, which = tables.listed_segments(ev)
        yield f"The results by {', '.join(ev.study.by)}. {which}"
        yield from figures(ev, "segments", metric=gap_metric(ev, ev.baseline), segment=names)
        for model in _detailed(ev):
            yield from tables.segment_table(ev, model, names)
        yield from _others(ev)


def _comparison(ev: "Evaluation") -> Iterator[Block]:
    if len(ev.models) > 1:
        yield f"Each model against {ev.baseline}. The differences are paired, row by row."
        yield from figures(ev, "comparison")
        yield from tables.comparisons(ev)


def _every_metric(ev: "Evaluation") -> Iterator[Block]:
    figures, asked = ev.figures, ev.settings.metrics is not None
    metrics = [
        metric
        for metric in figures.chosen
        if not figures.is_per_class(metric)
        and (asked or any(figures.has(metric, model) for model in figures.models))
    ]
    yield from metric_items(ev, {"Metric": metrics}, trivial=asked)
