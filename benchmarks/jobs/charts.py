"""Each chart from arrays to a PNG, beside scikit-learn's display or a matplotlib script."""

import io
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sklearn.metrics as sk
from sklearn.calibration import CalibrationDisplay
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit

import clfeval
from benchmarks import data
from clfeval import plots

PEER = "scikit-learn and matplotlib"
TRIALS = 5


def _saved(draw):
    def run():
        draw()
        plt.gcf().savefig(io.BytesIO(), format="png", dpi=100)
        plt.close("all")

    return run


def _lines(x, **ys):
    for name, y in ys.items():
        plt.plot(x, y, label=name)
    plt.legend(loc="lower right")


def _scripts(truth, score, other, segment):
    def counts():
        _, fp, _, tp, cuts = sk.confusion_matrix_at_thresholds(truth, score)
        return tp, fp, (tp + fp) / len(truth), cuts

    def ks():
        tp, fp, _, cuts = counts()
        _lines(cuts, positive=1 - tp / tp[-1], negative=1 - fp / fp[-1])

    def gain(lift=False):
        tp, _, share, _ = counts()
        _lines(share, model=tp / tp[-1] / (share if lift else 1))

    def thresholds():
        tp, fp, share, cuts = counts()
        f1 = 2 * tp / (tp + fp + tp[-1])
        _lines(cuts, precision=tp / (tp + fp), recall=tp / tp[-1], f1=f1, queue=share)

    def decision():
        tp, fp, _, cuts = counts()
        _lines(cuts, model=(tp - fp * cuts / (1 - cuts)) / len(truth))

    def segments():
        parts = pd.DataFrame({"y": truth, "p": score}).groupby(segment)
        areas = parts.apply(lambda part: sk.roc_auc_score(part.y, part.p))
        plt.plot(areas, areas.index, "o")

    def comparison():
        each = (sk.roc_auc_score, sk.average_precision_score, sk.brier_score_loss)
        plt.plot([metric(truth, other) - metric(truth, score) for metric in each], range(3), "o")

    return {
        "confusion": partial(sk.ConfusionMatrixDisplay.from_predictions, truth, score >= 0.5),
        "roc": partial(sk.RocCurveDisplay.from_predictions, truth, score),
        "precision_recall": partial(sk.PrecisionRecallDisplay.from_predictions, truth, score),
        "det": partial(sk.DetCurveDisplay.from_predictions, truth, score),
        "calibration": partial(CalibrationDisplay.from_predictions, truth, score, n_bins=10),
        "distribution": lambda: [plt.hist(score[truth == k], 40, alpha=0.5) for k in (0, 1)],
        "lift": partial(gain, lift=True),
        **{each.__name__: each for each in (ks, gain, thresholds, decision, segments, comparison)},
    }


def _trials(features, truth):
    for train, test in StratifiedShuffleSplit(TRIALS, test_size=0.1).split(features, truth):
        model = LogisticRegression().fit(features[train], truth[train])
        precision, recall, cuts = sk.precision_recall_curve(
            truth[test], model.predict_proba(features[test])[:, 1]
        )
        _lines(cuts, precision=precision[1:], recall=recall[1:])
    LogisticRegression().fit(features, truth)


def calls(rows: int, rng: np.random.Generator):
    plt.switch_backend("agg")
    truth, score = data.binary(rows, rng, 0.3)
    other, segment = np.clip(score + rng.normal(0, 0.1, rows), 0, 1), rng.integers(10, size=rows)
    scripts, found = _scripts(truth, score, other, segment), {}
    options = {"segments": {"by": segment}, "comparison": {"score": {"a": score, "b": other}}}

    def ours(name):
        given = {"truth": truth, "score": score, "metrics": [], **options.get(name, {})}
        chosen = {"metrics": ["auc", "ap", "brier"]} if name == "comparison" else {}
        return getattr(clfeval.evaluate(**given).plot, name)(**chosen)

    for name, script in scripts.items():
        found[f"`plot.{name}`"] = partial(ours, name), script
    both, predicted = np.column_stack([1 - score, score]), score >= 0.5
    for name, script, given in (
        ("RocCurveDisplay", "roc", score),
        ("PrecisionRecallDisplay", "precision_recall", score),
        ("DetCurveDisplay", "det", score),
        ("CalibrationDisplay", "calibration", score),
        ("ConfusionMatrixDisplay", "confusion", predicted),
        ("plot_confusion_matrix", "confusion", predicted),
        ("plot_roc", "roc", both),
        ("plot_precision_recall", "precision_recall", both),
        ("plot_ks_statistic", "ks", both),
        ("plot_cumulative_gain", "gain", both),
        ("plot_lift_curve", "lift", both),
        ("plot_calibration_curve", "calibration", [score]),
    ):
        call = getattr(plots, name)
        call = getattr(call, "from_predictions", call)
        found[f"`{name}`"] = partial(call, truth, given), scripts[script]
    found["`DiscriminationThreshold`"] = (
        lambda: plots.DiscriminationThreshold(LogisticRegression(), n_trials=TRIALS).fit(
            score[:, None], truth
        ),
        partial(_trials, score[:, None], truth),
    )
    return {name: tuple(map(_saved, pair)) for name, pair in found.items()}
