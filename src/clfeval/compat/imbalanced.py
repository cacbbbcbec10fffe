"""The metrics of imbalanced-learn."""

import inspect
from collections.abc import Callable, Collection
from functools import partial, wraps
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label, Score
from clfeval.compat.averaging import AVERAGES, Average, Support, read_averaged, support
from clfeval.compat.decisions import Decisions, Tables, read_decisions, single_label
from clfeval.compat.sweep import Scorer, sweeps_with, table_scorer
from clfeval.core.arrays import Floats, ratio
from clfeval.core.errors import InputError, check_choice, check_number, listing
from clfeval.metrics.agreement import geometric_mean
from clfeval.metrics.averages import known_mean
from clfeval.metrics.declaration import Metric
from clfeval.metrics.labels import recall, specificity, tilt

_BOTH_RATES = ("sensitivity", "specificity")


def _rates(
    decisions: Decisions,
    labels: ArrayLike | None,
    pos_label: Label | None,
    average: Average,
    warn_for: Collection[str] = _BOTH_RATES,
) -> tuple[Score, Score, Support]:
    tables = read_averaged(single_label(decisions, "This metric"), labels, pos_label, average)
    return (
        tables.value(recall, "warn" if "sensitivity" in warn_for else 0),
        tables.value(specificity, "warn" if "specificity" in warn_for else 0),
        support(tables.counts, decisions) if average is None else None,
    )


@sweeps_with(_rates)
def sensitivity_specificity_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = None,
    warn_for: Collection[str] = _BOTH_RATES,
    sample_weight: ArrayLike | None = None,
) -> tuple[Score, Score, Support]:
    """Sensitivity, specificity and support, from one count of the rows.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted"} or None, default None
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, and "weighted" weighs it by support.
    warn_for : collection of str, default ("sensitivity", "specificity")
        Which of "sensitivity" and "specificity" warn when they are 0 / 0, which is taken as 0.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    sensitivity, specificity : float or ndarray
        Each is one value or, with `average=None`, one for each class.
    support : ndarray or None
        The true rows of each class, or their weight. None if there is an average.

    Examples
    --------
    >>> from clfeval import sensitivity_specificity_support
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> sensitivity_specificity_support(y_true, y_pred)
    (array([0.5 , 0.75]), array([0.75, 0.5 ]), array([4, 4]))
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _rates(decisions, labels, pos_label, average, warn_for)


def _rate(
    metric: Metric,
    decisions: Decisions,
    labels: ArrayLike | None,
    pos_label: Label | None,
    average: Average,
) -> Score:
    tables = read_averaged(single_label(decisions, "This metric"), labels, pos_label, average)
    rate: Score = tables.value(metric, "warn")
    return rate


@sweeps_with(partial(_rate, recall))
def sensitivity_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
) -> Score:
    """Share of positives that are predicted positive: TP / (TP + FN), also called recall.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted"} or None, default "binary"
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, and "weighted" weighs it by support.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import sensitivity_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> float(sensitivity_score(y_true, y_pred))
    0.75
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _rate(recall, decisions, labels, pos_label, average)


@sweeps_with(partial(_rate, specificity))
def specificity_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
) -> Score:
    """Share of negatives that are predicted negative: TN / (TN + FP).

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted"} or None, default "binary"
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, and "weighted" weighs it by support.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import specificity_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> float(specificity_score(y_true, y_pred))
    0.5
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _rate(specificity, decisions, labels, pos_label, average)


def _geometric_mean(
    decisions: Decisions,
    labels: ArrayLike | None,
    pos_label: Label | None,
    average: Average | Literal["multiclass"],
    correction: float,
) -> Score:
    check_choice("average", average, ("multiclass", *AVERAGES))
    check_number("correction", correction, 0)
    if average != "multiclass":
        tpr, tnr, _ = _rates(decisions, labels, pos_label, average)
        return np.sqrt(tpr * tnr)
    tables = read_averaged(single_label(decisions, "This metric"), labels, None, None)
    recalls = tables.value(recall, "warn")
    corrected = np.where(recalls == 0, correction, recalls)
    mean: Score = geometric_mean(tables.counts, lambda _: corrected)[()]
    return mean


@sweeps_with(_geometric_mean)
def geometric_mean_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average | Literal["multiclass"] = "multiclass",
    sample_weight: ArrayLike | None = None,
    correction: float = 0.0,
) -> Score:
    """G-mean: the geometric mean of the classes' recalls.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"multiclass", "binary", "micro", "macro", "weighted"} or None, default "multiclass"
        Any but "multiclass" gives the square root of sensitivity times specificity, each averaged
        as in `sensitivity_score`.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    correction : float, default 0.0
        With "multiclass", what stands for a recall of 0, which would make the whole mean 0.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import geometric_mean_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> round(float(geometric_mean_score(y_true, y_pred)), 3)
    0.612
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _geometric_mean(decisions, labels, pos_label, average, correction)


