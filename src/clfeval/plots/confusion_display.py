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
    figure: Any = image.figure
    if rotation not in (0, "horizontal"):
        for text in image.axes.get_xticklabels():
            text.set(rotation=rotation, ha="center", rotation_mode="default")
    if colorbar:
        figure.colorbar(image, ax=image.axes)
    if ax is None and max(map(len, (panel.y.ticks or {}).values()), default=0) > _SHORT_NAME:
        figure.tight_layout()
    return image


class ConfusionMatrixDisplay:
    """A chart of a confusion matrix.

    Use `from_estimator` or `from_predictions` to compute and draw it in one call.

    Parameters
    ----------
    confusion_matrix : array-like of shape (classes, classes)
        A row for each true class, and a column for each predicted class.
    display_labels : list, optional
        A name for each class on the axes. By default, 0, 1 and so on.

    Attributes
    ----------
    im_ : matplotlib AxesImage
        The shaded cells, once they are drawn.
    text_ : ndarray of matplotlib Text, or None
        The text in each cell, if the values are included.
    ax_ : matplotlib Axes
        The axes that it was drawn on.
    figure_ : matplotlib Figure
        The figure that holds those axes.

    Examples
    --------
    >>> from clfeval.plots import ConfusionMatrixDisplay
    >>> display = ConfusionMatrixDisplay([[50, 3], [7, 40]], display_labels=["ham", "spam"])
    >>> display.plot().text_[1, 0].get_text()
    '7'
    """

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
        """Draw the confusion matrix.

        Parameters
        ----------
        include_values : bool, default True
            Write each cell's value in it.
        cmap : str or Colormap, default "viridis"
            The colour map that shades the cells.
        xticks_rotation : {"horizontal", "vertical"} or float, default "horizontal"
            The angle of the predicted labels, in degrees. Horizontal labels are slanted if they
            would touch.
        values_format : str, optional
            A format spec for the cells, such as ".1%". By default, counts are whole and shares have
            two digits.
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        colorbar : bool, default True
            Add a colour bar beside the matrix.
        im_kw : dict, optional
            Keywords for matplotlib's `imshow`, to style the shading.
        text_kw : dict, optional
            Properties of matplotlib's `Text`, to style the cells' values.

        Returns
        -------
        ConfusionMatrixDisplay
            This display.

        Examples
        --------
        >>> from clfeval.plots import ConfusionMatrixDisplay
        >>> display = ConfusionMatrixDisplay([[50, 3], [7, 40]], display_labels=["ham", "spam"])
        >>> display.plot(cmap="Blues", values_format=".1f").text_[0, 0].get_text()
        '50.0'
        """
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
        """Draw the confusion matrix of predictions that are already made.

        Parameters
        ----------
        y_true : array-like
            The true label of each row.
        y_pred : array-like
            The predicted label of each row.
        labels : list, optional
            The classes to count, in this order. By default, all that occur, sorted.
        sample_weight : array-like, optional
            A weight for each row.
        normalize : {"true", "pred", "all"}, optional
            Show shares of each true class, of each predicted class or of all rows, not counts.
        display_labels : list, optional
            A name for each class on the axes. By default, its label.
        include_values : bool, default True
            Write each cell's value in it.
        xticks_rotation : {"horizontal", "vertical"} or float, default "horizontal"
            The angle of the predicted labels, in degrees. Horizontal labels are slanted if they
            would touch.
        values_format : str, optional
            A format spec for the cells, such as ".1%". By default, counts are whole and shares have
            two digits.
        cmap : str or Colormap, default "viridis"
            The colour map that shades the cells.
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        colorbar : bool, default True
            Add a colour bar beside the matrix.
        im_kw : dict, optional
            Keywords for matplotlib's `imshow`, to style the shading.
        text_kw : dict, optional
            Properties of matplotlib's `Text`, to style the cells' values.

        Returns
        -------
        ConfusionMatrixDisplay
            The display, already drawn.

        Examples
        --------
        >>> from clfeval.plots import ConfusionMatrixDisplay
        >>> y_true, y_pred = ["cat", "cat", "dog"], ["cat", "dog", "dog"]
        >>> display = ConfusionMatrixDisplay.from_predictions(y_true, y_pred, normalize="true")
        >>> display.confusion_matrix.tolist()
        [[0.5, 0.5], [0.0, 1.0]]
        """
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
        """Draw the confusion matrix of a fitted classifier on the given rows.

        Parameters
        ----------
        estimator : classifier
            A fitted classifier, or a pipeline that ends in one.
        X : array-like
            The rows to predict, in any form that the estimator takes.
        y : array-like
            The true label of each row.
        labels : list, optional
            The classes to count, in this order. By default, all that occur, sorted.
        sample_weight : array-like, optional
            A weight for each row.
        normalize : {"true", "pred", "all"}, optional
            Show shares of each true class, of each predicted class or of all rows, not counts.
        display_labels : list, optional
            A name for each class on the axes. By default, its label.
        include_values : bool, default True
            Write each cell's value in it.
        xticks_rotation : {"horizontal", "vertical"} or float, default "horizontal"
            The angle of the predicted labels, in degrees. Horizontal labels are slanted if they
            would touch.
        values_format : str, optional
            A format spec for the cells, such as ".1%". By default, counts are whole and shares have
            two digits.
        cmap : str or Colormap, default "viridis"
            The colour map that shades the cells.
        ax : matplotlib Axes, optional
            Where to draw. By default, a new figure.
        colorbar : bool, default True
            Add a colour bar beside the matrix.
        im_kw : dict, optional
            Keywords for matplotlib's `imshow`, to style the shading.
        text_kw : dict, optional
            Properties of matplotlib's `Text`, to style the cells' values.

        Returns
        -------
        ConfusionMatrixDisplay
            The display, already drawn.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import ConfusionMatrixDisplay
        >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
        >>> model = LogisticRegression().fit(X, y)
        >>> display = ConfusionMatrixDisplay.from_estimator(model, X, y)
        >>> display.confusion_matrix.tolist()
        [[2, 1], [1, 2]]
        """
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
