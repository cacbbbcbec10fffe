"""Points, a probability and a rating grade in one run, through to every output."""

import json
import re

import numpy as np
import polars as pl
import pytest

from clfeval import Accumulator, InputError, evaluate, load
from tests.outputs import every_format, formats_without, workbook

GRADES = ["AAA", "AA", "A", "BBB", "BB", "B"]
SCALES = {"direction": {"points": "lower"}, "grades": {"grade": GRADES}}


def loans(rows=4000):
    rng = np.random.default_rng(0)
    risk = rng.normal(-2, 1.2, rows)
    pd = 1 / (1 + np.exp(-risk))
    grade = np.array(GRADES)[np.digitize(pd, [0.02, 0.04, 0.07, 0.15, 0.3])]
    return pl.DataFrame(
        {
            "y": rng.random(rows) < pd,
            "points": (500 - 30 * (risk + rng.normal(0, 0.7, rows))).round().astype(int),
            "pd": pd,
            "grade": grade,
            "class": grade,
            "region": rng.integers(0, 15, rows),
            "w": rng.choice([1, 2.5, 4], rows),
        }
    )


DATA = loans()


def run(**options):
    return evaluate(DATA, **{"truth": "y", "score": ["points", "pd", "grade"]} | SCALES | options)


def alone(score, **options):
    return evaluate(DATA, truth="y", score=score, **options)


@pytest.fixture
def reopened(tmp_path):
    def through_json(ev):
        ev.to_json(tmp_path / "saved.json")
        return load(tmp_path / "saved.json")

    return through_json


def blamed(ev):
    return [f.text for f in ev._document().findings() if "worse than in the other rows" in f.text]


@pytest.mark.parametrize(
    "segments",
    [{"by": "grade"}, {"by": "pd:quartile"}, {"by_each": ["points:520,560", "region"]}],
    ids=str,
)
def test_grouping_by_a_score_is_no_fault(segments, reopened):
    ev = run(**segments)
    assert blamed(ev) == blamed(reopened(ev)) == []


def test_a_renamed_model_keeps_its_column(reopened):
    ev = alone({"new": "pd"}, by="pd:quartile")
    assert blamed(ev) == blamed(reopened(ev)) == []


def test_a_constant_score_is_no_fault_but_another_models_shortfall_is(reopened):
    ev = run(by="class", weight="w")
    for one in (ev, reopened(ev)):
        assert blamed(one)
        assert not [text for text in blamed(one) if text.startswith("grade")]


def test_segments_follow_the_grades():
    assert run(by="grade").segments == GRADES
    assert run(by_each="grade").segments == [f"grade={grade}" for grade in GRADES]
    batches = Accumulator(truth="y", score="grade", grades=GRADES, by="grade")
    for batch in DATA.iter_slices(1500):
        batches.update(batch)
    assert batches.result().segments == GRADES


@pytest.mark.parametrize("value", [560, 0.2, "BB"])
@pytest.mark.parametrize("score", [["points", "pd", "grade"], ["points", "pd"]], ids=str)
def test_one_cut_for_models_on_different_scales_is_refused(score, value):
    ev = run(score=score, grades=SCALES["grades"] if "grade" in score else None)
    message = "not a finite" if (value, len(score)) == ("BB", 2) else "each model by name.*MODEL"
    with pytest.raises(InputError, match=message):
        ev.thresholds(at=[value])
    with pytest.raises(InputError, match=message):
        ev.gains(edges=[value])
    with pytest.raises(InputError, match=message):
        ev.stability(ev, edges=[value])


def test_cuts_that_fit_are_taken():
    assert len(run().gains(edges=[560], model="points")) == 2
    assert len(run().gains(edges={"points": [560], "pd": [0, 0.5, 1]})) == 2 + 2 + len(GRADES)
    twins = alone({"a": "pd", "b": "pd"})
    assert len(twins.thresholds(at=iter([0.2, 0.4]))) == 4
    with pytest.raises(InputError, match="at=560 is outside 0 to 1"):
        alone("pd").thresholds(at=[560])
    with pytest.raises(InputError, match="edges=25 is outside"):
        alone("pd").gains(edges=[0, 25, 50])
    assert len(alone("pd").gains(edges=[0, 1])) == 1
    apart = evaluate(truth=DATA["y"], score={"a": DATA["points"], "b": DATA["points"] + 1000})
    with pytest.raises(InputError, match="another scale"):
        apart.gains(edges=[560])


