"""Evaluate classifiers from their predictions.

Importing this loads NumPy and nothing heavier: all but the functions load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clfeval.base.errors import InputError as InputError
from clfeval.base.errors import UndefinedMetricWarning as UndefinedMetricWarning
from clfeval.functions import *  # noqa: F403
from clfeval.metrics.declaration import Metric as Metric
from clfeval.metrics.declaration import metric as metric
from clfeval.summaries.counts import Counts as Counts
from clfeval.summaries.mean import Rows as Rows
from clfeval.summaries.ranking import Ranking as Ranking

if TYPE_CHECKING:
    from clfeval.evaluation.estimate import Estimate as Estimate
    from clfeval.evaluation.evaluate import evaluate as evaluate
    from clfeval.evaluation.result import Evaluation as Evaluation

__version__ = "0.1.0"

_LAZY = {
    "Estimate": "evaluation.estimate",
    "Evaluation": "evaluation.result",
    "evaluate": "evaluation.evaluate",
}


def __getattr__(name: str) -> Any:
    if name == "plots":
        return import_module("clfeval.plots")
    if name not in _LAZY:
        raise AttributeError(f"module 'clfeval' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"clfeval.{_LAZY[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
