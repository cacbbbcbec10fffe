"""Metrics of predicted labels that each class has a value of."""

from collections.abc import Collection
from functools import partial

from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label, Score, Target
from clfeval.compat.averaging import Average, Support, ZeroDivision, read_averaged, support
from clfeval.compat.decisions import Decisions, read_decisions
from clfeval.compat.sweep import sweeps_with
from clfeval.core.errors import check_number
from clfeval.metrics.declaration import Metric
from clfeval.metrics.labels import f1, fbeta, jaccard, npv, precision, recall


def _scores_and_support(
    decisions: Decisions,
    beta: float,
    labels: ArrayLike | None,
    pos_label: Label | None,
    average: Average,
    warn_for: Collection[str],
    zero_division: ZeroDivision,
) -> tuple[Score, Score, Score, Support]:
    check_number("beta", beta, 0)
    tables = read_averaged(decisions, labels, pos_label, average)

    def value(name: str, metric: Metric, **settings: float) -> Score:
        quiet = zero_division == "warn" and name not in warn_for
        return tables.score(metric, 0 if quiet else zero_division, **settings)

    scores = value("precision", precision), value("recall", recall)
    sizes = support(tables.counts, decisions) if average is None else None
    return *scores, value("f-score", fbeta, beta=beta), sizes


@sweeps_with(_scores_and_support)
def precision_recall_fscore_support(
    y_true: Target,
    y_pred: Target,
    *,
    beta: float = 1.0,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> tuple[Score, Score, Score, Support]:
    """Precision, recall, F-beta and support, from one count of the rows.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    beta : float, default 1.0
        How many times as much recall matters as precision; 0 or more.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default None
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, "weighted" weighs it by support, and "samples" is the mean over
        multilabel rows.
    warn_for : collection of str, default ("precision", "recall", "f-score")
        Which of "precision", "recall" and "f-score" warn when they are undefined.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    precision, recall, fbeta : float or ndarray
        Each is one value or, with `average=None`, one for each class.
    support : ndarray or None
        The true rows of each class, or their weight. None if there is an average.

    Examples
    --------
    >>> from clfeval import precision_recall_fscore_support
    >>> y_true = ["bus", "bus", "car", "car", "van"]
    >>> y_pred = ["bus", "car", "car", "car", "van"]
    >>> precision, recall, f1, support = precision_recall_fscore_support(y_true, y_pred)
    >>> recall
    array([0.5, 1. , 1. ])
    >>> support
    array([2, 2, 1])
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _scores_and_support(decisions, beta, labels, pos_label, average, warn_for, zero_division)


def _score(
    metric: Metric,
    decisions: Decisions,
    labels: ArrayLike | None,
    pos_label: Label | None,
    average: Average,
    zero_division: ZeroDivision,
    **settings: float,
) -> Score:
    if metric is fbeta:
        check_number("beta", settings.get("beta"), 0)
    tables = read_averaged(decisions, labels, pos_label, average)
    return tables.score(metric, zero_division, **settings)


@sweeps_with(partial(_score, precision))
def precision_score(
    y_true: Target,
    y_pred: Target,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """Share of predicted positives that are positive: TP / (TP + FP).

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default "binary"
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, "weighted" weighs it by support, and "samples" is the mean over
        multilabel rows.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import precision_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> precision_score(y_true, y_pred)
    0.6
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _score(precision, decisions, labels, pos_label, average, zero_division)


@sweeps_with(partial(_score, recall))
def recall_score(
    y_true: Target,
    y_pred: Target,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """Share of positives that are predicted positive: TP / (TP + FN).

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default "binary"
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, "weighted" weighs it by support, and "samples" is the mean over
        multilabel rows.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import recall_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> recall_score(y_true, y_pred)
    0.75
    >>> recall_score(y_true, y_pred, average=None)
    array([0.5 , 0.75])
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _score(recall, decisions, labels, pos_label, average, zero_division)


@sweeps_with(partial(_score, f1))
def f1_score(
    y_true: Target,
    y_pred: Target,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """Harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN).

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default "binary"
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, "weighted" weighs it by support, and "samples" is the mean over
        multilabel rows.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import f1_score
    >>> y_true = ["bus", "bus", "car", "car", "van"]
    >>> y_pred = ["bus", "car", "car", "car", "van"]
    >>> f1_score(y_true, y_pred, average=None).round(2)
    array([0.67, 0.8 , 1.  ])
    >>> round(f1_score(y_true, y_pred, average="macro"), 3)
    0.822
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _score(f1, decisions, labels, pos_label, average, zero_division)


@sweeps_with(partial(_score, fbeta))
def fbeta_score(
    y_true: Target,
    y_pred: Target,
    *,
    beta: float,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """Harmonic mean of precision and recall, weighted toward recall if `beta` is above 1.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    beta : float
        How many times as much recall matters as precision; 0 or more.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default "binary"
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, "weighted" weighs it by support, and "samples" is the mean over
        multilabel rows.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import fbeta_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> round(fbeta_score(y_true, y_pred, beta=2), 3)
    0.714
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _score(fbeta, decisions, labels, pos_label, average, zero_division, beta=beta)


@sweeps_with(partial(_score, jaccard))
def jaccard_score(
    y_true: Target,
    y_pred: Target,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """Overlap of the true and the predicted positives: TP / (TP + FP + FN).

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default "binary"
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, "weighted" weighs it by support, and "samples" is the mean over
        multilabel rows.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import jaccard_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> jaccard_score(y_true, y_pred)
    0.5
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _score(jaccard, decisions, labels, pos_label, average, zero_division)


@sweeps_with(partial(_score, npv))
def npv_score(
    y_true: Target,
    y_pred: Target,
    *,
    labels: ArrayLike | None = None,
    pos_label: Label | None = 1,
    average: Average = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> Score:
    """Share of predicted negatives that are negative: TN / (TN + FN).

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    pos_label : int, float, bool or str, default 1
        The class that `average="binary"` scores.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default "binary"
        "binary" scores `pos_label`, None each class, and "micro" the pooled counts. "macro" is the
        mean over classes, "weighted" weighs it by support, and "samples" is the mean over
        multilabel rows.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    float or ndarray
        A value from 0 to 1 or, with `average=None`, one for each class.

    Examples
    --------
    >>> from clfeval import npv_score
    >>> y_true = [1, 1, 1, 1, 0, 0, 0, 0]
    >>> y_pred = [1, 1, 1, 0, 1, 1, 0, 0]
    >>> round(npv_score(y_true, y_pred), 3)
    0.667
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    return _score(npv, decisions, labels, pos_label, average, zero_division)
