"""The Rust libraries' calls, each on the input types that it is fastest with."""

import numpy as np
import polars as pl
import polars_ds
import rapidstats
import scors

from benchmarks.measuring import Call


def _frame(truth, score, **more) -> pl.DataFrame:
    return pl.DataFrame({"truth": truth, "score": score, **more})


def _query(frame: pl.DataFrame, query) -> Call:
    return lambda: frame.select(query("truth", "score")).item()


def roc_auc(truth, score) -> dict[str, Call]:
    flags, frame = truth.astype(np.uint8), _frame(truth.astype(bool), score)
    return {
        "scors": lambda: scors.roc_auc(flags, score),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(*frame),
        "polars-ds": _query(_frame(truth.astype(np.uint32), score), polars_ds.query_roc_auc),
    }


def weighted_roc_auc(truth, score, weight) -> dict[str, Call]:
    flags, frame = truth.astype(np.uint8), _frame(truth.astype(bool), score, weight=weight)
    return {
        "scors": lambda: scors.roc_auc(flags, score, weights=weight),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(*frame),
    }


def average_precision(truth, score) -> dict[str, Call]:
    flags, frame = truth.astype(np.uint8), _frame(truth.astype(bool), score)
    return {
        "scors": lambda: scors.average_precision(flags, score),
        "rapidstats": lambda: rapidstats.metrics.average_precision(*frame),
    }


def ks(truth, score) -> dict[str, Call]:
    frame = _frame(truth.astype(bool), score)
    query = polars_ds.ks_2samp("truth", "score", is_binary=True)
    return {
        "rapidstats": lambda: rapidstats.metrics.max_ks(*frame),
        "polars-ds": lambda: frame.select(query).item()["statistic"],
    }


def _matrices(truth, predicted) -> dict[str, Call]:
    frame = _frame(truth.astype(bool), predicted.astype(bool))
    numbers = _frame(truth.astype(np.uint32), predicted.astype(np.float64))
    return {
        "rapidstats": lambda: vars(rapidstats.metrics.confusion_matrix(*frame)),
        "polars-ds": _query(numbers, polars_ds.query_confusion_matrix),
    }


def confusion_matrix(truth, predicted) -> dict[str, Call]:
    def matrix(cells):
        return [[cells["tn"], cells["fp"]], [cells["fn"], cells["tp"]]]

    calls = _matrices(truth, predicted)
    return {name: lambda call=call: matrix(call()) for name, call in calls.items()}


def f1(truth, predicted) -> dict[str, Call]:
    def score(cells):
        return 2 * cells["tp"] / (2 * cells["tp"] + cells["fp"] + cells["fn"])

    calls = _matrices(truth, predicted)
    return {name: lambda call=call: score(call()) for name, call in calls.items()}


def log_loss(truth, score) -> dict[str, Call]:
    return {"polars-ds": _query(_frame(truth.astype(np.float64), score), polars_ds.query_log_loss)}


def brier(truth, score) -> dict[str, Call]:
    frame = _frame(truth.astype(bool), score)
    return {
        "rapidstats": lambda: rapidstats.metrics.brier_loss(*frame),
        "polars-ds": _query(_frame(truth.astype(np.float64), score), polars_ds.query_l2),
    }


def bootstrap_auc(truth, score) -> dict[str, Call]:
    frame = _frame(truth.astype(bool), score)
    # Poisson is its faster method, but crashes the process when asked for all 1,000 at once.
    tenths = [rapidstats.Bootstrap(100, sampling_method="poisson", seed=k) for k in range(10)]
    return {"rapidstats": lambda: [each.roc_auc(*frame) for each in tenths]}
