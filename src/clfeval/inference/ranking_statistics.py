"""Ranking metrics and their variances, for one view and averaged over classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clfeval.core.arrays import Array, Floats, dot, ratio, ratio_or_zero
from clfeval.core.progress import advance
from clfeval.core.threads import BLOCK, blocks, thread_map
from clfeval.inference.design import SamplingDesign
from clfeval.inference.statistic import Statistic
from clfeval.inference.views import Backend, MemoryBackend, View, class_weights
from clfeval.metrics.averages import class_shares, known_mean
from clfeval.metrics.declaration import Influence, Metric
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import SortedRows


def small_sample_factors(ranking: Ranking) -> tuple[Floats, Floats]:
    """DeLong's n / (n - 1) for each class; 1 for a class that cannot have a variance."""
    positives, negatives = (np.where(size > 1.001, size, np.inf) for size in ranking.sizes)
    return 1 + 1 / (positives - 1), 1 + 1 / (negatives - 1)


def independent_variances(ranking: Ranking, influences: Sequence[Influence]) -> Array:
    """The variance of each metric, on the last axis, in one pass."""

    def tally(block: RankBlock) -> Array:
        squares, sums = (block.cells.pos_squares, block.cells.neg_squares), []
        for influence in influences:
            sums += [
                dot(w * slope, slope) for w, slope in zip(squares, influence(block), strict=True)
            ]
        return np.stack(sums, axis=-1)

    sums = ranking.add_up(ranking.map(tally))
    for_pos, for_neg = small_sample_factors(ranking)
    return np.asarray(sums[..., ::2] * for_pos[..., None] + sums[..., 1::2] * for_neg[..., None])


def scaled_influence(ranking: Ranking, influence: Influence) -> Influence:
    """Influence values whose squares add up to the variance, small-sample factors included."""
    for_pos, for_neg = (np.sqrt(factor) for factor in small_sample_factors(ranking))

    def scaled(block: RankBlock) -> tuple[Array, Array]:
        of_pos, of_neg = influence(block)
        return of_pos * block.pick(for_pos), of_neg * block.pick(for_neg)

    return scaled


def row_influence(rows: SortedRows, ranking: Ranking, influence: Influence) -> Array:
    """Each row's influence value, in the rows' own order."""
    order = rows.order
    assert order is not None
    found, scaled = np.empty(len(order)), scaled_influence(ranking, influence)

    def scatter(block: RankBlock) -> None:
        layout = rows.layout(block.offset.number)
        found[order[layout.span.rows]] = layout.to_rows(*scaled(block))

    ranking.map(scatter)
    return found


def read_view(
    backend: Backend,
    view: View,
    metrics: Sequence[Metric],
    split: bool,
    variances: bool,
    by_row: bool = False,
) -> tuple[list[Statistic], Floats]:
    """Each metric's reading on one view, and the weight of the view's positives."""
    memory = backend if isinstance(backend, MemoryBackend) else None
    clustered = backend.schema.clusters is not None
    by_row = memory is not None and ((variances and by_row) or clustered)
    rows, ranking = (
        memory.sort(view, split, by_row) if memory else (None, backend.ranking(view, split))
    )

    def shaped(values: Floats) -> Array:
        return (
            np.asarray(values, np.float64) if split else np.asarray(values, np.float64)[..., None]
        )

    statistics = [Statistic(shaped(metric(ranking))) for metric in metrics]
    closed = [
        (metric, statistic, metric.influence(ranking, **metric.settings))
        for metric, statistic in zip(metrics, statistics, strict=True)
        if metric.influence is not None
        and (clustered and by_row if metric.interval == "none" else variances)
    ]
    if not closed:
        return statistics, shaped(ranking.positives)
    plain = independent_variances(ranking, [influence for _, _, influence in closed])
    for k, (metric, statistic, influence) in enumerate(closed):
        statistic.variance, known = shaped(plain[..., k]), ranking
        if memory and rows and by_row:
            _by_row(statistic, memory.design(split), rows, ranking, influence, view)
            inflation = np.fmax(ratio(statistic.variance, shaped(plain[..., k])), 1)
            known = ranking.clustered(inflation if split else inflation[0]) if clustered else known
        if metric.interval == "none":
            statistic.value, statistic.variance = shaped(metric(known)), None
        if metric.bias is not None:
            statistic.bias = shaped(metric.bias(known, **metric.settings))
        statistic.size = shaped(np.minimum(*ranking.sizes))
        if metric.probabilities:
            statistic.size = shaped(sum(ranking.sizes))
    return statistics, shaped(ranking.positives)


def _by_row(
    statistic: Statistic,
    design: SamplingDesign,
    rows: SortedRows,
    ranking: Ranking,
    influence: Influence,
    view: View,
) -> None:
    def values(_: int | None = None) -> Array:
        found = row_influence(rows, ranking, influence)
        return found.reshape(len(design.rows), -1).sum(axis=1) if view.pooling == "micro" else found

    statistic.influence, statistic.design, statistic.degrees_of_freedom = (
        values,
        design,
        design.degrees_of_freedom,
    )
    if design.degrees_of_freedom is not None or view.pooling == "micro":
        statistic.variance = design.variance(values())


