"""The table of truth against predictions, pooled over partitions."""

from dataclasses import replace

import numpy as np

from clfeval.backends.partitions import Partitions
from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, option
from clfeval.inference.design import label_table
from clfeval.summaries.duplicates import group_duplicates


def pooled_table(rows: Partitions, most: int) -> Dataset:
    """Each distinct row of labels and segment once, unless they fill over `most` cells."""

    def both(one: Dataset | int, other: Dataset | int) -> Dataset | int:
        if isinstance(one, int) or isinstance(other, int):
            return one if isinstance(one, int) else other
        return _within(_pooled([one, other]), most)

    pooled = rows.fold(lambda _, partition: _within(_pooled([label_table(partition)]), most), both)
    if not isinstance(pooled, Dataset):
        raise InputError(
            f"The distinct rows of truth, predictions and segments pass the limit of {most:,} "
            f"values on the driver. Evaluate fewer models or labels at once, or leave out "
            f"{option('by')}"
        )
    return pooled


def _within(table: Dataset, most: int) -> Dataset | int:
    """The table, or just its size if that is too great."""
    size = len(table) * len(_columns(table))
    return table if size <= most else size


def _columns(table: Dataset) -> list[Array]:
    present = (
        codes for codes in (table.truth, *table.predicted, *table.groups) if codes is not None
    )
    return [column for codes in present for column in codes.reshape(len(table), -1).T]


def _pooled(tables: list[Dataset]) -> Dataset:
    rows = Dataset.join(tables)
    order, starts = group_duplicates(_columns(rows))

    def total(values: Array | None) -> Array:
        return np.add.reduceat(np.ones(len(rows)) if values is None else values[order], starts)

    return replace(
        rows.take(order[starts]),
        weight=total(rows.weight),
        squares=None if rows.squares is None else total(rows.squares),
        count=total(rows.count),
    )
