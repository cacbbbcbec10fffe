"""A sheet of an Excel workbook."""

from collections.abc import Iterator
from pathlib import Path

import fastexcel
import polars as pl

from clfeval.core.errors import InputError, listing, option, suggestion
from clfeval.io.files.foreign import refuse_orange
from clfeval.io.files.header import SAMPLE_ROWS, find_header, refuse_totals
from clfeval.io.files.table import Chunk, Table, Types
from clfeval.io.frame import folded


class SheetTable(Table):
    def __init__(self, book: fastexcel.ExcelReader, sheet: str, name: str) -> None:
        self.book, self.sheet, self.name = book, sheet, name
        loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
        self.visible = loaded.visible == "visible"
        self.texts = loaded.to_polars()
        header = find_header(self.texts.head(SAMPLE_ROWS).fill_null("").rows())
        self.names = header.names
        self.header_place = f" in row {header.body}"
        self.rows = pl.Series(dtype=pl.UInt32)
        if self.names:
            filled = pl.any_horizontal(pl.all().str.strip_chars() != "")
            self.rows = self.texts.select(filled).to_series().arg_true()
            self.rows = self.rows.filter(self.rows >= header.body)
        if len(self.names) == 1 and len(self.rows):
            # With one column, an empty row is an empty cell.
            self.rows = pl.int_range(header.body, self.rows[-1] + 1, eager=True)

    def chunks(self, types: Types) -> Iterator[Chunk]:
        if self.rows.is_empty():
            return
        refuse_orange(self.texts.head(4).fill_null("").rows(), self.name)
        *others, last = self.texts[self.rows.tail(SAMPLE_ROWS)].fill_null("").rows()
        refuse_totals(last, others, f"row {self.rows[-1] + 1:,} of {self.name}")
        numbers = self._numbers()
        cells = [_exact(self.texts[self.rows, index], numbers[self.rows, index]) for index in types]
        yield Chunk(dict(zip(types, cells, strict=True)), self.rows.to_numpy() + 1)

    def _numbers(self) -> pl.DataFrame:
        sheet = self.book.load_sheet(self.sheet, header_row=None, skip_rows=0, dtypes="float")
        return sheet.to_polars()

    def whole(self) -> pl.DataFrame:
        texts = super().whole()
        below = self.book.load_sheet(
            self.sheet, header_row=None, skip_rows=self.rows[0], schema_sample_rows=None
        )
        typed = below.to_polars()[self.rows - self.rows[0]]
        return pl.DataFrame(_typed_if_lossless(*pair) for pair in zip(texts, typed, strict=True))


def _typed_if_lossless(text: pl.Series, typed: pl.Series) -> pl.Series:
    if typed.dtype == pl.String or typed.null_count() > text.null_count():
        return text
    return typed.alias(text.name)


def _exact(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """Cells as text. fastexcel's own text has only nine decimals, and a time on every date."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    texts = numbers.cast(pl.String).zip_with(rounded, texts)
    return texts.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")


def open_sheet(path: Path, name: str, sheet: str | None) -> SheetTable:
    """The sheet of that name, or else the workbook's main table."""
    try:
        book = fastexcel.read_excel(path.read_bytes())
        sheets = book.sheet_names
        if sheet is not None:
            sheets = [title for title in sheets if folded(title) == folded(sheet)]
            if not sheets:
                raise InputError(
                    f"No sheet {sheet!r} in {name}. {suggestion(sheet, book.sheet_names)}"
                )
        if len(book.sheet_names) == 1:
            return SheetTable(book, sheets[0], name)
        tables = [SheetTable(book, title, f"{name} (sheet {title!r})") for title in sheets]
    except fastexcel.FastExcelError as error:
        raise InputError(
            f"Cannot read {name} as a workbook: {str(error).splitlines()[0]}. "
            "Save it again as .xlsx, without a password; if it is a zip archive, unpack it"
        ) from error
    tables = [table for table in tables if table.visible] or tables
    main = max(tables, key=lambda table: len(table.rows) * len(table.names))
    names = set(main.names) - {""}
    alike = [
        table.sheet for table in tables if len(table.rows) and len(names & set(table.names)) > 1
    ]
    if len(alike) > 1:
        raise InputError(
            f"{name} has similar tables on the sheets {listing(alike)}. "
            f"Say which to read: {option('sheet', alike[0])}"
        )
    return main
