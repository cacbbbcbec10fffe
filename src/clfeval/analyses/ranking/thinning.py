"""Long curves cut down to the points that can be seen.

The plot is divided into columns, each narrower than a line. A column keeps its first, last,
highest and lowest points, which draw the same picture (the M4 method of Jugel and others).
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from clfeval.analyses.ranking import points as curves
from clfeval.analyses.ranking.points import Points
from clfeval.core.arrays import Array
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

COLUMNS = 600
UNIT_EDGES = np.linspace(0, 1, COLUMNS + 1)


def visible(x: Array, edges: Array, wavy: Sequence[Array] = ()) -> Array:
    """The indices to keep. `x` rises or falls; `wavy` holds the ys that are not monotonic."""
    if len(x) <= 4:
        return np.arange(len(x))
    if x[0] > x[-1]:
        cuts = len(x) - x[::-1].searchsorted(edges, side="right")
    else:
        cuts = x.searchsorted(edges, side="right")
    cuts = np.unique(np.concatenate([[0, len(x)], cuts]))
    kept = [cuts[:-1], cuts[1:] - 1]
    for y in wavy:
        spans = [(a, y[a:b]) for a, b in pairwise(cuts.tolist()) if b - a > 2]
        kept.append(np.array([a + k for a, v in spans for k in (v.argmin(), v.argmax())], np.intp))
    return np.unique(np.concatenate(kept))


def thinned(points: Points, x: str, edges: Array, wavy: Sequence[str] = ()) -> Points:
    if len(points[x]) <= COLUMNS:
        return points
    kept = visible(points[x], edges, [points[name] for name in wavy])
    return {name: column[kept] for name, column in points.items()}


def thin_trace(
    ranking: Ranking,
    points: Callable[[RankBlock], Points],
    x: str,
    edges: Array,
    wavy: Sequence[str] = (),
) -> Points:
    """Like `points.trace`, but each block is thinned where it is held, before they are joined."""
    parts = ranking.map(lambda b: thinned(curves.occupied(b, points(b)), x, edges, wavy))
    return thinned(curves.join(parts), x, edges, wavy)


def thin_curve(
    ranking: Ranking, kind: str, x: str, edges: Array = UNIT_EDGES, wavy: Sequence[str] = ()
) -> Points:
    """The visible points of `points.curve`."""
    points = thin_trace(ranking, lambda block: curves.block_points(block, kind), x, edges, wavy)
    opening = curves.opening_point(ranking, kind)
    return points if opening is None else curves.join([opening, points])
