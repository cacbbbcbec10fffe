"""Metrics of the order that scores put the rows in."""

import numpy as np

from clfeval.core.arrays import ROUNDING, Array, Floats, dot, ratio, ratio_or_zero
from clfeval.metrics.declaration import Influence, metric
from clfeval.metrics.labels import NO_POSITIVES, ONE_CLASS
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking, at_peak


def _placements(ranking: Ranking, scale: float = 1.0) -> Influence:
    """DeLong's placements: the share of the other class that each row is in order with."""
    area = roc_auc(ranking)
    per_pair = ratio(scale, ranking.positives * ranking.negatives)

    def influence(block: RankBlock) -> tuple[Array, Array]:
        auc, unit = block.pick(area), block.pick(per_pair)
        return (
            (block.neg / 2 - block.fp + (1 - auc) * block.negatives) * unit,
            (block.tp - block.pos / 2 - auc * block.positives) * unit,
        )

    return influence


@metric(
    bounds=(0, 1),
    better="higher",
    interval="delong",
    aliases=["auc", "auroc", "c_statistic"],
    title="ROC AUC",
    undefined=ONE_CLASS,
    influence=_placements,
    source="DeLong, DeLong and Clarke-Pearson 1988",
    traits=["counts_pairs", "order_only"],
)
def roc_auc(ranking: Ranking) -> Floats:
    """Chance that a positive outscores a negative, ties counting half."""
    pairs = ranking.positives * ranking.negatives
    return ratio(abs(pairs - ranking.sum(RankBlock.misordered_pairs)), pairs)


def _share(part: Floats, whole: Floats) -> Floats:
    # Fractional weights, summed in two orders, can leave a perfect score a last bit above 1.
    return np.minimum(ratio(part, whole), 1.0)


@metric(
    bounds=(-1, 1),
    better="higher",
    interval="delong",
    aliases=["accuracy_ratio", "somers_d"],
    undefined=ONE_CLASS,
    influence=lambda ranking: _placements(ranking, 2.0),
    traits=["counts_pairs", "order_only"],
)
def gini(ranking: Ranking) -> Floats:
    """ROC AUC on a scale where chance is 0: 2 AUC - 1."""
    return 2 * roc_auc(ranking) - 1


@metric(
    bounds=(0, 1),
    better="higher",
    interval="delong",
    aliases=["hand_till"],
    title="Hand-Till AUC",
    whole_task=True,
    undefined=ONE_CLASS,
    influence=_placements,
    source="Hand and Till 2001",
    traits=["balanced", "order_only"],
)
def roc_auc_ovo(ranking: Ranking) -> Floats:
    """Mean ROC AUC over all ordered pairs of classes that occur."""
    # With the classes weighted equally, one-vs-rest AUC is the mean over that class's pairs.
    return roc_auc(ranking)


def _within_fpr(block: RankBlock, max_fpr: float) -> tuple[Array, Array]:
    """The negative weight of each cell that lies within `max_fpr`, and its share of the cell."""
    inside = np.clip(max_fpr * block.negatives - (block.fp - block.neg), 0, block.neg)
    return inside, ratio_or_zero(inside, block.neg)


def _partial_pairs(block: RankBlock, max_fpr: float) -> Floats:
    inside, share = _within_fpr(block, max_fpr)
    return dot(inside, block.tp - block.pos * (1 - share / 2))


def _tp_within_fpr(block: RankBlock, max_fpr: float) -> Floats:
    reached = block.fp <= max_fpr * block.negatives
    return dot(block.pos, np.where(reached, 1.0, _within_fpr(block, max_fpr)[1]))


def _partial_placements(ranking: Ranking, *, max_fpr: float = 0.1) -> Influence:
    area = ratio(ranking.sum(_partial_pairs, max_fpr), ranking.positives * ranking.negatives)
    tpr_at_limit = ratio(ranking.sum(_tp_within_fpr, max_fpr), ranking.positives)
    rescaling = 1 / (2 * max_fpr - max_fpr**2)

    def influence(block: RankBlock) -> tuple[Array, Array]:
        inside, share = _within_fpr(block, max_fpr)
        partial, tpr = block.pick(area), block.pick(tpr_at_limit)
        beaten = np.maximum(max_fpr * block.negatives - block.fp, 0) + inside * share / 2
        above = ratio(block.tp - block.pos * (1 - share / 2), block.positives)
        return (
            (ratio(beaten, block.negatives) - partial) * ratio(rescaling, block.positives),
            (share * (above - tpr) + max_fpr * tpr - partial) * ratio(rescaling, block.negatives),
        )

    return influence


