"""Decide the task, and code its truth, scores and predictions to match."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clfeval.base.arrays import Array
from clfeval.base.errors import InputError, listing, option
from clfeval.base.threads import thread_map
from clfeval.inputs import classes as rules
from clfeval.inputs.class_columns import column_classes, twin_columns
from clfeval.inputs.classes import Named
from clfeval.inputs.containers import library_of
from clfeval.inputs.dataset import Task
from clfeval.inputs.numbers import Scores
from clfeval.inputs.origin import at_position
from clfeval.inputs.request import Part, Parts, Request


class Coded(NamedTuple):
    """The arrays are new, so that a result never changes with the caller's data."""

    task: Task
    classes: list[str]
    truth: Array
    scores: dict[str, Scores]
    predictions: dict[str, Array]


def code_task(parts: Parts, request: Request, order: Sequence[Any] | None) -> Coded:
    """`order` is the order that the truth's own type gives its classes, if any."""
    listed = None
    if request.classes is not None:
        listed = [_spell(label, request) for label in request.classes]
        if len(set(listed)) < len(listed):
            raise InputError(f"{option('classes')} repeats a class. List each once")
    if len(parts.truth) > 1:
        return _multilabel(parts, request, listed)
    if any(len(each) > 1 for each in parts.predictions.values()):
        raise InputError(
            f"{option('prediction')} has several columns for one model, but {option('truth')} has "
            "one. Give one column of predicted labels, or a dict of them to name the models"
        )
    columns = [parts.truth[0], *(each[0] for each in parts.predictions.values())]
    truth, *predicted = rules.in_one_convention([_named(part, request) for part in columns])
    names = rules.all_names([truth, *predicted], listed)
    if listed is not None:
        listed = [rules.find_label(label, names) for label in listed]
    widths = {_width(each) for each in parts.scores.values()}
    if not widths:
        _check_predictions(truth, predicted)
    # Where the truth has two labels and one is named positive, a third is a mistake.
    two_meant = request.positive is not None and len(set(truth.names)) <= 2
    if max(widths) > 2 if widths else len(listed or names) > 2 and not two_meant:
        own_order = order and [_spell(label, request) for label in order]
        return _multiclass(parts, request, [truth, *predicted], names, listed, own_order)
    if len(set(truth.names)) > 2:
        raise rules.third_label(truth, list(dict.fromkeys(truth.names)))
    if len(listed or ()) > 2:
        raise InputError(
            f"{option('classes')} lists more than two classes. Give a score for each with "
            f"{option('class_scores')}"
        )
    # A stranger among the predictions is reported, with its place, when they are coded.
    pair = listed or (names if len(names) <= 2 else rules.in_order(list(set(truth.names))))
    positive = request.positive
    if request.fold_case and isinstance(positive, str):
        positive = positive.lower()
    classes = rules.binary_classes(pair, positive, truth.origin)
    scores = {}
    for name, each in parts.scores.items():
        if _width(each) == 1:
            scores[name] = _copied(each[0])
        else:
            own = column_classes(_column_names(each), 2, rules.in_order(classes), listed)
            scores[name] = _in_order(each, own, classes)
    coded = [column.positions(classes).view(np.bool_) for column in (truth, *predicted)]
    return Coded(
        "binary", classes, coded[0], scores, dict(zip(parts.predictions, coded[1:], strict=True))
    )


def _multiclass(
    parts: Parts,
    request: Request,
    columns: list[Named],
    names: list[str],
    listed: list[str] | None,
    order: Sequence[str] | None,
) -> Coded:
    if request.positive is not None or request.threshold is not None:
        keyword = "positive" if request.positive is not None else "threshold"
        raise InputError(
            f"{option(keyword)} is for two classes, but the labels are {listing(listed or names)}. "
            "Leave it out, or correct the labels"
        )
    owners = {
        name: column_classes(_column_names(each), _width(each), names, listed)
        for name, each in parts.scores.items()
    }
    classes = listed or next(iter(owners.values()), names)
    if listed is None and order and set(classes) <= set(order):
        classes = sorted(classes, key={name: k for k, name in enumerate(order)}.__getitem__)
    scores = {name: _in_order(parts.scores[name], own, classes) for name, own in owners.items()}
    truth, *predicted = (column.positions(classes) for column in columns)
    return Coded(
        "multiclass", classes, truth, scores, dict(zip(parts.predictions, predicted, strict=True))
    )


