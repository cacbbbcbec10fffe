"""Decide the task, its classes, and which label and score column stands for which class.

Only the distinct labels and the profile are read, so the decision holds for every batch.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.errors import InputError, listing, option
from clfeval.core.schema import Task
from clfeval.io import ambiguities
from clfeval.io import classes as rules
from clfeval.io.checking import ignored_names
from clfeval.io.class_columns import column_classes, named_classes, twin_columns
from clfeval.io.classes import Named
from clfeval.io.label_cells import LabelCells, refuse_several_labels
from clfeval.io.profile import Profile
from clfeval.io.request import Part, Parts, Request


class LabelCoder(NamedTuple):
    """How the columns of the truth, or of one model's predictions, become a Dataset's labels.

    Each column has a lookup by its own codes. With several, `order` has each class's column.
    """

    lookups: list[Array]
    order: Sequence[int] = ()

    def apply(self, columns: Sequence[Part], task: Task) -> Array:
        codes = [part.values.codes for part in columns]
        if self.lookups[0].ndim == 2:
            return np.asarray(self.lookups[0].take(codes[0], axis=0))
        if len(columns) == 1:
            labels = rules.recoded(codes[0], self.lookups[0])
            return labels.view(np.bool_) if task == "binary" else labels
        flags = np.array([rules.recoded(codes[k], self.lookups[k]) for k in self.order])
        if task == "multiclass":
            return np.asarray(flags.argmax(axis=0).astype(index_type(len(flags))))
        return flags.view(np.bool_)[1] if task == "binary" else flags.view(np.bool_).T


class Coding(NamedTuple):
    """`column_classes` has, for each model, the class of each of its columns of scores."""

    task: Task
    classes: list[str]
    truth: LabelCoder
    predictions: dict[str, LabelCoder]
    column_classes: dict[str, list[str]]
    # Where each class stands on an ordered scale; None if their order is not known.
    ratings: tuple[float, ...] | None = None


def decide_task(parts: Parts, request: Request, profile: Profile) -> Coding:
    """Raises every error that the labels or the names of the columns can give."""
    listed = None
    if request.classes is not None:
        listed = [_spell(label, request) for label in request.classes]
        if len(set(listed)) < len(listed):
            raise InputError(f"{option('classes')} repeats a class. List each once")
    _check_confidence(parts, request, profile)
    if len(parts.truth) > 1:
        return _from_label_columns(parts, request, profile, listed)
    if any(len(columns) > 1 for columns in parts.predictions.values()):
        raise InputError(
            f"{option('prediction')} has several columns for one model, but {option('truth')} has "
            "one. Give one column of predicted labels, or a dict of them to name the models"
        )
    if request.label_separator is not None:
        return _from_label_cells(parts, request, profile, listed)
    return _OneLabelPerRow(parts, request, profile, listed).decide()


class _OneLabelPerRow:
    """A binary or multi-class task from one column of truth."""

    def __init__(
        self, parts: Parts, request: Request, profile: Profile, listed: list[str] | None
    ) -> None:
        self.parts, self.request, self.profile = parts, request, profile
        self.columns = rules.in_one_convention([_named(p, request) for p in parts.label_columns()])
        self.truth, *predicted = self.columns
        self.predicted = dict(zip(parts.predictions, predicted, strict=True))
        self.names = rules.all_names(self.columns, listed)
        self.listed = listed and rules.find_labels(listed, self.names)
        # A confidence goes with labels of any number of classes.
        self.widths = {
            name: scores.columns or 1
            for name, scores in profile.scores.items()
            if request.stated_kind(name) != "confidence"
        }

    def decide(self) -> Coding:
        widest = max(self.widths.values(), default=0)
        if not self.listed:
            refuse_several_labels(self.columns)
            ambiguities.refuse_padding(self.truth, widest, self._classes_named_elsewhere())
        if widest:
            is_binary = widest <= 2
        else:
            if not self.listed:
                _check_predictions(self.truth, list(self.predicted.values()))
            # Where the truth has two labels and one is named positive, a third is a mistake.
            two_meant = self.request.positive is not None and len(set(self.truth.names)) <= 2
            is_binary = two_meant or len(self.listed or self.names) <= 2
        return self._binary() if is_binary else self._multiclass()

    def _classes_named_elsewhere(self) -> list[str]:
        positive = self.request.positive
        names = [] if positive is None else [rules.find_label(positive, self.names)]
        if {"-100", "255"}.isdisjoint(self.truth.names):
            return names
        for columns in filter(None, map(_column_names, self.parts.scores.values())):
            names += named_classes(columns, self.names) or []
        return names

    def _binary(self) -> Coding:
        truth, listed = self.truth, self.listed
        if len(set(truth.names)) > 2:
            raise rules.third_label(truth, list(dict.fromkeys(truth.names)), bool(self.predicted))
        if len(listed or ()) > 2:
            raise InputError(
                f"{option('classes')} lists more than two classes. Give a score for each with "
                f"{option('class_scores')}"
            )
        # A stranger among the predictions is reported, with its place, when they are coded.
        labels = self.names if len(self.names) <= 2 else rules.in_order(list(set(truth.names)))
        classes = rules.binary_classes(listed or labels, _positive(self.request), truth.origin)
        coding = self._coding("binary", classes, {})
        for name, scores in self.profile.scores.items():
            origin = self.parts.score_origin(name)
            if scores.columns:
                coding.column_classes[name] = self._column_classes(name, classes)
                if self.request.stated_kind(name) is None:
                    ambiguities.refuse_two_raw_columns(scores, origin)
                continue
            # Should a reference bring two unnamed columns, this is their order.
            coding.column_classes[name] = listed or self._sorted_pair(classes)
            if name in self.predicted and not self.request.is_lower(name):
                ambiguities.refuse_confidence(scores, origin, _names(self.predicted[name]), classes)
        return coding._replace(ratings=(0, 1))

    def _sorted_pair(self, classes: list[str]) -> list[str]:
        if set(classes) == set(self.names) and not rules.are_numbers(classes):
            return rules.unnamed_column_order(self.columns)
        return rules.in_order(classes)

    def _multiclass(self) -> Coding:
        request, listed = self.request, self.listed
        if request.positive is not None or request.threshold is not None:
            keyword = "positive" if request.positive is not None else "threshold"
            raise InputError(
                f"{option(keyword)} is for two classes, but the labels are "
                f"{listing(listed or self.names)}. Leave it out, or correct the labels"
            )
        owners = {name: self._column_classes(name, self.names) for name in self.widths}
        classes = listed or next(iter(owners.values()), self.names)
        declared = self._declared_order()
        # Beside unnamed columns, `classes` says which column is which, and not which is lowest.
        lists_columns = any(len(self.parts.scores[name]) == 1 for name in owners)
        if (listed and not lists_columns) or not set(classes) <= set(declared):
            void = ignored_names(self.request, classes)
            ratings = None if void.intersection(classes) else _ratings(classes, bool(listed))
            return self._coding("multiclass", classes, owners, ratings)
        place = {name: k for k, name in enumerate(declared)}
        classes = listed or sorted(classes, key=place.__getitem__)
        return self._coding("multiclass", classes, owners, tuple(place[name] for name in classes))

    def _declared_order(self) -> list[str]:
        orders = (part.order for part in self.parts.label_columns())
        return [_spell(label, self.request) for label in next(filter(None, orders), ())]

    def _column_classes(self, model: str, labels: list[str]) -> list[str]:
        """The class of each of a model's columns, checked against the rows."""
        names, width = _column_names(self.parts.scores[model]), self.widths[model]
        origin, scores = self.parts.score_origin(model), self.profile.scores[model]
        if self.listed:
            return column_classes(names, width, labels, self.listed)
        if names is None or not named_classes(names, labels):
            if set(labels) == set(self.names) and len(labels) == width:
                labels = rules.unnamed_column_order(self.columns)
            elif width == 2 and not rules.convention(labels):
                labels = self.names
            else:
                labels = rules.in_order(labels)
        owners = column_classes(names, width, labels, None)
        if scores.best_by_truth:
            from_one = [str(number) for number in range(1, width + 1)]
            for other in (self._declared_order(), from_one, sorted(owners)):
                if len(other) == width and set(self.names) <= set(other):
                    ambiguities.refuse_better_order(
                        scores.best_by_truth, origin, _names(self.truth), owners, other
                    )
        if model in self.predicted:
            ambiguities.refuse_contradicted_columns(
                scores.best_by_prediction, origin, _names(self.predicted[model]), owners
            )
        return owners

    def _coding(
        self,
        task: Task,
        classes: list[str],
        owners: dict[str, list[str]],
        ratings: tuple[float, ...] | None = None,
    ) -> Coding:
        for model_classes in owners.values():
            _check_same_classes(model_classes, classes)
        truth, *predicted = (LabelCoder([column.lookup(classes)]) for column in self.columns)
        predictions = dict(zip(self.predicted, predicted, strict=True))
        return Coding(task, classes, truth, predictions, owners, ratings)


