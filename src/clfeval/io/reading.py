"""From a request and its data to a Dataset: load, check, profile and encode."""

from clfeval.core.dataset import Dataset
from clfeval.io.ambiguities import refuse_reordered_index
from clfeval.io.checking import check_parts
from clfeval.io.encoder import Encoder
from clfeval.io.frame import Frame, MemoryFrame
from clfeval.io.profile import profile_of
from clfeval.io.request import Parts, Request, find_parts
from clfeval.io.segments import SegmentColumn, read_segments


def read_dataset(request: Request, frame: Frame | None = None) -> Dataset:
    """Rows that are all at hand."""
    parts = load_parts(request, frame)
    check_parts(parts, request)
    if unmatched := getattr(frame, "dropped", 0):
        parts.left_out["unmatched", ()] = unmatched
    segment, segments = read_segments(segment_columns(parts)) if parts.by else (None, [])
    name = None if frame is None else frame.name
    encoder = Encoder(request, parts, profile_of(parts, request), segments, name)
    return encoder.encode(parts, segment)


def load_parts(request: Request, frame: Frame | None) -> Parts:
    """Every column and array that the request names, unchecked."""
    parts = find_parts(request, frame)
    if frame is not None:
        parts.load(frame)
    # The columns of a joined or batched table are in line, whatever their index says.
    in_line = set() if isinstance(frame, MemoryFrame) else set(parts.wanted)
    refuse_reordered_index([part.column for part in parts.every() if part not in in_line])
    return parts


def segment_columns(parts: Parts) -> list[SegmentColumn]:
    return [SegmentColumn(part.values, part.column.origin, part.order) for part in parts.by]
