"""How far each segment is from all the other rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clfeval.base.arrays import Array, Floats, ratio
from clfeval.base.progress import advance
from clfeval.inference.count_readings import CountReader
from clfeval.inference.estimating import IntervalSettings
from clfeval.inference.intervals import Estimates, closed_form, critical_value, two_sided_p
from clfeval.inference.measuring import measure, with_risk
from clfeval.inference.paired import Difference
from clfeval.inference.rank_readings import small_sample_factors
from clfeval.inference.reading import Reading
from clfeval.inference.source import MemorySource, View
from clfeval.metrics.declaration import Metric
from clfeval.metrics.ranking import gini, roc_auc
from clfeval.summaries.counts import ClassCounts, sum_of_others

# A segment with more of the rows or of the variance than this has its rest measured directly.
_SMALL_SHARE = 0.15
# So has every segment, while that costs no more than this many rows, with 20,000 for each pass.
_CHEAP_ROWS = 500_000
MOST_ROW_PASSES = 300_000_000


def gaps(
    source: MemorySource, model: int, metrics: Sequence[Metric], settings: IntervalSettings
) -> list[Difference]:
    """Segment minus rest, for metrics with one value per segment."""
    rows, segments = source.rows, len(source.study.segments)
    scores = rows.scores[model]
    cost = segments * ((len(rows) if scores is None else scores.values.size) + 20_000)
    # By the rows that are stood for, so that pooling equal rows does not change the method.
    columns = 1 if source.study.task == "binary" else len(source.study.classes)
    is_cheap = segments * (source.study.rows * columns + 20_000) <= _CHEAP_ROWS
    clustered = rows.cluster is not None
    inside = measure(source, model, metrics, True, by_row=clustered)
    rests = [
        Reading(np.full(segments, np.nan), np.full(segments, np.nan), np.zeros(segments))
        for _ in metrics
    ]
    covariances = np.zeros((len(metrics), segments))
    direct = np.ones((len(metrics), segments), np.bool_)
    if not is_cheap and segments > 2:
        for k, metric in enumerate(metrics):
            if _can_subtract(source, metric) and inside[k].variance is not None:
                direct[k] = _by_subtraction(
                    source, model, metric, inside[k], rests[k], covariances[k]
                )
            elif cost > MOST_ROW_PASSES:
                direct[k] = False
    passes = np.flatnonzero(direct.any(axis=0) & (segments > 1))
    for done, code in enumerate(passes):
        advance("Segments", done, len(passes))
        wanted = np.flatnonzero(direct[:, code]).tolist()
        study = replace(rows.study, segments=["segment", "rest"])
        halves = MemorySource(
            replace(rows, study=study, segment=np.asarray(rows.segment != code).view(np.int8))
        )
        readings = measure(halves, model, [metrics[k] for k in wanted], True, by_row=clustered)
        for k, both in zip(wanted, readings, strict=True):
            rests[k].value[code] = both.value[1]
            if both.variance is not None:
                _record(rests[k], code, both.variance[1], both.size[1])
                covariances[k, code] = _covariance(both, both)[0] if clustered else 0
    return [
        _combined(metric, own, rest, covariance, settings)
        for metric, own, rest, covariance in zip(metrics, inside, rests, covariances, strict=True)
    ]


def _record(rest: Reading, where: Any, variance: Floats, size: Floats) -> None:
    assert rest.variance is not None
    rest.variance[where], rest.size[where] = variance, size


def _can_subtract(source: MemorySource, metric: Metric) -> bool:
    if metric.summary == "ranking":
        return source.study.task == "binary" and metric.formula in (roc_auc.formula, gini.formula)
    return metric.summary != "matrix"


def _by_subtraction(
    source: MemorySource,
    model: int,
    metric: Metric,
    inside: Reading,
    rest: Reading,
    covariance: Array,
) -> Array:
    """Fill in every segment's rest at once. True for the segments too large for this.

    The value is exact. For the variance, the rest of a small segment is so like the whole
    that the whole's influence values serve.
    """
    whole = measure(source, model, [metric], by_row=True)[0]
    assert whole.influence is not None
    units = source.units(True, of_table=metric.summary == "counts")
    influence = whole.influence(None)
    if metric.summary == "counts":
        reader = CountReader(units, model).reader_for(metric)
        outside = ClassCounts(*(sum_of_others(cell.T).T for cell in reader.counts))
        rest.value = reader.values(with_risk(metric, source.study, model), outside)
    elif metric.summary == "rows":
        mean = source.mean(model, metric, True)
        rest.value = ratio(sum_of_others(mean.total), sum_of_others(mean.weight))
    else:
        rest.value = _area_of_rest(source, model, whole.value, inside.value, influence)
    weight = units.add_up(units.weighted(np.ones(len(influence))))
    share, growth = weight / weight.sum(), weight.sum() / sum_of_others(weight)
    own = units.add_up(units.squared(influence))
    variance = sum_of_others(own)
    if units.freedom is not None:
        part = units.unit_totals(influence)
        others = _of_whole_cluster(whole, inside) - part
        variance = np.maximum(whole.variance - units.between(part, part + 2 * others), 0)
        covariance[:] = _covariance(inside, whole) * growth
    _record(rest, ..., variance * growth**2, whole.size / growth)
    return np.asarray(np.fmax(share, ratio(own, own.sum())) > _SMALL_SHARE)


def _area_of_rest(
    source: MemorySource, model: int, whole: Array, inside: Array, influence: Array
) -> Array:
    """All pairs, less those with a row in the segment, plus those with both, taken off twice."""
    overall, each = source.ranking(View(model)), source.ranking(View(model), True)
    units, pairs = source.units(True), overall.positives * overall.negatives
    for_pos, for_neg = np.sqrt(small_sample_factors(overall))
    raw = influence / np.where(source.rows.truth, for_pos, for_neg)
    crossing = each.positives * overall.negatives + each.negatives * overall.positives
    touched = pairs * units.add_up(units.weighted(raw)) + whole * crossing
    within = np.nan_to_num(inside) * each.positives * each.negatives
    others = sum_of_others(each.positives) * sum_of_others(each.negatives)
    return np.asarray(ratio(whole * pairs - touched + within, others))


def _of_whole_cluster(reading: Reading, inside: Reading) -> Array:
    """For each of `inside`'s units, the reading's total influence over that unit's cluster."""
    assert reading.influence is not None
    assert inside.units is not None
    units, cluster = inside.units, inside.units.rows.cluster
    assert cluster is not None
    found = np.empty(len(units.clusters[1]))
    weighted = units.weighted(np.nan_to_num(reading.influence(None)))
    found[units.clusters[0]] = np.bincount(cluster, weighted)[cluster]
    return found


