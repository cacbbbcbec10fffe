"""Each class's own metrics, and which classes do worst."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from clfeval.analyses import display, evidence
from clfeval.analyses.context import Context
from clfeval.analyses.labels.confusion import commonest_errors
from clfeval.analyses.tidy import Entry, tidy
from clfeval.core.errors import InputError, NeedsRowsError, check_number, plural
from clfeval.core.formatting import format_amount
from clfeval.core.schema import ALL_ROWS
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import CLASS_COLUMNS, CLASS_SUMMARY
from clfeval.report.blocks import Finding, Item, Row, Table
from clfeval.report.result import Result


def worst_classes(context: Context, metric: Metric, model: int, top: int) -> list[int]:
    """Of those whose value is defined."""
    (estimates,) = context.store.estimates(model, [metric])
    order = display.worst_first(estimates.value[0], metric)
    return list(order[~np.isnan(estimates.value[0, order])][:top].tolist())


def worst_class_table(context: Context, name: str | Metric, model: int, top: int) -> pl.DataFrame:
    check_number("top", top, 1, whole=True)
    (metric,) = context.store.named(name)
    if context.task == "binary":
        raise InputError("A binary task has no table of classes. See recall and specificity")
    if not context.store.is_per_class(metric):
        raise InputError(
            f"{name!r} has no value for each class in this task. Try 'f1' or 'roc_auc'"
        )
    (estimates,) = context.store.estimates(model, [metric])
    table = tidy(context.schema, [Entry(model, metric.name, ALL_ROWS, estimates)])
    table = table.drop("segment").with_columns(support=context.class_totals[0])
    return table[worst_classes(context, metric, model, top)]


class Classes(Result):
    topic = "classes"

    def __init__(self, context: Context) -> None:
        self.context, self.noun = context, "class" if context.task == "multiclass" else "label"
        self.title = "Classes" if context.task == "multiclass" else "Each label"

    def summary(self) -> Iterator[Item]:
        context, model = self.context, self.context.baseline
        if not (metrics := self._metrics(CLASS_SUMMARY, model)):
            return
        title, classes = "Class", list(range(len(context.schema.classes)))
        whose = f" ({context.names[model]})" if len(context.names) > 1 else ""
        if len(classes) > display.MOST_IN_SUMMARY:
            key = _ordering_metric(metrics)
            title = f"Worst by {key.name}"
            classes = worst_classes(context, key, model, display.MOST_IN_SUMMARY // 2)
        yield self._table([title + whose, "Rows"], metrics, model, classes)
        if context.store.is_default and (errors := self._errors(model, 3, "as")):
            yield Table([f"Most confused{whose}", "Rows", "Of the class"], errors)

    def details(self) -> Iterator[Item]:
        context = self.context
        if context.task == "binary":
            return
        models, others = display.detailed_models(context)
        for model in models:
            yield from self._of_model(model)
            if errors := self._errors(model, 8, "taken for"):
                title = display.whose(context, "Commonest errors", model)
                yield Table([title, display.rows_title(context), "Of the class"], errors)
        yield from others

    def findings(self) -> Iterator[Finding]:
        context, model = self.context, self.context.baseline
        for metric in context.store.held(("recall", "roc_auc"), model, per_class=True)[:1]:
            for class_ in worst_classes(context, metric, model, 1):
                name, value = (
                    context.schema.classes[class_],
                    context.estimate(metric, model, None, class_),
                )
                text = f"the lowest {evidence.in_sentence(metric)} is that of '{name}', {value}."
                yield Finding("result", evidence.about(context, context.names[model], text))

    def _metrics(self, usual: Sequence[str], model: int) -> list[Metric]:
        store = self.context.store
        return store.held(usual if store.is_default else None, model, per_class=True)

    def _of_model(self, model: int) -> Iterator[Item]:
        context, names = self.context, self.context.schema.classes
        if not (metrics := [m for m in self._metrics(CLASS_COLUMNS, model) if m.name != "support"]):
            return
        classes = list(range(len(names)))
        if len(classes) > display.MOST_ON_PAGE:
            key = _ordering_metric(metrics)
            classes = worst_classes(context, key, model, display.MOST_ON_PAGE // 2)
            every, by = plural(len(names), self.noun), evidence.in_sentence(key)
            yield f"The {len(classes)} worst of {every} by {by}. {display.ELSEWHERE}"
        title = display.whose(context, self.noun.capitalize(), model)
        yield self._table([title, display.rows_title(context)], metrics, model, classes)
        yield from display.remarks(
            (context.estimate(metric, model, None, k).note, metric, names[k])
            for metric in metrics
            for k in sorted(classes)
        )

    def _table(
        self, leading: list[str], metrics: Sequence[Metric], model: int, classes: Sequence[int]
    ) -> Table:
        context = self.context
        try:
            sizes = [format_amount(weight) for weight in context.class_totals[0][classes]]
        except NeedsRowsError:
            sizes = ["n/a"] * len(classes)
        rows: list[Row] = [
            [
                context.schema.classes[k],
                size,
                *(display.cell(context, m, model, None, k) for m in metrics),
            ]
            for k, size in zip(classes, sizes, strict=True)
        ]
        return Table([*leading, *(metric.title for metric in metrics)], rows)

    def _errors(self, model: int, top: int, verb: str) -> list[Row]:
        if self.context.task != "multiclass":
            return []
        try:
            errors = commonest_errors(self.context, model, top)
        except NeedsRowsError:
            return []
        return [
            [f"{truth} {verb} {predicted}", format_amount(rows), f"{share:.1%}"]
            for truth, predicted, rows, share in errors
        ]


def _ordering_metric(metrics: Sequence[Metric]) -> Metric:
    return next((metric for metric in metrics if metric.name == "recall"), metrics[0])
