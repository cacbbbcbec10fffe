"""Each engine as a function from a list of partitions to what `evaluate()` takes."""

import os
import shutil
import sys
import warnings

import polars as pl
import pytest

from clfeval.backends import files, partitions

# Small enough that a few hundred rows are shuffled into several ranges.
TIGHT = {"held": 40, "kept": 400, "two_pass": 0, "range": 128}


@pytest.fixture
def limits(monkeypatch):
    def change(**changes):
        for module in (files, partitions):
            monkeypatch.setattr(module, "LIMITS", module.LIMITS._replace(**changes))

    return change


@pytest.fixture
def shuffled(limits):
    limits(**TIGHT)


@pytest.fixture
def in_batches(monkeypatch):
    """Every file and lazy frame counts as large, and is read in batches of up to 128 rows."""
    monkeypatch.setattr("clfeval.io.files.file_frame._SMALL_FILES", 0)
    monkeypatch.setattr(files, "MOST_LOADED_BYTES", 0)
    monkeypatch.setattr(files, "_batch_rows", lambda _: 128)


@pytest.fixture
def on_files(in_batches, tmp_path_factory):
    def write(parts):
        folder = tmp_path_factory.mktemp("parts")
        for number, part in enumerate(parts):
            part.write_parquet(folder / f"part-{number}.parquet")
        return folder

    return write


@pytest.fixture
def on_lazy(in_batches):
    return lambda parts: pl.concat([part.lazy() for part in parts])


@pytest.fixture(scope="module")
def dask_client():
    from distributed import Client, LocalCluster

    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def on_dask(dask_client):
    import dask
    import dask.dataframe as dd

    def make(parts):
        frames = [part.to_pandas() for part in parts]
        return dd.from_delayed([dask.delayed(each) for each in frames], frames[0].head(0))

    # Dask would otherwise turn the lists of class scores into text.
    with dask.config.set({"dataframe.convert-string": False}):
        yield make


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        reason = "Spark needs Java 17 or later, and there is no `java` on the PATH"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from pyspark.sql import SparkSession

        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = (
            SparkSession.builder.master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
            .getOrCreate()
        )
    yield session
    session.stop()


@pytest.fixture
def on_spark(spark):
    def make(parts):
        schema = spark.createDataFrame(pl.concat(parts).head(1).to_dicts()).schema
        rows = [part.select(schema.names).rows() for part in parts]
        return spark.sparkContext.parallelize(rows, len(rows)).flatMap(list).toDF(schema)

    return make


@pytest.fixture(
    params=[
        "files",
        "lazy",
        pytest.param("dask", marks=pytest.mark.xdist_group("dask")),
        pytest.param("spark", marks=pytest.mark.xdist_group("spark")),
    ]
)
def engine(request):
    return request.getfixturevalue(f"on_{request.param}")
