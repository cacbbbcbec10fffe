"""Fitting each kind of map to one score and one class."""

from collections.abc import Callable
from math import log
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats
from clfeval.core.blockwise import extremes, fill
from clfeval.core.scores import ScoreKind, Scores, to_probabilities
from clfeval.recalibration.maps import BetaMap, IsotonicMap, LogisticMap, log_chances, on_open_scale
from clfeval.summaries.fits.isotonic import isotonic_blocks
from clfeval.summaries.fits.lines import fit_shift
from clfeval.summaries.fits.logistic import (
    CERTAIN,
    LogisticModel,
    LogisticTerms,
    fine_pools,
    fit_exactly,
    logit,
)
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import SortedRows


class Training(NamedTuple):
    """Rows to fit to, none of zero weight. `weight` and `squares` are as in a `Dataset`.

    `truth` is boolean beside one score per row, and holds codes beside a column per class.
    """

    values: Array
    truth: Array
    kind: ScoreKind
    weight: Array | None = None
    squares: Array | None = None
    lower: bool = False

    def ranking(self, values: Array, lower: bool = False) -> Ranking:
        scores = Scores(values, *extremes(values))
        return SortedRows(scores, self.truth, self.weight, self.squares, lower=lower).ranking()

    def on_open_scale(self) -> tuple[Array, float, float]:
        """The scores, and the log odds that stand for probabilities of 0 and 1.

        Where one occurs, it is put at half the odds of its nearest neighbour. A fixed stand-in
        such as 1e-15 would let the zeros of a random forest decide the whole fit.
        """
        values, low, high = self.values, -CERTAIN, CERTAIN
        least, most = extremes(values)
        if self.kind == "probability" and least == 0:
            low = float(logit(np.min(values, where=values > 0, initial=1).clip(max=0.5))) - log(2)
        if self.kind == "probability" and most == 1:
            high = float(logit(np.max(values, where=values < 1, initial=0).clip(min=0.5))) + log(2)
        x = fill(lambda at: on_open_scale(values[at], self.kind, low, high), len(values), float)
        return x, low, high


def _scores(block: RankBlock) -> Array:
    return block.scores


def _smoothing(ranking: Ranking) -> tuple[Floats, Floats]:
    """Platt's 1 / (N + 2): the share of each class's weight that goes to the other."""
    positives, negatives = ranking.sizes
    return 1 / (positives + 2), 1 / (negatives + 2)


def _fit(
    ranking: Ranking, features: Callable[[Array], list[Array | None]], size: int, smoothed: bool
) -> Array:
    """The coefficients of `features(score)`, fitted to the outcomes or to Platt's targets."""
    of_pos, of_neg = _smoothing(ranking)

    def terms(scores: Array, pos: Array, neg: Array) -> LogisticTerms:
        if smoothed:
            moved = neg * of_neg - pos * of_pos
            pos, neg = pos + moved, neg - moved
        return LogisticTerms(features(scores), pos, neg)

    pools = ranking.once(fine_pools, _scores)
    return fit_exactly(ranking, pools, LogisticModel(terms), np.zeros(size), _scores).coefficients


def fit_platt(rows: Training) -> LogisticMap:
    """A line in the standardised score, so that the score's scale and offset do not matter."""
    covariate, low, high = rows.on_open_scale()
    centre = float(np.median(covariate))
    covariate = covariate - centre
    spread = float(np.abs(covariate).mean()) or 1.0
    covariate /= spread
    intercept, slope = _fit(rows.ranking(covariate), lambda x: [None, x], 2, smoothed=True).tolist()
    return LogisticMap(slope / spread, intercept, centre, low, high)


def fit_isotonic(rows: Training) -> IsotonicMap:
    """Both ends of each block, at the block's rate."""
    blocks = isotonic_blocks(rows.ranking(rows.values, rows.lower))
    ends = np.column_stack([blocks.sums.high, blocks.sums.low]).ravel().astype(np.float64)
    scores, first = np.unique(ends, return_index=True)
    return IsotonicMap(scores, blocks.rate.repeat(2)[first])


def fit_beta(rows: Training) -> BetaMap:
    """A term whose coefficient comes out negative is dropped, so that the map never falls."""
    log_odds, low, high = rows.on_open_scale()
    ranking = rows.ranking(log_odds)
    lowest_positive = np.min(log_odds, where=rows.truth, initial=np.inf)
    separated = bool(lowest_positive >= np.max(log_odds, where=~rows.truth, initial=-np.inf))
    # Centred terms keep the fit well conditioned where the scores barely vary.
    centres = np.array(log_chances(np.median(log_odds)))
    signs, kept = np.array([1.0, -1.0]), [0, 1]

    def features(scores: Array) -> list[Array | None]:
        logs = log_chances(scores)
        return [None, *(signs[k] * (logs[k] - centres[k]) for k in kept)]

    while True:
        coefficients = _fit(ranking, features, 1 + len(kept), separated)
        if np.isnan(coefficients).any():  # The classes are separated, but not in order.
            coefficients = _fit(ranking, features, 1 + len(kept), smoothed=True)
        if not (coefficients[1:] < 0).any():
            break
        del kept[coefficients[1:].argmin()]
    slopes = np.zeros(2)
    slopes[kept] = coefficients[1:]
    a, b = slopes.tolist()
    return BetaMap(a, b, float(coefficients[0] - slopes @ (signs * centres)), low, high)


def fit_temperature(rows: Training) -> LogisticMap:
    """A line through the origin. Scores that point the wrong way get a slope of 0."""
    log_odds, low, high = rows.on_open_scale()
    margin = np.where(rows.truth, log_odds, -log_odds)
    slope, spread = 0.0, float(np.abs(log_odds).mean())
    if np.average(margin, weights=rows.weight) > 0:
        separated = bool(margin.min() >= 0)
        slope = _fit(rows.ranking(log_odds / spread), lambda x: [x], 1, separated).item() / spread
    return LogisticMap(max(slope, 0.0), 0.0, 0.0, low, high)


def fit_intercept(rows: Training) -> float:
    """The shift in log odds that makes as many positives expected as observed, or NaN."""
    return float(fit_shift(rows.ranking(to_probabilities(rows.values, rows.kind))).value)
