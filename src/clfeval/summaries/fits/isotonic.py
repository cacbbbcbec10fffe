"""Isotonic regression of the outcome on the score, by pooling adjacent violators."""

import numpy as np

from clfeval.core.arrays import ROUNDING, Array
from clfeval.summaries.fits.pools import Pools, pool, sample_starts
from clfeval.summaries.ranking import Ranking

# Each round about halves real data. SciPy, which is slow to import, finishes the rare input
# that loses only one step a round.
_ROUNDS = 64


def isotonic_blocks(ranking: Ranking) -> Pools:
    """The steps of the fit, each with a higher `rate` than the next. Only score order matters."""
    return pool(ranking, lambda block: (0, block.probabilities), _step_starts)


def _step_starts(sample: Array, key: Array, pos: Array, neg: Array) -> Array:
    """Violators may be pooled in any order, so every run of them is pooled at once."""
    first, weight = sample_starts(sample), pos + neg
    starts = np.arange(len(pos))
    for _ in range(_ROUNDS):
        rate, begins = pos / weight, first.copy()
        begins[1:] |= rate[1:] < rate[:-1] * (1 - ROUNDING)
        kept = begins.nonzero()[0]
        if len(kept) == len(starts):
            return starts
        pos, weight = np.add.reduceat(pos, kept), np.add.reduceat(weight, kept)
        first, starts = first[kept], starts[kept]
    from scipy.optimize import isotonic_regression

    # Shifting each sample below the one before keeps them apart.
    shifted = pos / weight - 2.0 * (first.cumsum() - 1)
    return starts[isotonic_regression(shifted, weights=weight, increasing=False).blocks[:-1]]
