"""`evaluate()`: from predictions to an `Evaluation`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal

from clfeval.analyses.context import Context
from clfeval.analyses.estimate_store import EstimateStore, MetricNames, Settings
from clfeval.analyses.selection import Label, position
from clfeval.analyses.thresholds.choice import ThresholdChoice, as_threshold
from clfeval.api.evaluation import Evaluation
from clfeval.api.types import Columns, Data, NamedColumns, Threshold
from clfeval.backends.opening import open_backend, open_data
from clfeval.core.errors import InputError, option
from clfeval.core.schema import ALL_ROWS
from clfeval.inference.backend import Backend
from clfeval.inference.estimating import Intervals, IntervalSettings
from clfeval.io.containers import library_of
from clfeval.io.dask_columns import computed_together
from clfeval.io.frame import Frame
from clfeval.io.request import Direction, Request, as_names
from clfeval.io.score_kinds import StatedKind
from clfeval.io.thresholds import is_saved_choice, saved_threshold
from clfeval.metrics.declaration import Metric
from clfeval.metrics.registry import find_metric

MOST_CALIBRATION_BINS = 1000


def evaluate(
    data: "Data | None" = None,
    *,
    truth: Columns | None = None,
    score: NamedColumns | None = None,
    class_scores: NamedColumns | None = None,
    prediction: NamedColumns | None = None,
    classes: Iterable[Label] | None = None,
    positive: Label | None = None,
    threshold: Threshold = None,
    direction: Direction | Mapping[str, Direction] = "higher",
    score_kind: StatedKind | Mapping[str, StatedKind] | None = None,
    grades: Iterable[Label] | Mapping[str, Iterable[Label]] | None = None,
    weight: Columns | None = None,
    count: Columns | None = None,
    by: NamedColumns | None = None,
    by_each: NamedColumns | None = None,
    cluster: Columns | None = None,
    baseline: str | None = None,
    metrics: MetricNames = None,
    intervals: Intervals = "auto",
    confidence: float = 0.95,
    resamples: int = 1000,
    seed: int = 0,
    beta: float = 2.0,
    max_fpr: float = 0.1,
    calibration_bins: int = 10,
    missing: Literal["error", "drop"] = "error",
    ignore: Label | Iterable[Label] | None = None,
    label_separator: str | None = None,
    fold_case: bool = False,
    truth_file: "Data | None" = None,
    id: str | Sequence[str] | None = None,
    sheet: str | None = None,
    truth_sheet: str | None = None,
    date_format: str | None = None,
) -> Evaluation:
    """Evaluate one or several models from their predictions.

    Parameters
    ----------
    data : path or dataframe, optional
        It may be a Dask or Spark dataframe, or a Polars lazy frame. The other keywords then name
        its columns. Without it, they are arrays.
    truth : str, list of str or array-like
        The true labels. Several 0/1 columns make the task multilabel.
    score : str, list of str, array-like or dict, optional
        The positive class's score, a column per model. A 2-D array or a list column holds class
        scores. A dict names the models.
    class_scores : str, list of str or dict, optional
        A column per class, by name or glob. The columns are matched to the labels by name. A dict
        names several models.
    prediction : str, list of str, array-like or dict, optional
        The predicted labels. Label metrics use them if they are given, and otherwise the threshold
        or the best-scored class.
    classes : list, optional
        The classes and their order, where the columns' names do not give them.
    positive : label, optional
        The positive label. It is known for 0/1, -1/1, true/false and yes/no.
    threshold : float, str, list, dict or ThresholdChoice, optional
        Scores at it or beyond are positive. By default it is 0.5 for probabilities and 0 for
        logits, and other scores have none. A dict gives one per model or label. A
        `ThresholdChoice` comes from `Evaluation.threshold`, and a saved one from `included`.
    direction : {"higher", "lower"} or dict, default "higher"
        Which scores mean positive. A dict gives it by model name.
    score_kind : {"probability", "logit", "rank", "confidence"} or dict, optional
        What the scores are. A "confidence" is the probability of the predicted label. By default,
        scores within 0 to 1 are probabilities. A dict gives it by model name.
    grades : list or dict, optional
        The values of a text score, lowest first. An ordered categorical needs none. A dict gives
        them by model name.
    weight : str or array-like, optional
        Sampling weights. Intervals do not change with their scale.
    count : str or array-like, optional
        How many rows each row stands for.
    by : str, list of str, array-like or dict, optional
        The segments. Several columns are crossed. `"opened:month"` groups dates, by `day`, `week`,
        `month`, `quarter` or `year`. `"age:30,45,60"` bands a number, as do `"age:quartile"`,
        `"age:quintile"` and `"age:decile"`.
    by_each : str, list of str or dict, optional
        Groupings side by side, where `by` crosses them. Segments are named like `region=north`.
        Give arrays in a dict, which names them.
    cluster : str or array-like, optional
        Rows that are not independent share a value, such as a patient's id.
    baseline : str, optional
        The model that the others are compared with. By default, the first.
    metrics : str, Metric or list, optional
        Compute only these. Give names, or your own from `clfeval.metric`.
    intervals : {"auto", "bootstrap", "bca", "none"}, default "auto"
        How intervals are computed. "auto" uses each metric's own method, "bootstrap" the
        percentile bootstrap, and "bca" the bias-corrected and accelerated one.
    confidence : float, default 0.95
        The intervals' level.
    resamples : int, default 1000
        How many times the bootstrap resamples.
    seed : int, default 0
        The seed for the bootstrap and for folds.
    beta : float, default 2.0
        How many times as much recall counts as precision in `fbeta`.
    max_fpr : float, default 0.1
        The false positive rate at which `partial_auc` ends.
    calibration_bins : int, default 10
        The number of bins for `ece`, `mce` and the reliability table.
    missing : {"error", "drop"}, default "error"
        What to do with missing values, and with predictions that have no truth.
    ignore : label or list, optional
        True labels whose rows are left out and counted, such as -100 or 255.
    label_separator : str, optional
        What separates several labels in a cell, as in `joy, love`. An empty cell holds none.
    fold_case : bool, default False
        Take labels that differ only in case as one.
    truth_file : path or dataframe, optional
        A second table, which holds the truth.
    id : str or list of str, optional
        The columns to join `truth_file` by. Without them, rows are joined by position.
    sheet : str, optional
        The sheet to read, if `data` is a workbook.
    truth_sheet : str, optional
        The sheet to read, if `truth_file` is a workbook.
    date_format : str, optional
        How the dates in `by` are written, such as `"%d/%m/%Y"`.

    Returns
    -------
    Evaluation
        Print it for a summary, or index it by a metric's name.

    Raises
    ------
    InputError
        If the input cannot be evaluated. The message gives the cause and the remedy.

    Examples
    --------
    From arrays:

    >>> from clfeval import evaluate
    >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
    >>> ev["roc_auc"].value
    0.75

    From a file, with two models and segments:

    >>> ev = evaluate(
    ...     "examples/breast_cancer.csv",
    ...     truth="diagnosis",
    ...     positive="malignant",
    ...     score=["logistic", "forest"],
    ...     by="size",
    ... )
    >>> print(ev.get("roc_auc", model="logistic"))
    0.938 (0.917 to 0.955)
    """
    options = dict(locals())
    request, settings = make_request(options), make_settings(options)
    needs_rows = None
    if cluster is not None:
        needs_rows = option("cluster")
    elif intervals in ("bootstrap", "bca"):
        needs_rows = option("intervals", intervals)
    frame = _frame(data, request, truth_file, id, sheet, truth_sheet)
    context = make_context(open_backend(request, frame, needs_rows), settings, baseline)
    return Evaluation(
        context, as_pandas=holds_pandas(options, data), input_paths=_files(data, truth_file)
    )


def make_request(options: Mapping[str, Any]) -> Request:
    """What to read, from the keywords of `evaluate()`."""
    given = {field.name: options[field.name] for field in fields(Request)}
    given |= {name: as_lists(given[name]) for name in ("classes", "grades")}
    if isinstance(choice := given["threshold"], ThresholdChoice):
        given["threshold"] = as_threshold(choice)
    elif is_saved_choice(choice):
        given["threshold"] = saved_threshold(choice)
    return Request(**dict(zip(given, computed_together(*given.values()), strict=True)))


def as_lists(labels: Iterable[Label] | Mapping[str, Iterable[Label]] | None) -> object:
    """Labels, or each model's, in a form that can be read more than once."""
    if isinstance(labels, Mapping):
        return {model: as_lists(of_model) for model, of_model in labels.items()}
    return None if labels is None else list(labels)


