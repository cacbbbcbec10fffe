"""Read each part's values, and refuse or drop the rows that cannot be used."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clfeval.base.arrays import Array, index_type
from clfeval.base.blockwise import gather
from clfeval.base.errors import InputError, listing, option, plural
from clfeval.inputs.classes import label_text
from clfeval.inputs.containers import declared_order, one_column, to_array
from clfeval.inputs.labels import GAP, Labels, encode
from clfeval.inputs.numbers import check_finite, read_weights, to_numbers
from clfeval.inputs.origin import Column, Origin, check_lengths
from clfeval.inputs.request import Part, Parts, Request


def check_parts(parts: Parts, request: Request, batch: bool = False) -> list[str]:
    """Fill in each part's `values`, and count the rows taken out. Returns the grades in order."""
    parts.truth = _spread(parts.truth)
    if len(parts.truth) > 1:
        parts.predictions = {name: _spread(each) for name, each in parts.predictions.items()}
    grades: list[str] = []
    scores = [part for model in parts.scores.values() for part in model]
    for part in parts.every():
        if part in scores and (order := request.grades or declared_order(part.column.values)):
            grades = [label_text(grade) for grade in order]
            part.role, part.values = "number", _grade_positions(part.column, grades)
        else:
            part.values = _read(part, request)
    every = parts.every()
    check_lengths({part.column.origin.name: len(_array(part)) for part in every})

    if request.missing == "drop":
        gaps = np.logical_or.reduce([_gaps(part) for part in every])
        parts.dropped = int(np.count_nonzero(gaps))
        if parts.dropped:
            _keep(every, ~gaps, "has a missing value")
    remedy = f"Fill them in, or use {option('missing', 'drop')}"
    for part in every:
        if part.role != "number" and part.values.has_gaps:
            raise part.column.origin.fault(part.values.codes == GAP, "no value", remedy)
    sizes = [parts.single[keyword] for keyword in ("weight", "count") if keyword in parts.single]
    for part in sizes:
        part.values = read_weights(part.values, part.column.origin, remedy, batch=batch)
    if (count := parts.single.get("count")) and (fractions := count.values % 1 != 0).any():
        raise count.column.origin.fault(
            fractions, "a fraction", f"Counts are whole numbers; for weights use {option('weight')}"
        )
    if not all(part.values.all() for part in sizes):
        counted = np.logical_and.reduce([part.values != 0 for part in sizes])
        parts.weightless = int(np.count_nonzero(~counted))
        _keep(every, counted, "has a weight or count of zero")
    for part in scores:
        part.values = check_finite(part.values, part.column.origin, remedy)
    return grades


def loss_notes(parts: Parts) -> list[str]:
    """What to say of the rows that were taken out."""
    notes = []
    if parts.dropped:
        notes.append(f"Dropped {plural(parts.dropped, 'row')} with a missing or infinite value.")
    if parts.weightless:
        notes.append(f"Left out {plural(parts.weightless, 'row')} of zero weight.")
    return notes


def _spread(parts: list[Part]) -> list[Part]:
    """A table of labels as one part per column."""
    values, origin = parts[0].column
    shape = getattr(values, "shape", None)
    if isinstance(values, list | tuple):
        shape = (len(values), *np.shape(values[0])) if values else None
    nested = str(getattr(values, "dtype", "")).startswith(("List", "Array"))
    if len(parts) > 1 or not (nested or (shape and len(shape) == 2 and shape[1] > 1)):
        return parts
    return [
        Part(None, "label", Column(column, origin._replace(name=f"Column {k} of {origin.name}")))
        for k, column in enumerate(to_array(values, origin).T)
    ]


def _read(part: Part, request: Request) -> Any:
    if part.period:
        from clfeval.inputs.dates import to_periods

        return encode(*to_periods(part.column, part.period, request.date_format))
    if part.role != "number":
        return encode(*part.column)
    numbers = to_numbers(*part.column)
    if numbers.ndim > 2 or numbers.shape[1:] == (1,):
        return one_column(numbers, part.column.origin)
    return numbers


def _grade_positions(column: Column, grades: Sequence[str]) -> Array:
    labels = encode(*column)
    position = {grade: code for code, grade in enumerate(grades)}
    names = [label_text(label) for label in labels.classes.tolist()]
    if strangers := [name for name in names if name not in position]:
        raise InputError(
            f"{column.origin.name} has {listing(strangers)}, which {option('grades')} does not "
            "list. List every grade, lowest first"
        )
    lookup = [position[name] for name in names]
    return gather(np.array([*lookup, np.nan] if labels.has_gaps else lookup), labels.codes)


def _array(part: Part) -> Array:
    found: Array = part.values if part.role == "number" else part.values.codes
    return found


def _gaps(part: Part) -> Array:
    if part.role != "number":
        return np.asarray(part.values.codes == GAP)
    return np.asarray(~np.isfinite(part.values).reshape(len(part.values), -1).all(axis=1))


class NoRowsLeft(InputError):
    """Every row was dropped. One batch of many may come to this without harm."""


def _keep(parts: Sequence[Part], wanted: Array, why: str) -> None:
    rows = np.flatnonzero(wanted)
    if not len(rows):
        raise NoRowsLeft(f"Every row {why}, so none is left. Check the columns")
    for part in parts:
        part.values = part.values[rows] if part.role == "number" else _kept(part.values, rows)
        part.column = Column(None, _relocated(part.column.origin, rows))


def _kept(labels: Labels, rows: Array) -> Labels:
    codes = labels.codes[rows]
    present = np.bincount(codes, minlength=len(labels.classes)) > 0
    lookup = (present.cumsum() - 1).astype(index_type(len(present)))
    return Labels(gather(lookup, codes), labels.classes[present])


def _relocated(origin: Origin, rows: Array) -> Origin:
    return origin._replace(locate=lambda row: origin.locate(int(rows[row])))
