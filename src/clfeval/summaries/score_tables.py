"""Rankings from a table of scores: one for each column, or one for each row."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import extremes
from clfeval.core.scores import Scores
from clfeval.core.threads import BLOCK, blocks, thread_count, thread_map
from clfeval.summaries.rank_block import Cells
from clfeval.summaries.ranking import Ranking

T = TypeVar("T")

# Neighbouring columns share cache lines, so they are copied out together, up to this many.
_BATCH_COLUMNS = 8
_BATCH_VALUES = 64 * BLOCK
# In shorter columns the interpreter's overhead dominates, and threads only wait for the GIL.
_THREADED_ROWS = 10_000


def map_columns(work: Callable[[int, Scores], T], table: Array) -> list[T]:
    """`work` on each column's number and its contiguous scores, in threads."""
    rows, columns = table.shape
    threads = thread_count() if rows >= _THREADED_ROWS else 1
    width = max(1, min(_BATCH_COLUMNS, _BATCH_VALUES // rows, columns // threads))

    def batch(span: slice) -> list[T]:
        copies = enumerate(_transposed(table[:, span]), span.start)
        return [work(number, Scores(column, *extremes(column))) for number, column in copies]

    batches = blocks(columns, width)
    by_batch = thread_map(batch, batches) if threads > 1 else map(batch, batches)
    return [result for results in by_batch for result in results]


def _transposed(table: Array) -> Array:
    if table.strides[0] == table.itemsize:
        return table.T
    transposed = np.empty(table.shape[::-1], table.dtype)
    for block in blocks(len(table), 2048):
        transposed[:, block] = table[block].T
    return transposed


def rank_rows(truth: Array, scores: Array) -> Ranking:
    """A ranking of each row's labels, with the rows on the leading axis."""
    rows, width = scores.shape
    starts = np.arange(0, rows * width, width)[:, None]
    order = scores.argsort(axis=1)[:, ::-1] + starts
    ordered, pos = scores.ravel().take(order), truth.ravel().take(order).astype(np.float64)
    neg = 1 - pos
    differs = np.ones(scores.shape, np.bool_)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=differs[:, 1:])
    if not differs.all():
        # A tie's weight moves to its first cell, and leaves the others empty.
        first = np.maximum.accumulate(np.arange(rows * width) * differs.ravel())
        pooled = (np.bincount(first, side.ravel(), rows * width) for side in (pos, neg))
        return Ranking.of(Cells(ordered, *(side.reshape(rows, width) for side in pooled)))
    return Ranking.of(Cells(ordered, pos, neg))
