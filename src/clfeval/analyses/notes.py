"""Things about the data or the results that a reader should not miss."""

from collections.abc import Iterator

import numpy as np

from clfeval.analyses.context import Context
from clfeval.core.arrays import Floats
from clfeval.core.errors import listing, option, plural
from clfeval.metrics.declaration import metric
from clfeval.metrics.losses import EPSILON, chance_of_truth
from clfeval.summaries.mean import Rows

# At or below these values, the scores rank the rows backward.
_BACKWARD = {"roc_auc": 0.4, "gini": -0.2, "roc_auc_macro": 0.4}


@metric(probabilities=True)
def certain_and_wrong(rows: Rows) -> Floats:
    """Share of rows whose log loss was clipped."""
    wrong = chance_of_truth(rows) < EPSILON
    return wrong if wrong.ndim == 1 else wrong.any(axis=1)


def find_notes(context: Context) -> list[str]:
    """Only the chosen metrics are drawn on."""
    if "notes" in context.stored:
        return list(context.stored["notes"])
    notes = [*context.schema.notes, *_on_classes(context)]
    for model, name in enumerate(context.names):
        notes += [f"Model {name!r} {text}" for text in _on_model(context, model)]
    return notes


def _on_classes(context: Context) -> Iterator[str]:
    classes, rates = context.schema.classes, context.base_rates
    if context.task == "binary" and rates[0] in (0, 1):
        only = classes[int(rates[0])]
        yield f"Every row is {only!r}, so metrics that need both classes are undefined."
    elif context.task != "binary" and not rates.all():
        absent = [classes[k] for k in np.flatnonzero(rates == 0)]
        yield (
            f"No row is of {plural(len(absent), 'class')} ({listing(absent)}). "
            "Macro and weighted averages are over the others."
        )


def _on_model(context: Context, model: int) -> Iterator[str]:
    store, schema = context.store, context.schema
    area = store.first_held(_BACKWARD, model)
    if area is not None and context.estimate(area, model).value <= _BACKWARD[area.name]:
        other = option("direction", "higher" if schema.models[model].lower else "lower")
        yield (
            f"ranks the rows backward: its AUC is well below 0.5. Check {option('positive')}, "
            f"or use {other}."
        )
    for precision in store.estimates(model, store.held(["precision"], model, per_class=True)):
        unused = np.flatnonzero(np.isnan(precision.value[0]) & (context.base_rates > 0))
        if len(unused):
            yield (
                f"never predicts {listing(schema.classes[k] for k in unused)}. "
                "Precision is undefined there, and counts as 0 in its averages."
            )
    if store.held(["log_loss"], model):
        (wrong,) = context.backend.means(model, [certain_and_wrong])
        if wrong.total[0]:
            share = f"{wrong.value[0]:.2%} of the weight"
            yield (
                "was certain and wrong in "
                f"{share if schema.weighted else plural(wrong.total[0], 'row')}. "
                f"Log loss counts each as {-np.log(EPSILON):.1f}, not as infinite."
            )
