"""How `metric_at_thresholds` gets a metric's values at all thresholds in one call.

A metric of labels reads its rows, and hands them to a function of `Decisions` that takes the
same options. That function works just as well on `Tables`, one for each threshold.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar

Scorer: TypeAlias = Callable[..., Any]
ScorerT = TypeVar("ScorerT", bound=Scorer)


def sweeps_with(score_tables: Scorer) -> Callable[[ScorerT], ScorerT]:
    """Note that `score_tables(tables, **options)` computes the decorated metric."""

    def mark(metric: ScorerT) -> ScorerT:
        defaults = dict(metric.__kwdefaults__ or {})
        defaults.pop("sample_weight", None)
        # The metric is named too, because `functools.wraps` copies attributes onto a wrapper,
        # which may change the rows or the result.
        vars(metric)["_sweep"] = (metric, partial(score_tables, **defaults))
        return metric

    return mark


def table_scorer(metric: Scorer) -> Scorer | None:
    """The function of `Tables` that computes the metric, if it has one."""
    if type(metric) is partial:
        inner = table_scorer(metric.func)
        if inner is None or metric.args or "sample_weight" in metric.keywords:
            return None
        return partial(inner, **metric.keywords)
    owner, score_tables = getattr(metric, "_sweep", (None, None))
    return score_tables if owner is metric else None
