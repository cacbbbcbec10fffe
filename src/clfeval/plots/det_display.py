"""scikit-learn's DetCurveDisplay."""

from typing import Any, Self

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label
from clfeval.compat.curves import det_curve
from clfeval.plots.display import CurveDisplay, curves_panel
from clfeval.plots.estimators import Classifier, Features, ResponseMethod, name_of, respond


class DetCurveDisplay(CurveDisplay):
    """A chart of a detection error trade-off (DET) curve.

    Both axes have a normal scale, so the line's coordinates are the rates' normal quantiles.

    Use `from_estimator` or `from_predictions` to compute and draw it in one call.

    Parameters
    ----------
    fpr : array-like
        The false positive rate at each threshold.
    fnr : array-like
        The false negative rate at the same thresholds.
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
    >>> from clfeval.plots import DetCurveDisplay
    >>> display = DetCurveDisplay(fpr=[0.4, 0.2, 0.1], fnr=[0.1, 0.2, 0.5])
    >>> display.plot().ax_.get_ylabel()
    'False Negative Rate'
    """

    def __init__(
        self,
        *,
        fpr: ArrayLike,
        fnr: ArrayLike,
        estimator_name: str | None = None,
        pos_label: Label | None = None,
    ) -> None:
        self.fpr, self.fnr = fpr, fnr
        self.estimator_name, self.pos_label = estimator_name, pos_label

    def plot(self, ax: Axes | None = None, *, name: str | None = None, **kwargs: Any) -> Self:
        """Draw the DET curve.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        name : str, optional
            A name for the legend, in place of the display's.
        **kwargs
            Keywords for matplotlib's `plot`, to style the curve.

        Returns
        -------
        DetCurveDisplay
            This display.

        Examples
        --------
        >>> from clfeval.plots import DetCurveDisplay
        >>> display = DetCurveDisplay(fpr=[0.4, 0.2, 0.1], fnr=[0.1, 0.2, 0.5])
        >>> display.plot(color="red").line_.get_color()
        'red'
        """
        name = self.estimator_name if name is None else name
        panel, looks = curves_panel("det", self.fpr, self.fnr, name, curve_kwargs=kwargs)
        self._draw(panel, ("False Positive Rate", "False Negative Rate"), ax, looks)
        return self

    @classmethod
    def from_estimator(
        cls,
        estimator: Classifier,
        X: Features,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = True,
        response_method: ResponseMethod = "auto",
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        **kwargs: Any,
    ) -> Self:
        """Draw the DET curve of a fitted classifier on the given rows.

        Parameters
        ----------
        estimator : classifier
            A fitted classifier of two classes, or a pipeline that ends in one.
        X : array-like
            The rows to score, in any form that the estimator takes.
        y : array-like
            The true label of each row.
        sample_weight : array-like, optional
            A weight for each row.
        drop_intermediate : bool, default True
            Leave out the points that do not change the curve's shape.
        response_method : {"auto", "predict_proba", "decision_function"}, default "auto"
            The method that gives the scores. "auto" tries `predict_proba` first.
        pos_label : label, optional
            The positive class. By default, the second of the estimator's `classes_`.
        name : str, optional
            The curve's name in the legend. By default, the name of the estimator's class.
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        **kwargs
            Keywords for matplotlib's `plot`, to style the curve.

        Returns
        -------
        DetCurveDisplay
            The display, already drawn.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import DetCurveDisplay
        >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
        >>> model = LogisticRegression().fit(X, y)
        >>> display = DetCurveDisplay.from_estimator(model, X, y)
        >>> display.line_.get_label()
        'LogisticRegression'
        """
        scores, pos_label, _ = respond(estimator, X, response_method, pos_label)
        return cls.from_predictions(
            y,
            scores,
            pos_label=pos_label,
            name=name_of(estimator, name),
            sample_weight=sample_weight,
            drop_intermediate=drop_intermediate,
            ax=ax,
            **kwargs,
        )

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = True,
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        y_pred: ArrayLike | None = None,
        **kwargs: Any,
    ) -> Self:
        """Draw the DET curve of predictions that are already made.

        Parameters
        ----------
        y_true : array-like
            The true label of each row.
        y_score : array-like, optional
            Each row's score. A higher score means that the positive class is more likely.
        sample_weight : array-like, optional
            A weight for each row.
        drop_intermediate : bool, default True
            Leave out the points that do not change the curve's shape.
        pos_label : label, optional
            The positive class. It may be left out if the labels are 0 and 1, or -1 and 1.
        name : str, optional
            The curve's name in the legend. By default, "Classifier".
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        y_pred : array-like, optional
            Another name for `y_score`.
        **kwargs
            Keywords for matplotlib's `plot`, to style the curve.

        Returns
        -------
        DetCurveDisplay
            The display, already drawn.

        Examples
        --------
        >>> from clfeval.plots import DetCurveDisplay
        >>> y_true, y_score = [0, 0, 1, 0, 1], [0.1, 0.3, 0.4, 0.6, 0.9]
        >>> display = DetCurveDisplay.from_predictions(y_true, y_score)
        >>> display.fnr.tolist()
        [0.0, 0.5, 0.5]
        """
        scores: Any = y_pred if y_score is None else y_score
        fpr, fnr, _ = det_curve(y_true, scores, pos_label, sample_weight, drop_intermediate)
        name = "Classifier" if name is None else name
        pos_label = 1 if pos_label is None else pos_label
        return cls(fpr=fpr, fnr=fnr, estimator_name=name, pos_label=pos_label).plot(ax, **kwargs)
