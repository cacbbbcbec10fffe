"""The chart of net benefit against the risk."""

import numpy as np

from clfeval.analyses.chart_subject import Classes, Models, choose_scored, threshold_in_use
from clfeval.analyses.context import Context
from clfeval.analyses.cuts import ScoreValues
from clfeval.analyses.decision.table import decision_curve_table
from clfeval.analyses.ranking.score_axis import linear_scale
from clfeval.analyses.selection import Segment, Selection
from clfeval.analyses.thresholds.panels import (
    Trace,
    decision_panel,
)
from clfeval.charts.calibration import round_top
from clfeval.charts.layout import shown
from clfeval.charts.records import Chart, small_multiples
from clfeval.core.scores import to_probabilities

_WHAT = "this chart"


def decision(
    context: Context,
    *,
    model: Models = None,
    segment: Segment | None = None,
    class_: Classes = None,
    risks: ScoreValues | None = None,
) -> Chart:
    """The models overlay, in a panel for selections class."""
    subject, panels = choose_scored(context, model, segment, class_, probabilities=True), []
    for number in subject.classes:
        selections = [one._replace(class_=number) for one in subject.models]
        rankings = [one.ranking(_WHAT, probabilities=True) for one in selections]
        top = round_top(max(linear_scale(ranking).high for ranking in rankings))
        at = np.arange(1, 100) * top / 100 if risks is None else risks
        models = []
        for one in selections:
            table = decision_curve_table([one], at, context.settings.intervals.level)
            trace = Trace(*(table[k].to_numpy() for k in ("risk", "net_benefit", "low", "high")))
            models.append((shown(one.model.name), one.number, trace))
        cuts = {_risk_in_use(one) for one in selections}
        panels.append(
            decision_panel(
                models,
                table["treat_all"].to_numpy(),
                float(rankings[0].positives / rankings[0].total),
                shown(selections[0].labels["class"]) if len(subject.classes) > 1 else "",
                cuts.pop() if len(cuts) == 1 else None,
            )
        )
    return small_multiples(subject.title("Decision curve"), panels)


def _risk_in_use(one: Selection) -> float | None:
    cut, kind = threshold_in_use(one), one.model.kind
    return (
        None if cut is None or kind is None else float(to_probabilities(np.array([cut]), kind)[0])
    )
