"""The rankings of rows on an engine: held by the driver if short, otherwise left in ranges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfeval.base.arrays import Array
from clfeval.engines.entries import Entries, Grid, Lens, pool
from clfeval.engines.partitions import Limits, Partitions
from clfeval.engines.ranges import SAMPLES_PER_RANGE, RangePieces, Route
from clfeval.inference.source import View
from clfeval.inputs.dataset import Dataset, Study
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import SortedRows


class Held(NamedTuple):
    """A ranking on the driver, with the grid and the slot in it of each of its rows."""

    rows: SortedRows
    grid: Grid
    slots: Array


class _Glance(NamedTuple):
    """A sample of a view's entries, and all of them for as long as they are few."""

    sample: Entries
    every: Entries | None


class Rankings:
    """Those for all rows, or those by segment, each made when first asked for."""

    def __init__(
        self, rows: Partitions, study: Study, size: int, lens: Lens, limits: Limits
    ) -> None:
        self.rows, self.study, self.size, self.lens, self.limits = rows, study, size, lens, limits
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

    def held(self, view: View) -> Held:
        """Of a ranking that is not in ranges."""
        self.get(view)
        entries = pool(self._held[view][0])[0]
        grid = Grid(entries.scores, entries.group, self.study.lower)
        rows = entries.sort(len(self.study.segments), self.study.lower, keep_order=True)
        return Held(rows, grid, grid.slots(entries.scores, entries.positive, entries.group))

    def _make(self, view: View) -> None:
        study, limits, views = self.study, self.limits, [view]
        if view.class_ is not None and self.size <= limits.held:
            # Classes are read one after another, so the same job fetches the next few.
            stop = min(view.class_ + limits.kept // (2 * self.size), len(study.classes))
            views += [view._replace(class_=each) for each in range(view.class_ + 1, stop)]
        glances = self._glance(views)
        if glances[0].every is None:
            route = Route.through(glances[0].sample, view, self.lens, study, limits)
            self._shuffled[view] = Ranking(RangePieces(self.rows, route, limits), study.lower)
            return
        room = limits.kept - sum(each.every.size for each in glances if each.every)
        while self._held and sum(len(rows.keys) for rows, _ in self._held.values()) > room:
            del self._held[next(iter(self._held))]
        for own, (_, entries) in zip(views, glances, strict=True):
            assert entries is not None
            rows = entries.sort(len(study.segments), study.lower)
            self._held[own] = rows, rows.ranking()

    def _glance(self, views: Sequence[View]) -> list[_Glance]:
        lens, most = self.lens, self.limits.held
        groups, lower = len(self.study.segments), self.study.lower
        stride = max(1, self.limits.range // SAMPLES_PER_RANGE)
        repeats = len(self.study.classes) if views[0].pooling == "micro" else 1
        short = self.size * repeats <= most

        def glance(number: int, rows: Dataset) -> list[_Glance]:
            found = []
            for view in views:
                entries = pool(lens.sort(rows, view))[0]
                start = np.random.default_rng(number).integers(stride)
                few = entries.size <= min(most, max(len(rows) * repeats // 2, most // 64))
                sample = entries.take(slice(start, None, stride))
                found.append(_Glance(sample, entries if short or few else None))
            return found

        def both(one: _Glance, other: _Glance) -> _Glance:
            every = one.every and other.every and Entries.join([one.every, other.every])
            if every and every.size > most:
                every = pool(every.sort(groups, lower))[0]
            sample = Entries.join([one.sample, other.sample])
            return _Glance(sample, every if every and every.size <= most else None)

        found = self.rows.fold(glance, lambda ones, others: list(map(both, ones, others)))
        assert found is not None
        return [
            each._replace(every=each.every and pool(each.every.sort(groups, lower))[0])
            for each in found
        ]
