"""Arrays of estimates become one tidy table."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import polars as pl

from clfeval.core.arrays import Array
from clfeval.core.schema import Grouping, Schema
from clfeval.inference.intervals import Estimates


class Entry(NamedTuple):
    """One model's metric, on all rows or on each segment of a grouping."""

    model: int
    metric: str
    grouping: Grouping
    estimates: Estimates
    # Further columns.
    more: Mapping[str, Array] = {}


def tidy(
    schema: Schema, entries: Sequence[Entry], value: str = "value", more: Sequence[str] = ()
) -> pl.DataFrame:
    """A row for each model, segment, metric and class, in that order."""
    sizes = [entry.estimates.value.size for entry in entries]
    owner = np.arange(len(entries), dtype=np.uint32).repeat(sizes)

    grouping_sizes = (grouping.size for grouping in schema.groupings)
    first_segments = dict(
        zip(schema.groupings, accumulate(grouping_sizes, initial=0), strict=False)
    )

    def joined(arrays: Iterable[Array], dtype: type) -> Array:
        return np.concatenate(
            [np.empty(0, dtype), *(array.ravel() for array in arrays)], dtype=dtype
        )

    def positions(entry: Entry, axis: int) -> Array:
        """From 1 along an axis that the entry has, and otherwise 0."""
        shape = entry.estimates.value.shape
        if not (len(shape) == 2 if axis else entry.grouping.splits):
            return np.zeros(shape, np.int32)
        first = 1 if axis else 1 + first_segments[entry.grouping]
        steps = np.add(np.indices(shape, np.int32, sparse=True)[axis], first)
        return np.broadcast_to(steps, shape)

    segment, class_ = (
        joined((positions(entry, axis) for entry in entries), np.int32) for axis in (0, 1)
    )
    model = np.array([entry.model for entry in entries], np.int32)[owner]
    order: Array | slice = np.lexsort((segment, model)) if segment.any() else slice(None)

    def text(words: Sequence[str | None], codes: Array) -> pl.Series:
        return pl.Series(words, dtype=pl.String).gather(codes[order])

    def numbers(field: str) -> Array:
        values = joined((getattr(entry.estimates, field) for entry in entries), np.float64)
        return np.asarray(values[order])

    starts = np.cumsum([0, *(len(entry.estimates.notes) for entry in entries)], dtype=np.int32)
    note = joined((entry.estimates.note for entry in entries), np.int32) + starts[owner]
    methods = [None, *(entry.estimates.method for entry in entries)]
    has_interval = joined((~np.isnan(entry.estimates.low) for entry in entries), np.bool_)
    return pl.DataFrame(
        {
            "model": text(schema.model_names, model),
            "segment": text([None, *schema.segments], segment),
            "class": text([None, *schema.classes], class_),
            "metric": text([entry.metric for entry in entries], owner),
            value: numbers("value"),
            **{field: numbers(field) for field in ("low", "high", "std_error")},
            **{
                name: joined((entry.more[name] for entry in entries), np.float64)[order]
                for name in more
            },
            "method": text(methods, (owner + 1) * has_interval),
            "note": text([note for entry in entries for note in entry.estimates.notes], note),
        }
    )
