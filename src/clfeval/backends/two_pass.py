"""Every class against the rest in two passes, with no shuffle.

The first gathers each row's score for its own class. The second counts, for each class, the
negatives between its positives. A run of negatives then counts as one score, which changes
no metric that depends only on how positives and negatives alternate.
"""

from collections.abc import Collection
from operator import add
from typing import Any

import numpy as np

from clfeval.backends.entries import ScoreGrid, ViewWeights
from clfeval.backends.partitions import Partitions
from clfeval.backends.rankings import LocalRanking
from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.schema import Schema
from clfeval.core.scores import Scores
from clfeval.inference.views import View
from clfeval.metrics.losses import own_score
from clfeval.summaries.mean import Rows
from clfeval.summaries.score_tables import map_columns


class ClassRankings:
    """One model's rankings of a multi-class task."""

    def __init__(
        self, rows: Partitions, schema: Schema, model: int, view_weights: ViewWeights
    ) -> None:
        self.rows, self.model, self.view_weights, self.groups = (
            rows,
            model,
            view_weights,
            view_weights.grouping.size,
        )

        def positives(_: int, partition: Dataset) -> list[tuple[Array, ...]]:
            scores, group = (
                own_score(Rows(partition.truth, _table(partition, model))),
                view_weights.group(partition),
            )
            return [(partition.truth, scores, *(() if group is None else (group,)))]

        truth, *marks = map(np.concatenate, zip(*rows.fold(positives, add) or (), strict=True))
        ends = np.bincount(truth, minlength=len(schema.classes)).cumsum()
        self.grids = [
            ScoreGrid(
                marks[0][class_rows],
                marks[1][class_rows] if view_weights.grouping.splits else None,
                schema.models[model].lower,
            )
            for class_rows in np.split(truth.argsort(kind="stable"), ends[:-1])
        ]
        self.starts = np.cumsum([0, *(grid.slot_count(self.groups) for grid in self.grids)])
        # By a view's pooling: the weight in each slot, and then any squared weight.
        self._tallies: dict[Any, Array] = {}

    def count(self, poolings: Collection[Any]) -> None:
        """The second pass, for plain views (None), balanced ones or both."""
        new = [
            pooling
            for pooling in (None, "balanced")
            if pooling in poolings and pooling not in self._tallies
        ]
        model, view_weights, grids, starts = self.model, self.view_weights, self.grids, self.starts

        def tally(_: int, rows: Dataset) -> list[Array]:
            weighed = [view_weights.balanced(rows) if pooling else rows for pooling in new]
            weights = [
                [weighing.weight, weighing.squares][: 1 + (weighing.squares is not None)]
                for weighing in weighed
            ]
            tallies = [np.empty((len(weight_columns), starts[-1])) for weight_columns in weights]

            def count_class(class_: int, column: Scores) -> None:
                slots = grids[class_].slots(
                    column.values, rows.truth == class_, view_weights.group(rows)
                )
                start, stop = starts[class_ : class_ + 2]
                for table, weight_columns in zip(tallies, weights, strict=True):
                    table[:, start:stop] = [
                        np.bincount(slots, weight, stop - start) for weight in weight_columns
                    ]

            map_columns(count_class, _table(rows, model))
            return tallies

        if new:
            tallies = self.rows.fold(tally, lambda ones, others: list(map(add, ones, others)))
            self._tallies.update(zip(new, tallies or (), strict=True))

    def held(self, view: View) -> LocalRanking:
        assert view.class_ is not None
        grid, (start, stop) = self.grids[view.class_], self.starts[view.class_ : view.class_ + 2]
        tallies = self._tallies[view.pooling][:, start:stop]
        slots = np.flatnonzero(tallies[0])
        squares = tallies[1, slots] if len(tallies) > 1 else None
        entries = grid.entries(slots, tallies[0, slots], squares, self.groups)
        return LocalRanking(entries.sort(self.groups, lower=True, keep_order=True), grid, slots)


def _table(rows: Dataset, model: int) -> Array:
    scores = rows.scores[model]
    assert scores is not None
    return scores.values
