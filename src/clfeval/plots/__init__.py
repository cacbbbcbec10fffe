"""The plotting calls of scikit-learn, scikit-plot and yellowbrick, with their arguments."""

from clfeval.plots.calibration_display import CalibrationDisplay
from clfeval.plots.confusion_display import ConfusionMatrixDisplay
from clfeval.plots.det_display import DetCurveDisplay
from clfeval.plots.discrimination import DiscriminationThreshold
from clfeval.plots.precision_recall_display import PrecisionRecallDisplay
from clfeval.plots.roc_display import RocCurveDisplay
from clfeval.plots.scikit_plot import (
    plot_calibration_curve,
    plot_confusion_matrix,
    plot_cumulative_gain,
    plot_ks_statistic,
    plot_lift_curve,
    plot_precision_recall,
    plot_roc,
)

__all__ = [
    "CalibrationDisplay",
    "ConfusionMatrixDisplay",
    "DetCurveDisplay",
    "DiscriminationThreshold",
    "PrecisionRecallDisplay",
    "RocCurveDisplay",
    "plot_calibration_curve",
    "plot_confusion_matrix",
    "plot_cumulative_gain",
    "plot_ks_statistic",
    "plot_lift_curve",
    "plot_precision_recall",
    "plot_roc",
]
