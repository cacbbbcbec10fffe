"""The chart of label metrics against the threshold."""

from clfeval.analyses.chart_subject import Classes, Models, choose_scored, threshold_in_use
from clfeval.analyses.context import Context
from clfeval.analyses.ranking.score_axis import score_scale
from clfeval.analyses.selection import Segment, Selection
from clfeval.analyses.thresholds.panels import (
    threshold_metrics,
    threshold_traces,
    thresholds_panel,
)
from clfeval.analyses.thresholds.search import Goal, find_best
from clfeval.charts.records import Chart, Panel
from clfeval.core.errors import check_number
from clfeval.core.formatting import format_number

_WHAT = "this chart"


def thresholds(
    context: Context,
    *,
    model: Models = None,
    segment: Segment | None = None,
    class_: Classes = None,
    beta: float = 1.0,
) -> Chart:
    """The bands take rows to be independent, so clustered rows get none."""
    check_number("beta", beta, 0, 1e6)
    subject = choose_scored(context, model, segment, class_).one_model_unless_few(model)
    metrics, f_name = threshold_metrics(beta), f"F{beta:g}"
    level = context.settings.intervals.level if context.schema.clusters is None else None

    def panel(one: Selection) -> Panel:
        scale = score_scale(ranking := one.ranking(_WHAT), one.model.grades)
        scale = scale.including(in_use := scale.if_near(threshold_in_use(one)))
        chosen, best, title = find_best(ranking, Goal(metrics[f_name], 1)), None, ""
        if chosen.merit > 0:
            at, value = float(chosen.score), float(chosen.merit)
            scale, best = scale.including(at), (f"Best {f_name} (in-sample)", at, value)
            title = f"{f_name} {format_number(value)} at {scale.name(at)}"
        traces = threshold_traces(ranking, scale, metrics, level)
        return thresholds_panel(traces, scale, subject.panel_title(one, title), best, in_use)

    return subject.in_panels("Metrics by threshold", panel)
