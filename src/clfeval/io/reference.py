"""A second sample of the same models' scores, which needs no truth."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import polars as pl

from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError
from clfeval.core.schema import Schema
from clfeval.io.frame import Frame, Role, find_column, folded
from clfeval.io.origin import Column, Origin
from clfeval.io.reading import read_dataset
from clfeval.io.request import Request
from clfeval.io.score_kinds import StatedKind

_TRUTH = "\0truth"


class _WithTruth:
    """A frame with a constant truth, so that its scores are read just as the schema's were."""

    def __init__(self, frame: Frame, schema: Schema) -> None:
        self.frame, self.schema = frame, schema
        self.name, self.columns = frame.name, [*frame.columns, _TRUTH]

    def load(self, wanted: Sequence[tuple[str, Role]]) -> list[Column]:
        columns = self.frame.load(wanted[1:])
        rows, classes = len(columns[0].values), self.schema.classes
        if self.schema.task == "multilabel":
            return [Column(np.zeros((rows, len(classes)), np.bool_), Origin("truth")), *columns]
        truth = pl.repeat(classes[0], rows, dtype=pl.Enum(classes), eager=True)
        return [Column(truth, Origin("truth")), *columns]


def read_reference(
    frame: Frame, schema: Schema, model: int, columns: list[str], missing: Literal["error", "drop"]
) -> Dataset:
    """One model's scores from these columns, with the same weights and counts if it has them."""
    columns = [find_column(name, frame.columns, frame.name) for name in columns]
    present = {folded(name) for name in frame.columns}
    sizes = {key: name for key, name in schema.size_columns.items() if folded(name) in present}
    taken = schema.models[model]
    kind: StatedKind = "logit" if taken.kind == "logit" else "rank"
    prediction = None
    if taken.confidence:
        kind, prediction = "confidence", taken.columns.prediction
        if prediction is None:
            raise InputError(
                "A confidence says nothing without its predicted label. Evaluate the reference "
                "too, and give that evaluation"
            )
    request = Request(
        truth=_TRUTH,
        score={"reference": columns},
        prediction=prediction,
        classes=taken.columns.classes,
        positive=schema.classes[1] if schema.task == "binary" else None,
        direction="lower" if taken.lower else "higher",
        score_kind=kind,
        grades=taken.grades or None,
        weight=sizes.get("weight"),
        count=sizes.get("count"),
        missing=missing,
    )
    return read_dataset(request, _WithTruth(frame, schema))
