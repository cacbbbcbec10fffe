"""Tables become the sheets of a workbook, with numbers as numbers and text as text."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from clfeval.core.errors import InputError, option
from clfeval.core.progress import advance
from clfeval.core.writing import whole_file
from clfeval.report.blocks import Sheet

# Excel's own limits, less a row for the header.
SHEET_ROWS = 1_048_575
SHEET_COLUMNS = 16_384
LONGEST_TEXT = 32_767
LONGEST_SHEET_NAME = 31
# About five million rows of a tidy table, which take minutes to write and to open.
MOST_CELLS = 50_000_000

_WIDEST = 60
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15},
    "header": {"bold": True, "bg_color": "#E8EEF4", "bottom": 1},
    "prose": {"text_wrap": True, "valign": "top"},
    "text": {},
    "whole": {"num_format": "#,##0"},
    "decimal": {"num_format": "#,##0.0000"},
    "tiny": {"num_format": "0.00E+00"},
}


def write_workbook(path: str | os.PathLike[str], sheets: Sequence[Sheet]) -> None:
    """Whole or not at all. A table too long for one sheet goes on in the next."""
    _check_size(sheets)
    with whole_file(path) as scratch, TemporaryDirectory() as spool:
        settings = {"constant_memory": True, "tmpdir": spool, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(scratch, settings) as book:
                # The same input gives the same bytes.
                book.set_properties({"created": datetime(1980, 1, 1)})
                styles = {name: book.add_format(style) for name, style in _STYLES.items()}
                for sheet in _paged(sheets):
                    _fill(book.add_worksheet(sheet.name), sheet, styles)
        except FileCreateError as error:
            raise error.args[0] from error


def _check_size(sheets: Sequence[Sheet]) -> None:
    remedy = f"Write the result as JSON, or choose less with {option('metrics')} or {option('by')}"
    cells = sum(sheet.table.height * sheet.table.width for sheet in sheets)
    if cells > MOST_CELLS:
        raise InputError(
            f"The workbook would have {cells:,} cells; the limit is {MOST_CELLS:,}. {remedy}"
        )
    for sheet in sheets:
        if sheet.table.width > SHEET_COLUMNS:
            raise InputError(
                f"The table {sheet.name!r} has {sheet.table.width:,} columns, and Excel takes "
                f"{SHEET_COLUMNS:,}. {remedy}"
            )


def _paged(sheets: Sequence[Sheet]) -> Iterator[Sheet]:
    """Parts that fit, under names that Excel accepts: `Metrics`, `Metrics (2)`."""
    taken = {"history"}
    for sheet in sheets:
        stem = re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", sheet.name)
        # Excel counts UTF-16 units. Six are kept for a number.
        stem = stem.encode("utf-16-le")[: 2 * (LONGEST_SHEET_NAME - 6)].decode(
            "utf-16-le", "ignore"
        )
        stem, room = stem.strip() or "Table", SHEET_ROWS - len(sheet.prose) - bool(sheet.prose)
        for start in range(0, max(len(sheet.table), 1), room):
            name, number = stem, 1
            while name.lower() in taken:
                name = f"{stem} ({(number := number + 1)})"
            taken.add(name.lower())
            yield sheet._replace(name=name, table=sheet.table.slice(start, room))


def _fill(page: Any, sheet: Sheet, styles: dict[str, Any]) -> None:
    table, header = sheet.table, sheet.header or sheet.table.columns
    widths = [_width(title, column) for title, column in zip(header, table, strict=True)]
    for k, width in enumerate(widths):
        page.set_column(k, k, width)
    top = len(sheet.prose) + bool(sheet.prose)
    for row, line in enumerate(sheet.prose):
        # Excel does not fit the height of merged cells.
        page.set_row(row, 15 * math.ceil(len(line) / sum(widths) + 0.1) + 3 + 6 * (row == 0))
        if len(widths) > 1:
            page.merge_range(row, 0, row, len(widths) - 1, None)
        _put(page, row, 0, line, styles, "prose" if row else "title")
    for k, title in enumerate(header):
        _put(page, top, k, title, styles, "header")
    for row, values in enumerate(table.iter_rows(), top + 1):
        if row % 10_000 == 0:
            advance(f"Sheet {sheet.name}", row, len(table))
        for k, value in enumerate(values):
            if value is not None:
                _put(page, row, k, value, styles)
    page.set_landscape()
    page.fit_to_pages(1 if len(widths) < 30 else 0, 0)
    if sheet.prose:
        page.hide_gridlines(2)
    elif widths:
        page.freeze_panes(1, 0)
        page.repeat_rows(0)
        page.autofilter(0, 0, len(table), len(widths) - 1)


def _width(title: str, column: pl.Series) -> int:
    longest: Any = 9
    if column.dtype in (pl.String, pl.Object):
        longest = max((len(str(cell or "")) for cell in column.head(2000)), default=0)
    elif column.dtype.is_numeric():
        sizes = column.cast(pl.Float64).abs()
        size: Any = sizes.filter(sizes.is_finite()).max()
        longest = max(longest, len(f"{size or 0:,.4f}"))
    # The filter's button covers the end of a heading.
    return int(min(max(longest + 2, len(title) + 4), _WIDEST))


def _put(
    page: Any, row: int, column: int, value: Any, styles: dict[str, Any], style: str = "text"
) -> None:
    """NaN is an empty cell. Excel has no infinity, so that alone is text."""
    if isinstance(value, bool):
        page.write_boolean(row, column, value)
    elif isinstance(value, int | float | Decimal) and math.isfinite(value):
        size = abs(float(value))
        kind = "whole" if size % 1 == 0 else "tiny" if size < 0.001 else "decimal"
        page.write_number(row, column, value, styles[kind])
    elif value == value:
        _put_text(page, row, column, str(value), styles[style])


def _put_text(page: Any, row: int, column: int, text: str, style: Any) -> None:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"Excel takes {LONGEST_TEXT:,} characters in a cell, and the text that starts "
            f"{text[:40]!r} has more. Shorten it, or write the result as JSON"
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as XML. In pieces, it is escaped.
        page.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        page.write_string(row, column, text, style)
