"""Any metric of labels at every threshold."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from clfeval.analyses.ranking.points import threshold_counts
from clfeval.compat import agreement, imbalanced, matrices, per_class
from clfeval.compat.arguments import (
    Y_TRUE,
    Values,
    read_classes,
    scores_for,
    single_scores,
    weights_for,
)
from clfeval.compat.decisions import Tables
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, listing
from clfeval.core.threads import BLOCK, blocks
from clfeval.summaries.counts import Counts
from clfeval.summaries.sorted_rows import rank

# The functions that take `Tables` in place of rows.
_SWEPT = (
    agreement.accuracy_score,
    agreement.balanced_accuracy_score,
    agreement.class_likelihood_ratios,
    agreement.cohen_kappa_score,
    agreement.hamming_loss,
    agreement.matthews_corrcoef,
    agreement.zero_one_loss,
    imbalanced.geometric_mean_score,
    imbalanced.macro_averaged_mean_absolute_error,
    imbalanced.sensitivity_score,
    imbalanced.sensitivity_specificity_support,
    imbalanced.specificity_score,
    matrices.confusion_matrix,
    matrices.multilabel_confusion_matrix,
    per_class.f1_score,
    per_class.fbeta_score,
    per_class.jaccard_score,
    per_class.npv_score,
    per_class.precision_recall_fscore_support,
    per_class.precision_score,
    per_class.recall_score,
)


def _takes_tables(metric: Any) -> bool:
    # Another's wrapper may change the rows or the result, whatever name it borrows.
    if type(metric) is partial:
        own = not metric.args and "sample_weight" not in metric.keywords
        return own and _takes_tables(metric.func)
    wrapper, inner = getattr(metric, "tilts", (None, None))
    if wrapper is metric:
        return _takes_tables(inner)
    return any(metric is each for each in _SWEPT)


def _coding(classes: Array) -> Array:
    """The negative and the positive label, in the type of the classes."""
    for pair in ([0, 1], [-1, 1]):
        if set(classes.tolist()) <= set(pair):
            return np.array(pair, classes.dtype)
    raise InputError(
        f"y_true has the labels {listing(classes)}, so it is unclear what a high score predicts. "
        f"Give y_true == {classes[-1].item()!r}, or whichever class is positive"
    )


def _sweep(measure: Callable[..., Any], counts: Counts, tables: Callable[[Array], Tables]) -> Array:
    def at_thresholds(at: slice) -> Array:
        tp, fp, fn, tn = counts[at]
        # Thresholds stay contiguous, which keeps sums over the two classes fast.
        found = measure(tables(np.array([[tn, fp], [fn, tp]]).transpose(2, 0, 1)), None)
        if not isinstance(found, tuple):
            return np.asarray(found)
        return np.stack([np.full(len(tp), None) if each is None else each for each in found], 1)

    return np.concatenate([at_thresholds(at) for at in blocks(len(counts.tp), BLOCK // 4)])


def metric_at_thresholds(
    y_true: Values,
    y_score: Values,
    metric_func: Callable[..., Any],
    *,
    sample_weight: Values | None = None,
    metric_params: Mapping[str, Any] | None = None,
) -> tuple[Array, Array]:
    """`metric_func(y_true, y_score >= threshold)` at each distinct score, and those falling scores.

    `y_true` holds 0/1, -1/1 or booleans, and the predictions are coded likewise. This library's
    metrics of labels cost one sort in all; any other function is called once per threshold.
    """
    if not callable(metric_func):
        raise InputError(
            f"metric_func={metric_func!r} is not a function. Give one, such as f1_score"
        )
    truth = read_classes(y_true, Y_TRUE)
    rows, pair, options = len(truth.codes), _coding(truth.classes), dict(metric_params or {})
    scores, weight = single_scores(scores_for(rows, y_score)), weights_for(rows, sample_weight)
    positive = truth.recode(pair) == 1
    thresholds, counts = threshold_counts(rank(scores, positive, weight))
    values, kept = [], np.s_[:] if weight is None else weight > 0
    actual = pair[positive[kept].view(np.uint8)]
    swept = 0
    if _takes_tables(metric_func) and "sample_weight" not in options:
        # With no negatives, the last threshold leaves just one class in sight.
        swept = len(thresholds) - (not counts.fp[-1])
    if swept:
        tables = partial(
            Tables, classes=pair, true_classes=truth.classes, weighted=weight is not None
        )
        values.append(_sweep(partial(metric_func, **options), counts[:swept], tables))
    if weight is not None:
        options["sample_weight"] = weight[kept]
    if swept < len(thresholds):
        own = scores.values[kept]
        flagged = ((own >= threshold).view(np.uint8) for threshold in thresholds[swept:])
        values.append(np.array([metric_func(actual, pair[each], **options) for each in flagged]))
    return np.concatenate(values), thresholds
