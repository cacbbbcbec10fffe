"""Evaluate classifiers from their predictions.

Importing this loads NumPy and nothing heavier: all but the functions load on first use.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from clfeval import compat
from clfeval.compat import *  # noqa: F403
from clfeval.core import forks as _forks  # noqa: F401 (it must see every fork from now on)
from clfeval.core.errors import InputError as InputError
from clfeval.core.errors import UndefinedMetricWarning as UndefinedMetricWarning
from clfeval.core.version import VERSION as _VERSION
from clfeval.metrics.declaration import Metric as Metric
from clfeval.metrics.declaration import metric as metric
from clfeval.summaries.counts import Counts as Counts
from clfeval.summaries.mean import Rows as Rows
from clfeval.summaries.ranking import Ranking as Ranking

if TYPE_CHECKING:
    from clfeval.analyses.estimate import Estimate as Estimate
    from clfeval.analyses.thresholds.choice import ThresholdChoice as ThresholdChoice
    from clfeval.api.accumulator import Accumulator as Accumulator
    from clfeval.api.compare_calibration import compare_calibration as compare_calibration
    from clfeval.api.evaluate import evaluate as evaluate
    from clfeval.api.evaluation import Evaluation as Evaluation
    from clfeval.api.load import load as load
    from clfeval.recalibration import BetaCalibrator as BetaCalibrator
    from clfeval.recalibration import CalibratedClassifierCV as CalibratedClassifierCV
    from clfeval.recalibration import IsotonicCalibrator as IsotonicCalibrator
    from clfeval.recalibration import PlattCalibrator as PlattCalibrator
    from clfeval.recalibration import PriorShiftCalibrator as PriorShiftCalibrator
    from clfeval.recalibration import TemperatureCalibrator as TemperatureCalibrator
    from clfeval.recalibration import load_calibrator as load_calibrator

__version__ = _VERSION

_LAZY = {
    "Accumulator": "api.accumulator",
    "Estimate": "analyses.estimate",
    "Evaluation": "api.evaluation",
    "ThresholdChoice": "analyses.thresholds.choice",
    "load": "api.load",
    "evaluate": "api.evaluate",
    "compare_calibration": "api.compare_calibration",
    "BetaCalibrator": "recalibration",
    "CalibratedClassifierCV": "recalibration",
    "IsotonicCalibrator": "recalibration",
    "PlattCalibrator": "recalibration",
    "PriorShiftCalibrator": "recalibration",
    "TemperatureCalibrator": "recalibration",
    "load_calibrator": "recalibration",
}


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return _public_names()
    if name == "plots":
        return import_module("clfeval.plots")
    if name not in _LAZY:
        raise AttributeError(f"module 'clfeval' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"clfeval.{_LAZY[name]}"), name)
    return globals()[name]


def _public_names() -> list[str]:
    """What `import *` gives, which must not fail for want of an extra."""
    names = {"Counts", "InputError", "Metric", "Ranking", "Rows", "UndefinedMetricWarning"}
    names |= {"metric", *compat.__all__, *_LAZY}
    if find_spec("sklearn") is None:
        names -= {"CalibratedClassifierCV", "compare_calibration"}
    return sorted(names)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY})
