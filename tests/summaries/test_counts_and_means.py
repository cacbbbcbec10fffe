from collections import Counter

import numpy as np
import pytest
from pytest import approx

from clfeval.summaries.counts import confusion, count_classes
from clfeval.summaries.mean import moments


@pytest.mark.parametrize("classes", [2, 5, 300])
@pytest.mark.parametrize("rows", [50, 600_000])
def test_counts_against_a_counter(classes, rows):
    truth, predicted = np.random.default_rng(0).integers(classes, size=(2, rows), dtype=np.int16)
    pairs = Counter(zip(truth.tolist(), predicted.tolist(), strict=True))
    matrix = confusion(truth, predicted, classes)
    assert matrix.dtype == np.int64
    assert {cell: n for cell, n in np.ndenumerate(matrix) if n} == pairs
    expected = [
        sum(n for (a, b), n in pairs.items() if (a == 1, b == 1) == cell)
        for cell in ((True, True), (False, True), (True, False), (False, False))
    ]
    assert list(count_classes(truth, predicted, classes)[1]) == expected


def test_merged_counts_equal_the_whole():
    truth, predicted = np.random.default_rng(0).integers(4, size=(2, 100))
    merged = count_classes(truth[:30], predicted[:30], 4) + count_classes(
        truth[30:], predicted[30:], 4
    )
    assert np.array_equal(list(merged), list(count_classes(truth, predicted, 4)))


def test_blocked_moments_keep_their_precision_far_from_zero():
    rng = np.random.default_rng(0)
    values, weight = 1e8 + np.sort(rng.random(400_000)), rng.random(400_000)
    mean = moments(values.__getitem__, len(values), weight, weight**2)
    centre = np.average(values - 1e8, weights=weight)
    assert mean.value[0] - 1e8 == approx(centre, rel=1e-6)
    assert mean.second[0] == approx((weight**2 * (values - 1e8 - centre) ** 2).sum(), rel=1e-6)
