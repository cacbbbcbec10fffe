"""Bad rows, and things that an engine cannot do."""

import pickle

import polars as pl
import pytest

import clfeval
from tests.backends.frames import binary_parts
from tests.samples import assert_same

COLUMNS = {"truth": "y", "score": "a", "metrics": ["roc_auc", "ks", "brier"]}


def spoiled(column, value):
    parts = binary_parts()
    parts[2] = parts[2].with_columns(parts[2][column].clone().scatter(7, value))
    return parts


def test_a_gap_in_one_partition_is_named(engine):
    with pytest.raises(
        clfeval.InputError, match=r"Column 'a' has no value in 1 of.*\b(3?7|row 8)\b"
    ):
        clfeval.evaluate(engine(spoiled("a", float("nan"))), **COLUMNS)


def test_a_third_label_in_one_partition_is_named(engine):
    with pytest.raises(clfeval.InputError, match=r"Column 'y' has .*'?7'?"):
        clfeval.evaluate(engine(spoiled("y", 7)), **COLUMNS)


def test_an_unknown_column_is_named(engine):
    with pytest.raises(clfeval.InputError, match=r"No column 'regoin'.*Did you mean 'region'"):
        clfeval.evaluate(engine(binary_parts()), by="regoin", **COLUMNS)


@pytest.mark.parametrize("options", [{"cluster": "site"}, {"intervals": "bootstrap"}], ids=str)
def test_a_large_file_is_loaded_for_what_needs_its_rows(on_files, options):
    parts = binary_parts()
    found = clfeval.evaluate(on_files(parts), **COLUMNS, **options)
    assert_same(found.metrics(), clfeval.evaluate(pl.concat(parts), **COLUMNS, **options).metrics())


def test_an_evaluation_without_its_rows_is_not_pickled(on_lazy):
    with pytest.raises(TypeError, match="to_json"):
        pickle.dumps(clfeval.evaluate(on_lazy(binary_parts()), **COLUMNS))


@pytest.mark.xdist_group("dask")
@pytest.mark.parametrize(("name", "value"), [("cluster", "site"), ("intervals", "bootstrap")])
def test_what_needs_the_rows_is_refused_by_name(on_dask, name, value):
    with pytest.raises(clfeval.InputError, match=f"{name}.* does not work on Dask"):
        clfeval.evaluate(on_dask(binary_parts()), **COLUMNS, **{name: value})


@pytest.mark.xdist_group("dask")
def test_a_whole_curve_past_the_limit_is_refused(on_dask, shuffled, limits):
    limits(returned=3000)
    ev = clfeval.evaluate(on_dask(binary_parts(decimals=None)), **COLUMNS)
    with pytest.raises(clfeval.InputError, match="every distinct score"):
        ev.curve("roc")


@pytest.mark.xdist_group("spark")
def test_spark_ml_probability_vectors(spark):
    from pyspark.ml.linalg import Vectors

    frame = pl.concat(binary_parts())
    rows = [(float(y), Vectors.dense(1 - a, a)) for y, a in frame.select("y", "a").rows()]
    data = spark.createDataFrame(rows, ["label", "probability"])
    found = clfeval.evaluate(data, truth="label", score="probability", metrics=["roc_auc"])
    expected = clfeval.evaluate(frame, **COLUMNS)["roc_auc"]
    assert (found["roc_auc"].value, found["roc_auc"].low) == pytest.approx(
        (expected.value, expected.low), abs=1e-10
    )
