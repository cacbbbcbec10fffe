"""Threshold tables and choices, against a loop over every threshold in exact fractions."""

import json
import math
import pickle
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

import clfeval
from clfeval import InputError
from tests.remote import remote
from tests.samples import binary, multiclass, multilabel, take

CELLS = ("tp", "fp", "fn", "tn")
FORMULAS = {
    "f1": lambda tp, fp, fn, tn: 2 * tp / (2 * tp + fp + fn),
    "youden_j": lambda tp, fp, fn, tn: tp / (tp + fn) - fp / (fp + tn),
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
    "precision": lambda tp, fp, fn, tn: tp / (tp + fp),
    "recall": lambda tp, fp, fn, tn: tp / (tp + fn),
    "npv": lambda tp, fp, fn, tn: tn / (tn + fn),
    "fpr": lambda tp, fp, fn, tn: fp / (fp + tn),
    "cost": lambda tp, fp, fn, tn: (fp + 3 * fn - tp) / (tp + fp + fn + tn),
}
GOALS = [
    {"maximize": "f1"},
    {"maximize": "youden_j"},
    {"maximize": "accuracy"},
    {"maximize": "npv"},
    {"maximize": "recall", "at_least": {"precision": 0.5}},
    {"maximize": "precision", "at_least": {"recall": 0.25}},
    {"minimize": "fpr", "at_least": {"recall": 1}},
    {"maximize": "recall", "at_most": {"fpr": 0.25}},
    {"minimize": "cost", "costs": {"fp": 1, "fn": 3, "tp": -1}},
]


def evaluate(truth, score, **more):
    return clfeval.evaluate(truth=truth, score=score, metrics=[], **more)


def table(truth, flagged, weight=None):
    truth, weight = np.asarray(truth) == 1, np.ones(len(truth), int) if weight is None else weight
    cells = (truth & flagged, ~truth & flagged, truth & ~flagged, ~truth & ~flagged)
    return tuple(np.asarray(weight)[cell].sum().item() for cell in cells)


def brute_force(truth, score, goal, weight=None):
    """The best threshold and its table, or None."""
    found, sign = [], 1 if "maximize" in goal else -1
    for cut in [math.inf, *np.unique(score)]:
        cells = table(truth, score >= cut, weight)
        exact = list(map(Fraction, cells))
        try:
            merit = sign * FORMULAS[goal.get("maximize") or goal["minimize"]](*exact)
            if all(FORMULAS[k](*exact) >= v for k, v in goal.get("at_least", {}).items()) and all(
                FORMULAS[k](*exact) <= v for k, v in goal.get("at_most", {}).items()
            ):
                found.append((merit, -cells[1], cells[0], cut, cells))
        except ZeroDivisionError:
            continue
    return max(found)[3:] if found else None


def cells_of(figures):
    return tuple(figures[name] for name in CELLS)


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 1), st.integers(0, 7), st.integers(1, 4)), min_size=2),
    st.sampled_from(GOALS),
)
def test_choice_is_the_brute_force_one_however_the_rows_are_given(rows, goal):
    truth, score, count = np.array(rows).T
    expected = brute_force(truth, score, goal, count)
    for ev, scale in (
        (evaluate(truth, score, count=count), 1),
        (evaluate(truth.repeat(count)[::-1], -score.repeat(count)[::-1], direction="lower"), 1),
        (remote(evaluate(truth, score, weight=count * 0.1)), 0.1),
    ):
        if expected is None:
            with pytest.raises(InputError, match="threshold"):
                ev.threshold(**goal)
        else:
            assert cells_of(ev.threshold(**goal)) == pytest.approx(np.array(expected[1]) * scale)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("goal", [{"maximize": "youden_j"}, {"minimize": "queue_rate"}])
@pytest.mark.parametrize(
    "convert",
    [
        lambda p: p.astype(np.float32),
        lambda p: p.astype(np.float16),
        lambda p: np.log(p / (1 - p)),
        lambda p: np.interp(p, (p.min(), p.max()), (0, 255)).astype(np.uint8),
        lambda p: (p * 100).astype(np.int64) + 2**60,
        lambda p: pl.Series(
            np.array(list("EDCBA"))[(p * 5).astype(int)], dtype=pl.Enum([*"EDCBA"])
        ),
        lambda p: pl.Series(((p * 5).astype(int) + 1).astype(str), dtype=pl.Enum([*"12345"])),
    ],
)
def test_value_passed_back_gives_the_same_point(convert, goal, direction):
    data = binary()
    truth, score = data["y"] ^ (direction == "lower"), convert(data["a"])
    choice = evaluate(truth, score, direction=direction, resamples=20).threshold(**goal)
    stored = json.loads(json.dumps(choice.to_dict()))
    again = evaluate(truth, score, direction=direction, threshold=stored["value"])
    assert tuple(again[name].value for name in CELLS) == cells_of(choice)
    assert (choice["queue_rate"] == 0) == ("minimize" in goal)
    assert cells_of(again.thresholds(at=choice.value).row(0, named=True)) == cells_of(choice)


