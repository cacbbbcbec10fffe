"""Scores, their kinds, and the probabilities and labels that they give."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array, Floats, comparable, index_type
from clfeval.core.blockwise import fill
from clfeval.core.threads import block_map, rows_per_block

ScoreKind: TypeAlias = Literal["probability", "logit", "rank"]


class Scores(NamedTuple):
    """Finite numbers in the type they came in, with the least and the greatest."""

    values: Array
    low: Floats
    high: Floats


def to_probabilities(values: Array, kind: ScoreKind) -> Array:
    """The sigmoid of logits, value by value; probabilities as they are."""
    if kind != "logit":
        return values
    odds_against = np.negative(values, dtype=np.float64)
    with np.errstate(over="ignore"):
        np.exp(odds_against, out=odds_against)
    odds_against += 1
    return np.asarray(np.reciprocal(odds_against, out=odds_against))


def passes(scores: Array, threshold: Floats, lower: bool = False) -> Array:
    """True where a score is predicted positive: at the threshold or beyond it."""
    cut = comparable(threshold, scores.dtype)
    return np.asarray(scores <= cut if lower else scores >= cut)


def best_class(scores: Array, lower: bool = False) -> Array:
    """Each row's best-scored class; the first of those that tie."""
    choose = np.argmin if lower else np.argmax
    rows, classes = scores.shape
    return fill(lambda block: choose(scores[block], axis=1), rows, index_type(classes), classes)


def class_log_odds(logits: Array) -> Array:
    """Each class's log odds against the rest.

    Their sigmoid is the softmax, but they keep their order where that would round to 1.
    """
    out = np.empty(logits.shape)

    def convert(block: slice) -> None:
        # Always in C order, since the last bit of a row's sum depends on the memory layout.
        largest = logits[block].max(axis=1, keepdims=True)
        shifted = np.subtract(logits[block], largest, dtype=np.float64, order="C")
        odds, top = np.exp(shifted), shifted == 0
        below = np.where(top, 0, odds).sum(axis=1, keepdims=True)
        tops = top.sum(axis=1, keepdims=True)
        rest = np.where(top, below + (tops - 1), below + tops - odds)
        out[block] = shifted - np.log(np.maximum(rest, np.finfo(np.float64).tiny))

    block_map(convert, len(logits), rows_per_block(logits.shape[1]))
    return out
