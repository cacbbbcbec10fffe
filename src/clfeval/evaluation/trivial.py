"""What a model that knows only the base rates would score."""

from dataclasses import replace

import numpy as np

from clfeval.base.arrays import Array, ratio
from clfeval.inference.count_readings import CountReader
from clfeval.inference.source import MemorySource, Source
from clfeval.inference.units import Units
from clfeval.inputs.dataset import Dataset, Model
from clfeval.inputs.numbers import Scores

# Beyond this, the trivial model is given labels but no table of scores.
_MOST_SCORED_CLASSES = 2000


def base_rates(source: Source) -> Array:
    """Each class's share of the weight; for a binary task, the positives' alone."""
    counts = CountReader(Units(source.table, False), 0).counts[0]
    return np.asarray(ratio(counts.positives, counts.total))


def trivial_source(source: Source) -> MemorySource:
    """A few weighted rows with the same base rates as scores, and the likeliest label."""
    study, rates = source.study, base_rates(source)
    scores: Array | None
    truth: Array
    predicted: Array
    if study.task == "multiclass":
        truth = np.flatnonzero(rates)
        weight, predicted = rates[truth], np.full(len(truth), rates.argmax())
        scores = np.tile(rates, (len(truth), 1)) if len(rates) <= _MOST_SCORED_CLASSES else None
    else:
        # A staircase, in which each label is true on just its share of the weight.
        steps = np.unique(np.concatenate([[0, 1], rates]))
        weight, truth = np.diff(steps), steps[:-1, None] < rates
        scores = np.tile(rates, (len(truth), 1))
        if study.task == "binary":
            truth, scores = truth[:, 0], scores[:, 0]
        predicted = scores > 0.5
    model = Model("trivial", None if scores is None else "probability", None, "given")
    own = replace(study, models=[model], lower=False, segments=[], clusters=None, weighted=False)
    ranked = None if scores is None else Scores(scores, rates.min(), rates.max())
    table = source.table
    total = len(table) if table.weight is None else table.weight.sum()
    return MemorySource(Dataset(own, truth, [ranked], [predicted], weight * total))
