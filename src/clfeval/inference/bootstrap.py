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
from clfeval.core.threads import BLOCK, blocks, thread_map
from clfeval.inference.folds import distinct_rows
from clfeval.inference.intervals import Estimates
from clfeval.inference.statistics import measure
from clfeval.inference.views import Backend, View, class_weights, per_row, sort_view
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
        self.sorted: dict[tuple[View, bool], SortedRows] = {}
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
        width = max(len(self.rows), len(schema.classes) ** 2 * max(1, len(schema.segments)))
        batches = blocks(runs, max(1, min(250, 8 * BLOCK // width)))

        def run(at: slice) -> Sequence[Array]:
            return read(_Reweighted(self, draw(at)))

        # The first batch, alone, does the sorting that the others share.
        found = [run(batches[0])]
        for wave in blocks(len(batches) - 1, 32):
            found += thread_map(run, batches[1:][wave])
            advance("Resamples", wave.stop + 1, len(batches))
        return [np.concatenate(each) for each in zip(*found, strict=True)]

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


def values_of(pairs: Sequence[tuple[int, Metric]], split: bool) -> Reader:
    """A `read` for the resampler: the values of these models' metrics, given model by model."""
    by_model: dict[int, list[Metric]] = {}
    for model, metric in pairs:
        by_model.setdefault(model, []).append(metric)
    return lambda backend: [
        statistic.value
        for model, metrics in by_model.items()
        for statistic in measure(backend, model, metrics, split, variances=False)
    ]


class _Reweighted:
    """A Source whose summaries have a leading axis of resamples."""

    rows = None

    def __init__(self, resampler: Resampler, weight: Array) -> None:
        self.resampler, self.weight, self.schema = resampler, weight, resampler.rows.schema

    @property
    def table(self) -> Dataset:
        return replace(self.resampler.rows, weight=self.weight)

    def ranking(self, view: View, split: bool = False) -> Ranking:
        rows, known, weight = self.resampler.rows, self.resampler.sorted, self.weight
        plain = view._replace(pooling=None) if view.pooling == "balanced" else view
        if (plain, split) not in known:
            known[plain, split] = sort_view(
                replace(rows, weight=None, squares=None), plain, split, True
            )
        if view.pooling == "balanced":
            weight = ratio_or_zero(weight, class_weights(rows, split, weight))
        elif view.pooling == "micro":
            weight = weight.repeat(len(self.schema.classes), axis=-1)
        return known[plain, split].reweighted(weight)

    def mean(self, model: int, metric: Metric, split: bool = False) -> Mean:
        rows, known = self.resampler.rows, self.resampler.row_values
        if (model, metric) not in known:
            values = fill(per_row(rows, model, metric), len(rows), np.float64)
            known[model, metric] = np.stack([~np.isnan(values), np.nan_to_num(values)])
        if split and rows.segment is not None:
            groups = len(self.schema.segments)
            sums = [
                totals(rows.segment, len(rows), groups, self.weight * v)
                for v in known[model, metric]
            ]
        else:
            sums = [dot(self.weight, v)[:, None] for v in known[model, metric]]
        return Mean(sums[0], sums[1], 0, 0, 0)

    def segment(self, code: int) -> Backend:
        raise TypeError("a resample is read whole, or split by segment")


def from_replicates(
    value: Array, replicates: Array, confidence: float, acceleration: Array | None = None
) -> Estimates:
    """The percentile interval, or BCa if given its acceleration. NaN resamples are left out."""
    found = Estimates.bare(value)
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

    found.low, found.high = map(quantile, levels)
    gaps = ordered - ratio(np.nansum(ordered, axis=0), known)
    found.std_error = np.sqrt(ratio(np.nansum(gaps**2, axis=0), np.maximum(known - 1, 0)))
    found.method = "bootstrap" if acceleration is None else "bca"
    undefined = 1 - known / len(ordered)
    found.remark(undefined > 0.01, "Rough interval: the metric is undefined in some resamples")
    found.remark(undefined > 0.5, "No interval: undefined in most resamples", drop_interval=True)
    return found
