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
from clfeval.analyses.cuts import Cuts, ScoreValues, checked_cuts
from clfeval.analyses.decision.table import decision_curve_table
from clfeval.analyses.estimate import Estimate
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.frames import to_pandas
from clfeval.analyses.gains import gains_table
from clfeval.analyses.included import as_result, as_value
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

    It comes from `evaluate`, `Accumulator.result` or `load`. Print it for a summary.
    `ev["roc_auc"]` is short for `ev.get("roc_auc")`. Each metric is computed when it is first
    needed. Without `model`, a method that gives one model's result gives the baseline's.

    Tables are pandas dataframes if pandas went in, and otherwise Polars ones. In a table,
    `segment` is null for all rows, and `class` is null for a result that is not of one class
    among several. With weights, columns that count rows hold sums of weights.

    Examples
    --------
    >>> from clfeval import evaluate
    >>> path, models = "examples/breast_cancer.csv", ["logistic", "forest"]
    >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score=models, by="size")
    >>> ev.task, ev.rows, ev.models, ev.segments
    ('binary', 569, ['logistic', 'forest'], ['large', 'small'])
    >>> print(ev["roc_auc"])
    0.938 (0.917 to 0.955)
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
        """The included results by name, as tables and plain values. Checks stay `Checks`."""
        entries = {name: as_value(result) for name, result in self._included.items()}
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
        """Give one value with its interval.

        Parameters
        ----------
        metric : str or Metric
            A metric's name, or your own from `clfeval.metric`.
        model : str, optional
            The model's name. By default, the baseline.
        segment : str or tuple, optional
            Use only this segment's rows. A tuple holds a value for each column of `by`.
        class_ : label, optional
            The class, for a metric that has a value for each.

        Returns
        -------
        Estimate
            The `value`, with its interval from `low` to `high`.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path, models = "examples/breast_cancer.csv", ["logistic", "forest"]
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score=models, by="size")
        >>> print(ev.get("recall", model="forest", segment="large"))
        0.839 (0.778 to 0.885)
        """
        context, schema = self._context, self._context.schema
        (declared,) = context.store.named(metric)
        name = None if segment is None else segment_name(schema, segment)
        return context.estimate(declared, context.model(model), name, class_number(schema, class_))

    def metrics(self, metrics: MetricNames = None) -> DataFrame:
        """Give a table of the metrics with their intervals.

        Parameters
        ----------
        metrics : str, Metric or list, optional
            Only these. By default, all the evaluation's metrics.

        Returns
        -------
        DataFrame
            A row for each model, segment, metric and class.

            - `model`, `segment`, `class`, `metric`: what the row describes.
            - `value`: the metric's value, or NaN if it is undefined.
            - `low`, `high`, `std_error`: its interval and standard error.
            - `method`, `note`: how the interval was computed, and any caveat.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> ev.metrics(["roc_auc", "recall"])["value"].round(3).to_list()
        [0.938, 0.774]
        """
        return self._output(metric_table(self._context, metrics))

    def compare(self, metrics: MetricNames = None, *, baseline: str | None = None) -> DataFrame:
        """Compare each model with the baseline on the same rows.

        Parameters
        ----------
        metrics : str, Metric or list, optional
            The metrics to compare. By default, the main ones, or those given to `evaluate`.
        baseline : str, optional
            The model to compare with. By default, the evaluation's baseline.

        Returns
        -------
        DataFrame
            A row for each challenger, segment, metric and class.

            - `model`, `baseline`, `segment`, `class`, `metric`: what the row describes.
            - `difference`: the model's value minus the baseline's.
            - `low`, `high`, `std_error`: its interval and standard error.
            - `p_value`: for the hypothesis of no difference.
            - `p_holm`: the same, adjusted for the number of challengers.
            - `method`, `note`: how the interval was computed, and any caveat.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path, models = "examples/breast_cancer.csv", ["logistic", "forest"]
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score=models, by="size")
        >>> row = ev.compare("roc_auc").row(0, named=True)
        >>> row["model"], round(row["difference"], 3), round(row["p_value"], 2)
        ('forest', 0.007, 0.13)
        """
        return self._output(comparison_table(self._context, metrics, self._context.model(baseline)))

    def gaps(
        self,
        metrics: MetricNames = None,
        *,
        reference: Segment | None = None,
        scale: Scale = "difference",
    ) -> DataFrame:
        """Compare each segment with all other rows, or with a reference segment.

        Parameters
        ----------
        metrics : str, Metric or list, optional
            The metrics to compare. By default, the main ones, or those given to `evaluate`.
        reference : str or tuple, optional
            The segment to compare with. The table then holds only the segments of its grouping.
        scale : {"difference", "ratio"}, default "difference"
            Whether to subtract or to divide.

        Returns
        -------
        DataFrame
            A row for each model, segment, metric and class.

            - `model`, `segment`, `class`, `metric`: what the row describes.
            - `gap`: the segment's value minus that of the other rows or of the reference. With
              `scale="ratio"`, the column `ratio` takes its place.
            - `low`, `high`, `std_error`: its interval and standard error.
            - `p_value`: for the hypothesis of no gap.
            - `p_holm`: the same, adjusted for the number of segments in the grouping.
            - `method`, `note`: how the interval was computed, and any caveat.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path, models = "examples/breast_cancer.csv", ["logistic", "forest"]
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score=models, by="size")
        >>> row = ev.gaps("brier").row(0, named=True)
        >>> row["model"], row["segment"], round(row["gap"], 3)
        ('logistic', 'large', 0.046)
        """
        return self._output(gap_table(self._context, metrics, None, reference, scale))

    def trivial(self, metric: str | Metric, *, class_: Label | None = None) -> float:
        """Score a model that gives every row the base rates and the commonest label.

        Parameters
        ----------
        metric : str or Metric
            A metric's name, or your own from `clfeval.metric`.
        class_ : label, optional
            The class, for a metric that has a value for each.

        Returns
        -------
        float
            The value that a useful model should beat, or NaN if it is undefined.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> round(ev.trivial("accuracy"), 3)
        0.627
        """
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
        """Give the confusion matrix.

        Parameters
        ----------
        model : str, optional
            The model's name. By default, the baseline.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Give the two-by-two matrix of this class against the rest.
        normalize : {"true", "pred", "all"}, optional
            Give shares of each true class, of each predicted class or of all rows, not counts.

        Returns
        -------
        DataFrame
            A row for each true class, which is named in `truth`, and a column for each predicted
            class. A multilabel task without `class_` has a row for each label, with the columns
            `class`, `tp`, `fp`, `fn` and `tn`.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> truth = ["cat", "cat", "dog", "dog", "fox"]
        >>> ev = evaluate(truth=truth, prediction=["cat", "dog", "dog", "dog", "cat"])
        >>> ev.confusion().columns
        ['truth', 'cat', 'dog', 'fox']
        >>> ev.confusion().rows()
        [('cat', 1, 1, 0), ('dog', 0, 2, 0), ('fox', 1, 0, 0)]
        """
        return self._output(
            confusion_table(self._context.select(model, segment, class_), normalize)
        )

    def confused_pairs(
        self, top: int = 10, *, model: str | None = None, segment: Segment | None = None
    ) -> DataFrame:
        """Give the commonest errors of a multiclass task.

        Parameters
        ----------
        top : int, default 10
            The most pairs to give.
        model : str, optional
            The model's name. By default, the baseline.
        segment : str or tuple, optional
            Use only this segment's rows.

        Returns
        -------
        DataFrame
            A row for each pair of classes, commonest first.

            - `truth`, `predicted`: which class was taken for which.
            - `rows`: how often.
            - `share_of_class`: those rows as a share of the true class.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> truth = ["cat", "cat", "dog", "dog", "fox"]
        >>> ev = evaluate(truth=truth, prediction=["cat", "dog", "dog", "dog", "cat"])
        >>> ev.confused_pairs().rows()
        [('cat', 'dog', 1, 0.5), ('fox', 'cat', 1, 1.0)]
        """
        return self._output(confused_pair_table(self._context.select(model, segment), top))

    @needs_polars
    def worst_classes(
        self, metric: str | Metric = "f1", top: int = 10, *, model: str | None = None
    ) -> DataFrame:
        """Give the classes that do worst on a metric.

        Parameters
        ----------
        metric : str or Metric, default "f1"
            A metric that has a value for each class.
        top : int, default 10
            The most classes to give.
        model : str, optional
            The model's name. By default, the baseline.

        Returns
        -------
        DataFrame
            A row for each class, worst first.

            - `model`, `class`, `metric`: what the row describes.
            - `value`: the metric's value for the class.
            - `low`, `high`, `std_error`: its interval and standard error.
            - `method`, `note`: how the interval was computed, and any caveat.
            - `support`: the rows that truly have the class.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> truth = ["cat", "cat", "dog", "dog", "fox"]
        >>> ev = evaluate(truth=truth, prediction=["cat", "dog", "dog", "dog", "cat"])
        >>> ev.worst_classes("recall", top=2).select("class", "value").rows()
        [('fox', 0.0), ('cat', 0.5)]
        """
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
        """Give every point of a curve.

        Parameters
        ----------
        kind : {"roc", "precision_recall", "det", "ks", "gain", "lift"}, default "roc"
            Which curve.
        model : str, optional
            Only this model. By default, every model that has scores.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Only this class, against the rest. By default, each of several classes.

        Returns
        -------
        DataFrame
            A row for each point, with `model`, `segment`, `class` and `threshold`. The other
            columns depend on `kind`.

            - "roc": `fpr` and `tpr`.
            - "precision_recall": `recall` and `precision`.
            - "det": `fpr` and `fnr`.
            - "ks": `tpr`, `fpr` and the `gap` between them.
            - "gain": `share_of_rows` and `share_of_positives`.
            - "lift": `share_of_rows` and `lift`.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ev.curve("roc").select("fpr", "tpr").rows()
        [(0.0, 0.0), (0.0, 0.5), (0.5, 0.5), (0.5, 1.0), (1.0, 1.0)]
        """
        return self._output(curve_table(self._context.select_each(model, segment, class_), kind))

    def check(self, *rules: str | Sequence[str]) -> Checks:
        """Test the results against rules. An undefined value never passes.

        Parameters
        ----------
        *rules : str or list of str
            Rules such as `"roc_auc>=0.8"`, `"each:recall.low>=0.7"` or `"brier.difference.high<0"`.
            A rule holds on all rows, or with `each:` on every segment. It holds for every model and
            class unless it names one, as in `"recall[model=forest, class=cat]>=0.7"`.

        Returns
        -------
        Checks
            Every outcome. It is true only if all of them passed.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path, models = "examples/breast_cancer.csv", ["logistic", "forest"]
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score=models, by="size")
        >>> ev.check("roc_auc>=0.9")
        pass  roc_auc>=0.9  model 'logistic': 0.9385
        pass  roc_auc>=0.9  model 'forest': 0.9452
        2 checks passed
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
        """Give every label metric with each distinct score as the threshold.

        Parameters
        ----------
        model : str, optional
            Only this model. By default, every model that has scores.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Only this class, against the rest. By default, each of several classes.
        metrics : str, Metric or list, optional
            Only these label metrics.
        at : list or dict, optional
            Only these thresholds, in this order. A dict gives each model its own.

        Returns
        -------
        DataFrame
            A row for each model, class and threshold, with `model`, `segment`, `class`,
            `threshold` and a column for each metric. By default those are `tp`, `fp`, `fn`, `tn`,
            the other label metrics, `queue_rate` (the share of rows flagged) and, for
            probabilities, `net_benefit`.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> table = ev.thresholds(at=[0.3, 0.7])
        >>> table.select("threshold", "recall", "queue_rate").rows()
        [(0.3, 1.0, 0.75), (0.7, 0.5, 0.25)]
        """
        selections = self._context.select_each(model, segment, class_)
        at = checked_cuts(at, "at", selections)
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
        """Choose the best threshold for a label metric or for costs.

        Give `maximize`, `minimize` or `costs`. Of equally good thresholds, it takes the one with
        the fewest false positives, and then the most true positives.

        Parameters
        ----------
        maximize : str or Metric, optional
            The label metric to make highest.
        minimize : str or Metric, optional
            The label metric to make lowest.
        costs : dict, optional
            The costs of `tp`, `fp`, `fn` and `tn`, each 0 by default. Without `maximize` or
            `minimize`, the cost is minimised.
        at_least, at_most : dict, optional
            Bounds on other metrics, such as `{"precision": 0.7}`.
        folds : int, default 5
            The number of folds for cross-fitting, or 0 for none.
        model : str or list of str, optional
            By default, the baseline. A list chooses for each of its models that has scores.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Only this class. By default, each of several classes gets its own threshold.

        Returns
        -------
        ThresholdChoice
            The threshold's `value` and spread, and the metrics there, in-sample and cross-fitted.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> round(ev.threshold("f1").value, 3)
        0.542
        >>> round(ev.threshold("recall", at_least={"precision": 0.9})["recall"], 3)
        0.693
        >>> round(ev.threshold(costs={"fp": 1, "fn": 5}).value, 3)
        0.169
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
        """Give the net benefit of treating from each risk on, beside treating all and none.

        Parameters
        ----------
        risks : list of float, optional
            Probabilities, from 0 to below 1. By default, 0.01 to 0.99.
        model : str, optional
            Only this model. By default, every model that has probabilities.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Only this class, against the rest. By default, each of several classes.

        Returns
        -------
        DataFrame
            A row for each model, class and risk.

            - `model`, `segment`, `class`: what the row describes.
            - `risk`: rows with this probability or more are treated.
            - `net_benefit`, `low`, `high`: the model's net benefit, and its interval.
            - `treat_all`, `treat_none`: the net benefit of treating every row, and no row.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> row = ev.decision_curve([0.2]).row(0, named=True)
        >>> round(row["net_benefit"], 3), round(row["treat_all"], 3)
        (0.306, 0.216)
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
        """Give the gains table: what each band of scores holds. Tied scores stay in one band.

        Parameters
        ----------
        bands : int, default 10
            How many equally full bands.
        edges : list or dict, optional
            Thresholds between the bands, in place of `bands`. A dict gives each model its own.
        by_segment : bool, default False
            Also give each segment's own table.
        model : str, optional
            Only this model. By default, every model that has scores.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Only this class, against the rest. By default, each of several classes.

        Returns
        -------
        DataFrame
            A row for each band, riskiest first.

            - `model`, `segment`, `class`: what the row describes.
            - `band`, `min_score`, `max_score`: the band's number from 1, and its scores.
            - `rows`, `positives`, `negatives`: what the band holds.
            - `rate`, `odds`: its positives over its rows, and over its negatives.
            - `lift`: its rate over the base rate.
            - `share_of_rows`, `share_of_positives`, `share_of_negatives`: the shares in this band
              and those before it.
            - `ks`: the gap between those shares of positives and of negatives.
            - `cumulative_rate`, `cumulative_lift`: the rate and lift down to this band.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> ev.gains(4).select("band", "rows", "positives").rows()
        [(1, 142, 130), (2, 142, 65), (3, 143, 16), (4, 142, 1)]
        """
        selections = self._context.select_each(model, segment, class_)
        edges = checked_cuts(edges, "edges", selections)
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
        """Test whether each rating grade has more defaults than predicted.

        Without `bands` or `edges`, the grades are the segments of `by`. Without those, they are the
        distinct probabilities if there are at most 50, and otherwise deciles.

        Parameters
        ----------
        bands : int, optional
            Make this many equally full grades of the probabilities, as in `gains`.
        edges : list or dict, optional
            The probabilities between the grades. A dict gives each model its own.
        model : str, optional
            Only this model. By default, every model that has probabilities.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Only this class, against the rest. By default, each of several classes.

        Returns
        -------
        DataFrame
            A row for each grade, and then one for all together, whose `grade` is null.

            - `model`, `segment`, `class`: what the row describes.
            - `grade`, `min_score`, `max_score`: the grade's name, and its probabilities.
            - `rows`, `defaults`: its rows, and the positives among them.
            - `default_rate`, `mean_probability`: the observed rate, and the predicted one.
            - `effective_rows`: the sample size of the tests, allowing for weights and clusters.
            - `jeffreys_p`, `binomial_p`: one-sided p-values. A small one means too many defaults.
            - `note`: why a test is rough or absent.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[1, 0, 1, 0], score=[0.1, 0.1, 0.02, 0.02], count=[20, 80, 2, 98])
        >>> table = ev.backtest()
        >>> table.select("grade", "default_rate").rows()
        [('1', 0.2), ('2', 0.02), (None, 0.11)]
        >>> table["binomial_p"].round(3).to_list()
        [0.002, 0.597, 0.005]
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
        """Give the population stability index (PSI) of the scores, on a reference's bands.

        Give either `reference` or `reference_segment`. All rows and each segment are compared with
        it. If it is a segment, only the other segments of its grouping are.

        Parameters
        ----------
        reference : array-like, dataframe, path, Evaluation or str, optional
            An array of scores, a dataframe or file with the same score columns, another
            evaluation, or the name of a segment.
        reference_segment : str or tuple, optional
            The segment to compare with. Unlike `reference`, it is never taken for a path.
        bands : int, default 10
            How many equally full bands the reference is cut into, as in `gains`.
        edges : list or dict, optional
            Thresholds between the bands, in place of `bands`. A dict gives each model its own.
        per_band : bool, default True
            Give a row for each band. Otherwise, give only the totals.
        missing : {"error", "drop"}, default "error"
            What to do with missing values in the reference.
        model : str, optional
            Only this model. By default, every model that has scores.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Only this class, against the rest. By default, each of several classes.

        Returns
        -------
        DataFrame
            A row for each model, segment, class and band.

            - `model`, `segment`, `class`: what the row describes.
            - `band`, `min_score`, `max_score`: the band's number, and the reference's scores in it.
            - `reference_rows`, `rows`: the rows of the reference, and of this evaluation.
            - `reference_share`, `share`: the same as shares.
            - `term`: the band's part of the index.
            - `psi`: the index, which is the sum of the terms.
            - `note`: any caveat, such as an empty band.

            With `per_band=False`, it has only `model`, `segment`, `class`, `reference_rows`,
            `rows`, `psi` and `note`.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> table = ev.stability([0.1, 0.2, 0.3, 0.8], edges=[0.5])
        >>> table.select("reference_share", "share").rows()
        [(0.25, 0.5), (0.75, 0.5)]
        >>> round(table["psi"][0], 3)
        0.275
        """
        from clfeval.io.files.sources import source_files

        context = self._context
        if (reference is None) == (reference_segment is None):
            raise InputError(f"Give one of {option('reference')} and {option('reference_segment')}")
        selections = context.select_each(model, segment, class_)
        selections[0].view("stability")
        edges = checked_cuts(edges, "edges", selections)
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
        """Give the observed rate of positives against the predicted probability.

        A multiclass task sets the best class's probability against being right, unless `class_` or
        `per_class` is given.

        Parameters
        ----------
        kind : {"bins", "isotonic", "smooth"}, default "bins"
            A row for each bin, for each block of the best rising fit, or for each point of a curve.
        bins : int, optional
            How many bins. By default, the `calibration_bins` of `evaluate`.
        strategy : {"uniform", "quantile"}, default "uniform"
            Whether the bins are equally wide or equally full.
        model : str, optional
            Only this model. By default, every model that has probabilities.
        segment : str or tuple, optional
            Use only this segment's rows.
        class_ : label, optional
            Only this class, against the rest.
        per_class : bool, default False
            Give every class of a multiclass task, each against the rest.

        Returns
        -------
        DataFrame
            A row for each bin, block or point, lowest probabilities first.

            - `model`, `segment`, `class`: what the row describes.
            - `score_from`, `score_to`: the probabilities that it spans.
            - `rows`, `positives`: what it holds.
            - `predicted`: its mean probability.
            - `observed`, `low`, `high`: its rate of positives, and that rate's interval.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ev.calibration(bins=2).select("predicted", "observed").rows()
        [(0.25, 0.5), (0.75, 0.5)]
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
        """Find out whether recalibration would help.

        Each row's probability comes from a calibrator fitted to the other folds. Clusters stay
        whole.

        Parameters
        ----------
        methods : str or list of str, optional
            The calibrators to try. By default "platt", "isotonic" and, where the scores allow it,
            "beta".
        model : str, optional
            The model's name. By default, the baseline.
        segment : str or tuple, optional
            Use only this segment's rows.
        folds : int, default 5
            The number of folds for cross-fitting.

        Returns
        -------
        Evaluation
            Of the model as `uncalibrated`, and of a model named after each method.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> trial = ev.recalibration()
        >>> trial.models
        ['uncalibrated', 'platt', 'isotonic', 'beta']
        >>> round(trial.get("brier", model="platt").value, 2)
        0.1
        """
        context = recalibrated(self._context, self._context.select(model, segment), methods, folds)
        return Evaluation(context, as_pandas=self._as_pandas, input_paths=self._input_paths)

    def including(self, **results: object) -> "Evaluation":
        """Make a copy whose JSON, summary, report and workbook also hold these results.

        Parameters
        ----------
        **results
            The results, by name. A result is anything that a method here returns, any other table,
            or numbers and text in dicts and lists. Its name cannot be one of the JSON result's own
            keys.

        Returns
        -------
        Evaluation
            The copy. This evaluation is left as it is.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> full = ev.including(cutoff=ev.threshold("f1"), release={"version": 3})
        >>> list(full.included)
        ['cutoff', 'release']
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
        """Give the result as strict JSON, which `load` opens again.

        Parameters
        ----------
        path : str or path, optional
            Also write it to this file, which cannot be one of the input files.

        Returns
        -------
        str
            The JSON.

        Examples
        --------
        >>> import json
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> json.loads(ev.to_json())["rows"]
        4
        """
        self._check_output(path)
        if (stored := self._context.stored.get("entries")) is not None:
            added = {name: result.data() for name, result in self._included.items()}
            return _written(to_json({**stored, **added}), path)
        entries = self._document().entries()
        entries[facts.KEY] = facts.facts_of(self._context, self._included)
        return _written(to_json(entries), path)

    @needs_polars
    def to_markdown(self, path: AnyPath | None = None) -> str:
        """Give the summary as Markdown.

        Parameters
        ----------
        path : str or path, optional
            Also write it to this file, which cannot be one of the input files.

        Returns
        -------
        str
            The Markdown.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> "| Ranking | logistic |" in ev.to_markdown("summary.md")
        True
        """
        self._check_output(path)
        return _written(text.to_markdown(self._document().summary()), path)

    @needs_polars
    def to_html(self, path: AnyPath | None = None, title: str | None = None) -> str:
        """Give the report as one page that needs no network.

        Parameters
        ----------
        path : str or path, optional
            Also write it to this file, which cannot be one of the input files.
        title : str, optional
            The page's title.

        Returns
        -------
        str
            The HTML.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> page = ev.to_html("report.html", title="Biopsy model")
        >>> "<title>Biopsy model</title>" in page
        True
        """
        from clfeval.report.html.page import to_html

        self._check_output(path)
        metric_entries(self._context)  # All at once, so that they share their passes.
        return _written(to_html(self._document(), title), path)

    @needs_polars
    def to_excel(self, path: AnyPath) -> None:
        """Write a workbook with a summary, and every table of the JSON result.

        Parameters
        ----------
        path : str or path
            The file to write. It cannot be one of the input files.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ev.to_excel("result.xlsx")
        """
        from clfeval.report.excel import to_excel

        self._check_output(path)
        to_excel(self._document(), path)

    @needs_polars
    def to_plots(self, folder: AnyPath, format: Literal["png", "svg", "pdf"] = "png") -> list[Path]:
        """Write every chart that applies, each to a file named after it.

        Parameters
        ----------
        folder : str or path
            Where to write them. It is made if it does not exist.
        format : {"png", "svg", "pdf"}, default "png"
            The files' format.

        Returns
        -------
        list of Path
            The files' paths.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 1, 1, 0], prediction=[0, 1, 0, 0])
        >>> [path.name for path in ev.to_plots("charts", "svg")]
        ['confusion.svg']
        """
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
