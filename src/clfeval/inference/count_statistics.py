"""Label metrics and their variances, from the table of truth against predictions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from clfeval.core.arrays import Array, Floats, cached, ratio, ratio_or_zero
from clfeval.core.blockwise import totals
from clfeval.core.errors import InputError
from clfeval.inference.derivatives import Nudged, differentiable, gradient
from clfeval.inference.design import SamplingDesign
from clfeval.inference.statistic import Statistic
from clfeval.metrics.averages import class_average
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import ClassCounts, Counts, count_classes, count_labels, outcome_codes

MOST_MATRIX_CELLS = 100_000_000
# Four tables, each of one row in one cell.
_ONE_ROW = Counts(*np.eye(4))


class CountStatistics:
    """One model's label metrics. A binary task is treated as multilabel with one label."""

    def __init__(self, design: SamplingDesign, model: int) -> None:
        self.design, self.rows, self.task = design, design.rows, design.rows.schema.task
        predicted = self.rows.predicted[model]
        # Prevalence and support need no predictions.
        self.predicted = self.rows.truth if predicted is None else predicted

    def reader_for(self, metric: Metric) -> "CountStatistics":
        """Averages over a binary task's two classes treat it as multi-class."""
        if self.task != "binary" or metric.average is None:
            return self
        codes = replace(
            self.rows,
            schema=replace(self.rows.schema, task="multiclass"),
            truth=self.rows.truth.view(np.int8),
            predicted=[self.predicted.view(np.int8)],
        )
        return CountStatistics(SamplingDesign(codes, self.design.group is not None), 0)

    def _count(self, weight: Array | None) -> ClassCounts:
        truth, predicted, groups = (
            self.rows.truth,
            self.predicted,
            (self.design.group, self.design.groups),
        )
        if self.task == "multiclass":
            found = count_classes(truth, predicted, len(self.rows.schema.classes), weight, *groups)
        else:
            shape = (len(truth), -1)
            found = count_labels(truth.reshape(shape), predicted.reshape(shape), weight, *groups)
        return found if self.design.group is not None else found[..., None, :]

    @cached
    def counts(self) -> ClassCounts:
        """Of shape (segments, classes)."""
        return self._count(self.rows.weight)

    @cached
    def squares(self) -> Array:
        """The squared weights in each cell, of shape (4, segments, classes)."""
        found = self.counts if self.rows.squares is None else self._count(self.rows.squares)
        return np.stack(list(found))

    def matrix(self) -> Array:
        """The full confusion matrix of each segment."""
        classes, design = len(self.rows.schema.classes), self.design
        if design.groups * classes**2 > MOST_MATRIX_CELLS:
            raise InputError(
                f"The full confusion matrix of {classes:,} classes would pass the limit of "
                f"{MOST_MATRIX_CELLS:,} cells. Use the per-class metrics or ev.confused_pairs()"
            )
        start = 0 if design.group is None else design.group * np.int64(classes)
        cell = (start + self.rows.truth) * np.int64(classes) + self.predicted
        found = totals(cell, len(cell), design.groups * classes**2, self.rows.weight)
        return found.reshape(*found.shape[:-1], design.groups, classes, classes)

    def is_pooled(self, metric: Metric) -> bool:
        """Whether the metric has one value for all the classes of a task that has several."""
        return metric.average is not None or (metric.whole_task and self.task == "multiclass")

    def formula(self, metric: Metric) -> Callable[[Any], Floats]:
        """The metric as a function of `ClassCounts` if pooled, and otherwise of `Counts`."""

        def for_each(counts: Counts) -> Floats:
            value = metric(counts)
            if self.task != "multiclass" or metric.interval == "total":
                return value
            return np.where(counts.positives + counts.fp == 0, np.nan, value)

        if metric.average is not None:
            return lambda counts: class_average(counts, metric)
        return metric if self.is_pooled(metric) else for_each

    def values(self, metric: Metric, counts: ClassCounts) -> Array:
        if self.is_pooled(metric):
            return np.asarray(self.formula(metric)(counts))
        return self._shaped(np.asarray(self.formula(metric)(counts.apart()), np.float64))

    def _shaped(self, per_class: Array) -> Array:
        return per_class[..., 0] if self.task == "binary" else per_class

    # A user's own formula may divide by zero.
    @np.errstate(divide="ignore", invalid="ignore")
    def read(self, metric: Metric, variances: bool) -> Statistic:
        if metric.summary == "matrix":
            return Statistic(metric.given(ratings=self.rows.schema.ratings)(self.matrix()))
        statistic = Statistic(self.values(metric, self.counts), design=self.design)
        if self.task == "multiclass" and not self.is_pooled(metric):
            statistic.absent = self.counts.positives + self.counts.fp == 0
        if variances and metric.interval not in ("bootstrap", "none"):
            statistic.degrees_of_freedom = self.design.degrees_of_freedom
            add_variance = self._pooled if self.is_pooled(metric) else self._each
            add_variance(differentiable(metric), statistic)
        return statistic

    def _outcomes(self, class_: int) -> Array:
        column = self.rows.column
        return outcome_codes(column(self.rows.truth, class_), column(self.predicted, class_))

    def _of_class(self, slopes: Array, class_: int) -> Array:
        group = self.design.group
        return np.asarray(slopes[self._outcomes(class_), 0 if group is None else group, class_])

    def _pooled(self, metric: Metric, statistic: Statistic) -> None:
        slopes = gradient(self.formula(metric), self.counts, Nudged)
        if self.task == "multiclass":
            # A row is a true negative of every class but its true and its predicted one.
            group = 0 if self.design.group is None else self.design.group
            truth, predicted = self.rows.truth, self.predicted
            tp, fp, fn = slopes[:3] - slopes[3]
            wrong = fn[group, truth] + fp[group, predicted]
            influence = np.where(truth == predicted, tp[group, truth], wrong)
            influence += self.design.spread(slopes[3].sum(axis=-1))
        else:
            influence = sum(self._of_class(slopes, k) for k in range(slopes.shape[-1]))
        statistic.variance, statistic.influence = (
            self.design.variance(influence),
            lambda _: influence,
        )
        statistic.size = ratio_or_zero(self.counts.total**2, self.squares.sum(axis=0))[..., 0]

    def _each(self, metric: Metric, statistic: Statistic) -> None:
        counts = self.counts.apart()

        def formula(table: Counts) -> Floats:
            if metric.interval != "total":
                return metric(table)
            # The number of rows is given; only a count's share of them varies.
            return ratio(metric(table), table.total) * counts.total

        statistic.total = self._shaped(counts.total)
        slopes = gradient(formula, counts)
        statistic.influence = lambda class_: self._of_class(slopes, class_ or 0)
        statistic.size = self._shaped(self._size(metric))
        if metric.interval in ("wilson", "total") or self._cells.all():
            statistic.variance = self._shaped(self._variance(slopes))
            return
        # An empty cell is not known to be impossible: give it one row of its class.
        mass = np.stack([counts.positives, counts.negatives] * 2)
        added = (self._cells == 0) * ratio_or_zero(self.squares + self.squares[[2, 3, 0, 1]], mass)
        filled = Counts(*(self._cells + added))
        near = gradient(formula, filled)
        statistic.variance = self._shaped(self._variance(near) + ((near * added) ** 2).sum(axis=0))
        statistic.centre = self._shaped(metric(filled))

    @cached
    def _cells(self) -> Array:
        return np.stack(list(self.counts))

    def _size(self, metric: Metric) -> Array:
        """The effective rows in the metric's denominator, or else in the smaller class."""

        def among(cells: Any) -> Floats:
            return ratio_or_zero(self._cells[cells].sum(0) ** 2, self.squares[cells].sum(0))

        counted = np.isfinite(metric(_ONE_ROW[:, None])).all(axis=-1)
        return np.asarray(
            among(counted) if counted.any() else np.minimum(among([0, 2]), among([1, 3]))
        )

    def _variance(self, slopes: Array) -> Array:
        if self.design.degrees_of_freedom is None:
            return np.asarray((slopes**2 * self.squares).sum(axis=0))
        return np.asarray(
            np.maximum(np.einsum("ask,kabs,bsk->sk", slopes, self._covariance, slopes), 0)
        )

    @cached
    def _covariance(self) -> Array:
        """The clusters' cross-products of the four cells, which serve every metric."""
        found = []
        for class_ in range(self._cells.shape[-1]):
            outcomes = self._outcomes(class_)
            cells = [self.design.unit_totals(1.0 * (outcomes == cell)) for cell in range(4)]
            found.append([[self.design.between(a, b) for a in cells] for b in cells])
        return np.array(found)
