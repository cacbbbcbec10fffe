"""Averages, rules and users' own metrics give nothing away."""

import numpy as np
import pandas as pd
import pytest
import sklearn.metrics as sk
from pytest import approx

import clfeval
from clfeval import InputError, evaluate
from clfeval.inference import bootstrap


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.mark.parametrize("average", ["macro", "weighted"])
def test_averages_run_over_the_true_classes(average, rng):
    truth = rng.integers(5, size=300)
    guess = np.where(rng.random(300) < 0.1, 9, np.minimum(truth, 2))
    ev = evaluate(truth=truth, prediction=guess)
    right = sk.precision_recall_fscore_support(
        truth, guess, labels=range(5), average=average, zero_division=0
    )
    values = [ev[f"{name}_{average}"].value for name in ("precision", "recall", "f1")]
    assert values == approx(right[:3])
    assert np.isnan(ev.get("precision", class_=4).value)
    assert ev["precision_micro"].value == approx(np.mean(truth == guess))


def test_a_constant_model_fails_a_rule_on_macro_precision():
    truth = np.r_[[0] * 900, np.repeat(np.arange(1, 11), 10)]
    assert not evaluate(truth=truth, prediction=0 * truth).check("precision_macro.low>=0.1")
    binary = evaluate(truth=truth > 0, prediction=truth < 0)
    assert binary["precision_macro"].value == approx(0.45)


def test_a_row_without_predictions_counts_in_its_average():
    ev = evaluate(truth=[[1, 0], [1, 1], [0, 0]], prediction=[[1, 0], [0, 0], [0, 0]])
    assert ev["precision_samples"].value == 0.5


def test_an_absent_class_is_in_no_average_of_scores(rng):
    truth, scores = rng.random((200, 3)) < [0.3, 0.5, 0], rng.random((200, 3))
    with_absent, without = (evaluate(truth=truth[:, :k], score=scores[:, :k]) for k in (3, 2))
    for field in ("value", "std_error"):
        one, other = (getattr(ev["oe_ratio_macro"], field) for ev in (with_absent, without))
        assert one == approx(other)


def test_rounding_is_not_above_chance(rng):
    for _ in range(10):
        truth, weight = rng.integers(4, size=500), rng.random(500)
        constant = evaluate(truth=truth, prediction=0 * truth, weight=weight, metrics="kappa")
        assert constant["kappa"].value == 0
        assert np.isnan(constant["mcc"].value)
        independent = evaluate(
            truth=[0, 0, 1, 1],
            prediction=[0, 1, 0, 1],
            weight=np.outer(*rng.random((2, 2))).ravel(),
        )
        assert not any(independent.check(f"{name}>0") for name in ("mcc", "kappa", "youden_j"))


@pytest.mark.parametrize("scale", [1e-110, 1e110])
@pytest.mark.parametrize("classes", [2, 4])
def test_the_scale_of_the_weights_changes_only_counts(scale, classes, rng):
    truth, weight = rng.integers(classes, size=400), rng.random(400)
    logits = {name: rng.normal(size=(400, classes)) + np.eye(classes)[truth] for name in "ab"}
    given = {"truth": truth, "score": logits, "score_kind": "logit", "by": np.arange(400) % 2}
    plain, scaled = (evaluate(**given, weight=weight * factor) for factor in (1, scale))
    for table in ("metrics", "compare", "gaps"):
        one, other = (getattr(ev, table)() for ev in (plain, scaled))
        is_count = one["metric"].is_in(["tp", "fp", "fn", "tn", "support"]).to_numpy()
        for column in one.select(one.columns[-8 if table == "compare" else 4 :]).columns:
            if one[column].dtype.is_float():
                values = other[column].to_numpy() / np.where(is_count, scale, 1)
                assert values == approx(one[column].to_numpy(), rel=1e-6, nan_ok=True)
    assert scaled.trivial("accuracy") == approx(plain.trivial("accuracy"))


def test_weights_past_the_limit():
    with pytest.raises(InputError, match="Multiply the weights"):
        evaluate(truth=[0, 1], score=[0.2, 0.7], weight=[1e-200, 1e-210])


