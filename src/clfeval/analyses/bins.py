"""Bands of neighbouring scores, and what falls in each. A tie is never split."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array, Floats, comparable
from clfeval.summaries.fits.binned import equal_weight_bin
from clfeval.summaries.fits.pools import pool
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

# Each cell's band, from 0 at the best score.
Banding: TypeAlias = Callable[[RankBlock], Array]

_ZERO = np.zeros(())


class Bands(NamedTuple):
    """An entry for each band that holds rows: segment by segment, best scores first.

    `best` and `worst` are its extreme scores. `expected` sums probabilities, if asked for.
    """

    segment: Array
    band: Array
    best: Array
    worst: Array
    pos: Array
    neg: Array
    pos_squares: Array
    neg_squares: Array
    expected: Array

    @property
    def weight(self) -> Array:
        return np.asarray(self.pos + self.neg)

    def positions(self) -> Array:
        """Each entry's position within its segment."""
        return np.arange(len(self.band)) - self.segment.searchsorted(self.segment)

    def spread_out(self, values: Array, segments: int, bands: int) -> Array:
        """One value per entry as a table of segments by bands, with 0 for an empty band."""
        table = np.zeros((segments, bands))
        table[self.segment, self.band] = values
        return table


def distinct_scores(ranking: Ranking) -> Floats:
    """How many different scores there are."""
    return ranking.sum(RankBlock.occupied_cells)


def equal_bands(ranking: Ranking, bands: int) -> Banding:
    """Equally heavy bands. Tied rows go together to the band that holds their middle.

    If there are no more distinct scores than bands, each has its own.
    """
    distinct = distinct_scores(ranking)
    below = ranking.sum_below(RankBlock.occupied_cells) if np.any(distinct <= bands) else None

    def banding(block: RankBlock) -> Array:
        band = equal_weight_bin(block, bands)
        if below is None:
            return np.asarray(band)
        scores, met = block.pick(distinct), (block.weight > 0).cumsum(axis=-1)
        above = scores - np.asarray(below[block.offset.number])[..., None] - met[..., -1:]
        return np.where(scores <= bands, above + met - 1, band).astype(np.int32)

    return banding


def thresholds_missed(scores: Array, edges: Array, lower: bool) -> Array:
    """Each score's band: how many of the ascending `edges` it fails to pass as a threshold."""
    cuts = comparable(edges, scores.dtype)
    if lower:
        return np.asarray(cuts.searchsorted(scores))
    return np.asarray(len(cuts) - cuts.searchsorted(scores, side="right"))


def between_edges(edges: Array, lower: bool) -> Banding:
    """A band ends at each of the ascending edges, and holds the score that equals it."""

    def banding(block: RankBlock) -> Array:
        scores = block.scores
        if scores.ndim == 1 and len(scores):
            first, last = thresholds_missed(scores[[0, -1]], edges, lower)
            if first == last:
                return np.broadcast_to(first, scores.shape)
        return thresholds_missed(scores, edges, lower)

    return banding


def tally_bands(ranking: Ranking, banding: Banding, *, expected: bool = False) -> Bands:
    """What falls in each band. With `expected`, the scores must be probabilities."""
    sums = pool(
        ranking, lambda block: (banding(block), block.probabilities if expected else _ZERO)
    ).sums
    return Bands(*sums)


def cut_into_bands(
    ranking: Ranking, bands: int, edges: Array | None = None, *, expected: bool = False
) -> Bands:
    """By ascending `edges` if there are any; otherwise equal bands, numbered without gaps."""
    if edges is not None:
        return tally_bands(ranking, between_edges(edges, ranking.lower), expected=expected)
    equal = tally_bands(ranking, equal_bands(ranking, bands), expected=expected)
    return equal._replace(band=equal.positions())
