import builtins
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import recall_score, roc_auc_score

from clfeval import evaluate
from clfeval.analyses.checks.rules import parse_rule
from clfeval.core.errors import InputError

seeded = settings(max_examples=150)
METRICS = {"auc": "roc_auc", "F1_macro": "f1_macro", "recall_at_fpr_0.05": "recall_at_fpr_0.05"}
ENDINGS = {"": "value", ".low": "low", ".difference": "difference", ".difference.high": "high"}
NAMES = st.text("aé <>=,[].:'0", min_size=1, max_size=8)


@seeded
@given(
    st.sampled_from(sorted(METRICS)),
    st.sampled_from(sorted(ENDINGS)),
    st.dictionaries(st.sampled_from(["model", "class", "segment"]), NAMES),
    st.sampled_from([">=", "<=", ">", "<", "=="]),
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(["", " "]),
    st.booleans(),
)
def test_a_written_rule_reads_back(metric, ending, choices, sign, bound, space, each):
    each &= "segment" not in choices
    inside = f",{space}".join(f'{key}="{name}"' for key, name in choices.items())
    brackets = f"[{inside}]" * bool(choices)
    rule = parse_rule(f"{'each:' * each}{metric}{ending}{brackets}{space}{sign}{space}{bound!r}")
    assert (rule.metric, rule.figure) == (METRICS[metric], ENDINGS[ending])
    assert (rule.sign, rule.bound, rule.each) == (sign, bound, each)
    assert rule.difference == ("difference" in ending)
    assert [rule.model, rule.class_, rule.segment] == [
        *map(choices.get, ["model", "class", "segment"])
    ]
    assert not rule.accepts(math.nan)


PIECES = [
    "each:",
    "f1",
    ".low",
    ".",
    "[",
    "]",
    "model=",
    ",",
    "'",
    ">=",
    "<",
    "0.5",
    "e999",
    "%",
    " ",
]


@seeded
@given(st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_any_text_is_a_rule_or_a_message(text):
    try:
        rule = parse_rule(text)
    except InputError:
        return
    assert math.isfinite(rule.bound)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("roc_auc", "A shell needs the quotes"),
        ("roc_auc=>0.8", "Cannot read"),
        ("roc_auc>=0,8", "Cannot read"),
        ("roc_auc>=nan", "Cannot read"),
        ("roc_auc>=0.4*2", "Cannot read"),
        ("roc_auc>=print(1)", "Cannot read"),
        ("roc_auc>=1e999", "too large"),
        ("roc_auc.__class__>=1", "After a metric may come"),
        ("roc_acu>=0.8", "Did you mean 'roc_auc'"),
        ("f1[]>0", "brackets"),
        ("f1[model=a,model=b]>0", "brackets"),
        ("each:f1[segment=a]>0", "Leave one out"),
    ],
)
def test_bad_rules(text, message, monkeypatch):
    monkeypatch.setattr(builtins, "print", pytest.fail)
    with pytest.raises(InputError, match=message):
        parse_rule(text)


def test_percent_and_brackets_first():
    rule = parse_rule("recall[class=paid off].low \u2265 12.3%")
    assert (rule.class_, rule.figure, rule.sign, rule.bound) == ("paid off", "low", ">=", 0.123)


RNG = np.random.default_rng(0)
Y = RNG.integers(2, size=200)
SCORES = {name: RNG.normal(size=200) + gap * Y for name, gap in [("weak", 0.5), ("strong", 3)]}
GROUP = np.array(["north", "south"] * 100)


@pytest.fixture(scope="module")
def ev():
    return evaluate(truth=Y, score=SCORES, by=GROUP, metrics=["ks"])


def test_every_model_on_all_rows(ev):
    checks = ev.check("auc>=0.8")
    assert not checks
    assert [(each.model, each.segment, each.passed) for each in checks.outcomes] == [
        ("weak", None, False),
        ("strong", None, True),
    ]
    expected = [roc_auc_score(Y, each) for each in SCORES.values()]
    assert [each.figure for each in checks.outcomes] == pytest.approx(expected)
    assert str(checks).splitlines()[0] == f"FAIL  auc>=0.8  model 'weak': {expected[0]:.4g}"
    assert str(checks).endswith("1 of 2 checks failed")


def test_segments_and_differences(ev):
    checks = ev.check(["each:auc[model=strong]>0.9", "auc.difference.low>0"], "ks[segment=south]>0")
    assert checks.passed
    north, south, difference, *_ = checks.outcomes
    for each in (north, south):
        rows = each.segment == GROUP
        assert each.figure == pytest.approx(roc_auc_score(Y[rows], SCORES["strong"][rows]))
    assert (difference.model, difference.figure) == ("strong", ev.compare("auc")["low"][0])
    assert [each.segment for each in checks.outcomes] == ["north", "south", None, "south", "south"]


def test_classes():
    truth, guess = list("aabbcc"), list("aabacc")
    ev = evaluate(truth=truth, prediction=guess)
    figures = [each.figure for each in ev.check("recall>=0.9").outcomes]
    assert figures == recall_score(truth, guess, average=None).tolist()
    assert ev.check("recall[class=a]>=0.9")
    assert not ev.check("recall[class=b]>=0.9")
    with pytest.raises(InputError, match="one value for all the classes"):
        ev.check("accuracy[class=a]>0")


@pytest.mark.parametrize("rule", ["each:auc>=0", "each:auc<=1", "auc.low>=0", "brier<=9"])
def test_undefined_never_passes(rule):
    ev = evaluate(truth=[0, 1, 1, 1], score=[1, 2, 3, 4], by=[1, 1, 2, 2], intervals="none")
    last = (checks := ev.check(rule)).outcomes[-1]
    assert not checks
    assert math.isnan(last.figure)
    assert f"undefined ({last.note})" in str(checks)


def test_at_the_bound():
    assert parse_rule("f1>=0.8").accepts(0.7 + 0.1)
    assert not parse_rule("f1>0.3").accepts(0.1 + 0.2)
    ev = evaluate(truth=[1, 1, 0], prediction=[1, 1, 1])
    assert ev.check("accuracy>=0.6667").outcomes[0].shown == "0.66667"


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([], "no rule to check"),
        (["each:f1>0"], "needs segments"),
        (["f1.difference>0"], "needs a model to compare"),
        (["f1[model=other]>0"], "no model 'other'"),
        (["f1[segment=north]>0"], "needs segments"),
        ([0.8], "A rule is text"),
    ],
)
def test_a_rule_that_would_check_nothing(rules, message):
    with pytest.raises(InputError, match=message):
        evaluate(truth=[0, 1], prediction=[0, 1]).check(rules)
