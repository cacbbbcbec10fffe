"""The cells of the confusion table, and how common the positives are."""

from math import inf

from clfeval.core.arrays import Floats, ratio
from clfeval.metrics.declaration import metric
from clfeval.metrics.labels import NO_ROWS
from clfeval.summaries.counts import Counts


@metric(bounds=(0, inf), better="higher", interval="total", title="True positives")
def tp(counts: Counts) -> Floats:
    """Positives predicted positive."""
    return counts.tp


@metric(bounds=(0, inf), better="lower", interval="total", title="False positives")
def fp(counts: Counts) -> Floats:
    """Negatives predicted positive."""
    return counts.fp


@metric(bounds=(0, inf), better="lower", interval="total", title="False negatives")
def fn(counts: Counts) -> Floats:
    """Positives predicted negative."""
    return counts.fn


@metric(bounds=(0, inf), better="higher", interval="total", title="True negatives")
def tn(counts: Counts) -> Floats:
    """Negatives predicted negative."""
    return counts.tn


@metric(bounds=(0, inf), interval="total", traits=["truth_only"])
def support(counts: Counts) -> Floats:
    """Rows that are truly positive: TP + FN."""
    return counts.positives


@metric(
    bounds=(0, 1),
    interval="wilson",
    aliases=["base_rate"],
    undefined=NO_ROWS,
    traits=["truth_only"],
)
def prevalence(counts: Counts) -> Floats:
    """Share of rows that are truly positive: (TP + FN) / N."""
    return ratio(counts.positives, counts.total)
