"""What the rows show that decides how they are read. The profiles of batches add up."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import extremes, fill, totals
from clfeval.core.scores import Scores, best_class
from clfeval.io.classes import CONVENTIONS, label_text
from clfeval.io.labels import Labels
from clfeval.io.left_out import LeftOut
from clfeval.io.request import Part, Parts, Request
from clfeval.io.score_kinds import check_stated_kind, off_one

Range: TypeAlias = tuple[Any, Any]
# The rows of each label, as it came in, whose best score is in each column.
BestColumns: TypeAlias = Counter[tuple[Any, int]]

_TRUE = {pair[1] for pair in CONVENTIONS}
_FALSE = {pair[0] for pair in CONVENTIONS}
# So many rows usually show that a test fails, which saves a pass over the others.
_FIRST_ROWS = 64
_SPACED_ROWS = 1000


@dataclass(frozen=True)
class ScoreProfile:
    """One model's scores. A fact that cannot matter for this input keeps its default."""

    low: Any
    high: Any
    # 0 for one score per row.
    columns: int
    sums_to_one: bool = False
    # Of two columns: the range of their sum, and whether they are logarithms of probabilities.
    sum_range: Range = (0.0, 0.0)
    logs_sum_to_one: bool = False
    # Of one score per row: its range for each predicted label, and for each such label and for
    # 0, 0.5 and 50, the rows at that score or above.
    range_by_prediction: dict[Any, Range] = field(default_factory=dict)
    rows_from: Counter[tuple[Any, float]] = field(default_factory=Counter)
    best_by_prediction: BestColumns = field(default_factory=Counter)
    # Of evenly spaced rows, which are enough to tell a wrong order of the columns.
    best_by_truth: BestColumns = field(default_factory=Counter)

    def __add__(self, other: "ScoreProfile") -> "ScoreProfile":
        ranges = dict(self.range_by_prediction)
        for label, span in other.range_by_prediction.items():
            ranges[label] = _spanning(span, ranges.get(label, span))
        return ScoreProfile(
            min(self.low, other.low),
            max(self.high, other.high),
            self.columns,
            self.sums_to_one and other.sums_to_one,
            _spanning(self.sum_range, other.sum_range),
            self.logs_sum_to_one and other.logs_sum_to_one,
            ranges,
            _added(self.rows_from, other.rows_from),
            _added(self.best_by_prediction, other.best_by_prediction),
            _added(self.best_by_truth, other.best_by_truth),
        )


@dataclass(frozen=True)
class Profile:
    """Its size depends on the classes and segments, never on the rows."""

    # With `count`, the rows that were stood for.
    rows: int = 0
    left_out: LeftOut = field(default_factory=Counter)
    scores: dict[str, ScoreProfile] = field(default_factory=dict)
    # Whether every row has exactly one of several true labels, and of each model's predicted ones.
    one_hot: bool = True
    largest_weight: float = 0.0

    def __add__(self, other: "Profile") -> "Profile":
        scores = self.scores or other.scores
        if self.scores and other.scores:
            scores = {name: self.scores[name] + other.scores[name] for name in scores}
        return Profile(
            self.rows + other.rows,
            _added(self.left_out, other.left_out),
            scores,
            self.one_hot and other.one_hot,
            max(self.largest_weight, other.largest_weight),
        )


def profile_of(parts: Parts, request: Request) -> Profile:
    """Of checked parts. Scores that are not of their stated kind are refused here."""
    count, weight = parts.single.get("count"), parts.single.get("weight")
    one_hot = (
        len(parts.truth) > 1
        and bool(parts.scores)
        and all(map(_is_one_hot, (parts.truth, *parts.predictions.values())))
    )
    return Profile(
        rows=len(parts.truth[0].values.codes) if count is None else int(count.values.sum()),
        left_out=parts.left_out,
        scores={name: _score_profile(name, parts, request, one_hot) for name in parts.scores},
        one_hot=one_hot,
        largest_weight=0.0 if weight is None else float(extremes(weight.values)[1]),
    )


