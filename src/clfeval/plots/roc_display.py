"""scikit-learn's RocCurveDisplay."""

from dataclasses import replace
from typing import Any, Self

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label
from clfeval.compat.curves import auc, roc_curve
from clfeval.plots.display import CurveKeywords, Curves, Keywords, Names, curves_panel
from clfeval.plots.estimators import Classifier, Features, ResponseMethod, name_of, respond
from clfeval.plots.fold_display import FoldCurveDisplay


class RocCurveDisplay(FoldCurveDisplay):
    """A chart of one ROC curve, or of several.

    Use `from_estimator` or `from_predictions` to compute and draw it in one call.

    Parameters
    ----------
    fpr : array-like or list of array-like
        The false positive rate at each threshold; a list of arrays for several curves.
    tpr : array-like or list of array-like
        The true positive rate at the same thresholds.
    roc_auc : float or list of float, optional
        The area under each curve, to show in the legend.
    name : str or list of str, optional
        A name for the legend, or one for each curve.
    pos_label : label, optional
        The positive class, which the axis labels then name.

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
    >>> from clfeval.plots import RocCurveDisplay
    >>> display = RocCurveDisplay(fpr=[0, 0.2, 1], tpr=[0, 0.8, 1], roc_auc=0.8)
    >>> display.plot().line_.get_label()
    'AUC = 0.80'
    """

    def __init__(
        self,
        *,
        fpr: Curves,
        tpr: Curves,
        roc_auc: float | list[float] | None = None,
        name: Names = None,
        pos_label: Label | None = None,
    ) -> None:
        self.fpr, self.tpr, self.roc_auc = fpr, tpr, roc_auc
        self.name, self.pos_label = name, pos_label

    def plot(
        self,
        ax: Axes | None = None,
        *,
        name: Names = None,
        curve_kwargs: CurveKeywords = None,
        plot_chance_level: bool = False,
        chance_level_kw: Keywords = None,
        despine: bool = False,
    ) -> Self:
        """Draw the ROC curve.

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

        Returns
        -------
        RocCurveDisplay
            This display.

        Examples
        --------
        >>> from clfeval.plots import RocCurveDisplay
        >>> display = RocCurveDisplay(fpr=[0, 0.2, 1], tpr=[0, 0.8, 1], roc_auc=0.8)
        >>> display.plot(plot_chance_level=True).chance_level_.get_label()
        'Chance level (AUC = 0.5)'
        """
        name = self.name if name is None else name
        panel, looks = curves_panel(
            "roc", self.fpr, self.tpr, name, "AUC", self.roc_auc, curve_kwargs
        )
        diagonal = replace(panel.find("chance")[0], label="Chance level (AUC = 0.5)")
        chance = [diagonal] if plot_chance_level else []
        labels = ("False Positive Rate", "True Positive Rate")
        self._draw(panel, labels, ax, looks, chance, chance_level_kw, despine)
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
        drop_intermediate: bool = True,
        response_method: ResponseMethod = "auto",
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        curve_kwargs: CurveKeywords = None,
        plot_chance_level: bool = False,
        chance_level_kw: Keywords = None,
        despine: bool = False,
    ) -> Self:
        """Draw the ROC curve of a fitted classifier on the given rows.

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
        curve_kwargs : dict, optional
            Keywords for matplotlib's `plot`, to style the curve.
        plot_chance_level : bool, default False
            Also draw the line that a classifier with no skill would give.
        chance_level_kw : dict, optional
            Keywords for matplotlib's `plot`, to style the chance level.
        despine : bool, default False
            Hide the top and right edges of the axes.

        Returns
        -------
        RocCurveDisplay
            The display, already drawn.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import RocCurveDisplay
        >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
        >>> model = LogisticRegression().fit(X, y)
        >>> display = RocCurveDisplay.from_estimator(model, X, y)
        >>> display.line_.get_label()
        'LogisticRegression (AUC = 0.89)'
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
        )

    @classmethod
    def from_predictions(
        cls,
        y_true: ArrayLike,
        y_score: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = True,
        pos_label: Label | None = None,
        name: str | None = None,
        ax: Axes | None = None,
        curve_kwargs: CurveKeywords = None,
        plot_chance_level: bool = False,
        chance_level_kw: Keywords = None,
        despine: bool = False,
    ) -> Self:
        """Draw the ROC curve of predictions that are already made.

        Parameters
        ----------
        y_true : array-like
            The true label of each row.
        y_score : array-like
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
        curve_kwargs : dict, optional
            Keywords for matplotlib's `plot`, to style the curve.
        plot_chance_level : bool, default False
            Also draw the line that a classifier with no skill would give.
        chance_level_kw : dict, optional
            Keywords for matplotlib's `plot`, to style the chance level.
        despine : bool, default False
            Hide the top and right edges of the axes.

        Returns
        -------
        RocCurveDisplay
            The display, already drawn.

        Examples
        --------
        >>> from clfeval.plots import RocCurveDisplay
        >>> y_true, y_score = [0, 0, 1, 0, 1], [0.1, 0.3, 0.4, 0.6, 0.9]
        >>> display = RocCurveDisplay.from_predictions(y_true, y_score)
        >>> round(display.roc_auc, 3)
        0.833
        """
        curve = cls._measure(y_true, y_score, pos_label, sample_weight, drop_intermediate)
        name = "Classifier" if name is None else name
        pos_label = 1 if pos_label is None else pos_label
        return cls(**curve, name=name, pos_label=pos_label).plot(
            ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kw,
            despine=despine,
        )

    @staticmethod
    def _measure(
        y: ArrayLike, scores: ArrayLike, label: Label | None, weight: ArrayLike | None, drop: bool
    ) -> dict[str, Any]:
        fpr, tpr, _ = roc_curve(
            y, scores, pos_label=label, sample_weight=weight, drop_intermediate=drop
        )
        return {"fpr": fpr, "tpr": tpr, "roc_auc": auc(fpr, tpr)}
