"""A threshold choice as it is reported, from the plain data of `ThresholdChoice.to_dict()`."""

import math
from collections.abc import Iterator, Mapping, Sequence

from clfeval.analyses import evidence
from clfeval.analyses.context import Context
from clfeval.analyses.tables import MOST_LINES, Record, cut_short, within
from clfeval.core.errors import NeedsRowsError, option
from clfeval.core.formatting import format_amount, format_number, format_percent, format_score
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import AT_A_THRESHOLD
from clfeval.report.blocks import Cell, Finding, Item, Row, Table
from clfeval.report.result import Result

_OTHER_ROWS = "It was chosen on other rows than these, and its figures are of those."


def choice_items(choice: Record, metrics: Mapping[str, Metric]) -> list[Item]:
    points, aim = choice["choices"], choice["maximize"] or choice["minimize"]
    costs = ["cost"] if choice["costs"] else []
    names = list(dict.fromkeys([aim, *choice["at_least"], *choice["at_most"], *costs]))
    if points[0]["class"] is None:
        rows: list[Row] = [["Threshold", *map(_threshold_cell, points)]]
        for name in dict.fromkeys([*names, *AT_A_THRESHOLD]):
            rows.append(
                [metrics[name].title, *(_metric_cell(p, name, metrics[name]) for p in points)]
            )
        table = Table(["Best threshold", *(point["model"] for point in points)], rows)
        return [_opening(choice), table, *choice["notes"]]
    several = len({point["model"] for point in points}) > 1
    rows = [
        [
            f"{point['model']}, {point['class']}" if several else point["class"],
            _threshold_cell(point),
            *(_metric_cell(point, name, metrics[name]) for name in names),
        ]
        for point in points[:MOST_LINES]
    ]
    table = Table(["Class", "Threshold", *(metrics[name].title for name in names)], rows)
    more = cut_short(len(points), MOST_LINES, "rows")
    return [_opening(choice), table, *more, *choice["notes"][:MOST_LINES]]


def _opening(choice: Record) -> str:
    text = f"Threshold for the {_aim(choice)} {choice['maximize'] or choice['minimize']}"
    limits = [
        f"{name} {end.replace('_', ' ')} {bound:g}"
        for end in ("at_least", "at_most")
        for name, bound in choice[end].items()
    ]
    if limits:
        text += f" with {' and '.join(limits)}"
    if costs := [
        f"{outcome} {cost:g}" for outcome, cost in (choice["costs"] or {}).items() if cost
    ]:
        text += f" (costs: {', '.join(costs)})"
    if any(point["cross_fitted"] for point in choice["choices"]):
        return f"{text}. Figures are in-sample, then cross-fitted in parentheses."
    return f"{text}. Figures are in-sample."


def _aim(choice: Record) -> str:
    return "highest" if choice["maximize"] else "lowest"


def _threshold_cell(point: Record) -> Cell:
    # In full, since a rounded threshold may flag other rows.
    low, high = format_score(point["low"]), format_score(point["high"])
    return Cell(str(point["value"]), f"[{low}, {high}]" if low else "")


def _metric_cell(point: Record, name: str, metric: Metric) -> str:
    def show(values: Record) -> str:
        is_count = metric.interval == "total" and values[name] is not None
        return format_amount(values[name]) if is_count else format_number(values[name])

    text = show(point["in_sample"])
    return f"{text} ({show(point['cross_fitted'])})" if point["cross_fitted"] else text


def thresholds_in_use(context: Context) -> str:
    """Where the confusion matrices and the label metrics are, as against a chosen threshold."""
    ways: dict[str, list[str]] = {}
    for model in context.schema.models:
        if model.labels == "threshold":
            ways.setdefault(f"at {model.shown_threshold}", []).append(model.name)
        elif model.has_labels:
            way = "of the given labels" if model.labels == "given" else "of the best-scored class"
            ways.setdefault(way, []).append(model.name)
    parts = [
        f"{way} for {', '.join(names)}" if len(ways) > 1 else way for way, names in ways.items()
    ]
    return f"The confusion matrix and the label metrics are {'; '.join(parts)}."


class ChosenThresholds(Result):
    topic, key, title = "threshold", "threshold", "Chosen threshold"

    def __init__(self, context: Context, choice: Record, metrics: Mapping[str, Metric]) -> None:
        self.context, self.choice, self.metrics = context, choice, metrics
        self.points: Sequence[Record] = [point for point in choice["choices"] if point["met"]]

    def data(self) -> Record:
        return self.choice

    @property
    def is_of_other_rows(self) -> bool:
        """Whether its counts show that it was chosen on other rows, such as last month's."""
        of_all_rows = (point["in_sample"] for point in self.points if not point["segment"])
        counts: Record = next(of_all_rows, {})
        if not counts.keys() >= {"tp", "fp", "fn", "tn"}:
            return False
        try:
            positives, total = self.context.class_totals
        except NeedsRowsError:
            return False
        then = counts["tp"] + counts["fn"]
        return not (
            math.isclose(then + counts["fp"] + counts["tn"], total)
            and any(math.isclose(then, now) for now in positives)
        )

    def summary(self) -> Iterator[Item]:
        yield from choice_items(self.choice, self.metrics)
        if self.is_of_other_rows:
            yield _OTHER_ROWS
        models = {model.name: model for model in self.context.schema.models if model.has_labels}
        pairs = ((models.get(point["model"]), str(point["value"])) for point in self.points)
        if any(m and (m.labels != "threshold" or m.shown_threshold != value) for m, value in pairs):
            text = thresholds_in_use(self.context)
            if self.context.task != "multiclass":
                text += f" To have them at this choice, give it as {option('threshold')}."
            yield text

    def findings(self) -> Iterator[Finding]:
        context, choice = self.context, self.choice
        if context.task != "binary":
            return
        name = choice["maximize"] or choice["minimize"]
        titles = {metric.name: evidence.in_sentence(metric) for metric in context.store.chosen}
        goal = f"{_aim(choice)} {titles.get(name, name)}"
        if choice["at_least"] or choice["at_most"]:
            goal += " within the limits"
        for point in self.points[: evidence.MOST_DESCRIBED]:
            value, there = point["value"], point["cross_fitted"] or point["in_sample"]
            if isinstance(value, float) and float(f"{value:.4g}") != value:
                value = f"about {value:.4g}" if abs(value) < 1000 else f"about {value:,.0f}"
            recall = math.nan if there["recall"] is None else there["recall"]
            text = (
                f"the threshold with the {goal}{within(point, ' in ')} is {value}. "
                f"{'Cross-fitted' if point['cross_fitted'] else 'In-sample'}, it flags "
                f"{format_percent(there['queue_rate'])} of rows and finds {format_percent(recall)} "
                "of "
                f"'{context.schema.classes[1]}'."
            )
            if self.is_of_other_rows:
                text += f" {_OTHER_ROWS}"
            yield Finding("result", evidence.about(context, point["model"], text))
