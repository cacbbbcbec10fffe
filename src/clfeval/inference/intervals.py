"""Closed-form intervals: a value and its variance, on a scale that suits the metric's range."""

from dataclasses import dataclass, field
from statistics import NormalDist

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio
from clfeval.inference.statistic import Statistic
from clfeval.metrics.declaration import Metric

FEW_ROWS = 10
FEW_CLUSTERS = 20
_METHODS = {"wilson": "wilson", "total": "wilson", "delong": "delong"}


@dataclass
class Estimates:
    """Arrays of one shape. `note` holds positions in `notes`."""

    value: Array
    low: Array
    high: Array
    std_error: Array
    method: str | None
    note: Array
    notes: list[str | None] = field(default_factory=lambda: [None])

    @classmethod
    def bare(cls, value: Array) -> "Estimates":
        """Values with no interval."""
        low, high, std_error = np.full((3, *value.shape), np.nan)
        return cls(value, low, high, std_error, None, np.zeros(value.shape, np.uint8))

    def remark(self, where: Floats, text: str, *, drop_interval: bool = False) -> None:
        """Put a note, in place of any earlier one, where a condition holds."""
        if np.count_nonzero(where):
            where = np.broadcast_to(where, self.value.shape)
            self.note[where] = len(self.notes)
            self.notes.append(text)
            if drop_interval:
                self.low[where] = self.high[where] = self.std_error[where] = np.nan


def per_segment(values: Array, like: Array) -> Array:
    """One value per segment, shaped to broadcast against values that may be per class."""
    return values[:, None] if like.ndim == 2 else values


def critical_value(confidence: float, degrees_of_freedom: Array | None = None) -> Floats:
    """The normal quantile, or Student's where clusters give the degrees of freedom."""
    if degrees_of_freedom is None:
        return NormalDist().inv_cdf((1 + confidence) / 2)
    from scipy.special import stdtrit

    return stdtrit(np.maximum(degrees_of_freedom, 1), (1 + confidence) / 2)


def two_sided_p(z: Floats, degrees_of_freedom: Array | None = None) -> Floats:
    from scipy.special import ndtr, stdtr

    return 2 * (
        ndtr(-np.abs(z))
        if degrees_of_freedom is None
        else stdtr(np.maximum(degrees_of_freedom, 1), -np.abs(z))
    )


def wilson(share: Floats, size: Floats, z: Floats) -> tuple[Floats, Floats]:
    """Wilson's score interval for a share of `size` rows."""
    pull = ratio(z**2, size)
    middle = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * np.maximum(share * (1 - share), 0) + pull**2 / 4) / (1 + pull)
    return np.where(share <= 0, 0, middle - half), np.where(share >= 1, 1, middle + half)


def closed_form(metric: Metric, statistic: Statistic, confidence: float) -> Estimates:
    """The interval that the metric declares."""
    estimates = Estimates.bare(value := statistic.value)
    if statistic.variance is None:
        return estimates
    degrees_of_freedom = (
        None
        if statistic.degrees_of_freedom is None
        else per_segment(statistic.degrees_of_freedom, value)
    )
    z, error = critical_value(confidence, degrees_of_freedom), np.sqrt(statistic.variance)
    bottom, top = (0, statistic.total) if metric.interval == "total" else metric.bounds
    size = (
        statistic.size
        if degrees_of_freedom is None
        else np.minimum(statistic.size, degrees_of_freedom + 1)
    )
    with np.errstate(all="ignore"):
        # Rounding leaves a trace of variance where there is none.
        error = np.where(error < 1e-12 * np.abs(value), 0, error)
        if metric.interval == "log":
            centre = value if statistic.centre is None else statistic.centre
            spread = np.exp(z * np.where(error > 0, error / centre, 1 / np.sqrt(size)))
            low, high = centre / spread, centre * spread
        elif metric.interval == "wald" or not np.isfinite(top - bottom).all():
            low, high = value - z * error, value + z * error
        else:
            span = top - bottom
            share, variance = (value - bottom) / span, (error / span) ** 2
            informed = (variance > 0) & (share > 1e-12) & (share < 1 - 1e-12)
            implied = share * (1 - share) / variance
            if degrees_of_freedom is not None and metric.interval == "wilson":
                implied = np.minimum(implied, statistic.size)
            ends = wilson(share, np.where(informed, implied, size), z)
            if metric.interval == "delong":
                odds, spread = (
                    share / (1 - share),
                    np.exp(z / np.sqrt(implied * share * (1 - share))),
                )
                logit = (1 / (1 + spread / odds), 1 / (1 + 1 / (odds * spread)))
                ends = np.where(informed, logit[0], ends[0]), np.where(informed, logit[1], ends[1])
            low, high = bottom + span * ends[0], bottom + span * ends[1]
    estimates.low = np.maximum(np.minimum(low - statistic.bias, value), bottom)
    estimates.high = np.minimum(np.maximum(high, value), top)
    estimates.std_error, estimates.method = error, _METHODS.get(metric.interval, "influence")
    note_shortage(estimates, metric, statistic)
    no_width = ~(estimates.low < estimates.high) & ~np.isnan(value) & (estimates.note == 0)
    estimates.remark(no_width, "No interval: the rows do not vary enough", drop_interval=True)
    return estimates


def note_shortage(estimates: Estimates, metric: Metric, statistic: Statistic) -> None:
    """Say where there are too few rows or clusters for the interval to be trusted."""
    if metric.interval not in ("wilson", "total") and statistic.variance is not None:
        size = np.asarray(statistic.size) + 1e-9
        estimates.remark(
            size < FEW_ROWS, f"Rough interval: it rests on fewer than {FEW_ROWS} events"
        )
        estimates.remark(
            size < 1.5, "No interval: it rests on one event or none", drop_interval=True
        )
    if statistic.degrees_of_freedom is not None:
        clusters = per_segment(statistic.degrees_of_freedom, estimates.value) + 1
        estimates.remark(
            clusters < FEW_CLUSTERS, f"Rough interval: fewer than {FEW_CLUSTERS} clusters"
        )
        estimates.remark(clusters < 3, "No interval: fewer than 3 clusters", drop_interval=True)