def test_the_trivial_model_counts_on_the_scale_of_the_weights():
    ev = evaluate(truth=[0, 0, 1], score=[0.1, 0.6, 0.9], weight=[30, 20, 7], count=[1, 2, 3])
    assert (ev.trivial("fn"), ev.trivial("tn")) == approx((21, 70))


def test_net_benefit_is_compared_at_one_threshold(rng):
    given = {"truth": rng.random(200) < 0.3, "score": {name: rng.random(200) for name in "ab"}}
    row = (
        evaluate(**given, threshold={"a": 0.1, "b": 0.4}).compare("net_benefit").row(0, named=True)
    )
    assert np.isnan(row["difference"])
    assert "one threshold" in row["note"]
    assert np.isfinite(evaluate(**given, threshold=0.2).compare("net_benefit")["difference"][0])


def test_weighted_kappa_takes_the_ratings_as_they_are(rng):
    truth, guess = rng.choice([1, 2, 4, 5], (2, 300))
    right = approx(sk.cohen_kappa_score(truth, guess, labels=range(1, 6), weights="quadratic"))
    assert evaluate(truth=truth, prediction=guess)["qwk"].value == right
    assert evaluate(truth=truth, prediction=guess, classes=[4, 1, 5, 2])["qwk"].value == right
    names = np.array(["", "none", "mild", "marked", "severe", "extreme"])
    with pytest.raises(InputError, match=r"order of the classes.*classes="):
        evaluate(truth=names[truth], prediction=names[guess], metrics="qwk")
    ev = evaluate(truth=names[truth], prediction=names[guess], classes=names[1:])
    assert ev["qwk"].value == right
    ordered = pd.Series(pd.Categorical(names[truth], names[1:], ordered=True))
    assert evaluate(truth=ordered, prediction=names[guess])["qwk"].value == right


def test_metrics_of_one_name_are_not_confused():
    ev = evaluate(
        truth=[0, 1, 1, 1] * 2, score={"a": [1, 0, 0, 1] * 2, "b": [1] * 8}, by=[0] * 4 + [1] * 4
    )
    cheap, dear = (clfeval.metric(name="f1")(lambda c, k=k: c.fp + k * c.fn) for k in (5, 50))
    assert [ev[metric].value for metric in (cheap, dear, "f1")] == [22, 202, 0.4]
    assert [ev.compare(metric)["difference"][0] for metric in (cheap, dear)] == [-20, -200]
    choice = ev.threshold("recall")
    assert (choice[cheap], choice["f1"]) == (2, approx(6 / 7))
    with pytest.raises(InputError, match="Two different metrics"):
        ev.metrics([cheap, dear])


@pytest.mark.parametrize("classes", [2, 4])
def test_any_formula_gets_its_standard_error(classes, rng):
    truth = rng.integers(classes, size=900)
    guess = np.where(rng.random(900) < 0.6, truth, rng.integers(classes, size=900))
    ev = evaluate(truth=truth, prediction=guess, by=np.arange(900) % 2)

    @clfeval.metric(interval="wald")
    def informedness(counts):
        return np.hypot(counts.tp / counts.positives - counts.fp / counts.negatives, 0)

    @clfeval.metric(interval="wald", whole_task=True)
    def share_right(counts):
        return abs(counts.pooled(lambda one: one.tp) / counts.pooled(lambda one: one.positives))

    for own, known in ((informedness, "youden_j"), (share_right, "accuracy")):
        assert ev.metrics(own)["std_error"].to_list() == approx(ev.metrics(known)["std_error"])


def test_too_many_resamples_are_refused_before_any(monkeypatch, rng):
    monkeypatch.delattr(bootstrap.Resampler, "replicates")
    rows = np.arange(30_000)
    with pytest.raises(InputError, match="resamples"):
        evaluate(
            truth=rows % 2, score=rng.random(30_000), by=rows % 9999, intervals="bca"
        ).metrics()


@pytest.mark.parametrize("gap", [12, 24, 40])
def test_a_nearly_perfect_model_has_an_ici(gap, rng):
    for _ in range(10):
        truth = rng.random(170) < 0.3
        chance = 1 / (1 + np.exp(rng.normal(size=170) - gap * (truth - 0.5)))
        ev = evaluate(truth=truth, score=chance, metrics="ici")
        assert ev["ici"].value == approx(np.abs(truth - chance).mean(), abs=1e-3)
