"""Arrays of estimates become one tidy table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from clfeval.core.arrays import Array
from clfeval.core.forks import check_polars
from clfeval.core.schema import Schema
from clfeval.inference.intervals import Estimates


class Block(NamedTuple):
    """One model's metric, on all rows or `split` by segment. `more` has further columns."""

    model: int
    metric: str
    split: bool
    estimates: Estimates
    more: Mapping[str, Array] = {}


def tidy(
    schema: Schema, blocks: Sequence[Block], value: str = "value", more: Sequence[str] = ()
) -> pl.DataFrame:
    """A row for each model, segment, metric and class, in that order."""
    sizes = [block.estimates.value.size for block in blocks]
    owner = np.arange(len(blocks), dtype=np.uint32).repeat(sizes)

    def joined(arrays: Iterable[Array], dtype: type) -> Array:
        return np.concatenate([np.empty(0, dtype), *(each.ravel() for each in arrays)], dtype=dtype)

    def positions(block: Block, axis: int) -> Array:
        """From 1 along an axis that the block has, and otherwise 0."""
        shape = block.estimates.value.shape
        if not (len(shape) == 2 if axis else block.split):
            return np.zeros(shape, np.int32)
        steps = np.add(np.indices(shape, np.int32, sparse=True)[axis], 1)
        return np.broadcast_to(steps, shape)

    segment, class_ = (joined((positions(b, axis) for b in blocks), np.int32) for axis in (0, 1))
    model = np.array([block.model for block in blocks], np.int32)[owner]
    order: Any = np.lexsort((segment, model)) if segment.any() else slice(None)

    def text(words: Sequence[str | None], codes: Array) -> pl.Series:
        return pl.Series(words, dtype=pl.String).gather(codes[order])

    def numbers(field: str) -> Array:
        values = joined((getattr(block.estimates, field) for block in blocks), np.float64)
        return np.asarray(values[order])

    starts = np.cumsum([0, *(len(block.estimates.notes) for block in blocks)], dtype=np.int32)
    note = joined((block.estimates.note for block in blocks), np.int32) + starts[owner]
    methods = [None, *(block.estimates.method for block in blocks)]
    has_interval = joined((~np.isnan(block.estimates.low) for block in blocks), np.bool_)
    return pl.DataFrame(
        {
            "model": text([each.name for each in schema.models], model),
            "segment": text([None, *schema.segments], segment),
            "class": text([None, *schema.classes], class_),
            "metric": text([block.metric for block in blocks], owner),
            value: numbers("value"),
            **{field: numbers(field) for field in ("low", "high", "std_error")},
            **{name: joined((b.more[name] for b in blocks), np.float64)[order] for name in more},
            "method": text(methods, (owner + 1) * has_interval),
            "note": text([each for block in blocks for each in block.estimates.notes], note),
        }
    )


def to_pandas(table: pl.DataFrame) -> Any:
    """Column by column, which needs no Arrow."""
    import pandas as pd

    return pd.DataFrame({column.name: column.to_numpy() for column in table})


def from_pandas(table: Any) -> pl.DataFrame:
    """The way back. pandas marks missing text with NaN, which must not become the text `NaN`."""
    check_polars("Including a table")

    def values(column: Any) -> Any:
        if column.dtype.kind in "fiub":
            return column.to_numpy()
        return column.astype(object).where(column.notna(), None).tolist()

    columns = pl.DataFrame({str(k): values(v) for k, v in table.items()}, strict=False)
    return columns.cast({pl.Null: pl.String})
