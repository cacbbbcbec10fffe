"""Summaries of rows in memory."""

from collections.abc import Sequence

from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.inference.backend import LocalBackend
from clfeval.inference.design import SamplingDesign, label_table
from clfeval.inference.views import View, per_row, sort_view
from clfeval.metrics.declaration import Metric
from clfeval.summaries.mean import Mean, moments
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import SortedRows


class MemoryBackend(LocalBackend):
    def __init__(self, rows: Dataset) -> None:
        self.rows, self.schema = rows, rows.schema
        self._table: Dataset | None = None
        self._sorted: dict[tuple[View, Grouping], tuple[SortedRows, Ranking]] = {}
        self._designs: dict[Grouping, SamplingDesign] = {}
        self._table_designs: dict[Grouping, SamplingDesign] = {}

    def __reduce__(self) -> tuple[type, tuple[Dataset]]:
        return MemoryBackend, (self.rows,)

    @property
    def table(self) -> Dataset:
        if self._table is None:
            self._table = label_table(self.rows)
        return self._table

    def design(self, grouping: Grouping = ALL_ROWS) -> SamplingDesign:
        return self._designs.setdefault(grouping, SamplingDesign(self.rows, grouping))

    def table_design(self, grouping: Grouping = ALL_ROWS) -> SamplingDesign:
        return self._table_designs.setdefault(grouping, SamplingDesign(self.table, grouping))

    def ranking(self, view: View, grouping: Grouping = ALL_ROWS) -> Ranking:
        return self._sort(view, grouping, keep_order=self.rows.cluster is not None)[1]

    def sorted_rows(self, view: View, grouping: Grouping) -> tuple[SortedRows, Ranking]:
        return self._sort(view, grouping, keep_order=True)

    def _sort(self, view: View, grouping: Grouping, keep_order: bool) -> tuple[SortedRows, Ranking]:
        """A sort that serves the whole task is kept. One for each class would fill the memory."""
        view = view.simplest(self.schema)
        known = self._sorted.get((view, grouping))
        if known is not None and not (keep_order and known[0].order is None):
            return known
        rows = sort_view(self.rows, view, grouping, keep_order)
        known = rows, rows.ranking() if known is None else known[1]
        if self.schema.task == "binary" or view.pooling == "top":
            self._sorted[view, grouping] = known
        return known

    def means(
        self, model: int, metrics: Sequence[Metric], grouping: Grouping = ALL_ROWS
    ) -> list[Mean]:
        rows = self.rows
        weights_and_groups = rows.weight, rows.squares, rows.codes(grouping), grouping.size
        return [
            moments(per_row(rows, model, metric), len(rows), *weights_and_groups)
            for metric in metrics
        ]

    def segment(self, grouping: Grouping, code: int) -> "MemoryBackend":
        return MemoryBackend(self.rows.segment(grouping, code))

    def regrouped(self, codes: Array, size: int) -> tuple["MemoryBackend", Grouping]:
        rows, grouping = self.rows.regrouped(codes, size)
        return MemoryBackend(rows), grouping