def _ratings(classes: list[str], listed: bool) -> tuple[float, ...] | None:
    """Numbers are their own ratings. Classes that were listed in order are a step apart."""
    if rules.are_numbers(classes):
        values = [float(name) for name in classes]
        if not listed or sorted(values) not in (values, values[::-1]):
            return tuple(values)
    return tuple(range(len(classes))) if listed else None


def _from_label_columns(
    parts: Parts, request: Request, profile: Profile, listed: list[str] | None
) -> Coding:
    """A 0/1 column for each label: multilabel, or else classes that are coded one-hot."""
    width, named = len(parts.truth), _column_names(parts.truth)
    labels = listed or named
    if labels is None:
        labels = next(filter(None, map(_column_names, parts.scores.values())), None)
        labels = labels or list(map(str, range(width)))
    if len(set(labels)) != width:
        raise InputError(f"There are {width} columns of truth. Give each label one name, once")

    def owners(columns: list[Part], given: int) -> list[str]:
        if given != width:
            raise InputError(
                f"There are {width} columns of truth but {given} of scores or predictions. "
                "Give one for each label"
            )
        names = _column_names(columns)
        if names and named and not listed and (twins := twin_columns(names, named)):
            return twins
        return column_classes(names, width, labels, labels if listed or names is None else None)

    score_classes = {
        name: owners(columns, profile.scores[name].columns or 1)
        for name, columns in parts.scores.items()
    }
    task: Task = "multilabel"
    classes, positive = labels, _positive(request)
    if _are_exclusive(request, profile):
        task = "multiclass"
        if width == 2:
            task, origin = "binary", parts.truth[0].column.origin._replace(name="The truth")
            classes = rules.binary_classes(labels, positive, origin)
        positive = None

    def coder(columns: list[Part], column_labels: list[str]) -> LabelCoder:
        _check_same_classes(column_labels, classes)
        place = {label: k for k, label in enumerate(column_labels)}
        lookups = [_flag_lookup(_named(part, request), positive) for part in columns]
        return LabelCoder(lookups, [place[label] for label in classes])

    for model_classes in score_classes.values():
        _check_same_classes(model_classes, classes)
    predictions = {
        name: coder(columns, owners(columns, len(columns)))
        for name, columns in parts.predictions.items()
    }
    ratings = (0, 1) if width == 2 else _ratings(classes, bool(listed))
    return Coding(task, classes, coder(parts.truth, labels), predictions, score_classes, ratings)


