"""The population stability index: how far scores have moved from a reference's bands."""

from typing import NamedTuple

import numpy as np

from clfeval.analyses.bins import Bands, cut_into_bands
from clfeval.core.arrays import Array, ratio
from clfeval.summaries.ranking import Ranking


class Shares(NamedTuple):
    """The `weight` in each band of each segment, and each segment's effective `size`."""

    weight: Array
    size: Array

    @property
    def share(self) -> Array:
        return np.asarray(ratio(self.weight, self.weight.sum(axis=1, keepdims=True)))


def edges_of(bands: Bands, lower: bool) -> Array:
    """The ascending thresholds that cut any other scores into these bands."""
    edges = np.sort(bands.worst[:-1])
    if edges.dtype.kind != "f" or edges.itemsize >= 8:
        return edges
    # Another sample may hold float32's 0.1 widened, or the 0.1 that was meant. Both must pass.
    looser = np.maximum if lower else np.minimum
    return np.asarray(looser(edges.astype(np.float64), edges.astype(str).astype(np.float64)))


def shares_of(bands: Bands, segments: int, size: int) -> Shares:
    weight = bands.spread_out(bands.weight, segments, size)
    squares = np.bincount(bands.segment, bands.pos_squares + bands.neg_squares, segments)
    return Shares(weight, ratio(weight.sum(axis=1) ** 2, squares)[:, None])


def shares_between(ranking: Ranking, edges: Array) -> Shares:
    """How each segment of a ranking falls between the edges."""
    bands = cut_into_bands(ranking, 0, edges)
    return shares_of(bands, ranking.store.segments or 1, len(edges) + 1)


def psi_terms(actual: Shares, reference: Shares) -> Array:
    """(a - r) ln(a / r) for each band, of the actual share a and the reference's r.

    An empty band would make that infinite. It counts as holding half a row, or half of the
    other sample's share if that is less.
    """
    now, then = actual.share, reference.share
    now, then = (
        np.where(now == 0, np.minimum(0.5 / actual.size, then / 2), now),
        np.where(then == 0, np.minimum(0.5 / reference.size, now / 2), then),
    )
    return np.where(now == then, 0, (now - then) * np.log(ratio(now, then)))
