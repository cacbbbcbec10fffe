"""`Accumulator`: an evaluation whose rows arrive a batch at a time."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from clfeval.api.evaluate import evaluate, finish, make_request, make_settings
from clfeval.api.evaluation import Evaluation
from clfeval.core.errors import InputError, listing, suggestion
from clfeval.inference.views import MemoryBackend
from clfeval.io.batches.batch import Batch
from clfeval.io.batches.encoder import BatchEncoder
from clfeval.io.batches.profile import BatchProfile, Where, read_batch
from clfeval.io.request import open_frame

_COLUMNS = ("truth", "score", "class_scores", "prediction", "weight", "count", "by", "cluster")
_FILE_OPTIONS = ("truth_file", "id", "sheet", "truth_sheet")
_DEFAULTS = {k: v for k, v in (evaluate.__kwdefaults__ or {}).items() if k not in _FILE_OPTIONS}
# Equal rows are first pooled at this many, and then whenever the rows have doubled.
_FIRST_POOLING = 250_000


class Accumulator:
    """Collects batches, and gives what `evaluate()` would give on all their rows.

    It takes the keywords of `evaluate()`, but for those about files. Those that name columns
    may be given here, once, or to each `update`. It can be pickled, and merged with others.
    """

    def __init__(self, **options: Any) -> None:
        _check_names(options, list(_DEFAULTS), "Accumulator")
        self._options = _DEFAULTS | options
        for name in ("classes", "grades"):
            if self._options[name] is not None:
                self._options[name] = list(self._options[name])
        self._settings = make_settings(self._options)
        # How the rows are taken, without the arrays of any batch.
        stand_ins = dict.fromkeys(_COLUMNS) | {"truth": "", "score": ""}
        self._request = make_request(self._options | stand_ins)
        self._survey, self._updates = BatchProfile(), 0
        self._batches: list[Batch] = []
        self._held, self._pool_at = 0, _FIRST_POOLING

    @property
    def rows(self) -> int:
        """The number of rows so far."""
        return self._survey.profile.rows

    def update(self, data: Any = None, **columns: Any) -> Self:
        """Add a batch: arrays by keyword, or a dataframe and the names of its columns.

        The values are copied. A batch that is refused leaves the accumulator as it was.
        """
        _check_names(columns, list(_COLUMNS), "update")
        options = self._options | columns
        frame = None if data is None else open_frame(data)
        where = Where(self._updates, 0, "batch")
        survey, batch = read_batch(make_request(options), frame, where)
        as_pandas = make_settings(options, data).as_pandas
        return self._add(survey, [] if batch is None else [batch], 1, as_pandas)

    def merge(self, other: "Accumulator") -> Self:
        """Add the rows of another accumulator, which is left as it is."""
        if not isinstance(other, Accumulator):
            raise InputError(f"merge takes another Accumulator, not a {type(other).__name__}")
        theirs = vars(other._request)
        if differing := [
            name for name, own in vars(self._request).items() if not _same(own, theirs[name])
        ]:
            raise InputError(
                f"The accumulators differ in {listing(differing)}. Make both with the same options"
            )
        return self._add(other._survey, other._batches, other._updates, other._settings.as_pandas)

    def result(self) -> Evaluation:
        """The evaluation of all the rows so far. More can be added afterward."""
        plan = BatchEncoder(self._request, self._survey, None)
        rows = Batch.join(self._batches)
        if self._survey.size >= _FIRST_POOLING:
            rows = rows.pooled()
        return finish(MemoryBackend(plan.dataset(rows)), self._settings, self._options["baseline"])

    def __repr__(self) -> str:
        return f"<Accumulator of {self.rows:,} rows>"

    def _add(
        self, survey: BatchProfile, batches: list[Batch], updates: int, as_pandas: bool
    ) -> Self:
        self._survey = (self._survey + survey).checked()
        self._updates += updates
        if as_pandas:
            self._settings = replace(self._settings, as_pandas=True)
        self._held += sum(batch.size for batch in batches)
        self._batches += batches
        if self._held >= self._pool_at:
            self._batches = [Batch.join(self._batches).pooled()]
            self._held = self._batches[0].size
            self._pool_at = max(_FIRST_POOLING, 2 * self._held)
        return self


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    return np.array_equal(one, other)


def _check_names(given: dict[str, Any], known: list[str], taker: str) -> None:
    for name in given.keys() - set(known):
        hint = "Give it to Accumulator()" if name in _DEFAULTS else suggestion(name, known)
        raise InputError(f"{taker}() does not take {name}=. {hint}")
