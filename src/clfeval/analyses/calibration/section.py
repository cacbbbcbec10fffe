"""The section on whether the probabilities mean what they say."""

import math
from collections.abc import Iterator

import polars as pl

from clfeval.analyses import display, evidence
from clfeval.analyses.calibration.table import calibration_subjects, reliability_table
from clfeval.analyses.charts import page_figures
from clfeval.analyses.context import Context
from clfeval.analyses.evidence import clearly_above, clearly_below, defined
from clfeval.analyses.metrics import headline_tables
from clfeval.core.formatting import format_amount, format_number, format_percent
from clfeval.inference.views import View
from clfeval.metrics.calibration import oe_ratio
from clfeval.report.blocks import Block, Cell, Finding, Item, Row, Table, in_columns, unless_refused
from clfeval.report.result import Result


class Calibration(Result):
    topic, key, title = "calibration", "calibration", "Calibration"

    def __init__(self, context: Context) -> None:
        self.context = context

    def data(self) -> pl.DataFrame:
        """The table of all rows, where ECE is among the metrics."""
        context = self.context
        wanted = any(metric.name == "ece" for metric in context.store.chosen)
        usable = any(model.has_confidence for model in context.schema.models)
        return self._table(None) if wanted and usable else pl.DataFrame()

    def _table(self, model: str | None) -> pl.DataFrame:
        context = self.context
        stored: pl.DataFrame | None = context.stored.get("calibration")
        if stored is not None:
            return stored if model is None else stored.filter(model=model)
        return pl.concat(
            reliability_table(context, one) for one in calibration_subjects(context, model)
        )

    def details(self) -> Iterator[Block]:
        context = self.context
        models, others = display.detailed_models(context, lambda model: model.has_confidence)
        if not models:
            return
        if context.task == "multilabel":
            models, others = [], []
        yield "Whether the probabilities mean what they say."
        tables = (unless_refused("The reliability table", self._reliability(k)) for k in models)
        headlines = headline_tables(context, "Probability")
        yield from in_columns(headlines, page_figures(context, "calibration"), *tables)
        yield from others

    def _reliability(self, model: int) -> Iterator[Item]:
        context, table = self.context, self._table(self.context.names[model])
        if len(table) > display.MOST_ON_PAGE:
            yield f"The reliability table has {len(table):,} bins. {display.ELSEWHERE}"
            return
        rows: list[Row] = [
            [
                f"{row['score_from']:.3g} to {row['score_to']:.3g}",
                format_amount(row["rows"]),
                format_number(row["predicted"]),
                Cell.of(row["observed"], row["low"], row["high"]),
            ]
            for row in table.to_dicts()
        ]
        title, rate = "Probability", "Observed"
        if context.task == "multiclass":
            title, rate = "Top probability", "Share right"
        yield Table(
            [display.whose(context, title, model), display.rows_title(context), "Mean", rate], rows
        )

    def findings(self) -> Iterator[Finding]:
        return evidence.for_each_model(self.context, self._of_model)

    def _of_model(self, model: int) -> Iterator[Finding]:
        context = self.context
        faults = [*_shift(context, model), *_spread(context, model)]
        faults = (
            faults or [*_gaps_by_bin(context, model)] or [*_worse_than_base_rates(context, model)]
        )
        yield from (Finding("warning", text) for text in faults)
        names = {"observed over expected": "oe_ratio", "slope": "calibration_slope"}
        if context.task != "binary":
            names = {"top-label ECE": "ece"}
        estimates = {words: defined(context, model, name) for words, name in names.items()}
        judged = [
            f"{words} {one}" for words, one in estimates.items() if one and not math.isnan(one.low)
        ]
        if judged and not faults:
            text = (
                "no fault in the probabilities is both clear and large, with "
                f"{' and '.join(judged)}."
            )
            yield Finding("result", text)


def _shift(context: Context, model: int) -> Iterator[str]:
    shift, ratio = (
        defined(context, model, "calibration_intercept"),
        defined(context, model, "oe_ratio"),
    )
    if shift is None or abs(shift.value) < evidence.LOG_ODDS_SHIFT:
        return
    if clearly_below(context, shift, 0) or clearly_above(context, shift, 0):
        text = f"probabilities run too {'high' if shift.value < 0 else 'low'}"
        if ratio is not None and ratio.value > 0:
            rate = float(context.base_rates[0])
            text += (
                f". They average {format_percent(rate / ratio.value)} where {format_percent(rate)} "
                "of rows "
                f"are '{context.schema.classes[1]}'"
            )
        yield f"{text}, with calibration intercept {shift}."


def _spread(context: Context, model: int) -> Iterator[str]:
    if (slope := defined(context, model, "calibration_slope")) is None:
        return
    shown = f"with calibration slope {slope} where 1 is right"
    if slope.value <= 1 / evidence.SLOPE_FACTOR and clearly_below(context, slope, 1):
        yield f"probabilities are too extreme, {shown}."
    elif slope.value >= evidence.SLOPE_FACTOR and clearly_above(context, slope, 1):
        yield f"probabilities are too cautious, {shown}."


def _gaps_by_bin(context: Context, model: int) -> Iterator[str]:
    error = defined(context, model, "ece")
    if error is None or error.note or not error.low >= evidence.CALIBRATION_ERROR / 2:
        return
    if error.value < evidence.CALIBRATION_ERROR or not clearly_above(context, error, 0):
        return
    if context.task == "binary":
        yield f"probabilities miss the observed rates, with ECE {error}."
        return
    top = context.backend.ranking(View(model, None, "top", True))
    right = float(top.positives / top.total)
    claimed = right / float(oe_ratio(top)) if right else math.nan
    text = "the best class's probability misses how often it is right"
    if abs(claimed - right) >= error.value / 2:
        text = (
            f"probabilities run too {'high' if claimed > right else 'low'}. The best class is "
            f"given {format_percent(claimed)} on average and is right {format_percent(right)} of "
            "the time"
        )
    yield f"{text}, with ECE {error}."


def _worse_than_base_rates(context: Context, model: int) -> Iterator[str]:
    if (brier := defined(context, model, "brier")) is None:
        return
    trivial = context.trivial(context.store.named("brier")[0])
    large = trivial > 0 and brier.value >= trivial * (1 + evidence.BRIER_EXCESS)
    if large and clearly_above(context, brier, trivial):
        yield (
            f"probabilities do worse than the base rates alone, with Brier score {brier} "
            f"against {format_number(trivial)}."
        )
