"""The separator of a text file, and its way of quoting."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from clfeval.io.files.header import has_number

_SNIFFED_CHARACTERS = 1 << 13
_LONGEST_CARRY = 1 << 18
_ESCAPED = re.compile(rb"\\(.)")
_COMMA_NUMBER = re.compile(r"[-\d]*,?\d*%?\s*")


def find_separator(lines: list[str]) -> str:
    """The separator. A file of one column gets a tab, as its cells may hold any other."""
    from clevercsv import Sniffer

    ends = np.cumsum([len(line) for line in lines])
    sample = "".join(lines[: max(5, int(np.searchsorted(ends, _SNIFFED_CHARACTERS)))])
    dialect = Sniffer().sniff(sample.replace("\0", ""), delimiters=list(",;\t| "))
    if dialect is None:
        return ","
    if not dialect.delimiter or _is_one_column(lines, dialect.delimiter):
        return "\t"
    return dialect.delimiter


class _Patterns(NamedTuple):
    """`standard` matches any number of rows in RFC 4180, and `unfinished` the start of one."""

    standard: re.Pattern[bytes]
    unfinished: re.Pattern[bytes]
    escaped_cell: re.Pattern[bytes]
    # Standard rows as group 1, and then one row of any kind as group 2.
    rows: re.Pattern[bytes]


@cache
def _patterns(separator: str) -> _Patterns:
    mark = re.escape(separator.encode())
    padding = b"" if separator == " " else b" *+"
    opened = rb'"(?:[^"]++|"")*+'
    cell = rb'(?:%b%b"%b|[^"%b\r\n]*+)' % (padding, opened, padding, mark)
    leading = rb"(?:%b%b)*+" % (cell, mark)
    standard = rb"(?:%b%b(?:[\r\n]|\Z))*+" % (leading, cell)
    inside = rb"[^%b\r\n]" % mark
    escaped = rb'(?<!%b)"(?:[^"\\]++|\\.)*+"(?!%b)' % (inside, inside)
    patterns = [
        standard,
        leading + padding + opened,
        escaped,
        rb'(%b)((?:[^"\r\n]++|%b|")*+)' % (standard, escaped),
    ]
    return _Patterns(*(re.compile(pattern, re.DOTALL) for pattern in patterns))


def double_quotes(block: bytes, separator: str) -> bytes:
    r"""Respell the `"a \"b\""` of Spark and R with doubled quotes. Lines keep their numbers.

    A backslash is no escape in standard CSV, so a row that is valid as it stands is left alone.
    """
    if not _has_backslash_quote(block):
        return block
    patterns = _patterns(separator)

    def respell(cell: re.Match[bytes]) -> bytes:
        return _ESCAPED.sub(_unescape, cell[0])

    return patterns.rows.sub(
        lambda rows: rows[1] + patterns.escaped_cell.sub(respell, rows[2]), block
    )


def _has_backslash_quote(block: bytes) -> bool:
    # One byte is found several times faster than two.
    return b"\\" in block and b'\\"' in block


def _unescape(pair: re.Match[bytes]) -> bytes:
    return b'""' if pair[1] == b'"' else pair[0]


def between_cells(blocks: Iterable[bytes], separator: str) -> Iterator[bytes]:
    """The same lines, with a quoted cell that would span two blocks moved into the second."""
    carried = b""
    for text in blocks:
        block = carried + text
        cut = _end_of_whole_rows(block, separator)
        carried = block[cut:]
        if cut:
            yield block[:cut]
    if carried:
        yield carried


def _end_of_whole_rows(block: bytes, separator: str) -> int:
    """Where a row that runs on starts; the block's end if there is none, or it is too long."""
    start = 0
    if _has_backslash_quote(block):
        patterns = _patterns(separator)
        start = next(patterns.standard.finditer(block)).end()
        if len(block) - start < _LONGEST_CARRY and patterns.unfinished.fullmatch(block, start):
            return start
    cut, is_open = len(block), _has_odd_quotes(block[start:])
    while is_open and len(block) - cut < _LONGEST_CARRY and cut > start:
        end, cut = cut, block.rfind(b"\n", 0, cut - 1) + 1
        is_open ^= _has_odd_quotes(block[cut:end])
    return len(block) if is_open else cut


def _has_odd_quotes(text: bytes) -> bool:
    plain = text.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in text else text
    return b'"' in plain and plain.count(b'"') % 2 == 1


def _is_one_column(lines: list[str], separator: str) -> bool:
    """Whether what looks like a separator is a decimal comma, or a space within labels."""
    if separator == ",":
        return "," not in lines[0] and all(map(_COMMA_NUMBER.fullmatch, lines[1:]))
    rows = [line.split() for line in lines if line.strip()]
    if separator != " " or '"' in lines[0]:
        return False
    if not any(map(has_number, rows)):
        return len(set(map(len, rows))) > 1 or len(set(rows[0])) < len(rows[0])
    return len(rows[0]) == 1 and any(map(has_number, rows[1:2]))
