"""Logistic regression on one covariate: fitted to narrow pools first, then refined exactly."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, dot, ratio_or_zero
from clfeval.core.threads import BLOCK, thread_map
from clfeval.summaries.fits.newton import Measure, Solution, minimise
from clfeval.summaries.fits.pools import PerCell, Pools, pool
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

# Stands for the infinite log odds of 0 and 1. Those of any other float64 are below 745.
CERTAIN = 1000.0
POOL_WIDTH = 1 / 64
_EXP_LIMIT = 700.0
_NEARLY_SURE = 8.0


def logit(chance: Floats) -> Array:
    """Log odds in float64, and `CERTAIN` or its negative at 1 and 0."""
    with np.errstate(divide="ignore"):
        odds = np.asarray(np.subtract(1, chance, dtype=np.float64))
        np.log(np.divide(chance, odds, out=odds), out=odds)
    return odds.clip(-CERTAIN, CERTAIN, out=odds)


def expit(log_odds: Floats) -> Floats:
    """The probability with these log odds."""
    odds = np.exp(np.minimum(log_odds, _EXP_LIMIT))
    return odds / (1 + odds)


def is_uncertain(log_odds: Array) -> Array:
    """False for the log odds that stand for a probability of 0 or 1."""
    return np.asarray(np.abs(log_odds) < 0.9 * CERTAIN)


def log_odds(block: RankBlock) -> Array:
    """The log odds of a block's probabilities."""
    return logit(block.probabilities)


def fine_pools(ranking: Ranking, covariate: PerCell = log_odds) -> Pools:
    """Cells pooled in steps of `POOL_WIDTH` of the covariate, which is the pools' `mean`."""

    def describe(block: RankBlock) -> tuple[Array, Array]:
        values = covariate(block)
        return np.rint(values / POOL_WIDTH), values

    return pool(ranking, describe)


def centre_and_spread(pools: Pools) -> tuple[Floats, Floats]:
    """The covariate's mean and spread. Standardising by them keeps the fit well conditioned."""
    total = pools.sum(pools.weight)
    centre = ratio_or_zero(pools.sum(pools.sums.value), total)
    variance = ratio_or_zero(
        pools.sum(pools.weight * (pools.mean - pools.pick(centre)) ** 2), total
    )
    return centre, np.sqrt(variance + POOL_WIDTH**2)


class LogisticTerms(NamedTuple):
    """The log odds are `offset` plus the features times their coefficients.

    A feature of None is the constant. `pos` and `neg` are the weights to fit.
    """

    features: Sequence[Array | None]
    pos: Array
    neg: Array
    offset: Floats = 0.0

    def log_odds(self, coefficients: Sequence[Floats]) -> Floats:
        total = self.offset
        for feature, coefficient in zip(self.features, coefficients, strict=True):
            total = total + (coefficient if feature is None else coefficient * feature)
        return total


class LogisticModel(NamedTuple):
    """`terms(covariate, pos, neg, *parameters)`. Each parameter has a value for each sample."""

    terms: Callable[..., LogisticTerms]
    parameters: Sequence[Floats] = ()

    def on(self, cells: RankBlock | Pools, covariate: Array) -> LogisticTerms:
        return self.terms(covariate, cells.pos, cells.neg, *map(cells.pick, self.parameters))


def picked(cells: RankBlock | Pools, coefficients: Array) -> list[Floats]:
    """Each coefficient on the last axis, shaped to broadcast over the cells or pools."""
    return [cells.pick(coefficients[..., index]) for index in range(coefficients.shape[-1])]


