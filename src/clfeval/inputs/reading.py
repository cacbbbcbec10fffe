"""From a request and its data to a Dataset."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from clfeval.base.arrays import Array, comparable, index_type
from clfeval.base.blockwise import extremes, fill
from clfeval.base.errors import InputError, listing, option
from clfeval.inputs.checking import check_parts, loss_notes
from clfeval.inputs.classes import label_text
from clfeval.inputs.containers import declared_order
from clfeval.inputs.dataset import Dataset, Model, Study
from clfeval.inputs.frame import Frame
from clfeval.inputs.numbers import Scores
from clfeval.inputs.origin import Origin
from clfeval.inputs.request import Parts, Request, find_parts
from clfeval.inputs.score_kinds import ScoreKind, class_log_odds, resolve_kind
from clfeval.inputs.segments import read_segments
from clfeval.inputs.tasks import Coded, code_task

_DEFAULT_THRESHOLDS = {"probability": 0.5, "logit": 0.0}


def read_dataset(request: Request, frame: Frame | None = None) -> Dataset:
    """Load, check and code the rows."""
    parts = find_parts(request, frame)
    if frame is not None:
        parts.load(frame)
    order = declared_order(parts.truth[0].column.values)
    return code_parts(parts, request, order, check_parts(parts, request), frame)


def code_parts(
    parts: Parts,
    request: Request,
    order: Sequence[Any] | None,
    grades: list[str],
    frame: Frame | None = None,
    kinds: Mapping[str, ScoreKind] | None = None,
) -> Dataset:
    """Code checked parts. One batch of many is given the `kinds` that all the rows have shown."""
    notes = loss_notes(parts)
    if unmatched := getattr(frame, "dropped", 0):
        notes.append(f"Dropped {unmatched:,} of the predictions, which have no truth.")
    coded = code_task(parts, request, order)
    segment = None
    segments: list[str] = []
    if parts.by:
        columns = [(part.values, part.column.origin) for part in parts.by]
        segment, segments = read_segments(columns, plausible=kinds is None)
    models = [
        _model(name, labels, parts, coded, request, grades, (kinds or {}).get(name))
        for name, labels in _pair_up(coded)
    ]
    weight, count, cluster = (
        part.values if (part := parts.single.get(keyword)) else None
        for keyword in ("weight", "count", "cluster")
    )
    study = Study(
        task=coded.task,
        classes=coded.classes,
        models=[model for model, _, _ in models],
        rows=len(coded.truth) if count is None else int(count.sum()),
        name=getattr(frame, "name", None),
        truth=parts.truth[0].name if len(parts.truth) == 1 else None,
        lower=request.direction == "lower",
        by=[":".join(filter(None, (part.name or "segment", part.period))) for part in parts.by],
        segments=segments,
        grades=grades,
        weighted=weight is not None,
        clusters=None if cluster is None else len(cluster.classes),
        score_columns={k: [p.name for p in own if p.name] for k, own in parts.scores.items()},
        size_columns={k: p.name for k, p in parts.single.items() if p.name and k != "cluster"},
        dropped=parts.dropped + unmatched,
        notes=notes,
    )
    count = None if count is None else count.copy()
    total = count if weight is None else weight * (1.0 if count is None else count)
    return Dataset(
        study,
        coded.truth,
        scores=[scores for _, scores, _ in models],
        predicted=[predicted for _, _, predicted in models],
        weight=total,
        squares=None if weight is None else total * weight,
        count=count,
        cluster=None if cluster is None else cluster.codes.copy(),
        segment=segment,
    )


def _pair_up(coded: Coded) -> list[tuple[str, Array | None]]:
    """Each model's name and its given labels: matched by name if they can be, else in order."""
    scores, predictions = coded.scores, coded.predictions
    if not scores or predictions.keys() <= scores.keys():
        return [(name, predictions.get(name)) for name in scores or predictions]
    if len(scores) != len(predictions):
        raise InputError(
            f"There are scores for {listing(scores)} but predictions for {listing(predictions)}. "
            f"Give one {option('prediction')} for each {option('score')}, in the same order"
        )
    return list(zip(scores, predictions.values(), strict=True))


def _model(
    name: str,
    given: Array | None,
    parts: Parts,
    coded: Coded,
    request: Request,
    grades: list[str],
    kind: ScoreKind | None,
) -> tuple[Model, Scores | None, Array | None]:
    if (scores := coded.scores.get(name)) is None:
        return Model(name, None, None, "given"), None, given
    own = parts.scores[name]
    origin = own[0].column.origin
    origin = origin if len(own) == 1 else Origin(f"Model {name!r}", origin.locate)
    lower, exclusive = request.direction == "lower", coded.task == "multiclass"
    stated = "rank" if grades else request.score_kind
    kind = kind or resolve_kind(scores, origin, stated, lower=lower, exclusive=exclusive)
    if kind == "logit" and (exclusive or coded.task == "binary") and scores.values.ndim == 2:
        odds = class_log_odds(scores.values)
        scores = Scores(odds, *extremes(odds))
    if coded.task == "binary" and scores.values.ndim == 2:
        column = scores.values[:, 1].copy()
        scores = Scores(column, *extremes(column))
    values = scores.values
    if exclusive:
        if given is None:
            return Model(name, kind, None, "argmax"), scores, best_class(values, lower)
        return Model(name, kind, None, "given"), scores, given
    threshold = _threshold(request.threshold, name, coded, grades, _DEFAULT_THRESHOLDS.get(kind))
    if given is not None:
        return Model(name, kind, threshold, "given"), scores, given
    if threshold is None:
        return Model(name, kind), scores, None
    return Model(name, kind, threshold, "threshold"), scores, passes(values, threshold, lower)


def passes(scores: Array, threshold: Any, lower: bool = False) -> Array:
    """True where a score is called positive: at the threshold or beyond it."""
    cut = comparable(threshold, scores.dtype)
    return np.asarray(scores <= cut if lower else scores >= cut)


def best_class(scores: Array, lower: bool = False) -> Array:
    """Each row's best-scored class; the first of those that tie."""
    choose = np.argmin if lower else np.argmax
    rows, classes = scores.shape
    return fill(lambda at: choose(scores[at], axis=1), rows, index_type(classes), classes)


def _threshold(given: Any, model: str, coded: Coded, grades: list[str], default: Any) -> Any:
    """One model's threshold, from a number, a grade, or a dict by model or by label."""
    multilabel = coded.task == "multilabel"
    if isinstance(given, Mapping):
        given = {label_text(key): value for key, value in given.items()}
        if given.keys() <= coded.scores.keys():
            return _threshold(given.get(model), model, coded, grades, default)
        if not multilabel or given.keys() != set(coded.classes):
            raise InputError(
                f"{option('threshold')} has the keys {listing(given)}. Use the models' names, "
                f"{listing(coded.scores)}" + (", or give one for every label" * multilabel)
            )
        given = [given[label] for label in coded.classes]
    if given is None:
        return default
    if multilabel and np.shape(given) == (len(coded.classes),):
        return [threshold_number(each, grades) for each in given]
    return threshold_number(given, grades)


def threshold_number(threshold: Any, grades: list[str], keyword: str = "threshold") -> float:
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
