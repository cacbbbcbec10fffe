"""scikit-learn's PrecisionRecallDisplay."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.analyses.ranking.curve_panels import guide
from clfeval.compat.arguments import Label
from clfeval.compat.curves import precision_recall_curve
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError
from clfeval.plots.display import (
    CurveDisplay,
    CurveKeywords,
    Curves,
    Keywords,
    Names,
    as_list,
    curves_panel,
    legend_label,
)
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
) -> tuple[Array, Array, float, float]:
    """Precisions, recalls, average precision and prevalence."""
    precision, recall, _ = precision_recall_curve(
        y, scores, pos_label=positive, sample_weight=weight, drop_intermediate=drop
    )
    # The area under the steps saves a second sort. Recall falls along the curve.
    area = float((recall[:-1] - recall[1:]) @ precision[:-1])
    return precision, recall, area, float(precision[0])


class PrecisionRecallDisplay(CurveDisplay):
    """One precision-recall curve, or a list of them, in steps."""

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
        """`curve_kwargs`, `kwargs` and `chance_level_kw` go to matplotlib's `plot`."""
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
        """Compute the curve and draw it. `y_pred` means `y_score`."""
        scores: Any = y_pred if y_score is None else y_score
        precision, recall, area, rate = _measure(
            y_true, scores, pos_label, sample_weight, drop_intermediate
        )
        display = cls(
            precision,
            recall,
            average_precision=area,
            name="Classifier" if name is None else name,
            pos_label=1 if pos_label is None else pos_label,
            prevalence_pos_label=rate,
        )
        return display.plot(
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            chance_level_kw=chance_level_kw,
            despine=despine,
            **kwargs,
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
        curves = [
            _measure(truth, response.scores, response.pos_label, weight, drop_intermediate)
            for truth, response, weight in folds
        ]
        precision, recall, areas, rates = map(list, zip(*curves, strict=True))
        display = cls(
            precision,
            recall,
            average_precision=areas,
            name=name,
            pos_label=folds[0][1].pos_label,
            prevalence_pos_label=rates,
        )
        return display.plot(
            chance_level_kw=chance_level_kwargs,
            ax=ax,
            curve_kwargs=curve_kwargs,
            plot_chance_level=plot_chance_level,
            despine=despine,
        )
