"""Truth from a second table, matched to the predictions by id or by position."""

from collections.abc import Sequence
from contextlib import suppress
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from clfeval.core.arrays import Array, cached
from clfeval.core.errors import InputError, listing, option, plural
from clfeval.core.forks import check_polars
from clfeval.io.containers import declared_order, library_of, to_array, unwrapped
from clfeval.io.frame import Frame, Role, find_column, folded, glob_columns, is_glob
from clfeval.io.labels import GAP, encode
from clfeval.io.origin import Column, Origin

# This many rows of a file are enough to show which columns cannot be ids.
_FIRST_ROWS = 1000
_FRACTION = r"^[-+]?[0-9]*[.,][0-9]*[1-9][0-9]*([eE][-+]?[0-9]+)?$"

_LABEL_ROLES = ("label", "labels")


class _Match(NamedTuple):
    """For each joined row, its row on each side. None stands for every row, in order."""

    predictions: Array | None
    truth: Array | None


class JoinedFrame:
    """A `Frame` with a row for each prediction that has truth, in the predictions' order."""

    def __init__(
        self,
        predictions: Frame,
        truth: Frame,
        truth_columns: Sequence[str],
        id_columns: Sequence[str],
        drop_unmatched: bool,
    ) -> None:
        self._sides = predictions, truth
        self._names = [predictions.name, truth.name]
        if predictions.name == truth.name:
            self._names = ["the predictions", "the truth"]
        self._truth_columns = [match for name in truth_columns for match in _matching(name, truth)]
        self._ids = [
            [find_column(name, side.columns, where) for name in id_columns]
            for side, where in zip(self._sides, self._names, strict=True)
        ]
        self._drop_unmatched = drop_unmatched
        self.name = " and ".join(self._names)
        self.columns = list(dict.fromkeys([*predictions.columns, *truth.columns]))
        self.dropped = 0

    def load(self, wanted: Sequence[tuple[str, Role]]) -> list[Column]:
        """The wanted columns.

        Both sides may use a truth column's name. It means the predictions' column when it is
        wanted as numbers, or as labels for a second time, and otherwise the truth.
        """
        unread = set(self._truth_columns)
        sources = [self._source(name, role, unread) for name, role in wanted]
        loaded: dict[int, Column] = {}
        lengths = []
        for side, frame in enumerate(self._sides):
            indices = [index for index, source in enumerate(sources) if source[0] == side]
            asked = [(sources[index][1], wanted[index][1]) for index in indices]
            # Without ids, only a column shows whether the lengths agree.
            filler: list[tuple[str, Role]] = [] if self._ids[0] else [(frame.columns[0], "text")]
            columns = frame.load(asked or filler)
            lengths.append(len(columns[0].values) if columns else 0)
            for index, column in zip(indices, columns, strict=False):
                loaded[index] = _rows(self._placed(column, side), self._match[side])
                if self._ids[0]:
                    loaded[index] = _without_index(loaded[index])
        if not self._ids[0] and lengths[0] != lengths[1]:
            raise InputError(
                f"There are {plural(lengths[0], 'row')} in {self._names[0]} but {lengths[1]:,} in "
                f"{self._names[1]}, so they cannot be matched by position. Name a column that "
                f"identifies the rows in both with {option('id')}"
            )
        if not self._ids[0]:
            self._refuse_reordered_ids([name for name, role in wanted if role in _LABEL_ROLES])
        return [loaded[index] for index in range(len(wanted))]

    def _refuse_reordered_ids(self, labels: Sequence[str]) -> None:
        """Rows are not matched by position if a column of both sides shows another order."""
        predictions, truth = self._sides
        truth_names = {folded(name): name for name in truth.columns}
        for name in [*labels, *self._truth_columns]:
            truth_names.pop(folded(name), None)
        shared = [name for name in predictions.columns if folded(name) in truth_names]
        left = _possible_ids(predictions, shared)
        right = _possible_ids(truth, [truth_names[folded(name)] for name in left])
        for name, key in left.items():
            if (other := right.get(truth_names[folded(name)])) is None:
                continue
            ours, theirs = _comparable(key, other)
            if not ours.equals(theirs) and ours.sort().equals(theirs.sort()):
                raise InputError(
                    f"Column {name!r} has the same values in {self._names[0]} and in "
                    f"{self._names[1]}, but in another order, so the rows cannot be matched by "
                    f"position. Match them with {option('id', name)} or, if that column is no id, "
                    "rename it on one side"
                )

    def _source(self, name: str, role: Role, unread: set[str]) -> tuple[int, str]:
        """The side that a column comes from, and its name there."""
        predictions, truth = self._sides
        similar = (column for column in self._truth_columns if folded(column) == folded(name))
        truth_name = name if name in truth.columns else next(similar, None)
        if role in _LABEL_ROLES and truth_name in unread:
            unread.remove(truth_name)
            return 1, truth_name
        if role not in (*_LABEL_ROLES, "number") and name in self._truth_columns:
            return 1, name
        return (0 if name in predictions.columns else 1), name

    def _placed(self, column: Column, side: int) -> Column:
        def locate(row: int) -> str:
            place = column.origin.locate(row)
            return place if " of " in place else f"{place} of {self._names[side]}"

        return Column(column.values, Origin(column.origin.name, locate))

    def _load_ids(self, side: int) -> list[Column]:
        columns = self._sides[side].load([(name, "text") for name in self._ids[side]])
        return [self._placed(column, side) for column in columns]

    @cached
    def _match(self) -> _Match:
        if not self._ids[0]:
            return _Match(None, None)
        ids = [self._load_ids(side) for side in (0, 1)]
        pairs = [_comparable(_key(left), _key(right)) for left, right in zip(*ids, strict=True)]
        named = {str(number): pair for number, pair in enumerate(pairs)}
        keys = [pl.DataFrame({name: pair[side] for name, pair in named.items()}) for side in (0, 1)]
        for side in (0, 1):
            _refuse_repeats(keys[side], ids[side][0].origin, self._names[side])
        if keys[0].equals(keys[1]):
            return _Match(None, None)
        numbered = keys[1].with_row_index("row")
        rows = keys[0].join(numbered, on=keys[0].columns, how="left", maintain_order="left")["row"]
        matched = rows.is_not_null().to_numpy()
        truth_rows = rows.drop_nulls().to_numpy()
        if len(truth_rows) < len(keys[1]):
            lacking = np.ones(len(keys[1]), np.bool_)
            lacking[truth_rows] = False
            remedy = "Predict those rows too, or remove them from the truth"
            if not len(truth_rows):
                remedy = f"Check the ids: those in {self._names[0]} are {_examples(keys[0])}"
            raise self._unmatched(1, keys[1], ids[1][0].origin, lacking, remedy)
        if matched.all():
            return _Match(None, truth_rows)
        if not self._drop_unmatched:
            remedy = f"Add their truth, or leave them out with {option('missing', 'drop')}"
            raise self._unmatched(0, keys[0], ids[0][0].origin, ~matched, remedy)
        self.dropped = len(matched) - len(truth_rows)
        return _Match(np.flatnonzero(matched), truth_rows)

    def _unmatched(
        self, side: int, keys: pl.DataFrame, origin: Origin, lacking: Array, remedy: str
    ) -> InputError:
        return InputError(
            f"There is no {('truth', 'prediction')[side]} for {np.count_nonzero(lacking):,} of "
            f"{plural(len(keys), 'id')} in {self._names[side]}: {_examples(keys.filter(lacking))}, "
            f"first {origin.locate(int(lacking.argmax()))}. {remedy}"
        )


