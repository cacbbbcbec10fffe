import numpy as np
import pytest

import clfeval
from clfeval.core.formatting import format_number
from tests.samples import TASKS, binary, multiclass


def test_the_summary_fits_a_screen_and_shows_the_figures():
    ev = clfeval.evaluate(binary(), truth="y", score="a")
    lines = str(ev).splitlines()
    assert len(lines) <= 26
    assert max(map(len, lines[2:])) <= 80
    area = ev["roc_auc"]
    assert f"ROC AUC {area:.3f} [{area.low:.3f}, {area.high:.3f}] 0.500" in " ".join(
        str(ev).split()
    )


def test_a_thousand_classes_and_many_segments_stay_short():
    data = multiclass(1500, classes=1000)
    ev = clfeval.evaluate(truth=data["y"], prediction=data["a"].argmax(axis=1), by=data["site"])
    assert len(str(ev).splitlines()) < 45
    assert "Worst by recall" in str(ev)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("metrics", [None, ["recall"], ["roc_auc", "tp", "ks_p_value"], []])
def test_every_form_names_every_model(task, metrics):
    data = TASKS[task]()
    ev = clfeval.evaluate(
        truth=data["y"],
        score={"old": data["a"], "new": data["b"]},
        by=data["region"],
        metrics=metrics,
    )
    for text in (str(ev), ev.to_markdown(), ev._repr_html_()):
        assert "300 rows" in text
        assert metrics is not None or ("old" in text and "new" in text)


def test_users_text_stays_text():
    name = "<b>|*x*\x1b[2J"
    ev = clfeval.evaluate(truth=[0, 1], score={name: [0.2, 0.7]})
    assert "<b>|*x*\\x1b[2J" in str(ev)
    assert r"\<b\>\|\*x\*" in ev.to_markdown()
    assert "&lt;b&gt;|*x*" in ev._repr_html_()


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.99996, "0.9999"),
        (1.0, "1.000"),
        (0.00031, "0.00031"),
        (-1e-17, "0.000"),
        (1234.5, "1,234"),
        (np.nan, "n/a"),
    ],
)
def test_rounding_never_hides_imperfection(value, text):
    assert format_number(value) == text


def test_each_metric_that_was_asked_for_is_shown_by_segment():
    ev = clfeval.evaluate(binary(), truth="y", score="a", by="region", metrics=["gini", "ks"])
    by_ks = str(ev).partition("KS by region")[2]
    assert "Gini by region" in str(ev)
    assert f"{ev.get('ks', segment='west'):.3f}" in by_ks


def test_markdown_keeps_a_name_that_looks_like_a_figure():
    names = ["1 [0, 5]", "-2 [5, 10]"]
    ev = clfeval.evaluate(
        truth=[0, 1] * 2, score={"0.5 [1, 2]": [0.1, 0.9] * 2}, by=np.repeat(names, 2)
    )
    text = ev.to_markdown()
    assert [name for name in (*names, *ev.models) if f"| {name} |" not in text] == []
