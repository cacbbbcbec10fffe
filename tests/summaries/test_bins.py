import numpy as np
import pytest

from clfeval.summaries.bins import bin_of, tally_bins, uniform_edges


def test_a_bin_holds_its_upper_edge():
    assert bin_of(np.array([0, 0.25, 0.26, 0.5, 1]), uniform_edges(4)).tolist() == [0, 0, 1, 1, 3]


@pytest.mark.parametrize("bins", [1, 10, 40])
def test_totals_by_brute_force(bins):
    rng = np.random.default_rng(bins)
    chance, weight = rng.random(70_000).round(2), rng.random(70_000)
    positive, edges = rng.random(70_000) < chance, uniform_edges(bins)
    inside = (chance > np.r_[-1, edges[1:-1]][:, None]) & (chance <= edges[1:, None])
    expected = [inside @ (weight * values) for values in (1, positive, chance)]
    np.testing.assert_allclose(tally_bins(chance, positive, edges, weight), expected)
