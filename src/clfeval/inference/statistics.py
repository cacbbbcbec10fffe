"""Statistics of any list of metrics, sharing the summaries that they have in common."""

from collections.abc import Sequence

import numpy as np

from clfeval.core.arrays import Array, ratio
from clfeval.core.blockwise import fill
from clfeval.core.schema import Grouping
from clfeval.inference.backend import Backend
from clfeval.inference.class_statistics import class_statistics, is_average
from clfeval.inference.count_statistics import CountStatistics
from clfeval.inference.design import SamplingDesign
from clfeval.inference.ranking_statistics import view_statistics
from clfeval.inference.statistic import Detail, Statistic
from clfeval.inference.views import View, per_row, view_for
from clfeval.metrics.declaration import Metric
from clfeval.metrics.tasks import with_data_settings
from clfeval.summaries.mean import Mean


def measure(
    backend: Backend, model: int, metrics: Sequence[Metric], grouping: Grouping, detail: Detail
) -> list[Statistic]:
    """A statistic for each of a model's metrics, as `for_task` gives them."""
    statistics: dict[Metric, Statistic] = {}
    for summaries, compute in (
        (("rows",), _of_means),
        (("counts", "matrix"), _of_counts),
        (("ranking",), _of_rankings),
    ):
        if wanted := [metric for metric in metrics if metric.summary in summaries]:
            computed = compute(backend, model, wanted, grouping, detail)
            statistics.update(zip(wanted, computed, strict=True))
    return [statistics[metric] for metric in metrics]


def _of_counts(
    backend: Backend, model: int, metrics: list[Metric], grouping: Grouping, detail: Detail
) -> list[Statistic]:
    counts = CountStatistics(backend.table_design(grouping), model)
    return [
        counts.for_metric(metric).measure(with_data_settings(metric, backend.schema, model), detail)
        for metric in metrics
    ]


def _of_rankings(
    backend: Backend, model: int, metrics: list[Metric], grouping: Grouping, detail: Detail
) -> list[Statistic]:
    sharing: dict[tuple[View, bool], list[Metric]] = {}
    for metric in metrics:
        sharing.setdefault(view_for(backend.schema, model, metric), []).append(metric)
    ranker = backend.for_rankings(model, metrics, grouping)
    statistics: dict[Metric, Statistic] = {}
    for (view, each_class), members in sharing.items():
        if each_class:
            computed = class_statistics(ranker, view, members, grouping, detail)
        else:
            computed = view_statistics(ranker, view, members, grouping, detail).statistics
        statistics.update(zip(members, computed, strict=True))
    if backend.local is None and detail >= Detail.VARIANCE:
        # A row that enters several rankings, or one several times, counts once in a variance.
        joint = [
            metric
            for metric in metrics
            if backend.schema.task != "binary" and is_average(metric)
            if metric.influence and metric.interval != "none"
        ]
        for metric, variance in zip(
            joint, backend.row_variances([model], joint, grouping), strict=True
        ):
            statistics[metric].variance = variance
    return [statistics[metric] for metric in metrics]


def _of_means(
    backend: Backend, model: int, metrics: list[Metric], grouping: Grouping, detail: Detail
) -> list[Statistic]:
    def statistic_of(metric: Metric, mean: Mean) -> Statistic:
        if detail is Detail.VALUE or metric.interval in ("bootstrap", "none"):
            return Statistic(mean.value)
        statistic = Statistic(mean.value, ratio(mean.second, _divisor(metric, mean)), mean.size)
        if backend.local is not None:
            design = backend.local.design(grouping)
            statistic.attach(design, lambda _: mean_influence(design, model, metric, mean))
            if design.degrees_of_freedom is not None:
                statistic.variance = design.variance(mean_influence(design, model, metric, mean))
        return statistic

    return list(map(statistic_of, metrics, backend.means(model, metrics, grouping)))


def _divisor(metric: Metric, mean: Mean) -> Array:
    """Wilson's interval takes the plain variance; the others take n / (n - 1) times it."""
    spread = mean.weight**2 - (metric.interval != "wilson") * mean.squares
    return np.asarray(np.maximum(spread, 0))


def mean_influence(design: SamplingDesign, model: int, metric: Metric, mean: Mean) -> Array:
    """Each row's influence on a mean, which may be of more rows than these."""
    values = fill(per_row(design.rows, model, metric), len(design.rows), np.float64)
    scale = ratio(1.0, np.sqrt(_divisor(metric, mean)))
    influence = (values - design.spread(mean.value)) * design.spread(scale)
    return np.asarray(np.where(np.isnan(values), 0, influence))
