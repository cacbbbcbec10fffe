"""The report's sections, in reading order. One with nothing to show is left out."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, dropwhile, takewhile
from math import isfinite
from typing import TYPE_CHECKING, Any

from clfeval.analyses import methods
from clfeval.analyses.checks.rules import Checks
from clfeval.analyses.thresholds.choice import ThresholdChoice
from clfeval.analyses.thresholds.slider import slider_data
from clfeval.core.errors import option
from clfeval.evaluation.banded import usual_gains
from clfeval.metrics.declaration import Metric
from clfeval.report.added import topic_of
from clfeval.report.contrasts import gap_metric
from clfeval.report.html import tables
from clfeval.report.html.blocks import Block, Columns, Heading, Section, Slider, unless_refused
from clfeval.report.html.figures import figures
from clfeval.report.summary import Grid, extra_items, headline_metrics, metric_items

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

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
    "gains": "Each band of scores, riskiest first. Found is the share of all positives down to "
    "that band, and KS the gap there between the two classes' shares.",
}


def sections(ev: "Evaluation") -> list[Section]:
    def own(key: str) -> Section:
        return Section(topic_of(key), _title(key), _added(ev, key))

    asked = ev.settings.metrics is not None
    metrics = [_section(ev, "metrics", "Metrics" if asked else "All metrics", _every_metric)]
    homeless = [key for key in ev.extras if key not in _HOMES]
    checks = [key for key in homeless if isinstance(ev.extras[key], Checks)]
    found = [
        *map(own, checks),
        *metrics * asked,
        _section(ev, "ranking", "Ranking", _ranking),
        _section(ev, "threshold", "Threshold" if _can_slide(ev) else "Labels", _labels),
        _section(ev, "classes", "Classes" if ev.task == "multiclass" else "Each label", _classes),
        _section(ev, "calibration", "Calibration", _calibration),
        _section(ev, "gains", "Gains", _gains),
        _section(ev, "segments", "Segments", _segments),
        _section(ev, "comparison", "Comparison", _comparison),
        *(own(key) for key in homeless if key not in checks),
        *metrics * (not asked),
        _section(ev, "methods", "Methods", methods.methods),
    ]
    return [section for section in found if section.blocks]


def _section(
    ev: "Evaluation", topic: str, title: str, build: Callable[["Evaluation"], Iterator[Block]]
) -> Section:
    blocks = list(unless_refused("The rest of this section", build(ev)))
    for key in (key for key in ev.extras if _HOMES.get(key) == topic):
        blocks += [Heading(_title(key), topic_of(key))] * (key != "gains") + _added(ev, key)
    return Section(topic, title, blocks)


def _title(key: str) -> str:
    return _TITLES.get(key) or (key[:1].upper() + key[1:]).replace("_", " ")


def _added(ev: "Evaluation", key: str) -> list[Block]:
    if isinstance(result := ev.extras[key], Checks):
        return [*tables.checks(result)]
    items = extra_items(result) or ["This result is in the workbook and the JSON result."]
    opening = [*filter(None, [_EXPLAINED.get(key)]), *takewhile(_is_text, items)]
    return [*opening, *_columns(dropwhile(_is_text, items))]


def _is_text(block: Block) -> bool:
    return isinstance(block, str)


def _columns(*parts: Iterable[Block]) -> list[Block]:
    blocks = list(chain(*parts))
    return [Columns(blocks)] if blocks else []


def _metric_tables(
    ev: "Evaluation", groups: dict[str, list[Metric]], trivial: bool = True
) -> Iterator[Block]:
    for item in metric_items(ev, groups, trivial):
        if isinstance(item, Grid) and trivial:
            item.header[-1] = "Trivial model"
        yield item


def _headline(ev: "Evaluation", group: str) -> Iterator[Block]:
    return _metric_tables(ev, {"Metric": headline_metrics(ev).get(group, [])})


def _detailed(ev: "Evaluation", able: Callable[[Any], Any] = bool) -> list[str]:
    models = [model.name for model in ev.schema.models if able(model)]
    return sorted(models, key=lambda name: name != ev.baseline)[:MOST_DETAILED]


def _others(ev: "Evaluation", able: Callable[[Any], Any] = bool) -> list[str]:
    more = sum(bool(able(model)) for model in ev.schema.models) - MOST_DETAILED
    return [f"The workbook and the JSON result have this for {more} more of the models."] * (
        more > 0
    )


def _ranking(ev: "Evaluation") -> Iterator[Block]:
    if not any(model.kind for model in ev.schema.models):
        return
    yield "How well the scores put the rows in order, whatever the threshold."
    yield from _headline(ev, "Ranking")
    yield from _columns(figures(ev, "roc", "precision_recall"))
    if ev.task == "binary":
        yield from _columns(figures(ev, "distribution", "ks"))


def _can_slide(ev: "Evaluation") -> bool:
    return ev.task != "multiclass" and any(model.kind for model in ev.schema.models)


def _labels(ev: "Evaluation") -> Iterator[Block]:
    if any(model.labels for model in ev.schema.models):
        yield "How often the labels in use are right."
    elif _can_slide(ev):
        yield f"No threshold is in use. With {option('threshold')}, label metrics get intervals."
    charts = ("confusion", *("decision", "thresholds") * (ev.task == "binary"))
    yield from _columns(_headline(ev, "Labels"), figures(ev, *charts))
    if _can_slide(ev):
        yield from unless_refused("The slider", _slider(ev))


def _slider(ev: "Evaluation") -> Iterator[Block]:
    every = sorted(ev.select_each(), key=lambda each: each.model.name != ev.baseline)
    searches = [each for each in ev.extras.values() if isinstance(each, ThresholdChoice)]
    best = [point for search in searches for point in search.to_dict()["choices"] if point["met"]]
    choices = []
    for each in every[:MOST_SLIDERS]:
        model, _, class_ = each.labels.values()
        name = ", ".join(filter(None, (model if len(ev.models) > 1 else None, class_)))
        own = (point["value"] for point in best if each.labels.items() <= point.items())
        # A grade is a stop already.
        choices.append(slider_data(each, name, () if ev.schema.grades else filter(isfinite, own)))
    costs = next(filter(None, (search.costs for search in searches)), None)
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
        return model.has_confidence

    if not (models := _detailed(ev, able)):
        return
    yield "Whether the probabilities mean what they say."
    reliability = (
        unless_refused("The reliability table", tables.reliability(ev, model))
        for model in models * (ev.task != "multilabel")
    )
    yield from _columns(_headline(ev, "Probability"), figures(ev, "calibration"), *reliability)
    yield from _others(ev, able) * (ev.task != "multilabel")


def _gains(ev: "Evaluation") -> Iterator[Block]:
    if ev.task == "binary" and any(model.kind for model in ev.schema.models):
        yield "What is gained by taking the best-scored rows first."
        yield from _columns(figures(ev, "gain", "lift"))
        yield from unless_refused("The gains table", _gains_tables(ev))


def _gains_tables(ev: "Evaluation") -> Iterator[Block]:
    for table in usual_gains(ev).values():
        yield _EXPLAINED["gains"]
        yield from extra_items(table)


def _segments(ev: "Evaluation") -> Iterator[Block]:
    if not ev.segments:
        return
    names, which = tables.listed_segments(ev)
    yield f"The results by {', '.join(ev.schema.by)}. {which}"
    models = _detailed(ev)
    yield from _columns(
        figures(ev, "segments", metric=gap_metric(ev, ev.baseline), segment=names),
        *(unless_refused("The table of gaps", tables.gaps(ev, each, names)) for each in models),
    )
    for model in models:
        yield from tables.segment_table(ev, model, names)
    yield from _others(ev)


def _comparison(ev: "Evaluation") -> Iterator[Block]:
    if len(ev.models) > 1:
        yield f"Each model against {ev.baseline}. The differences are paired, row by row."
        table = unless_refused("The table of differences", tables.comparisons(ev))
        yield from _columns(figures(ev, "comparison"), table)


def _every_metric(ev: "Evaluation") -> Iterator[Block]:
    figures, asked = ev.figures, ev.settings.metrics is not None
    groups: dict[str, list[Metric]] = {}
    for metric in figures.chosen:
        held = asked or any(figures.has(metric, model) for model in figures.models)
        if held and not figures.is_per_class(metric):
            groups.setdefault("Metric" if asked else _family(metric), []).append(metric)
    yield from _columns(_metric_tables(ev, groups, trivial=asked))


def _family(metric: Metric) -> str:
    if metric.probabilities:
        return "Of the probabilities"
    if metric.family == "counts":
        return "Counts"
    ranks = metric.summary == "ranking" or metric.name.startswith("top_")
    return "Of the ranking" if ranks else "Of the labels"
