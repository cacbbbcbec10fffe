"""Confusion matrices and curves, as tables. These are methods of `Evaluation`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from clfeval.analyses.ranking import points as curves
from clfeval.analyses.selection import Selection, class_needed
from clfeval.core.arrays import Array, ratio
from clfeval.core.errors import InputError, check_choice, option
from clfeval.inference.count_statistics import CountStatistics
from clfeval.inference.design import SamplingDesign

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation


def labelled(chosen: Selection, columns: Mapping[str, Any]) -> pl.DataFrame:
    """A table that opens with its model, segment and class."""
    names = (pl.lit(value, pl.String).alias(key) for key, value in chosen.labels.items())
    return pl.DataFrame(dict(columns)).select(*names, pl.all())


def count_reader(chosen: Selection) -> CountStatistics:
    if chosen.model.labels is None:
        raise InputError(
            f"Model {chosen.model.name!r} has no predicted labels. "
            f"Give {option('threshold')} or {option('prediction')}"
        )
    return CountStatistics(SamplingDesign(chosen.backend.table, False), chosen.number)


def confusion_cells(chosen: Selection) -> tuple[Array, list[str]]:
    """The matrix with the truth on its rows, and its classes."""
    schema, reader = chosen.backend.schema, count_reader(chosen)
    if schema.task == "multiclass" and chosen.class_ is None:
        return reader.matrix()[0], schema.classes
    if schema.task == "multilabel" and chosen.class_ is None:
        raise class_needed(schema, "a confusion matrix")
    tp, fp, fn, tn = reader.counts[0, chosen.class_ or 0]
    name = chosen.labels["class"]
    return np.array([[tn, fp], [fn, tp]]), schema.classes if name is None else [f"not {name}", name]


def confusion(
    self: "Evaluation",
    *,
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
    normalize: Literal["true", "pred", "all"] | None = None,
) -> Any:
    """The confusion matrix: a row per true class, a column per predicted one.

    For a multilabel task without `class_`, a row per label with its four counts.
    """
    check_choice("normalize", normalize, (None, "true", "pred", "all"))
    chosen = self.select(model, segment, class_)
    whole = np.float64 if self.schema.weighted else np.int64
    if self.task == "multilabel" and class_ is None and normalize is None:
        cells = (each.astype(whole) for each in count_reader(chosen).counts[0])
        columns = dict(zip(("tp", "fp", "fn", "tn"), cells, strict=True))
        return self.output(pl.DataFrame({"class": self.classes, **columns}))
    matrix, classes = confusion_cells(chosen)
    if normalize is None:
        matrix = matrix.astype(whole)
    else:
        axis = {"true": 1, "pred": 0, "all": None}[normalize]
        matrix = ratio(matrix, matrix.sum(axis=axis, keepdims=True))
    corner = "truth"
    while corner in classes:
        corner += "_"
    table = pl.DataFrame(matrix, schema=classes, orient="row")
    return self.output(table.insert_column(0, pl.Series(corner, classes)))


def confused_pair_table(chosen: Selection, top: int) -> pl.DataFrame:
    """`ev.confused_pairs()` in Polars. It never builds the full matrix."""
    schema, reader = chosen.backend.schema, count_reader(chosen)
    if schema.task != "multiclass":
        raise InputError("Confused pairs need three classes or more. Use ev.confusion()")
    rows, classes = reader.rows, pl.Series(schema.classes)
    wrong = np.flatnonzero(rows.truth != reader.predicted)
    codes = rows.truth[wrong] * np.int64(len(classes)) + reader.predicted[wrong]
    pairs, pair = np.unique(codes, return_inverse=True)
    sizes = np.bincount(pair, None if rows.weight is None else rows.weight[wrong])
    worst = np.argsort(-sizes, kind="stable")[:top]
    truth, predicted = np.divmod(pairs[worst], len(classes))
    return pl.DataFrame(
        {
            "truth": classes.gather(truth),
            "predicted": classes.gather(predicted),
            "rows": sizes[worst].astype(np.float64 if schema.weighted else np.int64),
            "share_of_class": sizes[worst] / reader.counts.positives[0, truth],
        }
    )


def confused_pairs(
    self: "Evaluation", top: int = 10, *, model: str | None = None, segment: Any = None
) -> Any:
    """The commonest errors: which class was taken for which, and how often."""
    return self.output(confused_pair_table(self.select(model, segment), top))


def worst_class_table(ev: "Evaluation", metric: str, top: int, model: str | None) -> pl.DataFrame:
    """`ev.worst_classes()` in Polars."""
    (declared,) = ev.figures.named(metric)
    if not ev.figures.is_per_class(declared):
        raise InputError(
            f"{metric!r} has no value for each class in this task. Try 'f1' or 'roc_auc'"
        )
    own = pl.col("model") == ev.select(model).model.name
    values, sizes = (
        ev.metric_table(name, segments=False).filter(own) for name in (declared, "support")
    )
    table = values.drop("segment").with_columns(support=sizes["value"]).drop_nans("value")
    return table.sort("value", descending=declared.better == "lower", maintain_order=True).head(top)


def worst_classes(
    self: "Evaluation", metric: str = "f1", top: int = 10, *, model: str | None = None
) -> Any:
    """The classes that do worst on a metric, with their support."""
    return self.output(worst_class_table(self, metric, top, model))


def curve(
    self: "Evaluation",
    kind: str = "roc",
    *,
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
) -> Any:
    """Every point of a curve: `roc`, `precision_recall`, `det`, `ks`, `gain` or `lift`.

    Without `model` or `class_`, the table holds every model's or class's curve.
    """
    kind = {"pr": "precision_recall", "cumulative_gain": "gain"}.get(kind, kind)
    check_choice("kind", kind, curves.CURVES)
    tables = [
        labelled(chosen, curves.curve(chosen.ranking("a curve"), kind))
        for chosen in self.select_each(model, segment, class_)
    ]
    return self.output(pl.concat(tables, how="vertical_relaxed"))
