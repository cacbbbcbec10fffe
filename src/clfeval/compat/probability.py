"""Metrics of predicted probabilities."""

from collections.abc import Callable
from functools import partial
from math import nan
from typing import Any, Literal, NamedTuple

import numpy as np

from clfeval.compat.arguments import (
    Y_TRUE,
    Label,
    Values,
    check_number,
    check_two_classes,
    positive_code,
    read_classes,
    scores_for,
    single_scores,
    warn,
    weights_for,
)
from clfeval.compat.row_means import row_mean
from clfeval.compat.targets import (
    Indicators,
    check_same_shape,
    column_codes,
    dense,
    read_target,
    row_count,
)
from clfeval.core.arrays import Array
from clfeval.core.blockwise import totals
from clfeval.core.errors import check_choice
from clfeval.io.labels import Labels
from clfeval.io.numbers import check_probabilities, read_scores, to_numbers
from clfeval.io.origin import Origin
from clfeval.io.score_kinds import off_one
from clfeval.metrics import losses
from clfeval.summaries.bins import tally_bins, uniform_edges
from clfeval.summaries.counts import count_labels
from clfeval.summaries.mean import Rows

MOST_BINS = 10_000_000
_Y_PROBA, _Y_PROB = Origin("y_proba"), Origin("y_prob")


