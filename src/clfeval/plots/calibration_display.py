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
    """A reliability diagram: the observed rate against the predicted probability, by bin.

    Use `from_estimator` or `from_predictions` to compute and draw it in one call.

    Parameters
    ----------
    prob_true : array-like
        The share of positives in each bin.
    prob_pred : array-like
        The mean predicted probability in each bin.
    y_prob : array-like
        Each row's predicted probability. It is kept, but not drawn.
    estimator_name : str, optional
        The curve's name in the legend.
    pos_label : label, optional
        The positive class, which the axis labels then name.

    Attributes
    ----------
    line_ : matplotlib Line2D
        The curve, once it is drawn.
    ax_ : matplotlib Axes
        The axes that it was drawn on.
    figure_ : matplotlib Figure
        The figure that holds those axes.

    Examples
    --------
    >>> from clfeval.plots import CalibrationDisplay
    >>> display = CalibrationDisplay([0.0, 1.0], [0.2, 0.7], [0.1, 0.3, 0.7])
    >>> display.plot().ax_.get_ylabel()
    'Fraction of positives'
    """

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
        """Draw the reliability diagram.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        name : str, optional
            A name for the legend, in place of the display's.
        ref_line : bool, default True
            Also draw the diagonal of perfect calibration.
        **kwargs
            Keywords for matplotlib's `plot`, to style the curve.

        Returns
        -------
        CalibrationDisplay
            This display.

        Examples
        --------
        >>> from clfeval.plots import CalibrationDisplay
        >>> display = CalibrationDisplay([0.0, 1.0], [0.2, 0.7], [0.1, 0.3, 0.7])
        >>> display.plot(name="forest", ref_line=False).line_.get_label()
        'forest'
        """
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
        """Draw the reliability diagram of a fitted classifier on the given rows.

        Parameters
        ----------
        estimator : classifier
            A fitted classifier of two classes that has `predict_proba`.
        X : array-like
            The rows to score, in any form that the estimator takes.
        y : array-like
            The true label of each row.
        n_bins : int, default 5
            How many bins to put the probabilities in. Empty bins get no point.
        strategy : {"uniform", "quantile"}, default "uniform"
            Bins of equal width, or bins with equally many rows.
        pos_label : label, optional
            The positive class. By default, the second of the estimator's `classes_`.
        name : str, optional
            The curve's name in the legend. By default, the name of the estimator's class.
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        ref_line : bool, default True
            Also draw the diagonal of perfect calibration.
        **kwargs
            Keywords for matplotlib's `plot`, to style the curve.

        Returns
        -------
        CalibrationDisplay
            The display, already drawn.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import CalibrationDisplay
        >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
        >>> model = LogisticRegression().fit(X, y)
        >>> display = CalibrationDisplay.from_estimator(model, X, y, n_bins=2)
        >>> display.prob_true.round(2).tolist()
        [0.33, 0.67]
        """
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
        """Draw the reliability diagram of predictions that are already made.

        Parameters
        ----------
        y_true : array-like
            The true label of each row.
        y_prob : array-like
            Each row's predicted probability of the positive class.
        n_bins : int, default 5
            How many bins to put the probabilities in. Empty bins get no point.
        strategy : {"uniform", "quantile"}, default "uniform"
            Bins of equal width, or bins with equally many rows.
        pos_label : label, optional
            The positive class. It may be left out if the labels are 0 and 1, or -1 and 1.
        name : str, optional
            The curve's name in the legend. By default, "Classifier".
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        ref_line : bool, default True
            Also draw the diagonal of perfect calibration.
        **kwargs
            Keywords for matplotlib's `plot`, to style the curve.

        Returns
        -------
        CalibrationDisplay
            The display, already drawn.

        Examples
        --------
        >>> from clfeval.plots import CalibrationDisplay
        >>> y_true, y_prob = [0, 0, 1, 0, 1], [0.1, 0.3, 0.4, 0.6, 0.9]
        >>> display = CalibrationDisplay.from_predictions(y_true, y_prob, n_bins=2)
        >>> display.prob_pred.round(2).tolist()
        [0.27, 0.75]
        """
        points = calibration_curve(
            y_true, y_prob, n_bins=n_bins, strategy=strategy, pos_label=pos_label
        )
        name = "Classifier" if name is None else name
        pos_label = 1 if pos_label is None else pos_label
        display = cls(*points, y_prob, estimator_name=name, pos_label=pos_label)
        return display.plot(ax=ax, ref_line=ref_line, **kwargs)
