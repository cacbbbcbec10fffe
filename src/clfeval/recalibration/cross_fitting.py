"""Recalibrated probabilities for rows that their calibrator never saw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import extremes
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, check_choice
from clfeval.core.progress import advance
from clfeval.core.schema import ModelSpec
from clfeval.core.scores import Scores, best_class
from clfeval.inference.folds import deal_folds
from clfeval.recalibration.calibrator import class_scores
from clfeval.recalibration.methods import METHODS


def cross_fitted(
    rows: Dataset, model: int, methods: Sequence[str] | None, folds: int, seed: int
) -> Dataset:
    """The rows with a model for each method, after `uncalibrated` if that has probabilities."""
    original = replace(rows.schema.models[model], name="uncalibrated")
    if methods is None:
        methods = ["platt", "isotonic", "beta"][: 2 + original.has_probabilities]
    for method in methods or [""]:
        check_choice("methods", method, list(METHODS))
    note = f"Each row was recalibrated by a fit to the other {folds - 1} of {folds} folds."
    schema = replace(rows.schema, models=[original], groupings=(), notes=[*rows.schema.notes, note])
    scores, predicted = [rows.scores[model]], [rows.predicted[model]]
    rows = replace(rows, schema=schema, scores=scores, predicted=predicted, groups=())
    rows, fold = deal_folds(rows, folds, seed)

    recalibrated = {method: np.empty(class_scores(rows, 0).shape) for method in methods}
    for number in range(folds):
        if (held := fold == number).any():
            train, test = (rows.take(np.flatnonzero(side)) for side in (~held, held))
            for method, chances in recalibrated.items():
                chances[held] = _fit_and_predict(method, train, test)
        advance("Folds", number + 1, folds)

    kept = slice(1 if original.has_probabilities else 0)
    exclusive = schema.task == "multiclass"
    taken = ModelSpec("", "probability", *((None, "argmax") if exclusive else (0.5, "threshold")))
    models = [*[original][kept], *(replace(taken, name=method) for method in recalibrated)]
    return replace(
        rows,
        schema=replace(schema, models=models),
        scores=[*rows.scores[kept], *(Scores(p, *extremes(p)) for p in recalibrated.values())],
        predicted=[
            *rows.predicted[kept],
            *(best_class(p) if exclusive else p >= 0.5 for p in recalibrated.values()),
        ],
    )


def _fit_and_predict(method: str, train: Dataset, test: Dataset) -> Array:
    if train.schema.task == "multilabel":
        pairs = ((_label(train, k), _label(test, k)) for k in range(train.truth.shape[1]))
        return np.column_stack([_fit_and_predict(method, *pair) for pair in pairs])
    if not len(train) or train.truth.min() == train.truth.max():
        raise InputError(
            "Without one of the folds only one class is left, so recalibration cannot be judged. "
            "Give more rows, or clusters, of the rarer class"
        )
    return METHODS[method]().fit_dataset(train).predict(class_scores(test, 0))


def _label(rows: Dataset, label: int) -> Dataset:
    """One label of a multilabel task as a binary task."""
    scores, name = rows.scores[0], rows.schema.classes[label]
    assert scores is not None
    return replace(
        rows,
        schema=replace(rows.schema, task="binary", classes=[f"not {name}", name]),
        truth=rows.truth[:, label].copy(),
        scores=[scores._replace(values=scores.values[:, label].copy())],
    )
