"""Rules such as `roc_auc.low>=0.8`, and whether an evaluation meets them."""

import math
import operator
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from clfeval.analyses.selection import class_number, model_number, segment_number
from clfeval.core.errors import InputError, listing, option, plural
from clfeval.metrics.registry import find_metric

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

LONGEST_RULE = 1000

_SIGNS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
}
# What may follow a metric's name, and the column that holds that figure.
_FIGURES = {"": "value", **{f".{each}": each for each in ("value", "low", "high", "std_error")}}
_FIGURES |= {
    f".difference{'' if each == 'difference' else '.' + each}": each
    for each in ("difference", "low", "high", "std_error", "p_value", "p_holm")
}
_RULE = re.compile(
    r"(?P<each>each\s*:\s*)?(?P<metric>\w+(?:\.[0-9]\w*)?)(?P<before>(?:\.\w+)*)\s*"
    r"(?:\[(?P<choices>.*)\](?P<after>(?:\.\w+)*)\s*)?(?P<sign>[<>=]=|[<>])\s*"
    r"(?P<bound>[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)\s*(?P<percent>%?)",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"""\s*(model|class|segment)\s*=\s*(?:"([^"]*)"\s*|'([^']*)'\s*|([^,]+))(?:,|\Z)"""
)
# An F1 of exactly 4/5 may be computed as 0.7999999999999999, and must still reach 0.8.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Rule:
    """A figure, a bound on it, and where it applies. `figure` names a column of the result."""

    text: str
    metric: str
    figure: str
    difference: bool
    sign: str
    bound: float
    each: bool = False
    model: str | None = None
    segment: str | None = None
    class_: str | None = None
    # The size of the terms that the figure is made of, where those may cancel to about zero.
    scale: float = 0.0

    def accepts(self, figure: float) -> bool:
        """Whether a figure meets the bound. An undefined one never does."""
        level = math.isclose(figure, self.bound, rel_tol=_ROUNDING, abs_tol=_ROUNDING * self.scale)
        return math.isfinite(figure) and _SIGNS[self.sign](
            self.bound if level else figure, self.bound
        )


class Outcome(NamedTuple):
    """One rule on one model, segment and class. `figure` is NaN if it is undefined."""

    rule: str
    model: str
    segment: str | None
    class_: str | None
    figure: float
    passed: bool
    note: str | None
    # The figure as text, with enough digits that it cannot seem to contradict the verdict.
    shown: str


@dataclass(frozen=True)
class Checks:
    """Every outcome. True only if all of them passed."""

    outcomes: tuple[Outcome, ...]

    @property
    def passed(self) -> bool:
        return all(each.passed for each in self.outcomes)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join(self.summary())

    @property
    def verdict(self) -> str:
        failed = sum(not each.passed for each in self.outcomes)
        checks = plural(len(self.outcomes), "check")
        return f"{failed:,} of {checks} failed" if failed else f"{checks} passed"

    def summary(self) -> list[str]:
        """A line for each outcome, and the verdict."""
        return [*map(_line, self.outcomes), self.verdict]

    def to_dict(self) -> dict[str, Any]:
        keys = ("rule", "model", "segment", "class", "figure", "passed", "note")
        outcomes = [dict(zip(keys, each, strict=False)) for each in self.outcomes]
        return {"passed": self.passed, "outcomes": outcomes}


def parse_rule(text: str, own_metrics: Collection[str] = ()) -> Rule:
    """Read `[each:]metric[.figure][[model=..., class=..., segment=...]] sign number`."""
    if not isinstance(text, str) or len(text) > LONGEST_RULE:
        raise InputError(f"A rule is text of at most {LONGEST_RULE:,} characters: 'roc_auc>=0.8'")
    text = text.strip()
    found = _RULE.fullmatch(text.replace("\u2265", ">=").replace("\u2264", "<="))
    if found is None:
        shell = "" if re.search("[<>]", text) else ". A shell needs the quotes, or it takes the >"
        raise InputError(
            f"Cannot read the rule {text!r}. Give a metric, one of >= <= > < ==, and a number, "
            f"as in 'roc_auc>=0.8'{shell}"
        )
    ending = (found["before"] + (found["after"] or "")).lower()
    if ending not in _FIGURES:
        raise InputError(
            f"The rule {text!r} asks for {ending!r}. After a metric may come "
            f"{listing(filter(None, _FIGURES), 12)}"
        )
    digits, _, exponent = found["bound"].lower().partition("e")
    bound = float(f"{digits}e{int(exponent or 0) - 2 * len(found['percent'])}")
    if math.isinf(bound):
        raise InputError(f"The number in the rule {text!r} is too large. Give a finite one")
    choices = {} if found["choices"] is None else _choices(found["choices"], text)
    if found["each"] and "segment" in choices:
        raise InputError(f"The rule {text!r} has both each: and one segment. Leave one out")
    return Rule(
        text=text,
        metric=name if (name := found["metric"]) in own_metrics else find_metric(name).name,
        figure=_FIGURES[ending],
        difference=ending.startswith(".difference"),
        sign=found["sign"],
        bound=bound,
        each=bool(found["each"]),
        model=choices.get("model"),
        segment=choices.get("segment"),
        class_=choices.get("class"),
    )


