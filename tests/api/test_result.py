import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn import metrics as sk

import clfeval
from tests.samples import TASKS, assert_same, binary, multiclass, multilabel


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def test_importing_loads_nothing_heavier_than_numpy():
    code = "import sys, clfeval; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    heavy = {"scipy", "polars", "pandas", "matplotlib", "sklearn", "narwhals", "rich", "typer"}
    assert "numpy" in loaded.stdout.split()
    assert not heavy & set(loaded.stdout.split())


def test_tables_are_pandas_if_pandas_went_in():
    options = {"truth": "y", "score": ["a", "b"], "by": "region"}
    for make in (pd.DataFrame, pl.DataFrame):
        ev = clfeval.evaluate(make(binary()), **options)
        for table in (ev.metrics(), ev.compare(), ev.gaps(), ev.confusion(), ev.curve("roc")):
            assert type(table) is make


def test_the_json_result_has_format_1s_keys_at_full_precision(tmp_path):
    ev = clfeval.evaluate(binary(), truth="y", score=["a", "b"], by="region")
    ev.to_json(tmp_path / "result.json")
    result = strict((tmp_path / "result.json").read_text())
    assert (result["format"], result["task"], result["rows"]) == (1, "binary", 300)
    keys = [
        "model",
        "segment",
        "class",
        "metric",
        "value",
        "low",
        "high",
        "std_error",
        "method",
        "note",
    ]
    assert list(result["metrics"][0]) == keys == ev.metrics().columns
    paired = [
        "model",
        "baseline",
        "segment",
        "class",
        "metric",
        "difference",
        "low",
        "high",
        "p_value",
        "method",
    ]
    assert set(paired) <= set(result["comparisons"][0]) == set(ev.compare().columns)
    assert result["metrics"][0]["value"] == ev["roc_auc"].value


def test_undefined_is_nan_with_a_reason_and_sinks_nothing_else():
    ev = clfeval.evaluate(truth=[0, 0, 0, 1], score=[0.2, 0.4, 0.1, 0.3], by=list("aabb"))
    assert np.isnan(ev.get("average_precision", segment="a").value)
    assert ev.get("roc_auc", segment="b").value == 1
    rows = strict(ev.to_json())["metrics"]
    assert all(row["note"] for row in rows if row["value"] is None)
    assert ev["precision"].note == "Undefined: no row is predicted positive"


def test_ranks_get_no_label_or_probability_metrics_unasked():
    ev = clfeval.evaluate(truth=[0, 1, 1], score=[1, 5, 9])
    assert not {"recall", "brier"} & set(ev.metrics()["metric"])
    assert "threshold=" in ev["recall"].note
    assert "score_kind='logit'" in ev["brier"].note


def test_an_absent_class_is_left_out_of_averages():
    score = [[0.7, 0.2, 0.1], [0.1, 0.8, 0.1], [0.3, 0.6, 0.1], [0.2, 0.7, 0.1]]
    ev = clfeval.evaluate(truth=[0, 1, 0, 1], score=score)
    assert all(np.isnan(ev.get(name, class_=2).value) for name in ("roc_auc", "specificity", "f1"))
    assert (ev["roc_auc_macro"].value, ev["specificity_macro"].value) == (1, 0.75)
    assert "No row is of 1 class ('2')" in ev.notes[0]


def test_notes_on_a_backward_model_and_on_clipping():
    ev = clfeval.evaluate(truth=[1, 1, 0, 0], score=np.float32([0, 0.2, 0.6, 0.7]))
    assert "positive=" in ev.notes[0]
    assert "direction='lower'" in ev.notes[0]
    assert "certain and wrong in 1 row" in ev.notes[1]
    assert ev["log_loss"].value == approx(-np.log([2.0**-52, 0.2, 0.4, 0.3]).mean(), rel=1e-6)


def test_the_trivial_model():
    data = binary()
    ev, rate = clfeval.evaluate(data, truth="y", score="a"), data["y"].mean()
    found = [ev.trivial(n) for n in ("roc_auc", "average_precision", "accuracy", "brier", "recall")]
    assert found == approx([0.5, rate, 1 - rate, rate * (1 - rate), 0])
    data = multiclass()
    ev, rates = clfeval.evaluate(truth=data["y"], score=data["a"]), np.bincount(data["y"]) / 300
    assert (ev.trivial("accuracy"), ev.trivial("log_loss")) == approx(
        (rates.max(), -rates @ np.log(rates))
    )
    data = multilabel()
    ev = clfeval.evaluate(truth=data["y"], score=data["a"])
    assert ev.trivial("average_precision_macro") == approx(data["y"].mean())


def test_confusion_tables():
    data = multiclass()
    y, called = data["y"], data["a"].argmax(axis=1)
    ev, matrix = clfeval.evaluate(truth=y, prediction=called), sk.confusion_matrix(y, called)
    assert (ev.confusion().drop("truth").to_numpy() == matrix).all()
    assert ev.confusion(normalize="pred").drop("truth").to_numpy() == approx(matrix / matrix.sum(0))
    assert (
        ev.confusion(class_=2).drop("truth").to_numpy() == sk.confusion_matrix(y == 2, called == 2)
    ).all()
    assert ev.confused_pairs(1)["rows"].item() == (matrix - np.diag(matrix.diagonal())).max()
    assert ev.worst_classes(top=1)["class"].item() == str(
        sk.f1_score(y, called, average=None).argmin()
    )


def test_curves_by_model_and_segment():
    data = binary(decimals=1)
    ev, rows = (
        clfeval.evaluate(data, truth="y", score=["a", "b"], by="region"),
        data["region"] == "west",
    )
    expected = sk.roc_curve(data["y"][rows], data["b"][rows], drop_intermediate=False)
    found = ev.curve("roc", segment="west").filter(model="b").select("fpr", "tpr", "threshold")
    assert approx(np.array(expected)) == found.to_numpy().T


def test_asking_for_the_wrong_thing_names_the_right_one():
    data = multiclass()
    ev = clfeval.evaluate(truth=data["y"], score=data["a"])
    with pytest.raises(clfeval.InputError, match="recall_macro"):
        ev["recall"]
    with pytest.raises(clfeval.InputError, match="Segments come from by="):
        ev.get("accuracy", segment="north")


@pytest.mark.parametrize("task", TASKS)
def test_an_evaluation_can_be_pickled(task):
    data = TASKS[task]()
    ev = clfeval.evaluate(
        truth=data["y"], score={"a": data["a"], "b": data["b"]}, by=data["region"]
    )
    assert str(ev)
    assert_same(pickle.loads(pickle.dumps(ev)).compare(), ev.compare())
