"""The first pass: check each batch, and note all that decides how the whole is to be read."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import totals
from clfeval.core.errors import InputError, listing, option
from clfeval.io.batches.batch import Batch
from clfeval.io.checking import NoRowsLeft, check_parts
from clfeval.io.classes import MOST_CLASSES, name_labels
from clfeval.io.frame import Frame
from clfeval.io.origin import Column, Origin
from clfeval.io.profile import Profile, profile_of
from clfeval.io.reading import load_parts, segment_columns
from clfeval.io.request import Part, Parts, Request
from clfeval.io.segments import MOST_SEGMENTS, read_segments

_COUNTED = re.compile(r"in ([\d,]+) of ([\d,]+) rows,")


class Where(NamedTuple):
    """A batch: `start` rows into partition 3, say. Without a noun, its columns know their place."""

    number: int
    start: int = 0
    noun: str | None = None

    def locate(self, row: int) -> str:
        return f"at position {self.start + row:,} of {self.noun} {self.number:,}"


class ValueCount(NamedTuple):
    """Where a value first occurs, in sortable numbers and in words, and in how many rows."""

    first: tuple[int, int]
    place: str
    rows: int


ValueCounts: TypeAlias = dict[Any, ValueCount]


@dataclass(frozen=True)
class BatchLayout:
    """What all batches share. `parts` holds no values, and `example` is one row."""

    parts: Parts
    example: Batch

    def columns(self) -> list[str]:
        parts, tables = self.parts, self.example.numbers

        def named(own: Sequence[Part]) -> str:
            return ", ".join(part.name for part in own if part.name) if len(own) > 1 else ""

        words = [f"truth[{named(parts.truth) or len(parts.truth)}]"]
        for (name, own), table in zip(parts.scores.items(), tables, strict=False):
            words.append(f"score {name}[{named(own) or table.size}]")
        for name, own in parts.predictions.items():
            words.append(f"prediction {name}[{named(own) or len(own)}]")
        return [*words, *(f"by {part.name or 'segment'}" for part in parts.by), *parts.single]


@dataclass(frozen=True)
class BatchProfile:
    """Of any number of batches. Its size depends on the classes and segments, never the rows."""

    # None until a row is met.
    layout: BatchLayout | None = None
    # For the truth and each column of predictions; and for each combination of `by`.
    labels: Sequence[ValueCounts] = ()
    segments: ValueCounts = field(default_factory=dict)
    profile: Profile = field(default_factory=Profile)
    dtypes: Sequence[np.dtype[Any]] = ()
    size: int = 0
    # The earliest error, which workers hand back so that no engine retries or rewords it.
    fault: tuple[Where, str] | None = None

    def __add__(self, other: "BatchProfile") -> "BatchProfile":
        if faults := [each.fault for each in (self, other) if each.fault]:
            return BatchProfile(fault=min(faults))
        if self.layout is None or other.layout is None:
            filled = other if self.layout is None else self
            return replace(filled, profile=self.profile + other.profile)
        if mismatch := _mismatch(self.layout, other.layout) or _rounded_integers(self, other):
            return BatchProfile(fault=(Where(0), mismatch))
        return BatchProfile(
            self.layout,
            list(map(_together, self.labels, other.labels)),
            _together(self.segments, other.segments),
            self.profile + other.profile,
            list(map(np.promote_types, self.dtypes, other.dtypes)),
            self.size + other.size,
        )

    def checked(self) -> "BatchProfile":
        """Raise the fault, if there is one."""
        if self.fault:
            raise InputError(self.fault[1])
        return self


def _mismatch(one: BatchLayout, other: BatchLayout) -> str | None:
    if one.parts.grades != other.parts.grades:
        return f"The score's grades differ from batch to batch. List them in {option('grades')}"
    ours, theirs = one.columns(), other.columns()
    if ours == theirs:
        return None
    return (
        f"One batch has {listing(ours, 12)}, but another has {listing(theirs, 12)}. "
        "Give every batch the same columns"
    )


def _rounded_integers(one: BatchProfile, other: BatchProfile) -> str | None:
    """Integers of one batch that the type which both batches share would not hold exactly."""
    for survey, others in ((one, other.dtypes), (other, one.dtypes)):
        models = zip(survey.profile.scores.items(), survey.dtypes, others, strict=False)
        for (name, scores), ours, theirs in models:
            as_floats = ours.kind in "iu" and np.promote_types(ours, theirs).kind == "f"
            if as_floats and max(-int(scores.low), int(scores.high)) > 2**53:
                return (
                    f"Model {name!r} has long integers as {ours} in one batch, and {theirs} in "
                    "another. Give every batch the same type"
                )
    return None


def _together(one: ValueCounts, other: ValueCounts) -> ValueCounts:
    # Past the limit the column will be refused, so an id need not fill the driver's memory.
    if len(one) > max(MOST_CLASSES, MOST_SEGMENTS):
        return one
    both = {**one, **other}
    for value in one.keys() & other.keys():
        ours, theirs = one[value], other[value]
        both[value] = ValueCount(*min(ours, theirs)[:2], ours.rows + theirs.rows)
    return both


def read_batch(
    request: Request, frame: Frame | None, where: Where
) -> tuple[BatchProfile, Batch | None]:
    """Check one batch. It may be empty, or lose every row, and is then None."""
    try:
        return _read(request, frame, where)
    except InputError as error:
        # Rows were counted in this batch alone.
        message = _COUNTED.sub(r"in \1 of a batch of \2 rows,", str(error))
        if where.noun and f" of {where.noun} " not in message:
            message = f"In {where.noun} {where.number:,}: {message}"
        return BatchProfile(fault=(where, message)), None


def _read(request: Request, frame: Frame | None, where: Where) -> tuple[BatchProfile, Batch | None]:
    parts = load_parts(request, frame)
    if all(_is_empty(part.column.values) for part in parts.every()):
        return BatchProfile(), None
    for part in parts.every() if where.noun else ():
        part.column = Column(part.column.values, Origin(part.column.origin.name, where.locate))
    try:
        check_parts(parts, request, batch=True)
    except NoRowsLeft:
        return BatchProfile(profile=Profile(left_out=parts.left_out)), None
    batch = Batch.of(parts)
    survey = BatchProfile(
        layout=BatchLayout(refilled(parts), batch.take(np.zeros(1, np.intp))),
        labels=[_labels_seen(part, where) for part in parts.label_columns()],
        segments=_segments_seen(parts, where),
        profile=profile_of(parts, request),
        dtypes=[each.dtype for each in batch.numbers],
        size=batch.size,
    )
    return survey, batch


def _is_empty(values: Any) -> bool:
    with suppress(TypeError):
        return len(values) == 0
    return False


def refilled(parts: Parts) -> Parts:
    """New parts of the same names, for other values."""

    def blank(own: Sequence[Part]) -> list[Part]:
        return [
            replace(part, column=Column(None, Origin(part.column.origin.name)), values=None)
            for part in own
        ]

    return Parts(
        blank(parts.truth),
        {name: blank(own) for name, own in parts.scores.items()},
        {name: blank(own) for name, own in parts.predictions.items()},
        blank(parts.by),
        dict(zip(parts.single, blank(list(parts.single.values())), strict=True)),
        grades=parts.grades,
    )


def _labels_seen(part: Part, where: Where) -> ValueCounts:
    codes, classes, _ = part.values
    name_labels(part.values, part.column.origin)  # Refuses scores and ids before they are listed.
    return _seen(codes, len(classes), lambda rows: classes[codes[rows]].tolist(), part, where)


def _segments_seen(parts: Parts, where: Where) -> ValueCounts:
    if not (by := parts.by):
        return {}
    codes, names = read_segments(segment_columns(parts), plausible=False)

    def values(rows: Array) -> list[Any]:
        columns = (part.values.classes[part.values.codes[rows]].tolist() for part in by)
        return list(zip(*columns, strict=True))

    return _seen(codes, len(names), values, by[0], where)


def _seen(
    codes: Array, size: int, values: Callable[[Array], list[Any]], part: Part, where: Where
) -> ValueCounts:
    first = np.full(size, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    found = zip(
        values(first), first.tolist(), totals(codes, len(codes), size).tolist(), strict=True
    )
    locate = part.column.origin.locate
    return {
        value: ValueCount((where.number, where.start + row), locate(row), rows)
        for value, row, rows in found
    }
