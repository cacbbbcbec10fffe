"""An evaluation's confusion matrices."""

from typing import TYPE_CHECKING, Any

import numpy as np

from clfeval.analyses.chart_subject import Subject, choose, worst
from clfeval.analyses.selection import Selection
from clfeval.charts.confusion import Matrix, confusion_chart
from clfeval.charts.records import Chart
from clfeval.core.errors import check_choice
from clfeval.evaluation.tables import confused_pair_table, confusion_cells, count_reader
from clfeval.summaries.counts import confusion as count_pairs

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

# Up to this many classes, or labels, are all shown.
MOST_IN_MATRIX, MOST_IN_GRID = 20, 12
_MOST_CONFUSED = 10
_SHARES = {None: "", "true": "share of each true class", "pred": "share of each predicted class",
    "all": "share of all rows"}  # fmt: skip


def _most_confused(model: Selection) -> list[int]:
    """The classes in the commonest errors, with each pair side by side."""
    pairs = confused_pair_table(model, _MOST_CONFUSED**2).select("truth", "predicted").rows()
    classes = model.backend.schema.classes
    names = dict.fromkeys([*(name for pair in pairs for name in pair), *classes[:_MOST_CONFUSED]])
    return [classes.index(name) for name in list(names)[:_MOST_CONFUSED]]


def _among(subject: Subject, model: Selection) -> Matrix:
    """The subject's classes, with all others pooled. The full matrix is never built."""
    reader, classes, kept = count_reader(model), subject.ev.classes, np.array(subject.classes)
    place = np.full(len(classes), len(kept))
    place[kept] = np.arange(len(kept))
    names = [classes[k] for k in kept] + ["(all others)"] * (len(kept) < len(classes))
    rows = reader.rows
    counts = count_pairs(place[rows.truth], place[reader.predicted], len(names), rows.weight)
    return Matrix(counts, names, subject.name(model))


def confusion(
    ev: "Evaluation",
    *,
    model: Any = None,
    segment: Any = None,
    class_: Any = None,
    normalize: str | None = None,
) -> Chart:
    """A matrix for each model, and for each label of a multilabel task."""
    check_choice("normalize", normalize, tuple(_SHARES))
    subject = choose(ev, model, segment, class_, "labels", worst_by=None)
    count_reader(subject.models[0])
    if ev.task == "multiclass" and len(subject.classes) > 1:
        if not subject.chosen and len(ev.classes) > MOST_IN_MATRIX:
            remark = f"the {_MOST_CONFUSED} most confused of {len(ev.classes):,} classes"
            subject = subject._replace(classes=_most_confused(subject.models[0]), remark=remark)
        matrices = [_among(subject, each) for each in subject.models]
    else:
        if not subject.chosen and len(ev.classes) > MOST_IN_GRID:
            subject = worst(subject, "f1", MOST_IN_GRID // 2)
        matrices = [Matrix(*confusion_cells(one), subject.name(one)) for one in subject.each()]
        if ev.task == "multilabel":
            matrices = [each._replace(classes=["no", "yes"]) for each in matrices]
    title = subject.title("Confusion matrix", _SHARES[normalize])
    return confusion_chart(matrices, normalize, title)
