"""Whether scores are probabilities, logits or just ranks."""

from typing import Literal, TypeAlias, get_args

import numpy as np

from clfeval.base.arrays import Array, index_type
from clfeval.base.blockwise import fill
from clfeval.base.errors import InputError, check_choice, option
from clfeval.base.threads import block_map, rows_per_block
from clfeval.inputs.numbers import Scores, check_probabilities
from clfeval.inputs.origin import Origin

ScoreKind: TypeAlias = Literal["probability", "logit", "rank"]
# A confidence is the probability of the predicted label.
StatedKind: TypeAlias = Literal["probability", "logit", "rank", "confidence"]


# Rounding, in float16 above all, can leave a probability this far outside 0 to 1.
_OVERSHOOT = 1e-3


def can_be_probabilities(low: float, high: float) -> bool:
    """Whether scores lie within 0 to 1, give or take rounding."""
    return bool(-_OVERSHOOT * float(high) <= float(low) and float(high) <= 1 + _OVERSHOOT)


def resolve_kind(
    scores: Scores,
    origin: Origin,
    stated: ScoreKind | None = None,
    *,
    lower: bool = False,
    exclusive: bool = False,
) -> ScoreKind:
    """The stated kind, checked; or else `probability` if the scores can be, and `rank` if not.

    `exclusive` says that the columns are classes whose probabilities must add up to 1.
    """
    if stated is None:
        in_range = not lower and can_be_probabilities(scores.low, scores.high)
        return "probability" if in_range and not (exclusive and off_one(scores).any()) else "rank"
    check_choice("score_kind", stated, get_args(ScoreKind))
    check_stated_kind(scores, origin, stated, lower=lower, exclusive=exclusive)
    return stated


def check_stated_kind(
    scores: Scores, origin: Origin, stated: StatedKind, *, lower: bool, exclusive: bool
) -> None:
    """Refuse scores that cannot be of the kind that they are said to be."""
    if stated != "rank" and lower:
        raise InputError(
            f"A {stated} rises with the chance of a positive, so {option('direction', 'lower')} "
            f"does not fit it. Name the other label in {option('positive')}"
        )
    if stated in ("probability", "confidence"):
        remedy = "For other scores use " + " or ".join(
            option("score_kind", kind) for kind in ("logit", "rank")
        )
        if stated == "confidence":
            remedy = "Divide percentages by 100"
        check_near_probabilities(scores, origin, remedy)
        if exclusive and (off := off_one(scores)).any():
            raise origin.fault(off, "class probabilities that do not add up to 1", remedy)


def check_near_probabilities(scores: Scores, origin: Origin, remedy: str) -> None:
    """Refuse values that are further outside 0 to 1 than rounding can put them."""
    if scores.low < -_OVERSHOOT or scores.high > 1 + _OVERSHOOT:
        check_probabilities(scores, origin, remedy)


def off_one(scores: Scores, within: float | None = None) -> Array:
    """True for the rows whose sum is not 1."""
    rows, classes = scores.values.shape
    # Room for float16, and for each class to be rounded to four decimals.
    slack = 0.0201 + classes * 5e-5 if within is None else within

    def off(at: slice) -> Array:
        return np.asarray(abs(np.einsum("ij->i", scores.values[at], dtype=np.float64) - 1) > slack)

    return fill(off, rows, np.bool_, classes)


def to_probabilities(values: Array, kind: ScoreKind) -> Array:
    """The sigmoid of logits, value by value; probabilities as they are."""
    if kind != "logit":
        return values
    odds_against = np.negative(values, dtype=np.float64)
    with np.errstate(over="ignore"):
        np.exp(odds_against, out=odds_against)
    odds_against += 1
    return np.asarray(np.reciprocal(odds_against, out=odds_against))


def best_class(scores: Array, lower: bool = False) -> Array:
    """Each row's best-scored class; the first of those that tie."""
    choose = np.argmin if lower else np.argmax
    rows, classes = scores.shape
    return fill(lambda at: choose(scores[at], axis=1), rows, index_type(classes), classes)


def class_log_odds(logits: Array) -> Array:
    """Each class's log odds against the rest.

    Their sigmoid is the softmax, but they keep their order where that would round to 1.
    """
    out = np.empty(logits.shape)

    def convert(at: slice) -> None:
        # In one layout, since the last bit of a row's sum depends on it.
        largest = logits[at].max(axis=1, keepdims=True)
        shifted = np.subtract(logits[at], largest, dtype=np.float64, order="C")
        odds, top = np.exp(shifted), shifted == 0
        below = np.where(top, 0, odds).sum(axis=1, keepdims=True)
        tops = top.sum(axis=1, keepdims=True)
        rest = np.where(top, below + (tops - 1), below + tops - odds)
        out[at] = shifted - np.log(np.maximum(rest, np.finfo(np.float64).tiny))

    block_map(convert, len(logits), rows_per_block(logits.shape[1]))
    return out
