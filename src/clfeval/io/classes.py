"""Which classes there are, and which is the positive one."""

import math
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import gather
from clfeval.core.errors import InputError, listing, option
from clfeval.io.labels import Labels
from clfeval.io.origin import Origin

MOST_CLASSES = 200_000
# The pairs of labels whose positive class is conventional.
CONVENTIONS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"))
_CASELESS = frozenset(("false", "true", "no", "yes"))


def label_text(label: object) -> str:
    """The one spelling of a label: 1.0 is `1`, and ` TRUE` is `true`."""
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    text = (label.decode(errors="replace") if isinstance(label, bytes) else str(label)).strip()
    return text.lower() if text.lower() in _CASELESS else text


class Named(NamedTuple):
    """A column of labels whose classes are spelled by `label_text`; spellings may repeat.

    `originals` are the classes as they came in.
    """

    codes: Array
    names: list[str]
    origin: Origin
    originals: list[Any]

    def lookup(self, classes: Sequence[str]) -> Array:
        """The position of each of `names` among `classes`, which must hold them all."""
        position = {name: code for code, name in enumerate(classes)}
        lookup = np.array([position.get(name, -1) for name in self.names], index_type(len(classes)))
        if unknown := [name for name in self.names if name not in position]:
            raise self.outside(classes, unknown, lookup < 0)
        return lookup

    def outside(self, classes: Sequence[str], strangers: Sequence[str], bad: Array) -> InputError:
        """The error for labels that are none of the classes. `bad` marks them among `names`."""
        return self.origin.fault(
            bad[self.codes],
            f"a label outside the classes ({listing(strangers, 3)})",
            f"The classes are {listing(classes)}. Correct the labels, or list every class "
            f"in {option('classes')}",
        )

    def positions(self, classes: Sequence[str]) -> Array:
        """Each row's position among `classes`, as a new array."""
        return recoded(self.codes, self.lookup(classes))


def recoded(codes: Array, lookup: Array) -> Array:
    """`lookup[codes]`, as a new array."""
    if (lookup == np.arange(len(lookup))).all():
        return codes.astype(lookup.dtype)
    return gather(lookup, codes)


def name_labels(labels: Labels, origin: Origin, fold_case: bool = False) -> Named:
    """Spell a column's classes, unless it plainly holds something else."""
    classes = labels.classes
    if classes.dtype.kind == "f" and len(classes) > 20 and (classes % 1).any():
        raise InputError(
            f"{origin.name} has {len(classes):,} different fractions, such as "
            f"{listing(classes[classes % 1 != 0][:2])}, so it looks like scores, not labels. "
            f"Scores belong in {option('score')}"
        )
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"{origin.name} has {len(classes):,} different values; the limit is "
            f"{MOST_CLASSES:,} classes. Is it an id? Name the column of labels"
        )
    originals = classes.tolist()
    names = [label_text(label) for label in originals]
    if fold_case:
        names = [name.lower() for name in names]
    return Named(labels.codes, names, origin, originals)


def all_names(columns: Sequence[Named], listed: Sequence[str] | None) -> list[str]:
    """The labels of all the columns, in order. Those that differ only in case must be listed."""
    names = list(dict.fromkeys(name for column in columns for name in column.names))
    spellings: dict[str, list[str]] = {}
    for name in names:
        spellings.setdefault(name.lower(), []).append(name)
    for variants in spellings.values():
        if len(variants) > 1 and not set(variants) <= set(listed or ()):
            raise InputError(
                f"The labels {listing(variants)} differ only in case. If they are one class, use "
                f"{option('fold_case', True)}; if not, list every class in {option('classes')}"
            )
    return in_order(names)


def in_order(names: Sequence[str]) -> list[str]:
    """Sorted as numbers if all are numbers, else as text."""
    try:
        # Decimal keeps apart the long integers that a float would round together.
        return sorted(sorted(names), key=Decimal)
    except ArithmeticError:
        return sorted(names)


