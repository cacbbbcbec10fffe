"""PSI, against histograms."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import clfeval
from clfeval import InputError
from tests.remote import remote
from tests.samples import binary, multiclass, multilabel, take


def evaluate(data, **more):
    return clfeval.evaluate(data, **{"truth": "y", "score": "a", "metrics": [], **more})


def psi(now, then, bands=10):
    """For a reference without ties, whose length is a multiple of `bands`."""
    edges = [-np.inf, *np.sort(then)[:: len(then) // bands][1:], np.inf]
    share = np.histogram(now, edges)[0] / len(now)
    return ((share - 1 / bands) * np.log(share * bands)).sum()


@pytest.mark.parametrize("rows", [500, 70_000])
def test_all_rows_and_each_segment(rows):
    data, then = binary(rows), binary(rows, 1)["b"]
    ev = evaluate(data, by="region")
    expected = [
        psi(data["a"], then),
        *(psi(data["a"][data["region"] == s], then) for s in ev.segments),
    ]
    totals, bands = ev.stability(then, per_band=False), ev.stability(then)
    assert totals["segment"].to_list() == [None, *ev.segments]
    np.testing.assert_allclose(totals["psi"], expected)
    np.testing.assert_allclose(bands["term"].to_numpy().reshape(4, 10).sum(axis=1), expected)
    assert bands["reference_share"].to_list() == pytest.approx([0.1] * 40)
    assert_frame_equal(remote(ev).stability(then), bands)
    flipped = evaluate({**data, "a": -data["a"]}, direction="lower").stability(-then)
    assert flipped["psi"][0] == pytest.approx(expected[0])


def test_every_kind_of_reference(tmp_path):
    data, then = binary(), binary(seed=1)
    design = {"score": {"old": "a", "new": "b"}, "weight": "w", "count": "n"}
    ev = evaluate(data, **design)
    frame = pl.DataFrame(then).drop("y")
    frame.write_csv(path := tmp_path / "then.csv")
    expected = ev.stability(evaluate(then, **design))
    for reference in (frame, frame.reverse(), path, str(path), pd.DataFrame(then), then):
        assert_frame_equal(ev.stability(reference), expected)
    assert ev.stability(data)["psi"].max() == pytest.approx(0)
    plain = ev.stability({"old": then["a"], "new": then["b"]})
    assert_frame_equal(plain.filter(model="new"), ev.stability(then["b"], model="new"))


def test_segment_as_the_reference():
    data = binary(900)
    data["year"] = np.repeat([2021, 2022, 2023], 300)
    ev = evaluate(data, by="year")
    table = ev.stability(2021, per_band=False)
    assert table["segment"].to_list() == ["2022", "2023"]
    assert table["psi"][1] == pytest.approx(psi(data["a"][600:], data["a"][:300]))
    assert_frame_equal(ev.stability(reference_segment="2021", per_band=False), table)
    assert_frame_equal(ev.stability("2021", segment=2023, per_band=False), table[1])


def test_counts_are_repeated_rows_and_weights_have_no_scale():
    data, then = binary(12, decimals=1), binary(seed=1, decimals=1)["b"]
    repeated = take(data, np.arange(12).repeat(data["n"]))
    assert_frame_equal(
        evaluate(data, count="n").stability(then), evaluate(repeated).stability(then)
    )
    small, large = (evaluate(data, weight=data["w"] * k).stability(then) for k in (1e-6, 1e6))
    assert small["note"].is_not_null().any()
    assert small["psi"][0] == pytest.approx(large["psi"][0])


def test_empty_bands():
    ev = evaluate({"y": [0, 1] * 50, "a": [1, 2] * 50})
    table = ev.stability([1, 2, 3, 3])
    assert table["share"].to_list() == [0, 0.5, 0.5]
    assert table["term"][0] == pytest.approx((0.005 - 0.5) * math.log(0.005 / 0.5))
    assert table["note"].is_not_null().to_list() == [True, False, False]
    table = ev.stability([1] * 10, edges=[2, 5])
    assert table["term"].to_list() == pytest.approx([0, 0.45 * math.log(10), 0.5 * math.log(2)])
    assert table["min_score"].to_list() == [None, None, 1]
    assert "only one band" in ev.stability([7])["note"][0]


def test_the_same_grades_in_another_float_type_have_not_moved():
    data = binary(decimals=1)
    kinds = data["a"], data["a"].astype(np.float32), data["a"].astype(np.float32).astype(float)
    for now, then in (0, 1), (1, 0), (1, 2), (2, 1):
        assert evaluate({**data, "a": kinds[now]}).stability(kinds[then])["psi"][0] == 0


def test_grades():
    ev = evaluate({"y": [0, 0, 1, 1], "a": list("ABCC")}, grades=list("ABC"))
    table = ev.stability(list("AABC"))
    assert table["min_score", "reference_rows", "rows"].rows() == [
        ("C", 1, 2),
        ("B", 1, 1),
        ("A", 2, 1),
    ]


@pytest.mark.parametrize("sample", [multiclass, multilabel])
def test_each_class(sample):
    data, then = sample(), sample(seed=1)["a"]
    expected = [psi(now, old) for now, old in zip(data["a"].T, then.T, strict=True)]
    np.testing.assert_allclose(evaluate(data).stability(then, per_band=False)["psi"], expected)

    def columns(scores):
        return {f"p_{k}": column for k, column in reversed(list(enumerate(scores.T)))}

    ev = evaluate(
        {"y": data["y"], **columns(data["a"])},
        score=None,
        class_scores="p_*",
        classes=range(then.shape[1]),
    )
    np.testing.assert_allclose(ev.stability(columns(then), per_band=False)["psi"], expected)


def test_gaps_in_the_reference():
    ev = evaluate(binary())
    with pytest.raises(InputError, match=r"reference.* no value in 1 of 3 rows"):
        ev.stability([0.1, None, 0.3])
    assert "Dropped 1 row" in ev.stability([0.1, None, 0.3], missing="drop")["note"][0]


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        (None, "Give one of"),
        ([0.1, 0.2], "one array"),
        ({"a": [0.1]}, "No column 'b'"),
        ("nowhere.csv", "nowhere.csv"),
        ("nort", "Did you mean 'north'"),
        (evaluate(binary(), score=["a", "b"], direction="lower"), "taken in another way"),
    ],
)
def test_refusals(reference, message):
    with pytest.raises(InputError, match=message):
        evaluate(binary(), score=["a", "b"], by="region").stability(reference)