def _multilabel(parts: Parts, request: Request, listed: list[str] | None) -> Coded:
    width = len(parts.truth)
    named = _column_names(parts.truth)
    labels = listed or named
    if labels is None:
        labels = next(filter(None, map(_column_names, parts.scores.values())), None)
        labels = labels or list(map(str, range(width)))
    if len(set(labels)) != width:
        raise InputError(f"There are {width} columns of truth. Give each label one name, once")

    def owners(each: list[Part]) -> list[str]:
        if _width(each) != width:
            raise InputError(
                f"There are {width} columns of truth but {_width(each)} of scores or predictions. "
                "Give one for each label"
            )
        own = _column_names(each)
        if own and named and not listed and (twins := twin_columns(own, named)):
            return twins
        return column_classes(own, width, labels, labels if listed or own is None else None)

    def flags(each: list[Part]) -> Array:
        own = owners(each) if each is not parts.truth else labels
        place = {label: k for k, label in enumerate(own)}
        return np.array([_flags(each[place[label]], request) for label in labels]).T

    scores = {name: _in_order(each, owners(each), labels) for name, each in parts.scores.items()}
    predictions = {name: flags(each) for name, each in parts.predictions.items()}
    return Coded("multilabel", labels, flags(parts.truth), scores, predictions)


def _flags(part: Part, request: Request) -> Array:
    column = _named(part, request)
    names = rules.all_names([column], None)
    if len(names) > 2:
        raise InputError(
            f"{column.origin.name} has the labels {listing(names)}. With several columns of "
            "truth, each must hold 0 or 1"
        )
    classes = rules.binary_classes(names, request.positive, column.origin)
    return column.positions(classes).view(np.bool_)


def _spell(label: Any, request: Request) -> str:
    text = rules.label_text(label)
    return text.lower() if request.fold_case else text


def _named(part: Part, request: Request) -> Named:
    return rules.name_labels(part.values, part.column.origin, request.fold_case)


def _check_predictions(truth: Named, predicted: Sequence[Named]) -> None:
    rows = truth.origin.rows(len(truth.codes))
    for column in predicted:
        if len(truth.names) > max(100, 0.9 * rows, 10 * len(column.names)):
            raise rules.third_label(truth, truth.names)
        if len({*truth.names, *column.names}) > 2 and not set(truth.names) & set(column.names):
            raise InputError(
                f"{column.origin.name} has the labels {listing(column.names, 3)}, but "
                f"{truth.origin.name} has {listing(truth.names, 3)}. Use the same labels in both; "
                f"scores belong in {option('score')}"
            )


def _width(parts: list[Part]) -> int:
    values = parts[0].values
    wide = isinstance(values, Scores) and values.values.ndim == 2
    return int(values.values.shape[1]) if wide else len(parts)


def _column_names(parts: list[Part]) -> list[str] | None:
    names = [part.name for part in parts if part.name is not None]
    return names if len(names) > 1 else None


def _in_order(parts: list[Part], own: list[str], classes: list[str]) -> Scores:
    if set(own) != set(classes):
        raise InputError(
            f"One model has scores for {listing(own)} but the classes are {listing(classes)}. "
            "Give every model a score for each class"
        )
    place = {name: k for k, name in enumerate(own)}
    order = [place[name] for name in classes]
    every: list[Scores] = [part.values for part in parts]
    table = every[0].values
    low, high = min(each.low for each in every), max(each.high for each in every)
    if table.ndim == 2:
        return Scores(table.copy(order="K") if own == classes else table[:, order], low, high)
    dtype = np.result_type(*{each.values.dtype for each in every})
    out = np.empty((len(table), len(order)), dtype, order="F")
    thread_map(lambda k: np.copyto(out[:, k], every[order[k]].values), range(len(order)))
    return Scores(out, low, high)


def _copied(part: Part) -> Scores:
    scores: Scores = part.values
    # A column that was read from a file has no other owner.
    if library_of(part.column.values) == "polars" and part.column.origin.locate is not at_position:
        return scores
    return scores._replace(values=scores.values.copy())
