import json
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix

from clfeval import InputError, evaluate, load
from tests.outputs import every_format, formats_without, workbook
from tests.samples import binary, multilabel

DATA = pl.DataFrame(binary(decimals=2))
CELLS = ("tn", "fp", "fn", "tp")


def run(data=DATA, **options):
    return evaluate(data, **{"truth": "y", "score": "a", "metrics": ["recall"]} | options)


def test_anything_shows_in_every_format(tmp_path):
    ev = run()
    choice = ev.threshold("f1", folds=0)
    results = {
        "from_pandas": pd.DataFrame({"cost": [1.5, np.nan]}, index=["walnut", "oak"]),
        "from_series": pd.Series({"maple": 3}),
        "from_polars": pl.DataFrame({"tree": ["cedar"], "planted": [date(2020, 1, 2)]}),
        "from_lazy": pl.LazyFrame({"tree": ["birch"], "tags": [["tall", "white"]]}),
        "prices": pl.DataFrame({"tree": ["larch"], "price": [Decimal("1.25")]}),
        "run": {"release": "juniper", "sizes": np.arange(3), "inner": {"stage": "hazel"}},
        "records": [{"tree": "alder"}, {"tree": "aspen", "height": 2.5}],
        "remark": "<b>rowan</b>",
        "checks": ev.check("recall>=0.987"),
        "threshold": choice,
        "other": run(DATA.rename({"b": "willow"}), score=["a", "willow"]),
    }
    full = ev.including(**results)
    full.to_json(tmp_path / "result.json")
    trees = [
        "walnut",
        "maple",
        "cedar",
        "birch",
        "larch",
        "juniper",
        "hazel",
        "aspen",
        "willow",
        "<b>rowan</b>",
    ]
    for one in (full, load(tmp_path / "result.json")):
        assert list(one.included) == list(results)
        texts = every_format(one, tmp_path)
        for words in (*trees, "2020-01-02", "recall>=0.987", str(choice.value)):
            assert formats_without(words, texts) == [], words
    expected = [{"index": "walnut", "cost": 1.5}, {"index": "oak", "cost": None}]
    assert json.loads(full.to_json())["from_pandas"] == expected
    assert workbook(full, tmp_path)["Prices"][1] == ("larch", 1.25)
    assert not ev.included


def test_no_column_of_a_pandas_table_is_lost():
    trees = pd.DataFrame({"tree": ["oak", "oak"], "height": [1, 3]}).groupby("tree")
    tables = {
        "twice": pd.DataFrame([[1, 2]], columns=["x", "x"]),
        "counted": trees["tree"].count(),
        "levels": trees.agg({"height": ["min", "max"]}),
    }
    entries = json.loads(run().including(**tables).to_json())
    assert entries["twice"] == [{"x": 1, "x_": 2}]
    assert entries["counted"] == [{"tree": "oak", "tree_": 2}]
    assert entries["levels"] == [{"tree": "oak", "height min": 1, "height max": 3}]


@pytest.mark.parametrize("data", [DATA, DATA.to_pandas()], ids=["polars", "pandas"])
def test_every_table_of_an_evaluation_can_be_included(data, tmp_path):
    ev = run(data, score=["a", "b"], by="region")
    calls = "metrics compare gaps confusion curve thresholds decision_curve gains backtest"
    tables = {f"my_{call}": getattr(ev, call)() for call in (*calls.split(), "calibration")}
    tables |= {"my_stability": ev.stability("east"), "totals": ev.stability("east", per_band=False)}
    texts = every_format(ev.including(**tables), tmp_path)
    entries = json.loads(texts["json"])
    for name, table in tables.items():
        assert len(entries[name]) == len(table)
        assert list(entries[name][0]) == list(table.columns)
        assert name.replace("_", " ").capitalize() in texts["html"]


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.with_columns(remark=pl.lit("walnut")),
        lambda table: table.with_columns(threshold=pl.lit("walnut")),
        lambda table: table.with_columns(segment=pl.lit(7), model=pl.lit("walnut")),
    ],
)
def test_a_table_that_the_user_has_changed_is_shown(change, tmp_path):
    ev = run()
    table = change(ev.thresholds(at=[0.3], metrics=["recall"]))
    assert formats_without("walnut", every_format(ev.including(mine=table), tmp_path)) == []


def test_empty_results_are_written(tmp_path):
    ev = run()
    empty = {"no_rows": ev.gains().clear(), "blank": pl.DataFrame(), "none": None, "bare": {}}
    entries = json.loads(every_format(ev.including(**empty), tmp_path)["json"])
    assert [entries[name] for name in empty] == [[], [], None, {}]


def test_the_results_own_keys_are_refused():
    ev = run(metrics=None, by_each="region")
    # Included gains take the place of the usual deciles.
    for key in json.loads(ev.to_json()).keys() - {"gains"}:
        with pytest.raises(InputError, match=f"its own '{key}'"):
            ev.including(**{key: 1})


def test_what_cannot_be_saved_is_refused():
    with pytest.raises(InputError, match="extra= holds a"):
        run().including(extra={"model": object()})
    for column in (pl.Series([b"x"]), pl.Series([object()], dtype=pl.Object)):
        with pytest.raises(InputError, match="extra= has the column 'model'"):
            run().including(extra=pl.DataFrame({"model": column}))


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_choice_as_the_threshold_gives_its_counts(direction, dtype):
    sign = 1 if direction == "higher" else -1
    data = DATA.with_columns(pl.col("a", "b").cast(dtype) * sign)
    options = {"score": ["a", "b"], "direction": direction}
    choice = run(data, **options).threshold("f1", model=["a", "b"], folds=0)
    ev = run(data, threshold=choice, **options)
    for point in choice.to_dict()["choices"]:
        flagged = sign * data[point["model"]].to_numpy() >= sign * point["value"]
        expected = confusion_matrix(data["y"], flagged).ravel().tolist()
        assert [point["in_sample"][cell] for cell in CELLS] == expected
        assert [ev.get(cell, model=point["model"]).value for cell in CELLS] == expected


def test_a_choice_for_each_label_gives_its_counts():
    data = multilabel()
    choice = evaluate(truth=data["y"], score=data["a"]).threshold("f1", folds=0)
    ev = evaluate(truth=data["y"], score=data["a"], threshold=choice)
    for cell in CELLS:
        assert {label: ev.get(cell, class_=label).value for label in ev.classes} == choice[cell]


def test_a_choice_to_flag_nothing_flags_nothing():
    choice = run().threshold(costs={"fp": 1}, at_most={"queue_rate": 0}, folds=0)
    ev = run(threshold=choice)
    assert (ev["tp"].value, ev["fp"].value) == (0, 0)


def test_the_matrix_says_which_threshold_it_is_at(tmp_path):
    choice = run().threshold("f1", folds=0)
    assert choice.value != 0.5
    texts = every_format(run(metrics=None).including(threshold=choice), tmp_path)
    said = "The confusion matrix and the label metrics are at 0.5."
    assert formats_without(said, texts) == ["json"]
    agreeing = run(metrics=None, threshold=choice).including(threshold=choice)
    assert "To have them at this choice" not in repr(agreeing)