def _are_exclusive(request: Request, profile: Profile) -> bool:
    """One label in each row, beside a softmax or its logits. A threshold says multilabel."""
    if not profile.one_hot or request.threshold is not None:
        return False
    return all(
        scores.sums_to_one or request.stated_kind(name) == "logit"
        for name, scores in profile.scores.items()
    )


def _flag_lookup(column: Named, positive: Any) -> Array:
    names = rules.all_names([column], None)
    if len(names) > 2:
        raise InputError(
            f"{column.origin.name} has the labels {listing(names)}. With several columns of "
            "truth, each must hold 0 or 1"
        )
    return column.lookup(rules.binary_classes(names, positive, column.origin))


def _from_label_cells(
    parts: Parts, request: Request, profile: Profile, listed: list[str] | None
) -> Coding:
    """A multilabel task whose cells each hold several labels."""
    assert request.label_separator is not None
    if request.positive is not None:
        raise InputError(f"Give {option('positive')} or {option('label_separator')}, not both")
    columns = [
        LabelCells(part.values, part.column.origin, request.label_separator, request.fold_case)
        for part in parts.label_columns()
    ]
    column_labels = [column.labels for column in columns]
    names = rules.all_names(column_labels, listed)
    owners = {}
    for name, score_columns in parts.scores.items():
        column_names, width = _column_names(score_columns), profile.scores[name].columns or 1
        by_position = not (listed or (column_names and named_classes(column_names, names)))
        labels = rules.unnamed_column_order(column_labels) if by_position else names
        owners[name] = column_classes(column_names, width, labels, listed)
    classes = listed or next(iter(owners.values()), names)
    if not 2 <= len(classes) <= rules.MOST_CLASSES:
        raise InputError(
            f"With {option('label_separator', request.label_separator)}, the cells hold "
            f"{len(classes):,} different labels; a task needs from 2 to {rules.MOST_CLASSES:,}. "
            f"Check the separator, or list the labels in {option('classes')}"
        )
    for model_classes in owners.values():
        _check_same_classes(model_classes, classes)
    truth, *predicted = (LabelCoder([column.lookup(classes)]) for column in columns)
    predictions = dict(zip(parts.predictions, predicted, strict=True))
    return Coding("multilabel", classes, truth, predictions, owners)


def _check_confidence(parts: Parts, request: Request, profile: Profile) -> None:
    several_labels = len(parts.truth) > 1 or request.label_separator is not None
    for name, scores in profile.scores.items():
        if request.stated_kind(name) != "confidence":
            continue
        if several_labels or scores.columns or name not in parts.predictions:
            raise InputError(
                f"{option('score_kind', 'confidence')} needs one true label, one predicted label "
                f"and one score in each row. Give model {name!r} a {option('prediction')} and "
                f"one {option('score')}"
            )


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


def _check_same_classes(model_classes: list[str], classes: list[str]) -> None:
    if set(model_classes) != set(classes):
        raise InputError(
            f"One model has scores for {listing(model_classes)} but the classes are "
            f"{listing(classes)}. Give every model a score for each class"
        )


def _spell(label: Any, request: Request) -> str:
    text = rules.label_text(label)
    return text.lower() if request.fold_case else text


def _positive(request: Request) -> Any:
    positive = request.positive
    return positive.lower() if request.fold_case and isinstance(positive, str) else positive


def _named(part: Part, request: Request) -> Named:
    return rules.name_labels(part.values, part.column.origin, request.fold_case)


def _names(column: Named) -> dict[Any, str]:
    """The name of each label as it came in."""
    return dict(zip(column.originals, column.names, strict=True))


def _column_names(columns: list[Part]) -> list[str] | None:
    names = [part.name for part in columns if part.name is not None]
    return names if len(names) > 1 else None
