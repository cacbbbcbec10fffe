"""The displays that can show a curve for each fold of a cross-validation."""

from collections.abc import Mapping
from typing import Any, Self

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label
from clfeval.core.errors import InputError
from clfeval.plots.display import CurveDisplay, CurveKeywords, Keywords, Names
from clfeval.plots.estimators import Features, ResponseMethod, respond, take_rows


class FoldCurveDisplay(CurveDisplay):
    """A display whose constructor takes one curve, or a list of each field for several."""

    @staticmethod
    def _measure(
        y: ArrayLike, scores: ArrayLike, label: Label | None, weight: ArrayLike | None, drop: bool
    ) -> dict[str, Any]:
        """One curve, as keywords of the constructor. `label` is the positive class."""
        raise NotImplementedError

    @classmethod
    def from_cv_results(
        cls,
        cv_results: Mapping[str, Any],
        X: Features,
        y: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        drop_intermediate: bool = True,
        response_method: ResponseMethod = "auto",
        pos_label: Label | None = None,
        name: Names = None,
        ax: Axes | None = None,
        curve_kwargs: CurveKeywords = None,
        plot_chance_level: bool = False,
        chance_level_kwargs: Keywords = None,
        despine: bool = False,
    ) -> Self:
        """Draw a curve for the test rows of each fold of a cross-validation.

        Parameters
        ----------
        cv_results : dict
            What `cross_validate` returns with `return_estimator=True` and `return_indices=True`.
        X : array-like
            All the rows that were cross-validated.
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
        name : str or list of str, optional
            A name for the legend. A name for each fold needs a list in `curve_kwargs` too.
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        curve_kwargs : dict or list of dict, optional
            Keywords for matplotlib's `plot`. With a list, each curve has its own style and entry in
            the legend.
        plot_chance_level : bool, default False
            Also draw the line that a classifier with no skill would give.
        chance_level_kwargs : dict, optional
            Keywords for matplotlib's `plot`, to style the chance level.
        despine : bool, default False
            Hide the top and right edges of the axes.

        Returns
        -------
        RocCurveDisplay or PrecisionRecallDisplay
            The display, already drawn. Its curve attributes are lists, with an entry for each fold.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from sklearn.model_selection import cross_validate
        >>> from clfeval.plots import RocCurveDisplay
        >>> X, y = [[k] for k in range(12)], [0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]
        >>> keep = {"return_estimator": True, "return_indices": True}
        >>> folds = cross_validate(LogisticRegression(), X, y, cv=3, **keep)
        >>> len(RocCurveDisplay.from_cv_results(folds, X, y).line_)
        3
        """
        if not {"estimator", "indices"} <= cv_results.keys():
            raise InputError(
                "cv_results lacks the estimators or their rows. "
                "Call cross_validate with return_estimator=True and return_indices=True"
            )
        folds = []
        for model, rows in zip(cv_results["estimator"], cv_results["indices"]["test"], strict=True):
            scores, pos_label, _ = respond(model, take_rows(X, rows), response_method, pos_label)
            truth, weight = take_rows(y, rows), take_rows(sample_weight, rows)
            folds.append(cls._measure(truth, scores, pos_label, weight, drop_intermediate))
        curves = {field: [fold[field] for fold in folds] for field in folds[0]}
        subclass: Any = cls
        display: Self = subclass(**curves, name=name, pos_label=pos_label).plot(
            ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kwargs,
            despine=despine,
        )
        return display
