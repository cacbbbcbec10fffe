"""Metrics of predicted probabilities."""

from collections.abc import Callable
from functools import partial
from math import nan
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import (
    Y_PROB,
    Y_TRUE,
    FloatArray,
    Label,
    Target,
    class_count,
    positive_rows,
    read_scored,
    scores_for,
    single_scores,
    weights_for,
)
from clfeval.compat.row_means import row_mean
from clfeval.compat.targets import Indicators, read_target, row_count, true_columns
from clfeval.compat.undefined import warn
from clfeval.core.arrays import Array, Floats
from clfeval.core.blockwise import totals
from clfeval.core.errors import check_choice, check_number
from clfeval.io.labels import Labels
from clfeval.io.numbers import check_probabilities, read_scores, to_numbers
from clfeval.io.origin import Origin
from clfeval.io.score_kinds import off_one
from clfeval.metrics import losses
from clfeval.summaries.bins import tally_bins, uniform_edges
from clfeval.summaries.counts import count_labels
from clfeval.summaries.mean import Rows

MOST_BINS = 10_000_000
_Y_PROBA = Origin("y_proba")


class Forecasts(NamedTuple):
    """Probabilities and the truth, which is booleans, class codes or a 0/1 column per class.

    A single column's range is checked while it is averaged, which saves a pass over memory.
    """

    rows: Rows
    weight: Array | None

    @property
    def epsilon(self) -> float:
        dtype = self.rows.score.dtype
        return float(np.finfo(dtype).eps) if dtype.kind == "f" else losses.EPSILON

    def _mean(self, formula: Callable[[Rows], Array], normalize: bool = True) -> float:
        def checked(rows: Rows) -> Array:
            if rows.score.ndim == 1 and not (rows.score.min() >= 0 and rows.score.max() <= 1):
                check_probabilities(read_scores(self.rows.score, _Y_PROBA), _Y_PROBA)
            return formula(rows)

        return row_mean(checked, *self, normalize)

    def log_loss(self, normalize: bool = True) -> float:
        formula = partial(losses.log_loss, clip=self.epsilon)
        if self.rows.truth.ndim == 1:
            return self._mean(formula, normalize)
        return self._mean(lambda rows: (formula(rows) * rows.truth).sum(axis=1), normalize)

    def brier(self) -> float:
        """Summed over the classes, also when there are two."""
        if self.rows.truth.ndim > 1:
            return self._mean(lambda rows: losses.brier(rows).sum(axis=1))
        return self._mean(losses.brier) * (2 if self.rows.score.ndim == 1 else 1)

    def shares(self) -> Array:
        """How common each class is."""
        truth, score, _ = self.rows
        if truth.ndim > 1:
            counts = count_labels(truth, truth, self.weight)
            return np.asarray(counts.positives / counts.total)
        sizes = totals(truth, len(truth), class_count(score), self.weight)
        return np.asarray(sizes / sizes.sum())


def _read(
    truth: Labels | Indicators,
    y_proba: ArrayLike,
    sample_weight: ArrayLike | None,
    labels: ArrayLike | None,
    positive: Callable[[Labels], Array] | None = None,
) -> Forecasts:
    """`positive` flags the class that a single column is for; by default the greater label."""
    rows = row_count(truth)
    proba, weight = to_numbers(y_proba, _Y_PROBA), weights_for(rows, sample_weight)
    table = None
    if proba.shape != (rows,) or not isinstance(truth, Labels):
        scores = scores_for(rows, proba, _Y_PROBA)
        check_probabilities(scores, _Y_PROBA)
        proba, table = scores.values, scores if scores.values.ndim > 1 else None
    if proba.ndim == 1 and not isinstance(truth, Labels):
        proba = np.column_stack([1 - proba, proba])
    if proba.ndim == 1 and positive is not None:
        marks = positive(truth)
    else:
        marks = true_columns(truth, labels, proba, _Y_PROBA, strict=False)
        if proba.ndim == 1:
            marks = marks.view(np.bool_) if marks.itemsize == 1 else marks == 1
    forecasts = Forecasts(Rows(marks, proba), weight)
    if table is not None and (stray := off_one(table, forecasts.epsilon**0.5)).any():
        fault = _Y_PROBA.fault(stray, "a sum other than 1", "Give each class's probability")
        warn(str(fault), UserWarning)
    return forecasts


