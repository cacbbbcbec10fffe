"""How far each segment is from all the other rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio
from clfeval.core.progress import advance
from clfeval.inference.count_statistics import CountStatistics
from clfeval.inference.estimating import IntervalSettings
from clfeval.inference.intervals import Estimates, closed_form, critical_value, two_sided_p
from clfeval.inference.paired import Difference
from clfeval.inference.ranking_statistics import small_sample_factors
from clfeval.inference.statistic import Statistic
from clfeval.inference.statistics import measure, with_risk
from clfeval.inference.views import MemoryBackend, View
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import ClassCounts, sum_of_others

# A segment with more of the rows or of the variance than this has its rest measured directly.
_SMALL_SHARE = 0.15
# So has every segment, while that costs no more than this many rows, with 20,000 for each pass.
_CHEAP_ROWS = 500_000
MOST_ROW_PASSES = 300_000_000


def gaps(
    backend: MemoryBackend, model: int, metrics: Sequence[Metric], settings: IntervalSettings
) -> list[Difference]:
    """Segment minus rest, for metrics with one value per segment."""
    rows, segments = backend.rows, len(backend.schema.segments)
    scores = rows.scores[model]
    cost = segments * ((len(rows) if scores is None else scores.values.size) + 20_000)
    # By the rows that are stood for, so that pooling equal rows does not change the method.
    columns = 1 if backend.schema.task == "binary" else len(backend.schema.classes)
    is_cheap = segments * (backend.schema.rows * columns + 20_000) <= _CHEAP_ROWS
    clustered = rows.cluster is not None
    inside = measure(backend, model, metrics, True, by_row=clustered)
    rests = [
        Statistic(np.full(segments, np.nan), np.full(segments, np.nan), np.zeros(segments))
        for _ in metrics
    ]
    covariances = np.zeros((len(metrics), segments))
    direct = np.ones((len(metrics), segments), np.bool_)
    if not is_cheap and segments > 2:
        for k, metric in enumerate(metrics):
            if _can_subtract(backend, metric) and inside[k].variance is not None:
                direct[k] = _by_subtraction(
                    backend, model, metric, inside[k], rests[k], covariances[k]
                )
            elif cost > MOST_ROW_PASSES:
                direct[k] = False
    passes = np.flatnonzero(direct.any(axis=0) & (segments > 1))
    for done, code in enumerate(passes):
        advance("Segments", done, len(passes))
        wanted = np.flatnonzero(direct[:, code]).tolist()
        schema = replace(rows.schema, segments=["segment", "rest"])
        halves = MemoryBackend(
            replace(rows, schema=schema, segment=np.asarray(rows.segment != code).view(np.int8))
        )
        statistics = measure(halves, model, [metrics[k] for k in wanted], True, by_row=clustered)
        for k, both in zip(wanted, statistics, strict=True):
            rests[k].value[code] = both.value[1]
            if both.variance is not None:
                _record(rests[k], code, both.variance[1], both.size[1])
                covariances[k, code] = _covariance(both, both)[0] if clustered else 0
    return [
        _combined(metric, own, rest, covariance, settings)
        for metric, own, rest, covariance in zip(metrics, inside, rests, covariances, strict=True)
    ]


def _record(rest: Statistic, where: Any, variance: Floats, size: Floats) -> None:
    assert rest.variance is not None
    rest.variance[where], rest.size[where] = variance, size


def _can_subtract(backend: MemoryBackend, metric: Metric) -> bool:
    if metric.summary == "ranking":
        return backend.schema.task == "binary" and "counts_pairs" in metric.traits
    return metric.summary != "matrix"


def _by_subtraction(
    backend: MemoryBackend,
    model: int,
    metric: Metric,
    inside: Statistic,
    rest: Statistic,
    covariance: Array,
) -> Array:
    """Fill in every segment's rest at once. True for the segments too large for this.

    The value is exact. For the variance, the rest of a small segment is so like the whole
    that the whole's influence values serve.
    """
    whole = measure(backend, model, [metric], by_row=True)[0]
    assert whole.influence is not None
    design = backend.design(True, of_table=metric.summary == "counts")
    influence = whole.influence(None)
    if metric.summary == "counts":
        reader = CountStatistics(design, model).reader_for(metric)
        outside = ClassCounts(*(sum_of_others(cell.T).T for cell in reader.counts))
        rest.value = reader.values(with_risk(metric, backend.schema, model), outside)
    elif metric.summary == "rows":
        mean = backend.mean(model, metric, True)
        rest.value = ratio(sum_of_others(mean.total), sum_of_others(mean.weight))
    else:
        rest.value = _area_of_rest(backend, model, whole.value, inside.value, influence)
    weight = design.add_up(design.weighted(np.ones(len(influence))))
    share, growth = weight / weight.sum(), weight.sum() / sum_of_others(weight)
    own = design.add_up(design.squared(influence))
    variance = sum_of_others(own)
    if design.degrees_of_freedom is not None:
        part = design.unit_totals(influence)
        others = _of_whole_cluster(whole, inside) - part
        variance = np.maximum(whole.variance - design.between(part, part + 2 * others), 0)
        covariance[:] = _covariance(inside, whole) * growth
    _record(rest, ..., variance * growth**2, whole.size / growth)
    return np.asarray(np.fmax(share, ratio(own, own.sum())) > _SMALL_SHARE)


def _area_of_rest(
    backend: MemoryBackend, model: int, whole: Array, inside: Array, influence: Array
) -> Array:
    """All pairs, less those with a row in the segment, plus those with both, taken off twice."""
    overall, each = backend.ranking(View(model)), backend.ranking(View(model), True)
    design, pairs = backend.design(True), overall.positives * overall.negatives
    for_pos, for_neg = np.sqrt(small_sample_factors(overall))
    raw = influence / np.where(backend.rows.truth, for_pos, for_neg)
    crossing = each.positives * overall.negatives + each.negatives * overall.positives
    touched = pairs * design.add_up(design.weighted(raw)) + whole * crossing
    within = np.nan_to_num(inside) * each.positives * each.negatives
    others = sum_of_others(each.positives) * sum_of_others(each.negatives)
    return np.asarray(ratio(whole * pairs - touched + within, others))


def _of_whole_cluster(statistic: Statistic, inside: Statistic) -> Array:
    """For each of `inside`'s units, the reading's total influence over that unit's cluster."""
    assert statistic.influence is not None
    assert inside.design is not None
    design, cluster = inside.design, inside.design.rows.cluster
    assert cluster is not None
    found = np.empty(len(design.clusters[1]))
    weighted = design.weighted(np.nan_to_num(statistic.influence(None)))
    found[design.clusters[0]] = np.bincount(cluster, weighted)[cluster]
    return found


