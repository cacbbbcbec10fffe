"""The back-test, against SciPy's distributions and by its rate of false alarms."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from scipy.special import logit

import clfeval
from clfeval import InputError
from tests.remote import remote
from tests.samples import binary, take

FIGURES = ["effective_rows", "jeffreys_p", "binomial_p"]


def evaluate(data, **more):
    return clfeval.evaluate(data, **{"truth": "y", "score": "a", "metrics": [], **more})


@pytest.mark.parametrize(
    ("rows", "by", "asked"),
    [
        (300, "site", {}),
        (300, None, {}),
        (300, "site", {"edges": [0.05, 0.3]}),
        (70_000, None, {"bands": 4}),
    ],
)
def test_p_values(rows, by, asked):
    data = binary(rows, decimals=1 if rows == 300 else 5)
    ev = evaluate(data, by=by)
    table = ev.backtest(**asked)
    assert table["rows"][:-1].sum() == table["rows"][-1] == rows
    for row in table.to_dicts():
        own = (data["a"] >= row["min_score"]) & (data["a"] <= row["max_score"])
        if by and not asked and row["grade"]:
            own = data[by] == int(row["grade"])
        size, defaults, chance = own.sum(), data["y"][own].sum(), data["a"][own].mean()
        assert (row["rows"], row["defaults"]) == (size, defaults)
        assert row["mean_probability"] == pytest.approx(chance)
        assert row["jeffreys_p"] == pytest.approx(
            stats.beta.cdf(chance, defaults + 0.5, size - defaults + 0.5)
        )
        assert row["binomial_p"] == pytest.approx(stats.binom.sf(defaults - 1, size, chance))
    assert_frame_equal(remote(ev).backtest(**asked), table)


def test_grades_by_default():
    assert len(evaluate(binary(decimals=1)).backtest()) == 11 + 1
    assert len(evaluate(binary()).backtest()) == 10 + 1
    assert evaluate(binary(), by="region").backtest()["grade"].to_list() == [
        "east",
        "north",
        "west",
        None,
    ]


def test_certain_grades():
    table = evaluate({"y": [0, 0, 1, 1], "a": [0, 0, 0, 1.0]}).backtest()
    assert table["binomial_p"].to_list()[:2] == [1, 0]
    assert evaluate({"y": [0, 0], "a": [0.0, 0.0]}).backtest()["binomial_p"].to_list() == [1, 1]


def test_counts_logits_and_the_scale_of_weights():
    data = binary()
    repeated = take(data, np.arange(300).repeat(data["n"])[::-1])
    for design in ({}, {"cluster": "site"}, {"weight": "w"}):
        assert_frame_equal(
            evaluate(data, count="n", **design).backtest(), evaluate(repeated, **design).backtest()
        )
    plain = evaluate(data).backtest()
    assert_frame_equal(
        evaluate(data, score={"a": logit(data["a"])}, score_kind="logit").backtest(), plain
    )
    assert_frame_equal(evaluate(data, weight=np.full(300, 1e4)).backtest()[FIGURES], plain[FIGURES])


@pytest.mark.parametrize("design", ["weights", "few non-defaults kept", "clusters"])
def test_false_alarms_stay_near_five_percent(design):
    rng, grades, rows = np.random.default_rng(0), 1000, 400
    size = grades * rows
    data = {"y": rng.random(size) < 0.1, "a": np.full(size, 0.1), "grade": np.arange(size) // rows}
    more = {"weight": "w"}
    if design == "weights":
        data["w"] = rng.lognormal(3, 0.7, size)
    elif design == "clusters":
        data["site"], more = np.arange(size) // 4, {"cluster": "site"}
        data["y"] = data["y"][data["site"]]
    else:
        data["w"] = np.where(data["y"], 1, 5)
        data = take(data, data["y"] | (rng.random(size) < 0.2))
    table = evaluate(data, by="grade", **more).backtest()
    assert 0.025 < (table["jeffreys_p"] < 0.05).mean() < 0.075


def test_copies_in_a_cluster_add_nothing():
    data = {**binary(2000), "id": np.arange(2000)}
    copies = evaluate(take(data, np.arange(2000).repeat(5)), cluster="id").backtest(4)
    np.testing.assert_allclose(copies["effective_rows"], [500] * 4 + [2000], rtol=0.01)
    few = evaluate({**data, "id": data["id"] % 2}, cluster="id").backtest()
    assert few.select(pl.col(FIGURES).is_nan().all()).row(0) == (True,) * 3
    assert few["note"][0] == "No test: fewer than 3 clusters"


def test_refusals():
    with pytest.raises(InputError, match="needs probabilities"):
        evaluate(binary(), score="n").backtest()
    with pytest.raises(InputError, match="Write 5% as"):
        evaluate(binary()).backtest(edges=[1, 5])
