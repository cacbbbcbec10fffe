"""The metrics and curves of scores and probabilities against their originals."""

import inspect
from functools import partial, wraps

import numpy as np
import pytest
import scipy.stats

import clfeval
from clfeval.compat.sweep import table_scorer
from tests.compat.originals import (
    BINARY_CODINGS,
    CODINGS,
    assert_same,
    compare,
    every_class,
    indicators,
    original,
    outcome,
    pick,
    scores,
    softmax,
    weights,
)


def trials(count=40):
    return (np.random.default_rng(seed) for seed in range(count))


def two_classes(rng, codings=BINARY_CODINGS):
    rows = pick(rng, [2, 9, 70])
    return every_class(rng, pick(rng, codings)[:2], rows), scores(rng, rows), weights(rng, rows)


def several_classes(rng):
    rows, classes = pick(rng, [7, 50]), pick(rng, CODINGS)[: pick(rng, [3, 5])]
    return every_class(rng, classes, rows), softmax(rng, rows, len(classes)), classes


def test_binary_areas():
    for rng in trials(60):
        truth, score, weight = two_classes(rng, BINARY_CODINGS + CODINGS)
        max_fpr = pick(rng, [None, None, 0.05, 0.5, 1])
        if weight is None or len(set(truth[weight > 0])) == 2:
            compare(rng, "roc_auc_score", truth, score, sample_weight=weight, max_fpr=max_fpr)
        options = {"sample_weight": weight, "pos_label": truth[-1].item()}
        compare(rng, "average_precision_score", truth, score, **options)


def test_gini_and_ks():
    for rng in trials():
        truth, score, _ = two_classes(rng, BINARY_CODINGS + CODINGS)
        positive, count = truth == truth[0], rng.integers(1, 4, len(truth))
        options = {"pos_label": truth[0].item(), "sample_weight": count}
        area = original("roc_auc_score")(positive, score, sample_weight=count)
        assert clfeval.gini_score(truth, score, **options) == pytest.approx(2 * area - 1)
        samples = (score[each].repeat(count[each]).astype(float) for each in (positive, ~positive))
        gap = outcome(scipy.stats.ks_2samp, *samples)[0].statistic
        assert clfeval.ks_statistic(truth, score, sample_weight=count) == pytest.approx(gap)
        assert clfeval.ks_curve(truth, score, **options)[2].max() == pytest.approx(gap)


def test_gain_and_lift_by_brute_force():
    for rng in trials(20):
        truth, score, weight = two_classes(rng)
        mass = np.ones(len(truth)) if weight is None else weight + 1
        above = score >= np.unique(score)[::-1, None]
        rows, found = above @ mass / mass.sum(), above @ (mass * (truth == 1))
        found = found / found[-1]
        got = clfeval.cumulative_gain_curve(truth, score, sample_weight=mass)
        assert_same(got, (np.r_[0, rows], np.r_[0, found]))
        assert_same(clfeval.lift_curve(truth, score, sample_weight=mass), (rows, found / rows))


@pytest.mark.parametrize(
    "name", ["roc_curve", "precision_recall_curve", "det_curve", "confusion_matrix_at_thresholds"]
)
def test_curves(name):
    for rng in trials(60):
        truth, score, weight = two_classes(rng, BINARY_CODINGS + CODINGS)
        if name == "det_curve" and weight is not None:
            weight = weight + 1
        options = {"sample_weight": weight, "pos_label": pick(rng, [None, truth[-1].item()])}
        if name.endswith("curve"):
            options["drop_intermediate"] = pick(rng, [True, False])
        if compare(rng, name, truth, score, **options) is not None:
            pair = (
                outcome(f, truth, score, **options)[0]
                for f in (getattr(clfeval, name), original(name))
            )
            assert all(mine.dtype == theirs.dtype for mine, theirs in zip(*pair, strict=True))


def test_long_weighted_curves_never_step_back():
    rng = np.random.default_rng(0)
    truth, score, weight = rng.random(400_000) < 0.01, rng.random(400_000), rng.random(400_000)
    got = clfeval.roc_curve(truth, score, sample_weight=weight, drop_intermediate=False)
    assert_same(
        got, original("roc_curve")(truth, score, sample_weight=weight, drop_intermediate=False)
    )
    fpr, tpr, _ = got
    assert min(np.diff(fpr).min(), np.diff(tpr).min()) == 0
    assert fpr[-1] == tpr[-1] == 1
    area = clfeval.roc_auc_score(truth, score, sample_weight=weight)
    assert clfeval.auc(fpr, tpr) == pytest.approx(area, rel=1e-10)


