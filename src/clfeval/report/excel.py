"""The workbook: a summary to read, then every table of the JSON result."""

import math
import os
from collections.abc import Iterator, Mapping

import polars as pl

from clfeval.report.blocks import Sheet, object_table
from clfeval.report.document import Document
from clfeval.report.sheets import write_workbook

# A rounded score may flag other rows, and Excel keeps only 15 digits of a number.
_SCORES = frozenset(("threshold", "min_score", "max_score"))
_EXCEL_DIGITS = 15


def to_excel(document: Document, path: str | os.PathLike[str]) -> None:
    exact = {key: _with_exact_scores(value) for key, value in document.entries().items()}
    entries = [pair for key, value in exact.items() for pair in _flattened(key, value)]
    tables = {
        key: Sheet(key.replace("_", " ").replace(".", " ").capitalize(), value)
        for key, value in entries
        if isinstance(value, pl.DataFrame) and len(value)
    }
    settings = {key: value for key, value in entries if not isinstance(value, pl.DataFrame)}
    about = Sheet("About", object_table({"entry": settings.keys(), "value": settings.values()}))
    first, last = ([tables.pop(key)] if key in tables else [] for key in ("metrics", "models"))
    sheets = [_summary(document), *first, *document.sheets(), *tables.values(), *last, about]
    write_workbook(path, sheets)


def _summary(document: Document) -> Sheet:
    overview = document.overview
    (headlines,) = overview.sheets()
    findings = (
        f"Warning: {finding.text}" if finding.kind == "warning" else finding.text
        for finding in document.findings()
    )
    notes = (f"Note: {note}" for note in overview.notes())
    opening = overview.opening(brackets=False)
    return headlines._replace(prose=["Classifier evaluation", *opening, *findings, *notes])


def _with_exact_scores(value: object, is_score: bool = False) -> object:
    """The same entry, with each threshold or score that Excel would round as text."""
    if isinstance(value, pl.DataFrame):
        return value.with_columns(
            pl.Series(column.name, [_exact(score) for score in column], dtype=pl.Object)
            for column in value
            if column.name in _SCORES and column.dtype.is_numeric()
        )
    if isinstance(value, Mapping):
        is_choice = "in_sample" in value or "choices" in value
        scores = _SCORES | {"value"} if is_choice else _SCORES
        # A score may itself be a dict by class.
        return {
            key: _with_exact_scores(entry, is_score or key in scores)
            for key, entry in value.items()
        }
    if isinstance(value, list | tuple):
        return [_with_exact_scores(entry, is_score) for entry in value]
    return _exact(value) if is_score else value


def _exact(score: object) -> object:
    if isinstance(score, int | float) and math.isfinite(score):
        return score if float(f"{score:.{_EXCEL_DIGITS}g}") == score else str(score)
    return score


def _flattened(key: str, value: object) -> Iterator[tuple[str, object]]:
    """Tables and single values, under dotted names. A list of records is a table."""
    if isinstance(value, Mapping):
        for name, entry in value.items():
            yield from _flattened(f"{key}.{name}", entry)
    elif not isinstance(value, list | tuple):
        yield key, value
    elif value and all(isinstance(record, Mapping) for record in value):
        rows = [
            dict(cell for k, v in record.items() for cell in _flattened(k, v)) for record in value
        ]
        names = dict.fromkeys(name for row in rows for name in row)
        yield key, object_table({name: [row.get(name) for row in rows] for name in names})
    else:
        for number, record in enumerate(value, 1):
            yield from _flattened(f"{key}.{number}", record)
