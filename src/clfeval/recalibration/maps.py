"""Fitted maps from scores to probabilities. Their fields are what a saved file holds."""

from typing import NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.scores import ScoreKind
from clfeval.summaries.fits.logistic import CERTAIN, expit, logit


def on_open_scale(values: Array, kind: ScoreKind, low: float, high: float) -> Array:
    """The log odds of probabilities, held between `low` and `high`; other scores as they are."""
    if kind == "probability":
        return logit(values).clip(low, high)
    return values.astype(np.float64, copy=False)


def log_chances(log_odds: Array) -> tuple[Array, Array]:
    """ln(p) and ln(1 - p), neither of which rounds to 0 or infinity too soon."""
    shared = np.log1p(np.exp(-np.abs(log_odds)))
    return np.minimum(log_odds, 0) - shared, -np.maximum(log_odds, 0) - shared


def class_logits(values: Array, kind: ScoreKind, low: float) -> Array:
    """The logs of class probabilities, no lower than `low`; other scores as they are."""
    if kind != "probability":
        return values.astype(np.float64, copy=False)
    with np.errstate(divide="ignore"):
        return np.asarray(np.maximum(np.log(values, dtype=np.float64), low))


def softmax(logits: Array) -> tuple[Array, Array]:
    """Each row's probabilities, and the log of what it was divided by."""
    top = logits.max(axis=1, keepdims=True)
    odds = np.exp(logits - top)
    total = odds.sum(axis=1, keepdims=True)
    return np.divide(odds, total, out=odds), (top + np.log(total))[:, 0]


class LogisticMap(NamedTuple):
    """expit(intercept + slope * (x - centre)), where x is the score on an open scale."""

    slope: float
    intercept: float
    centre: float = 0.0
    low: float = -CERTAIN
    high: float = CERTAIN

    def apply(self, values: Array, kind: ScoreKind) -> Array:
        covariate = on_open_scale(values, kind, self.low, self.high)
        return np.asarray(expit(self.intercept + self.slope * (covariate - self.centre)))


class BetaMap(NamedTuple):
    """expit(a ln(p) - b ln(1 - p) + c)."""

    a: float
    b: float
    c: float
    low: float
    high: float

    def apply(self, values: Array, kind: ScoreKind) -> Array:
        log_for, log_against = log_chances(on_open_scale(values, kind, self.low, self.high))
        return np.asarray(expit(self.a * log_for - self.b * log_against + self.c))


class IsotonicMap(NamedTuple):
    """Straight lines between rising `scores` and their `rates`, and level beyond the ends."""

    scores: Array
    rates: Array

    def apply(self, values: Array, kind: ScoreKind) -> Array:
        scores, rates = self
        clipped = values.astype(np.float64).clip(scores[0], scores[-1])
        at = scores[1:].searchsorted(clipped, side="right")
        # np.interp divides the rise by the run, which overflows between scores near 1e-308.
        share = (clipped - scores.take(at)) / np.diff(scores, append=np.inf).take(at)
        return np.asarray(rates.take(at) + share * np.diff(rates, append=0.0).take(at))


class SoftmaxMap(NamedTuple):
    """softmax(slope * logits + shifts), over all the columns at once."""

    slope: float
    shifts: Array
    low: float = -CERTAIN

    def apply(self, values: Array, kind: ScoreKind) -> Array:
        return softmax(self.slope * class_logits(values, kind, self.low) + self.shifts)[0]


Map: TypeAlias = LogisticMap | BetaMap | IsotonicMap | SoftmaxMap