def _covariance(inside: Reading, every: Reading) -> Array:
    """Clusters that reach beyond a segment tie its estimate to that of the rest."""
    assert inside.units is not None
    assert inside.influence is not None
    assert every.influence is not None
    units = inside.units
    outside = _of_whole_cluster(every, inside) - units.unit_totals(every.influence(None))
    return units.between(units.unit_totals(inside.influence(None)), outside)


def _combined(
    metric: Metric, inside: Reading, rest: Reading, covariance: Array, settings: IntervalSettings
) -> Difference:
    """Join the two intervals, keeping the skew of each (Newcombe's method, or MOVER)."""
    found = Estimates.bare(value := inside.value - rest.value)
    p_value = np.full(value.shape, np.nan)
    if inside.variance is not None and settings.method != "none":
        rest.freedom = inside.freedom
        one, other = (closed_form(metric, each, settings.confidence) for each in (inside, rest))
        spread = one.std_error * other.std_error
        link = np.clip(np.nan_to_num(ratio(covariance, spread)), -1, 1)

        def joined(a: Array, b: Array) -> Array:
            return np.asarray(np.sqrt(np.maximum(a**2 + b**2 - 2 * link * a * b, 0)))

        down = joined(one.value - one.low, other.high - other.value)
        up = joined(one.high - one.value, other.value - other.low)
        error = joined(one.std_error, other.std_error)
        found = Estimates(value, value - down, value + up, error, "mover", one.note, one.notes)
        z = critical_value(settings.confidence, inside.freedom)
        p_value = two_sided_p(ratio(z * value, np.where(value > 0, down, up)), inside.freedom)
    elif settings.method != "none":
        found.remark(True, "No interval: gaps have closed forms only")
    why = f"Undefined in the other rows, or rows times segments pass {MOST_ROW_PASSES:,}"
    found.remark(np.isnan(value), why, drop_interval=True)
    found.remark(np.isnan(inside.value), f"Undefined: {metric.undefined}")
    return Difference(found, p_value)
