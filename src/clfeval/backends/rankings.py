"""The rankings of rows on an engine: held by the driver if short, otherwise left in ranges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfeval.backends.entries import Entries, ScoreGrid, ViewWeights, pool
from clfeval.backends.partitions import Limits, Partitions
from clfeval.backends.ranges import SAMPLES_PER_RANGE, RangeBlocks, Route
from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.schema import Schema
from clfeval.inference.views import View
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import SortedRows


class LocalRanking(NamedTuple):
    """A ranking on the driver, with the grid and the slot in it of each of its rows."""

    rows: SortedRows
    grid: ScoreGrid
    slots: Array


class _Sample(NamedTuple):
    """A sample of a view's entries, and all of them for as long as they are few."""

    sample: Entries
    every: Entries | None


class Rankings:
    """Those for all rows, or those by segment, each made when first asked for."""

    def __init__(
        self, rows: Partitions, schema: Schema, size: int, view_weights: ViewWeights, limits: Limits
    ) -> None:
        self.rows, self.schema, self.size, self.view_weights, self.limits = (
            rows,
            schema,
            size,
            view_weights,
            limits,
        )
        self._shuffled: dict[View, Ranking] = {}
        # In order of last use.
        self._held: dict[View, tuple[SortedRows, Ranking]] = {}

    def get(self, view: View) -> Ranking:
        if view not in self._shuffled and view not in self._held:
            self._make(view)
        if view in self._shuffled:
            return self._shuffled[view]
        self._held[view] = self._held.pop(view)
        return self._held[view][1]

    def held(self, view: View) -> LocalRanking:
        """Of a ranking that is not in ranges."""
        self.get(view)
        entries = pool(self._held[view][0])[0]
        grid = ScoreGrid(entries.scores, entries.group, self._is_lower(view))
        rows = entries.sort(self.view_weights.grouping.size, self._is_lower(view), keep_order=True)
        return LocalRanking(rows, grid, grid.slots(entries.scores, entries.positive, entries.group))

    def _is_lower(self, view: View) -> bool:
        return self.schema.models[view.model].lower

    def _make(self, view: View) -> None:
        schema, limits, views = self.schema, self.limits, [view]
        if view.class_ is not None and self.size <= limits.held:
            # Classes are read one after another, so the same job fetches the next few.
            stop = min(view.class_ + limits.kept // (2 * self.size), len(schema.classes))
            views += [view._replace(class_=class_) for class_ in range(view.class_ + 1, stop)]
        samples = self._sample(views)
        if samples[0].every is None:
            route = Route.through(samples[0].sample, view, self.view_weights, schema, limits)
            self._shuffled[view] = Ranking(
                RangeBlocks(self.rows, route, limits), self._is_lower(view)
            )
            return
        room = limits.kept - sum(drawn.every.size for drawn in samples if drawn.every)
        while self._held and sum(len(rows.keys) for rows, _ in self._held.values()) > room:
            del self._held[next(iter(self._held))]
        for sampled_view, (_, entries) in zip(views, samples, strict=True):
            assert entries is not None
            rows = entries.sort(self.view_weights.grouping.size, self._is_lower(view))
            self._held[sampled_view] = rows, rows.ranking()

    def _sample(self, views: Sequence[View]) -> list[_Sample]:
        view_weights, most = self.view_weights, self.limits.held
        groups, lower = self.view_weights.grouping.size, self._is_lower(views[0])
        stride = max(1, self.limits.range // SAMPLES_PER_RANGE)
        repeats = len(self.schema.classes) if views[0].pooling == "micro" else 1
        short = self.size * repeats <= most

        def draw(number: int, rows: Dataset) -> list[_Sample]:
            samples = []
            for view in views:
                entries = pool(view_weights.sort(rows, view))[0]
                start = np.random.default_rng(number).integers(stride)
                few = entries.size <= min(most, max(len(rows) * repeats // 2, most // 64))
                sample = entries.take(slice(start, None, stride))
                samples.append(_Sample(sample, entries if short or few else None))
            return samples

        def both(one: _Sample, other: _Sample) -> _Sample:
            every = one.every and other.every and Entries.join([one.every, other.every])
            if every and every.size > most:
                every = pool(every.sort(groups, lower))[0]
            sample = Entries.join([one.sample, other.sample])
            return _Sample(sample, every if every and every.size <= most else None)

        samples = self.rows.fold(draw, lambda ones, others: list(map(both, ones, others)))
        assert samples is not None
        return [
            drawn._replace(every=drawn.every and pool(drawn.every.sort(groups, lower))[0])
            for drawn in samples
        ]
