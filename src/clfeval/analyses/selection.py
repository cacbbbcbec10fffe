"""From the names of a model, a segment and a class to their positions."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple, TypeAlias

import numpy as np

from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, listing, option, suggestion
from clfeval.core.schema import ModelSpec, Schema
from clfeval.inference.backend import Backend
from clfeval.inference.views import View
from clfeval.io.classes import find_label, label_text
from clfeval.io.segments import JOINER, quoted_name
from clfeval.summaries.ranking import Ranking

Label: TypeAlias = str | int | float | bool | date | np.generic
Segment: TypeAlias = Label | tuple[Label, ...]


def position(name: str, names: Sequence[str], what: str) -> int:
    if name not in names:
        raise InputError(f"There is no {what} {name!r}. {suggestion(name, names)}")
    return names.index(name)


def segment_name(schema: Schema, segment: Segment) -> str:
    """A segment of several columns may be given as a tuple."""
    values = segment if isinstance(segment, tuple) else (segment,)
    key = tuple(value if isinstance(value, str) else label_text(value) for value in values)
    name = JOINER.join(key)
    for spelling in (name, quoted_name(key)):
        if spelling in schema.segments:
            return spelling
    known = list(schema.segments)
    hint = suggestion(name, known) if known else f"Segments come from {option('by')}"
    raise InputError(f"There is no segment {name!r}. {hint}")


def class_number(schema: Schema, class_: Label | None) -> int | None:
    """None for no class, and for a binary task's positive class."""
    if class_ is None:
        return None
    number = position(find_label(class_, schema.classes), schema.classes, "class")
    if schema.task == "binary" and number == 0:
        raise InputError(
            f"The results are for the positive class, {schema.classes[1]!r}. "
            f"For the other, evaluate with {option('positive', schema.classes[0])}"
        )
    return None if schema.task == "binary" else number


def class_needed(schema: Schema, what: str) -> InputError:
    return InputError(
        f"With several classes, {what} is for one class against the rest. "
        f"Choose one of {listing(schema.classes)} with class_="
    )


class Selection(NamedTuple):
    """One model on all rows or one segment's, and perhaps one class."""

    backend: Backend
    number: int
    class_: int | None
    segment: str | None

    @property
    def model(self) -> ModelSpec:
        return self.backend.schema.models[self.number]

    @property
    def labels(self) -> dict[str, str | None]:
        """The leading columns of a tidy table."""
        name = None if self.class_ is None else self.backend.schema.classes[self.class_]
        return {"model": self.model.name, "segment": self.segment, "class": name}

    def view(self, what: str, probabilities: bool = False) -> View:
        """The two-class ranking that `what`, such as "a gains table", needs."""
        name = f"model {self.model.name!r}"
        if self.model.kind is None and self.model.confidence:
            raise InputError(
                f"{what.capitalize()} needs a score for each class, and {name} has only its "
                f"confidence. Give {option('class_scores')}"
            )
        if self.model.kind is None:
            raise InputError(
                f"{what.capitalize()} needs scores, and {name} has none. Give {option('score')}"
            )
        if probabilities and self.model.grades:
            raise InputError(
                f"{what.capitalize()} needs probabilities, and {name} has grades. Give a column "
                f"of each grade's probability as {option('score')}"
            )
        if probabilities and not self.model.has_probabilities:
            raise InputError(
                f"{what.capitalize()} needs probabilities, and {name} has other scores. "
                f"If they are logits, use {option('score_kind', 'logit')}"
            )
        if self.backend.schema.task != "binary" and self.class_ is None:
            raise class_needed(self.backend.schema, what)
        return View(self.number, self.class_, None, probabilities)

    def ranking(self, what: str, probabilities: bool = False) -> Ranking:
        return self.backend.ranking(self.view(what, probabilities))

    def rows(self, what: str) -> Dataset:
        rows = self.backend.fetch_rows()
        if rows is None:
            raise InputError(
                f"{what.capitalize()} needs the rows in memory. Evaluate a sample of them"
            )
        return rows


def with_probabilities(selections: Sequence[Selection]) -> Sequence[Selection]:
    """Those whose model has probabilities; if none has, all, for the error to name one."""
    return [chosen for chosen in selections if chosen.model.has_probabilities] or selections
