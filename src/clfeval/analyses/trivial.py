"""What a model that knows only the base rates would score."""

from dataclasses import replace

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.schema import ModelSpec, Schema
from clfeval.core.scores import Scores

# Beyond this, the trivial model is given labels but no table of scores.
_MOST_SCORED_CLASSES = 2000


def trivial_rows(schema: Schema, rates: Array, total: float) -> Dataset:
    """A few weighted rows with the same base rates as scores, and the likeliest label."""
    scores: Array | None
    truth: Array
    predicted: Array
    if schema.task == "multiclass":
        truth = np.flatnonzero(rates)
        weight, predicted = rates[truth], np.full(len(truth), rates.argmax())
        scores = np.tile(rates, (len(truth), 1)) if len(rates) <= _MOST_SCORED_CLASSES else None
    else:
        # A staircase, in which each label is true on just its share of the weight.
        steps = np.unique(np.concatenate([[0, 1], rates]))
        weight, truth = np.diff(steps), steps[:-1, None] < rates
        scores = np.tile(rates, (len(truth), 1))
        if schema.task == "binary":
            truth, scores = truth[:, 0], scores[:, 0]
        predicted = scores > 0.5
    model = ModelSpec("trivial", None if scores is None else "probability", None, "given")
    schema = replace(schema, models=[model], groupings=(), clusters=None, weighted=False)
    ranked = None if scores is None else Scores(scores, rates.min(), rates.max())
    return Dataset(schema, truth, [ranked], [predicted], weight * total)
