import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize, minimize_scalar
from scipy.special import expit, log_expit, log_softmax, logit, softmax
from sklearn.base import clone
from sklearn.isotonic import IsotonicRegression

from clfeval import (
    BetaCalibrator,
    InputError,
    IsotonicCalibrator,
    PlattCalibrator,
    PriorShiftCalibrator,
    TemperatureCalibrator,
)
from clfeval.recalibration.methods import METHODS
from tests.samples import binary, multiclass

each_method = pytest.mark.parametrize("method", METHODS.values())


def most_likely(features, targets, weight=1.0, bounds=None):
    """A general-purpose optimiser's logistic fit."""

    def loss(coefficients):
        eta = features @ coefficients
        value = -np.sum(weight * (targets * log_expit(eta) + (1 - targets) * log_expit(-eta)))
        return value, (weight * (expit(eta) - targets)) @ features

    options = {"ftol": 0, "gtol": 1e-10}
    start = np.zeros(features.shape[1])
    optimum = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return expit(features @ optimum.x)


@pytest.mark.parametrize("decimals", [None, 2])
def test_isotonic_agrees_with_scikit_learn(decimals):
    data, new = binary(2000, decimals=decimals), np.linspace(0, 1, 501)
    for weight in (None, data["w"]):
        right = IsotonicRegression(out_of_bounds="clip").fit(data["b"], data["y"], weight)
        got = IsotonicCalibrator().fit(data["b"], data["y"], weight)
        assert got.predict(new) == pytest.approx(right.predict(new), abs=1e-12)


@pytest.mark.parametrize(
    ("scores", "y", "new", "right"),
    [
        ([0.1, 0.5, 0.5, 0.5, 0.9], [1, 0, 0, 0, 1], None, [0.25, 0.25, 0.25, 0.25, 1]),
        (np.float32([1e-8, 2e-8, 5e-7, 9e-7]), [0, 0, 1, 1], None, [0, 0, 1, 1]),
        ([0.2, 0.4, 0.6, 0.8], [0, 0, 1, 1], [-3, 0.1, 0.9, 7], [0, 0, 1, 1]),
        ([0.5, 0.5], [0, 1], [0, 1], [0.5, 0.5]),
        ([0, 4e-320], [0, 1], [0, 1e-320, 4e-320], [0, 0.25, 1]),
    ],
)
def test_isotonic_edges(scores, y, new, right):
    got = IsotonicCalibrator().fit(scores, y).predict(scores if new is None else new)
    assert got == pytest.approx(right)


def test_isotonic_follows_the_direction():
    data = binary()
    points = 600 - 50 * logit(data["b"])
    got = IsotonicCalibrator(direction="lower").fit(points, data["y"]).predict(points)
    assert got == pytest.approx(IsotonicCalibrator().fit(data["b"], data["y"]).predict(data["b"]))


@pytest.mark.parametrize("kind", ["probability", "logit", "rank"])
def test_platt_is_the_most_likely_fit_to_smoothed_targets(kind):
    data = binary(500)
    y, p, n = data["y"], data["b"], data["n"]
    targets = np.where(y, (n @ y + 1) / (n @ y + 2), 1 / (n @ (1 - y) + 2))
    covariate = p if kind == "rank" else logit(p)
    scores = logit(p) if kind == "logit" else p
    got = PlattCalibrator(score_kind=kind).fit(scores, y, n).predict(scores)
    assert got == pytest.approx(most_likely(np.vander(covariate, 2), targets, n), abs=1e-7)


@pytest.mark.parametrize(("scale", "offset"), [(1e9, 0), (1e-6, 0), (1, 1e12), (-1e-200, 0)])
def test_platt_ignores_scale_and_offset(scale, offset):
    scores = np.repeat([0.0, scale], 4) + offset
    got = PlattCalibrator().fit(scores, [0, 0, 0, 1, 0, 1, 1, 1]).predict(scores)
    assert got == pytest.approx(np.repeat([1 / 3, 2 / 3], 4))


