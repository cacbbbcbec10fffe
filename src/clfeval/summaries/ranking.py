"""Ranking: the weight of each class at each distinct score, read a block at a time.

A metric is a tally over one block and a way to combine the tallies. Blocks fit the
cache and never split a tie, so one formula serves threads, segments and clusters of machines.
"""

from collections.abc import Callable, Hashable, Sequence
from copy import copy
from types import EllipsisType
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
    """The weight of each class at each distinct score, which a metric of scores takes.

    clfeval builds it. A formula reads it through a *tally*: a function of one block of consecutive
    scores, best first. A block has these arrays, with its distinct scores on the last axis:
    `scores`; `pos` and `neg`, the weight of each class at the score; and `tp`, `fp` and `flagged`,
    the positive, negative and total weight at or above it in the whole ranking.

    Earlier axes hold segments or resamples, where a score may have no weight. Results have the
    shape of `positives`, followed by any axes that the tally adds.

    Parameters
    ----------
    store : BlockStore
        Where the blocks are kept: in memory, on disk or on a cluster.
    lower : bool, default False
        Whether lower scores mean positive.

    Attributes
    ----------
    positives, negatives : float or ndarray
        The total weight of each class.
    pos_squares, neg_squares : float or ndarray
        The sum of each class's squared weights.
    design_effect : float or ndarray
        The factor by which clustering inflates variances; 1 without clusters.

    Examples
    --------
    >>> import clfeval
    >>> def positive_scores(block):
    ...     return (block.pos * block.scores).sum(axis=-1)
    >>> @clfeval.metric(better="higher")
    ... def mean_positive_score(ranking: clfeval.Ranking):
    ...     return ranking.sum(positive_scores) / ranking.positives
    >>> ev = clfeval.evaluate(truth=[0, 0, 1, 1] * 25, score=[0.1, 0.4, 0.5, 1.0] * 25)
    >>> ev[mean_positive_score].value
    0.75
    """

    design_effect: Floats = 1.0
    positives: Floats
    negatives: Floats
    pos_squares: Floats
    neg_squares: Floats

    def __init__(self, store: BlockStore, lower: bool = False) -> None:
        self.store, self.lower = store, lower
        self._cache: dict[Hashable, Any] = {}
        totals = store.totals()
        self._blocks: list[RankBlock] = []
        self._only_block: RankBlock | None = None
        self._lead_axes = getattr(totals[0][0], "ndim", 0) - (store.segments is not None)
        if len(totals) == 1 and store.segments is None and not self._lead_axes:
            self.positives, self.negatives, self.pos_squares, self.neg_squares = totals[0]
            self.offsets = [BlockOffset(0, None, 0, 0, self.positives, self.negatives)]
            if type(store) is MemoryBlocks:
                self._only_block = RankBlock(store.cells[0], self.offsets[0])
                self._blocks.append(self._only_block)
            return
        before, sums = self._scan([np.stack(of_block, axis=-1) for of_block in totals])
        columns = np.moveaxis(sums, -1, 0)
        self.positives, self.negatives, self.pos_squares, self.neg_squares = columns
        self.offsets = []
        for number, (groups, above) in enumerate(zip(store.groups, before, strict=True)):
            classes = sums[self._index(groups)]
            weights = above[..., :1], above[..., 1:2], classes[..., :1], classes[..., 1:2]
            self.offsets.append(BlockOffset(number, groups, *weights))

    @classmethod
    def of(cls, cells: Cells, lower: bool = False) -> "Ranking":
        """A ranking of one block."""
        return cls(MemoryBlocks([cells]), lower)

    @property
    def total(self) -> Floats:
        """The weight of all the rows."""
        return self.positives + self.negatives

    @property
    def sizes(self) -> tuple[Floats, Floats]:
        """The effective numbers of independent positives and negatives."""
        return (
            ratio_or_zero(self.positives**2, self.pos_squares * self.design_effect),
            ratio_or_zero(self.negatives**2, self.neg_squares * self.design_effect),
        )

    def clustered(self, design_effect: Floats) -> "Ranking":
        """A copy of the ranking with this design effect."""
        ranking = copy(self)
        ranking.design_effect = design_effect
        return ranking

    def map(self, work: Callable[[RankBlock], T]) -> list[T]:
        """`work` on each block. It may be sent to other processes: capture no ranking in it."""
        offsets = self.offsets
        if not isinstance(self.store, MemoryBlocks):
            return self.store.map(lambda number, cells: work(RankBlock(cells, offsets[number])))
        if not self._blocks:
            self._blocks[:] = map(RankBlock, self.store.cells, offsets)
        return [work(block) for block in self._blocks]

    def once(self, compute: Callable[..., T], *args: Hashable) -> T:
        """`compute(self, *args)`, cached: for a fit that several metrics share."""
        key = (compute, *args)
        if key not in self._cache:
            self._cache[key] = compute(self, *args)
        result: T = self._cache[key]
        return result

    def sum(self, tally: Callable[..., Floats], *args: Hashable) -> Floats:
        """Add up a tally over the blocks.

        Parameters
        ----------
        tally : callable
            `tally(block, *args)` reduces the block's last axis. It may run in another thread or
            process. The result is cached by `tally` and `args`.
        *args : hashable
            Further arguments for `tally`.

        Returns
        -------
        float or ndarray
            The sum, for each segment or resample.

        Examples
        --------
        >>> import clfeval
        >>> def weight_above(block, cut):
        ...     return ((block.pos + block.neg) * (block.scores > cut)).sum(axis=-1)
        >>> @clfeval.metric(bounds=(0, 1))
        ... def share_above_90(ranking: clfeval.Ranking):
        ...     return ranking.sum(weight_above, 0.9) / ranking.total
        >>> ev = clfeval.evaluate(truth=[0, 0, 1, 1] * 25, score=[0.1, 0.4, 0.5, 1.0] * 25)
        >>> ev[share_above_90].value
        0.25
        """
        if self._only_block is None:
            return self.add_up(self.once(_tallies, tally, *args))
        key = (tally, args)
        if key not in self._cache:
            self._cache[key] = tally(self._only_block, *args)
        return self._cache[key]

    def add_up(self, parts: Sequence[Floats]) -> Floats:
        """The sum, segment by segment, of what `map` returned."""
        if self.store.segments is None:
            return sum(parts[1:], parts[0])
        return self._scan(parts)[1]

    def sum_below(self, tally: Callable[..., Floats], *args: Hashable) -> list[Floats]:
        """For each block, the sum of the tally over the blocks after it."""
        return self._scan(self.once(_tallies, tally, *args), backward=True)[0]

    def peak(self, tally: Callable[..., Array], *args: Hashable) -> Array:
        """Find the greatest tally among the blocks.

        Parameters
        ----------
        tally : callable
            `tally(block, *args)` returns an array whose last axis holds the value to maximise,
            followed by any others to report with it. The result is cached by `tally` and `args`.
        *args : hashable
            Further arguments for `tally`.

        Returns
        -------
        ndarray
            The tally whose first entry is greatest, for each segment or resample. Of equal ones,
            that of the better scores.

        Examples
        --------
        >>> import clfeval
        >>> def best_margin(block):
        ...     return (block.tp - block.fp).max(axis=-1, keepdims=True)
        >>> @clfeval.metric(better="higher")
        ... def best_net_hits(ranking: clfeval.Ranking):
        ...     return ranking.peak(best_margin)[..., 0]
        >>> ev = clfeval.evaluate(truth=[0, 0, 1, 1] * 25, score=[0.1, 0.4, 0.5, 1.0] * 25)
        >>> ev[best_net_hits].value
        50.0
        """
        parts = self.once(_tallies, tally, *args)
        best = self._zeros(parts[0])
        best[..., 0] = -np.inf
        for groups, part in zip(self.store.groups, parts, strict=True):
            index = self._index(groups)
            best[index] = np.where(part[..., :1] > best[index][..., :1], part, best[index])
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

    def _index(self, groups: Array | None) -> EllipsisType | tuple[slice | Array, ...]:
        return ... if groups is None else (*[slice(None)] * self._lead_axes, groups)

    def _zeros(self, part: Floats) -> Array:
        shape = list(np.shape(part))
        if self.store.segments is not None:
            shape[self._lead_axes] = self.store.segments
        return np.zeros(shape)

    def _scan(self, parts: Sequence[Floats], backward: bool = False) -> tuple[list[Floats], Array]:
        """For each part, the sum of the parts before it; and the sum of all."""
        step = -1 if backward else 1
        running, before = self._zeros(parts[0]), []
        for groups, part in zip(self.store.groups[::step], parts[::step], strict=True):
            before.append(running[self._index(groups)].copy())
            running[self._index(groups)] += part
        return before[::step], running


def _tallies(ranking: Ranking, tally: Callable[..., Floats], *args: Hashable) -> list[Floats]:
    return ranking.map(lambda block: tally(block, *args))


def at_peak(objective: Array, *others: Array) -> Array:
    """For `Ranking.peak`: the objective and other per-cell values where it is greatest."""
    if not objective.shape[-1]:
        return np.full((*objective.shape[:-1], 1 + len(others)), -np.inf)
    best = objective.argmax(axis=-1)[..., None]
    arrays = (np.broadcast_to(values, objective.shape) for values in (objective, *others))
    return np.concatenate([np.take_along_axis(full, best, -1) for full in arrays], -1, dtype=float)
