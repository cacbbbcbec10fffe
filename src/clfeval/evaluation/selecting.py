"""From the names of a model, a segment and a class to their positions."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from clfeval.base.errors import InputError, listing, option, suggestion
from clfeval.inference.source import Remote, Source, View
from clfeval.inputs.classes import find_label, label_text
from clfeval.inputs.dataset import Dataset, Model, Study
from clfeval.inputs.segments import JOINER, quoted_name
from clfeval.summaries.ranking import Ranking


def position(name: str, names: Sequence[str], what: str) -> int:
    if name not in names:
        hint = suggestion(name, names) if names else f"Segments come from {option('by')}"
        raise InputError(f"There is no {what} {name!r}. {hint}")
    return names.index(name)


def model_number(study: Study, model: str) -> int:
    return position(str(model), [each.name for each in study.models], "model")


def segment_number(study: Study, segment: Any) -> int:
    """A segment of several columns may be given as a tuple."""
    values = segment if isinstance(segment, tuple) else (segment,)
    key = tuple(value if isinstance(value, str) else label_text(value) for value in values)
    name = JOINER.join(key)
    if len(key) > 1 and name not in study.segments and quoted_name(key) in study.segments:
        name = quoted_name(key)
    return position(name, study.segments, "segment")


def class_number(study: Study, class_: Any) -> int | None:
    """None for no class, and for a binary task's positive class."""
    if class_ is None:
        return None
    number = position(find_label(class_, study.classes), study.classes, "class")
    if study.task == "binary" and number == 0:
        raise InputError(
            f"The results are for the positive class, {study.classes[1]!r}. "
            f"For the other, evaluate with {option('positive', study.classes[0])}"
        )
    return None if study.task == "binary" else number


def class_needed(study: Study, what: str) -> InputError:
    return InputError(
        f"With several classes, {what} is for one class against the rest. "
        f"Choose one of {listing(study.classes)} with class_="
    )


class Selection(NamedTuple):
    """One model on all rows or one segment's, and perhaps one class."""

    source: Source
    number: int
    class_: int | None
    segment: str | None

    @property
    def model(self) -> Model:
        return self.source.study.models[self.number]

    @property
    def labels(self) -> dict[str, str | None]:
        """The leading columns of a tidy table."""
        name = None if self.class_ is None else self.source.study.classes[self.class_]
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
        if probabilities and not self.model.has_probabilities:
            raise InputError(
                f"{what.capitalize()} needs probabilities, and {name} has other scores. "
                f"If they are logits, use {option('score_kind', 'logit')}"
            )
        if self.source.study.task != "binary" and self.class_ is None:
            raise class_needed(self.source.study, what)
        return View(self.number, self.class_, None, probabilities)

    def ranking(self, what: str, probabilities: bool = False) -> Ranking:
        return self.source.ranking(self.view(what, probabilities))

    def rows(self, what: str) -> Dataset:
        source = self.source
        rows = source.fetch_rows() if isinstance(source, Remote) else source.rows
        if rows is None:
            raise InputError(
                f"{what.capitalize()} needs the rows in memory. Evaluate a sample of them"
            )
        return rows
