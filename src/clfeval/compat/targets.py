"""True or predicted labels: one per row, or a table that marks each row's labels."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import (
    USUAL_CODINGS,
    Target,
    class_count,
    read_classes,
    read_label_list,
)
from clfeval.compat.undefined import warn
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, listing
from clfeval.io.containers import library_of, to_array
from clfeval.io.labels import GAP, Labels, encode
from clfeval.io.numbers import FILL_OR_REMOVE
from clfeval.io.origin import Origin

# A boolean table of rows by labels: a NumPy array, or SciPy's compressed rows.
Indicators: TypeAlias = Any


def read_target(values: Target, origin: Origin) -> Labels | Indicators:
    """Indicators if there are several columns, otherwise one label per row."""
    if type(values) is np.ndarray and values.ndim == 1:
        return read_classes(values, origin)
    if hasattr(values, "tocsr"):
        return _read_sparse(values, origin)
    if len(getattr(values, "shape", ())) != 1 and not _is_arrow_column(values):
        values = to_array(values, origin)
        if values.ndim == 2 and values.shape[1] > 1:
            return _read_dense(values, origin)
    return read_classes(values, origin)


def read_indicators(values: Target, origin: Origin) -> Array:
    """A dense boolean table, for use beside a table of scores."""
    if hasattr(values, "tocsr"):
        return dense(_read_sparse(values, origin))
    table = to_array(values, origin)
    if table.ndim != 2:
        raise InputError(f"{origin.name} has the shape {table.shape}. Give a 0/1 column per label")
    return _read_dense(table, origin)


def row_count(target: Labels | Indicators) -> int:
    return len(target.codes) if isinstance(target, Labels) else int(target.shape[0])


def dense(table: Indicators) -> Array:
    return table if isinstance(table, np.ndarray) else np.asarray(table.toarray())


def _is_arrow_column(values: Target) -> bool:
    return library_of(values) == "pyarrow" and not hasattr(values, "columns")


def _not_indicators(marks: Iterable[object], origin: Origin) -> InputError:
    return InputError(
        f"{origin.name} has several columns and holds {listing(marks)}. Give 0 or 1 for each "
        "label, or one column of labels"
    )


def _read_dense(table: Array, origin: Origin) -> Array:
    if table.dtype.kind == "b":
        return table
    order: Literal["F", "C"] = "F" if table.flags.f_contiguous else "C"
    cells = encode(table.ravel(order), origin)
    if cells.has_gaps:
        gaps = (cells.codes == GAP).reshape(table.shape, order=order)
        raise origin.fault(gaps, "no value", FILL_OR_REMOVE)
    marks = cells.classes.tolist()
    if marks not in USUAL_CODINGS:
        raise _not_indicators(marks, origin)
    return cells.is_class(marks.index(1) if 1 in marks else GAP).reshape(table.shape, order=order)


def _read_sparse(values: Any, origin: Origin) -> Indicators:
    if len(values.shape) != 2 or values.shape[1] < 2 or not values.shape[0]:
        raise InputError(
            f"{origin.name} is sparse and has the shape {values.shape}. Give a dense array, or "
            "rows with a 0/1 column per label"
        )
    table = values.tocsr()
    if not (table.has_canonical_format and (table.data == 1).all()):
        table = table.copy()
        table.sum_duplicates()
        table.eliminate_zeros()
        if not (table.data == 1).all():
            raise _not_indicators(np.unique(table.data), origin)
    ones = np.ones(len(table.data), np.bool_)
    return type(table)((ones, table.indices, table.indptr), table.shape)


def true_columns(
    truth: Labels | Indicators, labels: ArrayLike | None, table: Array, origin: Origin, strict: bool
) -> Array:
    """The column of each row's true class in a table of scores; for multilabel input, booleans.

    The columns stand in the sorted order of the classes, and a single one is for the second.
    `labels` in another order suggest that the columns are too: an error if `strict`, else a
    warning.
    """
    if not isinstance(truth, Labels):
        check_same_shape(truth, table, origin)
        return dense(truth)
    classes, codes, source, columns = truth.classes, truth.codes, "y_true", class_count(table)
    if labels is not None:
        listed = read_label_list(labels, truth.classes)
        if (listed.codes[1:] < listed.codes[:-1]).any():
            advice = f"labels is not sorted. Sort it, and the columns of {origin.name} with it"
            if strict:
                raise InputError(advice)
            warn(f"{advice}: they are read in the order {listing(listed.classes)}", UserWarning)
        classes, source = listed.classes, "labels"
        if unlisted := set(truth.classes.tolist()) - set(classes.tolist()):
            raise InputError(f"y_true holds {listing(sorted(unlisted))}. Add that to labels")
        codes = truth.recode(classes)
    if len(classes) != columns:
        remedy = (
            "List every class in labels" if len(classes) < columns else "Give a column for each"
        )
        raise InputError(
            f"{origin.name} scores {columns:,} classes but {source} has {len(classes):,}: "
            f"{listing(classes)}. {remedy}"
        )
    return codes


def check_same_shape(truth: Indicators, other: Indicators, origin: Origin) -> None:
    if truth.shape != other.shape:
        raise InputError(
            f"y_true has the shape {truth.shape} but {origin.name} has {other.shape}. Give both "
            "the same rows and a column per label"
        )
