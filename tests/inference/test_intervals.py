import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sk

import clfeval
from tests.samples import TASKS, binary, pair_credit


@pytest.mark.parametrize(("found", "positives"), [(0, 12), (1, 1), (7, 20), (20, 20)])
@pytest.mark.parametrize("confidence", [0.8, 0.95])
def test_proportions_get_wilsons_interval(found, positives, confidence):
    cells = {"truth": [1, 1, 0], "prediction": [1, 0, 0], "count": [found, positives - found, 9]}
    ev = clfeval.evaluate(**cells, confidence=confidence)
    recall = stats.binomtest(found, positives).proportion_ci(confidence, "wilson")
    share = stats.binomtest(found, positives + 9).proportion_ci(confidence, "wilson")
    assert (ev["recall"].low, ev["recall"].high) == approx(tuple(recall))
    assert (ev["tp"].low, ev["tp"].high) == approx(np.multiply(share, positives + 9))
    assert ev["recall"].method == "wilson"


@pytest.mark.parametrize("decimals", [None, 1])
def test_auc_gets_delongs_interval_on_the_logit_scale(decimals):
    data = binary(decimals=decimals)
    credit = pair_credit(data["y"], data["a"])
    area = credit.mean()
    error = np.sqrt(sum(credit.mean(axis).var(ddof=1) / credit.shape[1 - axis] for axis in (0, 1)))
    ends = expit(logit(area) + stats.norm.ppf([0.025, 0.975]) * error / (area * (1 - area)))
    ev = clfeval.evaluate(truth=data["y"], score=data["a"])
    assert (ev["roc_auc"].std_error, ev["roc_auc"].low, ev["roc_auc"].high) == approx(
        (error, *ends)
    )
    assert (ev["gini"].low, ev["gini"].high) == approx(2 * ends - 1)


CLOSED = {
    "binary": "roc_auc partial_auc average_precision brier log_loss recall f1 mcc kappa g_mean "
    "balanced_accuracy lr_plus net_benefit f1_macro",
    "multiclass": "roc_auc_macro roc_auc_weighted roc_auc_micro roc_auc_ovo f1 roc_auc "
    "average_precision_weighted f1_macro f1_weighted precision_micro mcc kappa g_mean accuracy "
    "brier top_2_accuracy",
    "multilabel": "roc_auc_weighted average_precision_micro f1_macro f1_micro f1_weighted "
    "f1_samples hamming_loss accuracy log_loss mcc",
}


@pytest.mark.parametrize("task", TASKS)
def test_clustered_variances_equal_those_from_nudging_each_clusters_weight(task):
    data = TASKS[task](600)
    site, names = data["site"] % 12, CLOSED[task].split()
    models = {"truth": data["y"], "score": {"a": data["a"], "b": data["b"]}, "metrics": names}

    def values(weight):
        table = clfeval.evaluate(**models, weight=weight, intervals="none").metrics()
        return table["value"].to_numpy().reshape(2, -1)

    plain = values(data["w"])
    slopes = np.array(
        [(values(data["w"] * (1 + 1e-7 * (site == c))) - plain) / 1e-7 for c in range(12)]
    )
    ev = clfeval.evaluate(**models, weight=data["w"], cluster=site)
    # DeLong's n / (n - 1) for each class is the only difference.
    expected = np.sqrt((slopes**2).sum(axis=0) * 12 / 11)
    assert ev.metrics()["std_error"].to_numpy() == approx(expected.ravel(), rel=0.01)
    paired = np.sqrt(((slopes[:, 1] - slopes[:, 0]) ** 2).sum(axis=0) * 12 / 11)
    assert ev.compare()["std_error"].to_numpy() == approx(paired, rel=0.01)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"cluster": "site"}])
def test_the_bootstrap_and_the_closed_forms_agree(task, design):
    data = TASKS[task](1200)
    names = CLOSED[task].split()
    options = {"truth": data["y"], "score": data["a"], "metrics": names}
    options |= {keyword: data[column] for keyword, column in design.items()}
    closed = clfeval.evaluate(**options).metrics()
    drawn = clfeval.evaluate(**options, intervals="bootstrap", resamples=500).metrics()
    assert set(drawn["method"]) == {"bootstrap"}
    assert drawn["std_error"].to_numpy() == approx(closed["std_error"].to_numpy(), rel=0.15)


