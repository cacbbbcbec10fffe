"""Metrics of predicted labels that treat all classes alike, be they two or many."""

from collections.abc import Callable, Sequence

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio
from clfeval.metrics.averages import class_mean
from clfeval.metrics.declaration import metric
from clfeval.metrics.labels import NO_ROWS, ONE_CLASS, recall
from clfeval.summaries.counts import Counts

_ALL_ALIKE = "truth and predictions are all of one class"


@metric(
    bounds=(0, 1),
    better="higher",
    interval="wilson",
    whole_task=True,
    undefined=NO_ROWS,
    traits=["rows_right"],
)
def accuracy(counts: Counts) -> Floats:
    """Share of rows predicted right: (TP + TN) / N. Multilabel: rows with every label right."""
    return ratio(counts.pooled(lambda one: one.tp), counts.pooled(lambda one: one.positives))


@metric(
    bounds=(0, 1),
    better="lower",
    interval="wilson",
    aliases=["error_rate"],
    whole_task=True,
    undefined=NO_ROWS,
    traits=["pools_labels"],
)
def hamming_loss(counts: Counts) -> Floats:
    """Share of labels predicted wrong: (FP + FN) / N."""
    return ratio(counts.pooled(lambda one: one.fn), counts.pooled(lambda one: one.positives))


def _if_several_classes(counts: Counts, value: Floats) -> Floats:
    return np.where(counts.pooled(lambda one: 1.0 * (one.positives != 0)).real > 1, value, np.nan)


@metric(
    bounds=(0, 1),
    better="higher",
    interval="score",
    whole_task=True,
    undefined=ONE_CLASS,
)
def balanced_accuracy(counts: Counts) -> Floats:
    """Mean recall of the classes that occur: (TPR + TNR) / 2 for two."""
    return _if_several_classes(counts, class_mean(counts, recall))


@metric(
    bounds=(0, 1),
    better="higher",
    interval="score",
    aliases=["gmean"],
    title="G-mean",
    whole_task=True,
    undefined=ONE_CLASS,
    source="Kubat and Matwin 1997",
)
def g_mean(counts: Counts) -> Floats:
    """Geometric mean recall of the classes that occur: sqrt(TPR TNR) for two."""
    return _if_several_classes(counts, geometric_mean(counts, recall))


def geometric_mean(counts: Counts, formula: Callable[[Counts], Floats]) -> Floats:
    """The geometric mean of a two-class formula over the classes where it is defined."""

    def logarithm(one: Counts) -> Floats:
        values = formula(one)
        return np.log(values + (values == 0))

    has_zero = counts.pooled(lambda one: 1.0 * (formula(one) == 0)) != 0
    with np.errstate(invalid="ignore"):
        return np.where(has_zero, 0, np.exp(class_mean(counts, logarithm)))


def _covariance(counts: Counts) -> Floats:
    # Unlike the usual N² minus a sum of squares, this does not cancel when one cell dominates.
    return counts.pooled(lambda one: one.tp * one.tn - one.fp * one.fn)


@metric(
    bounds=(-1, 1),
    better="higher",
    interval="score",
    aliases=["cohen_kappa"],
    title="Cohen's kappa",
    whole_task=True,
    undefined=_ALL_ALIKE,
    source="Cohen 1960",
)
def kappa(counts: Counts) -> Floats:
    """Agreement beyond chance: (observed - expected) / (1 - expected)."""
    return ratio(_covariance(counts), counts.pooled(lambda one: one.positives * one.cleared))


@metric(
    bounds=(-1, 1),
    better="higher",
    interval="score",
    aliases=["matthews_corrcoef"],
    title="MCC",
    whole_task=True,
    undefined="the truth or the predictions are all of one class",
    source="Matthews 1975; Gorodkin 2004",
)
def mcc(counts: Counts) -> Floats:
    """Correlation of truth and prediction: (TP TN - FP FN) / sqrt(product of the four margins)."""
    true_spread = counts.pooled(lambda one: one.positives * one.negatives)
    predicted_spread = counts.pooled(lambda one: one.flagged * one.cleared)
    # As ratios, since a product of four weights may be too small or too large for a float.
    return ratio(_covariance(counts), true_spread) * np.sqrt(ratio(true_spread, predicted_spread))


def _ordinal_kappa(matrix: Array, ratings: Sequence[float] | None, power: int) -> Floats:
    steps = np.array(range(matrix.shape[-1]) if ratings is None else ratings, np.float64)
    cost = np.abs(steps[:, None] - steps) ** power
    true, predicted = matrix.sum(axis=-1, dtype=np.float64), matrix.sum(axis=-2, dtype=np.float64)
    by_chance = np.einsum("...i,ij,...j->...", true, cost, predicted)
    return 1 - ratio((matrix * cost).sum(axis=(-2, -1)) * true.sum(axis=-1), by_chance)


@metric(
    summary="matrix",
    bounds=(-1, 1),
    better="higher",
    title="Linear kappa",
    whole_task=True,
    default=False,
    undefined=_ALL_ALIKE,
    source="Cohen 1968",
)
def kappa_linear(matrix: Array, *, ratings: Sequence[float] | None = None) -> Floats:
    """Kappa for ordered classes, where an error costs the number of steps it is off."""
    return _ordinal_kappa(matrix, ratings, 1)


@metric(
    summary="matrix",
    bounds=(-1, 1),
    better="higher",
    aliases=["qwk"],
    title="Quadratic kappa",
    whole_task=True,
    default=False,
    undefined=_ALL_ALIKE,
    source="Cohen 1968",
)
def kappa_quadratic(matrix: Array, *, ratings: Sequence[float] | None = None) -> Floats:
    """Kappa for ordered classes, where an error costs the square of the steps it is off."""
    return _ordinal_kappa(matrix, ratings, 2)
