"""Groupings side by side, bands of a number, weeks and ordered categories."""

import json
from collections import Counter
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from clfeval import Accumulator, InputError, evaluate
from tests.backends.conftest import dask_client, in_batches, on_dask, on_files  # noqa: F401
from tests.cli.conftest import command, folder  # noqa: F401
from tests.samples import assert_same, binary

SIZES = ["small", "medium", "large"]
RNG = np.random.default_rng(1)
DATA = pl.DataFrame(binary(400)).with_columns(
    sex=RNG.choice(["f", "m"], 400),
    age=RNG.integers(18, 80, 400),
    income=RNG.lognormal(10, 1, 400),
    opened=pl.Series([date(2020, 12, 20) + timedelta(int(d)) for d in RNG.integers(0, 25, 400)]),
    size=pl.Series(RNG.choice(SIZES, 400)).cast(pl.Enum(SIZES)),
)
OPTIONS = {"truth": "y", "score": "a", "metrics": ["roc_auc", "recall"]}
AGES = ["under 30", "30 to under 45", "45 to under 60", "60 or more"]


def run(data=DATA, **options):
    return evaluate(data, **OPTIONS | options)


def rows_in_segments(values, banding, **options):
    """Each segment's number of rows, in the segments' order."""
    data = pl.DataFrame({"x": values}).with_columns(y=1, p=pl.int_range(pl.len()) % 2)
    ev = evaluate(data, truth="y", prediction="p", by=f"x:{banding}", **options)
    return [(name, ev.get("support", segment=name).value) for name in ev.segments]


def of_column(table, column):
    named = table.filter(pl.col("segment").str.starts_with(f"{column}="))
    return named.with_columns(pl.col("segment").str.strip_prefix(f"{column}="))


@pytest.mark.parametrize("more", [{}, {"weight": "w"}, {"cluster": "site"}])
@pytest.mark.parametrize("by", ["region", "sex", "age:30,45,60", "income:quartile", "opened:week"])
def test_by_each_equals_separate_runs(by, more):
    more = more | {"score": ["a", "b"]}
    both, single = run(by_each=["size", by], **more), run(by=by, **more)
    for table in ("metrics", "gaps", "compare"):
        expected = getattr(single, table)().drop_nulls("segment")
        assert_same(of_column(getattr(both, table)(), by.partition(":")[0]), expected)


def test_by_each_beside_by():
    ev, crossed = run(by=["region", "sex"], by_each="size"), run(by=["region", "sex"])
    assert ev.segments == [*crossed.segments, *(f"size={size}" for size in SIZES)]
    assert_same(ev.gaps().filter(pl.col("segment").is_in(crossed.segments)), crossed.gaps())
    large = DATA.filter(size="large")
    expected = roc_auc_score(large["y"], large["a"])
    assert ev.get("roc_auc", segment="size=large").value == approx(expected)
    assert ev.gains(3, segment="size=large")["rows"].sum() == len(large)


def test_groupings_cannot_share_a_segments_name():
    with pytest.raises(InputError, match="Two groupings have the segment 'age=50 or more'"):
        run(by_each=["age:50", "age:30,50"])


def test_rules_hold_on_every_grouping():
    ev = run(by_each=["region", "sex"])
    expected = {
        f"{column}={value}": roc_auc_score(rows["y"], rows["a"])
        for column in ("region", "sex")
        for (value,), rows in DATA.group_by(column)
    }
    bar = np.mean(sorted(expected.values())[:2])
    outcomes = ev.check(f"each:roc_auc>={bar}").outcomes
    assert {outcome.segment: outcome.figure for outcome in outcomes} == approx(expected)
    assert [o.segment for o in outcomes if not o.passed] == [min(expected, key=expected.get)]
    (named,) = ev.check("roc_auc[segment=sex=f]>=0").outcomes
    assert named.figure == approx(expected["sex=f"])


def test_bands_match_pandas():
    ev, table = run(by="age:30,45,60"), DATA.to_pandas()
    assert ev.segments == AGES
    bands = pd.cut(table["age"], [-np.inf, 30, 45, 60, np.inf], right=False, labels=AGES)
    for name, rows in table.groupby(bands, observed=True):
        assert ev.get("roc_auc", segment=name).value == approx(roc_auc_score(rows["y"], rows["a"]))


@pytest.mark.parametrize("dtype", [pl.Float32, pl.Float64])
def test_a_value_on_an_edge_is_in_the_band_above(dtype):
    values = pl.Series([0.69, 0.7, 0.7, 0.89, 0.9], dtype=dtype)
    expected = [("under 0.7", 1), ("0.7 to under 0.9", 3), ("0.9 or more", 1)]
    assert rows_in_segments(values, "0.9,0.7") == expected


def test_bands_run_by_value_and_leave_out_empty_ones():
    expected = [("under -5", 1), ("-5 to under 9", 2), ("100 or more", 1)]
    assert rows_in_segments([100, -5, 8, -6], "-5,9,100") == expected


def test_long_integers_are_banded_exactly():
    edge = 2**53 + 1
    expected = [(f"under {edge}", 1), (f"{edge} or more", 2)]
    assert rows_in_segments([edge - 1, edge, edge + 1], edge) == expected


