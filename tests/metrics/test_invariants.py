"""Properties that every declared metric has, with its interval, on every task."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import clfeval
from clfeval.analyses.metrics import metric_table
from clfeval.metrics.registry import METRICS
from tests.samples import TASKS, assert_same, binary, take

NAMES = [name.format(k=2, rate=0.3) for name in METRICS]
AVERAGED = [
    f"{name}_{how}"
    for name in ("precision", "f1", "mcc", "roc_auc", "average_precision", "ks")
    for how in ("macro", "weighted", "micro", "samples")
]
# Resamples depend on every column, so only closed forms survive a change to another one.
CLOSED = ~pl.col("metric").is_in(
    [n for n, m in zip(NAMES, METRICS.values(), strict=True) if m.interval == "bootstrap"]
)
every_task = pytest.mark.parametrize("task", TASKS)


def table(data, **options):
    options = {k: data.get(v, v) if isinstance(v, str) else v for k, v in options.items()}
    options = {"metrics": NAMES + AVERAGED, "resamples": 40, **options}
    return clfeval.evaluate(truth=data["y"], score=data["a"], **options).metrics()


def test_every_metric_has_a_value_and_an_interval_on_some_task():
    found = pl.concat([table(make()) for make in TASKS.values()])
    assert set(found.drop_nans("value")["metric"]) == {*NAMES, *AVERAGED}
    tests = {name for name, each in METRICS.items() if each.interval == "none"}
    assert set(found.drop_nans("low")["metric"]) == {*NAMES, *AVERAGED} - tests


@every_task
@pytest.mark.parametrize(
    "design", [{}, {"weight": "w", "by": "region"}, {"cluster": "site", "count": "n"}]
)
def test_row_order(task, design):
    data = binary(decimals=1) if task == "binary" else TASKS[task]()
    shuffled = take(data, np.random.default_rng(1).permutation(300))
    assert_same(table(data, **design), table(shuffled, **design))


@every_task
@pytest.mark.parametrize("intervals", ["auto", "bootstrap"])
def test_counts_equal_repeated_rows(task, intervals):
    data = TASKS[task](150)
    repeated = take(data, np.arange(150).repeat(data["n"]))
    assert_same(table(data, count="n", intervals=intervals), table(repeated, intervals=intervals))


@every_task
def test_the_scale_of_weights_changes_only_counts(task):
    data = TASKS[task]()
    by_weight = [name.format(k=2) for name, m in METRICS.items() if m.interval == "total"]
    rates = [name for name in NAMES + AVERAGED if name not in [*by_weight, "precision_at_top_2"]]
    one, other = (table(data, weight=data["w"] * scale, metrics=rates) for scale in (1, 1000))
    assert_same(one, other, 1e-7)


@every_task
@pytest.mark.parametrize("design", [{}, {"weight": "w", "cluster": "site"}])
def test_a_segment_equals_its_rows_alone(task, design):
    data = TASKS[task]()
    within = table(data, by="region", **design).filter(CLOSED, segment="north")
    alone = table(take(data, data["region"] == "north"), **design).filter(CLOSED)
    assert_same(within.drop("segment"), alone.drop("segment"), 1e-7)


@every_task
def test_merged_parts_equal_the_whole(task):
    data = TASKS[task]()
    # Sorted, so that parts lack classes.
    order = np.argsort(data["y"].reshape(300, -1)[:, 0], kind="stable")
    parts = [clfeval.Accumulator(metrics=NAMES + AVERAGED, resamples=40) for _ in range(3)]
    for part, rows in zip(parts, np.array_split(order, 3), strict=True):
        part.update(truth=data["y"][rows], score=data["a"][rows])
    parts[0].merge(parts[1])
    parts[0].merge(parts[2])
    assert_same(parts[0].result().metrics(), table(data))


@pytest.mark.parametrize(
    ("negative", "positive", "named"),
    [(False, True, None), (-1, 1, None), ("No", "YES", None), ("z", "c", "c"), (7.0, 2.0, 2)],
)
def test_relabelling_two_classes(negative, positive, named):
    data = binary()
    renamed = {**data, "y": np.where(data["y"], positive, negative)}
    assert_same(table(renamed, positive=named), table(data))


def test_relabelling_many_classes():
    data = TASKS["multiclass"]()
    names = np.array(["d", "b", "a", "c"])
    renamed = table({**data, "y": names[data["y"]]}, classes=list(names))
    back = renamed.with_columns(pl.col("class").replace(list(names), ["0", "1", "2", "3"]))
    assert_same(back, table(data))


@pytest.mark.parametrize(
    "wrap",
    [list, pd.Series, lambda v: pd.Series(v).convert_dtypes(), pl.Series, pa.array],
    ids=["list", "pandas", "nullable", "polars", "arrow"],
)
def test_container(wrap):
    data = binary()
    wrapped = {name: wrap(values.tolist()) for name, values in data.items()}
    ev = clfeval.evaluate(
        truth=wrapped["y"], score=wrapped["a"], weight=wrapped["w"], metrics=NAMES, resamples=40
    )
    assert_same(metric_table(ev._context), table(data, weight="w", metrics=NAMES))


@every_task
@pytest.mark.parametrize("intervals", ["auto", "bootstrap", "bca"])
@pytest.mark.parametrize(("rows", "seed"), [(12, 0), (25, 1), (200, 2)])
def test_intervals_hold_the_value_and_stay_in_range(task, intervals, rows, seed):
    data = TASKS[task](rows, seed=seed)
    classes = range(4) if task == "multiclass" else None
    for row in table(data, intervals=intervals, classes=classes).to_dicts():
        declared = clfeval.metrics.registry.find_metric(row["metric"])
        bottom, top = (task == "multiclass" and declared.multiclass_bounds) or declared.bounds
        if np.isnan(row["value"]) or (np.isnan(row["low"]) and declared.interval != "none"):
            assert row["note"], row
        elif declared.interval != "none":
            assert bottom - 1e-12 <= row["low"] <= row["value"] + 1e-12, row
            assert row["value"] - 1e-12 <= row["high"] <= top + 1e-12, row
            assert row["low"] < row["high"], row


def test_a_better_model_scores_better():
    data = binary(3000)
    worse = np.random.default_rng(0).permutation(data["a"]) ** 0.5
    ev = clfeval.evaluate(truth=data["y"], score={"good": data["a"], "bad": worse}, metrics=[])
    for name, declared in METRICS.items():
        name = name.format(k=100, rate=0.5)
        good, bad = (ev.get(name, model=model).value for model in ("good", "bad"))
        # A model that flags more rows also finds more positives.
        if declared.better and name not in ("tp", "fn", "recall", "fnr", "top_100_accuracy"):
            assert (good > bad) == (declared.better == "higher"), name


def test_direction_lower_mirrors_the_scores():
    data = binary(decimals=1)
    names = [n for n in NAMES if n != "ks_threshold"]
    points = table({**data, "a": -data["a"]}, direction="lower", threshold=-0.4, metrics=names)
    plain = table(data, score_kind="rank", threshold=0.4, metrics=names)
    assert_same(points.filter(CLOSED), plain.filter(CLOSED))


@every_task
def test_logits_equal_their_probabilities(task):
    data = TASKS[task]()
    logits = np.log(data["a"]) + 3 if task == "multiclass" else np.log(data["a"] / (1 - data["a"]))
    names = [n for n in NAMES + AVERAGED if n != "ks_threshold"]
    found = table({**data, "a": logits}, score_kind="logit", metrics=names)
    assert_same(found.filter(CLOSED), table(data, metrics=names).filter(CLOSED), 1e-7)


def test_declared_metrics_can_be_pickled():
    assert all(pickle.loads(pickle.dumps(each)) is each for each in METRICS.values())
