"""The report's tables. Long ones show their worst rows, and say so."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from clfeval.analyses.calibration.table import calibration_table
from clfeval.analyses.checks.rules import Checks
from clfeval.analyses.estimate import format_number
from clfeval.analyses.evidence import first_metric, in_sentence
from clfeval.core.errors import plural
from clfeval.evaluation.tables import confused_pair_table, worst_class_table
from clfeval.metrics.declaration import Metric
from clfeval.report.contrasts import gap_metric
from clfeval.report.summary import Grid, Item, amount, cell, p_text, with_interval

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

# Up to this many classes or segments are all listed. Of more, the worst few are.
MOST_LISTED, WORST_LISTED = 40, 20
MOST_COLUMNS = 4
_ELSEWHERE = "The workbook and the JSON result have them all."
_BY_SEGMENT = (
    "prevalence",
    "roc_auc roc_auc_macro",
    "oe_ratio brier",
    "recall f1_macro",
    "precision accuracy",
)


def _rows_title(ev: "Evaluation") -> str:
    return "Weight" if ev.schema.weighted else "Rows"


def _whose(ev: "Evaluation", title: str, model: str) -> str:
    return f"{title}: {model}" if len(ev.models) > 1 else title


def _remarks(ev: "Evaluation", table: pl.DataFrame, column: str) -> list[Item]:
    """The notes on a tidy table's figures, with where they apply."""
    titles = {metric.name: metric.title for metric in ev.figures.chosen}
    noted = table.drop_nulls("note").group_by("note", maintain_order=True)
    found: list[Item] = []
    for (note,), rows in noted:
        metrics, places = (rows[name].unique(maintain_order=True) for name in ("metric", column))
        more = f" and {len(places) - 5} more" * (len(places) > 5)
        what = ", ".join(titles.get(name, name) for name in metrics)
        found.append(f"{note} ({what}; for {', '.join(places.head(5))}{more}).")
    return found


def class_table(ev: "Evaluation", model: str) -> Iterator[Item]:
    figures, number = ev.figures, ev.models.index(model)
    metrics = [m for m in figures.chosen if figures.is_per_class(m) and figures.has(m, number)]
    if ev.settings.metrics is None:
        usual = ("precision", "recall", "f1", "roc_auc", "average_precision")
        metrics = [m for name in usual for m in metrics if m.name == name]
    if not (metrics := [metric for metric in metrics if metric.name != "support"]):
        return
    classes, noun = ev.classes, "class" if ev.task == "multiclass" else "label"
    if len(classes) > MOST_LISTED:
        key = next((metric for metric in metrics if metric.name == "recall"), metrics[0])
        classes = worst_class_table(ev, key.name, WORST_LISTED, model)["class"].to_list()
        every = plural(len(ev.classes), noun)
        yield f"The {len(classes)} worst of {every} by {in_sentence(key)}. {_ELSEWHERE}"
    rows = [
        [
            name,
            amount(ev.get("support", model=model, class_=name).value),
            *(cell(ev, metric, model=model, class_=name) for metric in metrics),
        ]
        for name in classes
    ]
    title = _whose(ev, noun.capitalize(), model)
    yield Grid([title, _rows_title(ev), *(metric.title for metric in metrics)], rows)
    table = ev.metric_table(metrics, segments=False)
    yield from _remarks(ev, table.filter(pl.col("class").is_in(classes), model=model), "class")


def confused_pairs(ev: "Evaluation", model: str) -> Iterator[Item]:
    pairs = confused_pair_table(ev.select(model), 8).rows()
    rows = [[f"{a} taken for {b}", amount(size), f"{share:.1%}"] for a, b, size, share in pairs]
    if rows:
        yield Grid([_whose(ev, "Commonest errors", model), _rows_title(ev), "Of the class"], rows)


def reliability(ev: "Evaluation", model: str) -> Iterator[Item]:
    table = calibration_table(ev, model=model)
    if len(table) > MOST_LISTED:
        yield f"The reliability table has {len(table):,} bins. {_ELSEWHERE}"
        return
    rows = [
        [
            f"{row['score_from']:.3g} to {row['score_to']:.3g}",
            amount(row["rows"]),
            format_number(row["predicted"]),
            with_interval(row["observed"], row["low"], row["high"]),
        ]
        for row in table.to_dicts()
    ]
    title, rate = "Probability", "Observed"
    if ev.task == "multiclass":
        title, rate = "Top probability", "Share right"
    yield Grid([_whose(ev, title, model), _rows_title(ev), "Mean", rate], rows)


def _segment_metrics(ev: "Evaluation", model: str) -> list[Metric]:
    if ev.settings.metrics is None:
        return list(filter(None, (first_metric(ev, names, model) for names in _BY_SEGMENT)))
    asked = (first_metric(ev, metric.name, model) for metric in ev.figures.chosen)
    return list(filter(None, asked))[: MOST_COLUMNS + 1]


