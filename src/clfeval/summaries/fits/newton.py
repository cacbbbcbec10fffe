"""Newton's method for many small convex problems at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array

# A step that moves the log odds by less than this leaves an error of about its square.
_SETTLED = 2e-5
_MOST_STEPS = 100
_FIRST_REACH = 8.0


class Measure(NamedTuple):
    """A loss at some coefficients, for each problem on the first axis.

    `descent` is minus the gradient, and `information` the curvature along a plain shift.
    """

    loss: Array
    information: Array
    descent: Array
    curvature: Array


class Solution(NamedTuple):
    """Coefficients on the last axis, NaN where there are none, and the inverse curvature."""

    coefficients: Array
    inverse: Array

    def reshape(self, shape: tuple[int, ...]) -> "Solution":
        return Solution(*(each.reshape(*shape, *each.shape[1:]) for each in self))


def minimise(measure: Callable[[Array, Array], Measure], start: Array) -> Solution:
    """Solve each row of `start` that has no NaN. `measure(problems, coefficients)` sees only
    the problems that have not settled.

    A step that raises the loss is retried at a quarter of the length, so any start will do.
    """
    count, size = start.shape
    found = Solution(np.full((count, size), np.nan), np.full((count, size, size), np.nan))
    live = np.flatnonzero(~np.isnan(start).any(axis=1))
    trial = best = start[live]
    step, least = np.zeros_like(best), np.full(len(live), np.inf)
    reach = np.full(len(live), _FIRST_REACH)
    for _ in range(_MOST_STEPS):
        if not len(live):
            break
        now = measure(live, trial)
        inverse = _invert(now.curvature)
        full = np.vecdot(inverse, now.descent[:, None, :])
        better = now.loss <= least + 1e-11 * np.abs(now.loss)
        settled = better & (np.vecdot(full, now.descent) <= _SETTLED**2 * now.information)
        moved = np.abs(trial - best).max(axis=1)
        reach = np.where(better, np.maximum(reach, 2 * moved), moved / 4)
        least = np.where(better, now.loss, least)
        best, step = np.where(better[:, None], (trial, full), (best, step))
        if settled.any():
            found.coefficients[live[settled]] = (best + step)[settled]
            found.inverse[live[settled]] = inverse[settled]
            live, best, step, least, reach = (
                each[~settled] for each in (live, best, step, least, reach)
            )
        length = np.maximum(np.abs(step).max(axis=1), 1e-300)
        trial = best + step * (np.minimum(reach, length) / length)[:, None]
    return found


def _invert(curvature: Array) -> Array:
    """The slight ridge lets through features that repeat each other; it moves no solution."""
    ridge = 1e-10 * curvature.diagonal(axis1=1, axis2=2) + 1e-150
    return np.linalg.inv(curvature + ridge[:, None, :] * np.eye(curvature.shape[1]))
