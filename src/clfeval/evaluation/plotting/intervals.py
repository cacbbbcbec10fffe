"""An evaluation's segments and comparisons, as points with intervals."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from clfeval.analyses.chart_subject import Subject, choose, listed
from clfeval.analyses.estimate import format_number
from clfeval.analyses.estimate_store import Names
from clfeval.analyses.selection import class_needed, segment_number
from clfeval.charts.intervals import IntervalSeries, interval_chart, interval_panel
from clfeval.charts.layout import shown
from clfeval.charts.records import GREY, Chart, ReferenceLine
from clfeval.core.errors import InputError, option
from clfeval.metrics.declaration import Metric
from clfeval.metrics.presets import unavailable_reason

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

# Up to this many segments are all shown. Of more, the worst few are.
MOST_SEGMENTS, FEW_SEGMENTS = 40, 20
_BINARY = ("roc_auc", "average_precision", "brier", "f1", "accuracy")
_SEVERAL = ("roc_auc_macro", "log_loss", "accuracy", "f1_macro")
_ONE_CLASS = ("roc_auc", "average_precision", "f1")


def _usual(ev: "Evaluation", per_class: bool) -> list[Metric]:
    """The user's own metrics if they chose any that will do, and otherwise the headline ones."""
    own = ev.figures.chosen if ev.settings.metrics is not None else []
    own = [m for m in own if m.interval != "none" and ev.figures.is_per_class(m) == per_class]
    usual = _BINARY if ev.task == "binary" else _ONE_CLASS if per_class else _SEVERAL
    own = [m for m in own if any(ev.figures.has(m, k) for k in ev.figures.models)]
    return own or ev.figures.named(usual)


def _check(subject: Subject, metrics: list[Metric]) -> None:
    ev, chosen = subject.ev, subject.classes[0] is not None
    if len(subject.classes) > 1:
        raise InputError("This chart is for one class at a time. Give class_= a single one")
    for metric in metrics:
        if ev.figures.is_per_class(metric) and not chosen:
            raise class_needed(ev.schema, f"{metric.name} (unlike {metric.name}_macro)")
        if chosen and not ev.figures.is_per_class(metric):
            raise InputError(f"{metric.name} has one value for all the classes. Leave out class_")


def _direction(metric: Metric) -> str:
    return metric.title + (f", {metric.better} is better" if metric.better else "")


def segments(
    ev: "Evaluation",
    metric: str | Metric | None = None,
    *,
    model: Any = None,
    segment: Any = None,
    class_: Any = None,
) -> Chart:
    """One metric in each segment, beside its value on all rows."""
    if not ev.segments:
        raise InputError(f"This evaluation has no segments. Evaluate with {option('by')}")
    subject = choose(ev, model, None, class_, "anything", pooled=class_ is None)
    column, numbers = subject.classes[0], [each.number for each in subject.models]
    choices = _usual(ev, column is not None) if metric is None else ev.figures.named(metric)
    declared = max(choices, key=lambda m: sum(ev.figures.has(m, k) for k in numbers))
    _check(subject, [declared])
    if not (able := [k for k in numbers if ev.figures.has(declared, k)]):
        reason = unavailable_reason(declared, ev.backend, numbers[0])
        raise InputError(
            f"There is no {declared.name} for model {ev.models[numbers[0]]!r}: {reason}"
        )
    pairs, at = [(k, declared) for k in able], (slice(None), column)[: 1 + (column is not None)]
    overall, found = (ev.figures.estimates(pairs, split) for split in (False, True))
    kept, remark, first = np.arange(len(ev.segments)), "", found[0].value[at]
    if segment is not None:
        named = listed([segment] if isinstance(segment, tuple) else segment, "segment")
        kept = np.array([segment_number(ev.schema, each) for each in named])
    elif len(kept) > MOST_SEGMENTS:
        kept = np.argsort(-first if declared.better == "lower" else first, kind="stable")
        worst = "worst" if declared.better else "lowest"
        kept, remark = kept[:FEW_SEGMENTS], f"the {FEW_SEGMENTS} {worst} of {len(kept):,}"
    series, rules = [], []
    for k, whole, each in zip(able, overall, found, strict=True):
        name, value = shown(ev.models[k]), float(whole.value[at][0])
        label = f"{name}, all rows" if len(able) > 1 else "All rows"
        own, low, high = (field[at][kept] for field in (each.value, each.low, each.high))
        series.append(IntervalSeries(own, low, high, name * (len(able) > 1), k))
        if np.isfinite(value):
            rules.append(
                ReferenceLine(
                    "x", value, label=f"{label}: {format_number(value)}", colour=k, role="all"
                )
            )
    undefined = np.ravel(np.isnan([each.value for each in series]).all(axis=0))
    rows = [
        shown(ev.segments[k], 32) + " (undefined)" * bool(blank)
        for k, blank in zip(kept, undefined, strict=True)
    ]
    subject = subject._replace(models=[each for each in subject.models if each.number in able])
    title = subject.title(f"{declared.title} by {shown(', '.join(ev.schema.by))}", remark)
    return interval_chart(title, [interval_panel(rows, series, rules, _direction(declared))])


def comparable_metrics(
    ev: "Evaluation", baseline: int, others: list[int], per_class: bool = False
) -> list[Metric]:
    """The usual metrics that the baseline shares with some other model."""
    has = ev.figures.has
    usual = _usual(ev, per_class)
    return [m for m in usual if has(m, baseline) and any(has(m, k) for k in others)][:4]


def comparison(
    ev: "Evaluation",
    metrics: Names = None,
    *,
    model: Any = None,
    segment: Any = None,
    class_: Any = None,
    baseline: str | None = None,
) -> Chart:
    """Each model's paired difference from the baseline, in a panel for each metric."""
    subject = choose(ev, model, segment, class_, "anything", pooled=class_ is None)
    base = ev.select(baseline)
    if not (others := [each for each in subject.models if each.number != base.number]):
        raise InputError(
            f"A comparison needs a model besides the baseline, {base.model.name!r}. "
            f"Evaluate with several in {option('score')} or {option('prediction')}"
        )
    first, numbers = others[0]._replace(class_=subject.classes[0]), [k.number for k in others]
    shared = comparable_metrics(ev, base.number, numbers, first.class_ is not None)
    if not (chosen := shared if metrics is None else ev.figures.named(metrics)):
        raise InputError(
            f"The models have no metric in common. Give those with scores a {option('threshold')}"
        )
    _check(subject, chosen)
    table = ev.comparison_table(chosen, baseline=base.model.name, segments=segment is not None)
    table = table.filter(
        pl.col("model").is_in([each.model.name for each in others]),
        *(pl.col(key).eq_missing(first.labels[key]) for key in ("segment", "class")),
    )
    zero, panels = ReferenceLine("x", 0.0, label="No difference", colour=GREY, role="chance"), []
    for metric in chosen:
        own = table.filter(pl.col("metric") == metric.name)
        found = IntervalSeries(
            own["difference"].to_numpy(), own["low"].to_numpy(), own["high"].to_numpy()
        )
        rows = [
            f"{shown(name, 32)}: {'+' * (value > 0)}{format_number(value)}"
            for name, value in own.select("model", "difference").rows()
        ]
        panels.append(interval_panel(rows, [found], [zero], "", _direction(metric)))
    subject = subject._replace(models=[*others, base])
    return interval_chart(subject.title(f"Difference from {shown(base.model.name)}"), panels)
