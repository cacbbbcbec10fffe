"""Summaries of rows that an engine keeps."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import replace
from operator import add
from typing import Any, NamedTuple

import numpy as np

from clfeval.backends.checksums import check_unchanged, checksum
from clfeval.backends.entries import ViewWeights
from clfeval.backends.label_table import pooled_table
from clfeval.backends.partitions import Limits, Partitions, Record
from clfeval.backends.ranges import RangeBlocks
from clfeval.backends.rankings import LocalRanking, Rankings
from clfeval.backends.two_pass import ClassRankings, needs_only_order
from clfeval.backends.variances import mean_variances, ranking_variances
from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.inference.count_statistics import CountStatistics
from clfeval.inference.design import SamplingDesign
from clfeval.inference.statistics import view_for
from clfeval.inference.views import MemoryBackend, Remote, View, one_segment
from clfeval.io.batches.batch import Batch
from clfeval.io.batches.encoder import BatchEncoder
from clfeval.io.batches.profile import BatchProfile
from clfeval.io.request import Request
from clfeval.metrics.declaration import Metric
from clfeval.summaries.mean import Mean
from clfeval.summaries.ranking import Ranking

_KEPT_SEGMENTS = 16
_MANY_CLASSES = 32


class _Read(NamedTuple):
    survey: BatchProfile
    batch: Batch | None
    checksum: int


def partitioned_backend(
    read: Partitions, request: Request, name: str, limits: Limits, recomputes: bool = False
) -> "PartitionedBackend":
    """From records of what `read_batch` gives. The data itself is read only once.

    An engine that `recomputes` reads a lost partition again, and must then find the same rows.
    """

    def with_checksum(number: int, surveyed: tuple[BatchProfile, Batch | None]) -> list[Record]:
        survey, batch = surveyed
        return [(number, _Read(survey, batch, checksum(batch) if recomputes else 0))]

    read = read.map(with_checksum).persist()
    # One job gives both, so that the checksums are those of the rows that were surveyed.
    survey, checksums = read.fold(
        lambda number, part: (part.survey, {number: part.checksum}),
        lambda one, other: (one[0] + other[0], one[1] | other[1]),
    ) or (BatchProfile(), {})
    plan = BatchEncoder(request, survey, name)

    def code(number: int, part: _Read) -> list[Record]:
        check_unchanged(checksums.get(number), part.checksum)
        return [] if part.batch is None else [(number, plan.dataset(part.batch))]

    rows = read.map(code).persist()
    return PartitionedBackend(rows, pooled_table(rows, limits.table), survey.size, limits)


class PartitionedBackend(Remote):
    """A `Backend`. `size` is the number of rows on the engine, or more."""

    rows = None

    def __init__(self, partitions: Partitions, table: Dataset, size: int, limits: Limits) -> None:
        self.partitions, self.table, self.schema = partitions, table, table.schema
        self.size, self.limits = size, limits
        self._rankings: dict[bool, Rankings] = {}
        self._classes: dict[tuple[int, bool], ClassRankings] = {}
        self._means: dict[Hashable, Mean] = {}
        self._variances: dict[Hashable, Array] = {}
        self._segments: dict[int, PartitionedBackend] = {}
        # Whether the caller reads only the order of each class's ranking; see `serving`.
        self._order_only = False

    def __reduce__(self) -> Any:
        raise TypeError(
            f"The rows of {self.schema.name} are not in this process's memory, so their "
            "evaluation cannot be pickled or copied. Save it with to_json()"
        )

    def __copy__(self) -> "PartitionedBackend":
        twin = object.__new__(PartitionedBackend)
        vars(twin).update(vars(self))
        return twin

    def _ranker(self, split: bool) -> Rankings:
        if split not in self._rankings:
            mass = None
            if self.schema.task == "multiclass":
                mass = CountStatistics(SamplingDesign(self.table, split), 0).counts.positives
            view_weights = ViewWeights(split, mass)
            self._rankings[split] = Rankings(
                self.partitions, self.schema, self.size, view_weights, self.limits
            )
        return self._rankings[split]

    def ranking(self, view: View, split: bool = False) -> Ranking:
        if not self.schema.models[view.model].converts_scores:
            view = view._replace(probabilities=False)
        if self._order_only and view.class_ is not None:
            return self._classes[view.model, split].held(view).rows.ranking()
        return self._ranker(split).get(view)

    def mean(self, model: int, metric: Metric, split: bool = False) -> Mean:
        return self._each_mean(model, [metric], split)[0]

    def _each_mean(self, model: int, metrics: Sequence[Metric], split: bool) -> list[Mean]:
        keys = [(model, split, metric.key) for metric in metrics]
        new = {key: m for key, m in zip(keys, metrics, strict=True) if key not in self._means}
        if wanted := list(new.values()):
            found = self.partitions.fold(
                lambda _, rows: [MemoryBackend(rows).mean(model, each, split) for each in wanted],
                lambda ones, others: list(map(add, ones, others)),
            )
            self._means.update(zip(new, found or (), strict=True))
        return [self._means[key] for key in keys]

    def segment(self, code: int) -> "PartitionedBackend":
        def own(number: int, rows: Dataset) -> list[Record]:
            return [(number, one_segment(rows, code))] if np.any(rows.segment == code) else []

        if code not in self._segments:
            if len(self._segments) == _KEPT_SEGMENTS:
                del self._segments[next(iter(self._segments))]
            table = one_segment(self.table, code)
            size = min(self.size, table.schema.rows)
            self._segments[code] = PartitionedBackend(
                self.partitions.map(own), table, size, self.limits
            )
        return self._segments[code]

    def fetch_rows(self) -> Dataset | None:
        if not self.limits.fetch:
            return None
        parts = [own for _, own in self.partitions.collect(lambda _, own: own)]
        return replace(Dataset.join(parts), schema=self.schema)

    def serving(self, model: int, metrics: Sequence[Metric], split: bool) -> "PartitionedBackend":
        self._each_mean(model, [each for each in metrics if each.summary == "rows"], split)
        views = [(each, *view_for(self.schema, model, each)) for each in metrics]
        by_class = {m: view for m, view, per_class in views if m.summary == "ranking" and per_class}
        most = self.limits.two_pass * (10 if len(self.schema.classes) >= _MANY_CLASSES else 1)
        few = self.schema.task == "multiclass" and self.size <= most
        twin = copy(self)
        twin._order_only = few and bool(by_class) and all(map(needs_only_order, by_class))
        if twin._order_only:
            if (model, split) not in self._classes:
                view_weights = self._ranker(split).view_weights
                self._classes[model, split] = ClassRankings(
                    self.partitions, self.schema, model, view_weights
                )
            self._classes[model, split].count({view.pooling for view in by_class.values()})
        return twin

    def row_variances(
        self, models: Sequence[int], metrics: Sequence[Metric], split: bool
    ) -> list[Array]:
        keys = [(*models, split, metric.key) for metric in metrics]
        new = {key: m for key, m in zip(keys, metrics, strict=True) if key not in self._variances}
        for summary, compute in (("rows", self._of_means), ("ranking", self._of_rankings)):
            if own := {key: each for key, each in new.items() if each.summary == summary}:
                found = compute(models, list(own.values()), split)
                self._variances.update(zip(own, found, strict=True))
        return [self._variances[key] for key in keys]

    def _of_means(self, models: Sequence[int], metrics: list[Metric], split: bool) -> list[Array]:
        means = list(zip(*(self._each_mean(each, metrics, split) for each in models), strict=True))
        return mean_variances(self.partitions, split, models, metrics, means)

    def _of_rankings(
        self, models: Sequence[int], metrics: list[Metric], split: bool
    ) -> list[Array]:
        ranker = self._ranker(split)
        order_only = all([self.serving(each, metrics, split)._order_only for each in models])  # noqa: C419

        def find(view: View) -> tuple[Ranking, LocalRanking | None]:
            if order_only and view.class_ is not None:
                held = self._classes[view.model, split].held(view)
                return held.rows.ranking(), held
            ranking = ranker.get(view)
            return ranking, None if isinstance(ranking.store, RangeBlocks) else ranker.held(view)

        return ranking_variances(
            self.partitions, self.schema, ranker.view_weights, models, metrics, find
        )
