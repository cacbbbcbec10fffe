"""evaluate() against scikit-learn, SciPy and exact fractions."""

from fractions import Fraction

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

import clfeval
from clfeval.metrics.registry import find_metric
from tests.samples import binary, multiclass, multilabel

TP, FN, FP, TN = map(Fraction, (83, 46, 47, 74))
TPR, TNR = TP / (TP + FN), TN / (TN + FP)
CHANCE = ((TP + FN) * (TP + FP) + (TN + FP) * (TN + FN)) / 250**2
KAPPA = ((TP + TN) / 250 - CHANCE) / (1 - CHANCE)
WORKED = {
    "tp": TP, "fp": FP, "fn": FN, "tn": TN, "support": 129, "prevalence": Fraction(129, 250),
    "accuracy": Fraction(157, 250), "hamming_loss": Fraction(93, 250),
    "balanced_accuracy": (TPR + TNR) / 2, "precision": TP / 130, "recall": TPR,
    "specificity": TNR, "npv": TN / 120, "fpr": 1 - TNR, "fnr": 1 - TPR,
    "f1": 2 * TP / 259, "fbeta": 5 * TP / (5 * TP + 4 * FN + FP), "jaccard": TP / 176,
    "g_mean": (TPR * TNR) ** 0.5, "iba": (1 + (TPR - TNR) / 10) * TPR * TNR,
    "youden_j": TPR + TNR - 1, "kappa": KAPPA, "kappa_linear": KAPPA, "kappa_quadratic": KAPPA,
    "mcc": (TP * TN - FP * FN) / (129 * 121 * 130 * 120) ** 0.5,
    "lr_plus": TPR / (1 - TNR), "lr_minus": (1 - TPR) / TNR,
    "diagnostic_odds_ratio": TP * TN / (FP * FN), "queue_rate": Fraction(130, 250),
    "net_benefit": (TP - FP / 3) / 250, "ks": TPR + TNR - 1, "ks_threshold": 0.25,
}  # fmt: skip


@pytest.mark.parametrize("name", WORKED)
def test_a_worked_table(name):
    ev = clfeval.evaluate(
        truth=[1, 1, 0, 0],
        score=[0.25, 0.1] * 2,
        count=[83, 46, 47, 74],
        threshold=0.25,
        metrics=name,
    )
    assert ev[name].value == approx(float(WORKED[name]), rel=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("decimals", [None, 1])
def test_binary_scores(weighted, decimals):
    data = binary(decimals=decimals)
    y, p, w = data["y"], data["a"], data["w"] if weighted else None
    ev = clfeval.evaluate(truth=y, score=p, weight=w, max_fpr=0.23)
    fpr, tpr, _ = sk.roc_curve(y, p, sample_weight=w)
    for name, expected in {
        "roc_auc": sk.roc_auc_score(y, p, sample_weight=w),
        "gini": 2 * sk.roc_auc_score(y, p, sample_weight=w) - 1,
        "partial_auc": sk.roc_auc_score(y, p, sample_weight=w, max_fpr=0.23),
        "average_precision": sk.average_precision_score(y, p, sample_weight=w),
        "ks": np.abs(tpr - fpr).max(),
        "brier": sk.brier_score_loss(y, p, sample_weight=w),
        "log_loss": sk.log_loss(y, p, sample_weight=w),
        "f1_macro": sk.f1_score(y, p >= 0.5, sample_weight=w, average="macro"),
    }.items():
        assert ev[name].value == approx(expected, rel=1e-12), name


@pytest.mark.parametrize("shift", [0.2, 0.4, 0.7])
def test_the_ks_p_value_is_that_of_the_two_samples(shift):
    y = np.repeat([1, 0], [129, 121])
    score = np.random.default_rng(3).normal(size=250) + shift * y
    ev, exact = clfeval.evaluate(truth=y, score=score), stats.ks_2samp(score[:129], score[129:])
    assert ev["ks"].value == approx(exact.statistic)
    assert np.log(ev["ks_p_value"].value) == approx(np.log(exact.pvalue), rel=0.04, abs=0.05)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("make", [multiclass, multilabel])
def test_averages(make, weighted):
    data = make()
    y, p, w = data["y"], data["a"], data["w"] if weighted else None
    called = p.argmax(axis=1) if y.ndim == 1 else (p >= 0.5).astype(int)
    flags = np.eye(4)[y] if y.ndim == 1 else y
    ev = clfeval.evaluate(truth=y, score=p, weight=w)
    for how in ("macro", "weighted", "micro", None):
        options = {"average": how, "sample_weight": w}
        for name, expected in {
            "precision": sk.precision_score(y, called, **options),
            "recall": sk.recall_score(y, called, **options),
            "f1": sk.f1_score(y, called, **options),
            "jaccard": sk.jaccard_score(y, called, **options),
            "roc_auc": sk.roc_auc_score(flags, p, **options),
            "average_precision": sk.average_precision_score(flags, p, **options),
        }.items():
            found = ev.metrics(f"{name}_{how}" if how else name)["value"].to_numpy()
            assert found == approx(expected, rel=1e-12), (name, how)
    assert ev["accuracy"].value == approx(sk.accuracy_score(y, called, sample_weight=w))
    assert ev["hamming_loss"].value == approx(sk.hamming_loss(y, called, sample_weight=w))


def test_whole_task_metrics():
    data = multiclass()
    y, p = data["y"], data["a"]
    called, ev = p.argmax(axis=1), clfeval.evaluate(truth=y, score=p)
    for name, expected in {
        "balanced_accuracy": sk.balanced_accuracy_score(y, called),
        "g_mean": stats.gmean(sk.recall_score(y, called, average=None)),
        "mcc": sk.matthews_corrcoef(y, called),
        "kappa": sk.cohen_kappa_score(y, called),
        "kappa_linear": sk.cohen_kappa_score(y, called, weights="linear"),
        "kappa_quadratic": sk.cohen_kappa_score(y, called, weights="quadratic"),
        "roc_auc_ovo": sk.roc_auc_score(y, p, multi_class="ovo"),
        "top_2_accuracy": sk.top_k_accuracy_score(y, p, k=2),
        "brier": sk.brier_score_loss(y, p),
        "log_loss": sk.log_loss(y, p),
    }.items():
        assert ev[name].value == approx(expected, rel=1e-12), name


def test_averages_over_rows_leave_out_undefined_rows():
    data = multilabel()
    y, p = data["y"], data["a"]
    ev = clfeval.evaluate(truth=y, score=p)
    f1 = sk.f1_score(y, p >= 0.5, average="samples", zero_division=np.nan)
    mixed = (y.sum(axis=1) % 3) > 0
    assert ev["f1_samples"].value == approx(f1)
    assert ev["roc_auc_samples"].value == approx(
        sk.roc_auc_score(y[mixed], p[mixed], average="samples")
    )


def test_tied_classes_go_to_the_first_in_argmax_and_top_k():
    ev = clfeval.evaluate(truth=[0, 1, 2, 0], score=np.full((4, 3), 1 / 3))
    assert [ev[n].value for n in ("accuracy", "top_1_accuracy", "top_2_accuracy")] == [
        0.5,
        0.5,
        0.75,
    ]


def test_aliases_and_unknown_names():
    assert [find_metric(n).name for n in ("AUC", "ppv_macro", "sensitivity")] == [
        "roc_auc",
        "precision_macro",
        "recall",
    ]
    with pytest.raises(clfeval.InputError, match="Did you mean 'recall'"):
        find_metric("recal")
