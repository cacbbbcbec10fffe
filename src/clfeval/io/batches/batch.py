"""Checked rows whose classes are not settled yet, since other batches may bring more."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import gather
from clfeval.io.labels import Labels, encode
from clfeval.io.origin import Origin
from clfeval.io.request import Part, Parts
from clfeval.summaries.duplicates import group_duplicates


def coded_parts(parts: Parts) -> list[Part]:
    """The parts behind `Batch.labels`."""
    cluster = [parts.single["cluster"]] if "cluster" in parts.single else []
    return [*parts.label_columns(), *parts.by, *cluster]


class Batch(NamedTuple):
    """`numbers` holds each model's scores, and then any sampling weights."""

    labels: list[Labels]
    numbers: list[Array]
    counts: Array | None

    @classmethod
    def of(cls, parts: Parts) -> "Batch":
        """A copy of checked parts' values, so that the caller may reuse its arrays."""
        numbers = [table.values for table in parts.tables.values()]
        if weight := parts.single.get("weight"):
            numbers.append(weight.values.copy())
        labels = [
            Labels(part.values.codes.astype(index_type(len(classes))), classes)
            for part in coded_parts(parts)
            for classes in [part.values.classes]
        ]
        count = parts.single.get("count")
        return cls(labels, numbers, None if count is None else count.values.copy())

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> "Batch":
        """End to end."""
        if len(batches) == 1:
            return batches[0]
        counts = None
        if any(batch.counts is not None for batch in batches):
            counts = np.concatenate([batch.stands_for() for batch in batches])
        return cls(
            [_joined(pieces) for pieces in zip(*(batch.labels for batch in batches), strict=True)],
            [
                np.concatenate(pieces)
                for pieces in zip(*(batch.numbers for batch in batches), strict=True)
            ],
            counts,
        )

    @property
    def size(self) -> int:
        return len(self.labels[0].codes)

    def stands_for(self) -> Array:
        return np.ones(self.size) if self.counts is None else self.counts

    def take(self, rows: Array) -> "Batch":
        return Batch(
            [column._replace(codes=column.codes[rows]) for column in self.labels],
            [column[rows] for column in self.numbers],
            None if self.counts is None else self.counts[rows],
        )

    def pooled(self) -> "Batch":
        """Each distinct row once with its count, if that takes less memory."""
        codes = [column.codes for column in self.labels]
        tables = [column.reshape(self.size, -1).T for column in self.numbers]
        row_bytes = sum(array.nbytes for array in (*codes, *tables)) / self.size
        worthwhile = self.size * (row_bytes / (row_bytes + 8) if self.counts is None else 1)
        # Two columns of a wide table usually show that its rows all differ.
        for width in (2, None) if any(len(table) > 2 for table in tables) else (None,):
            order, starts = group_duplicates(
                [*codes, *(column for table in tables for column in table[:width])]
            )
            if len(starts) >= worthwhile:
                return self
        counts = np.add.reduceat(self.stands_for()[order], starts)
        return self.take(order[starts])._replace(counts=counts)


def _joined(columns: Sequence[Labels]) -> Labels:
    first = columns[0].classes
    if all(np.array_equal(first, column.classes) for column in columns):
        return Labels(np.concatenate([column.codes for column in columns]), first)
    # Mixed types meet as objects, which no long integer is rounded in.
    dtype = (
        first.dtype if all(column.classes.dtype == first.dtype for column in columns) else object
    )
    every = np.concatenate([column.classes for column in columns], dtype=dtype)
    lookup, classes, _ = encode(every, Origin("One column"))
    starts = np.cumsum([0, *(len(column.classes) for column in columns)])
    codes = [gather(lookup[at:], column.codes) for at, column in zip(starts, columns, strict=False)]
    return Labels(np.concatenate(codes), classes)
