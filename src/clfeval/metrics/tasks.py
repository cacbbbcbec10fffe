"""What a metric becomes in a multi-class or a multilabel task."""

from dataclasses import replace

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import extremes
from clfeval.core.schema import Schema, Task
from clfeval.core.scores import Scores
from clfeval.metrics.averages import without_credit
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import count_rows
from clfeval.summaries.mean import Rows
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
    """Whether a metric has a value for each class."""
    if task == "binary" or metric.average or metric.summary in ("rows", "matrix"):
        return False
    if task == "multilabel":
        return "pools_labels" not in metric.traits and "rows_right" not in metric.traits
    return not metric.whole_task


def with_data_settings(metric: Metric, schema: Schema, model: int) -> Metric:
    """With the settings that the data gives: net benefit's risk, and the classes' ratings."""
    if metric.summary == "matrix":
        return metric.given(ratings=schema.ratings)
    if metric.summary == "counts" and "risk" in metric.parameters:
        return metric.given(risk=schema.models[model].risk())
    return metric