def test_auc():
    for rng in trials(20):
        x = pick(rng, [np.sort, lambda each: np.sort(each)[::-1], np.asarray])(scores(rng, 9))
        compare(rng, "auc", x, scores(rng, 9), rtol=1e-4)


@pytest.mark.parametrize("name", ["roc_auc_score", "average_precision_score"])
def test_multilabel_areas(name):
    for rng in trials(30):
        rows, labels = pick(rng, [5, 11]), pick(rng, [2, 4, 9])
        truth = indicators(rng, rows, labels)
        if rng.random() < 0.7:
            truth[:, :2], truth[:2] = [0, 1], np.arange(labels) % 2 == [[1], [0]]
        options = {"average": pick(rng, [None, "micro", "macro", "weighted", "samples"])}
        if name == "roc_auc_score":
            options["max_fpr"] = pick(rng, [None, 0.4])
        weight = pick(rng, [None, rng.random(rows)])
        compare(rng, name, truth, scores(rng, truth.shape), sample_weight=weight, **options)


def test_multiclass_areas():
    for rng in trials(30):
        truth, chances, classes = several_classes(rng)
        options = {
            "average": pick(rng, [None, "micro", "macro", "weighted", "samples"]),
            "sample_weight": pick(rng, [None, rng.random(len(truth))]),
        }
        compare(
            rng, "average_precision_score", truth[:12], chances[:12], average=options["average"]
        )
        if rng.random() < 0.3:
            truth = np.where(truth == classes[1], classes[0], truth)
        compare(rng, "roc_auc_score", truth, chances, multi_class="ovr", labels=classes, **options)
        options = {"average": pick(rng, ["macro", "weighted"]), "labels": classes}
        compare(rng, "roc_auc_score", truth, chances, multi_class="ovo", **options)


def test_columns_in_threads():
    rng = np.random.default_rng(0)
    truth, chances = rng.integers(19, size=12_000), rng.dirichlet(np.ones(19), 12_000)
    expected = original("roc_auc_score")(truth, chances, multi_class="ovr", average=None)
    for table in (chances, np.asfortranarray(chances)):
        assert_same(clfeval.roc_auc_score(truth, table, multi_class="ovr", average=None), expected)


@pytest.mark.parametrize(
    "name", ["coverage_error", "label_ranking_loss", "label_ranking_average_precision_score"]
)
def test_label_rankings(name):
    for rng in trials(30):
        truth = indicators(rng, pick(rng, [3, 12]), pick(rng, [2, 5, 70]))
        weight, score = weights(rng, len(truth)), scores(rng, truth.shape)
        # The original ranks and divides in the scores' own type.
        rtol = 1e-6 if score.dtype == np.float32 else 1e-9
        compare(rng, name, truth, score, sample_weight=weight, rtol=rtol)


def test_row_rankings_across_blocks():
    rng = np.random.default_rng(0)
    truth, score = rng.random((60_000, 5)) < 0.4, rng.random((60_000, 5)).round(1)
    pairs = truth[:, :, None] & ~truth[:, None, :]
    wrong = (pairs & (score[:, :, None] <= score[:, None, :])).sum(axis=(1, 2))
    expected = np.mean(wrong / np.maximum(pairs.sum(axis=(1, 2)), 1))
    assert clfeval.label_ranking_loss(truth, score) == pytest.approx(expected, rel=1e-12)


def test_top_k_and_hinge():
    for rng in trials():
        truth, chances, classes = several_classes(rng)
        score, labels = scores(rng, chances.shape), pick(rng, [None, classes])
        if rng.random() < 0.4:
            (truth, score, _), labels = two_classes(rng, BINARY_CODINGS + CODINGS), None
        options = {"sample_weight": weights(rng, len(truth)), "labels": labels}
        compare(rng, "hinge_loss", truth, score.astype(float), **options)
        options |= {"k": pick(rng, [1, 2, 3]), "normalize": pick(rng, [True, False])}
        compare(rng, "top_k_accuracy_score", truth, score, **options)


