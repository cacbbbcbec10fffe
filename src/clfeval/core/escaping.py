"""Escaping users' text for a terminal and for Markdown."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Two numbers in brackets are plain text unless a link's target follows. They are left
# unescaped, since some renderers take `\[` for the start of a formula.
_NUMBER = r"[-+]?\d[\d.,e+-]*"
_INLINE_MARKUP = re.compile(
    rf"(?P<interval>\[{_NUMBER}, {_NUMBER}\](?![(:]))"
    r"|[\\`*_\[\]<>|$~&#@]"
    r"|:(?=//)|(?<=www)\.",  # GitHub makes links of bare addresses.
    re.IGNORECASE,
)
_LIST_MARKER = re.compile(r"\A(\d+(?=[.)](?: |\Z))|(?=[-+=]))")


def printable(text: str) -> str:
    """With control characters spelled out, so that none can drive a terminal."""
    return _CONTROLS.sub(lambda control: repr(control[0])[1:-1], text)


def markdown_cell(text: str) -> str:
    """Markdown that shows this text in a table's cell."""
    return _INLINE_MARKUP.sub(lambda match: match["interval"] or f"\\{match[0]}", printable(text))


def markdown_paragraph(text: str) -> str:
    """Markdown that shows this text as a paragraph, even if it starts like a list or code."""
    return _LIST_MARKER.sub(r"\1\\", markdown_cell(text).lstrip(" "))
