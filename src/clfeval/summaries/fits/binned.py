"""Observed rates in bins of probability: equally wide, or equally full."""

import numpy as np

from clfeval.core.arrays import Array, ratio_or_zero
from clfeval.core.errors import InputError, option
from clfeval.summaries.bins import bin_of, uniform_edges
from clfeval.summaries.fits.pools import Pools, pool
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

MOST_BINS = 100_000


def check_bins(bins: object, keyword: str = "bins") -> None:
    """Refuse anything but a usable number of bins."""
    if not isinstance(bins, int | np.integer) or not 1 <= bins <= MOST_BINS:
        raise InputError(
            f"{option(keyword, bins)} cannot be used. Give a whole number from 1 to {MOST_BINS:,}"
        )


def uniform_bins(ranking: Ranking, bins: int) -> Pools:
    """Equally wide bins. A pool's key is its bin's number, and its mean a probability."""
    edges = uniform_edges(bins)

    def describe(block: RankBlock) -> tuple[Array, Array]:
        chance = block.probabilities
        if chance.ndim == 1 and len(chance):
            # Most blocks of a long ranking lie within one bin.
            first, last = bin_of(chance[[0, -1]], edges)
            if first == last:
                return first, chance
        return bin_of(chance, edges), chance

    return pool(ranking, describe)


def equal_weight_bin(block: RankBlock, bins: int) -> Array:
    """Each cell's bin, from 0 at the best score. A tie goes whole to where its middle falls."""
    middle = block.flagged - block.weight / 2
    middle = ratio_or_zero(middle, block.positives + block.negatives)
    middle *= bins
    # Rounding in a sum of weights must not move a row that lies on the line between two bins.
    middle += 1e-9
    return np.asarray(np.minimum(middle.astype(np.int32), bins - 1))


def quantile_bins(ranking: Ranking, bins: int) -> Pools:
    """Bins of equal weight."""
    return pool(ranking, lambda block: (equal_weight_bin(block, bins), block.probabilities))