def _brier_positives(truth: Labels, pos_label: Label | None) -> Array:
    known = truth.classes.tolist()
    if pos_label is None and truth.classes.dtype.kind in "iuf" and known not in ([0], [-1]):
        pos_label = known[-1]
    return positive_rows(truth, pos_label, "Give y_proba a column for each")


def log_loss(
    y_true: Target,
    y_proba: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """Mean of -ln(the probability of the true class), also called cross-entropy.

    Probabilities are clipped at their type's machine epsilon, so the loss is finite.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row, or a 0/1 column per class.
    y_proba : array-like
        The probability of the greater of two labels, or a column per class in sorted order.
    normalize : bool, default True
        If False, give the sum over the rows, not the mean.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    labels : array-like, optional
        The class of each column, sorted. It is needed if some class is absent from `y_true`.

    Returns
    -------
    float
        0 or more, where 0 is best.

    Examples
    --------
    >>> from clfeval import log_loss
    >>> y_true = [0, 0, 1, 1]
    >>> y_proba = [0.1, 0.4, 0.6, 0.9]
    >>> round(log_loss(y_true, y_proba), 3)
    0.308
    """
    return _read(read_target(y_true, Y_TRUE), y_proba, sample_weight, labels).log_loss(normalize)


def brier_score_loss(
    y_true: Target,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Label | None = None,
    labels: ArrayLike | None = None,
    scale_by_half: bool | Literal["auto"] = "auto",
) -> float:
    """Brier score: the mean squared error of the probabilities, summed over the classes.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row, or a 0/1 column per class.
    y_proba : array-like
        The probability of `pos_label`, or a column per class in sorted order.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    pos_label : int, float, bool or str, optional
        The class that a single column is for: by default the greater number. Text labels need it.
    labels : array-like, optional
        The class of each column, sorted. It is needed if some class is absent from `y_true`.
    scale_by_half : bool or "auto", default "auto"
        Whether to halve the score, so that it is at most 1. "auto" does so for two classes.

    Returns
    -------
    float
        From 0, which is best, to 2, or to 1 if it is halved.

    Examples
    --------
    >>> from clfeval import brier_score_loss
    >>> y_true = [0, 0, 1, 1]
    >>> y_proba = [0.1, 0.4, 0.6, 0.9]
    >>> round(brier_score_loss(y_true, y_proba), 3)
    0.085
    """
    check_choice("scale_by_half", scale_by_half, ("auto", True, False))
    positive = partial(_brier_positives, pos_label=pos_label)
    forecasts = _read(read_target(y_true, Y_TRUE), y_proba, sample_weight, labels, positive)
    halved = forecasts.rows.width <= 2 if scale_by_half == "auto" else scale_by_half
    return forecasts.brier() / (2 if halved else 1)


def _no_skill() -> float:
    warn("D² is undefined, since only one class occurs, and is taken as nan")
    return nan


def _skill(forecasts: Forecasts, loss: float, at_base_rate: Callable[[Array], Array]) -> float:
    """The share of the loss of a constant forecast that these forecasts save."""
    shares = forecasts.shares()
    if not ((shares > 0) & (shares < 1)).any():
        return _no_skill()
    return float(1 - loss / at_base_rate(shares).sum())


def d2_log_loss_score(
    y_true: Target,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """Share of log loss that is saved over always predicting the classes' base rates.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row, or a 0/1 column per class.
    y_proba : array-like
        The probability of the greater of two labels, or a column per class in sorted order.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    labels : array-like, optional
        The class of each column, sorted. It is needed if some class is absent from `y_true`.

    Returns
    -------
    float
        1 is perfect, 0 is no better than the base rates, and less is worse. NaN, with a warning, if
        only one class occurs.

    Examples
    --------
    >>> from clfeval import d2_log_loss_score
    >>> y_true = [0, 0, 1, 1]
    >>> y_proba = [0.1, 0.4, 0.6, 0.9]
    >>> round(d2_log_loss_score(y_true, y_proba), 3)
    0.556
    """
    truth = read_target(y_true, Y_TRUE)
    if row_count(truth) == 1:
        return _no_skill()
    forecasts = _read(truth, y_proba, sample_weight, labels)

    def at_base_rate(shares: Array) -> Floats:
        return shares * losses.log_loss(Rows(np.ones(len(shares), np.bool_), shares))

    return _skill(forecasts, forecasts.log_loss(), at_base_rate)


def d2_brier_score(
    y_true: Target,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: Label | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """Share of the Brier score that is saved over always predicting the classes' base rates.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row, or a 0/1 column per class.
    y_proba : array-like
        The probability of `pos_label`, or a column per class in sorted order.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    pos_label : int, float, bool or str, optional
        The class that a single column is for: by default the greater number. Text labels need it.
    labels : array-like, optional
        The class of each column, sorted. It is needed if some class is absent from `y_true`.

    Returns
    -------
    float
        1 is perfect, 0 is no better than the base rates, and less is worse. NaN, with a warning, if
        only one class occurs.

    Examples
    --------
    >>> from clfeval import d2_brier_score
    >>> y_true = [0, 0, 1, 1]
    >>> y_proba = [0.1, 0.4, 0.6, 0.9]
    >>> round(d2_brier_score(y_true, y_proba), 3)
    0.66
    """
    positive = partial(_brier_positives, pos_label=pos_label)
    forecasts = _read(read_target(y_true, Y_TRUE), y_proba, sample_weight, labels, positive)
    return _skill(forecasts, forecasts.brier(), lambda shares: shares * (1 - shares))


def _quantiles(values: Array, bins: int) -> Array:
    """Exactly what `np.percentile` gives, but several times faster, from one sort."""
    ordered = np.sort(values)
    part, whole = np.modf((len(values) - 1) * (100 * uniform_edges(bins) / 100))
    low, high = (ordered.take(whole.astype(np.intp) + step, mode="clip") for step in (0, 1))
    gap = high - low
    return np.asarray(np.where(part < 0.5, low + gap * part, high - gap * (1 - part)))


def calibration_curve(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    pos_label: Label | None = None,
    n_bins: int = 5,
    strategy: Literal["uniform", "quantile"] = "uniform",
) -> tuple[FloatArray, FloatArray]:
    """Points of a reliability diagram: the observed against the predicted rate, in bins.

    Parameters
    ----------
    y_true : array-like
        The true label of each row, of two classes.
    y_prob : array-like
        The probability of the positive class.
    pos_label : int, float, bool or str, optional
        The positive class. It is needed unless the labels are 0/1, -1/1 or booleans.
    n_bins : int, default 5
        How many bins to cut the probabilities into.
    strategy : {"uniform", "quantile"}, default "uniform"
        Bins of equal width, or with equally many rows. A bin holds its upper edge.

    Returns
    -------
    observed : ndarray
        The share of positives in each bin. Empty bins are left out.
    predicted : ndarray
        The mean probability in each of those bins.

    Examples
    --------
    >>> from clfeval import calibration_curve
    >>> calibration_curve([0, 0, 1, 0], [0.1, 0.3, 0.6, 0.8], n_bins=2)
    (array([0. , 0.5]), array([0.2, 0.7]))
    """
    check_number("n_bins", n_bins, 1, MOST_BINS, whole=True)
    check_choice("strategy", strategy, ("uniform", "quantile"))
    truth, scores, _ = read_scored(y_true, y_prob, None, Y_PROB)
    positive = positive_rows(truth, pos_label, "Give y_true == the class that y_prob is for")
    check_probabilities(single_scores(scores, Y_PROB), Y_PROB)
    edges = uniform_edges(n_bins) if strategy == "uniform" else _quantiles(scores.values, n_bins)
    rows, positives, expected = tally_bins(scores.values, positive, edges)
    used = rows > 0
    return positives[used] / rows[used], expected[used] / rows[used]
