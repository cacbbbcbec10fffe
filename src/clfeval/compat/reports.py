"""The two reports of per-class metrics, as text or as a dict."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Target
from clfeval.compat.averaging import Average, Averaged, ZeroDivision, support
from clfeval.compat.decisions import Sets, counts_of, read_decisions, single_label, wanted_labels
from clfeval.compat.undefined import warn
from clfeval.core.arrays import Array, Floats
from clfeval.core.errors import InputError, check_number, listing, plural
from clfeval.metrics.labels import f1, precision, recall, specificity, tilt

# A name, its metrics (None leaves a blank) and its support.
Line = tuple[str, Sequence[float | None], float]

_COLUMNS = ("precision", "recall", "f1-score", "support")
_IMBALANCED_COLUMNS = ("pre", "rec", "spe", "f1", "geo", "iba", "sup")
_CELL = 9


def _names(classes: Array, wanted: Array | None, target_names: Iterable[str] | None) -> list[str]:
    shown = classes if wanted is None else wanted
    labels = [str(label) for label in shown.tolist()]
    if target_names is None:
        return labels
    names = [str(name) for name in target_names]
    if len(names) != len(labels):
        mismatch = (
            f"target_names has {plural(len(names), 'name')} for {plural(len(labels), 'class')}: "
            f"{listing(shown)}. Give a name for each, and list the classes in labels"
        )
        if wanted is None:
            raise InputError(mismatch)
        warn(mismatch, UserWarning)
    return names[: len(labels)] + labels[len(names) :]


def _main_metrics(tables: Averaged, zero_division: ZeroDivision) -> list[Floats]:
    return [tables.score(metric, zero_division) for metric in (precision, recall, f1)]


def _text(columns: Sequence[str], classes: list[Line], summary: list[Line], digits: int) -> str:
    check_number("digits", digits, 0, whole=True)
    width = max(digits, *(len(line[0]) for line in classes + summary))

    def row(name: str, cells: Sequence[str]) -> str:
        return " ".join([name.rjust(width) + " ", *(cell.rjust(_CELL) for cell in cells)]) + "\n"

    def format_line(name: str, values: Sequence[float | None], rows: float) -> str:
        cells = ["" if value is None else f"{value:.{digits}f}" for value in values]
        return row(name, [*cells, str(rows)])

    parts = ("".join(format_line(*line) for line in lines) for lines in (classes, summary))
    return "\n".join([row("", columns), *parts])


def _as_dict(entries: list[tuple[str, object]]) -> dict[str, Any]:
    report = dict(entries)
    if len(report) < len(entries):
        twice = [name for name, count in Counter(name for name, _ in entries).items() if count > 1]
        raise InputError(
            f"The report would have two entries named {listing(twice)}. Give the classes other "
            "names with target_names"
        )
    return report


def classification_report(
    y_true: Target,
    y_pred: Target,
    *,
    labels: ArrayLike | None = None,
    target_names: Iterable[str] | None = None,
    sample_weight: ArrayLike | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> str | dict[str, Any]:
    """A table of each class's precision, recall, F1 and support, with their averages.

    Parameters
    ----------
    y_true : array-like or sparse matrix
        The true label of each row or, for a multilabel task, a 0/1 column per label.
    y_pred : array-like or sparse matrix
        The predictions, in the same form as `y_true`.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted. For a multilabel task, the
        positions of columns.
    target_names : iterable of str, optional
        A name to show for each class, in the order of `labels`.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    digits : int, default 2
        How many decimals the text shows.
    output_dict : bool, default False
        Whether to return a dict of unrounded values in place of text.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    str or dict
        The table as text, or a dict by line name of "precision", "recall", "f1-score" and
        "support". The entry "accuracy" is a single number.

    Examples
    --------
    >>> from clfeval import classification_report
    >>> y_true = ["bus", "bus", "car", "car", "van"]
    >>> y_pred = ["bus", "car", "car", "car", "van"]
    >>> print(classification_report(y_true, y_pred))
                  precision    recall  f1-score   support
    <BLANKLINE>
             bus       1.00      0.50      0.67         2
             car       0.67      1.00      0.80         2
             van       1.00      1.00      1.00         1
    <BLANKLINE>
        accuracy                           0.80         5
       macro avg       0.89      0.83      0.82         5
    weighted avg       0.87      0.80      0.79         5
    """
    decisions = read_decisions(y_true, y_pred, sample_weight)
    wanted = wanted_labels(decisions, labels)
    names = _names(decisions.classes, wanted, target_names)
    counts = counts_of(decisions, wanted)
    rows = support(counts, decisions)
    total = rows.sum().item()

    values = np.array(_main_metrics(Averaged(counts, None), zero_division))
    classes: list[Line] = list(zip(names, values.T.tolist(), rows.tolist(), strict=True))
    micro = _main_metrics(Averaged(counts, "micro"), zero_division)
    summary: list[Line] = [("micro avg", micro, total)]
    means: tuple[Average, ...] = ("macro", "weighted")
    summary += [(f"{how} avg", Averaged(counts, how).combine(values), total) for how in means]
    if isinstance(decisions, Sets):
        by_row = Averaged(decisions.row_counts(wanted), "samples", decisions.weight)
        summary.append(("samples avg", _main_metrics(by_row, zero_division), total))
    elif wanted is None or set(wanted.tolist()).issuperset(decisions.classes.tolist()):
        summary[0] = ("accuracy", [None, None, micro[-1]], total)
    if not output_dict:
        return _text(_COLUMNS, classes, summary, digits)

    def entry(values: Sequence[Floats], rows: float) -> object:
        if values[0] is None:
            return values[-1]
        return dict(zip(_COLUMNS, map(float, [*values, rows]), strict=True))

    return _as_dict([(name, entry(cells, size)) for name, cells, size in classes + summary])


def classification_report_imbalanced(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: ArrayLike | None = None,
    target_names: Iterable[str] | None = None,
    sample_weight: ArrayLike | None = None,
    digits: int = 2,
    alpha: float = 0.1,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> str | dict[str, Any]:
    """A table by class that adds specificity, G-mean and the index of balanced accuracy.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_pred : array-like
        The predicted label of each row.
    labels : array-like, optional
        The classes to score, in order; by default all of them, sorted.
    target_names : iterable of str, optional
        A name to show for each class, in the order of `labels`.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    digits : int, default 2
        How many decimals the text shows.
    alpha : float, default 0.1
        How much the gap between sensitivity and specificity counts in the index.
    output_dict : bool, default False
        Whether to return a dict of unrounded values in place of text.
    zero_division : "warn", 0, 1 or nan, default "warn"
        The value of 0 / 0. "warn" gives 0 and a warning; NaN is left out of averages.

    Returns
    -------
    str or dict
        The table as text, or a dict by class of "pre", "rec", "spe", "f1", "geo", "iba" and "sup".
        The means, weighted by support, are "avg_pre" and so on, beside "total_support".

    Examples
    --------
    >>> from clfeval import classification_report_imbalanced
    >>> y_true = ["bus", "bus", "car", "car", "van"]
    >>> y_pred = ["bus", "car", "car", "car", "van"]
    >>> print(classification_report_imbalanced(y_true, y_pred))
                       pre       rec       spe        f1       geo       iba       sup
    <BLANKLINE>
            bus       1.00      0.50      1.00      0.67      0.71      0.47         2
            car       0.67      1.00      0.67      0.80      0.82      0.69         2
            van       1.00      1.00      1.00      1.00      1.00      1.00         1
    <BLANKLINE>
    avg / total       0.87      0.80      0.87      0.79      0.81      0.67         5
    """
    check_number("alpha", alpha, -np.inf)
    decisions = single_label(read_decisions(y_true, y_pred, sample_weight), "This report")
    wanted = wanted_labels(decisions, labels)
    names = _names(decisions.classes, wanted, target_names)
    tables = Averaged(counts_of(decisions, wanted), None)
    pre, rec, harmonic = _main_metrics(tables, zero_division)
    tpr = tables.value(recall)
    tnr = tables.value(specificity, "warn" if zero_division == "warn" else 0)
    iba = tilt(tpr * tnr, tpr, tnr, alpha)
    values = np.array([pre, rec, tnr, harmonic, np.sqrt(tpr * tnr), iba])
    rows = support(tables.counts, decisions)
    means = Averaged(tables.counts, "weighted").combine(values)
    classes: list[Line] = list(zip(names, values.T, rows, strict=True))
    if not output_dict:
        return _text(_IMBALANCED_COLUMNS, classes, [("avg / total", means, rows.sum())], digits)
    entries: list[tuple[str, object]] = [
        (name, dict(zip(_IMBALANCED_COLUMNS, [*cells, size], strict=True)))
        for name, cells, size in classes
    ]
    entries += zip([f"avg_{column}" for column in _IMBALANCED_COLUMNS[:-1]], means, strict=True)
    return _as_dict([*entries, ("total_support", rows.sum())])
