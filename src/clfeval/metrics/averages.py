"""Averages over the classes that occur in the truth, where an undefined value counts as failure."""

from collections.abc import Callable
from math import isfinite, nan

import numpy as np

from clfeval.core.arrays import Floats, ratio
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import Counts


def known_mean(values: Floats, weights: Floats = 1.0) -> Floats:
    """The weighted mean along the last axis of the values that are not NaN."""
    known = ~np.isnan(values)
    return ratio(
        (np.where(known, values, 0) * weights).sum(axis=-1), (known * weights).sum(axis=-1)
    )


def class_shares(values: Floats, positives: Floats, weighted: bool) -> Floats:
    """Each class's weight in the average of a ranking metric; 0 if it is absent or undefined."""
    return (~np.isnan(values) & (positives > 0)) * (positives if weighted else 1.0)


def class_mean(counts: Counts, formula: Callable[[Counts], Floats]) -> Floats:
    """The mean of a two-class formula over the classes where it is defined."""

    def term(one: Counts) -> Floats:
        values = formula(one)
        return np.where(np.isnan(values), 0, values)

    return ratio(counts.pooled(term), counts.pooled(lambda one: 1.0 * ~np.isnan(formula(one))))


def class_average(counts: Counts, metric: Metric) -> Floats:
    """A label metric's micro, macro or weighted average."""
    if metric.average == "micro":
        return metric(micro_counts(counts))

    def share(one: Counts, values: Floats) -> Floats:
        # A class that has all the rows has no specificity, whatever the model does.
        counted = (one.positives.real > 0) & ((one.negatives.real > 0) | ~np.isnan(values))
        return counted * (one.positives if metric.average == "weighted" else 1.0)

    def term(one: Counts) -> Floats:
        values = without_credit(metric, one)
        weight = share(one, values)
        return np.where(weight == 0, 0, values) * weight

    shares = counts.pooled(lambda one: share(one, without_credit(metric, one)))
    return ratio(counts.pooled(term), shares)


def without_credit(metric: Metric, counts: Counts) -> Floats:
    """The metric, scored as a failure where it is undefined only because of the predictions.

    So the precision of a class that is never predicted is 0.
    """
    values = metric(counts)
    undefined = np.isnan(values)
    if not undefined.any():
        return values
    nothing = np.zeros_like(counts.tp.real)
    perfect = Counts(counts.positives.real, nothing, nothing, counts.negatives.real)
    return np.where(undefined & ~np.isnan(metric(perfect)), _failure(metric), values)


def _failure(metric: Metric) -> float:
    """The bad end of the range, or 0 for a range such as MCC's, where 0 is chance."""
    low, high = metric.bounds
    if metric.better is None or not isfinite(high - low):
        return nan
    return high if metric.better == "lower" else max(low, min(0, high))


def micro_counts(counts: Counts) -> Counts:
    """One table of all the classes' decisions."""
    return Counts(
        counts.pooled(lambda one: one.tp),
        counts.pooled(lambda one: one.fp),
        counts.pooled(lambda one: one.fn),
        counts.pooled(lambda one: one.tn),
    )
