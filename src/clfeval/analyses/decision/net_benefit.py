"""Decision curves: the net benefit of treating the rows whose probability reaches each risk."""

import numpy as np

from clfeval.analyses.bins import cut_into_bands, thresholds_missed
from clfeval.core.arrays import Array, ratio
from clfeval.core.dataset import Dataset
from clfeval.inference.backend import Backend
from clfeval.inference.count_statistics import table_intervals
from clfeval.inference.design import SamplingDesign
from clfeval.inference.views import View, two_class_problem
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
            _at_each_risk(bands.spread_out(side, 1, len(risks) + 1)[0]) for side in (pos, neg)
        )
        return Counts(tp, fp, fn, tn)

    counts, squares = table(bands.pos, bands.neg), table(bands.pos_squares, bands.neg_squares)
    clusters = None
    if confidence is not None and backend.local is not None and backend.schema.clusters:
        value = net_benefit(counts, risk=risks)
        spread, degrees_of_freedom = _between_clusters(backend.local.rows, view, risks, value)
        clusters = (lambda _: spread / ranking.total**2), degrees_of_freedom
    at_risks = net_benefit.given(risk=risks)
    estimates = table_intervals(at_risks, counts, np.stack(list(squares)), confidence, clusters)
    everyone = Counts(ranking.positives, ranking.negatives, 0.0, 0.0)
    return {
        "risk": risks,
        "net_benefit": estimates.value,
        "low": estimates.low,
        "high": estimates.high,
        "treat_all": net_benefit(everyone, risk=risks),
        "treat_none": np.zeros(len(risks)),
    }


def _between_clusters(rows: Dataset, view: View, risks: Array, value: Array) -> tuple[Array, Array]:
    """At each risk, the clusters' summed squares of TP - odds FP - value N; and their freedom.

    The squares are built up a row at a time, which needs no table of clusters by risks.
    """
    design, size = SamplingDesign(rows), len(risks) + 1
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
