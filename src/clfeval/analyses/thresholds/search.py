"""Label metrics at every threshold, and the search for the best one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from clfeval.analyses.ranking.points import Points, join, trace
from clfeval.core.arrays import Array, Floats, ratio
from clfeval.core.scores import ScoreKind, to_probabilities
from clfeval.metrics.averages import class_average
from clfeval.metrics.declaration import Metric, metric
from clfeval.summaries.counts import Counts, without_residue
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

# Values this close, relative to their size, differ only by rounding.
_ROUNDING = 1e-11


@metric(better="lower", title="Cost per row", interval="wald", undefined="there are no rows")
def cost(counts: Counts, *, tp: float = 0, fp: float = 0, fn: float = 0, tn: float = 0) -> Floats:
    """The mean cost of a row, given the cost of each outcome."""
    paid = (cell * price for cell, price in zip(counts, (tp, fp, fn, tn), strict=True) if price)
    return ratio(sum(paid), counts.total)


def value_of(metric: Metric, counts: Counts) -> Array:
    """A label metric, or its average over the two classes, for each table."""
    return np.asarray(
        class_average(counts, metric) if metric.average else metric(counts), np.float64
    )


def _settled(block: RankBlock) -> Counts:
    """The block's tables, less the trace that rounding leaves in cells that are empty."""
    counts = block.counts
    if block.cells.whole:
        return counts
    fn, tn = (
        without_residue(cell, whole)
        for cell, whole in ((counts.fn, block.positives), (counts.tn, block.negatives))
    )
    return Counts(counts.tp, counts.fp, fn, tn)


def threshold_points(
    ranking: Ranking, metrics: Sequence[Metric], kind: ScoreKind, at: Array | None = None
) -> Points:
    """The metrics at each distinct score, strictest first, or `at` the given thresholds."""

    def points(thresholds: Array, counts: Counts) -> Points:
        columns = {"threshold": thresholds}
        for wanted in metrics:
            if "risk" in wanted.parameters:
                risk = to_probabilities(thresholds, kind).astype(np.float64, copy=False)
                wanted = wanted.given(risk=np.where((risk >= 0) & (risk <= 1), risk, np.nan))
            columns[wanted.name] = value_of(wanted, counts)
        return columns

    if at is not None:
        return points(at, ranking.counts_at(at))
    return join(trace(ranking, lambda block: points(block.scores, _settled(block))))


class Limit(NamedTuple):
    """A metric must be at least `bound` (`sign` 1), or at most (`sign` -1)."""

    metric: Metric
    sign: int
    bound: float

    def holds(self, counts: Counts) -> Array:
        value, slack = value_of(self.metric, counts), _ROUNDING * abs(self.bound)
        return value >= self.bound - slack if self.sign > 0 else value <= self.bound + slack


@dataclass(frozen=True)
class Goal:
    """A metric to maximise (`sign` 1) or minimise (`sign` -1), within limits."""

    metric: Metric
    sign: int
    limits: tuple[Limit, ...] = ()

    def merit(self, counts: Counts) -> Array:
        """Higher is better; NaN where the metric is undefined or a limit is broken."""
        merit = value_of(self.metric, counts) * self.sign
        for limit in self.limits:
            merit = np.where(limit.holds(counts), merit, np.nan)
        return merit

    @property
    def scale(self) -> float:
        """The size of the terms that the metric is made of, which may cancel to about zero."""
        if self.metric.declaration == cost.declaration:
            return float(max(map(abs, self.metric.settings.values()), default=0))
        return float(math.isfinite(sum(self.metric.bounds)))


class Best(NamedTuple):
    """The chosen point of a ranking, or of each of its resamples.

    `merit` is NaN if no threshold will do. Where `nothing` is flagged, `score` is the top one.
    """

    merit: Array
    score: Array
    nothing: Array
    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @property
    def counts(self) -> Counts:
        return Counts(self.tp, self.fp, self.fn, self.tn)

    def thresholds(self, lower: bool) -> list[Any]:
        """As plain numbers, each of which flags just the rows that were chosen."""
        pairs = zip(self.score.ravel(), self.nothing.ravel(), strict=True)
        return [plain_number(_beyond(s, lower) if nothing else s) for s, nothing in pairs]


