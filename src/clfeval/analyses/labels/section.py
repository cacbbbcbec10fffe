"""The section on the labels in use: their metrics, their matrices and the threshold slider."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from clfeval.analyses import evidence
from clfeval.analyses.charts import page_figures
from clfeval.analyses.context import Context
from clfeval.analyses.estimate import Estimate
from clfeval.analyses.labels.confusion import confused_pair_table, model_matrix
from clfeval.analyses.metrics import headline_tables
from clfeval.analyses.thresholds.chosen import ChosenThresholds, thresholds_in_use
from clfeval.analyses.thresholds.slider import slider_blocks
from clfeval.core.errors import NeedsRowsError, option
from clfeval.core.formatting import format_number, format_percent
from clfeval.report.blocks import Block, Finding, Sheet, in_columns, unless_refused
from clfeval.report.result import Result

# With more classes than this, the workbook lists the errors in place of a matrix of zeros.
MOST_IN_MATRIX = 200


class Labels(Result):
    """`choices` are the included threshold choices, which the matrices must not be taken for."""

    topic = "threshold"

    def __init__(self, context: Context, choices: Sequence[ChosenThresholds]) -> None:
        self.context, self.choices, models = context, choices, context.schema.models
        self.can_slide = context.task != "multiclass" and any(model.has_scores for model in models)
        self.title = "Threshold" if self.can_slide else "Labels"
        self.labelled = [k for k in context.models if models[k].has_labels]

    def details(self) -> Iterator[Block]:
        context = self.context
        if self.labelled:
            yield " ".join(["How often the labels in use are right.", *self._in_use()])
        elif self.can_slide:
            yield (
                f"No threshold is in use. With {option('threshold')}, label metrics get intervals."
            )
        charts = (
            ("confusion", "decision", "thresholds") if context.task == "binary" else ("confusion",)
        )
        yield from in_columns(headline_tables(context, "Labels"), page_figures(context, *charts))
        if self.can_slide:
            yield from unless_refused("The slider", self._slider())

    def _slider(self) -> Iterator[Block]:
        with suppress(NeedsRowsError):
            yield from slider_blocks(self.context, self.choices)

    def _in_use(self) -> list[str]:
        return [thresholds_in_use(self.context)] if self.choices else []

    def sheets(self) -> Iterator[Sheet]:
        """A multilabel task's four counts for each label are among its metrics."""
        context, classes = self.context, self.context.schema.classes
        if context.task == "multilabel" or not self.labelled:
            return
        is_wide, tables = len(classes) > MOST_IN_MATRIX, []
        for model in self.labelled:
            if is_wide:
                table = confused_pair_table(context.select(context.names[model]), len(classes) ** 2)
            else:
                table = pl.DataFrame(model_matrix(context, model), orient="row")
                table = table.insert_column(0, pl.Series("truth", classes))
            tables.append(table.select(pl.lit(context.names[model]).alias("model"), pl.all()))
        if is_wide:
            yield Sheet("Confused pairs", pl.concat(tables))
        else:
            prose = ["Confusion matrices", *self._in_use()] if self.choices else []
            yield Sheet(
                "Confusion", pl.concat(tables), ["model", "truth \\ predicted", *classes], prose
            )

    def findings(self) -> Iterator[Finding]:
        return evidence.for_each_model(self.context, self._of_model)

    def _of_model(self, model: int) -> Iterator[Finding]:
        context = self.context
        kappa, right = (evidence.defined(context, model, name) for name in ("kappa", "accuracy"))
        # Labels cut from scores may be poor only because of where the cut lies, which is a choice.
        given = context.schema.models[model].labels == "given"
        varied = 0 < context.base_rates.max() < 1
        if (
            kappa
            and given
            and varied
            and evidence.clearly_below(context, kappa, evidence.CHANCE_KAPPA)
        ):
            text = f"the labels agree with the truth little better than chance, with kappa {kappa}."
            yield Finding("warning", text)
        if right and context.task == "multilabel":
            share = format_percent(right.value)
            yield Finding(
                "result", f"every label is right in {share} of rows, with accuracy {right}."
            )
        elif right:
            yield Finding("result", self._against_commonest(right) + self._what_is_found(model))

    def _against_commonest(self, right: Estimate) -> str:
        rates = self.context.base_rates
        rates = np.array([1 - rates[0], rates[0]]) if self.context.task == "binary" else rates
        commonest = self.context.schema.classes[int(rates.argmax())]
        trivial = f"always answering '{commonest}' ({format_number(rates.max())})"
        if right.value <= rates.max() + 1e-12:
            return f"accuracy, {right}, is no better than {trivial}."
        if right.low <= rates.max():
            return f"accuracy, {right}, is not clearly better than {trivial}."
        return f"accuracy, {right}, is higher than that of {trivial}."

    def _what_is_found(self, model: int) -> str:
        recall, precision = (
            evidence.defined(self.context, model, n) for n in ("recall", "precision")
        )
        positive = self.context.schema.classes[1]
        if recall is None:
            return ""
        if recall.value == 0:
            return f" No row of '{positive}' is found."
        text = f" It finds {format_percent(recall.value)} of '{positive}'"
        if precision is None:
            return f"{text}."
        return f"{text}, and {format_percent(precision.value)} of its flags are right."