class AverageInfluence:
    """Gathers the classes' influence values, so that no class's ranking need be kept."""

    def __init__(self, metric: Metric, design: SamplingDesign) -> None:
        self.weighted, self.design = metric.average == "weighted", design
        self.influence, self.members = np.zeros(len(design.rows)), np.zeros(len(design.rows))

    def add(self, class_: int, value: Array, positives: Array, influence: Array) -> None:
        known, spread = ~np.isnan(value) & (positives > 0), self.design.spread
        if not known.all():
            influence = np.where(spread(known), influence, 0)
        if not self.weighted:
            self.influence += influence
            return
        # A row also adds to the weight of its own class.
        own = self.design.rows.is_class(class_) & spread(known)
        self.influence += influence * spread(positives) + own * spread(np.nan_to_num(value))
        self.members += own

    def finish(self, value: Array, shares: Array) -> Array:
        spread = self.design.spread
        return np.asarray(ratio(self.influence - self.members * spread(value), spread(shares)))


def read_classes(
    backend: Backend,
    model: int,
    metrics: Sequence[Metric],
    split: bool,
    variances: bool,
    by_row: bool,
) -> list[Statistic]:
    """Metrics for each class against the rest, or their macro or weighted means.

    All must be of the same kind of view: of probabilities or not, and balanced or not.
    """
    balanced = "balanced" in metrics[0].traits
    view = View(model, None, "balanced" if balanced else None, metrics[0].probabilities)
    plain = [replace(metric, average=None) for metric in metrics]
    bases = {metric.key: metric for metric in plain}
    base_of = [list(bases).index(metric.key) for metric in plain]
    design = backend.design(split) if isinstance(backend, MemoryBackend) else None
    means = {
        k: AverageInfluence(metric, design)
        for k, metric in enumerate(metrics)
        if design and variances and metric.influence and (metric.average or balanced)
    }

    def read(class_: int) -> tuple[list[Statistic], Floats]:
        own = view._replace(class_=class_)
        return read_view(
            backend, own, list(bases.values()), split, variances, by_row or bool(means)
        )

    def read_and_spread(class_: int) -> tuple[list[Statistic], Floats, dict[int, Array]]:
        statistics, positives = read(class_)
        needed = {base_of[k] for k in means}
        rows = {
            b: r.influence(None) for b, r in enumerate(statistics) if r.influence and b in needed
        }
        return [replace(each, influence=None) for each in statistics], positives, rows

    classes = range(len(backend.schema.classes))
    found, support = [], []
    # Short columns are spread over threads whole; long ones use the threads within.
    wave = 16 if design and BLOCK // 8 < len(design.rows) <= 4 * BLOCK else 1
    for at in blocks(len(classes), wave):
        for class_, (statistics, positives, rows) in zip(
            classes[at], thread_map(read_and_spread, classes[at]), strict=True
        ):
            found.append(statistics)
            support.append(positives)
            for k, mean in means.items():
                mean.add(class_, statistics[base_of[k]].value, positives, rows[base_of[k]])
        if variances:
            advance("Classes", at.stop, len(classes))

    results = []
    for k, (metric, base) in enumerate(zip(metrics, base_of, strict=True)):
        each = _side_by_side([statistics[base] for statistics in found])
        if metric.average or balanced:
            weighted = metric.average == "weighted"
            shares = class_shares(each.value, np.stack(support, axis=-1), weighted)
            each = _mean_of(each, shares, means.get(k), balanced, split)
        elif by_row:
            each.influence = lambda c, b=base: read(c or 0)[0][b].influence(None)  # type: ignore[misc]
        results.append(each)
    return results


def _side_by_side(statistics: Sequence[Statistic]) -> Statistic:
    first = statistics[0]

    def stack(field: str) -> Array:
        shape = first.value.shape
        return np.stack([np.broadcast_to(getattr(r, field), shape) for r in statistics], axis=-1)

    variance = None if first.variance is None else stack("variance")
    return replace(
        first, value=stack("value"), variance=variance, size=stack("size"), bias=stack("bias")
    )


def _mean_of(
    each: Statistic, shares: Floats, mean: AverageInfluence | None, balanced: bool, split: bool
) -> Statistic:
    statistic = Statistic(known_mean(each.value, shares))
    if each.variance is None:
        return statistic
    known = shares > 0
    statistic.size = (known * each.size).sum(axis=-1)
    statistic.bias = known_mean(np.where(known, each.bias, np.nan), shares)
    if mean is None:
        return statistic
    design = mean.design
    influence = mean.finish(statistic.value, shares.sum(axis=-1))
    if balanced:
        # Each class's weights were scaled to add up to 1, so only differences within it count.
        rows, mass = design.rows, class_weights(design.rows, split)
        centre = ratio_or_zero(class_weights(rows, split, design.weighted(influence)), mass)
        influence = (influence - centre) / mass
    statistic.variance, statistic.influence = design.variance(influence), lambda _: influence
    statistic.design, statistic.degrees_of_freedom = design, design.degrees_of_freedom
    return statistic
