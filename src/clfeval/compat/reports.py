"""The two reports of per-class metrics, as text or as a dict."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from clfeval.compat.arguments import Values, check_number, warn
from clfeval.compat.averaging import Average, Averaged, ZeroDivision, support
from clfeval.compat.decisions import (
    Sets,
    counts_of,
    read_decisions,
    single_label,
    wanted_labels,
)
from clfeval.compat.per_class import scored
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, listing, plural
from clfeval.metrics.labels import f1, precision, recall, specificity, tilt

# A name, its metrics (None leaves a blank) and its support.
Line = tuple[str, Sequence[Any], Any]

_COLUMNS = ("precision", "recall", "f1-score", "support")
_IMBALANCED_COLUMNS = ("pre", "rec", "spe", "f1", "geo", "iba", "sup")
_CELL = 9


def _names(classes: Array, target_names: Values | None, listed: bool) -> list[str]:
    own = [str(label) for label in classes.tolist()]
    if target_names is None:
        return own
    names = [str(name) for name in target_names]
    if len(names) != len(own):
        mismatch = (
            f"target_names has {plural(len(names), 'name')} for {plural(len(own), 'class')}: "
            f"{listing(classes)}. Give a name for each, and list the classes in labels"
        )
        if not listed:
            raise InputError(mismatch)
        warn(mismatch, UserWarning)
    return names[: len(own)] + own[len(names) :]


def _text(columns: Sequence[str], classes: list[Line], summary: list[Line], digits: int) -> str:
    check_number("digits", digits, 0, whole=True)
    width = max(digits, *(len(line[0]) for line in classes + summary))

    def row(name: str, cells: Sequence[str]) -> str:
        return " ".join([name.rjust(width) + " ", *(cell.rjust(_CELL) for cell in cells)]) + "\n"

    def figures(name: str, values: Sequence[Any], rows: Any) -> str:
        cells = ["" if value is None else f"{value:.{digits}f}" for value in values]
        return row(name, [*cells, str(rows)])

    parts = ("".join(figures(*line) for line in lines) for lines in (classes, summary))
    return "\n".join([row("", columns), *parts])


def _as_dict(entries: list[tuple[str, Any]]) -> dict[str, Any]:
    report = dict(entries)
    if len(report) < len(entries):
        twice = [name for name, count in Counter(name for name, _ in entries).items() if count > 1]
        raise InputError(
            f"The report would have two entries named {listing(twice)}. Give the classes other "
            "names with target_names"
        )
    return report


def classification_report(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    target_names: Values | None = None,
    sample_weight: Values | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """Each class's precision, recall, F1 and support, and their averages.

    target_names: a name to show for each of `labels`.
    output_dict: give a dict of unrounded values in place of text.
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    wanted = wanted_labels(decisions, labels)
    shown = decisions.classes if wanted is None else wanted
    names = _names(shown, target_names, listed=wanted is not None)
    counts = counts_of(decisions, wanted)
    rows = support(counts, decisions)
    total = rows.sum().item()

    def metrics(tables: Averaged) -> list[Any]:
        return [scored(tables, metric, zero_division) for metric in (precision, recall, f1)]

    values = np.array(metrics(Averaged(counts, None)))
    classes: list[Line] = list(zip(names, values.T.tolist(), rows.tolist(), strict=True))
    summary: list[Line] = [("micro avg", metrics(Averaged(counts, "micro")), total)]
    means: tuple[Average, ...] = ("macro", "weighted")
    summary += [(f"{how} avg", Averaged(counts, how).combine(values), total) for how in means]
    if isinstance(decisions, Sets):
        by_row = Averaged(decisions.row_counts(wanted), "samples", decisions.weight)
        summary.append(("samples avg", metrics(by_row), total))
    elif wanted is None or set(wanted.tolist()).issuperset(decisions.classes.tolist()):
        summary[0] = ("accuracy", [None, None, summary[0][1][-1]], total)
    if not output_dict:
        return _text(_COLUMNS, classes, summary, digits)

    def entry(values: Sequence[Any], rows: Any) -> Any:
        if values[0] is None:
            return values[-1]
        return dict(zip(_COLUMNS, map(float, [*values, rows]), strict=True))

    return _as_dict([(name, entry(*rest)) for name, *rest in classes + summary])


def classification_report_imbalanced(
    y_true: Values,
    y_pred: Values,
    *,
    labels: Values | None = None,
    target_names: Values | None = None,
    sample_weight: Values | None = None,
    digits: int = 2,
    alpha: float = 0.1,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> Any:
    """`classification_report` with specificity, G-mean and the index of balanced accuracy.

    The last line weighs the classes by support. `alpha` is the index's weighting factor.
    """
    check_number("alpha", alpha, -np.inf)
    decisions = single_label(read_decisions(y_true, y_pred, sample_weight), "This report")
    wanted = wanted_labels(decisions, labels)
    shown = decisions.classes if wanted is None else wanted
    names = _names(shown, target_names, listed=wanted is not None)
    tables = Averaged(counts_of(decisions, wanted), None)
    pre, rec, harmonic = (scored(tables, each, zero_division) for each in (precision, recall, f1))
    found = tables.value(recall)
    cleared = tables.value(specificity, "warn" if zero_division == "warn" else 0)
    both = found * cleared
    values = np.array(
        [pre, rec, cleared, harmonic, np.sqrt(both), tilt(both, found, cleared, alpha)]
    )
    rows = support(tables.counts, decisions)
    means = Averaged(tables.counts, "weighted").combine(values)
    classes: list[Line] = list(zip(names, values.T, rows, strict=True))
    if not output_dict:
        return _text(_IMBALANCED_COLUMNS, classes, [("avg / total", means, rows.sum())], digits)
    entries: list[tuple[str, Any]] = [
        (name, dict(zip(_IMBALANCED_COLUMNS, [*own, size], strict=True)))
        for name, own, size in classes
    ]
    entries += zip([f"avg_{column}" for column in _IMBALANCED_COLUMNS[:-1]], means, strict=True)
    return _as_dict([*entries, ("total_support", rows.sum())])
