"""A label metric's derivatives by the four cells of its table.

The complex step gives them exactly: a formula of plain arithmetic carries a tiny imaginary part
of its input through to its output. A user's formula may call `abs` or `round`, which would lose
that part, so it is differentiated by central differences.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from clfeval.core.arrays import Array, Floats, ratio_or_zero
from clfeval.core.threads import BLOCK, blocks
from clfeval.metrics.declaration import Metric
from clfeval.summaries.counts import ClassCounts, Counts

_STEP = 1e-30
# Central differences move a cell by this share of itself.
_DIFFERENCE = 1e-4


class Nudged(ClassCounts):
    """Counts with a tiny imaginary part in one cell of every class.

    A formula's imaginary part is then its derivative by that cell. Pooling keeps each class's
    own, so one evaluation gives the derivatives of all the classes.
    """

    __slots__ = ()

    def pooled(self, term: Callable[[Counts], Floats]) -> Floats:
        terms = term(self.apart())
        return terms.real.sum(axis=-1, keepdims=True) + 1j * terms.imag


def gradient(
    formula: Callable[[Any], Floats], counts: Counts, kind: type[Counts] = Counts
) -> Array:
    """Derivatives by tp, fp, fn and tn on a new first axis; 0 for an empty cell."""
    step = _STEP * counts.total
    nudges = 1j * np.eye(4).reshape(4, 4, *[1] * step.ndim)
    found = []
    with np.errstate(all="ignore"):
        # All four at once, unless that would take much memory.
        for at in blocks(4, 4 if step.size < BLOCK // 16 else 1):
            cells = [c + own[at] * (step * (c > 0)) for own, c in zip(nudges, counts, strict=True)]
            found.append(ratio_or_zero(np.imag(formula(kind(*cells))), step))
    slopes = np.concatenate(found)
    return np.where(np.isfinite(slopes), slopes, 0)


def differentiable(metric: Metric) -> Metric:
    """The same metric, with a formula that `gradient` can take."""
    if metric.is_built_in:
        return metric

    def formula(counts: Counts) -> Floats:
        if not np.iscomplexobj(counts.tp):
            return metric(counts)
        cells = np.stack(np.broadcast_arrays(*counts))
        if not isinstance(counts, ClassCounts):
            return metric(Counts(*cells.real)) + 1j * _change(
                metric, Counts, cells.real, cells.imag
            )
        # One value for the whole task: each class is moved alone.
        changes = [
            _change(metric, ClassCounts, cells.real, cells.imag * (classes == class_))
            for classes in [np.arange(cells.shape[-1])]
            for class_ in classes
        ]
        return metric(ClassCounts(*cells.real))[..., None] + 1j * np.stack(changes, axis=-1)

    return replace(metric, formula=formula, settings={})


def _change(metric: Metric, kind: type[Counts], cells: Array, nudge: Array) -> Floats:
    """How far the metric moves when the cells move by a tiny `nudge`."""
    size = ratio_or_zero(nudge, cells).max(axis=0)
    if kind is ClassCounts:
        size = size.max(axis=-1, keepdims=True)
    move = ratio_or_zero(nudge, size) * _DIFFERENCE
    rise = metric(kind(*(cells + move))) - metric(kind(*(cells - move)))
    return rise / (2 * _DIFFERENCE) * (size[..., 0] if kind is ClassCounts else size)
