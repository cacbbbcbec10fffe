"""How a chosen threshold does on rows that did not choose it, and how much it would vary."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clfeval.analyses.thresholds.search import Best, Goal, find_best
from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.schema import ALL_ROWS
from clfeval.inference.bootstrap import Resampler
from clfeval.inference.views import View, sort_view
from clfeval.summaries.counts import Counts


class Spread(NamedTuple):
    """Two thresholds, NaN if there are none, and the share of tries in which none would do."""

    low: Any = math.nan
    high: Any = math.nan
    failed: float = 0.0


class CrossFit(NamedTuple):
    """The held-out tables summed, the folds in which no threshold would do, and a spread."""

    counts: Counts | None = None
    failed: int = 0
    spread: Spread = Spread()


def cross_fit(rows: Dataset, fold: Array, view: View, goal: Goal, spread: bool) -> CrossFit:
    """Judge each fold at the threshold that the others choose, by reweighting one sort.

    The `spread` is the range of the thresholds that the folds choose, each alone. Being
    independent, k of them lie all on one side of their median in 2 of 2^k samples.
    """
    assert rows.weight is not None
    ordered = sort_view(replace(rows, weight=None, squares=None), view, ALL_ROWS, keep_order=True)
    cells, failed, alone, lower = np.zeros(4), 0, [], rows.schema.models[view.model].lower
    for number in np.flatnonzero(np.bincount(fold)):
        in_fold = rows.weight * (fold == number)
        best = find_best(ordered.reweighted(rows.weight - in_fold), goal)
        held_out = ordered.reweighted(in_fold)
        cells += list(held_out.counts_at(np.array(best.thresholds(lower)))[0])
        failed += int(np.isnan(best.merit))
        if spread:
            alone.append(find_best(held_out, goal))
    ends = _spread(Best(*map(np.stack, zip(*alone, strict=True))), lower, 0) if alone else Spread()
    return CrossFit(Counts(*cells), failed, ends)


def bootstrap_spread(
    resampler: Resampler, view: View, goal: Goal, resamples: int, confidence: float
) -> Spread:
    """The percentile interval of the thresholds that resamples choose."""
    chosen = resampler.replicates(resamples, lambda backend: find_best(backend.ranking(view), goal))
    return _spread(
        Best(*chosen), resampler.rows.schema.models[view.model].lower, (1 - confidence) / 2
    )


def _spread(chosen: Best, lower: bool, tail: float) -> Spread:
    known = ~np.isnan(chosen.merit)
    failed = 1 - float(known.mean())
    if failed > 0.5:
        return Spread(failed=failed)
    ordered = sorted(Best(*(column[known] for column in chosen)).thresholds(lower))
    left_out = int(tail * (len(ordered) - 1))
    return Spread(ordered[left_out], ordered[-1 - left_out], failed)
