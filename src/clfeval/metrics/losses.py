"""Metrics that are the mean of a value that each row has."""

from math import inf

import numpy as np

from clfeval.core.arrays import Array, Floats
from clfeval.metrics.declaration import metric
from clfeval.summaries.mean import Rows

EPSILON = float(np.finfo(np.float64).eps)


def own_score(rows: Rows) -> Array:
    """The score of each row's true class, from a column per class."""
    return np.asarray(rows.score[np.arange(len(rows.truth)), rows.truth])


def chance_of_truth(rows: Rows) -> Array:
    """The probability that each row gave to what happened, as a new float64 array."""
    if rows.score.ndim > rows.truth.ndim:
        return own_score(rows).astype(np.float64)
    # |0 - p| for a positive and |1 - p| for a negative: exact, and with no branch.
    chance: Array = np.subtract(~rows.truth, rows.score, dtype=np.float64)
    return np.abs(chance, out=chance)


@metric(
    bounds=(0, 1),
    multiclass_bounds=(0, 2),
    better="lower",
    interval="score",
    aliases=["brier_score"],
    title="Brier score",
    whole_task=True,
    probabilities=True,
    source="Brier 1950",
)
def brier(rows: Rows) -> Floats:
    """Mean of (p - y)²: at most 1 for two classes, and summed over the classes for more."""
    if rows.score.ndim == rows.truth.ndim:
        error = rows.truth.view(np.uint8).astype(np.float64)
        error -= rows.score
        return np.square(error, out=error)
    error = rows.score.astype(np.float64)
    error[np.arange(len(error)), rows.truth] -= 1
    return np.einsum("ij,ij->i", error, error)


@metric(
    bounds=(0, inf),
    better="lower",
    interval="log",
    aliases=["cross_entropy", "logloss"],
    whole_task=True,
    probabilities=True,
    source="Good 1952",
)
def log_loss(rows: Rows, *, clip: float = EPSILON) -> Floats:
    """Mean of -ln(the probability given to the true class), clipped at float64's epsilon."""
    chance = chance_of_truth(rows)
    np.log(chance.clip(clip, 1 - clip, out=chance), out=chance)
    return np.negative(chance, out=chance)


@metric(
    name="top_{k}_accuracy",
    title="Top-{k} accuracy",
    bounds=(0, 1),
    better="higher",
    interval="wilson",
    whole_task=True,
    default=False,
    traits=["class_scores"],
)
def top_k_accuracy(rows: Rows, *, k: int, last_wins_ties: bool = False) -> Floats:
    """Share of rows whose true class is among the k best scored; the first class wins a tie."""
    true_score = own_score(rows)[:, None]
    ahead = np.einsum("ij->i", (rows.score > true_score).view(np.uint8), dtype=np.int32)
    tied = rows.score == true_score
    if np.count_nonzero(tied) > len(tied):
        column, truth = np.arange(tied.shape[1]), rows.truth[:, None]
        ahead += (tied & (column > truth if last_wins_ties else column < truth)).sum(axis=1)
    return ahead < k
