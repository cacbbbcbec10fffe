"""Bring each row its influence values, from the rankings that it is part of.

A ranking on the driver sends a table of them to every partition. A ranking in ranges is asked:
each partition sends its entries once more, and gets their values back.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from clfeval.backends.entries import ScoreGrid, ViewWeights, pool
from clfeval.backends.partitions import Partitions, Record, by_sender
from clfeval.backends.ranges import RangeBlocks, Route
from clfeval.backends.rankings import LocalRanking
from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.inference.ranking_statistics import row_influence, scaled_influence
from clfeval.inference.views import View, two_class_problem
from clfeval.metrics.declaration import Influence, Metric
from clfeval.summaries.rank_block import BlockOffset, RankBlock
from clfeval.summaries.ranking import Ranking

T = TypeVar("T")

# Given a view and the `base_key` of a metric, the influence value of each of a partition's rows.
RowInfluence: TypeAlias = Callable[[View, Hashable], Array]
_ROWS = -1


class _InfluenceTable(NamedTuple):
    grid: ScoreGrid
    slopes: dict[Hashable, Array]


class _Asked(NamedTuple):
    route: Route
    starts: dict[int, int]
    offsets: list[BlockOffset]
    influences: dict[Hashable, Influence]

    def answer(self, key: int, messages: list[Record]) -> Iterator[Record]:
        rows = self.route.receive(messages, keep_order=True)
        assert rows.order is not None
        by_row = np.empty((len(self.influences), len(rows.order)))
        for number, span in enumerate(rows.spans):
            block = RankBlock(rows.cells(number), self.offsets[self.starts[key] + number])
            layout = rows.layout(number)
            for row_values, influence in zip(by_row, self.influences.values(), strict=True):
                row_values[rows.order[span.rows]] = layout.to_rows(*influence(block))
        start = 0
        for sender, entries in by_sender(messages):
            yield sender, by_row[:, start : start + entries.size].copy()
            start += entries.size


class InfluenceExchange:
    """Gathers the views and metrics whose influence values one job will need."""

    def __init__(self, view_weights: ViewWeights, groups: int) -> None:
        self.view_weights, self.groups = view_weights, groups
        self.tables: dict[View, _InfluenceTable] = {}
        self.asked: dict[View, _Asked] = {}

    def need(
        self,
        view: View,
        ranking: Ranking,
        held: LocalRanking | None,
        metrics: Mapping[Hashable, Metric],
    ) -> None:
        influences = {
            key: metric.influence(ranking, **metric.settings)
            for key, metric in metrics.items()
            if metric.influence
        }
        if held is None:
            pieces = ranking.store
            assert isinstance(pieces, RangeBlocks)
            scaled = {
                key: scaled_influence(ranking, influence) for key, influence in influences.items()
            }
            self.asked[view] = _Asked(pieces.route, pieces.starts, ranking.offsets, scaled)
            return
        self.tables[view] = table = _InfluenceTable(held.grid, {})
        for key, influence in influences.items():
            table.slopes[key] = np.zeros(held.grid.slot_count(self.groups))
            table.slopes[key][held.slots] = row_influence(held.rows, ranking, influence)

    def fold(
        self,
        rows: Partitions,
        work: Callable[[Dataset, RowInfluence], T],
        combine: Callable[[T, T], T],
    ) -> T | None:
        """`work` on each partition's rows and their influence values."""
        view_weights, tables, asked = self.view_weights, self.tables, list(self.asked.values())
        routes = {
            question.route.view: (question.route, list(question.influences)) for question in asked
        }
        if not asked:
            return rows.fold(
                lambda _, partition: work(
                    partition, _Reader(partition, view_weights, tables, {}, {})
                ),
                combine,
            )
        width = max(route.ranges for route, _ in routes.values())

        def ask(sender: int, partition: Dataset) -> Iterator[Record]:
            for number, (route, _) in enumerate(routes.values()):
                yield from (
                    (number * width + key, sent) for key, sent in route.send(sender, partition)
                )

        def answer(key: int, messages: list[Record]) -> Iterator[Record]:
            for sender, slopes in asked[key // width].answer(key % width, messages):
                yield sender, (key, slopes)

        def finish(_: int, messages: list[Record]) -> T:
            (_, partition), *answers = by_sender(messages)
            by_view: dict[View, list[Array]] = {view: [] for view in routes}
            lists = list(by_view.values())
            for key, slopes in answers:
                lists[key // width].append(slopes)
            return work(partition, _Reader(partition, view_weights, tables, routes, by_view))

        answers = rows.map(ask).shuffle(width * len(asked)).map(answer)
        themselves = rows.map(lambda number, partition: [(number, (_ROWS, partition))])
        return answers.shuffle(also=themselves).fold(finish, combine)


class _Reader:
    """A partition's `RowInfluence`. It keeps the views of the class last asked for."""

    def __init__(
        self,
        rows: Dataset,
        view_weights: ViewWeights,
        tables: Mapping[View, _InfluenceTable],
        routes: Mapping[View, tuple[Route, list[Hashable]]],
        answers: Mapping[View, list[Array]],
    ) -> None:
        self.rows, self.view_weights = rows, view_weights
        self.tables, self.routes, self.answers = tables, routes, answers
        self._class: int | None = None
        self._known: dict[Any, Any] = {}

    def __call__(self, view: View, key: Hashable) -> Array:
        if view.class_ != self._class:
            self._class, self._known = view.class_, {}
        if view in self.tables:
            grid, slopes = self.tables[view]
            if id(grid) not in self._known:
                self._known[id(grid)] = self._slots(view, grid)
            influences = slopes[key].take(self._known[id(grid)])
        else:
            if view not in self._known:
                self._known[view] = self._answered(view)
            influences = self._known[view][self.routes[view][1].index(key)]
        pooled = view.pooling == "micro"
        return np.asarray(
            influences.reshape(len(self.rows), -1).sum(axis=1) if pooled else influences
        )

    def _slots(self, view: View, grid: ScoreGrid) -> Array:
        plain = view._replace(pooling=None) if view.pooling == "balanced" else view
        scores, positive, repeats, _ = two_class_problem(self.rows, plain)
        group = self.view_weights.group(self.rows)
        return grid.slots(scores.values, positive, None if group is None else group.repeat(repeats))

    def _answered(self, view: View) -> Array:
        rows = self.view_weights.sort(self.rows, view, keep_order=True)
        entries, lengths = pool(rows)
        answers = np.concatenate(self.answers[view], axis=1)
        of_entries, of_rows = np.empty_like(answers), np.empty((len(answers), len(rows.keys)))
        of_entries[:, self.routes[view][0].address(entries)[0]] = answers
        of_rows[:, rows.order] = of_entries.repeat(lengths, axis=1)
        return of_rows
