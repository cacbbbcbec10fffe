import pytest

import clfeval

TRUTH = [0, 0, 1, 0, 1, 1]
SCORES = {"pd": [0.1, 0.2, 0.3, 0.25, 0.6, 0.9], "points": [700, 650, 600, 620, 500, 400]}


@pytest.mark.parametrize(
    "scale",
    [
        {"score": {"new": SCORES["points"]}, "direction": "lower"},
        {"score": {"new": SCORES["points"]}},
        {"score": {"pd": SCORES["pd"]}, "score_kind": "logit"},
    ],
)
def test_a_choice_is_refused_on_another_scale(scale):
    choice = clfeval.evaluate(truth=TRUTH, score={"pd": SCORES["pd"]}).threshold("f1", folds=0)
    with pytest.raises(clfeval.InputError, match="another scale"):
        clfeval.evaluate(truth=TRUTH, threshold=choice, **scale)
    assert clfeval.evaluate(truth=TRUTH, score=SCORES["pd"], threshold=choice)["f1"].value == 1


def test_a_probability_is_no_threshold_for_points():
    given = {"truth": TRUTH, "score": SCORES, "direction": {"points": "lower"}}
    with pytest.raises(clfeval.InputError, match="for each model by name"):
        clfeval.evaluate(threshold=0.3, **given)
    ev = clfeval.evaluate(threshold={"pd": 0.3, "points": 600}, **given)
    assert [ev.get("f1", model=name).value for name in SCORES] == [1, 1]
