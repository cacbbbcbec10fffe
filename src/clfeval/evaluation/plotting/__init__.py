"""An evaluation's charts as records, which `ev.plot`, the report and `to_plots` then draw."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from clfeval.analyses.calibration import chart as calibration
from clfeval.analyses.ranking import curve_charts as curves
from clfeval.analyses.ranking import score_charts as scores
from clfeval.analyses.ranking.curve_panels import KINDS
from clfeval.charts.records import Chart
from clfeval.core.errors import check_choice
from clfeval.evaluation.plotting import confusion, intervals

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

_CHARTS: dict[str, Callable[..., Chart]] = {
    "confusion": confusion.confusion,
    **{kind: partial(curves.curve, kind) for kind in KINDS},
    "ks": scores.ks,
    "thresholds": scores.thresholds,
    "distribution": scores.distribution,
    "calibration": calibration.calibration,
    "decision": scores.decision,
    "segments": intervals.segments,
    "comparison": intervals.comparison,
}
CHARTS = tuple(_CHARTS)


def chart(ev: "Evaluation", name: str, **options: Any) -> Chart:
    """The record of `ev.plot.<name>(**options)`."""
    check_choice("chart", name, CHARTS)
    return _CHARTS[name](ev, **options)


def applicable(ev: "Evaluation") -> list[str]:
    """The charts that this evaluation has what it takes for."""
    models = ev.schema.models
    scores = any(each.kind for each in models)
    probabilities = any(each.has_probabilities for each in models)
    baseline = ev.settings.baseline
    others = [k for k in range(len(models)) if k != baseline]
    has = {
        "confusion": any(each.labels for each in models),
        "calibration": any(each.has_confidence for each in models),
        "decision": probabilities,
        "segments": bool(ev.segments),
        "comparison": bool(intervals.comparable_metrics(ev, baseline, others)),
    }
    return [name for name in CHARTS if has.get(name, scores)]
