"""Per-row losses that only the scikit-learn-style functions report."""

from typing import Literal

import numpy as np

from clfeval.core.arrays import Array, Floats, dot, ratio_or_zero
from clfeval.metrics.losses import own_score
from clfeval.summaries.mean import Rows
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

# NumPy reduces short rows far faster when the columns are contiguous.
_SHORT_ROW = 64


def _layout(table: Array) -> Literal["C", "F"]:
    return "F" if table.shape[1] < _SHORT_ROW else "C"


def hinge(rows: Rows) -> Array:
    """How far the margin falls short of 1: the true class's lead over its best rival."""
    if rows.score.ndim == 1:
        margin = rows.score * (2.0 * rows.truth - 1)
    else:
        rivals = rows.score.astype(np.float64, order=_layout(rows.score))
        rivals[np.arange(len(rivals)), rows.truth] = -np.inf
        margin = own_score(rows) - rivals.max(axis=1)
    return np.asarray(np.maximum(1 - margin, 0))


def coverage(rows: Rows) -> Array:
    """How many labels score as high as the worst true one; 0 for a row with none."""
    order = _layout(rows.score)
    score, truth = rows.score.copy(order=order), rows.truth.copy(order=order)
    worst = np.where(truth, score, score.max()).min(axis=1, keepdims=True)
    return np.asarray((score >= worst).sum(axis=1) * truth.any(axis=1))


def _pairs_not_in_order(block: RankBlock) -> Floats:
    return dot(block.pos, block.fp)


def ranking_loss(ranking: Ranking) -> Floats:
    """Share of positive-negative pairs that are tied or out of order; 0 if there is no pair."""
    return ratio_or_zero(ranking.sum(_pairs_not_in_order), ranking.positives * ranking.negatives)
