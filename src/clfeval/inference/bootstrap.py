"""The Poisson bootstrap: a resample is a reweighting of the sorted rows, with no new sort."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from clfeval.core.arrays import Array, dot, ratio, ratio_or_zero
from clfeval.core.blockwise import fill, totals
from clfeval.core.dataset import Dataset
from clfeval.core.progress import advance
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.core.threads import BLOCK, blocks, thread_map
from clfeval.inference.backend import Backend
from clfeval.inference.folds import distinct_rows
from clfeval.inference.intervals import Estimates
from clfeval.inference.statistic import Detail
from clfeval.inference.statistics import measure
from clfeval.inference.views import View, class_weights, per_row, sort_view
from clfeval.metrics.declaration import Metric
from clfeval.summaries.mean import Mean
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import SortedRows

Reader: TypeAlias = Callable[[Backend], Sequence[Array]]

_JACKKNIFE_GROUPS = 200
# Poisson(1) in 256ths, rounded so that its mean and variance stay exactly 1. The last is for 5.
_POISSON_SHARES = (95, 92, 49, 15, 4, 1)
_POISSON_STEPS = np.cumsum(_POISSON_SHARES[:-1]).astype(np.uint8)


def unit_poisson(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    """Poisson(1) draws from a random byte each: many times faster than `rng.poisson`."""
    size = shape[0] * shape[1]
    bits = rng.bit_generator.random_raw(-(-size // 8)).view(np.uint8)[:size]
    draws = (bits >= _POISSON_STEPS[0]).view(np.uint8)
    for step in _POISSON_STEPS[1:]:
        draws += (bits >= step).view(np.uint8)
    return np.asarray(draws.reshape(shape))


class Resampler:
    """Resamples of the rows, or of whole clusters. All models share them, so they are paired."""

    def __init__(self, rows: Dataset, seed: int) -> None:
        self.rows, self.seed = distinct_rows(rows), seed
        assert self.rows.count is not None
        assert self.rows.weight is not None
        cluster = self.rows.cluster
        self.clusters = None if cluster is None else np.unique(cluster, return_inverse=True)[1]
        # How many copies there are of each unit, and what one copy adds to each row's weight.
        self.copies = self.rows.count if self.clusters is None else np.ones(self.clusters.max() + 1)
        self.unit_weight = self.rows.weight / (self.copies if self.clusters is None else 1)
        self.is_plain = bool((self.unit_weight == 1).all())
        self.repeated = np.flatnonzero(self.copies > 1)
        self.sorted: dict[tuple[View, Grouping], SortedRows] = {}
        self.row_values: dict[tuple[int, Metric], Array] = {}

    def _weights(self, copies: Array) -> Array:
        copies = copies if self.clusters is None else copies.take(self.clusters, axis=-1)
        return copies if self.is_plain else copies * self.unit_weight

    def _resample(self, at: slice) -> Array:
        rng = np.random.default_rng([self.seed, at.start])
        copies = unit_poisson(rng, (at.stop - at.start, len(self.copies)))
        if len(self.repeated):
            means = self.copies[self.repeated]
            # A byte holds any draw from a mean of up to 50.
            copies = copies if means.max() <= 50 else copies.astype(np.float64)
            copies[:, self.repeated] = rng.poisson(means, (len(copies), len(means)))
        return self._weights(copies)

    def _jackknife(self, at: slice) -> Array:
        units = len(self.copies)
        if units <= _JACKKNIFE_GROUPS:
            return self._weights(self.copies - np.eye(units)[at])
        rng = np.random.default_rng([self.seed, at.start, 1])
        shape = (at.stop - at.start, units)
        left_out = rng.binomial(self.copies.astype(np.int64), 1 / _JACKKNIFE_GROUPS, shape)
        return self._weights(self.copies - left_out)

    def _run(self, draw: Callable[[slice], Array], runs: int, read: Reader) -> list[Array]:
        schema = self.rows.schema
        segments = max((grouping.size for grouping in schema.groupings), default=1)
        width = max(len(self.rows), len(schema.classes) ** 2 * segments)
        batches = blocks(runs, max(1, min(250, 8 * BLOCK // width)))

        def run(at: slice) -> Sequence[Array]:
            return read(_Reweighted(self, draw(at)))

        # The first batch, alone, does the sorting that the others share.
        results = [run(batches[0])]
        for wave in blocks(len(batches) - 1, 32):
            results += thread_map(run, batches[1:][wave])
            advance("Resamples", wave.stop + 1, len(batches))
        return [np.concatenate(arrays) for arrays in zip(*results, strict=True)]

    def replicates(self, resamples: int, read: Reader) -> list[Array]:
        """Each array that `read` gives, over all the resamples on the first axis."""
        return self._run(self._resample, resamples, read)

    def leave_outs(self, read: Reader) -> list[Array]:
        """The same with one unit left out at a time, or a random 1/200 of them."""
        return self._run(self._jackknife, min(len(self.copies), _JACKKNIFE_GROUPS), read)

    def acceleration(self, leave_outs: Array) -> Array:
        """BCa's constant: a sixth of the skewness of the jackknife's influence values."""
        few = len(self.copies) <= _JACKKNIFE_GROUPS
        times = self.copies if few else np.ones(len(leave_outs))
        times = times.reshape(-1, *[1] * (leave_outs.ndim - 1)) * ~np.isnan(leave_outs)
        values = np.nan_to_num(leave_outs)
        gaps = ratio_or_zero((times * values).sum(axis=0), times.sum(axis=0)) - values
        return np.asarray(
            ratio_or_zero((times * gaps**3).sum(0), 6 * (times * gaps**2).sum(0) ** 1.5)
        )


def values_of(model: int, metrics: Sequence[Metric], grouping: Grouping) -> Reader:
    """A `read` for the resampler: the values of a model's metrics."""
    return lambda backend: [
        statistic.value for statistic in measure(backend, model, metrics, grouping, Detail.VALUE)
    ]


