"""Dask and Spark dataframes as people make them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import clfeval
from tests.samples import assert_same

METRICS = ["roc_auc", "brier", "recall"]


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    score = rng.random(400)
    return pd.DataFrame({"id": range(400), "y": (rng.random(400) < score) * 1, "p": score})


def table(ev):
    return pl.DataFrame(ev.metrics())


def check(frame, rows, **options):
    options = {"truth": "y", "score": "p", "metrics": METRICS, **options}
    assert_same(table(clfeval.evaluate(frame, **options)), table(clfeval.evaluate(rows, **options)))


RESHAPINGS = {
    "merged": lambda frame: frame[["id", "y"]].merge(
        frame[["id", "p"]].repartition(npartitions=3), on="id"
    ),
    "shuffled": lambda frame: frame.shuffle("id"),
    "sorted": lambda frame: frame.sort_values("p"),
    "indexed": lambda frame: frame.assign(key=-frame["id"]).set_index("key"),
    "deduplicated": lambda frame: frame.drop_duplicates("id", split_out=2),
    "grouped": lambda frame: frame.groupby("id").max(split_out=2),
}


@pytest.mark.xdist_group("dask")
@pytest.mark.parametrize("reshaping", RESHAPINGS)
def test_a_dask_frame_that_needs_a_shuffle(dask_client, rows, reshaping):
    import dask.dataframe as dd

    frame = RESHAPINGS[reshaping](dd.from_pandas(rows, 4))
    # While one result is kept, the same shuffle has to run again for another.
    first = clfeval.evaluate(frame, truth="y", score="p")
    check(frame, rows)
    assert first.rows == len(rows)


@pytest.mark.xdist_group("spark")
def test_spark_names_that_spark_would_parse(spark, rows):
    rows = rows.assign(id=rows["id"] % 2, other=1 - rows["p"])
    rows.columns = ["a `b`.c", "is.bad", "p.1", "P.1"]
    frame = spark.createDataFrame(list(rows.itertuples(index=False, name=None))).toDF(*rows)
    check(frame, rows, truth="is.bad", score="P.1", by="a `b`.c")


@pytest.mark.xdist_group("spark")
@pytest.mark.filterwarnings("ignore")
def test_pandas_on_spark_with_dots_numbers_and_categories(spark, rows):
    # Not every release of it loads beside the newest pandas.
    ps = pytest.importorskip("pyspark.pandas", exc_type=ImportError)

    # The categories' codes are the opposite of their labels.
    rows = rows.assign(
        y=pd.Categorical(rows["y"], [1, 0]),
        id=pd.Categorical.from_codes(rows["id"] % 2, ["s", "n"]),
    )
    rows.columns = ["the.region", "is.bad", "p.1"]
    check(ps.from_pandas(rows), rows, truth="is.bad", score="p.1", by="the.region")
    rows.columns = [2, 1, 0]
    check(ps.from_pandas(rows), rows, truth="1", score="0")


@pytest.mark.xdist_group("dask")
@pytest.mark.parametrize("reshaping", ["merged", "shuffled"])
def test_series_of_one_dask_frame_are_of_one_sample(dask_client, rows, reshaping):
    import dask.dataframe as dd

    frame = dd.from_pandas(rows, 4).map_partitions(lambda part: part.sample(frac=1))
    frame = RESHAPINGS[reshaping](frame)
    ev = clfeval.evaluate(truth=frame["y"], score={"p": frame["p"]}, metrics=METRICS)
    assert_same(table(ev), table(clfeval.evaluate(rows, truth="y", score="p", metrics=METRICS)))
    calibrator = clfeval.PlattCalibrator().fit(frame["p"], frame["y"])
    right = clfeval.PlattCalibrator().fit(rows["p"], rows["y"]).score(rows["p"], rows["y"])
    assert calibrator.score(frame["p"], frame["y"]) == pytest.approx(right)
