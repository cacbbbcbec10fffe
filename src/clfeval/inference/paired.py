"""Differences between two models on the same rows."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from clfeval.core.arrays import Array, ratio
from clfeval.core.schema import Grouping
from clfeval.inference.backend import Backend
from clfeval.inference.bootstrap import Reader, values_of
from clfeval.inference.contrasts import Contrast, ContrastEstimates
from clfeval.inference.estimating import IntervalSettings, resample, resampling_plans
from clfeval.inference.intervals import (
    Estimates,
    critical_value,
    note_shortage,
    per_segment,
    two_sided_p,
)
from clfeval.inference.statistic import Detail, Statistic
from clfeval.inference.statistics import measure
from clfeval.metrics.declaration import Metric


def paired_contrasts(
    backend: Backend,
    contrast: Contrast,
    metrics: Sequence[Metric],
    grouping: Grouping,
    settings: IntervalSettings,
) -> list[ContrastEstimates]:
    """Model minus baseline, for each metric."""
    assert contrast.baseline is not None
    models, tested = (contrast.model, contrast.baseline), settings.method != "none"
    detail = Detail.INFLUENCE if tested else Detail.VALUE
    ours, theirs = (
        dict(zip(metrics, measure(backend, model, metrics, grouping, detail), strict=True))
        for model in models
    )
    variances = {metric: _paired_variance(ours[metric], theirs[metric]) for metric in metrics}
    elsewhere = [m for m in metrics if variances[m] is None and ours[m].variance is not None]
    variances.update(
        zip(elsewhere, backend.row_variances(models, elsewhere, grouping), strict=True)
    )
    results = {}
    for metric, variance in variances.items():
        result = _closed_form(metric, ours[metric], theirs[metric], variance, settings.confidence)
        if tested and _is_plain_accuracy(backend, metric):
            result = _mcnemar(result.estimates, ours[metric])
        results[metric] = result

    for members, resampler, reason in resampling_plans(
        backend, models, metrics, grouping, settings
    ):
        if resampler is None:
            for estimates, _ in (results[metric] for metric in members):
                estimates.remark(estimates.method is None, reason)
            continue
        of_model, of_baseline = (values_of(model, members, grouping) for model in models)
        read = partial(_differences, of_model, of_baseline)
        values = [results[metric].estimates.value for metric in members]
        resampled = resample(resampler, read, values, settings)
        for metric, (estimates, replicates) in zip(members, resampled, strict=True):
            note_shortage(estimates, metric, ours[metric])
            results[metric] = _bootstrap_test(estimates, replicates, results[metric].estimates)

    for metric, (estimates, p_value) in results.items():
        unexplained = tested and estimates.method is None and not estimates.note.any()
        estimates.remark(unexplained, "No interval: there is no paired method for it here")
        undefined = np.isnan(estimates.value)
        estimates.remark(undefined, f"Undefined: {metric.undefined}", drop_interval=True)
        p_value[np.isnan(estimates.low)] = np.nan
    return list(results.values())


def _differences(ours: Reader, theirs: Reader, resampled: Backend) -> list[Array]:
    return list(map(np.subtract, ours(resampled), theirs(resampled)))


def _bootstrap_test(
    estimates: Estimates, replicates: Array, closed: Estimates
) -> ContrastEstimates:
    tail = np.minimum((replicates <= 0).sum(axis=0), (replicates >= 0).sum(axis=0))
    defined = (~np.isnan(replicates)).sum(axis=0)
    flat = estimates.low == estimates.high
    estimates.low[flat], estimates.high[flat] = closed.low[flat], closed.high[flat]
    estimates.remark(flat, "Every resample agrees, so the interval is the closed form's, if any")
    return ContrastEstimates(estimates, np.minimum(2 * (tail + 1) / (defined + 1), 1))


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
) -> ContrastEstimates:
    estimates = Estimates.bare(value := one.value - other.value)
    if variance is None:
        return ContrastEstimates(estimates, np.full(value.shape, np.nan))
    degrees_of_freedom = (
        None if one.degrees_of_freedom is None else per_segment(one.degrees_of_freedom, value)
    )
    z, span = critical_value(confidence, degrees_of_freedom), metric.bounds[1] - metric.bounds[0]
    span = one.total if metric.interval == "total" else span
    # A biased metric's overshoot varies too, by about a third of its size, and is not shared.
    estimates.std_error = np.sqrt(variance + (one.bias**2 + other.bias**2) / 9)
    flat = estimates.std_error <= 1e-12 * np.maximum(np.abs(one.value), np.abs(other.value))
    # Where no row tells the models apart, the bound on a share of 0 in n limits the difference.
    half = np.where(
        flat, span * z**2 / (np.minimum(one.size, other.size) + z**2), z * estimates.std_error
    )
    # Noise raises a biased metric more for one model than for the other.
    debiased = value - (one.bias - other.bias)
    low, high = np.minimum(value, debiased), np.maximum(value, debiased)
    estimates.low, estimates.high = np.maximum(low - half, -span), np.minimum(high + half, span)
    estimates.method = "delong" if metric.interval == "delong" else "influence"
    note_shortage(estimates, metric, one)
    estimates.remark(
        np.isinf(half), "No interval: no row tells the models apart", drop_interval=True
    )
    return ContrastEstimates(
        estimates, two_sided_p(ratio(z * np.clip(0, low, high), half), degrees_of_freedom)
    )


def _is_plain_accuracy(backend: Backend, metric: Metric) -> bool:
    schema = backend.schema
    plain = not schema.weighted and schema.clusters is None and schema.task != "multilabel"
    return plain and "rows_right" in metric.traits and metric.average is None


def _mcnemar(estimates: Estimates, statistic: Statistic) -> ContrastEstimates:
    """The exact test on the rows that just one model gets right."""
    from scipy.special import betainc

    rows = statistic.size
    lead = np.rint(np.abs(estimates.value) * rows)
    split = np.rint(rows**2 * estimates.std_error**2 + ratio(lead**2, rows))
    fewer = (split - lead) / 2
    estimates.method = "mcnemar"
    return ContrastEstimates(
        estimates,
        np.where(lead > 0, np.minimum(2 * betainc(split - fewer, fewer + 1, 0.5), 1), 1.0),
    )
