"""The separator of a text file."""

import re

import numpy as np

from clfeval.inputs.files.header import has_number

_SNIFFED_CHARACTERS = 1 << 13


def find_dialect(lines: list[str]) -> tuple[str, str]:
    """The separator and the escape character."""
    from clevercsv import Sniffer

    ends = np.cumsum([len(line) for line in lines])
    sample = "".join(lines[: max(5, int(np.searchsorted(ends, _SNIFFED_CHARACTERS)))])
    found = Sniffer().sniff(sample.replace("\0", ""), delimiters=list(",;\t| "))
    if found is None:
        return ",", ""
    if not found.delimiter or _is_one_column(lines, found.delimiter):
        return "\t", ""
    escapes_quotes = found.escapechar == "\\" and '\\"' in sample
    return found.delimiter, "\\" if escapes_quotes else ""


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
