"""The stability of scores against a reference. This is a method of `Evaluation`."""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import polars as pl

from clfeval.analyses.bins import cut_into_bands
from clfeval.analyses.selection import Selection, model_number, position
from clfeval.analyses.stability import Shares, edges_of, psi_terms, shares_between, shares_of
from clfeval.core.errors import InputError, listing, option, plural, suggestion
from clfeval.core.schema import Schema
from clfeval.evaluation.banded import score_range
from clfeval.evaluation.cuts import check_table_size, read_bands, sizes, stacked, with_segments
from clfeval.evaluation.tables import labelled
from clfeval.inference.views import Backend, MemoryBackend
from clfeval.io.frame import Frame, MemoryFrame
from clfeval.io.reference import read_reference
from clfeval.io.request import open_frame

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

_WHAT = "stability"
_ONE_BAND = "The reference makes only one band, so no shift can show"
_EMPTY = "An empty band counts as half a row"


def stability_table(
    selections: Sequence[Selection],
    references: Sequence[Selection],
    bands: int = 10,
    edges: Any = None,
    per_band: bool = True,
) -> pl.DataFrame:
    """`ev.stability()` in Polars: each selection, and its segments, against its reference."""
    schema, tables = selections[0].backend.schema, []
    given = read_bands(bands, edges, schema.grades)
    check_table_size(
        len(selections) * (1 + len(schema.segments)), bands if given is None else len(given) + 1
    )
    for chosen, reference in zip(selections, references, strict=True):
        found = cut_into_bands(reference.ranking(_WHAT), bands, given)
        cuts = edges_of(found, schema.lower) if given is None else given
        base = shares_of(found, 1, len(cuts) + 1)
        # With given edges, the reference may have no scores in a band.
        entry = pl.Series([None] * (len(cuts) + 1), dtype=pl.Int64)
        entry = entry.scatter(found.band, np.arange(len(found.band)))
        ranges = {name: each.gather(entry) for name, each in score_range(found, schema).items()}
        # All rows include a reference that is one of their segments.
        inside = reference.segment is not None and bool(schema.segments)
        for split in (False, True)[inside : 1 + bool(schema.segments)]:
            now = shares_between(chosen.backend.ranking(chosen.view(_WHAT), split), cuts)
            table = _compared(chosen, reference.backend.schema, now, base, ranges, per_band)
            if split:
                codes = np.arange(len(now.weight)).repeat(len(table) // len(now.weight))
                table = with_segments(table, schema, codes)
            tables.append(table.filter(pl.col("segment") != reference.segment) if inside else table)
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
    general = ". ".join(filter(None, (_ONE_BAND * (bands == 1), gaps)))
    notes = pl.Series([general or None, f"{_EMPTY}. {general}".strip(". ")], dtype=pl.String)
    columns: dict[str, Any]
    if per_band:
        band = np.tile(np.arange(bands), segments)
        columns = {
            "band": band + 1,
            **{name: each.gather(band) for name, each in ranges.items()},
            "reference_rows": sizes(base.weight[0, band], other),
            "rows": sizes(now.weight.ravel(), schema),
            "reference_share": base.share[0, band],
            "share": now.share.ravel(),
            "term": terms.ravel(),
            "psi": terms.sum(axis=1).repeat(bands),
            "note": notes.gather(empty.ravel().astype(np.uint32)),
        }
    else:
        columns = {
            "reference_rows": sizes(base.weight.sum(axis=1).repeat(segments), other),
            "rows": sizes(now.weight.sum(axis=1), schema),
            "psi": terms.sum(axis=1),
            "note": notes.gather(empty.any(axis=1).astype(np.uint32)),
        }
    return labelled(chosen, columns)


def _counterpart(chosen: Selection, backend: Backend) -> Selection:
    """The same model and class in another evaluation."""
    schema, other = chosen.backend.schema, backend.schema
    alone = len(other.models) == 1 == len(schema.models)
    number = 0 if alone else model_number(other, chosen.model.name)
    ways = [
        (each.lower, each.grades, each.task, model.kind == "logit")
        for each, model in ((schema, chosen.model), (other, other.models[number]))
    ]
    if ways[0] != ways[1]:
        raise InputError(
            "The reference's scores were taken in another way. Evaluate both with the same "
            "task, direction, grades and kind of score"
        )
    if schema.task == "binary" and schema.classes[1] == other.classes[0]:
        raise InputError(
            f"The reference's positive class is {other.classes[1]!r}, not {schema.classes[1]!r}. "
            f"Evaluate both with the same {option('positive')}"
        )
    return _same_class(chosen, backend, number)


def _same_class(chosen: Selection, backend: Backend, model: int) -> Selection:
    """By name, since a reference's classes may be in another order."""
    name = chosen.labels["class"]
    class_ = None if name is None else position(name, backend.schema.classes, "class")
    return Selection(backend, model, class_, None)


def _read(
    reference: Any, selections: Sequence[Selection], missing: Literal["error", "drop"]
) -> list[Selection]:
    """Each selection's counterpart in a path, a dataframe, a dict of columns or an array."""
    schema = selections[0].backend.schema
    models = {chosen.number: chosen.model.name for chosen in selections}
    frame: Frame
    if isinstance(reference, str | os.PathLike | Mapping) or hasattr(reference, "columns"):
        frame = open_frame(reference)
    elif len(models) == 1:
        frame = MemoryFrame(dict.fromkeys(models.values(), reference))
    else:
        raise InputError(
            f"It is one array, but the models are {listing(models.values())}. Choose one with "
            "model=, or give a dict or dataframe with the scores of each"
        )
    sources = {}
    for number, name in models.items():
        columns = list(schema.models[number].columns.scores) or [name]
        if name in frame.columns and not set(columns) <= set(frame.columns):
            columns = [name]
        sources[number] = MemoryBackend(read_reference(frame, schema, number, columns, missing))
    return [_same_class(chosen, sources[chosen.number], 0) for chosen in selections]


def stability(
    self: "Evaluation",
    reference: Any = None,
    *,
    reference_segment: Any = None,
    bands: int = 10,
    edges: Any = None,
    per_band: bool = True,
    missing: Literal["error", "drop"] = "error",
    model: str | None = None,
    segment: Any = None,
    class_: Any = None,
) -> Any:
    """The population stability index of all rows and of each segment, on a reference's bands.

    reference: an array of scores; a dataframe or path with the same score columns; another
        `Evaluation`; or the name of a segment.
    reference_segment: a segment, said without doubt.
    bands, edges: how the reference is cut, as in `gains`.
    per_band: a row for each band with its `term` of the `psi`; otherwise just the totals.
    missing: for gaps in the reference.
    """
    if (reference is None) == (reference_segment is None):
        raise InputError(f"Give one of {option('reference')} and {option('reference_segment')}")
    named = isinstance(reference, str) and reference in self.schema.segments
    several = isinstance(reference, tuple) and len(reference) == len(self.schema.by) > 1
    if named or several or isinstance(reference, int | float | date | np.number):
        reference_segment = reference
    selections = self.select_each(model, segment, class_)
    selections[0].view(_WHAT)
    if reference_segment is not None:
        references = self.select_each(model, reference_segment, class_)
    elif isinstance(reference, type(self)):
        references = [_counterpart(chosen, reference.backend) for chosen in selections]
    else:
        try:
            references = _read(reference, selections, missing)
        except InputError as error:
            unknown = isinstance(reference, str) and not Path(reference).exists()
            hint = (
                f". Nor is it a segment. {suggestion(reference, self.segments)}"
                if unknown and self.segments
                else ""
            )
            raise InputError(f"Cannot use the reference. {error}{hint}") from error
    return self.output(stability_table(selections, references, bands, edges, per_band))
