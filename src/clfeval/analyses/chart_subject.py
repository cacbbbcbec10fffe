"""Which models and classes a chart shows, and what it calls them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clfeval.analyses.context import Context
from clfeval.analyses.display import worst_first
from clfeval.analyses.selection import Label, Segment, Selection
from clfeval.charts.layout import shown
from clfeval.charts.records import MOST_STACKED, Chart, Panel, small_multiples
from clfeval.core.errors import InputError, plural
from clfeval.core.formatting import format_number
from clfeval.core.schema import ALL_ROWS, ModelSpec
from clfeval.metrics import presets
from clfeval.metrics.declaration import Metric

Models: TypeAlias = str | Sequence[str] | None
Classes: TypeAlias = Label | Sequence[Label] | None

# Up to this many classes are all shown. Of more, the worst few are.
MOST_CLASSES, FEW_CLASSES = 10, 6
MOST_PANELS = 60


class Subject(NamedTuple):
    """What a chart is of. `models` have no class; `classes` is `[None]` for a binary task."""

    context: Context
    models: list[Selection]
    classes: Sequence[int | None]
    # Whether the user named the classes.
    chosen: bool
    # How the classes were picked, if they are not all there.
    remark: str = ""

    def selections(self) -> list[Selection]:
        return [model._replace(class_=k) for model in self.models for k in self.classes]

    def one_model_unless_few(self, asked: Models) -> "Subject":
        """Unasked, several models times several classes are too many: keep the baseline's."""
        if asked is not None or len(self.classes) == 1 or len(self.selections()) <= MOST_CLASSES:
            return self
        return self._replace(models=[self.leading_model])

    @property
    def leading_model(self) -> Selection:
        """The baseline, or else the first."""
        return min(self.models, key=lambda model: model.number != self.context.baseline)

    def name(self, one: Selection) -> str:
        """What tells one selection from the others in the chart."""
        model = one.model.name if len(self.models) > 1 else None
        class_ = one.labels["class"] if len(self.classes) > 1 else None
        return ", ".join(shown(name) for name in (model, class_) if name is not None)

    def title(self, what: str, *more: str) -> str:
        """The chart's name, and what all its parts have in common."""
        schema, first, parts = self.context.schema, self.models[0], []
        if len(self.models) == 1 < len(schema.models):
            parts.append(shown(first.model.name))
        if len(self.classes) == 1 and self.classes[0] is not None:
            parts.append(f"{shown(schema.classes[self.classes[0]])} against the rest")
        if first.segment is not None:
            grouping, name = schema.segments[first.segment][0], shown(first.segment)
            parts.append(name if grouping.side_by_side else f"{shown(grouping.title)} = {name}")
        details = ", ".join(filter(None, (*parts, self.remark, *more)))
        return f"{what}: {details}" if details else what

    def headline(self, one: Selection, name: str, words: str, interval: bool = True) -> str:
        """`AUC 0.731 (0.620 to 0.818)`."""
        (metric,) = self.context.store.named(name)
        estimate = self.context.estimate(metric, one.number, one.segment, one.class_)
        if math.isnan(estimate.value):
            return f"{words} undefined"
        return f"{words} {estimate if interval else format_number(estimate.value)}"

    def panel_title(self, one: Selection, text: str) -> str:
        """On two lines where the panels are narrow."""
        narrow = len(self.models) * len(self.classes) > MOST_STACKED
        return f"{self.name(one)}\n{text}".strip() if narrow else joined(self.name(one), text)

    def in_panels(self, title: str, panel: Callable[[Selection], Panel]) -> Chart:
        """Scores differ in scale from model to model, so each gets a panel of its own."""
        if len(selections := self.selections()) > MOST_PANELS:
            raise InputError(
                f"This chart would have {len(selections):,} panels; the limit is {MOST_PANELS}. "
                "Choose some with model= or class_="
            )
        return small_multiples(self.title(title), list(map(panel, selections)))

    def worst(self, name: str, most: int) -> "Subject":
        """The classes on which the leading model does worst."""
        schema, store, model = self.context.schema, self.context.store, self.leading_model
        grouping, code = (ALL_ROWS, 0) if model.segment is None else schema.segments[model.segment]
        (metric,) = store.named(name)
        (estimates,) = store.estimates(model.number, [metric], grouping)
        order = worst_first(estimates.value[code], metric)
        every = plural(len(schema.classes), "class" if schema.task == "multiclass" else "label")
        remark = f"the {most} worst of {every} by {metric.title}"
        return self._replace(classes=order[:most].tolist(), remark=remark)

    def check_one_value(self, metrics: Sequence[Metric]) -> None:
        """Refuse metrics that have no single value for this subject."""
        if len(self.classes) > 1:
            raise InputError("This chart is for one class at a time. Give class_= a single one")
        for metric in metrics:
            self.context.check_class(metric, self.classes[0])


def joined(name: str, text: str) -> str:
    return f"{name}: {text}" if name and text else name or text


def choose(
    context: Context,
    model: Models,
    segment: Segment | None,
    class_: Classes,
    able: Callable[[ModelSpec], bool] = bool,
    *,
    pooled: bool = False,
    every_class: bool = False,
) -> Subject:
    """Unnamed, the models are all that are `able`, and the classes are all or the worst few.

    `pooled`: the chart takes the classes together.
    """
    base = context.select(None, segment)
    if model is None:
        numbers = [k for k in context.models if able(context.schema.models[k])] or [base.number]
    else:
        numbers = [context.model(name) for name in listed(model, "model")]
    models = [base._replace(number=number) for number in numbers]
    if class_ is not None or context.task == "binary" or pooled:
        named = [None] if class_ is None else listed(class_, "class_")
        return Subject(
            context, models, [context.select(class_=name).class_ for name in named], True
        )
    every = Subject(context, models, range(len(context.schema.classes)), False)
    if len(every.classes) <= MOST_CLASSES or every_class:
        return every
    return every.worst("roc_auc", FEW_CLASSES)


def choose_scored(
    context: Context,
    model: Models,
    segment: Segment | None,
    class_: Classes,
    *,
    probabilities: bool = False,
    pooled: bool = False,
) -> Subject:
    """The same for a chart that needs scores, or probabilities, of every model in it."""

    def able(spec: ModelSpec) -> bool:
        return spec.has_probabilities if probabilities else spec.has_scores

    subject = choose(context, model, segment, class_, able, pooled=pooled)
    for one in subject.models:
        one._replace(class_=0).view("this chart", probabilities)
    return subject


def listed(value: object, keyword: str) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
    if not values:
        raise InputError(f"{keyword}= is an empty list. Name at least one, or leave it out")
    return values


def charted_metrics(context: Context, per_class: bool) -> list[Metric]:
    """The user's own metrics if they chose any that will do, and otherwise the headline ones."""
    store = context.store
    asked = [] if store.is_default else store.held(per_class=per_class)
    usual = presets.CHARTED_CLASS if per_class else presets.CHARTED_AVERAGES
    usual_here = presets.CHARTED_BINARY if context.task == "binary" else usual
    return [metric for metric in asked if metric.interval != "none"] or store.named(usual_here)


def axis_title(metric: Metric) -> str:
    return metric.title + (f", {metric.better} is better" if metric.better else "")


def threshold_in_use(one: Selection) -> float | None:
    if one.model.labels != "threshold":
        return None
    cut = one.model.threshold
    return float(cut[one.class_ or 0] if np.ndim(cut) else cut)
