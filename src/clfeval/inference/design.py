"""The independent units of a sample, and variances from influence values.

A row's influence value is the metric's derivative by that row's weight. Weights, counts,
clusters and pairing all come down to summing those within units and squaring.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from clfeval.core.arrays import Array, Floats, cached, dot, ratio
from clfeval.core.blockwise import fill, totals
from clfeval.core.dataset import Dataset
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.core.threads import BLOCK


class SamplingDesign:
    """Rows, or clusters of them, within each segment of a grouping. Results are per segment."""

    def __init__(self, rows: Dataset, grouping: Grouping = ALL_ROWS) -> None:
        self.rows, self.grouping = rows, grouping
        self.group, self.groups = rows.codes(grouping), grouping.size

    def add_up(self, values: Array) -> Array:
        """The sum of a per-row value."""
        if self.group is None:
            return np.array([values.sum()])
        return totals(self.group, len(values), self.groups, values)

    def spread(self, values: Array) -> Floats:
        """For each row, its segment's value."""
        return values[0] if self.group is None else values[self.group]

    def weighted(self, values: Array) -> Array:
        return values if self.rows.weight is None else values * self.rows.weight

    @cached
    def clusters(self) -> tuple[Array, Array]:
        """Each row's unit, and each unit's segment. A cluster is a unit in each of its segments."""
        cluster = self.rows.cluster
        assert cluster is not None
        width = int(cluster.max()) + 1
        codes = cluster if self.group is None else self.group * np.int64(width) + cluster
        distinct, unit = _distinct(codes, width * self.groups)
        return unit, distinct // width

    @cached
    def degrees_of_freedom(self) -> Array | None:
        """Degrees of freedom: one less than the clusters. None for independent rows."""
        if self.rows.cluster is None:
            return None
        return np.bincount(self.clusters[1], minlength=self.groups) - 1.0

    def unit_totals(self, influence: Array) -> Array:
        unit, group = self.clusters
        return totals(unit, len(unit), len(group), self.weighted(influence))

    def between(self, left: Array, right: Array) -> Array:
        """The covariance of two estimates, from their `unit_totals`."""
        assert self.degrees_of_freedom is not None
        products = np.bincount(self.clusters[1], left * right, self.groups)
        return np.asarray(products * ratio(self.degrees_of_freedom + 1, self.degrees_of_freedom))

    def squared(self, influence: Array) -> Array:
        """Each row's share of the variance, were the rows independent."""
        squares = self.rows.weight if self.rows.squares is None else self.rows.squares
        return np.asarray(influence * (influence if squares is None else influence * squares))

    def variance(self, influence: Array) -> Array:
        if self.degrees_of_freedom is not None:
            by_unit = self.unit_totals(influence)
            return self.between(by_unit, by_unit)
        if self.group is None and self.rows.weight is None:
            return np.array([dot(influence, influence)])
        return self.add_up(self.squared(influence))


def _distinct(codes: Array, size: int) -> tuple[Array, Array]:
    """The codes below `size` that occur, and each row's position among them."""
    if size > max(BLOCK, 4 * len(codes)):
        return np.unique(codes, return_inverse=True)
    present = totals(codes, len(codes), size) > 0
    return np.flatnonzero(present), (present.cumsum() - 1)[codes]


def label_table(rows: Dataset) -> Dataset:
    """Pool the rows that agree in truth, predictions, segment and cluster, if that gains much."""
    bare = rows.without_scores()
    classes = len(rows.schema.classes)
    columns = [(rows.truth, classes), *((labels, classes) for labels in rows.predicted)]
    columns += zip(rows.groups, (grouping.size for grouping in rows.schema.groupings), strict=True)
    columns.append((rows.cluster, rows.schema.clusters or 0))
    present = [(codes, size) for codes, size in columns if codes is not None]
    sizes = [size for _, size in present]
    cells = math.prod(sizes)
    if rows.schema.task == "multilabel" or cells > max(BLOCK, len(rows)):
        return bare

    def cell(at: slice) -> Array:
        code: Array = present[0][0][at].astype(np.int32 if cells < 2**31 else np.int64)
        for codes, size in present[1:]:
            code *= size
            code += codes[at]
        return code

    code = cell if rows.weight is None else fill(cell, len(rows), np.int64)

    def pool(values: Array | None) -> Array:
        return totals(code, len(rows), cells, values).astype(np.float64)

    weight = pool(rows.weight)
    used = np.flatnonzero(weight)
    cell_codes = iter(np.unravel_index(used, sizes))
    pooled: list[Any] = [
        None if codes is None else next(cell_codes).astype(codes.dtype) for codes, _ in columns
    ]
    models = len(rows.predicted)
    return replace(
        bare,
        truth=pooled[0],
        predicted=pooled[1 : 1 + models],
        groups=pooled[1 + models : -1],
        cluster=pooled[-1],
        weight=weight[used],
        squares=None if rows.squares is None else pool(rows.squares)[used],
        count=(weight if rows.squares is None else pool(rows.count))[used],
    )
