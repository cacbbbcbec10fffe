"""The Brier score against the base rate's, and its parts.

Brier score = miscalibration - discrimination + uncertainty, where the isotonic fit stands for
the best probabilities that keep the scores' order.
"""

from math import inf

import numpy as np

from clfeval.core.arrays import Array, Floats, dot, ratio
from clfeval.metrics.declaration import Influence, metric
from clfeval.metrics.labels import NO_ROWS, ONE_CLASS
from clfeval.summaries.fits.isotonic import isotonic_blocks
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

_CORP = "Dimitriadis, Gneiting and Jordan 2021"


def _losses(chance: Floats) -> tuple[Array, Array]:
    """The squared error of a positive and of a negative."""
    return np.square(1 - chance), np.square(chance)


def _summed_loss(block: RankBlock) -> Floats:
    miss, alarm = _losses(block.probabilities)
    return dot(block.pos, miss) + dot(block.neg, alarm)


def _brier(ranking: Ranking) -> Floats:
    return ratio(ranking.sum(_summed_loss), ranking.total)


def _base_rate(ranking: Ranking) -> Floats:
    return ratio(ranking.positives, ranking.total)


def _uncertainty_influence(ranking: Ranking) -> Influence:
    value = brier_uncertainty(ranking)
    of_pos, of_neg = (ratio(loss - value, ranking.total) for loss in _losses(_base_rate(ranking)))

    def per_cell(block: RankBlock, values: Floats) -> Array:
        return np.broadcast_to(block.pick(values), block.pos.shape)

    return lambda block: (per_cell(block, of_pos), per_cell(block, of_neg))


@metric(
    bounds=(0, 0.25),
    interval="score",
    probabilities=True,
    undefined=NO_ROWS,
    influence=_uncertainty_influence,
    source=_CORP,
)
def brier_uncertainty(ranking: Ranking) -> Floats:
    """Brier score of always giving the base rate."""
    return ratio(ranking.positives * ranking.negatives, ranking.total**2)


def _skill_influence(ranking: Ranking) -> Influence:
    unit = ratio(ranking.total, ranking.positives * ranking.negatives)
    levels = [(1 - brier_skill(ranking)) * loss for loss in _losses(_base_rate(ranking))]

    def influence(block: RankBlock) -> tuple[Array, Array]:
        pairs = zip(levels, _losses(block.probabilities), strict=True)
        of_pos, of_neg = ((block.pick(level) - loss) * block.pick(unit) for level, loss in pairs)
        return of_pos, of_neg

    return influence


@metric(
    bounds=(-inf, 1),
    better="higher",
    interval="wald",
    aliases=["brier_skill_score", "scaled_brier"],
    probabilities=True,
    undefined=ONE_CLASS,
    influence=_skill_influence,
)
def brier_skill(ranking: Ranking) -> Floats:
    """1 - Brier score / that of always giving the base rate. Below 0, the base rate does better."""
    return 1 - ratio(_brier(ranking), brier_uncertainty(ranking))


def _overfit(ranking: Ranking) -> Floats:
    """What the isotonic fit gains by chance: up to twice the noise in each step's rate.

    The factor is from simulation; benchmarks/calibration_coverage.py checks it.
    """
    steps = ranking.once(isotonic_blocks)
    noise = steps.sum(steps.noise(steps.rate) / steps.weight) * ranking.design_effect
    return ratio(2 * noise, ranking.total)


def _miscalibration_influence(ranking: Ranking) -> Influence:
    # The isotonic fit minimises the loss, so its own movement has no first-order effect.
    steps, value = ranking.once(isotonic_blocks), brier_miscalibration(ranking)
    fitted, unit = steps.spread(steps.rate), ratio(1.0, ranking.total)

    def influence(block: RankBlock) -> tuple[Array, Array]:
        chance, best = block.probabilities, fitted(block)
        excess = (chance - best) * block.pick(unit)
        of_negative = excess * (chance + best) - block.pick(value * unit)
        return of_negative - 2 * excess, of_negative

    return influence


@metric(
    bounds=(0, 1),
    better="lower",
    interval="score",
    aliases=["mcb"],
    probabilities=True,
    undefined=NO_ROWS,
    influence=_miscalibration_influence,
    bias=_overfit,
    source=_CORP,
)
def brier_miscalibration(ranking: Ranking) -> Floats:
    """How much isotonic recalibration on these rows would lower the Brier score."""
    steps = ranking.once(isotonic_blocks)
    best = ratio(steps.sum(steps.rate * steps.neg), ranking.total)
    return np.maximum(_brier(ranking) - best, 0)


def _discrimination_influence(ranking: Ranking) -> Influence:
    steps = ranking.once(isotonic_blocks)
    value, total = steps.pick(brier_discrimination(ranking)), steps.pick(ranking.total)
    pairs = zip(_losses(steps.pick(_base_rate(ranking))), _losses(steps.rate), strict=True)
    of_pos, of_neg = (steps.spread((plain - best - value) / total) for plain, best in pairs)
    return lambda block: (of_pos(block), of_neg(block))


@metric(
    bounds=(0, 0.25),
    better="higher",
    interval="score",
    aliases=["dsc"],
    probabilities=True,
    undefined=NO_ROWS,
    influence=_discrimination_influence,
    bias=_overfit,
    source=_CORP,
)
def brier_discrimination(ranking: Ranking) -> Floats:
    """How far the Brier score of the isotonic fit lies below that of the base rate."""
    steps = ranking.once(isotonic_blocks)
    lift = steps.rate - steps.pick(_base_rate(ranking))
    return ratio(steps.sum(steps.weight * lift**2), ranking.total)
