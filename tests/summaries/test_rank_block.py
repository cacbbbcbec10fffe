import numpy as np
import pytest

from clfeval.core.scores import Scores
from clfeval.summaries.rank_block import Cells
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import rank

POSITIVE = np.array([True, False, True, False])


@pytest.mark.parametrize(
    ("scores", "weight", "is_full", "occupied"),
    [
        ([4, 3, 2, 1], None, True, 4),
        ([4, 4, 2, 1], None, True, 3),
        ([4, 3, 2, 1], np.array([1.0, 0.0, 0.5, 0.0]), False, 2),
    ],
)
def test_cells_that_carry_weight(scores, weight, is_full, occupied):
    block = rank(Scores(np.array(scores), 1, 4), POSITIVE, weight).whole()
    assert block.is_full is is_full
    assert block.occupied_cells() == occupied
    assert block.occupied_cells().dtype == np.float64


def test_occupied_cells_are_counted_along_the_last_axis():
    pos, neg = np.array([[1.0, 0, 0], [1, 0, 1]]), np.array([[0.0, 0, 0], [0, 2, 0]])
    (counted,) = Ranking.of(Cells(np.array([3, 2, 1]), pos, neg)).map(
        lambda block: block.occupied_cells()
    )
    assert counted.tolist() == [1, 3]
    assert counted.dtype == np.float64


def test_untied_rows_answer_without_making_their_cells():
    block = rank(Scores(np.arange(4), 0, 3), POSITIVE).whole()
    assert block.is_full
    assert block.occupied_cells() == 4
    assert "pos" not in vars(block.cells)
