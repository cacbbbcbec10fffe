"""An evaluation's ROC, precision-recall, DET, gain and lift charts."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from clfeval.analyses.chart_subject import Subject, choose, counts_in_use, joined
from clfeval.analyses.ranking.curve_panels import (
    KINDS,
    Series,
    curve_chart,
    heights,
    macro_average,
    series_of,
)
from clfeval.analyses.selection import Selection
from clfeval.charts.records import INK, Chart, dash_of
from clfeval.core.threads import thread_map
from clfeval.inference.views import View
from clfeval.metrics.presets import MOST_DEFAULT_MICRO_SCORES

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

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

    every = range(len(subject.ev.classes))
    # An engine spreads each class's work itself.
    found = (
        list(map(of_class, every)) if model.backend.rows is None else thread_map(of_class, every)
    )
    series = macro_average(kind, found)
    return replace(series, label=_headline(kind, subject, model, series, "_macro"))


def _averages(kind: str, subject: Subject, model: Selection) -> list[Series]:
    macro, schema = _macro(kind, subject, model), model.backend.schema
    found = [replace(macro, label=joined("Macro", macro.label), colour=INK)]
    if subject.ev.rows * len(schema.classes) <= MOST_DEFAULT_MICRO_SCORES:
        micro = series_of(kind, model.backend.ranking(View(model.number, None, "micro")))
        label = joined("Micro", _headline(kind, subject, model, micro, "_micro"))
        found.append(replace(micro, label=label, colour=INK, dash="dashed", prevalence=None))
    return found


def curve(
    kind: str, ev: "Evaluation", *, model: Any = None, segment: Any = None, class_: Any = None
) -> Chart:
    """A curve for each model or class. Several models on several classes show macro averages."""
    subject = choose(ev, model, segment, class_)
    series: list[Series] = []
    if len(subject.models) > 1 and not subject.chosen:
        subject = subject._replace(remark="macro average")
        for each in subject.models:
            macro, k = _macro(kind, subject, each), each.number
            label = joined(subject.name(each), macro.label)
            series.append(replace(macro, label=label, colour=k, dash=dash_of(k)))
        return curve_chart(kind, series, subject.title(KINDS[kind].title))
    for each in subject.models:
        counts = counts_in_use(each)
        for number in subject.classes:
            one, at = each._replace(class_=number), [number or 0]
            found = series_of(kind, one.ranking("this chart"), counts and counts[at])
            label = joined(subject.name(one), _headline(kind, subject, one, found, ""))
            k = each.number if len(subject.classes) == 1 else len(series)
            series.append(replace(found, label=label, colour=k, dash=dash_of(k)))
    if not subject.chosen and kind in _HEADLINES:
        series += _averages(kind, subject, subject.models[0])
    return curve_chart(kind, series, subject.title(KINDS[kind].title))
