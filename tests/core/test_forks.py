"""A forked worker gives the parent's answer, or fails at once with the remedy."""

import multiprocessing
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

import clfeval
from tests.samples import TASKS, binary

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*fork"),
    pytest.mark.skipif(sys.platform != "linux", reason="needs fork and a list of threads"),
]
REMEDY = "'spawn' or 'forkserver'"


def in_worker(work):
    """What `work` returns or raises in a worker that is forked after Polars was used."""

    def run():
        try:
            sender.send(work())
        except Exception as error:
            sender.send(error)

    pl.DataFrame({"a": [2, 1]}).lazy().sort("a").collect()
    receiver, sender = multiprocessing.Pipe(duplex=False)
    worker = multiprocessing.get_context("fork").Process(target=run)
    worker.start()
    try:
        assert receiver.poll(60), "The worker hangs"
        return receiver.recv()
    finally:
        worker.kill()
        worker.join()


def evaluated(task, container=dict):
    data = TASKS[task]()
    truth = pd.DataFrame(data["y"]).squeeze() if container is pd.DataFrame else data["y"]
    return clfeval.evaluate(truth=truth, score={k: data[k] for k in "ab"}, by=data["site"])


@pytest.mark.parametrize("container", [dict, pd.DataFrame])
@pytest.mark.parametrize("task", TASKS)
def test_figures_and_rules_are_the_parents(task, container):
    def work():
        ev = evaluated(task, container)
        name = "roc_auc" if task == "binary" else "roc_auc_macro"
        tables = [ev.metrics(), ev.compare(name), ev.gaps(name), ev.confusion()]
        tables += [ev.confused_pairs()] if task == "multiclass" else []
        cells = [[list(table[column]) for column in table.columns] for table in tables]
        return repr([ev[name], ev.check(f"{name}>0.6"), ev.threshold("f1"), cells])

    assert in_worker(work) == work()


def test_the_drop_in_functions_work():
    data = binary(300_000)
    assert in_worker(lambda: clfeval.roc_auc_score(data["y"], data["a"])) == clfeval.roc_auc_score(
        data["y"], data["a"]
    )


@pytest.mark.parametrize("task", TASKS)
def test_printing_gives_all_but_the_included_tables(task):
    ev = evaluated(task)
    assert in_worker(lambda: repr(ev)) == repr(ev)
    with_table = ev.including(bands=ev.gains())
    text = " ".join(in_worker(lambda: repr(with_table)).split())
    assert f"{ev['accuracy']:.3f}" in text
    assert REMEDY in text


@pytest.mark.parametrize(
    "call",
    [
        *("to_json", "to_markdown", "to_html", "thresholds", "gains", "backtest", "stability"),
        *("calibration", "recalibration", "decision_curve", "curve", "worst_classes", "plot"),
    ],
)
def test_what_needs_polars_names_the_remedy(call):
    ev = evaluated("binary")
    error = in_worker(ev.plot.roc if call == "plot" else getattr(ev, call))
    assert isinstance(error, RuntimeError)
    assert REMEDY in str(error)


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical, pl.Enum(["a", "b", "c"])])
@pytest.mark.parametrize("in_one_column", [True, False])
def test_the_drop_in_functions_take_polars_columns(dtype, in_one_column):
    truth = pl.Series(["a", "b", "c", "b"], dtype=dtype)
    rows = [[0.6, 0.3, 0.1], [0.2, 0.7, 0.1], [0.1, 0.1, 0.8], [0.5, 0.2, 0.3]]
    scores = pl.Series(rows) if in_one_column else pl.DataFrame(rows, orient="row")
    assert in_worker(lambda: clfeval.top_k_accuracy_score(truth, scores, k=1)) == 0.75


@pytest.mark.parametrize("source", ["file", "lazy", "dates", "ids"])
def test_reading_that_needs_polars_names_the_remedy(tmp_path, source):
    rows = pl.DataFrame({"y": [0, 1], "p": [0.2, 0.7], "day": ["2024-01-01", "2024-02-01"]})
    rows.write_csv(tmp_path / "rows.csv")
    given = {
        "file": {"data": tmp_path / "rows.csv"},
        "lazy": {"data": rows.lazy()},
        "dates": {"data": rows, "by": "day:month"},
        "ids": {"data": rows, "truth_file": rows, "id": "day"},
    }[source]
    assert REMEDY in str(in_worker(lambda: clfeval.evaluate(truth="y", score="p", **given)))


SCRIPT = """
import multiprocessing, polars as pl
{parent}
def work(_):
    import clfeval
    try:
        return clfeval.evaluate(truth=[0, 1], score=[0.2, 0.7]).to_json()
    except RuntimeError as error:
        return error
if __name__ == "__main__":
    with multiprocessing.get_context("{method}").Pool(1) as pool:
        print(pool.map_async(work, [0]).get(60)[0])
"""
USE_POLARS = "pl.DataFrame({'a': [2, 1]}).lazy().sort('a').collect()"


@pytest.mark.parametrize(
    ("parent", "method", "expected"),
    [
        ("", "fork", '"roc_auc"'),
        (
            "import clfeval; clfeval.evaluate(truth=[0, 1], score=[0, 1])",
            "fork",
            '"roc_auc"',
        ),
        (USE_POLARS, "fork", REMEDY),
        (USE_POLARS, "spawn", '"roc_auc"'),
        (USE_POLARS, "forkserver", '"roc_auc"'),
    ],
)
def test_only_a_fork_after_polars_was_used_is_refused(tmp_path, parent, method, expected):
    # Under the guard, as in any program: a fork server runs the rest of the file too.
    script = SCRIPT.format(parent=f"if __name__ == '__main__': {parent or 'pass'}", method=method)
    (tmp_path / "job.py").write_text(script)
    assert expected in subprocess.check_output([sys.executable, tmp_path / "job.py"], text=True)
