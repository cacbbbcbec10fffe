"""Fitting maps to a column of scores for each class."""

from collections.abc import Callable
from math import log

import numpy as np

from clfeval.core.arrays import Array, dot
from clfeval.core.scores import ScoreKind, class_log_odds
from clfeval.core.threads import block_map, rows_per_block, thread_map
from clfeval.recalibration.maps import Map, SoftmaxMap, class_logits, softmax
from clfeval.recalibration.two_classes import Training
from clfeval.summaries.fits.logistic import CERTAIN
from clfeval.summaries.fits.newton import Measure, minimise


def _against_the_rest(values: Array, kind: ScoreKind) -> Array:
    return class_log_odds(values) if kind == "logit" else values


def fit_each_class(fit: Callable[[Training], Map], rows: Training) -> list[Map]:
    """A map for each class against the rest."""
    values = _against_the_rest(rows.values, rows.kind)

    def fit_class(class_: int) -> Map:
        return fit(rows._replace(values=values[:, class_].copy(), truth=rows.truth == class_))

    return thread_map(fit_class, range(values.shape[1]))


def apply_each_class(maps: list[Map], values: Array, kind: ScoreKind) -> Array:
    """Each column through its map, scaled to add up to 1; equal shares where all are 0."""
    values = _against_the_rest(values, kind)
    chances = np.array([fitted.apply(values[:, k], kind) for k, fitted in enumerate(maps)]).T
    chances[~chances.any(axis=1)] = 1
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


def _solve(
    rows: Training, start: Array, block: Callable[[slice, Array, Array], Measure], size: int
) -> Array:
    """Minimise a loss that `block(rows, weights, coefficients)` measures."""
    weight = np.ones(len(rows.truth)) if rows.weight is None else rows.weight

    def measure(_: Array, trial: Array) -> Measure:
        parts = block_map(lambda at: block(at, weight[at], trial[0]), len(weight), size)
        return Measure(*(np.sum(terms, axis=0)[None] for terms in zip(*parts, strict=True)))

    return np.asarray(minimise(measure, start[None]).coefficients[0])


def fit_softmax_temperature(rows: Training) -> SoftmaxMap:
    """One slope for all the logits. As with two classes, it is 0 if they point the wrong way."""
    low, classes = -CERTAIN, rows.values.shape[1]
    if rows.kind == "probability" and rows.values.min() == 0:
        low = log(np.min(rows.values, where=rows.values > 0, initial=1)) - log(2)
    logits = class_logits(rows.values, rows.kind, low)
    logits = logits - logits.max(axis=1, keepdims=True)
    spread = -float(logits.mean()) or 1.0
    logits /= spread
    target = logits[np.arange(len(logits)), rows.truth]
    if not target.any():  # Every row is right, so smooth the targets by Platt's 1 / (N + 2).
        weight = np.ones(len(logits)) if rows.weight is None else rows.weight
        size = weight.sum() ** 2 / (weight if rows.squares is None else rows.squares).sum()
        target = logits.sum(axis=1) / ((classes - 1) * (size + 2))

    def block(at: slice, weight: Array, slope: Array) -> Measure:
        chances, log_total = softmax(slope * logits[at])
        chances *= logits[at]
        mean = chances.sum(axis=1)
        curvature = dot(weight, dot(chances, logits[at]) - mean**2)
        loss, descent = dot(weight, log_total - slope * target[at]), dot(weight, target[at] - mean)
        return Measure(loss, curvature, descent[None], curvature[None, None])

    slope = _solve(rows, np.zeros(1), block, rows_per_block(classes)).item() / spread
    return SoftmaxMap(max(slope, 0.0), np.zeros(classes), low)


def fit_softmax_shifts(rows: Training) -> Array:
    """The shifts in the logits that make as many of each class expected as observed, or NaN."""
    classes = rows.values.shape[1]

    def block(at: slice, weight: Array, shifts: Array) -> Measure:
        chances, log_total = softmax(class_logits(rows.values[at], rows.kind, -CERTAIN) + shifts)
        observed, expected = np.bincount(rows.truth[at], weight, classes), weight @ chances
        curvature = np.diag(expected) - (chances.T * weight) @ chances
        loss = dot(weight, log_total) - observed @ shifts
        return Measure(loss, curvature.trace() / classes, observed - expected, curvature)

    shifts = _solve(rows, np.zeros(classes), block, max(rows_per_block(classes), 16 * classes))
    return np.asarray(np.where(np.ptp(shifts) < CERTAIN / 2, shifts - shifts.mean(), np.nan))
