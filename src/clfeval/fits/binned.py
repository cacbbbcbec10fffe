"""Observed rates in bins of probability: equally wide, or equally full."""

import numpy as np

from clfeval.base.arrays import Array, ratio
from clfeval.base.errors import InputError, option
from clfeval.fits.pools import Pools, pool
from clfeval.summaries.bins import bin_of, uniform_edges
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.stretch import Stretch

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

    def describe(stretch: Stretch) -> tuple[Array, Array]:
        chance = stretch.probabilities
        if chance.ndim == 1:
            # Most stretches of a long ranking lie within one bin.
            first, last = bin_of(chance[[0, -1]], edges)
            if first == last:
                return first, chance
        return bin_of(chance, edges), chance

    return pool(ranking, describe)


def quantile_bins(ranking: Ranking, bins: int) -> Pools:
    """Bins of equal weight. A tie is never split: it goes where its middle falls."""

    def describe(stretch: Stretch) -> tuple[Array, Array]:
        middle = stretch.flagged - stretch.weight / 2
        # The margin keeps rounding from choosing between two bins.
        middle *= ratio(bins * (1 - 1e-12), stretch.positives + stretch.negatives)
        return np.floor(middle, out=middle), stretch.probabilities

    return pool(ranking, describe)
