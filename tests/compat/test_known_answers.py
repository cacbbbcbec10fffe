"""Small inputs whose answer can be worked out by hand, many where the originals go wrong."""

import numpy as np
import pandas as pd
import pytest

import clfeval as c
from tests.compat.originals import assert_same

nan = np.nan
# 250 rows: TP 83, FN 46, FP 47, TN 74.
TABLE = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [83, 46, 47, 74], axis=1)
TPR, TNR = 83 / 129, 74 / 121
UP = np.nextafter


@pytest.mark.parametrize(
    ("function", "options", "expected"),
    [
        (c.accuracy_score, {}, 157 / 250),
        (c.recall_score, {}, TPR),
        (c.precision_score, {}, 83 / 130),
        (c.specificity_score, {}, TNR),
        (c.npv_score, {}, 74 / 120),
        (c.f1_score, {}, 166 / 259),
        (c.fbeta_score, {"beta": 5**0.5}, 498 / 775),
        (c.balanced_accuracy_score, {"adjusted": True}, TPR + TNR - 1),
        (c.geometric_mean_score, {}, (TPR * TNR) ** 0.5),
        (c.cohen_kappa_score, {}, 2 * (83 * 74 - 46 * 47) / (130 * 121 + 129 * 120)),
        (c.class_likelihood_ratios, {}, (TPR / (1 - TNR), (1 - TPR) / TNR)),
    ],
)
def test_worked_table(function, options, expected):
    assert_same(function(*TABLE, **options), expected, rtol=1e-12)


@pytest.mark.parametrize(
    ("truth", "score", "expected"),
    [
        ([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], 3 / 4),
        ([0, 1, 1, 0, 0], [0.3] * 5, 1 / 2),
        ([0, 1, 0, 1], [1e-300, 2e-300, 3e-300, 4e-300], 3 / 4),
        ([0, 1, 1, 0], [-0.0, 0.0, 0.0, -0.0], 1 / 2),
        ([0, 1, 0, 1], 2**60 + np.arange(4), 3 / 4),
        ([0, 0, 1, 0, 1, 1], np.arange(40, 46, dtype=np.float32), 8 / 9),
        ([1, 1, 0, 1, 0, 0], range(6), 1 / 9),
        ([1, -1, 1, -1], [0.9, 0.1, 0.4, 0.5], 3 / 4),
        ([1, 0, 1, 0], [-2.0, UP(-2.0, 0), 7.5, UP(7.5, 8)], 1 / 4),
        (pd.Series([0, 0, 1, 1], index=[3, 2, 1, 0]), np.arange(4), 1),
    ],
)
def test_auc_is_the_share_of_pairs_in_order(truth, score, expected):
    assert c.roc_auc_score(truth, score) == pytest.approx(expected, rel=1e-12)
    assert c.gini_score(truth, score) == pytest.approx(2 * expected - 1, abs=1e-12)


def test_ties_are_one_block():
    assert c.average_precision_score([1, 1, 0, 0, 0, 1], [6, 6, 6, 6, 2, 2]) == 0.5
    assert c.average_precision_score([1, 0, 0, 0, 0], [4] * 5) == 0.2
    assert c.ks_statistic([1, 1, 1, 0, 0, 0], [0.5] * 6) == 0
    gain = c.cumulative_gain_curve([1] * 3 + [0] * 7, [9] + [5] * 8 + [1])
    assert np.interp([0.1, 0.3, 0.5, 0.9], *gain) == pytest.approx([1 / 3, 1 / 2, 2 / 3, 1])
    area = c.roc_auc_score([1, 0, 1, 0, 0, 1], [9, 7, 7, 4, 3, 1], max_fpr=0.25)
    assert area == pytest.approx(29 / 42)


def test_average_precision_is_a_step_sum():
    assert c.average_precision_score([0, 1, 0, 1], [1, 8, 3, 9]) == 1
    assert c.average_precision_score([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]) == pytest.approx(5 / 6)


