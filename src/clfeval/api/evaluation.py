"""The result of `evaluate()`."""

import os
from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

import polars as pl

from clfeval.analyses.calibration import table as calibrating
from clfeval.analyses.checks import rules
from clfeval.analyses.estimate import Estimate
from clfeval.analyses.estimate_store import EstimateStore, Names, Settings
from clfeval.analyses.notes import find_notes
from clfeval.analyses.selection import (
    Selection,
    class_needed,
    class_number,
    model_number,
    segment_number,
)
from clfeval.analyses.tidy import from_pandas, tidy, to_pandas
from clfeval.analyses.trivial import trivial_rows
from clfeval.core.arrays import cached
from clfeval.core.errors import InputError
from clfeval.core.forks import needs_polars
from clfeval.core.schema import Task
from clfeval.core.writing import check_not_input, write_text
from clfeval.evaluation import banded, decisions, drift, tables
from clfeval.inference.estimating import IntervalSettings
from clfeval.inference.views import Backend
from clfeval.io.containers import library_of
from clfeval.metrics.declaration import Metric

if TYPE_CHECKING:
    from clfeval.api.plots import Plots

Path = str | os.PathLike[str]
Method = TypeVar("Method", bound=Callable[..., Any])


def _protecting_reference(method: Method) -> Method:
    """Count the files behind a method's `reference` among the evaluation's inputs."""

    @wraps(method)
    def protecting(self: "Evaluation", reference: Any = None, **options: Any) -> Any:
        from clfeval.io.files.sources import source_files

        table = method(self, reference, **options)
        if isinstance(reference, Evaluation):
            self.input_paths.update(reference.input_paths)
        elif not (isinstance(reference, str) and reference in self.segments):
            self.input_paths.update(source_files(reference))
        return table

    return cast(Method, protecting)


