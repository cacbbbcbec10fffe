"""scikit-learn's ConfusionMatrixDisplay."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from clfeval.charts.confusion import matrix_panel
from clfeval.charts.records import Heatmap, Panel
from clfeval.compat.arguments import Y_PRED, Y_TRUE, read_classes
from clfeval.compat.matrices import confusion_matrix
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError
from clfeval.plots.display import Keywords, Size, show_panel
from clfeval.plots.estimators import Classifier, Features, fitted_classes

Labels: TypeAlias = Sequence[Any] | Array
Rotation: TypeAlias = Literal["horizontal", "vertical"] | float

# Longer names than this do not fit matplotlib's usual margins.
_SHORT_NAME = 4


def all_labels(y_true: ArrayLike, y_pred: ArrayLike) -> list[Any]:
    """The labels in either column, in the order that `confusion_matrix` uses."""
    true, predicted = read_classes(y_true, Y_TRUE), read_classes(y_pred, Y_PRED)
    return list(np.union1d(true.classes, predicted.classes).tolist())


def show_matrix(
    panel: Panel,
    ax: Axes | None,
    look: Mapping[str, Any],
    rotation: Rotation,
    colorbar: bool = True,
    figsize: Size = None,
) -> AxesImage:
    """Draw a matrix and return its image. Horizontal tick labels that would touch are slanted."""
    (heatmap,) = panel.marks
    style = {"aspect": "equal", "interpolation": "nearest", **look}
    image: AxesImage = show_panel(panel, ax, {heatmap: style}, figsize).artists[heatmap]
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

    def __init__(
        self, confusion_matrix: ArrayLike, *, display_labels: Labels | None = None
    ) -> None:
        self.confusion_matrix, self.display_labels = confusion_matrix, display_labels

    def plot(
        self,
        *,
        include_values: bool = True,
        cmap: str | Colormap = "viridis",
        xticks_rotation: Rotation = "horizontal",
        values_format: str | None = None,
        ax: Axes | None = None,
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
        y_true: ArrayLike,
        y_pred: ArrayLike,
        *,
        labels: Labels | None = None,
        sample_weight: ArrayLike | None = None,
        normalize: Literal["true", "pred", "all"] | None = None,
        display_labels: Labels | None = None,
        include_values: bool = True,
        xticks_rotation: Rotation = "horizontal",
        values_format: str | None = None,
        cmap: str | Colormap = "viridis",
        ax: Axes | None = None,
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
        estimator: Classifier,
        X: Features,
        y: ArrayLike,
        *,
        labels: Labels | None = None,
        sample_weight: ArrayLike | None = None,
        normalize: Literal["true", "pred", "all"] | None = None,
        display_labels: Labels | None = None,
        include_values: bool = True,
        xticks_rotation: Rotation = "horizontal",
        values_format: str | None = None,
        cmap: str | Colormap = "viridis",
        ax: Axes | None = None,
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
