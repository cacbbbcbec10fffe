"""The estimates and contrasts of one evaluation, each computed when first needed, and once."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import numpy as np

from clfeval.core.errors import InputError, option
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.inference.backend import Backend
from clfeval.inference.contrasts import Contrast, ContrastEstimates
from clfeval.inference.estimating import IntervalSettings, check_replicates, estimate
from clfeval.inference.gaps import group_contrasts
from clfeval.inference.intervals import Estimates
from clfeval.inference.paired import paired_contrasts
from clfeval.metrics.availability import (
    check_order_is_known,
    incomparable_reason,
    unavailable_reason,
)
from clfeval.metrics.declaration import Metric, MetricKey
from clfeval.metrics.presets import default_metrics
from clfeval.metrics.registry import find_metric
from clfeval.metrics.tasks import for_task, is_per_class

T = TypeVar("T")
MetricNames: TypeAlias = Sequence[str | Metric] | str | Metric | None

MOST_ESTIMATES = 20_000_000


@dataclass(frozen=True)
class Settings:
    """How to evaluate, as opposed to what."""

    # None: the task's defaults.
    metrics: Sequence[Metric] | None = None
    intervals: IntervalSettings = field(default_factory=IntervalSettings)
    baseline: int = 0
    # Values for formulas' keyword parameters: beta, max_fpr, bins.
    parameters: dict[str, float] = field(default_factory=dict)


class EstimateStore:
    """`chosen` has the metrics that were asked for, or else the task's defaults."""

    def __init__(self, backend: Backend, settings: Settings) -> None:
        self.backend, self.settings, self.schema = backend, settings, backend.schema
        self.models = range(len(self.schema.models))
        self.is_default = settings.metrics is None
        self._by_name = {metric.name: metric for metric in settings.metrics or ()}
        self._estimates: dict[tuple[int, Grouping], dict[MetricKey, Estimates]] = {}
        self._contrasts: dict[tuple[Contrast, Grouping], dict[MetricKey, ContrastEstimates]] = {}
        self.chosen: list[Metric] = self.named(
            default_metrics(self.schema) if settings.metrics is None else settings.metrics
        )

    def named(self, names: MetricNames) -> list[Metric]:
        """The metrics with these names, each once, with their parameters set."""
        if names is None:
            return self.chosen
        metrics: dict[str, Metric] = {}
        for name in [names] if isinstance(names, str | Metric) else names:
            metric = self._by_name.get(name) if isinstance(name, str) else None
            metric = (metric or find_metric(name)).given(**self.settings.parameters)
            if metrics.setdefault(metric.name, metric).key != metric.key:
                raise InputError(
                    f"Two different metrics have the name {metric.name!r}. Give each its own, "
                    "with clfeval.metric(name=...)"
                )
            check_order_is_known(metric, self.schema)
        return list(metrics.values())

    def is_per_class(self, metric: Metric) -> bool:
        return is_per_class(metric, self.schema.task)

    def has(self, metric: Metric, model: int) -> bool:
        return unavailable_reason(metric, self.schema, model) is None

    def available(self, metrics: Iterable[Metric], *models: int) -> list[Metric]:
        """Those that all of these models have; without any, those that some model has."""
        if not models:
            return [m for m in metrics if any(self.has(m, model) for model in self.models)]
        return [m for m in metrics if all(self.has(m, model) for model in models)]

    def held(
        self, names: Iterable[str] | None = None, *models: int, per_class: bool = False
    ) -> list[Metric]:
        """The chosen metrics with these names, in their order, that are `available`."""
        by_name = {metric.name: metric for metric in self.chosen}
        metrics = self.chosen if names is None else [by_name[n] for n in names if n in by_name]
        return self.available((m for m in metrics if self.is_per_class(m) == per_class), *models)

    def first_held(self, names: Iterable[str], *models: int) -> Metric | None:
        return next(iter(self.held(names, *models)), None)

    def estimates(
        self, model: int, metrics: Sequence[Metric], grouping: Grouping = ALL_ROWS
    ) -> list[Estimates]:
        """Metrics that are asked for together share their passes over the rows."""
        return self._remembered(
            self._estimates.setdefault((model, grouping), {}),
            metrics,
            lambda metric: self._undefined(metric, grouping, self._reason(metric, model)),
            lambda new: self._compute_estimates(model, new, grouping),
        )

    def contrasts(
        self, contrast: Contrast, metrics: Sequence[Metric], grouping: Grouping = ALL_ROWS
    ) -> list[ContrastEstimates]:
        def undefined(metric: Metric) -> ContrastEstimates | None:
            estimates = self._undefined(metric, grouping, self._contrast_reason(metric, contrast))
            return None if estimates is None else ContrastEstimates(estimates, estimates.value)

        return self._remembered(
            self._contrasts.setdefault((contrast, grouping), {}),
            metrics,
            undefined,
            lambda new: self._compute_contrasts(contrast, new, grouping),
        )

    def check_size(self, metrics: Sequence[Metric], groupings: Iterable[Grouping]) -> None:
        """Refuse too large a job before any of it is done."""
        segments, intervals = sum(grouping.size for grouping in groupings), self.settings.intervals
        sizes = {
            metric: segments
            * math.prod(self._shape(metric, ALL_ROWS))
            * sum(self.has(metric, model) for model in self.models)
            for metric in metrics
        }
        if (size := sum(sizes.values())) > MOST_ESTIMATES:
            raise InputError(
                f"These models, segments, classes and metrics make {size:,} figures; the limit is "
                f"{MOST_ESTIMATES:,}. Choose fewer with {option('metrics')} or {option('by')}"
            )
        if intervals.method in ("bootstrap", "bca"):
            resampled = (size for metric, size in sizes.items() if intervals.resamples_for(metric))
            check_replicates(sum(resampled), intervals.resamples)

    def _remembered(
        self,
        known: dict[MetricKey, T],
        metrics: Sequence[Metric],
        undefined: Callable[[Metric], T | None],
        compute: Callable[[list[Metric]], Sequence[T]],
    ) -> list[T]:
        new: dict[MetricKey, Metric] = {}
        for metric in metrics:
            if metric.key not in known and (blank := undefined(metric)) is not None:
                known[metric.key] = blank
            elif metric.key not in known:
                new[metric.key] = for_task(metric, self.schema.task)
        if new:
            known.update(zip(new, compute(list(new.values())), strict=True))
        return [known[metric.key] for metric in metrics]

    def _compute_estimates(
        self, model: int, metrics: list[Metric], grouping: Grouping
    ) -> list[Estimates]:
        if grouping.splits:
            self.check_size(metrics, [grouping])
        return estimate(self.backend, model, metrics, grouping, self.settings.intervals)

    def _compute_contrasts(
        self, contrast: Contrast, metrics: list[Metric], grouping: Grouping
    ) -> list[ContrastEstimates]:
        intervals = self.settings.intervals
        if contrast.baseline is not None:
            return paired_contrasts(self.backend, contrast, metrics, grouping, intervals)
        return group_contrasts(self.backend.local_labels(), contrast, metrics, grouping, intervals)

    def _reason(self, metric: Metric, model: int) -> str | None:
        return unavailable_reason(metric, self.schema, model)

    def _contrast_reason(self, metric: Metric, contrast: Contrast) -> str | None:
        reason = self._reason(metric, contrast.model)
        if contrast.scale == "ratio" and metric.bounds[0] < 0:
            return reason or "a ratio needs a metric that cannot be negative"
        if contrast.baseline is not None:
            reason = reason or self._reason(metric, contrast.baseline)
            return reason or incomparable_reason(
                metric, self.schema, contrast.model, contrast.baseline
            )
        if self.is_per_class(metric):
            return f"gaps need one value per segment, such as {metric.name}_macro"
        return self._backend_reason(metric) or reason

    def _backend_reason(self, metric: Metric) -> str | None:
        if self.backend.local is None and metric.summary not in ("counts", "matrix"):
            return "this gap needs the rows in memory"
        return None

    def _shape(self, metric: Metric, grouping: Grouping) -> tuple[int, ...]:
        if self.is_per_class(metric):
            return grouping.size, len(self.schema.classes)
        return (grouping.size,)

    def _undefined(
        self, metric: Metric, grouping: Grouping, reason: str | None
    ) -> Estimates | None:
        if reason is None:
            return None
        estimates = Estimates.bare(np.full(self._shape(metric, grouping), np.nan))
        estimates.remark(True, f"Undefined: {reason}")
        return estimates