class Evaluation:
    """How good one or several models are, on all rows and on each segment.

    Without `model=`, a method that gives one model's result gives the baseline's. A metric
    that was not computed at first is computed when it is asked for.
    """

    def __init__(self, backend: Backend, settings: Settings) -> None:
        self.backend, self.settings, self.schema = backend, settings, backend.schema
        self.figures = EstimateStore(backend, settings)
        self.notes = find_notes(self.figures, self.figures.blocks())
        # Further results for the JSON, the report and the workbook; see `including`.
        self.extras: dict[str, Any] = {}
        # No output may replace these. References join them, also for the copies of `including`.
        self.input_paths = set(settings.input_paths)

    @property
    def task(self) -> Task:
        """`binary`, `multiclass` or `multilabel`."""
        return self.schema.task

    @property
    def rows(self) -> int:
        """The number of rows evaluated."""
        return self.schema.rows

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return [model.name for model in self.schema.models]

    @property
    def baseline(self) -> str:
        """The model that the others are compared with."""
        return self.models[self.settings.baseline]

    @property
    def classes(self) -> list[str]:
        """The classes as text; for a binary task, the negative and then the positive."""
        return list(self.schema.classes)

    @property
    def segments(self) -> list[str]:
        """The segments' names."""
        return list(self.schema.segments)

    def __getitem__(self, metric: str | Metric) -> Estimate:
        return self.get(metric)

    def get(
        self,
        metric: str | Metric,
        *,
        model: str | None = None,
        segment: Any = None,
        class_: Any = None,
    ) -> Estimate:
        """One figure with its interval."""
        (declared,) = self.figures.named(metric)
        number = self._model(model)
        where: tuple[int, ...] = (0 if segment is None else segment_number(self.schema, segment),)
        column = class_number(self.schema, class_)
        if self.figures.is_per_class(declared):
            if column is None:
                raise class_needed(self.schema, f"{declared.name} (unlike {declared.name}_macro)")
            where += (column,)
        elif column is not None:
            raise InputError(f"{declared.name} has one value for all the classes. Leave out class_")
        (found,) = self.figures.estimates([(number, declared)], segment is not None)
        value, low, high, std_error = (
            float(each[where]) for each in (found.value, found.low, found.high, found.std_error)
        )
        method, note = found.method if low == low else None, found.notes[found.note[where]]
        return Estimate(
            value, low, high, std_error, method, note, declared.name, self.models[number]
        )

    def metrics(self, metrics: Names = None) -> Any:
        """A row for each model, segment, metric and class."""
        return self.output(self.metric_table(metrics))

    def compare(self, metrics: Names = None, *, baseline: str | None = None) -> Any:
        """Each model minus the baseline on the same rows, with an interval and a p-value.

        `p_holm` is adjusted for the number of challengers.
        """
        return self.output(self.comparison_table(metrics, baseline=baseline))

    def gaps(self, metrics: Names = None) -> Any:
        """Each segment minus all other rows. `p_holm` is adjusted for the number of segments."""
        return self.output(self.gap_table(metrics))

    def trivial(self, metric: str | Metric, *, class_: Any = None) -> float:
        """The score of a model that gives every row the base rates and the commonest label."""
        (declared,) = self.figures.named(metric)
        by_row = declared.average == "samples" or declared.name == "accuracy"
        # Base rates do not say which labels occur together.
        if self.task == "multilabel" and by_row:
            return float("nan")
        return self._trivial.get(declared, class_=class_).value

    confusion = tables.confusion
    confused_pairs = tables.confused_pairs
    worst_classes = needs_polars(tables.worst_classes)
    curve = needs_polars(tables.curve)
    check = rules.check
    thresholds = needs_polars(decisions.thresholds)
    threshold = decisions.threshold
    decision_curve = needs_polars(decisions.decision_curve)
    gains = needs_polars(banded.gains)
    backtest = needs_polars(banded.backtest)
    stability = needs_polars(_protecting_reference(drift.stability))
    calibration = needs_polars(calibrating.calibration)
    recalibration = needs_polars(calibrating.recalibration)

    @property
    def plot(self) -> "Plots":
        """The charts: `ev.plot.roc()`, `ev.plot.confusion()` and so on."""
        from clfeval.api.plots import Plots

        return Plots(self)

    def including(self, **results: Any) -> "Evaluation":
        """A copy whose JSON, summary, report and workbook also hold these results, by name."""
        twin = copy(self)
        framed = (k for k, v in results.items() if library_of(v) == "pandas" and v.ndim == 2)
        twin.extras = {**self.extras, **results, **{k: from_pandas(results[k]) for k in framed}}
        return twin

    @needs_polars
    def to_json(self, path: Path | None = None) -> str:
        """The result as strict JSON, also written to `path` if there is one."""
        from clfeval.report.json_result import to_json

        self._check_output(path)
        return _written(to_json(self), path)

    @needs_polars
    def to_markdown(self, path: Path | None = None) -> str:
        """The summary as Markdown, also written to `path` if there is one."""
        from clfeval.report.text import to_markdown

        self._check_output(path)
        return _written(to_markdown(self), path)

    @needs_polars
    def to_html(self, path: Path | None = None, title: str | None = None) -> str:
        """The report as one offline page, also written to `path` if there is one."""
        from clfeval.report.html.page import to_html

        self._check_output(path)
        return _written(to_html(self, title), path)

    @needs_polars
    def to_excel(self, path: Path) -> None:
        """Write a workbook: a summary, and every table of the JSON result."""
        from clfeval.report.excel import to_excel

        self._check_output(path)
        to_excel(self, path)

    @needs_polars
    def to_plots(self, folder: Path, format: str = "png") -> list[os.PathLike[str]]:
        """Write every chart that applies as `png`, `svg` or `pdf`. Returns the files' paths."""
        from clfeval.api.plots import write_plots

        return [*write_plots(self, folder, format)]

    def __repr__(self) -> str:
        from clfeval.report.text import to_text

        return to_text(self)

    def _repr_html_(self) -> str:
        from clfeval.report.text import to_notebook

        return to_notebook(self)

    # What follows serves the methods above, the charts and the writers. Tables are Polars.

    def metric_table(self, metrics: Names = None, *, segments: bool = True) -> pl.DataFrame:
        return tidy(self.schema, self.figures.blocks(metrics, segments))

    def comparison_table(
        self, metrics: Names = None, *, baseline: str | None = None, segments: bool = True
    ) -> pl.DataFrame:
        return self.figures.comparisons(metrics, self._model(baseline), segments)

    def gap_table(self, metrics: Names = None) -> pl.DataFrame:
        return self.figures.gaps(metrics)

    def output(self, table: pl.DataFrame) -> Any:
        """As pandas if pandas went in."""
        return to_pandas(table) if self.settings.as_pandas else table

    def select(
        self, model: str | None = None, segment: Any = None, class_: Any = None
    ) -> Selection:
        backend, name = self.backend, None
        if segment is not None:
            code = segment_number(self.schema, segment)
            backend, name = backend.segment(code), self.schema.segments[code]
        return Selection(backend, self._model(model), class_number(self.schema, class_), name)

    def select_each(
        self, model: str | None = None, segment: Any = None, class_: Any = None
    ) -> list[Selection]:
        """Like `select`, but None stands for every model that has scores, and for every class."""
        one = self.select(model, segment, class_)
        scored = [k for k, each in enumerate(self.schema.models) if each.kind and model is None]
        every = class_ is None and self.task != "binary"
        classes = range(len(self.schema.classes)) if every else [one.class_]
        return [one._replace(number=k, class_=c) for k in scored or [one.number] for c in classes]

    def _model(self, model: str | None) -> int:
        return self.settings.baseline if model is None else model_number(self.schema, model)

    @cached
    def _trivial(self) -> "Evaluation":
        plain = Settings((), IntervalSettings("none"), parameters=self.settings.parameters)
        return Evaluation(trivial_rows(self.backend), plain)

    def _check_output(self, path: Path | None) -> None:
        if path is not None:
            check_not_input(path, self.input_paths)


def _written(text: str, path: Path | None) -> str:
    if path is not None:
        write_text(path, text)
    return text