def test_the_workbook_reproduces_thresholds(tmp_path):
    cut = 0.15881044070453845
    ev = alone("pd", threshold=cut)
    choice, gains = ev.threshold("f1", folds=0), ev.gains(5)
    book = workbook(ev.including(cutoff=choice, gains=gains), tmp_path)

    def column(sheet, name):
        header, *rows = book[sheet]
        return [float(row[header.index(name)]) for row in rows]

    assert column("Models", "threshold") == [cut]
    assert column("Cutoff choices", "value") == [choice.value]
    assert float(dict(book["About"])["cutoff.value"]) == choice.value
    assert column("Gains", "min_score") == gains["min_score"].to_list()
    assert 0.5 in workbook(alone("pd"), tmp_path)["Models"][1]


def test_included_checks_keep_their_verdict(reopened):
    ev = alone("pd")
    full = ev.including(bad=ev.check("roc_auc>0.99"), good=ev.check("roc_auc>0.5"))
    for one in (full, reopened(full)):
        assert not one.included["bad"]
        assert one.included["good"]


def test_a_users_table_comes_back_as_a_table(reopened):
    table = pl.DataFrame({"region": ["north", None], "loans": [3, None], "sum": [1.0, 2.5]})
    ragged = [{"a": 1}, {"a": "x", "b": 2}]
    included = reopened(alone("pd").including(mine=table, ragged=ragged)).included
    assert included["mine"].equals(table)
    assert included["ragged"] == ragged


def test_a_saved_choice_is_applied(reopened):
    ev = run()
    choice = ev.threshold(costs={"fp": 1, "fn": 8}, model=ev.models, folds=0)
    full = ev.including(cutoff=choice)
    saved = reopened(full).included["cutoff"]
    for given in (saved, full.included["cutoff"], json.loads(full.to_json())["cutoff"]):
        later = run(threshold=given)
        for point in choice.to_dict()["choices"]:
            assert later.get("tp", model=point["model"]).value == point["in_sample"]["tp"]
    with pytest.raises(InputError, match="another scale"):
        run(threshold=saved, direction="higher")
    assert "Best threshold" in repr(ev.including(again=saved))


def test_errors_name_the_remedy(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'region:week'"):
        run(by_each="region:weekly")
    alone("pd").to_json(tmp_path / "result.json")
    with pytest.raises(InputError, match=r"stored result.*clfeval\.load"):
        evaluate(tmp_path / "result.json", truth="y", score="pd")
    with pytest.raises(InputError, match="has grades") as error:
        run().backtest(model="grade")
    assert "logit" not in str(error.value)
    with pytest.raises(TypeError, match=r"plot\.roc\(\) has no keyword 'colour'"):
        run().plot.roc(colour="red")


def test_the_matrices_name_their_models():
    assert "| Confusion matrix | points | pd | grade |" in run().to_markdown()
    assert re.search(r"Confusion matrix +points +pd +grade\n +Predicted as +n/a", repr(run()))


def test_gains_tables_are_told_apart(reopened):
    ev = alone("pd", weight="w")
    full = ev.including(g5=ev.gains(5), g3=ev.gains(3))
    for one in (full, reopened(full)):
        assert re.search(r"Gains \(g5\): pd +Scores +Weight", repr(one))
        assert "Gains (g3): pd" in repr(one)


def test_the_gains_of_all_rows_come_first():
    ev = run(by="region")
    text = repr(ev.including(gains=ev.gains(2, by_segment=True)))
    assert re.findall(r"Gains: (\w+(?:, \d+)?)", text)[:4] == [*ev.models, "points, 0"]
    assert re.search("Scores +Rows", text)


def test_a_column_added_to_gains_is_shown(tmp_path):
    ev = alone("pd", metrics=["recall"])
    table = ev.gains(2).with_columns(walnut=pl.Series([7654321, None]))
    texts = every_format(ev.including(gains=table), tmp_path)
    assert formats_without("walnut", texts) == formats_without("7654321", texts) == []


def test_the_page_marks_failed_checks_and_lists_few_passed_ones():
    ev = alone("pd", by="region", metrics=["roc_auc"])
    page = ev.including(checks=ev.check("each:roc_auc>0.1", "roc_auc>0.99")).to_html()
    assert re.findall("<b>(pass|FAIL)</b>", page) == ["FAIL", *["pass"] * 12]
    assert page.count("<tr class=alert>") == 1
