"""What inference needs of the place where the rows are. `clfeval.backends` implements it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.schema import ALL_ROWS, Grouping, Schema
from clfeval.inference.design import SamplingDesign
from clfeval.inference.views import View
from clfeval.metrics.declaration import Metric
from clfeval.summaries.mean import Mean
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.sorted_rows import SortedRows


class Backend(ABC):
    """Summaries of rows, each with an entry for every segment of a grouping.

    A backend for `evaluate()` gives `table`, `ranking`, `means`, `segment` and `local_labels`.
    The other methods declare what else it can do, and by default it cannot.
    """

    schema: Schema

    @property
    def table(self) -> Dataset:
        """The rows without their scores. Those that agree in all else may be pooled into one."""
        raise NotImplementedError

    @abstractmethod
    def ranking(self, view: View, grouping: Grouping = ALL_ROWS) -> Ranking:
        """The ranking of one view."""

    def means(
        self, model: int, metrics: Sequence[Metric], grouping: Grouping = ALL_ROWS
    ) -> list[Mean]:
        """The moments of each per-row formula."""
        raise NotImplementedError

    def segment(self, grouping: Grouping, code: int) -> "Backend":
        """One segment alone."""
        raise NotImplementedError

    def table_design(self, grouping: Grouping = ALL_ROWS) -> SamplingDesign:
        """The independent units of `table`."""
        return SamplingDesign(self.table, grouping)

    def for_rankings(self, model: int, metrics: Sequence[Metric], grouping: Grouping) -> "Backend":
        """A backend for just these ranking metrics, which may share passes among the classes."""
        return self

    @property
    def local(self) -> "LocalBackend | None":
        """Access to single rows, if they are in this process's memory."""
        return None

    def local_labels(self) -> "LocalBackend":
        """The same, or else access to the rows of `table`, which serves the label metrics."""
        raise NotImplementedError

    def fetch_rows(self) -> Dataset | None:
        """All the rows, if they can be brought into memory."""
        return None if self.local is None else self.local.rows

    def row_variances(
        self, models: Sequence[int], metrics: Sequence[Metric], grouping: Grouping
    ) -> Sequence[Array | None]:
        """Where rows are not local: the variances of one model, or of one less another."""
        return [None] * len(metrics)


class LocalBackend(Backend):
    """A backend whose rows are at hand, as clusters and resamples need."""

    rows: Dataset

    @property
    def local(self) -> "LocalBackend":
        return self

    def local_labels(self) -> "LocalBackend":
        return self

    @abstractmethod
    def design(self, grouping: Grouping = ALL_ROWS) -> SamplingDesign:
        """The independent units of `rows`."""

    @abstractmethod
    def sorted_rows(self, view: View, grouping: Grouping) -> tuple[SortedRows, Ranking]:
        """A view's ranking, with the sorted rows that lead from its cells back to `rows`."""

    @abstractmethod
    def regrouped(self, codes: Array, size: int) -> tuple["LocalBackend", Grouping]:
        """The same rows under a new grouping."""
