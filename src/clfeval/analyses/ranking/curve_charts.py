"""An evaluation's ROC, precision-recall, DET, gain and lift charts."""

from dataclasses import replace

import numpy as np

from clfeval.analyses.chart_subject import Classes, Models, Subject, choose_scored, joined
from clfeval.analyses.context import Context
from clfeval.analyses.labels.confusion import count_statistics
from clfeval.analyses.ranking.curve_panels import (
    KINDS,
    Series,
    curve_chart,
    heights,
    macro_average,
    series_of,
)
from clfeval.analyses.selection import Segment, Selection
from clfeval.charts.records import INK, Chart, dash_of
from clfeval.core.threads import thread_map
from clfeval.inference.views import View
from clfeval.metrics.presets import MOST_DEFAULT_MICRO_SCORES

_HEADLINES = {"roc": ("roc_auc", "AUC"), "precision_recall": ("average_precision", "AP")}


def _headline(kind: str, subject: Subject, one: Selection, series: Series, average: str) -> str:
    alone = len(subject.classes) == 1 or (bool(average) and len(subject.models) > 1)
    if kind in _HEADLINES:
        metric, words = _HEADLINES[kind]
        return subject.headline(one, metric + average, words, interval=alone)
    if not series.is_defined:
        return "undefined"
    if kind == "det":
        # The difference of the two rates rises along the curve.
        return f"EER {np.interp(0, series.x - series.y, series.x):.1%}"
    tenth = np.interp(0.1, KINDS[kind].edges, heights(kind, series.x, series.y))
    return (f"{tenth:.0%}" if kind == "gain" else f"{tenth:.2f}") + " in top 10%"


def _macro(kind: str, subject: Subject, model: Selection) -> Series:
    def of_class(class_: int) -> Series:
        return series_of(kind, model._replace(class_=class_).ranking("this chart"))

    every = range(len(subject.context.schema.classes))
    # An engine spreads each class's work itself.
    curves = (
        list(map(of_class, every)) if model.backend.local is None else thread_map(of_class, every)
    )
    series = macro_average(kind, curves)
    return replace(series, label=_headline(kind, subject, model, series, "_macro"))


def _averages(kind: str, subject: Subject, model: Selection) -> list[Series]:
    macro, schema = _macro(kind, subject, model), model.backend.schema
    curves = [replace(macro, label=joined("Macro", macro.label), colour=INK)]
    if subject.context.schema.rows * len(schema.classes) <= MOST_DEFAULT_MICRO_SCORES:
        micro = series_of(kind, model.backend.ranking(View(model.number, None, "micro")))
        label = joined("Micro", _headline(kind, subject, model, micro, "_micro"))
        curves.append(replace(micro, label=label, colour=INK, dash="dashed", prevalence=None))
    return curves


def curve(
    kind: str,
    context: Context,
    *,
    model: Models = None,
    segment: Segment | None = None,
    class_: Classes = None,
) -> Chart:
    """A curve for each model or class. Several models on several classes show macro averages."""
    subject = choose_scored(context, model, segment, class_)
    series: list[Series] = []
    if len(subject.models) > 1 and not subject.chosen:
        subject = subject._replace(remark="macro average")
        for of_model in subject.models:
            macro, k = _macro(kind, subject, of_model), of_model.number
            label = joined(subject.name(of_model), macro.label)
            series.append(replace(macro, label=label, colour=k, dash=dash_of(k)))
        return curve_chart(kind, series, subject.title(KINDS[kind].title))
    for of_model in subject.models:
        counts = count_statistics(of_model).counts[0].apart() if of_model.model.has_labels else None
        for number in subject.classes:
            one, at = of_model._replace(class_=number), [number or 0]
            curves = series_of(kind, one.ranking("this chart"), counts and counts[at])
            label = joined(subject.name(one), _headline(kind, subject, one, curves, ""))
            k = of_model.number if len(subject.classes) == 1 else len(series)
            series.append(replace(curves, label=label, colour=k, dash=dash_of(k)))
    if not subject.chosen and kind in _HEADLINES:
        series += _averages(kind, subject, subject.models[0])
    return curve_chart(kind, series, subject.title(KINDS[kind].title))
