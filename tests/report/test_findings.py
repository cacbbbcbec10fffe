import numpy as np
import pytest
from scipy.special import expit, softmax

import clfeval
from clfeval.core.formatting import format_percent


def sample(rows=4000, seed=0):
    """True log odds, outcomes drawn from them, and four segments."""
    rng = np.random.default_rng(seed)
    z = rng.normal(-1, 1.5, rows)
    return rng, z, rng.random(rows) < expit(z), rng.choice([*"nesw"], rows)


def said(ev, kind="warning"):
    return " ".join(each.text for each in ev._document().findings() if each.kind == kind)


def test_sound_models_get_no_warning():
    for seed in range(5):
        _, z, y, region = sample(1000, seed)
        ev = clfeval.evaluate(truth=y, score=expit(z), by=region)
        ev = ev.including(a=ev.backtest(10), b=ev.stability(reference_segment="n"))
        assert said(ev) == ""
        assert "No fault in the probabilities" in said(ev, "result")


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda z, s: z + 0.7, "Probabilities run too high"),
        (lambda z, s: z - 0.7, "Probabilities run too low"),
        (lambda z, s: 2 * z, "too extreme"),
        (lambda z, s: z / 2, "too cautious"),
        (lambda z, s: -z, "backward"),
        (lambda z, s: np.roll(z, 1), "little better than chance"),
        (lambda z, s: np.where(s == "e", np.roll(z, 1), z), "worse than in the other rows in 'e'"),
        (lambda z, s: z + (s == "w"), "run too high in 'w'"),
    ],
)
def test_a_fault_is_named_and_comes_first(fault, words):
    _, z, y, region = sample()
    ev = clfeval.evaluate(truth=y, score=expit(fault(z, region)), by=region)
    assert words in said(ev)
    assert ev._document().findings()[0].kind == "warning"


def test_a_warning_needs_an_effect_both_clear_and_large():
    _, z, y, _ = sample(200_000)
    names = ["calibration_intercept"]
    small = clfeval.evaluate(truth=y, score=expit(z + 0.1), metrics=names)
    unclear = clfeval.evaluate(truth=y[:60], score=expit(z[:60] + 0.5), metrics=names)
    unknown = clfeval.evaluate(truth=y, score=expit(z + 1), metrics=names, intervals="none")
    assert small[names[0]].high < 0
    assert unclear[names[0]].value < -0.2
    assert said(small) == said(unclear) == said(unknown) == ""


def test_the_mean_probability_and_the_rate_are_quoted():
    _, z, y, _ = sample()
    score = expit(z + 1)
    text = said(clfeval.evaluate(truth=y, score=score))
    assert f"average {score.mean():.1%} where {y.mean():.1%} of rows" in text


@pytest.mark.parametrize(
    ("baseline", "kind", "words"),
    [("old", "result", "new: ROC AUC is higher"), ("new", "warning", "old: ROC AUC is lower")],
)
def test_a_difference_is_stated_with_its_interval(baseline, kind, words):
    rng, z, y, _ = sample()
    score = {"old": z + rng.normal(size=len(z)), "new": z}
    ev = clfeval.evaluate(truth=y, score=score, baseline=baseline)
    row = ev.compare("roc_auc", baseline="old").row(0, named=True)
    size = "{difference:.3f} ({low:.3f} to {high:.3f})".format(**row)
    assert f"{words} than that of {baseline} by {size}." in said(ev, kind)


def test_accuracy_is_set_against_the_commonest_answer():
    truth = ["paid"] * 90 + ["default"] * 10
    ev = clfeval.evaluate(truth=truth, prediction=["paid"] * 100, positive="default")
    text = said(ev, "result")
    assert "is no better than always answering 'paid' (0.900)" in text
    assert "No row of 'default' is found" in text
    assert "With only 10 rows of 'default'" in text


def test_given_labels_that_are_chance_get_a_warning():
    _, _, y, _ = sample()
    assert "kappa" in said(clfeval.evaluate(truth=y, prediction=np.roll(y, 1)))


def test_overconfidence_among_several_classes():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(3000, 4))
    y = (z + rng.gumbel(size=z.shape)).argmax(axis=1)
    assert said(clfeval.evaluate(truth=y, score=softmax(z, axis=1))) == ""
    score = softmax(3 * z, axis=1)
    given, right = score.max(axis=1).mean(), (z.argmax(axis=1) == y).mean()
    text = said(clfeval.evaluate(truth=y, score=score))
    assert f"given {format_percent(given)} on average and is right {format_percent(right)}" in text


def test_added_results_have_findings_under_any_name():
    _, z, y, region = sample()
    ev = clfeval.evaluate(truth=y, score=expit(z - 1.5 * (region == "s")), by=region)
    best = ev.threshold(maximize="f1")
    ev = ev.including(
        a=ev.check("roc_auc>0.99"), b=ev.stability(reference_segment="n"), c=ev.backtest(), d=best
    )
    found = {each.topic.removeprefix("added-"): each for each in ev._document().findings()}
    assert [found[key].kind for key in "abcd"] == ["warning"] * 3 + ["result"]
    assert "'roc_auc>0.99'" in found["a"].text
    assert found["b"].text.endswith(" in 's'.")
    assert f"grade 's', with {format_percent(y[region == 's'].mean())} against" in found["c"].text
    assert f"finds {format_percent(best.cross_fitted['recall'])}" in found["d"].text


def test_a_large_psi_of_a_few_rows_is_no_warning():
    _, z, y, region = sample(200)
    ev = clfeval.evaluate(truth=y, score=expit(z), by=region)
    table = ev.stability(reference_segment="n")
    assert table["psi"].max() > 0.25
    assert said(ev.including(stability=table)) == ""


def test_a_share_short_of_all_is_never_called_all():
    assert [*map(format_percent, (1, 0.99999, 0.1234, 1e-9))] == [
        "100%",
        "over 99.9%",
        "12.3%",
        "under 0.001%",
    ]