@pytest.mark.parametrize("rows", [70_000, 300_000])
def test_many_blocks(rows):
    data = binary(rows, decimals=6 if rows < 100_000 else None)
    weight = data["w"] if rows < 100_000 else None
    ev = evaluate(data["y"], data["a"], weight=weight)
    fpr, tpr, cuts = sk.roc_curve(
        data["y"], data["a"], sample_weight=weight, drop_intermediate=False
    )
    choice = ev.threshold("youden_j")
    assert choice.value == cuts[(tpr - fpr).argmax()]
    found = ev.thresholds(metrics=["recall", "fpr", "npv"])
    np.testing.assert_allclose(found["recall", "fpr"], np.c_[tpr, fpr][1:], atol=1e-12)
    assert math.isnan(found["npv"][-1])
    if weight is not None:
        assert choice.to_dict()["spread"] == "folds"
        assert choice.value - 0.2 < choice.low < choice.high < choice.value + 0.2


def test_table_agrees_with_evaluating_at_each_threshold():
    data = binary(80, decimals=1)
    ev = evaluate(data["y"], data["a"], weight=data["w"])
    found = ev.thresholds()
    assert found["threshold"].to_list() == sorted(set(data["a"]), reverse=True)
    assert {"queue_rate", "net_benefit", "mcc", "fbeta"} <= set(found.columns)
    for row in found.to_dicts():
        at = evaluate(data["y"], data["a"], weight=data["w"], threshold=row["threshold"])
        expected = at.metrics(found.columns[4:])["value"]
        np.testing.assert_allclose(list(row.values())[4:], expected, atol=1e-12)
    given = ev.thresholds(at=[0.25, 2, 0.3], metrics="f1_macro")["f1_macro"]
    f1 = sk.f1_score(data["y"], data["a"] >= 0.3, sample_weight=data["w"], average="macro")
    assert given[0] == given[2] == pytest.approx(f1)


def test_table_covers_models_of_different_kinds():
    data = binary(50)
    ev = evaluate(data["y"], {"p": data["a"], "points": (data["a"] * 50).astype(int)})
    known = ev.thresholds().group_by("model").agg(pl.col("net_benefit").is_not_null().any())
    assert dict(known.rows()) == {"p": True, "points": False}
    with pytest.raises(InputError, match="Net benefit needs probabilities"):
        ev.thresholds(metrics="net_benefit")


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"count": "n"}, {"cluster": "site"}])
def test_cross_fitting_judges_each_fold_at_the_others_choice(design):
    ev = clfeval.evaluate(binary(120, decimals=2), truth="y", score="a", metrics=[], **design)
    rows, fold = ev.threshold("f1", folds=4)._points[0].search.dealt(0)
    score, expected = rows.scores[0].values, np.zeros(4)
    for k in range(4):
        train, test = fold != k, fold == k
        cut, _ = brute_force(rows.truth[train], score[train], GOALS[0], rows.weight[train])
        expected += table(rows.truth[test], score[test] >= cut, rows.weight[test])
    assert cells_of(ev.threshold("f1", folds=4).cross_fitted) == pytest.approx(expected)


def test_cross_fitting_finds_no_skill_in_noise():
    rng = np.random.default_rng(0)
    choices = [
        evaluate(rng.integers(0, 2, 100), rng.random(100)).threshold("youden_j") for _ in range(40)
    ]
    assert np.mean([each["youden_j"] for each in choices]) > 0.09
    assert abs(np.mean([each.cross_fitted["youden_j"] for each in choices])) < 0.04


def test_row_order_counts_and_weight_scale_change_nothing():
    data = binary(200, decimals=2)

    def chosen(data, **design):
        ev = clfeval.evaluate(data, truth="y", score="a", metrics=[], resamples=100, **design)
        found = ev.threshold("f1")
        return found.value, found.low, found.high, found["f1"], found.cross_fitted["f1"]

    order = np.random.default_rng(1).permutation(200)
    assert chosen(data, cluster="site") == chosen(take(data, order), cluster="site")
    assert chosen(data, count="n") == chosen(take(data, order.repeat(data["n"][order])))
    scaled = {**data, "w": data["w"] * 1e-7}
    assert chosen(data, weight="w") == pytest.approx(chosen(scaled, weight="w"))


def test_spread_holds_the_true_threshold_and_widens_with_clusters():
    # With true probabilities, the cheapest threshold is fp / (fp + fn).
    found = [
        evaluate(data["y"], data["a"], resamples=100).threshold(costs={"fp": 1, "fn": 3})
        for data in (binary(400, seed) for seed in range(40))
    ]
    assert sum(each.low <= 0.25 <= each.high for each in found) >= 32
    data = take(binary(150), np.arange(150).repeat(20))
    alone, together = (
        evaluate(data["y"], data["a"], cluster=cluster, resamples=200).threshold(
            "recall", at_most={"queue_rate": 0.3}
        )
        for cluster in (None, np.arange(150).repeat(20))
    )
    assert together.high - together.low > 2 * (alone.high - alone.low) > 0


