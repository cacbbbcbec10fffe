"""One reading for all batches: the classes, score kinds and segments that the whole shows."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol, TypeVar

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import extremes, gather
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError
from clfeval.core.scores import Scores
from clfeval.io.bands import QUANTILES, quantile_edges
from clfeval.io.batches.batch import Batch, coded_parts
from clfeval.io.batches.profile import (
    BatchProfile,
    ValueCount,
    ValueCounts,
    Where,
    merge_counts,
    refilled,
    segment_counts,
)
from clfeval.io.encoder import Encoder
from clfeval.io.labels import Labels, encode
from clfeval.io.origin import Column, Origin
from clfeval.io.request import Part, Parts, Request
from clfeval.io.segments import cut_quantiles, quantile_columns, read_segments

T = TypeVar("T")
# Quantiles are exact, so each distinct value of their column is gathered in one place.
MOST_QUANTILE_VALUES = 50_000_000


class Fold(Protocol):
    def __call__(self, work: Callable[[Batch], T], combine: Callable[[T, T], T]) -> T:
        """`work` on every batch, combined."""


class BatchEncoder:
    """Making one raises the errors that the rows would give if they were read as one table."""

    def __init__(self, request: Request, seen: BatchProfile, name: str | None, fold: Fold) -> None:
        if (layout := seen.checked().layout) is None:
            raise InputError(
                "Every row has a missing value, an ignored label or no weight, so none is left. "
                "Check the columns"
                if seen.profile.left_out
                else "There are no rows. Give at least one"
            )
        self.layout, self.dtypes = replace(layout, parts=refilled(layout.parts)), seen.dtypes
        segment_values = seen.segments
        if quantile_columns(layout.parts.by):
            self._find_quantiles(fold)
            segment_values = fold(
                lambda batch: segment_counts(self._parts(batch), Where(0)), merge_counts
            )

        # The usual rules decide from each distinct label once, standing for all its rows.
        parts = self._parts(layout.example)
        for part, counts in zip(parts.label_columns(), seen.labels, strict=True):
            _stand_for(part, *_in_order_met(counts))
        segments = []
        for columns, counts in zip(parts.groupings(), segment_values, strict=True):
            combinations, sightings = _in_order_met(counts)
            for part, values in zip(columns, zip(*combinations, strict=True), strict=True):
                _stand_for(part, values, sightings)
            segments.append(read_segments(columns)[1])
        self.encoder = Encoder(request, parts, seen.profile, segments, name)
        self.classes = [part.values.classes for part in parts.label_columns()]
        self.segment_codes = [{key: code for code, key in enumerate(keys)} for keys in segments]

    def dataset(self, batch: Batch) -> Dataset:
        """A batch's rows, coded as they would be among all the others."""
        parts, groups = self._parts(batch), []
        for part, classes in zip(parts.label_columns(), self.classes, strict=True):
            part.values = Labels(part.values.recode(classes), classes)
        for columns, code_of in zip(parts.groupings(), self.segment_codes, strict=True):
            codes, keys = read_segments(columns, plausible=False)
            lookup = np.array([code_of[key] for key in keys], index_type(len(code_of)))
            groups.append(gather(lookup, codes))
        return self.encoder.encode(parts, groups)

    def _find_quantiles(self, fold: Fold) -> None:
        parts = self.layout.parts
        for part in quantile_columns(parts.by):
            count = partial(_count_values, coded_parts(parts).index(part))
            values, rows = fold(count, _merge_values)
            if len(values) > MOST_QUANTILE_VALUES:
                raise InputError(
                    f"{part.column.origin.name} has over {MOST_QUANTILE_VALUES:,} different "
                    "values, too many for exact quantiles. Give edges, as in "
                    f"'{part.name}:30,45,60'"
                )
            part.edges = quantile_edges(values, rows, QUANTILES[str(part.banding)])

    def _parts(self, batch: Batch) -> Parts:
        parts = refilled(self.layout.parts)
        for part, labels in zip(coded_parts(parts), batch.labels, strict=True):
            part.values = labels
            if part.edges is not None:
                cut_quantiles(part)
        for name, table, dtype in zip(parts.scores, batch.numbers, self.dtypes, strict=False):
            values = table.astype(dtype, copy=False)
            parts.tables[name] = Scores(values, *extremes(values))
        if "weight" in parts.single:
            parts.single["weight"].values = batch.numbers[-1]
        if batch.counts is not None:
            pooled = Part(None, "number", Column(None, Origin("count")))
            parts.single.setdefault("count", pooled).values = batch.counts
        return parts


def _count_values(column: int, batch: Batch) -> tuple[Array, Array]:
    codes, values, _ = batch.labels[column]
    return values, np.bincount(codes, batch.counts, len(values))


def _merge_values(one: tuple[Array, Array], other: tuple[Array, Array]) -> tuple[Array, Array]:
    if len(one[0]) > MOST_QUANTILE_VALUES:
        return one
    values, codes = np.unique(np.concatenate([one[0], other[0]]), return_inverse=True)
    return values, np.bincount(codes, np.concatenate([one[1], other[1]]))


def _in_order_met(seen: ValueCounts) -> tuple[list[Any], list[ValueCount]]:
    values = sorted(seen, key=seen.__getitem__)
    return values, [seen[value] for value in values]


def _stand_for(part: Part, values: Sequence[Any], seen: Sequence[ValueCount]) -> None:
    """Fill a part with distinct values, whose errors point at the rows that they came from."""
    sizes = np.array([count.rows for count in seen])
    origin = Origin(part.column.origin.name, lambda at: seen[at].place, sizes)
    part.values = encode(np.fromiter(values, object, len(values)), origin)
    part.column = Column(None, origin)
