"""A reference's scores: from a segment, another evaluation, a file, a dataframe or an array."""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Literal

import numpy as np

from clfeval.analyses.context import Context
from clfeval.analyses.selection import Selection, position
from clfeval.backends.memory import MemoryBackend
from clfeval.core.errors import InputError, listing, option, suggestion
from clfeval.inference.backend import Backend
from clfeval.io.frame import Frame, MemoryFrame
from clfeval.io.reference import read_reference
from clfeval.io.request import open_frame


def names_a_segment(context: Context, reference: object) -> bool:
    if isinstance(reference, tuple):
        return any(len(reference) == len(g.columns) > 1 for g in context.schema.groupings)
    if isinstance(reference, str):
        return reference in context.schema.segments
    return isinstance(reference, int | float | date | np.number)


def counterparts(
    context: Context,
    selections: Sequence[Selection],
    reference: object,
    missing: Literal["error", "drop"],
) -> list[Selection]:
    """Each selection's model and class in a reference that is not a segment."""
    if isinstance(reference, Context):
        return [_counterpart(chosen, reference.backend) for chosen in selections]
    try:
        return _read(reference, selections, missing)
    except InputError as error:
        message, segments = f"Cannot use the reference. {error}", list(context.schema.segments)
        if segments and isinstance(reference, str) and not Path(reference).exists():
            message += f". Nor is it a segment. {suggestion(reference, segments)}"
        raise InputError(message) from error


def _counterpart(chosen: Selection, backend: Backend) -> Selection:
    """The same model and class in another evaluation."""
    schema, other = chosen.backend.schema, backend.schema
    alone = len(other.models) == 1 == len(schema.models)
    number = 0 if alone else position(chosen.model.name, other.model_names, "model")
    ways = [
        (model.lower, list(model.grades), task, model.kind == "logit")
        for task, model in ((schema.task, chosen.model), (other.task, other.models[number]))
    ]
    if ways[0] != ways[1]:
        raise InputError(
            "The reference's scores were taken in another way. Evaluate both with the same "
            "task, direction, grades and kind of score"
        )
    if schema.task == "binary" and schema.classes[1] == other.classes[0]:
        raise InputError(
            f"The reference's positive class is {other.classes[1]!r}, not {schema.classes[1]!r}. "
            f"Evaluate both with the same {option('positive')}"
        )
    return _same_class(chosen, backend, number)


def _same_class(chosen: Selection, backend: Backend, model: int) -> Selection:
    """By name, since a reference's classes may be in another order."""
    name = chosen.labels["class"]
    class_ = None if name is None else position(name, backend.schema.classes, "class")
    return Selection(backend, model, class_, None)


def _read(
    reference: object, selections: Sequence[Selection], missing: Literal["error", "drop"]
) -> list[Selection]:
    """Each selection's counterpart in a path, a dataframe, a dict of columns or an array."""
    schema = selections[0].backend.schema
    models = {chosen.number: chosen.model.name for chosen in selections}
    frame: Frame
    if isinstance(reference, str | os.PathLike | Mapping) or hasattr(reference, "columns"):
        frame = open_frame(reference)
    elif len(models) == 1:
        frame = MemoryFrame(dict.fromkeys(models.values(), reference))
    else:
        raise InputError(
            f"It is one array, but the models are {listing(models.values())}. Choose one with "
            "model=, or give a dict or dataframe with the scores of each"
        )
    backends = {}
    for number, name in models.items():
        columns = list(schema.models[number].columns.scores) or [name]
        if name in frame.columns and not set(columns) <= set(frame.columns):
            columns = [name]
        backends[number] = MemoryBackend(read_reference(frame, schema, number, columns, missing))
    return [_same_class(chosen, backends[chosen.number], 0) for chosen in selections]
