"""Checked and coded rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.schema import ALL_ROWS, Grouping, Schema
from clfeval.core.scores import Scores

_COLUMNS = ("truth", "weight", "squares", "count", "cluster")


@dataclass(frozen=True)
class Dataset:
    """Rows, none with a weight of zero.

    `truth` and each of `predicted` hold booleans (binary), class codes (multi-class) or a
    boolean column per label (multilabel). `scores` and `predicted` have an entry per model.
    `weight` is sampling weight times `count`. `squares` is count times squared sampling
    weight, and None where that equals `weight`. `cluster` holds codes, and `groups` has
    the codes of the segments for each grouping.
    """

    schema: Schema
    truth: Array
    scores: list[Scores | None]
    predicted: list[Array | None]
    weight: Array | None = None
    squares: Array | None = None
    count: Array | None = None
    cluster: Array | None = None
    groups: Sequence[Array] = ()

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Array) -> "Dataset":
        """The rows at these positions. The schema is unchanged."""

        def pick(values: Array | None) -> Any:
            return None if values is None else values.take(rows, axis=0)

        return replace(
            self,
            scores=[table and table._replace(values=pick(table.values)) for table in self.scores],
            predicted=list(map(pick, self.predicted)),
            groups=list(map(pick, self.groups)),
            **{name: pick(getattr(self, name)) for name in _COLUMNS},
        )

    @staticmethod
    def join(parts: Sequence["Dataset"]) -> "Dataset":
        """Parts of one schema, end to end. A part without weights or counts has them of 1."""

        def joined(columns: Sequence[Array | None]) -> Any:
            if all(column is None for column in columns):
                return None
            pairs = zip(parts, columns, strict=True)
            return np.concatenate([np.ones(len(p)) if c is None else c for p, c in pairs])

        def scores(tables: Sequence[Any]) -> Scores | None:
            if tables[0] is None:
                return None
            values, lows, highs = zip(*tables, strict=True)
            return Scores(joined(values), min(lows), max(highs))

        return Dataset(
            parts[0].schema,
            scores=list(map(scores, zip(*(part.scores for part in parts), strict=True))),
            predicted=list(map(joined, zip(*(part.predicted for part in parts), strict=True))),
            groups=list(map(joined, zip(*(part.groups for part in parts), strict=True))),
            **{name: joined([getattr(part, name) for part in parts]) for name in _COLUMNS},
        )

    def codes(self, grouping: Grouping) -> Array | None:
        """Each row's segment; None for all rows together."""
        return None if grouping.number is None else self.groups[grouping.number]

    def segment(self, grouping: Grouping, code: int) -> "Dataset":
        """The rows of one segment, with no groupings."""
        part = self.take(np.flatnonzero(self.codes(grouping) == code))
        size = len(part) if part.count is None else int(part.count.sum())
        return replace(part, groups=(), schema=replace(self.schema, groupings=(), rows=size))

    def regrouped(self, codes: Array, size: int) -> tuple["Dataset", Grouping]:
        """The same rows with one new grouping in place of theirs."""
        grouping = Grouping(0, segments=[""] * size)
        schema = replace(self.schema, groupings=[grouping])
        return replace(self, schema=schema, groups=[codes]), grouping

    def without_scores(self) -> "Dataset":
        return replace(self, scores=[None] * len(self.scores))

    def only(self, models: Sequence[int], grouping: Grouping = ALL_ROWS) -> "Dataset":
        """Without the other models' and groupings' columns, which must not sway a random draw."""

        def kept(columns: Sequence[Any], wanted: Sequence[int | None]) -> list[Any]:
            return [column if k in wanted else None for k, column in enumerate(columns)]

        return replace(
            self,
            scores=kept(self.scores, models),
            predicted=kept(self.predicted, models),
            groups=kept(self.groups, [grouping.number]),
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
