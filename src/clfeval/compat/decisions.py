"""True labels beside predicted ones, in the forms that the label metrics count."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import (
    Y_PRED,
    Y_TRUE,
    Target,
    positions,
    read_label_list,
    same_length,
    weights_for,
)
from clfeval.compat.targets import Indicators, check_same_shape, read_target
from clfeval.core.arrays import Array, dot
from clfeval.core.blockwise import fill, totals
from clfeval.core.errors import InputError, listing
from clfeval.core.threads import block_map, rows_per_block
from clfeval.io.labels import GAP, Labels, shared_classes
from clfeval.io.origin import Origin
from clfeval.summaries.counts import (
    ClassCounts,
    Counts,
    confusion,
    count_classes,
    count_labels,
    count_rows,
)
from clfeval.summaries.sparse_counts import count_sparse_labels, count_sparse_rows


@dataclass
class Tables:
    """Confusion matrices in place of rows, with one for each threshold on the leading axis."""

    cells: Array
    classes: Array
    true_classes: Array
    weighted: bool

    def matrix(self) -> Array:
        return self.cells if self.weighted else self.cells.astype(np.int64)

    def counts(self) -> ClassCounts:
        return ClassCounts.from_matrix(self.cells)

    def among(self, wanted: Array) -> "Tables":
        at = positions(wanted, self.classes)
        cells = self.cells[..., at[:, None], at] * np.outer(at != GAP, at != GAP)
        return Tables(cells, wanted, self.true_classes, self.weighted)

    def distances(self) -> Array:
        values = self.classes.astype(np.float64)
        return np.asarray(dot(self.cells, np.abs(values[:, None] - values)))


@dataclass
class Pairs:
    """A true and a predicted class for each row, as codes."""

    truth: Array
    predicted: Array
    classes: Array
    true_classes: Array
    weight: Array | None

    @property
    def weighted(self) -> bool:
        return self.weight is not None

    def matrix(self) -> Array:
        return confusion(self.truth, self.predicted, len(self.classes), self.weight)

    def counts(self) -> ClassCounts:
        return count_classes(self.truth, self.predicted, len(self.classes), self.weight)

    def among(self, wanted: Array) -> "Pairs":
        """Keep these classes in this order, and drop the rows that involve any other."""
        truth, predicted = (
            Labels(codes, self.classes).recode(wanted) for codes in (self.truth, self.predicted)
        )
        weight = self.weight
        if not set(wanted.tolist()).issuperset(self.classes.tolist()):
            kept = np.flatnonzero((truth != GAP) & (predicted != GAP))
            truth, predicted = truth[kept], predicted[kept]
            weight = None if weight is None else weight[kept]
        return Pairs(truth, predicted, wanted, self.true_classes, weight)

    def distances(self) -> Array:
        """For each true class, the summed distance from it to the predictions."""
        values, rows = self.classes.astype(np.float64), len(self.truth)

        def distance(at: slice) -> Array:
            apart: Array = np.abs(values.take(self.truth[at]) - values.take(self.predicted[at]))
            return apart if self.weight is None else apart * self.weight[at]

        return totals(self.truth, rows, len(values), fill(distance, rows, np.float64))


@dataclass
class Sets:
    """A true and a predicted set of labels for each row: both dense, or both sparse."""

    truth: Indicators
    predicted: Indicators
    weight: Array | None

    @property
    def classes(self) -> Array:
        return np.arange(self.truth.shape[1])

    @property
    def weighted(self) -> bool:
        return self.weight is not None

    def counts(self) -> ClassCounts:
        count = count_labels if isinstance(self.truth, np.ndarray) else count_sparse_labels
        return count(self.truth, self.predicted, self.weight)

    def row_counts(self, wanted: Array | None = None) -> Counts:
        """Each row's unweighted table, over all the labels or the wanted ones."""
        truth, predicted = self.truth, self.predicted
        if wanted is not None:
            truth, predicted = truth[:, wanted], predicted[:, wanted]
        if not isinstance(truth, np.ndarray):
            return count_sparse_rows(truth, predicted)
        cells = np.empty((4, len(truth)))

        def count(at: slice) -> None:
            for out, cell in zip(cells, count_rows(truth[at], predicted[at]), strict=True):
                out[at] = cell

        block_map(count, len(truth), 2 * rows_per_block(truth.shape[1]))
        return Counts(*cells)


Decisions = Tables | Pairs | Sets


def _read_sets(truth: Indicators, predicted: Indicators, sample_weight: ArrayLike | None) -> Sets:
    check_same_shape(truth, predicted, Y_PRED)
    if isinstance(truth, np.ndarray) != isinstance(predicted, np.ndarray):
        sparse = type(predicted if isinstance(truth, np.ndarray) else truth)
        truth, predicted = sparse(truth), sparse(predicted)
    return Sets(truth, predicted, weights_for(truth.shape[0], sample_weight))


def read_decisions(
    y_true: Target,
    y_pred: Target,
    sample_weight: ArrayLike | None,
    origins: tuple[Origin, Origin] = (Y_TRUE, Y_PRED),
) -> Pairs | Sets:
    first, second = origins
    truth, predicted = read_target(y_true, first), read_target(y_pred, second)
    if isinstance(truth, Labels) != isinstance(predicted, Labels):
        one, several = origins if isinstance(truth, Labels) else origins[::-1]
        raise InputError(
            f"{one.name} has one label per row but {several.name} has a column per label. "
            "Give both in the same form"
        )
    if not isinstance(truth, Labels):
        return _read_sets(truth, predicted, sample_weight)
    same_length(len(truth.codes), second, len(predicted.codes), first)
    weight = weights_for(len(truth.codes), sample_weight, first)
    classes, others = truth.classes, predicted.classes
    if classes.dtype == others.dtype and classes.tobytes() == others.tobytes():
        return Pairs(truth.codes, predicted.codes, classes, classes, weight)
    classes = shared_classes({first.name: truth, second.name: predicted})
    return Pairs(truth.recode(classes), predicted.recode(classes), classes, truth.classes, weight)


def single_label(decisions: Decisions, what: str) -> Tables | Pairs:
    """Refuse multilabel input."""
    if isinstance(decisions, Sets):
        raise InputError(f"{what} needs one label per row, not a column per label. Give that")
    return decisions


def wanted_labels(decisions: Decisions, labels: ArrayLike | None) -> Array | None:
    """The `labels` argument in its own order. With a column per label, they are positions."""
    if labels is None:
        return None
    listed = read_label_list(labels, decisions.classes)
    wanted: Array = listed.classes[listed.codes]
    if not isinstance(decisions, Sets):
        return wanted
    at = positions(wanted, decisions.classes)
    if (at == GAP).any():
        raise InputError(
            f"labels holds {listing(wanted[at == GAP])}. With a column per label, give positions "
            f"from 0 to {len(decisions.classes) - 1:,}"
        )
    return at.astype(np.intp)


def counts_of(decisions: Decisions, wanted: Array | None) -> ClassCounts:
    """Each wanted class against the rest; all of them by default."""
    counts = decisions.counts()
    return counts if wanted is None else pick(counts, positions(wanted, decisions.classes))


def pick(counts: ClassCounts, at: Array) -> ClassCounts:
    """The classes at these positions. `GAP` stands for a class that is not in the data."""
    picked, absent = counts[..., at], at == GAP
    if not np.count_nonzero(absent):
        return picked
    empty = (0, 0, 0, picked.total)
    return ClassCounts(*(np.where(absent, *pair) for pair in zip(empty, picked, strict=True)))
