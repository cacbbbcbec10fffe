"""Maps from scores to better probabilities."""

from typing import TYPE_CHECKING, Any

from clfeval.recalibration.calibrator import Calibrator as Calibrator
from clfeval.recalibration.methods import BetaCalibrator as BetaCalibrator
from clfeval.recalibration.methods import IsotonicCalibrator as IsotonicCalibrator
from clfeval.recalibration.methods import PlattCalibrator as PlattCalibrator
from clfeval.recalibration.methods import PriorShiftCalibrator as PriorShiftCalibrator
from clfeval.recalibration.methods import TemperatureCalibrator as TemperatureCalibrator
from clfeval.recalibration.methods import load_calibrator as load_calibrator

if TYPE_CHECKING:
    from clfeval.recalibration.estimator import CalibratedClassifierCV as CalibratedClassifierCV


def __getattr__(name: str) -> Any:
    if name != "CalibratedClassifierCV":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # This one alone needs scikit-learn.
    from clfeval.recalibration.estimator import CalibratedClassifierCV

    return CalibratedClassifierCV
