"""What can be compared with what, and what a comparison gives."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array
from clfeval.inference.intervals import Estimates

Scale: TypeAlias = Literal["difference", "ratio"]


class Contrast(NamedTuple):
    """A model's value in each segment, set against another value.

    That is the `baseline` model's on the same rows, or its own in the `reference` segment, or
    else its own in all the other rows.
    """

    model: int
    baseline: int | None = None
    reference: int | None = None
    scale: Scale = "difference"


class ContrastEstimates(NamedTuple):
    estimates: Estimates
    p_value: Array


def holm(p_values: Array) -> Array:
    """Holm's step-down adjustment along the first axis. NaN is not counted as a test."""
    order = np.argsort(p_values, axis=0)
    tests = np.count_nonzero(~np.isnan(p_values), axis=0)
    steps = tests - np.arange(len(order)).reshape(-1, *[1] * (order.ndim - 1))
    raised = np.maximum.accumulate(np.take_along_axis(p_values, order, 0) * steps, axis=0)
    adjusted = np.empty_like(p_values)
    np.put_along_axis(adjusted, order, np.minimum(raised, 1), 0)
    return adjusted
