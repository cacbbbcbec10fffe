"""Any metric of labels at every threshold."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from clfeval.analyses.ranking.points import threshold_counts
from clfeval.compat.arguments import read_scored, single_scores
from clfeval.compat.decisions import Tables
from clfeval.compat.sweep import Scorer, table_scorer
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, listing
from clfeval.core.threads import BLOCK, blocks
from clfeval.summaries.counts import Counts
from clfeval.summaries.sorted_rows import rank


def _coding(classes: Array) -> Array:
    """The negative and the positive label, in the type of the classes."""
    for pair in ([0, 1], [-1, 1]):
        if set(classes.tolist()) <= set(pair):
            return np.array(pair, classes.dtype)
    raise InputError(
        f"y_true has the labels {listing(classes)}, so it is unclear what a high score predicts. "
        f"Give y_true == {classes[-1].item()!r}, or whichever class is positive"
    )


def _sweep(score_tables: Scorer, counts: Counts, tables: Callable[[Array], Tables]) -> Array:
    def at_thresholds(at: slice) -> Array:
        tp, fp, fn, tn = counts[at]
        # Thresholds stay contiguous, which keeps sums over the two classes fast.
        values = score_tables(tables(np.array([[tn, fp], [fn, tp]]).transpose(2, 0, 1)))
        if not isinstance(values, tuple):
            return np.asarray(values)
        return np.stack([np.full(len(tp), None) if part is None else part for part in values], 1)

    return np.concatenate([at_thresholds(at) for at in blocks(len(counts.tp), BLOCK // 4)])


def metric_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    metric_func: Scorer,
    *,
    sample_weight: ArrayLike | None = None,
    metric_params: Mapping[str, object] | None = None,
) -> tuple[Array, Array]:
    """Any metric of predicted labels, with each distinct score as the threshold.

    Parameters
    ----------
    y_true : array-like
        The true labels, as 0/1, -1/1 or booleans. The predictions are coded likewise.
    y_score : array-like
        A score for each row, where higher means more likely positive.
    metric_func : callable
        A function of `(y_true, y_pred)`. clfeval's own cost one sort in all; any other is called
        once per threshold.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    metric_params : dict, optional
        Further keywords for `metric_func`.

    Returns
    -------
    values : ndarray
        The metric, with the thresholds on the first axis.
    thresholds : ndarray
        The scores from highest to lowest. A row at or above one is positive.

    Examples
    --------
    >>> from clfeval import f1_score, metric_at_thresholds
    >>> y_true = [0, 0, 1, 0, 1]
    >>> y_score = [0.1, 0.3, 0.6, 0.7, 0.9]
    >>> values, thresholds = metric_at_thresholds(y_true, y_score, f1_score)
    >>> values.round(2)
    array([0.67, 0.5 , 0.8 , 0.67, 0.57])
    >>> float(thresholds[values.argmax()])
    0.6
    """
    if not callable(metric_func):
        raise InputError(
            f"metric_func={metric_func!r} is not a function. Give one, such as f1_score"
        )
    truth, scores, weight = read_scored(y_true, y_score, sample_weight)
    pair, options = _coding(truth.classes), dict(metric_params or {})
    positive = truth.recode(pair) == 1
    thresholds, counts = threshold_counts(rank(single_scores(scores), positive, weight))
    values, kept = [], np.s_[:] if weight is None else weight > 0
    actual = pair[positive[kept].view(np.uint8)]
    score_tables = None if "sample_weight" in options else table_scorer(metric_func)
    # With no negatives, the last threshold leaves one class, so its table is not 2 by 2.
    two_by_two = len(thresholds) if counts.fp[-1] else len(thresholds) - 1
    swept = two_by_two if score_tables else 0
    if score_tables and swept:
        weighted = weight is not None
        tables = partial(Tables, classes=pair, true_classes=truth.classes, weighted=weighted)
        values.append(_sweep(partial(score_tables, **options), counts[:swept], tables))
    if weight is not None:
        options["sample_weight"] = weight[kept]
    if swept < len(thresholds):
        kept_scores = scores.values[kept]
        predictions = (pair[(kept_scores >= cut).view(np.uint8)] for cut in thresholds[swept:])
        values.append(np.array([metric_func(actual, y_pred, **options) for y_pred in predictions]))
    return np.concatenate(values), thresholds
