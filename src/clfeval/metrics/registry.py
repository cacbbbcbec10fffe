"""Every declared metric, and the names that reach them."""

import re
from dataclasses import replace
from typing import get_args

from clfeval.core.errors import InputError, suggestion
from clfeval.metrics import (
    agreement,
    brier_parts,
    calibration,
    calibration_tests,
    counts,
    labels,
    losses,
    ranking,
)
from clfeval.metrics.declaration import Average, Metric

_PROBABILITY = (losses, calibration, brier_parts, calibration_tests)
METRICS: dict[str, Metric] = {
    declared.name: declared
    for family in (ranking, *_PROBABILITY, counts, agreement, labels)
    for declared in vars(family).values()
    if isinstance(declared, Metric) and declared.formula.__module__ == family.__name__
}
_ALIASES = {alias: metric for metric in METRICS.values() for alias in metric.aliases}
_PATTERNS = {
    name.replace("{k}", r"(?P<k>[1-9]\d*)").replace("{rate}", r"(?P<rate>0?\.\d+|[01])"): metric
    for name, metric in METRICS.items()
    if "{" in name
}


def averaged(metric: Metric, average: Average) -> Metric:
    """A two-class metric's average over the classes."""
    name, title = f"{metric.name}_{average}", f"{metric.title} ({average})"
    return replace(metric, name=name, title=title, average=average, aliases=())


def find_metric(name: str | Metric) -> Metric:
    """The metric with this name or alias: `auc`, `f1_macro`, `top_5_accuracy`."""
    if isinstance(name, Metric):
        return name
    wanted = str(name).strip().lower()
    if (metric := _without_average(wanted)) is not None:
        return metric
    stem, _, ending = wanted.rpartition("_")
    for average in get_args(Average):
        if ending == average and (metric := _without_average(stem)) is not None:
            return averaged(metric, average)
    known = [template.format(k=5, rate=0.1) for template in [*METRICS, *_ALIASES]]
    raise InputError(f"There is no metric {name!r}. {suggestion(wanted, known)}")


def _without_average(name: str) -> Metric | None:
    for pattern, metric in _PATTERNS.items():
        if match := re.fullmatch(pattern, name):
            typed = match.groupdict()
            values = {key: (int if key == "k" else float)(text) for key, text in typed.items()}
            return replace(metric, name=name, title=metric.title.format(**typed), settings=values)
    return None if "{" in name else METRICS.get(name) or _ALIASES.get(name)
