"""One reading for all batches: the classes, score kinds and segments that the whole shows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clfeval.base.arrays import index_type
from clfeval.base.blockwise import extremes, gather
from clfeval.base.errors import InputError
from clfeval.engines.batch import Batch, coded_parts, label_parts
from clfeval.engines.survey import Seen, Sightings, Survey, refilled
from clfeval.inputs.checking import loss_notes
from clfeval.inputs.dataset import Dataset
from clfeval.inputs.labels import Labels, encode
from clfeval.inputs.numbers import Scores
from clfeval.inputs.origin import Column, Origin
from clfeval.inputs.reading import code_parts
from clfeval.inputs.request import Part, Parts, Request
from clfeval.inputs.segments import read_segments
from clfeval.inputs.tasks import code_task


class Plan:
    """Making one raises the errors that the rows would give if they were read as one table."""

    def __init__(self, request: Request, survey: Survey, name: str | None) -> None:
        layout = survey.checked().layout
        if layout is None:
            lost = survey.dropped or survey.weightless
            raise InputError(
                "Every row has a missing value or no weight, so none is left. Check the columns"
                if lost
                else "There are no rows. Give at least one"
            )
        self.request, self.layout = request, layout
        self.kinds, self.dtypes = survey.kinds, survey.dtypes
        # The usual rules decide from each distinct label once, standing for all its rows.
        parts = self._parts(layout.example)
        for part, seen in zip(label_parts(parts), survey.labels, strict=True):
            values, sightings = _in_order_met(seen)
            part.values, origin = _tallied(part, values, sightings)
            part.column = Column(None, origin)
        code_task(parts, request, layout.order)
        self.classes = [part.values.classes for part in label_parts(parts)]
        self.sizes = np.array([survey.size])
        self.segments: list[str] = []
        if parts.by:
            combinations, sightings = _in_order_met(survey.segments)
            columns = zip(parts.by, zip(*combinations, strict=True), strict=True)
            self.segments = read_segments([_tallied(*each, sightings) for each in columns])[1]
        parts.dropped, parts.weightless = survey.dropped, survey.weightless
        self.study = replace(
            self._code(layout.example).study,
            name=name,
            rows=survey.rows,
            segments=self.segments,
            dropped=survey.dropped,
            notes=loss_notes(parts),
        )

    def dataset(self, batch: Batch) -> Dataset:
        """A batch's rows, coded as they would be among all the others."""
        rows = self._code(batch)
        segment = rows.segment
        if segment is not None:
            position = {name: code for code, name in enumerate(self.segments)}
            lookup = [position[name] for name in rows.study.segments]
            segment = gather(np.array(lookup, index_type(len(position))), segment)
        study = replace(self.study, clusters=rows.study.clusters)
        return replace(rows, study=study, segment=segment)

    def _code(self, batch: Batch) -> Dataset:
        parts = self._parts(batch)
        for part, classes in zip(label_parts(parts), self.classes, strict=True):
            part.values = Labels(part.values.recode(classes), classes)
            part.column = Column(None, part.column.origin._replace(sizes=self.sizes))
        layout = self.layout
        return code_parts(parts, self.request, layout.order, layout.grades, kinds=self.kinds)

    def _parts(self, batch: Batch) -> Parts:
        parts = refilled(self.layout.parts)
        for part, labels in zip(coded_parts(parts), batch.labels, strict=True):
            part.values = labels
        for own, table, dtype in zip(
            parts.scores.values(), batch.numbers, self.dtypes, strict=False
        ):
            values = table.astype(dtype, copy=False)
            scores = Scores(values, *extremes(values))
            for part in own:
                part.values = scores
        if "weight" in parts.single:
            parts.single["weight"].values = batch.numbers[-1]
        if batch.counts is not None:
            pooled = Part(None, "number", Column(None, Origin("count")))
            parts.single.setdefault("count", pooled).values = batch.counts
        return parts


def _in_order_met(seen: Sightings) -> tuple[list[Any], list[Seen]]:
    values = sorted(seen, key=seen.__getitem__)
    return values, [seen[value] for value in values]


def _tallied(part: Part, values: Sequence[Any], seen: Sequence[Seen]) -> tuple[Labels, Origin]:
    sizes = np.array([each.rows for each in seen])
    origin = Origin(part.column.origin.name, lambda at: seen[at].place, sizes)
    return encode(np.fromiter(values, object, len(values)), origin), origin
