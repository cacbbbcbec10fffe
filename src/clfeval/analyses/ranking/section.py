"""The table of `ev.curve()`, and the section on how well the scores rank the rows."""

from collections.abc import Iterator, Sequence

import polars as pl

from clfeval.analyses import evidence
from clfeval.analyses.charts import page_figures
from clfeval.analyses.context import Context
from clfeval.analyses.metrics import headline_tables
from clfeval.analyses.ranking.points import CURVES, curve
from clfeval.analyses.selection import Selection
from clfeval.analyses.tables import labelled, stacked
from clfeval.core.errors import check_choice
from clfeval.core.formatting import format_percent
from clfeval.metrics.presets import AUC
from clfeval.report.blocks import Block, Finding, in_columns
from clfeval.report.result import Result


def curve_table(selections: Sequence[Selection], kind: str) -> pl.DataFrame:
    kind = {"pr": "precision_recall", "cumulative_gain": "gain"}.get(kind, kind)
    check_choice("kind", kind, CURVES)
    return stacked(
        labelled(chosen, curve(chosen.ranking("a curve"), kind)) for chosen in selections
    )


class RankingSection(Result):
    topic, title = "ranking", "Ranking"

    def __init__(self, context: Context) -> None:
        self.context = context

    def details(self) -> Iterator[Block]:
        context = self.context
        if not any(model.has_scores for model in context.schema.models):
            return
        yield "How well the scores put the rows in order, whatever the threshold."
        yield from headline_tables(context, "Ranking")
        yield from in_columns(page_figures(context, "roc", "precision_recall"))
        if context.task == "binary":
            yield from in_columns(page_figures(context, "distribution", "ks"))

    def findings(self) -> Iterator[Finding]:
        return evidence.for_each_model(self.context, self._of_model)

    def _of_model(self, model: int) -> Iterator[Finding]:
        context, classes = self.context, self.context.schema.classes
        if (area := evidence.defined(context, model, *AUC)) is None:
            return
        shown = f"{'AUC' if context.task == 'binary' else 'macro AUC'} {area}"
        if evidence.clearly_below(context, area, 0.5):
            text = f"the scores rank the rows backward, with {shown}. Check their direction."
            yield Finding("warning", text)
        elif evidence.clearly_below(context, area, evidence.CHANCE_AUC):
            text = f"the scores rank the rows little better than chance, if at all, with {shown}."
            yield Finding("warning", text)
        elif area.low <= 0.5:
            text = f"these rows do not show that the scores rank better than chance, with {shown}."
            yield Finding("result", text)
        else:
            pair = "a row of a class ahead of a row outside it"
            if context.task == "binary":
                pair = f"a row of '{classes[1]}' ahead of a row of '{classes[0]}'"
            text = f"the scores put {pair} {format_percent(area.value)} of the time, with {shown}."
            yield Finding("result", text)
