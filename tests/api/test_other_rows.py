"""Results that bring figures of other rows into a report say which are which."""

import numpy as np

import clfeval
from tests.samples import binary, take


def test_a_choice_from_other_rows_says_so(tmp_path):
    data = binary()
    then, now = (
        clfeval.evaluate(rows, truth="y", score="a") for rows in (data, take(data, np.arange(200)))
    )
    choice = then.threshold("f1")
    assert "other rows than these" not in then.including(cutoff=choice).to_markdown()
    now.including(cutoff=choice).to_json(tmp_path / "now.json")
    assert "other rows than these" in clfeval.load(tmp_path / "now.json").to_markdown()
    assert now.including(cutoff=choice).to_html().count("other rows than these") == 2


def test_small_segments_do_not_hide_the_psi_of_all_rows():
    data = binary(3000)
    ev = clfeval.evaluate(data, truth="y", score="a", by=np.arange(3000) % 100)
    table = ev.stability(data["b"], per_band=False)
    result, overall = ev.including(stability=table), f"{table['psi'][0]:.3f}"
    assert overall in result.to_markdown().partition("Stability")[2].splitlines()[2]
    assert f"On all rows it is {overall}" in result.to_html()
