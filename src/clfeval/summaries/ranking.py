"""Ranking: the weight of each class at each distinct score, read a block at a time.

A metric is a tally over one block and a way to combine the tallies. Blocks fit the
cache and never split a tie, so one formula serves threads, segments and clusters of machines.
"""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from typing import Any, Protocol, TypeVar

import numpy as np

from clfeval.core.arrays import Array, Floats, comparable, ratio_or_zero
from clfeval.summaries.counts import Counts
from clfeval.summaries.rank_block import BlockOffset, Cells, RankBlock

T = TypeVar("T")


class BlockStore(Protocol):
    """Where a ranking's cells are kept. Each segment's blocks come best score first."""

    @property
    def segments(self) -> int | None:
        """How many segments there are; None if the cells have no axis for them."""

    @property
    def groups(self) -> Sequence[Array | None]:
        """For each block, the segments on its second-to-last axis, each at most once."""

    def totals(self) -> Sequence[Sequence[Floats]]:
        """`Cells.totals()` of each block."""

    def map(self, work: Callable[[int, Cells], T]) -> list[T]:
        """`work` on each block's number and cells, in order. It may run in another process."""


class MemoryBlocks:
    """Blocks that are all in memory."""

    def __init__(
        self,
        cells: Sequence[Cells],
        groups: Sequence[Array | None] | None = None,
        segments: int | None = None,
    ) -> None:
        self.cells, self.segments = cells, segments
        self.groups = [None] * len(cells) if groups is None else groups

    def totals(self) -> Sequence[Sequence[Floats]]:
        return [cells.totals() for cells in self.cells]

    def map(self, work: Callable[[int, Cells], T]) -> list[T]:
        return [work(number, cells) for number, cells in enumerate(self.cells)]


