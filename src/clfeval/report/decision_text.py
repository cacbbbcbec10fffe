"""Threshold choices and the tables that support decisions, as the short summary shows them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import polars as pl

from clfeval.analyses.estimate import format_number
from clfeval.metrics.declaration import Metric
from clfeval.report.summary import Grid, Item, amount, p_text, with_interval

MOST_LINES = 20
MOST_TABLES = 12
_OPERATING = ("precision", "recall", "specificity", "queue_rate")
Row: TypeAlias = dict[str, Any]


def _score(value: Any) -> str:
    if not isinstance(value, float):
        return "" if value is None else str(value)
    return "" if value != value else f"{value:.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def choice_items(found: Mapping[str, Any], metrics: Mapping[str, Metric]) -> list[Item]:
    """From `ThresholdChoice.to_dict()`."""
    aim, choices = found["maximize"] or found["minimize"], found["choices"]
    limits = " and ".join(
        f"{name} {end.replace('_', ' ')} {bound:g}"
        for end in ("at_least", "at_most")
        for name, bound in found[end].items()
    )
    costs = ", ".join(f"{key} {each:g}" for key, each in (found["costs"] or {}).items() if each)
    crossed = any(each["cross_fitted"] for each in choices)
    opening = (
        f"Threshold for the {'highest' if found['maximize'] else 'lowest'} {aim}"
        f"{f' with {limits}' * bool(limits)}{f' (costs: {costs})' * bool(costs)}. "
        f"Figures are in-sample{', then cross-fitted in parentheses' * crossed}."
    )
    names = [aim, *found["at_least"], *found["at_most"], *["cost"] * bool(costs)]

    def cut(each: Row) -> str:
        # In full, since a rounded threshold may flag other rows.
        spread = f" [{_score(each['low'])}, {_score(each['high'])}]"
        return str(each["value"]) + (spread if each["low"] == each["low"] else "")

    def both(each: Row, name: str) -> str:
        show = amount if metrics[name].interval == "total" else format_number
        held_out = each["cross_fitted"]
        return show(each["in_sample"][name]) + (f" ({show(held_out[name])})" if held_out else "")

    if choices[0]["class"] is None:
        rows = [["Threshold", *map(cut, choices)]]
        for name in dict.fromkeys([*names, *_OPERATING]):
            rows.append([metrics[name].title, *(both(each, name) for each in choices)])
        header = ["Best threshold", *(each["model"] for each in choices)]
        return [opening, Grid(header, rows), *found["notes"]]
    names, several = list(dict.fromkeys(names)), len({each["model"] for each in choices}) > 1
    rows = [
        [f"{each['model']}, " * several + each["class"], cut(each), *(both(each, n) for n in names)]
        for each in choices[:MOST_LINES]
    ]
    grid = Grid(["Class", "Threshold", *(metrics[name].title for name in names)], rows)
    return [opening, grid, *_more(len(choices), MOST_LINES, "rows"), *found["notes"][:MOST_LINES]]


def _more(size: int, shown: int, noun: str) -> list[Item]:
    return [f"Showing {shown} of {size:,} {noun}; the JSON has all."] * (size > shown)


def _range(row: Row) -> str:
    low, high = _score(row["min_score"]), _score(row["max_score"])
    return low if low == high else f"{low} to {high}"


def _percent(share: float) -> str:
    return "n/a" if share != share else f"{share:.1%}" if not 0 < share < 0.01 else f"{share:.2%}"


def _gains(row: Row) -> dict[str, str]:
    return {
        "": str(row["band"]),
        "Scores": _range(row),
        "Rows": amount(row["rows"]),
        "Positives": amount(row["positives"]),
        "Rate": _percent(row["rate"]),
        "Lift": format_number(row["lift"]),
        "Found": _percent(row["share_of_positives"]),
        "KS": format_number(row["ks"]),
    }


def _thresholds(row: Row) -> dict[str, str]:
    names = [
        name for name in row if name not in ("model", "segment", "class", "threshold", "grade")
    ]
    usual = [name for name in (*_OPERATING, "f1", "mcc") if name in row]
    cells = {
        name: format_number(row[name]) for name in (usual if len(names) > 8 and usual else names)
    }
    return {"": _score(row.get("grade") or row["threshold"]), **cells}


def _decision_curve(row: Row) -> dict[str, str]:
    return {
        "": f"{row['risk']:g}",
        "Net benefit": with_interval(row["net_benefit"], row["low"], row["high"]),
        "Treat all": format_number(row["treat_all"]),
    }


def _stability(row: Row) -> dict[str, str]:
    return {
        "": str(row["band"]),
        "Reference's scores": _range(row),
        "Reference": _percent(row["reference_share"]),
        "Now": _percent(row["share"]),
        "Term": format_number(row["term"]),
    }


def _backtest(row: Row) -> dict[str, str]:
    return {
        "": row["grade"] or "All",
        "Rows": amount(row["rows"]),
        "Defaults": amount(row["defaults"]),
        "Rate": _percent(row["default_rate"]),
        "Predicted": _percent(row["mean_probability"]),
        "Jeffreys p": p_text(row["jeffreys_p"]),
        "Binomial p": p_text(row["binomial_p"]),
    }


# By a column that only that table has: its title, and the cells of a row.
_LAYOUTS: dict[str, tuple[str, Callable[[Row], dict[str, str]]]] = {
    "cumulative_lift": ("Gains", _gains),
    "treat_all": ("Risk", _decision_curve),
    "term": ("Stability", _stability),
    "jeffreys_p": ("Back-test", _backtest),
    "threshold": ("Threshold", _thresholds),
}


def table_items(table: Any) -> list[Item]:
    """One of these tables, a model, segment and class at a time; nothing for any other result."""
    labels = ["model", "segment", "class"]
    if not isinstance(table, pl.DataFrame) or table.columns[:3] != labels or table.is_empty():
        return []
    keys = table.select(labels).unique(maintain_order=True)
    notes = table.get_column("note", default=pl.Series()).drop_nulls().unique(maintain_order=True)
    items: list[Item] = []
    if "psi" in table:
        items += _indices(table.unique(labels, maintain_order=True))
        # Many segments' bands would bury the indices.
        keys = keys.filter(pl.col("segment").is_null()) if len(keys) > 2 else keys
    layout = next((each for column, each in _LAYOUTS.items() if column in table), None)
    for key in keys.head(MOST_TABLES if layout else 0).to_dicts():
        assert layout is not None
        own = table.filter(pl.col(k).eq_missing(v) for k, v in key.items())
        # Curves are sampled evenly. Each band or grade stands alone, so more of those are shown.
        most = MOST_LINES if "threshold" in table or "risk" in table else 3 * MOST_LINES
        step = -(-len(own) // most)
        sample = own.gather_every(step, step - 1)
        rows = list(map(layout[1], sample.to_dicts()))
        header = [f"{layout[0]}: {_named(key)}", *list(rows[0])[1:]]
        items += [Grid(header, [list(row.values()) for row in rows])]
        items += _more(len(own), len(rows), "rows")
    more = _more(len(keys), MOST_TABLES, "tables") if layout else []
    return [*items, *more, *(f"{note}." for note in notes)]


def _named(row: Row) -> str:
    return ", ".join(row[key] for key in ("model", "segment", "class") if row[key] is not None)


def _indices(table: pl.DataFrame) -> list[Item]:
    long = len(table) > 2 * MOST_LINES
    shown = (
        table.sort("psi", descending=True, maintain_order=True).head(MOST_LINES) if long else table
    )
    title = f"Stability: the worst of {len(table):,}" if long else "Stability"
    return [
        Grid([title, "PSI"], [[_named(row), format_number(row["psi"])] for row in shown.to_dicts()])
    ]
