"""Expected calibration error."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Y_PROB, Label, positive_code, positive_rows, read_scored
from clfeval.compat.targets import true_columns
from clfeval.core.blockwise import fill
from clfeval.core.errors import check_choice
from clfeval.io.numbers import check_probabilities
from clfeval.summaries.bins import tally_bins, uniform_edges
from clfeval.summaries.fits.binned import check_bins, quantile_bins
from clfeval.summaries.sorted_rows import rank


def expected_calibration_error(
    y_true: ArrayLike,
    y_prob: ArrayLike,
    *,
    n_bins: int = 10,
    strategy: Literal["uniform", "quantile"] = "uniform",
    sample_weight: ArrayLike | None = None,
    pos_label: Label | None = None,
    labels: ArrayLike | None = None,
) -> float:
    """ECE: the gap between each bin's observed rate and mean probability, averaged over rows.

    With three classes or more, the top class's probability is compared with how often it is right.

    Parameters
    ----------
    y_true : array-like
        The true label of each row.
    y_prob : array-like
        The probability of `pos_label`, or a column per class in sorted order.
    n_bins : int, default 10
        How many bins to cut the probabilities into.
    strategy : {"uniform", "quantile"}, default "uniform"
        Bins of equal width, or of equal weight. Tied rows share a bin.
    sample_weight : array-like, optional
        A weight of 0 or more for each row. By default every row counts once.
    pos_label : int, float, bool or str, optional
        The positive one of two classes. A single column needs it unless the labels are 0/1, -1/1 or
        booleans.
    labels : array-like, optional
        The class of each column, sorted. It is needed if some class is absent from `y_true`.

    Returns
    -------
    float
        From 0, which is best, to 1.

    Examples
    --------
    >>> from clfeval import expected_calibration_error
    >>> round(expected_calibration_error([0, 0, 1, 0], [0.1, 0.3, 0.6, 0.8], n_bins=2), 3)
    0.2
    """
    check_bins(n_bins, "n_bins")
    check_choice("strategy", strategy, ("uniform", "quantile"))
    truth, scores, weight = read_scored(y_true, y_prob, sample_weight, Y_PROB)
    check_probabilities(scores, Y_PROB)
    proba = table = scores.values
    if table.ndim == 1:
        positive = positive_rows(truth, pos_label, "Give y_prob a column for each")
    else:
        codes = true_columns(truth, labels, table, Y_PROB, strict=True)
        if table.shape[1] == 2:
            classes = truth.classes if labels is None else np.asarray(labels)
            column = 1 if pos_label is None else positive_code(classes, pos_label)
            proba, positive = table[:, column].copy(), codes == column
        else:
            best = fill(lambda at: table[at].argmax(axis=1), len(table), np.intp, table.shape[1])
            proba, positive = table[np.arange(len(table)), best], codes == best
    if strategy == "uniform":
        # The `ece` metric would sort the rows first, which bins of equal width do not need.
        mass, observed, expected = tally_bins(proba, positive, uniform_edges(n_bins), weight)
    else:
        pools = quantile_bins(rank(scores._replace(values=proba), positive, weight), n_bins)
        mass, observed, expected = pools.weight, pools.pos, pools.sums.value
    return float(np.abs(observed - expected).sum() / mass.sum())
