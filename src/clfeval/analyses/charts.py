"""Every chart by name, as a record that `ev.plot`, the page and `to_plots` then draw."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import signature

from clfeval.analyses.calibration.chart import calibration
from clfeval.analyses.comparison.chart import comparable_metrics, comparison
from clfeval.analyses.context import Context
from clfeval.analyses.decision.chart import decision
from clfeval.analyses.labels.chart import confusion
from clfeval.analyses.ranking.curve_charts import curve
from clfeval.analyses.ranking.curve_panels import KINDS
from clfeval.analyses.ranking.score_charts import distribution, ks
from clfeval.analyses.segments.chart import segments
from clfeval.analyses.thresholds.chart import thresholds
from clfeval.charts.records import Chart
from clfeval.core.errors import InputError, NeedsRowsError, check_choice, suggestion
from clfeval.core.progress import advance
from clfeval.report.blocks import Block, Figure

_CHARTS: dict[str, Callable[..., Chart]] = {
    "confusion": confusion,
    **{kind: partial(curve, kind) for kind in KINDS},
    "ks": ks,
    "thresholds": thresholds,
    "distribution": distribution,
    "calibration": calibration,
    "decision": decision,
    "segments": segments,
    "comparison": comparison,
}
CHARTS = tuple(_CHARTS)
# How to read each, in the page's order.
_CAPTIONS = {
    "roc": "Each point is a threshold. The nearer a curve runs to the top left, the better; "
    "the diagonal is chance.",
    "precision_recall": "Moving right finds more of the positives. The height is the share of "
    "flags that are right, so higher is better.",
    "ks": "The two classes' shares at each threshold. The widest gap between them is KS.",
    "distribution": "The scores of each outcome. The less they overlap, the better they separate.",
    "confusion": "Rows are the truth and columns the prediction. The diagonal is right; "
    "darker cells hold more of their true class.",
    "thresholds": "What each threshold would give. The best point was chosen on these rows, "
    "so expect a little less from new ones.",
    "decision": "Net benefit weighs true positives against false ones at the odds of each risk. "
    "A model helps where it lies above both treating all and treating none.",
    "calibration": "True probabilities follow the diagonal. Below it they run too high, "
    "above it too low.",
    "gain": "With the likeliest positives first, the height is the share of positives found.",
    "lift": "How many times richer in positives the likeliest rows are than all rows.",
    "segments": "Each segment's value with its interval. Small segments vary by chance, "
    "so judge by the interval.",
    "comparison": "Each difference from the baseline, on the same rows. An interval that "
    "crosses zero leaves open which model is better.",
}


def chart(context: Context, name: str, **options: object) -> Chart:
    """The record of `ev.plot.<name>(**options)`."""
    check_choice("chart", name, CHARTS)
    keywords = [*signature(_CHARTS[name]).parameters][1:]
    for keyword in options:
        if keyword not in keywords:
            hint = suggestion(keyword, [*keywords, "ax", "backend"])
            raise TypeError(f"plot.{name}() has no keyword {keyword!r}. {hint}")
    return _CHARTS[name](context, **options)


def applicable(context: Context) -> list[str]:
    """The charts that this evaluation has what it takes for."""
    models = context.schema.models
    others = [k for k in context.models if k != context.baseline]
    has = {
        "confusion": any(model.has_labels for model in models),
        "calibration": any(model.has_confidence for model in models),
        "decision": any(model.has_probabilities for model in models),
        "segments": bool(context.schema.groupings),
        "comparison": bool(comparable_metrics(context, context.baseline, others)),
    }
    return [name for name in CHARTS if has.get(name, any(model.has_scores for model in models))]


def page_figures(context: Context, *names: str, **options: object) -> Iterator[Block]:
    """Those of these charts that apply, or the reason why one is refused."""
    possible = applicable(context)
    for name in (name for name in names if name in possible):
        advance("Charts", list(_CAPTIONS).index(name), len(_CAPTIONS))
        try:
            yield Figure(chart(context, name, **options), _CAPTIONS[name])
        except NeedsRowsError:
            continue  # A stored result says once that its charts need the rows.
        except InputError as error:
            yield f"The {name.replace('_', '-')} chart is left out. {error}."
