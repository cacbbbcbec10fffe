import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression

import clfeval
from clfeval import InputError
from tests.remote import remote
from tests.samples import TASKS, assert_same, binary, multiclass, take

each_kind = pytest.mark.parametrize("kind", ["bins", "isotonic", "smooth"])


def evaluate(data, score="b", **keywords):
    return clfeval.evaluate(data, truth="y", score=score, **{"metrics": "ece", **keywords})


def test_bins_agree_with_scikit_learn_and_wilson():
    data = binary(1000)
    for strategy in ("uniform", "quantile"):
        table = evaluate(data).calibration(bins=8, strategy=strategy)
        observed, predicted = calibration_curve(data["y"], data["b"], n_bins=8, strategy=strategy)
        assert table["observed"].to_numpy() == pytest.approx(observed)
        assert table["predicted"].to_numpy() == pytest.approx(predicted)
        for row in table.iter_rows(named=True):
            inside = (data["b"] >= row["score_from"]) & (data["b"] <= row["score_to"])
            assert (row["rows"], row["positives"]) == (inside.sum(), data["y"][inside].sum())
            right = binomtest(row["positives"], row["rows"]).proportion_ci(method="wilson")
            assert (row["low"], row["high"]) == pytest.approx(right)


def test_isotonic_blocks_agree_with_scikit_learn():
    data = binary(1000, decimals=2)
    table = evaluate(data, weight="w").calibration("isotonic")
    right = IsotonicRegression().fit(data["b"], data["y"], data["w"])
    for end in ("score_from", "score_to"):
        assert table["observed"].to_numpy() == pytest.approx(right.predict(table[end].to_numpy()))
    assert table["rows"].sum() == pytest.approx(data["w"].sum())


def test_the_smooth_curve_finds_a_rare_outcome_with_a_useful_band():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-8, 2, 10_000)
    y = rng.random(10_000) < expit(log_odds)
    table = evaluate({"y": y, "b": expit(log_odds + 3)}).calibration("smooth")
    right = expit(logit(table["predicted"].to_numpy()) - 3)
    assert y.sum() < 40
    assert ((table["low"].to_numpy() < right) & (right < table["high"].to_numpy())).mean() > 0.9
    assert np.quantile(table["high"], 0.5, weights=table["rows"], method="inverted_cdf") < 0.005


@each_kind
def test_counts_are_rows_and_the_scale_of_weights_is_nothing(kind):
    data = binary(decimals=2)
    repeated = take(data, np.arange(300).repeat(data["n"]))
    assert_same(
        evaluate(data, count="n").calibration(kind), evaluate(repeated).calibration(kind), 1e-7
    )
    for cluster in (None, "site"):
        plain, scaled = (
            evaluate(data, weight=w, cluster=cluster).calibration(kind).drop("rows", "positives")
            for w in (data["w"], data["w"] * 1e-4)
        )
        assert_same(plain, scaled, 1e-7)


@each_kind
def test_copies_within_a_cluster_add_no_certainty(kind):
    data = {**binary(2000), "id": np.arange(2000)}
    copied = take(data, np.arange(2000).repeat(5))
    once, clustered, naive = (
        each.calibration(kind).select(pl.col("high") - pl.col("low")).to_series().median()
        for each in (evaluate(data), evaluate(copied, cluster="id"), evaluate(copied))
    )
    assert clustered == pytest.approx(once, rel=0.06)
    assert naive < 0.55 * once


@each_kind
@pytest.mark.parametrize(
    ("y", "p"),
    [
        ([1], [0.3]),
        ([0, 0, 0], [0.1, 0.2, 0.3]),
        ([0, 1, 1], [0, 0, 1]),
        ([0, 0, 1, 1], [0.1, 0.2, 0.8, 1]),
    ],
)
def test_awkward_input_keeps_every_row_and_an_interval(kind, y, p):
    table = clfeval.evaluate(truth=y, score=p).calibration(kind)
    assert table["rows"].sum() == len(y)
    for low, observed, high in table.select("low", "observed", "high").iter_rows():
        assert 0 <= low <= observed <= high <= 1
        assert high - low > 0.2


@each_kind
def test_a_ranking_is_enough(kind):
    ev = evaluate(binary(), weight="w")
    right = ev.calibration(kind)
    assert_frame_equal(remote(ev).calibration(kind), right)


def test_several_classes_are_top_label_unless_asked():
    data = multiclass()
    y, p = data["y"], data["b"]
    ev, labels = evaluate(data), ["model", "segment", "class"]
    top = evaluate({"y": p.argmax(axis=1) == y, "b": p.max(axis=1)}).calibration()
    assert ev.calibration().drop(labels).equals(top.drop(labels))
    one = ev.calibration(class_=2)
    assert one.drop(labels).equals(evaluate({"y": y == 2, "b": p[:, 2]}).calibration().drop(labels))
    assert ev.calibration(per_class=True).filter(pl.col("class") == "2").equals(one)


def test_models_segments_and_the_json():
    data = binary()
    data["points"] = data["a"] * 100
    ev = evaluate(data, ["points", "a", "b"], by="region", calibration_bins=4)
    assert ev.calibration()["model"].to_list() == ["a"] * 4 + ["b"] * 4
    assert json.loads(ev.to_json())["calibration"] == ev.calibration().to_dicts()
    alone = evaluate(take(data, data["region"] == "east"), calibration_bins=4).calibration()
    assert ev.calibration(model="b", segment="east").drop("segment").equals(alone.drop("segment"))
    assert evaluate(data, intervals="none").calibration()["low"].is_nan().all()
    for keywords, message in (
        ({"model": "points"}, "needs probabilities"),
        ({"kind": "loess"}, "not known"),
        ({"bins": 0}, "whole number"),
    ):
        with pytest.raises(InputError, match=message):
            ev.calibration(**keywords)


@pytest.mark.parametrize("task", TASKS)
def test_recalibration_repairs_whatever_the_order_or_kind_of_score(task):
    data = TASKS[task](1000)
    logits = 4 * (np.log if task == "multiclass" else logit)(data["a"])
    found, backward = (
        evaluate(
            {"y": data["y"][at], "b": logits[at]}, score_kind="logit", metrics="brier"
        ).recalibration()
        for at in (slice(None), slice(None, None, -1))
    )
    assert found.models == ["uncalibrated", "platt", "isotonic", "beta"]
    assert (found.compare("brier")["high"] < 0).all()
    assert_same(found.metrics(), backward.metrics())


def test_recalibration_does_not_flatter_a_score_that_names_the_cluster():
    cluster = np.arange(12).repeat(50)
    data = {"y": cluster % 2, "b": (cluster + 1) / 13, "site": cluster}
    leaky, honest = (
        evaluate(data, cluster=each).recalibration("isotonic").get("brier_skill", model="isotonic")
        for each in (None, "site")
    )
    assert honest.value < 0 < leaky.value


def test_recalibration_of_points_and_of_too_few_events():
    data = binary()
    data["b"] = 600 - 50 * logit(data["b"])
    found = evaluate(data, direction="lower").recalibration()
    assert found.models == ["platt", "isotonic"]
    assert found.get("roc_auc", model="isotonic").value > 0.7
    with pytest.raises(InputError, match="only one class is left"):
        evaluate({"y": np.arange(300) == 0, "b": data["a"]}).recalibration()
