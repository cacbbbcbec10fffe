"""A smooth calibration curve: a logistic fit on a natural cubic spline of the log odds.

Working in log odds keeps the curve and its band inside (0, 1) however rare the outcome.
"""

from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio_or_zero
from clfeval.summaries.fits.logistic import (
    POOL_WIDTH,
    LogisticModel,
    LogisticTerms,
    expit,
    fine_pools,
    fit_to_pools,
    is_uncertain,
    logit,
    picked,
)
from clfeval.summaries.fits.pools import Pools
from clfeval.summaries.ranking import Ranking

# Harrell's quantiles for four knots, taken with the two classes weighted equally.
_KNOT_SHARES = (0.05, 0.35, 0.65, 0.95)
SMOOTH_TERMS = len(_KNOT_SHARES)
# Each outcome is moved this share of the way to its prediction, so that a fit always exists.
SHRINKAGE = 1e-4
_FIRTH_ROUNDS = 4


class Smooth(NamedTuple):
    """The curve at each of the fine pools. A pool at 0 or 1 keeps its own rate.

    `basis` has a row for each term, and is zero at 0 and 1.
    """

    pools: Pools
    predicted: Array
    observed: Array
    basis: Array
    inverse: Array
    model: LogisticModel

    def leverage(self, gradient: Array) -> Array:
        """For each pool, how a unit residual there moves a function of the coefficients."""
        direction = np.nan_to_num(np.vecdot(self.inverse, gradient[..., None, :]))
        pairs = zip(picked(self.pools, direction), self.basis, strict=True)
        return np.asarray(sum(share * term for share, term in pairs))

    def residuals(self) -> tuple[Array, Array]:
        """The residual of a positive and of a negative in each pool."""
        of_negative = SHRINKAGE * self.predicted - self.observed
        return of_negative + (1 - SHRINKAGE), of_negative


def fit_smooth(ranking: Ranking) -> Smooth:
    """Fit the curve of every segment and resample."""
    return _fit(ranking.once(fine_pools))


def firth_fit(curve: Smooth, of_positive: float, of_negative: float) -> Smooth:
    """The curve of one sample under Firth's penalty, where a row of each class has these weights.

    Where no event occurs, the unpenalised curve and its standard error diverge. To prevent that,
    each pool gains half a row of each class for each unit of its leverage.
    """
    pools, fit = curve.pools, curve
    for _ in range(_FIRTH_ROUNDS):
        variance = fit.pools.weight * fit.observed * (1 - fit.observed)
        half = (variance * (fit.basis * (fit.inverse @ fit.basis)).sum(axis=0)).clip(0, 1) / 2
        pos, neg = pools.pos + half * of_positive, pools.neg + half * of_negative
        sums = pools.sums._replace(pos=pos, neg=neg, value=pools.mean * (pos + neg))
        fit = _fit(Pools(sums, pools.shape), curve.model)
    return fit


def _fit(pools: Pools, model: LogisticModel | None = None) -> Smooth:
    inside = is_uncertain(pools.mean)
    inner = pools.where(inside)
    model = model or LogisticModel(_spline_terms, _knots(inner))
    total = inner.sum(inner.weight)
    start = np.zeros((*pools.shape, SMOOTH_TERMS))
    rate = ratio_or_zero(inner.sum(inner.pos), total).clip(SHRINKAGE, 1 - SHRINKAGE)
    start[..., 0] = np.where(total > 0, logit(rate), np.nan)
    solution = fit_to_pools(inner, model, start)
    terms = model.on(pools, pools.mean)
    fitted = expit(terms.log_odds(picked(pools, solution.coefficients)))
    basis = np.array([inside if term is None else term * inside for term in terms.features])
    observed = np.where(inside, fitted, pools.rate)
    return Smooth(pools, expit(pools.mean), observed, basis, solution.inverse, model)


def _knots(pools: Pools) -> list[Floats]:
    share = sum(ratio_or_zero(side, pools.pick(pools.sum(side))) for side in (pools.pos, pools.neg))
    above = pools.running(np.asarray(share)) / pools.pick(pools.sum(np.asarray(share)))
    knots: list[Floats] = []
    for below in _KNOT_SHARES:
        # The margin keeps rounding from choosing between two pools.
        reached = np.where(above > 1 - below - 1e-9, pools.mean, -np.inf)
        knot = pools.reduce(np.maximum, reached, 0)
        knots.append(np.maximum(knot, knots[-1] + 4 * POOL_WIDTH) if knots else knot)
    return knots


def _spline_terms(log_odds: Array, pos: Array, neg: Array, *knots: Floats) -> LogisticTerms:
    span = knots[-1] - knots[0]
    *beyond, past_last = (np.maximum(log_odds - knot, 0) / span for knot in knots)
    cube = past_last * past_last * past_last
    bends = [
        (past * past * past - cube) * (span / (knots[-1] - knot))
        for past, knot in zip(beyond, knots, strict=False)
    ]
    features = [None, (log_odds - knots[1]) / span, *(bend - bends[-1] for bend in bends[:-1])]
    moved = SHRINKAGE * (neg * expit(log_odds) - pos * expit(-log_odds))
    return LogisticTerms(features, pos + moved, neg - moved)
