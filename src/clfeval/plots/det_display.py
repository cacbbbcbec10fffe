"""scikit-learn's DetCurveDisplay."""

from typing import Any, Self

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label
from clfeval.compat.curves import det_curve
from clfeval.plots.display import CurveDisplay, curves_panel
from clfeval.plots.estimators import Classifier, Features, ResponseMethod, name_of, respond


class DetCurveDisplay(CurveDisplay):
    """A detection error trade-off. The line's coordinates are the rates' normal deviates."""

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
        """`kwargs` go to matplotlib's `plot`."""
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
        """Compute the curve and draw it. `y_pred` means `y_score`."""
        scores: Any = y_pred if y_score is None else y_score
        fpr, fnr, _ = det_curve(y_true, scores, pos_label, sample_weight, drop_intermediate)
        name = "Classifier" if name is None else name
        pos_label = 1 if pos_label is None else pos_label
        return cls(fpr=fpr, fnr=fnr, estimator_name=name, pos_label=pos_label).plot(ax, **kwargs)
