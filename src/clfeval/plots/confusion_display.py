"""scikit-learn's ConfusionMatrixDisplay."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np

from clfeval.charts.confusion import matrix_panel
from clfeval.charts.records import Heatmap, Panel
from clfeval.compat.arguments import Y_PRED, Y_TRUE, Values, read_classes
from clfeval.compat.matrices import confusion_matrix
from clfeval.core.errors import InputError
from clfeval.plots.display import Keywords, show_panel
from clfeval.plots.estimators import fitted_classes

# Longer names than this do not fit matplotlib's usual margins.
_SHORT_NAME = 4


def all_labels(y_true: Values, y_pred: Values) -> list[Any]:
    """In the order of `confusion_matrix`."""
    true, called = (read_classes(*each).classes for each in ((y_true, Y_TRUE), (y_pred, Y_PRED)))
    found: list[Any] = np.union1d(true, called).tolist()
    return found


def show_matrix(
    panel: Panel,
    ax: Any,
    look: Mapping[str, Any],
    rotation: str | float,
    colorbar: bool = True,
    figsize: tuple[float, float] | None = None,
) -> Any:
    """Returns the image. Level names that would touch are slanted."""
    (heatmap,) = panel.marks
    style = {"aspect": "equal", "interpolation": "nearest", **look}
    image = show_panel(panel, ax, {heatmap: style}, figsize).artists[heatmap]
    if rotation not in (0, "horizontal"):
        for text in image.axes.get_xticklabels():
            text.set(rotation=rotation, ha="center", rotation_mode="default")
    if colorbar:
        image.figure.colorbar(image, ax=image.axes)
    if ax is None and max(map(len, (panel.y.ticks or {}).values()), default=0) > _SHORT_NAME:
        image.figure.tight_layout()
    return image


class ConfusionMatrixDisplay:
    """After `plot`: `im_` is the image, `text_` the cells' texts, in `ax_` and `figure_`."""

    def __init__(self, confusion_matrix: Values, *, display_labels: Values | None = None) -> None:
        self.confusion_matrix, self.display_labels = confusion_matrix, display_labels

    def plot(
        self,
        *,
        include_values: bool = True,
        cmap: Any = "viridis",
        xticks_rotation: str | float = "horizontal",
        values_format: str | None = None,
        ax: Any = None,
        colorbar: bool = True,
        im_kw: Keywords = None,
        text_kw: Keywords = None,
    ) -> Self:
        """`im_kw` goes to matplotlib's `imshow`, and `text_kw` to its `text`."""
        matrix = np.asarray(self.confusion_matrix)
        names = list(range(len(matrix)) if self.display_labels is None else self.display_labels)
        if matrix.shape != (len(names), len(names)):
            raise InputError(
                f"The matrix has the shape {matrix.shape}, and there are {len(names):,} labels. "
                "Give a square matrix, and one of display_labels for each row"
            )

        def text(value: float) -> str:
            whole = isinstance(value, int) or value >= 100
            return format(value, values_format or (".0f" if whole else ".2g"))

        texts = [list(map(text, row)) for row in matrix.tolist()] if include_values else None
        scale = {} if "norm" in (im_kw or {}) else {"vmin": None, "vmax": None}
        look = {"cmap": cmap, "text": text_kw or {}, **scale, **(im_kw or {})}
        panel = matrix_panel(Heatmap(matrix, texts), names, names)
        self.im_ = show_matrix(panel, ax, look, xticks_rotation, colorbar)
        self.ax_, self.figure_ = self.im_.axes, self.im_.figure
        cells = self.ax_.texts[-matrix.size :]
        self.text_ = np.array(cells, object).reshape(matrix.shape) if include_values else None
        return self

    @classmethod
    def from_predictions(
        cls,
        y_true: Values,
        y_pred: Values,
        *,
        labels: Values | None = None,
        sample_weight: Values | None = None,
        normalize: Literal["true", "pred", "all"] | None = None,
        display_labels: Values | None = None,
        include_values: bool = True,
        xticks_rotation: str | float = "horizontal",
        values_format: str | None = None,
        cmap: Any = "viridis",
        ax: Any = None,
        colorbar: bool = True,
        im_kw: Keywords = None,
        text_kw: Keywords = None,
    ) -> Self:
        """Count the matrix and draw it."""
        matrix = confusion_matrix(
            y_true, y_pred, labels=labels, sample_weight=sample_weight, normalize=normalize
        )
        if display_labels is None:
            display_labels = np.array(all_labels(y_true, y_pred)) if labels is None else labels
        return cls(matrix, display_labels=display_labels).plot(
            include_values=include_values,
            xticks_rotation=xticks_rotation,
            values_format=values_format,
            cmap=cmap,
            ax=ax,
            colorbar=colorbar,
            im_kw=im_kw,
            text_kw=text_kw,
        )

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Values,
        y: Values,
        *,
        labels: Values | None = None,
        sample_weight: Values | None = None,
        normalize: Literal["true", "pred", "all"] | None = None,
        display_labels: Values | None = None,
        include_values: bool = True,
        xticks_rotation: str | float = "horizontal",
        values_format: str | None = None,
        cmap: Any = "viridis",
        ax: Any = None,
        colorbar: bool = True,
        im_kw: Keywords = None,
        text_kw: Keywords = None,
    ) -> Self:
        """`from_predictions` on a fitted classifier's labels."""
        fitted_classes(estimator)
        return cls.from_predictions(
            y,
            estimator.predict(X),
            labels=labels,
            sample_weight=sample_weight,
            normalize=normalize,
            display_labels=display_labels,
            include_values=include_values,
            xticks_rotation=xticks_rotation,
            values_format=values_format,
            cmap=cmap,
            ax=ax,
            colorbar=colorbar,
            im_kw=im_kw,
            text_kw=text_kw,
        )
