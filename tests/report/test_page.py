import numpy as np
import polars as pl
import pytest

import clfeval
from clfeval.core.errors import InputError
from tests.remote import remote
from tests.report.pages import AWKWARD, Page, awkward
from tests.samples import TASKS, binary, multiclass


@pytest.fixture(scope="module")
def ev():
    return clfeval.evaluate(binary(), truth="y", score=["a", "b"], by="region")


@pytest.fixture(scope="module")
def page(ev):
    return Page(ev.to_html())


def test_the_sections_come_in_reading_order(page):
    assert " ".join(page.sections) == (
        "findings ranking threshold calibration gains segments comparison metrics methods"
    )


def test_it_is_complete_without_scripts(ev, page):
    for row in ev.metrics().filter(pl.col("segment").is_null()).to_dicts():
        if row["metric"] in ("roc_auc", "brier", "recall", "kappa", "calibration_slope"):
            assert f"{row['value']:.3f} [{row['low']:.3f}, {row['high']:.3f}]" in page.text
    tn, fp, fn, tp = (round(ev[name].value) for name in ("tn", "fp", "fn", "tp"))
    assert f"Truly 0 {tn} {fp} Truly 1 {fn} {tp}" in page.text
    assert len(page.each("svg")) == len(page.each("figcaption")) == 12
    assert "left out" not in page.text


def test_it_links_only_to_itself(page):
    ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    links = {each.get("href") or each.get("src") for _, each in page.tags} - {None}
    assert len(ids) == len(set(ids))
    assert {link for link in links if not link.startswith("data:")} <= {f"#{k}" for k in ids}


def test_row_order_does_not_change_a_byte(page, tmp_path):
    data = {name: values[::-1] for name, values in binary().items()}
    ev = clfeval.evaluate(data, truth="y", score=["a", "b"], by="region")
    assert ev.to_html(tmp_path / "report.html") == page.html
    assert (tmp_path / "report.html").read_text("utf-8") == page.html


def test_it_holds_no_ids_and_no_rows():
    data = binary(20_000)
    data["patient"] = np.char.add("patient-", (np.arange(20_000) // 2).astype(str))
    ev = clfeval.evaluate(data, truth="y", score="a", cluster="patient")
    page = Page(ev.to_html())
    assert "patient-" not in page.html
    assert not any(str(score)[:12] in page.html for score in data["a"][:500])
    assert len(page.each("tr")) < 150
    assert len(page.stops[0]["counts"]["tp"]) < 350


def test_a_million_rows_take_under_a_megabyte():
    data = binary(1_000_000)
    assert len(clfeval.evaluate(truth=data["y"], score=data["a"]).to_html().encode()) < 1_000_000


@pytest.mark.parametrize("task", TASKS)
def test_labels_appear_as_typed(task):
    page = Page(awkward(task).to_html(title=AWKWARD[0]))
    assert set(AWKWARD) <= set(page.texts) & set(page.chart_texts)
    assert page.texts.count(AWKWARD[0]) > 3
    assert len(page.each("script")) == (0 if task == "multiclass" else 2)
    assert "left out" not in page.text


def test_a_thousand_classes_and_many_segments_show_the_worst():
    data = multiclass(3000, classes=1000)
    ev = clfeval.evaluate(
        truth=data["y"], prediction=data["a"].argmax(axis=1), by=np.arange(3000) % 100
    )
    page = Page(ev.to_html())
    assert f"The 20 worst of {len(ev.classes):,} classes by recall" in page.text
    assert "Of 100 segments, these are the 20" in page.text
    assert len(page.each("tr")) < 150


def test_segment_sizes_count_the_rows_that_a_row_stands_for():
    data = binary()
    ev = clfeval.evaluate(data, truth="y", prediction=data["a"] > 0.5, count="n", by="region")
    page = Page(ev.to_html())
    assert f"east {data['n'][data['region'] == 'east'].sum()} " in page.text
    assert " ".join(page.sections) == "findings threshold segments metrics methods"


def test_added_results_get_their_place(ev):
    page = Page(
        ev.including(
            gate=ev.check("roc_auc>=0.99"),
            threshold=ev.threshold(costs={"fp": 1, "fn": 4}),
            stability=ev.stability(reference_segment="east"),
            backtest=ev.backtest(5),
            gains=ev.gains(4),
            other=3,
        ).to_html()
    )
    assert page.sections[1] == "added-gate"
    assert page.sections[-5:-2] == ["added-stability", "added-backtest", "added-other"]
    for words in ("FAIL", "Chosen threshold", "PSI", "Jeffreys p"):
        assert words in page.text
    assert page.text.count("Gains: a") == 1
    assert {"#added-gate", "#added-threshold"} <= {each["href"] for each in page.each("a")}
    costs = {each["data-cost"]: each["value"] for each in page.each("input") if "data-cost" in each}
    assert costs == {"fp": "1", "fn": "4"}


ODD = {
    "one class": lambda d: {"truth": np.zeros(300, int), "score": d["a"], "by": d["region"]},
    "one score": lambda d: {"truth": d["y"], "score": np.full(300, 0.3)},
    "two rows": lambda d: {"truth": [0, 1], "score": [0.2, 0.7], "by": ["p", "q"]},
    "no intervals": lambda d: {
        "truth": d["y"],
        "score": {"a": d["a"], "b": d["b"]},
        "by": d["region"],
        "intervals": "none",
    },
    "no metrics": lambda d: {
        "truth": d["y"],
        "score": {"a": d["a"], "b": d["b"]},
        "by": d["region"],
        "metrics": [],
    },
    "a count": lambda d: {"truth": d["y"], "score": d["a"], "by": d["region"], "metrics": ["tp"]},
    "weights": lambda d: {"truth": d["y"], "score": d["a"], "weight": d["w"], "by": d["region"]},
    "mixed kinds": lambda d: {
        "truth": d["y"],
        "score": {"a": d["a"], "b": 100 * d["b"]},
        "by": d["region"],
    },
}


@pytest.mark.parametrize("case", ODD)
def test_odd_evaluations_get_a_report_and_a_workbook(case, tmp_path):
    ev = clfeval.evaluate(**ODD[case](binary()))
    page = Page(ev.to_html())
    assert page.sections[-1] == "methods"
    assert not {"nan", "nan%", "None", "inf"} & set(page.text.replace("None were", "").split())
    ev.to_excel(tmp_path / "result.xlsx")
    assert (tmp_path / "result.xlsx").stat().st_size


@pytest.mark.parametrize("task", TASKS)
def test_it_needs_no_rows(task, tmp_path):
    data = TASKS[task]()
    ev = clfeval.evaluate(
        truth=data["y"], score={"a": data["a"], "b": data["b"]}, by=data["region"]
    )
    rowless = remote(ev)
    page = Page(rowless.to_html())
    assert {"ranking", "threshold", "calibration", "segments", "comparison"} <= {*page.sections}
    assert f"{ev['brier']:.3f}" in page.text
    assert "The rest of this section" not in page.text
    rowless.to_excel(tmp_path / "result.xlsx")


def test_a_refused_table_is_left_out_with_its_reason(ev, monkeypatch):
    def refuse(*_, **__):
        raise InputError("This needs the rows in memory")

    monkeypatch.setattr("clfeval.analyses.segments.section.gap_table", refuse)
    page = Page(ev.to_html())
    assert "The table of gaps is left out. This needs the rows in memory." in page.text
    assert f"{ev.get('roc_auc', segment='west'):.3f}" in page.text
