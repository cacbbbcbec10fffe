"""Whether recalibration would help: the model beside each method, cross-fitted."""

from collections.abc import Sequence
from dataclasses import replace

from clfeval.analyses.context import Context
from clfeval.analyses.estimate_store import EstimateStore
from clfeval.analyses.selection import Selection
from clfeval.backends.memory import MemoryBackend
from clfeval.metrics.presets import RECALIBRATION
from clfeval.metrics.registry import find_metric
from clfeval.recalibration.cross_fitting import cross_fitted


def recalibrated(
    context: Context, chosen: Selection, methods: Sequence[str] | str | None, folds: int
) -> Context:
    chosen._replace(class_=0).view("recalibration")
    names = [methods] if isinstance(methods, str) else methods
    seed = context.settings.intervals.seed
    rows = cross_fitted(chosen.rows("recalibration"), chosen.number, names, folds, seed)
    settings = replace(context.settings, metrics=list(map(find_metric, RECALIBRATION)), baseline=0)
    return Context(EstimateStore(MemoryBackend(rows), settings))
