"""The table of truth against predictions, pooled over partitions."""

from dataclasses import replace

import numpy as np

from clfeval.base.arrays import Array
from clfeval.base.errors import InputError, option
from clfeval.engines.partitions import Partitions
from clfeval.inference.folds import alike
from clfeval.inference.units import label_table
from clfeval.inputs.dataset import Dataset


def pooled_table(rows: Partitions, most: int) -> Dataset:
    """Each distinct row of labels and segment once, unless they fill over `most` cells."""

    def both(one: Dataset | int, other: Dataset | int) -> Dataset | int:
        if isinstance(one, int) or isinstance(other, int):
            return one if isinstance(one, int) else other
        return _within(_pooled([one, other]), most)

    found = rows.fold(lambda _, own: _within(_pooled([label_table(own)]), most), both)
    if not isinstance(found, Dataset):
        raise InputError(
            f"The distinct rows of truth, predictions and segments pass the limit of {most:,} "
            f"values on the driver. Evaluate fewer models or labels at once, or leave out "
            f"{option('by')}"
        )
    return found


def _within(table: Dataset, most: int) -> Dataset | int:
    """The table, or just its size if that is too great."""
    size = len(table) * len(_columns(table))
    return table if size <= most else size


def _columns(table: Dataset) -> list[Array]:
    present = (each for each in (table.truth, *table.predicted, table.segment) if each is not None)
    return [column for each in present for column in each.reshape(len(table), -1).T]


def _pooled(tables: list[Dataset]) -> Dataset:
    def joined(columns: tuple[Array | None, ...]) -> Array | None:
        return None if columns[0] is None else np.concatenate(columns)  # type: ignore[arg-type]

    truth, segment, *predicted = map(
        joined, zip(*((each.truth, each.segment, *each.predicted) for each in tables), strict=True)
    )
    assert truth is not None
    labels = Dataset(tables[0].study, truth, tables[0].scores, predicted, segment=segment)
    order, starts = alike(_columns(labels))

    def total(name: str) -> Array:
        own = [getattr(each, name) for each in tables]
        filled = [np.ones(len(t)) if w is None else w for t, w in zip(tables, own, strict=True)]
        return np.add.reduceat(np.concatenate(filled)[order], starts)

    squares = None if tables[0].squares is None else total("squares")
    return replace(
        labels.take(order[starts]), weight=total("weight"), squares=squares, count=total("count")
    )
