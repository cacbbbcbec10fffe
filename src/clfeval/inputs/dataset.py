"""Checked rows, and a description of them that needs no rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from clfeval.base.arrays import Array
from clfeval.inputs.left_out import Reason
from clfeval.inputs.numbers import Scores
from clfeval.inputs.score_kinds import ScoreKind, to_probabilities

Task: TypeAlias = Literal["binary", "multiclass", "multilabel"]

_COLUMNS = ("truth", "weight", "squares", "count", "cluster", "segment")


class ModelColumns(NamedTuple):
    """How a model's scores were laid out, so that a reference's are read in the same way."""

    # The names of the columns of scores, where they have any, and the class of each column.
    scores: Sequence[str] = ()
    classes: Sequence[str] = ()
    prediction: str | None = None


@dataclass(frozen=True)
class Model:
    """One model's columns, and how they were taken."""

    name: str
    # None if the model has only predicted labels.
    kind: ScoreKind | None
    # One number, or one for each label of a multilabel task. None: not thresholded.
    threshold: Any = None
    # Where its labels come from: a column, the threshold, the best-scored class, or nowhere.
    labels: Literal["given", "threshold", "argmax"] | None = None
    # The score was the probability of the predicted label. With two classes it has become that
    # of the positive one. With more it stays one column, and `kind` is None.
    confidence: bool = False
    # Rounding left some probabilities just outside 0 to 1. They are ranked as they are.
    overshoots: bool = False
    columns: ModelColumns = field(default_factory=ModelColumns)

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

    def probabilities(self, scores: Array) -> Array:
        if self.overshoots:
            return scores.clip(0, 1)
        return to_probabilities(scores, self.kind or "probability")


@dataclass(frozen=True)
class Study:
    """What was read."""

    task: Task
    # As text. A binary task's are the negative, then the positive.
    classes: list[str]
    models: list[Model]
    # With `count`, the rows that were stood for.
    rows: int
    name: str | None = None
    truth: str | None = None
    lower: bool = False
    by: list[str] = field(default_factory=list)
    segments: list[str] = field(default_factory=list)
    # Text grades that served as the score, lowest first. A grade's score is its position.
    grades: list[str] = field(default_factory=list)
    weighted: bool = False
    clusters: int | None = None
    # Where each class stands on an ordered scale; None if their order is not known.
    ratings: tuple[float, ...] | None = None
    # The columns of `weight` and `count`, where they have names.
    size_columns: dict[str, str] = field(default_factory=dict)
    # The rows that each segment lost, by reason. None stands for no segment.
    left_out: dict[Reason, dict[str | None, int]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def dropped(self) -> int:
        """The rows that `missing="drop"` left out."""
        return self.rows_left_out("dropped") + self.rows_left_out("unmatched")

    def rows_left_out(self, reason: Reason) -> int:
        return sum(self.left_out.get(reason, {}).values())


@dataclass(frozen=True)
class Dataset:
    """Rows, none with a weight of zero.

    `truth` and each of `predicted` hold booleans (binary), class codes (multi-class) or a
    boolean column per label (multilabel). `scores` and `predicted` have an entry per model.
    `weight` is sampling weight times `count`. `squares` is count times squared sampling
    weight, and None where that equals `weight`. `cluster` and `segment` hold codes.
    """

    study: Study
    truth: Array
    scores: list[Scores | None]
    predicted: list[Array | None]
    weight: Array | None = None
    squares: Array | None = None
    count: Array | None = None
    cluster: Array | None = None
    segment: Array | None = None

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Array) -> "Dataset":
        """The rows at these positions. The study is unchanged."""

        def pick(values: Array | None) -> Any:
            return None if values is None else values.take(rows, axis=0)

        return replace(
            self,
            scores=[each and each._replace(values=pick(each.values)) for each in self.scores],
            predicted=list(map(pick, self.predicted)),
            **{name: pick(getattr(self, name)) for name in _COLUMNS},
        )

    @staticmethod
    def join(parts: Sequence["Dataset"]) -> "Dataset":
        """Parts of one study, end to end. A part without weights or counts has them of 1."""

        def joined(columns: Sequence[Array | None]) -> Any:
            if all(each is None for each in columns):
                return None
            pairs = zip(parts, columns, strict=True)
            return np.concatenate([np.ones(len(p)) if c is None else c for p, c in pairs])

        def scores(own: Sequence[Any]) -> Scores | None:
            if own[0] is None:
                return None
            values, lows, highs = zip(*own, strict=True)
            return Scores(joined(values), min(lows), max(highs))

        return Dataset(
            parts[0].study,
            scores=list(map(scores, zip(*(each.scores for each in parts), strict=True))),
            predicted=list(map(joined, zip(*(each.predicted for each in parts), strict=True))),
            **{name: joined([getattr(each, name) for each in parts]) for name in _COLUMNS},
        )

    def recounted(self, count: Array) -> "Dataset":
        """The same rows, each standing for another number of rows."""
        change = count if self.count is None else count / self.count
        return replace(
            self,
            count=count,
            weight=count if self.squares is None or self.weight is None else self.weight * change,
            squares=None if self.squares is None else self.squares * change,
        )

    def is_class(self, class_: int | None) -> Array:
        """True for the rows of a class; of the positive class in a binary task."""
        return self.column(self.truth, class_)

    def column(self, labels: Array, class_: int | None) -> Array:
        """True where `truth`, or one of `predicted`, names a class."""
        if self.study.task == "binary":
            return labels
        return labels[:, class_] if labels.ndim == 2 else np.asarray(labels == class_)
