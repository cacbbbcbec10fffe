"""Every function beside its original, or beside the usual script where there is none."""

from collections.abc import Callable
from functools import partial

import imblearn.metrics
import numpy as np
import scipy.sparse
import scipy.special
import scipy.stats
import sklearn.calibration
import sklearn.metrics

import clfeval

Call = Callable[[], object]

PEER, COMPARABLE, MUST = "original", True, 3
CLASSES, LABELS = 10, 5
# Rows at which an original that loops in Python takes a few seconds.
ROW_LOOP_ROWS, METRIC_LOOP_ROWS, PAIR_LOOP_ROWS = 10_000, 1_000, 200_000

PER_CLASS = ["precision_score", "recall_score", "f1_score", "jaccard_score"]
RATES = ["sensitivity_score", "specificity_score", "geometric_mean_score"]
ANY_TASK = ["accuracy_score", "zero_one_loss", "hamming_loss", "multilabel_confusion_matrix"]
SINGLE_LABEL = [
    "balanced_accuracy_score",
    "matthews_corrcoef",
    "cohen_kappa_score",
    "confusion_matrix",
    "precision_recall_fscore_support",
    "sensitivity_specificity_support",
    "macro_averaged_mean_absolute_error",
]
REPORTS = ["classification_report", "classification_report_imbalanced"]
CURVES = ["roc_curve", "precision_recall_curve", "det_curve", "confusion_matrix_at_thresholds"]
AREAS = ["roc_auc_score", "average_precision_score"]
LOSSES = ["log_loss", "brier_score_loss", "d2_log_loss_score", "d2_brier_score"]


def original(name):
    homes = (sklearn.metrics, sklearn.calibration, imblearn.metrics)
    return next(getattr(home, name) for home in homes if hasattr(home, name))


def _gini(truth, score):
    return 2 * sklearn.metrics.roc_auc_score(truth, score) - 1


def _ks(truth, score):
    return scipy.stats.ks_2samp(score[truth == 1], score[truth == 0], method="asymp").statistic


def _ks_curve(truth, score):
    fpr, tpr, thresholds = sklearn.metrics.roc_curve(truth, score, drop_intermediate=False)
    return tpr, fpr, np.abs(tpr - fpr), thresholds


def _gain(truth, score):
    _, fp, _, tp, _ = sklearn.metrics.confusion_matrix_at_thresholds(truth, score)
    return np.r_[0, (tp + fp) / len(truth)], np.r_[0, tp / tp[-1]]


def _lift(truth, score):
    rows, found = _gain(truth, score)
    return rows[1:], found[1:] / rows[1:]


SCRIPTS = {
    "gini_score": _gini,
    "ks_statistic": _ks,
    "ks_curve": _ks_curve,
    "cumulative_gain_curve": _gain,
    "lift_curve": _lift,
    "npv_score": partial(sklearn.metrics.precision_score, pos_label=0),
}


