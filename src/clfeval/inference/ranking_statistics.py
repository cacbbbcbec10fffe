"""Ranking metrics and their variances, for one view."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, dot, ratio
from clfeval.core.schema import Grouping
from clfeval.inference.backend import Backend, LocalBackend
from clfeval.inference.statistic import Detail, Statistic
from clfeval.inference.views import View
from clfeval.metrics.declaration import Influence, Metric
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import SortedRows


def small_sample_factors(ranking: Ranking) -> tuple[Floats, Floats]:
    """DeLong's n / (n - 1) for each class; 1 for a class that cannot have a variance."""
    positives, negatives = (np.where(size > 1.001, size, np.inf) for size in ranking.sizes)
    return 1 + 1 / (positives - 1), 1 + 1 / (negatives - 1)


def independent_variances(ranking: Ranking, influences: Sequence[Influence]) -> Array:
    """The variance of each metric, on the last axis, in one pass."""

    def tally(block: RankBlock) -> Array:
        squares, sums = (block.cells.pos_squares, block.cells.neg_squares), []
        for influence in influences:
            sums += [
                dot(w * slope, slope) for w, slope in zip(squares, influence(block), strict=True)
            ]
        return np.stack(sums, axis=-1)

    sums = ranking.add_up(ranking.map(tally))
    for_pos, for_neg = small_sample_factors(ranking)
    return np.asarray(sums[..., ::2] * for_pos[..., None] + sums[..., 1::2] * for_neg[..., None])


def scaled_influence(ranking: Ranking, influence: Influence) -> Influence:
    """Influence values whose squares add up to the variance, small-sample factors included."""
    for_pos, for_neg = (np.sqrt(factor) for factor in small_sample_factors(ranking))

    def scaled(block: RankBlock) -> tuple[Array, Array]:
        of_pos, of_neg = influence(block)
        return of_pos * block.pick(for_pos), of_neg * block.pick(for_neg)

    return scaled


def row_influence(rows: SortedRows, ranking: Ranking, influence: Influence) -> Array:
    """Each row's influence value, in the rows' own order."""
    order = rows.order
    assert order is not None
    values, scaled = np.empty(len(order)), scaled_influence(ranking, influence)

    def scatter(block: RankBlock) -> None:
        layout = rows.layout(block.offset.number)
        values[order[layout.span.rows]] = layout.to_rows(*scaled(block))

    ranking.map(scatter)
    return values


class ViewStatistics(NamedTuple):
    """A statistic for each metric, and the weight of the view's positives in each segment."""

    statistics: list[Statistic]
    positives: Array


def view_statistics(
    backend: Backend, view: View, metrics: Sequence[Metric], grouping: Grouping, detail: Detail
) -> ViewStatistics:
    """Metrics that share one ranking, and one pass over it for their variances."""
    clustered = backend.schema.clusters is not None
    # A row enters a micro-averaged ranking once for each class, so its cells are not independent.
    dependent = clustered or (view.pooling == "micro" and detail >= Detail.VARIANCE)
    rows = None
    if backend.local is not None and (dependent or detail is Detail.INFLUENCE):
        rows = _RankedRows(backend.local, view, grouping)
    ranking = backend.ranking(view, grouping) if rows is None else rows.ranking

    def by_segment(values: Floats) -> Array:
        array = np.asarray(values, np.float64)
        return array if grouping.splits else array[..., None]

    def needs_variance(metric: Metric) -> bool:
        if metric.interval == "none":  # A test has no interval, but must allow for clusters.
            return clustered and rows is not None
        return detail >= Detail.VARIANCE

    statistics = [Statistic(by_segment(metric(ranking))) for metric in metrics]
    influences = {
        position: metric.influence(ranking, **metric.settings)
        for position, metric in enumerate(metrics)
        if metric.influence is not None and needs_variance(metric)
    }
    variances = independent_variances(ranking, list(influences.values())) if influences else None
    for column, (position, influence) in enumerate(influences.items()):
        assert variances is not None
        metric, statistic, effective = metrics[position], statistics[position], ranking
        statistic.variance = independent = by_segment(variances[..., column])
        if rows is not None:
            rows.attach(statistic, influence)
        if rows is not None and dependent:
            statistic.variance = rows.design.variance(rows.influence(influence))
        if clustered:
            design_effect = np.fmax(ratio(statistic.variance, independent), 1)
            effective = ranking.clustered(design_effect if grouping.splits else design_effect[0])
        if metric.interval == "none":
            statistic.value, statistic.variance = by_segment(metric(effective)), None
        if metric.bias is not None:
            statistic.bias = by_segment(metric.bias(effective, **metric.settings))
        sizes = ranking.sizes
        statistic.size = by_segment(sum(sizes) if metric.probabilities else np.minimum(*sizes))
    return ViewStatistics(statistics, by_segment(ranking.positives))


class _RankedRows:
    """A view's ranking, and the way from its cells back to the rows."""

    def __init__(self, backend: LocalBackend, view: View, grouping: Grouping) -> None:
        self.sorted_rows, self.ranking = backend.sorted_rows(view, grouping)
        self.design, self.view = backend.design(grouping), view

    def influence(self, of_cells: Influence) -> Array:
        values = row_influence(self.sorted_rows, self.ranking, of_cells)
        if self.view.pooling == "micro":
            return np.asarray(values.reshape(len(self.design.rows), -1).sum(axis=1))
        return values

    def attach(self, statistic: Statistic, of_cells: Influence) -> None:
        statistic.attach(self.design, lambda _: self.influence(of_cells))
