import numpy as np
import pytest
from scipy.stats import ks_2samp

import clfeval

ROWS = 300_000
SHAPES = {
    "normal": lambda noise, truth: noise + truth,
    "reversed": lambda noise, truth: noise - truth,
    "no signal": lambda noise, truth: noise,
    "two peaks": lambda noise, truth: noise * (1 + truth),
    "skewed": lambda noise, truth: np.exp(9 * (noise + truth)),
    "grades": lambda noise, truth: np.rint(noise + truth).astype(np.int8),
    "float32": lambda noise, truth: (noise + truth).astype(np.float32),
    "huge integers": lambda noise, truth: (1000 * (noise + truth)).astype(np.int64) + 2**62,
    "apart": lambda noise, truth: noise + 20 * truth,
    "whole range": lambda noise, truth: np.tanh(noise + truth) * 1.7e308,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("rate", [0.4, 0.0001])
def test_ks_of_many_rows_is_scipys(shape, rate):
    rng = np.random.default_rng(0)
    truth, copies = rng.random(ROWS) < rate, rng.integers(3, size=ROWS)
    score = SHAPES[shape](rng.normal(size=ROWS), truth)
    ranks = np.unique(score, return_inverse=True)[1]
    for weight in (None, copies):
        sides = (
            ranks[side].repeat(1 if weight is None else weight[side]) for side in (truth, ~truth)
        )
        expected = ks_2samp(*sides, method="asymp").statistic
        statistic = clfeval.ks_statistic(truth, score, sample_weight=weight)
        assert statistic == pytest.approx(expected, abs=1e-13)


def test_one_class_stays_undefined():
    with pytest.warns(clfeval.UndefinedMetricWarning):
        assert np.isnan(clfeval.ks_statistic(np.ones(ROWS, int), np.arange(ROWS)))
