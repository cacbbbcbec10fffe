"""An evaluation whose rows are out of reach, and whose rankings come in many small pieces."""

import pickle
from itertools import pairwise

import cloudpickle
import numpy as np

from clfeval.analyses.context import Context
from clfeval.analyses.estimate_store import EstimateStore
from clfeval.api.evaluation import Evaluation
from clfeval.backends.memory import MemoryBackend
from clfeval.core.schema import ALL_ROWS
from clfeval.inference.backend import Backend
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


class _Summaries(Backend):
    def __init__(self, backend):
        self._backend, self.schema, self.means = backend, backend.schema, backend.means

    @property
    def table(self):
        return self._backend.table

    def ranking(self, view, grouping=ALL_ROWS):
        whole = self._backend.ranking(view, grouping)
        ranking = Ranking(_Pieces(whole), whole.lower)
        ranking.whole = None
        return ranking

    def segment(self, grouping, code):
        return _Summaries(self._backend.segment(grouping, code))

    def local_labels(self):
        return MemoryBackend(self.table)


def remote(ev):
    context = ev._context
    return Evaluation(Context(EstimateStore(_Summaries(context.backend), context.settings)))
