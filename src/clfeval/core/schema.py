"""What was read, without the rows: the task, its classes, the models and the groupings."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array, cached
from clfeval.core.scores import ScoreKind, to_probabilities

Task: TypeAlias = Literal["binary", "multiclass", "multilabel"]
# Why rows were left out.
Reason: TypeAlias = Literal["ignored", "dropped", "unmatched", "weightless"]


class ModelColumns(NamedTuple):
    """How a model's scores were laid out, so that a reference's are read in the same way."""

    # The names of the columns of scores, where they have any, and the class of each column.
    scores: Sequence[str] = ()
    classes: Sequence[str] = ()
    prediction: str | None = None


@dataclass(frozen=True)
class ModelSpec:
    """One model's columns, and how they were taken."""

    name: str
    # None if the model has only predicted labels.
    kind: ScoreKind | None
    # One number, or one for each label of a multilabel task. None: not thresholded.
    threshold: Any = None
    # Where its labels come from: a column, the threshold, the best-scored class, or nowhere.
    labels: Literal["given", "threshold", "argmax"] | None = None
    # Whether lower scores mean positive.
    lower: bool = False
    # Text grades that served as the score, lowest first. A grade's score is its position.
    grades: Sequence[str] = ()
    # The score was the probability of the predicted label. With two classes it has become that
    # of the positive one. With more it stays one column, and `kind` is None.
    confidence: bool = False
    # Rounding left some probabilities just outside 0 to 1. They are ranked as they are.
    overshoots: bool = False
    columns: ModelColumns = field(default_factory=ModelColumns)

    @property
    def has_scores(self) -> bool:
        return self.kind is not None

    @property
    def has_labels(self) -> bool:
        return self.labels is not None

    @property
    def has_probabilities(self) -> bool:
        return self.kind in ("probability", "logit")

    @property
    def has_confidence(self) -> bool:
        """Whether there is a probability for the predicted label, if not for every class."""
        return self.has_probabilities or self.confidence

    @property
    def converts_scores(self) -> bool:
        """Whether the probabilities differ from the scores."""
        return self.kind == "logit" or self.overshoots

    @property
    def shown_threshold(self) -> str:
        """For a sentence: a number, a grade, or a word on several."""
        if isinstance(self.threshold, list):
            return "each label's threshold"
        is_grade = self.threshold in range(len(self.grades))
        return self.grades[int(self.threshold)] if is_grade else str(self.threshold)

    def risk(self) -> Array | None:
        """The threshold as a probability, if there is one."""
        if self.kind is None or self.threshold is None:
            return None
        return to_probabilities(np.atleast_1d(self.threshold), self.kind)

    def probabilities(self, scores: Array) -> Array:
        if self.overshoots:
            return scores.clip(0, 1)
        return to_probabilities(scores, self.kind or "probability")


@dataclass(frozen=True)
class Grouping:
    """One way to part the rows into segments. `number` is its place among a Dataset's `groups`."""

    number: int | None
    columns: Sequence[str] = field(default=(), compare=False)
    segments: Sequence[str] = field(default=(), compare=False)
    # It came from `by_each`, so its segments' names include the column's.
    side_by_side: bool = field(default=False, compare=False)
    # One of its columns is some model's score, whole or in bands.
    by_score: bool = field(default=False, compare=False)

    @property
    def splits(self) -> bool:
        return self.number is not None

    @property
    def size(self) -> int:
        """The length of a result's axis of segments."""
        return len(self.segments) or 1

    @property
    def title(self) -> str:
        return ", ".join(self.columns)


ALL_ROWS = Grouping(None)


@dataclass(frozen=True)
class Schema:
    """What was read."""

    task: Task
    # As text. A binary task's are the negative, then the positive.
    classes: list[str]
    models: list[ModelSpec]
    # With `count`, the rows that were stood for.
    rows: int
    name: str | None = None
    truth: str | None = None
    groupings: Sequence[Grouping] = ()
    weighted: bool = False
    clusters: int | None = None
    # Where each class stands on an ordered scale; None if their order is not known.
    ratings: tuple[float, ...] | None = None
    # The columns of `weight` and `count`, where they have names.
    size_columns: dict[str, str] = field(default_factory=dict)
    # The rows that each segment lost, by reason. None stands for all rows.
    left_out: dict[Reason, dict[str | None, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @cached
    def segments(self) -> dict[str, tuple[Grouping, int]]:
        """Every grouping's segments by name, each with its code there."""
        return {
            name: (grouping, code)
            for grouping in self.groupings
            for code, name in enumerate(grouping.segments)
        }

    @property
    def model_names(self) -> list[str]:
        return [model.name for model in self.models]

    @property
    def dropped(self) -> int:
        """The rows that `missing="drop"` left out."""
        return self.rows_left_out("dropped") + self.rows_left_out("unmatched")

    def rows_left_out(self, reason: Reason) -> int:
        return self.left_out.get(reason, {}).get(None, 0)
