"""One value with its interval."""

import math
from dataclasses import dataclass

from clfeval.core.formatting import format_estimate


@dataclass(frozen=True)
class Estimate:
    """A metric's `value`, with its interval's `low`, `high`, `std_error` and `method`.

    Whatever is undefined is NaN, and `note` says why.
    """

    value: float
    low: float
    high: float
    std_error: float
    method: str | None
    note: str | None
    metric: str
    model: str

    def __float__(self) -> float:
        return self.value

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)

    def __str__(self) -> str:
        if math.isnan(self.value):
            return self.note or "undefined"
        return format_estimate(self.value, self.low, self.high)
