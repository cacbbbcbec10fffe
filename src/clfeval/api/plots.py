"""`ev.plot`, and `ev.to_plots`."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict, Unpack

from clfeval.analyses.chart_subject import Classes, Models
from clfeval.analyses.charts import applicable, chart
from clfeval.analyses.context import Context
from clfeval.analyses.cuts import ScoreValues
from clfeval.analyses.estimate_store import MetricNames
from clfeval.analyses.selection import Segment
from clfeval.core.errors import InputError, check_choice
from clfeval.core.forks import check_polars
from clfeval.core.writing import check_not_input, whole_file
from clfeval.metrics.declaration import Metric

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray
    from plotly.graph_objects import Figure

# The axes, an array of them for a chart with several panels, or a Plotly figure.
Drawn: TypeAlias = "Axes | NDArray[Any] | Figure"

FORMATS = ("png", "svg", "pdf")


class Options(TypedDict, total=False):
    """What every chart takes.

    model, class_: one, or a list. By default every model and class that the chart can show.
    segment: just this segment's rows.
    ax: matplotlib axes to draw on; for a chart with several panels, also one for each.
    backend: `plotly` gives a Plotly figure in place of axes.
    """

    model: Models
    segment: Segment | Sequence[Segment] | None
    class_: Classes
    ax: "Axes | Sequence[Axes] | None"
    backend: Literal["matplotlib", "plotly"]


class Plots:
    """An evaluation's charts, from `ev.plot`.

    Each returns matplotlib's axes, or an array of them if it has several panels. Each takes these
    keywords.

    Other Parameters
    ----------------
    model : str or list of str, optional
        The models to show. By default, all that the chart can show.
    segment : str or tuple, optional
        Use only this segment's rows.
    class_ : label or list, optional
        The classes to show. By default, all that the chart can show.
    ax : Axes or list of Axes, optional
        The matplotlib axes to draw on. A chart with several panels also takes one for each.
    backend : {"matplotlib", "plotly"}, default "matplotlib"
        "plotly" gives a Plotly figure in place of axes.

    Examples
    --------
    >>> from clfeval import evaluate
    >>> path, models = "examples/breast_cancer.csv", ["logistic", "forest"]
    >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score=models, by="size")
    >>> ax = ev.plot.roc(model="forest", segment="large")
    >>> ax.figure.savefig("roc.png")
    """

    def __init__(self, context: Context) -> None:
        self._context = context

    def __repr__(self) -> str:
        return f"<charts: {', '.join(applicable(self._context))}>"

    def _draw(
        self, name: str, ax: Any = None, backend: str = "matplotlib", **options: Any
    ) -> Drawn:
        check_polars("A chart")
        check_choice("backend", backend, ("matplotlib", "plotly"))
        if backend == "plotly":
            from clfeval.charts.plotly_renderer import to_plotly

            if ax is not None:
                raise InputError("ax= is for matplotlib. Leave out either it or backend='plotly'")
            return to_plotly(chart(self._context, name, **options))
        from clfeval.charts.matplotlib_renderer import draw

        return draw(chart(self._context, name, **options), ax).returned

    def confusion(
        self, normalize: Literal["true", "pred", "all"] | None = None, **options: Unpack[Options]
    ) -> Drawn:
        """Draw the confusion matrix.

        Parameters
        ----------
        normalize : {"true", "pred", "all"}, optional
            Give shares of each true class, of each predicted class or of all rows, not counts.
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> truth = ["cat", "cat", "dog", "dog", "fox"]
        >>> ev = evaluate(truth=truth, prediction=["cat", "dog", "dog", "dog", "cat"])
        >>> ax = ev.plot.confusion(normalize="true")
        """
        return self._draw("confusion", normalize=normalize, **options)

    def roc(self, **options: Unpack[Options]) -> Drawn:
        """Draw true against false positive rates; with several classes, also their averages.

        Parameters
        ----------
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ax = ev.plot.roc()
        """
        return self._draw("roc", **options)

    def precision_recall(self, **options: Unpack[Options]) -> Drawn:
        """Draw precision against recall, in the steps whose area is average precision.

        Parameters
        ----------
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ax = ev.plot.precision_recall()
        """
        return self._draw("precision_recall", **options)

    def det(self, **options: Unpack[Options]) -> Drawn:
        """Draw the two error rates against each other, on normal scales.

        Parameters
        ----------
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> ax = ev.plot.det()
        """
        return self._draw("det", **options)

    def ks(self, **options: Unpack[Options]) -> Drawn:
        """Draw each outcome's cumulative share by score, and the widest gap between them.

        Parameters
        ----------
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ax = ev.plot.ks()
        """
        return self._draw("ks", **options)

    def gain(self, **options: Unpack[Options]) -> Drawn:
        """Draw the share of positives found in the best-scored share of rows.

        Parameters
        ----------
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ax = ev.plot.gain()
        """
        return self._draw("gain", **options)

    def lift(self, **options: Unpack[Options]) -> Drawn:
        """Draw the positive rate in the best-scored share of rows, over that of all rows.

        Parameters
        ----------
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ax = ev.plot.lift()
        """
        return self._draw("lift", **options)

    def thresholds(self, beta: float = 1.0, **options: Unpack[Options]) -> Drawn:
        """Draw precision, recall, F-beta and queue rate at each threshold, and the best F-beta.

        Parameters
        ----------
        beta : float, default 1.0
            How many times as much recall counts as precision in F-beta.
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> ax = ev.plot.thresholds(beta=2)
        """
        return self._draw("thresholds", beta=beta, **options)

    def calibration(
        self,
        kind: Literal["bins", "isotonic", "smooth"] = "bins",
        *,
        bins: int | None = None,
        strategy: Literal["uniform", "quantile"] | None = None,
        **options: Unpack[Options],
    ) -> Drawn:
        """Draw observed rates against probabilities, over a histogram.

        Parameters
        ----------
        kind : {"bins", "isotonic", "smooth"}, default "bins"
            Bins, the best rising fit or a smooth curve. See `Evaluation.calibration`.
        bins : int, optional
            How many bins. By default, the `calibration_bins` of `evaluate`.
        strategy : {"uniform", "quantile"}, optional
            Whether the bins are equally wide or equally full. By default "uniform", or "quantile"
            where all the probabilities are small.
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> ax = ev.plot.calibration("smooth")
        """
        return self._draw("calibration", kind=kind, bins=bins, strategy=strategy, **options)

    def distribution(self, bins: int | None = None, **options: Unpack[Options]) -> Drawn:
        """Draw a histogram of the scores for each outcome.

        A multiclass task without `class_` shows the best class's score when right and when wrong.

        Parameters
        ----------
        bins : int, optional
            How many bins, up to 1,000.
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> ax = ev.plot.distribution(bins=20)
        """
        return self._draw("distribution", bins=bins, **options)

    def decision(self, risks: ScoreValues | None = None, **options: Unpack[Options]) -> Drawn:
        """Draw the net benefit at each risk, beside treating all and none.

        Parameters
        ----------
        risks : list of float, optional
            Probabilities, from 0 to below 1. By default, 99 that span the models' probabilities.
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> ax = ev.plot.decision()
        """
        return self._draw("decision", risks=risks, **options)

    def segments(self, metric: str | Metric | None = None, **options: Unpack[Options]) -> Drawn:
        """Draw a metric in each segment, with its interval.

        Of more than 40 segments it shows the worst 20. Here `segment` picks those to show, and may
        be a list.

        Parameters
        ----------
        metric : str or Metric, optional
            By default, a main metric that the models have.
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path, models = "examples/breast_cancer.csv", ["logistic", "forest"]
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score=models, by="size")
        >>> ax = ev.plot.segments("recall")
        """
        return self._draw("segments", metric=metric, **options)

    def comparison(
        self,
        metrics: MetricNames = None,
        *,
        baseline: str | None = None,
        **options: Unpack[Options],
    ) -> Drawn:
        """Draw each model's paired difference from the baseline, with its interval.

        Parameters
        ----------
        metrics : str, Metric or list, optional
            Each gets a panel. By default, up to four main metrics that the models share.
        baseline : str, optional
            The model to compare with. By default, the evaluation's baseline.
        **options
            `model`, `segment`, `class_`, `ax` and `backend`. See `Plots`.

        Returns
        -------
        Axes, array of Axes or Plotly figure
            The chart.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path, models = "examples/breast_cancer.csv", ["logistic", "forest"]
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score=models, by="size")
        >>> axes = ev.plot.comparison(["roc_auc", "brier"])
        """
        return self._draw("comparison", metrics=metrics, baseline=baseline, **options)


def write_plots(
    context: Context, folder: str | os.PathLike[str], format: str, inputs: Iterable[Path]
) -> list[Path]:
    from clfeval.charts.matplotlib_renderer import save

    check_choice("format", format, FORMATS)
    place, names = Path(folder).expanduser(), applicable(context)
    paths = [place / f"{name}.{format}" for name in names]
    for path in paths:
        check_not_input(path, inputs)
    charts = [chart(context, name) for name in names]
    try:
        place.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another place"
        ) from error
    for path, drawing in zip(paths, charts, strict=True):
        with whole_file(path) as scratch:
            save(drawing, scratch, format)
    return paths
