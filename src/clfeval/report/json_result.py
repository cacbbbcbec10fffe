"""The JSON result. Within a format number, keys are only ever added."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import polars as pl
import polars.selectors as cs

from clfeval import __version__
from clfeval.analyses.calibration.table import stored_calibration
from clfeval.evaluation.banded import usual_gains
from clfeval.io.containers import library_of

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

FORMAT = 1


def contents(ev: "Evaluation") -> dict[str, Any]:
    """Every entry of the result: plain values, Polars tables, or objects with `to_dict()`."""
    schema, intervals = ev.schema, ev.settings.intervals
    return {
        "format": FORMAT,
        "clfeval": __version__,
        "task": schema.task,
        "rows": schema.rows,
        "dropped": schema.dropped,
        "ignored": schema.rows_left_out("ignored"),
        "left_out": [
            {"reason": reason, "segment": segment, "rows": rows}
            for reason, by_segment in schema.left_out.items()
            for segment, rows in by_segment.items()
        ],
        "classes": schema.classes,
        "positive": schema.classes[1] if schema.task == "binary" else None,
        "direction": "lower" if schema.lower else "higher",
        "models": [
            {
                "name": model.name,
                "score_kind": "confidence" if model.confidence else model.kind,
                "threshold": model.threshold,
                "labels": model.labels,
            }
            for model in schema.models
        ],
        "by": schema.by,
        "weighted": schema.weighted,
        "clusters": schema.clusters,
        "intervals": asdict(intervals),
        "parameters": ev.settings.parameters,
        "metrics": ev.metric_table(),
        "comparisons": ev.comparison_table(),
        "gaps": ev.gap_table(),
        "calibration": stored_calibration(ev),
        **usual_gains(ev),
        **ev.extras,
        "notes": ev.notes,
    }


def to_json(ev: "Evaluation") -> str:
    entries = (f"{json.dumps(key)}: {_encode(value)}" for key, value in contents(ev).items())
    return "{" + ",\n".join(entries) + "}\n"


def as_data(value: Any) -> Any:
    """An entry of `contents` as a Polars table, a mapping, a list or a plain value."""
    if library_of(value) == "pandas":
        return pl.DataFrame({str(k): v.tolist() for k, v in value.items()}, strict=False)
    if isinstance(value, pl.DataFrame):
        return value
    value = value.to_dict() if hasattr(value, "to_dict") else value
    return value.item() if hasattr(value, "item") else value


def _encode(value: Any) -> str:
    value = as_data(value)
    if isinstance(value, pl.DataFrame):
        finite = pl.when(cs.float().is_finite()).then(cs.float())
        lines = value.with_columns(finite).write_ndjson().rstrip("\n").replace("\n", ",\n ")
        return f"[\n {lines}]" if lines else "[]"
    if isinstance(value, Mapping):
        return (
            "{" + ", ".join(f"{json.dumps(str(k))}: {_encode(v)}" for k, v in value.items()) + "}"
        )
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_encode, value)) + "]"
    return "null" if isinstance(value, float) and value - value != 0 else json.dumps(value)