def _beyond(score: Any, lower: bool) -> Any:
    if score.dtype.kind != "f":
        return int(score) + (-1 if lower else 1)
    return np.nextafter(score, score.dtype.type(-np.inf if lower else np.inf))


def plain_number(score: Any) -> Any:
    """A score as a Python number: float32's 0.7 is 0.7, which rounds back to it."""
    if not isinstance(score, np.floating):
        return int(score)
    short = float(str(score))
    return short if score.dtype.type(short) == score else float(score)


def _best_of(points: Best, scale: float) -> Best:
    """Along the last axis, strictest first. Of equals: fewest false positives, then most true."""

    def at(values: Array, where: Array) -> Array:
        return np.take_along_axis(np.broadcast_to(values, points.merit.shape), where, -1)

    top = np.fmax.reduce(points.merit, axis=-1, keepdims=True)
    tied = points.merit >= top - _ROUNDING * (np.abs(np.nan_to_num(top)) + scale / 1000)
    first = tied.argmax(axis=-1, keepdims=True)
    tied &= points.fp <= at(points.fp, first) * (1 + _ROUNDING / 10)
    last = tied.shape[-1] - 1 - tied[..., ::-1].argmax(axis=-1, keepdims=True)
    return Best(*(at(column, np.where(np.isnan(top), 0, last)) for column in points))


def find_best(ranking: Ranking, goal: Goal) -> Best:
    """Of every score that carries weight, and of flagging nothing. If none will do, the latter."""

    def tally(block: RankBlock) -> tuple[Any, Best] | None:
        if not block.scores.size:
            return None
        counts = _settled(block)
        merit = goal.merit(counts)
        if not block.is_full:
            merit = np.where(block.weight > 0, merit, np.nan)
        points = Best(merit, block.scores, np.array(False), *counts)
        return block.scores[:1].copy(), _best_of(points, goal.scale)

    tops, parts = zip(*filter(None, ranking.map(tally)), strict=True)
    fn, tn = (np.asarray(column)[..., None] for column in (ranking.positives, ranking.negatives))
    none = Counts(np.zeros_like(fn), np.zeros_like(fn), fn, tn)
    top = np.broadcast_to(tops[0], fn.shape)
    opening = Best(goal.merit(none), top, np.ones(fn.shape, np.bool_), *none)
    joined = Best(
        *(np.concatenate(column, axis=-1) for column in zip(opening, *parts, strict=True))
    )
    return Best(*(column[..., 0] for column in _best_of(joined, goal.scale)))


def impossibility_reason(ranking: Ranking, goal: Goal) -> str:
    """Which limit cannot be met, and how near any threshold comes."""

    def spelled(limits: Sequence[Limit]) -> str:
        ends = {1: "at least", -1: "at most"}
        return " and ".join(f"{m.name} {ends[sign]} {bound:g}" for m, sign, bound in limits)

    for number, limit in enumerate(goal.limits):
        if not np.isnan(find_best(ranking, Goal(*limit[:2], goal.limits[: number + 1])).merit):
            continue
        others = goal.limits[:number]
        nearest = float(find_best(ranking, Goal(*limit[:2], others)).merit) * limit.sign
        if math.isnan(nearest):
            goal = replace(goal, metric=limit.metric, limits=others)
            break
        # Rounded toward what is reachable, so that the figure can be used as it stands.
        step = 10.0 ** (math.floor(math.log10(abs(nearest) or 1)) - 3)
        reachable = math.floor(nearest * limit.sign / step + 1e-9) * step * limit.sign
        return (
            f"no threshold has {spelled([*others, limit])}. The "
            f"{'highest' if limit.sign > 0 else 'lowest'} {limit.metric.name} within reach"
            f"{f' with {spelled(others)}' if others else ''} is {reachable + 0.0:g}"
        )
    within = f" with {spelled(goal.limits)}" if goal.limits else ""
    return f"{goal.metric.name} is undefined at every threshold{within}: {goal.metric.undefined}"
