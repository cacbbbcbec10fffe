"""Input is checked at once, and each metric is computed when it is first needed."""

from inspect import signature

import polars as pl
import pytest

from clfeval import Accumulator, InputError, evaluate
from clfeval.analyses import estimate_store
from tests.samples import binary

DATA = pl.DataFrame(binary()).with_columns(gappy=pl.col("a").shift())
ABOUT_FILES = {"data", "truth_file", "id", "sheet", "truth_sheet"}


@pytest.fixture
def computed(monkeypatch):
    """The model, metric and number of segments of each estimate, as it is computed."""
    calls, estimate = [], estimate_store.estimate

    def recording(backend, model, metrics, grouping, settings):
        # The trivial model has a few rows of its own.
        if settings.method != "none":
            calls.extend((model, metric.name, grouping.size) for metric in metrics)
        return estimate(backend, model, metrics, grouping, settings)

    monkeypatch.setattr(estimate_store, "estimate", recording)
    return calls


@pytest.mark.parametrize(
    ("wrong", "words"),
    [
        ({"score": "scroe"}, "scroe"),
        ({"score": "gappy"}, "1 of 300 rows"),
        ({"score": "region"}, "region"),
        ({"score": "w", "score_kind": "probability"}, "0 to 1"),
        ({"weight": "region"}, "region"),
        ({"by": "regoin"}, "regoin"),
        ({"by_each": "regoin"}, "regoin"),
        ({"positive": "maybe"}, "maybe"),
        ({"threshold": 50}, "outside 0 to 1"),
        ({"baseline": "z"}, "'z'"),
        ({"metrics": ["roc_acu"]}, "roc_acu"),
        ({"intervals": "exact"}, "exact"),
        ({"confidence": 95}, "confidence"),
        ({"resamples": 0}, "resamples"),
        ({"max_fpr": 2}, "max_fpr"),
    ],
)
def test_bad_input_is_refused_at_once(wrong, words, computed):
    with pytest.raises(InputError, match=words):
        evaluate(DATA, **{"truth": "y", "score": "a"} | wrong)
    assert computed == []


def test_only_what_is_asked_for_is_computed(computed):
    ev = evaluate(DATA, truth="y", score=["a", "b"], by="region")
    assert (ev.rows, ev.models, len(ev.segments), computed) == (300, ["a", "b"], 3, [])
    assert ev["roc_auc"] == ev["roc_auc"]
    assert computed == [(0, "roc_auc", 1)]
    ev.get("recall", model="b", segment="east")
    ev.get("recall", model="b", segment="west")
    assert computed[1:] == [(1, "recall", 3)]


def test_nothing_is_computed_twice(computed):
    ev = evaluate(DATA, truth="y", score=["a", "b"], by="region")
    first = ev["roc_auc"]
    copy = ev.including(checks=ev.check("each:recall>=0"))
    for write in (ev.to_markdown, ev.to_json, copy.to_json, copy.metrics):
        write()
    assert len(set(computed)) == len(computed) > 50
    assert copy["roc_auc"] == first


def test_the_order_of_asking_changes_nothing():
    options = {"truth": "y", "score": ["a", "b"], "by": "region", "intervals": "bootstrap"}
    options |= {"resamples": 50, "metrics": ["roc_auc", "f1", "brier"]}
    piecemeal = evaluate(DATA, **options)
    piecemeal.get("brier", model="b", segment="west")
    piecemeal.compare("f1")
    piecemeal.gaps("roc_auc")
    assert piecemeal.to_json() == evaluate(DATA, **options).to_json()


def test_an_accumulator_has_the_keywords_of_evaluate():
    keywords = signature(evaluate).parameters
    expected = [keyword for name, keyword in keywords.items() if name not in ABOUT_FILES]
    assert list(signature(Accumulator).parameters.values()) == expected


def test_an_evaluation_shows_only_its_public_calls():
    ev = evaluate(DATA, truth="y", score="a")
    public = [name for name in dir(ev) if not name.startswith("_")]
    assert {"get", "metrics", "including", "to_json"} <= set(public)
    assert not {"backend", "schema", "settings", "store", "context", "select"} & set(public)
    # Nothing public is a bare attribute, and each has its help.
    assert [name for name in public if not getattr(type(ev), name).__doc__] == []
