"""The two-class problems within a task, and the rows that each of them ranks."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import extremes, fill, totals
from clfeval.core.dataset import Dataset
from clfeval.core.schema import ALL_ROWS, Grouping, Schema
from clfeval.core.scores import Scores, best_class
from clfeval.metrics.declaration import Metric
from clfeval.summaries.mean import Rows
from clfeval.summaries.sorted_rows import SortedRows


class View(NamedTuple):
    """One two-class ranking within a task.

    `class_` is a class against the rest; None in a binary task, or with a `pooling`:
      micro     every class's score of every row
      top       the best class's score, against whether that class is right
      balanced  `class_` against the rest, with every class weighted alike
    `probabilities` puts logits through the sigmoid first.
    """

    model: int
    class_: int | None = None
    pooling: Literal["micro", "top", "balanced"] | None = None
    probabilities: bool = False

    def simplest(self, schema: Schema) -> "View":
        """The same view without `probabilities`, where the scores are those already."""
        return (
            self
            if schema.models[self.model].converts_scores
            else self._replace(probabilities=False)
        )


def view_for(schema: Schema, model: int, metric: Metric) -> tuple[View, bool]:
    """The view that a ranking metric needs, and whether it needs it for each class."""
    view = View(model, probabilities=metric.probabilities and schema.models[model].converts_scores)
    if schema.task == "binary":
        return view, False
    if metric.average == "micro":
        return view._replace(pooling="micro"), False
    if "balanced" in metric.traits:
        return view._replace(pooling="balanced"), True
    if metric.whole_task and schema.task == "multiclass" and metric.average is None:
        return view._replace(pooling="top"), False
    return view, True


class Problem(NamedTuple):
    """A view's scores and labels: `repeats` for each row, at `factor` times its weight."""

    scores: Scores
    positive: Array
    repeats: int = 1
    factor: Array | None = None


def two_class_problem(rows: Dataset, view: View, grouping: Grouping = ALL_ROWS) -> Problem:
    """What a view ranks."""
    model, scores, truth = rows.schema.models[view.model], rows.scores[view.model], rows.truth
    assert scores is not None
    values, repeats, factor = scores.values, 1, None
    if view.pooling == "micro":
        repeats = values.shape[1]
        positive = truth if truth.ndim == 2 else truth[:, None] == np.arange(repeats)
        values, positive = values.ravel(), positive.ravel()
    elif view.pooling == "top" and values.ndim == 1:
        positive = np.asarray(rows.predicted[view.model] == truth)
    elif view.pooling == "top":
        best = best_class(values, model.lower)
        values, positive = values[np.arange(len(values)), best], best == truth
    else:
        positive = rows.is_class(view.class_)
        values = values if values.ndim == 1 else np.ascontiguousarray(values[:, view.class_])
    if view.pooling == "balanced":
        factor = 1 / class_weights(rows, grouping)
    if view.probabilities and model.converts_scores:
        raw = values
        dtype = np.float64 if model.kind == "logit" else raw.dtype
        values = fill(lambda at: model.probabilities(raw[at]), len(raw), dtype)
        scores = Scores(values, *extremes(values))
    return Problem(scores._replace(values=values), positive, repeats, factor)


def class_weights(rows: Dataset, grouping: Grouping, weight: Array | None = None) -> Array:
    """For each row, the total weight of its class in its segment, of `weight` if that is given."""
    classes = len(rows.schema.classes)
    cell, cells = rows.truth, classes
    if (segment := rows.codes(grouping)) is not None:
        cell, cells = segment * np.int64(classes) + cell, classes * grouping.size
    return totals(cell, len(cell), cells, rows.weight if weight is None else weight)[..., cell]


def balanced(rows: Dataset, factor: Array) -> tuple[Array, Array]:
    """The rows' weights and squared weights, once each weight is multiplied by its factor."""
    plain = 1.0 if rows.weight is None else rows.weight
    return plain * factor, (plain if rows.squares is None else rows.squares) * factor**2


def per_row(rows: Dataset, model: int, metric: Metric) -> Callable[[slice], Array]:
    """A per-row formula's values, a block of rows at a time."""
    scores, taken = rows.scores[model], rows.schema.models[model]
    every = Rows(rows.truth, scores and scores.values, rows.predicted[model])

    def read(at: slice) -> Array:
        part = every.part(at)
        if metric.probabilities and taken.kind is not None:
            part = part._replace(score=taken.probabilities(part.score))
        elif taken.lower and scores is not None:
            flip = np.negative if part.score.dtype.kind == "f" else np.invert
            part = part._replace(score=flip(part.score))
        values: Array = metric(part)
        return values.mean(axis=1) if values.ndim == 2 else values

    if every.width == 1:
        return read
    return fill(read, len(rows), np.float64, every.width).__getitem__


def sort_view(rows: Dataset, view: View, grouping: Grouping, keep_order: bool) -> SortedRows:
    """Sort what a view ranks."""
    scores, positive, repeats, factor = two_class_problem(rows, view, grouping)
    weight, squares, group = rows.weight, rows.squares, rows.codes(grouping)
    if factor is not None:
        weight, squares = balanced(rows, factor)
    if repeats > 1:
        weight, squares, group = (
            None if column is None else column.repeat(repeats)
            for column in (weight, squares, group)
        )
    return SortedRows(
        scores,
        positive,
        weight,
        squares,
        group,
        grouping.size,
        lower=rows.schema.models[view.model].lower,
        keep_order=keep_order,
    )
