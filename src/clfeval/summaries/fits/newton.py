"""Newton's method for many small convex problems at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from clfeval.core.arrays import Array

# A step that moves the log odds by less than this leaves an error of about its square.
_CONVERGED = 2e-5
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
        return Solution(*(array.reshape(*shape, *array.shape[1:]) for array in self))


def minimise(measure: Callable[[Array, Array], Measure], start: Array) -> Solution:
    """Solve the problem in each row of `start` that has no NaN.

    `measure(problems, coefficients)` sees only the problems that have not converged.
    A step that raises the loss is retried at a quarter of the length, so any start will do.
    """
    count, size = start.shape
    solution = Solution(np.full((count, size), np.nan), np.full((count, size, size), np.nan))
    live = np.flatnonzero(~np.isnan(start).any(axis=1))
    trial = best = start[live]
    step, best_loss = np.zeros_like(best), np.full(len(live), np.inf)
    reach = np.full(len(live), _FIRST_REACH)
    for _ in range(_MOST_STEPS):
        if not len(live):
            break
        current = measure(live, trial)
        inverse = _invert(current.curvature)
        newton = np.vecdot(inverse, current.descent[:, None, :])
        better = current.loss <= best_loss + 1e-11 * np.abs(current.loss)
        decrement = np.vecdot(newton, current.descent)
        converged = better & (decrement <= _CONVERGED**2 * current.information)
        moved = np.abs(trial - best).max(axis=1)
        reach = np.where(better, np.maximum(reach, 2 * moved), moved / 4)
        best_loss = np.where(better, current.loss, best_loss)
        best, step = np.where(better[:, None], (trial, newton), (best, step))
        if converged.any():
            solution.coefficients[live[converged]] = (best + step)[converged]
            solution.inverse[live[converged]] = inverse[converged]
            live, best, step, best_loss, reach = (
                state[~converged] for state in (live, best, step, best_loss, reach)
            )
        length = np.maximum(np.abs(step).max(axis=1), 1e-300)
        trial = best + step * (np.minimum(reach, length) / length)[:, None]
    return solution


def _invert(curvature: Array) -> Array:
    """The inverse, with a slight ridge that allows collinear features and moves no solution."""
    ridge = 1e-10 * curvature.diagonal(axis1=1, axis2=2) + 1e-150
    return np.linalg.inv(curvature + ridge[:, None, :] * np.eye(curvature.shape[1]))
