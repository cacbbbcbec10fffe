"""Each format gives in batches what it gives whole."""

import numpy as np
import polars as pl
import pytest

import clfeval
from clfeval.io.files import batching
from tests.samples import assert_same, binary, multiclass

pytestmark = pytest.mark.usefixtures("in_batches")

WRITERS = {
    "csv": pl.DataFrame.write_csv,
    "jsonl": pl.DataFrame.write_ndjson,
    "parquet": pl.DataFrame.write_parquet,
    "arrow": pl.DataFrame.write_ipc,
    "npz": lambda frame, path: np.savez(path, **{c.name: np.array(c.to_list()) for c in frame}),
}


def check(frame, path, **options):
    WRITERS[path.suffix[1:]](frame, path)
    found = clfeval.evaluate(path, **options)
    assert (found._context.backend.local is None) == (path.suffix != ".npz")
    assert_same(found.metrics(), clfeval.evaluate(frame, **options).metrics(), 1e-10)


@pytest.mark.parametrize("suffix", WRITERS)
def test_text_labels_and_segments(tmp_path, suffix):
    frame = pl.DataFrame(binary(700)).with_columns(pl.col("y").replace_strict({0: "ok", 1: "bad"}))
    options = {"positive": "bad", "by": "region", "metrics": ["auc", "f1", "brier"]}
    check(frame, tmp_path / f"rows.{suffix}", truth="y", score="a", **options)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "arrow"])
def test_many_columns_of_class_scores(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(batching, "_CHUNK_BYTES", 30_000)
    monkeypatch.setattr(batching, "_BAND_ROWS", 300)
    data = multiclass(700, 40)
    frame = pl.DataFrame(data["a"], schema=[f"p_{k}" for k in range(40)]).with_columns(y=data["y"])
    options = {"class_scores": "p_*", "metrics": ["roc_auc", "roc_auc_macro", "log_loss"]}
    check(frame, tmp_path / f"rows.{suffix}", truth="y", **options)


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "arrow"])
def test_a_list_column_of_class_scores(tmp_path, suffix):
    data = multiclass(700)
    frame = pl.DataFrame({"y": data["y"], "p": data["a"].tolist()})
    check(frame, tmp_path / f"rows.{suffix}", truth="y", score="p", metrics=["auc", "accuracy"])


def test_a_late_gap_is_named_by_its_line(tmp_path):
    frame = pl.DataFrame(binary(700))
    frame.with_columns(frame["a"].clone().scatter(598, None)).write_csv(tmp_path / "rows.csv")
    with pytest.raises(clfeval.InputError, match=r"Column 'a' has no value.*line 600"):
        clfeval.evaluate(tmp_path / "rows.csv", truth="y", score="a")


def test_a_late_date_may_show_that_days_come_first(tmp_path):
    days = ["01/02/2024"] * 650 + ["30/03/2024"] * 50
    pl.DataFrame(binary(700) | {"day": days}).write_csv(tmp_path / "rows.csv")
    ev = clfeval.evaluate(tmp_path / "rows.csv", truth="y", score="a", by="day:month", metrics=[])
    assert ev.segments == ["2024-02", "2024-03"]


def test_recalibration_fetches_the_rows(tmp_path):
    (frame := pl.DataFrame(binary(700))).write_parquet(tmp_path / "rows.parquet")
    found, expected = (
        clfeval.evaluate(each, truth="y", score="a", metrics=[]).recalibration().metrics()
        for each in (tmp_path / "rows.parquet", frame)
    )
    assert_same(found, expected)
