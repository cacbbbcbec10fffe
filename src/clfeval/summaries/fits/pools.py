"""Pools: neighbouring cells of a ranking merged into bins or isotonic steps, to fit in memory.

The pools of every segment and resample lie end to end, so that fits to 10,000 segments are a
few array operations and need no padding. Each segment of each resample is called a *sample*.
"""

from collections.abc import Callable
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array, Floats, cached, concatenated_ranges, ratio_or_zero
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

PerCell: TypeAlias = Callable[[RankBlock], Array]


class Sums(NamedTuple):
    """An entry for each pool, best score first within each sample. `value` is a weighted sum."""

    sample: Array
    key: Array
    high: Array
    low: Array
    pos: Array
    neg: Array
    pos_squares: Array
    neg_squares: Array
    value: Array

    def take(self, index: Array | slice) -> "Sums":
        return Sums(*(column[index] for column in self))


# Given entries' samples, keys, positive weight and negative weight: where each pool starts.
Divide: TypeAlias = Callable[[Array, Array, Array, Array], Array]


def sample_starts(sample: Array) -> Array:
    """True at the first entry of each sample."""
    first = np.zeros(len(sample), np.bool_)
    first[:1] = True
    if len(sample) and sample[0] != sample[-1]:
        np.not_equal(sample[1:], sample[:-1], out=first[1:])
    return first


def by_key(sample: Array, key: Array, pos: Array, neg: Array) -> Array:
    """Pool the neighbours that share a key."""
    first = sample_starts(sample)
    first[1:] |= key[1:] != key[:-1]
    return first.nonzero()[0]


class Pools:
    """A ranking's pools, none of them empty. Results per sample have the given `shape`."""

    def __init__(self, sums: Sums, shape: tuple[int, ...]) -> None:
        self.sums, self.shape = sums, shape
        self.pos, self.neg = sums.pos, sums.neg
        self.weight = sums.pos + sums.neg
        self.starts = sample_starts(sums.sample).nonzero()[0]
        self.present = sums.sample[self.starts]
        # For each rank block: the pool of each run of its cells, and the lengths of the runs.
        self.runs: list[tuple[Array, Array]] = []

    @cached
    def rate(self) -> Array:
        """The share of positives."""
        return np.asarray(self.pos / self.weight)

    @cached
    def mean(self) -> Array:
        """The weighted mean of the value that was pooled."""
        return np.asarray(self.sums.value / self.weight)

    def noise(self, chance: Array, *, summed: bool = False) -> Floats:
        """The variance of positive weight if `chance` is the true rate: by pool, or `summed`.

        Sampling weights may depend on the outcome, so the binomial variance is scaled by the
        weight that the residuals actually carry.
        """
        miss, alarm = (1 - chance) ** 2, chance**2
        parts = (
            self.weight * np.maximum(chance * (1 - chance), 0),
            self.sums.pos_squares * miss + self.sums.neg_squares * alarm,
            self.pos * miss + self.neg * alarm,
        )
        binomial, squared, plain = map(self.sum, parts) if summed else parts
        return binomial * ratio_or_zero(squared, plain)

    def reduce(self, how: np.ufunc, values: Array, blank: float) -> Floats:
        """One result per sample from one value per pool; `blank` where a sample has none."""
        results = how.reduceat(values, self.starts, dtype=np.float64)
        if len(results) < prod(self.shape):
            results, reduced = np.full(prod(self.shape), float(blank)), results
            results[self.present] = reduced
        return results.reshape(self.shape)[()]

    def sum(self, values: Array) -> Floats:
        return self.reduce(np.add, values, 0)

    def pick(self, values: Floats) -> Floats:
        """Expand one value per sample to one per pool, or to a scalar if there is one sample."""
        flat = np.asarray(values).ravel()
        return flat[0] if len(flat) == 1 else flat.take(self.sums.sample)

    def running(self, values: Array) -> Array:
        """The cumulative sum within each sample."""
        running: Array = values.cumsum()
        before = running[self.starts] - values[self.starts]
        return np.asarray(running - before.repeat(np.diff(self.starts, append=len(values))))

    def where(self, kept: Array) -> "Pools":
        """The pools where `kept` is true."""
        return self if kept.all() else Pools(self.sums.take(kept), self.shape)

    def of_samples(self, samples: Array) -> "Pools":
        """The pools of these samples, which are given by rising flat position and renumbered."""
        if len(samples) == prod(self.shape):
            return self
        first = self.sums.sample.searchsorted(samples)
        sizes = self.sums.sample.searchsorted(samples, side="right") - first
        sums = self.sums.take(concatenated_ranges(first, sizes))
        return Pools(sums._replace(sample=np.arange(len(samples)).repeat(sizes)), (len(samples),))

    def spread(self, values: Array) -> PerCell:
        """A function from a block to each cell's pool's value. Empty cells get a neighbour's."""
        runs = self.runs

        def per_cell(block: RankBlock) -> Array:
            pool_of_run, lengths = runs[block.offset.number]
            if len(pool_of_run) < 2:
                return np.broadcast_to(values[pool_of_run].sum(), block.pos.shape)
            return values[pool_of_run].repeat(lengths).reshape(block.pos.shape)

        return per_cell


