"""Plain sentences drawn from the intervals. A warning needs an effect both clear and large."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from clfeval.analyses import evidence
from clfeval.analyses.estimate import Estimate, format_number
from clfeval.analyses.evidence import (
    Finding,
    about,
    clearly_above,
    clearly_below,
    held,
    percent,
    stated,
)
from clfeval.analyses.trivial import base_rates
from clfeval.core.errors import InputError, plural
from clfeval.evaluation.tables import worst_class_table
from clfeval.inference.views import View
from clfeval.metrics.calibration import oe_ratio
from clfeval.report.added import on_added
from clfeval.report.contrasts import between_models, between_segments

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

FEW_EVENTS = 30


def findings(ev: "Evaluation") -> list[Finding]:
    """Warnings first. Only the metrics that the evaluation holds are drawn on."""
    parts = [
        _size(ev),
        between_models(ev),
        *(
            _of_model(ev, model, describe(ev, model))
            for describe in (_ranking, _labels, _probabilities)
            for model in ev.models
        ),
        _weakest_class(ev),
        between_segments(ev),
        on_added(ev),
    ]
    found: list[Finding] = []
    for part in parts:
        # What a source cannot give, its section explains.
        with suppress(InputError):
            found += part
    return sorted(found, key=lambda each: each.kind != "warning")


def _of_model(ev: "Evaluation", model: str, found: Iterator[Finding]) -> Iterator[Finding]:
    in_full = len(ev.models) <= evidence.MOST_DESCRIBED or model == ev.baseline
    for each in found:
        if in_full or each.kind == "warning":
            yield each._replace(text=about(ev, model, each.text))


def _size(ev: "Evaluation") -> Iterator[Finding]:
    if ev.task != "binary" or ev.schema.weighted:
        return
    positives = round(float(base_rates(ev.backend)[0]) * ev.rows)
    size, name = min(zip((ev.rows - positives, positives), ev.classes, strict=True))
    if 0 < size < FEW_EVENTS:
        text = f"With only {plural(size, 'row')} of '{name}', these figures are uncertain."
        yield Finding("result", "metrics", text)


def _ranking(ev: "Evaluation", model: str) -> Iterator[Finding]:
    if (area := held(ev, "roc_auc roc_auc_macro", model)) is None:
        return
    shown = f"{'AUC' if ev.task == 'binary' else 'macro AUC'} {area}"
    if clearly_below(ev, area, 0.5):
        text = f"the scores rank the rows backward, with {shown}. Check their direction."
        yield Finding("warning", "ranking", text)
    elif clearly_below(ev, area, evidence.CHANCE_AUC):
        text = f"the scores rank the rows little better than chance, if at all, with {shown}."
        yield Finding("warning", "ranking", text)
    elif area.low <= 0.5:
        text = f"these rows do not show that the scores rank better than chance, with {shown}."
        yield Finding("result", "ranking", text)
    else:
        pair = "a row of a class ahead of a row outside it"
        if ev.task == "binary":
            pair = f"a row of '{ev.classes[1]}' ahead of a row of '{ev.classes[0]}'"
        text = f"the scores put {pair} {percent(area.value)} of the time, with {shown}."
        yield Finding("result", "ranking", text)


def _labels(ev: "Evaluation", model: str) -> Iterator[Finding]:
    kappa, right = held(ev, "kappa", model), held(ev, "accuracy", model)
    # Labels cut from scores may be poor only because of where the cut lies, which is a choice.
    given = ev.select(model).model.labels == "given"
    varied = 0 < base_rates(ev.backend).max() < 1
    if kappa and given and varied and clearly_below(ev, kappa, evidence.CHANCE_KAPPA):
        text = f"the labels agree with the truth little better than chance, with kappa {kappa}."
        yield Finding("warning", "threshold", text)
    if right and ev.task == "multilabel":
        text = f"every label is right in {percent(right.value)} of rows, with accuracy {right}."
        yield Finding("result", "threshold", text)
    elif right:
        yield Finding("result", "threshold", _against_commonest(ev, right) + _found(ev, model))


def _against_commonest(ev: "Evaluation", right: Estimate) -> str:
    rates = base_rates(ev.backend)
    rates = np.array([1 - rates[0], rates[0]]) if ev.task == "binary" else rates
    trivial = f"always answering '{ev.classes[int(rates.argmax())]}' ({format_number(rates.max())})"
    if right.value <= rates.max() + 1e-12:
        return f"accuracy, {right}, is no better than {trivial}."
    if right.low <= rates.max():
        return f"accuracy, {right}, is not clearly better than {trivial}."
    return f"accuracy, {right}, is higher than that of {trivial}."


def _found(ev: "Evaluation", model: str) -> str:
    recall, precision = held(ev, "recall", model), held(ev, "precision", model)
    if recall is None:
        return ""
    if recall.value == 0:
        return f" No row of '{ev.classes[1]}' is found."
    text = f" It finds {percent(recall.value)} of '{ev.classes[1]}'"
    return text + (
        f", and {percent(precision.value)} of its flags are right." if precision else "."
    )


def _probabilities(ev: "Evaluation", model: str) -> Iterator[Finding]:
    faults = [*_shift(ev, model), *_spread(ev, model)]
    faults = faults or [*_gaps_by_bin(ev, model)] or [*_worse_than_base_rates(ev, model)]
    yield from (Finding("warning", "calibration", text) for text in faults)
    figures = {
        "observed over expected": held(ev, "oe_ratio", model),
        "slope": held(ev, "calibration_slope", model),
    }
    if ev.task != "binary":
        figures = {"top-label ECE": held(ev, "ece", model)}
    judged = [f"{name} {each}" for name, each in figures.items() if each and each.low == each.low]
    if judged and not faults:
        text = (
            f"no fault in the probabilities is both clear and large, with {' and '.join(judged)}."
        )
        yield Finding("result", "calibration", text)


def _shift(ev: "Evaluation", model: str) -> Iterator[str]:
    shift, ratio = held(ev, "calibration_intercept", model), held(ev, "oe_ratio", model)
    if shift is None or abs(shift.value) < evidence.LOG_ODDS_SHIFT:
        return
    if clearly_below(ev, shift, 0) or clearly_above(ev, shift, 0):
        text = f"probabilities run too {'high' if shift.value < 0 else 'low'}"
        if ratio is not None and ratio.value > 0:
            rate = float(base_rates(ev.backend)[0])
            text += (
                f". They average {percent(rate / ratio.value)} where {percent(rate)} of rows "
                f"are '{ev.classes[1]}'"
            )
        yield f"{text}, with calibration intercept {shift}."


def _spread(ev: "Evaluation", model: str) -> Iterator[str]:
    if (slope := held(ev, "calibration_slope", model)) is None:
        return
    shown = f"with calibration slope {slope} where 1 is right"
    if slope.value <= 1 / evidence.SLOPE_FACTOR and clearly_below(ev, slope, 1):
        yield f"probabilities are too extreme, {shown}."
    elif slope.value >= evidence.SLOPE_FACTOR and clearly_above(ev, slope, 1):
        yield f"probabilities are too cautious, {shown}."


def _gaps_by_bin(ev: "Evaluation", model: str) -> Iterator[str]:
    error = held(ev, "ece", model)
    if error is None or error.note or not error.low >= evidence.CALIBRATION_ERROR / 2:
        return
    if error.value < evidence.CALIBRATION_ERROR or not clearly_above(ev, error, 0):
        return
    if ev.task == "binary":
        yield f"probabilities miss the observed rates, with ECE {error}."
        return
    top = ev.backend.ranking(View(ev.models.index(model), None, "top", True))
    right = float(top.positives / top.total)
    claimed = right / float(oe_ratio(top)) if right else math.nan
    text = "the best class's probability misses how often it is right"
    if abs(claimed - right) >= error.value / 2:
        text = (
            f"probabilities run too {'high' if claimed > right else 'low'}. The best class is "
            f"given {percent(claimed)} on average and is right {percent(right)} of the time"
        )
    yield f"{text}, with ECE {error}."


def _worse_than_base_rates(ev: "Evaluation", model: str) -> Iterator[str]:
    if (brier := held(ev, "brier", model)) is None:
        return
    trivial = ev.trivial("brier")
    large = trivial > 0 and brier.value >= trivial * (1 + evidence.BRIER_EXCESS)
    if large and clearly_above(ev, brier, trivial):
        yield (
            f"probabilities do worse than the base rates alone, with Brier score {brier} "
            f"against {format_number(trivial)}."
        )


def _weakest_class(ev: "Evaluation") -> Iterator[Finding]:
    figures = ev.figures
    usable = {
        each.name: each
        for each in figures.chosen
        if figures.is_per_class(each) and figures.has(each, ev.settings.baseline)
    }
    if (metric := usable.get("recall") or usable.get("roc_auc")) is None:
        return
    for row in worst_class_table(ev, metric.name, 1, None).to_dicts():
        text = (
            f"the lowest {evidence.in_sentence(metric)} is that of '{row['class']}', "
            f"{stated(row['value'], row['low'], row['high'])}."
        )
        yield Finding("result", "classes", about(ev, ev.baseline, text))
