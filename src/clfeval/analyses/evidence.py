"""When an effect is clear, when it is large, and which figures a report may draw on."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from clfeval.analyses.estimate import Estimate, format_number
from clfeval.inference.intervals import critical_value
from clfeval.metrics.declaration import Metric

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

# A report makes a dozen tests or so. At 5% each, half of all sound models would get a warning.
WARNING_LEVEL = 0.002

# The smallest effects that earn a warning.
CHANCE_AUC = 0.6
CHANCE_KAPPA = 0.1
LOG_ODDS_SHIFT = 0.2
SLOPE_FACTOR = 1.25
CALIBRATION_ERROR = 0.05
BRIER_EXCESS = 0.05
MODEL_DIFFERENCE = 0.01
SEGMENT_GAP = 0.05
LARGE_PSI = 0.25

# With more models than this, only the baseline is described in full. Warnings are never cut.
MOST_DESCRIBED = 3
MOST_NAMED = 3


class Finding(NamedTuple):
    """A sentence or two. `topic` names the section of the report that has the detail."""

    kind: Literal["warning", "result"]
    topic: str
    text: str


def first_metric(ev: "Evaluation", names: str, *models: str) -> Metric | None:
    """The first of these that the evaluation holds, as one figure, for all of the models."""
    figures = ev.figures
    chosen = {metric.name: metric for metric in figures.chosen}
    for metric in filter(None, map(chosen.get, names.split())):
        numbers = map(ev.models.index, models)
        if not figures.is_per_class(metric) and all(figures.has(metric, k) for k in numbers):
            return metric
    return None


def held(ev: "Evaluation", names: str, model: str) -> Estimate | None:
    """The estimate of `first_metric`, if it is defined."""
    metric = first_metric(ev, names, model)
    found = None if metric is None else ev.get(metric, model=model)
    return None if found is None or math.isnan(found.value) else found


def widened(ev: "Evaluation", value: Any, end: Any, tests: int = 1) -> Any:
    """An interval's end, moved out to the level of a warning, shared among so many tests."""
    own = critical_value(ev.settings.intervals.confidence)
    return value + (end - value) * critical_value(1 - WARNING_LEVEL / tests) / own


def clearly_below(ev: "Evaluation", found: Estimate, limit: float) -> bool:
    """False without an interval, or with one that is noted as rough."""
    return found.note is None and bool(widened(ev, found.value, found.high) < limit)


def clearly_above(ev: "Evaluation", found: Estimate, limit: float) -> bool:
    return found.note is None and bool(widened(ev, found.value, found.low) > limit)


def about(ev: "Evaluation", model: str, text: str) -> str:
    """A sentence that names its model, if there are several."""
    return f"{model}: {text}" if len(ev.models) > 1 else text[0].upper() + text[1:]


def worst_few(cases: Sequence[str]) -> str:
    """The first cases, and how many more there are."""
    rest = len(cases) - MOST_NAMED
    *first, last = *cases[:MOST_NAMED], *[f"{rest:,} more"] * (rest > 0)
    return f"{'; '.join(first)}; and {last}" if first else last


def stated(value: float, low: float, high: float) -> str:
    """`0.020 (0.010 to 0.030)`."""
    return format_number(value) + (
        "" if math.isnan(low) else f" ({format_number(low)} to {format_number(high)})"
    )


def percent(share: float) -> str:
    """Three digits, and never 100% for less than all."""
    text = f"{100 * share:.3g}"
    if text == "100" and share < 1:
        return "over 99.9%"
    return f"{text}%" if "e" not in text else "under 0.001%"


def in_sentence(metric: Metric) -> str:
    """A metric's title, in lower case unless it opens with a name or initials."""
    title = metric.title
    common = title[1:2].islower() and not title.startswith(("Brier", "Gini", "Cohen", "Hand"))
    return title[0].lower() + title[1:] if common and "'" not in title else title
