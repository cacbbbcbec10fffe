"""One value with its interval."""

import math
from dataclasses import dataclass

from clfeval.core.formatting import format_estimate


@dataclass(frozen=True)
class Estimate:
    """A metric's value with its interval, from `ev[metric]` or `Evaluation.get`.

    Whatever is undefined is NaN, and `note` says why. `float()` and a format such as `:.2f` give
    the value alone.

    Attributes
    ----------
    value : float
        The metric's value.
    low, high : float
        The ends of its interval.
    std_error : float
        Its standard error.
    method : str or None
        How the interval was computed, such as "delong" or "wilson".
    note : str or None
        Why something is undefined, or why the interval is rough.
    metric : str
        The metric's name.
    model : str
        The model's name.

    Examples
    --------
    >>> from clfeval import evaluate
    >>> path = "examples/breast_cancer.csv"
    >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
    >>> auc = ev["roc_auc"]
    >>> print(auc)
    0.938 (0.917 to 0.955)
    >>> f"{auc:.2f}", auc.method
    ('0.94', 'delong')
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
