"""Whether scores are probabilities, logits or just ranks."""

from typing import Literal, TypeAlias, get_args

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import fill
from clfeval.core.errors import InputError, check_choice, option
from clfeval.core.scores import ScoreKind, Scores
from clfeval.io.numbers import check_probabilities
from clfeval.io.origin import Origin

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
