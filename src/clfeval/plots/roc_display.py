"""scikit-learn's RocCurveDisplay."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label
from clfeval.compat.curves import auc, roc_curve
from clfeval.core.arrays import Array
from clfeval.plots.display import CurveDisplay, CurveKeywords, Curves, Keywords, Names, curves_panel
from clfeval.plots.estimators import (
    Classifier,
    Features,
    ResponseMethod,
    held_out,
    name_of,
    respond,
)


def _measure(
    y: ArrayLike, scores: ArrayLike, positive: Label | None, weight: ArrayLike | None, drop: bool
) -> tuple[Array, Array, float]:
    """False positive rates, true positive rates and the area under them."""
    fpr, tpr, _ = roc_curve(
        y, scores, pos_label=positive, sample_weight=weight, drop_intermediate=drop
    )
    return fpr, tpr, auc(fpr, tpr)


class RocCurveDisplay(CurveDisplay):
    """One ROC curve, or a list of them. `chance_level_` is the diagonal, if it was drawn."""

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
        """`curve_kwargs` and `chance_level_kw` go to matplotlib's `plot`."""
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
        """`from_predictions` on a fitted classifier's scores."""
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
        """Compute the curve and draw it."""
        fpr, tpr, area = _measure(y_true, y_score, pos_label, sample_weight, drop_intermediate)
        name = "Classifier" if name is None else name
        pos_label = 1 if pos_label is None else pos_label
        display = cls(fpr=fpr, tpr=tpr, roc_auc=area, name=name, pos_label=pos_label)
        return display.plot(
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kw,
            despine=despine,
        )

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
        """A curve for each fold of `cross_validate`."""
        folds = list(held_out(cv_results, X, y, sample_weight, response_method, pos_label))
        pos_label = folds[0][1].pos_label
        curves = [
            _measure(truth, response.scores, pos_label, weight, drop_intermediate)
            for truth, response, weight in folds
        ]
        fpr, tpr, areas = map(list, zip(*curves, strict=True))
        display = cls(fpr=fpr, tpr=tpr, roc_auc=areas, name=name, pos_label=pos_label)
        return display.plot(
            chance_level_kw=chance_level_kwargs,
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            despine=despine,
        )
