"""Differences between two models on the same rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, ratio
from clfeval.inference.bootstrap import Reader, values_of
from clfeval.inference.estimating import IntervalSettings, resample, resampling_plans
from clfeval.inference.intervals import (
    Estimates,
    critical_value,
    note_shortage,
    per_segment,
    two_sided_p,
)
from clfeval.inference.statistic import Statistic
from clfeval.inference.statistics import measure
from clfeval.inference.views import Backend, Remote
from clfeval.metrics.declaration import Metric


class Difference(NamedTuple):
    estimates: Estimates
    p_value: Array


def differences(
    backend: Backend,
    model: int,
    baseline: int,
    metrics: Sequence[Metric],
    split: bool,
    settings: IntervalSettings,
) -> list[Difference]:
    """Model minus baseline, for each metric."""
    variances = settings.method != "none"
    ours, theirs = (
        measure(backend, each, metrics, split, variances=variances, by_row=True)
        for each in (model, baseline)
    )
    paired = list(map(_paired_variance, ours, theirs))
    if isinstance(backend, Remote):
        left = [k for k, one in enumerate(ours) if paired[k] is None and one.variance is not None]
        there = backend.row_variances([model, baseline], [metrics[k] for k in left], split)
        for k, remote in zip(left, there, strict=True):
            paired[k] = remote
    found = []
    for metric, one, other, variance in zip(metrics, ours, theirs, paired, strict=True):
        found.append(_closed_form(metric, one, other, variance, settings.confidence))
        if _is_plain_accuracy(backend, metric) and variances:
            found[-1] = _mcnemar(found[-1].estimates, one)

    pairs = [(model, metric) for metric in metrics]
    wanted = [k for k, metric in enumerate(metrics) if settings.resamples_for(metric)]
    for members, resampler, unavailable_reason in resampling_plans(
        backend, pairs, wanted, settings
    ):
        if resampler is None:
            for k in members:
                found[k].estimates.remark(found[k].estimates.method is None, unavailable_reason)
            continue
        both = values_of([(each, metrics[k]) for each in (model, baseline) for k in members], split)

        def read(resampled: Backend, both: Reader = both) -> list[Array]:
            values = both(resampled)
            return [a - b for a, b in zip(values, values[len(values) // 2 :], strict=False)]

        values = [found[k].estimates.value for k in members]
        for k, (own, replicates) in zip(
            members, resample(resampler, read, values, settings), strict=True
        ):
            tail = np.minimum((replicates <= 0).sum(axis=0), (replicates >= 0).sum(axis=0))
            known = (~np.isnan(replicates)).sum(axis=0)
            note_shortage(own, metrics[k], ours[k])
            flat, closed = own.low == own.high, found[k].estimates
            own.low[flat], own.high[flat] = closed.low[flat], closed.high[flat]
            own.remark(flat, "Every resample agrees, so the interval is the closed form's, if any")
            found[k] = Difference(own, np.minimum(2 * (tail + 1) / (known + 1), 1))
    for metric, (each, p_value) in zip(metrics, found, strict=True):
        if variances and each.method is None and not each.note.any():
            each.remark(True, "No interval: there is no paired method for it here")
        each.remark(np.isnan(each.value), f"Undefined: {metric.undefined}", drop_interval=True)
        p_value[np.isnan(each.low)] = np.nan
    return found


def _paired_variance(one: Statistic, other: Statistic) -> Array | None:
    design, ours, theirs = one.design, one.influence, other.influence
    if design is None or ours is None or theirs is None or one.variance is None:
        return None
    if one.value.ndim == 1:
        return design.variance(ours(None) - theirs(None))
    classes = range(one.value.shape[1])
    return np.stack([design.variance(ours(k) - theirs(k)) for k in classes], axis=-1)


def _closed_form(
    metric: Metric, one: Statistic, other: Statistic, variance: Array | None, confidence: float
) -> Difference:
    found = Estimates.bare(value := one.value - other.value)
    if variance is None:
        return Difference(found, np.full(value.shape, np.nan))
    degrees_of_freedom = (
        None if one.degrees_of_freedom is None else per_segment(one.degrees_of_freedom, value)
    )
    z, span = critical_value(confidence, degrees_of_freedom), metric.bounds[1] - metric.bounds[0]
    span = one.total if metric.interval == "total" else span
    # A biased metric's overshoot varies too, by about a third of its size, and is not shared.
    found.std_error = np.sqrt(variance + (one.bias**2 + other.bias**2) / 9)
    flat = found.std_error <= 1e-12 * np.abs(one.value)
    # Where no row tells the models apart, the bound on a share of 0 in n limits the difference.
    half = np.where(
        flat, span * z**2 / (np.minimum(one.size, other.size) + z**2), z * found.std_error
    )
    # Noise raises a biased metric more for one model than for the other.
    debiased = value - (one.bias - other.bias)
    low, high = np.minimum(value, debiased), np.maximum(value, debiased)
    found.low, found.high = np.maximum(low - half, -span), np.minimum(high + half, span)
    found.method = "delong" if metric.interval == "delong" else "influence"
    note_shortage(found, metric, one)
    found.remark(np.isinf(half), "No interval: no row tells the models apart", drop_interval=True)
    return Difference(
        found, two_sided_p(ratio(z * np.clip(0, low, high), half), degrees_of_freedom)
    )


def _is_plain_accuracy(backend: Backend, metric: Metric) -> bool:
    schema = backend.schema
    plain = not schema.weighted and schema.clusters is None and schema.task != "multilabel"
    return plain and "rows_right" in metric.traits and metric.average is None


def _mcnemar(found: Estimates, statistic: Statistic) -> Difference:
    """The exact test on the rows that just one model gets right."""
    from scipy.special import betainc

    rows = statistic.size
    lead = np.rint(np.abs(found.value) * rows)
    split = np.rint(rows**2 * found.std_error**2 + ratio(lead**2, rows))
    fewer = (split - lead) / 2
    found.method = "mcnemar"
    return Difference(
        found, np.where(lead > 0, np.minimum(2 * betainc(split - fewer, fewer + 1, 0.5), 1), 1.0)
    )


def holm(p_values: Array) -> Array:
    """Holm's step-down adjustment along the first axis. NaN is not counted as a test."""
    order = np.argsort(p_values, axis=0)
    tests = np.count_nonzero(~np.isnan(p_values), axis=0)
    steps = tests - np.arange(len(order)).reshape(-1, *[1] * (order.ndim - 1))
    raised = np.maximum.accumulate(np.take_along_axis(p_values, order, 0) * steps, axis=0)
    adjusted = np.empty_like(p_values)
    np.put_along_axis(adjusted, order, np.minimum(raised, 1), 0)
    return adjusted
