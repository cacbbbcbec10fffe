"""Counts from sparse tables of rows by labels, in memory that grows with their ones alone.

The tables are SciPy's compressed rows, boolean, with no stored zeros.
"""

from typing import TYPE_CHECKING

import numpy as np

from clfeval.core.arrays import Array
from clfeval.summaries.counts import ClassCounts, Counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Sparse = csr_array[np.bool_]


def count_sparse_labels(
    truth: "Sparse", predicted: "Sparse", weight: Array | None = None
) -> ClassCounts:
    """Counts of shape (labels,)."""
    rows, labels = truth.shape

    def per_label(table: "Sparse") -> Array:
        spread = None if weight is None else weight.repeat(np.diff(table.indptr))
        return np.bincount(table.indices, spread, labels).astype(np.float64)

    tp = per_label(truth.multiply(predicted))
    fp, fn = per_label(predicted) - tp, per_label(truth) - tp
    if weight is None:
        return ClassCounts(tp, fp, fn, rows - tp - fp - fn)
    # Every sum runs in row order, so an empty cell comes out as exactly zero.
    return ClassCounts(tp, fp, fn, weight.cumsum()[-1] - per_label(truth + predicted))


def count_sparse_rows(truth: "Sparse", predicted: "Sparse") -> Counts:
    """Counts of shape (rows,): each row's labels as a table of their own."""
    tp, positives, flagged = (
        np.diff(table.indptr).astype(np.float64)
        for table in (truth.multiply(predicted), truth, predicted)
    )
    return Counts(tp, flagged - tp, positives - tp, truth.shape[1] - positives - flagged + tp)
