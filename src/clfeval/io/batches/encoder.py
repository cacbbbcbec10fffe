"""One reading for all batches: the classes, score kinds and segments that the whole shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clfeval.core.arrays import index_type
from clfeval.core.blockwise import extremes, gather
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError
from clfeval.core.scores import Scores
from clfeval.io.batches.batch import Batch, coded_parts
from clfeval.io.batches.profile import BatchProfile, ValueCount, ValueCounts, refilled
from clfeval.io.encoder import Encoder
from clfeval.io.labels import Labels, encode
from clfeval.io.left_out import SegmentKey
from clfeval.io.origin import Column, Origin
from clfeval.io.reading import segment_columns
from clfeval.io.request import Part, Parts, Request
from clfeval.io.segments import read_segments


class BatchEncoder:
    """Making one raises the errors that the rows would give if they were read as one table."""

    def __init__(self, request: Request, survey: BatchProfile, name: str | None) -> None:
        layout = survey.checked().layout
        if layout is None:
            raise InputError(
                "Every row has a missing value, an ignored label or no weight, so none is left. "
                "Check the columns"
                if survey.profile.left_out
                else "There are no rows. Give at least one"
            )
        self.layout, self.dtypes = layout, survey.dtypes

        # The usual rules decide from each distinct label once, standing for all its rows.
        parts = self._parts(layout.example)
        for part, seen in zip(parts.label_columns(), survey.labels, strict=True):
            _stand_for(part, *_in_order_met(seen))
        segments: list[SegmentKey] = []
        if parts.by:
            combinations, sightings = _in_order_met(survey.segments)
            for part, values in zip(parts.by, zip(*combinations, strict=True), strict=True):
                _stand_for(part, values, sightings)
            segments = read_segments(segment_columns(parts))[1]
        self.encoder = Encoder(request, parts, survey.profile, segments, name)
        self.classes = [part.values.classes for part in parts.label_columns()]
        self.segment_codes = {key: code for code, key in enumerate(segments)}

    def dataset(self, batch: Batch) -> Dataset:
        """A batch's rows, coded as they would be among all the others."""
        parts, segment = self._parts(batch), None
        for part, classes in zip(parts.label_columns(), self.classes, strict=True):
            part.values = Labels(part.values.recode(classes), classes)
        if parts.by:
            codes, keys = read_segments(segment_columns(parts), plausible=False)
            lookup = [self.segment_codes[key] for key in keys]
            segment = gather(np.array(lookup, index_type(len(self.segment_codes))), codes)
        return self.encoder.encode(parts, segment)

    def _parts(self, batch: Batch) -> Parts:
        parts = refilled(self.layout.parts)
        for part, labels in zip(coded_parts(parts), batch.labels, strict=True):
            part.values = labels
        for name, table, dtype in zip(parts.scores, batch.numbers, self.dtypes, strict=False):
            values = table.astype(dtype, copy=False)
            parts.tables[name] = Scores(values, *extremes(values))
        if "weight" in parts.single:
            parts.single["weight"].values = batch.numbers[-1]
        if batch.counts is not None:
            pooled = Part(None, "number", Column(None, Origin("count")))
            parts.single.setdefault("count", pooled).values = batch.counts
        return parts


def _in_order_met(seen: ValueCounts) -> tuple[list[Any], list[ValueCount]]:
    values = sorted(seen, key=seen.__getitem__)
    return values, [seen[value] for value in values]


def _stand_for(part: Part, values: Sequence[Any], seen: Sequence[ValueCount]) -> None:
    """Fill a part with distinct values, whose errors point at the rows that they came from."""
    sizes = np.array([each.rows for each in seen])
    origin = Origin(part.column.origin.name, lambda at: seen[at].place, sizes)
    part.values = encode(np.fromiter(values, object, len(values)), origin)
    part.column = Column(None, origin)
