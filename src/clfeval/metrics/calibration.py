"""Calibration: how well probabilities match observed rates."""

from math import inf, pi, sqrt

import numpy as np

from clfeval.core.arrays import ROUNDING, Array, Floats, dot, ratio
from clfeval.metrics.declaration import Influence, metric
from clfeval.metrics.labels import NO_ROWS
from clfeval.summaries.fits.binned import uniform_bins
from clfeval.summaries.fits.lines import FittedLine, fit_shift, fit_slope
from clfeval.summaries.fits.logistic import expit, is_uncertain, log_odds, picked
from clfeval.summaries.fits.pools import Pools
from clfeval.summaries.fits.smooth import SMOOTH_TERMS, fit_smooth
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

# The mean absolute value of a standard normal variable.
_MEAN_DEVIATION = sqrt(2 / pi)


def _expected(block: RankBlock) -> Floats:
    return dot(block.weight, block.probabilities)


def _ratio_influence(ranking: Ranking) -> Influence:
    value, unit = oe_ratio(ranking), ratio(1.0, ranking.sum(_expected))

    def influence(block: RankBlock) -> tuple[Array, Array]:
        of_negative = block.probabilities * block.pick(-value * unit)
        return of_negative + block.pick(unit), of_negative

    return influence


@metric(
    bounds=(0, inf),
    interval="log",
    aliases=["observed_expected"],
    title="Observed / expected",
    probabilities=True,
    undefined="every probability is 0",
    influence=_ratio_influence,
)
def oe_ratio(ranking: Ranking) -> Floats:
    """Positives observed over positives expected. Below 1, probabilities run too high."""
    return ratio(ranking.positives, ranking.sum(_expected))


def _line_influence(line: FittedLine) -> Influence:
    direction = line.solution.inverse[..., -1] / np.asarray(line.unit)[..., None]

    def influence(block: RankBlock) -> tuple[Array, Array]:
        covariate = log_odds(block)
        terms = line.model.on(block, covariate)
        fitted = expit(terms.log_odds(picked(block, line.solution.coefficients)))
        leverage = terms._replace(offset=0.0).log_odds(picked(block, direction))
        if terms.pos is not block.pos:  # The fit left out the rows at 0 and 1.
            leverage = leverage * is_uncertain(covariate)
        fitted *= -leverage
        return fitted + leverage, fitted

    return influence


@metric(
    interval="wald",
    aliases=["calibration_in_the_large"],
    probabilities=True,
    undefined="no shift can match the number of positives, as when only one class occurs",
    influence=lambda ranking: _line_influence(ranking.once(fit_shift)),
    source="Cox 1958",
)
def calibration_intercept(ranking: Ranking) -> Floats:
    """The shift in log odds, at a slope of 1, that makes as many positives expected as observed.

    Below 0, probabilities run too high.
    """
    return ranking.once(fit_shift).value


@metric(
    interval="wald",
    probabilities=True,
    undefined="the classes do not overlap among the probabilities between 0 and 1",
    influence=lambda ranking: _line_influence(ranking.once(fit_slope)),
    source="Cox 1958",
)
def calibration_slope(ranking: Ranking) -> Floats:
    """Slope of a logistic fit to the log odds, without the rows at exactly 0 or 1.

    Below 1, probabilities are too extreme.
    """
    return ranking.once(fit_slope).value


def residual_influence(pools: Pools, slope: Array, level: Array) -> Influence:
    """`slope * (y - p) + level`, with a slope and a level for each pool."""
    slopes, levels = pools.spread(slope), pools.spread(level)

    def influence(block: RankBlock) -> tuple[Array, Array]:
        cell_slope = slopes(block)
        of_negative = levels(block) - cell_slope * block.probabilities
        return of_negative + cell_slope, of_negative

    return influence


def _mean_gap_influence(ranking: Ranking, *, bins: int = 10) -> Influence:
    pools = ranking.once(uniform_bins, bins)
    unit = np.ones_like(pools.pos) / pools.pick(ranking.total)
    # A gap of zero must not take its sign from rounding.
    sign = np.where(pools.rate < pools.mean * (1 - ROUNDING), -unit, unit)
    return residual_influence(pools, sign, -pools.pick(ece(ranking, bins=bins)) * unit)


