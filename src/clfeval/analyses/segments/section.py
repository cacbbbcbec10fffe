"""The section on the segments: their metrics, their gaps, and those that fall short."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import polars as pl

from clfeval.analyses import display, evidence
from clfeval.analyses.charts import page_figures
from clfeval.analyses.context import Context
from clfeval.analyses.segments.table import by_segment, gap_table
from clfeval.core.errors import NeedsRowsError, plural
from clfeval.core.formatting import format_amount, format_estimate
from clfeval.core.schema import Grouping
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import JUDGES_SEGMENTS, SEGMENT_COLUMNS
from clfeval.report.blocks import Block, Finding, Item, Row, Table, in_columns, unless_refused
from clfeval.report.result import Result

_MOST_COLUMNS = 5


class Segments(Result):
    topic, key, title = "segments", "gaps", "Segments"

    def __init__(self, context: Context) -> None:
        self.context, self.groupings = context, context.schema.groupings
        self.names = list(context.schema.segments)
        self.by = "; ".join(grouping.title for grouping in self.groupings)

    def data(self) -> pl.DataFrame:
        return gap_table(self.context)

    def summary(self) -> Iterator[Item]:
        """The main metric, or the first few of those that were asked for."""
        context = self.context
        for metric in display.key_metrics(context, 1 if context.store.is_default else 3):
            for grouping in self.groupings:
                yield self._across_models(metric, grouping)

    def _across_models(self, metric: Metric, grouping: Grouping) -> Table:
        context, names, title = (
            self.context,
            grouping.segments,
            f"{metric.title} by {grouping.title}",
        )
        if len(names) > display.MOST_IN_SUMMARY + 2:
            values = context.store.estimates(context.baseline, [metric], grouping)[0].value
            title += f": the worst of {len(names):,}"
            worst = display.worst_first(values, metric)[: display.MOST_IN_SUMMARY // 2]
            names = [names[k] for k in worst if not math.isnan(values[k])]
        rows: list[Row] = [
            [name, *(display.cell(context, metric, model, name) for model in context.models)]
            for name in names
        ]
        return Table([title, *context.names], rows)

    def details(self) -> Iterator[Block]:
        context = self.context
        if not self.groupings:
            return
        names, which = self._listed()
        models, others = display.detailed_models(context)
        yield f"The results by {self.by}. {which}"
        yield from in_columns(
            page_figures(context, "segments", metric=self._judge(context.baseline), segment=names),
            *(unless_refused("The table of gaps", self._gaps(model, names)) for model in models),
        )
        for model in models:
            yield from self._across_metrics(model, names)
        yield from others

    def _judge(self, model: int) -> Metric | None:
        """The metric by which a model's segments are judged."""
        return evidence.judging_metric(self.context, JUDGES_SEGMENTS[self.context.task], model)

    def _listed(self) -> tuple[list[str], str]:
        """All, or the worst few and a sentence that says so.

        They go by the interval's better end, since the lowest values are mostly noise.
        """
        names, few, metric = (
            self.names,
            display.MOST_ON_PAGE // 2,
            self._judge(self.context.baseline),
        )
        if len(names) <= display.MOST_ON_PAGE:
            return names, ""
        opening = f"Of {len(names):,} segments, these are the {few}"
        if metric is None:
            return names[:few], f"{opening} first. {display.ELSEWHERE}"
        value, low, high = by_segment(self.context, metric, self.context.baseline)
        key, side = (low, "highest lower") if metric.better == "lower" else (high, "lowest upper")
        how = f"with the {side} bound on {evidence.in_sentence(metric)}"
        if np.isnan(key).all():
            key, how = value, f"worst by {evidence.in_sentence(metric)}"
        worst = display.worst_first(key, metric)[:few]
        return [names[k] for k in worst], f"{opening} {how}. {display.ELSEWHERE}"

    def _heading(self, model: int) -> str:
        names = self.context.names
        return f"{names[model]}, by {self.by}" if len(names) > 1 else self.by

    def _gaps(self, model: int, names: Sequence[str]) -> Iterator[Item]:
        if (metric := self._judge(model)) is None:
            return
        table = gap_table(self.context, metric, [model]).filter(pl.col("segment").is_in(names))
        if table["gap"].is_nan().all():
            yield f"The table of gaps is left out. {table['note'][0]}."
            return
        rows = table.rows_by_key("segment", named=True, unique=True)
        header = [self._heading(model), f"{metric.title} less the other rows'", "p", "Holm's p"]
        yield Table(header, [[name, *display.tested_cells(rows[name], "gap")] for name in names])
        yield from display.remarks((row["note"], metric, name) for name, row in rows.items())

    def _across_metrics(self, model: int, names: Sequence[str]) -> Iterator[Item]:
        context, store = self.context, self.context.store
        metrics = store.held(None, model)[:_MOST_COLUMNS]
        if store.is_default:
            metrics = list(
                filter(None, (store.first_held(group, model) for group in SEGMENT_COLUMNS))
            )
        if not metrics:
            return
        try:
            counts = np.concatenate([context.segment_rows(grouping) for grouping in self.groupings])
            sizes = dict(zip(self.names, map(format_amount, counts.tolist()), strict=True))
        except NeedsRowsError:
            sizes = dict.fromkeys(names, "n/a")
        rows: list[Row] = [
            [name, sizes[name], *(display.cell(context, metric, model, name) for metric in metrics)]
            for name in names
        ]
        yield Table([self._heading(model), "Rows", *(metric.title for metric in metrics)], rows)
        yield from display.remarks(
            (context.estimate(metric, model, name).note, metric, name)
            for name in sorted(names, key=self.names.index)
            for metric in metrics
        )

    def findings(self) -> Iterator[Finding]:
        def of_model(model: int) -> Iterator[Finding]:
            yield from self._weak(model)
            for grouping in self.groupings:
                yield from self._shifted(model, grouping)

        if len(self.names) > 1:
            yield from evidence.for_each_model(self.context, of_model, most=1)

    def _weak(self, model: int) -> Iterator[Finding]:
        if (metric := self._judge(model)) is None or not evidence.is_share(metric):
            return
        tested = gap_table(self.context, metric, [model]).filter(pl.col("note").is_null())
        tested = tested.filter(pl.col("segment").is_in(self._fair_to_judge(metric, model)))
        tested = tested.drop_nans("p_holm").with_columns(
            loss=evidence.shortfall(metric, pl.col("gap"))
        )
        level = evidence.WARNING_LEVEL / len(self.groupings)
        weak = tested.filter(pl.col("loss") >= evidence.SEGMENT_GAP, pl.col("p_holm") < level)
        cases = [
            f"'{row['segment']}', with a gap of "
            f"{format_estimate(row['gap'], row['low'], row['high'])}"
            for row in weak.sort("loss", descending=True, maintain_order=True).to_dicts()
        ]
        name = evidence.in_sentence(metric)
        if cases:
            text = f"{name} is worse than in the other rows in {evidence.first_few(cases)}."
            yield Finding("warning", text)
        elif len(tested):
            text = f"of {plural(len(tested), 'segment')} tested, none has a shortfall in {name}"
            yield Finding("result", f"{text} that is both clear and large.")

    def _fair_to_judge(self, metric: Metric, model: int) -> list[str]:
        """The segments where a shortfall is a fault. Among like scores, every model ranks worse."""
        names: list[str] = []
        for grouping in self.groupings:
            if grouping.by_score:
                continue
            (estimates,) = self.context.store.estimates(model, [metric], grouping)
            # Only a constant score gives an AUC of one half that no row can move.
            is_constant = np.isclose(estimates.value, 0.5) & np.isclose(estimates.std_error, 0)
            is_fair = ~is_constant if metric.name == "roc_auc" else np.ones_like(is_constant)
            names += compress(grouping.segments, is_fair)
        return names

    def _shifted(self, model: int, grouping: Grouping) -> Iterator[Finding]:
        """Segments whose probabilities are off, and not merely as those of all the rows are."""
        context = self.context
        if (metric := context.store.first_held(["calibration_intercept"], model)) is None:
            return
        (estimates,) = context.store.estimates(model, [metric], grouping)
        overall, shift = context.estimate(metric, model).value, estimates.value
        sound = (estimates.note == 0) & ~np.isnan(estimates.low)
        tests = max(1, sound.sum()) * len(self.groupings)
        for sign, end, word in ((-1, estimates.high, "high"), (1, estimates.low, "low")):
            start = max(0.0, sign * overall)
            clear = sign * evidence.widened(context, shift, end, tests) > start
            off = np.flatnonzero(sound & clear & (sign * shift >= start + evidence.LOG_ODDS_SHIFT))
            names = (
                grouping.segments[k] for k in off[np.argsort(-sign * shift[off], kind="stable")]
            )
            cases = [
                f"'{name}', with intercept {context.estimate(metric, model, name)}"
                for name in names
            ]
            if cases:
                yield Finding(
                    "warning", f"probabilities run too {word} in {evidence.first_few(cases)}."
                )
