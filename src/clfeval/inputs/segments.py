"""Segments from one or more columns."""

from collections.abc import Sequence

import numpy as np

from clfeval.base.arrays import Array, index_type
from clfeval.base.blockwise import gather
from clfeval.base.errors import InputError, option
from clfeval.inputs.classes import in_order, label_text
from clfeval.inputs.labels import Labels, encode
from clfeval.inputs.origin import Origin

MOST_SEGMENTS = 200_000
JOINER = " / "


def read_segments(
    columns: Sequence[tuple[Labels, Origin]], plausible: bool = True
) -> tuple[Array, list[str]]:
    """Each row's segment, and the segments' names: the combinations that occur, in order.

    `plausible` also refuses a column with nearly as many values as rows.
    """
    codes, names = _segments(*columns[0], plausible)
    for column in columns[1:]:
        inner, words = _segments(*column, plausible)
        both = encode(codes * np.int64(len(words)) + inner, column[1])
        _check_number(len(both.classes), "Together, the columns have")
        codes = both.codes
        pairs = (divmod(code, len(words)) for code in both.classes.tolist())
        names = [names[outer] + JOINER + words[own] for outer, own in pairs]
    return codes, names


def _segments(labels: Labels, origin: Origin, plausible: bool) -> tuple[Array, list[str]]:
    distinct, rows = len(labels.classes), origin.rows(len(labels.codes))
    _check_number(distinct, f"{origin.name} has")
    if plausible and distinct > max(100, 0.9 * rows):
        raise InputError(
            f"{origin.name} has {distinct:,} different values in {rows:,} rows. Is it an id, a "
            f"score or a date? Band it first, or group dates: {option('by', 'COLUMN:month')}"
        )
    spelled = [v.strip() if isinstance(v, str) else label_text(v) for v in labels.classes.tolist()]
    names = in_order(list(set(spelled)))
    position = {name: code for code, name in enumerate(names)}
    lookup = np.array([position[name] for name in spelled], index_type(len(names)))
    return gather(lookup, labels.codes), names


def _check_number(segments: int, subject: str) -> None:
    if segments > MOST_SEGMENTS:
        raise InputError(
            f"{subject} {segments:,} different values; the limit is {MOST_SEGMENTS:,} segments. "
            f"Is {option('by')} an id or a score? Band it first"
        )