def test_variances_over_many_stretches_equal_those_from_the_rows():
    data = binary(280_000)
    options = {"truth": data["y"], "score": data["a"], "weight": data["w"]}
    options["metrics"] = CLOSED["binary"].split()
    by_cell = clfeval.evaluate(**options).metrics()
    by_row = clfeval.evaluate(**options, cluster=np.arange(280_000)).metrics()
    assert by_cell["std_error"].to_numpy() == approx(by_row["std_error"].to_numpy(), rel=1e-4)


@pytest.mark.parametrize("rows", [120, 600])
def test_bca_against_scipy(rows):
    data = binary(rows)
    loss = -np.log(np.where(data["y"], data["b"], 1 - data["b"]))
    found = clfeval.evaluate(
        truth=data["y"], score=data["b"], metrics="log_loss", intervals="bca", resamples=20_000
    )["log_loss"]
    expected = stats.bootstrap((loss,), np.mean, n_resamples=20_000, rng=0, batch=1000)
    assert (found.low, found.high) == approx(
        tuple(expected.confidence_interval), abs=0.1 * found.std_error
    )


@pytest.mark.parametrize("intervals", ["auto", "bootstrap"])
def test_a_perfect_model_gets_intervals_of_some_width(intervals):
    truth = np.arange(40) % 2
    ev = clfeval.evaluate(truth=truth, score=truth * 0.8 + 0.1, intervals=intervals)
    for name in ("roc_auc", "average_precision", "ks", "recall", "f1", "mcc", "balanced_accuracy"):
        assert 0.6 < ev[name].low < 0.95 < ev[name].high == 1, name
    assert ev["lr_minus"].value == 0 < ev["lr_minus"].high


def test_too_few_events_or_clusters_are_noted():
    score = np.linspace(0.01, 0.99, 60)
    few, one = (clfeval.evaluate(truth=np.arange(60) % k == 19, score=score) for k in (20, 60))
    assert "fewer than 10 events" in few["roc_auc"].note
    assert np.isnan(one["roc_auc"].low)
    for clusters, words in ((8, "fewer than 20 clusters"), (2, "No interval")):
        ev = clfeval.evaluate(
            truth=np.arange(60) % 3 == 0, score=score, cluster=np.arange(60) % clusters
        )
        assert all(words in ev[name].note for name in ("roc_auc", "recall", "brier"))


def test_copies_within_a_cluster_add_no_evidence():
    data = binary(200)
    rows = np.arange(200).repeat(5)
    names = ["roc_auc", "recall", "brier", "ks_p_value"]
    once = clfeval.evaluate(truth=data["y"], score=data["b"], metrics=names)
    copied = clfeval.evaluate(
        truth=data["y"][rows], score=data["b"][rows], cluster=rows, metrics=names
    )
    for name in names[:3]:
        assert copied[name].std_error == approx(once[name].std_error, rel=0.01)
    assert np.log(copied["ks_p_value"].value) == approx(np.log(once["ks_p_value"].value), rel=0.02)


def test_a_users_own_metric_is_resampled_unless_the_rows_are_many():
    @clfeval.metric(bounds=(0, 1), better="lower")
    def absolute_error(rows: clfeval.Rows):
        return np.abs(rows.truth - rows.score)

    @clfeval.metric(better="lower")
    def cost(counts):
        return (5 * counts.fn + counts.fp) / counts.total

    for rows, method in ((300, "bootstrap"), (100_001, None)):
        data = binary(rows)
        ev = clfeval.evaluate(truth=data["y"], score=data["a"], metrics=[absolute_error, cost])
        assert ev["absolute_error"].value == approx(sk.mean_absolute_error(data["y"], data["a"]))
        assert ev.metrics()["method"].to_list() == [method, "bootstrap"]
    assert "intervals='bootstrap'" in ev["absolute_error"].note


def test_the_seed_decides_the_draws():
    data = binary()
    options = {"truth": data["y"], "score": data["a"], "metrics": "auc", "intervals": "bootstrap"}
    lows = [clfeval.evaluate(**options, seed=seed)["auc"].low for seed in (0, 0, 1)]
    assert lows[0] == lows[1] != lows[2]


def test_no_intervals():
    data = binary()
    table = clfeval.evaluate(truth=data["y"], score=data["a"], intervals="none").metrics()
    assert table.select(pl.col("low").is_nan().all() & pl.col("method").is_null().all()).item()
