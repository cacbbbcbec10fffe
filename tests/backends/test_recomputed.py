"""An engine computes a lost partition again, and a dataframe need not give the same rows twice."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import clfeval
from clfeval.backends.checksums import checksum
from clfeval.io.batches.profile import Where, read_batch
from clfeval.io.request import Request


def sample(seed, size=200):
    rng = np.random.default_rng(seed)
    score = rng.random(size)
    return pd.DataFrame({"y": (rng.random(size) < score) * 1, "p": score})


def checksum_of(rows):
    request = Request(truth=rows["y"], score=rows["p"], weight=rows.get("w"), by=rows.get("g"))
    survey, batch = read_batch(request, None, Where(0))
    survey.checked()
    return checksum(batch)


@pytest.mark.parametrize("size", [50, 40_000])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_checksum_depends_on_the_rows_and_not_on_their_order(size, dtype):
    rows = sample(0, size).astype({"p": dtype})
    rows = rows.assign(w=1.0 + np.arange(size), g=np.where(rows["p"] < 0.3, "a", "b"))
    assert checksum_of(rows.sample(frac=1, random_state=0)) == checksum_of(rows)
    others = [
        rows[:-1],
        pd.concat([rows, rows]),
        rows.assign(p=np.nextafter(rows["p"], 1)),
        rows.assign(g=rows["g"].replace("b", "c")),
        # The same values in each column, paired differently.
        *(rows.assign(**{name: np.roll(rows[name], 1)}) for name in rows),
    ]
    assert len({checksum_of(each) for each in [rows, *others]}) == 1 + len(others)


SECOND_READS = {
    "reordered": lambda rows: rows[::-1],
    "resampled": lambda rows: rows.assign(p=rows["p"] / 2),
    "emptied": lambda rows: rows[:0],
    "spoiled": lambda rows: rows.assign(p=np.nan),
}


@pytest.fixture(params=SECOND_READS)
def second_read(request):
    return request.param


@pytest.fixture
def read_partition(second_read, tmp_path):
    """Gives partition 1 differently once the file `lost` exists."""
    parts, change = [sample(0), sample(1)], SECOND_READS[second_read]

    def read(number):
        if number == 1 and (tmp_path / "lost").exists():
            (tmp_path / "read again").touch()
            return change(parts[number])
        return parts[number]

    return read


def check_after_the_loss(ev, second_read, tmp_path):
    if second_read == "reordered":
        rows = pd.concat([sample(0), sample(1)])
        right = average_precision_score(rows["y"], rows["p"])
        assert ev["average_precision"].value == pytest.approx(right)
    else:
        with pytest.raises(clfeval.InputError, match=r"mix two samples.*Parquet"):
            ev["average_precision"]
    assert (tmp_path / "read again").exists()


@pytest.mark.xdist_group("dask")
@pytest.mark.filterwarnings("ignore")
def test_on_dask(read_partition, second_read, tmp_path):
    import dask.dataframe as dd
    from distributed import Client

    frame = dd.from_map(read_partition, [0, 1], meta=sample(0)[:0])
    place = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=1, processes=False, **place) as client:
        ev = clfeval.evaluate(frame, truth="y", score="p", metrics="accuracy")
        (tmp_path / "lost").touch()
        (worker,) = client.cluster.workers.values()
        client.sync(worker.close)
        client.cluster.scale(2)
        check_after_the_loss(ev, second_read, tmp_path)


@pytest.mark.xdist_group("spark")
def test_on_spark(spark, read_partition, second_read, tmp_path):
    def rows(number):
        return list(read_partition(number).itertuples(index=False, name=None))

    frame = spark.sparkContext.parallelize([0, 1], 2).flatMap(rows).toDF("y long, p double")
    ev = clfeval.evaluate(frame, truth="y", score="p", metrics="accuracy")
    (tmp_path / "lost").touch()
    for kept in spark.sparkContext._jsc.getPersistentRDDs().values():
        kept.unpersist(True)
    check_after_the_loss(ev, second_read, tmp_path)
