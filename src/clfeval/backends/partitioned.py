"""Summaries of rows that stay in partitions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import add
from typing import NamedTuple, NoReturn, TypeVar, cast

import numpy as np

from clfeval.backends.checksums import check_unchanged, checksum
from clfeval.backends.entries import ViewWeights
from clfeval.backends.label_table import pooled_table
from clfeval.backends.memory import MemoryBackend
from clfeval.backends.partitions import Limits, Partitions, Record, combined
from clfeval.backends.ranges import RangeBlocks
from clfeval.backends.rankings import LocalRanking, Rankings
from clfeval.backends.two_pass import ClassRankings
from clfeval.backends.variances import mean_variances, ranking_variances
from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.inference.backend import Backend
from clfeval.inference.count_statistics import CountStatistics
from clfeval.inference.views import View, view_for
from clfeval.io.batches.batch import Batch
from clfeval.io.batches.encoder import BatchEncoder
from clfeval.io.batches.profile import BatchProfile
from clfeval.io.request import Request
from clfeval.metrics.declaration import Metric, MetricKey
from clfeval.summaries.mean import Mean
from clfeval.summaries.ranking import Ranking

T = TypeVar("T")

_KEPT_SEGMENTS = 16
_MANY_CLASSES = 32


class _Read(NamedTuple):
    seen: BatchProfile
    batch: Batch | None
    checksum: int


def partitioned_backend(
    read: Partitions, request: Request, name: str, limits: Limits, recomputes: bool = False
) -> "PartitionedBackend":
    """From records of what `read_batch` gives. The data itself is read only once.

    An engine that `recomputes` reads a lost partition again, and must then find the same rows.
    """

    def with_checksum(number: int, profiled: tuple[BatchProfile, Batch | None]) -> list[Record]:
        seen, batch = profiled
        return [(number, _Read(seen, batch, checksum(batch) if recomputes else 0))]

    read = read.map(with_checksum).persist()
    # One job gives both, so that the checksums are those of the rows that were profiled.
    seen, checksums = read.fold(
        lambda number, part: (part.seen, {number: part.checksum}),
        lambda one, other: (one[0] + other[0], one[1] | other[1]),
    ) or (BatchProfile(), {})

    def fold(work: Callable[[Batch], T], combine: Callable[[T, T], T]) -> T:
        def of_part(number: int, part: _Read) -> T | None:
            check_unchanged(checksums.get(number), part.checksum)
            return None if part.batch is None else work(part.batch)

        return cast(T, read.fold(of_part, lambda *pair: combined(combine, pair)))

    encoder = BatchEncoder(request, seen, name, fold)

    def encode(number: int, part: _Read) -> list[Record]:
        check_unchanged(checksums.get(number), part.checksum)
        return [] if part.batch is None else [(number, encoder.dataset(part.batch))]

    rows = read.map(encode).persist()
    return PartitionedBackend(rows, pooled_table(rows, limits.table), seen.size, limits)


class PartitionedBackend(Backend):
    """Rows in partitions, on disk or on a cluster. `size` is their number, or more."""

    def __init__(self, partitions: Partitions, table: Dataset, size: int, limits: Limits) -> None:
        self.partitions, self._table, self.schema = partitions, table, table.schema
        self.size, self.limits = size, limits
        self._rankings: dict[Grouping, Rankings] = {}
        self._class_rankings: dict[tuple[int, Grouping], ClassRankings] = {}
        self._means: dict[tuple[int, Grouping, MetricKey], Mean] = {}
        self._segments: dict[tuple[Grouping, int], PartitionedBackend] = {}

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"The rows of {self.schema.name} are not in this process's memory, so their "
            "evaluation cannot be pickled or copied. Save it with to_json()"
        )

    @property
    def table(self) -> Dataset:
        return self._table

    def local_labels(self) -> MemoryBackend:
        return MemoryBackend(self.table)

    def fetch_rows(self) -> Dataset | None:
        if not self.limits.fetch:
            return None
        parts = [rows for _, rows in self.partitions.collect(lambda _, rows: rows)]
        return replace(Dataset.join(parts), schema=self.schema)

    def segment(self, grouping: Grouping, code: int) -> "PartitionedBackend":
        def narrow(number: int, rows: Dataset) -> list[Record]:
            present = np.any(rows.codes(grouping) == code)
            return [(number, rows.segment(grouping, code))] if present else []

        if (grouping, code) not in self._segments:
            if len(self._segments) == _KEPT_SEGMENTS:
                del self._segments[next(iter(self._segments))]
            table = self.table.segment(grouping, code)
            size = min(self.size, table.schema.rows)
            backend = PartitionedBackend(self.partitions.map(narrow), table, size, self.limits)
            self._segments[grouping, code] = backend
        return self._segments[grouping, code]

    def means(
        self, model: int, metrics: Sequence[Metric], grouping: Grouping = ALL_ROWS
    ) -> list[Mean]:
        if new := [m for m in metrics if (model, grouping, m.key) not in self._means]:
            totals = self.partitions.fold(
                lambda _, rows: MemoryBackend(rows).means(model, new, grouping),
                lambda ones, others: list(map(add, ones, others)),
            )
            keys = ((model, grouping, metric.key) for metric in new)
            self._means.update(zip(keys, totals or (), strict=True))
        return [self._means[model, grouping, metric.key] for metric in metrics]

    def ranking(self, view: View, grouping: Grouping = ALL_ROWS) -> Ranking:
        return self._rankings_of(grouping).get(view.simplest(self.schema))

    def for_rankings(self, model: int, metrics: Sequence[Metric], grouping: Grouping) -> Backend:
        classes = self._two_pass_rankings(model, metrics, grouping)
        return self if classes is None else _TwoPassBackend(self, classes)

    def row_variances(
        self, models: Sequence[int], metrics: Sequence[Metric], grouping: Grouping
    ) -> list[Array]:
        variances: dict[Metric, Array] = {}
        for summary, compute in (("rows", self._of_means), ("ranking", self._of_rankings)):
            if wanted := [metric for metric in metrics if metric.summary == summary]:
                variances.update(zip(wanted, compute(models, wanted, grouping), strict=True))
        return [variances[metric] for metric in metrics]

    def _of_means(
        self, models: Sequence[int], metrics: list[Metric], grouping: Grouping
    ) -> list[Array]:
        means = list(zip(*(self.means(model, metrics, grouping) for model in models), strict=True))
        return mean_variances(self.partitions, grouping, models, metrics, means)

    def _of_rankings(
        self, models: Sequence[int], metrics: list[Metric], grouping: Grouping
    ) -> list[Array]:
        rankings = self._rankings_of(grouping)
        two_pass = {model: self._two_pass_rankings(model, metrics, grouping) for model in models}

        def find(view: View) -> tuple[Ranking, LocalRanking | None]:
            if (classes := two_pass[view.model]) is not None and view.class_ is not None:
                held = classes.held(view)
                return held.rows.ranking(), held
            ranking = rankings.get(view)
            return ranking, None if isinstance(ranking.store, RangeBlocks) else rankings.held(view)

        weights = rankings.view_weights
        return ranking_variances(self.partitions, self.schema, weights, models, metrics, find)

    def _rankings_of(self, grouping: Grouping) -> Rankings:
        if grouping not in self._rankings:
            class_weights = None
            if self.schema.task == "multiclass":
                class_weights = CountStatistics(self.table_design(grouping), 0).counts.positives
            weights = ViewWeights(grouping, class_weights)
            self._rankings[grouping] = Rankings(
                self.partitions, self.schema, self.size, weights, self.limits
            )
        return self._rankings[grouping]

    def _two_pass_rankings(
        self, model: int, metrics: Sequence[Metric], grouping: Grouping
    ) -> ClassRankings | None:
        """Every class's ranking at once, if the rows are few and the metrics need only order."""
        views = {metric: view_for(self.schema, model, metric) for metric in metrics}
        by_class = {metric: view for metric, (view, each_class) in views.items() if each_class}
        most = self.limits.two_pass * (10 if len(self.schema.classes) >= _MANY_CLASSES else 1)
        if self.schema.task != "multiclass" or self.size > most or not by_class:
            return None
        if not all("order_only" in metric.traits for metric in by_class):
            return None
        if (model, grouping) not in self._class_rankings:
            weights = self._rankings_of(grouping).view_weights
            classes = ClassRankings(self.partitions, self.schema, model, weights)
            self._class_rankings[model, grouping] = classes
        classes = self._class_rankings[model, grouping]
        classes.count({view.pooling for view in by_class.values()})
        return classes


class _TwoPassBackend(Backend):
    """Gives each class a ranking that keeps only the order of its positives and negatives."""

    def __init__(self, whole: PartitionedBackend, classes: ClassRankings) -> None:
        self.whole, self.classes, self.schema = whole, classes, whole.schema

    def ranking(self, view: View, grouping: Grouping = ALL_ROWS) -> Ranking:
        if view.class_ is None:
            return self.whole.ranking(view, grouping)
        return self.classes.held(view).rows.ranking()
