"""The separator of a text file, and its way of quoting."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from clfeval.inputs.files.header import has_number

_SNIFFED_CHARACTERS = 1 << 13
_LONGEST_CARRY = 1 << 18
_ESCAPED = re.compile(rb"\\(.)")


def find_separator(lines: list[str]) -> str:
    """A tab for a file of one column, whose cells may hold any of the others."""
    from clevercsv import Sniffer

    ends = np.cumsum([len(line) for line in lines])
    sample = "".join(lines[: max(5, int(np.searchsorted(ends, _SNIFFED_CHARACTERS)))])
    found = Sniffer().sniff(sample.replace("\0", ""), delimiters=list(",;\t| "))
    if found is None:
        return ","
    if not found.delimiter or _is_one_column(lines, found.delimiter):
        return "\t"
    return found.delimiter


def double_quotes(block: bytes, separator: str) -> bytes:
    r"""Respell the `"a \"b\""` of Spark and R with doubled quotes. Lines keep their numbers.

    Only a cell that is whole under that spelling counts, so `"C:\data\"` stays as it is.
    """
    if b"\\" not in block or b'\\"' not in block:
        return block
    edge = rb"[^%b\r\n]" % separator.encode()
    cell = rb'(?<!%b)"(?:[^"\\]++|\\.)*+"(?!%b)' % (edge, edge)
    return re.sub(cell, lambda found: _ESCAPED.sub(_unescape, found[0]), block, flags=re.DOTALL)


def _unescape(pair: re.Match[bytes]) -> bytes:
    return b'""' if pair[1] == b'"' else pair[0]


def between_cells(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same lines, with a quoted cell that would span two blocks moved into the second."""
    carried = b""
    for text in blocks:
        block = carried + text
        cut, is_open = len(block), _has_odd_quotes(block)
        while is_open and len(block) - cut < _LONGEST_CARRY and cut:
            end, cut = cut, block.rfind(b"\n", 0, cut - 1) + 1
            is_open ^= _has_odd_quotes(block[cut:end])
        cut = len(block) if is_open else cut
        carried = block[cut:]
        if cut:
            yield block[:cut]
    if carried:
        yield carried


def _has_odd_quotes(text: bytes) -> bool:
    plain = text.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in text else text
    return b'"' in plain and plain.count(b'"') % 2 == 1


def _is_one_column(lines: list[str], separator: str) -> bool:
    """Whether what looks like a separator is a decimal comma, or a space within labels."""
    if separator == ",":
        return "," not in lines[0] and all(re.fullmatch(r"[-\d]*,?\d*%?\s*", x) for x in lines[1:])
    rows = [line.split() for line in lines if line.strip()]
    if separator != " " or '"' in lines[0]:
        return False
    if not any(map(has_number, rows)):
        return len(set(map(len, rows))) > 1 or len(set(rows[0])) < len(rows[0])
    return len(rows[0]) == 1 and any(map(has_number, rows[1:2]))
