"""Which models and classes a chart shows, and what it calls them."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clfeval.analyses.estimate import format_number
from clfeval.analyses.selection import Selection
from clfeval.charts.layout import shown
from clfeval.core.errors import InputError, plural
from clfeval.evaluation.tables import count_reader
from clfeval.summaries.counts import Counts

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

# Up to this many classes are all shown. Of more, the worst few are.
MOST_CLASSES, FEW_CLASSES = 10, 6


class Subject(NamedTuple):
    """What a chart is of. `models` have no class; `classes` is `[None]` for a binary task."""

    ev: "Evaluation"
    models: list[Selection]
    classes: Sequence[int | None]
    # Whether the user named the classes.
    chosen: bool
    # How the classes were picked, if they are not all there.
    remark: str = ""

    def each(self) -> list[Selection]:
        return [model._replace(class_=k) for model in self.models for k in self.classes]

    def one_model_unless_few(self, asked: Any) -> "Subject":
        """Unasked, several models times several classes are too many: keep the baseline's."""
        if asked is not None or len(self.classes) == 1 or len(self.each()) <= MOST_CLASSES:
            return self
        own = [each for each in self.models if each.number == self.ev.settings.baseline]
        return self._replace(models=own or self.models[:1])

    def name(self, one: Selection) -> str:
        """What tells one selection from the others in the chart."""
        model = [one.model.name] * (len(self.models) > 1)
        class_ = one.labels["class"] if len(self.classes) > 1 else None
        return ", ".join(shown(each) for each in (*model, class_) if each is not None)

    def title(self, what: str, *more: str) -> str:
        """The chart's name, and what all its parts have in common."""
        schema, first = self.ev.schema, self.models[0]
        parts = [shown(first.model.name)] * (len(self.models) == 1 and len(schema.models) > 1)
        if len(self.classes) == 1 and self.classes[0] is not None:
            parts.append(f"{shown(schema.classes[self.classes[0]])} against the rest")
        if first.segment is not None:
            parts.append(f"{shown(', '.join(schema.by))} = {shown(first.segment)}")
        details = ", ".join(filter(None, (*parts, self.remark, *more)))
        return f"{what}: {details}" if details else what

    def headline(self, one: Selection, metric: str, words: str, interval: bool = True) -> str:
        """`AUC 0.731 (0.620 to 0.818)`."""
        found = self.ev.get(
            metric, model=one.model.name, segment=one.segment, class_=one.labels["class"]
        )
        if math.isnan(found.value):
            return f"{words} undefined"
        return f"{words} {found if interval else format_number(found.value)}"


def joined(name: str, text: str) -> str:
    return f"{name}: {text}" if name and text else name or text


def choose(
    ev: "Evaluation",
    model: Any,
    segment: Any,
    class_: Any,
    needs: str = "scores",
    worst_by: str | None = "roc_auc",
    pooled: bool = False,
) -> Subject:
    """`model` and `class_` may be lists. Unnamed, the models are all that have what it `needs`.

    `pooled`: the chart takes the classes together.
    """
    base = ev.select(None, segment)
    if model is None:
        able = {
            "scores": [each.kind is not None for each in ev.schema.models],
            "probabilities": [each.has_probabilities for each in ev.schema.models],
            "confidence": [each.has_confidence for each in ev.schema.models],
            "labels": [each.labels is not None for each in ev.schema.models],
        }.get(needs, [True] * len(ev.models))
        numbers = np.flatnonzero(able).tolist() or [base.number]
    else:
        numbers = [ev.select(each).number for each in listed(model, "model")]
    models = [base._replace(number=number) for number in numbers]
    if needs in ("scores", "probabilities"):
        for each in models:
            each._replace(class_=0).view("this chart", needs == "probabilities")
    if class_ is not None or ev.task == "binary" or pooled:
        named = [None] if class_ is None else listed(class_, "class_")
        return Subject(ev, models, [ev.select(class_=each).class_ for each in named], True)
    every = Subject(ev, models, range(len(ev.classes)), False)
    if len(ev.classes) <= MOST_CLASSES or worst_by is None:
        return every
    return worst(every, worst_by, FEW_CLASSES)


def worst(subject: Subject, metric: str, most: int) -> Subject:
    """The classes on which the baseline, or else the first model, does worst."""
    ev, own = subject.ev, subject.ev.settings.baseline
    first = min(subject.models, key=lambda each: each.number != own)
    (declared,) = ev.figures.named(metric)
    (found,) = ev.figures.estimates([(first.number, declared)], first.segment is not None)
    values = found.value[0 if first.segment is None else ev.segments.index(first.segment)]
    order = np.argsort(-values if declared.better == "lower" else values, kind="stable")
    every = plural(len(ev.classes), "class" if ev.task == "multiclass" else "label")
    remark = f"the {most} worst of {every} by {declared.title}"
    return subject._replace(classes=order[:most].tolist(), remark=remark)


def listed(value: Any, keyword: str) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple | np.ndarray) else [value]
    if not values:
        raise InputError(f"{keyword}= is an empty list. Name at least one, or leave it out")
    return values


def counts_in_use(model: Selection) -> Counts | None:
    """Each class's table from the model's labels, if it has any."""
    return None if model.model.labels is None else count_reader(model).counts[0].apart()


def confidence(ev: "Evaluation") -> float | None:
    intervals = ev.settings.intervals
    return None if intervals.method == "none" else intervals.confidence
