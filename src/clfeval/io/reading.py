"""From a request and its data to a Dataset: load, check, profile and encode."""

import numpy as np

from clfeval.core.dataset import Dataset
from clfeval.io.ambiguities import refuse_reordered_index
from clfeval.io.bands import QUANTILES, quantile_edges
from clfeval.io.checking import check_parts
from clfeval.io.encoder import Encoder
from clfeval.io.frame import Frame, MemoryFrame
from clfeval.io.profile import profile_of
from clfeval.io.request import Parts, Request, find_parts
from clfeval.io.segments import cut_quantiles, quantile_columns, read_segments


def read_dataset(request: Request, frame: Frame | None = None) -> Dataset:
    """Rows that are all at hand."""
    parts = load_parts(request, frame)
    check_parts(parts, request)
    if unmatched := getattr(frame, "dropped", 0):
        parts.left_out["unmatched", None, ()] = unmatched
    count = parts.single.get("count")
    for part in quantile_columns(parts.by):
        rows = np.bincount(part.values.codes, None if count is None else count.values)
        part.edges = quantile_edges(part.values.classes, rows, QUANTILES[str(part.banding)])
        cut_quantiles(part)
    groupings = [read_segments(columns) for columns in parts.groupings()]
    segments, name = [keys for _, keys in groupings], None if frame is None else frame.name
    encoder = Encoder(request, parts, profile_of(parts, request), segments, name)
    return encoder.encode(parts, [codes for codes, _ in groupings])


def load_parts(request: Request, frame: Frame | None) -> Parts:
    """Every column and array that the request names, unchecked."""
    parts = find_parts(request, frame)
    if frame is not None:
        parts.load(frame)
    # The columns of a joined or batched table are in line, whatever their index says.
    in_line = set() if isinstance(frame, MemoryFrame) else set(parts.wanted)
    refuse_reordered_index([part.column for part in parts.every() if part not in in_line])
    return parts