def make_settings(options: Mapping[str, Any]) -> Settings:
    """How to evaluate, from the keywords of `evaluate()`."""
    intervals = (options[name] for name in ("intervals", "confidence", "resamples", "seed"))
    return Settings(
        metrics=_declared(options["metrics"]),
        intervals=IntervalSettings(*intervals),
        parameters=_parameters(options["beta"], options["max_fpr"], options["calibration_bins"]),
    )


def make_context(backend: Backend, settings: Settings, baseline: str | None) -> Context:
    """For rows that have been read. A job past a limit is refused here, before any of it."""
    if baseline is not None:
        number = position(str(baseline), backend.schema.model_names, "model")
        settings = replace(settings, baseline=number)
    store = EstimateStore(backend, settings)
    store.check_size(store.chosen, [ALL_ROWS, *backend.schema.groupings])
    return Context(store)


def holds_pandas(options: Mapping[str, Any], data: object) -> bool:
    """Whether tables should come back as pandas."""
    given = [data, *(options[name] for name in ("truth", "score", "class_scores", "prediction"))]
    if isinstance(options["score"], Mapping):
        given += options["score"].values()
    return "pandas" in map(library_of, given)


def _files(*inputs: object) -> set[Path]:
    if not any(isinstance(given, str | os.PathLike) for given in inputs):
        return set()
    from clfeval.io.files.sources import source_files

    return set(source_files(*inputs))


