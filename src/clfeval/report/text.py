"""The short summary for a terminal, a pull request and a notebook. Users' text stays text."""

import html
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from clfeval.core.escaping import markdown_cell, markdown_paragraph, printable
from clfeval.report.blocks import Cell, Item, Matrices, Row, Table

_LONGEST_NAME = 40
_BOLD, _DIM, _RESET = "\x1b[1m", "\x1b[2m", "\x1b[0m"


def to_text(items: Sequence[Item], width: int = 100, colour: bool = False) -> str:
    """Plain lines. Neighbouring tables of the same columns line up."""
    lines: list[str] = []
    run: list[Table] = []
    for item in [*items, ""]:
        if run and not (isinstance(item, Table) and _continues(run[0], item)):
            lines += ["", *_lined_up(run, width, colour)]
            if item and isinstance(item, str):
                lines.append("")
            run = []
        if isinstance(item, Table):
            run.append(item)
        else:
            text = printable(item)
            lines += textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)
    return "\n".join(lines).lstrip("\n")


def _continues(first: Table, table: Table) -> bool:
    has_matrices = isinstance(first, Matrices) or isinstance(table, Matrices)
    return has_matrices or list(table.header[1:]) == list(first.header[1:])


def _lined_up(tables: Sequence[Table], width: int, colour: bool) -> Iterator[str]:
    """One table with a heading for each, cut into panels if it is too wide."""
    columns = max(len(table.header) for table in tables)
    lines: list[tuple[bool, list[Cell]]] = []

    def add(row: Row, is_heading: bool) -> None:
        lines.append((is_heading, [*map(_fitted, row), *[Cell("")] * (columns - len(row))]))

    for table in tables:
        repeats = bool(lines) and list(table.header[1:]) == list(tables[0].header[1:])
        add(table.header[:1] if repeats else table.header, True)
        for name, *cells in table.rows:
            add([f"  {name}", *cells], False)
    widths = [max(_width(row[k]) for _, row in lines) + 2 for k in range(columns)]
    panels: list[list[int]] = [[0]]
    for column in range(1, columns):
        if len(panels[-1]) > 1 and sum(widths[k] for k in (*panels[-1], column)) - 2 > width:
            panels.append([0])
        panels[-1].append(column)
    for number, panel in enumerate(panels):
        if number:
            yield ""
        for is_heading, row in lines:
            line = "".join(_padded(row[k], widths[k], colour) for k in panel).rstrip()
            yield _BOLD + line + _RESET if colour and is_heading else line


def _fitted(cell: str | Cell) -> Cell:
    if isinstance(cell, Cell):
        return cell._replace(value=printable(cell.value))
    text, half = printable(cell), _LONGEST_NAME // 2
    return Cell(text if len(text) <= _LONGEST_NAME + 8 else f"{text[:half]}...{text[-half:]}")


def _width(cell: Cell) -> int:
    text = str(cell)
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(unicodedata.combining(letter) > 0 for letter in text)


def _padded(cell: Cell, width: int, colour: bool) -> str:
    text = f"{cell.value}{_DIM} {cell.interval}{_RESET}" if colour and cell.interval else str(cell)
    return text + " " * (width - _width(cell))


def to_markdown(items: Sequence[Item]) -> str:
    def block(item: Item) -> str:
        if isinstance(item, str):
            return markdown_paragraph(item)
        header, *rows = ([markdown_cell(str(c)) for c in row] for row in (item.header, *item.rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))

    return "\n\n".join(map(block, items)) + "\n"


def to_notebook(items: Sequence[Item]) -> str:
    def escaped(text: str) -> str:
        # Notebooks typeset whatever lies between two dollar signs in one text node.
        return html.escape(printable(text)).replace("$", "<span>$</span>")

    def row(cells: Row, tag: str) -> str:
        style = "text-align:left;white-space:nowrap;padding:1px 12px 1px 4px"
        return (
            "<tr>"
            + "".join(f'<{tag} style="{style}">{escaped(str(c))}</{tag}>' for c in cells)
            + "</tr>"
        )

    def block(item: Item) -> str:
        if isinstance(item, str):
            return f'<p style="margin:4px 0;flex-basis:100%">{escaped(item)}</p>'
        body = "".join(row(cells, "td") for cells in item.rows)
        head = row(item.header, "th")
        return f'<table style="margin:4px 0"><thead>{head}</thead><tbody>{body}</tbody></table>'

    layout = "display:flex;flex-wrap:wrap;gap:0 24px;align-items:flex-start"
    return f'<div style="{layout}">{"".join(map(block, items))}</div>'
