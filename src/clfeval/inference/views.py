"""Where summaries come from: rows in memory, or an engine that keeps its rows elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, Protocol

import numpy as np

from clfeval.core.arrays import Array, cached
from clfeval.core.blockwise import extremes, fill, totals
from clfeval.core.dataset import Dataset
from clfeval.core.schema import Schema
from clfeval.core.scores import Scores, best_class
from clfeval.inference.design import SamplingDesign, label_table
from clfeval.metrics.declaration import Metric
from clfeval.summaries.mean import Mean, Rows, moments
from clfeval.summaries.ranking import Ranking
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


class Backend(Protocol):
    """With `split`, a summary has an entry for each of `schema.segments`."""

    @property
    def schema(self) -> Schema: ...

    @property
    def rows(self) -> Dataset | None:
        """None if the rows are not at hand."""

    @property
    def table(self) -> Dataset:
        """The rows without their scores; those alike in all else may be pooled into one."""

    def ranking(self, view: View, split: bool = False) -> Ranking: ...

    def mean(self, model: int, metric: Metric, split: bool = False) -> Mean:
        """Of a per-row formula; of shape (1,) without `split`."""

    def segment(self, code: int) -> "Backend":
        """One segment alone."""


class Remote(ABC):
    """What a source whose rows are elsewhere does there, in place of handing them over."""

    @abstractmethod
    def serving(self, model: int, metrics: Sequence[Metric], split: bool) -> Backend:
        """A source for just these metrics, which may share passes over the rows."""

    @abstractmethod
    def row_variances(
        self, models: Sequence[int], metrics: Sequence[Metric], split: bool
    ) -> list[Array]:
        """From each row's influence: the variances of one model, or of one less another."""

    @abstractmethod
    def fetch_rows(self) -> Dataset | None:
        """All the rows, if they are on this machine."""


class Problem(NamedTuple):
    """A view's scores and labels: `repeats` for each row, at `factor` times its weight."""

    scores: Scores
    positive: Array
    repeats: int = 1
    factor: Array | None = None


def two_class_problem(rows: Dataset, view: View, split: bool = False) -> Problem:
    """What a view ranks."""
    scores, truth = rows.scores[view.model], rows.truth
    assert scores is not None
    values, repeats, factor = scores.values, 1, None
    if view.pooling == "micro":
        repeats = values.shape[1]
        positive = truth if truth.ndim == 2 else truth[:, None] == np.arange(repeats)
        values, positive = values.ravel(), positive.ravel()
    elif view.pooling == "top" and values.ndim == 1:
        positive = np.asarray(rows.predicted[view.model] == truth)
    elif view.pooling == "top":
        best = best_class(values, rows.schema.lower)
        values, positive = values[np.arange(len(values)), best], best == truth
    else:
        positive = rows.is_class(view.class_)
        values = values if values.ndim == 1 else np.ascontiguousarray(values[:, view.class_])
    if view.pooling == "balanced":
        factor = 1 / class_weights(rows, split)
    model = rows.schema.models[view.model]
    if view.probabilities and model.converts_scores:
        raw = values
        dtype = np.float64 if model.kind == "logit" else raw.dtype
        values = fill(lambda at: model.probabilities(raw[at]), len(raw), dtype)
        scores = Scores(values, *extremes(values))
    return Problem(scores._replace(values=values), positive, repeats, factor)


def class_weights(rows: Dataset, split: bool, weight: Array | None = None) -> Array:
    """For each row, the total weight of its class in its segment, of `weight` if that is given."""
    classes = len(rows.schema.classes)
    cell, cells = rows.truth, classes
    if split and rows.segment is not None:
        cell, cells = rows.segment * np.int64(classes) + cell, classes * len(rows.schema.segments)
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
        elif rows.schema.lower and scores is not None:
            flip = np.negative if part.score.dtype.kind == "f" else np.invert
            part = part._replace(score=flip(part.score))
        values: Array = metric(part)
        return values.mean(axis=1) if values.ndim == 2 else values

    if every.width == 1:
        return read
    return fill(read, len(rows), np.float64, every.width).__getitem__


class MemoryBackend:
    """Summaries of rows in memory."""

    def __init__(self, rows: Dataset) -> None:
        self.rows, self.schema = rows, rows.schema
        self._sorted: dict[tuple[View, bool], tuple[SortedRows, Ranking]] = {}
        self._units: dict[tuple[bool, bool], SamplingDesign] = {}

    def __reduce__(self) -> tuple[type, tuple[Dataset]]:
        return MemoryBackend, (self.rows,)

    @cached
    def table(self) -> Dataset:
        return label_table(self.rows)

    def design(self, split: bool, of_table: bool = False) -> SamplingDesign:
        """The independent units among the rows, or among the table's."""
        if (split, of_table) not in self._units:
            self._units[split, of_table] = SamplingDesign(
                self.table if of_table else self.rows, split
            )
        return self._units[split, of_table]

    def sort(self, view: View, split: bool, keep_order: bool) -> tuple[SortedRows, Ranking]:
        """A view's sorted rows and their ranking. A binary task's are kept for later calls."""
        if not self.schema.models[view.model].converts_scores:
            view = view._replace(probabilities=False)
        known = self._sorted.get((view, split))
        if known is not None and not (keep_order and known[0].order is None):
            return known
        found = sort_view(self.rows, view, split, keep_order or self.rows.cluster is not None)
        known = found, found.ranking() if known is None else known[1]
        if self.schema.task == "binary" or view.pooling == "top":
            self._sorted[view, split] = known
        return known

    def ranking(self, view: View, split: bool = False) -> Ranking:
        return self.sort(view, split, keep_order=False)[1]

    def mean(self, model: int, metric: Metric, split: bool = False) -> Mean:
        rows = self.rows
        groups = (rows.segment, len(self.schema.segments)) if split else (None, 1)
        return moments(per_row(rows, model, metric), len(rows), rows.weight, rows.squares, *groups)

    def segment(self, code: int) -> "MemoryBackend":
        return MemoryBackend(one_segment(self.rows, code))


def one_segment(rows: Dataset, code: int) -> Dataset:
    """The rows of one segment, as a schema without segments."""
    part = rows.take(np.flatnonzero(rows.segment == code))
    size = len(part) if part.count is None else int(part.count.sum())
    return replace(part, segment=None, schema=replace(rows.schema, by=[], segments=[], rows=size))


def sort_view(rows: Dataset, view: View, split: bool, keep_order: bool) -> SortedRows:
    """Sort what a view ranks."""
    scores, positive, repeats, factor = two_class_problem(rows, view, split)
    weight, squares, group = rows.weight, rows.squares, rows.segment if split else None
    if factor is not None:
        weight, squares = balanced(rows, factor)
    if repeats > 1:
        weight, squares, group = (
            None if each is None else each.repeat(repeats) for each in (weight, squares, group)
        )
    schema = rows.schema
    return SortedRows(
        scores,
        positive,
        weight,
        squares,
        group,
        len(schema.segments),
        lower=schema.lower,
        keep_order=keep_order,
    )
