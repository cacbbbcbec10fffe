"""Points, a probability and a rating grade in one run."""

import json

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy.special import logit
from sklearn.metrics import brier_score_loss, recall_score, roc_auc_score

from clfeval import Accumulator, InputError, evaluate, load
from tests.cli.conftest import command, folder  # noqa: F401
from tests.outputs import every_format, formats_without
from tests.samples import assert_same, binary

GRADES = ["AAA", "AA", "BBB", "B", "CCC"]
ALONE = {
    "points": {"direction": "lower", "threshold": 610},
    "pd": {"threshold": 0.3},
    "rating": {"grades": GRADES, "threshold": "B"},
    "margin": {"score_kind": "logit"},
}
TOGETHER = {
    "truth": "y",
    "score": list(ALONE),
    "direction": {"points": "lower"},
    "score_kind": {"margin": "logit"},
    "grades": {"rating": GRADES},
    "threshold": {"points": 610, "pd": 0.3, "rating": "B"},
}
CUTS = {"points": [590, 640], "pd": [0.2, 0.5], "rating": ["AA", "B"], "margin": [-1, 0.5]}
FLAGS = "evaluate loans.csv --truth y --score points --score pd --score rating --score margin"

SAMPLE = binary(decimals=2)
NOTCH = np.digitize(SAMPLE["b"], [0.15, 0.3, 0.45, 0.6])
LOANS = pl.DataFrame(
    {
        "y": SAMPLE["y"],
        "region": SAMPLE["region"],
        "points": (600 - 30 * logit(SAMPLE["b"])).round().astype(int),
        "pd": SAMPLE["a"],
        "rating": np.array(GRADES)[NOTCH],
        "margin": logit(SAMPLE["b"]),
    }
)
Y, POINTS = SAMPLE["y"], LOANS["points"].to_numpy()
# Higher is riskier in all of these.
RISK = {"points": -POINTS, "pd": SAMPLE["a"], "rating": NOTCH, "margin": logit(SAMPLE["b"])}


def as_risk(model, cut):
    return GRADES.index(cut) if model == "rating" else -cut if model == "points" else cut


def alone(model, **options):
    return evaluate(LOANS, truth="y", score=model, **ALONE[model], **options)


@pytest.fixture(scope="module")
def together():
    return evaluate(LOANS, by="region", **TOGETHER)


@pytest.mark.parametrize("model", ALONE)
def test_each_model_is_as_it_would_be_alone(together, model):
    expected = alone(model, by="region").metrics()
    mine = together.metrics().filter(pl.col("metric").is_in(set(expected["metric"])), model=model)
    assert_same(mine, expected)
    flagged = RISK[model] >= as_risk(model, ALONE[model].get("threshold", 0))
    assert together.get("roc_auc", model=model).value == approx(roc_auc_score(Y, RISK[model]))
    assert together.get("recall", model=model).value == approx(recall_score(Y, flagged))


def test_only_probabilities_get_their_metrics(together):
    brier = {model: together.get("brier", model=model).value for model in ALONE}
    assert brier["pd"] == approx(brier_score_loss(Y, SAMPLE["a"]))
    assert brier["margin"] == approx(brier_score_loss(Y, SAMPLE["b"]))
    assert np.isnan([brier["points"], brier["rating"]]).all()


@pytest.mark.parametrize("baseline", ["points", "pd"])
def test_comparisons_are_those_of_scores_on_one_scale(together, baseline):
    cuts = {model: as_risk(model, options.get("threshold", 0)) for model, options in ALONE.items()}
    plain = evaluate(
        truth=Y, score=RISK, score_kind="rank", threshold=cuts, by=SAMPLE["region"]
    ).compare(["roc_auc", "recall"], baseline=baseline)
    assert_same(together.compare(["roc_auc", "recall"], baseline=baseline), plain)


def test_thresholds_on_each_scale(together):
    table = together.thresholds(at=CUTS)
    for model, cuts in CUTS.items():
        mine = table.filter(model=model)
        flagged = [RISK[model] >= as_risk(model, cut) for cut in cuts]
        assert mine["tp"].to_list() == [Y[rows].sum() for rows in flagged]
        assert mine["fp"].to_list() == [(1 - Y[rows]).sum() for rows in flagged]
        assert mine["grade" if model == "rating" else "threshold"].to_list() == cuts


