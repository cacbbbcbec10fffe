"""How far each segment is from another segment, or from all the other rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio
from clfeval.core.progress import advance
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.inference.backend import LocalBackend
from clfeval.inference.contrasts import Contrast, ContrastEstimates
from clfeval.inference.count_statistics import CountStatistics
from clfeval.inference.design import SamplingDesign
from clfeval.inference.estimating import IntervalSettings
from clfeval.inference.intervals import Estimates, closed_form, critical_value, two_sided_p
from clfeval.inference.ranking_statistics import small_sample_factors
from clfeval.inference.statistic import Detail, Statistic
from clfeval.inference.statistics import measure
from clfeval.inference.views import View
from clfeval.metrics.declaration import Metric
from clfeval.metrics.tasks import with_data_settings
from clfeval.summaries.counts import ClassCounts, sum_of_others

# A segment with more of the rows or of the variance than this has its rest measured directly.
_SMALL_SHARE = 0.15
# So has every segment, while that costs no more than this many rows.
_CHEAP_ROWS = 500_000
# What a pass costs beyond its rows.
_PASS_ROWS = 20_000
MOST_ROW_PASSES = 300_000_000
_BY_SEGMENT = ("value", "variance", "size", "bias", "total", "centre", "degrees_of_freedom")


def group_contrasts(
    backend: LocalBackend,
    contrast: Contrast,
    metrics: Sequence[Metric],
    grouping: Grouping,
    settings: IntervalSettings,
) -> list[ContrastEstimates]:
    """Each segment against the reference or the rest, for metrics with one value per segment."""
    detail = Detail.VARIANCE if backend.rows.cluster is None else Detail.INFLUENCE
    inside = measure(backend, contrast.model, metrics, grouping, detail)
    if contrast.reference is None:
        others = _rests(backend, contrast.model, metrics, grouping, inside, detail)
    else:
        others = [_reference(statistic, contrast.reference) for statistic in inside]
    return [
        _joined(metric, statistic, other, contrast, settings)
        for metric, statistic, other in zip(metrics, inside, others, strict=True)
    ]


class _Other(NamedTuple):
    """What each segment is set against, and the covariance that shared clusters give the two."""

    statistic: Statistic
    covariance: Array


def _reference(inside: Statistic, code: int) -> _Other:
    def repeated(values: Floats) -> Array:
        return np.full(inside.value.shape, np.broadcast_to(values, inside.value.shape)[code])

    covariance, design = np.zeros(inside.value.shape), inside.design
    if inside.variance is None:
        return _Other(Statistic(repeated(inside.value)), covariance)
    if design is not None and inside.influence is not None and design.rows.cluster is not None:
        influence = inside.influence(None)
        of_reference = _cluster_totals(design, np.where(design.group == code, influence, 0))
        covariance = design.between(design.unit_totals(influence), of_reference)
    arrays = {name: value for name in _BY_SEGMENT if (value := getattr(inside, name)) is not None}
    statistic = replace(inside)
    vars(statistic).update({name: repeated(value) for name, value in arrays.items()})
    return _Other(statistic, covariance)


def _rests(
    backend: LocalBackend,
    model: int,
    metrics: Sequence[Metric],
    grouping: Grouping,
    inside: Sequence[Statistic],
    detail: Detail,
) -> list[_Other]:
    rows, segments, scores = backend.rows, grouping.size, backend.rows.scores[model]
    cost = segments * ((len(rows) if scores is None else scores.values.size) + _PASS_ROWS)
    # By the rows that are stood for, so that pooling equal rows does not change the method.
    columns = 1 if backend.schema.task == "binary" else len(backend.schema.classes)
    is_cheap = segments * (backend.schema.rows * columns + _PASS_ROWS) <= _CHEAP_ROWS
    rests, needs_pass = [], np.full((len(metrics), segments), segments > 1)
    for position, (metric, statistic) in enumerate(zip(metrics, inside, strict=True)):
        value, variance = np.full((2, segments), np.nan)
        blank = Statistic(value, variance, np.zeros(segments))
        blank.degrees_of_freedom = statistic.degrees_of_freedom
        rests.append(rest := _Other(blank, np.zeros(segments)))
        if is_cheap or segments <= 2:
            continue
        if _can_subtract(backend, metric) and statistic.variance is not None:
            needs_pass[position] = _by_subtraction(
                backend, model, metric, grouping, statistic, rest
            )
        elif cost > MOST_ROW_PASSES:
            needs_pass[position] = False

    passes = np.flatnonzero(needs_pass.any(axis=0))
    for done, code in enumerate(passes):
        advance("Segments", done, len(passes))
        wanted = np.flatnonzero(needs_pass[:, code]).tolist()
        halves, in_or_out = backend.regrouped(
            np.asarray(rows.codes(grouping) != code).view(np.int8), 2
        )
        statistics = measure(halves, model, [metrics[k] for k in wanted], in_or_out, detail)
        for position, both in zip(wanted, statistics, strict=True):
            rest = rests[position]
            rest.statistic.value[code] = both.value[1]
            if both.variance is not None:
                _record(rest.statistic, code, both.variance[1], both.size[1])
            if both.variance is not None and rows.cluster is not None:
                rest.covariance[code] = _covariance(both, both)[0]
    return rests


def _record(rest: Statistic, where: Any, variance: Floats, size: Floats) -> None:
    assert rest.variance is not None
    rest.variance[where], rest.size[where] = variance, size


def _can_subtract(backend: LocalBackend, metric: Metric) -> bool:
    if metric.summary == "ranking":
        return backend.schema.task == "binary" and "counts_pairs" in metric.traits
    return metric.summary != "matrix"


def _by_subtraction(
    backend: LocalBackend,
    model: int,
    metric: Metric,
    grouping: Grouping,
    inside: Statistic,
    other: _Other,
) -> Array:
    """Fill in every segment's rest at once. True for the segments too large for this.

    The value is exact. For the variance, the rest of a small segment is so like the whole
    that the whole's influence values serve.
    """
    rest, covariance = other
    (whole,) = measure(backend, model, [metric], ALL_ROWS, Detail.INFLUENCE)
    assert whole.influence is not None
    design = (backend.table_design if metric.summary == "counts" else backend.design)(grouping)
    influence = whole.influence(None)
    if metric.summary == "counts":
        reader = CountStatistics(design, model).for_metric(metric)
        outside = ClassCounts(*(sum_of_others(cell.T).T for cell in reader.counts))
        rest.value = reader.values(with_data_settings(metric, backend.schema, model), outside)
    elif metric.summary == "rows":
        (mean,) = backend.means(model, [metric], grouping)
        rest.value = ratio(sum_of_others(mean.total), sum_of_others(mean.weight))
    else:
        rest.value = _area_of_rest(backend, model, grouping, whole.value, inside.value, influence)
    weight = design.add_up(design.weighted(np.ones(len(influence))))
    share, growth = weight / weight.sum(), weight.sum() / sum_of_others(weight)
    squared = design.add_up(design.squared(influence))
    variance = sum_of_others(squared)
    if design.degrees_of_freedom is not None:
        part = design.unit_totals(influence)
        others = _cluster_totals(design, influence) - part
        variance = np.maximum(whole.variance - design.between(part, part + 2 * others), 0)
        covariance[:] = _covariance(inside, whole) * growth
    _record(rest, ..., variance * growth**2, whole.size / growth)
    return np.asarray(np.fmax(share, ratio(squared, squared.sum())) > _SMALL_SHARE)


def _area_of_rest(
    backend: LocalBackend,
    model: int,
    grouping: Grouping,
    whole: Array,
    inside: Array,
    influence: Array,
) -> Array:
    """All pairs, less those with a row in the segment, plus those with both, taken off twice."""
    overall, within_segments = backend.ranking(View(model)), backend.ranking(View(model), grouping)
    design, pairs = backend.design(grouping), overall.positives * overall.negatives
    for_pos, for_neg = np.sqrt(small_sample_factors(overall))
    raw = influence / np.where(backend.rows.truth, for_pos, for_neg)
    crossing = (
        within_segments.positives * overall.negatives
        + within_segments.negatives * overall.positives
    )
    touched = pairs * design.add_up(design.weighted(raw)) + whole * crossing
    within = np.nan_to_num(inside) * within_segments.positives * within_segments.negatives
    others = sum_of_others(within_segments.positives) * sum_of_others(within_segments.negatives)
    return np.asarray(ratio(whole * pairs - touched + within, others))


def _cluster_totals(design: SamplingDesign, influence: Array) -> Array:
    """For each of the design's units, the total influence over the whole of its cluster."""
    cluster, (unit, segment) = design.rows.cluster, design.clusters
    assert cluster is not None
    by_unit = np.empty(len(segment))
    by_unit[unit] = np.bincount(cluster, design.weighted(np.nan_to_num(influence)))[cluster]
    return by_unit