def sample_numbers(shape: tuple[int, ...]) -> Array:
    """Each sample's flat position among a ranking's results."""
    return np.arange(prod(shape)).reshape(shape)


def pool(
    ranking: Ranking,
    describe: Callable[[RankBlock], tuple[Floats, Array]],
    divide: Divide = by_key,
) -> Pools:
    """Pool a ranking's cells. `describe` gives their keys, in score order, and a value to sum.

    `divide` runs on each block, and then again on the pools of all blocks together.
    """
    shape = np.shape(ranking.positives)
    numbers = sample_numbers(shape)
    parts = ranking.map(lambda block: _pool_block(block, numbers, *describe(block), divide))
    if len(parts) == 1 and ranking.store.segments is None:
        pools = Pools(parts[0][0], shape)
        pools.runs = [(np.arange(len(pools.pos)), parts[0][1])]
        return pools
    runs = Sums(*map(np.concatenate, zip(*(part[0] for part in parts), strict=True)))
    order = runs.sample.argsort(kind="stable")
    runs = runs.take(order)
    starts = divide(runs.sample, runs.key, runs.pos, runs.neg)
    pools = Pools(_merge(runs, starts), shape)
    pool_of_run = np.empty_like(order)
    pool_of_run[order] = np.arange(len(starts)).repeat(np.diff(starts, append=len(order)))
    lengths = [part[1] for part in parts]
    cuts = np.cumsum([len(of_block) for of_block in lengths])[:-1]
    pools.runs = list(zip(np.split(pool_of_run, cuts), lengths, strict=True))
    return pools


def _pool_block(
    block: RankBlock, numbers: Array, key: Floats, value: Array, divide: Divide
) -> tuple[Sums, Array]:
    """A block's pools, and how many cells each covers."""
    cells, weight = block.cells, block.weight
    kept = None if weight.min(initial=1) > 0 else np.flatnonzero(weight)

    def flat(values: Floats) -> Array:
        if np.shape(values) != weight.shape:
            values = np.broadcast_to(values, weight.shape)
        return np.asarray(values.reshape(-1) if kept is None else values.reshape(-1).take(kept))

    scores, pos, neg = flat(block.scores), flat(cells.pos), flat(cells.neg)
    squares = pos, neg
    if cells.pos_squares is not cells.pos:
        squares = flat(cells.pos_squares), flat(cells.neg_squares)
    sample, key = flat(block.pick(numbers)), flat(key)
    starts = divide(sample, key, pos, neg)
    by_cell = Sums(sample, key, scores, scores, pos, neg, *squares, flat(weight * value))
    edges = np.append(starts if kept is None else kept[starts], weight.size)
    edges[0] = 0
    return _merge(by_cell, starts), edges[1:] - edges[:-1]


def _merge(sums: Sums, starts: Array) -> Sums:
    if not len(starts):
        return sums
    last = np.append(starts[1:], len(sums.pos)) - 1
    pos, neg, value = (np.add.reduceat(data, starts) for data in (sums.pos, sums.neg, sums.value))
    squares = [pos, neg]
    if sums.pos_squares is not sums.pos:
        squares = [np.add.reduceat(data, starts) for data in (sums.pos_squares, sums.neg_squares)]
    ends = sums.sample[starts], sums.key[starts], sums.high[starts], sums.low[last]
    return Sums(*ends, pos, neg, squares[0], squares[1], value)
