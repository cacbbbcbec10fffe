"""Large inputs: peak memory, the driver's memory, and Spark's own evaluator.

python -m benchmarks.scale [labels] [rows] [classes] [driver] [spark]

Each figure comes from a new process. It needs Linux, Java for `spark`, and 6 GB of disk.
"""

import json
import os
import subprocess
import sys
import time

import numpy as np
import polars as pl

import clfeval
from benchmarks import data
from benchmarks.measuring import peak_megabytes

COLUMNS = {"truth": "y", "score": "p"}
PART_ROWS = 2_500_000


def _binary_parts(rows: int) -> str:
    folder = data.scratch(f"binary_{rows}")
    if not folder.exists():
        folder.mkdir()
        for number in range(rows // PART_ROWS):
            truth, score = data.binary(PART_ROWS, np.random.default_rng(number), 0.3)
            pl.DataFrame({"y": truth, "p": score}).write_parquet(folder / f"{number}.parquet")
    return str(folder)


def _softmax_parts(rows: int, classes: int) -> str:
    (folder := data.scratch("softmax")).mkdir()
    for number in range(rows // 50_000):
        truth, chances = data.multiclass(50_000, classes, np.random.default_rng(number), np.float32)
        frame = pl.DataFrame(chances, schema=[f"prob_{k}" for k in range(classes)])
        frame.with_columns(y=truth).write_parquet(folder / f"{number}.parquet")
    return str(folder)


def many_labels() -> None:
    truth, predicted = data.labels(1_000_000, 50_000, np.random.default_rng(0))
    clfeval.evaluate(truth=truth, prediction=predicted).metrics()
    clfeval.classification_report(truth, predicted, zero_division=0)


def long_file(path: str) -> None:
    clfeval.evaluate(path, **COLUMNS).metrics()


def wide_file(path: str) -> None:
    clfeval.evaluate(path, truth="y", class_scores="prob_*").metrics()


def on_dask(path: str) -> None:
    import dask.dataframe as dd
    from distributed import Client

    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ):
        clfeval.evaluate(dd.read_parquet(path), **COLUMNS).metrics()


def on_spark(path: str) -> dict[str, float]:
    from pyspark.ml.evaluation import BinaryClassificationEvaluator
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    builder = SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false")
    frame = builder.config("spark.driver.memory", "6g").getOrCreate().read.parquet(path)
    evaluator = BinaryClassificationEvaluator(rawPredictionCol="p", labelCol="y", numBins=0)
    calls = {
        "ours": lambda: clfeval.evaluate(frame, **COLUMNS, metrics="auc")["auc"].value,
        "theirs": lambda: evaluator.evaluate(frame),
    }
    best, values = dict.fromkeys(calls, np.inf), {}
    # The first turn warms the JVM.
    for name, call in [*calls.items()] * 2:
        start = time.perf_counter()
        values[name] = call()
        best[name] = min(best[name], time.perf_counter() - start)
    assert abs(values["ours"] - values["theirs"]) < 1e-9, values
    return best


def _apart(job, *arguments: str) -> dict[str, float]:
    command = [sys.executable, "-m", "benchmarks.scale", "--job", job.__name__, *arguments]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(done.stdout.splitlines()[-1])


def _row(name: str, found: dict[str, float], remark: str) -> None:
    print(f"| {name} | {found['seconds']:.1f} s | {found['peak']:,.0f} | {remark} |", flush=True)


def main(chosen: list[str]) -> None:
    print("| Job | Time | Peak MB | Target |\n|---|---|---|---|")
    if "labels" in chosen:
        _row("Label metrics, 1M rows of 50,000 classes", _apart(many_labels), "500 MB")
    if "rows" in chosen:
        found = _apart(long_file, _binary_parts(100_000_000))
        _row("Default `evaluate()`, 100M rows of Parquet", found, "3,200 MB: 32 bytes a row")
    if "classes" in chosen:
        found = _apart(wide_file, _softmax_parts(500_000, 1000))
        _row("Default `evaluate()`, 500k rows by 1,000 float32 classes", found, "1,000 MB")
    for rows in (5_000_000, 50_000_000) if "driver" in chosen else ():
        found = _apart(on_dask, _binary_parts(rows))
        _row(f"Default `evaluate()` on Dask, {rows // 10**6}M rows: the driver", found, "flat")
    if "spark" in chosen:
        found = _apart(on_spark, _binary_parts(5_000_000))
        remark = f"`BinaryClassificationEvaluator(numBins=0)`: {found['theirs']:.1f} s"
        _row("AUC with its interval on Spark, 5M rows", found | {"seconds": found["ours"]}, remark)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--job"]:
        started = time.perf_counter()
        more = globals()[sys.argv[2]](*sys.argv[3:]) or {}
        seconds = time.perf_counter() - started
        print(json.dumps({"seconds": seconds, "peak": peak_megabytes(), **more}))
    else:
        main(sys.argv[1:] or ["labels", "rows", "classes", "driver", "spark"])