def _score_profile(name: str, parts: Parts, request: Request, one_hot: bool) -> ScoreProfile:
    scores, lower = parts.tables[name], request.is_lower(name)
    values, low, high = scores
    columns = values.shape[1] if values.ndim == 2 else 0
    one_label = len(parts.truth) == 1 and request.label_separator is None
    stated = "rank" if name in parts.grades else request.stated_kind(name)
    if stated is not None:
        origin = parts.score_origin(name)
        check_stated_kind(scores, origin, stated, lower=lower, exclusive=one_label and columns > 2)
    predicted = parts.predictions[name][0].values if name in parts.predictions else None

    facts: dict[str, Any] = {}
    if not columns:
        if one_label and predicted is not None and stated is None and 0 <= low <= high <= 100:
            facts = _scores_by_label(values, predicted)
        return ScoreProfile(low, high, columns, **facts)
    if one_hot or (one_label and stated is None):
        facts["sums_to_one"] = _sums_to_one(scores)
    if one_label and columns == 2 and stated is None:
        sums = fill(lambda at: np.add(*values[at].T, dtype=np.float64), len(values), np.float64)
        facts["sum_range"] = extremes(sums)
        facts["logs_sum_to_one"] = high <= 0 and _sums_to_one(Scores(np.exp(values), 0, 1))
    if one_label and request.classes is None:
        if predicted is not None:
            facts["best_by_prediction"] = _best_columns(predicted, values, lower)
        if len(parts.scores[name]) == 1 and _order_in_doubt(parts.truth[0]):
            truth, spaced = (
                parts.truth[0].values,
                slice(None, None, -(-len(values) // _SPACED_ROWS)),
            )
            truth = truth._replace(codes=truth.codes[spaced])
            facts["best_by_truth"] = _best_columns(truth, values[spaced], lower)
    return ScoreProfile(low, high, columns, **facts)


def _sums_to_one(scores: Scores) -> bool:
    first_rows = scores._replace(values=scores.values[:_FIRST_ROWS])
    return not off_one(first_rows).any() and not off_one(scores).any()


def _order_in_doubt(truth: Part) -> bool:
    """Whether unnamed columns may follow the categories, start at 1, or sort numbers as text."""
    if truth.order:
        return list(truth.order) != sorted(truth.order)
    labels = truth.values.classes
    return bool(labels.dtype.kind in "iuf" and (labels[0] != 0 or labels[-1] >= 10))


def _scores_by_label(values: Array, labels: Labels) -> dict[str, Any]:
    ranges, rows_from = {}, Counter[tuple[Any, float]]()
    for code, label in enumerate(labels.classes.tolist() if len(labels.classes) <= 2 else ()):
        scores = values[labels.is_class(code)]
        ranges[label] = extremes(scores)
        for least in (0, 0.5, 50):
            rows_from[label, least] = int(np.count_nonzero(scores >= least))
    return {"range_by_prediction": ranges, "rows_from": rows_from}


def _best_columns(labels: Labels, scores: Array, lower: bool) -> BestColumns:
    best, columns = best_class(scores, lower), scores.shape[1]
    cells, size = labels.codes * np.int64(columns) + best, len(labels.classes) * columns
    if size > len(cells):
        pairs, rows = np.unique(cells, return_counts=True)
    else:
        table = totals(cells, len(cells), size)
        pairs = np.flatnonzero(table)
        rows = table[pairs]
    keys = zip(labels.classes[pairs // columns].tolist(), (pairs % columns).tolist(), strict=True)
    return Counter(dict(zip(keys, rows.tolist(), strict=True)))


def _is_one_hot(columns: Sequence[Part]) -> bool:
    lookups = []
    for part in columns:
        names = [label_text(label) for label in part.values.classes[:3].tolist()]
        if len(names) > 2 or not all(name in _TRUE or name in _FALSE for name in names):
            return False
        lookups.append(np.array([name in _TRUE for name in names], np.int32))

    def has_one_label(rows: slice) -> bool:
        pairs = zip(columns, lookups, strict=True)
        return bool(np.all(sum(lookup[part.values.codes[rows]] for part, lookup in pairs) == 1))

    return has_one_label(slice(_FIRST_ROWS)) and has_one_label(slice(None))


def _spanning(one: Range, other: Range) -> Range:
    return min(one[0], other[0]), max(one[1], other[1])


def _added(one: Counter[Any], other: Counter[Any]) -> Counter[Any]:
    if not one or not other:
        return one or other
    both = one.copy()
    both.update(other)
    return both