def test_gains_on_each_scale(together):
    table = together.gains(edges=CUTS)
    for model, cuts in CUTS.items():
        band = sum(RISK[model] < as_risk(model, cut) for cut in cuts)
        assert table.filter(model=model)["rows"].to_list() == np.bincount(band).tolist()
        assert table.filter(model=model)["positives"].to_list() == np.bincount(band, Y).tolist()
    assert table.filter(model="points", band=1)["max_score"].item() == POINTS[POINTS <= 590].max()
    riskiest = table.filter(model="rating", band=1)
    assert riskiest.select("min_grade", "max_grade").row(0) == ("B", "CCC")


def test_a_chosen_threshold_is_on_its_models_scale(together):
    choice = together.threshold("f1", model=list(ALONE), folds=0)
    chosen = {point["model"]: point["value"] for point in choice.to_dict()["choices"]}
    assert chosen == {model: alone(model).threshold("f1", folds=0).value for model in ALONE}


def test_batches_give_the_same(together):
    accumulator = Accumulator(by="region", **TOGETHER)
    for batch in LOANS.iter_slices(70):
        accumulator.update(batch)
    assert_same(accumulator.result().metrics(), together.metrics())


def test_every_format_shows_each_scale(together, tmp_path):
    ev = together.including(thresholds=together.thresholds(at=CUTS), gains=together.gains(3))
    ev.to_json(tmp_path / "result.json")
    for texts in (
        every_format(ev, tmp_path),
        every_format(load(tmp_path / "result.json"), tmp_path),
    ):
        for words in (*ALONE, "610", "640", "CCC", str(POINTS.max())):
            assert formats_without(words, texts) == [], words
    models = {model["name"]: model for model in json.loads(ev.to_json())["models"]}
    assert [model["direction"] for model in models.values()] == ["lower", *["higher"] * 3]
    assert [m["score_kind"] for m in models.values()] == ["rank", "probability", "rank", "logit"]
    assert models["rating"]["grades"] == GRADES


@pytest.mark.parametrize(
    ("keyword", "value"),
    [("direction", "lower"), ("score_kind", "rank"), ("grades", GRADES), ("threshold", 0.5)],
)
def test_an_unknown_model_is_refused(keyword, value):
    with pytest.raises(InputError, match=f"{keyword}.*ponits"):
        evaluate(LOANS, **TOGETHER | {keyword: TOGETHER[keyword] | {"ponits": value}})


def test_an_unknown_model_is_refused_in_cuts(together):
    with pytest.raises(InputError, match="ponits"):
        together.thresholds(at={"ponits": [600]})
    with pytest.raises(InputError, match="ponits"):
        together.gains(edges={"ponits": [600]})


@pytest.mark.parametrize(
    "wrong", [{"direction": {"points": "down"}}, {"score_kind": {"pd": "down"}}]
)
def test_an_unknown_value_is_refused(wrong):
    with pytest.raises(InputError, match="down"):
        evaluate(LOANS, **TOGETHER | wrong)


@pytest.fixture
def on_loans(command):  # noqa: F811
    LOANS.write_csv("loans.csv")
    return lambda flags: command(f"{FLAGS} {flags}")


@pytest.mark.parametrize(
    "grades",
    ["--grade rating=" + ",".join(GRADES), " ".join(f"--grade rating={g}" for g in GRADES)],
)
def test_the_command_takes_a_value_for_each_model(on_loans, together, grades):
    cuts = " ".join(f"--at {m}={cut} --edge {m}={cut}" for m in CUTS for cut in CUTS[m])
    done = on_loans(
        f"{grades} --direction points=lower --score-kind margin=logit --by region {cuts} "
        "--threshold points=610 --threshold pd=0.3 --threshold rating=B --json -"
    )
    assert done.status == 0, done.err
    gains = together.gains(edges=CUTS, by_segment=True)
    expected = together.including(thresholds=together.thresholds(at=CUTS), gains=gains).to_json()
    for key in ("models", "metrics", "comparisons", "thresholds", "gains"):
        assert json.loads(done.out)[key] == json.loads(expected)[key], key


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--direction ponits=lower", "ponits"),
        ("--score-kind ponits=rank", "ponits"),
        ("--direction points=down", "down"),
        ("--direction lower --direction pd=higher", "with and without a model's name"),
        ("--at ponits=600", "ponits"),
        ("--edge ponits=600", "ponits"),
    ],
)
def test_the_command_refuses_what_it_cannot_place(on_loans, flags, words):
    done = on_loans(f"--grade rating={','.join(GRADES)} {flags}")
    assert (done.status, done.out) == (2, "")
    assert words in " ".join(done.err.split())
