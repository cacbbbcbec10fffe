"""The rows that were left out: why, and from which segment."""

from collections import Counter
from collections.abc import Callable
from typing import TypeAlias

from clfeval.core.errors import plural
from clfeval.core.schema import Reason

# A row's value in each column of a grouping.
SegmentKey: TypeAlias = tuple[str, ...]
# The rows by reason, grouping and segment. The grouping None has the total.
LeftOut: TypeAlias = Counter[tuple[Reason, int | None, SegmentKey]]

_SENTENCES: dict[Reason, str] = {
    "ignored": "Left out {} with an ignored label",
    "dropped": "Dropped {} with a missing or infinite value",
    "weightless": "Left out {} of zero weight",
    "unmatched": "Dropped {} of the predictions, for lack of truth",
}
_MOST_NAMED = 5


def by_segment(
    left_out: LeftOut, name_of: Callable[[int, SegmentKey], str]
) -> dict[Reason, dict[str | None, int]]:
    """For each reason, the rows lost in all (None), and then by each segment, most first."""
    counts: dict[Reason, Counter[str | None]] = {reason: Counter() for reason in _SENTENCES}
    for (reason, grouping, key), rows in left_out.items():
        counts[reason][None if grouping is None else name_of(grouping, key)] += rows
    return {
        reason: dict(sorted(rows.items(), key=lambda item: (-item[1], item[0] or "")))
        for reason, rows in counts.items()
        if rows
    }


def left_out_notes(counts: dict[Reason, dict[str | None, int]], segments: list[str]) -> list[str]:
    """A sentence for each reason, and one on the segments that have no rows left."""
    notes = []
    for reason, rows in counts.items():
        places = [f"{size:,} in {name!r}" for name, size in rows.items() if name is not None]
        sentence = _SENTENCES[reason].format(plural(rows[None], "row"))
        notes.append(f"{sentence}: {_first_few(places)}." if places else f"{sentence}.")
    touched = {name for rows in counts.values() for name in rows if name is not None}
    if emptied := sorted(touched.difference(segments)):
        names = _first_few([repr(name) for name in emptied])
        notes.append(f"No rows are left in {plural(len(emptied), 'segment')}: {names}.")
    return notes


def _first_few(items: list[str]) -> str:
    text = ", ".join(items[:_MOST_NAMED])
    return f"{text} and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else text
