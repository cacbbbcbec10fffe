"""The estimates of a stored result, looked up in its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from clfeval.analyses.estimate_store import EstimateStore, Settings
from clfeval.analyses.tables import Record
from clfeval.backends.stored import StoredBackend, refuse
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, NeedsRowsError
from clfeval.core.schema import ALL_ROWS, Grouping, Schema
from clfeval.inference.contrasts import Contrast, ContrastEstimates
from clfeval.inference.intervals import Estimates
from clfeval.metrics.declaration import Metric, metric
from clfeval.metrics.registry import find_metric

# Each table's column of values.
_VALUES = {"metrics": "value", "comparisons": "difference", "gaps": "gap"}
_NUMBER = (int, float, type(None))
# A table, model, metric and grouping.
_Key: TypeAlias = tuple[str, str, str, Grouping]


def stored_metric(name: str, per_class: bool = False) -> Metric:
    """A built-in metric, or a stand-in for a user's own, whose formula was not stored."""
    try:
        return find_metric(name)
    except InputError:
        traits = ["truth_only"] if per_class else ["truth_only", "pools_labels"]
        stand_in = metric(name=name, whole_task=not per_class)(_unknown_formula)
        return replace(stand_in, declaration=f"stored {name}", traits=traits)  # type: ignore[arg-type]


def _unknown_formula(counts: object) -> None:
    refuse()


class StoredEstimates(EstimateStore):
    """`tables` has the JSON result's `metrics`, `comparisons` and `gaps`."""

    def __init__(self, schema: Schema, settings: Settings, tables: Mapping[str, Any]) -> None:
        super().__init__(StoredBackend(schema), settings)
        self._rows: dict[_Key, list[Record]] = {}
        unordered: dict[_Key, list[Record]] = {}
        models = set(schema.model_names)
        for table, column in _VALUES.items():
            for row in tables[table]:
                if row["model"] not in models:
                    raise ValueError(f"{table} has the unknown model {row['model']!r}")
                if not all(isinstance(row[key], _NUMBER) for key in (column, "low", "high")):
                    raise ValueError(f"{table} has a {row['metric']} that is not a number")
                segment = row["segment"]
                grouping = ALL_ROWS if segment is None else schema.segments[segment][0]
                key = table, row["model"], row["metric"], grouping
                unordered.setdefault(key, []).append(row)
        for (table, model, name, grouping), rows in unordered.items():
            # Release 0.1.0 let users include a few chosen rows as `gaps` or `comparisons`.
            if (ordered := self._in_order(rows, grouping)) is not None:
                self._rows[table, model, name, grouping] = ordered
            elif table == "metrics":
                raise ValueError(f"metrics has missing or repeated rows of {name}")

    def _in_order(self, rows: list[Record], grouping: Grouping) -> list[Record] | None:
        """One metric's rows by segment and then class; None unless each is there exactly once."""
        segments = grouping.segments if grouping.splits else [None]
        classes = [None] if rows[0]["class"] is None else self.schema.classes
        places = list(product(segments, classes))
        by_place = {(row["segment"], row["class"]): row for row in rows}
        if len(rows) != len(places) or by_place.keys() != set(places):
            return None
        return [by_place[place] for place in places]

    def has(self, metric: Metric, model: int) -> bool:
        key = "metrics", self.schema.models[model].name, metric.name, ALL_ROWS
        return key in self._rows and super().has(metric, model)

    def _compute_estimates(
        self, model: int, metrics: list[Metric], grouping: Grouping
    ) -> list[Estimates]:
        return [self._read("metrics", model, one, grouping).estimates for one in metrics]

    def _compute_contrasts(
        self, contrast: Contrast, metrics: list[Metric], grouping: Grouping
    ) -> list[ContrastEstimates]:
        if contrast == Contrast(contrast.model, self.settings.baseline):
            table = "comparisons"
        elif contrast == Contrast(contrast.model):
            table = "gaps"
        else:
            refuse()
        return [self._read(table, contrast.model, one, grouping) for one in metrics]

    def _backend_reason(self, metric: Metric) -> None:
        """Whatever the backend was, its reasons are among the stored notes."""

    def _read(
        self, table: str, model: int, metric: Metric, grouping: Grouping
    ) -> ContrastEstimates:
        rows: Sequence[Record] | None
        rows = self._rows.get((table, self.schema.models[model].name, metric.name, grouping))
        if rows is None:
            raise NeedsRowsError(
                f"The stored result has no {metric.name} among its {table}, and computing it needs "
                "the rows. Evaluate the data again"
            )
        shape = self._shape(metric, grouping)

        def numbers(name: str) -> Array:
            return np.array([row.get(name) for row in rows], np.float64).reshape(shape)

        notes = list(dict.fromkeys([None, *(row["note"] for row in rows)]))
        note = np.array([notes.index(row["note"]) for row in rows], np.uint8).reshape(shape)
        method = next(filter(None, (row["method"] for row in rows)), None)
        value, low, high, std_error = map(numbers, (_VALUES[table], "low", "high", "std_error"))
        estimates = Estimates(value, low, high, std_error, method, note, notes)
        return ContrastEstimates(estimates, numbers("p_value"))
