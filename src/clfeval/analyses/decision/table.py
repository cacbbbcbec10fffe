"""The table of `ev.decision_curve()`, and how it is reported."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from clfeval.analyses.cuts import MOST_BANDS, ScoreValues, read_cuts
from clfeval.analyses.decision.net_benefit import decision_curve
from clfeval.analyses.selection import Selection
from clfeval.analyses.tables import MOST_LINES, Record, TableResult, labelled, stacked
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, option
from clfeval.core.formatting import format_number
from clfeval.report.blocks import Cell


def read_risks(risks: ScoreValues | None) -> Array:
    ascending = np.arange(1, 100) / 100 if risks is None else np.unique(read_cuts(risks, "risks"))
    if ascending[0] < 0 or ascending[-1] >= 1 or len(ascending) > MOST_BANDS:
        raise InputError(
            f"{option('risks')} takes up to {MOST_BANDS:,} probabilities, from 0 to below 1. "
            "Write 5% as 0.05"
        )
    return ascending.astype(np.float64)


def decision_curve_table(
    selections: Sequence[Selection], risks: ScoreValues | None, confidence: float | None
) -> pl.DataFrame:
    """Without a `confidence`, it has no intervals."""
    at = read_risks(risks)
    views = [chosen.view("a decision curve", probabilities=True) for chosen in selections]
    return stacked(
        labelled(chosen, decision_curve(chosen.backend, view, at, confidence))
        for chosen, view in zip(selections, views, strict=True)
    )


class DecisionCurve(TableResult):
    topic, key, title = "threshold", "decision_curve", "Decision curve"
    columns = ("risk", "net_benefit", "low", "high", "treat_all")
    heading, most_lines = "Risk", MOST_LINES

    def cells(self, row: Record) -> dict[str, str | Cell]:
        return {
            "": f"{row['risk']:g}",
            "Net benefit": Cell.of(row["net_benefit"], row["low"], row["high"]),
            "Treat all": format_number(row["treat_all"]),
        }
