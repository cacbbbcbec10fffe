import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import isotonic_regression

from clfeval.summaries.fits.isotonic import isotonic_blocks
from clfeval.summaries.rank_block import Cells
from clfeval.summaries.ranking import Ranking


def fitted(pos, neg):
    ranking = Ranking.of(Cells(-np.arange(pos.shape[-1]), pos, neg))
    blocks = ranking.once(isotonic_blocks)
    return np.broadcast_to(ranking.map(blocks.spread(blocks.rate))[0], pos.shape)


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1, max_size=12))
def test_the_fit_is_the_min_max_of_block_rates(cells):
    pos, neg = np.array(cells, float).T
    got, weight = fitted(pos, neg), pos + neg
    for cell in np.flatnonzero(weight):
        right = min(
            max(pos[a:b].sum() / weight[a:b].sum() for b in range(cell + 1, len(pos) + 1))
            for a in range(cell + 1)
        )
        assert got[cell] == pytest.approx(right)


def test_a_heavy_violator_that_swallows_a_long_run():
    rate = np.array([np.append(np.linspace(top, 0.1, 500), 0.6) for top in (0.9, 0.7)])
    weight = np.append(np.ones(500), 1e4)
    right = [isotonic_regression(rates, weights=weight, increasing=False).x for rates in rate]
    assert fitted(rate * weight, (1 - rate) * weight) == pytest.approx(np.array(right))