def _declared(metrics: MetricNames) -> list[Metric] | None:
    if metrics is None:
        return None
    return [
        find_metric(name) for name in ([metrics] if isinstance(metrics, str | Metric) else metrics)
    ]


def _parameters(beta: float, max_fpr: float, bins: int) -> dict[str, float]:
    if not (isinstance(beta, Real) and beta >= 0):
        raise InputError(f"{option('beta', beta)} is not a number, 0 or more. Try 2")
    if not (isinstance(max_fpr, Real) and 0 < max_fpr <= 1):
        raise InputError(f"{option('max_fpr', max_fpr)} is not above 0 and at most 1. Try 0.1")
    if not (isinstance(bins, Integral) and 1 <= bins <= MOST_CALIBRATION_BINS):
        raise InputError(
            f"{option('calibration_bins', bins)} is not a whole number from 1 to "
            f"{MOST_CALIBRATION_BINS:,}. Try 10"
        )
    return {"beta": beta, "max_fpr": max_fpr, "bins": bins}


def _frame(
    data: object,
    request: Request,
    truth_file: object,
    ids: str | Sequence[str] | None,
    sheet: str | None,
    truth_sheet: str | None,
) -> Frame | None:
    frame = None if data is None else open_data(data, sheet)
    if truth_file is None:
        if ids is not None:
            raise InputError(f"{option('id')} joins a second file. Give {option('truth_file')} too")
        return frame
    if frame is None or (columns := as_names(request.truth)) is None:
        raise InputError(
            f"{option('truth_file')} needs the predictions as a dataframe or a path, and the name "
            f"of its column in {option('truth')}"
        )
    from clfeval.io.joining import join_truth

    truth = open_data(truth_file, truth_sheet)
    return join_truth(
        frame, truth, columns, as_names(ids) or [], drop_unmatched=request.missing == "drop"
    )