@metric(
    bounds=(0, 1),
    better="higher",
    interval="delong",
    aliases=["pauc"],
    title="Partial AUC",
    undefined=ONE_CLASS,
    influence=_partial_placements,
    source="McClish 1989",
)
def partial_auc(ranking: Ranking, *, max_fpr: float = 0.1) -> Floats:
    """Area under the ROC curve up to `max_fpr`, rescaled so that chance is 0.5 and perfect 1."""
    area = ratio(ranking.sum(_partial_pairs, max_fpr), ranking.positives * ranking.negatives)
    chance = max_fpr**2 / 2
    return (1 + _share(area - chance, max_fpr - chance)) / 2


def _summed_precision(block: RankBlock) -> Floats:
    return block.over_positives(ratio_or_zero)


def _precision_slopes(block: RankBlock) -> tuple[Array, Array, Array]:
    """Each cell's precision, and how a positive or a negative above it moves its term."""
    flagged = block.flagged
    precision, share = ratio_or_zero(block.tp, flagged), ratio_or_zero(block.pos, flagged)
    loss = share * precision
    return precision, share - loss, loss


def _summed_slopes(block: RankBlock) -> Array:
    return np.stack([slope.sum(axis=-1) for slope in _precision_slopes(block)[1:]], axis=-1)


def _precision_influence(ranking: Ranking) -> Influence:
    value, below = average_precision(ranking), ranking.sum_below(_summed_slopes)

    def influence(block: RankBlock) -> tuple[Array, Array]:
        precision, *slopes = _precision_slopes(block)
        gain, loss = (slope[..., ::-1].cumsum(axis=-1)[..., ::-1] for slope in slopes)
        later, unit = below[block.offset.number], ratio(1.0, block.positives)
        return (
            (precision + gain + (later[..., :1] - block.pick(value))) * unit,
            (loss + later[..., 1:]) * -unit,
        )

    return influence


@metric(
    bounds=(0, 1),
    better="higher",
    interval="score",
    aliases=["ap", "pr_auc"],
    undefined=NO_POSITIVES,
    influence=_precision_influence,
    traits=["order_only"],
)
def average_precision(ranking: Ranking) -> Floats:
    """Precision at each positive's score, averaged over the positives: a step sum."""
    return _share(ranking.sum(_summed_precision), ranking.positives)


def _widest_gap(block: RankBlock) -> Array:
    # Whole-number products, not rates, so that equal gaps compare equal.
    gap = block.tp * block.negatives
    gap -= block.fp * block.positives
    return at_peak(np.abs(gap, out=gap), block.tp, block.fp)


def _gap_influence(ranking: Ranking) -> Influence:
    """The influence function of TPR - FPR near the widest gap.

    Where the gap is widest is itself uncertain, by about n^(-1/3), so a row near there counts
    in part. A sharp cut overstates the variance of a difference, and with few events can
    miss theirs altogether.
    """
    _, tp, fp = np.moveaxis(ranking.peak(_widest_gap), -1, 0)
    tpr, fpr = ratio(tp, ranking.positives), ratio(fp, ranking.negatives)
    sign = np.where(tpr < fpr, -1.0, 1.0)
    blur = 3.2 * np.cbrt((1 - ks(ranking)) ** 2 * _inverse_size(ranking)) + 1e-12

    def above(block: RankBlock) -> Array:
        # Cells lie along TPR + FPR, each at its middle.
        steepness = block.pick(1 / blur)
        share = (block.tp - block.pos / 2) * ratio(-steepness, block.positives)
        share -= (block.fp - block.neg / 2) * ratio(steepness, block.negatives)
        share += 0.5 + block.pick(tpr + fpr) * steepness
        return np.asarray(share.clip(0, 1, out=share))

    def tally(block: RankBlock) -> Array:
        share = above(block)
        return np.stack([dot(block.pos, share), dot(block.neg, share)], axis=-1)

    sums = ranking.add_up(ranking.map(tally))
    means = ratio(sums[..., 0], ranking.positives), ratio(sums[..., 1], ranking.negatives)

    def influence(block: RankBlock) -> tuple[Array, Array]:
        share, direction = above(block), block.pick(sign)
        return (
            (share - block.pick(means[0])) * ratio(direction, block.positives),
            (block.pick(means[1]) - share) * ratio(direction, block.negatives),
        )

    return influence


