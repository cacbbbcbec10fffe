"""Averages over classes. A class whose value is undefined is left out."""

from collections.abc import Callable

import numpy as np

from clfeval.base.arrays import Floats, ratio
from clfeval.summaries.counts import Counts


def known_mean(values: Floats, weights: Floats = 1.0) -> Floats:
    """The weighted mean along the last axis of the values that are not NaN."""
    known = ~np.isnan(values)
    return ratio(
        (np.where(known, values, 0) * weights).sum(axis=-1), (known * weights).sum(axis=-1)
    )


def class_mean(
    counts: Counts, formula: Callable[[Counts], Floats], weighted: bool = False
) -> Floats:
    """The mean of a two-class formula over the classes, each alike or by its support."""

    def share(one: Counts) -> Floats:
        return ~np.isnan(formula(one)) * (one.positives if weighted else 1.0)

    def term(one: Counts) -> Floats:
        values = formula(one)
        return np.where(np.isnan(values), 0, values) * (one.positives if weighted else 1.0)

    return ratio(counts.pooled(term), counts.pooled(share))


def micro_counts(counts: Counts) -> Counts:
    """One table of all the classes' decisions."""
    return Counts(
        counts.pooled(lambda one: one.tp),
        counts.pooled(lambda one: one.fp),
        counts.pooled(lambda one: one.fn),
        counts.pooled(lambda one: one.tn),
    )
