"""Things about the data or the results that a reader should not miss."""

import numpy as np

from clfeval.analyses.estimate_store import EstimateStore
from clfeval.analyses.tidy import Block
from clfeval.analyses.trivial import base_rates
from clfeval.core.arrays import Floats
from clfeval.core.errors import listing, option, plural
from clfeval.metrics.declaration import metric
from clfeval.metrics.losses import EPSILON, chance_of_truth
from clfeval.summaries.mean import Rows


@metric(probabilities=True)
def certain_and_wrong(rows: Rows) -> Floats:
    """Share of rows whose log loss was clipped."""
    wrong = chance_of_truth(rows) < EPSILON
    return wrong if wrong.ndim == 1 else wrong.any(axis=1)


def find_notes(figures: EstimateStore, blocks: list[Block]) -> list[str]:
    schema = figures.schema
    notes = list(schema.notes)
    overall = {(block.model, block.metric): block.estimates for block in blocks if not block.split}
    rates = base_rates(figures.backend)
    if schema.task == "binary" and rates[0] in (0, 1):
        only = schema.classes[int(rates[0])]
        notes.append(f"Every row is {only!r}, so metrics that need both classes are undefined.")
    elif schema.task != "binary" and not rates.all():
        absent = [schema.classes[k] for k in np.flatnonzero(rates == 0)]
        notes.append(
            f"No row is of {plural(len(absent), 'class')} ({listing(absent)}). "
            "Macro and weighted averages are over the others."
        )
    for number, model in enumerate(schema.models):
        name = f"Model {model.name!r}"
        for key, below in (("roc_auc", 0.4), ("gini", -0.2), ("roc_auc_macro", 0.4)):
            area = overall.get((number, key))
            if area is not None and area.value.ndim == 1 and area.value[0] <= below:
                other = option("direction", "higher" if schema.lower else "lower")
                notes.append(
                    f"{name} ranks the rows backward: its AUC is well below 0.5. "
                    f"Check {option('positive')}, or use {other}."
                )
                break
        precision = overall.get((number, "precision"))
        if precision is not None and schema.task != "binary" and model.labels:
            unused = np.flatnonzero(np.isnan(precision.value[0]) & (rates > 0))
            if len(unused):
                notes.append(
                    f"{name} never predicts {listing(schema.classes[k] for k in unused)}. "
                    "Precision is undefined there, and counts as 0 in its averages."
                )
        if (number, "log_loss") in overall and model.has_probabilities:
            wrong = figures.backend.mean(number, certain_and_wrong)
            if wrong.total[0]:
                share = f"{wrong.value[0]:.2%} of the weight"
                notes.append(
                    f"{name} was certain and wrong in "
                    f"{share if schema.weighted else plural(wrong.total[0], 'row')}. "
                    f"Log loss counts each as {-np.log(EPSILON):.1f}, not as infinite."
                )
    return notes
