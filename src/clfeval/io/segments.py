"""Segments from one or more columns."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import gather
from clfeval.core.errors import InputError, option
from clfeval.io.classes import in_order, label_text
from clfeval.io.labels import Labels, encode
from clfeval.io.left_out import SegmentKey
from clfeval.io.origin import Origin

MOST_SEGMENTS = 200_000
JOINER = " / "


class SegmentColumn(NamedTuple):
    """`order` is the order that the column's type gives its values, if any."""

    labels: Labels
    origin: Origin
    order: Sequence[Any] | None = None


def read_segments(
    columns: Sequence[SegmentColumn], plausible: bool = True
) -> tuple[Array, list[SegmentKey]]:
    """Each row's segment, and the segments: the combinations that occur, in order.

    `plausible` also refuses a column with nearly as many values as rows.
    """
    codes, names = _segments(columns[0], plausible)
    keys: list[SegmentKey] = [(name,) for name in names]
    for column in columns[1:]:
        inner_codes, names = _segments(column, plausible)
        crossed = encode(codes * np.int64(len(names)) + inner_codes, column.origin)
        _check_number(len(crossed.classes), "Together, the columns have")
        codes = crossed.codes
        pairs = (divmod(code, len(names)) for code in crossed.classes.tolist())
        keys = [(*keys[outer], names[inner]) for outer, inner in pairs]
    return codes, keys


def segment_text(value: Any) -> str:
    """One column's value as it appears in a segment's name."""
    return value.strip() if isinstance(value, str) else label_text(value)


def segment_names(keys: Sequence[SegmentKey]) -> list[str]:
    """The values joined by a slash, and in quotes wherever two segments would share a name."""
    names = [JOINER.join(key) for key in keys]
    uses = Counter(names)
    return [
        name if uses[name] == 1 else quoted_name(key) for key, name in zip(keys, names, strict=True)
    ]


def quoted_name(key: SegmentKey) -> str:
    return JOINER.join(json.dumps(value, ensure_ascii=False) for value in key)


def _segments(column: SegmentColumn, plausible: bool) -> tuple[Array, list[str]]:
    labels, origin, order = column
    distinct, rows = len(labels.classes), origin.rows(len(labels.codes))
    _check_number(distinct, f"{origin.name} has")
    if plausible and distinct > max(100, 0.9 * rows):
        raise InputError(
            f"{origin.name} has {distinct:,} different values in {rows:,} rows. Is it an id, a "
            f"score or a date? Band it first, or group dates: {option('by', 'COLUMN:month')}"
        )
    spelled = [segment_text(value) for value in labels.classes.tolist()]
    names = in_order(list(set(spelled)))
    if order:
        declared = {segment_text(value): place for place, value in enumerate(order)}
        names.sort(key=lambda name: declared.get(name, len(declared)))
    position = {name: code for code, name in enumerate(names)}
    lookup = np.array([position[name] for name in spelled], index_type(len(names)))
    return gather(lookup, labels.codes), names


def _check_number(segments: int, subject: str) -> None:
    if segments > MOST_SEGMENTS:
        raise InputError(
            f"{subject} {segments:,} different values; the limit is {MOST_SEGMENTS:,} segments. "
            f"Is {option('by')} an id or a score? Band it first"
        )
