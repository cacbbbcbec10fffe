import numpy as np
import pytest

from clfeval.summaries.fits.isotonic import isotonic_blocks
from clfeval.summaries.fits.pools import pool
from clfeval.summaries.rank_block import Cells
from clfeval.summaries.ranking import MemoryBlocks, Ranking

EMPTY = Cells(*np.zeros((3, 0)))
CELLS = Cells(np.array([0.9, 0.6, 0.2]), np.array([2.0, 1, 0]), np.array([0.0, 1, 3]))


def by_half(block):
    return block.scores > 0.5, block.scores


@pytest.mark.parametrize("blocks", [[EMPTY, CELLS], [CELLS, EMPTY], [EMPTY, CELLS, EMPTY]])
def test_a_block_without_cells_adds_no_pool(blocks):
    ranking = Ranking(MemoryBlocks(blocks))
    pools = pool(ranking, by_half)
    assert (pools.pos.tolist(), pools.neg.tolist()) == ([3, 0], [1, 3])
    assert np.concatenate(ranking.map(pools.spread(pools.rate))).tolist() == [0.75, 0.75, 0]
    assert isotonic_blocks(ranking).rate.tolist() == [1, 0.5, 0]


@pytest.mark.parametrize("count", [1, 2])
def test_a_ranking_without_cells_has_no_pools(count):
    pools = pool(Ranking(MemoryBlocks([EMPTY] * count)), by_half)
    assert not len(pools.pos)
    assert pools.sum(pools.weight) == 0


def test_a_segment_may_have_a_block_without_cells():
    blocks = [Cells(*(column[None] for column in cells.columns())) for cells in (EMPTY, CELLS)]
    pools = pool(Ranking(MemoryBlocks(blocks, [np.array([0]), np.array([1])], 2)), by_half)
    assert pools.sum(pools.weight).tolist() == [0, 7]
