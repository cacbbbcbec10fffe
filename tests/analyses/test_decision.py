"""Decision curves, against the mean of each row's benefit."""

import numpy as np
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from scipy.special import logit

import clfeval
from clfeval import InputError
from tests.remote import remote
from tests.samples import binary, multiclass, take

RISKS = [0, 0.1, 0.3, 0.7]


def evaluate(data, **more):
    return clfeval.evaluate(data, **{"truth": "y", "score": "a", "metrics": [], **more})


@pytest.mark.parametrize("rows", [300, 70_000])
@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"weight": "w", "cluster": "site"}])
def test_values_and_intervals(rows, design):
    data = binary(rows, decimals=1 if rows == 300 else None)
    weight = data["w"] if design else np.ones(rows)
    for row in evaluate(data, **design).decision_curve(RISKS).to_dicts():
        gain = np.where(data["y"] == 1, 1, -row["risk"] / (1 - row["risk"]))
        own = gain * (data["a"] >= row["risk"])
        mean = np.average(own, weights=weight)
        parts, quantile = weight * (own - mean) / weight.sum(), stats.norm.ppf(0.975)
        if "cluster" in design:
            parts = np.bincount(data["site"], parts) * np.sqrt(40 / 39)
            quantile = stats.t.ppf(0.975, 39)
        half = quantile * np.sqrt((parts**2).sum())
        expected = (mean, mean - half, mean + half, np.average(gain, weights=weight), 0)
        values = list(row.values())[4:]
        # The interval gives an empty cell one row, which the plain formula does not.
        cells = np.unique(2 * data["y"] + (data["a"] >= row["risk"]))
        assert values == pytest.approx(expected, abs=1e-3 if len(cells) < 4 else None)
        assert values[0] == pytest.approx(mean)


def test_agrees_with_the_metric_and_ignores_how_rows_are_given():
    data = binary()
    curve = evaluate(data, count="n").decision_curve()
    assert len(curve) == 99
    for risk in (0.01, 0.3):
        one = evaluate(data, count="n", threshold=risk)["net_benefit"]
        assert curve.filter(risk=risk).row(0)[4:7] == pytest.approx((one.value, one.low, one.high))
    repeated = take(data, np.arange(300).repeat(data["n"])[::-1])
    logits = evaluate({**repeated, "a": logit(repeated["a"])}, score_kind="logit")
    assert_frame_equal(logits.decision_curve(), curve)
    assert_frame_equal(remote(evaluate(data, count="n")).decision_curve(), curve)
    scaled = (evaluate(data, weight=data["w"] * k).decision_curve() for k in (1, 1e5))
    assert_frame_equal(*scaled)


def test_interval_does_not_collapse_where_nothing_is_flagged():
    data = {"y": [0, 1] * 20, "a": [0.1, 0.2] * 20}
    _, value, low, high, *_ = evaluate(data).decision_curve(0.5).row(0)[3:]
    assert low < value == 0 < high
    assert evaluate(data, intervals="none").decision_curve()["low"].is_nan().all()


def test_covers_classes_and_the_models_that_have_probabilities():
    assert (
        len(evaluate(multiclass(), score={"a": "a", "b": "b"}).decision_curve(RISKS)) == 2 * 4 * 4
    )
    ev = evaluate(binary(), score=["n", "a"])
    assert set(ev.decision_curve()["model"]) == {"a"}
    with pytest.raises(InputError, match="needs probabilities"):
        ev.decision_curve(model="n")
    with pytest.raises(InputError, match="Write 5% as"):
        ev.decision_curve([5, 10])
