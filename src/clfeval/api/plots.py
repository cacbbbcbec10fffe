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
    """An evaluation's charts. Each returns its axes, or an array of them if it has several panels.

    Each takes `model=`, `segment=`, `class_=`, `ax=` and `backend="plotly"`.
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
        """Counts, or shares of each true class, of each predicted class or of all rows."""
        return self._draw("confusion", normalize=normalize, **options)

    def roc(self, **options: Unpack[Options]) -> Drawn:
        """True against false positive rates; with several classes, also their averages."""
        return self._draw("roc", **options)

    def precision_recall(self, **options: Unpack[Options]) -> Drawn:
        """Precision against recall, in the steps whose area is average precision."""
        return self._draw("precision_recall", **options)

    def det(self, **options: Unpack[Options]) -> Drawn:
        """The two error rates against each other, on normal scales."""
        return self._draw("det", **options)

    def ks(self, **options: Unpack[Options]) -> Drawn:
        """Each outcome's cumulative share by score, and the widest gap between them."""
        return self._draw("ks", **options)

    def gain(self, **options: Unpack[Options]) -> Drawn:
        """The share of positives found in the best-scored share of rows."""
        return self._draw("gain", **options)

    def lift(self, **options: Unpack[Options]) -> Drawn:
        """The positive rate in the best-scored share of rows, over that of all rows."""
        return self._draw("lift", **options)

    def thresholds(self, beta: float = 1.0, **options: Unpack[Options]) -> Drawn:
        """Precision, recall, F-beta and queue rate at each threshold, and the best F-beta."""
        return self._draw("thresholds", beta=beta, **options)

    def calibration(
        self,
        kind: Literal["bins", "isotonic", "smooth"] = "bins",
        *,
        bins: int | None = None,
        strategy: Literal["uniform", "quantile"] | None = None,
        **options: Unpack[Options],
    ) -> Drawn:
        """Observed rates against probabilities, over a histogram. See `ev.calibration`.

        strategy: by default `uniform`, or `quantile` where all the probabilities are small.
        """
        return self._draw("calibration", kind=kind, bins=bins, strategy=strategy, **options)

    def distribution(self, bins: int | None = None, **options: Unpack[Options]) -> Drawn:
        """A histogram of the scores for each outcome."""
        return self._draw("distribution", bins=bins, **options)

    def decision(self, risks: ScoreValues | None = None, **options: Unpack[Options]) -> Drawn:
        """Net benefit at each risk, beside treating all and none."""
        return self._draw("decision", risks=risks, **options)

    def segments(self, metric: str | Metric | None = None, **options: Unpack[Options]) -> Drawn:
        """A metric in each segment, with its interval. `segment=` may be a list."""
        return self._draw("segments", metric=metric, **options)

    def comparison(
        self,
        metrics: MetricNames = None,
        *,
        baseline: str | None = None,
        **options: Unpack[Options],
    ) -> Drawn:
        """Each model's paired difference from the baseline, with its interval."""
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