def _inverse_size(ranking: Ranking) -> Floats:
    positives, negatives = ranking.sizes
    return ratio(positives + negatives, positives * negatives)


def _gap_bias(ranking: Ranking) -> Floats:
    """The maximum of a noisy curve overshoots, by an amount of the order of n^(-2/3)."""
    return 0.5 * _inverse_size(ranking) ** (2 / 3)


@metric(
    bounds=(0, 1),
    better="higher",
    interval="score",
    aliases=["ks_statistic"],
    title="KS",
    undefined=ONE_CLASS,
    influence=_gap_influence,
    bias=_gap_bias,
    source="Smirnov 1939",
)
def ks(ranking: Ranking) -> Floats:
    """Widest gap between the two classes' distributions of scores: max |TPR - FPR|."""
    return _share(ranking.peak(_widest_gap)[..., 0], ranking.positives * ranking.negatives)


def _widest_gap_score(block: RankBlock) -> Array:
    gap = np.abs(block.tp * block.negatives - block.fp * block.positives)
    return at_peak(gap, block.scores)


@metric(interval="none", title="KS threshold", undefined=ONE_CLASS)
def ks_threshold(ranking: Ranking) -> Floats:
    """The strictest threshold at which the KS gap is reached."""
    return np.where(np.isnan(ks(ranking)), np.nan, ranking.peak(_widest_gap_score)[..., 1])


@metric(
    bounds=(0, 1),
    interval="none",
    title="KS p-value",
    undefined=ONE_CLASS,
    influence=_placements,
    source="Stephens 1970",
    traits=["p_value"],
)
def ks_p_value(ranking: Ranking) -> Floats:
    """Chance of so wide a gap if both classes scored alike; conservative where scores tie."""
    from scipy.special import kolmogorov

    root = _inverse_size(ranking) ** -0.5
    return kolmogorov((root + 0.12 + ratio(0.11, root)) * ks(ranking))


def _best_recall(block: RankBlock, allowed: Array) -> Array:
    return at_peak(np.where(allowed, block.tp, 0))


def _recall_within_fpr(block: RankBlock, rate: float) -> Array:
    return _best_recall(block, ratio(block.fp, block.negatives) <= rate * (1 + ROUNDING))


def _recall_with_precision(block: RankBlock, rate: float) -> Array:
    return _best_recall(block, ratio_or_zero(block.tp, block.flagged) >= rate * (1 - ROUNDING))


@metric(
    name="recall_at_fpr_{rate}",
    title="Recall at FPR {rate}",
    bounds=(0, 1),
    better="higher",
    default=False,
    undefined=ONE_CLASS,
)
def recall_at_fpr(ranking: Ranking, *, rate: float) -> Floats:
    """The best recall of any threshold whose false positive rate is at most that."""
    tp = ranking.peak(_recall_within_fpr, rate)[..., 0]
    return _share(tp, ranking.positives * (ranking.negatives > 0))


@metric(
    name="recall_at_precision_{rate}",
    bounds=(0, 1),
    better="higher",
    default=False,
    undefined=NO_POSITIVES,
)
def recall_at_precision(ranking: Ranking, *, rate: float) -> Floats:
    """The best recall of any threshold whose precision is at least that."""
    return _share(ranking.peak(_recall_with_precision, rate)[..., 0], ranking.positives)


def _tp_in_top(block: RankBlock, k: int) -> Floats:
    inside = np.clip(k - (block.flagged - block.weight), 0, block.weight)
    return dot(block.pos, ratio_or_zero(inside, block.weight))


@metric(
    name="precision_at_top_{k}",
    bounds=(0, 1),
    better="higher",
    default=False,
    undefined="there are fewer rows than that",
)
def precision_at_top(ranking: Ranking, *, k: int) -> Floats:
    """Share of positives among the k best-scored rows; a tie at the cut is shared pro rata."""
    has_enough_rows = ranking.total >= k * (1 - ROUNDING)
    return _share(ranking.sum(_tp_in_top, k), np.where(has_enough_rows, k, 0))
