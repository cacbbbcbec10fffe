"""Metrics of the order that scores put the rows in."""

import numpy as np

from clfeval.base.arrays import Array, Floats, dot, ratio, ratio_or_zero
from clfeval.metrics.declaration import Influence, metric
from clfeval.metrics.labels import NO_POSITIVES, ONE_CLASS
from clfeval.summaries.ranking import Ranking, at_peak
from clfeval.summaries.stretch import Stretch


def _placements(ranking: Ranking, scale: float = 1.0) -> Influence:
    """DeLong's placements: the share of the other class that each row is in order with."""
    area = roc_auc(ranking)
    per_pair = ratio(scale, ranking.positives * ranking.negatives)

    def influence(stretch: Stretch) -> tuple[Array, Array]:
        own, unit = stretch.pick(area), stretch.pick(per_pair)
        return (
            (stretch.neg / 2 - stretch.fp + (1 - own) * stretch.negatives) * unit,
            (stretch.tp - stretch.pos / 2 - own * stretch.positives) * unit,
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
)
def roc_auc(ranking: Ranking) -> Floats:
    """Chance that a positive outscores a negative, ties counting half."""
    pairs = ranking.positives * ranking.negatives
    return ratio(abs(pairs - ranking.sum(Stretch.misordered_pairs)), pairs)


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
)
def roc_auc_ovo(ranking: Ranking) -> Floats:
    """Mean ROC AUC over all ordered pairs of classes that occur."""
    # With the classes weighted alike, one against the rest averages that class's pairs.
    return roc_auc(ranking)


def _within_fpr(stretch: Stretch, max_fpr: float) -> tuple[Array, Array]:
    """The negative weight of each cell that lies within `max_fpr`, and its share of the cell."""
    inside = np.clip(max_fpr * stretch.negatives - (stretch.fp - stretch.neg), 0, stretch.neg)
    return inside, ratio_or_zero(inside, stretch.neg)


def _partial_pairs(stretch: Stretch, max_fpr: float) -> Floats:
    inside, share = _within_fpr(stretch, max_fpr)
    return dot(inside, stretch.tp - stretch.pos * (1 - share / 2))


def _found_within(stretch: Stretch, max_fpr: float) -> Floats:
    reached = stretch.fp <= max_fpr * stretch.negatives
    return dot(stretch.pos, np.where(reached, 1.0, _within_fpr(stretch, max_fpr)[1]))


