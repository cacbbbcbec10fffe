"""Dates in any usual spelling become periods, such as `2024-W13`, `2024-03` or `2024-Q1`."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
import polars as pl

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, listing, option
from clfeval.core.forks import check_polars
from clfeval.io.arrow import to_series
from clfeval.io.containers import library_of, to_array, unwrapped
from clfeval.io.labels import GAP, encode
from clfeval.io.origin import Column

Period: TypeAlias = Literal["day", "week", "month", "quarter", "year"]

MOST_DATES = 100_000

# From 2001 to 2033; ten digits that start with 2 could be a date and an hour.
_UNIX_TIME = r"^1[0-9]{9}([0-9]{3}){0,3}(\.[0-9]+)?$"
_NO_DATE = ["", "na", "n/a", "#n/a", "nat", "nan", "null", "none", "<na>", "."]
_TIME = (
    r"[T :,_]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([AaPp][Mm])? ?(Z|UTC|GMT)? ?([-+]\d\d(:?\d\d)?)?$"
)
_NAMED = [
    "%d %b %Y",
    "%d %B %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%d%b%Y",
    "%Y %b %d",
    "%d %b %y",
    "%d%b%y",
]
# Spellings, with every separator as a space, and the finest period that each can give.
_SPELLINGS: list[tuple[str, list[str], Period]] = [
    (r"\d{4} \d\d? \d\d?", ["%Y %m %d"], "day"),
    (r"(19|20)\d{6}", ["%Y%m%d"], "day"),
    (r"\d{4} \d\d", ["%Y %m"], "month"),
    (r"(19|20)\d{4}", ["%Y%m"], "month"),
    (r"\d\d? \d{4}", ["%m %Y"], "month"),
    (r"[a-z]+ ?\d{4}", ["%b %Y", "%B %Y", "%b%Y"], "month"),
    (r"(19|20)\d\d", ["%Y"], "year"),
    (r".*[a-z].*", _NAMED, "day"),
]
_QUARTER = re.compile(r"(?P<year>\d{4}) ?q(?P<quarter>[1-4])")
_DAY_AND_MONTH = re.compile(r"\d\d? \d\d? (\d\d|\d{4})")
PERIODS: tuple[Period, ...] = get_args(Period)


def to_periods(column: Column, period: Period, date_format: str | None = None) -> Column:
    """Each row's period as text. A time of day is ignored, so a date stays in its own zone."""
    if period not in PERIODS:
        raise InputError(f"There is no period {period!r}. The choices are {listing(PERIODS)}")
    check_polars("Grouping by a date's period")
    codes, distinct = _distinct(column)

    def refuse(at: int, why: str) -> InputError:
        place = column.origin.locate(int(np.argmax(codes == at)))
        error = InputError(f"{column.origin.name} has {_text(distinct[at])[:60]!r} {place}, {why}")
        error.located = True
        return error

    texts = {
        at: _text(value)
        for at in _in_order_met(codes)
        if not isinstance(value := distinct[at], date) and _text(value).lower() not in _NO_DATE
    }
    days = {at: value for at, value in enumerate(distinct) if isinstance(value, date)}
    if date_format is None:
        days |= _read_usual(texts, period, refuse)
    else:
        days |= _read_stated(texts, date_format, refuse)
    names = [_name(days[at], period) if at in days else None for at in range(len(distinct))]
    lookup = pl.Series([*names, None], dtype=pl.Enum(sorted(set(filter(None, names)))))
    return Column(lookup.gather(np.where(codes == GAP, np.int64(len(names)), codes)), column.origin)


def _distinct(column: Column) -> tuple[Array, list[Any]]:
    """Codes and distinct values. Times go first, so that few values are left to parse."""
    values = unwrapped(column.values)
    library = library_of(values)
    if library == "pandas" and values.dtype.kind == "M":
        values = values.dt if hasattr(values, "dt") else values
        values = np.asarray(values.tz_localize(None), "datetime64[us]")
    elif library == "pandas":
        values = to_array(values, column.origin)
    if isinstance(values, np.ndarray) and values.dtype.kind == "M":
        values = pl.Series(values.astype("datetime64[D]"))
    elif library == "pyarrow":
        values = to_series(values)
    elif not isinstance(values, pl.Series):
        items = values.tolist() if isinstance(values, np.ndarray) else values
        values = pl.Series([_item(item) for item in items], dtype=pl.String)
    if values.dtype not in (pl.Date, pl.Datetime):
        values = _from_unix_time(values)
    if values.dtype in (pl.Date, pl.Datetime):
        labels = encode(values.dt.date().to_physical(), column.origin)
        return labels.codes, labels.classes.astype(np.int64).astype("datetime64[D]").tolist()
    if values.dtype == pl.String:
        values = values.str.strip_chars().str.replace(_TIME, "")
    if values.head(2 * MOST_DATES).n_unique() > MOST_DATES:
        raise InputError(
            f"{column.origin.name} has more than {MOST_DATES:,} different values, such as "
            f"{listing(values.drop_nulls().head(2))}. Name a column of dates"
        )
    labels = encode(values, column.origin)
    return labels.codes, labels.classes.tolist()


