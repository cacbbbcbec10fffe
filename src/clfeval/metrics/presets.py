"""Which metrics a task gets unasked, and why a model cannot have one."""

import numpy as np

from clfeval.core.errors import InputError, listing, option
from clfeval.core.schema import Schema
from clfeval.inference.statistics import with_risk
from clfeval.inference.views import Backend
from clfeval.metrics.declaration import Metric
from clfeval.metrics.ranking import roc_auc_ovo
from clfeval.metrics.registry import METRICS, find_metric

# Micro-averaged ranking sorts every class's score of every row together.
MOST_DEFAULT_MICRO_SCORES = 10_000_000

_RANKING = ["roc_auc", "average_precision"]
_LABELS = ["precision", "recall", "specificity", "f1", "jaccard"]
_CELLS = ["support", "tp", "fp", "fn", "tn"]


def default_metrics(schema: Schema) -> list[Metric]:
    """Every default metric for two classes. For more, the usual ones with their averages."""
    if schema.task == "binary":
        return [each for each in METRICS.values() if each.default and each is not roc_auc_ovo]
    classes = len(schema.classes)
    averages = ["macro", "weighted", "micro"]
    few_scores = schema.rows * classes <= MOST_DEFAULT_MICRO_SCORES
    names = [f"{name}_{how}" for name in _RANKING for how in averages[: 2 + few_scores]]
    if schema.task == "multiclass":
        names += ["roc_auc_ovo", *(f"top_{k}_accuracy" for k in (2, 3, 5) if k < classes)]
        names += ["brier", "log_loss", "ece", "mce"]
        names += ["accuracy", "balanced_accuracy", "g_mean", "kappa", "mcc", "hamming_loss"]
    else:
        names += ["brier", "log_loss", "accuracy", "hamming_loss"]
        averages.append("samples")
    names += [f"{name}_{how}" for name in _LABELS for how in averages]
    return [find_metric(name) for name in (*names, *_RANKING, *_LABELS, *_CELLS)]


def unavailable_reason(metric: Metric, backend: Backend, model: int) -> str | None:
    """The end of a sentence that says why this model cannot have the metric, if it cannot."""
    task, own = backend.schema.task, backend.schema.models[model]
    if metric.average == "samples" and task != "multilabel":
        return "an average over each row's labels needs a multilabel task"
    if metric.average and (metric.summary in ("rows", "matrix") or "balanced" in metric.traits):
        return "it has one value for the whole task, and no average over classes"
    if metric.average and metric.summary == "ranking" and task == "binary":
        return "an average over classes needs a score for each class"
    if "class_scores" in metric.traits and task != "multiclass":
        return "it needs three classes or more, with a score for each"
    if task == "multilabel" and (metric.summary == "matrix" or "balanced" in metric.traits):
        return "it needs classes that exclude each other"
    if own.confidence and own.kind is None and metric.summary in ("ranking", "rows"):
        if (
            metric.summary == "ranking"
            and metric.whole_task
            and metric.probabilities
            and not metric.average
        ):
            return None
        return f"it needs a score for each class; give {option('class_scores')}"
    if metric.summary in ("ranking", "rows") and own.kind is None:
        return f"it needs scores; give {option('score')}"
    if metric.probabilities and not own.has_probabilities:
        return (
            f"it needs probabilities; if the scores are logits, use {option('score_kind', 'logit')}"
        )
    if metric.summary in ("counts", "matrix") and own.labels is None:
        if "truth_only" not in metric.traits:
            return (
                f"it needs predicted labels; give {option('threshold')} or {option('prediction')}"
            )
    elif "risk" in metric.parameters and not (own.has_probabilities and own.threshold is not None):
        return "it needs a threshold on probabilities"
    return None


def incomparable_reason(metric: Metric, schema: Schema, model: int, baseline: int) -> str | None:
    """Why two models' values of a metric, though defined, are not on one scale."""
    if "risk" in metric.parameters:
        ours, theirs = (with_risk(metric, schema, k).settings["risk"] for k in (model, baseline))
        if not np.allclose(ours, theirs, rtol=1e-9, atol=0):
            return (
                "each model's threshold sets its own price for a false positive; compare them at "
                "one threshold, or on the decision curve"
            )
    return None


def check_order_is_known(metric: Metric, schema: Schema) -> None:
    if "ratings" in metric.parameters and schema.ratings is None and schema.task == "multiclass":
        raise InputError(
            f"{metric.name} depends on the order of the classes, which {listing(schema.classes)} "
            f"do not show. Make the truth an ordered categorical, or list them from lowest to "
            f"highest in {option('classes')}, with any unnamed columns of scores in that order"
        )