def join_truth(
    predictions: Frame,
    truth: Frame,
    truth_columns: Sequence[str],
    id_columns: Sequence[str],
    *,
    drop_unmatched: bool,
) -> JoinedFrame:
    """Join by the id columns, or by position without any. Rows are matched on the first `load`."""
    if id_columns:
        check_polars("Joining by id")
    return JoinedFrame(predictions, truth, truth_columns, id_columns, drop_unmatched)


def _matching(name: str, truth: Frame) -> list[str]:
    """The truth's column of this name, or its columns that match a glob."""
    is_pattern = is_glob(name) and name not in truth.columns
    matches = glob_columns(name, truth.columns) if is_pattern else []
    return matches or [find_column(name, truth.columns, truth.name)]


def _possible_ids(frame: Frame, names: Sequence[str]) -> dict[str, pl.Series]:
    """The named columns that have a different value in each row, and are not fractions."""
    if hasattr(frame, "batches"):
        names = list(_distinct_keys(frame, names, first_rows=True))
    return _distinct_keys(frame, names, first_rows=False)


def _distinct_keys(frame: Any, names: Sequence[str], *, first_rows: bool) -> dict[str, pl.Series]:
    wanted = [(name, "text") for name in names]
    if not wanted:
        return {}
    # Nobody asked for these columns, so one that cannot be read is skipped.
    unreadable = (InputError, TypeError, pl.exceptions.PolarsError)
    try:
        columns = next(frame.batches(wanted, _FIRST_ROWS)) if first_rows else frame.load(wanted)
    except unreadable:
        if len(names) == 1:
            return {}
        half = len(names) // 2
        first = _distinct_keys(frame, names[:half], first_rows=first_rows)
        return first | _distinct_keys(frame, names[half:], first_rows=first_rows)
    keys = {}
    for name, column in zip(names, columns, strict=True):
        with suppress(*unreadable):
            head = _key(Column(column.values[:_FIRST_ROWS], column.origin))
            if head.is_unique().all() and not head.cast(pl.String).str.contains(_FRACTION).any():
                key = _key(column)
                if key.n_unique() == len(key):
                    keys[name] = key
    return keys


