import numpy as np
import pytest

import clfeval
from clfeval.analyses.thresholds.slider import slider_data
from tests.samples import binary, multilabel

DATA = binary(3000)
CASES = {
    "probabilities": (DATA["a"], {}),
    "float32": (DATA["a"].astype(np.float32), {"threshold": 0.7}),
    "float32 ties": (DATA["a"].round(1).astype(np.float32), {}),
    "logits": (np.log(DATA["a"] / (1 - DATA["a"])), {"score_kind": "logit"}),
    "points": ((800 - 400 * DATA["a"]).astype(int), {"direction": "lower", "threshold": 600.5}),
    "lower": (-DATA["a"], {"direction": "lower"}),
    "crowded": (1 - 1e-9 * (1 - DATA["a"]), {}),
    "weights": (DATA["a"], {"weight": DATA["w"]}),
}


def passes(score, threshold, lower):
    cut = score.dtype.type(threshold) if score.dtype.kind == "f" else threshold
    return score <= cut if lower else score >= cut


@pytest.mark.parametrize("case", CASES)
def test_the_counts_are_those_of_the_threshold_as_shown(case):
    score, keywords = CASES[case]
    ev = clfeval.evaluate(truth=DATA["y"], score=score, metrics=[], **keywords)
    found = slider_data(ev._context.select(), "")
    truth, weight = DATA["y"] == 1, keywords.get("weight", np.ones(3000))
    assert len(found["text"]["threshold"]) >= min(200, len(set(score)))
    for stop, text in enumerate(found["text"]["threshold"]):
        flagged = passes(score, float(text), keywords.get("direction") == "lower")
        cells = (flagged & truth, flagged & ~truth, ~flagged & truth, ~flagged & ~truth)
        counts = [found["counts"][name][stop] for name in ("tp", "fp", "fn", "tn")]
        assert counts == pytest.approx([weight[cell].sum() for cell in cells], abs=1e-9)


def test_it_starts_at_each_labels_own_threshold():
    data, cuts = multilabel(), {"x": 0.2, "y": 0.123456, "z": 0.8}
    ev = clfeval.evaluate(truth=data["y"], score=data["a"], classes=[*cuts], threshold=cuts)
    for name, cut in cuts.items():
        found = slider_data(ev._context.select(class_=name), name)
        assert found["text"]["threshold"][found["start"]] == str(cut)
        assert found["counts"]["tp"][found["start"]] == ev.get("tp", class_=name).value


def test_each_of_a_few_scores_is_a_stop_however_rare():
    score = np.r_[np.repeat([5.32, 13.99], 2000), 13.98, 28.99]
    ev = clfeval.evaluate(truth=np.arange(len(score)) % 2, score=score, metrics=[])
    assert slider_data(ev._context.select(), "")["text"]["threshold"] == [
        "5.32",
        "13.98",
        "13.99",
        "28.99",
    ]


def test_grades_go_by_name():
    ev = clfeval.evaluate(truth=[0, 0, 1, 1], score=[*"ABBC"], grades=[*"ABC"], threshold="B")
    found = slider_data(ev._context.select(), "")
    assert (found["text"]["threshold"], found["start"]) == ([*"ABC"], 1)
    assert found["counts"]["fp"] == [2, 1, 0]
