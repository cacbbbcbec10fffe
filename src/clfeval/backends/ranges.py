"""A long ranking, shuffled into ranges of scores that stay on the workers."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from clfeval.backends.entries import Entries, ScoreGrid, ViewWeights, pool
from clfeval.backends.partitions import Limits, Partitions, Record, by_sender
from clfeval.core.arrays import Array, Floats, index_type
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError
from clfeval.core.schema import Schema
from clfeval.inference.views import View
from clfeval.summaries.rank_block import Cells
from clfeval.summaries.sorted_rows import SortedRows, Span

T = TypeVar("T")

SAMPLES_PER_RANGE = 64


class Route(NamedTuple):
    """How one view's entries reach their ranges. Equal scores always go to the same one."""

    view: View
    view_weights: ViewWeights
    cuts: ScoreGrid
    groups: int
    # Neighbouring blocks of a segment become one block, of up to this many entries.
    block_size: int

    @classmethod
    def through(
        cls, sample: Entries, view: View, view_weights: ViewWeights, schema: Schema, limits: Limits
    ) -> "Route":
        """Cut at quantiles of the distinct scores, so that neither skew nor ties fill a range."""
        codes = ScoreGrid(sample.scores, sample.group, schema.models[view.model].lower).codes(
            sample.scores, sample.group
        )
        order = np.unique(codes, return_index=True)[1]
        cuts = sample.take(order[SAMPLES_PER_RANGE::SAMPLES_PER_RANGE])
        grid = ScoreGrid(cuts.scores, cuts.group, schema.models[view.model].lower)
        return cls(
            view,
            view_weights,
            grid,
            view_weights.grouping.size,
            grid.size * limits.range // limits.blocks,
        )

    @property
    def ranges(self) -> int:
        return self.cuts.size + 1

    def address(self, entries: Entries) -> tuple[Array, Array]:
        """The order that puts entries range by range, and the range of each in that order."""
        ranges = self.cuts.locate(entries.scores, entries.group)[0].astype(index_type(self.ranges))
        order = ranges.argsort(kind="stable")
        return order, ranges[order]

    def send(self, sender: int, rows: Dataset) -> Iterator[Record]:
        entries = pool(self.view_weights.sort(rows, self.view))[0]
        order, ranges = self.address(entries)
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(ranges)) + 1), len(ranges)]):
            yield int(ranges[start]), (sender, entries.take(order[start:stop]))

    def receive(self, messages: Sequence[Record], keep_order: bool = False) -> SortedRows:
        entries = Entries.join([sent for _, sent in by_sender(messages)])
        rows = entries.sort(self.groups, self.cuts.lower, keep_order)
        spans = rows.spans[:1]
        for span in rows.spans[1:]:
            last = spans[-1]
            alike = span.sizes is None and last.sizes is None and span.groups == last.groups
            if alike and span.rows.stop - last.rows.start <= self.block_size:
                spans[-1] = Span(slice(last.rows.start, span.rows.stop), span.groups)
            else:
                spans.append(span)
        rows.spans, rows.groups = spans, [span.groups for span in spans]
        rows.order = rows.order if keep_order else None
        return rows


class RangeBlocks:
    """The `BlockStore` of a ranking on the workers. Each `map` is one job."""

    def __init__(self, rows: Partitions, route: Route, limits: Limits) -> None:
        self.route, self.most_bytes = route, limits.returned
        self.segments = route.groups if route.view_weights.grouping.splits else None
        shuffled = rows.map(route.send).shuffle(route.ranges)
        self.ranges = shuffled.map(lambda key, sent: [(key, route.receive(sent))]).persist()
        by_range = self.ranges.collect(
            lambda _, sorted_rows: (sorted_rows.groups, sorted_rows.totals())
        )
        self.groups = [group for _, (groups, _) in by_range for group in groups]
        self._totals = [total for _, (_, totals) in by_range for total in totals]
        starts = accumulate((len(groups) for _, (groups, _) in by_range), initial=0)
        # The number of each range's first block.
        self.starts = dict(zip((key for key, _ in by_range), starts, strict=False))

    def totals(self) -> Sequence[Sequence[Floats]]:
        return self._totals

    def map(self, work: Callable[[int, Cells], T]) -> list[T]:
        starts, allowed = self.starts, self.most_bytes / len(self.starts)

        def run(key: int, sorted_rows: SortedRows) -> list[T] | None:
            of_range = sorted_rows.map(lambda number, cells: work(starts[key] + number, cells))
            return of_range if _array_bytes(of_range) <= allowed else None

        results = [of_range for _, of_range in self.ranges.collect(run)]
        if any(of_range is None for of_range in results):
            raise InputError(
                f"This needs a value at every distinct score, which would bring more than the "
                f"limit of {self.most_bytes:,} bytes to the driver. Round the scores, or use a "
                "chart, ev.gains() or ev.threshold()"
            )
        return [result for of_range in results for result in of_range or ()]


def _array_bytes(value: Any) -> int:
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, pickle.HIGHEST_PROTOCOL, buffer_callback=buffers.append)
    return len(rest) + sum(memoryview(buffer).nbytes for buffer in buffers)
