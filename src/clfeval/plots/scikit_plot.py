"""Plotting functions with the arguments of scikit-plot."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, to_hex
from numpy.typing import ArrayLike

from clfeval.analyses.ranking.curve_panels import Series, curve_chart, macro_average, series_of
from clfeval.analyses.ranking.score_axis import score_scale
from clfeval.analyses.ranking.score_panels import ks_panel
from clfeval.charts.calibration import Reliability, calibration_chart
from clfeval.charts.confusion import matrix_panel, shares
from clfeval.charts.records import INK, Colour, Heatmap, Panel, dash_of
from clfeval.compat.arguments import Y_TRUE, check_two_classes, read_classes, scores_for
from clfeval.compat.matrices import confusion_matrix
from clfeval.compat.probability import calibration_curve
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, listing
from clfeval.io.origin import Origin
from clfeval.metrics.ranking import average_precision, ks, ks_threshold, roc_auc
from clfeval.plots.confusion_display import Labels, all_labels, show_matrix
from clfeval.plots.display import Size, show_panel
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import rank

Colours: TypeAlias = str | Colormap | None
Font: TypeAlias = str | float

_PROBAS = Origin("y_probas")
_TWO_ONLY = "This chart is for two. Use evaluate(...).plot for more"


class _Scored:
    """Labels, and a score for each class."""

    def __init__(self, y_true: ArrayLike, y_probas: ArrayLike) -> None:
        self.truth = read_classes(y_true, Y_TRUE)
        self.scores = scores_for(len(self.truth.codes), y_probas, _PROBAS)
        self.classes: list[Any] = self.truth.classes.tolist()
        if self.scores.values.shape[1:] != (len(self.classes),):
            raise InputError(
                f"y_probas has the shape {self.scores.values.shape}, and y_true has the labels "
                f"{listing(self.classes)}. Give a column for each label, as predict_proba does"
            )

    def ranking(self, code: int) -> Ranking:
        column = np.ascontiguousarray(self.scores.values[:, code])
        return rank(self.scores._replace(values=column), self.truth.is_class(code))

    def micro(self) -> Ranking:
        marks = self.truth.codes[:, None] == np.arange(len(self.classes))
        return rank(self.scores._replace(values=self.scores.values.ravel()), marks.ravel())


def _positions(wanted: Labels | None, classes: list[Any], keyword: str) -> list[int]:
    names = classes if wanted is None else list(wanted)
    if unknown := [name for name in names if name not in classes]:
        raise InputError(f"{keyword} has {listing(unknown)}. The labels are {listing(classes)}")
    return [classes.index(name) for name in names]


def _colour(cmap: Colours, place: int, count: int) -> Colour:
    return place if cmap is None else to_hex(matplotlib.colormaps.get_cmap(cmap)(place / count))


def _with_fonts(ax: Axes, title: Font, text: Font) -> Axes:
    ax.title.set_fontsize(title)
    ax.tick_params(labelsize=text)
    legend = ax.get_legend()
    for label in (ax.xaxis.label, ax.yaxis.label, *(legend.get_texts() if legend else ())):
        label.set_fontsize(text)
    return ax


def _show(panel: Panel, title: str, ax: Axes | None, figsize: Size, *fonts: Font) -> Axes:
    drawing = show_panel(replace(panel, title=title or ""), ax, None, figsize)
    return _with_fonts(drawing.returned, *fonts)


def _class_curves(
    kind: str, scored: _Scored, chosen: Labels | None, cmap: Colours, micro: bool, macro: bool
) -> Panel:
    metric, short_name = (roc_auc, "AUC") if kind == "roc" else (average_precision, "AP")
    shown, codes = _positions(chosen, scored.classes, "classes_to_plot"), range(len(scored.classes))
    curves: dict[int, Series] = {}
    areas = []
    for k in codes if macro else shown:
        areas.append(metric(ranking := scored.ranking(k)))
        label = f"Class {scored.classes[k]} ({short_name} = {areas[-1]:.3f})"
        colour = _colour(cmap, k, len(codes))
        curves[k] = replace(series_of(kind, ranking), label=label, colour=colour, dash=dash_of(k))
    series = [curves[k] for k in shown]
    if micro:
        label = f"Micro-average ({short_name} = {metric(ranking := scored.micro()):.3f})"
        pooled = series_of(kind, ranking)
        series.append(replace(pooled, label=label, colour=INK, dash="dashed", prevalence=None))
    if macro:
        label = f"Macro-average ({short_name} = {np.mean(areas):.3f})"
        series.append(replace(macro_average(kind, list(curves.values())), label=label, colour=INK))
    return curve_chart(kind, series).panels[0]


def _both_classes(kind: str, scored: _Scored) -> Panel:
    check_two_classes(scored.truth.classes, _TWO_ONLY)
    series = [
        replace(series_of(kind, scored.ranking(k)), label=f"Class {name}", colour=k)
        for k, name in enumerate(scored.classes)
    ]
    return curve_chart(kind, series).panels[0]


def plot_confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    labels: Labels | None = None,
    true_labels: Labels | None = None,
    pred_labels: Labels | None = None,
    title: str | None = None,
    normalize: bool = False,
    hide_zeros: bool = False,
    hide_counts: bool = False,
    x_tick_rotation: float = 0,
    ax: Axes | None = None,
    figsize: Size = None,
    cmap: str | Colormap = "Blues",
    title_fontsize: Font = "large",
    text_fontsize: Font = "medium",
) -> Axes:
    """Draw a confusion matrix, with a row for each true class.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    labels : list, optional
        The classes to count, in this order. By default, all that occur, sorted.
    true_labels : list, optional
        The true classes to show as rows. By default, all of `labels`.
    pred_labels : list, optional
        The predicted classes to show as columns. By default, all of `labels`.
    title : str, optional
        The chart's title. By default it says whether the matrix is normalized.
    normalize : bool, default False
        Show shares of each true class, not counts.
    hide_zeros : bool, default False
        Write nothing in the cells that hold zero.
    hide_counts : bool, default False
        Write nothing in any cell.
    x_tick_rotation : float, default 0
        The angle of the predicted labels, in degrees.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    figsize : (float, float), optional
        The width and height of a new figure, in inches.
    cmap : str or Colormap, default "Blues"
        The colour map that shades the cells.
    title_fontsize : str or float, default "large"
        The size of the title, in points or by name.
    text_fontsize : str or float, default "medium"
        The size of all other text, in points or by name.

    Returns
    -------
    matplotlib Axes
        The axes that it was drawn on.

    Examples
    --------
    >>> from clfeval.plots import plot_confusion_matrix
    >>> ax = plot_confusion_matrix(["cat", "cat", "dog"], ["cat", "dog", "dog"], normalize=True)
    >>> [text.get_text() for text in ax.texts]
    ['0.50', '0.50', '0.00', '1.00']
    """
    matrix: Array = confusion_matrix(y_true, y_pred, labels=labels)
    classes = all_labels(y_true, y_pred) if labels is None else list(labels)
    down = _positions(true_labels, classes, "true_labels")
    across = _positions(pred_labels, classes, "pred_labels")
    matrix = (np.nan_to_num(shares(matrix, "true")) if normalize else matrix)[np.ix_(down, across)]
    digits = 2 if normalize else 0
    texts = [
        ["" if hide_zeros and not cell else f"{cell:.{digits}f}" for cell in row]
        for row in matrix.tolist()
    ]
    panel = matrix_panel(
        Heatmap(matrix, None if hide_counts else texts, matrix.max() or 1),
        [classes[k] for k in down],
        [classes[k] for k in across],
        title or ("Normalized Confusion Matrix" if normalize else "Confusion Matrix"),
    )
    look = {"cmap": cmap, "text": {} if text_fontsize == "medium" else {"size": text_fontsize}}
    image = show_matrix(panel, ax, look, x_tick_rotation, figsize=figsize)
    return _with_fonts(image.axes, title_fontsize, text_fontsize)


def plot_roc(
    y_true: ArrayLike,
    y_probas: ArrayLike,
    title: str = "ROC Curves",
    plot_micro: bool = True,
    plot_macro: bool = True,
    classes_to_plot: Labels | None = None,
    ax: Axes | None = None,
    figsize: Size = None,
    cmap: Colours = None,
    title_fontsize: Font = "large",
    text_fontsize: Font = "medium",
) -> Axes:
    """Draw the ROC curve of each class against the rest, and their averages.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_probas : array-like of shape (rows, classes)
        A column of scores for each class, in the sorted order of the labels.
    title : str, default "ROC Curves"
        The chart's title.
    plot_micro : bool, default True
        Also draw one curve that pools the scores of all the classes.
    plot_macro : bool, default True
        Also draw the mean of all the classes' curves.
    classes_to_plot : list, optional
        The classes that get a curve. By default, all. The averages always cover every class.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    figsize : (float, float), optional
        The width and height of a new figure, in inches.
    cmap : str or Colormap, optional
        Where to take the curves' colours from. By default, colours that suit colour-blind readers.
    title_fontsize : str or float, default "large"
        The size of the title, in points or by name.
    text_fontsize : str or float, default "medium"
        The size of all other text, in points or by name.

    Returns
    -------
    matplotlib Axes
        The axes that it was drawn on.

    Examples
    --------
    >>> from clfeval.plots import plot_roc
    >>> y_probas = [[0.9, 0.1], [0.4, 0.6], [0.6, 0.4], [0.2, 0.8]]
    >>> ax = plot_roc([0, 0, 1, 1], y_probas, classes_to_plot=[1])
    >>> ax.lines[0].get_label()
    'Class 1 (AUC = 0.750)'
    """
    scored = _Scored(y_true, y_probas)
    panel = _class_curves("roc", scored, classes_to_plot, cmap, plot_micro, plot_macro)
    return _show(panel, title, ax, figsize, title_fontsize, text_fontsize)


def plot_precision_recall(
    y_true: ArrayLike,
    y_probas: ArrayLike,
    title: str = "Precision-Recall Curve",
    plot_micro: bool = True,
    classes_to_plot: Labels | None = None,
    ax: Axes | None = None,
    figsize: Size = None,
    cmap: Colours = None,
    title_fontsize: Font = "large",
    text_fontsize: Font = "medium",
) -> Axes:
    """Draw the precision-recall curve of each class against the rest, and their micro average.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_probas : array-like of shape (rows, classes)
        A column of scores for each class, in the sorted order of the labels.
    title : str, default "Precision-Recall Curve"
        The chart's title.
    plot_micro : bool, default True
        Also draw one curve that pools the scores of all the classes.
    classes_to_plot : list, optional
        The classes that get a curve. By default, all. The averages always cover every class.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    figsize : (float, float), optional
        The width and height of a new figure, in inches.
    cmap : str or Colormap, optional
        Where to take the curves' colours from. By default, colours that suit colour-blind readers.
    title_fontsize : str or float, default "large"
        The size of the title, in points or by name.
    text_fontsize : str or float, default "medium"
        The size of all other text, in points or by name.

    Returns
    -------
    matplotlib Axes
        The axes that it was drawn on.

    Examples
    --------
    >>> from clfeval.plots import plot_precision_recall
    >>> y_probas = [[0.9, 0.1], [0.4, 0.6], [0.6, 0.4], [0.2, 0.8]]
    >>> ax = plot_precision_recall([0, 0, 1, 1], y_probas, classes_to_plot=[1])
    >>> ax.lines[0].get_label()
    'Class 1 (AP = 0.833)'
    """
    scored = _Scored(y_true, y_probas)
    panel = _class_curves(
        "precision_recall", scored, classes_to_plot, cmap, plot_micro, macro=False
    )
    return _show(panel, title, ax, figsize, title_fontsize, text_fontsize)


def plot_ks_statistic(
    y_true: ArrayLike,
    y_probas: ArrayLike,
    title: str = "KS Statistic Plot",
    ax: Axes | None = None,
    figsize: Size = None,
    title_fontsize: Font = "large",
    text_fontsize: Font = "medium",
) -> Axes:
    """Draw two classes' cumulative distributions of the score, and the widest gap between them.

    The score is that of the second class, and the gap is the Kolmogorov-Smirnov statistic.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_probas : array-like of shape (rows, 2)
        A column of scores for each of the two classes, in the sorted order of the labels.
    title : str, default "KS Statistic Plot"
        The chart's title.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    figsize : (float, float), optional
        The width and height of a new figure, in inches.
    title_fontsize : str or float, default "large"
        The size of the title, in points or by name.
    text_fontsize : str or float, default "medium"
        The size of all other text, in points or by name.

    Returns
    -------
    matplotlib Axes
        The axes that it was drawn on.

    Examples
    --------
    >>> from clfeval.plots import plot_ks_statistic
    >>> y_probas = [[0.9, 0.1], [0.4, 0.6], [0.6, 0.4], [0.2, 0.8]]
    >>> ax = plot_ks_statistic([0, 0, 1, 1], y_probas)
    >>> ax.lines[2].get_label()
    'KS statistic: 0.500 at 0.8'
    """
    scored = _Scored(y_true, y_probas)
    check_two_classes(scored.truth.classes, _TWO_ONLY)
    scale = score_scale(ranking := scored.ranking(1))
    gap = f"KS statistic: {ks(ranking):.3f} at {scale.name(float(ks_threshold(ranking)))}"
    panel = ks_panel(ranking, scale, [f"Class {name}" for name in scored.classes], gap_label=gap)
    return _show(panel, title, ax, figsize, title_fontsize, text_fontsize)


def plot_cumulative_gain(
    y_true: ArrayLike,
    y_probas: ArrayLike,
    title: str = "Cumulative Gains Curve",
    ax: Axes | None = None,
    figsize: Size = None,
    title_fontsize: Font = "large",
    text_fontsize: Font = "medium",
) -> Axes:
    """Draw, for each of two classes, how much of it lies in the best-scored share of the rows.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_probas : array-like of shape (rows, 2)
        A column of scores for each of the two classes, in the sorted order of the labels.
    title : str, default "Cumulative Gains Curve"
        The chart's title.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    figsize : (float, float), optional
        The width and height of a new figure, in inches.
    title_fontsize : str or float, default "large"
        The size of the title, in points or by name.
    text_fontsize : str or float, default "medium"
        The size of all other text, in points or by name.

    Returns
    -------
    matplotlib Axes
        The axes that it was drawn on.

    Examples
    --------
    >>> from clfeval.plots import plot_cumulative_gain
    >>> y_probas = [[0.9, 0.1], [0.4, 0.6], [0.6, 0.4], [0.2, 0.8]]
    >>> ax = plot_cumulative_gain([0, 0, 1, 1], y_probas)
    >>> ax.get_ylabel()
    'Share of positives found'
    """
    panel = _both_classes("gain", _Scored(y_true, y_probas))
    return _show(panel, title, ax, figsize, title_fontsize, text_fontsize)


def plot_lift_curve(
    y_true: ArrayLike,
    y_probas: ArrayLike,
    title: str = "Lift Curve",
    ax: Axes | None = None,
    figsize: Size = None,
    title_fontsize: Font = "large",
    text_fontsize: Font = "medium",
) -> Axes:
    """Draw, for each of two classes, its rate in the best-scored rows over its rate in all rows.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_probas : array-like of shape (rows, 2)
        A column of scores for each of the two classes, in the sorted order of the labels.
    title : str, default "Lift Curve"
        The chart's title.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    figsize : (float, float), optional
        The width and height of a new figure, in inches.
    title_fontsize : str or float, default "large"
        The size of the title, in points or by name.
    text_fontsize : str or float, default "medium"
        The size of all other text, in points or by name.

    Returns
    -------
    matplotlib Axes
        The axes that it was drawn on.

    Examples
    --------
    >>> from clfeval.plots import plot_lift_curve
    >>> y_probas = [[0.9, 0.1], [0.4, 0.6], [0.6, 0.4], [0.2, 0.8]]
    >>> ax = plot_lift_curve([0, 0, 1, 1], y_probas)
    >>> ax.get_ylabel()
    'Lift over the base rate'
    """
    panel = _both_classes("lift", _Scored(y_true, y_probas))
    return _show(panel, title, ax, figsize, title_fontsize, text_fontsize)


def plot_calibration_curve(
    y_true: ArrayLike,
    probas_list: Sequence[ArrayLike],
    clf_names: Sequence[str] | None = None,
    n_bins: int = 10,
    title: str = "Calibration plots (Reliability Curves)",
    ax: Axes | None = None,
    figsize: Size = None,
    cmap: Colours = None,
    title_fontsize: Font = "large",
    text_fontsize: Font = "medium",
) -> Axes:
    """Draw a reliability curve for each of several classifiers of two classes.

    A classifier's scores are rescaled to run from 0 to 1 if any lies outside that range.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    probas_list : list of array-like
        Each classifier's scores: a column for each class, or the second class's alone.
    clf_names : list of str, optional
        A name for each classifier. By default they are numbered.
    n_bins : int, default 10
        How many bins of equal width to put the probabilities in.
    title : str, default "Calibration plots (Reliability Curves)"
        The chart's title.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    figsize : (float, float), optional
        The width and height of a new figure, in inches.
    cmap : str or Colormap, optional
        Where to take the curves' colours from. By default, colours that suit colour-blind readers.
    title_fontsize : str or float, default "large"
        The size of the title, in points or by name.
    text_fontsize : str or float, default "medium"
        The size of all other text, in points or by name.

    Returns
    -------
    matplotlib Axes
        The axes that it was drawn on.

    Examples
    --------
    >>> from clfeval.plots import plot_calibration_curve
    >>> y_probas = [[0.9, 0.1], [0.4, 0.6], [0.6, 0.4], [0.2, 0.8]]
    >>> ax = plot_calibration_curve([0, 0, 1, 1], [y_probas], ["forest"], n_bins=2)
    >>> ax.lines[0].get_label()
    'forest'
    """
    truth, count, curves = read_classes(y_true, Y_TRUE), len(probas_list), []
    check_two_classes(truth.classes, _TWO_ONLY)
    names = [f"Classifier {k + 1}" for k in range(count)] if clf_names is None else clf_names
    if len(names) != count:
        raise InputError(f"clf_names has {len(names)} names for {count} classifiers. Give one each")
    for k, probas in enumerate(probas_list):
        values = scores_for(len(truth.codes), probas, Origin(f"probas_list[{k}]")).values
        if values.shape[1:] not in ((), (2,)):
            raise InputError(
                f"probas_list[{k}] has the shape {values.shape}, and y_true has two labels. "
                "Give a column for each, or the second label's scores alone"
            )
        values = values if values.ndim == 1 else values[:, 1]
        low, high = float(values.min()), float(values.max())
        if low < 0 or high > 1:
            values = (values.astype(float) - low) / (high - low or 1)
        observed, predicted = calibration_curve(truth.is_class(1), values, n_bins=n_bins)
        curves.append(Reliability(predicted, observed, str(names[k]), _colour(cmap, k, count)))
    panel = calibration_chart(curves).panels[0]
    return _show(panel, title, ax, figsize, title_fontsize, text_fontsize)
