"""Variances that add up each row's influence over classes or models, where the rows are."""

from collections.abc import Callable, Hashable, Sequence
from operator import add, sub
from typing import Any, NamedTuple

import numpy as np

from clfeval.backends.entries import ViewWeights
from clfeval.backends.influence_exchange import InfluenceExchange, RowInfluence
from clfeval.backends.partitions import Partitions
from clfeval.backends.rankings import LocalRanking
from clfeval.core.arrays import Array, ratio_or_zero
from clfeval.core.dataset import Dataset
from clfeval.core.schema import Grouping, Schema
from clfeval.inference.class_statistics import AverageInfluence, base_key
from clfeval.inference.design import SamplingDesign
from clfeval.inference.statistics import mean_influence
from clfeval.inference.views import View, view_for
from clfeval.metrics.declaration import Metric
from clfeval.metrics.tasks import is_per_class
from clfeval.summaries.mean import Mean, moments
from clfeval.summaries.ranking import Ranking


class _Side(NamedTuple):
    """One model's part: its views, and for each the metric and the positives, by segment."""

    views: list[View]
    values: list[Array]
    positives: list[Array]


class _Job(NamedTuple):
    """A metric of one model, or of one less another."""

    metric: Metric
    key: Hashable
    sides: list[_Side]
    averaged: bool

    @property
    def balanced(self) -> bool:
        return self.sides[0].views[0].pooling == "balanced"


def views_of(schema: Schema, model: int, metric: Metric) -> list[View]:
    """The rankings that a metric reads."""
    view, each_class = view_for(schema, model, metric)
    return [view._replace(class_=k) for k in range(len(schema.classes))] if each_class else [view]


def ranking_variances(
    rows: Partitions,
    schema: Schema,
    view_weights: ViewWeights,
    models: Sequence[int],
    metrics: Sequence[Metric],
    find: Callable[[View], tuple[Ranking, LocalRanking | None]],
) -> list[Array]:
    """Each metric's variance for one model, or that of the difference of two, in one job."""
    jobs = []
    users: dict[View, list[tuple[Metric, _Side]]] = {}
    for metric in metrics:
        sides = [_Side(views_of(schema, model, metric), [], []) for model in models]
        averaged = sides[0].views[0].class_ is not None and not is_per_class(metric, schema.task)
        jobs.append(_Job(metric, base_key(metric), sides, averaged))
        for side in sides:
            for view in side.views:
                users.setdefault(view, []).append((metric, side))
    slopes = InfluenceExchange(view_weights, view_weights.grouping.size)
    for view, uses in users.items():
        ranking, held = find(view)
        slopes.need(view, ranking, held, {base_key(metric): metric for metric, _ in uses})
        for metric, side in uses:
            side.values.append(np.atleast_1d(metric(ranking)))
            side.positives.append(np.atleast_1d(ranking.positives))
    sums = slopes.fold(
        rows, lambda partition, read: _add_up(partition, read, jobs, view_weights), _added
    )
    assert sums is not None
    variances = []
    for total in sums:
        if isinstance(total, Mean):
            # Each class's weights were scaled to add up to 1, so only differences within it count.
            shares = ratio_or_zero(ratio_or_zero(total.second, total.weight), total.weight)
            total = shares.reshape(-1, len(schema.classes)).sum(axis=-1)
        variances.append(total)
    return variances


def _added(ones: list[Any], others: list[Any]) -> list[Any]:
    return list(map(add, ones, others))


def _difference(sides: Sequence[Array]) -> Array:
    return sides[0] if len(sides) == 1 else sub(*sides)


def _add_up(
    rows: Dataset, read: RowInfluence, jobs: list[_Job], view_weights: ViewWeights
) -> list[Any]:
    design = SamplingDesign(rows, view_weights.grouping)
    means = [[AverageInfluence(job.metric, design) for _ in job.sides] for job in jobs]
    variances: list[list[Array]] = [[] for _ in jobs]
    for step in range(max(len(job.sides[0].views) for job in jobs)):
        for (_, key, sides, averaged), job_means, job_variances in zip(
            jobs, means, variances, strict=True
        ):
            if step >= len(sides[0].views):
                continue
            influences = [read(side.views[step], key) for side in sides]
            if not averaged:
                job_variances.append(design.variance(_difference(influences)))
                continue
            for side, mean, influence in zip(sides, job_means, influences, strict=True):
                mean.add(step, side.values[step], side.positives[step], influence)
    return [
        _of_average(job, job_means, design)
        if job.averaged
        else np.stack(job_variances, axis=-1)[..., slice(None) if len(job_variances) > 1 else 0]
        for job, job_means, job_variances in zip(jobs, means, variances, strict=True)
    ]


def _of_average(job: _Job, means: list[AverageInfluence], design: SamplingDesign) -> Array | Mean:
    influences = []
    for side, mean in zip(job.sides, means, strict=True):
        influences.append(mean.finish(np.stack(side.values, -1), np.stack(side.positives, -1)))
    influence, rows = _difference(influences), design.rows
    if not job.balanced:
        return design.variance(influence)
    classes = len(rows.schema.classes)
    cell = rows.truth + (0 if design.group is None else design.group * np.int64(classes))
    cells = design.groups * classes
    return moments(influence.__getitem__, len(rows), rows.weight, rows.squares, cell, cells)


def mean_variances(
    rows: Partitions,
    grouping: Grouping,
    models: Sequence[int],
    metrics: Sequence[Metric],
    means: Sequence[Sequence[Mean]],
) -> list[Array]:
    """The same for per-row formulas, given each one's Mean for each model."""

    def add_up(_: int, partition: Dataset) -> list[Array]:
        design, variances = SamplingDesign(partition, grouping), []
        for metric, both in zip(metrics, means, strict=True):
            sides = zip(models, both, strict=True)
            influences = [mean_influence(design, model, metric, mean) for model, mean in sides]
            variances.append(design.variance(_difference(influences)))
        return variances

    return rows.fold(add_up, _added) or []