class Ranking:
    """Results have the shape of `positives`, followed by any axes that the tally adds."""

    # How much clustering inflates variances. Tests and allowances for bias divide sizes by it.
    design_effect: Floats = 1.0
    positives: Floats
    negatives: Floats
    pos_squares: Floats
    neg_squares: Floats

    def __init__(self, store: BlockStore, lower: bool = False) -> None:
        self.store, self.lower = store, lower
        self._known: dict[Hashable, Any] = {}
        totals = store.totals()
        self._held: list[RankBlock] = []
        self._only: RankBlock | None = None
        self._lead = getattr(totals[0][0], "ndim", 0) - (store.segments is not None)
        if len(totals) == 1 and store.segments is None and not self._lead:
            self.positives, self.negatives, self.pos_squares, self.neg_squares = totals[0]
            self.offsets = [BlockOffset(0, None, 0, 0, self.positives, self.negatives)]
            if type(store) is MemoryBlocks:
                self._only = RankBlock(store.cells[0], self.offsets[0])
                self._held.append(self._only)
            return
        before, whole = self._scan([np.stack(each, axis=-1) for each in totals])
        self.positives, self.negatives, self.pos_squares, self.neg_squares = np.moveaxis(
            whole, -1, 0
        )
        self.offsets = []
        for number, (groups, above) in enumerate(zip(store.groups, before, strict=True)):
            own = whole[self._at(groups)]
            weights = above[..., :1], above[..., 1:2], own[..., :1], own[..., 1:2]
            self.offsets.append(BlockOffset(number, groups, *weights))

    @classmethod
    def of(cls, cells: Cells, lower: bool = False) -> "Ranking":
        """A ranking of one block."""
        return cls(MemoryBlocks([cells]), lower)

    @property
    def total(self) -> Floats:
        return self.positives + self.negatives

    @property
    def sizes(self) -> tuple[Floats, Floats]:
        """The effective numbers of independent positives and negatives."""
        return (
            ratio_or_zero(self.positives**2, self.pos_squares * self.design_effect),
            ratio_or_zero(self.negatives**2, self.neg_squares * self.design_effect),
        )

    def clustered(self, design_effect: Floats) -> "Ranking":
        """The same ranking, known to carry less information than its rows suggest."""
        twin = copy(self)
        twin.design_effect = design_effect
        return twin

    def map(self, work: Callable[[RankBlock], T]) -> list[T]:
        """`work` on each block. It may be sent to other processes: capture no ranking in it."""
        offsets = self.offsets
        if not isinstance(self.store, MemoryBlocks):
            return self.store.map(lambda number, cells: work(RankBlock(cells, offsets[number])))
        if not self._held:
            self._held[:] = map(RankBlock, self.store.cells, offsets)
        return [work(block) for block in self._held]

    def once(self, compute: Callable[..., T], *args: Hashable) -> T:
        """`compute(self, *args)`, remembered: for a fit that several metrics share."""
        key = (compute, *args)
        if key not in self._known:
            self._known[key] = compute(self, *args)
        found: T = self._known[key]
        return found

    def sum(self, tally: Callable[..., Floats], *args: Hashable) -> Floats:
        """The sum of `tally(block, *args)` over blocks, remembered."""
        if self._only is None:
            return self.add_up(self.once(_tallies, tally, *args))
        key = (tally, args)
        if key not in self._known:
            self._known[key] = tally(self._only, *args)
        return self._known[key]

    def add_up(self, parts: Sequence[Floats]) -> Floats:
        """The sum, segment by segment, of what `map` returned."""
        if self.store.segments is None:
            return sum(parts[1:], parts[0])
        return self._scan(parts)[1]

    def sum_below(self, tally: Callable[..., Floats], *args: Hashable) -> list[Floats]:
        """For each block, the sum of the tally over the blocks after it."""
        return self._scan(self.once(_tallies, tally, *args), backward=True)[0]

    def peak(self, tally: Callable[..., Array], *args: Hashable) -> Array:
        """The tally whose first entry is greatest; the earliest of equals. See `at_peak`."""
        parts = self.once(_tallies, tally, *args)
        best = self._blank(parts[0])
        best[..., 0] = -np.inf
        for groups, part in zip(self.store.groups, parts, strict=True):
            at = self._at(groups)
            best[at] = np.where(part[..., :1] > best[at][..., :1], part, best[at])
        return best

    def whole(self) -> RankBlock:
        """All the cells of a ranking without segments as one block."""
        cells = Cells.join(self.store.map(lambda _, cells: cells))
        return RankBlock(cells, self.offsets[0])

    def counts_at(self, thresholds: Array) -> Counts:
        """The table at each threshold, for a ranking without segments."""
        lower = self.lower

        def tally(block: RankBlock) -> Array:
            cuts = comparable(thresholds, block.scores.dtype)
            if lower:
                passed = block.scores.searchsorted(cuts, side="right")
            else:
                passed = len(block.scores) - block.scores[::-1].searchsorted(cuts)
            running = np.zeros((2, len(block.scores) + 1))
            np.cumsum((block.pos, block.neg), axis=1, out=running[:, 1:])
            return np.concatenate([running[:, passed], running[:, -1:] - running[:, passed]])

        return Counts(*self.add_up(self.map(tally)))

    def _at(self, groups: Array | None) -> Any:
        return ... if groups is None else (*[slice(None)] * self._lead, groups)

    def _blank(self, part: Floats) -> Array:
        shape = list(np.shape(part))
        if self.store.segments is not None:
            shape[self._lead] = self.store.segments
        return np.zeros(shape)

    def _scan(self, parts: Sequence[Floats], backward: bool = False) -> tuple[list[Floats], Array]:
        """For each part the sum of those met before it, and the sum of all."""
        step = -1 if backward else 1
        running, before = self._blank(parts[0]), []
        for groups, part in zip(self.store.groups[::step], parts[::step], strict=True):
            before.append(running[self._at(groups)].copy())
            running[self._at(groups)] += part
        return before[::step], running


def _tallies(ranking: Ranking, tally: Callable[..., Floats], *args: Hashable) -> list[Floats]:
    return ranking.map(lambda block: tally(block, *args))


def at_peak(objective: Array, *others: Array) -> Array:
    """For `Ranking.peak`: the objective and other per-cell values where it is greatest."""
    best = objective.argmax(axis=-1)[..., None]
    found = (np.broadcast_to(each, objective.shape) for each in (objective, *others))
    return np.concatenate([np.take_along_axis(each, best, -1) for each in found], -1, dtype=float)
