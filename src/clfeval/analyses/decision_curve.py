"""Decision curves: the net benefit of treating the rows whose probability reaches each risk."""

import numpy as np

from clfeval.analyses.bins import cut_into_bands, thresholds_missed
from clfeval.core.arrays import Array, ratio, ratio_or_zero
from clfeval.core.dataset import Dataset
from clfeval.inference.design import SamplingDesign
from clfeval.inference.intervals import closed_form
from clfeval.inference.statistic import Statistic
from clfeval.inference.views import Backend, View, two_class_problem
from clfeval.metrics.labels import net_benefit
from clfeval.summaries.counts import Counts
from clfeval.summaries.sorting import sort_with_order


def _at_each_risk(per_band: Array) -> tuple[Array, Array]:
    """From bands, best first: the sums at or above each ascending risk, and below it."""
    return per_band.cumsum()[-2::-1], per_band[::-1].cumsum()[:-1]


def decision_curve(
    backend: Backend, view: View, risks: Array, confidence: float | None
) -> dict[str, Array]:
    """The curve at ascending risks. Without a `confidence`, it has no intervals."""
    ranking = backend.ranking(view)
    bands = cut_into_bands(ranking, 0, risks)

    def table(pos: Array, neg: Array) -> Counts:
        (tp, fn), (fp, tn) = (
            _at_each_risk(bands.spread_out(each, 1, len(risks) + 1)[0]) for each in (pos, neg)
        )
        return Counts(tp, fp, fn, tn)

    counts, squares = table(bands.pos, bands.neg), table(bands.pos_squares, bands.neg_squares)
    statistic = Statistic(net_benefit(counts, risk=risks), size=sum(ranking.sizes))
    clustered = backend.schema.clusters is not None
    if confidence is not None and not (clustered and backend.rows is None):
        odds, value = risks / (1 - risks), statistic.value
        slopes = Counts(1 - value, -odds - value, -value, -value)
        if clustered and backend.rows is not None:
            spread, statistic.degrees_of_freedom = _between_clusters(
                backend.rows, view, risks, value
            )
        else:
            spread = np.sum(np.square(list(slopes)) * list(squares), axis=0)
        # An empty cell is not known to be impossible: give it one row of its class.
        one_pos = ratio_or_zero(ranking.pos_squares, ranking.positives)
        one_neg = ratio_or_zero(ranking.neg_squares, ranking.negatives)
        spread += (counts.tp == 0) * (slopes.tp * one_pos) ** 2
        spread += (counts.fp == 0) * (slopes.fp * one_neg) ** 2
        statistic.variance = spread / ranking.total**2
    found = closed_form(net_benefit, statistic, confidence or 0.95)
    everyone = Counts(ranking.positives, ranking.negatives, 0.0, 0.0)
    return {
        "risk": risks,
        "net_benefit": found.value,
        "low": found.low,
        "high": found.high,
        "treat_all": net_benefit(everyone, risk=risks),
        "treat_none": np.zeros(len(risks)),
    }


def _between_clusters(rows: Dataset, view: View, risks: Array, value: Array) -> tuple[Array, Array]:
    """At each risk, the clusters' summed squares of TP - odds FP - value N; and their freedom.

    The squares are built up a row at a time, which needs no table of clusters by risks.
    """
    design, size = SamplingDesign(rows, False), len(risks) + 1
    assert design.degrees_of_freedom is not None
    scores, positive, *_ = two_class_problem(rows, view)
    band = thresholds_missed(scores.values, risks, lower=False)
    keys = (design.clusters[0] * np.int64(size) + band).astype(np.uint64)
    order = sort_with_order(keys, int(keys.max()).bit_length())[1]
    unit, band = design.clusters[0][order], band[order]
    weight = design.weighted(np.ones(len(rows)))[order]
    mass, pos = np.bincount(unit, weight), weight * positive[order]
    neg, first = weight - pos, unit.searchsorted(np.arange(len(mass)))

    def before(values: Array) -> Array:
        running = values.cumsum() - values
        return np.asarray(running - running[first][unit])

    def flagged(increments: Array) -> Array:
        return _at_each_risk(np.bincount(band, increments, size))[0]

    tp, fp, odds = before(pos), before(neg), risks / (1 - risks)
    total = (
        flagged(pos * (2 * tp + pos))
        + flagged(neg * (2 * fp + neg)) * odds**2
        - flagged(pos * fp + neg * tp) * 2 * odds
        - (flagged(pos * mass[unit]) - flagged(neg * mass[unit]) * odds) * 2 * value
        + (mass**2).sum() * value**2
    )
    return np.maximum(total, 0) * ratio(
        design.degrees_of_freedom + 1, design.degrees_of_freedom
    ), design.degrees_of_freedom
