"""Whether rating grades saw more defaults than their probabilities allow."""

from dataclasses import replace

import numpy as np

from clfeval.analyses.bins import Bands
from clfeval.core.arrays import Array, ratio
from clfeval.core.dataset import Dataset
from clfeval.inference.design import SamplingDesign
from clfeval.inference.intervals import critical_value


def mean_probability(grades: Bands) -> Array:
    # Rounding in the sum must not move the mean off a grade's one probability.
    return np.asarray(np.clip(grades.expected / grades.weight, grades.worst, grades.best))


def effective_rows(grades: Bands) -> Array:
    """How many unweighted rows would give the default rate the same variance under the null.

    Defaults and others are kept apart, since samples often keep every default and few others.
    """

    def row_weight(squares: Array, weight: Array) -> Array:
        overall = ratio(squares.sum(), weight.sum())
        return np.asarray(np.where(weight > 0, ratio(squares, weight), overall))

    of_pos = row_weight(grades.pos_squares, grades.pos)
    of_neg = row_weight(grades.neg_squares, grades.neg)
    mixed = of_pos + mean_probability(grades) * (of_neg - of_pos)
    return np.asarray(grades.weight / np.where(np.isnan(mixed), np.fmax(of_pos, of_neg), mixed))


def cluster_effects(
    rows: Dataset, positive: Array, grade: Array, grades: Bands
) -> tuple[Array, Array]:
    """For each grade, how much clustering shrinks its effective rows, and its clusters.

    `grade` is each row's entry in `grades`.
    """
    schema = replace(rows.schema, segments=[""] * len(grades.band))
    design = SamplingDesign(replace(rows, schema=schema, segment=grade), split=True)
    assert design.degrees_of_freedom is not None
    # Where all outcomes agree, nothing shows a cluster's rows to be independent.
    varies = (grades.pos > 0) & (grades.neg > 0)
    residual = positive - np.where(varies, grades.pos / grades.weight, 0.5)[grade]
    inflation = ratio(design.variance(residual), design.add_up(design.squared(residual)))
    # Korn and Graubard's allowance for a variance that rests on few clusters.
    few = (critical_value(0.95, design.degrees_of_freedom) / critical_value(0.95)) ** 2
    return np.maximum(inflation, 1) * few, design.degrees_of_freedom + 1


def p_values(grades: Bands, size: Array) -> tuple[Array, Array]:
    """Jeffreys' and the binomial one-sided p-value, for grades of `size` effective rows.

    With D defaults in N rows, these are the distribution functions of Beta(D + 1/2, N - D + 1/2)
    and of Beta(D, N - D + 1) at the mean probability. The latter is P(X >= D).
    """
    from scipy.special import betainc

    chance, scale = mean_probability(grades), size / grades.weight
    defaults, others = grades.pos * scale, grades.neg * scale
    tail = betainc(np.where(defaults == 0, 1, defaults), others + 1, chance)
    return betainc(defaults + 0.5, others + 0.5, chance), np.where(defaults == 0, 1.0, tail)
