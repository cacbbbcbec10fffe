"""Thresholds, decision curves, gains, stability and the back-test, beside the usual scripts."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve
from sklearn.model_selection import StratifiedKFold

import clfeval

Call = Callable[[], object]
RISKS = np.arange(1, 100) / 100
EDGES = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75]


def _threshold_table(truth, score):
    fpr, recall, cuts = roc_curve(truth, score, drop_intermediate=False)
    positives = truth.sum()
    negatives = len(truth) - positives
    table = pd.DataFrame({"threshold": cuts, "recall": recall, "specificity": 1 - fpr})[1:]
    tp, fp = recall[1:] * positives, fpr[1:] * negatives
    return table.assign(
        precision=tp / (tp + fp),
        f1=2 * tp / (tp + fp + positives),
        queue_rate=(tp + fp) / len(truth),
    )


def _best_f1(truth, score):
    precision, recall, cuts = precision_recall_curve(truth, score)
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    return cuts[f1[:-1].argmax()]


def _cross_fitted_f1(truth, score):
    flagged = np.empty(len(truth), bool)
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(score, truth):
        flagged[test] = score[test] >= _best_f1(truth[train], score[train])
    return _best_f1(truth, score), confusion_matrix(truth, flagged)


def _decision_curve(truth, score):
    benefit = []
    for risk in RISKS:
        flagged = score >= risk
        tp, fp = (flagged & (truth == 1)).sum(), (flagged & (truth == 0)).sum()
        benefit.append((tp - fp * risk / (1 - risk)) / len(truth))
    return pd.DataFrame({"risk": RISKS, "net_benefit": benefit})


def _gains(frame):
    bands = pd.qcut(frame["score"], 10, labels=False, duplicates="drop")
    table = frame.groupby(bands).agg(
        low=("score", "min"), high=("score", "max"), rows=("truth", "size"), bad=("truth", "sum")
    )[::-1]
    good = table["rows"] - table["bad"]
    found = table["bad"].cumsum() / table["bad"].sum()
    return table.assign(
        lift=table["bad"] / table["rows"] / frame["truth"].mean(),
        ks=(found - good.cumsum() / good.sum()).abs(),
    )


def _psi(score, reference, segment=None):
    bands, edges = pd.qcut(reference, 10, labels=False, retbins=True)
    edges[[0, -1]] = -np.inf, np.inf
    then, now = np.bincount(bands) / len(bands), pd.cut(score, edges, labels=False)
    if segment is None:
        shares = pd.Series(now).value_counts(normalize=True).sort_index().to_numpy()
    else:
        shares = pd.crosstab(segment, now, normalize="index").clip(lower=1e-4).to_numpy()
    return ((shares - then) * np.log(shares / then)).sum(axis=-1)


def _backtest(frame):
    table = frame.groupby(pd.cut(frame["score"], [0, *EDGES, 1], right=False), observed=True).agg(
        rows=("truth", "size"), bad=("truth", "sum"), pd=("score", "mean")
    )
    return table.assign(
        jeffreys=stats.beta.cdf(
            table["pd"], table["bad"] + 0.5, table["rows"] - table["bad"] + 0.5
        ),
        binomial=stats.binom.sf(table["bad"] - 1, table["rows"], table["pd"]),
    )


def calls(rows: int, rng: np.random.Generator) -> dict[str, tuple[Call, Call]]:
    """For each job, clfeval's call and the usual script. Both start from arrays."""
    score, reference = expit(rng.normal(-1.4, 1.3, (2, rows)))
    truth = (rng.random(rows) < score).astype(np.int64)
    segment = rng.integers(0, min(max(rows // 200, 2), 1000), rows)
    usual = ["recall", "specificity", "precision", "f1", "queue_rate"]

    def ours(**more):
        return clfeval.evaluate(truth=truth, score=score, metrics=[], **more)

    def frame():
        return pd.DataFrame({"truth": truth, "score": score})

    def cross_fitted():
        choice = ours(intervals="none").threshold("f1")
        return choice.value, choice.cross_fitted

    return {
        "thresholds": (
            lambda: ours().thresholds(metrics=usual),
            lambda: _threshold_table(truth, score),
        ),
        "threshold": (lambda: ours().threshold("f1").value, lambda: _best_f1(truth, score)),
        "threshold, cross-fitted": (cross_fitted, lambda: _cross_fitted_f1(truth, score)),
        "decision_curve": (lambda: ours().decision_curve(), lambda: _decision_curve(truth, score)),
        "gains": (lambda: ours().gains(), lambda: _gains(frame())),
        "gains by segment": (
            lambda: ours(by=segment).gains(by_segment=True),
            lambda: frame().groupby(segment).apply(_gains),
        ),
        "stability": (lambda: ours().stability(reference), lambda: _psi(score, reference)),
        "stability by segment": (
            lambda: ours(by=segment).stability(reference),
            lambda: _psi(score, reference, segment),
        ),
        "backtest": (lambda: ours().backtest(edges=EDGES), lambda: _backtest(frame())),
    }
