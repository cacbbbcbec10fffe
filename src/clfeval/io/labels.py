"""Labels of any type become small integer codes."""

from collections.abc import Sequence
from numbers import Number
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import extremes, fill, gather, totals
from clfeval.core.errors import InputError, listing
from clfeval.core.forks import polars_would_hang
from clfeval.core.threads import BLOCK, LONG_BLOCK, block_map
from clfeval.io.arrow import to_series
from clfeval.io.containers import is_long, library_of, one_column, to_array, unwrapped
from clfeval.io.numbers import FILL_OR_REMOVE
from clfeval.io.origin import Origin

if TYPE_CHECKING:
    import polars as pl

# The code of a missing label.
GAP = -1
# Whole numbers that span less than this, or than their count, are coded without a sort.
_SHORT_SPAN = 1 << 16
_HEAD_ROWS = 4096
_FALSE_TRUE = np.array([False, True])
_FALSE_TRUE.flags.writeable = False


class Labels(NamedTuple):
    """`classes[codes]` gives the rows back. Classes are sorted, and every one occurs.

    `codes` may be a view of the caller's array: never write to it.
    """

    codes: Array
    classes: Array
    has_gaps: bool = False

    def is_class(self, code: int) -> Array:
        """True for the rows of one class."""
        if code == 1 and len(self.classes) == 2 and self.codes.itemsize == 1 and not self.has_gaps:
            return self.codes.view(np.bool_)
        return np.asarray(self.codes == code)

    def recode(self, classes: Sequence[object] | Array) -> Array:
        """Each row's position in other `classes`; `GAP` where it is not among them."""
        wanted = classes.tolist() if isinstance(classes, np.ndarray) else list(classes)
        current = self.classes.tolist()
        if current == wanted[: len(current)]:
            return self.codes
        position = {label: code for code, label in enumerate(wanted)}
        lookup = [*(position.get(label, GAP) for label in current), GAP]
        return gather(np.array(lookup, index_type(len(wanted))), self.codes)


def read_labels(values: object, origin: Origin, remedy: str = FILL_OR_REMOVE) -> Labels:
    """One label per row; a missing one is an error."""
    labels = encode(values, origin)
    if labels.has_gaps:
        raise origin.fault(labels.codes == GAP, "no value", remedy)
    return labels


def encode(values: object, origin: Origin) -> Labels:
    """One label per row; a missing one gets the code `GAP`."""
    if type(values) is not np.ndarray and (coded := _native_codes(values)) is not None:
        return _tidy(*coded, origin)
    array = one_column(to_array(values, origin), origin)
    kind = array.dtype.kind
    if kind == "b":
        return _from_flags(array, _FALSE_TRUE)
    if kind in "iuf":
        return _from_numbers(array, origin)
    if kind in "US" and len(array) > 2000:
        return _from_fixed_text(array)
    return _from_objects(array.tolist(), origin)


def shared_classes(labels: dict[str, Labels]) -> Array:
    """The sorted classes of several inputs, given by name. Text and numbers do not mix."""
    classes = {name: column.classes for name, column in labels.items()}
    by_is_text = {values.dtype.kind in "US": name for name, values in classes.items()}
    if len(by_is_text) > 1:
        text, numeric = by_is_text[True], by_is_text[False]
        raise InputError(
            f"{text} holds text ({listing(classes[text], 3)}) but {numeric} "
            f"holds numbers ({listing(classes[numeric], 3)}). Use one kind in both"
        )
    joined = np.concatenate(list(classes.values()))
    if joined.dtype.kind == "f" and abs(joined).max(initial=0) >= np.float64(2**53):
        # Mixed numeric types are promoted to floats, which cannot tell such large ones apart.
        joined = np.concatenate(list(classes.values()), dtype=object)
    return np.unique(joined)


def _from_flags(flags: Array, pair: Array) -> Labels:
    true_count = np.count_nonzero(flags)
    if 0 < true_count < len(flags):
        return Labels(flags.view(np.int8), pair)
    return Labels(np.zeros(len(flags), np.int8), pair[1:] if true_count else pair[:1])


