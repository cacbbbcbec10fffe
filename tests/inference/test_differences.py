import tracemalloc

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

import clfeval
from clfeval.inference import gaps
from clfeval.inference.contrasts import holm
from clfeval.inference.folds import deal_folds
from tests.samples import assert_same, binary, pair_credit, take


def both(data, **options):
    return clfeval.evaluate(data, truth="y", score=["a", "b"], **options)


@pytest.mark.parametrize("decimals", [None, 1])
def test_delongs_paired_test(decimals):
    data = binary(decimals=decimals)
    credit = pair_credit(data["y"], data["b"]) - pair_credit(data["y"], data["a"])
    error = np.sqrt(sum(credit.mean(axis).var(ddof=1) / credit.shape[1 - axis] for axis in (0, 1)))
    (row,) = both(data).compare("roc_auc").to_dicts()
    assert (row["model"], row["baseline"], row["method"]) == ("b", "a", "delong")
    assert (row["low"], row["high"]) == approx(stats.norm.interval(0.95, credit.mean(), error))
    assert row["p_value"] == approx(2 * stats.norm.sf(abs(credit.mean()) / error))
    assert both(data, baseline="b").compare("roc_auc")["difference"][0] == approx(-credit.mean())


@pytest.mark.parametrize("seed", range(4))
def test_mcnemars_exact_test(seed):
    data = binary(seed=seed)
    a, b = ((data[name] >= 0.5) == data["y"] for name in "ab")
    (row,) = both(data).compare("accuracy").to_dicts()
    assert row["method"] == "mcnemar"
    assert row["p_value"] == approx(
        stats.binomtest(int((a & ~b).sum()), int((a != b).sum())).pvalue
    )


def test_row_means_get_the_paired_standard_error():
    data = binary()
    change = (data["b"] - data["y"]) ** 2 - (data["a"] - data["y"]) ** 2
    assert both(data).compare("brier")["std_error"][0] == approx(stats.sem(change))


@pytest.mark.parametrize("intervals", ["auto", "bootstrap"])
def test_identical_models_do_not_differ(intervals):
    data = binary()
    table = both({**data, "b": data["a"]}, intervals=intervals).compare(
        ["roc_auc", "accuracy", "f1"]
    )
    assert table["p_value"].to_list() == [1, 1, 1]
    assert (table["low"] < 0).all()
    assert (table["high"] > 0).all()


def test_the_bootstrap_pairs_its_resamples():
    data, names = binary(1500), ["roc_auc", "f1", "brier"]
    closed, drawn = (both(data, intervals=how).compare(names) for how in ("auto", "bootstrap"))
    assert drawn["std_error"].to_numpy() == approx(closed["std_error"].to_numpy(), rel=0.1)
    assert both(data).compare("recall_at_fpr_0.1")["method"].to_list() == ["bootstrap"]


def test_holm():
    p_values = np.array([0.04, 0.01, np.nan, 0.03, 0.9])
    assert holm(p_values) == approx([0.09, 0.04, np.nan, 0.09, 0.9], nan_ok=True)
    data = binary()
    table = clfeval.evaluate({**data, "c": data["w"]}, truth="y", score=["a", "b", "c"]).compare(
        "auc"
    )
    assert table["p_holm"].min() == approx(2 * table["p_value"].min())


def test_a_gap_in_a_proportion_gets_newcombes_interval():
    # Newcombe 1998, table II: 56/70 against 48/80.
    ev = clfeval.evaluate(
        truth=[1] * 4, prediction=[1, 0, 1, 0], count=[56, 14, 48, 32], by=list("aabb")
    )
    row = ev.gaps("recall").row(0, named=True)
    assert (row["gap"], row["low"], row["high"]) == approx((0.2, 0.0524, 0.3339), abs=5e-5)


@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "clinic"}])
def test_gaps_by_subtraction_equal_gaps_measured_directly(design, monkeypatch):
    data = {**binary(6000), "clinic": np.arange(6000) % 300}
    names = ["roc_auc", "gini", "brier", "recall", "f1"]

    def table():
        return clfeval.evaluate(
            data, truth="y", score="a", by="site", metrics=names, **design
        ).gaps()

    fast = table()
    monkeypatch.setattr(gaps, "_CHEAP_ROWS", 10**9)
    direct = table()
    assert not fast.equals(direct)
    assert_same(fast.drop("low", "high", "std_error", "p_value", "p_holm"), direct)
    assert fast["std_error"].to_numpy() == approx(direct["std_error"].to_numpy(), rel=0.01)
    weight = data["w"] if design else np.ones(6000)
    inside, rest = (
        sk.roc_auc_score(data["y"][rows], data["a"][rows], sample_weight=weight[rows])
        for rows in (data["site"] == 7, data["site"] != 7)
    )
    assert fast.filter(segment="7", metric="roc_auc")["gap"].item() == approx(inside - rest)


def test_clusters_that_span_segments_narrow_the_gap():
    data = binary(400)
    twice = take(data, np.tile(np.arange(400), 2))
    twice["a"] = np.concatenate([data["a"], data["a"] ** 1.05])
    options = {"truth": "y", "score": "a", "by": np.repeat([1, 2], 400), "metrics": "brier"}
    paired = clfeval.evaluate(twice, cluster=np.tile(np.arange(400), 2), **options).gaps()
    losses = ((twice["a"] - twice["y"]) ** 2).reshape(2, 400)
    assert paired["std_error"][0] == approx(stats.sem(losses[0] - losses[1]), rel=0.01)


def test_folds_keep_clusters_whole_and_every_row():
    data = binary(decimals=1)
    clustered = both(data, cluster="site", metrics=[])._context.backend.rows
    rows, fold = deal_folds(clustered, 5, seed=0)
    assert all(len(set(fold[rows.cluster == code])) == 1 for code in set(rows.cluster))
    rows, fold = deal_folds(both(data, count="n", metrics=[])._context.backend.rows, 5, seed=0)
    assert (rows.count.sum(), rows.count[rows.truth].sum()) == (
        data["n"].sum(),
        data["n"] @ data["y"],
    )


def test_bootstrap_memory_does_not_grow_with_the_resamples():
    data, peaks = binary(20_000), []
    for resamples in (200, 2000):
        tracemalloc.start()
        both(data, metrics="roc_auc", intervals="bootstrap", resamples=resamples)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]


def test_random_draws_ignore_the_other_models_and_groupings():
    data = binary()

    def drawn(**more):
        ev = clfeval.evaluate(data, truth="y", intervals="bootstrap", resamples=50, **more)
        choice = ev.threshold("f1")
        return ev["auc"], ev["f1"], choice.cross_fitted, choice.low, choice.high

    assert drawn(score=["a", "b"], by="region") == drawn(score="a")


@pytest.mark.parametrize("seed", range(5))
def test_the_largest_difference_keeps_an_interval_whatever_the_rounding(seed):
    truth, weight = np.arange(40) % 2, np.random.default_rng(seed).random(40)
    labels = {"right": truth, "wrong": 1 - truth}
    table = clfeval.evaluate(truth=truth, prediction=labels, weight=weight).compare("jaccard")
    assert table["difference"][0] == -1
    assert table["high"][0] > -0.95
