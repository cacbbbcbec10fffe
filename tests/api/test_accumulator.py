import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import clfeval
from clfeval.api import accumulator
from tests.samples import TASKS, assert_same, binary, take

METRICS = ["roc_auc", "average_precision", "brier", "f1", "mcc"]


def columns(data, **names):
    return {"truth": data["y"], "score": data["a"], **{k: data[v] for k, v in names.items()}}


@settings(max_examples=20)
@given(st.sampled_from(list(TASKS)), st.lists(st.integers(0, 300), max_size=5), st.booleans())
def test_batches_in_two_workers_equal_the_whole(task, cuts, designed):
    data = TASKS[task]()
    names = {"weight": "w", "by": "region", "cluster": "site"} if designed else {}
    # In order of the truth, so that most batches lack classes.
    order = np.argsort(data["y"].reshape(300, -1)[:, 0], kind="stable")
    workers = [clfeval.Accumulator(metrics=METRICS) for _ in range(2)]
    for number, rows in enumerate(np.split(order, sorted(cuts))):
        workers[number % 2].update(**columns(take(data, rows), **names))
    whole = workers[0].merge(pickle.loads(pickle.dumps(workers[1])))
    expected = clfeval.evaluate(**columns(data, **names), metrics=METRICS)
    assert whole.rows == 300
    assert_same(whole.result().metrics(), expected.metrics(), 1e-10)


def test_equal_rows_are_kept_once(monkeypatch):
    monkeypatch.setattr(accumulator, "_FIRST_POOLING", 500)
    data, sizes = binary(decimals=1), []
    total = clfeval.Accumulator(metrics=METRICS)
    for _ in range(40):
        sizes.append(len(pickle.dumps(total.update(**columns(data)))))
    assert max(sizes) < 3 * sizes[0]
    expected = clfeval.evaluate(**columns(data), count=np.full(300, 40), metrics=METRICS)
    assert_same(total.result().metrics(), expected.metrics(), 1e-10)


def test_frames_with_columns_named_once():
    frame = pl.DataFrame(binary()).with_columns(y=pl.col("y").replace_strict({0: "ok", 1: "bad"}))
    options = {"truth": "y", "positive": "bad", "score": ["a", "b"], "metrics": METRICS}
    total = clfeval.Accumulator(**options)
    for part in frame.iter_slices(70):
        total.update(part)
    assert_same(total.result().compare(), clfeval.evaluate(frame, **options).compare(), 1e-10)


def test_a_reused_buffer_does_not_change_what_was_added():
    truth, score = np.array([0, 1]), np.array([0.2, 0.8])
    total = clfeval.Accumulator().update(truth=truth, score=score)
    truth[:], score[:] = truth[::-1].copy(), 0.5
    assert total.result()["roc_auc"].value == 1


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        ({"score": [0.1, np.nan]}, "position 1 of batch 1"),
        ({"score": [0.1, 0.2], "weight": [1, 2]}, "same columns"),
    ],
)
def test_a_refused_batch_leaves_the_rest(batch, message):
    total = clfeval.Accumulator().update(truth=[0, 1], score=[0.3, 0.6])
    with pytest.raises(clfeval.InputError, match=message):
        total.update(truth=[0, 1], **batch)
    assert total.result().rows == 2


def test_no_rows_and_unlike_options_are_refused():
    with pytest.raises(clfeval.InputError, match="no rows"):
        clfeval.Accumulator().result()
    with pytest.raises(clfeval.InputError, match="differ in 'threshold'"):
        clfeval.Accumulator(threshold=0.3).merge(clfeval.Accumulator())
