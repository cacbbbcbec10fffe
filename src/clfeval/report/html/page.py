"""The page: findings, then sections, through the templates."""

import math
from functools import cache

import jinja2

from clfeval.charts.layout import WIDTH, lay_out
from clfeval.charts.matplotlib_renderer import to_svg
from clfeval.core.escaping import printable
from clfeval.core.version import VERSION
from clfeval.report.blocks import Alert, Block, Cell, Heading, Table
from clfeval.report.document import Document

# A printed page has room for this many columns of intervals, or one more at a pinch.
_MOST_COLUMNS = 4


def to_html(document: Document, title: str | None = None) -> str:
    sections, overview = document.sections(), document.overview
    titles = {section.topic: section.title for section in sections}
    for section in sections:
        titles |= {block.topic: block.text for block in section.blocks if type(block) is Heading}
    return _template().render(
        title="Classifier evaluation" if title is None else title,
        opening=overview.opening(),
        tiles=overview.tiles(),
        findings=document.findings(),
        notes=overview.notes(),
        sections=sections,
        titles=titles,
        version=VERSION,
    )


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("clfeval.report.html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters |= {
        "kind": _kind,
        "as_cell": _as_cell,
        "panels": _in_panels,
        "width_class": _width_class,
        "has_alert": lambda row: any(isinstance(cell, Alert) for cell in row),
        "svg": to_svg,
        "is_wide": lambda chart: lay_out(chart).width > 1.25 * WIDTH,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("report.html")


def _kind(block: Block) -> str:
    """The name of the macro that renders it."""
    return "table" if isinstance(block, Table) else type(block).__name__.lower()


def _as_cell(cell: str | Cell) -> Cell:
    return cell if isinstance(cell, Cell) else Cell(cell)


def _visible(value: object) -> object:
    """A control character in a label could reorder the text around it."""
    return printable(value.replace("\n", " ")) if type(value) is str else value


def _in_panels(table: Table) -> list[Table]:
    """A table too wide for a printed page, as several with the same first column."""
    intervals = (sum(bool(_as_cell(cell).interval) for cell in row) for row in table.rows)
    if max(intervals, default=0) <= _MOST_COLUMNS + 1:
        return [table]
    columns = len(table.header) - 1
    step = math.ceil(columns / math.ceil(columns / _MOST_COLUMNS))
    return [
        Table(
            [table.header[0], *table.header[start : start + step]],
            [[row[0], *row[start : start + step]] for row in table.rows],
        )
        for start in range(1, columns + 1, step)
    ]


def _width_class(table: Table) -> str:
    """`half` fits a column, `wide` the page, and `stacked` only with intervals under values."""
    letters = 0
    for column, title in enumerate(table.header):
        longest = max((len(str(row[column])) for row in table.rows if column < len(row)), default=0)
        # Headings and names may wrap; numbers may not.
        word = max(map(len, title.split()), default=0)
        letters += 3 + max(word, longest if column else min(longest, 18))
    return "half" if letters <= 64 else "wide" if letters <= 105 else "stacked"
