"""An evaluation whose rows are out of reach, and whose rankings come in many small pieces."""

import pickle
from itertools import pairwise

import cloudpickle
import numpy as np

from clfeval.api.evaluation import Evaluation
from clfeval.summaries.rank_block import Cells
from clfeval.summaries.ranking import Ranking


class _Pieces:
    """Work is pickled, as it is for a cluster. Some pieces are empty."""

    def __init__(self, ranking):
        self.segments, self.groups, self.cells = ranking.store.segments, [], []
        whole = ranking.store.map(lambda _, cells: cells)
        for groups, cells in zip(ranking.store.groups, whole, strict=True):
            width = cells.pos.shape[-1]
            cuts = [0, *np.linspace(0, width, 5).astype(int)] if groups is None else [0, width]
            for start, stop in pairwise(cuts):
                self.groups.append(groups)
                self.cells.append(Cells(*(each[..., start:stop] for each in cells.columns())))

    def __reduce__(self):
        raise AssertionError("a tally captured its ranking")

    def totals(self):
        return [cells.totals() for cells in self.cells]

    def map(self, work):
        sent = pickle.loads(cloudpickle.dumps(work))
        return [sent(number, cells) for number, cells in enumerate(self.cells)]


class _Source:
    rows = None

    def __init__(self, backend):
        self._source, self.schema, self.table = backend, backend.schema, backend.table

    def ranking(self, view, split=False):
        found = Ranking(_Pieces(self._source.ranking(view, split)), self.schema.lower)
        found.whole = None
        return found

    def segment(self, code):
        return _Source(self._source.segment(code))


def remote(ev):
    return Evaluation(_Source(ev.backend), ev.settings)
