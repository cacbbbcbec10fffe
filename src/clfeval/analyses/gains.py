"""The gains table: what each band of scores holds, and what flagging down to it would find."""

import numpy as np

from clfeval.analyses.bins import Bands
from clfeval.core.arrays import Array, ratio
from clfeval.metrics.counts import prevalence
from clfeval.metrics.labels import fpr, precision, queue_rate, recall
from clfeval.summaries.counts import Counts


def _running_counts(bands: Bands) -> Counts:
    """The table that flags each band and those before it in its segment."""
    # A row per segment, so that a light segment's sums never pass through a heavy one's.
    packed = bands._replace(band=bands.positions())
    shape, at = (packed.segment[-1] + 1, packed.band.max() + 1), (packed.segment, packed.band)
    tp, fp = (packed.spread_out(each, *shape).cumsum(axis=1) for each in (bands.pos, bands.neg))
    return Counts(tp, fp, tp[:, -1:] - tp, fp[:, -1:] - fp)[at]


def gains(bands: Bands) -> dict[str, Array]:
    """The table's figures, an entry per band."""
    counts = _running_counts(bands)
    rate, base_rate = bands.pos / bands.weight, prevalence(counts)
    return {
        "rows": bands.weight,
        "positives": bands.pos,
        "negatives": bands.neg,
        "rate": rate,
        "odds": ratio(bands.pos, bands.neg),
        "lift": ratio(rate, base_rate),
        "share_of_rows": queue_rate(counts),
        "share_of_positives": recall(counts),
        "share_of_negatives": fpr(counts),
        "ks": np.abs(recall(counts) - fpr(counts)),
        "cumulative_rate": precision(counts),
        "cumulative_lift": ratio(precision(counts), base_rate),
    }
