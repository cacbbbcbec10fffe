"""The `average`, `labels`, `pos_label` and `zero_division` options of the per-class functions."""

from typing import Any, Literal, TypeAlias

import numpy as np

from clfeval.compat.arguments import (
    Label,
    Values,
    check_two_classes,
    is_nan,
    or_else,
    positive_code,
    warn,
)
from clfeval.compat.decisions import Decisions, Sets, counts_of, pick, wanted_labels
from clfeval.core.arrays import Array, Floats
from clfeval.core.errors import InputError, check_choice
from clfeval.io.labels import GAP
from clfeval.metrics.averages import known_mean, micro_counts
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import Counts

Average: TypeAlias = Literal["binary", "micro", "macro", "weighted", "samples"] | None
ZeroDivision: TypeAlias = Literal["warn"] | float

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
        self, metric: Metric, zero_division: ZeroDivision = 0, advice: str = "", **settings: Any
    ) -> Floats:
        """The averaged metric. `zero_division="warn"` takes 0 and gives a warning with `advice`."""
        values = metric(self.counts, **settings)
        if isinstance(zero_division, str):
            return self.combine(or_else(values, 0.0, self._why(metric) + advice))
        return self.combine(or_else(values, zero_division, None))

    def combine(self, values: Floats) -> Floats:
        if self.average in ("binary", "micro", None):
            return values
        if self.weight is None:
            return known_mean(values)
        mean = known_mean(values, self.weight)
        # Where no class has any support, they count alike.
        return or_else(mean, known_mean(values), None) if np.isnan(mean).any() else mean

    def _why(self, metric: Metric) -> str:
        where = {"binary": "", "micro": "", "samples": " for some rows"}.get(
            self.average or "", " for some labels"
        )
        return f"{metric.title} is undefined{where}, since {metric.undefined}, and is taken as 0"


def read_averaged(
    decisions: Decisions, labels: Values | None, pos_label: Label | None, average: Average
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


def check_zero_division(zero_division: Any) -> None:
    if not is_nan(zero_division):
        check_choice("zero_division", zero_division, ("warn", 0, 1, np.nan))


def support(counts: Counts, decisions: Decisions) -> Array:
    """Each class's true rows: whole numbers, unless they are weighted."""
    return np.asarray(counts.positives, np.float64 if decisions.weighted else np.int64)
