"""Label metrics and their variances, from the table of truth against predictions."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, cached, ratio, ratio_or_zero
from clfeval.core.blockwise import totals
from clfeval.core.errors import InputError
from clfeval.inference.derivatives import Nudged, differentiable, gradient
from clfeval.inference.design import SamplingDesign
from clfeval.inference.intervals import Estimates, closed_form
from clfeval.inference.statistic import Detail, Statistic
from clfeval.metrics.averages import class_average
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import ClassCounts, Counts, count_classes, count_labels, outcome_codes

MOST_MATRIX_CELLS = 100_000_000
# Four tables, each of one row in one cell.
_ONE_ROW = Counts(*np.eye(4))


class TableVariance(NamedTuple):
    """`slopes` has the derivatives by the four cells. The others are as in a Statistic."""

    variance: Array
    size: Array
    centre: Array | None
    slopes: Array


def table_variance(
    metric: Metric,
    counts: Counts,
    squares: Array,
    variance_of: Callable[[Array], Array] | None = None,
) -> TableVariance:
    """Of a metric of two-by-two tables, whose cells hold the squared weights `squares`.

    `variance_of` turns slopes into a variance, where the rows are not independent.
    """
    cells = np.stack(list(counts))

    def formula(table: Counts) -> Floats:
        if metric.interval != "total":
            return metric(table)
        # The number of rows is given; only a count's share of them varies.
        return ratio(metric(table), table.total) * counts.total

    def variance(slopes: Array) -> Array:
        return variance_of(slopes) if variance_of else np.asarray((slopes**2 * squares).sum(axis=0))

    def rows_in(chosen: Array | list[int]) -> Array:
        return np.asarray(ratio_or_zero(cells[chosen].sum(0) ** 2, squares[chosen].sum(0)))

    # The effective rows in the metric's denominator, or else in the smaller class.
    counted = np.isfinite(metric(_ONE_ROW[:, None])).any(axis=-1)
    size = rows_in(counted) if counted.any() else np.minimum(rows_in([0, 2]), rows_in([1, 3]))
    slopes = gradient(formula, counts)
    if metric.interval in ("wilson", "total") or cells.all():
        return TableVariance(variance(slopes), size, None, slopes)
    # An empty cell is not known to be impossible: give it one row of its class.
    class_weight = np.stack([counts.positives, counts.negatives] * 2)
    added = (cells == 0) * ratio_or_zero(squares + squares[[2, 3, 0, 1]], class_weight)
    filled = Counts(*(cells + added))
    near = gradient(formula, filled)
    widened = variance(near) + ((near * added) ** 2).sum(axis=0)
    return TableVariance(widened, size, metric(filled), slopes)


def table_intervals(
    metric: Metric,
    counts: Counts,
    squares: Array,
    confidence: float | None,
    clusters: tuple[Callable[[Array], Array], Array] | None = None,
) -> Estimates:
    """A metric at several thresholds. `clusters` has `variance_of` and the degrees of freedom."""
    statistic = Statistic(metric(counts), total=counts.total)
    if confidence is None:
        return Estimates.bare(statistic.value)
    variance_of, statistic.degrees_of_freedom = clusters or (None, None)
    table = table_variance(metric, counts, squares, variance_of)
    statistic.variance, statistic.size, statistic.centre, _ = table
    return closed_form(metric, statistic, confidence)


class CountStatistics:
    """One model's label metrics. A binary task is treated as multilabel with one label."""

    def __init__(self, design: SamplingDesign, model: int) -> None:
        self.design, self.rows, self.task = design, design.rows, design.rows.schema.task
        predicted = self.rows.predicted[model]
        # Prevalence and support need no predictions.
        self.predicted = self.rows.truth if predicted is None else predicted

    def for_metric(self, metric: Metric) -> "CountStatistics":
        """Averages over a binary task's two classes treat it as multi-class."""
        if self.task != "binary" or metric.average is None:
            return self
        codes = replace(
            self.rows,
            schema=replace(self.rows.schema, task="multiclass"),
            truth=self.rows.truth.view(np.int8),
            predicted=[self.predicted.view(np.int8)],
        )
        return CountStatistics(SamplingDesign(codes, self.design.grouping), 0)

    def _count(self, weight: Array | None) -> ClassCounts:
        truth, predicted, groups = (
            self.rows.truth,
            self.predicted,
            (self.design.group, self.design.groups),
        )
        if self.task == "multiclass":
            tallies = count_classes(
                truth, predicted, len(self.rows.schema.classes), weight, *groups
            )
        else:
            shape = (len(truth), -1)
            tallies = count_labels(truth.reshape(shape), predicted.reshape(shape), weight, *groups)
        return tallies if self.design.group is not None else tallies[..., None, :]

    @cached
    def counts(self) -> ClassCounts:
        """Of shape (segments, classes)."""
        return self._count(self.rows.weight)

    @cached
    def squares(self) -> Array:
        """The squared weights in each cell, of shape (4, segments, classes)."""
        tallies = self.counts if self.rows.squares is None else self._count(self.rows.squares)
        return np.stack(list(tallies))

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
        tallies = totals(cell, len(cell), design.groups * classes**2, self.rows.weight)
        return tallies.reshape(*tallies.shape[:-1], design.groups, classes, classes)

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
    def measure(self, metric: Metric, detail: Detail) -> Statistic:
        if metric.summary == "matrix":
            return Statistic(metric(self.matrix()))
        statistic = Statistic(self.values(metric, self.counts), design=self.design)
        if self.task == "multiclass" and not self.is_pooled(metric):
            statistic.absent = self.counts.positives + self.counts.fp == 0
        if detail >= Detail.VARIANCE and metric.interval not in ("bootstrap", "none"):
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
        statistic.variance = self.design.variance(influence)
        statistic.attach(self.design, lambda _: influence)
        statistic.size = ratio_or_zero(self.counts.total**2, self.squares.sum(axis=0))[..., 0]

    def _each(self, metric: Metric, statistic: Statistic) -> None:
        def between_clusters(slopes: Array) -> Array:
            variance = np.einsum("ask,kabs,bsk->sk", slopes, self._covariance, slopes)
            return np.asarray(np.maximum(variance, 0))

        clustered = self.design.degrees_of_freedom is not None
        counts = self.counts.apart()
        table = table_variance(
            metric, counts, self.squares, between_clusters if clustered else None
        )
        statistic.attach(self.design, lambda class_: self._of_class(table.slopes, class_ or 0))
        statistic.total, statistic.size = self._shaped(counts.total), self._shaped(table.size)
        statistic.variance = self._shaped(table.variance)
        statistic.centre = None if table.centre is None else self._shaped(table.centre)

    @cached
    def _covariance(self) -> Array:
        """The clusters' cross-products of the four cells, which serve every metric."""
        tallies = []
        for class_ in range(self.counts.tp.shape[-1]):
            outcomes = self._outcomes(class_)
            cells = [self.design.unit_totals(1.0 * (outcomes == cell)) for cell in range(4)]
            tallies.append([[self.design.between(a, b) for a in cells] for b in cells])
        return np.array(tallies)
