"""Bands of neighbouring scores, and what falls in each. A tie is never split."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array, Floats, comparable, ratio_or_zero
from clfeval.summaries.rank_block import RankBlock, SingleRows
from clfeval.summaries.ranking import Ranking

# Each cell's band, from 0 at the best score.
Banding: TypeAlias = Callable[[RankBlock], Array]

# Rounding in a sum of weights must not move a row that lies on the line between two bands.
_NUDGE = 1e-9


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

    def pooled(self) -> "Bands":
        """With neighbouring entries of the same segment and band made one."""
        changes = (self.band[1:] != self.band[:-1]) | (self.segment[1:] != self.segment[:-1])
        starts = np.flatnonzero(np.concatenate(([True], changes)))
        last = np.append(starts[1:], len(self.band)) - 1
        # Without weights, several of the columns are one array.
        distinct = {id(each): each for each in self[4:]}
        added = {key: np.add.reduceat(each, starts) for key, each in distinct.items()}
        sums = (added[id(each)] for each in self[4:])
        return Bands(
            self.segment[last], self.band[last], self.best[starts], self.worst[last], *sums
        )

    def positions(self) -> Array:
        """Each entry's position within its segment."""
        return np.arange(len(self.band)) - self.segment.searchsorted(self.segment)

    def spread_out(self, values: Array, segments: int, bands: int) -> Array:
        """One value per entry as a table of segments by bands, with 0 for an empty band."""
        table = np.zeros((segments, bands))
        table[self.segment, self.band] = values
        return table


def _occupied_cells(block: RankBlock) -> Floats:
    if type(block.cells) is SingleRows:
        return np.float64(len(block.cells.positive))
    return np.count_nonzero(block.weight, axis=-1) * 1.0


def distinct_scores(ranking: Ranking) -> Floats:
    """How many different scores there are."""
    return ranking.sum(_occupied_cells)


def equal_bands(ranking: Ranking, bands: int) -> Banding:
    """Equally heavy bands. Tied rows go together to the band that holds their middle.

    If there are no more distinct scores than bands, each has its own.
    """
    distinct = distinct_scores(ranking)
    below = ranking.sum_below(_occupied_cells) if np.any(distinct <= bands) else None

    def banding(block: RankBlock) -> Array:
        half = 0.5 if type(block.cells) is SingleRows else block.weight / 2
        place = block.flagged - half
        place *= ratio_or_zero(1.0, block.positives + block.negatives) * bands
        place += _NUDGE
        band = np.minimum(place.astype(np.int32), bands - 1)
        if below is None:
            return np.asarray(band)
        own, met = block.pick(distinct), (block.weight > 0).cumsum(axis=-1)
        above = own - np.asarray(below[block.offset.number])[..., None] - met[..., -1:]
        return np.where(own <= bands, above + met - 1, band).astype(np.int32)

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
        if scores.ndim == 1:
            first, last = thresholds_missed(scores[[0, -1]], edges, lower)
            if first == last:
                return np.broadcast_to(first, scores.shape)
        return thresholds_missed(scores, edges, lower)

    return banding


def tally_bands(ranking: Ranking, banding: Banding, *, expected: bool = False) -> Bands:
    """What falls in each band. With `expected`, the scores must be probabilities."""

    def tally(block: RankBlock) -> Bands | None:
        cells, groups = block.cells, block.offset.groups
        if not cells.pos.size:
            return None
        segment = np.broadcast_to(0 if groups is None else groups[:, None], cells.pos.shape)
        chance = block.probabilities * block.weight if expected else cells.pos
        columns = (segment, banding(block), cells.scores, *cells.columns(), chance)
        if type(cells) is SingleRows or (groups is None and block.weight.all()):
            return Bands(*columns).pooled()
        kept = block.weight > 0
        return Bands(*(each[kept] for each in columns)).pooled() if kept.any() else None

    parts = [part for part in ranking.map(tally) if part is not None]
    joined = Bands(*map(np.concatenate, zip(*parts, strict=True)))
    order = joined.segment.argsort(kind="stable")
    return Bands(*(each[order] for each in joined)).pooled()


def cut_into_bands(
    ranking: Ranking, bands: int, edges: Array | None = None, *, expected: bool = False
) -> Bands:
    """By ascending `edges` if there are any; otherwise equal bands, numbered without gaps."""
    if edges is not None:
        return tally_bands(ranking, between_edges(edges, ranking.lower), expected=expected)
    found = tally_bands(ranking, equal_bands(ranking, bands), expected=expected)
    return found._replace(band=found.positions())
