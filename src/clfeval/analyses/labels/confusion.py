"""Confusion matrices and the commonest errors, as tables."""

from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from clfeval.analyses.context import Context
from clfeval.analyses.selection import Selection, class_needed
from clfeval.analyses.tables import row_counts
from clfeval.core.arrays import Array, ratio
from clfeval.core.errors import InputError, check_choice, check_number, option
from clfeval.core.formatting import format_amount
from clfeval.inference.count_statistics import CountStatistics
from clfeval.report.blocks import Matrices

Normalize: TypeAlias = Literal["true", "pred", "all"] | None


def count_statistics(chosen: Selection) -> CountStatistics:
    if not chosen.model.has_labels:
        raise InputError(
            f"Model {chosen.model.name!r} has no predicted labels. "
            f"Give {option('threshold')} or {option('prediction')}"
        )
    return CountStatistics(chosen.backend.table_design(), chosen.number)


def confusion_cells(chosen: Selection) -> tuple[Array, list[str]]:
    """The matrix with the truth on its rows, and its classes."""
    schema, statistics = chosen.backend.schema, count_statistics(chosen)
    if schema.task == "multiclass" and chosen.class_ is None:
        return statistics.matrix()[0], schema.classes
    if schema.task == "multilabel" and chosen.class_ is None:
        raise class_needed(schema, "a confusion matrix")
    tp, fp, fn, tn = statistics.counts[0, chosen.class_ or 0]
    name = chosen.labels["class"]
    return np.array([[tn, fp], [fn, tp]]), schema.classes if name is None else [f"not {name}", name]


def confusion_table(chosen: Selection, normalize: Normalize) -> pl.DataFrame:
    check_choice("normalize", normalize, (None, "true", "pred", "all"))
    schema = chosen.backend.schema
    if schema.task == "multilabel" and chosen.class_ is None and normalize is None:
        cells = (row_counts(cell, schema) for cell in count_statistics(chosen).counts[0])
        columns = dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True))
        return pl.DataFrame({"class": schema.classes, **columns})
    matrix, classes = confusion_cells(chosen)
    if normalize is None:
        matrix = row_counts(matrix.astype(np.float64), schema)
    else:
        axis = {"true": 1, "pred": 0, "all": None}[normalize]
        matrix = ratio(matrix, matrix.sum(axis=axis, keepdims=True))
    corner = "truth"
    while corner in classes:
        corner += "_"
    table = pl.DataFrame(matrix, schema=classes, orient="row")
    return table.insert_column(0, pl.Series(corner, classes))


def confused_pair_table(chosen: Selection, top: int) -> pl.DataFrame:
    """The commonest errors. It never builds the full matrix."""
    check_number("top", top, 1, whole=True)
    schema, statistics = chosen.backend.schema, count_statistics(chosen)
    if schema.task != "multiclass":
        raise InputError("Confused pairs need three classes or more. Use ev.confusion()")
    rows, classes = statistics.rows, pl.Series(schema.classes)
    wrong = np.flatnonzero(rows.truth != statistics.predicted)
    codes = rows.truth[wrong] * np.int64(len(classes)) + statistics.predicted[wrong]
    pairs, pair = np.unique(codes, return_inverse=True)
    sizes = np.bincount(pair, None if rows.weight is None else rows.weight[wrong])
    worst = np.argsort(-sizes, kind="stable")[:top]
    truth, predicted = np.divmod(pairs[worst], len(classes))
    return pl.DataFrame(
        {
            "truth": classes.gather(truth),
            "predicted": classes.gather(predicted),
            "rows": row_counts(sizes[worst].astype(np.float64), schema),
            "share_of_class": sizes[worst] / statistics.counts.positives[0, truth],
        }
    )


def model_matrix(context: Context, model: int) -> Array:
    """The confusion matrix of all rows. A stored result has that of a binary task."""
    if (stored := context.stored.get("matrices", {}).get(context.names[model])) is not None:
        return np.array(stored)
    return confusion_cells(context.select(context.names[model]))[0]


def commonest_errors(context: Context, model: int, top: int) -> list[tuple[str, str, float, float]]:
    """Each one's true class, predicted class, rows and share of the true class."""
    if (stored := context.stored.get("errors", {}).get(context.names[model])) is not None:
        return list(stored[:top])
    return confused_pair_table(context.select(context.names[model]), top).rows()


def two_by_two_tables(context: Context) -> Matrices:
    """The models' tables side by side, positives first."""
    negative, positive = context.schema.classes
    rows = [["Predicted as"], [f"Truly {positive}"], [f"Truly {negative}"]]
    for number, model in enumerate(context.schema.models):
        column = ["n/a"] * 3
        if model.has_labels:
            matrix = model_matrix(context, number)[::-1, ::-1]
            pairs = [
                [positive[:10], negative[:10]],
                *([*map(format_amount, row)] for row in matrix),
            ]
            left, right = (max(len(pair[side]) for pair in pairs) for side in (0, 1))
            column = [f"{first:>{left}} | {second:>{right}}" for first, second in pairs]
        for line, text in zip(rows, column, strict=True):
            line.append(text)
    if len(context.names) == 1:
        return Matrices(rows[0], rows[1:])
    return Matrices(["Confusion matrix", *context.names], rows)
