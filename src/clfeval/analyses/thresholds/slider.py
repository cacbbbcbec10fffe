"""The threshold slider's stops. Every figure comes from here; the script only picks among them."""

import decimal
import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

import numpy as np

from clfeval.analyses.bins import distinct_scores
from clfeval.analyses.context import Context
from clfeval.analyses.selection import Selection
from clfeval.analyses.thresholds.chosen import ChosenThresholds
from clfeval.core.arrays import Array, ratio_or_zero
from clfeval.core.escaping import printable
from clfeval.core.formatting import format_amount, format_number
from clfeval.metrics.labels import youden_j
from clfeval.metrics.registry import find_metric
from clfeval.report.blocks import Block, Heading, Slider
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

# A stop at each such share of either class, so that rare positives are resolved as well.
STEPS_PER_CLASS = 150
MOST_SLIDERS = 12
# A score with no more digits than this, such as a rate of 13.99, is a stop just as it is.
_PLAIN_DIGITS = 5
_BEST = "Of the stops, this has the highest recall plus specificity on these rows."
SHOWN = [
    find_metric(name)
    for name in ("recall", "precision", "specificity", "npv", "f1", "mcc", "accuracy", "queue_rate")
]


def slider_blocks(context: Context, choices: Sequence[ChosenThresholds]) -> Iterator[Block]:
    """A slider for each model or label, with a stop at each threshold that was chosen."""
    every = sorted(context.select_each(), key=lambda chosen: chosen.number != context.baseline)
    points, stops = [point for choice in choices for point in choice.points], []
    for chosen in every[:MOST_SLIDERS]:
        model, _, class_ = chosen.labels.values()
        name = ", ".join(filter(None, (model if len(context.names) > 1 else None, class_)))
        values = (point["value"] for point in points if chosen.labels.items() <= point.items())
        # A grade is a stop already.
        stops.append(
            slider_data(chosen, name, () if chosen.model.grades else filter(math.isfinite, values))
        )
    costs = next(filter(None, (choice.choice["costs"] for choice in choices)), None)
    titles = {metric.name: metric.title for metric in SHOWN}
    yield Heading("At another threshold")
    yield Slider(stops, costs or {"tp": 0, "fp": 1, "fn": 1, "tn": 0}, titles)
    if len(every) > len(stops):
        yield f"The slider has the first {len(stops)} of {len(every):,} models and labels."


def slider_data(chosen: Selection, name: str, more: Iterable[float] = ()) -> dict[str, Any]:
    """Exact counts, and the metrics as text, at thresholds in rising order, `more` among them."""
    schema, ranking = chosen.backend.schema, chosen.ranking("the slider")
    in_use = chosen.model.threshold if chosen.model.labels == "threshold" else None
    in_use = (
        in_use[chosen.class_] if isinstance(in_use, list) and chosen.class_ is not None else in_use
    )
    few = distinct_scores(ranking) <= 2 * STEPS_PER_CLASS
    scores = np.concatenate(ranking.map(_every_score if few else _landmarks))
    stops = {*more, *_shortened(scores, ranking, 1 if few else 0.9)}
    if chosen.model.kind == "probability":
        stops |= {k / 20 for k in range(21)}
    # The model's own comes first, so that a set keeps it in offset of an equal number.
    thresholds: list[Any] = sorted(stops if in_use is None else {in_use, *stops})
    counts = ranking.counts_at(np.array(thresholds))
    best = int(np.nan_to_num(youden_j(counts)).argmax())
    classes = schema.classes
    if chosen.class_ is not None:
        classes = [f"not {schema.classes[chosen.class_]}", schema.classes[chosen.class_]]
    cells = dict(zip(("tp", "fp", "fn", "tn"), counts, strict=True))
    return {
        "name": printable(name),
        "classes": list(map(printable, classes)),
        "start": best if in_use is None else thresholds.index(in_use),
        "origin": _BEST if in_use is None else "This is the threshold in use.",
        "side": "less" if chosen.model.lower else "more",
        "counts": {cell: values.tolist() for cell, values in cells.items()},
        "text": {
            "threshold": [_threshold_text(number, chosen.model.grades) for number in thresholds],
            **{cell: list(map(format_amount, values.tolist())) for cell, values in cells.items()},
            **{metric.name: list(map(format_number, metric(counts).tolist())) for metric in SHOWN},
        },
    }


def _every_score(block: RankBlock) -> Array:
    return np.asarray(block.scores[block.pos + block.neg > 0])


def _landmarks(block: RankBlock) -> Array:
    """The scores at which the running share of either class passes a step."""
    shares = ratio_or_zero(block.tp, block.positives) + ratio_or_zero(block.fp, block.negatives)
    offset = block.offset
    above = ratio_or_zero(offset.pos_above, offset.positives) + ratio_or_zero(
        offset.neg_above, offset.negatives
    )
    steps = np.ceil(STEPS_PER_CLASS * np.concatenate([np.ravel(above), shares]) - 1e-9)
    kept = np.diff(steps) > 0
    # The last score flags every row.
    kept[-1:] |= shares[-1:] >= np.sign(offset.positives) + np.sign(offset.negatives) - 1e-9
    return np.asarray(block.scores[kept])


def _shortened(scores: Array, ranking: Ranking, apart: float) -> list[Any]:
    """With as few digits as keep a share of them apart. Each score passes its own stop."""
    if scores.dtype.kind != "f":
        return list(map(int, scores))
    exact = [Decimal(str(score)) for score in scores]
    longest = max((len(number.normalize().as_tuple().digits) for number in exact), default=0)
    for digits in range(_PLAIN_DIGITS if longest <= _PLAIN_DIGITS else 3, 18):
        context = decimal.Context(digits, ROUND_CEILING if ranking.lower else ROUND_FLOOR)
        short = {float(context.plus(number)) for number in exact}
        if len(short) >= apart * len(exact):
            break
    return [number for number in short if math.isfinite(number)]


def _threshold_text(threshold: float, grades: Sequence[str]) -> str:
    if grades and threshold in range(len(grades)):
        return printable(grades[int(threshold)])
    return str(threshold + 0).removesuffix(".0")
