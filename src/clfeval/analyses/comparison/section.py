"""The section on how the models differ."""

import math
from collections.abc import Iterator

import polars as pl

from clfeval.analyses import display, evidence
from clfeval.analyses.charts import page_figures
from clfeval.analyses.comparison.table import comparison_table
from clfeval.analyses.context import Context
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.tables import Record
from clfeval.core.formatting import format_estimate
from clfeval.core.schema import ALL_ROWS
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import JUDGES_MODELS
from clfeval.report.blocks import Block, Finding, Item, Row, Table, in_columns, unless_refused
from clfeval.report.result import Result


class Comparison(Result):
    topic, key, title = "comparison", "comparisons", "Comparison"

    def __init__(self, context: Context) -> None:
        self.context, self.baseline = context, context.names[context.baseline]
        self.challengers = [name for name in context.names if name != self.baseline]
        self.metrics = {metric.name: metric for metric in context.store.chosen}
        self.several = len(self.challengers) > 1
        self.headings = ["Difference", "p", "Holm's p"] if self.several else ["Difference", "p"]

    def data(self) -> pl.DataFrame:
        return comparison_table(self.context, None, self.context.baseline)

    def _overall(self, names: MetricNames) -> list[Record]:
        table = comparison_table(self.context, names, self.context.baseline, [ALL_ROWS])
        return [row for row in table.to_dicts() if row["class"] is None]

    def _row(self, name: str, row: Record) -> Row:
        return [name, *display.tested_cells(row, "difference")][: 1 + len(self.headings)]

    def summary(self) -> Iterator[Item]:
        if not self.challengers:
            return
        rows = [
            self._row(f"{row['model']}, {self.metrics[row['metric']].title}", row)
            for row in self._overall(display.key_metrics(self.context, 1 if self.several else 3))
            if not math.isnan(row["difference"])
        ]
        if rows:
            yield Table([f"Against {self.baseline}", *self.headings], rows)

    def details(self) -> Iterator[Block]:
        if self.challengers:
            yield f"Each model against {self.baseline}. The differences are paired, row by row."
            tables = unless_refused("The table of differences", self._tables())
            yield from in_columns(page_figures(self.context, "comparison"), tables)

    def _tables(self) -> Iterator[Item]:
        every = self._overall(None)
        for model in self.challengers:
            rows = [(self.metrics[row["metric"]], row) for row in every if row["model"] == model]
            if rows:
                header = [f"{model} less {self.baseline}", *self.headings]
                yield Table(header, [self._row(metric.title, row) for metric, row in rows])
                yield from display.remarks((row["note"], metric, model) for metric, row in rows)

    def findings(self) -> Iterator[Finding]:
        context = self.context
        for name in self.challengers:
            metric = evidence.judging_metric(
                context, JUDGES_MODELS, context.model(name), context.baseline
            )
            for row in self._overall(metric) if metric else ():
                if metric and row["model"] == name and not math.isnan(row["difference"]):
                    yield self._finding(metric, row)

    def _finding(self, metric: Metric, row: Record) -> Finding:
        change, low, high = row["difference"], row["low"], row["high"]
        subject, other = (
            f"{row['model']}: {evidence.in_sentence(metric)}",
            f"that of {self.baseline}",
        )
        if change == 0 or low <= 0 <= high:
            text = f"{subject} is not clearly different from {other}. The difference is"
            return Finding("result", f"{text} {format_estimate(change, low, high)}.")
        size = (
            format_estimate(change, low, high)
            if change > 0
            else format_estimate(-change, -high, -low)
        )
        text = f"{subject} is {'higher' if change > 0 else 'lower'} than {other} by {size}."
        if self.several and row["p_holm"] > 1 - self.context.settings.intervals.confidence:
            text += " With several challengers, that could still be chance."
        large = (
            evidence.is_share(metric)
            and evidence.shortfall(metric, change) >= evidence.MODEL_DIFFERENCE
        )
        clear = row["note"] is None and row["p_holm"] < evidence.WARNING_LEVEL
        return Finding("warning" if large and clear else "result", text)
