"""What a threshold is to be chosen for, as the user says it."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

from clfeval.analyses.thresholds.search import Goal, Limit, cost
from clfeval.analyses.thresholds.table import OUTCOMES, takes_risk
from clfeval.core.errors import InputError, listing, option
from clfeval.metrics.declaration import Metric

# The keys are metrics or their names, or for costs the four outcomes.
Bounds: TypeAlias = Mapping[Any, float] | None

MOST_FOLDS = 100


class Wish(NamedTuple):
    """The keywords of `ev.threshold()`."""

    maximize: str | Metric | None = None
    minimize: str | Metric | None = None
    costs: Bounds = None
    at_least: Bounds = None
    at_most: Bounds = None
    folds: int | None = 5

    def read(self, find_metric: Callable[[str | Metric], Metric]) -> tuple[Goal, list[Metric]]:
        """The goal, and every metric that it names. This needs no rows."""
        priced = [] if self.costs is None else [_cost_metric(self.costs)]

        def find(name: str | Metric) -> Metric:
            if name == "cost" and priced:
                return priced[0]
            if not isinstance(name, str | Metric):
                raise InputError(f"{name!r} is not a metric. Give one name, or use clfeval.metric")
            try:
                metric = find_metric(name)
            except InputError:
                if name == "cost":
                    raise InputError(
                        f"Say what each outcome costs with {option('costs')}"
                    ) from None
                raise
            if takes_risk(metric):
                raise InputError(
                    f"{metric.name} takes its costs from the threshold, so it cannot choose one. "
                    "For "
                    f"a risk t, give fp the cost t and fn the cost 1 - t in {option('costs')}"
                )
            return metric

        if self.maximize is not None and self.minimize is not None:
            raise InputError(f"Give {option('maximize')} or {option('minimize')}, not both")
        if self.maximize is None and self.minimize is None and not priced:
            raise InputError(
                f"Say what the threshold is for: {option('maximize', 'f1')}, "
                f"{option('minimize', 'fpr')} or {option('costs')}"
            )
        check_folds(self.folds)
        limits = tuple(
            Limit(metric := find(name), sign, _finite(bound, keyword, metric.name))
            for keyword, sign, given in (
                ("at_least", 1, self.at_least),
                ("at_most", -1, self.at_most),
            )
            for name, bound in _pairs(given, keyword, {"precision": 0.7}).items()
        )
        goal = Goal(
            find(self.maximize or self.minimize or "cost"), 1 if self.maximize else -1, limits
        )
        return goal, [*priced, *(limit.metric for limit in limits), goal.metric]


def check_folds(folds: int | None) -> None:
    if folds and not (isinstance(folds, Integral) and 2 <= folds <= MOST_FOLDS):
        raise InputError(
            f"{option('folds', folds)} is not a whole number from 2 to {MOST_FOLDS}. "
            "Try 5, or 0 for no cross-fitting"
        )


def _finite(value: object, keyword: str, name: str) -> float:
    if not (isinstance(value, Real) and math.isfinite(value)):
        raise InputError(
            f"{option(keyword)} gives {name} the value {value!r}. Give a finite number"
        )
    return float(value)


def _pairs(given: Bounds, keyword: str, example: Mapping[str, float]) -> Mapping[str, float]:
    if given is not None and not isinstance(given, Mapping):
        raise InputError(f"{option(keyword)} takes a dict, such as {example}")
    return given or {}


def _cost_metric(costs: Bounds) -> Metric:
    given = _pairs(costs, "costs", {"fp": 1, "fn": 5})
    if strangers := [key for key in given if key not in OUTCOMES]:
        raise InputError(
            f"{option('costs')} names {listing(strangers)}. The outcomes are {listing(OUTCOMES)}"
        )
    prices = {key: _finite(given.get(key, 0), "costs", key) for key in OUTCOMES}
    if prices["tp"] == prices["fn"] and prices["fp"] == prices["tn"]:
        raise InputError(
            f"Every threshold would cost the same. Give fp or fn a cost in {option('costs')}"
        )
    return cost.given(**prices)
