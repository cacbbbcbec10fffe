"""An evaluation's charts against the score: KS, distributions, thresholds and net benefit."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from clfeval.analyses.chart_subject import Subject, choose, confidence, joined
from clfeval.analyses.estimate import format_number
from clfeval.analyses.ranking.score_axis import linear_scale, score_scale
from clfeval.analyses.ranking.score_panels import distribution_panel, ks_panel
from clfeval.analyses.selection import Selection
from clfeval.analyses.thresholds.panels import (
    Trace,
    decision_panel,
    threshold_metrics,
    threshold_traces,
    thresholds_panel,
)
from clfeval.analyses.thresholds.search import Goal, find_best
from clfeval.charts.calibration import round_top
from clfeval.charts.layout import shown
from clfeval.charts.records import MOST_STACKED, Chart, Panel, small_multiples
from clfeval.compat.arguments import check_number
from clfeval.core.errors import InputError
from clfeval.core.scores import to_probabilities
from clfeval.evaluation.decisions import decision_curve_table
from clfeval.inference.views import View
from clfeval.metrics.ranking import ks_threshold

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

MOST_PANELS = 60
MOST_BINS = 1000
_WHAT = "this chart"


def _threshold_in_use(one: Selection) -> float | None:
    if one.model.labels != "threshold":
        return None
    cut = one.model.threshold
    return float(cut[one.class_ or 0] if np.ndim(cut) else cut)


def _outcomes(subject: Subject) -> list[str]:
    """What to call the negatives and the positives."""
    schema, first = subject.ev.schema, subject.classes[0]
    if first is None:
        return [f"Negative: {shown(schema.classes[0])}", f"Positive: {shown(schema.classes[1])}"]
    if len(subject.classes) == 1:
        return ["The rest", f"Positive: {shown(schema.classes[first])}"]
    return ["The rest", "The class" if schema.task == "multiclass" else "Has the label"]


def _headed(subject: Subject, one: Selection, text: str) -> str:
    """A panel's name and figure: on two lines where the panels are narrow."""
    narrow = len(subject.models) * len(subject.classes) > MOST_STACKED
    return f"{subject.name(one)}\n{text}".strip() if narrow else joined(subject.name(one), text)


def _panel_each(subject: Subject, title: str, panel: Callable[[Selection], Panel]) -> Chart:
    """Scores differ in scale from model to model, so each gets a panel of its own."""
    if len(every := subject.each()) > MOST_PANELS:
        raise InputError(
            f"This chart would have {len(every):,} panels; the limit is {MOST_PANELS}. "
            "Choose some with model= or class_="
        )
    return small_multiples(subject.title(title), [panel(one) for one in every])


def ks(ev: "Evaluation", *, model: Any = None, segment: Any = None, class_: Any = None) -> Chart:
    subject = choose(ev, model, segment, class_).one_model_unless_few(model)

    def panel(one: Selection) -> Panel:
        ranking = one.ranking(_WHAT)
        scale, at = score_scale(ranking, ev.schema.grades), float(ks_threshold(ranking))
        found = subject.headline(one, "ks", "KS", interval=len(subject.classes) == 1)
        title = _headed(subject, one, found + ("" if math.isnan(at) else f" at {scale.name(at)}"))
        return ks_panel(ranking, scale, _outcomes(subject), title, _threshold_in_use(one))

    return _panel_each(subject, "Kolmogorov-Smirnov", panel)


def distribution(
    ev: "Evaluation",
    *,
    model: Any = None,
    segment: Any = None,
    class_: Any = None,
    bins: int | None = None,
) -> Chart:
    """With classes that exclude each other, the best class's score when right and when wrong."""
    if bins is not None:
        check_number("bins", bins, 1, MOST_BINS, whole=True)
    top = ev.task == "multiclass" and class_ is None
    subject = choose(ev, model, segment, class_, pooled=top).one_model_unless_few(model)

    def panel(one: Selection) -> Panel:
        ranking = one.backend.ranking(View(one.number, one.class_, "top" if top else None))
        return distribution_panel(
            ranking,
            score_scale(ranking, ev.schema.grades),
            ["Wrong", "Right"] if top else _outcomes(subject),
            subject.name(one),
            _threshold_in_use(one),
            bins,
            "Score of the best class" if top else "Score",
        )

    return _panel_each(subject, "Scores by outcome", panel)


def thresholds(
    ev: "Evaluation",
    *,
    model: Any = None,
    segment: Any = None,
    class_: Any = None,
    beta: float = 1.0,
) -> Chart:
    """The bands take rows to be independent, so clustered rows get none."""
    check_number("beta", beta, 0, 1e6)
    subject = choose(ev, model, segment, class_).one_model_unless_few(model)
    metrics, f_name = threshold_metrics(beta), f"F{beta:g}"
    level = confidence(ev) if ev.schema.clusters is None else None

    def panel(one: Selection) -> Panel:
        scale = score_scale(ranking := one.ranking(_WHAT), ev.schema.grades)
        scale = scale.including(in_use := scale.if_near(_threshold_in_use(one)))
        found, best, title = find_best(ranking, Goal(metrics[f_name], 1)), None, ""
        if found.merit > 0:
            at, value = float(found.score), float(found.merit)
            scale, best = scale.including(at), (f"Best {f_name} (in-sample)", at, value)
            title = f"{f_name} {format_number(value)} at {scale.name(at)}"
        traces = threshold_traces(ranking, scale, metrics, level)
        return thresholds_panel(traces, scale, _headed(subject, one, title), best, in_use)

    return _panel_each(subject, "Metrics by threshold", panel)


def decision(
    ev: "Evaluation",
    *,
    model: Any = None,
    segment: Any = None,
    class_: Any = None,
    risks: Any = None,
) -> Chart:
    """The models overlay, in a panel for each class."""
    subject, panels = choose(ev, model, segment, class_, "probabilities"), []
    for number in subject.classes:
        each = [one._replace(class_=number) for one in subject.models]
        rankings = [one.ranking(_WHAT, probabilities=True) for one in each]
        top = round_top(max(linear_scale(ranking).high for ranking in rankings))
        at = np.arange(1, 100) * top / 100 if risks is None else risks
        models = []
        for one in each:
            table = decision_curve_table([one], at, confidence(ev))
            trace = Trace(*(table[k].to_numpy() for k in ("risk", "net_benefit", "low", "high")))
            models.append((shown(one.model.name), one.number, trace))
        cuts = {_risk_in_use(one) for one in each}
        panels.append(
            decision_panel(
                models,
                table["treat_all"].to_numpy(),
                float(rankings[0].positives / rankings[0].total),
                shown(each[0].labels["class"]) if len(subject.classes) > 1 else "",
                cuts.pop() if len(cuts) == 1 else None,
            )
        )
    return small_multiples(subject.title("Decision curve"), panels)


def _risk_in_use(one: Selection) -> float | None:
    cut, kind = _threshold_in_use(one), one.model.kind
    return (
        None if cut is None or kind is None else float(to_probabilities(np.array([cut]), kind)[0])
    )