@pytest.mark.parametrize(
    "name", ["log_loss", "brier_score_loss", "d2_log_loss_score", "d2_brier_score"]
)
def test_probability_losses(name):
    for rng in trials(60):
        truth, chances, classes = several_classes(rng)
        options = {"labels": pick(rng, [None, classes, classes[::-1]])}
        form = pick(rng, ["classes", "one column", "two columns", "one-hot"])
        if form == "one-hot":
            truth, options = (truth[:, None] == classes).astype(int), {}
        elif form != "classes":
            truth, options = two_classes(rng, BINARY_CODINGS + CODINGS)[0], {}
            chances = rng.random(len(truth)).round(pick(rng, [1, 9]))
            if form == "two columns":
                chances = np.c_[1 - chances, chances]
            elif "brier" in name:
                options["pos_label"] = pick(rng, [None, truth[0].item()])
        if name == "log_loss":
            options["normalize"] = pick(rng, [True, False])
        if name == "brier_score_loss":
            options["scale_by_half"] = pick(rng, ["auto", True, False])
        weight = pick(rng, [None, rng.random(len(truth))])
        compare(rng, name, truth, chances, sample_weight=weight, **options)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_log_loss_clips_by_type(dtype):
    got = clfeval.log_loss([0, 1], np.array([1, 0], dtype))
    assert got == pytest.approx(-np.log(float(np.finfo(dtype).eps)))


def test_calibration_curve():
    for rng in trials():
        rows = pick(rng, [4, 50, 5000])
        truth = every_class(rng, pick(rng, BINARY_CODINGS + CODINGS)[:2], rows)
        chances = rng.random(rows).round(pick(rng, [1, 2, 9]))
        options = {"n_bins": pick(rng, [1, 5, 10, 50]), "pos_label": truth[0].item()}
        strategy = pick(rng, ["uniform", "quantile"])
        compare(rng, "calibration_curve", truth, chances, strategy=strategy, **options)


# Every metric of predicted labels but the two reports, and F-beta, which needs its beta.
OF_LABELS = [
    getattr(clfeval, name)
    for name in clfeval.compat.__all__
    if {"y_pred", "y2"} & set(inspect.signature(getattr(clfeval, name)).parameters)
    and not name.startswith(("classification_report", "fbeta"))
]
SWEPT = [
    *((metric, {}) for metric in OF_LABELS),
    (clfeval.fbeta_score, {"beta": 2, "average": "weighted", "zero_division": np.nan}),
    (clfeval.precision_score, {"pos_label": 0, "zero_division": 1}),
    (clfeval.f1_score, {"average": "micro", "labels": [1, 5]}),
    (clfeval.confusion_matrix, {"labels": [1, 5, 0], "normalize": "pred"}),
    (clfeval.cohen_kappa_score, {"weights": "linear", "labels": [1, 0]}),
    (clfeval.balanced_accuracy_score, {"adjusted": True}),
    (clfeval.precision_recall_fscore_support, {"average": "macro"}),
    (partial(clfeval.recall_score, average=None), {}),
    (clfeval.make_index_balanced_accuracy()(clfeval.geometric_mean_score), {}),
    (clfeval.make_index_balanced_accuracy()(clfeval.accuracy_score), {}),
    (clfeval.make_index_balanced_accuracy(squared=False)(clfeval.f1_score), {"pos_label": 0}),
]


@pytest.mark.parametrize(("metric", "options"), SWEPT)
def test_one_sort_equals_a_call_per_threshold(metric, options):
    assert table_scorer(metric) is not None
    for rng in trials(6):
        truth, score = every_class(rng, np.arange(2), 9), scores(rng, 9)
        given = {"sample_weight": pick(rng, [None, rng.random(9)]), "metric_params": options}
        got = outcome(clfeval.metric_at_thresholds, truth, score, metric, **given)[0]
        expected = outcome(original("metric_at_thresholds"), truth, score, metric, **given)[0]
        assert_same((got[0].astype(float), got[1]), expected)
        assert got[0].dtype == expected[0].dtype


def test_thresholds_with_other_metrics():
    @wraps(clfeval.f1_score)
    def of_the_first_rows(y_true, y_pred):
        return clfeval.f1_score(y_true[:3], y_pred[:3])

    truth, score = [1, 0, 1, 1, 0], [0.9, 0.8, 0.7, 0.2, 0.1]
    got = clfeval.metric_at_thresholds(truth, score, of_the_first_rows)
    assert_same(got, (np.array([2 / 3, 0.5, 0.8, 0.8, 0.8]), np.array(score)))
    for rng in trials(6):
        truth, score = every_class(rng, np.arange(2), 9), scores(rng, 9)
        metric = original("accuracy_score")
        compare(rng, "metric_at_thresholds", truth, score, metric, sample_weight=weights(rng, 9))


@pytest.mark.parametrize("truth", [[1, 1, 1], [0, 0, 0]])
def test_thresholds_with_one_class(truth):
    given = (truth, [3, 2, 1], partial(clfeval.f1_score, average="macro"))
    assert_same(clfeval.metric_at_thresholds(*given), original("metric_at_thresholds")(*given))
