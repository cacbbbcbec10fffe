"""Thresholds as users give them, and which scores pass one."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from clfeval.core.errors import InputError, listing, option
from clfeval.core.schema import ModelSpec
from clfeval.io.classes import label_text

# A threshold just past either end of the probabilities is a way to flag nothing, or everything.
_JUST_PAST = 0.0101


class ChosenThreshold(NamedTuple):
    """Each model's chosen threshold, or its thresholds by class, and the model as it then was."""

    by_model: dict[str, Any]
    models: dict[str, ModelSpec]

    def for_model(self, model: ModelSpec, models: Sequence[str]) -> dict[str, Any]:
        """By name. A lone model takes a lone choice under any name, if their scales agree."""
        is_lone = len(models) == 1 == len(self.by_model)
        name = next(iter(self.by_model)) if is_lone else model.name
        if name not in self.by_model or name not in self.models:
            return self.by_model
        then = self.models[name]
        # New rows of the same column may by chance lie within 0 to 1, or cease to.
        same_column = name == model.name and "logit" not in (then.kind, model.kind)
        same_kind = then.kind == model.kind or same_column
        if not same_kind or then.lower != model.lower or bool(then.grades) != bool(model.grades):
            raise InputError(
                f"The threshold was chosen for {name!r}, whose scores are on another scale than "
                f"those of {model.name!r}. Give the same {option('direction')}, "
                f"{option('score_kind')} and {option('grades')} as then, or choose again"
            )
        if model.name == name:
            return self.by_model
        return {model.name: self.by_model[name]}


class SavedChoice(dict[str, Any]):
    """A choice as the JSON result holds it, and the models of that result."""

    def __init__(self, choice: Mapping[str, Any], models: Sequence[ModelSpec]) -> None:
        super().__init__(choice)
        self.models = models


def is_saved_choice(given: object) -> TypeGuard[Mapping[str, Any]]:
    return isinstance(given, Mapping) and given.keys() >= {"choices", "maximize", "minimize"}


def saved_threshold(choice: Mapping[str, Any]) -> ChosenThreshold:
    """A plain dict does not know its models' scales, so they go unchecked."""
    by_model: dict[str, Any] = {}
    for point in choice["choices"]:
        model, class_, value = point["model"], point["class"], point["value"]
        if not point["met"]:
            raise InputError(
                f"No threshold of {model!r} met the limits of that choice. Choose again"
            )
        by_model[model] = value if class_ is None else by_model.get(model, {}) | {class_: value}
    models = choice.models if isinstance(choice, SavedChoice) else ()
    return ChosenThreshold(by_model, {model.name: model for model in models if model.has_scores})


def model_threshold(
    given: Any, model: ModelSpec, models: Sequence[str], labels: Sequence[str]
) -> Any:
    """One model's threshold, from a number, a grade, or a dict by model or by label.

    `labels` are those of a multilabel task, and otherwise empty.
    """
    if isinstance(given, ChosenThreshold):
        given = given.for_model(model, models)
    if isinstance(given, Mapping):
        by_name = {str(key): value for key, value in given.items()}
        if by_name.keys() <= set(models):
            return model_threshold(by_name.get(model.name), model, models, labels)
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
        return [threshold_number(value, model.grades) for value in given]
    return threshold_number(given, model.grades)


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


def check_shared_threshold(
    given: Any, models: Sequence[ModelSpec], ranges: Mapping[str, tuple[float, float]]
) -> None:
    """Refuse one threshold for all where it was plainly meant for the probabilities alone."""
    is_shared = not isinstance(given, Mapping | ChosenThreshold)
    if not is_shared or not any(model.kind == "probability" for model in models):
        return
    for model in models:
        if model.kind == "rank" and isinstance(model.threshold, int | float):
            low, high = ranges[model.name]
            if model.grades or not low <= model.threshold <= high:
                raise InputError(
                    f"{option('threshold', given)} is for every model, but the scores of "
                    f"{model.name!r} are on another scale than the probabilities. Give a "
                    "threshold for each model by name"
                )


def check_probability_threshold(
    threshold: Any, model: str, whole_scores: bool, keyword: str = "threshold"
) -> None:
    """Refuse a threshold, such as 50, that lies well outside 0 to 1."""
    room = 1 if whole_scores else _JUST_PAST
    for value in threshold if isinstance(threshold, list) else [threshold]:
        if not -room <= value <= 1 + room:
            raise InputError(
                f"{option(keyword, value)} is outside 0 to 1, and the scores of model "
                f"{model!r} are probabilities. Write 50% as 0.5, or give each model its own "
                f"value. If they are not probabilities, use {option('score_kind', 'rank')}"
            )
