"""Checked and coded rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.schema import Schema
from clfeval.core.scores import Scores

_COLUMNS = ("truth", "weight", "squares", "count", "cluster", "segment")


@dataclass(frozen=True)
class Dataset:
    """Rows, none with a weight of zero.

    `truth` and each of `predicted` hold booleans (binary), class codes (multi-class) or a
    boolean column per label (multilabel). `scores` and `predicted` have an entry per model.
    `weight` is sampling weight times `count`. `squares` is count times squared sampling
    weight, and None where that equals `weight`. `cluster` and `segment` hold codes.
    """

    schema: Schema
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
        """The rows at these positions. The schema is unchanged."""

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
        """Parts of one schema, end to end. A part without weights or counts has them of 1."""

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
            parts[0].schema,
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
        if self.schema.task == "binary":
            return labels
        return labels[:, class_] if labels.ndim == 2 else np.asarray(labels == class_)
