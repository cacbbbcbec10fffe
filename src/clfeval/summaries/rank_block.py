"""A block of a ranking: a run of consecutive distinct scores, and its offset in the ranking."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array, Floats, cached, dot
from clfeval.summaries.counts import Counts


class Cells:
    """Positive and negative weight at each distinct score, best score first.

    Scores run along the last axis. Earlier axes hold segments, padded with empty cells, or
    resamples. `pos_squares` and `neg_squares` sum squared weights, for variances.
    """

    # Whether the weights are known to be whole numbers.
    whole = False

    def __init__(
        self,
        scores: Array | Callable[[], Array],
        pos: Array,
        neg: Array,
        pos_squares: Array | None = None,
        neg_squares: Array | None = None,
    ) -> None:
        self._scores, self.pos, self.neg = scores, pos, neg
        self.pos_squares = pos if pos_squares is None else pos_squares
        self.neg_squares = neg if neg_squares is None else neg_squares

    @cached
    def scores(self) -> Array:
        """The scores in their original type. Decoded on demand: most metrics need only order."""
        return self._scores() if callable(self._scores) else self._scores

    def columns(self) -> tuple[Array, ...]:
        return self.scores, self.pos, self.neg, self.pos_squares, self.neg_squares

    def totals(self) -> tuple[Floats, ...]:
        """The sums of `pos`, `neg`, `pos_squares` and `neg_squares`."""
        pos, neg = self.pos.sum(axis=-1), self.neg.sum(axis=-1)
        if self.pos_squares is self.pos:
            return pos, neg, pos, neg
        return pos, neg, self.pos_squares.sum(axis=-1), self.neg_squares.sum(axis=-1)

    def __reduce__(self) -> tuple[type["Cells"], tuple[Array, ...]]:
        return Cells, self.columns()

    @staticmethod
    def join(parts: Sequence["Cells"]) -> "Cells":
        """Concatenate cells along the axis of scores."""
        if len(parts) == 1:
            return parts[0]
        columns = zip(*(part.columns() for part in parts), strict=True)
        return Cells(*(np.concatenate(column, axis=-1) for column in columns))


class LazyCells(Cells):
    """Cells that compute two of a `RankBlock`'s sums without building `pos` and `neg`."""

    misordered_pairs: Callable[..., Floats]
    over_positives: Callable[..., Floats]


class SingleRows(LazyCells):
    """Cells that each hold one row of weight 1, as untied, unweighted scores give."""

    whole = True

    def __init__(self, scores: Callable[[], Array], positive: Array) -> None:
        self._scores, self.positive = scores, positive

    @cached
    def pos(self) -> Array:
        return self.positive.astype(np.float64)

    @cached
    def neg(self) -> Array:
        return 1 - self.pos

    pos_squares = property(lambda self: self.pos)
    neg_squares = property(lambda self: self.neg)

    def totals(self) -> tuple[Floats, ...]:
        pos = np.float64(np.count_nonzero(self.positive))
        neg = len(self.positive) - pos
        return pos, neg, pos, neg

    def misordered_pairs(self, offset: "BlockOffset") -> Floats:
        # Each positive's row number, less the positives before it: no running sum.
        rows, above = self.positive.nonzero()[0], offset.neg_above
        within = int(np.add.reduce(rows)) - len(rows) * (len(rows) - 1) // 2
        return within if type(above) is int else within + len(rows) * above[0]

    def over_positives(
        self, term: Callable[[Array, Array], Array], offset: "BlockOffset"
    ) -> Floats:
        rows = self.positive.nonzero()[0]
        tp = np.arange(1.0, len(rows) + 1) + offset.pos_above
        return term(tp, rows + (offset.pos_above + offset.neg_above + 1.0)).sum()


class BlockOffset(NamedTuple):
    """A block's position in its ranking, the weight above it, and the ranking's totals.

    The weights broadcast against the block's cells.
    `groups` picks its segments out of the ranking's last axis; None if there are no segments.
    """

    number: int
    groups: Array | None
    pos_above: Floats
    neg_above: Floats
    positives: Floats
    negatives: Floats


class RankBlock:
    """What a tally takes: a block's cells, with cumulative totals from the top of the ranking."""

    def __init__(self, cells: Cells, offset: BlockOffset) -> None:
        self.cells, self.offset = cells, offset
        self.positives, self.negatives = offset.positives, offset.negatives

    @property
    def scores(self) -> Array:
        return self.cells.scores

    @property
    def pos(self) -> Array:
        return self.cells.pos

    @property
    def neg(self) -> Array:
        return self.cells.neg

    @cached
    def tp(self) -> Array:
        """Positive weight at or above each score."""
        pos = self.cells.positive if type(self.cells) is SingleRows else self.pos
        return running(pos, self.offset.pos_above, self.cells.whole)

    @cached
    def fp(self) -> Array:
        """Negative weight at or above each score."""
        if type(self.cells) is SingleRows:
            return self.flagged - self.tp
        return running(self.neg, self.offset.neg_above, self.cells.whole)

    @cached
    def flagged(self) -> Array:
        """All weight at or above each score."""
        if type(self.cells) is SingleRows:
            above = self.offset.pos_above + self.offset.neg_above
            return np.asarray(np.arange(1.0, len(self.cells.positive) + 1) + above)
        return np.asarray(self.tp + self.fp)

    def misordered_pairs(self) -> Floats:
        """Pairs of one of these positives and a negative above it. Tied pairs count half."""
        if isinstance(self.cells, LazyCells):
            return self.cells.misordered_pairs(self.offset)
        return dot(self.pos, self.fp) - dot(self.pos, self.neg) / 2

    def over_positives(self, term: Callable[[Array, Array], Array]) -> Floats:
        """The sum over the positives of `term(tp, flagged)` at each one's score."""
        if isinstance(self.cells, LazyCells):
            return self.cells.over_positives(term, self.offset)
        return dot(self.pos, term(self.tp, self.flagged))

    @cached
    def weight(self) -> Array:
        """Each cell's weight."""
        return np.asarray(self.pos + self.neg)

    @property
    def is_full(self) -> bool:
        """Whether every cell carries weight."""
        return type(self.cells) is SingleRows or bool(self.weight.all())

    def occupied_cells(self) -> Floats:
        """How many cells along the last axis carry weight, as float64."""
        if type(self.cells) is SingleRows:
            return np.float64(len(self.cells.positive))
        return np.count_nonzero(self.weight, axis=-1).astype(np.float64)

    @cached
    def probabilities(self) -> Array:
        """The scores as float64, where they are probabilities."""
        return self.scores.astype(np.float64, copy=False)

    @cached
    def counts(self) -> Counts:
        """The confusion table with each score as the threshold."""
        fn, tn = self.positives - self.tp, self.negatives - self.fp
        return Counts(self.tp, self.fp, np.maximum(fn, 0, out=fn), np.maximum(tn, 0, out=tn))

    def pick(self, values: Floats) -> Floats:
        """From a value per segment, select this block's, shaped to broadcast over its cells."""
        values, groups = np.asarray(values), self.offset.groups
        return (values if groups is None else values[..., groups])[..., None]


def running(weights: Array, above: Floats, whole: bool) -> Array:
    """Cumulative sums in float64 that start from `above`. Integers are summed much faster."""
    sums: Array = weights.astype(np.int64 if whole else np.float64)
    sums = sums.cumsum(axis=-1, out=sums).astype(np.float64, copy=False)
    if type(above) is not int:
        sums += above
    return sums
