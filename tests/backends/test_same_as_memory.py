"""Every engine gives the figures that the rows give in memory."""

import numpy as np
import polars as pl
import pytest

import clfeval
from tests.backends.frames import CLASSES, binary_parts, multiclass_parts, multilabel_parts
from tests.samples import assert_same

TOLERANCE = 1e-10
RANKING = ["roc_auc", "gini", "partial_auc", "average_precision", "ks"]
USUAL = [*RANKING, "brier", "log_loss", "f1", "recall", "accuracy", "mcc"]


def both(engine, parts, **options):
    found = clfeval.evaluate(engine(parts), **options)
    assert found._context.backend.local is None
    return found, clfeval.evaluate(pl.concat(parts), **options)


def same(found, expected):
    """Dask's tables come as Polars too, since no pandas frame went in."""
    assert_same(found, expected, TOLERANCE)


def test_two_models_with_weights_and_segments(engine, shuffled):
    options = {"score": ["a", "b"], "weight": "w", "by": "region", "metrics": USUAL}
    found, expected = both(engine, binary_parts(), truth="y", **options)
    assert (found.rows, found.segments) == (expected.rows, expected.segments)
    same(found.metrics(), expected.metrics())
    compared = ["roc_auc", "brier", "log_loss", "accuracy"]
    same(found.compare(compared), expected.compare(compared))


def test_every_default_metric_and_table(engine, shuffled):
    found, expected = both(engine, binary_parts(), truth="y", score="a")
    tables = [each.metrics() for each in (found, expected)]
    same(*(each.select("model", "metric", "value") for each in tables))
    # An interval is the one from memory, or else is left out with a note.
    absent = tables[0]["low"].is_nan() & tables[1]["low"].is_not_nan()
    assert tables[0].filter(absent)["note"].str.contains("in memory").all()
    same(*(each.filter(~absent) for each in tables))
    for table in (
        lambda ev: ev.gains(),
        lambda ev: ev.calibration(),
        lambda ev: ev.curve("roc"),
        lambda ev: ev.decision_curve(),
    ):
        same(table(found), table(expected))
    assert found.confusion().equals(expected.confusion())
    best = [each.threshold(maximize="f1") for each in (found, expected)]
    assert best[0].value == best[1].value
    assert best[0].in_sample == pytest.approx(best[1].in_sample, abs=TOLERANCE)


def test_the_report_and_the_other_outputs(engine):
    found, expected = both(engine, binary_parts(), truth="y", score="a", metrics=USUAL)
    assert found.to_html().count("<svg") == expected.to_html().count("<svg") > 5
    assert str(found).splitlines()[1:] == str(expected).splitlines()[1:]
    assert '"format": 1' in found.to_json()


@pytest.mark.parametrize("ranked", ["in two passes", "in ranges"])
def test_several_classes(engine, limits, ranked):
    if ranked == "in ranges":
        limits(held=40, kept=400, two_pass=0, range=256)
    metrics = ["roc_auc", "roc_auc_macro", "roc_auc_ovo", "f1_macro", "log_loss", "top_2_accuracy"]
    options = {"truth": "y", "class_scores": "a_*", "weight": "w", "metrics": metrics}
    found, expected = both(engine, multiclass_parts(), **options)
    assert found.classes == CLASSES
    same(found.metrics(), expected.metrics())


# The rest is the same code on every engine, so one of them does.


@pytest.mark.parametrize("short", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"count": "n"},
        {"count": "n", "weight": "w", "by": "region"},
        {"by": ["region", "n"]},
        {"direction": "lower", "threshold": 0.4},
        {"score_kind": "logit"},
    ],
    ids=str,
)
def test_options(on_lazy, limits, options, short):
    if not short:
        limits(held=40, kept=400, range=128)
    options = {"truth": "y", "score": ["a", "b"], "metrics": USUAL, **options}
    found, expected = both(on_lazy, binary_parts(), **options)
    same(found.metrics(), expected.metrics())
    same(found.compare(), expected.compare())


@pytest.mark.parametrize(
    "change",
    [
        lambda score: pl.when(score > 0.1).then(0.5).otherwise(score),
        lambda score: score**40,
        lambda score: (score * 1000).cast(pl.Int64) + 2**60,
        lambda score: score * 0,
        lambda score: (score - 0.3).cast(pl.Float32),
    ],
    ids=["one huge tie", "skewed", "huge integers", "constant", "signed float32"],
)
def test_awkward_scores(on_lazy, shuffled, change):
    parts = [part.with_columns(a=change(pl.col("a"))) for part in binary_parts(decimals=None)]
    found, expected = both(on_lazy, parts, truth="y", score="a", metrics=RANKING)
    same(found.metrics(), expected.metrics())


@pytest.mark.parametrize("two_pass", [0, 1_000_000])
@pytest.mark.parametrize("more", [{}, {"weight": "w", "by": "region"}], ids=str)
def test_the_defaults_for_several_classes(on_lazy, limits, two_pass, more):
    limits(two_pass=two_pass)
    options = {"truth": "y", "class_scores": {"a": "a_*", "b": "b_*"}, **more}
    found, expected = both(on_lazy, multiclass_parts(), **options)
    same(found.metrics(), expected.metrics())
    same(found.compare(), expected.compare())


def test_several_labels(on_lazy):
    options = {"truth": ["y_0", "y_1", "y_2"], "class_scores": "a_*"}
    found, expected = both(on_lazy, multilabel_parts(), **options)
    same(found.metrics(), expected.metrics())


def test_gaps_between_segments(on_files):
    found, expected = both(on_files, binary_parts(), truth="y", score="a", by="region")
    same(found.gaps(["recall", "f1"]), expected.gaps(["recall", "f1"]))
    assert found.gaps("roc_auc")["note"].str.contains("needs the rows in memory").all()


def test_dropped_rows_are_counted(on_lazy):
    gap = pl.when(pl.col("site") > 3).then(pl.col("a"))
    parts = [part.with_columns(a=gap) for part in binary_parts()]
    found, expected = both(on_lazy, parts, truth="y", score="a", missing="drop", metrics=USUAL)
    assert found._context.schema.dropped == np.count_nonzero(pl.concat(parts)["site"] <= 3) > 0
    same(found.metrics(), expected.metrics())


def test_one_segments_tables(on_lazy, shuffled):
    found, expected = both(on_lazy, binary_parts(), truth="y", score="a", by="region", metrics=[])
    for table in (
        lambda ev: ev.gains(segment="west"),
        lambda ev: ev.gains(4, by_segment=True),
        lambda ev: ev.stability(reference_segment="east"),
        lambda ev: ev.backtest(),
    ):
        same(table(found), table(expected))


def test_a_ranges_blocks_become_longer_pieces(on_lazy, limits, monkeypatch):
    monkeypatch.setattr("clfeval.summaries.sorted_rows.BLOCK", 16)
    limits(held=40, range=128, blocks=2)
    parts = binary_parts(decimals=None)
    found, expected = both(on_lazy, parts, truth="y", score=["a", "b"], metrics=RANKING)
    same(found.metrics(), expected.metrics())
    same(found.compare(), expected.compare())