def _partial_placements(ranking: Ranking, *, max_fpr: float = 0.1) -> Influence:
    area = ratio(ranking.sum(_partial_pairs, max_fpr), ranking.positives * ranking.negatives)
    edge = ratio(ranking.sum(_found_within, max_fpr), ranking.positives)
    stretch_factor = 1 / (2 * max_fpr - max_fpr**2)

    def influence(stretch: Stretch) -> tuple[Array, Array]:
        inside, share = _within_fpr(stretch, max_fpr)
        own, top = stretch.pick(area), stretch.pick(edge)
        beaten = np.maximum(max_fpr * stretch.negatives - stretch.fp, 0) + inside * share / 2
        above = ratio(stretch.tp - stretch.pos * (1 - share / 2), stretch.positives)
        return (
            (ratio(beaten, stretch.negatives) - own) * ratio(stretch_factor, stretch.positives),
            (share * (above - top) + max_fpr * top - own)
            * ratio(stretch_factor, stretch.negatives),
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


def _summed_precision(stretch: Stretch) -> Floats:
    return stretch.over_positives(ratio_or_zero)


def _precision_slopes(stretch: Stretch) -> tuple[Array, Array, Array]:
    """Each cell's precision, and how a positive or a negative above it moves its term."""
    flagged = stretch.flagged
    precision, share = ratio_or_zero(stretch.tp, flagged), ratio_or_zero(stretch.pos, flagged)
    loss = share * precision
    return precision, share - loss, loss


def _summed_slopes(stretch: Stretch) -> Array:
    return np.stack([each.sum(axis=-1) for each in _precision_slopes(stretch)[1:]], axis=-1)


def _precision_influence(ranking: Ranking) -> Influence:
    value, below = average_precision(ranking), ranking.sum_below(_summed_slopes)

    def influence(stretch: Stretch) -> tuple[Array, Array]:
        precision, *slopes = _precision_slopes(stretch)
        gain, loss = (each[..., ::-1].cumsum(axis=-1)[..., ::-1] for each in slopes)
        later, unit = below[stretch.place.number], ratio(1.0, stretch.positives)
        return (
            (precision + gain + (later[..., :1] - stretch.pick(value))) * unit,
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
)
def average_precision(ranking: Ranking) -> Floats:
    """Precision at each positive's score, averaged over the positives: a step sum."""
    return _share(ranking.sum(_summed_precision), ranking.positives)


def _widest_gap(stretch: Stretch) -> Array:
    # Whole-number products, not rates, so that equal gaps compare equal.
    gap = stretch.tp * stretch.negatives
    gap -= stretch.fp * stretch.positives
    return at_peak(np.abs(gap, out=gap), stretch.tp, stretch.fp)


def _gap_influence(ranking: Ranking) -> Influence:
    """That of TPR - FPR near the widest gap.

    Where the gap is widest is itself uncertain, by about n^(-1/3), so a row near there counts
    in part. A sharp cut overstates the variance of a difference, and with few events can
    miss theirs altogether.
    """
    _, tp, fp = np.moveaxis(ranking.peak(_widest_gap), -1, 0)
    found, flagged = ratio(tp, ranking.positives), ratio(fp, ranking.negatives)
    sign = np.where(found < flagged, -1.0, 1.0)
    blur = 3.2 * np.cbrt((1 - ks(ranking)) ** 2 * _inverse_size(ranking)) + 1e-12

    def above(stretch: Stretch) -> Array:
        # Cells lie along TPR + FPR, each at its middle.
        steepness = stretch.pick(1 / blur)
        share = (stretch.tp - stretch.pos / 2) * ratio(-steepness, stretch.positives)
        share -= (stretch.fp - stretch.neg / 2) * ratio(steepness, stretch.negatives)
        share += 0.5 + stretch.pick(found + flagged) * steepness
        return np.asarray(share.clip(0, 1, out=share))

    def tally(stretch: Stretch) -> Array:
        share = above(stretch)
        return np.stack([dot(stretch.pos, share), dot(stretch.neg, share)], axis=-1)

    sums = ranking.add_up(ranking.map(tally))
    means = ratio(sums[..., 0], ranking.positives), ratio(sums[..., 1], ranking.negatives)

    def influence(stretch: Stretch) -> tuple[Array, Array]:
        share, way = above(stretch), stretch.pick(sign)
        return (
            (share - stretch.pick(means[0])) * ratio(way, stretch.positives),
            (stretch.pick(means[1]) - share) * ratio(way, stretch.negatives),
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


def _widest_gap_score(stretch: Stretch) -> Array:
    gap = np.abs(stretch.tp * stretch.negatives - stretch.fp * stretch.positives)
    return at_peak(gap, stretch.scores)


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
)
def ks_p_value(ranking: Ranking) -> Floats:
    """Chance of so wide a gap if both classes scored alike; conservative where scores tie."""
    from scipy.special import kolmogorov

    root = _inverse_size(ranking) ** -0.5
    return kolmogorov((root + 0.12 + ratio(0.11, root)) * ks(ranking))


def _best_recall(stretch: Stretch, allowed: Array) -> Array:
    return at_peak(np.where(allowed, stretch.tp, 0))


def _recall_within_fpr(stretch: Stretch, rate: float) -> Array:
    return _best_recall(stretch, ratio(stretch.fp, stretch.negatives) <= rate)


def _recall_with_precision(stretch: Stretch, rate: float) -> Array:
    return _best_recall(stretch, ratio_or_zero(stretch.tp, stretch.flagged) >= rate)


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
    found = ranking.peak(_recall_within_fpr, rate)[..., 0]
    return _share(found, ranking.positives * (ranking.negatives > 0))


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


def _found_in_top(stretch: Stretch, k: int) -> Floats:
    inside = np.clip(k - (stretch.flagged - stretch.weight), 0, stretch.weight)
    return dot(stretch.pos, ratio_or_zero(inside, stretch.weight))


@metric(
    name="precision_at_top_{k}",
    bounds=(0, 1),
    better="higher",
    default=False,
    undefined="there are fewer rows than that",
)
def precision_at_top(ranking: Ranking, *, k: int) -> Floats:
    """Share of positives among the k best-scored rows; a tie at the cut is shared pro rata."""
    return _share(ranking.sum(_found_in_top, k), np.asarray(k * (ranking.total >= k)))
