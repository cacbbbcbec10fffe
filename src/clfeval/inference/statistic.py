"""A metric's value with what its interval needs."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from clfeval.core.arrays import Array, Floats
from clfeval.inference.design import SamplingDesign


class Detail(IntEnum):
    """How much of a Statistic is wanted. Each level includes those before it."""

    VALUE = 0
    VARIANCE = 1
    INFLUENCE = 2


@dataclass
class Statistic:
    """Arrays have the shape (segments,), or (segments, classes) for a value per class.

    Resamples, if any, come on a leading axis.
    """

    value: Array
    # None if there is no closed form here.
    variance: Array | None = None
    # The effective number of rows behind it, for when the variance says nothing, as at 0/n.
    size: Floats = 0.0
    bias: Floats = 0.0
    # For a count: the rows that it is a share of.
    total: Floats = 1.0
    # Where to centre the interval, if an empty cell puts the value at the end of its scale.
    centre: Array | None = None
    degrees_of_freedom: Array | None = None
    # Given a class, or None for a single value: the influence of each row of `design`.
    influence: Callable[[int | None], Array] | None = None
    design: SamplingDesign | None = None
    # True where the class is in neither truth nor predictions.
    absent: Floats = False

    def attach(self, design: SamplingDesign, influence: Callable[[int | None], Array]) -> None:
        """Record where each row's influence value can be had."""
        self.design, self.influence = design, influence
        self.degrees_of_freedom = design.degrees_of_freedom
