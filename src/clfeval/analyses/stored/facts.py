"""The `context` entry of the JSON result: what its report needs beyond the tables."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from clfeval.analyses.context import Context
from clfeval.analyses.labels.confusion import commonest_errors, model_matrix
from clfeval.analyses.overview import data_name
from clfeval.core.arrays import Array
from clfeval.core.errors import NeedsRowsError
from clfeval.core.schema import ALL_ROWS, Grouping

KEY = "context"
_KEPT_ERRORS = 10
_CELLS = ("tn", "fp", "fn", "tp")


def facts_of(context: Context, included: Iterable[str]) -> dict[str, Any]:
    schema, (class_weights, total_weight) = context.schema, context.class_totals
    labelled = {model.name: k for k, model in enumerate(schema.models) if model.has_labels}
    facts = {
        "name": data_name(context),
        "truth": schema.truth,
        "baseline": context.names[context.baseline],
        "default_metrics": context.store.is_default,
        "included": list(included),
        "groupings": [
            {
                "columns": [*g.columns],
                "side_by_side": g.side_by_side,
                "by_score": g.by_score,
                "segments": [*g.segments],
            }
            for g in schema.groupings
        ],
        "segment_rows": [context.segment_rows(g).astype(int).tolist() for g in schema.groupings],
        "class_weights": class_weights.tolist(),
        "total_weight": total_weight,
    }
    if schema.task == "binary":
        facts["matrices"] = {
            name: model_matrix(context, k).tolist() for name, k in labelled.items()
        }
    if schema.task == "multiclass":
        facts["errors"] = {
            name: commonest_errors(context, k, _KEPT_ERRORS) for name, k in labelled.items()
        }
    return facts


def facts_from_metrics(context: Context) -> dict[str, Any]:
    """For a result without that entry: as much as its stored counts give."""
    store, schema, facts = context.store, context.schema, dict[str, Any]()

    def values(name: str, model: int, grouping: Grouping = ALL_ROWS) -> Array:
        (estimates,) = store.estimates(model, store.named(name), grouping)
        return estimates.value.reshape(grouping.size, -1)

    def totals(grouping: Grouping) -> Array:
        if schema.task == "multiclass":
            return np.asarray(values("support", 0, grouping).sum(axis=1))
        for model in (k for k in context.models if schema.models[k].has_labels):
            return np.asarray(sum(values(cell, model, grouping)[:, 0] for cell in _CELLS))
        raise NeedsRowsError

    with suppress(NeedsRowsError):
        total = float(totals(ALL_ROWS)[0]) if schema.weighted else schema.rows
        facts |= {"class_weights": values("support", 0)[0], "total_weight": total}
    with suppress(NeedsRowsError):
        if not schema.weighted:
            facts["segment_rows"] = [totals(grouping) for grouping in schema.groupings]
    with suppress(NeedsRowsError):
        if schema.task == "binary":
            facts["matrices"] = {
                model.name: np.reshape([values(cell, k) for cell in _CELLS], (2, 2))
                for k, model in enumerate(schema.models)
                if model.has_labels
            }
    return facts
