"""Whether an evaluation meets its rules."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from clfeval.analyses.checks.rules import Rule, parse_rule, shown_figure
from clfeval.analyses.comparison.table import comparison_table
from clfeval.analyses.context import Context
from clfeval.analyses.metrics import metric_table
from clfeval.analyses.selection import class_number, segment_name
from clfeval.core.errors import InputError, option, plural
from clfeval.core.schema import ALL_ROWS, Grouping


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
    """The outcomes of `Evaluation.check`. It is true only if all of them passed.

    Attributes
    ----------
    outcomes : tuple
        A named tuple for each rule, model, segment and class. It has `rule`, `model`, `segment`,
        `class_`, `figure` (NaN if undefined), `passed`, `note` and `shown` (the figure as text).

    Examples
    --------
    >>> from clfeval import evaluate
    >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
    >>> checks = ev.check("roc_auc>=0.7", "recall>=0.9")
    >>> bool(checks)
    False
    >>> [outcome.rule for outcome in checks.outcomes if not outcome.passed]
    ['recall>=0.9']
    """

    outcomes: tuple[Outcome, ...]

    @property
    def passed(self) -> bool:
        """Whether every outcome passed."""
        return all(outcome.passed for outcome in self.outcomes)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join(self.summary())

    @property
    def verdict(self) -> str:
        """The result in words, such as "1 of 2 checks failed"."""
        failed = sum(not outcome.passed for outcome in self.outcomes)
        checks = plural(len(self.outcomes), "check")
        return f"{failed:,} of {checks} failed" if failed else f"{checks} passed"

    def summary(self) -> list[str]:
        """Give the outcomes as text.

        Returns
        -------
        list of str
            A line for each outcome, and then the verdict.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> path = "examples/breast_cancer.csv"
        >>> ev = evaluate(path, truth="diagnosis", positive="malignant", score="logistic")
        >>> ev.check("roc_auc>=0.9").summary()
        ["pass  roc_auc>=0.9  model 'logistic': 0.9385", '1 check passed']
        """
        return [*map(_line, self.outcomes), self.verdict]

    def to_dict(self) -> dict[str, Any]:
        """Give the outcomes as plain values.

        Returns
        -------
        dict
            `passed`, and a list of `outcomes`. Each outcome is a dict of `rule`, `model`,
            `segment`, `class`, `figure`, `passed` and `note`.

        Examples
        --------
        >>> from clfeval import evaluate
        >>> ev = evaluate(truth=[0, 0, 1, 1], score=[0.1, 0.6, 0.4, 0.9])
        >>> ev.check("roc_auc>=0.7").to_dict()["outcomes"][0]["figure"]
        0.75
        """
        keys = ("rule", "model", "segment", "class", "figure", "passed", "note")
        outcomes = [dict(zip(keys, outcome, strict=False)) for outcome in self.outcomes]
        return {"passed": self.passed, "outcomes": outcomes}


def _line(outcome: Outcome) -> str:
    named = {"model": outcome.model, "segment": outcome.segment, "class": outcome.class_}
    where = ", ".join(f"{kind} {name!r}" for kind, name in named.items() if name is not None)
    why = f" ({outcome.note})" if outcome.note else ""
    verdict = "pass" if outcome.passed else "FAIL"
    return f"{verdict}  {outcome.rule}  {where}: {outcome.shown}{why}"


def check(context: Context, texts: Sequence[str]) -> Checks:
    chosen = {metric.name for metric in context.store.chosen}
    rules = [parse_rule(text, chosen) for text in texts]
    if not rules:
        raise InputError("There is no rule to check. Give one, such as 'roc_auc>=0.8'")
    return Checks(tuple(outcome for rule in rules for outcome in _outcomes(context, rule)))


def check_segments(rule: Rule, has_segments: bool) -> None:
    if (rule.each or rule.segment is not None) and not has_segments:
        raise InputError(f"The rule {rule.text!r} needs segments. Give {option('by')}")


def _outcomes(context: Context, rule: Rule) -> Iterator[Outcome]:
    schema, models = context.schema, _models(context, rule)
    check_segments(rule, bool(schema.groupings))
    segment = None if rule.segment is None else segment_name(schema, rule.segment)
    groupings: Sequence[Grouping] = schema.groupings if rule.each else [ALL_ROWS]
    if segment is not None:
        groupings = [schema.segments[segment][0]]
    (metric,) = context.store.named(rule.metric)
    column = class_number(schema, rule.class_)
    if column is not None and not context.store.is_per_class(metric):
        raise InputError(
            f"{rule.metric} has one value for all the classes. Leave the class out of {rule.text!r}"
        )
    may_cancel = rule.difference or metric.bounds[0] < 0
    if may_cancel and metric.interval != "total" and not rule.figure.startswith("p_"):
        rule = replace(rule, scale=1.0)
    if rule.difference:
        table = comparison_table(context, metric, context.baseline, groupings)
    else:
        table = metric_table(context, metric, groupings)
    for row in table.iter_rows(named=True):
        if row["model"] not in models or segment not in (None, row["segment"]):
            continue
        if column is not None and row["class"] != schema.classes[column]:
            continue
        value, note = row[rule.figure], row["note"]
        if math.isnan(value) and note is None and rule.figure not in ("value", "difference"):
            note = "No interval was computed"
        place = row["model"], row["segment"], row["class"]
        yield Outcome(
            rule.text, *place, value, rule.accepts(value), note, shown_figure(value, rule)
        )


def _models(context: Context, rule: Rule) -> list[str]:
    models = context.names if rule.model is None else [context.names[context.model(rule.model)]]
    baseline = context.names[context.baseline]
    challengers = [model for model in models if model != baseline]
    if rule.difference and not challengers:
        raise InputError(
            f"The rule {rule.text!r} needs a model to compare with the baseline, "
            f"{baseline!r}. Give or name another one"
        )
    return challengers if rule.difference else models
