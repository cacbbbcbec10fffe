"""Thresholds as users give them, and which scores pass one."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.errors import InputError, listing, option
from clfeval.io.classes import label_text

# A threshold just past either end of the probabilities is a way to flag nothing, or everything.
_JUST_PAST = 0.0101


class ChosenThreshold(NamedTuple):
    """Thresholds that were chosen. A lone model takes a lone one, whatever their names."""

    by_model: dict[str, Any]


def model_threshold(
    given: Any, model: str, models: Sequence[str], labels: Sequence[str], grades: Sequence[str]
) -> Any:
    """One model's threshold, from a number, a grade, or a dict by model or by label.

    `labels` are those of a multilabel task, and otherwise empty.
    """
    if isinstance(given, ChosenThreshold):
        by_model = given.by_model
        given = next(iter(by_model.values())) if len(models) == 1 == len(by_model) else by_model
    if isinstance(given, Mapping):
        by_name = {str(key): value for key, value in given.items()}
        if by_name.keys() <= set(models):
            return model_threshold(by_name.get(model), model, models, labels, grades)
        by_label = {label_text(key): value for key, value in given.items()}
        if by_label.keys() != set(map(label_text, labels)):
            raise InputError(
                f"{option('threshold')} has the keys {listing(by_name)}. Use the models' names, "
                f"{listing(models)}" + (", or give one for every label" if labels else "")
            )
        given = [by_label[label_text(label)] for label in labels]
    if given is None:
        return None
    if labels and np.shape(given) == (len(labels),):
        return [threshold_number(value, grades) for value in given]
    return threshold_number(given, grades)


def threshold_number(threshold: Any, grades: Sequence[str], keyword: str = "threshold") -> float:
    """A number, the text of one, or a grade, as a score."""
    if grades and label_text(threshold) in grades:
        return grades.index(label_text(threshold))
    value = threshold
    if isinstance(threshold, str):
        try:
            value = int(threshold) if threshold.lstrip("-").isdigit() else float(threshold)
        except ValueError:
            value = None
    if not isinstance(value, Real) or not math.isfinite(value):
        wanted = f"one of the grades, {listing(grades)}" if grades else "a finite number"
        raise InputError(f"{option(keyword, threshold)} is not {wanted}. Give one")
    return int(value) if isinstance(value, Integral) else float(value)


def check_probability_threshold(threshold: Any, model: str, whole_scores: bool) -> None:
    """Refuse a threshold, such as 50, that lies well outside 0 to 1."""
    room = 1 if whole_scores else _JUST_PAST
    for value in threshold if isinstance(threshold, list) else [threshold]:
        if not -room <= value <= 1 + room:
            raise InputError(
                f"{option('threshold', value)} is outside 0 to 1, and the scores of model "
                f"{model!r} are probabilities. Write 50% as 0.5, or give each model its own "
                f"threshold. If they are not probabilities, use {option('score_kind', 'rank')}"
            )
