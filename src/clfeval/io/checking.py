"""Read each part's values, and refuse or drop the rows that cannot be used."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import gather
from clfeval.core.errors import InputError, listing, option
from clfeval.core.schema import Reason
from clfeval.core.scores import Scores
from clfeval.core.threads import thread_map
from clfeval.io.arrow import to_series
from clfeval.io.bands import band_names, into_bands, parse_edges
from clfeval.io.classes import find_label, label_text
from clfeval.io.containers import declared_order, library_of, one_column, to_array
from clfeval.io.labels import GAP, Labels, encode
from clfeval.io.left_out import SegmentKey
from clfeval.io.numbers import check_finite, read_weights, to_numbers
from clfeval.io.origin import Column, Origin, at_position, check_lengths
from clfeval.io.request import PERIODS, Part, Parts, Request, for_model
from clfeval.io.segments import read_segments


def check_parts(parts: Parts, request: Request, batch: bool = False) -> None:
    """Fill in each part's `values` and each model's table, and count the rows left out."""
    parts.truth = _spread(parts.truth)
    if len(parts.truth) > 1:
        for keyword in ("ignore", "label_separator"):
            if getattr(request, keyword) is not None:
                raise InputError(
                    f"{option(keyword)} is for one column of truth, and there are "
                    f"{len(parts.truth)}. Flatten tokens or pixels into rows, as with .ravel()"
                )
        parts.predictions = {name: _spread(columns) for name, columns in parts.predictions.items()}
    _read_values(parts, request)
    every = parts.every()
    check_lengths({part.column.origin.name: len(_array(part)) for part in every})

    if request.ignore is not None:
        _leave_out(parts, _ignored(parts.truth[0].values, request), "ignored")
    if request.missing == "drop":
        _leave_out(parts, np.logical_or.reduce([_gaps(part) for part in every]), "dropped")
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
        _leave_out(parts, np.logical_or.reduce([part.values == 0 for part in sizes]), "weightless")
    for name, columns in parts.scores.items():
        for part in columns:
            part.values = check_finite(part.values, part.column.origin, remedy)
        parts.tables[name] = _score_table(columns, by_column=batch)


def _read_values(parts: Parts, request: Request) -> None:
    model_of = {part: name for name, columns in parts.scores.items() for part in columns}
    for part in parts.every():
        part.order = declared_order(part.column.values)
        model = model_of.get(part)
        if model is not None and (order := for_model(request.grades, model) or part.order):
            grades = parts.grades[model] = [label_text(grade) for grade in order]
            part.role, part.values = "number", _grade_positions(part.column, grades)
        elif part.banding is not None:
            _read_banded(part, request)
        else:
            part.values = _read(part)
    for part in parts.by:
        if part.banding is None and (model := parts.scored_by(part)) in parts.grades:
            part.order = parts.grades[model]
    if request.label_separator is not None:
        for part in parts.label_columns():
            part.values = _with_empty_cells(part.values, part.column.origin)


def _with_empty_cells(labels: Labels, origin: Origin) -> Labels:
    """As text, where a gap is a cell that holds no label."""
    cells = [
        cell if isinstance(cell, str) else label_text(cell) for cell in labels.classes.tolist()
    ]
    if labels.has_gaps:
        cells.append("")
    lookup, classes, _ = encode(cells, origin)
    return Labels(gather(lookup, labels.codes), classes)


def _ignored(truth: Labels, request: Request) -> Array:
    """True for the rows whose true label is one of `ignore`."""
    if request.label_separator is not None:
        raise InputError(f"Give {option('ignore')} or {option('label_separator')}, not both")
    spell = str.lower if request.fold_case else str
    names = [spell(label_text(label)) for label in truth.classes.tolist()]
    unwanted = ignored_names(request, names)
    return gather(np.array([*(name in unwanted for name in names), False]), truth.codes)


def ignored_names(request: Request, names: Sequence[str]) -> set[str]:
    """The labels of `ignore`, spelled as `names` are."""
    given = [] if request.ignore is None else request.ignore
    several = not isinstance(given, str | bytes) and (isinstance(given, set) or np.ndim(given))
    spell = str.lower if request.fold_case else str
    # Beside -1 and 1, a 0 that this batch lacks must not be taken for -1.
    return {spell(find_label(label, names, False)) for label in (given if several else [given])}


def _score_table(columns: Sequence[Part], by_column: bool) -> Scores:
    """A copy of a model's scores, so that a result never changes with the caller's data."""
    scores: list[Scores] = [part.values for part in columns]
    if len(scores) == 1:
        values, origin = columns[0].column
        # A column that was read from a file has no other owner.
        if not by_column and library_of(values) == "polars" and origin.locate is not at_position:
            return scores[0]
        return scores[0]._replace(values=scores[0].values.copy(order="F" if by_column else "K"))
    if any(column.values.ndim > 1 for column in scores):
        raise InputError(
            f"{columns[0].column.origin.name} is one of several columns of a model, and they hold "
            "lists. Give a dict to make each a model of its own"
        )
    dtype = np.result_type(*{column.values.dtype for column in scores})
    longest = max(max(-int(c.low), int(c.high)) * (c.values.dtype.kind != "f") for c in scores)
    if dtype.kind == "f" and longest > 2**53:
        # A column that lost its gaps may be floats beside long integers, which must stay exact.
        cells = np.column_stack([column.values.astype(object) for column in scores])
        origin = columns[0].column.origin
        return check_finite(to_numbers(cells, origin), origin)
    table = np.empty((len(scores[0].values), len(scores)), dtype, order="F")
    thread_map(lambda k: np.copyto(table[:, k], scores[k].values), range(len(scores)))
    return Scores(table, min(column.low for column in scores), max(c.high for c in scores))


def _spread(parts: list[Part]) -> list[Part]:
    """A table of labels as one part per column."""
    values, origin = parts[0].column
    if library_of(values) == "pyarrow" and "list" in str(getattr(values, "type", "")):
        values = to_series(values)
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


def _read_banded(part: Part, request: Request) -> None:
    """Quantiles depend on all the rows, so their numbers stay labels until `cut_quantiles`."""
    origin, part.order, part.role = part.column.origin, None, "segment"
    if part.banding in PERIODS:
        from clfeval.io.dates import Period, to_periods

        period = cast(Period, part.banding)
        part.values = encode(*to_periods(part.column, period, request.date_format))
        return
    numbers = one_column(to_numbers(*part.column), origin)
    if edges := parse_edges(str(part.banding)):
        part.values, part.order = into_bands(numbers, edges), band_names(edges)
    else:
        part.values = encode(numbers, origin)


def _read(part: Part) -> Any:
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
    array: Array = part.values if part.role == "number" else part.values.codes
    return array


def _gaps(part: Part) -> Array:
    if part.role != "number":
        return np.asarray(part.values.codes == GAP)
    return np.asarray(~np.isfinite(part.values).reshape(len(part.values), -1).all(axis=1))


class NoRowsLeft(InputError):
    """Every row was dropped. One batch of many may come to this without harm."""


_LEFT_OUT_FOR = {
    "ignored": "has an ignored label",
    "dropped": "has a missing value",
    "weightless": "has a weight or count of zero",
}


def _leave_out(parts: Parts, unwanted: Array, reason: Reason) -> None:
    if not unwanted.any():
        return
    rows = np.flatnonzero(unwanted)
    parts.left_out[reason, None, ()] += len(rows)
    for number, columns in enumerate(parts.groupings()):
        for key, size in _rows_by_segment(columns, rows).items():
            parts.left_out[reason, number, key] += size
    kept = np.flatnonzero(~unwanted)
    if not len(kept):
        raise NoRowsLeft(f"Every row {_LEFT_OUT_FOR[reason]}, so none is left. Check the columns")
    for part in parts.every():
        part.values = part.values[kept] if part.role == "number" else _kept(part.values, kept)
        part.column = Column(None, _relocated(part.column.origin, kept))


def _rows_by_segment(columns: Sequence[Part], rows: Array) -> dict[SegmentKey, int]:
    for part in columns:
        rows = rows[part.values.codes[rows] != GAP]
    if not len(rows):
        return {}
    subset = [replace(part, values=_kept(part.values, rows)) for part in columns]
    codes, keys = read_segments(subset, plausible=False)
    return dict(zip(keys, np.bincount(codes).tolist(), strict=True))


def _kept(labels: Labels, rows: Array) -> Labels:
    codes = labels.codes[rows]
    has_gaps = labels.has_gaps and bool(codes.min() == GAP)
    known = codes[codes != GAP] if has_gaps else codes
    present = np.bincount(known, minlength=len(labels.classes)) > 0
    lookup = np.append(present.cumsum() - 1, GAP).astype(index_type(len(present)))
    return Labels(gather(lookup, codes), labels.classes[present], has_gaps)


def _relocated(origin: Origin, rows: Array) -> Origin:
    return origin._replace(locate=lambda row: origin.locate(int(rows[row])))