def _from_numbers(array: Array, origin: Origin) -> Labels:
    if (pair := _from_pair(array)) is not None:
        return pair
    low, high = extremes(array)
    if array.dtype.kind == "f":
        if not (np.isfinite(low) and np.isfinite(high)):
            if np.isinf(array).any():
                raise origin.fault(np.isinf(array), "an infinite value", "Replace it with a label")
            known = ~np.isnan(array)
            codes = np.full(len(array), GAP, index_type(len(array)))
            classes, codes[known] = np.unique(array[known], return_inverse=True)
            return Labels(codes, classes, has_gaps=True)
        if not all(block_map(lambda rows: (array[rows] == np.rint(array[rows])).all(), len(array))):
            return _by_sorting(array)
    span = int(high) - int(low) + 1
    if span > max(_SHORT_SPAN, len(array)) or max(-int(low), int(high)) > 2**52:
        return _by_sorting(array)
    start, dtype = np.int64(low), index_type(span)
    codes = fill(lambda rows: array[rows] - start if start else array[rows], len(array), dtype)
    # Every class of a short span usually occurs in the first block, which saves counting the rest.
    present = np.bincount(codes[:BLOCK], minlength=span) > 0
    if len(array) > BLOCK and not present.all():
        present = totals(codes, len(codes), span) > 0
    if not present.all():
        codes = gather((present.cumsum() - 1).astype(index_type(int(present.sum()))), codes)
    return Labels(codes, (np.flatnonzero(present) + start).astype(array.dtype))


def _from_pair(array: Array) -> Labels | None:
    """Code 0/1 labels, by far the most common, in one pass; None for any others."""
    head = array[:_HEAD_ROWS]
    flags = head == 1
    if np.count_nonzero(flags) != np.count_nonzero(head):
        return None
    if len(array) > _HEAD_ROWS:
        flags = np.empty(len(array), np.bool_)

        def flag(rows: slice) -> bool:
            part, ones = array[rows], np.equal(array[rows], 1, out=flags[rows])
            if array.dtype.kind == "f":
                return bool(np.count_nonzero(ones) == np.count_nonzero(part != 0))
            return bool(part.view(f"u{array.itemsize}").max() <= 1)

        if not all(block_map(flag, len(array), LONG_BLOCK)):
            return None
    return _from_flags(flags, np.array((0, 1), array.dtype))


def _by_sorting(array: Array) -> Labels:
    classes, codes = np.unique(array, return_inverse=True)
    return Labels(codes.astype(index_type(len(classes))), classes)


