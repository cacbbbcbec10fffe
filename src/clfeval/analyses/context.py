"""What every analysis starts from: one evaluation's rows, settings and estimates."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from clfeval.analyses.estimate import Estimate
from clfeval.analyses.estimate_store import EstimateStore, Settings
from clfeval.analyses.selection import (
    Label,
    Segment,
    Selection,
    class_needed,
    class_number,
    position,
    segment_name,
)
from clfeval.analyses.trivial import trivial_rows
from clfeval.backends.memory import MemoryBackend
from clfeval.core.arrays import Array, cached
from clfeval.core.errors import InputError, NeedsRowsError
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.inference.count_statistics import CountStatistics
from clfeval.inference.estimating import IntervalSettings
from clfeval.metrics.declaration import Metric

T = TypeVar("T")


class Context:
    """Models and classes are given by position here, and segments by name.

    `stored` is what a result that was loaded from JSON knows in place of its rows.
    """

    def __init__(self, store: EstimateStore, stored: Mapping[str, Any] | None = None) -> None:
        self.store, self.stored = store, stored or {}
        self.backend, self.schema, self.settings = store.backend, store.schema, store.settings
        self.task, self.names = self.schema.task, self.schema.model_names
        self.models, self.baseline = store.models, store.settings.baseline
        self._known: dict[object, object] = {}

    def remember(self, compute: Callable[["Context"], T]) -> T:
        """`compute(self)`, done only once."""
        if compute not in self._known:
            self._known[compute] = compute(self)
        return cast(T, self._known[compute])

    def model(self, name: str | None) -> int:
        """The position of the model with this name; the baseline's for None."""
        return self.baseline if name is None else position(str(name), self.names, "model")

    def estimate(
        self, metric: Metric, model: int, segment: str | None = None, class_: int | None = None
    ) -> Estimate:
        grouping, code = (ALL_ROWS, 0) if segment is None else self.schema.segments[segment]
        self.check_class(metric, class_)
        (estimates,) = self.store.estimates(model, [metric], grouping)
        where = (code,) if class_ is None else (code, class_)
        arrays = (estimates.value, estimates.low, estimates.high, estimates.std_error)
        value, low, high, std_error = (float(array[where]) for array in arrays)
        method = None if np.isnan(low) else estimates.method
        note = estimates.notes[estimates.note[where]]
        return Estimate(value, low, high, std_error, method, note, metric.name, self.names[model])

    def check_class(self, metric: Metric, class_: int | None) -> None:
        """Refuse a class for a metric of the whole task, and the lack of one for any other."""
        if self.store.is_per_class(metric) and class_ is None:
            raise class_needed(self.schema, f"{metric.name} (unlike {metric.name}_macro)")
        if class_ is not None and not self.store.is_per_class(metric):
            raise InputError(f"{metric.name} has one value for all the classes. Leave out class_")

    def select(
        self, model: str | None = None, segment: Segment | None = None, class_: Label | None = None
    ) -> Selection:
        """From the names that a user gives."""
        backend, name = self.backend, None
        if segment is not None:
            name = segment_name(self.schema, segment)
            backend = backend.segment(*self.schema.segments[name])
        return Selection(backend, self.model(model), class_number(self.schema, class_), name)

    def select_each(
        self,
        model: str | Sequence[str] | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
    ) -> list[Selection]:
        """Like `select`, but None stands for every model that has scores, and for every class."""
        one = self.select(None, segment, class_)
        names = (
            self.names if model is None else model if isinstance(model, list | tuple) else [model]
        )
        models = [self.model(str(name)) for name in names]
        scored = [number for number in models if self.schema.models[number].has_scores]
        every_class = class_ is None and self.task != "binary"
        classes = range(len(self.schema.classes)) if every_class else [one.class_]
        return [one._replace(number=m, class_=c) for m in scored or models[:1] for c in classes]

    @cached
    def class_totals(self) -> tuple[Array, float]:
        """The weight of each class (of a binary task's positives alone), and that of all rows."""
        if "class_weights" in self.stored:
            return np.array(self.stored["class_weights"], float), self.stored["total_weight"]
        counts = CountStatistics(self.backend.table_design(), 0).counts[0]
        return counts.positives, float(counts.total[0])

    @property
    def base_rates(self) -> Array:
        """Each class's share of the weight; for a binary task, the positives' alone."""
        weights, total = self.class_totals
        return np.minimum(weights / total, 1)

    def segment_rows(self, grouping: Grouping) -> Array:
        if "segment_rows" in self.stored:
            return np.array(self.stored["segment_rows"][grouping.number])
        table = self.backend.table
        return np.bincount(np.asarray(table.codes(grouping)), table.count, grouping.size)

    def trivial(self, metric: Metric, class_: int | None = None) -> float:
        """The value for a model that gives every row the base rates and the commonest label."""
        # Base rates do not say which labels occur together.
        if self.task == "multilabel" and (
            metric.average == "samples" or "rows_right" in metric.traits
        ):
            return np.nan
        try:
            return self._trivial.estimate(metric, 0, None, class_).value
        except NeedsRowsError:
            return np.nan

    @cached
    def _trivial(self) -> "Context":
        rows = trivial_rows(self.schema, self.base_rates, self.class_totals[1])
        settings = Settings((), IntervalSettings("none"), parameters=self.settings.parameters)
        return Context(EstimateStore(MemoryBackend(rows), settings))
