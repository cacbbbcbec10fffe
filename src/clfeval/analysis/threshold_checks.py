"""How a chosen threshold does on rows that did not choose it, and how much it would vary."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from clfeval.analysis.thresholds import Best, Goal, find_best
from clfeval.base.arrays import Array
from clfeval.inference.bootstrap import Resampler
from clfeval.inference.source import View, sort_view
from clfeval.inputs.dataset import Dataset
from clfeval.summaries.counts import Counts


class Folds:
    """One sort of rows that were dealt into folds, reweighted for each."""

    def __init__(self, rows: Dataset, fold: Array, view: View) -> None:
        assert rows.weight is not None
        self.weight, self.fold, self.lower = rows.weight, fold, rows.study.lower
        self.numbers = np.flatnonzero(np.bincount(fold))
        self.sorted = sort_view(replace(rows, weight=None, squares=None), view, False, True)

    def cross_fit(self, goal: Goal) -> tuple[Counts, int]:
        """Each fold judged at the threshold that the others choose, summed; and failed choices."""
        cells, failed = np.zeros(4), 0
        for number in self.numbers:
            held_out = self.weight * (self.fold == number)
            best = find_best(self.sorted.reweighted(self.weight - held_out), goal)
            threshold = np.array(best.thresholds(self.lower))
            cells += list(self.sorted.reweighted(held_out).counts_at(threshold)[0])
            failed += int(np.isnan(best.merit))
        return Counts(*cells), failed

    def spread(self, goal: Goal) -> "Spread":
        """The range of the thresholds that the folds choose, each alone.

        Being independent, k of them lie all on one side of their median in 2 of 2^k samples.
        """
        alone = (self.sorted.reweighted(self.weight * (self.fold == k)) for k in self.numbers)
        chosen = [find_best(ranking, goal) for ranking in alone]
        return _spread(Best(*map(np.stack, zip(*chosen, strict=True))), self.lower, 0.0)


class Spread(NamedTuple):
    """Two thresholds, NaN if there are none, and the share of tries in which none would do."""

    low: Any = math.nan
    high: Any = math.nan
    failed: float = 0.0


def bootstrap_spread(
    resampler: Resampler, view: View, goal: Goal, resamples: int, confidence: float
) -> Spread:
    """The percentile interval of the thresholds that resamples choose."""
    chosen = resampler.replicates(resamples, lambda source: find_best(source.ranking(view), goal))
    return _spread(Best(*chosen), resampler.rows.study.lower, (1 - confidence) / 2)


def _spread(chosen: Best, lower: bool, tail: float) -> Spread:
    known = ~np.isnan(chosen.merit)
    failed = 1 - float(known.mean())
    if failed > 0.5:
        return Spread(failed=failed)
    ordered = sorted(Best(*(each[known] for each in chosen)).thresholds(lower))
    left_out = int(tail * (len(ordered) - 1))
    return Spread(ordered[left_out], ordered[-1 - left_out], failed)
