"""What a metric is: a formula over a summary, and the facts that everything else derives from."""

import inspect
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, Literal, NamedTuple, TypeAlias

from clfeval.core.arrays import Array, Floats
from clfeval.summaries.rank_block import RankBlock

# What the formula takes: Counts, a full confusion matrix, a Ranking, or Rows to average over.
Summary: TypeAlias = Literal["counts", "matrix", "ranking", "rows"]
# The closed forms all start from influence values, and differ in the scale they work on.
#   wilson   a proportion               score   any bounded metric, Wilson-shaped
#   delong   logit of the range         log     a positive metric
#   wald     the metric's own scale     total   a count, as a share of all rows
IntervalMethod: TypeAlias = Literal[
    "wilson", "score", "delong", "log", "wald", "total", "bootstrap", "none"
]
Average: TypeAlias = Literal["macro", "weighted", "micro", "samples"]
# A metric's derivative by the weight of a positive and of a negative in each cell of a block.
Influence: TypeAlias = Callable[[RankBlock], tuple[Array, Array]]

# What a metric needs or allows, beyond its summary. Other layers go by these, never by its name.
#   balanced      every class is weighted alike, so the classes must exclude each other
#   class_scores  it needs a score for each of three classes or more
#   truth_only    it needs no predictions
#   counts_pairs  it is linear in the pairs that are in order, so a segment's can be subtracted
#   order_only    it and its influence depend only on how positives and negatives alternate
#   rows_right    it is the share of rows that are wholly right, so McNemar's test applies
#   pools_labels  in a multilabel task, it is over the decisions of all the labels
#   p_value       it is shown as a p-value
Trait: TypeAlias = Literal[
    "balanced",
    "class_scores",
    "truth_only",
    "counts_pairs",
    "order_only",
    "rows_right",
    "pools_labels",
    "p_value",
]

_SUMMARIES: dict[str, Summary] = {"Ranking": "ranking", "Rows": "rows"}


class MetricKey(NamedTuple):
    """What decides a metric's estimate. A name does not, since users may use one twice."""

    declaration: str
    settings: tuple[tuple[str, object], ...]
    average: Average | None


@dataclass(frozen=True, eq=False)
class Metric:
    """A declared metric: a formula, and the facts that intervals and reports need.

    `metric` makes one. Pass it wherever a metric's name is taken. Calling it with a summary, and
    any keyword parameters of its formula, applies the formula.

    Parameters
    ----------
    name : str
        Its name in tables, rules and JSON.
    declaration : str
        Identifies one use of `metric`. Its averages and settings keep the same value.
    formula : callable
        The function that was declared.
    summary : {"counts", "matrix", "ranking", "rows"}
        What the formula takes.
    title : str
        Its name in reports and charts.
    bounds, multiclass_bounds, better, interval, aliases, whole_task, probabilities, default
        As given to `metric`.
    undefined, source, influence, bias, traits
        As given to `metric`.
    settings : mapping
        The values given to the formula's keyword-only parameters.
    average : {"macro", "weighted", "micro", "samples"} or None
        The average over classes that it stands for, if any.

    Examples
    --------
    >>> import clfeval
    >>> @clfeval.metric(bounds=(0, 1), better="lower")
    ... def false_discovery_rate(counts):
    ...     return counts.fp / counts.flagged
    >>> false_discovery_rate.title
    'False discovery rate'
    >>> false_discovery_rate(clfeval.Counts(tp=30, fp=10, fn=20, tn=40))
    0.25
    """

    name: str
    declaration: str
    formula: Callable[..., Floats]
    summary: Summary
    title: str
    bounds: tuple[float, float]
    multiclass_bounds: tuple[float, float] | None
    better: Literal["higher", "lower"] | None
    interval: IntervalMethod
    aliases: Sequence[str]
    whole_task: bool
    probabilities: bool
    default: bool
    undefined: str
    source: str
    influence: Callable[..., Influence] | None
    bias: Callable[..., Floats] | None
    traits: Sequence[Trait]
    settings: Mapping[str, Any] = field(default_factory=dict)
    average: Average | None = None

    def __call__(self, summary: Any, **settings: object) -> Floats:
        return self.formula(summary, **self.settings, **settings)

    def __reduce__(self) -> tuple[Callable[..., "Metric"], tuple[object, ...]]:
        """A metric takes its formula's place in the module, so pickle must look it up there."""
        module = sys.modules.get(getattr(self.formula, "__module__", ""))
        declared = getattr(module, getattr(self.formula, "__name__", ""), None)
        if not isinstance(declared, Metric) or module is None or module.__name__ == "__main__":
            return Metric, tuple(vars(self).values())
        original = vars(declared)
        changes = {key: value for key, value in vars(self).items() if value is not original[key]}
        return _declared, (module.__name__, self.formula.__name__, changes)

    def __repr__(self) -> str:
        return f"<metric {self.name}>"

    @property
    def key(self) -> MetricKey:
        """What its estimates are cached by: its declaration, settings and average."""
        return MetricKey(self.declaration, tuple(self.settings.items()), self.average)

    @property
    def is_built_in(self) -> bool:
        """Whether clfeval declares it, and not a user."""
        return self.declaration.startswith("clfeval.")

    @property
    def family(self) -> str:
        """The heading that it is listed under."""
        if self.summary in ("counts", "matrix"):
            return "Counts" if self.formula.__module__.endswith(".counts") else "Labels"
        return "Probability" if self.probabilities else "Ranking"

    @property
    def description(self) -> str:
        """The formula's docstring."""
        return inspect.getdoc(self.formula) or ""

    @property
    def parameters(self) -> tuple[str, ...]:
        """The formula's keyword-only parameters."""
        code = self.formula.__code__
        return code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]

    def given(self, **settings: object) -> "Metric":
        """Give values to the formula's keyword-only parameters.

        Parameters
        ----------
        **settings
            Values by parameter name. None is ignored, as is a parameter that the formula lacks
            or that has been given a value already.

        Returns
        -------
        Metric
            The metric with those values.

        Examples
        --------
        >>> import clfeval
        >>> @clfeval.metric(better="lower")
        ... def cost(counts, *, per_miss=1):
        ...     return counts.fp + per_miss * counts.fn
        >>> cost.given(per_miss=5)(clfeval.Counts(tp=30, fp=10, fn=20, tn=40))
        110
        """
        new = {name: settings[name] for name in self.parameters if settings.get(name) is not None}
        return replace(self, settings={**new, **self.settings}) if new else self