def _key(column: Column) -> pl.Series:
    """Ids as integers or as text."""
    key = column.values
    if not isinstance(key, pl.Series) or key.dtype in (pl.Object, pl.Binary):
        labels = encode(key, column.origin)
        ids = labels.classes.tolist()
        if labels.classes.dtype == object and ids and isinstance(ids[0], Number):
            ids = [str(number) for number in ids]  # These may be too long for Polars.
        key = pl.Series(ids).gather(pl.Series(labels.codes).replace(GAP, None))
    if key.dtype.is_float():
        key = key.fill_nan(None)
    if key.has_nulls():
        raise column.origin.fault(key.is_null().to_numpy(), "no value", "Give every row an id")
    if (key.dtype.is_float() or key.dtype.is_decimal()) and (key == key.round()).all():
        return key.cast(pl.Int128)
    if key.dtype == pl.Datetime:
        return key.cast(pl.String).str.replace(r"( 00:00:00)?\.0+$", "")
    return key if key.dtype.is_integer() else key.cast(pl.String).str.strip_chars()


def _comparable(left: pl.Series, right: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The integer 7 is the text `7`, but never `007`."""
    if left.dtype == right.dtype:
        return left, right
    fit = all(key.dtype.is_integer() and key.dtype != pl.UInt128 for key in (left, right))
    shared = pl.Int128 if fit else pl.String
    return left.cast(shared), right.cast(shared)


def _refuse_repeats(keys: pl.DataFrame, origin: Origin, where: str) -> None:
    if keys.n_unique() < len(keys):
        again = ~keys.select(pl.struct(pl.all()).is_first_distinct()).to_series()
        repeated = keys.filter(again).unique(maintain_order=True)
        raise InputError(
            f"Ids are repeated in {where}: {_examples(repeated)}, first "
            f"{origin.locate(again.arg_true()[0])}. Keep one row for each id, or name more columns "
            f"with {option('id')}"
        )


def _examples(keys: pl.DataFrame) -> str:
    shown = [row[0] if keys.width == 1 else row for row in keys.head(3).rows()]
    return listing(shown) if len(keys) <= 3 else f"{str(shown)[1:-1]} and {len(keys) - 3:,} more"


def _without_index(column: Column) -> Column:
    """Once ids have matched the rows, a pandas index says nothing about them."""
    if library_of(column.values) != "pandas" or not hasattr(column.values, "reset_index"):
        return column
    return column._replace(values=column.values.reset_index(drop=True))


def _rows(column: Column, rows: Array | None) -> Column:
    """Some rows of a column in any container, still located where they came from."""
    if rows is None:
        return column
    values = unwrapped(column.values)
    if library_of(values) == "pyarrow" and (order := declared_order(values)):
        import pyarrow as pa
        import pyarrow.compute as pc

        # `take` would merge the chunks' dictionaries in order of first appearance.
        dictionary = pa.array(order, values.type.value_type)
        codes = pc.index_in(values.cast(dictionary.type), dictionary).take(rows)
        codes = codes.combine_chunks() if hasattr(codes, "chunks") else codes
        values = pa.DictionaryArray.from_arrays(codes, dictionary, ordered=True)
    elif library_of(values) in ("pandas", "pyarrow"):
        values = values.take(rows)
    elif isinstance(values, pl.Series):
        values = values.gather(rows)
    else:
        values = to_array(values, column.origin)[rows]
    origin = Origin(column.origin.name, lambda row: column.origin.locate(int(rows[row])))
    return Column(values, origin)
