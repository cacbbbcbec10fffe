"""In a module of its own, so that it has a cluster of its own."""

import os
import signal

import polars as pl
import pytest

import clfeval
from tests.backends.frames import binary_parts
from tests.samples import assert_same

COLUMNS = {"truth": "y", "score": "a", "metrics": ["roc_auc", "ks", "brier"]}


@pytest.mark.xdist_group("dask")
# Dask warns while it replaces the worker, and an error there would stop it.
@pytest.mark.filterwarnings("ignore")
def test_a_killed_worker_changes_nothing(on_dask, dask_client, shuffled, tmp_path):
    marker, test = tmp_path / "killed", os.getpid()

    # The first worker to reach this metric dies, with partitions and their summaries in it.
    @clfeval.metric(summary="rows", interval="wald")
    def mean_score(rows):
        if os.getpid() != test:
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return rows.score
            os.kill(os.getpid(), signal.SIGKILL)
        return rows.score

    parts, before = binary_parts(), set(dask_client.run(os.getpid).values())
    found = clfeval.evaluate(on_dask(parts), **COLUMNS)
    expected = clfeval.evaluate(pl.concat(parts), **COLUMNS)
    after_the_loss = [mean_score, "average_precision", "partial_auc"]
    assert_same(found.metrics(after_the_loss), expected.metrics(after_the_loss), 1e-10)
    assert marker.exists()
    # A cluster that is closed while it replaces a worker can hang.
    dask_client.wait_for_workers(2, timeout=120)
    assert set(dask_client.run(os.getpid).values()) != before
