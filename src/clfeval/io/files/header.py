"""Where the table starts and ends among the rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from clfeval.core.errors import InputError

Row = Sequence[str]

SAMPLE_ROWS = 200
_MOST_DETAILS = 10
_NUMBER = re.compile(r"\s*[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?\s*%?\s*")
_SCORE = re.compile(r"-?\d*[.,]\d{3,}([eE][-+]?\d+)?")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)


class Header(NamedTuple):
    """The column names, and the position of the first row below them."""

    names: list[str]
    body: int
    invented: bool = False


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def has_number(row: Row) -> bool:
    return any(map(is_number, row))


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def find_header(rows: Sequence[Row], *, row_names: bool = False) -> Header:
    """The first row that names most of the columns in use, below any title.

    With `row_names`, a header one cell short of its rows is R's: the first column has no name.
    """
    filled = {
        line: {column for column, cell in enumerate(row) if cell.strip()}
        for line, row in enumerate(rows)
        if not is_blank(row) and not _is_comment(row)
    }
    if not filled:
        return Header([], len(rows))
    later = list(filled.values())[len(filled) // 2 :]
    counts = Counter(column for columns in later for column in columns)
    used = {column for column, count in counts.items() if 2 * count >= len(later)} or set(counts)
    # A saved index has no name, and a title lies in the same column, so that column is ignored.
    counted = used - {min(used)} or used
    named = {line: len(columns & counted) for line, columns in filled.items()}
    for line in filled:
        if row_names and _lacks_row_names(rows, line):
            return Header(["", *rows[line]], line + 1)
        if 2 * named[line] <= len(counted):
            continue
        below = next((other for other in filled if other > line), line)
        # Group names above the header, or export details above a table as narrow as they are.
        repeats = 2 * len({rows[line][column] for column in filled[line] & counted}) <= named[line]
        is_above = repeats or named[below] > named[line]
        if is_above and _names_numbers(rows, below) and not _is_data(rows[line:]):
            continue
        return _named(rows, _below_details(rows, line) if len(used) == 2 else line)
    return _named(rows, min(filled))


def _is_comment(row: Row) -> bool:
    return row[0].startswith("# ") and not row[0].startswith("# of") and len(row) == 1


def _names_numbers(rows: Sequence[Row], line: int) -> bool:
    """Whether a row is all text, with numbers below it."""
    return not has_number(rows[line]) and any(map(has_number, rows[line + 1 : line + 2]))


def _below_details(rows: Sequence[Row], line: int) -> int:
    """Lines such as `Exported,1 May` end with an empty one, and the header follows that."""
    end = next((below for below in range(line, len(rows) - 1) if is_blank(rows[below])), None)
    if end is None or not _names_numbers(rows, end + 1) or is_blank(rows[end + 1]):
        return line
    keys = [row[0] for row in [*rows[line:end], rows[end + 1]]]
    is_table = has_number(keys) or len(set(keys)) < len(keys) or end - line > _MOST_DETAILS
    return line if is_table or {"", "NA"} & set(rows[end + 1]) else end + 1


def _lacks_row_names(rows: Sequence[Row], line: int) -> bool:
    body = [row for row in rows[line + 1 :] if not is_blank(row)]
    return (
        bool(body)
        and not is_blank(rows[line + 1])
        and all(len(row) == len(rows[line]) + 1 for row in body)
        and len({row[0] for row in body}) == len(body)
        and any(row[-1].strip() for row in body)
        and has_number(body[0])
    )


def _is_data(rows: Sequence[Row]) -> bool:
    """Whether the first row is like those below it, and not class names such as 0,1,2."""
    first = [cell.strip() for cell in rows[0]]
    if not all(is_number(cell) for cell in first if cell):
        return _is_mixed_data(first, rows[1:])
    if len(set(first)) < len(first) or not all(cell.isdigit() for cell in first if cell):
        return True
    if not first[0]:
        return False
    whole = [cell.strip().isdigit() for row in rows[1:] for cell in row[:1]]
    return 2 * sum(whole) >= len(whole)


def _is_mixed_data(first: Row, below: Sequence[Row]) -> bool:
    """Text beside numbers: no text heads numbers, and a label recurs or a number is a score."""
    columns = zip(first, zip_longest(*below, fillvalue=""), strict=False)
    texts = [(cell, column) for cell, column in columns if cell and not is_number(cell)]
    if not has_number(first) or any(has_number(column) for _, column in texts):
        return False
    return any(cell in column for cell, column in texts) or any(map(_SCORE.fullmatch, first))


def _named(rows: Sequence[Row], line: int) -> Header:
    if not _is_data(rows[line:]):
        return Header(list(rows[line]), line + 1)
    names = [f"column_{number + 1}" for number in range(len(rows[line]))]
    return Header(names, line, invented=True)


def refuse_totals(last: Row, others: Sequence[Row], where: str) -> None:
    """A row of totals would otherwise be one more case, perhaps of a class of its own."""
    filled = ((column, cell.strip()) for column, cell in enumerate(last) if cell.strip())
    column, word = next(filled, (0, ""))
    seen = any(word in map(str.strip, row[column : column + 2]) for row in others)
    if _TOTAL.fullmatch(word) and has_number(last) and not seen:
        raise InputError(f"The last row, {where}, starts with {word!r}. Remove the row of totals")