def unnamed_column_order(columns: Sequence[Named]) -> list[str]:
    """The labels in the order of scikit-learn's `classes_`, which sorts them as they came in."""
    originals: dict[str, set[Any]] = {}
    for column in columns:
        for name, original in zip(column.names, column.originals, strict=True):
            originals.setdefault(name, set()).add(original)
    if not all(isinstance(label, str) for labels in originals.values() for label in labels):
        return in_order(list(originals))
    if any(len(labels) > 1 for labels in originals.values()):
        # The model saw one spelling of each, and which one is not known.
        names = list(originals)
        return in_order(names) if are_numbers(names) else sorted(names, key=str.lower)
    as_text = sorted(originals, key=lambda name: min(originals[name]))
    if are_numbers(as_text) and (as_numbers := in_order(as_text)) != as_text:
        raise InputError(
            f"The labels are numbers written as text, so the columns of scores may be in the order "
            f"{listing(as_text, 4)}, as in scikit-learn, or {listing(as_numbers, 4)}. List the "
            f"columns' classes in {option('classes')}"
        )
    return as_text


def are_numbers(names: Iterable[str]) -> bool:
    """Whether every label is a finite number."""
    try:
        return all(math.isfinite(float(name)) for name in names)
    except ValueError:
        return False


def convention(names: Sequence[str]) -> tuple[str, str] | None:
    """The usual negative and positive that these labels are from, if any."""
    return next((pair for pair in CONVENTIONS if set(names) <= set(pair)), None)


def in_one_convention(columns: Sequence[Named]) -> list[Named]:
    """Respell columns that are each true/false, 0/1 or the like in the manner of the first."""
    if convention([name for column in columns for name in column.names]):
        return list(columns)
    pairs = [pair for column in columns if (pair := convention(column.names))]
    # -1, 0 and 1 together are three classes, not two spellings.
    if len(pairs) < len(columns) or {CONVENTIONS[0], CONVENTIONS[1]} <= set(pairs):
        return list(columns)
    return [
        column._replace(names=[pairs[0][pair.index(name)] for name in column.names])
        for column, pair in zip(columns, pairs, strict=True)
    ]


def find_label(label: object, names: Sequence[str], any_convention: bool = True) -> str:
    """The name that a user means by a label: also `1` for `true`, and `1.0` for `1`."""
    text = label_text(label)
    if text in names:
        return text
    if isinstance(label, str) and text.removesuffix(".0") in names:
        return text.removesuffix(".0")
    ours, theirs = convention(names), convention([text])
    return ours[theirs.index(text)] if any_convention and ours and theirs and text != "-1" else text


def find_labels(listed: Sequence[object], names: Sequence[str]) -> list[str]:
    """The names of listed classes. Among more than two, 0 is a class of its own beside -1."""
    is_pair = convention([label_text(label) for label in listed]) is not None
    return [find_label(label, names, is_pair) for label in listed]


def binary_classes(names: Sequence[str], positive: object, origin: Origin) -> list[str]:
    """The negative and the positive of at most two labels."""
    pair = convention(names)
    if positive is None:
        if pair is None:
            noun = "labels" if len(names) > 1 else "label"
            choices = " or ".join(option("positive", name) for name in names[:2])
            raise InputError(
                f"{origin.name} has the {noun} {listing(names)}. Say which is positive: {choices}"
            )
        return list(pair)
    wanted = find_label(positive, names)
    others = [name for name in names if name != wanted]
    if len(others) > 1 or (others and others[0].lower() == wanted.lower()):
        raise InputError(
            f"{option('positive', positive)} is not a label: {origin.name} has {listing(names)}. "
            "Use one of those"
        )
    others = others or [name for name in pair or () if name != wanted] or [f"not {wanted}"]
    return [others[0], wanted]


def third_label(column: Named, names: Sequence[str], has_predictions: bool = False) -> InputError:
    """The error for more than two labels beside one score per row."""
    sizes = np.bincount(column.codes, column.origin.sizes, len(column.names))
    rows = column.origin.rows(len(column.codes))
    if len(names) > max(20, rows // 2):
        return InputError(
            f"{column.origin.name} has {len(names):,} different values in {rows:,} "
            "rows. Is it an id or a score? Name the column of labels"
        )
    rarest = int(sizes.argmin())
    place = column.origin.locate(int((column.codes == rarest).argmax()))
    message = (
        f"{column.origin.name} has {len(names):,} labels, {listing(names)}, but one score per row "
        f"fits two. The rarest, {column.names[rarest]!r}, is first {place}. Correct the labels, "
        f"or give a score for each class with {option('class_scores')}"
    )
    if has_predictions:
        confidence = option("score_kind", "confidence")
        message += f". For the probability of the predicted label, use {confidence}"
    return InputError(message)
