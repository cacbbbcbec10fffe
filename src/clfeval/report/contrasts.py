"""Findings on how models differ from each other, and segments from the rest."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from clfeval.analyses import evidence
from clfeval.analyses.evidence import (
    Finding,
    about,
    first_metric,
    in_sentence,
    stated,
    widened,
    worst_few,
)
from clfeval.core.errors import plural
from clfeval.metrics.declaration import Metric

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

_COMPARED = "roc_auc roc_auc_macro balanced_accuracy f1_macro accuracy"
# Metrics whose gaps cost one pass however many segments there are. With two classes, accuracy
# would mostly reflect each segment's base rate.
_GAPPED = {
    "binary": "roc_auc balanced_accuracy",
    "multiclass": "accuracy f1_macro",
    "multilabel": "f1_micro f1_macro",
}


def _else_asked(ev: "Evaluation", usual: str, *models: str) -> Metric | None:
    """A usual metric, or else the first that the user asked for and that has a better end."""
    asked = [each.name for each in ev.settings.metrics or () if each.better]
    return first_metric(ev, " ".join([usual, *asked]), *models)


def gap_metric(ev: "Evaluation", model: str) -> Metric | None:
    """The metric by which segments are judged."""
    return _else_asked(ev, _GAPPED[ev.task], model)


def _loss(metric: Metric, change: Any) -> Any:
    """How far a change goes in the bad direction."""
    return -change if metric.better == "higher" else change


def _is_share(metric: Metric) -> bool:
    """Whether its scale is one on which a hundredth has a known size."""
    return metric.bounds[1] == 1 and metric.interval != "total"


def between_models(ev: "Evaluation") -> Iterator[Finding]:
    for model in (each for each in ev.models if each != ev.baseline):
        if (metric := _else_asked(ev, _COMPARED, model, ev.baseline)) is None:
            continue
        row = ev.comparison_table(metric, segments=False).row(
            by_predicate=pl.col("model") == model, named=True
        )
        if not math.isnan(row["difference"]):
            yield _difference(ev, metric, row)


def _difference(ev: "Evaluation", metric: Metric, row: dict[str, Any]) -> Finding:
    change, low, high = row["difference"], row["low"], row["high"]
    subject, other = f"{row['model']}: {in_sentence(metric)}", f"that of {ev.baseline}"
    if change == 0 or low <= 0 <= high:
        text = f"{subject} is not clearly different from {other}. The difference is"
        return Finding("result", "comparison", f"{text} {stated(change, low, high)}.")
    size = stated(change, low, high) if change > 0 else stated(-change, -high, -low)
    text = f"{subject} is {'higher' if change > 0 else 'lower'} than {other} by {size}."
    if len(ev.models) > 2 and row["p_holm"] > 1 - ev.settings.intervals.confidence:
        text += " With several challengers, that could still be chance."
    large = _is_share(metric) and _loss(metric, change) >= evidence.MODEL_DIFFERENCE
    clear = row["note"] is None and row["p_holm"] < evidence.WARNING_LEVEL
    return Finding("warning" if large and clear else "result", "comparison", text)


def between_segments(ev: "Evaluation") -> Iterator[Finding]:
    if len(ev.segments) < 2:
        return
    for model in ev.models:
        for each in (*_weak_segments(ev, model), *_shifted_segments(ev, model)):
            if each.kind == "warning" or model == ev.baseline:
                yield each._replace(text=about(ev, model, each.text))


def _weak_segments(ev: "Evaluation", model: str) -> Iterator[Finding]:
    if (metric := gap_metric(ev, model)) is None or not _is_share(metric):
        return
    tested = ev.gap_table(metric).filter(pl.col("model") == model, pl.col("note").is_null())
    tested = tested.drop_nans("p_holm").with_columns(loss=_loss(metric, pl.col("gap")))
    weak = tested.filter(
        pl.col("loss") >= evidence.SEGMENT_GAP, pl.col("p_holm") < evidence.WARNING_LEVEL
    ).sort("loss", descending=True, maintain_order=True)
    if len(weak):
        cases = [
            f"'{row['segment']}', with a gap of {stated(row['gap'], row['low'], row['high'])}"
            for row in weak.to_dicts()
        ]
        text = f"{in_sentence(metric)} is worse than in the other rows in"
        yield Finding("warning", "segments", f"{text} {worst_few(cases)}.")
    elif len(tested):
        text = (
            f"of {plural(len(tested), 'segment')} tested, none has a shortfall "
            f"in {in_sentence(metric)} that is both clear and large."
        )
        yield Finding("result", "segments", text)


def _shifted_segments(ev: "Evaluation", model: str) -> Iterator[Finding]:
    """Segments whose probabilities are off, and not merely as those of all the rows are."""
    if (metric := first_metric(ev, "calibration_intercept", model)) is None:
        return
    (found,) = ev.figures.estimates([(ev.models.index(model), metric)], True)
    whole, shift = ev.get(metric, model=model).value, found.value
    sound = (found.note == 0) & ~np.isnan(found.low)
    for sign, end, word in ((-1, found.high, "high"), (1, found.low, "low")):
        start = max(0.0, sign * whole)
        clear = sign * widened(ev, shift, end, max(1, sound.sum())) > start
        off = np.flatnonzero(sound & clear & (sign * shift >= start + evidence.LOG_ODDS_SHIFT))
        cases = [
            f"'{ev.segments[k]}', with intercept {stated(shift[k], found.low[k], found.high[k])}"
            for k in off[np.argsort(-sign * shift[off], kind="stable")]
        ]
        if cases:
            text = f"probabilities run too {word} in {worst_few(cases)}."
            yield Finding("warning", "segments", text)
