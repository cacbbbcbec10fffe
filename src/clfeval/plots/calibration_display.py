"""scikit-learn's CalibrationDisplay."""

from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.charts.calibration import Reliability, calibration_chart
from clfeval.compat.arguments import Label
from clfeval.compat.probability import calibration_curve
from clfeval.plots.display import CurveDisplay
from clfeval.plots.estimators import Classifier, Features, name_of, respond


class CalibrationDisplay(CurveDisplay):
    """A reliability diagram."""

    _positive = "Positive class"

    def __init__(
        self,
        prob_true: ArrayLike,
        prob_pred: ArrayLike,
        y_prob: ArrayLike,
        *,
        estimator_name: str | None = None,
        pos_label: Label | None = None,
    ) -> None:
        self.prob_true, self.prob_pred, self.y_prob = prob_true, prob_pred, y_prob
        self.estimator_name, self.pos_label = estimator_name, pos_label

    def plot(
        self,
        *,
        ax: Axes | None = None,
        name: str | None = None,
        ref_line: bool = True,
        **kwargs: Any,
    ) -> Self:
        """`kwargs` go to matplotlib's `plot`."""
        name = self.estimator_name if name is None else name
        curve = Reliability(np.asarray(self.prob_pred), np.asarray(self.prob_true), name or "")
        (panel,) = calibration_chart([curve]).panels
        diagonal = replace(panel.find("chance")[0], label="Perfectly calibrated")
        labels = ("Mean predicted probability", "Fraction of positives")
        self._draw(panel, labels, ax, [kwargs], [diagonal] if ref_line else [])
        return self

    @classmethod
    def from_estimator(
        cls,
        estimator: Classifier,
        X: Features,
        y: ArrayLike,
        *,
        n_bins: int = 5,
        strategy: Literal["uniform", "quantile"] = "uniform",
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        ref_line: bool = True,
        **kwargs: Any,
    ) -> Self:
        """`from_predictions` on a fitted classifier's scores."""
        scores, pos_label, _ = respond(estimator, X, "predict_proba", pos_label)
        return cls.from_predictions(
            y,
            scores,
            pos_label=pos_label,
            name=name_of(estimator, name),
            n_bins=n_bins,
            strategy=strategy,
            ax=ax,
            ref_line=ref_line,
            **kwargs,
        )

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_prob: ArrayLike,
        *,
        n_bins: int = 5,
        strategy: Literal["uniform", "quantile"] = "uniform",
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        ref_line: bool = True,
        **kwargs: Any,
    ) -> Self:
        """Compute the curve and draw it."""
        points = calibration_curve(
            y_true, y_prob, n_bins=n_bins, strategy=strategy, pos_label=pos_label
        )
        name = "Classifier" if name is None else name
        pos_label = 1 if pos_label is None else pos_label
        display = cls(*points, y_prob, estimator_name=name, pos_label=pos_label)
        return display.plot(ax=ax, ref_line=ref_line, **kwargs)