def calls(rows: int, rng: np.random.Generator) -> dict[str, tuple[Call, Call]]:
    """Our call and the original's, by a name that says the task and any limit on the rows."""
    found: dict[str, tuple[Call, Call]] = {}

    def add(names, task, *args, most=None, **options):
        if most is not None:
            task, args = f"{task}, at most {most:,} rows", [each[:most] for each in args]
        for name in names:
            pair = getattr(clfeval, name), SCRIPTS.get(name) or original(name)
            found[f"`{name}`, {task}"] = tuple(partial(each, *args, **options) for each in pair)

    weight = rng.random(rows)
    truth = (rng.random(rows) < 0.3).astype(np.int64)
    margin = rng.normal(size=rows) + 2 * truth - 1
    chance, predicted = 1 / (1 + np.exp(-margin)), (margin > 0).astype(np.int64)
    binary = [*PER_CLASS, *RATES, *ANY_TASK, *SINGLE_LABEL, "class_likelihood_ratios", "npv_score"]
    add(binary, "binary", truth, predicted)
    add(["fbeta_score"], "binary", truth, predicted, beta=2)
    add(["f1_score", "confusion_matrix"], "weighted", truth, predicted, sample_weight=weight)
    add([*AREAS, *CURVES, *LOSSES, "calibration_curve"], "binary", truth, chance)
    add([name for name in SCRIPTS if name != "npv_score"], "binary", truth, chance)
    add([*AREAS, "roc_curve", "log_loss"], "weighted", truth, chance, sample_weight=weight)
    add(["roc_auc_score"], "partial", truth, chance, max_fpr=0.1)
    add(["calibration_curve"], "quantiles", truth, chance, n_bins=10, strategy="quantile")
    add(["hinge_loss"], "binary", truth, margin)
    add(["top_k_accuracy_score"], "binary", truth, chance, k=1)
    add(["auc"], "points", np.sort(chance), weight)

    few = min(rows, METRIC_LOOP_ROWS)
    found[f"`metric_at_thresholds`, F1, at most {METRIC_LOOP_ROWS:,} rows"] = tuple(
        partial(home.metric_at_thresholds, truth[:few], chance[:few], home.f1_score)
        for home in (clfeval, sklearn.metrics)
    )
    found["`make_index_balanced_accuracy`, G-mean"] = tuple(
        partial(home.make_index_balanced_accuracy()(home.geometric_mean_score), truth, predicted)
        for home in (clfeval, imblearn.metrics)
    )

    truth = rng.permutation(np.arange(rows) % CLASSES)
    margins = rng.normal(size=(rows, CLASSES)) + 2 * (truth[:, None] == np.arange(CLASSES))
    chances, predicted = scipy.special.softmax(margins, axis=1), margins.argmax(axis=1)
    task = f"{CLASSES} classes"
    add([*ANY_TASK, *SINGLE_LABEL, "geometric_mean_score"], task, truth, predicted)
    add([*PER_CLASS, *RATES], f"{task}, macro", truth, predicted, average="macro")
    add(REPORTS, task, truth, predicted)
    add(["cohen_kappa_score"], "quadratic", truth, predicted, weights="quadratic")
    names = np.array([f"class {number}" for number in range(CLASSES)])
    add(["f1_score"], "text labels", names[truth], names[predicted], average="macro")
    add([*LOSSES, "top_k_accuracy_score", "average_precision_score"], task, truth, chances)
    add(["hinge_loss"], task, truth, margins)
    add(["roc_auc_score"], f"{task}, one against the rest", truth, chances, multi_class="ovr")
    add(["roc_auc_score"], f"{task}, pairs", truth, chances, multi_class="ovo", most=PAIR_LOOP_ROWS)

    # Each row has a true and a false label, so that its own AUC is defined.
    truth = rng.random((rows, LABELS)) < 0.3
    truth[:, 0] = ~truth[:, 1]
    truth = truth.astype(np.int64)
    margins = rng.normal(size=truth.shape) + 2 * truth - 1
    predicted = (margins > 0).astype(np.int64)
    task = f"{LABELS} labels"
    add(ANY_TASK, task, truth, predicted)
    add(["classification_report"], task, truth, predicted, zero_division=0, most=PAIR_LOOP_ROWS)
    sparse = [scipy.sparse.csr_array(each) for each in (truth, predicted)]
    for average in ("micro", "samples"):
        add(["f1_score"], f"{task}, {average}", truth, predicted, average=average)
        add(["f1_score"], f"{task}, {average}, sparse", *sparse, average=average)
    add([*AREAS, "coverage_error"], task, truth, margins)
    add(AREAS, f"{task}, micro", truth, margins, average="micro")
    add(AREAS, f"{task}, samples", truth, margins, average="samples", most=METRIC_LOOP_ROWS)
    by_row = ["label_ranking_loss", "label_ranking_average_precision_score"]
    add(by_row, task, truth, margins, most=ROW_LOOP_ROWS)
    return found
