"""Ranking metrics for each class against the rest, and their macro or weighted averages."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, ratio, ratio_or_zero
from clfeval.core.progress import advance
from clfeval.core.schema import Grouping
from clfeval.core.threads import BLOCK, blocks, thread_map
from clfeval.inference.backend import Backend
from clfeval.inference.design import SamplingDesign
from clfeval.inference.ranking_statistics import view_statistics
from clfeval.inference.statistic import Detail, Statistic
from clfeval.inference.views import View, class_weights
from clfeval.metrics.averages import class_shares, known_mean
from clfeval.metrics.declaration import Metric, MetricKey


def is_average(metric: Metric) -> bool:
    return metric.average is not None or "balanced" in metric.traits


def base_key(metric: Metric) -> MetricKey:
    """The same for a metric and its averages."""
    return metric.key._replace(average=None)


class AverageInfluence:
    """Adds up the classes' influence values, so that no class's ranking need be kept."""

    def __init__(self, metric: Metric, design: SamplingDesign) -> None:
        self.weighted, self.design = metric.average == "weighted", design
        self.influence, self.memberships = np.zeros((2, len(design.rows)))

    def add(self, class_: int, value: Array, positives: Array, influence: Array) -> None:
        counted, spread = ~np.isnan(value) & (positives > 0), self.design.spread
        if not counted.all():
            influence = np.where(spread(counted), influence, 0)
        if not self.weighted:
            self.influence += influence
            return
        # A row also adds to the weight of its own class.
        is_member = self.design.rows.is_class(class_) & spread(counted)
        self.influence += influence * spread(positives) + is_member * spread(np.nan_to_num(value))
        self.memberships += is_member

    def finish(self, values: Array, positives: Array) -> Array:
        """Each row's influence on the average, given every class's value and positives."""
        shares, spread = class_shares(values, positives, self.weighted), self.design.spread
        centred = self.influence - self.memberships * spread(known_mean(values, shares))
        return np.asarray(ratio(centred, spread(shares.sum(axis=-1))))


class _OneClass(NamedTuple):
    statistics: dict[MetricKey, Statistic]
    positives: Array
    row_influences: dict[MetricKey, Array]


def class_statistics(
    backend: Backend, view: View, metrics: Sequence[Metric], grouping: Grouping, detail: Detail
) -> list[Statistic]:
    """Metrics that share a kind of view. Each class is sorted once for all of them."""
    base_metrics = {base_key(metric): replace(metric, average=None) for metric in metrics}
    averages: dict[Metric, AverageInfluence] = {}
    if backend.local is not None and detail >= Detail.VARIANCE:
        design = backend.local.design(grouping)
        wanted = (metric for metric in metrics if is_average(metric) and metric.influence)
        averages = {metric: AverageInfluence(metric, design) for metric in wanted}
    averaged_keys = {base_key(metric) for metric in averages}

    def measure_class(class_: int) -> _OneClass:
        statistics, positives = view_statistics(
            backend,
            view._replace(class_=class_),
            list(base_metrics.values()),
            grouping,
            Detail.INFLUENCE if averages else detail,
        )
        by_key = dict(zip(base_metrics, statistics, strict=True))
        influences = {
            key: influence(None) for key in averaged_keys if (influence := by_key[key].influence)
        }
        # Without their influence functions, the statistics let go of the sorted rows.
        released = {key: replace(statistic, influence=None) for key, statistic in by_key.items()}
        return _OneClass(released, positives, influences)

    classes, positives = [], []
    for wave in _waves(backend, report_progress=detail >= Detail.VARIANCE):
        for class_, one in zip(wave, thread_map(measure_class, wave), strict=True):
            classes.append(one.statistics)
            positives.append(one.positives)
            for metric, average in averages.items():
                key = base_key(metric)
                average.add(
                    class_, one.statistics[key].value, one.positives, one.row_influences[key]
                )

    results = []
    for metric in metrics:
        statistic = _side_by_side([statistics[base_key(metric)] for statistics in classes])
        if is_average(metric):
            statistic = _average(metric, statistic, np.stack(positives, -1), averages.get(metric))
        elif detail is Detail.INFLUENCE and statistic.design is not None:
            statistic.influence = partial(_class_influence, backend, view, metric, grouping)
        results.append(statistic)
    return results


def _waves(backend: Backend, report_progress: bool) -> Iterator[range]:
    """The classes, a few at a time. Short columns get a thread each; long ones use them within."""
    classes = range(len(backend.schema.classes))
    is_short = backend.local is not None and BLOCK // 8 < len(backend.local.rows) <= 4 * BLOCK
    for wave in blocks(len(classes), 16 if is_short else 1):
        yield classes[wave]
        if report_progress:
            advance("Classes", wave.stop, len(classes))


def _class_influence(
    backend: Backend, view: View, metric: Metric, grouping: Grouping, class_: int | None
) -> Array:
    view = view._replace(class_=class_)
    (statistic,), _ = view_statistics(backend, view, [metric], grouping, Detail.INFLUENCE)
    assert statistic.influence is not None
    return statistic.influence(None)


def _side_by_side(statistics: Sequence[Statistic]) -> Statistic:
    first = statistics[0]

    def stack(field: str) -> Array:
        columns = (getattr(statistic, field) for statistic in statistics)
        return np.stack([np.broadcast_to(column, first.value.shape) for column in columns], axis=-1)

    variance = None if first.variance is None else stack("variance")
    return replace(
        first, value=stack("value"), variance=variance, size=stack("size"), bias=stack("bias")
    )


def _average(
    metric: Metric, classes: Statistic, positives: Array, gathered: AverageInfluence | None
) -> Statistic:
    shares = class_shares(classes.value, positives, metric.average == "weighted")
    average = Statistic(known_mean(classes.value, shares))
    if classes.variance is None:
        return average
    counted = shares > 0
    average.size = (counted * classes.size).sum(axis=-1)
    average.bias = known_mean(np.where(counted, classes.bias, np.nan), shares)
    if gathered is None:
        return average
    design, influence = gathered.design, gathered.finish(classes.value, positives)
    if "balanced" in metric.traits:
        # Each class's weights were scaled to add up to 1, so only differences within it count.
        weight = class_weights(design.rows, design.grouping)
        total = class_weights(design.rows, design.grouping, design.weighted(influence))
        influence = (influence - ratio_or_zero(total, weight)) / weight
    average.variance = design.variance(influence)
    average.attach(design, lambda _: influence)
    return average
