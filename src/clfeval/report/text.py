"""The short summary for a terminal, a pull request and a notebook. Users' text stays text."""

import html
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from clfeval.core.escaping import markdown_cell, markdown_paragraph
from clfeval.core.escaping import printable as printable
from clfeval.core.forks import polars_would_hang
from clfeval.report.summary import (
    Grid,
    Item,
    headline_metrics,
    how_it_was_taken,
    metric_items,
    summarise,
    what_was_read,
)

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

_LONGEST_NAME = 40
_BOLD, _DIM, _RESET = "\x1b[1m", "\x1b[2m", "\x1b[0m"
_INTERVAL = re.compile(r" \[[-\d][^\]]*\]")


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return len(text) + wide - sum(unicodedata.combining(letter) > 0 for letter in text)


def _fitted(text: str) -> str:
    text, half = printable(text), _LONGEST_NAME // 2
    return text if len(text) <= _LONGEST_NAME + 8 else f"{text[:half]}...{text[-half:]}"


def to_text(ev: "Evaluation", width: int = 100, colour: bool = False) -> str:
    return render(_shown_items(ev), width, colour)


def _shown_items(ev: "Evaluation") -> list[Item]:
    """Printing never fails: a forked worker gets the part of the summary that needs no Polars."""
    if not polars_would_hang():
        return summarise(ev)
    return [
        what_was_read(ev),
        how_it_was_taken(ev),
        *metric_items(ev, headline_metrics(ev)),
        *(f"Note: {note}" for note in ev.notes),
        "Note: For the full summary in a worker, start it with 'spawn' or 'forkserver'.",
    ]


def render(items: Sequence[Item], width: int = 100, colour: bool = False) -> str:
    """Plain lines. Neighbouring tables of the same columns line up."""
    lines: list[str] = []
    run: list[Grid] = []
    for item in [*items, ""]:
        if run and not (isinstance(item, Grid) and _continues(run[0], item)):
            lines += [
                "",
                *_tables(run, width, colour),
                *[""] * (item != "" and isinstance(item, str)),
            ]
            run = []
        if isinstance(item, Grid):
            run.append(item)
        else:
            lines += textwrap.wrap(
                printable(item), width, break_on_hyphens=False, break_long_words=False
            )
    return "\n".join(lines).lstrip("\n")


def _continues(first: Grid, grid: Grid) -> bool:
    side_by_side = any(" | " in cell for cell in (*grid.header, *first.header))
    return side_by_side or grid.header[1:] == first.header[1:]


def _tables(grids: Sequence[Grid], width: int, colour: bool) -> Iterator[str]:
    """One table with a heading for each grid, cut into panels if it is too wide."""
    columns = max(len(grid.header) for grid in grids)
    table: list[tuple[bool, list[str]]] = []
    for grid in grids:
        repeats = bool(table) and grid.header[1:] == grids[0].header[1:]
        table.append((True, grid.header[: 1 if repeats else None]))
        table += [(False, ["  " + row[0], *row[1:]]) for row in grid.rows]
    table = [(head, [*map(_fitted, row), *[""] * (columns - len(row))]) for head, row in table]
    widths = [max(_width(row[k]) for _, row in table) + 2 for k in range(columns)]
    panels: list[list[int]] = [[0]]
    for k in range(1, columns):
        if len(panels[-1]) > 1 and sum(widths[j] for j in (*panels[-1], k)) - 2 > width:
            panels.append([0])
        panels[-1].append(k)
    for number, panel in enumerate(panels):
        yield from [""] * (number > 0)
        for head, row in table:
            line = "".join(row[k] + " " * (widths[k] - _width(row[k])) for k in panel).rstrip()
            if colour:
                line = (
                    _BOLD + line + _RESET if head else _INTERVAL.sub(rf"{_DIM}\g<0>{_RESET}", line)
                )
            yield line


def to_markdown(ev: "Evaluation") -> str:
    def block(item: Item) -> str:
        if isinstance(item, str):
            return markdown_paragraph(item)
        header, *rows = (list(map(markdown_cell, row)) for row in (item.header, *item.rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))

    return "\n\n".join(map(block, summarise(ev))) + "\n"


def to_notebook(ev: "Evaluation") -> str:
    def escaped(text: str) -> str:
        # Notebooks typeset whatever lies between two dollar signs in one text node.
        return html.escape(printable(text)).replace("$", "<span>$</span>")

    def row(cells: Sequence[str], tag: str) -> str:
        style = "text-align:left;white-space:nowrap;padding:1px 12px 1px 4px"
        return (
            "<tr>"
            + "".join(f'<{tag} style="{style}">{escaped(c)}</{tag}>' for c in cells)
            + "</tr>"
        )

    def block(item: Item) -> str:
        if isinstance(item, str):
            return f'<p style="margin:4px 0;flex-basis:100%">{escaped(item)}</p>'
        body = "".join(row(cells, "td") for cells in item.rows)
        head = row(item.header, "th")
        return f'<table style="margin:4px 0"><thead>{head}</thead><tbody>{body}</tbody></table>'

    layout = "display:flex;flex-wrap:wrap;gap:0 24px;align-items:flex-start"
    return f'<div style="{layout}">{"".join(map(block, _shown_items(ev)))}</div>'