def _from_unix_time(values: pl.Series) -> pl.Series:
    """Seconds since 1970, or thousandths of them and so on, as pandas writes dates in JSON."""
    for part in (values.drop_nulls().head(20), values):
        texts = part.cast(pl.String, strict=False)
        if texts.is_empty() or not texts.str.contains(_UNIX_TIME).all():
            return values
    return (texts.str.head(10).cast(pl.Int64) * 1000).cast(pl.Datetime("ms"))


def _item(value: Any) -> str | None:
    if value is None or value != value:
        return None
    if isinstance(value, date | np.datetime64):
        return str(value)[:10]
    return _text(value)


def _text(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def _in_order_met(codes: Array) -> list[int]:
    return [code for code in pl.Series(codes).unique(maintain_order=True) if code != GAP]


Refuse: TypeAlias = Callable[[int, str], InputError]


def _read_stated(texts: dict[int, str], date_format: str, refuse: Refuse) -> dict[int, date]:
    # Times are gone by now. Cells that a workbook holds as dates arrive in ISO form.
    formats = [date_format, re.sub(r"[T :,_]+%[HI].*", "", date_format), "%Y-%m-%d"]
    days = {}
    for at, text in texts.items():
        day = _parse(re.sub(_TIME, "", text), formats)
        if day is None:
            stated = option("date_format", date_format)
            raise refuse(at, f"which does not fit {stated}. Correct the date or the format")
        days[at] = day
    return days


def _read_usual(texts: dict[int, str], period: Period, refuse: Refuse) -> dict[int, date]:
    days, numeric = {}, {}
    for at, text in texts.items():
        plain = re.sub(r"[-/.,\s]+", " ", re.sub(_TIME, "", text).lower()).strip()
        plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=\bsep)t\b", "", plain)
        if _DAY_AND_MONTH.fullmatch(plain):
            numeric[at] = plain
            continue
        if re.fullmatch(r"\d{5}( \d+)?", plain):
            raise refuse(at, "which looks like a count of days. Save the column as dates")
        day, finest = _read_one(plain)
        if day is None:
            example = option("date_format", "%d/%m/%Y")
            raise refuse(
                at, f"which is not a known spelling of a date. Correct it, or give {example}"
            )
        if PERIODS.index(period) < PERIODS.index(finest):
            raise refuse(at, f"which names no {period}. Segment by {finest} instead")
        days[at] = day
    return days | _read_numeric(numeric, texts, period, refuse)


def _read_one(plain: str) -> tuple[date | None, Period]:
    if quarter := _QUARTER.fullmatch(re.sub(r"^(q\d) ?(\d{4})$", r"\2\1", plain)):
        return _parse(f"{quarter['year']} {3 * int(quarter['quarter'])}", ["%Y %m"]), "quarter"
    for pattern, formats, finest in _SPELLINGS:
        if re.fullmatch(pattern, plain):
            return _parse(plain, formats), finest
    return None, "day"


def _read_numeric(
    plain: dict[int, str], texts: dict[int, str], period: Period, refuse: Refuse
) -> dict[int, date]:
    """Dates such as 01/02/2024, whose order only the whole column can show."""
    readings = []
    for order in ("%d %m %Y", "%m %d %Y"):
        days = {at: _parse(text, [order, order.lower()]) for at, text in plain.items()}
        readings.append({at: day for at, day in days.items() if day is not None})
    whole = [days for days in readings if len(days) == len(plain)]
    if not whole:
        at = next(at for at in plain if at not in max(readings, key=len))
        raise refuse(at, "which is no date in the order of the others. Correct it")
    for at, text in plain.items():
        year_first = _parse(text, ["%y %m %d"]) if "-" in texts[at] else None
        rivals = [days[at] for days in whole] + ([year_first] if year_first else [])
        if len({_name(day, period) for day in rivals}) > 1:
            mark, year = re.sub(r"\d", "", texts[at])[0], "%Y" if text[-4:].isdigit() else "%y"
            day_first, month_first = (
                option("date_format", mark.join([*order, year]))
                for order in (["%d", "%m"], ["%m", "%d"])
            )
            error = refuse(
                at,
                "which could have the day or the month first. "
                f"Say which: {day_first} or {month_first}",
            )
            error.needs_all_rows = True
            raise error
    return whole[0]


def _parse(text: str, formats: list[str]) -> date | None:
    for pattern in formats:
        try:
            return datetime.strptime(text, pattern).date()
        except (ValueError, re.error):
            continue
    return None


def _name(day: date, period: Period) -> str:
    if period == "week":
        year, week, _ = day.isocalendar()
        return f"{year:04}-W{week:02}"
    if period == "quarter":
        return f"{day.year:04}-Q{(day.month + 2) // 3}"
    return day.isoformat()[: {"day": 10, "month": 7, "year": 4}[period]]
