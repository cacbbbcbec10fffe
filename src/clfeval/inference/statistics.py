"""Read any list of metrics from a source, sharing the summaries that they have in common."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clfeval.core.arrays import Array, ratio
from clfeval.core.blockwise import extremes, fill
from clfeval.core.schema import Schema, Task
from clfeval.core.scores import Scores, to_probabilities
from clfeval.inference.count_statistics import CountStatistics
from clfeval.inference.design import SamplingDesign
from clfeval.inference.ranking_statistics import read_classes, read_view
from clfeval.inference.statistic import Statistic
from clfeval.inference.views import Backend, MemoryBackend, Remote, View, per_row
from clfeval.metrics.averages import without_credit
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import count_rows
from clfeval.summaries.mean import Mean, Rows
from clfeval.summaries.sorted_rows import SortedRows


def for_task(metric: Metric, task: Task) -> Metric:
    """The metric as this task computes it. Applying this twice changes nothing."""
    if task == "multiclass" and metric.multiclass_bounds:
        return replace(metric, bounds=metric.multiclass_bounds)
    if metric.average and metric.interval in ("wilson", "total"):
        metric = replace(metric, interval="score" if metric.interval == "wilson" else "bootstrap")
    if task != "multilabel" or metric.summary == "rows":
        return metric
    if "pools_labels" in metric.traits and metric.average is None:
        return replace(metric, average="micro", interval="score")
    if "rows_right" in metric.traits and metric.average is None:
        return replace(metric, summary="rows", formula=_all_right)
    if metric.average == "samples":
        bounded = np.isfinite(metric.bounds).all()
        each_row = replace(metric, summary="rows", formula=_InEachRow(metric), settings={})
        return replace(each_row, interval="score" if bounded else "wald")
    return metric


def _all_right(rows: Rows) -> Array:
    return np.asarray((rows.truth == rows.predicted).all(axis=1))


class _InEachRow:
    """A two-class metric with each row's labels as the sample."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric

    def __call__(self, rows: Rows) -> Array:
        if self.metric.summary == "counts":
            return np.asarray(without_credit(self.metric, count_rows(rows.truth, rows.predicted)))
        values, (size, labels) = rows.score.ravel(), rows.score.shape
        row = np.arange(size).repeat(labels)
        scores = Scores(values, *extremes(values))
        ranking = SortedRows(scores, rows.truth.ravel(), group=row, groups=size).ranking()
        return np.asarray(self.metric(ranking))


def is_per_class(metric: Metric, task: Task) -> bool:
    """Whether a metric, as `for_task` gives it, has a value for each class."""
    if task == "binary" or metric.average or metric.summary in ("rows", "matrix"):
        return False
    return not (metric.whole_task and task == "multiclass")


def with_risk(metric: Metric, schema: Schema, model: int) -> Metric:
    """Give net benefit the model's threshold, as a probability."""
    own = schema.models[model]
    if metric.summary != "counts" or own.kind is None or own.threshold is None:
        return metric
    return metric.given(risk=to_probabilities(np.atleast_1d(own.threshold), own.kind))


def measure(
    backend: Backend,
    model: int,
    metrics: Sequence[Metric],
    split: bool = False,
    *,
    variances: bool = True,
    by_row: bool = False,
) -> list[Statistic]:
    """A reading for each metric. `by_row` asks for influence values, where rows are at hand."""
    schema = backend.schema
    found: dict[int, Statistic] = {}
    views: dict[tuple[View, bool], list[int]] = {}
    counter = None
    if isinstance(backend, Remote):
        backend = backend.serving(model, metrics, split)
    for k, metric in enumerate(metrics):
        if metric.summary == "rows":
            found[k] = _read_mean(backend, model, metric, split, variances)
        elif metric.summary == "ranking":
            views.setdefault(view_for(schema, model, metric), []).append(k)
        else:
            counter = counter or CountStatistics(table_design(backend, split), model)
            found[k] = counter.reader_for(metric).read(with_risk(metric, schema, model), variances)
    for (view, each_class), members in views.items():
        own = [metrics[k] for k in members]
        if each_class:
            statistics = read_classes(backend, model, own, split, variances, by_row)
        else:
            by_row = by_row or view.pooling == "micro"
            statistics = read_view(backend, view, own, split, variances, by_row)[0]
        found.update(zip(members, statistics, strict=True))
    if isinstance(backend, Remote) and variances:
        # A row that enters several rankings, or one several times, counts once in a variance.
        joint = [
            k
            for (view, each_class), members in views.items()
            for k in members
            if (view.pooling == "micro" or (each_class and found[k].value.ndim == 1))
            and (metrics[k].influence and metrics[k].interval != "none")
        ]
        there = backend.row_variances([model], [metrics[k] for k in joint], split)
        for k, variance in zip(joint, there, strict=True):
            found[k].variance = variance
    return [found[k] for k in range(len(metrics))]


def table_design(backend: Backend, split: bool) -> SamplingDesign:
    if isinstance(backend, MemoryBackend):
        return backend.design(split, of_table=True)
    return SamplingDesign(backend.table, split)


def view_for(schema: Schema, model: int, metric: Metric) -> tuple[View, bool]:
    """The view that a ranking metric needs, and whether it needs it for each class."""
    view = View(model, probabilities=metric.probabilities and schema.models[model].converts_scores)
    if schema.task == "binary":
        return view, False
    if metric.average == "micro":
        return view._replace(pooling="micro"), False
    if "balanced" in metric.traits:
        return view._replace(pooling="balanced"), True
    if metric.whole_task and schema.task == "multiclass" and metric.average is None:
        return view._replace(pooling="top"), False
    return view, True


def _divisor(metric: Metric, mean: Mean) -> Array:
    """Wilson's interval takes the plain variance; the others take n / (n - 1) times it."""
    spread = mean.weight**2 - (metric.interval != "wilson") * mean.squares
    return np.asarray(np.maximum(spread, 0))


def mean_influence(design: SamplingDesign, model: int, metric: Metric, mean: Mean) -> Array:
    """Each row's influence on a mean, which may be of more rows than these."""
    values = fill(per_row(design.rows, model, metric), len(design.rows), np.float64)
    scale = ratio(1.0, np.sqrt(_divisor(metric, mean)))
    found = (values - design.spread(mean.value)) * design.spread(scale)
    return np.asarray(np.where(np.isnan(values), 0, found))


def _read_mean(
    backend: Backend, model: int, metric: Metric, split: bool, variances: bool
) -> Statistic:
    mean = backend.mean(model, metric, split)
    statistic = Statistic(mean.value)
    if not variances or metric.interval in ("bootstrap", "none"):
        return statistic
    statistic.variance, statistic.size = ratio(mean.second, _divisor(metric, mean)), mean.size
    if isinstance(backend, MemoryBackend):
        design = backend.design(split)

        def influence(_: int | None = None) -> Array:
            return mean_influence(design, model, metric, mean)

        statistic.influence, statistic.design, statistic.degrees_of_freedom = (
            influence,
            design,
            design.degrees_of_freedom,
        )
        if design.degrees_of_freedom is not None:
            statistic.variance = design.variance(influence())
    return statistic
