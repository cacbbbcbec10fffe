"""Expected calibration error."""

from typing import Literal

import numpy as np

from clfeval.compat.arguments import (
    Y_TRUE,
    Label,
    Values,
    check_two_classes,
    positive_code,
    read_classes,
    scores_for,
    weights_for,
)
from clfeval.compat.targets import column_codes
from clfeval.core.blockwise import fill
from clfeval.core.errors import check_choice
from clfeval.io.numbers import check_probabilities
from clfeval.io.origin import Origin
from clfeval.summaries.bins import tally_bins, uniform_edges
from clfeval.summaries.fits.binned import check_bins, quantile_bins
from clfeval.summaries.sorted_rows import rank

_Y_PROB = Origin("y_prob")


def expected_calibration_error(
    y_true: Values,
    y_prob: Values,
    *,
    n_bins: int = 10,
    strategy: Literal["uniform", "quantile"] = "uniform",
    sample_weight: Values | None = None,
    pos_label: Label | None = None,
    labels: Values | None = None,
) -> float:
    """Gap between observed rate and mean probability in each bin, averaged over the rows.

    y_prob: the probability of `pos_label`, or a column per class in sorted order. With three
        classes or more, the best class's probability is set against its being right.
    strategy: bins of equal width, or of equal weight. Tied rows share a bin.
    labels: all the classes, if `y_true` lacks some.
    """
    check_bins(n_bins, "n_bins")
    check_choice("strategy", strategy, ("uniform", "quantile"))
    truth = read_classes(y_true, Y_TRUE)
    rows = len(truth.codes)
    scores, weight = scores_for(rows, y_prob, _Y_PROB), weights_for(rows, sample_weight)
    check_probabilities(scores, _Y_PROB)
    chances = table = scores.values
    if table.ndim == 1:
        check_two_classes(truth.classes, "Give y_prob a column for each")
        positive = truth.is_class(positive_code(truth.classes, pos_label))
    else:
        codes = column_codes(truth, labels, table.shape[1], _Y_PROB, strict=True)
        if table.shape[1] == 2:
            classes = truth.classes if labels is None else np.asarray(labels)
            column = 1 if pos_label is None else positive_code(classes, pos_label)
            chances, positive = table[:, column].copy(), codes == column
        else:
            best = fill(lambda at: table[at].argmax(axis=1), rows, np.intp, table.shape[1])
            chances, positive = table[np.arange(rows), best], codes == best
    if strategy == "uniform":
        mass, observed, expected = tally_bins(chances, positive, uniform_edges(n_bins), weight)
    else:
        pools = quantile_bins(rank(scores._replace(values=chances), positive, weight), n_bins)
        mass, observed, expected = pools.weight, pools.pos, pools.sums.value
    return float(np.abs(observed - expected).sum() / mass.sum())
