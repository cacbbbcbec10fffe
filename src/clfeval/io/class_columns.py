"""Which class each column of scores belongs to."""

import re
from collections.abc import Sequence
from itertools import takewhile

from clfeval.core.errors import InputError, listing, option
from clfeval.io.classes import label_text

_SCORE_WORD = re.compile(r"\W*(?:p|prob|proba|probability|pred|score|logit)[\W_]+(.+?)\)?", re.I)


def column_classes(
    columns: Sequence[str] | None, width: int, labels: Sequence[str], listed: Sequence[str] | None
) -> list[str]:
    """The class of each column, from the columns' names if they have any.

    `labels` are those that occur, in order; `listed` are the classes that the user gave.
    """
    if columns is not None:
        matched = named_classes(columns, listed or labels)
        if matched is not None and (listed is None or len(listed) == width):
            return matched if listed else _unless_repeated(columns, matched)
        numbered = list(columns) == list(map(str, range(width)))
        if not numbered and (listed is None or _any_named(columns, listed)):
            raise InputError(
                f"The columns {listing(columns)} cannot be matched one to one with the classes "
                f"{listing(listed or labels)}. Give a column for each class, named after it"
                + ("" if listed else f", or list the columns' classes in {option('classes')}")
            )
    if listed is not None and len(listed) != width:
        raise InputError(
            f"There are {width} columns but {option('classes')} lists {len(listed)}. "
            "List one class for each column"
        )
    if listed is not None or len(labels) == width:
        return list(listed or labels)
    positions = list(map(str, range(width)))
    if set(labels) <= set(positions):
        return positions
    raise InputError(
        f"There are {width} columns of scores but {len(labels):,} labels occur: {listing(labels)}. "
        f"List the columns' classes in {option('classes')}"
    )


def twin_columns(columns: Sequence[str], labels: Sequence[str]) -> list[str] | None:
    """The label of each column where the labels have an affix too: `has_cat` and `prob_cat`."""
    words = [re.split(r"([\W_]+)", label) for label in labels]
    head, tail = _shared_start(words), _shared_start([parts[::-1] for parts in words])
    stems = ["".join(parts[head : len(parts) - tail]) for parts in words]
    if not all(stems) or named_classes(columns, labels):
        return None
    matched = named_classes(columns, stems)
    return [labels[stems.index(stem)] for stem in matched] if matched else None


def _key(text: str) -> str:
    return label_text(text).removesuffix(".0")


def _shared_start(names: Sequence[Sequence[str]]) -> int:
    letters = zip(*names, strict=False)
    return len(list(takewhile(lambda column: len(set(column)) == 1, letters)))


def named_classes(columns: Sequence[str], labels: Sequence[str]) -> list[str] | None:
    """The class that each column is named after, if every label has one.

    As much of the names' common prefix and suffix is stripped as leaves every label among them.
    """
    names = [name.strip() for name in columns]
    head, tail = _shared_start(names), _shared_start([name[::-1] for name in names])
    for spell in (_key, lambda text: re.sub(r"[\s_.]+", " ", _key(text).lower())):
        wanted = {spell(label): label for label in labels}
        matches = []
        for start in range(head + 1):
            for stop in range(tail + 1):
                stems = [name[start : len(name) - stop] for name in names]
                keys = list(map(spell, stems))
                if len(wanted) == len(labels) and wanted.keys() <= set(keys):
                    matches.append(list(map(wanted.get, keys, stems)))
        known = set(labels)
        places = {tuple(name if name in known else None for name in match) for match in matches}
        if len(places) > 1 or (matches and len(set(matches[0])) < len(columns)):
            raise InputError(
                f"The columns {listing(columns)} can be matched with the labels {listing(labels)} "
                "in more than one way. Name each column after its class"
            )
        if matches:
            return matches[0]
    return None


def _unless_repeated(columns: Sequence[str], classes: list[str]) -> list[str]:
    """Refuse `cat` beside `prob_cat`, which would otherwise pass for a class with no rows."""
    position = {name: index for index, name in enumerate(classes)}
    for column, name in zip(columns, classes, strict=True):
        if (match := _SCORE_WORD.fullmatch(name)) and match[1] in position:
            raise InputError(
                f"The columns {columns[position[match[1]]]!r} and {column!r} both fit the class "
                f"{match[1]!r}. Give one of them, or list every class in {option('classes')}"
            )
    return classes


def _any_named(columns: Sequence[str], classes: Sequence[str]) -> bool:
    """Whether taking the columns in order would contradict some column's name."""
    position = {name.lower(): index for index, name in enumerate(classes)}
    for index, column in enumerate(columns):
        match = _SCORE_WORD.fullmatch(column)
        name = (match[1] if match else column).lower()
        if not name.isdigit() and position.get(name, index) != index:
            return True
    return False
