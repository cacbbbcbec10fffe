"""Dask dataframes. Records are the items of a bag."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

import dask
import dask.bag

from clfeval.backends.partitions import FAN_IN, Record, by_sender, combined
from clfeval.io.batches.profile import BatchProfile, Where, read_batch
from clfeval.io.frame import MemoryFrame
from clfeval.io.request import Request

T = TypeVar("T")

# The classes' positive scores are sent to the workers on purpose, and `Limits` bounds them.
_LARGE_GRAPHS = {"distributed.admin.large-graph-warning-threshold": "1GB"}


def read_dask(data: Any, request: Request, names: Sequence[str]) -> "DaskPartitions":
    """What `read_batch` gives for each partition."""
    narrow = data[[column for column in data.columns if str(column) in names]]
    read = dask.delayed(partial(_read, request))
    records = [read(part, number) for number, part in enumerate(narrow.to_delayed())]
    # Without a cluster, a bag would start processes where the dataframe uses threads.
    scheduler = dask.base.get_scheduler(collections=[narrow])
    return DaskPartitions(dask.bag.from_delayed(records), scheduler, optimize=False)


def _read(request: Request, part: Any, number: int) -> list[tuple[int, tuple[BatchProfile, Any]]]:
    return [(number, read_batch(request, MemoryFrame(part), Where(number, 0, "partition")))]


class DaskPartitions:
    """What is persisted is freed by Dask itself, when nothing refers to it any more.

    `optimize` is false until the dataframe's own tasks have been persisted. They are optimised
    already, and a bag's optimiser would rebuild the barrier of a merge or sort as a plain task.
    """

    def __init__(self, bag: Any, scheduler: Any, optimize: bool = True) -> None:
        self.bag, self.scheduler, self.optimize = bag, scheduler, optimize

    def _each(self, work: Callable[[Iterable[Record]], Iterable[Any]]) -> Any:
        # As a task of its own, the work and all that it holds are sent once.
        return self.bag.map_partitions(_apply, dask.delayed(_Work(work), traverse=False))

    def _run(self, start: Callable[..., Any]) -> Any:
        with dask.config.set(_LARGE_GRAPHS):
            return start(scheduler=self.scheduler, optimize_graph=self.optimize)

    def map(self, work: Callable[[int, Any], Iterable[Record]]) -> "DaskPartitions":
        def made(records: Iterable[Record]) -> Iterator[Record]:
            return (new for record in records for new in work(*record))

        return DaskPartitions(self._each(made), self.scheduler, self.optimize)

    def shuffle(
        self, spread: int | None = None, also: "DaskPartitions | None" = None
    ) -> "DaskPartitions":
        bag = self.bag if also is None else dask.bag.concat([self.bag, also.bag])
        groups = bag.groupby(itemgetter(0), shuffle="tasks")
        optimize = self.optimize and (also is None or also.optimize)
        return DaskPartitions(groups.map(_without_keys), self.scheduler, optimize)

    def persist(self) -> "DaskPartitions":
        return DaskPartitions(self._run(self.bag.persist), self.scheduler)

    def collect(self, work: Callable[[int, Any], T]) -> list[tuple[int, T]]:
        results = self._each(lambda records: ((key, work(key, value)) for key, value in records))
        return by_sender(self._run(results.compute))

    def fold(self, work: Callable[[int, Any], T], combine: Callable[[T, T], T]) -> T | None:
        results = self._each(lambda records: (work(*record) for record in records))
        together = partial(combined, combine)
        total: T | None = self._run(results.reduction(together, together, FAN_IN).compute)
        return total


class _Work:
    """A plain object, in which Dask does not look for tasks."""

    def __init__(self, run: Callable[[Iterable[Record]], Iterable[Any]]) -> None:
        self.run = run


def _apply(records: Iterable[Record], work: _Work) -> list[Any]:
    return list(work.run(records))


def _without_keys(group: tuple[int, list[Record]]) -> Record:
    return group[0], [value for _, value in group[1]]
