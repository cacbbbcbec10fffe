"""Why a model cannot have a metric. Each reason is the end of a sentence."""

import numpy as np

from clfeval.core.errors import InputError, listing, option
from clfeval.core.schema import ModelSpec, Schema, Task
from clfeval.metrics.declaration import Metric


def unavailable_reason(metric: Metric, schema: Schema, model: int) -> str | None:
    """None if the model can have the metric."""
    return _task_reason(metric, schema.task) or _model_reason(metric, schema.models[model])


def _task_reason(metric: Metric, task: Task) -> str | None:
    needs_exclusive = metric.summary == "matrix" or "balanced" in metric.traits
    if metric.average == "samples" and task != "multilabel":
        return "an average over each row's labels needs a multilabel task"
    if metric.average and (needs_exclusive or metric.summary == "rows"):
        return "it has one value for the whole task, and no average over classes"
    if metric.average and metric.summary == "ranking" and task == "binary":
        return "an average over classes needs a score for each class"
    if "class_scores" in metric.traits and task != "multiclass":
        return "it needs three classes or more, with a score for each"
    if task == "multilabel" and needs_exclusive:
        return "it needs classes that exclude each other"
    return None


def _model_reason(metric: Metric, model: ModelSpec) -> str | None:
    of_scores = metric.summary in ("ranking", "rows")
    if of_scores and not model.has_scores:
        if not model.confidence:
            return f"it needs scores; give {option('score')}"
        of_top_label = metric.summary == "ranking" and metric.whole_task and metric.probabilities
        if of_top_label and not metric.average:
            return None
        return f"it needs a score for each class; give {option('class_scores')}"
    if metric.probabilities and not model.has_probabilities:
        if model.grades:
            return "it needs probabilities, and grades have none"
        logits = option("score_kind", "logit")
        return f"it needs probabilities; if the scores are logits, use {logits}"
    if not of_scores and not model.has_labels and "truth_only" not in metric.traits:
        return f"it needs predicted labels; give {option('threshold')} or {option('prediction')}"
    if "risk" in metric.parameters and not (
        model.has_probabilities and model.threshold is not None
    ):
        return "it needs a threshold on probabilities"
    return None


def incomparable_reason(metric: Metric, schema: Schema, model: int, baseline: int) -> str | None:
    """Why two models' values of a metric, though defined, are not on one scale."""
    if "risk" not in metric.parameters:
        return None
    ours, theirs = schema.models[model].risk(), schema.models[baseline].risk()
    if ours is None or theirs is None or np.allclose(ours, theirs, rtol=1e-9, atol=0):
        return None
    return (
        "each model's threshold sets its own price for a false positive; compare them at one "
        "threshold, or on the decision curve"
    )


def check_order_is_known(metric: Metric, schema: Schema) -> None:
    if "ratings" in metric.parameters and schema.ratings is None and schema.task == "multiclass":
        raise InputError(
            f"{metric.name} depends on the order of the classes, which {listing(schema.classes)} "
            f"do not show. Make the truth an ordered categorical, or list them from lowest to "
            f"highest in {option('classes')}, with any unnamed columns of scores in that order"
        )
