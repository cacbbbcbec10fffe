"""The gains table: what each band of scores holds, and what flagging down to it would find."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from clfeval.analyses.bins import Bands, cut_into_bands
from clfeval.analyses.charts import page_figures
from clfeval.analyses.context import Context
from clfeval.analyses.cuts import Cuts, format_range, read_edges, score_range
from clfeval.analyses.selection import Selection
from clfeval.analyses.tables import (
    PLACE,
    Record,
    TableResult,
    labelled,
    row_counts,
    stacked,
    with_segments,
)
from clfeval.core.arrays import Array, ratio
from clfeval.core.errors import InputError, option
from clfeval.core.formatting import format_amount, format_number, format_rate
from clfeval.core.schema import ALL_ROWS, Schema
from clfeval.metrics.counts import prevalence
from clfeval.metrics.labels import fpr, precision, queue_rate, recall
from clfeval.report.blocks import Block, in_columns, unless_refused
from clfeval.report.result import Result
from clfeval.summaries.counts import Counts


def _running_counts(bands: Bands) -> Counts:
    """The table that flags each band and those before it in its segment."""
    # A row per segment, so that a light segment's sums never pass through a heavy one's.
    packed = bands._replace(band=bands.positions())
    shape, at = (packed.segment[-1] + 1, packed.band.max() + 1), (packed.segment, packed.band)
    tp, fp = (packed.spread_out(side, *shape).cumsum(axis=1) for side in (bands.pos, bands.neg))
    return Counts(tp, fp, tp[:, -1:] - tp, fp[:, -1:] - fp)[at]


def _gain_columns(bands: Bands, schema: Schema) -> dict[str, Array]:
    """The table's numbers, an entry per band."""
    counts = _running_counts(bands)
    rate, base_rate = bands.pos / bands.weight, prevalence(counts)
    return {
        "rows": row_counts(bands.weight, schema),
        "positives": row_counts(bands.pos, schema),
        "negatives": row_counts(bands.neg, schema),
        "rate": rate,
        "odds": ratio(bands.pos, bands.neg),
        "lift": ratio(rate, base_rate),
        "share_of_rows": queue_rate(counts),
        "share_of_positives": recall(counts),
        "share_of_negatives": fpr(counts),
        "ks": np.abs(recall(counts) - fpr(counts)),
        "cumulative_rate": precision(counts),
        "cumulative_lift": ratio(precision(counts), base_rate),
    }


def gains_table(
    selections: Sequence[Selection],
    bands: int = 10,
    edges: Cuts | None = None,
    by_segment: bool = False,
) -> pl.DataFrame:
    schema, tables = selections[0].backend.schema, []
    groupings = [ALL_ROWS, *schema.groupings] if by_segment else [ALL_ROWS]
    if by_segment and not schema.groupings and selections[0].segment is None:
        raise InputError(f"There are no segments. They come from {option('by')}")
    size = len(selections) * sum(grouping.size for grouping in groupings)
    for chosen in selections:
        cuts = read_edges(bands, edges, chosen, size)
        for grouping in groupings:
            ranking = chosen.backend.ranking(chosen.view("a gains table"), grouping)
            banded = cut_into_bands(ranking, bands, cuts)
            leading: dict[str, Array | pl.Series] = {
                "band": banded.band.astype(np.int64) + 1,
                **score_range(banded, chosen.model),
            }
            table = labelled(chosen, leading | _gain_columns(banded, schema))
            tables.append(with_segments(table, grouping, banded.segment))
    return stacked(tables)


class Gains(TableResult):
    topic = key = "gains"
    title = heading = "Gains"
    columns = (
        "band",
        "min_score",
        "max_score",
        "rows",
        "positives",
        "rate",
        "lift",
        "share_of_positives",
        "ks",
    )
    # Any column that is in neither list was added by the user.
    unshown_columns = (
        "min_grade",
        "max_grade",
        "negatives",
        "odds",
        "share_of_rows",
        "share_of_negatives",
        "cumulative_rate",
        "cumulative_lift",
    )
    explanation = (
        "Each band of scores, riskiest first. Found is the share of all positives down to that "
        "band, and KS the gap there between the two classes' shares."
    )

    def cells(self, row: Record) -> dict[str, str]:
        size = "Weight" if self.table["rows"].dtype.is_float() else "Rows"
        cells = {
            "": str(row["band"]),
            "Scores": format_range(row),
            size: format_amount(row["rows"]),
            "Positives": format_amount(row["positives"]),
            "Rate": format_rate(row["rate"]),
            "Lift": format_number(row["lift"]),
            "Found": format_rate(row["share_of_positives"]),
            "KS": format_number(row["ks"]),
        }
        for name, value in row.items():
            if name not in (*PLACE, *self.columns, *self.unshown_columns):
                heading = f"{name} (added)" if name in cells else name
                text = format_number(value) if isinstance(value, float) else str(value)
                cells[heading] = "" if value is None else text
        return cells


class GainsSection(Result):
    """The charts, and the deciles that a binary task's result holds unless it includes others."""

    topic, key, title = "gains", "gains", "Gains"

    def __init__(self, context: Context, is_replaced: bool) -> None:
        has_scores = any(model.has_scores for model in context.schema.models)
        self.context, self.applies = context, context.task == "binary" and has_scores
        self.has_deciles = self.applies and context.store.is_default and not is_replaced

    def data(self) -> pl.DataFrame | None:
        if not self.has_deciles:
            return None
        stored: pl.DataFrame | None = self.context.stored.get("gains")
        return gains_table(self.context.select_each()) if stored is None else stored

    def details(self) -> Iterator[Block]:
        if self.applies:
            yield "What is gained by taking the likeliest positives first."
            yield from in_columns(page_figures(self.context, "gain", "lift"))
            yield from unless_refused("The gains table", self._deciles())

    def _deciles(self) -> Iterator[Block]:
        if (table := self.data()) is not None:
            yield Gains.explanation
            yield from Gains(self.context, table).summary()