def _macro_mae(decisions: Decisions) -> Floats:
    decisions = single_label(decisions, "This metric")
    if decisions.classes.dtype.kind not in "biuf":
        raise InputError(
            f"The labels {listing(decisions.classes)} have no distances. Give them as numbers"
        )
    return known_mean(ratio(decisions.distances(), decisions.counts().positives))


@sweeps_with(_macro_mae)
def macro_averaged_mean_absolute_error(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """Mean distance between ordered classes, with every true class counting equally.

    Parameters
    ----------
    y_true : array-like
        The true class of each row, as a whole number.
    y_pred : array-like
        The predicted class of each row, on the same scale.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.

    Returns
    -------
    float
        The mean over the true classes of their rows' mean distance. 0 is best.

    Examples
    --------
    >>> from clfeval import macro_averaged_mean_absolute_error
    >>> float(macro_averaged_mean_absolute_error([1, 1, 1, 3], [1, 1, 1, 1]))
    1.0
    """
    return np.float64(_macro_mae(read_decisions(y_true, y_pred, sample_weight)))


def make_index_balanced_accuracy(
    *, alpha: float = 0.1, squared: bool = True
) -> Callable[[Scorer], Scorer]:
    """Make a decorator that turns a metric of labels into its index of balanced accuracy.

    The index is the metric times 1 + alpha (sensitivity - specificity). The two rates follow the
    metric's `labels`, `pos_label`, `average` and `sample_weight`.

    Parameters
    ----------
    alpha : float, default 0.1
        How much the gap between sensitivity and specificity counts.
    squared : bool, default True
        Whether to square the metric first.

    Returns
    -------
    callable
        A decorator for a function that has the parameters `y_true` and `y_pred`.

    Examples
    --------
    >>> from clfeval import geometric_mean_score, make_index_balanced_accuracy
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> index = make_index_balanced_accuracy(alpha=0.2)(geometric_mean_score)
    >>> round(float(index(y_true, y_pred, average="binary")), 3)
    0.394
    """
    check_number("alpha", alpha, -np.inf)

    def decorate(metric: Scorer) -> Scorer:
        signature, score_tables = inspect.signature(metric), table_scorer(metric)

        def bind(*args: object, **kwargs: object) -> dict[str, Any]:
            if not {"y_true", "y_pred"} <= signature.parameters.keys():
                raise AttributeError(
                    f"{balanced.__name__} has no y_true and y_pred. Give a metric of labels"
                )
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            return bound.arguments

        def weigh(decisions: Decisions, given: dict[str, Any], compute: Scorer) -> Floats:
            default = "binary" if balanced.__name__ == "accuracy_score" else None
            average: Any = given.get("average", default)
            average = "macro" if average == "multiclass" else average
            tpr, tnr, _ = _rates(decisions, given.get("labels"), given.get("pos_label", 1), average)
            return tilt(compute() ** 2 if squared else compute(), tpr, tnr, alpha)

        @wraps(metric)
        def balanced(*args: object, **kwargs: object) -> Floats:
            given = bind(*args, **kwargs)
            decisions = read_decisions(given["y_true"], given["y_pred"], given.get("sample_weight"))
            return weigh(decisions, given, partial(metric, *args, **kwargs))

        if score_tables is None:
            return balanced

        def balanced_tables(tables: Tables, **options: object) -> Floats:
            given = bind(None, None, **options)
            return weigh(tables, given, partial(score_tables, tables, **options))

        return sweeps_with(balanced_tables)(balanced)

    return decorate
