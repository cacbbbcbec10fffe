"""Segments from one or more columns."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import gather
from clfeval.core.errors import InputError, option
from clfeval.core.schema import Grouping
from clfeval.io.bands import QUANTILES, band_codes, band_names, into_bands
from clfeval.io.classes import in_order, label_text
from clfeval.io.labels import encode
from clfeval.io.left_out import SegmentKey
from clfeval.io.request import Part, Parts

MOST_SEGMENTS = 200_000
JOINER = " / "


def read_segments(
    columns: Sequence[Part], plausible: bool = True
) -> tuple[Array, list[SegmentKey]]:
    """Each row's segment, and the segments: the combinations that occur, in order.

    `plausible` also refuses a column with nearly as many values as rows.
    """
    codes, names = _segments(columns[0], plausible)
    keys: list[SegmentKey] = [(name,) for name in names]
    for column in columns[1:]:
        inner_codes, names = _segments(column, plausible)
        crossed = encode(codes * np.int64(len(names)) + inner_codes, column.column.origin)
        _check_number(len(crossed.classes), "Together, the columns have")
        codes = crossed.codes
        pairs = (divmod(code, len(names)) for code in crossed.classes.tolist())
        keys = [(*keys[outer], names[inner]) for outer, inner in pairs]
    return codes, keys


def quantile_columns(columns: Sequence[Part]) -> list[Part]:
    """Those whose bands depend on all the rows."""
    return [part for part in columns if part.banding in QUANTILES]


def cut_quantiles(part: Part) -> None:
    """Turn such a column's numbers into bands, once its `edges` are known."""
    assert part.edges is not None
    bands = into_bands(part.values.classes, part.edges)
    part.values = bands._replace(codes=gather(bands.codes, part.values.codes))
    part.order = band_names(part.edges)


def make_grouping(number: int, parts: Parts, keys: Sequence[SegmentKey]) -> Grouping:
    columns = parts.groupings()[number]
    titles = [":".join(filter(None, (part.name or "segment", part.banding))) for part in columns]
    names = [segment_name(columns, key) for key in keys]
    # Values that hold the joiner can make two segments share a name.
    uses = Counter(names)
    names = [
        name if uses[name] == 1 else quoted_name(key) for key, name in zip(keys, names, strict=True)
    ]
    by_score = any(parts.scored_by(part) is not None for part in columns)
    return Grouping(number, titles, names, columns[0].side_by_side, by_score)


def segment_name(columns: Sequence[Part], key: SegmentKey) -> str:
    return f"{columns[0].name}={key[0]}" if columns[0].side_by_side else JOINER.join(key)


def banded_key(columns: Sequence[Part], key: SegmentKey) -> SegmentKey:
    """A key that was made before the quantiles were known, with its numbers as bands."""

    def band(part: Part, value: str) -> str:
        if part.edges is None:
            return value
        return band_names(part.edges)[int(band_codes(np.array([float(value)]), part.edges)[0])]

    return tuple(map(band, columns, key))


def segment_text(value: Any) -> str:
    """One column's value as it appears in a segment's name."""
    return value.strip() if isinstance(value, str) else label_text(value)


def quoted_name(key: SegmentKey) -> str:
    return JOINER.join(json.dumps(value, ensure_ascii=False) for value in key)


def _segments(column: Part, plausible: bool) -> tuple[Array, list[str]]:
    labels, origin, order = column.values, column.column.origin, column.order
    distinct, rows = len(labels.classes), origin.rows(len(labels.codes))
    _check_number(distinct, f"{origin.name} has")
    if plausible and distinct > max(100, 0.9 * rows):
        raise InputError(
            f"{origin.name} has {distinct:,} different values in {rows:,} rows. Is it an id, a "
            f"score or a date? Group it, as in {option('by', 'COLUMN:quartile')} or "
            f"{option('by', 'COLUMN:month')}"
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
