"""The `average`, `labels`, `pos_label` and `zero_division` options of the per-class functions."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label, Score, check_two_classes, plain, positive_code
from clfeval.compat.decisions import Decisions, Sets, counts_of, pick, wanted_labels
from clfeval.compat.undefined import is_nan, or_else, warn
from clfeval.core.arrays import Array, Floats
from clfeval.core.errors import InputError, check_choice
from clfeval.io.labels import GAP
from clfeval.metrics.averages import known_mean, micro_counts
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import Counts

Average: TypeAlias = Literal["binary", "micro", "macro", "weighted", "samples"] | None
ZeroDivision: TypeAlias = Literal["warn"] | float

# Each class's true rows, or None beside an average.
Support: TypeAlias = Array | None

AVERAGES = ("binary", "micro", "macro", "weighted", "samples", None)
_OTHER_AVERAGES = "Set average to None, 'micro', 'macro' or 'weighted'"


class Averaged:
    """The tables that an average needs, and the way to combine a metric's values on them."""

    def __init__(self, counts: Counts, average: Average, weight: Array | None = None) -> None:
        """`counts` is one table, or one per class or row; `weight` is that of the rows."""
        self.counts = micro_counts(counts) if average == "micro" else counts
        self.average = average
        self.weight = counts.positives if average == "weighted" else weight

    def value(
        self, metric: Metric, zero_division: ZeroDivision = 0, advice: str = "", **settings: float
    ) -> Floats:
        """The averaged metric. `zero_division="warn"` takes 0 and gives a warning with `advice`."""
        values = metric(self.counts, **settings)
        if isinstance(zero_division, str):
            return self.combine(or_else(values, 0.0, self._undefined_message(metric) + advice))
        return self.combine(or_else(values, zero_division, None))

    def score(self, metric: Metric, zero_division: ZeroDivision, **settings: float) -> Score:
        """`value` for the functions that have the `zero_division` option."""
        if not is_nan(zero_division):
            check_choice("zero_division", zero_division, ("warn", 0, 1, np.nan))
        advice = ". Set zero_division to choose the value"
        return plain(self.value(metric, zero_division, advice, **settings))

    def combine(self, values: Floats) -> Floats:
        if self.average in ("binary", "micro", None):
            return values
        if self.weight is None:
            return known_mean(values)
        mean = known_mean(values, self.weight)
        # If no class has any support, fall back to the unweighted mean.
        return or_else(mean, known_mean(values), None) if np.isnan(mean).any() else mean

    def _undefined_message(self, metric: Metric) -> str:
        where = "" if self.average in ("binary", "micro") else " for some labels"
        if self.average == "samples":
            where = " for some rows"
        return f"{metric.title} is undefined{where}, since {metric.undefined}, and is taken as 0"


def read_averaged(
    decisions: Decisions, labels: ArrayLike | None, pos_label: Label | None, average: Average
) -> Averaged:
    check_choice("average", average, AVERAGES)
    if average == "binary":
        return Averaged(_positive_counts(decisions, pos_label), average)
    if pos_label not in (None, 1):
        warn(
            f"pos_label={pos_label!r} is ignored, since average={average!r}. To score that class "
            f"alone, pass labels=[{pos_label!r}]",
            UserWarning,
        )
    wanted = wanted_labels(decisions, labels)
    if average != "samples":
        return Averaged(counts_of(decisions, wanted), average)
    if not isinstance(decisions, Sets):
        raise InputError(f"average='samples' needs a column per label. {_OTHER_AVERAGES}")
    return Averaged(decisions.row_counts(wanted), average, decisions.weight)


def _positive_counts(decisions: Decisions, pos_label: Label | None) -> Counts:
    if isinstance(decisions, Sets):
        raise InputError(f"average='binary' needs one label per row. {_OTHER_AVERAGES}")
    check_two_classes(decisions.classes, _OTHER_AVERAGES)
    code, counts = positive_code(decisions.classes, pos_label), decisions.counts()
    if code == GAP:
        counts = pick(counts, np.array([GAP]))
    return Counts(*(cell.T[code] for cell in counts))


def support(counts: Counts, decisions: Decisions) -> Array:
    """Each class's true rows: whole numbers, unless they are weighted."""
    return np.asarray(counts.positives, np.float64 if decisions.weighted else np.int64)
