"""Charts against the score: KS, and the distribution of each outcome."""

import math

from clfeval.analyses.chart_subject import Classes, Models, Subject, choose_scored, threshold_in_use
from clfeval.analyses.context import Context
from clfeval.analyses.ranking.score_axis import score_scale
from clfeval.analyses.ranking.score_panels import distribution_panel, ks_panel
from clfeval.analyses.selection import Segment, Selection
from clfeval.charts.layout import shown
from clfeval.charts.records import Chart, Panel
from clfeval.core.errors import check_number
from clfeval.inference.views import View
from clfeval.metrics.ranking import ks_threshold

MOST_BINS = 1000
_WHAT = "this chart"


def _outcomes(subject: Subject) -> list[str]:
    """What to call the negatives and the positives."""
    schema, first = subject.context.schema, subject.classes[0]
    if first is None:
        return [f"Negative: {shown(schema.classes[0])}", f"Positive: {shown(schema.classes[1])}"]
    if len(subject.classes) == 1:
        return ["The rest", f"Positive: {shown(schema.classes[first])}"]
    return ["The rest", "The class" if schema.task == "multiclass" else "Has the label"]


def ks(
    context: Context,
    *,
    model: Models = None,
    segment: Segment | None = None,
    class_: Classes = None,
) -> Chart:
    subject = choose_scored(context, model, segment, class_).one_model_unless_few(model)

    def panel(one: Selection) -> Panel:
        ranking = one.ranking(_WHAT)
        scale, at = score_scale(ranking, one.model.grades), float(ks_threshold(ranking))
        headline = subject.headline(one, "ks", "KS", interval=len(subject.classes) == 1)
        title = subject.panel_title(
            one, headline + ("" if math.isnan(at) else f" at {scale.name(at)}")
        )
        return ks_panel(ranking, scale, _outcomes(subject), title, threshold_in_use(one))

    return subject.in_panels("Kolmogorov-Smirnov", panel)


def distribution(
    context: Context,
    *,
    model: Models = None,
    segment: Segment | None = None,
    class_: Classes = None,
    bins: int | None = None,
) -> Chart:
    """With classes that exclude each other, the best class's score when right and when wrong."""
    if bins is not None:
        check_number("bins", bins, 1, MOST_BINS, whole=True)
    top = context.task == "multiclass" and class_ is None
    subject = choose_scored(context, model, segment, class_, pooled=top).one_model_unless_few(model)

    def panel(one: Selection) -> Panel:
        ranking = one.backend.ranking(View(one.number, one.class_, "top" if top else None))
        return distribution_panel(
            ranking,
            score_scale(ranking, one.model.grades),
            ["Wrong", "Right"] if top else _outcomes(subject),
            subject.name(one),
            threshold_in_use(one),
            bins,
            "Score of the best class" if top else "Score",
        )

    return subject.in_panels("Scores by outcome", panel)
