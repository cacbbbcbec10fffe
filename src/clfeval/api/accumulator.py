"""`Accumulator`: an evaluation whose rows arrive a batch at a time."""

from collections.abc import Iterable, Mapping
from typing import Literal, Self, cast

import numpy as np

from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.selection import Label
from clfeval.api.evaluate import as_lists, holds_pandas, make_context, make_request, make_settings
from clfeval.api.evaluation import Evaluation
from clfeval.api.types import Columns, Data, NamedColumns, Threshold
from clfeval.backends.memory import MemoryBackend
from clfeval.core.errors import InputError, listing
from clfeval.inference.estimating import Intervals
from clfeval.io.batches.batch import Batch
from clfeval.io.batches.encoder import BatchEncoder
from clfeval.io.batches.profile import BatchProfile, Where, read_batch
from clfeval.io.request import Direction, open_frame
from clfeval.io.score_kinds import StatedKind

_COLUMNS = (
    "truth",
    "score",
    "class_scores",
    "prediction",
    "weight",
    "count",
    "by",
    "by_each",
    "cluster",
)
# Equal rows are first pooled at this many, and then whenever the rows have doubled.
_FIRST_POOLING = 250_000


class Accumulator:
    """Collects batches, and gives what `evaluate` would give on all their rows.

    It takes the keywords of `evaluate`, except those about files. Those that name columns may be
    given here, once, or to each `update`. It can be pickled, and merged with others.

    Parameters
    ----------
    truth, score, class_scores, prediction : str, list of str or dict, optional
        The columns of the true labels and of the models' outputs, as in `evaluate`.
    classes, positive : optional
        The classes in order, and the positive label, as in `evaluate`.
    threshold, direction, score_kind, grades : optional
        How the scores are read, as in `evaluate`.
    weight, count, cluster : str, optional
        The columns of sampling weights, row counts and clusters, as in `evaluate`.
    by, by_each : str or list of str, optional
        The columns that make the segments, as in `evaluate`.
    baseline, metrics : optional
        The model to compare with, and the metrics to compute, as in `evaluate`.
    intervals, confidence, resamples, seed : optional
        How intervals are computed, as in `evaluate`.
    beta, max_fpr, calibration_bins : optional
        The parameters of metrics, as in `evaluate`.
    missing, ignore : optional
        Which rows are left out, as in `evaluate`.
    label_separator, fold_case, date_format : optional
        How labels and dates are written, as in `evaluate`.

    Examples
    --------
    >>> from clfeval import Accumulator
    >>> accumulator = Accumulator()
    >>> for truth, score in [([0, 1], [0.1, 0.4]), ([0, 1], [0.6, 0.9])]:
    ...     accumulator = accumulator.update(truth=truth, score=score)
    >>> accumulator.result()["roc_auc"].value
    0.75
    """

    def __init__(
        self,
        *,
        truth: Columns | None = None,
        score: NamedColumns | None = None,
        class_scores: NamedColumns | None = None,
        prediction: NamedColumns | None = None,
        classes: Iterable[Label] | None = None,
        positive: Label | None = None,
        threshold: Threshold = None,
        direction: Direction | Mapping[str, Direction] = "higher",
        score_kind: StatedKind | Mapping[str, StatedKind] | None = None,
        grades: Iterable[Label] | Mapping[str, Iterable[Label]] | None = None,
        weight: Columns | None = None,
        count: Columns | None = None,
        by: NamedColumns | None = None,
        by_each: NamedColumns | None = None,
        cluster: Columns | None = None,
        baseline: str | None = None,
        metrics: MetricNames = None,
        intervals: Intervals = "auto",
        confidence: float = 0.95,
        resamples: int = 1000,
        seed: int = 0,
        beta: float = 2.0,
        max_fpr: float = 0.1,
        calibration_bins: int = 10,
        missing: Literal["error", "drop"] = "error",
        ignore: Label | Iterable[Label] | None = None,
        label_separator: str | None = None,
        fold_case: bool = False,
        date_format: str | None = None,
    ) -> None:
        self._options = {name: value for name, value in locals().items() if name != "self"}
        self._options |= {"classes": as_lists(classes), "grades": as_lists(grades)}
        self._settings, self._as_pandas = make_settings(self._options), False
        # How the rows are taken, without the arrays of any batch.
        stand_ins = dict.fromkeys(_COLUMNS) | {"truth": "", "score": ""}
        self._request = make_request(self._options | stand_ins)
        self._seen, self._updates = BatchProfile(), 0
        self._batches: list[Batch] = []
        self._held, self._pool_at = 0, _FIRST_POOLING

    @property
    def rows(self) -> int:
        """The number of rows so far."""
        return self._seen.profile.rows

    def update(
        self,
        data: "Data | None" = None,
        *,
        truth: Columns | None = None,
        score: NamedColumns | None = None,
        class_scores: NamedColumns | None = None,
        prediction: NamedColumns | None = None,
        weight: Columns | None = None,
        count: Columns | None = None,
        by: NamedColumns | None = None,
        by_each: NamedColumns | None = None,
        cluster: Columns | None = None,
    ) -> Self:
        """Add a batch: arrays by keyword, or a dataframe and the names of its columns.

        The values are copied. A batch that is refused leaves the accumulator as it was. A keyword
        that is left out has the value that the accumulator was made with.

        Parameters
        ----------
        data : dataframe, optional
            The batch. Without it, the other keywords are arrays.
        truth, score, class_scores, prediction : str, list of str, array-like or dict, optional
            The true labels and the models' outputs, as in `evaluate`.
        weight, count, cluster : str or array-like, optional
            Sampling weights, row counts and clusters, as in `evaluate`.
        by, by_each : str, list of str, array-like or dict, optional
            The segments, as in `evaluate`.

        Returns
        -------
        Accumulator
            This accumulator.

        Examples
        --------
        >>> import polars as pl
        >>> from clfeval import Accumulator
        >>> accumulator = Accumulator(truth="label", score="risk")
        >>> accumulator.update(pl.DataFrame({"label": [0, 1], "risk": [0.1, 0.4]}))
        <Accumulator of 2 rows>
        """
        given = locals()
        options = self._options | {
            name: given[name] for name in _COLUMNS if given[name] is not None
        }
        frame = None if data is None else open_frame(data)
        where = Where(self._updates, 0, "batch")
        seen, batch = read_batch(make_request(options), frame, where)
        as_pandas = holds_pandas(options, data)
        return self._add(seen, [] if batch is None else [batch], 1, as_pandas)

    def merge(self, other: "Accumulator") -> Self:
        """Add the rows of another accumulator.

        Parameters
        ----------
        other : Accumulator
            One that reads its rows with the same options. It is left as it is.

        Returns
        -------
        Accumulator
            This accumulator.

        Examples
        --------
        >>> from clfeval import Accumulator
        >>> first = Accumulator().update(truth=[0, 1], score=[0.1, 0.4])
        >>> second = Accumulator().update(truth=[0, 1], score=[0.6, 0.9])
        >>> first.merge(second)
        <Accumulator of 4 rows>
        """
        if not isinstance(other, Accumulator):
            raise InputError(f"merge takes another Accumulator, not a {type(other).__name__}")
        theirs = vars(other._request)
        if differing := [
            name for name, ours in vars(self._request).items() if not _same(ours, theirs[name])
        ]:
            raise InputError(
                f"The accumulators differ in {listing(differing)}. Make both with the same options"
            )
        return self._add(other._seen, other._batches, other._updates, other._as_pandas)

    def result(self) -> Evaluation:
        """Evaluate all the rows so far. More can be added afterward.

        Returns
        -------
        Evaluation
            The same as `evaluate` would give on those rows.

        Examples
        --------
        >>> from clfeval import Accumulator
        >>> accumulator = Accumulator().update(truth=[0, 1, 1, 0], prediction=[0, 1, 0, 0])
        >>> accumulator.result()["accuracy"].value
        0.75
        """
        rows = Batch.join(self._batches) if self._batches else None
        encoder = BatchEncoder(
            self._request, self._seen, None, lambda work, combine: work(cast(Batch, rows))
        )
        assert rows is not None
        if self._seen.size >= _FIRST_POOLING:
            rows = rows.pooled()
        backend = MemoryBackend(encoder.dataset(rows))
        context = make_context(backend, self._settings, self._options["baseline"])
        return Evaluation(context, as_pandas=self._as_pandas)

    def __repr__(self) -> str:
        return f"<Accumulator of {self.rows:,} rows>"

    def _add(self, seen: BatchProfile, batches: list[Batch], updates: int, as_pandas: bool) -> Self:
        self._seen = (self._seen + seen).checked()
        self._updates += updates
        self._as_pandas |= as_pandas
        self._held += sum(batch.size for batch in batches)
        self._batches += batches
        if self._held >= self._pool_at:
            self._batches = [Batch.join(self._batches).pooled()]
            self._held = self._batches[0].size
            self._pool_at = max(_FIRST_POOLING, 2 * self._held)
        return self


def _same(one: object, other: object) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    return bool(np.array_equal(np.array(one, object), np.array(other, object)))