def fit_to_pools(pools: Pools, model: LogisticModel, start: Array) -> Solution:
    """The fit with each pool's rows at their mean. Samples that start at NaN are left out."""
    flat = start.reshape(-1, start.shape[-1])

    def solve(batch: Array) -> Solution:
        batch_pools = pools.of_samples(batch)
        parameters = [np.ravel(values)[batch] for values in model.parameters]
        live_terms: dict[int, tuple[Pools, LogisticTerms]] = {}

        def measure(live: Array, coefficients: Array) -> Measure:
            if len(live) not in live_terms:
                live_terms.clear()
                rest = batch_pools.of_samples(live)
                narrowed = LogisticModel(model.terms, [values[live] for values in parameters])
                live_terms[len(live)] = rest, narrowed.on(rest, rest.mean)
            rest, terms = live_terms[len(live)]
            inner = dot if len(live) == 1 else lambda left, right: rest.sum(left * right)
            return _unpack(_likelihood(terms, picked(rest, coefficients), inner), flat.shape[1])

        return minimise(measure, flat[batch])

    # Batches of samples whose pools fit the cache.
    cuts = np.unique(pools.sums.sample[BLOCK // 2 :: BLOCK // 2])
    parts = thread_map(solve, np.split(np.arange(len(flat)), cuts[cuts > 0]))
    return Solution(*map(np.concatenate, zip(*parts, strict=True))).reshape(pools.shape)


def fit_exactly(
    ranking: Ranking,
    pools: Pools,
    model: LogisticModel,
    start: Array,
    covariate: PerCell = log_odds,
) -> Solution:
    """The maximum-likelihood fit to the cells themselves, starting from the fit to their pools."""
    rough = fit_to_pools(pools, model, start).coefficients
    size = start.shape[-1]

    def measure(live: Array, coefficients: Array) -> Measure:
        every = np.zeros(start.shape)
        every.reshape(-1, size)[live] = coefficients

        def tally(block: RankBlock) -> Array:
            return _likelihood(model.on(block, covariate(block)), picked(block, every), dot)

        sums = ranking.add_up(ranking.map(tally))
        return _unpack(sums.reshape(-1, sums.shape[-1])[live], size)

    begin = np.where(np.isnan(rough), start, rough).reshape(-1, size)
    return minimise(measure, begin).reshape(pools.shape)


def _likelihood(
    terms: LogisticTerms, coefficients: Sequence[Floats], inner: Callable[[Array, Array], Floats]
) -> Array:
    """The sums that make a `Measure`, on the last axis."""
    pos, neg = terms.pos, terms.neg
    weight, eta = pos + neg, terms.log_odds(coefficients)
    if np.shape(eta) != weight.shape:
        eta = np.broadcast_to(eta, weight.shape)
    if eta.max(initial=0) < _NEARLY_SURE:
        odds = np.exp(eta)
        loss = inner(weight, np.log1p(odds)) - inner(pos, eta)
    else:
        # The rounding of that difference would exceed the loss of a nearly perfect fit.
        odds, above = np.exp(np.minimum(eta, _EXP_LIMIT)), np.maximum(eta, 0)
        loss = inner(weight, np.log1p(np.exp(-np.abs(eta))))
        loss = loss + inner(neg, above) + inner(pos, above - eta)
    complement = np.reciprocal(odds + 1)
    chance = np.multiply(odds, complement, out=odds)
    residual = pos * complement
    residual -= neg * chance
    variance = np.multiply(chance, complement, out=complement)
    information = inner(weight, variance)
    variance *= weight
    ones = np.ones(eta.shape[-1])
    features = [ones if feature is None else feature for feature in terms.features]
    sums = [loss, information, *(inner(residual, feature) for feature in features)]
    for position, feature in enumerate(features):
        scaled = variance if feature is ones else variance * feature
        sums += [inner(scaled, other) for other in features[position:]]
    stacked = np.array(sums)
    return stacked.transpose(*range(1, stacked.ndim), 0)


@cache
def _triangle(size: int) -> Array:
    """Where each entry of a symmetric matrix lies among those of its upper triangle."""
    positions = np.zeros((size, size), np.intp)
    positions[np.triu_indices(size)] = np.arange(size * (size + 1) // 2)
    return np.maximum(positions, positions.T)


def _unpack(sums: Array, size: int) -> Measure:
    sums = sums.reshape(-1, sums.shape[-1])
    return Measure(
        sums[:, 0], sums[:, 1], sums[:, 2 : 2 + size], sums[:, 2 + size + _triangle(size)]
    )