@pytest.mark.parametrize("gap", [None, float("nan")])
@pytest.mark.parametrize("banding", ["3,5,7", "quartile"])
def test_a_missing_value_is_in_no_band(banding, gap):
    values = [1.0, 2.0, gap, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]
    with pytest.raises(InputError, match=r"'x'.* 1 of 9 rows"):
        rows_in_segments(values, banding)
    assert [rows for _, rows in rows_in_segments(values, banding, missing="drop")] == [2] * 4


@pytest.mark.parametrize(("banding", "bands"), [("quartile", 4), ("quintile", 5), ("decile", 10)])
def test_quantiles_match_pandas(banding, bands):
    ev, table = run(by=f"income:{banding}"), DATA.to_pandas()
    groups = table.groupby(pd.qcut(table["income"], bands), observed=True)
    expected = [roc_auc_score(rows["y"], rows["a"]) for _, rows in groups]
    assert [ev.get("roc_auc", segment=name).value for name in ev.segments] == approx(expected)


def test_ties_stay_in_one_band():
    assert rows_in_segments([0] * 6 + [1, 2], "quartile") == [("under 1", 6), ("1 or more", 2)]
    assert rows_in_segments([7] * 8, "decile") == [("any value", 8)]


def test_a_count_is_banded_as_its_rows_would_be():
    repeated = DATA[np.repeat(np.arange(len(DATA)), DATA["n"])]
    counted = run(by="income:quartile", count="n")
    assert_same(counted.metrics(), run(repeated, by="income:quartile").metrics())


@pytest.mark.parametrize("by", ["region:quartile", "region:1,2", "age:30,x", "age:week"])
def test_a_banding_that_does_not_fit_is_refused(by):
    with pytest.raises(InputError, match=by.partition(":")[0]):
        run(by=by)


@pytest.mark.parametrize("dtype", [pl.Date, pl.Datetime, pl.String])
def test_weeks_are_iso_weeks_at_year_ends(dtype):
    years = (1968, 1969, *range(2014, 2028))
    days = [date(year, 12, 26) + timedelta(offset) for year in years for offset in range(12)]
    expected = Counter("{}-W{:02}".format(*day.isocalendar()) for day in days)
    assert rows_in_segments(pl.Series(days).cast(dtype), "week") == sorted(expected.items())


@pytest.mark.parametrize("library", ["polars", "pandas"])
def test_ordered_categories_keep_their_order(library):
    data = DATA
    if library == "pandas":
        data = DATA.to_pandas().astype({"size": pd.CategoricalDtype(SIZES, ordered=True)})
    assert run(data, by="size").segments == SIZES
    assert run(data, by_each="size").segments == [f"size={size}" for size in SIZES]
    crossed = run(data, by=["sex", "size"]).segments
    assert crossed == [f"{sex} / {size}" for sex in "fm" for size in SIZES]


GROUPINGS = [
    {"by_each": ["region", "age:30,45,60", "income:decile", "age:quartile", "opened:week"]},
    {"by": ["sex", "income:quartile"], "by_each": "size"},
]
# Sorted, so that no part sees every band.
PARTS = list(DATA.sort("size", "income", descending=True).iter_slices(90))


def assert_same_result(ev, expected):
    assert ev.segments == expected.segments
    assert_same(ev.metrics(), expected.metrics())
    assert_same(ev.gaps("recall"), expected.gaps("recall"))


@pytest.mark.parametrize("grouping", GROUPINGS)
def test_the_same_in_batches(grouping):
    accumulator = Accumulator(**OPTIONS, **grouping)
    for part in PARTS:
        accumulator.update(part)
    assert_same_result(accumulator.result(), run(**grouping))


@pytest.mark.parametrize("grouping", GROUPINGS)
@pytest.mark.parametrize(
    "source", ["on_files", pytest.param("on_dask", marks=pytest.mark.xdist_group("dask"))]
)
def test_the_same_in_partitions(source, grouping, request):
    ev = run(request.getfixturevalue(source)(PARTS), **grouping)
    assert_same_result(ev, run(**grouping))


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_the_same_from_a_file(suffix, tmp_path):
    path = tmp_path / f"data.{suffix}"
    getattr(DATA, f"write_{suffix}")(path)
    # A CSV file does not keep the order of categories.
    for grouping in GROUPINGS[:1] if suffix == "csv" else GROUPINGS:
        assert_same_result(run(path, **grouping), run(**grouping))


def test_the_command_takes_by_each(command):  # noqa: F811
    DATA.write_csv("data.csv")
    done = command(
        "evaluate data.csv --truth y --score a --metric roc_auc --metric recall --by sex "
        "--by-each region --by-each age:30,45,60 --require each:roc_auc>=0.99 --json -"
    )
    expected, result = run(by="sex", by_each=["region", "age:30,45,60"]), json.loads(done.out)
    assert done.status == 1
    assert result["metrics"] == json.loads(expected.to_json())["metrics"]
    assert [row["segment"] for row in result["checks"]["outcomes"]] == expected.segments
