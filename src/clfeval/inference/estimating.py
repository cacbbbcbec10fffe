"""Estimates with intervals, by closed form or bootstrap as the settings and the metric say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Literal, TypeAlias, get_args

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, check_choice, option
from clfeval.inference.bootstrap import Reader, Resampler, from_replicates, values_of
from clfeval.inference.intervals import Estimates, closed_form, note_shortage
from clfeval.inference.statistic import Statistic
from clfeval.inference.statistics import measure, table_design
from clfeval.inference.views import Backend
from clfeval.metrics.declaration import Metric

Intervals: TypeAlias = Literal["auto", "bootstrap", "bca", "none"]
Pair: TypeAlias = tuple[int, Metric]

MOST_RESAMPLES = 100_000
# `auto` resamples for a metric without a closed form only up to this many scores or table cells.
MOST_AUTO_ROWS = 100_000
MOST_REPLICATE_VALUES = 250_000_000


@dataclass(frozen=True)
class IntervalSettings:
    method: Intervals = "auto"
    confidence: float = 0.95
    resamples: int = 1000
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("intervals", self.method, get_args(Intervals))
        if not (isinstance(self.confidence, Real) and 0 < self.confidence < 1):
            raise InputError(
                f"{option('confidence', self.confidence)} is not between 0 and 1. Try 0.95"
            )
        if not (isinstance(self.resamples, Integral) and 20 <= self.resamples <= MOST_RESAMPLES):
            raise InputError(
                f"{option('resamples', self.resamples)} is not a whole number from 20 to the limit "
                f"of {MOST_RESAMPLES:,}. Try 2000"
            )
        if not (isinstance(self.seed, Integral) and self.seed >= 0):
            raise InputError(
                f"{option('seed', self.seed)} is not a whole number, 0 or more. Give one"
            )

    def resamples_for(self, metric: Metric) -> bool:
        if self.method == "none" or metric.interval == "none":
            return False
        return self.method != "auto" or metric.interval == "bootstrap"


def measure_pairs(
    backend: Backend, pairs: Sequence[Pair], split: bool, variances: bool
) -> list[Statistic]:
    """The readings of pairs that are given model by model."""
    return [
        replace(statistic, influence=None)
        for model in dict.fromkeys(model for model, _ in pairs)
        for statistic in measure(
            backend,
            model,
            [metric for own, metric in pairs if own == model],
            split,
            variances=variances,
        )
    ]


def estimate(
    backend: Backend, pairs: Sequence[Pair], split: bool, settings: IntervalSettings
) -> list[Estimates]:
    """Estimates of the (model, metric) pairs, which are given model by model."""
    statistics = measure_pairs(backend, pairs, split, settings.method != "none")
    found = [
        closed_form(m, r, settings.confidence) for (_, m), r in zip(pairs, statistics, strict=True)
    ]
    wanted = [k for k, (_, metric) in enumerate(pairs) if settings.resamples_for(metric)]
    for members, resampler, unavailable_reason in resampling_plans(
        backend, pairs, wanted, settings
    ):
        if resampler is None:
            for k in members:
                found[k].remark(found[k].method is None, unavailable_reason)
            continue
        read = values_of([pairs[k] for k in members], split)
        values = [statistics[k].value for k in members]
        for k, (own, replicates) in zip(
            members, resample(resampler, read, values, settings), strict=True
        ):
            statistics[k].degrees_of_freedom = table_design(backend, split).degrees_of_freedom
            found[k] = _correct_bootstrap(own, replicates, found[k], pairs[k][1], statistics[k])
    for (_, metric), statistic, each in zip(pairs, statistics, found, strict=True):
        if settings.method != "none" and metric.interval != "none":
            each.remark(
                each.method is None and not each.note.any(),
                "No interval: it needs the rows in memory",
            )
        each.remark(np.isnan(each.value), f"Undefined: {metric.undefined}", drop_interval=True)
        absent = np.isnan(each.value) & statistic.absent
        each.remark(absent, "Undefined: the class is in neither the truth nor the predictions")
    return found


def resampling_plans(
    backend: Backend, pairs: Sequence[Pair], wanted: Sequence[int], settings: IntervalSettings
) -> Iterator[tuple[list[int], Resampler | None, str]]:
    """The wanted pairs in groups that share a resampler, or a reason for having none."""
    of_labels = [k for k in wanted if pairs[k][1].summary in ("counts", "matrix")]
    for members in filter(None, (of_labels, sorted(set(wanted) - set(of_labels)))):
        rows: Dataset | None = backend.rows
        if members is of_labels and not backend.schema.weighted:
            rows = backend.table
        elif members is of_labels and rows is not None:
            rows = replace(rows, scores=[None] * len(rows.scores))
        if rows is None:
            yield members, None, "No interval: resampling needs the rows in memory"
            continue
        size = max([len(rows), *(each.values.size for each in rows.scores if each)])
        if settings.method == "auto" and size > MOST_AUTO_ROWS:
            why = (
                f"resampling over {MOST_AUTO_ROWS:,} rows needs {option('intervals', 'bootstrap')}"
            )
            yield members, None, f"No interval: {why}"
        else:
            yield members, Resampler(rows, settings.seed), ""


def check_replicates(estimates: int, resamples: int) -> None:
    if estimates * resamples > MOST_REPLICATE_VALUES:
        raise InputError(
            f"{resamples:,} resamples of {estimates:,} figures pass the limit of "
            f"{MOST_REPLICATE_VALUES:,} values. Ask for fewer with {option('metrics')} or "
            f"{option('resamples')}"
        )


def resample(
    resampler: Resampler,
    read: Reader,
    values: Sequence[Array],
    settings: IntervalSettings,
) -> Iterator[tuple[Estimates, Array]]:
    """The bootstrap interval, and the replicates, of each array that `read` gives."""
    check_replicates(sum(value.size for value in values), settings.resamples)
    replicates = resampler.replicates(settings.resamples, read)
    leave_outs = resampler.leave_outs(read) if settings.method == "bca" else None
    for k, (value, own) in enumerate(zip(values, replicates, strict=True)):
        acceleration = None if leave_outs is None else resampler.acceleration(leave_outs[k])
        yield from_replicates(value, own, settings.confidence, acceleration), own


def _correct_bootstrap(
    found: Estimates,
    replicates: Array,
    closed: Estimates,
    metric: Metric,
    statistic: Statistic,
) -> Estimates:
    """Mend the bootstrap's known failures: a biased metric, and resamples that all agree."""
    value = found.value
    if metric.bias is not None and found.method == "bootstrap":
        # The resamples overshoot the estimate much as the estimate overshoots the truth.
        middle = np.sort(replicates, axis=0)[len(replicates) // 2]
        shift = np.fmax(middle - value, 0)
        found.low = np.maximum(found.low - shift - statistic.bias, metric.bounds[0])
    found.low, found.high = np.minimum(found.low, value), np.maximum(found.high, value)
    note_shortage(found, metric, statistic)
    flat = found.high - found.low <= 1e-12 * np.abs(value)
    if closed.method is not None:
        found.low[flat], found.high[flat] = closed.low[flat], closed.high[flat]
        found.remark(flat, f"Every resample agrees, so this is the {closed.method} interval")
    else:
        found.remark(flat, "No interval: every resample agrees", drop_interval=True)
    return found