def test_sums_are_wide_whatever_came_in():
    weight = np.array([2**24, 1, 1, 1, 1], np.float32)
    area = c.roc_auc_score([1, 1, 1, 0, 0], [9, 8, 2, 5, 1], sample_weight=weight)
    assert area == pytest.approx(1 - 1 / (2 * (2**24 + 2)), rel=1e-14)
    truth = np.repeat(np.array([1, 0], np.int8), [2**24 + 1, 1])
    *_, tp, thresholds = c.confusion_matrix_at_thresholds(truth, truth.astype(np.float32))
    assert (tp.tolist(), thresholds.tolist()) == ([2**24 + 1] * 2, [1, 0])
    pair = np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [90_000, 10_000, 20_000, 80_000], axis=1)
    assert c.matthews_corrcoef(*pair) == pytest.approx(70 / 9900**0.5)
    lopsided = c.matthews_corrcoef([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=[1e17, 1, 1, 3])
    assert lopsided == pytest.approx(0.75)
    assert c.confusion_matrix([0, 1, 1], [0, 1, 1], sample_weight=[2**62] * 3)[1, 1] == 2**63
    assert c.log_loss([1, 0], [2.0**-40, 0.5]) == pytest.approx(20.5 * np.log(2))


@pytest.mark.parametrize(
    "call",
    [
        lambda: c.roc_auc_score([1, 1, 1], [0.2, 0.5, 0.9]),
        lambda: c.roc_auc_score(np.zeros((2, 2)), np.eye(2), average="weighted"),
        lambda: c.roc_auc_score([0, 0, 0], np.eye(3), multi_class="ovo", labels=[0, 1, 2]),
        lambda: c.gini_score([0, 0], [1, 2]),
        lambda: c.ks_statistic(["a", "a"], [1, 2]),
        lambda: c.cohen_kappa_score([0, 0, 0], [0, 0, 0]),
        lambda: c.balanced_accuracy_score([1, 1], [1, 1], adjusted=True),
        lambda: c.class_likelihood_ratios([1, 1], [1, 1]),
        lambda: c.class_likelihood_ratios([0, 0], [0, 0], replace_undefined_by=1.0),
        lambda: c.d2_brier_score([1, 1], [0.2, 0.9]),
        lambda: c.d2_log_loss_score([1, 1], [0.2, 0.9], labels=[0, 1]),
        lambda: c.lift_curve([0, 0], [1, 2])[1],
    ],
)
def test_undefined_is_nan_with_a_warning_at_the_callers_line(call):
    with pytest.warns(c.UndefinedMetricWarning) as caught:
        assert np.isnan(call()).all()
    assert {each.filename for each in caught} == {__file__}


def test_a_class_that_is_never_true():
    chances = [[0.7, 0.2, 0.1], [0.1, 0.8, 0.1]]
    with pytest.warns(c.UndefinedMetricWarning):
        areas = c.roc_auc_score([0, 1], chances, multi_class="ovr", labels=[0, 1, 2], average=None)
    assert_same(areas, np.array([1, 1, nan]))
    with pytest.warns(UserWarning, match="no true rows|undefined"):
        assert np.isnan(c.balanced_accuracy_score([1, 1, 1], [1, 0, 1], adjusted=True))
    assert c.macro_averaged_mean_absolute_error([1, 1, 2], [1, 3, 2]) == 0.5


def test_what_one_class_still_defines():
    assert c.brier_score_loss([1, 1], [0.75, 0.5]) == 5 / 32
    assert c.f1_score([1, 1, 0, 0], [0, 0, 1, 0], zero_division=1.0) == 0
    assert c.specificity_score([0, 0], [0, 0]) == 1
    assert c.hinge_loss([1, 1], [0.5, 2]) == 0.25
    assert c.hinge_loss([0, 0], [0.5, 2]) == 2.25
    assert c.hinge_loss(["b", "b"], [0.5, 2], labels=["a", "b"]) == 0.25


def test_weights():
    got = c.precision_recall_curve([0, 1, 0, 1], [9, 7, 4, 2], sample_weight=[0, 1, 1, 1])
    assert_same(got, tuple(map(np.array, ([2 / 3, 0.5, 1, 1], [1, 0.5, 0.5, 0], [2, 4, 7]))))
    assert c.accuracy_score([0, 1, 1], [0, 1, 0], sample_weight=pd.Series([1.0, 5, 2])) == 0.75
    assert c.specificity_score([0, 0, 0, 1], [0, 0, 1, 1], sample_weight=[2] * 4) == 2 / 3


def test_the_same_label_in_different_types():
    nullable = pd.Series([True, False, True], dtype="boolean"), pd.Series([1, 0, 0], dtype="Int64")
    assert c.accuracy_score(*nullable) == 2 / 3
    assert c.accuracy_score(np.array([0, 1, 1]), np.array([0.0, 1, 1])) == 1
    hashes = np.array([2**60 + 1, 2**60 + 2, 5])
    assert c.accuracy_score(hashes.astype(np.uint64), hashes[[1, 0, 2]]) == 1 / 3
    assert c.f1_score(pd.Series([0, 1, 1], dtype=object), [0, 1, 0]) == 2 / 3
    assert c.f1_score(pd.Categorical(["a", "b", "b"]), ["a", "b", "a"], pos_label="b") == 2 / 3
    assert c.f1_score([[1, -1], [1, 1]], [[1, 1], [-1, 1]], average="micro") == 2 / 3


def test_thresholded_predictions_are_coded_like_the_truth():
    for metric in (c.accuracy_score, lambda truth, predicted: np.mean(truth == predicted)):
        got = c.metric_at_thresholds([-1, 1, 1], [1, 8, 9], metric)
        assert_same(got, (np.array([2 / 3, 1, 2 / 3]), np.array([9, 8, 1])))


def test_certain_probabilities_fall_in_the_outer_bins():
    got = c.calibration_curve([0, 1, 1, 0], [0, 0.125, 0.875, 1], n_bins=4)
    assert_same(got, (np.array([0.5, 0.5]), np.array([0.0625, 0.9375])))


def test_a_rounded_softmax_is_accepted():
    chances = np.random.default_rng(0).dirichlet(np.ones(20), 100)
    truth = np.arange(100) % 20
    exact = c.roc_auc_score(truth, chances, multi_class="ovr")
    for saved in (chances.round(4), chances.astype(np.float16)):
        assert c.roc_auc_score(truth, saved, multi_class="ovr") == pytest.approx(exact, abs=1e-3)


def test_too_few_names_lose_no_class():
    with pytest.warns(UserWarning, match="1 name for 2 classes"):
        report = c.classification_report(
            [0, 1], [0, 1], labels=[0, 1], target_names=["a"], output_dict=True
        )
    assert list(report)[:2] == ["a", "1"]


@pytest.mark.parametrize(
    "name", ["log_loss", "brier_score_loss", "d2_log_loss_score", "d2_brier_score"]
)
@pytest.mark.parametrize(
    ("value", "problem"), [(np.nan, "no value"), (np.inf, "an infinite"), (-0.1, "outside 0 to 1")]
)
def test_a_bad_probability_in_a_late_block_is_found(name, value, problem):
    chances = np.full(1_200_000, 0.5)
    chances[1_100_000] = value
    with pytest.raises(c.InputError, match=f"{problem}.*1,100,000"):
        getattr(c, name)(np.arange(len(chances)) % 2, chances)