def test_left_out_figures_have_a_note():
    data = binary()
    choice = remote(evaluate(data["y"], data["a"])).threshold("f1")
    assert choice.cross_fitted is None
    assert math.isnan(choice.low)
    assert "need the rows in memory" in repr(choice)
    assert "5 folds cannot be made of 3 rows" in repr(
        evaluate([0, 1, 1], [1, 2, 3]).threshold("f1")
    )
    plain = evaluate(data["y"], data["a"], intervals="none").threshold("f1", folds=0)
    assert (plain.cross_fitted, plain.notes, plain.value) == (None, [], choice.value)


def test_multilabel_has_a_threshold_for_each_label():
    data = multilabel()
    data["y"][:, 2] = 0
    choice = evaluate(data["y"], data["a"], resamples=20).threshold("youden_j")
    again = evaluate(data["y"], data["a"], threshold=choice.value)
    for k in (0, 1):
        assert choice.value[str(k)] == brute_force(data["y"][:, k], data["a"][:, k], GOALS[1])[0]
        assert again.get("recall", class_=k).value == choice["sensitivity"][str(k)]
    assert again.get("queue_rate", class_=2).value == 0
    assert "class '2', youden_j is undefined at every threshold" in choice.notes[-1]
    assert pickle.loads(pickle.dumps(choice)).value == choice.value


def test_one_class_model_and_segment():
    data = multiclass()
    ev = evaluate(data["y"], {"a": data["a"], "b": data["b"]}, by=data["region"])
    own = take(data, data["region"] == "west")
    choice = ev.threshold("f1", model="b", segment="west", class_=2)
    assert choice.value == brute_force(own["y"] == 2, own["b"][:, 2], GOALS[0])[0]
    assert len(ev.thresholds(at=0.5)) == 2 * 4


def test_own_metric_and_beta():
    @clfeval.metric(better="higher")
    def profit(counts):
        return counts.tp - counts.fp - 3 * counts.fn

    data = binary()
    ev = clfeval.evaluate(data, truth="y", score="a", metrics=[profit], beta=1)
    expected = brute_force(data["y"], data["a"], GOALS[-1])[0]
    assert ev.threshold(profit).value == ev.threshold("profit").value == expected
    assert "profit" in ev.thresholds().columns
    assert ev.threshold("fbeta").value == ev.threshold("f1").value
    assert ev.threshold(costs={"fn": 5}).costs == {"tp": 0, "fp": 0, "fn": 5, "tn": 0}


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"at_least": {"precision": 0.9}}, r"highest precision within reach is 0\.6666\."),
        (
            {"at_least": {"recall": 1}, "at_most": {"fpr": 0.1}},
            r"lowest fpr within reach with recall at least 1 is 0\.6667\.",
        ),
        ({"maximize": None}, "Say what the threshold is for"),
        ({"minimize": "fpr"}, "not both"),
        ({"maximize": "roc_auc"}, "Use a label metric"),
        ({"maximize": "net_benefit"}, "give fp the cost t"),
        ({"maximize": "cost"}, "Say what each outcome costs"),
        ({"costs": {"FP": 1}}, "The outcomes are"),
        ({"costs": {"fp": math.nan}}, "finite number"),
        ({"costs": {"fp": 0}}, "cost the same"),
        ({"at_least": 0.7}, "takes a dict"),
        ({"folds": 1}, "from 2 to 100"),
    ],
)
def test_refusals(goal, message):
    ev = evaluate([0, 1, 1, 0, 1, 0], [6, 5, 4, 3, 2, 1])
    with pytest.raises(InputError, match=message):
        ev.threshold(**{"maximize": "f1", **goal})


@pytest.mark.parametrize("seed", range(4))
def test_metrics_at_a_fixed_operating_point(seed):
    data = binary(150, seed, decimals=1 + seed % 2)
    truth, score, count = data["y"], data["a"], data["n"]
    ev = evaluate(truth, score, count=count, intervals="none")
    tables = np.array([table(truth, score >= cut, count) for cut in np.unique(score)]).T
    precision, recall, fpr = (FORMULAS[name](*tables) for name in ("precision", "recall", "fpr"))
    assert ev["recall_at_fpr_0.1"].value == pytest.approx(recall[fpr <= 0.1].max(initial=0))
    expected = recall[precision >= 0.7].max(initial=0)
    assert ev["recall_at_precision_0.7"].value == pytest.approx(expected)

    rows = take(data, np.argsort(-score).repeat(count[np.argsort(-score)]))
    shared = [rows["y"][rows["a"] == each].mean() for each in rows["a"][:40]]
    assert ev["precision_at_top_40"].value == pytest.approx(np.mean(shared))

    rate = np.average(truth, weights=count)
    weight = count * np.where(truth == 1, 0.02 / rate, 0.98 / (1 - rate))
    for name in ("precision", "npv"):
        expected = FORMULAS[name](*table(truth, score >= 0.5, weight))
        assert ev[f"{name}_at_prevalence_0.02"].value == pytest.approx(expected)
