"""The points of each curve that a ranking traces as its threshold is lowered."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from clfeval.base.arrays import Array, Floats, ratio
from clfeval.base.errors import check_choice
from clfeval.metrics.counts import prevalence
from clfeval.metrics.labels import fnr, fpr, precision, queue_rate, recall
from clfeval.summaries.counts import Counts
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.stretch import SingleRows, Stretch

Points: TypeAlias = dict[str, Array]


class Curve(NamedTuple):
    """`columns` of the table at a threshold. `opens`: it has a point where nothing is flagged."""

    columns: Callable[[Counts], dict[str, Floats]]
    opens: bool = True


def _precision_recall(counts: Counts) -> dict[str, Floats]:
    # By convention the curve opens at precision 1, where nothing is flagged.
    share = precision(counts)
    return {"recall": recall(counts), "precision": np.nan_to_num(share, copy=False, nan=1.0)}


def _ks(counts: Counts) -> dict[str, Floats]:
    found, flagged = recall(counts), fpr(counts)
    return {"tpr": found, "fpr": flagged, "gap": np.abs(found - flagged)}


def _lift(counts: Counts) -> dict[str, Floats]:
    return {
        "share_of_rows": queue_rate(counts),
        "lift": ratio(precision(counts), prevalence(counts)),
    }


_CURVES = {
    "roc": Curve(lambda counts: {"fpr": fpr(counts), "tpr": recall(counts)}),
    "precision_recall": Curve(_precision_recall),
    "det": Curve(lambda counts: {"fpr": fpr(counts), "fnr": fnr(counts)}),
    "ks": Curve(_ks),
    "gain": Curve(
        lambda counts: {"share_of_rows": queue_rate(counts), "share_of_positives": recall(counts)}
    ),
    "lift": Curve(_lift, opens=False),
}
CURVES = tuple(_CURVES)


def stretch_points(stretch: Stretch, kind: str) -> Points:
    """A point for each cell of a stretch, empty cells included; see `occupied`."""
    return {"threshold": stretch.scores, **_CURVES[kind].columns(stretch.counts)}


def occupied(stretch: Stretch, points: Points) -> Points:
    """The points of a stretch without segments, less those of scores that carry no weight."""
    if type(stretch.cells) is SingleRows or stretch.weight.all():
        return points
    kept = stretch.weight > 0
    return {name: column[kept] for name, column in points.items()}


def opening_point(ranking: Ranking, kind: str) -> Points | None:
    """The point beyond the best score, where nothing is flagged; None for lift, which lacks it."""
    if not _CURVES[kind].opens:
        return None
    nothing = np.zeros(1)
    counts = Counts(nothing, nothing, nothing + ranking.positives, nothing + ranking.negatives)
    # The narrowest type, so that joining it to the scores does not widen them.
    threshold = np.array([-np.inf if ranking.lower else np.inf], np.float16)
    return {"threshold": threshold, **_CURVES[kind].columns(counts)}


def join(parts: list[Points]) -> Points:
    """Points end to end."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def trace(ranking: Ranking, points: Callable[[Stretch], Points]) -> list[Points]:
    """Any columns at each score that carries weight, a stretch at a time."""
    return ranking.map(lambda stretch: occupied(stretch, points(stretch)))


def curve(ranking: Ranking, kind: str) -> Points:
    """A curve of a ranking without segments, as columns, strictest threshold first.

    roc               threshold, fpr, tpr
    precision_recall  threshold, recall, precision
    det               threshold, fpr, fnr
    ks                threshold, tpr, fpr, gap
    gain              threshold, share_of_rows, share_of_positives
    lift              threshold, share_of_rows, lift

    Tied scores are one point. All but lift open at an infinite threshold. A rate whose class
    is absent is NaN.
    """
    check_choice("kind", kind, CURVES)
    parts = trace(ranking, lambda stretch: stretch_points(stretch, kind))
    opening = opening_point(ranking, kind)
    if opening is None:
        return join(parts)
    if parts[0]["threshold"].dtype.kind != "f":
        opening["threshold"] = opening["threshold"].astype(np.float64)
    return join([opening, *parts])