def _covariance(inside: Statistic, every: Statistic) -> Array:
    """Clusters that reach beyond a segment tie its estimate to that of the rest."""
    assert inside.design is not None
    assert inside.influence is not None
    assert every.influence is not None
    design = inside.design
    outside = _of_whole_cluster(every, inside) - design.unit_totals(every.influence(None))
    return design.between(design.unit_totals(inside.influence(None)), outside)


def _combined(
    metric: Metric,
    inside: Statistic,
    rest: Statistic,
    covariance: Array,
    settings: IntervalSettings,
) -> Difference:
    """Join the two intervals, keeping the skew of each (Newcombe's method, or MOVER)."""
    found = Estimates.bare(value := inside.value - rest.value)
    p_value = np.full(value.shape, np.nan)
    if inside.variance is not None and settings.method != "none":
        rest.degrees_of_freedom = inside.degrees_of_freedom
        one, other = (closed_form(metric, each, settings.confidence) for each in (inside, rest))
        spread = one.std_error * other.std_error
        link = np.clip(np.nan_to_num(ratio(covariance, spread)), -1, 1)

        def joined(a: Array, b: Array) -> Array:
            return np.asarray(np.sqrt(np.maximum(a**2 + b**2 - 2 * link * a * b, 0)))

        down = joined(one.value - one.low, other.high - other.value)
        up = joined(one.high - one.value, other.value - other.low)
        error = joined(one.std_error, other.std_error)
        found = Estimates(value, value - down, value + up, error, "mover", one.note, one.notes)
        z = critical_value(settings.confidence, inside.degrees_of_freedom)
        p_value = two_sided_p(
            ratio(z * value, np.where(value > 0, down, up)), inside.degrees_of_freedom
        )
    elif settings.method != "none":
        found.remark(True, "No interval: gaps have closed forms only")
    why = f"Undefined in the other rows, or rows times segments pass {MOST_ROW_PASSES:,}"
    found.remark(np.isnan(value), why, drop_interval=True)
    found.remark(np.isnan(inside.value), f"Undefined: {metric.undefined}")
    return Difference(found, p_value)
