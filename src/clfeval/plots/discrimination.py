"""yellowbrick's DiscriminationThreshold."""

import os
from collections.abc import Iterator, Sequence
from copy import copy
from numbers import Integral
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from clfeval.analyses.ranking.score_axis import Scale, linear_scale
from clfeval.analyses.thresholds.panels import Trace, threshold_metrics, thresholds_panel
from clfeval.compat.ranking import read_ranking
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, check_choice, check_number
from clfeval.core.writing import whole_file
from clfeval.plots.display import Size, show_panel
from clfeval.plots.estimators import Classifier, Features, respond, take_rows

if TYPE_CHECKING:
    from sklearn.model_selection import BaseCrossValidator

Destination: TypeAlias = str | os.PathLike[str] | IO[bytes]

_KEYS = ("precision", "recall", "fscore", "queue_rate")
_THRESHOLDS = 201


class DiscriminationThreshold:
    """A chart of precision, recall, F-score and queue rate by threshold, over repeated splits.

    Attributes that it lacks, such as `predict`, are taken from the estimator.

    Parameters
    ----------
    estimator : classifier
        A classifier of two classes. Each trial fits a copy of it.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    n_trials : int, default 50
        How many times to split the rows. A splitter that does not shuffle runs once.
    cv : float or splitter, default 0.1
        The share of the rows to test on, stratified by class; or a scikit-learn splitter.
    fbeta : float, default 1.0
        How many times as much recall counts as precision in the F-score.
    argmax : {"fscore", "precision", "recall", "queue_rate"} or None, default "fscore"
        The metric whose highest point is marked.
    exclude : str or list of str, optional
        The metrics to leave out, named as in `argmax`.
    quantiles : three floats, default (0.1, 0.5, 0.9)
        The quantiles of the trials for the band's lower edge, the line and the upper edge.
    random_state : int, optional
        The seed of the splits. By default, the splitter's seed, or else 0.
    is_fitted : bool or "auto", default "auto"
        Whether the estimator is fitted already. If it is not, `fit` also fits it to all rows.
    force_model : bool, default False
        Has no effect. It is accepted so that calls written for Yellowbrick run.
    title : str, optional
        The chart's title. By default it names the estimator's class.
    size : (float, float), optional
        The figure's width and height, in pixels.

    Attributes
    ----------
    thresholds_ : ndarray
        The 201 evenly spaced thresholds that `fit` tried.
    cv_scores_ : dict of ndarray
        Each metric at those thresholds, and its band under keys such as `recall_lower` and
        `recall_upper`.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from clfeval.plots import DiscriminationThreshold
    >>> X, y = [[k] for k in range(40)], [0] * 20 + [1] * 20
    >>> chart = DiscriminationThreshold(LogisticRegression(), n_trials=3).fit(X, y)
    >>> chart.cv_scores_["recall"].shape == chart.thresholds_.shape
    True
    """

    def __init__(
        self,
        estimator: Classifier,
        ax: Axes | None = None,
        n_trials: int = 50,
        cv: "float | BaseCrossValidator" = 0.1,
        fbeta: float = 1.0,
        argmax: Literal["precision", "recall", "fscore", "queue_rate"] | None = "fscore",
        exclude: str | Sequence[str] | None = None,
        quantiles: Sequence[float] = (0.1, 0.5, 0.9),
        random_state: int | None = None,
        is_fitted: bool | Literal["auto"] = "auto",
        force_model: bool = False,
        *,
        title: str | None = None,
        size: Size = None,
    ) -> None:
        self.estimator, self.ax, self.n_trials, self.cv = estimator, ax, n_trials, cv
        self.fbeta, self.argmax, self.exclude, self.quantiles = fbeta, argmax, exclude, quantiles
        self.random_state, self.is_fitted, self.force_model = random_state, is_fitted, force_model
        self.title, self.size = title, size
        self._check_options()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "estimator":
            raise AttributeError(name)
        return getattr(self.estimator, name)

    def _check_options(self) -> list[str]:
        """Check the options. Returns the metrics that are not excluded."""
        check_number("n_trials", self.n_trials, 1, whole=True)
        check_number("fbeta", self.fbeta, 0, 1e6)
        check_choice("argmax", self.argmax and self.argmax.lower(), (*_KEYS, None))
        given = [self.exclude] if isinstance(self.exclude, str) else self.exclude or ()
        for name in (excluded := [name.lower() for name in given]):
            check_choice("exclude", name, _KEYS)
        if len(self.quantiles) != 3 or (np.diff([0, *self.quantiles, 1]) < 0).any():
            raise InputError("quantiles takes three rising shares, such as (0.1, 0.5, 0.9)")
        if not (hasattr(self.cv, "split") or (isinstance(self.cv, float) and 0 < self.cv < 1)):
            raise InputError(f"cv={self.cv!r} is neither a share, such as 0.1, nor a splitter")
        if not (shown := [key for key in _KEYS if key not in excluded]):
            raise InputError("exclude names every metric. Keep at least one")
        return shown

    def _splits(self, X: Features, y: ArrayLike) -> Iterator[tuple[Array, Array]]:
        from sklearn.model_selection import StratifiedShuffleSplit

        splitter = copy(self.cv)
        if isinstance(splitter, float):
            splitter = StratifiedShuffleSplit(1, test_size=splitter)
        # A splitter that does not shuffle would only repeat itself.
        shuffles = hasattr(splitter, "random_state") and getattr(splitter, "shuffle", True)
        seed = getattr(splitter, "random_state", None)
        seed = next(given for given in (self.random_state, seed, 0) if given is not None)
        for trial in range(self.n_trials if shuffles else 1):
            if shuffles:
                splitter.random_state = int(seed) + trial if isinstance(seed, Integral) else seed
            yield from splitter.split(X, y)

    def fit(self, X: Features, y: ArrayLike, **kwargs: Any) -> Self:
        """Run the trials, and draw the chart.

        Parameters
        ----------
        X : array-like
            The rows to split, in any form that the estimator takes.
        y : array-like
            The true label of each row.
        **kwargs
            Keywords for the estimator's `fit` to all rows. The trials do not get them.

        Returns
        -------
        DiscriminationThreshold
            This chart.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import DiscriminationThreshold
        >>> X, y = [[k] for k in range(40)], [0] * 20 + [1] * 20
        >>> chart = DiscriminationThreshold(LogisticRegression(), n_trials=3).fit(X, y)
        >>> chart.ax.get_title()
        'Threshold Plot for LogisticRegression'
        """
        try:
            from sklearn.base import clone
        except ImportError as error:
            raise InputError("This needs scikit-learn: pip install 'clfeval[sklearn]'") from error
        shown, rankings = self._check_options(), []
        for train, test in self._splits(X, y):
            model = clone(self.estimator).fit(take_rows(X, train), take_rows(y, train))
            scores, positive, is_probability = respond(model, take_rows(X, test))
            rankings.append(read_ranking(take_rows(y, test), scores, positive, None))
        ends = np.array([linear_scale(ranking)[:2] for ranking in rankings])
        low, high = (0, 1) if is_probability else (ends.min(), ends.max())
        self.thresholds_ = np.linspace(low, high, _THRESHOLDS)
        tables = [ranking.counts_at(self.thresholds_) for ranking in rankings]
        self.cv_scores_: dict[str, Array] = {}
        for key, metric in zip(_KEYS, threshold_metrics(self.fbeta).values(), strict=True):
            if key in shown:
                # By convention, precision is 1 where nothing is flagged.
                values = np.nan_to_num(list(map(metric, tables)), nan=float(key == "precision"))
                low, middle, high = np.quantile(values, self.quantiles, 0)
                self.cv_scores_ |= {f"{key}_lower": low, key: middle, f"{key}_upper": high}
        fitted = hasattr(self.estimator, "classes_") if self.is_fitted == "auto" else self.is_fitted
        if not fitted:
            self.estimator.fit(X, y, **kwargs)
        self.draw()
        return self

    def draw(self) -> Axes:
        """Draw the scores that `fit` computed. `fit` calls this itself.

        Returns
        -------
        matplotlib Axes
            The axes that it was drawn on.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import DiscriminationThreshold
        >>> X, y = [[k] for k in range(40)], [0] * 20 + [1] * 20
        >>> chart = DiscriminationThreshold(LogisticRegression(), n_trials=3).fit(X, y)
        >>> chart.ax.clear()
        >>> chart.draw().has_data()
        True
        """
        x, scores, best = self.thresholds_, self.cv_scores_, None
        names = dict(zip(_KEYS, threshold_metrics(self.fbeta), strict=True))
        traces = {
            name: Trace(x[::-1], *(scores[key + end][::-1] for end in ("", "_lower", "_upper")))
            for key, name in names.items()
            if key in scores
        }
        if (key := (self.argmax or "").lower()) in scores:
            at = scores[key].argmax()
            best = (f"Best {names[key]} at {x[at]:.3g}", x[at], scores[key][at])
        title = self.title or f"Threshold Plot for {type(self.estimator).__name__}"
        panel = thresholds_panel(traces, Scale(x[0], x[-1], whole=False), title, best)
        self.ax = show_panel(panel, self.ax).axes[0]
        figure: Any = self.ax.figure
        if self.size is not None:
            figure.set_size_inches(np.divide(self.size, figure.dpi))
        return self.ax

    def finalize(self) -> Axes | None:
        """Return the axes, for code that finishes a chart without showing it.

        The chart is already complete after `fit`, so nothing is added.

        Returns
        -------
        matplotlib Axes or None
            None if no axes were given and nothing has been drawn.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import DiscriminationThreshold
        >>> X, y = [[k] for k in range(40)], [0] * 20 + [1] * 20
        >>> chart = DiscriminationThreshold(LogisticRegression(), n_trials=3).fit(X, y)
        >>> chart.finalize() is chart.ax
        True
        """
        return self.ax

    def score(self, X: Features, y: ArrayLike, **kwargs: Any) -> float:
        """Call the estimator's `score`.

        Parameters
        ----------
        X : array-like
            The rows to score, in any form that the estimator takes.
        y : array-like
            The true label of each row.
        **kwargs
            Keywords for the estimator's `score`.

        Returns
        -------
        float
            For most classifiers, the accuracy.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import DiscriminationThreshold
        >>> X, y = [[k] for k in range(40)], [0] * 20 + [1] * 20
        >>> chart = DiscriminationThreshold(LogisticRegression(), n_trials=3).fit(X, y)
        >>> chart.score(X, y)
        1.0
        """
        return float(self.estimator.score(X, y, **kwargs))

    def show(
        self, outpath: Destination | None = None, clear_figure: bool = False, **kwargs: Any
    ) -> Axes:
        """Show the figure, or save it.

        Parameters
        ----------
        outpath : path or binary file, optional
            Where to save the figure. By default it is shown on the screen.
        clear_figure : bool, default False
            Clear the figure afterward.
        **kwargs
            Keywords for matplotlib's `savefig`.

        Returns
        -------
        matplotlib Axes
            The axes that it was drawn on.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> from clfeval.plots import DiscriminationThreshold
        >>> X, y = [[k] for k in range(40)], [0] * 20 + [1] * 20
        >>> chart = DiscriminationThreshold(LogisticRegression(), n_trials=3).fit(X, y)
        >>> ax = chart.show("thresholds.png", dpi=100)
        """
        if self.ax is None or "cv_scores_" not in vars(self):
            raise InputError("There is nothing to show yet. Call fit(X, y) first")
        figure: Any = self.ax.figure
        if outpath is None:
            from matplotlib import pyplot

            pyplot.show()
        elif isinstance(outpath, str | os.PathLike) and Path(outpath).suffix:
            with whole_file(outpath) as scratch:
                figure.savefig(scratch, **kwargs)
        else:
            figure.savefig(outpath, **kwargs)
        if clear_figure:
            figure.clear()
        return self.ax
