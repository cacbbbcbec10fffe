"""One figure with its interval."""

import math
from dataclasses import dataclass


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
        interval = (
            ""
            if math.isnan(self.low)
            else f" ({format_number(self.low)} to {format_number(self.high)})"
        )
        return format_number(self.value) + interval


def format_number(value: float | None) -> str:
    """Three decimals, or as many as it takes to tell a small number from 0 or a score from 1."""
    if value is None or math.isnan(value):
        return "n/a"
    size = abs(value)
    if size >= 100:
        return f"{value:,.0f}" if size < 1e12 else f"{value:.3g}"
    if 1e-12 < size < 0.001:
        return f"{value:.5f}" if size >= 0.0001 else f"{value:.1e}"
    if 0.9995 <= size < 1 - 1e-12:
        return f"{math.trunc(value * 1e4) / 1e4:.4f}"
    return f"{round(value, 3) + 0.0:.3f}"