def test_weights_that_add_up_to_one_do_not_flatten_platt():
    data = binary(500)
    plain = PlattCalibrator().fit(data["b"], data["y"])
    shares = PlattCalibrator().fit(data["b"], data["y"], np.full(500, 1 / 500))
    assert shares.predict(data["b"]) == pytest.approx(plain.predict(data["b"]))


@pytest.mark.parametrize("method", [PlattCalibrator, BetaCalibrator, TemperatureCalibrator])
def test_votes_of_zero_do_not_decide_the_fit(method):
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-3, 1.5, 20_000))
    y, votes = rng.random(20_000) < risk, rng.binomial(100, risk) / 100
    got = method().fit(votes, y).predict(votes)
    assert y[votes == 0].any()
    assert np.abs(got - risk).mean() < 1.1 * np.abs(votes - risk).mean()


@pytest.mark.parametrize("shape", ["rising", "falls at the top", "falling"])
def test_beta_is_the_most_likely_fit_that_never_falls(shape):
    rng = np.random.default_rng(1)
    p = rng.random(1000)
    chance = {"rising": p**2, "falls at the top": 4 * p * (1 - p), "falling": 1 - p}[shape]
    y = rng.random(1000) < chance
    features = np.column_stack([np.log(p), -np.log1p(-p), np.ones(1000)])
    right = most_likely(features, y, bounds=[(0, None), (0, None), (None, None)])
    assert BetaCalibrator().fit(p, y).predict(p) == pytest.approx(right, abs=1e-6)


def test_temperature_is_the_most_likely_and_the_same_however_scores_come():
    data = multiclass(500)
    y, logits, w = data["y"], 3 * np.log(data["a"]) + 7, data["w"]
    right = minimize_scalar(
        lambda t: -w @ log_softmax(logits / t, axis=1)[np.arange(500), y],
        bounds=(0.1, 20),
        options={"xatol": 1e-9},
    ).x
    for scores in (logits, softmax(logits, axis=1)):
        fitted = TemperatureCalibrator().fit(scores, y, w)
        assert fitted.temperature_ == pytest.approx(right, rel=1e-6)
        assert fitted.predict(scores) == pytest.approx(softmax(logits / right, axis=1), abs=1e-6)
    one, two = logits[:, 1] - logits[:, 0], logits[:, :2]
    assert TemperatureCalibrator().fit(one, y == 1).predict(one) == pytest.approx(
        TemperatureCalibrator().fit(two, y == 1).predict(two)[:, 1]
    )


def test_prior_shift_is_bayes_rule():
    p, y = np.array([0, 0.2, 0.5, 0.9, 1]), [0, 0, 0, 0, 1]
    right = p * 0.2 / (p * 0.2 + (1 - p) * 0.8)
    assert PriorShiftCalibrator(0.5, 0.2).fit(p, [0] * 5).predict(p) == pytest.approx(right)
    assert PriorShiftCalibrator(0.5).fit(p, y).predict(p) == pytest.approx(right)
    table, true = np.array([[0.5, 0.5, 0], [0.2, 0.3, 0.5]]), {"c": 0.1, "a": 0.6, "b": 0.3}
    fitted = PriorShiftCalibrator([1 / 3] * 3, true, classes=list("abc")).fit(table, ["a", "c"])
    assert fitted.predict(table) == pytest.approx(np.array([[26, 13, 0], [18, 13.5, 7.5]]) / 39)


def test_a_fitted_prior_shift_matches_the_base_rates():
    for data in (binary(), multiclass()):
        got = PriorShiftCalibrator().fit(data["b"], data["y"], data["w"]).predict(data["b"])
        observed = np.bincount(data["y"], data["w"])
        assert data["w"] @ got == pytest.approx(observed if got.ndim == 2 else observed[1])


@pytest.mark.parametrize("method", [PlattCalibrator, IsotonicCalibrator, BetaCalibrator])
def test_several_classes_are_each_against_the_rest(method):
    data = multiclass()
    y, p = data["y"], data["a"]
    alone = np.column_stack([method().fit(p[:, k], y == k).predict(p[:, k]) for k in range(4)])
    assert method().fit(p, y).predict(p) == pytest.approx(alone / alone.sum(axis=1, keepdims=True))


