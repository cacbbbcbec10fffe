"""The workbook: a summary to read, then every table of the JSON result."""

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from clfeval.evaluation.tables import confused_pair_table, confusion_cells
from clfeval.report.findings import findings
from clfeval.report.json_result import as_data, contents
from clfeval.report.sheets import Sheet, write_workbook
from clfeval.report.summary import headline_metrics, how_it_was_taken, what_was_read

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

# With more classes than this, the errors are listed in place of a matrix that is nearly all zeros.
MOST_IN_MATRIX = 200


def to_excel(ev: "Evaluation", path: str | os.PathLike[str]) -> None:
    entries = [entry for key, value in contents(ev).items() for entry in _flattened(key, value)]
    tables = {
        key: Sheet(key.replace("_", " ").replace(".", " ").capitalize(), value)
        for key, value in entries
        if isinstance(value, pl.DataFrame) and len(value)
    }
    settings = {key: value for key, value in entries if not isinstance(value, pl.DataFrame)}
    about = Sheet("About", _mixed({"entry": settings.keys(), "value": settings.values()}))
    first, last = ([tables.pop(key)] if key in tables else [] for key in ("metrics", "models"))
    write_workbook(path, [_summary(ev), *first, *_confusion(ev), *tables.values(), *last, about])


def _mixed(columns: Mapping[str, Any]) -> pl.DataFrame:
    """A table whose cells keep their own types, as where a threshold may be a number or a grade."""
    return pl.DataFrame([pl.Series(k, list(v), dtype=pl.Object) for k, v in columns.items()])


def _flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Tables and single values, under dotted names. A list of records is a table."""
    value = as_data(value)
    if isinstance(value, Mapping):
        for name, each in value.items():
            yield from _flattened(f"{key}.{name}", each)
    elif not isinstance(value, list | tuple):
        yield key, value
    elif value and all(isinstance(each, Mapping) for each in value):
        rows = [dict(cell for k, v in each.items() for cell in _flattened(k, v)) for each in value]
        names = dict.fromkeys(name for row in rows for name in row)
        yield key, _mixed({name: [row.get(name) for row in rows] for name in names})
    else:
        for number, each in enumerate(value, 1):
            yield from _flattened(f"{key}.{number}", each)


def _summary(ev: "Evaluation") -> Sheet:
    rows = [
        (metric.title, model, found.value, found.low, found.high, trivial, found.note)
        for metrics in headline_metrics(ev).values()
        for metric in metrics
        for trivial in [ev.trivial(metric)]
        for model in ev.models
        for found in [ev.get(metric, model=model)]
    ]
    level = f"{100 * ev.settings.intervals.confidence:g}%"
    header = ["Metric", "Model", "Value", f"{level} low", f"{level} high", "Trivial model", "Note"]
    prose = [
        "Classifier evaluation",
        what_was_read(ev),
        how_it_was_taken(ev, brackets=False),
        *("Warning: " * (each.kind == "warning") + each.text for each in findings(ev)),
        *(f"Note: {note}" for note in ev.notes),
    ]
    table = _mixed({name: [row[k] for row in rows] for k, name in enumerate(header)})
    return Sheet("Summary", table, prose=prose)


def _confusion(ev: "Evaluation") -> Iterator[Sheet]:
    """A multilabel task's four counts for each label are among its metrics."""
    labelled = [ev.select(model.name) for model in ev.schema.models if model.labels]
    if ev.task == "multilabel" or not labelled:
        return
    if len(ev.classes) > MOST_IN_MATRIX:
        name, header = "Confused pairs", []
        tables = [confused_pair_table(each, len(ev.classes) ** 2) for each in labelled]
    else:
        name, header = "Confusion", ["model", "truth \\ predicted", *ev.classes]
        tables = [
            pl.DataFrame(confusion_cells(each)[0], orient="row").insert_column(
                0, pl.Series("truth", ev.classes)
            )
            for each in labelled
        ]
    named = (
        table.select(pl.lit(each.model.name).alias("model"), pl.all())
        for each, table in zip(labelled, tables, strict=True)
    )
    yield Sheet(name, pl.concat(named), header)
