import datetime as dt
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from clfeval.core.errors import InputError
from clfeval.io.dates import to_periods
from clfeval.io.origin import Column, Origin

MOMENTS = [dt.datetime(2024, 3, 31, 23, 30), None, dt.datetime(1969, 12, 31, 1)]
TEXTS = ["2024-03-31", None, "1969-12-31"]


def periods(values, period="day", date_format=None):
    return to_periods(Column(values, Origin("by")), period, date_format).values.to_list()


@pytest.mark.parametrize(
    "values",
    [
        MOMENTS,
        [each and each.date() for each in MOMENTS],
        np.array(MOMENTS, "datetime64[ns]"),
        np.array(TEXTS, object),
        np.array(["2024-03-31", "", "1969-12-31"]),
        pd.Series(MOMENTS),
        pd.Series(MOMENTS).dt.tz_localize("America/New_York"),
        pd.DatetimeIndex(MOMENTS),
        pd.Series(MOMENTS).dt.to_period("D"),
        pd.Series(TEXTS),
        pd.Series(TEXTS, dtype="category"),
        pd.Series([20240331, None, 19691231]),
        pl.Series(MOMENTS).dt.replace_time_zone("America/New_York"),
        pl.Series(TEXTS, dtype=pl.Categorical),
        pl.Series([20240331, None, 19691231]),
        pa.array(MOMENTS),
    ],
)
def test_every_container(values):
    assert periods(values) == TEXTS


@pytest.mark.parametrize(
    "spelling",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y"],
        *["%d %b %Y", "%d-%b-%y", "%B %d, %Y", "%d%b%Y", "%d%b%Y:%H:%M:%S"],
        *["%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M:%S-05:00", "%m/%d/%Y %I:%M %p"],
    ],
)
def test_spellings_agree_with_pandas(spelling):
    draw = random.Random(0)
    moments = [
        dt.datetime(2020, 1, 1) + dt.timedelta(hours=draw.randrange(40_000)) for _ in range(40)
    ]
    texts = [each.strftime(spelling) for each in moments]
    for period in ("day", "month", "quarter", "year"):
        expected = pd.DatetimeIndex(moments).to_period(period[0].upper()).astype(str)
        assert periods(texts, period) == [each.replace("Q", "-Q") for each in expected]
    assert periods(texts, "day", spelling) == [str(each.date()) for each in moments]


@pytest.mark.parametrize(
    "value",
    ["2024-09", 202409, "Sept 2024", "9/2024", "2024Q3", "Q3 2024", "1st Sep 2024", 1725148800000],
)
def test_other_spellings(value):
    assert periods([value], "quarter") == ["2024-Q3"]


def test_an_order_that_does_not_matter_needs_no_format():
    assert periods(["01/02/2024", "NA"], "year") == ["2024", None]


@pytest.mark.parametrize(
    ("values", "date_format", "message"),
    [
        (["01/01/2024", "01/02/2024"], None, "'01/02/2024' at position 1.*date_format='%d/%m/%Y'"),
        (["24-03-15"], None, "could have the day or the month first"),
        (["13/01/2024", "14/01/2024", "01/13/2024"], None, "position 2, which is no date in the"),
        (["2024-01-01", "2024-02-30"], None, "'2024-02-30' at position 1"),
        ([45326], None, "count of days"),
        ([2024.1], None, "not a known spelling"),
        (["2024"], None, "names no month"),
        (["13/01/2024"], "%m/%d/%Y", "does not fit date_format='%m/%d/%Y'"),
        (np.arange(200_000), None, "Name a column of dates"),
    ],
)
def test_refused(values, date_format, message):
    with pytest.raises(InputError, match=message):
        periods(values, "month", date_format)
