"""A canonical order of the rows, so that random draws and folds ignore the order they came in."""

from collections.abc import Iterator

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, plural
from clfeval.summaries.duplicates import group_duplicates


def _columns(rows: Dataset) -> Iterator[Array]:
    scores = (table and table.values for table in rows.scores)
    for table in (rows.truth, *scores, *rows.predicted, *rows.groups, rows.cluster):
        if table is not None:
            yield from table.reshape(len(rows), -1).T
    if rows.squares is not None and rows.weight is not None:
        # By rank, so that the scale of the weights changes no draw.
        weight = rows.weight if rows.count is None else rows.weight / rows.count
        mantissa, exponent = np.frexp(weight)
        yield np.unique(np.ldexp(mantissa.round(13), exponent), return_inverse=True)[1]


def distinct_rows(rows: Dataset) -> Dataset:
    """Each distinct row once, with its `count`, in the order of a hash of its values."""
    order, starts = group_duplicates(list(_columns(rows)))
    count = np.ones(len(rows)) if rows.count is None else rows.count[order]
    return rows.take(order[starts]).recounted(np.add.reduceat(count, starts))


def deal_folds(rows: Dataset, folds: int, seed: int) -> tuple[Dataset, Array]:
    """The rows in canonical order, and the fold of each.

    Clusters stay whole. Otherwise classes are spread evenly, and a row that stands for
    several is split among the folds at random.
    """
    rows, rng = distinct_rows(rows), np.random.default_rng(seed)
    assert rows.count is not None
    units = int(rows.count.sum()) if rows.cluster is None else len(np.unique(rows.cluster))
    if not 2 <= folds <= units:
        unit = "row" if rows.cluster is None else "cluster"
        raise InputError(
            f"{folds} folds cannot be made of {plural(units, unit)}. Use from 2 to that many"
        )
    if rows.cluster is not None:
        cluster = np.unique(rows.cluster, return_inverse=True)[1]
        return rows, (rng.permutation(units) % folds)[cluster]
    single = rng.permutation(np.flatnonzero(rows.count == 1))
    if rows.truth.ndim == 1:
        single = single[np.argsort(rows.truth[single], kind="stable")]
    several = np.flatnonzero(rows.count > 1)
    shares = rng.multinomial(rows.count[several].astype(np.int64), np.full(folds, 1 / folds))
    row, fold = np.nonzero(shares)
    dealt = rows.take(np.concatenate([single, several[row]]))
    dealt = dealt.recounted(np.concatenate([np.ones(len(single)), shares[row, fold]]))
    return dealt, np.concatenate([np.arange(len(single)) % folds, fold])
