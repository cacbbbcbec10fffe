"""Input with two plausible readings that give different numbers. Each check has a way past."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from statistics import median
from typing import Any

from clfeval.core.errors import InputError, listing, option
from clfeval.io.classes import Named, are_numbers
from clfeval.io.containers import library_of
from clfeval.io.origin import Column, Origin
from clfeval.io.profile import BestColumns, ScoreProfile

# Another order of the columns must explain at least so many more rows, unless it explains all.
_CLEAR_GAIN = 10
_NEARLY_ALL = 0.9


def refuse_reordered_index(columns: Sequence[Column]) -> None:
    """Refuse pandas objects that have the same index in another order."""
    indexed = [
        (values.index, origin)
        for values, origin in columns
        if library_of(values) == "pandas" and hasattr(values, "index")
    ]
    distinct: list[tuple[Any, Origin]] = []
    for index, origin in indexed:
        if any(index.equals(earlier) for earlier, _ in distinct):
            continue
        for earlier, other in distinct:
            if (
                len(index) == len(earlier)
                and index.isin(earlier).all()
                and earlier.isin(index).all()
            ):
                raise InputError(
                    f"{other.name} and {origin.name} have the same pandas index in another order. "
                    "To match rows by position, pass .to_numpy(); to match them by index, "
                    "use .reindex()"
                )
        distinct.append((index, origin))


def refuse_padding(truth: Named, columns: int, known: Sequence[str], remedy: str = "") -> None:
    """Refuse -100 or 255 that stands apart from the other labels, unless it is a `known` class."""
    for padding, side in (("-100", -1), ("255", 1)):
        if padding not in truth.names or padding in known or not are_numbers(truth.names):
            continue
        others = sorted({float(name) for name in truth.names if name != padding})
        # 255 is also a column's number among many classes, and the foreground of a mask.
        if not others or (side > 0 and (columns > 255 or (others == [0] and columns <= 2))):
            continue
        step = median([after - before for before, after in pairwise(others)] or [1])
        if side * (float(padding) - others[-1 if side > 0 else 0]) > 2 * step:
            remedy = remedy or f"To leave those rows out, use {option('ignore', int(padding))}"
            raise InputError(
                f"{truth.origin.name} has the label {padding}, which usually marks padding or "
                f"void. {remedy}; if it is a class, list every class in {option('classes')}"
            )


def refuse_two_raw_columns(scores: ScoreProfile, origin: Origin) -> None:
    """Refuse two columns unless the positive one alone ranks the rows as their difference does."""
    least, greatest = scores.sum_range
    constant_sum = greatest - least <= 1e-3 * (float(scores.high) - float(scores.low))
    if not (scores.sums_to_one or scores.logs_sum_to_one or constant_sum):
        raise InputError(
            f"{origin.name} has two columns that do not add up to 1. If they are logits, use "
            f"{option('score_kind', 'logit')}; to take the positive class's column alone, use "
            f"{option('score_kind', 'rank')}"
        )


def refuse_confidence(
    scores: ScoreProfile, origin: Origin, name_of: Mapping[Any, str], classes: Sequence[str]
) -> None:
    """Refuse scores in the upper half of their scale that no threshold turns into the labels."""
    if scores.low < 0 or scores.high > 100:
        return
    middle = 0.5 if scores.high <= 1 else 50
    ranges = scores.range_by_prediction
    negative, positive = ([label for label in ranges if name_of[label] == name] for name in classes)
    for labels in (negative, positive):
        rows, upper = (sum(scores.rows_from[label, at] for label in labels) for at in (0, middle))
        if upper < _NEARLY_ALL * rows:
            return
    lowest_positive = min((ranges[label][0] for label in positive), default=-1)
    if any(ranges[label][1] > lowest_positive for label in negative):
        first, kind = ("", "probability") if middle < 1 else ("divide it by 100 and ", "rank")
        raise InputError(
            f"{origin.name} is {middle} or more in nearly every row, also where {classes[0]!r} is "
            f"predicted. If it is the confidence in the predicted label, {first}use "
            f"{option('score_kind', 'confidence')}; if it is a score for {classes[1]!r}, use "
            f"{option('score_kind', kind)}"
        )


def refuse_contradicted_columns(
    best: BestColumns, origin: Origin, name_of: Mapping[Any, str], column_classes: Sequence[str]
) -> None:
    """Refuse columns whose best scores go with the predicted labels of other columns.

    Labels tuned for costs also differ from the best score, but they pile onto classes that
    keep their own column. Here each label moves to one other column, and to no more.
    """
    by_column: dict[int, Counter[str]] = {}
    for (label, column), rows in best.items():
        by_column.setdefault(column, Counter())[name_of[label]] += rows
    usual = {column: labels.most_common(1)[0] for column, labels in sorted(by_column.items())}
    uses = Counter(name for name, _ in usual.values())
    explains_all = all(len(labels) == 1 for labels in by_column.values())
    moved = {
        column: rows - by_column[column][column_classes[column]]
        for column, (name, rows) in usual.items()
        if name != column_classes[column]
        and uses[name] == 1
        and rows >= max(2 / 3 * by_column[column].total(), 1 if explains_all else _CLEAR_GAIN / 2)
    }
    if len(moved) > 1 and sum(moved.values()) >= (3 if explains_all else _CLEAR_GAIN):
        column = max(moved, key=moved.__getitem__)
        raise InputError(
            f"{origin.name} has its columns taken as {listing(column_classes)}, but where that of "
            f"{column_classes[column]!r} scores best, the prediction is mostly "
            f"{usual[column][0]!r}. List the columns' classes in {option('classes')}"
        )


def refuse_better_order(
    best: BestColumns,
    origin: Origin,
    name_of: Mapping[Any, str],
    column_classes: Sequence[str],
    other_classes: Sequence[str],
) -> None:
    """Refuse unnamed columns if the truth fits their other plausible reading far better."""

    def rows_right(classes: Sequence[str]) -> int:
        return sum(rows for (label, at), rows in best.items() if name_of[label] == classes[at])

    taken, other = rows_right(column_classes), rows_right(other_classes)
    # Two and a half standard errors of the difference of two counts.
    if other - taken > 2.5 * (taken + other) ** 0.5 or (other == best.total() >= taken + 3):
        raise InputError(
            f"{origin.name} has its columns taken as {listing(column_classes)}, but the truth fits "
            f"{listing(other_classes)} far better. List the columns' classes in {option('classes')}"
        )
