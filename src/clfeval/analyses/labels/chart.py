"""An evaluation's confusion matrices."""

import numpy as np

from clfeval.analyses.chart_subject import Classes, Models, Subject, choose
from clfeval.analyses.context import Context
from clfeval.analyses.labels.confusion import confused_pair_table, confusion_cells, count_statistics
from clfeval.analyses.selection import Segment, Selection
from clfeval.charts.confusion import Matrix, confusion_chart
from clfeval.charts.records import Chart
from clfeval.core.errors import check_choice
from clfeval.summaries.counts import confusion as count_pairs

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
    reader, classes, kept = (
        count_statistics(model),
        subject.context.schema.classes,
        np.array(subject.classes),
    )
    place = np.full(len(classes), len(kept))
    place[kept] = np.arange(len(kept))
    names = [classes[k] for k in kept]
    if len(kept) < len(classes):
        names.append("(all others)")
    rows = reader.rows
    counts = count_pairs(place[rows.truth], place[reader.predicted], len(names), rows.weight)
    return Matrix(counts, names, subject.name(model))


def confusion(
    context: Context,
    *,
    model: Models = None,
    segment: Segment | None = None,
    class_: Classes = None,
    normalize: str | None = None,
) -> Chart:
    """A matrix for each model, and for each label of a multilabel task."""
    check_choice("normalize", normalize, tuple(_SHARES))
    subject = choose(
        context, model, segment, class_, lambda spec: spec.has_labels, every_class=True
    )
    count_statistics(subject.models[0])
    if context.task == "multiclass" and len(subject.classes) > 1:
        if not subject.chosen and len(context.schema.classes) > MOST_IN_MATRIX:
            remark = (
                f"the {_MOST_CONFUSED} most confused of {len(context.schema.classes):,} classes"
            )
            subject = subject._replace(classes=_most_confused(subject.models[0]), remark=remark)
        matrices = [_among(subject, one) for one in subject.models]
    else:
        if not subject.chosen and len(context.schema.classes) > MOST_IN_GRID:
            subject = subject.worst("f1", MOST_IN_GRID // 2)
        matrices = [
            Matrix(*confusion_cells(one), subject.name(one)) for one in subject.selections()
        ]
        if context.task == "multilabel":
            matrices = [matrix._replace(classes=["no", "yes"]) for matrix in matrices]
    title = subject.title("Confusion matrix", _SHARES[normalize])
    return confusion_chart(matrices, normalize, title)
