"""An evaluation in every format, as text that a test can search."""

import html
import json
import re

import openpyxl


def workbook(ev, folder):
    """Each sheet's rows, by its name."""
    ev.to_excel(folder / "result.xlsx")
    book = openpyxl.load_workbook(folder / "result.xlsx")
    return {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in book}


def visible(page):
    """A page's words, without its markup, scripts and charts."""
    page = re.sub(r"<(script|style|svg)\b.*?</\1>", " ", page, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", " ", page))


def every_format(ev, folder):
    cells = (cell for rows in workbook(ev, folder).values() for row in rows for cell in row)
    texts = {
        "terminal": repr(ev),
        "notebook": visible(ev._repr_html_()),
        "markdown": ev.to_markdown().replace("\\", ""),
        "html": visible(ev.to_html()),
        "json": json.dumps(json.loads(ev.to_json())),
        "excel": " ".join(str(cell) for cell in cells if cell is not None),
    }
    return {name: " ".join(text.split()) for name, text in texts.items()}


def formats_without(words, texts):
    return [name for name, text in texts.items() if words not in text]
