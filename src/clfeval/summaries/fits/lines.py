"""Calibration intercept and slope: logistic regression of the outcome on the log odds."""

from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio
from clfeval.summaries.fits.logistic import (
    LogisticModel,
    LogisticTerms,
    centre_and_spread,
    fine_pools,
    fit_exactly,
    is_uncertain,
    logit,
)
from clfeval.summaries.fits.newton import Solution
from clfeval.summaries.fits.pools import sample_numbers
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking


class FittedLine(NamedTuple):
    """A fit whose last coefficient, divided by `unit`, is the one of interest."""

    model: LogisticModel
    solution: Solution
    unit: Floats = 1.0

    @property
    def value(self) -> Floats:
        return self.solution.coefficients[..., -1] / self.unit


def _shift_terms(log_odds: Array, pos: Array, neg: Array) -> LogisticTerms:
    return LogisticTerms([None], pos, neg, log_odds)


def fit_shift(ranking: Ranking) -> FittedLine:
    """The shift that makes as many positives expected as observed; NaN if none does.

    Probabilities of 0 and 1 stay where they are, and their outcomes count.
    """
    pools = ranking.once(fine_pools)
    movable = is_uncertain(pools.mean)
    wrong = pools.sum(~movable * np.where(pools.mean < 0, pools.pos, -pools.neg))
    pos, neg = pools.sum(pools.pos * movable), pools.sum(pools.neg * movable)
    slack = 1e-12 * np.abs(wrong)
    start = np.where((pos + wrong > slack) & (neg - wrong > slack), 0.0, np.nan)
    model = LogisticModel(_shift_terms)
    return FittedLine(model, fit_exactly(ranking, pools, model, start[..., None]))


def _slope_terms(
    log_odds: Array, pos: Array, neg: Array, centre: Floats, unit: Floats
) -> LogisticTerms:
    if not is_uncertain(np.array([log_odds.min(initial=0), log_odds.max(initial=0)])).all():
        inside = is_uncertain(log_odds)
        pos, neg = pos * inside, neg * inside
    return LogisticTerms([None, (log_odds - centre) * (1 / unit)], pos, neg)


def fit_slope(ranking: Ranking) -> FittedLine:
    """The line through the probabilities strictly between 0 and 1; NaN if they do not overlap."""
    pools = ranking.once(fine_pools)
    pools = pools.where(is_uncertain(pools.mean))
    centre, unit = centre_and_spread(pools)
    level = logit(ratio(pools.sum(pools.pos), pools.sum(pools.weight)))
    start = np.stack([level, np.zeros_like(level)], axis=-1)
    # Pools can show that the classes overlap. Only the cells can show that they do not.
    ends = [
        pools.reduce(np.maximum, np.where(weight > 0, sign * pools.sums.key, -np.inf), -np.inf)
        for weight in (pools.pos, pools.neg)
        for sign in (1, -1)
    ]
    if not _overlap(np.stack(ends, axis=-1)).all():
        start[~_overlap(_class_ends(ranking))] = np.nan
    model = LogisticModel(_slope_terms, (centre, unit))
    return FittedLine(model, fit_exactly(ranking, pools, model, start), unit)


def _overlap(ends: Array) -> Array:
    """Whether the classes overlap. `ends` holds max and -min of the positives, then negatives."""
    return np.asarray((ends[..., 0] > -ends[..., 3]) & (ends[..., 2] > -ends[..., 1]))


def _class_ends(ranking: Ranking) -> Array:
    numbers = sample_numbers(np.shape(ranking.positives))

    def tally(block: RankBlock) -> tuple[Array, Array]:
        chance = block.probabilities
        inside = (chance > 0) & (chance < 1)
        ends = [
            np.where(occurs, sign * chance, -np.inf).max(axis=-1)
            for occurs in (inside & (block.pos > 0), inside & (block.neg > 0))
            for sign in (1, -1)
        ]
        return block.pick(numbers).ravel(), np.stack(ends, axis=-1).reshape(-1, 4)

    ends = np.full((numbers.size, 4), -np.inf)
    for samples, block_ends in ranking.map(tally):
        ends[samples] = np.maximum(ends[samples], block_ends)
    return ends.reshape(*numbers.shape, 4)
