"""What takes the place of an undefined value, and the warning that says so."""

import math
import sys
import warnings
from numbers import Real

import numpy as np

from clfeval.core.arrays import Floats
from clfeval.core.errors import UndefinedMetricWarning


def warn(message: str, category: type[Warning] = UndefinedMetricWarning) -> None:
    """Warn at the line that called the library."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("clfeval."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def or_else(value: Floats, substitute: Floats, why: str | None) -> Floats:
    """The value with `substitute` where it is NaN, and a warning that says `why`, if given."""
    undefined = value != value
    if not np.count_nonzero(undefined):
        return value
    if why is not None:
        warn(why)
    return np.asarray(np.where(undefined, substitute, value))[()]


def is_nan(value: object) -> bool:
    return isinstance(value, Real) and math.isnan(value)