def _mean_gap_bias(ranking: Ranking, *, bins: int = 10) -> Floats:
    """The ECE that these probabilities would show on average if they were true."""
    pools = ranking.once(uniform_bins, bins)
    noise = pools.sum(np.sqrt(pools.noise(pools.mean))) * np.sqrt(ranking.design_effect)
    return ratio(_MEAN_DEVIATION * noise, ranking.total)


@metric(
    bounds=(0, 1),
    better="lower",
    interval="score",
    aliases=["expected_calibration_error"],
    title="ECE",
    whole_task=True,
    probabilities=True,
    undefined=NO_ROWS,
    influence=_mean_gap_influence,
    bias=_mean_gap_bias,
    source="Naeini, Cooper and Hauskrecht 2015",
)
def ece(ranking: Ranking, *, bins: int = 10) -> Floats:
    """Gap between observed rate and mean probability in equally wide bins, averaged over rows."""
    pools = ranking.once(uniform_bins, bins)
    return ratio(pools.sum(np.abs(pools.pos - pools.sums.value)), ranking.total)


def _widest_gap_influence(ranking: Ranking, *, bins: int = 10) -> Influence:
    pools = ranking.once(uniform_bins, bins)
    gap = pools.rate - pools.mean
    widest = np.abs(gap) == pools.pick(mce(ranking, bins=bins))
    unit = widest / (pools.weight * pools.pick(pools.sum(widest)))
    return residual_influence(pools, np.where(gap < 0, -unit, unit), -np.abs(gap) * unit)


def _widest_gap_bias(ranking: Ranking, *, bins: int = 10) -> Floats:
    """A bound on the mean of a maximum, from the normal's eighth moment, which is 105."""
    pools = ranking.once(uniform_bins, bins)
    variance = pools.noise(pools.mean) / pools.weight**2
    return (105 * pools.sum(variance**4)) ** (1 / 8) * np.sqrt(ranking.design_effect)


@metric(
    bounds=(0, 1),
    better="lower",
    interval="score",
    aliases=["maximum_calibration_error"],
    title="MCE",
    whole_task=True,
    probabilities=True,
    undefined=NO_ROWS,
    influence=_widest_gap_influence,
    bias=_widest_gap_bias,
    source="Naeini, Cooper and Hauskrecht 2015",
)
def mce(ranking: Ranking, *, bins: int = 10) -> Floats:
    """Widest gap between observed rate and mean probability in any of the equally wide bins."""
    pools = ranking.once(uniform_bins, bins)
    return pools.reduce(np.maximum, np.abs(pools.rate - pools.mean), np.nan)


def _curve_gap_influence(ranking: Ranking) -> Influence:
    curve = ranking.once(fit_smooth)
    pools, gap = curve.pools, curve.observed - curve.predicted
    sign = np.where(gap < 0, -1.0, 1.0)
    pull = sign * pools.weight * curve.observed * (1 - curve.observed)
    leverage = curve.leverage(np.stack([pools.sum(pull * term) for term in curve.basis], axis=-1))
    leverage = np.where(is_uncertain(pools.mean), leverage, 1 - 2 * curve.predicted)
    level, total = np.abs(gap) - pools.pick(ici(ranking)), pools.pick(ranking.total)
    of_pos, of_neg = (pools.spread((level + leverage * side) / total) for side in curve.residuals())
    return lambda block: (of_pos(block), of_neg(block))


def _curve_gap_bias(ranking: Ranking) -> Floats:
    """Each term of the curve adds one unit of noise; Cauchy-Schwarz bounds the sum."""
    curve = ranking.once(fit_smooth)
    pools = curve.pools
    terms = np.minimum(pools.sum(is_uncertain(pools.mean)), SMOOTH_TERMS)
    noise = pools.noise(curve.predicted, summed=True) * ranking.design_effect
    return ratio(_MEAN_DEVIATION * np.sqrt(terms * noise), ranking.total)


@metric(
    bounds=(0, 1),
    better="lower",
    interval="score",
    aliases=["integrated_calibration_index"],
    title="ICI",
    probabilities=True,
    undefined=NO_ROWS,
    influence=_curve_gap_influence,
    bias=_curve_gap_bias,
    source="Austin and Steyerberg 2019",
)
def ici(ranking: Ranking) -> Floats:
    """Gap between the smooth calibration curve and the probability, averaged over rows."""
    curve = ranking.once(fit_smooth)
    gaps = curve.pools.weight * np.abs(curve.observed - curve.predicted)
    return ratio(curve.pools.sum(gaps), ranking.total)