class _Reweighted(Backend):
    """A backend whose summaries have a leading axis of resamples."""

    def __init__(self, resampler: Resampler, weight: Array) -> None:
        self.resampler, self.weight, self.schema = resampler, weight, resampler.rows.schema

    @property
    def table(self) -> Dataset:
        return replace(self.resampler.rows, weight=self.weight)

    def ranking(self, view: View, grouping: Grouping = ALL_ROWS) -> Ranking:
        rows, sorts, weight = self.resampler.rows, self.resampler.sorted, self.weight
        plain = view._replace(pooling=None) if view.pooling == "balanced" else view
        if (plain, grouping) not in sorts:
            unweighted = replace(rows, weight=None, squares=None)
            sorts[plain, grouping] = sort_view(unweighted, plain, grouping, keep_order=True)
        if view.pooling == "balanced":
            weight = ratio_or_zero(weight, class_weights(rows, grouping, weight))
        elif view.pooling == "micro":
            weight = weight.repeat(len(self.schema.classes), axis=-1)
        return sorts[plain, grouping].reweighted(weight)

    def means(
        self, model: int, metrics: Sequence[Metric], grouping: Grouping = ALL_ROWS
    ) -> list[Mean]:
        rows, row_values = self.resampler.rows, self.resampler.row_values

        def add_up(values: Array) -> Array:
            if (segment := rows.codes(grouping)) is None:
                return np.asarray(dot(self.weight, values)[:, None])
            return totals(segment, len(rows), grouping.size, self.weight * values)

        for metric in metrics:
            if (model, metric) not in row_values:
                values = fill(per_row(rows, model, metric), len(rows), np.float64)
                row_values[model, metric] = np.stack([~np.isnan(values), np.nan_to_num(values)])
        pairs = (row_values[model, metric] for metric in metrics)
        return [Mean(add_up(defined), add_up(values), 0, 0, 0) for defined, values in pairs]


def from_replicates(
    value: Array, replicates: Array, confidence: float, acceleration: Array | None = None
) -> Estimates:
    """The percentile interval, or BCa if given its acceleration. NaN resamples are left out."""
    estimates = Estimates.bare(value)
    ordered = np.sort(replicates, axis=0)
    known = np.count_nonzero(~np.isnan(ordered), axis=0)
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    levels = [np.full(value.shape, (1 + side * confidence) / 2) for side in (-1, 1)]
    if acceleration is not None:
        from scipy.special import ndtr, ndtri

        below = (ordered < value).sum(axis=0) + (ordered == value).sum(axis=0) / 2
        shift = ndtri((below + 0.5) / (known + 1))
        ends = (shift + side * z for side in (-1, 1))
        levels = [ndtr(shift + end / np.maximum(1 - acceleration * end, 1e-9)) for end in ends]

    def quantile(level: Array) -> Array:
        place = level * np.maximum(known - 1, 0)
        under, over = (
            np.take_along_axis(ordered, step(place).astype(np.intp)[None], 0)[0]
            for step in (np.floor, np.ceil)
        )
        return np.asarray(under + (place % 1) * (over - under))

    estimates.low, estimates.high = map(quantile, levels)
    gaps = ordered - ratio(np.nansum(ordered, axis=0), known)
    estimates.std_error = np.sqrt(ratio(np.nansum(gaps**2, axis=0), np.maximum(known - 1, 0)))
    estimates.method = "bootstrap" if acceleration is None else "bca"
    undefined = 1 - known / len(ordered)
    estimates.remark(undefined > 0.01, "Rough interval: the metric is undefined in some resamples")
    estimates.remark(
        undefined > 0.5, "No interval: undefined in most resamples", drop_interval=True
    )
    return estimates
