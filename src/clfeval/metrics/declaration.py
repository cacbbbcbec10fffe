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
    settings: tuple[tuple[str, Any], ...]
    average: Average | None


@dataclass(frozen=True, eq=False)
class Metric:
    """A declared metric. Calling it applies its formula; see `metric` for the fields."""

    name: str
    # Unique to one use of `metric`, and kept by its averages and settings.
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
    # The formula's keyword parameters that have been given values.
    settings: Mapping[str, Any] = field(default_factory=dict)
    average: Average | None = None

    def __call__(self, summary: Any, **settings: Any) -> Floats:
        return self.formula(summary, **self.settings, **settings)

    def __reduce__(self) -> tuple[Any, ...]:
        """A metric takes its formula's place in the module, so pickle goes by way of it."""
        module = sys.modules.get(getattr(self.formula, "__module__", ""))
        declared = getattr(module, getattr(self.formula, "__name__", ""), None)
        if not isinstance(declared, Metric) or module is None or module.__name__ == "__main__":
            return Metric, tuple(vars(self).values())
        changes = {
            key: value for key, value in vars(self).items() if value is not vars(declared)[key]
        }
        return _declared, (module.__name__, self.formula.__name__, changes)

    def __repr__(self) -> str:
        return f"<metric {self.name}>"

    @property
    def key(self) -> MetricKey:
        return MetricKey(self.declaration, tuple(self.settings.items()), self.average)

    @property
    def is_built_in(self) -> bool:
        return self.declaration.startswith("clfeval.")

    @property
    def family(self) -> str:
        """The heading that it is listed under."""
        if self.summary in ("counts", "matrix"):
            return "Counts" if self.formula.__module__.endswith(".counts") else "Labels"
        return "Probability" if self.probabilities else "Ranking"

    @property
    def description(self) -> str:
        return inspect.getdoc(self.formula) or ""

    @property
    def parameters(self) -> tuple[str, ...]:
        """The formula's keyword-only parameters."""
        code = self.formula.__code__
        return code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]

    def given(self, **settings: Any) -> "Metric":
        """With values for those of its parameters that have none yet; others are ignored."""
        own = {name: settings[name] for name in self.parameters if settings.get(name) is not None}
        return replace(self, settings={**own, **self.settings}) if own else self


def _declaration_of(formula: Callable[..., Floats]) -> str:
    module = getattr(formula, "__module__", None) or ""
    if module.startswith("clfeval."):
        return f"{module}.{formula.__name__}"
    # A user's formula may be declared again under its old name, as in a notebook.
    return os.urandom(8).hex()


def _declared(module: str, name: str, changes: dict[str, Any]) -> Metric:
    found: Metric = getattr(import_module(module), name)
    return replace(found, **changes) if changes else found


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
    """Declare a metric. Pass the result to `evaluate(metrics=[...])`.

    bounds, better: the range, and the end of it that is good.
    multiclass_bounds: the range with several classes, if that differs.
    interval: the method.
    name: by default the function's. `{k}` in it stands for the keyword parameter `k`.
    summary: by default read from the annotation (`Ranking`, `Rows`), else `counts`.
    whole_task: with several classes it has one value, not one for each class.
    probabilities: it needs scores that are probabilities.
    default: `evaluate()` computes it unasked.
    undefined: why it can be NaN, as the end of a sentence.
    influence: for a Ranking formula's closed form; takes the formula's arguments.
    bias: how far noise alone can raise it; the interval's lower end allows for that.
    """

    def declare(formula: Callable[..., Floats]) -> Metric:
        first = formula.__annotations__.get(formula.__code__.co_varnames[0], "")
        taken = _SUMMARIES.get(getattr(first, "__name__", str(first)).rpartition(".")[2], "counts")
        own_name = name or formula.__name__
        return Metric(
            name=own_name,
            declaration=_declaration_of(formula),
            formula=formula,
            summary=summary or taken,
            title=title or own_name.replace("_", " ").capitalize(),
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
