"""Rows in memory, sorted by segment and score, that yield a ranking's cells."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from clfeval.core.arrays import Array, Floats, cached, sums_before
from clfeval.core.blockwise import gather, totals
from clfeval.core.scores import Scores
from clfeval.core.threads import BLOCK, thread_map
from clfeval.summaries.keys import KeyCode
from clfeval.summaries.rank_block import Cells, SingleRows
from clfeval.summaries.ranking import MemoryBlocks, Ranking
from clfeval.summaries.reweighted import ReweightedRows, Sides
from clfeval.summaries.sorting import sort_in_place, sort_with_order

T = TypeVar("T")

# Longer rankings keep only their keys, and rebuild their cells in each pass.
_HELD_ROWS = 4 * BLOCK
# An array is faster to combine with than a Python number, which has to be converted first.
_ONE = np.array(1, np.uint8)


def _positive(keys: Array) -> Array:
    labels = keys.astype(np.uint8)
    labels &= _ONE
    return labels.view(np.bool_)


def _differs(keys: Array) -> Array:
    """True where the next key holds another score."""
    scores = keys >> _ONE
    different: Array = scores[1:] != scores[:-1]
    return different


class Span(NamedTuple):
    """The sorted rows of one block: whole segments of the given sizes, or part of one."""

    rows: slice
    groups: Array | None = None
    sizes: Array | None = None


_WHOLE = Span(slice(None))


class CellLayout:
    """How one block's rows fall into its cells."""

    def __init__(self, keys: Array, span: Span, untied: bool = False) -> None:
        self.keys, self.span = keys, span
        # The first row of each cell; None if no two rows tie.
        self.starts: Array | None = None
        # With several segments, each cell's flat position in a padded table of this shape.
        self.slots: Array | None = None
        self.shape: tuple[int, ...] = ()
        if untied:
            return
        if span.sizes is None and len(keys) > BLOCK and keys[0] ^ keys[-1] < 2:
            self.starts = np.zeros(1, np.intp)
            return
        differs = _differs(keys)
        if span.sizes is not None:
            differs[span.sizes.cumsum()[:-1] - 1] = True
        elif np.count_nonzero(differs) == len(differs):
            return
        self.starts = np.concatenate(([True], differs)).nonzero()[0]
        if span.sizes is not None:
            first = self.starts.searchsorted(span.sizes.cumsum() - span.sizes)
            widths = np.diff(first, append=len(self.starts))
            self.shape = (len(first), int(widths.max()))
            shifts = np.arange(len(first)) * self.shape[1] - first
            self.slots = np.arange(len(self.starts)) + shifts.repeat(widths)

    @cached
    def labels(self) -> Array:
        """1.0 for each positive row, 0.0 for each negative."""
        return _positive(self.keys).astype(np.float64)

    @cached
    def _edges(self) -> Array:
        assert self.starts is not None
        return np.concatenate((self.starts, (len(self.keys),)))

    @cached
    def cell_sizes(self) -> Floats:
        return 1 if self.starts is None else self._edges[1:] - self.starts

    def weigh(self, weight: Array | None) -> tuple[Array, Array]:
        """The positive and negative weight in each cell, from rows' weights on the last axis."""
        if weight is None:
            if self.starts is None:
                pos = self.labels
            elif len(self.starts) == 1:
                pos = np.full(1, np.count_nonzero(_positive(self.keys)), np.float64)
            else:
                before = sums_before(_positive(self.keys)).take(self._edges)
                pos = (before[1:] - before[:-1]).astype(np.float64)
            neg = self.cell_sizes - pos
        else:
            pos = weight * self.labels
            neg = weight - pos
            if self.starts is not None:
                pos, neg = (np.add.reduceat(side, self.starts, axis=-1) for side in (pos, neg))
        return self.arrange(pos), self.arrange(neg)

    def cells(
        self, code: KeyCode, weight: Array | None = None, squares: Array | None = None
    ) -> Cells:
        if weight is None and self.starts is None and self.span.groups is None:
            return SingleRows(lambda: code.scores(self.keys), _positive(self.keys))
        squared = () if squares is None else self.weigh(squares)
        cells = Cells(lambda: code.scores(self.cell_keys()), *self.weigh(weight), *squared)
        cells.whole = weight is None
        return cells

    def arrange(self, values: Array) -> Array:
        """Give per-cell values their axis of segments."""
        if self.slots is None:
            return values if self.span.groups is None else values[..., None, :]
        padded = np.zeros((*values.shape[:-1], self.shape[0] * self.shape[1]), values.dtype)
        padded[..., self.slots] = values
        return padded.reshape(*values.shape[:-1], *self.shape)

    def cell_keys(self) -> Array:
        return self.arrange(self.keys if self.starts is None else self.keys[self.starts])

    def to_rows(self, for_pos: Array, for_neg: Array) -> Array:
        """For each row, its cell's value for its class."""
        both = np.stack(np.broadcast_arrays(for_neg, for_pos), axis=-1).ravel()
        cell = np.arange(len(both) // 2) if self.slots is None else self.slots
        cell = cell if self.starts is None else cell.repeat(self.cell_sizes)
        return np.asarray(both.take(2 * cell + _positive(self.keys)))


class SortedRows:
    """A `BlockStore` of sorted rows.

    The sorting permutation, `order`, is computed only for weights, segments or `keep_order`.
    `squares` is each row's squared weight, where that is not `weight` itself, as it is for counts.
    """

    def __init__(
        self,
        scores: Scores,
        positive: Array,
        weight: Array | None = None,
        squares: Array | None = None,
        group: Array | None = None,
        groups: int = 1,
        *,
        lower: bool = False,
        keep_order: bool = False,
    ) -> None:
        self.code, self.lower = KeyCode(scores, lower), lower
        self.segments = None if group is None else groups
        self.keys = self.code.keys(scores.values, positive)
        self.order: Array | None = None
        self.weight = self.squares = None
        # The spans in which an earlier pass found no tie.
        self._untied: set[tuple[int, int]] = set()
        if weight is None and group is None and not keep_order:
            sort_in_place(self.keys)
        else:
            self.keys, self.order = sort_with_order(self.keys, self.code.bits)
        if group is None:
            self.spans = [Span(rows) for rows in self._cut(0, len(self.keys))]
        else:
            self.spans = self._split(group, groups)
        self.groups = [span.groups for span in self.spans]
        if self.order is not None:
            self.weight = None if weight is None else gather(weight, self.order)
            self.squares = None if squares is None else gather(squares, self.order)

    def _cut(self, start: int, stop: int) -> list[slice]:
        """Cut rows into blocks that split no tie. A long tie at a cut becomes a separate block."""
        if stop - start <= BLOCK:
            return [slice(start, stop)]
        keys = self.keys[start:stop]
        at_cuts = keys[BLOCK::BLOCK] | 1
        first, last = keys.searchsorted(at_cuts - 1), keys.searchsorted(at_cuts, side="right")
        cuts = np.unique(np.concatenate(([0, len(keys)], first, last[last - first > BLOCK // 8])))
        return [slice(*pair) for pair in pairwise((cuts + start).tolist())]

    def _split(self, group: Array, groups: int) -> list[Span]:
        """Regroup the rows by segment, largest first, so that neighbours need little padding."""
        assert self.order is not None
        sizes = totals(group, len(group), groups)
        by_size = np.argsort(-sizes, kind="stable")
        rank = by_size.argsort().astype(np.uint32)
        _, moved = sort_with_order(gather(rank, gather(group, self.order)), groups.bit_length())
        self.keys, self.order = gather(self.keys, moved), gather(self.order, moved)
        by_size = by_size[: np.count_nonzero(sizes)]
        sizes = sizes[by_size]
        spans: list[Span] = []
        done = start = 0
        while done < len(sizes):
            batch = slice(done, done + max(1, BLOCK // int(sizes[done])))
            stop = start + int(sizes[batch].sum())
            if len(sizes[batch]) == 1:
                spans += [Span(rows, by_size[batch]) for rows in self._cut(start, stop)]
            else:
                spans.append(Span(slice(start, stop), by_size[batch], sizes[batch]))
            done, start = batch.stop, stop
        return spans

    def layout(self, number: int) -> CellLayout:
        span = self.spans[number]
        ends = span.rows.start, span.rows.stop
        layout = CellLayout(self.keys[span.rows], span, ends in self._untied)
        if layout.starts is None:
            self._untied.add(ends)
        return layout

    def cells(self, number: int) -> Cells:
        rows = self.spans[number].rows
        weights = (None if data is None else data[rows] for data in (self.weight, self.squares))
        return self.layout(number).cells(self.code, *weights)

    def totals(self) -> Sequence[Sequence[Floats]]:
        def add_up(number: int) -> Sequence[Floats]:
            span = self.spans[number]
            if self.weight is not None or span.groups is not None:
                return self.cells(number).totals()
            keys = self.keys[span.rows]
            pos = np.float64(np.count_nonzero(_positive(keys)))
            return pos, len(keys) - pos, pos, len(keys) - pos

        return thread_map(add_up, range(len(self.spans)))

    def map(self, work: Callable[[int, Cells], T]) -> list[T]:
        return thread_map(lambda number: work(number, self.cells(number)), range(len(self.spans)))

    def ranking(self) -> Ranking:
        if len(self.keys) > _HELD_ROWS:
            return Ranking(self, self.lower)
        cells = [self.cells(number) for number in range(len(self.spans))]
        return Ranking(MemoryBlocks(cells, self.groups, self.segments), self.lower)

    @cached
    def _reweighers(self) -> list[Callable[[Array], Cells]]:
        return [self._reweigher(self.layout(number)) for number in range(len(self.spans))]

    def _reweigher(self, layout: CellLayout) -> Callable[[Array], Cells]:
        assert self.order is not None
        scores, rows = self.code.scores(layout.cell_keys()), self.order[layout.span.rows]

        def weigh(weight: Array) -> tuple[Array, Array]:
            return layout.weigh(weight.take(rows, axis=-1))

        if self.segments is not None:
            return lambda weight: Cells(scores, *weigh(weight))
        sides = Sides.of(rows, layout.keys >> 1, _positive(layout.keys))
        return lambda weight: ReweightedRows(scores, sides, weight, partial(weigh, weight))

    def reweighted(self, weight: Array) -> Ranking:
        """The ranking under other weights of the rows, given on the last axis, with no new sort."""
        cells = [reweigh(weight) for reweigh in self._reweighers]
        return Ranking(MemoryBlocks(cells, self.groups, self.segments), self.lower)


def rank(
    scores: Scores, positive: Array, weight: Array | None = None, lower: bool = False
) -> Ranking:
    """The ranking of one score against one class."""
    if weight is None and len(positive) <= BLOCK:
        # One block needs none of the bookkeeping, which would cost as much as its sort.
        code = KeyCode(scores, lower)
        keys = code.block_keys(scores.values, positive)
        keys.sort()
        return Ranking.of(CellLayout(keys, _WHOLE).cells(code), lower)
    return SortedRows(scores, positive, weight, lower=lower).ranking()
