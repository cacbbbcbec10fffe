"""Read any list of metrics from a source, sharing the summaries that they have in common."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clfeval.base.arrays import Array, ratio
from clfeval.base.blockwise import extremes, fill
from clfeval.inference.count_readings import CountReader
from clfeval.inference.rank_readings import read_classes, read_view
from clfeval.inference.reading import Reading
from clfeval.inference.source import MemorySource, Remote, Source, View, per_row
from clfeval.inference.units import Units
from clfeval.inputs.dataset import Study, Task
from clfeval.inputs.numbers import Scores
from clfeval.inputs.score_kinds import to_probabilities
from clfeval.metrics.agreement import accuracy, hamming_loss
from clfeval.metrics.averages import without_credit
from clfeval.metrics.declaration import Metric
from clfeval.metrics.ranking import roc_auc_ovo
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
    if metric.formula is hamming_loss.formula and metric.average is None:
        return replace(metric, average="micro", interval="score")
    if metric.formula is accuracy.formula and metric.average is None:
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


def with_risk(metric: Metric, study: Study, model: int) -> Metric:
    """Give net benefit the model's threshold, as a probability."""
    own = study.models[model]
    if metric.summary != "counts" or own.kind is None or own.threshold is None:
        return metric
    return metric.given(risk=to_probabilities(np.atleast_1d(own.threshold), own.kind))


def measure(
    source: Source,
    model: int,
    metrics: Sequence[Metric],
    split: bool = False,
    *,
    variances: bool = True,
    by_row: bool = False,
) -> list[Reading]:
    """A reading for each metric. `by_row` asks for influence values, where rows are at hand."""
    study = source.study
    found: dict[int, Reading] = {}
    views: dict[tuple[View, bool], list[int]] = {}
    counter = None
    if isinstance(source, Remote):
        source = source.serving(model, metrics, split)
    for k, metric in enumerate(metrics):
        if metric.summary == "rows":
            found[k] = _read_mean(source, model, metric, split, variances)
        elif metric.summary == "ranking":
            views.setdefault(view_for(study, model, metric), []).append(k)
        else:
            counter = counter or CountReader(table_units(source, split), model)
            found[k] = counter.reader_for(metric).read(with_risk(metric, study, model), variances)
    for (view, each_class), members in views.items():
        own = [metrics[k] for k in members]
        if each_class:
            readings = read_classes(source, model, own, split, variances, by_row)
        else:
            by_row = by_row or view.pooling == "micro"
            readings = read_view(source, view, own, split, variances, by_row)[0]
        found.update(zip(members, readings, strict=True))
    if isinstance(source, Remote) and variances:
        # A row that enters several rankings, or one several times, counts once in a variance.
        joint = [
            k
            for (view, each_class), members in views.items()
            for k in members
            if (view.pooling == "micro" or (each_class and found[k].value.ndim == 1))
            and (metrics[k].influence and metrics[k].interval != "none")
        ]
        there = source.row_variances([model], [metrics[k] for k in joint], split)
        for k, variance in zip(joint, there, strict=True):
            found[k].variance = variance
    return [found[k] for k in range(len(metrics))]


def table_units(source: Source, split: bool) -> Units:
    if isinstance(source, MemorySource):
        return source.units(split, of_table=True)
    return Units(source.table, split)


def view_for(study: Study, model: int, metric: Metric) -> tuple[View, bool]:
    """The view that a ranking metric needs, and whether it needs it for each class."""
    view = View(model, probabilities=metric.probabilities and study.models[model].converts_scores)
    if study.task == "binary":
        return view, False
    if metric.average == "micro":
        return view._replace(pooling="micro"), False
    if metric.formula is roc_auc_ovo.formula:
        return view._replace(pooling="balanced"), True
    if metric.whole_task and study.task == "multiclass" and metric.average is None:
        return view._replace(pooling="top"), False
    return view, True


def _divisor(metric: Metric, mean: Mean) -> Array:
    """Wilson's interval takes the plain variance; the others take n / (n - 1) times it."""
    spread = mean.weight**2 - (metric.interval != "wilson") * mean.squares
    return np.asarray(np.maximum(spread, 0))


def mean_influence(units: Units, model: int, metric: Metric, mean: Mean) -> Array:
    """Each row's influence on a mean, which may be of more rows than these."""
    values = fill(per_row(units.rows, model, metric), len(units.rows), np.float64)
    scale = ratio(1.0, np.sqrt(_divisor(metric, mean)))
    found = (values - units.spread(mean.value)) * units.spread(scale)
    return np.asarray(np.where(np.isnan(values), 0, found))


def _read_mean(source: Source, model: int, metric: Metric, split: bool, variances: bool) -> Reading:
    mean = source.mean(model, metric, split)
    reading = Reading(mean.value)
    if not variances or metric.interval in ("bootstrap", "none"):
        return reading
    reading.variance, reading.size = ratio(mean.second, _divisor(metric, mean)), mean.size
    if isinstance(source, MemorySource):
        units = source.units(split)

        def influence(_: int | None = None) -> Array:
            return mean_influence(units, model, metric, mean)

        reading.influence, reading.units, reading.freedom = influence, units, units.freedom
        if units.freedom is not None:
            reading.variance = units.variance(influence())
    return reading
