"""What travels for a ranking: each distinct score of a class once, with its weight."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import extremes
from clfeval.core.dataset import Dataset
from clfeval.core.schema import Grouping
from clfeval.core.scores import Scores
from clfeval.inference.views import View, balanced, sort_view
from clfeval.summaries.sorted_rows import SortedRows


class Entries(NamedTuple):
    """Rows or pools of them. None means weights of 1, squares like the weights, no segments."""

    scores: Array
    positive: Array
    weight: Array | None = None
    squares: Array | None = None
    group: Array | None = None

    @property
    def size(self) -> int:
        return len(self.scores)

    def take(self, at: Any) -> "Entries":
        """A copy of some, without their weights if those are all 1."""
        taken = Entries(*(None if column is None else np.array(column[at]) for column in self))  # type: ignore[arg-type]
        if taken.squares is None and taken.weight is not None and (taken.weight == 1).all():
            return taken._replace(weight=None)
        return taken

    @classmethod
    def join(cls, parts: Sequence["Entries"]) -> "Entries":
        if any(part.weight is not None for part in parts):
            parts = [
                part._replace(weight=np.ones(part.size)) if part.weight is None else part
                for part in parts
            ]
        columns = zip(*parts, strict=True)
        return cls(*(None if pieces[0] is None else np.concatenate(pieces) for pieces in columns))  # type: ignore[arg-type]

    def sort(self, groups: int, lower: bool, keep_order: bool = False) -> SortedRows:
        scores = Scores(self.scores, *extremes(self.scores))
        return SortedRows(scores, *self[1:], groups, lower=lower, keep_order=keep_order)


def pool(rows: SortedRows) -> tuple[Entries, Array]:
    """The entries of sorted rows, and how many rows each stands for."""
    keys, group = rows.keys, None
    first = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    if rows.segments is not None:
        sizes = [
            [span.rows.stop - span.rows.start] if span.sizes is None else span.sizes
            for span in rows.spans
        ]
        codes = np.concatenate([group for group in rows.groups if group is not None])
        group = codes.astype(index_type(rows.segments)).repeat(np.concatenate(sizes))
        first[1:] |= group[1:] != group[:-1]
    starts = np.flatnonzero(first)
    lengths = np.diff(starts, append=len(keys))
    weight, squares = rows.weight, rows.squares
    if len(starts) < len(keys):
        keys, group = keys[starts], None if group is None else group[starts]
        weight = lengths.astype(np.float64) if weight is None else np.add.reduceat(weight, starts)
        squares = None if squares is None else np.add.reduceat(squares, starts)
    positive = (keys & 1).astype(np.bool_)
    return Entries(rows.code.scores(keys), positive, weight, squares, group), lengths


class ViewWeights(NamedTuple):
    """How a partition's rows enter rankings.

    `mass` is each class's weight in each segment over all partitions, for balanced views.
    """

    grouping: Grouping
    mass: Array | None = None

    def group(self, rows: Dataset) -> Array | None:
        return rows.codes(self.grouping)

    def balanced(self, rows: Dataset) -> Dataset:
        """The rows with every class weighted alike."""
        assert self.mass is not None
        group = self.group(rows)
        weight, squares = balanced(rows, 1 / self.mass[0 if group is None else group, rows.truth])
        return replace(rows, weight=weight, squares=squares)

    def sort(self, rows: Dataset, view: View, keep_order: bool = False) -> SortedRows:
        if view.pooling == "balanced":
            rows, view = self.balanced(rows), view._replace(pooling=None)
        return sort_view(rows, view, self.grouping, keep_order)


class ScoreGrid:
    """Marks in the order of a ranking: by segment, and then best score first."""

    def __init__(self, scores: Array, group: Array | None, lower: bool) -> None:
        self.lower = lower
        self.levels = np.unique(scores) if len(scores) else np.zeros(1, scores.dtype)
        self.width = 2 * len(self.levels) + 1
        self.marks = None if group is None else np.unique(np.append(self.codes(scores, group), 1))
        self.size = len(self.levels if self.marks is None else self.marks)

    def codes(self, scores: Array, group: Array | None) -> Array:
        """Whole numbers that rise in the marks' order: odd within a segment at a marked score."""
        below = self.levels.searchsorted(scores)
        code: Array = 2 * below + (self.levels.take(below, mode="clip") == scores)
        code = code if self.lower else self.width - 1 - code
        return code if group is None else code + group * np.int64(self.width)

    def locate(self, scores: Array, group: Array | None) -> tuple[Array, Array]:
        """How many marks come before each score, and whether it is at the next."""
        code = self.codes(scores, group)
        if self.marks is None:
            return code >> 1, code & 1
        before = self.marks.searchsorted(code)
        return before, self.marks.take(before, mode="clip") == code

    def slots(self, scores: Array, positive: Array, group: Array | None) -> Array:
        """Three for each mark: the negatives before it, those at it, and the positives at it.

        Each segment has one more, for the negatives after its last mark.
        """
        before, at_mark = self.locate(scores, group)
        return np.asarray(3 * before + at_mark + positive + (0 if group is None else group))

    def slot_count(self, groups: int) -> int:
        return 3 * self.size + (1 if self.marks is None else groups)

    def entries(self, slots: Array, weight: Array, squares: Array | None, groups: int) -> Entries:
        """Slots as entries whose scores keep only their order, lowest best."""
        group = None
        if self.marks is not None:
            codes = np.arange(groups)
            starts = 3 * self.marks.searchsorted(codes * self.width) + codes
            group = starts.searchsorted(slots, side="right") - 1
            slots = slots - group
        positive = slots % 3 == 2
        return Entries(slots - positive, positive, weight, squares, group)
