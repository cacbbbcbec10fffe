"""Hypothesis tests of calibration, for rows that the model was not fitted to."""

import numpy as np

from clfeval.core.arrays import Array, Floats, dot, ratio, ratio_or_zero
from clfeval.metrics.calibration import residual_influence
from clfeval.metrics.declaration import Influence, metric
from clfeval.summaries.fits.binned import quantile_bins
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

_NO_VARIANCE = "every probability is 0, 0.5 or 1"


def _scored_residuals(block: RankBlock) -> tuple[Array, Array]:
    """(y - p)(1 - 2p) for a positive and for a negative."""
    chance = block.probabilities
    tilt = 1 - 2 * chance
    of_negative = -tilt * chance
    return of_negative + tilt, of_negative


def _spiegelhalter_sums(block: RankBlock) -> Array:
    cells, (of_pos, of_neg) = block.cells, _scored_residuals(block)
    total = dot(cells.pos, of_pos) + dot(cells.neg, of_neg)
    variance = -dot(block.weight, of_pos * of_neg)
    of_pos, of_neg = np.square(of_pos), np.square(of_neg)
    plain = dot(cells.pos, of_pos) + dot(cells.neg, of_neg)
    squared = dot(cells.pos_squares, of_pos) + dot(cells.neg_squares, of_neg)
    return np.stack([total, variance, plain, squared], axis=-1)


def _spiegelhalter_influence(ranking: Ranking) -> Influence:
    mean = ratio(ranking.sum(_spiegelhalter_sums)[..., 0], ranking.total)
    unit = ratio(1.0, ranking.total)

    def influence(block: RankBlock) -> tuple[Array, Array]:
        centre, scale = block.pick(mean), block.pick(unit)
        of_pos, of_neg = _scored_residuals(block)
        return (of_pos - centre) * scale, (of_neg - centre) * scale

    return influence


@metric(
    interval="none",
    title="Spiegelhalter's z",
    probabilities=True,
    undefined=_NO_VARIANCE,
    influence=_spiegelhalter_influence,
    source="Spiegelhalter 1986",
)
def spiegelhalter_z(ranking: Ranking) -> Floats:
    """Standard errors by which the Brier score exceeds what true probabilities would score."""
    total, variance, plain, squared = np.moveaxis(ranking.sum(_spiegelhalter_sums), -1, 0)
    # As in `Pools.noise`, sampling weights scale the variance by what the residuals carry.
    return ratio(total, np.sqrt(variance * ratio_or_zero(squared, plain) * ranking.design_effect))


@metric(
    bounds=(0, 1),
    interval="none",
    title="Spiegelhalter p-value",
    probabilities=True,
    undefined=_NO_VARIANCE,
    influence=_spiegelhalter_influence,
    source="Spiegelhalter 1986",
    traits=["p_value"],
)
def spiegelhalter_p_value(ranking: Ranking) -> Floats:
    """Chance of a z so far from 0, on either side, if the probabilities were true."""
    from scipy.special import ndtr

    return 2 * ndtr(-np.abs(spiegelhalter_z(ranking)))


def _group_influence(ranking: Ranking, *, bins: int = 10) -> Influence:
    """Each row's residual, less the mean residual of its bin."""
    groups = ranking.once(quantile_bins, bins)
    unit = np.ones_like(groups.pos) / groups.pick(ranking.total)
    return residual_influence(groups, unit, (groups.mean - groups.rate) * unit)


@metric(
    bounds=(0, 1),
    interval="none",
    title="Hosmer-Lemeshow p-value",
    probabilities=True,
    undefined="every probability is 0 or 1, and right",
    influence=_group_influence,
    source="Hosmer and Lemeshow 1980",
    traits=["p_value"],
)
def hosmer_lemeshow_p_value(ranking: Ranking, *, bins: int = 10) -> Floats:
    """Chance of gaps so wide in equally full bins if the probabilities were true.

    Each bin is a degree of freedom, since nothing was fitted to these rows.
    """
    from scipy.special import chdtrc

    groups = ranking.once(quantile_bins, bins)
    gap, noise = groups.pos - groups.sums.value, groups.noise(groups.mean)
    with np.errstate(over="ignore"):  # A bin that was certain and wrong gives infinity.
        statistic = groups.sum(ratio_or_zero(gap**2, noise)) / ranking.design_effect
    wrong = (groups.mean == 0) & (groups.pos > 0) | (groups.mean == 1) & (groups.neg > 0)
    degrees_of_freedom = groups.sum(noise > 0)
    p_value = chdtrc(np.maximum(degrees_of_freedom, 1), statistic)
    p_value = np.where(degrees_of_freedom > 0, p_value, np.nan)
    return np.where(groups.sum(wrong) > 0, 0.0, p_value)[()]
