"""Metrics of predicted labels for one class against the rest."""

from math import inf

from clfeval.core.arrays import Floats, ratio
from clfeval.metrics.declaration import metric
from clfeval.summaries.counts import Counts

NO_ROWS = "there are no rows"
NO_POSITIVES = "there are no positives"
NO_NEGATIVES = "there are no negatives"
ONE_CLASS = "only one class occurs"
_NOTHING_POSITIVE = "no row is positive or predicted positive"


@metric(
    bounds=(0, 1),
    better="higher",
    interval="wilson",
    aliases=["ppv"],
    undefined="no row is predicted positive",
)
def precision(counts: Counts) -> Floats:
    """Share of predicted positives that are positive: TP / (TP + FP)."""
    return ratio(counts.tp, counts.flagged)


@metric(
    bounds=(0, 1),
    better="higher",
    interval="wilson",
    aliases=["sensitivity", "tpr"],
    undefined=NO_POSITIVES,
)
def recall(counts: Counts) -> Floats:
    """Share of positives that are found: TP / (TP + FN)."""
    return ratio(counts.tp, counts.positives)


@metric(bounds=(0, 1), better="higher", interval="wilson", aliases=["tnr"], undefined=NO_NEGATIVES)
def specificity(counts: Counts) -> Floats:
    """Share of negatives that are cleared: TN / (TN + FP)."""
    return ratio(counts.tn, counts.negatives)


@metric(
    bounds=(0, 1),
    better="higher",
    interval="wilson",
    title="NPV",
    undefined="no row is predicted negative",
)
def npv(counts: Counts) -> Floats:
    """Share of predicted negatives that are negative: TN / (TN + FN)."""
    return ratio(counts.tn, counts.cleared)


@metric(
    bounds=(0, 1),
    better="lower",
    interval="wilson",
    title="False positive rate",
    undefined=NO_NEGATIVES,
)
def fpr(counts: Counts) -> Floats:
    """Share of negatives that are flagged: FP / (FP + TN)."""
    return ratio(counts.fp, counts.negatives)


@metric(
    bounds=(0, 1),
    better="lower",
    interval="wilson",
    title="False negative rate",
    undefined=NO_POSITIVES,
)
def fnr(counts: Counts) -> Floats:
    """Share of positives that are missed: FN / (TP + FN)."""
    return ratio(counts.fn, counts.positives)


@metric(
    bounds=(0, 1),
    better="higher",
    interval="score",
    aliases=["f1_score"],
    undefined=_NOTHING_POSITIVE,
)
def f1(counts: Counts) -> Floats:
    """Harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN)."""
    return fbeta.formula(counts, beta=1.0)


@metric(
    bounds=(0, 1),
    better="higher",
    interval="score",
    title="F-beta",
    undefined=_NOTHING_POSITIVE,
    source="van Rijsbergen 1979",
)
def fbeta(counts: Counts, *, beta: float = 2.0) -> Floats:
    """F1 with recall `beta` times as important: (1 + b²) TP / ((1 + b²) TP + b² FN + FP)."""
    if beta == inf:
        return recall(counts)
    return ratio((1 + beta**2) * counts.tp, beta**2 * counts.positives + counts.flagged)


@metric(
    bounds=(0, 1), better="higher", interval="wilson", aliases=["iou"], undefined=_NOTHING_POSITIVE
)
def jaccard(counts: Counts) -> Floats:
    """Overlap of true and predicted positives: TP / (TP + FP + FN)."""
    return ratio(counts.tp, counts.positives + counts.fp)


@metric(
    bounds=(0, 1),
    better="higher",
    interval="score",
    title="Index of balanced accuracy",
    undefined=ONE_CLASS,
    source="García, Mollineda and Sánchez 2009",
)
def iba(counts: Counts, *, alpha: float = 0.1) -> Floats:
    """Squared G-mean, tilted toward recall: (1 + 0.1 (TPR - TNR)) TPR TNR."""
    tpr, tnr = recall(counts), specificity(counts)
    return tilt(tpr * tnr, tpr, tnr, alpha)


def tilt(score: Floats, tpr: Floats, tnr: Floats, alpha: float) -> Floats:
    """Any score, weighted by how far recall exceeds specificity."""
    return (1 + alpha * (tpr - tnr)) * score


@metric(
    bounds=(-1, 1),
    better="higher",
    interval="score",
    aliases=["youden", "informedness"],
    title="Youden's J",
    undefined=ONE_CLASS,
    source="Youden 1950",
)
def youden_j(counts: Counts) -> Floats:
    """Recall above the false positive rate: TPR - FPR."""
    return recall(counts) - fpr(counts)


@metric(
    bounds=(0, inf),
    better="higher",
    interval="log",
    title="Positive likelihood ratio",
    undefined="there are no false positives, or no positives",
)
def lr_plus(counts: Counts) -> Floats:
    """How much a positive prediction multiplies the odds: TPR / FPR."""
    return ratio(recall(counts), fpr(counts))


@metric(
    bounds=(0, inf),
    better="lower",
    interval="log",
    title="Negative likelihood ratio",
    undefined="there are no true negatives, or no positives",
)
def lr_minus(counts: Counts) -> Floats:
    """How much a negative prediction multiplies the odds: FNR / TNR."""
    return ratio(fnr(counts), specificity(counts))


@metric(
    bounds=(0, inf),
    better="higher",
    interval="log",
    aliases=["dor"],
    undefined="there are no false positives, or no false negatives",
)
def diagnostic_odds_ratio(counts: Counts) -> Floats:
    """The ratio of the two likelihood ratios: TP TN / (FP FN)."""
    return ratio(counts.tp * counts.tn, counts.fp * counts.fn)


@metric(bounds=(0, 1), interval="wilson", undefined=NO_ROWS)
def queue_rate(counts: Counts) -> Floats:
    """Share of rows predicted positive: (TP + FP) / N."""
    return ratio(counts.flagged, counts.total)


@metric(
    bounds=(-inf, 1),
    better="higher",
    interval="wald",
    undefined="the threshold is 1",
    source="Vickers and Elkin 2006",
)
def net_benefit(counts: Counts, *, risk: Floats) -> Floats:
    """True positives less false ones at the threshold's odds: (TP - FP t / (1 - t)) / N."""
    return ratio(counts.tp - counts.fp * ratio(risk, 1 - risk), counts.total)


def _at_prevalence(counts: Counts, rate: float) -> Counts:
    """The table that the same recall and specificity give where positives are that common."""
    return Counts(
        rate * recall(counts),
        (1 - rate) * fpr(counts),
        rate * fnr(counts),
        (1 - rate) * specificity(counts),
    )


@metric(
    name="precision_at_prevalence_{rate}",
    bounds=(0, 1),
    better="higher",
    interval="score",
    default=False,
)
def precision_at_prevalence(counts: Counts, *, rate: float) -> Floats:
    """Precision restated at prevalence r: r TPR / (r TPR + (1 - r) FPR)."""
    return precision(_at_prevalence(counts, rate))


@metric(
    name="npv_at_prevalence_{rate}",
    title="NPV at prevalence {rate}",
    bounds=(0, 1),
    better="higher",
    interval="score",
    default=False,
)
def npv_at_prevalence(counts: Counts, *, rate: float) -> Floats:
    """NPV restated at prevalence r: (1 - r) TNR / ((1 - r) TNR + r FNR)."""
    return npv(_at_prevalence(counts, rate))