@each_method
def test_named_columns_are_matched_to_labels(method):
    data, names = multiclass(), np.array(["ant", "bee", "cow", "dog"])
    frame = pd.DataFrame(data["a"], columns=[f"prob_{name}" for name in names])
    fitted = method().fit(frame.iloc[:, ::-1], names[data["y"]])
    assert fitted.classes_ == names[::-1].tolist()
    right = method().fit(data["a"], data["y"]).predict(data["a"])
    assert fitted.predict(frame)[:, ::-1] == pytest.approx(right)


@each_method
@pytest.mark.parametrize("make", [binary, multiclass])
def test_weights_are_repeats_and_order_does_not_matter(method, make):
    data = make()
    y, p, n = data["y"], data["b"], data["n"] - 1
    repeated = method().fit(p.repeat(n, axis=0)[::-1], y.repeat(n)[::-1])
    assert method().fit(p, y, n).predict(p) == pytest.approx(repeated.predict(p), abs=1e-8)


@each_method
@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from([0, 1e-300, 1e-9, 0.2, 0.5, 0.7, 1 - 1e-16, 1]), min_size=2, max_size=6
    ),
    st.integers(0, 15),
    st.booleans(),
)
def test_any_small_input_gives_probabilities(method, scores, bits, two_columns):
    p, y = np.array(scores, float), [0, 1, *(bits >> k & 1 for k in range(4))][: len(scores)]
    p = np.column_stack([1 - p, p]) if two_columns else p
    fitted = method(true_rate=0.1) if method is PriorShiftCalibrator else method()
    got = type(fitted).from_json(fitted.fit(p, y).to_json()).predict(p)
    assert ((got >= 0) & (got <= 1)).all()


@pytest.mark.parametrize("method", [PlattCalibrator, BetaCalibrator, TemperatureCalibrator])
def test_perfect_separation_is_met_with_doubt(method):
    p, y = np.repeat([0.3, 0.7], 8), np.repeat([0, 1], 8)
    assert method().fit(p, y).predict([0.3, 0.7]) == pytest.approx([0.1, 0.9])


@each_method
def test_clone_gives_an_unfitted_twin(method):
    fitted = method(score_kind="logit", positive="bad").fit(
        [-1, 1, 0, 2], ["ok", "ok", "bad", "bad"]
    )
    twin = clone(fitted)
    assert repr(twin) == f"{method.__name__}(score_kind='logit', positive='bad')"
    with pytest.raises(InputError, match="Call fit first"):
        twin.predict([0])


def test_calibrators_do_not_import_scikit_learn():
    code = "import clfeval, sys; clfeval.PlattCalibrator().fit([0, 1], [0, 1]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"sklearn", "scipy", "polars"} & set(loaded.stdout.split())


P, Y = [0.1, 0.6, 0.4, 0.9], [0, 0, 1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PlattCalibrator().fit([0.1, np.nan], [0, 1]), "scores has no value in 1 of 2"),
        (lambda: PlattCalibrator().fit(P, [0, 1]), "scores has 4 rows but y has 2"),
        (lambda: PlattCalibrator().fit(P, [1] * 4), "Every row is of the class '1'"),
        (lambda: PlattCalibrator().fit(P, Y, [1, 1, 0, 0]), "Every row is of the class '0'"),
        (lambda: PlattCalibrator().fit(P, Y, [1, -1, 1, 1]), "negative"),
        (lambda: PlattCalibrator().fit(P, list("aabb")), "Say which is positive"),
        (lambda: PlattCalibrator().fit(P, [0, 1, 2, 2]), "a column of scores for each class"),
        (lambda: PlattCalibrator().fit(P, Y).predict([2.0]), "fitted to probabilities"),
        (lambda: PlattCalibrator().fit(P, Y).predict([P]), "4 values per row"),
        (lambda: PlattCalibrator().set_params(kind=1), "not known"),
        (lambda: BetaCalibrator().fit([-1, 0, 1, 2], Y), "score_kind='logit'"),
        (lambda: PriorShiftCalibrator(1.5).fit(P, Y), "trained_rate=1.5 cannot be used"),
        (lambda: PriorShiftCalibrator().fit([0, 0, 0, 0.5], Y), "for any shift"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(InputError, match=message):
        call()