def _covariance(inside: Statistic, every: Statistic) -> Array:
    """Clusters that reach beyond a segment tie its estimate to that of the rest."""
    assert inside.design is not None
    assert inside.influence is not None
    assert every.influence is not None
    design = inside.design
    outside = _cluster_totals(design, every.influence(None)) - design.unit_totals(
        every.influence(None)
    )
    return design.between(design.unit_totals(inside.influence(None)), outside)


def _joined(
    metric: Metric,
    inside: Statistic,
    against: _Other,
    contrast: Contrast,
    settings: IntervalSettings,
) -> ContrastEstimates:
    """Join the two intervals, keeping the skew of each (Newcombe's method, or MOVER)."""
    other, is_ratio = against.statistic, contrast.scale == "ratio"
    gap = inside.value - other.value
    estimates = Estimates.bare(ratio(inside.value, other.value) if is_ratio else gap)
    p_value = np.full(gap.shape, np.nan)
    if inside.variance is not None and settings.method != "none":
        ours, theirs = (closed_form(metric, side, settings.confidence) for side in (inside, other))
        link = np.nan_to_num(ratio(against.covariance, ours.std_error * theirs.std_error)).clip(
            -1, 1
        )

        def together(one: Array, two: Array) -> Array:
            return np.asarray(np.sqrt(np.maximum(one**2 + two**2 - 2 * link * one * two, 0)))

        down = together(ours.value - ours.low, theirs.high - theirs.value)
        up = together(ours.high - ours.value, theirs.value - theirs.low)
        value, error = estimates.value, together(ours.std_error, theirs.std_error)
        low, high = gap - down, gap + up
        if is_ratio:
            error = ratio(together(ours.std_error, value * theirs.std_error), other.value)
            low, high = _ratio_limits(ours, theirs, link)
        estimates = Estimates(value, low, high, error, "mover", ours.note, ours.notes)
        z = critical_value(settings.confidence, inside.degrees_of_freedom)
        distance = ratio(z * gap, np.where(gap > 0, down, up))
        p_value = two_sided_p(distance, inside.degrees_of_freedom)
    elif settings.method != "none":
        estimates.remark(True, "No interval: gaps have closed forms only")
    reason = f"Undefined in the other rows, or rows times segments pass {MOST_ROW_PASSES:,}"
    if contrast.reference is not None:
        reason, is_reference = (
            "Undefined in the reference",
            np.arange(len(gap)) == contrast.reference,
        )
        estimates.remark(is_reference, "This is the reference", drop_interval=True)
        p_value[is_reference] = np.nan
    estimates.remark(np.isnan(estimates.value), "Undefined: it divides by zero", drop_interval=True)
    estimates.remark(np.isnan(gap), reason)
    estimates.remark(np.isnan(inside.value), f"Undefined: {metric.undefined}")
    return ContrastEstimates(estimates, p_value)


def _ratio_limits(top: Estimates, bottom: Estimates, link: Array) -> tuple[Array, Array]:
    """The ratios r at which the joined interval of top - r * bottom ends at 0.

    So the interval holds 1 exactly when that of the difference holds 0.
    """

    def quadratic(top_reach: Array, bottom_reach: Array) -> tuple[Array, Array, Array]:
        square, constant = bottom.value**2 - bottom_reach**2, top.value**2 - top_reach**2
        half = top.value * bottom.value - link * top_reach * bottom_reach
        return square, half + np.sqrt(np.maximum(half**2 - square * constant, 0)), constant

    _, root, constant = quadratic(top.value - top.low, bottom.high - bottom.value)
    low = np.where(constant <= 0, 0, ratio(constant, root))
    square, root, _ = quadratic(top.high - top.value, bottom.value - bottom.low)
    return low, np.where(square <= 0, np.inf, ratio(root, square))
