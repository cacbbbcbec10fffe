"""The first pass: check each batch, and note all that decides how the whole is to be read."""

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
from clfeval.io.reading import load_parts
from clfeval.io.request import Part, Parts, Request
from clfeval.io.segments import MOST_SEGMENTS, quantile_columns, read_segments


class Where(NamedTuple):
    """A batch: `start` rows into partition 3, say. Without a noun, its columns know their place."""

    number: int
    start: int = 0
    noun: str | None = None

    def locate(self, row: int) -> str:
        return f"at position {self.start + row:,} of {self.noun} {self.number:,}"


class Fault(NamedTuple):
    where: Where
    message: str
    needs_all_rows: bool = False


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

        def named(columns: Sequence[Part]) -> str:
            return ", ".join(part.name for part in columns if part.name) if len(columns) > 1 else ""

        words = [f"truth[{named(parts.truth) or len(parts.truth)}]"]
        for (name, columns), table in zip(parts.scores.items(), tables, strict=False):
            words.append(f"score {name}[{named(columns) or table.size}]")
        for name, columns in parts.predictions.items():
            words.append(f"prediction {name}[{named(columns) or len(columns)}]")
        return [*words, *(f"by {part.name or 'segment'}" for part in parts.by), *parts.single]


@dataclass(frozen=True)
class BatchProfile:
    """Of any number of batches. Its size depends on the classes and segments, never the rows."""

    # None until a row is met.
    layout: BatchLayout | None = None
    # For the truth and each column of predictions; and for each grouping, unless it has quantiles.
    labels: Sequence[ValueCounts] = ()
    segments: Sequence[ValueCounts] = ()
    profile: Profile = field(default_factory=Profile)
    dtypes: Sequence[np.dtype[Any]] = ()
    size: int = 0
    # The earliest error, which workers hand back so that no engine retries or rewords it.
    fault: Fault | None = None

    def __add__(self, other: "BatchProfile") -> "BatchProfile":
        if faults := [side.fault for side in (self, other) if side.fault]:
            return BatchProfile(fault=min(faults))
        if self.layout is None or other.layout is None:
            filled = other if self.layout is None else self
            return replace(filled, profile=self.profile + other.profile)
        if mismatch := _mismatch(self.layout, other.layout) or _rounded_integers(self, other):
            return BatchProfile(fault=Fault(Where(0), mismatch))
        return BatchProfile(
            self.layout,
            merge_counts(self.labels, other.labels),
            merge_counts(self.segments, other.segments),
            self.profile + other.profile,
            list(map(np.promote_types, self.dtypes, other.dtypes)),
            self.size + other.size,
        )

    def checked(self) -> "BatchProfile":
        """Raise the fault, if there is one."""
        if self.fault:
            error = InputError(self.fault.message)
            error.needs_all_rows = self.fault.needs_all_rows
            raise error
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
    for profile, others in ((one, other.dtypes), (other, one.dtypes)):
        models = zip(profile.profile.scores.items(), profile.dtypes, others, strict=False)
        for (name, scores), ours, theirs in models:
            as_floats = ours.kind in "iu" and np.promote_types(ours, theirs).kind == "f"
            if as_floats and max(-int(scores.low), int(scores.high)) > 2**53:
                return (
                    f"Model {name!r} has long integers as {ours} in one batch, and {theirs} in "
                    "another. Give every batch the same type"
                )
    return None


def merge_counts(ones: Sequence[ValueCounts], others: Sequence[ValueCounts]) -> list[ValueCounts]:
    return list(map(_together, ones, others))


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
        message = str(error)
        if where.noun and not error.located:
            message = f"In {where.noun} {where.number:,}: {message}"
        return BatchProfile(fault=Fault(where, message, error.needs_all_rows)), None


def _read(request: Request, frame: Frame | None, where: Where) -> tuple[BatchProfile, Batch | None]:
    parts = load_parts(request, frame)
    if all(_is_empty(part.column.values) for part in parts.every()):
        return BatchProfile(), None
    for part in parts.every():
        values, origin = part.column
        locate = where.locate if where.noun else origin.locate
        part.column = Column(values, Origin(origin.name, locate, is_batch=True))
    try:
        check_parts(parts, request, batch=True)
    except NoRowsLeft:
        return BatchProfile(profile=Profile(left_out=parts.left_out)), None
    batch = Batch.of(parts)
    profile = BatchProfile(
        layout=BatchLayout(refilled(parts), batch.take(np.zeros(1, np.intp))),
        labels=[_labels_seen(part, where) for part in parts.label_columns()],
        segments=[] if quantile_columns(parts.by) else segment_counts(parts, where),
        profile=profile_of(parts, request),
        dtypes=[table.dtype for table in batch.numbers],
        size=batch.size,
    )
    return profile, batch


def _is_empty(values: Any) -> bool:
    with suppress(TypeError):
        return len(values) == 0
    return False


def refilled(parts: Parts) -> Parts:
    """New parts of the same names, for other values."""

    def blank(columns: Sequence[Part]) -> list[Part]:
        return [
            replace(part, column=Column(None, Origin(part.column.origin.name)), values=None)
            for part in columns
        ]

    return Parts(
        blank(parts.truth),
        {name: blank(columns) for name, columns in parts.scores.items()},
        {name: blank(columns) for name, columns in parts.predictions.items()},
        blank(parts.by),
        dict(zip(parts.single, blank(list(parts.single.values())), strict=True)),
        grades=parts.grades,
    )


def _labels_seen(part: Part, where: Where) -> ValueCounts:
    codes, classes, _ = part.values
    name_labels(part.values, part.column.origin)  # Refuses scores and ids before they are listed.
    return _seen(codes, len(classes), lambda rows: classes[codes[rows]].tolist(), part, where)


def segment_counts(parts: Parts, where: Where) -> list[ValueCounts]:
    return [_segments_seen(columns, where) for columns in parts.groupings()]


def _segments_seen(by: Sequence[Part], where: Where) -> ValueCounts:
    codes, names = read_segments(by, plausible=False)

    def values(rows: Array) -> list[Any]:
        columns = (part.values.classes[part.values.codes[rows]].tolist() for part in by)
        return list(zip(*columns, strict=True))

    return _seen(codes, len(names), values, by[0], where)


def _seen(
    codes: Array, size: int, values: Callable[[Array], list[Any]], part: Part, where: Where
) -> ValueCounts:
    first = np.full(size, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    entries = zip(
        values(first), first.tolist(), totals(codes, len(codes), size).tolist(), strict=True
    )
    locate = part.column.origin.locate
    return {
        value: ValueCount((where.number, where.start + row), locate(row), rows)
        for value, row, rows in entries
    }
