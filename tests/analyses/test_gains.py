"""Gains tables, against bands made from ranks."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from scipy.stats import rankdata

import clfeval
from clfeval import InputError
from tests.remote import remote
from tests.samples import binary, multiclass, take


def evaluate(data, **more):
    return clfeval.evaluate(data, **{"truth": "y", "score": "a", "metrics": [], **more})


def by_ranks(truth, score, bands):
    band = (2 * rankdata(-score) - 1) * bands // (2 * len(score))
    band = -score if len(set(score)) <= bands else band
    grouped = pd.DataFrame({"y": truth, "s": score}).groupby(band)
    found = grouped.agg(
        min_score=("s", "min"), max_score=("s", "max"), rows=("y", "size"), positives=("y", "sum")
    )
    return found.to_numpy()


def core(table):
    return table["min_score", "max_score", "rows", "positives"].to_numpy()


@settings(max_examples=100)
@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12), st.integers(1, 5)), min_size=1),
    st.integers(1, 8),
)
def test_bands_follow_mid_ranks_however_the_rows_are_given(rows, bands):
    y, a, n = np.array(rows).T
    expected = by_ranks(y.repeat(n), a.repeat(n), bands)
    data = {"y": y, "a": a, "n": n, "w": n * 0.1, "minus": -a}
    np.testing.assert_equal(core(evaluate(data, count="n").gains(bands)), expected)
    repeated = take(data, np.arange(len(y)).repeat(n)[::-1])
    flipped = evaluate(repeated, score="minus", direction="lower").gains(bands)
    np.testing.assert_equal(core(flipped)[:, [1, 0, 2, 3]] * [-1, -1, 1, 1], expected)
    weighted = remote(evaluate(data, weight="w")).gains(bands)
    np.testing.assert_allclose(core(weighted) * [1, 1, 10, 10], expected)
    assert weighted["band"].to_list() == list(range(1, len(expected) + 1))


def test_worked_example():
    table = evaluate({"y": [1, 1, 1, 0, 0, 1, 0, 0, 0, 0], "a": np.arange(10)[::-1]}).gains(5)
    assert table.row(1, named=True) == pytest.approx(
        {"model": "a", "segment": None, "class": None, "band": 2, "min_score": 6, "max_score": 7}
        | {"rows": 2, "positives": 1, "negatives": 1, "rate": 0.5, "odds": 1, "lift": 1.25}
        | {"share_of_rows": 0.4, "share_of_positives": 0.75, "share_of_negatives": 1 / 6}
        | {"ks": 0.75 - 1 / 6, "cumulative_rate": 0.75, "cumulative_lift": 1.875}
    )
    assert np.isnan(table["odds"][0])


@pytest.mark.parametrize(("rows", "decimals"), [(70_000, 1), (70_000, 4), (270_000, None)])
def test_many_blocks(rows, decimals):
    data = binary(rows, decimals=decimals)
    data["large"] = np.arange(rows) >= rows // 30
    table = evaluate(data, by="large").gains(20, by_segment=True)
    for name, own in (None, data), ("true", take(data, data["large"])):
        found = table.filter(pl.col("segment").eq_missing(name))
        np.testing.assert_equal(core(found), by_ranks(own["y"], own["a"], 20))


@pytest.mark.parametrize("cut", [{"bands": 4}, {"edges": [0.2, 0.5]}])
def test_all_segments_at_once_match_each_alone(cut):
    ev = evaluate(binary(decimals=1), score=["a", "b"], by="site", weight="w")
    table = ev.gains(by_segment=True, **cut)
    alone = [ev.gains(model=m, segment=s, **cut) for m in "ab" for s in (None, *ev.segments)]
    assert_frame_equal(table, pl.concat(alone))
    assert_frame_equal(remote(ev).gains(by_segment=True, **cut), table)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_edges_are_thresholds(direction):
    data = binary(decimals=1)
    data["a"] = data["a"].astype(np.float32)
    table = evaluate(data, direction=direction).gains(edges=[0.7, 0.1, 0.3])
    for row, edge in zip(
        table.to_dicts(),
        sorted([0.1, 0.3, 0.7])[:: 1 if direction == "lower" else -1],
        strict=False,
    ):
        at = evaluate(data, direction=direction, threshold=edge)
        assert row["share_of_rows"] == pytest.approx(at["queue_rate"].value)
        assert row["cumulative_rate"] == pytest.approx(at["precision"].value)


def test_grades_show_by_name():
    data = {"y": [0] * 97 + [1] * 3, "a": ["AA"] * 96 + ["B", "B", "C", "D"]}
    ev = evaluate(data, grades=["AA", "A", "B", "C", "D"])
    assert ev.gains()["min_score"].to_list() == ["D", "C", "B", "AA"]
    assert ev.gains(edges="B")["min_score", "max_score"].rows() == [("B", "D"), ("AA", "AA")]
    assert ev.thresholds()["grade"].to_list() == ["D", "C", "B", "AA"]
    with pytest.raises(InputError, match="not one of the grades"):
        ev.gains(edges="Z")


def test_each_class():
    data = multiclass()
    table = evaluate(data).gains().filter(pl.col("class") == "2")
    np.testing.assert_equal(core(table), by_ranks(data["y"] == 2, data["a"][:, 2], 10))


def test_json_holds_deciles_unasked_and_other_tables_when_included():
    frame = pd.DataFrame(binary())
    ev = evaluate(frame, metrics=None)
    assert [row["rows"] for row in json.loads(ev.to_json())["gains"]] == [30] * 10
    assert "gains" not in json.loads(evaluate(frame).to_json())
    twin = ev.including(gains=ev.gains(300))
    stored = json.loads(twin.to_json())["gains"]
    assert (len(stored), stored[0]["segment"], stored[0]["odds"]) == (300, None, None)
    assert "Gains: a" in repr(twin)
    ev = evaluate(frame, by="region")
    stored = json.loads(ev.including(gains=ev.gains(1, by_segment=True)).to_json())["gains"]
    assert [row["segment"] for row in stored] == [None, *ev.segments]


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"bands": 0}, "from 1 to 10,000"),
        ({"bands": [0.1, 0.2]}, "edges="),
        ({"edges": []}, "is empty"),
        ({"edges": [np.nan]}, "finite number"),
        ({"by_segment": True}, "no segments"),
    ],
)
def test_refusals(asked, message):
    with pytest.raises(InputError, match=message):
        evaluate(binary()).gains(**asked)
