"""scikit-learn's PrecisionRecallDisplay."""

from dataclasses import replace
from typing import Any, Self

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.analyses.ranking.curve_panels import guide
from clfeval.compat.arguments import Label
from clfeval.compat.curves import precision_recall_curve
from clfeval.core.errors import InputError
from clfeval.plots.display import (
    CurveKeywords,
    Curves,
    Keywords,
    Names,
    as_list,
    curves_panel,
    legend_label,
)
from clfeval.plots.estimators import Classifier, Features, ResponseMethod, name_of, respond
from clfeval.plots.fold_display import FoldCurveDisplay


class PrecisionRecallDisplay(FoldCurveDisplay):
    """A chart of one precision-recall curve, or of several, drawn in steps.

    Use `from_estimator` or `from_predictions` to compute and draw it in one call.

    Parameters
    ----------
    precision : array-like or list of array-like
        The precision at each threshold; a list of arrays for several curves.
    recall : array-like or list of array-like
        The recall at the same thresholds.
    average_precision : float or list of float, optional
        Each curve's average precision, to show in the legend.
    name : str or list of str, optional
        A name for the legend, or one for each curve.
    pos_label : label, optional
        The positive class, which the axis labels then name.
    prevalence_pos_label : float or list of float, optional
        The share of rows that are positive. The chance level needs it.
    estimator_name : str, optional
        Another name for `name`.

    Attributes
    ----------
    line_ : matplotlib Line2D or list
        The curve, or each of the curves, once drawn.
    chance_level_ : matplotlib Line2D, list or None
        The chance level, if it was drawn.
    ax_ : matplotlib Axes
        The axes that it was drawn on.
    figure_ : matplotlib Figure
        The figure that holds those axes.

    Examples
    --------
    >>> from clfeval.plots import PrecisionRecallDisplay
    >>> display = PrecisionRecallDisplay([0.5, 1, 1], [1, 0.6, 0], average_precision=0.8)
    >>> display.plot().line_.get_label()
    'AP = 0.80'
    """

    def __init__(
        self,
        precision: Curves,
        recall: Curves,
        *,
        average_precision: float | list[float] | None = None,
        name: Names = None,
        pos_label: Label | None = None,
        prevalence_pos_label: float | list[float] | None = None,
        estimator_name: str | None = None,
    ) -> None:
        self.precision, self.recall, self.average_precision = precision, recall, average_precision
        self.name = estimator_name if name is None else name
        self.pos_label, self.prevalence_pos_label = pos_label, prevalence_pos_label

    def plot(
        self,
        ax: Axes | None = None,
        *,
        name: Names = None,
        curve_kwargs: CurveKeywords = None,
        plot_chance_level: bool = False,
        chance_level_kw: Keywords = None,
        despine: bool = False,
        **kwargs: Any,
    ) -> Self:
        """Draw the precision-recall curve.

        Parameters
        ----------
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        name : str or list of str, optional
            A name for the legend, or one for each curve, in place of the display's.
        curve_kwargs : dict or list of dict, optional
            Keywords for matplotlib's `plot`. With a list, each curve has its own style and entry in
            the legend.
        plot_chance_level : bool, default False
            Also draw the line that a classifier with no skill would give.
        chance_level_kw : dict, optional
            Keywords for matplotlib's `plot`, to style the chance level.
        despine : bool, default False
            Hide the top and right edges of the axes.
        **kwargs
            More keywords for matplotlib's `plot`, which apply to every curve.

        Returns
        -------
        PrecisionRecallDisplay
            This display.

        Examples
        --------
        >>> from clfeval.plots import PrecisionRecallDisplay
        >>> display = PrecisionRecallDisplay([0.5, 1, 1], [1, 0.6, 0], average_precision=0.8)
        >>> display.plot(name="forest").line_.get_label()
        'forest (AP = 0.80)'
        """
        name = self.name if name is None else name
        x, y, areas = self.recall, self.precision, self.average_precision
        panel, looks = curves_panel("precision_recall", x, y, name, "AP", areas, curve_kwargs)
        if plot_chance_level and self.prevalence_pos_label is None:
            raise InputError("The chance level is the prevalence. Give prevalence_pos_label")
        rates = as_list(self.prevalence_pos_label, len(looks), "prevalence_pos_label")
        label = legend_label("Chance level", "AP", rates)
        levels = rates if plot_chance_level else []
        chance = [replace(guide([0, 1], [rate, rate], "chance"), label=label) for rate in levels]
        looks = [{**look, **kwargs} for look in looks]
        panel = replace(panel, corner="lower left")
        self._draw(panel, ("Recall", "Precision"), ax, looks, chance, chance_level_kw, despine)
        self.ax_.set_aspect("equal")
        return self

    @classmethod
    def from_estimator(
        cls,
        estimator: Classifier,
        X: Features,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = False,
        response_method: ResponseMethod = "auto",
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        curve_kwargs: CurveKeywords = None,
        plot_chance_level: bool = False,
        chance_level_kw: Keywords = None,
        despine: bool = False,
        **kwargs: Any,
    ) -> Self:
        """Draw the precision-recall curve of a fitted classifier on the given rows.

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
        drop_intermediate : bool, default False
            Leave out the points that do not change the curve's shape.
        response_method : {"auto", "predict_proba", "decision_function"}, default "auto"
            The method that gives the scores. "auto" tries `predict_proba` first.
        pos_label : label, optional
            The positive class. By default, the second of the estimator's `classes_`.
        name : str, optional
            The curve's name in the legend. By default, the name of the estimator's class.
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        curve_kwargs : dict, optional
            Keywords for matplotlib's `plot`, to style the curve.
        plot_chance_level : bool, default False
            Also draw the line that a classifier with no skill would give.
        chance_level_kw : dict, optional
            Keywords for matplotlib's `plot`, to style the chance level.
        despine : bool, default False
            Hide the top and right edges of the axes.
        **kwargs
            Keywords for matplotlib's `plot`, to style the curve.

        Returns
        -------
        PrecisionRecallDisplay
            The display, already drawn.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import PrecisionRecallDisplay
        >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
        >>> model = LogisticRegression().fit(X, y)
        >>> display = PrecisionRecallDisplay.from_estimator(model, X, y)
        >>> display.line_.get_label()
        'LogisticRegression (AP = 0.92)'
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
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kw,
            despine=despine,
            **kwargs,
        )

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = False,
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        curve_kwargs: CurveKeywords = None,
        plot_chance_level: bool = False,
        chance_level_kw: Keywords = None,
        despine: bool = False,
        y_pred: ArrayLike | None = None,
        **kwargs: Any,
    ) -> Self:
        """Draw the precision-recall curve of predictions that are already made.

        Parameters
        ----------
        y_true : array-like
            The true label of each row.
        y_score : array-like, optional
            Each row's score. A higher score means that the positive class is more likely.
        sample_weight : array-like, optional
            A weight for each row.
        drop_intermediate : bool, default False
            Leave out the points that do not change the curve's shape.
        pos_label : label, optional
            The positive class. It may be left out if the labels are 0 and 1, or -1 and 1.
        name : str, optional
            The curve's name in the legend. By default, "Classifier".
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        curve_kwargs : dict, optional
            Keywords for matplotlib's `plot`, to style the curve.
        plot_chance_level : bool, default False
            Also draw the line that a classifier with no skill would give.
        chance_level_kw : dict, optional
            Keywords for matplotlib's `plot`, to style the chance level.
        despine : bool, default False
            Hide the top and right edges of the axes.
        y_pred : array-like, optional
            Another name for `y_score`.
        **kwargs
            Keywords for matplotlib's `plot`, to style the curve.

        Returns
        -------
        PrecisionRecallDisplay
            The display, already drawn.

        Examples
        --------
        >>> from clfeval.plots import PrecisionRecallDisplay
        >>> y_true, y_score = [0, 0, 1, 0, 1], [0.1, 0.3, 0.4, 0.6, 0.9]
        >>> display = PrecisionRecallDisplay.from_predictions(y_true, y_score)
        >>> round(display.average_precision, 3)
        0.833
        """
        scores: Any = y_pred if y_score is None else y_score
        curve = cls._measure(y_true, scores, pos_label, sample_weight, drop_intermediate)
        name = "Classifier" if name is None else name
        pos_label = 1 if pos_label is None else pos_label
        return cls(**curve, name=name, pos_label=pos_label).plot(
            ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kw,
            despine=despine,
            **kwargs,
        )

    @staticmethod
    def _measure(
        y: ArrayLike, scores: ArrayLike, label: Label | None, weight: ArrayLike | None, drop: bool
    ) -> dict[str, Any]:
        precision, recall, _ = precision_recall_curve(
            y, scores, pos_label=label, sample_weight=weight, drop_intermediate=drop
        )
        # The area under the steps saves a second sort. Recall falls along the curve.
        area = float((recall[:-1] - recall[1:]) @ precision[:-1])
        curve = {"precision": precision, "recall": recall, "average_precision": area}
        return {**curve, "prevalence_pos_label": float(precision[0])}