def _choices(text: str, rule: str) -> dict[str, str]:
    choices: dict[str, str] = {}
    at = 0
    while at < len(text) or not choices:
        found = _CHOICE.match(text, at)
        if found is None or found[1] in choices:
            raise InputError(
                f"Cannot read the brackets in the rule {rule!r}. Give each of model, class and "
                "segment at most once, as in 'recall[model=forest, class=cat]>=0.7'"
            )
        choices[found[1]] = found[2] or found[3] or (found[4] or "").strip()
        at = found.end()
    return choices


def check(self: "Evaluation", *rules: str | Sequence[str]) -> Checks:
    """Test rules such as `roc_auc>=0.8`, `each:recall.low>=0.7` or `brier.difference.high<0`.

    A rule holds on all rows, or with `each:` on every segment, for every model and class
    unless it names one: `recall[model=forest, class=cat]>=0.7`. An undefined value never passes.
    """
    groups: list[Any] = [each if isinstance(each, list | tuple) else [each] for each in rules]
    own = {metric.name for metric in self.figures.chosen}
    parsed = [parse_rule(text, own) for group in groups for text in group]
    if not parsed:
        raise InputError("There is no rule to check. Give one, such as 'roc_auc>=0.8'")
    return Checks(tuple(outcome for rule in parsed for outcome in _outcomes(self, rule)))


def _outcomes(evaluation: "Evaluation", rule: Rule) -> Iterator[Outcome]:
    schema = evaluation.schema
    models, segments = _models(evaluation, rule), _segments(evaluation, rule)
    column = class_number(schema, rule.class_)
    build = evaluation.comparison_table if rule.difference else evaluation.metric_table
    table = build([rule.metric], segments=segments != {None})
    (metric,) = evaluation.figures.named(rule.metric)
    may_cancel = rule.difference or metric.bounds[0] < 0
    if may_cancel and metric.interval != "total" and not rule.figure.startswith("p_"):
        rule = replace(rule, scale=1.0)
    if column is not None and table["class"].null_count():
        raise InputError(
            f"{rule.metric} has one value for all the classes. Leave the class out of {rule.text!r}"
        )
    for row in table.iter_rows(named=True):
        if row["model"] not in models or row["segment"] not in segments:
            continue
        if column is not None and row["class"] != schema.classes[column]:
            continue
        figure, note = math.nan if row[rule.figure] is None else row[rule.figure], row["note"]
        if math.isnan(figure) and note is None and rule.figure not in ("value", "difference"):
            note = "No interval was computed"
        place = row["model"], row["segment"], row["class"]
        yield Outcome(rule.text, *place, figure, rule.accepts(figure), note, _shown(figure, rule))


def _models(evaluation: "Evaluation", rule: Rule) -> list[str]:
    models = evaluation.models
    if rule.model is not None:
        models = [models[model_number(evaluation.schema, rule.model)]]
    challengers = [model for model in models if model != evaluation.baseline]
    if rule.difference and not challengers:
        raise InputError(
            f"The rule {rule.text!r} needs a model to compare with the baseline, "
            f"{evaluation.baseline!r}. Give or name another one"
        )
    return challengers if rule.difference else models


def _segments(evaluation: "Evaluation", rule: Rule) -> set[str | None]:
    if rule.segment is not None:
        return {evaluation.segments[segment_number(evaluation.schema, rule.segment)]}
    if rule.each and not evaluation.segments:
        raise InputError(f"The rule {rule.text!r} needs segments. Give {option('by')}")
    return set(evaluation.segments) if rule.each else {None}


def _shown(figure: float, rule: Rule) -> str:
    if not math.isfinite(figure):
        return "undefined"
    if figure.is_integer():
        return f"{figure:,.0f}"
    texts = (f"{figure:.{digits}g}" for digits in range(4, 18))
    return next(text for text in texts if rule.accepts(float(text)) == rule.accepts(figure))


def _line(outcome: Outcome) -> str:
    named = {"model": outcome.model, "segment": outcome.segment, "class": outcome.class_}
    where = ", ".join(f"{kind} {name!r}" for kind, name in named.items() if name is not None)
    why = f" ({outcome.note})" if outcome.note else ""
    verdict = "pass" if outcome.passed else "FAIL"
    return f"{verdict}  {outcome.rule}  {where}: {outcome.shown}{why}"
