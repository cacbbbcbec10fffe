"""Gaps against one segment, and as ratios."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from sklearn import metrics as sk

from clfeval import InputError, evaluate
from tests.samples import binary

DATA = pl.DataFrame(binary(600))
ORACLES = {
    "roc_auc": sk.roc_auc_score,
    "brier": sk.brier_score_loss,
    "recall": lambda y, p, **weights: sk.recall_score(y, p >= 0.5, **weights),
    "f1": lambda y, p, **weights: sk.f1_score(y, p >= 0.5, **weights),
    "queue_rate": lambda y, p, sample_weight: np.average(p >= 0.5, weights=sample_weight),
}


def run(data=DATA, **options):
    return evaluate(data, truth="y", score="a", resamples=200, **{"by": "region"} | options)


def value(metric, rows, weight=None):
    weights = rows[weight].to_numpy() if weight else None
    return ORACLES[metric](rows["y"].to_numpy(), rows["a"].to_numpy(), sample_weight=weights)


@pytest.mark.parametrize(
    "options", [{}, {"weight": "w"}, {"cluster": "site"}, {"intervals": "bootstrap"}], ids=str
)
@pytest.mark.parametrize("scale", ["difference", "ratio"])
@pytest.mark.parametrize("reference", [None, "north"])
def test_values(reference, scale, options):
    table = run(**options).gaps(list(ORACLES), reference=reference, scale=scale)
    column = "ratio" if scale == "ratio" else "gap"
    assert {"gap", "ratio"} & set(table.columns) == {column}
    others = table.filter(pl.col("segment").ne_missing(reference))
    assert len(others) == len(ORACLES) * (2 if reference else 3)
    for row in others.to_dicts():
        inside = pl.col("region") == row["segment"]
        against = pl.col("region") == reference if reference else ~inside
        mine, theirs = (
            value(row["metric"], DATA.filter(rows), options.get("weight"))
            for rows in (inside, against)
        )
        assert row[column] == approx(mine / theirs if scale == "ratio" else mine - theirs)
        assert row["low"] < row[column] < row["high"]
        assert 0 <= row["p_value"] <= row["p_holm"] <= 1
        assert scale != "ratio" or row["low"] > 0


def test_the_reference_is_not_tested_against_itself():
    table = run().gaps("recall", reference="north", scale="ratio")
    assert table.filter(segment="north")["p_value"].is_nan().all()
    least = table.filter(pl.col("segment") != "north").sort("p_value").row(0, named=True)
    assert least["p_holm"] == approx(min(1, 2 * least["p_value"]))


def test_other_segments_do_not_enter_a_gap_to_the_reference():
    pair = run(DATA.filter(pl.col("region") != "west"))
    gaps = [ev.gaps("recall", reference="north").filter(segment="east") for ev in (run(), pair)]
    with_west, without = (table.select("gap", "low", "high", "p_value").row(0) for table in gaps)
    assert with_west == approx(without)


def test_a_reference_picks_its_own_grouping():
    table = run(by=None, by_each=["n", "region"]).gaps("recall", reference="region=north")
    expected = run().gaps("recall", reference="north")
    assert table["segment"].to_list() == [f"region={name}" for name in expected["segment"]]
    assert table["gap"].to_list() == approx(expected["gap"].to_list(), nan_ok=True)


def test_a_ratio_that_is_undefined_says_why():
    unflagged = DATA.with_columns(a=pl.when(region="north").then(0.1).otherwise("a"))
    for data, metric in ((unflagged, "recall"), (DATA, "mcc")):
        table = run(data).gaps(metric, reference="north", scale="ratio").filter(segment="east")
        assert np.isnan(table["ratio"].item())
        assert table["note"].item()


@pytest.mark.parametrize("wrong", [{"reference": "south"}, {"scale": "south"}])
def test_what_is_unknown_is_refused(wrong):
    with pytest.raises(InputError, match="south"):
        run().gaps(**wrong)
