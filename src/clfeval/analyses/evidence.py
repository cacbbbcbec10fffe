"""When an effect is clear, when it is large, and how a finding puts it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from clfeval.analyses.context import Context
from clfeval.analyses.estimate import Estimate
from clfeval.core.arrays import Floats
from clfeval.inference.intervals import critical_value
from clfeval.metrics.declaration import Metric
from clfeval.report.blocks import Finding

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


def defined(context: Context, model: int, *names: str) -> Estimate | None:
    """The estimate of the first of these metrics that the evaluation holds, if it is defined."""
    metric = context.store.first_held(names, model)
    estimate = None if metric is None else context.estimate(metric, model)
    return None if estimate is None or math.isnan(estimate.value) else estimate


def judging_metric(context: Context, usual: Sequence[str], *models: int) -> Metric | None:
    """A usual metric, or else the first that the user asked for and that has a better end."""
    asked = [metric.name for metric in context.settings.metrics or () if metric.better]
    return context.store.first_held([*usual, *asked], *models)


def shortfall(metric: Metric, change: Floats) -> Floats:
    """How far a change goes in the bad direction."""
    return -change if metric.better == "higher" else change


def is_share(metric: Metric) -> bool:
    """Whether its scale is one on which a hundredth has a known size."""
    return metric.bounds[1] == 1 and metric.interval != "total"


def widened(context: Context, value: Floats, end: Floats, tests: int = 1) -> Floats:
    """An interval's end, moved out to the level of a warning, shared among so many tests."""
    usual = critical_value(context.settings.intervals.confidence)
    return value + (end - value) * critical_value(1 - WARNING_LEVEL / tests) / usual


def clearly_below(context: Context, estimate: Estimate, limit: float) -> bool:
    """False without an interval, or with one that is noted as rough."""
    return estimate.note is None and bool(widened(context, estimate.value, estimate.high) < limit)


def clearly_above(context: Context, estimate: Estimate, limit: float) -> bool:
    return estimate.note is None and bool(widened(context, estimate.value, estimate.low) > limit)


def about(context: Context, model: str, text: str) -> str:
    """A sentence that names its model, if there are several."""
    return f"{model}: {text}" if len(context.names) > 1 else text[0].upper() + text[1:]


def for_each_model(
    context: Context, describe: Callable[[int], Iterable[Finding]], most: int = MOST_DESCRIBED
) -> Iterator[Finding]:
    """Every model's findings. Of over `most` models, the challengers get only their warnings."""
    for model, name in enumerate(context.names):
        in_full = len(context.names) <= most or model == context.baseline
        for finding in describe(model):
            if in_full or finding.kind == "warning":
                yield finding._replace(text=about(context, name, finding.text))


def first_few(cases: Sequence[str]) -> str:
    """The first cases, and how many more there are."""
    named = list(cases[:MOST_NAMED])
    if len(cases) > MOST_NAMED:
        named.append(f"{len(cases) - MOST_NAMED:,} more")
    return f"{'; '.join(named[:-1])}; and {named[-1]}" if len(named) > 1 else named[0]


def in_sentence(metric: Metric) -> str:
    """A metric's title, in lower case unless it opens with a name or initials."""
    title = metric.title
    common = title[1:2].islower() and not title.startswith(("Brier", "Gini", "Cohen", "Hand"))
    return title[0].lower() + title[1:] if common and "'" not in title else title
