"""The table of `ev.stability()`, and how it is reported."""

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import numpy as np
import polars as pl

from clfeval.analyses import evidence
from clfeval.analyses.bins import cut_into_bands
from clfeval.analyses.cuts import Cuts, format_range, read_edges, score_range
from clfeval.analyses.selection import Selection
from clfeval.analyses.stability.psi import Shares, edges_of, psi_terms, shares_between, shares_of
from clfeval.analyses.tables import (
    MOST_LINES,
    PLACE,
    Record,
    TableResult,
    labelled,
    place_name,
    row_counts,
    stacked,
    with_segments,
    within,
)
from clfeval.core.arrays import Array
from clfeval.core.errors import plural
from clfeval.core.formatting import format_number, format_rate
from clfeval.core.schema import ALL_ROWS, Schema
from clfeval.report.blocks import Finding, Item, Table

_ONE_BAND = "The reference makes only one band, so no shift can show"
_EMPTY = "An empty band counts as half a row"


def stability_table(
    selections: Sequence[Selection],
    references: Sequence[Selection],
    bands: int = 10,
    edges: Cuts | None = None,
    per_band: bool = True,
) -> pl.DataFrame:
    """Each selection, and its segments, against its reference."""
    schema, tables = selections[0].backend.schema, []
    groupings, segment = [ALL_ROWS, *schema.groupings], references[0].segment
    if segment is not None and schema.groupings:
        # All rows, and the segments of other groupings, overlap a reference that is a segment.
        groupings = [schema.segments[segment][0]]
    for chosen, reference in zip(selections, references, strict=True):
        given = read_edges(bands, edges, chosen, len(selections) * (1 + len(schema.segments)))
        banded = cut_into_bands(reference.ranking("stability"), bands, given)
        cuts = edges_of(banded, chosen.model.lower) if given is None else given
        base = shares_of(banded, 1, len(cuts) + 1)
        # With given edges, the reference may have no scores in a band.
        entry = pl.Series([None] * (len(cuts) + 1), dtype=pl.Int64)
        entry = entry.scatter(banded.band, np.arange(len(banded.band)))
        ranges = {
            name: ends.gather(entry) for name, ends in score_range(banded, chosen.model).items()
        }
        for grouping in groupings:
            now = shares_between(chosen.backend.ranking(chosen.view("stability"), grouping), cuts)
            table = _compared(chosen, reference.backend.schema, now, base, ranges, per_band)
            codes = np.arange(grouping.size).repeat(len(table) // grouping.size)
            table = with_segments(table, grouping, codes)
            is_other = pl.col("segment").ne_missing(segment)
            tables.append(table.filter(is_other) if grouping.splits else table)
    return stacked(tables)


def _compared(
    chosen: Selection,
    other: Schema,
    now: Shares,
    base: Shares,
    ranges: Mapping[str, pl.Series],
    per_band: bool,
) -> pl.DataFrame:
    schema, terms = chosen.backend.schema, psi_terms(now, base)
    segments, bands = terms.shape
    empty = (now.weight == 0) != (base.weight == 0)
    gaps = f"Dropped {plural(other.dropped, 'row')} of the reference" if other.dropped else None
    general = ". ".join(filter(None, (_ONE_BAND if bands == 1 else None, gaps)))
    notes = pl.Series([general or None, f"{_EMPTY}. {general}".strip(". ")], dtype=pl.String)
    columns: dict[str, Array | pl.Series]
    if per_band:
        band = np.tile(np.arange(bands), segments)
        columns = {
            "band": band + 1,
            **{name: ends.gather(band) for name, ends in ranges.items()},
            "reference_rows": row_counts(base.weight[0, band], other),
            "rows": row_counts(now.weight.ravel(), schema),
            "reference_share": base.share[0, band],
            "share": now.share.ravel(),
            "term": terms.ravel(),
            "psi": terms.sum(axis=1).repeat(bands),
            "note": notes.gather(empty.ravel().astype(np.uint32)),
        }
    else:
        columns = {
            "reference_rows": row_counts(base.weight.sum(axis=1).repeat(segments), other),
            "rows": row_counts(now.weight.sum(axis=1), schema),
            "psi": terms.sum(axis=1),
            "note": notes.gather(empty.any(axis=1).astype(np.uint32)),
        }
    return labelled(chosen, columns)


class Stability(TableResult):
    """The index of each model, segment and class, without its bands."""

    key = "stability"
    title = heading = "Stability"
    columns: ClassVar[tuple[str, ...]] = ("psi", "rows", "reference_rows")
    explanation = (
        "The population stability index (PSI) sums how far each band's share of the rows has "
        "moved from the reference's. By custom, under 0.1 is steady and over 0.25 a large shift."
    )

    def parts(self, table: pl.DataFrame) -> Iterator[Item]:
        title, indices = self.heading, table.unique(PLACE, maintain_order=True)
        if len(indices) > 2 * MOST_LINES:
            title += f": the worst of {len(indices):,}"
            # All rows come first, since small segments would crowd them out by noise alone.
            order = [pl.col("segment").is_null(), "psi"]
            indices = indices.sort(order, descending=True, maintain_order=True).head(MOST_LINES)
        rows = [[place_name(row), format_number(row["psi"])] for row in indices.to_dicts()]
        yield Table([title, "PSI"], rows)

    def is_clear(self, row: Record, tests: int) -> bool:
        """Without the number of bands there is no test."""
        return False

    def findings(self) -> Iterator[Finding]:
        indices = self.table.group_by(PLACE, maintain_order=True).agg(
            pl.first("psi"), pl.sum("rows", "reference_rows"), bands=pl.len()
        )
        indices = indices.drop_nans("psi").sort("psi", descending=True, maintain_order=True)
        for (model,), of_model in indices.group_by("model", maintain_order=True):
            rows = of_model.to_dicts()
            cases = [
                f"PSI {format_number(row['psi'])}{within(row, ' in ')}"
                for row in rows
                if row["psi"] >= evidence.LARGE_PSI and self.is_clear(row, len(indices))
            ]
            if cases:
                text = (
                    "the scores have moved far from the reference's, with "
                    f"{evidence.first_few(cases)}."
                )
            else:
                text = f"the {'highest ' if len(rows) > 1 else ''}PSI against the reference is "
                text += f"{format_number(rows[0]['psi'])}{within(rows[0], ', in ')}."
            overall = [row for row in rows if row["segment"] is None]
            if len(overall) == 1 and overall[0] is not rows[0]:
                text += f" On all rows it is {format_number(overall[0]['psi'])}."
            yield Finding(
                "warning" if cases else "result", evidence.about(self.context, model, text)
            )


class StabilityByBand(Stability):
    columns = (
        *Stability.columns,
        "band",
        "min_score",
        "max_score",
        "reference_share",
        "share",
        "term",
    )

    def cells(self, row: Record) -> dict[str, str]:
        return {
            "": str(row["band"]),
            "Reference's scores": format_range(row),
            "Reference": format_rate(row["reference_share"]),
            "Now": format_rate(row["share"]),
            "Term": format_number(row["term"]),
        }

    def parts(self, table: pl.DataFrame) -> Iterator[Item]:
        yield from super().parts(table)
        # Many segments' bands would bury the indices.
        if table.n_unique(PLACE) > 2:
            table = table.filter(pl.col("segment").is_null())
        yield from TableResult.parts(self, table)

    def is_clear(self, row: Record, tests: int) -> bool:
        from scipy.special import chdtrc

        # The test needs rows that are independent and count alike.
        if not self.table["rows"].dtype.is_integer() or self.context.schema.clusters:
            return False
        # With no shift, PSI / (1/n + 1/m) is about chi-squared, like a test of homogeneity.
        statistic = row["psi"] / (1 / row["rows"] + 1 / row["reference_rows"])
        return bool(chdtrc(row["bands"] - 1, statistic) < evidence.WARNING_LEVEL / tests)
