"""Markdown is checked by what an independent parser makes of it."""

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from clfeval.core.escaping import markdown_cell, markdown_paragraph

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|$~&#@!:;.,-+=1a ", "[0, 5]", "1. ", "    ", "&amp;", "http://", "www."]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join).filter(str.strip)


def parsed(markdown):
    """The kinds of block, and the kind and text of each piece within them."""
    tokens = PARSER.parse(markdown)
    pieces = [(piece.type, piece.content) for token in tokens for piece in token.children or ()]
    return [token.tag for token in tokens if token.nesting == 1], pieces


@settings(max_examples=500, derandomize=True)
@given(TEXTS)
@example("[0, 5](a)")
@example("[0, 5]: a")
@example("1) a")
@example("---")
def test_any_text_stays_text(text):
    assert parsed(markdown_paragraph(text)) == (["p"], [("text", text.strip())])
    table = f"| {markdown_cell(text)} |\n| --- |"
    assert parsed(table) == (["table", "thead", "tr", "th"], [("text", text.strip())])