class Forecasts(NamedTuple):
    """Probabilities beside flags, class codes or a table that marks the true classes.

    A single column is checked as it is averaged, which reads it from memory once, not twice.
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
        classes = score.shape[1] if score.ndim > 1 else 2
        sizes = totals(truth, len(truth), classes, self.weight)
        return np.asarray(sizes / sizes.sum())


def _read(
    truth: Labels | Indicators,
    y_proba: Values,
    sample_weight: Values | None,
    labels: Values | None,
    positive: Callable[[Labels], Array] | None = None,
) -> Forecasts:
    """`positive` flags the class that a single column is for; by default the greater label."""
    rows = row_count(truth)
    chances, weight = to_numbers(y_proba, _Y_PROBA), weights_for(rows, sample_weight)
    table = None
    if chances.shape != (rows,) or not isinstance(truth, Labels):
        scores = scores_for(rows, chances, _Y_PROBA)
        check_probabilities(scores, _Y_PROBA)
        chances, table = scores.values, scores if scores.values.ndim > 1 else None
    if not isinstance(truth, Labels):
        chances = chances if chances.ndim > 1 else np.column_stack([1 - chances, chances])
        check_same_shape(truth, chances, _Y_PROBA)
        marks = dense(truth)
    elif chances.ndim > 1:
        marks = column_codes(truth, labels, chances.shape[1], _Y_PROBA, strict=False)
    elif positive is not None:
        marks = positive(truth)
    else:
        codes = column_codes(truth, labels, 2, _Y_PROBA, strict=False)
        marks = codes.view(np.bool_) if codes.itemsize == 1 else codes == 1
    forecasts = Forecasts(Rows(marks, chances), weight)
    if table is not None and (stray := off_one(table, forecasts.epsilon**0.5)).any():
        fault = _Y_PROBA.fault(stray, "a sum other than 1", "Give each class's probability")
        warn(str(fault), UserWarning)
    return forecasts


def _brier_positives(truth: Labels, pos_label: Label | None) -> Array:
    check_two_classes(truth.classes, "Give y_proba a column for each")
    known = truth.classes.tolist()
    if pos_label is None and truth.classes.dtype.kind in "iuf" and known not in ([0], [-1]):
        pos_label = known[-1]
    return truth.is_class(positive_code(truth.classes, pos_label))


def log_loss(
    y_true: Values,
    y_proba: Values,
    *,
    normalize: bool = True,
    sample_weight: Values | None = None,
    labels: Values | None = None,
) -> float:
    """Mean, or sum, of -ln(the true class's probability), clipped at the type's epsilon.

    y_proba: the probability of the greater label, or a column per class in sorted order.
    labels: all the classes, if `y_true` lacks some.
    """
    return _read(read_target(y_true, Y_TRUE), y_proba, sample_weight, labels).log_loss(normalize)


def brier_score_loss(
    y_true: Values,
    y_proba: Values,
    *,
    sample_weight: Values | None = None,
    pos_label: Label | None = None,
    labels: Values | None = None,
    scale_by_half: bool | Literal["auto"] = "auto",
) -> float:
    """Mean squared error of the probabilities, summed over the classes.

    y_proba: the probability of `pos_label`, by default the greater number, or a column per class
        in sorted order.
    scale_by_half: halve it, to lie between 0 and 1. "auto" does so for two classes.
    """
    check_choice("scale_by_half", scale_by_half, ("auto", True, False))
    positive = partial(_brier_positives, pos_label=pos_label)
    forecasts = _read(read_target(y_true, Y_TRUE), y_proba, sample_weight, labels, positive)
    halved = forecasts.rows.width <= 2 if scale_by_half == "auto" else scale_by_half
    return forecasts.brier() / (2 if halved else 1)


def _no_skill() -> float:
    warn("D² is undefined, since only one class occurs, and is taken as nan")
    return nan


def _skill(forecasts: Forecasts, loss: float, at_base_rate: Callable[[Array], Any]) -> float:
    """The share of the loss of a constant forecast that these forecasts save."""
    shares = forecasts.shares()
    if not ((shares > 0) & (shares < 1)).any():
        return _no_skill()
    return float(1 - loss / at_base_rate(shares).sum())


def d2_log_loss_score(
    y_true: Values,
    y_proba: Values,
    *,
    sample_weight: Values | None = None,
    labels: Values | None = None,
) -> float:
    """Share of log loss saved over always forecasting the classes' shares; see `log_loss`."""
    truth = read_target(y_true, Y_TRUE)
    if row_count(truth) == 1:
        return _no_skill()
    forecasts = _read(truth, y_proba, sample_weight, labels)

    def at_base_rate(shares: Array) -> Any:
        return shares * losses.log_loss(Rows(np.ones(len(shares), np.bool_), shares))

    return _skill(forecasts, forecasts.log_loss(), at_base_rate)


def d2_brier_score(
    y_true: Values,
    y_proba: Values,
    *,
    sample_weight: Values | None = None,
    pos_label: Label | None = None,
    labels: Values | None = None,
) -> float:
    """Brier score saved over always forecasting the classes' shares; see `brier_score_loss`."""
    positive = partial(_brier_positives, pos_label=pos_label)
    forecasts = _read(read_target(y_true, Y_TRUE), y_proba, sample_weight, labels, positive)
    return _skill(forecasts, forecasts.brier(), lambda shares: shares * (1 - shares))


def _quantiles(values: Array, bins: int) -> Array:
    """What `np.percentile` gives, to the last bit, from one sort: several times sooner."""
    ordered = np.sort(values)
    part, whole = np.modf((len(values) - 1) * (100 * uniform_edges(bins) / 100))
    low, high = (ordered.take(whole.astype(np.intp) + step, mode="clip") for step in (0, 1))
    gap = high - low
    return np.asarray(np.where(part < 0.5, low + gap * part, high - gap * (1 - part)))


def calibration_curve(
    y_true: Values,
    y_prob: Values,
    *,
    pos_label: Label | None = None,
    n_bins: int = 5,
    strategy: Literal["uniform", "quantile"] = "uniform",
) -> tuple[Array, Array]:
    """The share of positives and the mean probability in each bin that has rows.

    strategy: bins of equal width, or with equally many rows. A bin holds its upper edge.
    """
    check_number("n_bins", n_bins, 1, MOST_BINS, whole=True)
    check_choice("strategy", strategy, ("uniform", "quantile"))
    truth = read_classes(y_true, Y_TRUE)
    check_two_classes(truth.classes, "Give y_true == the class that y_prob is for")
    positive = truth.is_class(positive_code(truth.classes, pos_label))
    scores = single_scores(scores_for(len(positive), y_prob, _Y_PROB), _Y_PROB)
    check_probabilities(scores, _Y_PROB)
    edges = uniform_edges(n_bins) if strategy == "uniform" else _quantiles(scores.values, n_bins)
    rows, positives, expected = tally_bins(scores.values, positive, edges)
    used = rows > 0
    return positives[used] / rows[used], expected[used] / rows[used]