def _from_fixed_text(array: Array) -> Labels:
    """Comparing text is slow, so rows are coded by a hash and then checked against it."""
    array = np.ascontiguousarray(array)
    letter_type = np.uint32 if array.dtype.kind == "U" else np.uint8
    letters: Array = array.view(letter_type).reshape(len(array), -1)
    length, width = letters.shape
    mix = np.random.default_rng(0).integers(1 << 32, size=width, dtype=np.uint32) | np.uint32(1)
    hashes = fill(lambda rows: np.einsum("ij,j->i", letters[rows], mix) >> 16, length, np.uint16)
    example = np.full(1 << 16, GAP)
    example[hashes] = np.arange(len(array))
    used = np.flatnonzero(example != GAP)
    classes, order = np.unique(array[example[used]], return_inverse=True)
    lookup = np.zeros(1 << 16, index_type(len(classes)))
    lookup[used] = order
    codes = gather(lookup, hashes)
    spelled = classes.view(letters.dtype).reshape(len(classes), width)

    def agrees(rows: slice) -> bool:
        return np.array_equal(spelled.take(codes[rows], axis=0), letters[rows])

    if all(block_map(agrees, len(array), BLOCK // 4)):
        if array.dtype.kind == "S":  # These may not be text.
            return _tidy(codes, classes.tolist(), Origin("Labels"))
        return Labels(codes, classes)
    return _from_objects(array.tolist(), Origin("Labels"))


def _from_objects(items: list[Any], origin: Origin) -> Labels:
    try:
        distinct = list(set(items))
    except TypeError as error:
        raise InputError(
            f"{origin.name} holds lists or the like. Give one label per row"
        ) from error
    position = {item: code for code, item in enumerate(distinct)}
    codes = np.fromiter(map(position.__getitem__, items), index_type(len(distinct)), len(items))
    return _tidy(codes, distinct, origin)


def _native_codes(values: Any) -> tuple[Array, list[Any]] | None:
    """Codes from the column's library, which is fastest for text, categories and other types."""
    values = unwrapped(values)
    library = library_of(values)
    if library == "pandas" and values.ndim == 1 and len(values):
        kind = values.dtype.kind
        if kind not in "OUMT" and not (kind in "iu" and getattr(values, "hasnans", False)):
            return None
        try:
            codes, distinct = values.factorize()
        except TypeError:
            return None
        return codes, distinct.tolist()
    if polars_would_hang():
        return None
    if library in ("polars", "pyarrow") and not hasattr(values, "columns") and len(values):
        import polars as pl

        series = to_series(values)
        if _needs_objects(series):
            ranks = series.rank("dense").cast(pl.Int64) - 1
            return ranks.fill_null(GAP).to_numpy(), series.drop_nulls().unique().sort().to_list()
        if series.dtype == pl.String:
            series = series.cast(pl.Categorical(pl.Categories.random()))
        if isinstance(series.dtype, pl.Categorical | pl.Enum):
            distinct = series.unique().drop_nulls()
            physical = distinct.to_physical().to_numpy()
            unused = int(physical.max(initial=0)) + 1
            lookup = np.full(unused + 1, GAP, index_type(len(distinct)))
            lookup[physical] = np.arange(len(distinct))
            codes = series.to_physical()
            codes = codes.cast(pl.UInt32).fill_null(unused) if codes.has_nulls() else codes
            return gather(lookup, codes.to_numpy()), distinct.to_list()
    return None


def _needs_objects(series: "pl.Series") -> bool:
    """Whether NumPy would lose a Polars series' digits or zone, or show its times as integers."""
    import polars as pl

    dtype = series.dtype
    if isinstance(dtype, pl.Datetime):
        if dtype.time_unit == "ns":
            # Python's times end at microseconds.
            return not (series.dt.nanosecond() % 1000 != 0).any()
        return dtype.time_zone is not None
    fits_numpy = dtype in (pl.Int64, pl.UInt64) and not series.has_nulls()
    return dtype.is_decimal() or (not fits_numpy and is_long(series))


def _is_gap(item: object) -> bool:
    return item is None or type(item).__name__ == "NAType" or bool(item != item)


def _tidy(codes: Array, distinct: list[Any], origin: Origin) -> Labels:
    """Sort the distinct values, and turn those that mean "missing" into `GAP`."""
    # Imported here, since decimal and uuid would slow `import clfeval`.
    from clfeval.io.spelling import plain_array

    known = [code for code, item in enumerate(distinct) if not _is_gap(item)]
    items = [distinct[code] for code in known]
    kinds = {
        Number if isinstance(item, Number | np.bool_) else isinstance(item, str) for item in items
    }
    if len(kinds) > 1:
        raise InputError(
            f"{origin.name} mixes types of label: {listing(sorted(items, key=repr))}. "
            "Use text or numbers throughout"
        )
    classes = plain_array(items)
    if classes.ndim != 1:
        raise InputError(f"{origin.name} holds tuples. Give one label per row")
    order = np.argsort(classes)
    lookup = np.full(len(distinct) + 1, GAP, index_type(len(items)))
    lookup[np.array(known, np.intp)[order]] = np.arange(len(items))
    codes = gather(lookup, codes)
    return Labels(codes, classes[order], has_gaps=bool(codes.min() == GAP))
