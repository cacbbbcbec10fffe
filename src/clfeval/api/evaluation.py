"""The result of `evaluate()`. Each method hands its work to an analysis."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Literal, cast

import polars as pl

from clfeval.analyses.backtest import backtest_table
from clfeval.analyses.calibration.recalibration import recalibrated
from clfeval.analyses.calibration.reliability import Kind, Strategy
from clfeval.analyses.calibration.table import calibration_subjects, reliability_table
from clfeval.analyses.checks.outcomes import Checks, check
from clfeval.analyses.comparison.table import comparison_table
from clfeval.analyses.context import Context
from clfeval.analyses.cuts import Cuts, ScoreValues
from clfeval.analyses.decision.table import decision_curve_table
from clfeval.analyses.estimate import Estimate
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.frames import to_pandas
from clfeval.analyses.gains import gains_table
from clfeval.analyses.included import as_result
from clfeval.analyses.labels.classes import worst_class_table
from clfeval.analyses.labels.confusion import Normalize, confused_pair_table, confusion_table
from clfeval.analyses.metrics import metric_entries, metric_table
from clfeval.analyses.notes import find_notes
from clfeval.analyses.ranking.section import curve_table
from clfeval.analyses.segments.table import gap_table
from clfeval.analyses.selection import (
    Label,
    Segment,
    class_number,
    segment_name,
    with_probabilities,
)
from clfeval.analyses.stability.reference import counterparts, names_a_segment
from clfeval.analyses.stability.table import stability_table
from clfeval.analyses.standard import make_document
from clfeval.analyses.stored import facts
from clfeval.analyses.stored.reading import OWN_KEYS
from clfeval.analyses.thresholds.choice import ThresholdChoice, choose_threshold
from clfeval.analyses.thresholds.goal import Bounds, Wish
from clfeval.analyses.thresholds.table import threshold_table
from clfeval.api.plots import Plots, write_plots
from clfeval.api.types import AnyPath, Columns, Data, DataFrame
from clfeval.core.errors import InputError, listing, option
from clfeval.core.forks import needs_polars, polars_would_hang
from clfeval.core.schema import Task
from clfeval.core.writing import check_not_input, write_text
from clfeval.inference.contrasts import Scale
from clfeval.metrics.declaration import Metric
from clfeval.report import text
from clfeval.report.blocks import Item
from clfeval.report.document import Document
from clfeval.report.json_result import to_json
from clfeval.report.result import Result


class Evaluation:
    """How good one or several models are, on all rows and on each segment.

    Without `model=`, a method that gives one model's result gives the baseline's. Each metric is
    computed when it is first needed.
    """

    def __init__(
        self,
        context: Context,
        *,
        as_pandas: bool = False,
        included: Mapping[str, Result] | None = None,
        input_paths: set[Path] | None = None,
    ) -> None:
        self._context, self._as_pandas, self._included = context, as_pandas, included or {}
        # No output may replace these. References join them, also for the copies of `including`.
        self._input_paths = set() if input_paths is None else input_paths

    @property
    def task(self) -> Task:
        """`binary`, `multiclass` or `multilabel`."""
        return self._context.task

    @property
    def rows(self) -> int:
        """The number of rows evaluated."""
        return self._context.schema.rows

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return list(self._context.names)

    @property
    def baseline(self) -> str:
        """The model that the others are compared with."""
        return self._context.names[self._context.baseline]

    @property
    def classes(self) -> list[str]:
        """The classes as text; for a binary task, the negative and then the positive."""
        return list(self._context.schema.classes)

    @property
    def segments(self) -> list[str]:
        """The segments' names: those of `by`, and then those of `by_each`."""
        return list(self._context.schema.segments)

    @property
    def notes(self) -> list[str]:
        """Things about the data or the results that a reader should not miss."""
        return list(self._context.remember(find_notes))

    @property
    def included(self) -> Mapping[str, object]:
        """The included results by name, as the tables and plain values that the JSON holds."""
        entries = {name: result.data() for name, result in self._included.items()}
        tables = {k: self._output(v) for k, v in entries.items() if isinstance(v, pl.DataFrame)}
        return MappingProxyType(entries | tables)

    @property
    def plot(self) -> Plots:
        """The charts: `ev.plot.roc()`, `ev.plot.confusion()` and so on."""
        return Plots(self._context)

    def __getitem__(self, metric: str | Metric) -> Estimate:
        return self.get(metric)

    def get(
        self,
        metric: str | Metric,
        *,
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
    ) -> Estimate:
        """One value with its interval."""
        context, schema = self._context, self._context.schema
        (declared,) = context.store.named(metric)
        name = None if segment is None else segment_name(schema, segment)
        return context.estimate(declared, context.model(model), name, class_number(schema, class_))

    def metrics(self, metrics: MetricNames = None) -> DataFrame:
        """A row for each model, segment, metric and class."""
        return self._output(metric_table(self._context, metrics))

    def compare(self, metrics: MetricNames = None, *, baseline: str | None = None) -> DataFrame:
        """Each model minus the baseline on the same rows, with an interval and a p-value.

        `p_holm` is adjusted for the number of challengers.
        """
        return self._output(comparison_table(self._context, metrics, self._context.model(baseline)))

    def gaps(
        self,
        metrics: MetricNames = None,
        *,
        reference: Segment | None = None,
        scale: Scale = "difference",
    ) -> DataFrame:
        """Each segment against all other rows, or against a `reference` segment of its grouping.

        `p_holm` is adjusted for the number of segments in the grouping. With `scale="ratio"`, the
        column `ratio` takes the place of `gap`.
        """
        return self._output(gap_table(self._context, metrics, None, reference, scale))

    def trivial(self, metric: str | Metric, *, class_: Label | None = None) -> float:
        """The score of a model that gives every row the base rates and the commonest label."""
        (declared,) = self._context.store.named(metric)
        return self._context.trivial(declared, class_number(self._context.schema, class_))

    def confusion(
        self,
        *,
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
        normalize: Normalize = None,
    ) -> DataFrame:
        """The confusion matrix: a row per true class, a column per predicted one.

        For a multilabel task without `class_`, a row per label with its four counts.
        """
        return self._output(
            confusion_table(self._context.select(model, segment, class_), normalize)
        )

    def confused_pairs(
        self, top: int = 10, *, model: str | None = None, segment: Segment | None = None
    ) -> DataFrame:
        """The commonest errors: which class was taken for which, and how often."""
        return self._output(confused_pair_table(self._context.select(model, segment), top))

    @needs_polars
    def worst_classes(
        self, metric: str | Metric = "f1", top: int = 10, *, model: str | None = None
    ) -> DataFrame:
        """The classes that do worst on a metric, with their support."""
        return self._output(
            worst_class_table(self._context, metric, self._context.model(model), top)
        )

    @needs_polars
    def curve(
        self,
        kind: str = "roc",
        *,
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
    ) -> DataFrame:
        """Every point of a curve: `roc`, `precision_recall`, `det`, `ks`, `gain` or `lift`.

        Without `model` or `class_`, the table holds every model's or class's curve.
        """
        return self._output(curve_table(self._context.select_each(model, segment, class_), kind))

    def check(self, *rules: str | Sequence[str]) -> Checks:
        """Test rules such as `roc_auc>=0.8`, `each:recall.low>=0.7` or `brier.difference.high<0`.

        A rule holds on all rows, or with `each:` on every segment, for every model and class
        unless it names one: `recall[model=forest, class=cat]>=0.7`. An undefined value never
        passes.
        """
        groups = (given if isinstance(given, list | tuple) else [given] for given in rules)
        return check(self._context, [cast(str, rule) for group in groups for rule in group])

    @needs_polars
    def thresholds(
        self,
        *,
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
        metrics: MetricNames = None,
        at: Cuts | None = None,
    ) -> DataFrame:
        """Every label metric and the queue rate with each distinct score as the threshold.

        metrics: just these.
        at: just these thresholds, in this order. A dict gives each model its own.
        """
        selections = self._context.select_each(model, segment, class_)
        return self._output(threshold_table(self._context, selections, metrics, at))

    def threshold(
        self,
        maximize: str | Metric | None = None,
        *,
        minimize: str | Metric | None = None,
        costs: Bounds = None,
        at_least: Bounds = None,
        at_most: Bounds = None,
        folds: int | None = 5,
        model: str | Sequence[str] | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
    ) -> ThresholdChoice:
        """The best threshold for a label metric or for costs; with several classes, one for each.

        costs: of `tp`, `fp`, `fn` and `tn`, by default 0. Alone, they are minimised.
        at_least, at_most: bounds on other metrics, such as `{"precision": 0.7}`.
        folds: for cross-fitting; 0 for none.
        model: by default the baseline. A list chooses for each of them that has scores.

        Of equally good thresholds, it takes the one with the fewest false positives, and then the
        most true ones.
        """
        models = self.baseline if model is None else model
        selections = self._context.select_each(models, segment, class_)
        wish = Wish(maximize, minimize, costs, at_least, at_most, folds)
        return choose_threshold(self._context, selections, wish)

    @needs_polars
    def decision_curve(
        self,
        risks: ScoreValues | None = None,
        *,
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
    ) -> DataFrame:
        """The net benefit of treating from each risk on, beside treating all and none.

        risks: probabilities; by default 0.01 to 0.99.
        """
        selections = with_probabilities(self._context.select_each(model, segment, class_))
        confidence = self._context.settings.intervals.level
        return self._output(decision_curve_table(selections, risks, confidence))

    @needs_polars
    def gains(
        self,
        bands: int = 10,
        *,
        edges: Cuts | None = None,
        by_segment: bool = False,
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
    ) -> DataFrame:
        """A row for each band of scores, riskiest first. Tied scores stay in one band.

        bands: how many equally full bands.
        edges: thresholds that part the bands, in place of that. A dict gives each model its own.
        by_segment: also give each segment's own table.
        """
        selections = self._context.select_each(model, segment, class_)
        return self._output(gains_table(selections, bands, edges, by_segment))

    @needs_polars
    def backtest(
        self,
        bands: int | None = None,
        *,
        edges: Cuts | None = None,
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
    ) -> DataFrame:
        """For each rating grade, then all together: are there more defaults than predicted?

        The grades are `bands` or `edges` of the probabilities, as in `gains`. Without those they
        are the segments of `by`, or else the distinct probabilities if there are at most 50, or
        else deciles.
        """
        selections = with_probabilities(self._context.select_each(model, segment, class_))
        return self._output(backtest_table(selections, bands, edges))

    @needs_polars
    def stability(
        self,
        reference: "Evaluation | Data | Columns | Segment | None" = None,
        *,
        reference_segment: Segment | None = None,
        bands: int = 10,
        edges: Cuts | None = None,
        per_band: bool = True,
        missing: Literal["error", "drop"] = "error",
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
    ) -> DataFrame:
        """The population stability index of all rows and of each segment, on a reference's bands.

        reference: an array of scores; a dataframe or path with the same score columns; another
            `Evaluation`; or the name of a segment.
        reference_segment: the segment to compare with. Unlike `reference`, it is never taken for
            a path.
        bands, edges: how the reference is cut, as in `gains`.
        per_band: a row for each band with its `term` of the `psi`; otherwise just the totals.
        missing: for gaps in the reference.
        """
        from clfeval.io.files.sources import source_files

        context = self._context
        if (reference is None) == (reference_segment is None):
            raise InputError(f"Give one of {option('reference')} and {option('reference_segment')}")
        selections = context.select_each(model, segment, class_)
        selections[0].view("stability")
        if reference is None or names_a_segment(context, reference):
            named = reference_segment if reference is None else cast(Segment, reference)
            references = context.select_each(model, named, class_)
        elif isinstance(reference, Evaluation):
            references = counterparts(context, selections, reference._context, missing)
            self._input_paths.update(reference._input_paths)
        else:
            references = counterparts(context, selections, reference, missing)
            self._input_paths.update(source_files(reference))
        return self._output(stability_table(selections, references, bands, edges, per_band))

    @needs_polars
    def calibration(
        self,
        kind: Kind = "bins",
        *,
        bins: int | None = None,
        strategy: Strategy = "uniform",
        model: str | None = None,
        segment: Segment | None = None,
        class_: Label | None = None,
        per_class: bool = False,
    ) -> DataFrame:
        """The `observed` rate, with an interval, against the `predicted` probability.

        kind: `bins`; `isotonic`, a row per block of the best rising fit; or `smooth`, a curve.
        bins, strategy: how many bins, and whether equally wide (`uniform`) or full (`quantile`).

        Without `model`, the table holds every model that has probabilities. With several classes
        it sets the best class's probability against being right, unless `class_` or `per_class`
        is given.
        """
        subjects = calibration_subjects(self._context, model, segment, class_, per_class)
        tables = (reliability_table(self._context, one, kind, bins, strategy) for one in subjects)
        return self._output(pl.concat(tables))

    @needs_polars
    def recalibration(
        self,
        methods: Sequence[str] | str | None = None,
        *,
        model: str | None = None,
        segment: Segment | None = None,
        folds: int = 5,
    ) -> "Evaluation":
        """Would recalibration help? An evaluation of the model and of each method, cross-fitted.

        Each row's probability comes from a calibrator fitted to the other folds, and clusters
        stay whole. `methods` are by default `platt`, `isotonic` and, where the scores allow it,
        `beta`.
        """
        context = recalibrated(self._context, self._context.select(model, segment), methods, folds)
        return Evaluation(context, as_pandas=self._as_pandas, input_paths=self._input_paths)

    def including(self, **results: object) -> "Evaluation":
        """A copy whose JSON, summary, report and workbook also hold these results, by name.

        A result is anything that a method here returns, any other table, or numbers and text in
        dicts and lists. Its name cannot be one of the JSON result's own keys.
        """
        if taken := sorted(OWN_KEYS.intersection(results)):
            raise InputError(
                f"The JSON result has its own {listing(taken)}. Include the result under another "
                f"name, such as my_{taken[0]}="
            )
        included = dict(self._included)
        for name, value in results.items():
            given = value._document() if isinstance(value, Evaluation) else value
            included[name] = as_result(self._context, name, given)
        return Evaluation(
            self._context,
            as_pandas=self._as_pandas,
            included=included,
            input_paths=self._input_paths,
        )

    @needs_polars
    def to_json(self, path: AnyPath | None = None) -> str:
        """The result as strict JSON, also written to `path` if there is one."""
        self._check_output(path)
        if (stored := self._context.stored.get("entries")) is not None:
            added = {name: result.data() for name, result in self._included.items()}
            return _written(to_json({**stored, **added}), path)
        entries = self._document().entries()
        entries[facts.KEY] = facts.facts_of(self._context, self._included)
        return _written(to_json(entries), path)

    @needs_polars
    def to_markdown(self, path: AnyPath | None = None) -> str:
        """The summary as Markdown, also written to `path` if there is one."""
        self._check_output(path)
        return _written(text.to_markdown(self._document().summary()), path)

    @needs_polars
    def to_html(self, path: AnyPath | None = None, title: str | None = None) -> str:
        """The report as one offline page, also written to `path` if there is one."""
        from clfeval.report.html.page import to_html

        self._check_output(path)
        metric_entries(self._context)  # All at once, so that they share their passes.
        return _written(to_html(self._document(), title), path)

    @needs_polars
    def to_excel(self, path: AnyPath) -> None:
        """Write a workbook: a summary, and every table of the JSON result."""
        from clfeval.report.excel import to_excel

        self._check_output(path)
        to_excel(self._document(), path)

    @needs_polars
    def to_plots(self, folder: AnyPath, format: Literal["png", "svg", "pdf"] = "png") -> list[Path]:
        """Write every chart that applies as `png`, `svg` or `pdf`. Returns the files' paths."""
        return write_plots(self._context, folder, format, self._input_paths)

    def __repr__(self) -> str:
        return text.to_text(self._summary())

    def _repr_html_(self) -> str:
        return text.to_notebook(self._summary())

    def _summary(self) -> list[Item]:
        if self._included and polars_would_hang():
            lack = (
                "Note: For the included results in a worker, start it with 'spawn' or 'forkserver'."
            )
            return [*make_document(self._context, {}).summary(), lack]
        return self._document().summary()

    def _document(self) -> Document:
        return make_document(self._context, self._included)

    def _output(self, table: pl.DataFrame) -> DataFrame:
        return to_pandas(table) if self._as_pandas else table

    def _check_output(self, path: AnyPath | None) -> None:
        if path is not None:
            check_not_input(path, self._input_paths)


def document_of(evaluation: Evaluation) -> Document:
    """For the command, which prints it to the terminal's width."""
    return evaluation._document()


def _written(content: str, path: AnyPath | None) -> str:
    if path is not None:
        write_text(path, content)
    return content
