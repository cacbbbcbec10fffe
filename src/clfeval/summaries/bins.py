"""Bins of probabilities, and what falls in each."""

from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.threads import BLOCK, block_map

# Up to this many edges, a comparison with each beats a binary search.
_FEW_EDGES = 32


class BinTotals(NamedTuple):
    """For each bin: the weight of its rows, of its positives, and of its probabilities."""

    weight: Array
    positives: Array
    expected: Array


def uniform_edges(bins: int) -> Array:
    """The `bins` + 1 edges of equally wide bins from 0 to 1."""
    return np.linspace(0.0, 1.0, bins + 1)


def bin_of(probabilities: Array, edges: Array) -> Array:
    """The bin of each probability, in any shape.

    A bin holds its upper edge, and the first holds its lower edge too.
    """
    inner, exact = edges[1:-1], probabilities.astype(np.float64, copy=False)
    if len(inner) > _FEW_EDGES or exact.size < 4096:
        return np.asarray(inner.searchsorted(exact))
    passed = np.zeros(exact.shape, np.uint8)
    for edge in inner:
        passed += (exact > edge).view(np.uint8)
    return passed.astype(np.intp)


def tally_bins(
    probabilities: Array, positive: Array, edges: Array, weight: Array | None = None
) -> BinTotals:
    """The totals of each bin, from one probability and one boolean per row."""
    bins = len(edges) - 1

    def tally(block: slice) -> Array:
        values, weights = probabilities[block], None if weight is None else weight[block]
        cell = bin_of(values, edges)
        expected = np.bincount(cell, values if weights is None else values * weights, bins)
        neg, pos = np.bincount(2 * cell + positive[block], weights, 2 * bins).reshape(bins, 2).T
        return np.stack([neg + pos, pos, expected])

    return BinTotals(*np.sum(block_map(tally, len(positive), max(BLOCK, 16 * bins)), axis=0))