def segment_table(ev: "Evaluation", model: str, names: list[str]) -> Iterator[Item]:
    if not (metrics := _segment_metrics(ev, model)):
        return
    sizes = _segment_sizes(ev)
    rows = [
        [name, sizes[name], *(cell(ev, metric, model=model, segment=name) for metric in metrics)]
        for name in names
    ]
    yield Grid([_by(ev, model), "Rows", *(metric.title for metric in metrics)], rows)
    table = ev.metric_table(metrics).filter(pl.col("segment").is_in(names), model=model)
    yield from _remarks(ev, table, "segment")


def gaps(ev: "Evaluation", model: str, names: list[str]) -> Iterator[Item]:
    """Each segment less all the other rows."""
    if (metric := gap_metric(ev, model)) is None:
        return
    table = ev.gap_table(metric).filter(pl.col("segment").is_in(names), model=model)
    if table["gap"].is_nan().all():
        yield f"The table of gaps is left out. {table['note'][0]}."
        return
    found = table.rows_by_key("segment", named=True, unique=True)
    rows = [[name, *_tested(found[name], "gap", True)] for name in names]
    yield Grid([_by(ev, model), f"{metric.title} less the other rows'", "p", "Holm's p"], rows)
    yield from _remarks(ev, table, "segment")


def _by(ev: "Evaluation", model: str) -> str:
    return f"{model}, by " * (len(ev.models) > 1) + ", ".join(ev.schema.by)


def _segment_sizes(ev: "Evaluation") -> dict[str, str]:
    table = ev.backend.table
    assert table.segment is not None
    sizes = np.bincount(table.segment, table.count, len(ev.segments))
    return dict(zip(ev.segments, map(amount, sizes.tolist()), strict=True))


def listed_segments(ev: "Evaluation") -> tuple[list[str], str]:
    """All, or the worst few and a sentence that says so.

    They go by the interval's better end, since the lowest values are mostly small segments' noise.
    """
    model, metric = ev.baseline, gap_metric(ev, ev.baseline)
    if len(ev.segments) <= MOST_LISTED:
        return ev.segments, ""
    opening = f"Of {len(ev.segments):,} segments, these are the {WORST_LISTED}"
    if metric is None:
        return ev.segments[:WORST_LISTED], f"{opening} first. {_ELSEWHERE}"
    lower = metric.better == "lower"
    table = ev.metric_table(metric).filter(model=model).drop_nulls("segment")
    end, how = "low" if lower else "high", f"whose {in_sentence(metric)} is most surely poor"
    if table[end].is_nan().all():
        end, how = "value", f"worst by {in_sentence(metric)}"
    table = table.fill_nan(None).sort(end, descending=lower, nulls_last=True, maintain_order=True)
    return table["segment"].head(WORST_LISTED).to_list(), f"{opening} {how}. {_ELSEWHERE}"


def _tested(row: dict[str, float], column: str, holm: bool) -> list[str]:
    shown = with_interval(row[column], row["low"], row["high"])
    return [shown, p_text(row["p_value"]), *[p_text(row["p_holm"])] * holm]


def comparisons(ev: "Evaluation") -> Iterator[Item]:
    table = ev.comparison_table(segments=False).filter(pl.col("class").is_null())
    titles, several = {m.name: m.title for m in ev.figures.chosen}, len(ev.models) > 2
    for (model,), own in table.group_by("model", maintain_order=True):
        rows = [[titles[r["metric"]], *_tested(r, "difference", several)] for r in own.to_dicts()]
        yield Grid(
            [f"{model} less {ev.baseline}", "Difference", "p", *["Holm's p"] * several], rows
        )
        yield from _remarks(ev, own, "model")


def checks(found: Checks) -> Iterator[Item]:
    """Failures first."""
    outcomes = sorted(found.outcomes, key=lambda each: each.passed)
    rows = [
        [
            each.rule,
            ", ".join(filter(None, (each.model, each.segment, each.class_))),
            each.shown + f" ({each.note})" * bool(each.note),
            "pass" if each.passed else "FAIL",
        ]
        for each in outcomes[:MOST_LISTED]
    ]
    yield f"{found.verdict}."
    yield Grid(["Rule", "For", "Figure", "Result"], rows)
    if len(outcomes) > len(rows):
        yield f"Showing {len(rows)} of {len(outcomes):,}. {_ELSEWHERE}"


def in_panels(grid: Grid) -> Sequence[Grid]:
    """A table too wide for a printed page, as several with the same first column."""
    if max((sum(" [" in each for each in row[1:]) for row in grid.rows), default=0) <= 5:
        return [grid]
    columns = len(grid.header) - 1
    step = math.ceil(columns / math.ceil(columns / MOST_COLUMNS))
    return [
        Grid(head, rows)
        for k in range(1, columns + 1, step)
        for head, *rows in [[[row[0], *row[k : k + step]] for row in (grid.header, *grid.rows)]]
    ]


def width_class(grid: Grid) -> str:
    """`half` fits a column, `wide` the page, and `stacked` only with intervals under values."""
    letters = 0
    for k, (title, *cells) in enumerate(zip(grid.header, *grid.rows, strict=False)):
        longest = max(map(len, cells), default=0)
        # Headings and names may wrap; figures may not.
        word = max(map(len, title.split()), default=0)
        letters += 3 + max(word, longest if k else min(longest, 18))
    return "half" if letters <= 64 else "wide" if letters <= 105 else "stacked"
