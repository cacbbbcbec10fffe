"""Estimates with intervals, by closed form or bootstrap as the settings and the metric say."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, TypeAlias, get_args

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, check_choice, option
from clfeval.core.schema import Grouping
from clfeval.inference.backend import Backend
from clfeval.inference.bootstrap import Reader, Resampler, from_replicates, values_of
from clfeval.inference.intervals import Estimates, closed_form, note_shortage
from clfeval.inference.statistic import Detail, Statistic
from clfeval.inference.statistics import measure
from clfeval.metrics.declaration import Metric

Intervals: TypeAlias = Literal["auto", "bootstrap", "bca", "none"]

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

    @property
    def detail(self) -> Detail:
        return Detail.VALUE if self.method == "none" else Detail.VARIANCE

    @property
    def level(self) -> float | None:
        """The confidence, or None if no intervals are wanted."""
        return None if self.method == "none" else self.confidence

    def resamples_for(self, metric: Metric) -> bool:
        if self.method == "none" or metric.interval == "none":
            return False
        return self.method != "auto" or metric.interval == "bootstrap"


def estimate(
    backend: Backend,
    model: int,
    metrics: Sequence[Metric],
    grouping: Grouping,
    settings: IntervalSettings,
) -> list[Estimates]:
    """A model's estimates, by closed form or bootstrap as the settings and each metric say."""
    statistics = dict(
        zip(metrics, measure(backend, model, metrics, grouping, settings.detail), strict=True)
    )
    results = {
        metric: closed_form(metric, statistic, settings.confidence)
        for metric, statistic in statistics.items()
    }
    for members, resampler, reason in resampling_plans(
        backend, [model], metrics, grouping, settings
    ):
        if resampler is None:
            for metric in members:
                results[metric].remark(results[metric].method is None, reason)
            continue
        read = values_of(model, members, grouping)
        resampled = resample(resampler, read, [statistics[m].value for m in members], settings)
        for metric, (estimates, replicates) in zip(members, resampled, strict=True):
            statistic = statistics[metric]
            statistic.degrees_of_freedom = backend.table_design(grouping).degrees_of_freedom
            results[metric] = _correct_bootstrap(
                estimates, replicates, results[metric], metric, statistic
            )
    for metric, estimates in results.items():
        if settings.method != "none" and metric.interval != "none":
            unexplained = estimates.method is None and not estimates.note.any()
            estimates.remark(unexplained, "No interval: it needs the rows in memory")
        undefined = np.isnan(estimates.value)
        estimates.remark(undefined, f"Undefined: {metric.undefined}", drop_interval=True)
        estimates.remark(
            undefined & statistics[metric].absent,
            "Undefined: the class is in neither the truth nor the predictions",
        )
    return list(results.values())


def resampling_plans(
    backend: Backend,
    models: Sequence[int],
    metrics: Sequence[Metric],
    grouping: Grouping,
    settings: IntervalSettings,
) -> Iterator[tuple[list[Metric], Resampler | None, str]]:
    """The metrics to resample, in groups that share a resampler or a reason for having none."""
    wanted = [metric for metric in metrics if settings.resamples_for(metric)]
    of_labels = [metric for metric in wanted if metric.summary in ("counts", "matrix")]
    for members in filter(None, (of_labels, [m for m in wanted if m not in of_labels])):
        rows = None if backend.local is None else backend.local.rows
        if members is of_labels and not backend.schema.weighted:
            rows = backend.table
        elif members is of_labels and rows is not None:
            rows = rows.without_scores()
        if rows is None:
            yield members, None, "No interval: resampling needs the rows in memory"
            continue
        rows = rows.only(models, grouping)
        size = max([len(rows), *(table.values.size for table in rows.scores if table)])
        if settings.method == "auto" and size > MOST_AUTO_ROWS:
            remedy = option("intervals", "bootstrap")
            yield (
                members,
                None,
                f"No interval: resampling over {MOST_AUTO_ROWS:,} rows needs {remedy}",
            )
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
    for k, (value, draws) in enumerate(zip(values, replicates, strict=True)):
        acceleration = None if leave_outs is None else resampler.acceleration(leave_outs[k])
        yield from_replicates(value, draws, settings.confidence, acceleration), draws


def _correct_bootstrap(
    estimates: Estimates,
    replicates: Array,
    closed: Estimates,
    metric: Metric,
    statistic: Statistic,
) -> Estimates:
    """Mend the bootstrap's known failures: a biased metric, and resamples that all agree."""
    value = estimates.value
    if metric.bias is not None and estimates.method == "bootstrap":
        # The resamples overshoot the estimate much as the estimate overshoots the truth.
        middle = np.sort(replicates, axis=0)[len(replicates) // 2]
        shift = np.fmax(middle - value, 0)
        estimates.low = np.maximum(estimates.low - shift - statistic.bias, metric.bounds[0])
    estimates.low, estimates.high = (
        np.minimum(estimates.low, value),
        np.maximum(estimates.high, value),
    )
    note_shortage(estimates, metric, statistic)
    flat = estimates.high - estimates.low <= 1e-12 * np.abs(value)
    if closed.method is not None:
        estimates.low[flat], estimates.high[flat] = closed.low[flat], closed.high[flat]
        estimates.remark(flat, f"Every resample agrees, so this is the {closed.method} interval")
    else:
        estimates.remark(flat, "No interval: every resample agrees", drop_interval=True)
    return estimates
