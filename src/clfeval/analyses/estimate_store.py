"""The estimates, comparisons and gaps of one evaluation, each computed at most once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from clfeval.analyses.tidy import Block, tidy
from clfeval.core.errors import InputError, option
from clfeval.inference.estimating import IntervalSettings, check_replicates, estimate
from clfeval.inference.gaps import gaps
from clfeval.inference.intervals import Estimates
from clfeval.inference.paired import Difference, differences, holm
from clfeval.inference.statistics import for_task, is_per_class
from clfeval.inference.views import Backend, MemoryBackend
from clfeval.metrics.declaration import Metric, MetricKey
from clfeval.metrics.presets import (
    check_order_is_known,
    default_metrics,
    incomparable_reason,
    unavailable_reason,
)
from clfeval.metrics.registry import find_metric

MOST_FIGURES = 20_000_000
Names = Sequence[str | Metric] | str | Metric | None

_COMPARED = ("roc_auc", "gini", "average_precision", "ks", "brier", "log_loss", "accuracy",
    "balanced_accuracy", "precision", "recall", "specificity", "npv", "f1", "mcc", "kappa",
    "net_benefit", "roc_auc_macro", "average_precision_macro", "f1_macro", "f1_micro")  # fmt: skip
_GAPPED = ("roc_auc", "brier", "log_loss", "prevalence", "accuracy", "precision", "recall",
    "specificity", "queue_rate", "f1_macro")  # fmt: skip


@dataclass(frozen=True)
class Settings:
    """How to evaluate, as opposed to what."""

    # None: the task's defaults.
    metrics: Sequence[Metric] | None = None
    intervals: IntervalSettings = field(default_factory=IntervalSettings)
    baseline: int = 0
    # Values for formulas' keyword parameters: beta, max_fpr, bins.
    parameters: dict[str, Any] = field(default_factory=dict)
    as_pandas: bool = False
    # The files that were read, which no output may replace.
    input_paths: tuple[Path, ...] = ()


class EstimateStore:
    def __init__(self, backend: Backend, settings: Settings) -> None:
        self.backend, self.settings, self.schema = backend, settings, backend.schema
        self.models = range(len(self.schema.models))
        self.splits = (False, True) if self.schema.segments else (False,)
        self._own = {each.name: each for each in settings.metrics or ()}
        self._estimates: dict[tuple[int, MetricKey, bool], Estimates] = {}
        self._differences: dict[tuple[int, int, MetricKey, bool], Difference] = {}
        self._gaps: dict[tuple[int, MetricKey], Difference] = {}
        asked = settings.metrics
        self.chosen: list[Metric] = self.named(
            default_metrics(self.schema) if asked is None else asked
        )

    def named(self, names: Names) -> list[Metric]:
        """The metrics with these names, each once, with their parameters set."""
        if names is None:
            return self.chosen
        found: dict[str, Metric] = {}
        for name in [names] if isinstance(names, str | Metric) else names:
            metric = self._own.get(name) if isinstance(name, str) else None
            metric = (metric or find_metric(name)).given(**self.settings.parameters)
            if found.setdefault(metric.name, metric).key != metric.key:
                raise InputError(
                    f"Two different metrics have the name {metric.name!r}. Give each its own, "
                    "with clfeval.metric(name=...)"
                )
            check_order_is_known(metric, self.schema)
        return list(found.values())

    def is_per_class(self, metric: Metric) -> bool:
        return is_per_class(for_task(metric, self.schema.task), self.schema.task)

    def has(self, metric: Metric, model: int) -> bool:
        return unavailable_reason(metric, self.backend, model) is None

    def _shape(self, metric: Metric, split: bool) -> tuple[int, ...]:
        segments = len(self.schema.segments) if split else 1
        return (segments, len(self.schema.classes)) if self.is_per_class(metric) else (segments,)

    def _refused(self, metric: Metric, split: bool, reason: str) -> Estimates:
        found = Estimates.bare(np.full(self._shape(metric, split), np.nan))
        found.remark(True, f"Undefined: {reason}")
        return found

    def _check_size(self, pairs: Sequence[tuple[int, Metric]], split: bool) -> None:
        """Refuse too large a job before any of it is done."""
        sizes = [math.prod(self._shape(metric, split)) for _, metric in pairs]
        if sum(sizes) > MOST_FIGURES:
            raise InputError(
                f"These models, segments, classes and metrics make {sum(sizes):,} figures; the "
                f"limit is {MOST_FIGURES:,}. Choose fewer with {option('metrics')} or "
                f"{option('by')}"
            )
        intervals = self.settings.intervals
        if intervals.method in ("bootstrap", "bca"):
            resampled = (
                size
                for size, (model, metric) in zip(sizes, pairs, strict=True)
                if intervals.resamples_for(metric) and self.has(metric, model)
            )
            check_replicates(sum(resampled), intervals.resamples)

    def estimates(self, pairs: Sequence[tuple[int, Metric]], split: bool) -> list[Estimates]:
        """Of (model, metric) pairs, given model by model."""
        new = [(m, metric) for m, metric in pairs if (m, metric.key, split) not in self._estimates]
        self._check_size(new, split)
        possible = []
        for model, metric in new:
            if reason := unavailable_reason(metric, self.backend, model):
                self._estimates[model, metric.key, split] = self._refused(metric, split, reason)
            else:
                possible.append((model, metric))
        as_computed = [(model, for_task(metric, self.schema.task)) for model, metric in possible]
        found = estimate(self.backend, as_computed, split, self.settings.intervals)
        for (model, metric), each in zip(possible, found, strict=True):
            self._estimates[model, metric.key, split] = each
        return [self._estimates[model, metric.key, split] for model, metric in pairs]

    def blocks(self, names: Names = None, segments: bool = True) -> list[Block]:
        """Unasked, a model gets only the metrics that it can have."""
        asked, metrics = names is not None or self.settings.metrics is not None, self.named(names)
        pairs = [
            (m, metric) for m in self.models for metric in metrics if asked or self.has(metric, m)
        ]
        self._check_size(pairs, self.splits[: 1 + segments][-1])
        return [
            Block(model, metric.name, split, each)
            for split in self.splits[: 1 + segments]
            for (model, metric), each in zip(pairs, self.estimates(pairs, split), strict=True)
        ]

    def _headline(self, names: Names, usual: Sequence[str]) -> tuple[list[Metric], bool]:
        """The metrics to compare, and whether the user chose them."""
        if names is not None or self.settings.metrics is not None:
            return self.named(names), True
        return [m for m in self.chosen if m.name in usual and not self.is_per_class(m)], False

    def _fill(
        self,
        known: dict[Any, Difference],
        key: Callable[[MetricKey], Any],
        metrics: Sequence[Metric],
        split: bool,
        refuse: Callable[[Metric], str | None],
        compute: Callable[[list[Metric]], list[Difference]],
    ) -> list[Difference]:
        possible = []
        for metric in metrics:
            if reason := refuse(metric):
                refused = self._refused(metric, split, reason)
                known[key(metric.key)] = Difference(refused, refused.value)
            elif key(metric.key) not in known:
                possible.append(metric)
        if possible:
            found = compute([for_task(metric, self.schema.task) for metric in possible])
            known.update(zip((key(metric.key) for metric in possible), found, strict=True))
        return [known[key(metric.key)] for metric in metrics]

    def _against(
        self, model: int, baseline: int, metrics: Sequence[Metric], split: bool
    ) -> list[Difference]:
        return self._fill(
            self._differences,
            lambda key: (model, baseline, key, split),
            metrics,
            split,
            lambda metric: (
                unavailable_reason(metric, self.backend, model)
                or unavailable_reason(metric, self.backend, baseline)
                or incomparable_reason(metric, self.schema, model, baseline)
            ),
            lambda own: differences(
                self.backend, model, baseline, own, split, self.settings.intervals
            ),
        )

    def comparisons(self, names: Names, baseline: int, segments: bool) -> pl.DataFrame:
        metrics, asked = self._headline(names, _COMPARED)
        metrics = [m for m in metrics if m.interval != "none" or names is not None]
        blocks = []
        for split in self.splits[: 1 + segments]:
            found: dict[str, dict[int, Difference]] = {metric.name: {} for metric in metrics}
            for model in (each for each in self.models if each != baseline):
                own = [
                    m for m in metrics if asked or (self.has(m, model) and self.has(m, baseline))
                ]
                for metric, each in zip(
                    own, self._against(model, baseline, own, split), strict=True
                ):
                    found[metric.name][model] = each
            for name, family in found.items():
                adjusted = holm(np.array([each.p_value for each in family.values()]))
                for (model, each), p_holm in zip(family.items(), adjusted, strict=True):
                    more = {"p_value": each.p_value, "p_holm": p_holm}
                    blocks.append(Block(model, name, split, each.estimates, more))
        blocks.sort(key=lambda block: block.model)
        table = tidy(self.schema, blocks, "difference", ("p_value", "p_holm"))
        return table.insert_column(
            1, pl.Series("baseline", [self.schema.models[baseline].name] * len(table), pl.String)
        )

    def _from_rest(self, model: int, metrics: Sequence[Metric]) -> list[Difference]:
        backend = self.backend
        memory = backend if isinstance(backend, MemoryBackend) else MemoryBackend(backend.table)

        def refuse(metric: Metric) -> str | None:
            if self.is_per_class(metric):
                return f"gaps need one value per segment, such as {metric.name}_macro"
            elsewhere = memory is not backend and metric.summary not in ("counts", "matrix")
            return (
                "this gap needs the rows in memory"
                if elsewhere
                else unavailable_reason(metric, backend, model)
            )

        return self._fill(
            self._gaps,
            lambda key: (model, key),
            metrics,
            True,
            refuse,
            lambda own: gaps(memory, model, own, self.settings.intervals),
        )

    def gaps(self, names: Names) -> pl.DataFrame:
        metrics, asked = self._headline(names, _GAPPED)
        if names is None:
            metrics = [m for m in metrics if m.interval != "none" and not self.is_per_class(m)]
        blocks = []
        for model in self.models if self.schema.segments else ():
            own = [metric for metric in metrics if asked or self.has(metric, model)]
            for metric, each in zip(own, self._from_rest(model, own), strict=True):
                more = {"p_value": each.p_value, "p_holm": holm(each.p_value)}
                blocks.append(Block(model, metric.name, True, each.estimates, more))
        return tidy(self.schema, blocks, "gap", ("p_value", "p_holm"))
