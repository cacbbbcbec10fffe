"""The report's charts, each with a line on how to read it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from clfeval.charts.layout import WIDTH, lay_out
from clfeval.charts.matplotlib_renderer import to_svg
from clfeval.core.progress import advance
from clfeval.evaluation.plotting import applicable, chart
from clfeval.report.html.blocks import Block, Figure, unless_refused

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

READINGS = {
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
    "gain": "Take rows from the best score on: the height is the share of positives found so far.",
    "lift": "How many times richer in positives the best-scored rows are than all rows.",
    "segments": "Each segment's value with its interval. Small segments vary by chance, "
    "so judge by the interval.",
    "comparison": "Each difference from the baseline, on the same rows. An interval that "
    "crosses zero leaves open which model is better.",
}


def figures(ev: "Evaluation", *names: str, **options: Any) -> Iterator[Block]:
    """Those of these charts that the evaluation can have, or the reason why one is refused."""
    possible = applicable(ev)
    for name in (each for each in names if each in possible):
        advance("Charts", list(READINGS).index(name), len(READINGS))
        yield from unless_refused(f"The {name.replace('_', '-')} chart", _drawn(ev, name, options))


def _drawn(ev: "Evaluation", name: str, options: dict[str, Any]) -> Iterator[Figure]:
    record = chart(ev, name, **options)
    yield Figure(to_svg(record), READINGS[name], lay_out(record).width > 1.25 * WIDTH)
