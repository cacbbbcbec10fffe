"""Observed rates against probabilities, with pointwise intervals: in bins, blocks or a curve."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio, ratio_or_zero
from clfeval.inference.intervals import critical_value, wilson
from clfeval.summaries.bins import uniform_edges
from clfeval.summaries.fits.binned import quantile_bins, uniform_bins
from clfeval.summaries.fits.isotonic import isotonic_blocks
from clfeval.summaries.fits.logistic import expit, is_uncertain, logit
from clfeval.summaries.fits.pools import Pools
from clfeval.summaries.fits.smooth import Smooth, firth_fit, fit_smooth
from clfeval.summaries.ranking import Ranking

Kind: TypeAlias = Literal["bins", "isotonic", "smooth"]
Strategy: TypeAlias = Literal["uniform", "quantile"]

# The outcomes choose an isotonic block's ends, which makes its rate a little less sure.
_CHOSEN_ENDS = 1.1
# With fewer clusters than this in a bin, their rows are taken to be wholly alike.
_FEW_CLUSTERS = 5


class Clustered(NamedTuple):
    """The rows behind a ranking, where they are not independent."""

    scores: Array
    positive: Array
    weight: Array | None
    cluster: Array

    def pool_of(self, pools: Pools) -> Array:
        """Each row's pool."""
        return np.asarray(len(pools.pos) - pools.sums.low[::-1].searchsorted(self.scores, "right"))

    def weighted(self, values: Array) -> Array:
        return values if self.weight is None else values * self.weight

    @property
    def degrees_of_freedom(self) -> Array:
        return np.asarray(np.count_nonzero(np.bincount(self.cluster)) - 1)


def reliability(
    ranking: Ranking,
    kind: Kind = "bins",
    bins: int = 10,
    strategy: Strategy = "uniform",
    confidence: float | None = 0.95,
    rows: Clustered | None = None,
) -> dict[str, Array]:
    """The table's columns, lowest probabilities first. Without a `confidence`, no intervals."""
    curve = ranking.once(fit_smooth) if kind == "smooth" else None
    if curve is not None:
        pools = curve.pools
    elif kind == "isotonic":
        pools = ranking.once(isotonic_blocks)
    else:
        pools = ranking.once(uniform_bins if strategy == "uniform" else quantile_bins, bins)
    starts, ends = pools.sums.low, pools.sums.high
    if kind == "bins" and strategy == "uniform":
        starts, ends = (uniform_edges(bins)[pools.sums.key + step] for step in (0, 1))
    predicted, observed = (
        (pools.mean, pools.rate) if curve is None else (curve.predicted, curve.observed)
    )
    low = high = np.full(len(observed), np.nan)
    if confidence is not None:
        low, high = _rate_intervals(
            pools, confidence, rows, _CHOSEN_ENDS if kind == "isotonic" else 1
        )
        if curve is not None and (inside := is_uncertain(pools.mean)).any():
            low, high = np.where(inside, _band(curve, ranking, confidence, rows), (low, high))
    columns = {
        "score_from": starts,
        "score_to": ends,
        "rows": pools.weight,
        "positives": pools.pos,
        "predicted": predicted.clip(pools.sums.low, pools.sums.high),
        "observed": observed,
        "low": np.minimum(low, observed),
        "high": np.maximum(high, observed),
    }
    return {name: values[::-1].astype(np.float64) for name, values in columns.items()}


def _rate_intervals(
    pools: Pools, confidence: float, rows: Clustered | None, widening: float
) -> tuple[Array, Array]:
    """Wilson's, for as many independent rows as would give each pool's rate its variance."""
    rate, sums = pools.rate, pools.sums
    mixed, spread = (pools.pos > 0) & (pools.neg > 0), pools.pos * pools.neg
    variance = sums.pos_squares * (1 - rate) ** 2 + sums.neg_squares * rate**2
    kish = pools.weight**2 / (sums.pos_squares + sums.neg_squares)
    size, z = np.where(mixed, ratio(spread, variance), kish), critical_value(confidence)
    if rows is not None:
        width = np.int64(rows.cluster.max()) + 1
        units, unit = np.unique(rows.pool_of(pools) * width + rows.cluster, return_inverse=True)
        pool, weight = units // width, np.bincount(unit, rows.weight)
        residual = np.bincount(unit, rows.weighted(rows.positive)) - weight * rate[pool]
        clusters, fewest = np.bincount(pool), pools.weight**2 / np.bincount(pool, weight**2.0)
        known = mixed & (clusters >= _FEW_CLUSTERS)
        between = np.bincount(pool, residual**2) * ratio(clusters, clusters - 1)
        size = np.fmin(size, np.where(known, ratio(spread, between), fewest))
        z = critical_value(confidence, np.where(known, clusters - 1, rows.degrees_of_freedom))
    return wilson(rate, size, z * widening)


def _band(
    curve: Smooth, ranking: Ranking, confidence: float, rows: Clustered | None
) -> tuple[Array, Array]:
    """Wald's in log odds, scaled by what weights and clusters do to the residuals' variance."""
    pools = curve.pools
    anyone = (ranking.pos_squares + ranking.neg_squares) / ranking.total
    steady = firth_fit(
        curve,
        ranking.pos_squares / ranking.positives if ranking.positives else anyone,
        ranking.neg_squares / ranking.negatives if ranking.negatives else anyone,
    )
    chance, sway = steady.observed, steady.inverse @ steady.basis

    def variance(terms: Array) -> Floats:
        """Of the curve's log odds, from independent terms in its coefficients."""
        return np.maximum((steady.basis * (terms @ terms.T @ steady.basis)).sum(axis=0), 0)

    def of_residuals(pos: Array, neg: Array) -> Floats:
        return variance(sway * np.sqrt(pos * (1 - chance) ** 2 + neg * chance**2))

    actual, z = (
        of_residuals(pools.sums.pos_squares, pools.sums.neg_squares),
        critical_value(confidence),
    )
    if rows is not None:
        pool, degrees_of_freedom = rows.pool_of(pools), rows.degrees_of_freedom
        residual = rows.weighted(rows.positive - chance[pool])
        totals = np.array([np.bincount(rows.cluster, residual * term[pool]) for term in sway])
        actual = np.maximum(
            actual, variance(totals) * (degrees_of_freedom + 1) / np.maximum(degrees_of_freedom, 1)
        )
        z = critical_value(confidence, degrees_of_freedom)
    modelled = variance(sway * np.sqrt(steady.pools.weight * chance * (1 - chance)))
    reach = z * np.sqrt(modelled * ratio_or_zero(actual, of_residuals(pools.pos, pools.neg)))
    return expit(logit(chance) - reach), expit(logit(chance) + reach)