def _declaration_of(formula: Callable[..., Floats]) -> str:
    module = getattr(formula, "__module__", None) or ""
    if module.startswith("clfeval."):
        return f"{module}.{formula.__name__}"
    # A user's formula may be declared again under its old name, as in a notebook.
    return os.urandom(8).hex()


def _declared(module: str, name: str, changes: dict[str, Any]) -> Metric:
    declared: Metric = getattr(import_module(module), name)
    return replace(declared, **changes) if changes else declared


def metric(
    *,
    bounds: tuple[float, float] = (-float("inf"), float("inf")),
    multiclass_bounds: tuple[float, float] | None = None,
    better: Literal["higher", "lower"] | None = None,
    interval: IntervalMethod = "bootstrap",
    aliases: Sequence[str] = (),
    name: str | None = None,
    title: str | None = None,
    summary: Summary | None = None,
    whole_task: bool = False,
    probabilities: bool = False,
    default: bool = True,
    undefined: str = "its formula divides by zero",
    source: str = "",
    influence: Callable[..., Influence] | None = None,
    bias: Callable[..., Floats] | None = None,
    traits: Sequence[Trait] = (),
) -> Callable[[Callable[..., Floats]], Metric]:
    """Declare a function of `Counts`, `Ranking` or `Rows` as a metric.

    It then gets intervals, segments and comparisons like any other. Pass it to
    `evaluate(metrics=[...])`, or wherever else a metric's name is taken.

    Parameters
    ----------
    bounds : (float, float), default (-inf, inf)
        The range of its values.
    multiclass_bounds : (float, float), optional
        The range with more than two classes, if that differs.
    better : {"higher", "lower"}, optional
        Which end of the range is good.
    interval : str, default "bootstrap"
        The method of its confidence interval: `"wilson"` for a proportion, `"score"` for any
        bounded metric, `"delong"` on the logit of the range, `"log"` for a positive metric,
        `"wald"` on the metric's own scale, `"total"` for a count, `"bootstrap"` or `"none"`.
    aliases : sequence of str, optional
        Other names by which a built-in metric is found.
    name : str, optional
        By default the function's. In a built-in metric's, `{k}` stands for the parameter `k`.
    title : str, optional
        Its name in reports and charts. By default the name, with spaces and a capital.
    summary : {"counts", "matrix", "ranking", "rows"}, optional
        What the function takes. By default `"ranking"` or `"rows"` if its first parameter is
        annotated as `Ranking` or `Rows`, and otherwise `"counts"`. `"matrix"` is the full
        confusion matrix on the last two axes, with the truth on its rows.
    whole_task : bool, default False
        With several classes it has one value, not one for each class.
    probabilities : bool, default False
        It needs scores that are probabilities.
    default : bool, default True
        Whether `evaluate()` includes a built-in metric without being asked.
    undefined : str, optional
        Why it can be NaN, as the end of a sentence.
    source : str, optional
        The publication that defines it.
    influence : callable, optional
        Gives a metric of a `Ranking` a closed-form interval. It takes the formula's arguments, and
        returns a function from a block to the metric's derivatives by the weight of a positive
        and of a negative at each score.
    bias : callable, optional
        Takes the formula's arguments, and returns how far noise alone can raise the metric. The
        interval's lower end allows for that.
    traits : sequence of str, optional
        What else a built-in metric needs or allows, such as `"truth_only"` or `"p_value"`.

    Returns
    -------
    callable
        A decorator that turns the function into a `Metric`.

    Examples
    --------
    >>> import clfeval
    >>> @clfeval.metric(bounds=(0, 1), better="lower", interval="wilson")
    ... def false_discovery_rate(counts):
    ...     return counts.fp / counts.flagged
    >>> ev = clfeval.evaluate(truth=[0, 0, 1, 1, 1], score=[0.1, 0.6, 0.7, 0.8, 0.9])
    >>> ev[false_discovery_rate].value
    0.25
    """

    def declare(formula: Callable[..., Floats]) -> Metric:
        annotation = formula.__annotations__.get(formula.__code__.co_varnames[0], "")
        annotated = _SUMMARIES.get(
            getattr(annotation, "__name__", str(annotation)).rpartition(".")[2], "counts"
        )
        metric_name = name or formula.__name__
        return Metric(
            name=metric_name,
            declaration=_declaration_of(formula),
            formula=formula,
            summary=summary or annotated,
            title=title or metric_name.replace("_", " ").capitalize(),
            bounds=bounds,
            multiclass_bounds=multiclass_bounds,
            better=better,
            interval=interval,
            aliases=tuple(aliases),
            whole_task=whole_task,
            probabilities=probabilities,
            default=default,
            undefined=undefined,
            source=source,
            influence=influence,
            bias=bias,
            traits=tuple(traits),
        )

    return declare
