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
    found.name: found
    for family in (ranking, *_PROBABILITY, counts, agreement, labels)
    for found in vars(family).values()
    if isinstance(found, Metric) and found.formula.__module__ == family.__name__
}
_ALIASES = {alias: each for each in METRICS.values() for alias in each.aliases}
_PATTERNS = {
    name.replace("{k}", r"(?P<k>[1-9]\d*)").replace("{rate}", r"(?P<rate>0?\.\d+|[01])"): each
    for name, each in METRICS.items()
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
    if (found := _plain(wanted)) is not None:
        return found
    stem, _, ending = wanted.rpartition("_")
    for average in get_args(Average):
        if ending == average and (found := _plain(stem)) is not None:
            return averaged(found, average)
    known = [each.format(k=5, rate=0.1) for each in [*METRICS, *_ALIASES]]
    raise InputError(f"There is no metric {name!r}. {suggestion(wanted, known)}")


def _plain(name: str) -> Metric | None:
    for pattern, each in _PATTERNS.items():
        if match := re.fullmatch(pattern, name):
            typed = match.groupdict()
            values = {key: (int if key == "k" else float)(text) for key, text in typed.items()}
            return replace(each, name=name, title=each.title.format(**typed), settings=values)
    return None if "{" in name else METRICS.get(name) or _ALIASES.get(name)
