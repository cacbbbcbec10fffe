"""From the entries of a format 1 result to a context and its included results."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, replace
from typing import Any, get_args

import polars as pl

from clfeval.analyses.checks.gate import Gate
from clfeval.analyses.context import Context
from clfeval.analyses.estimate_store import Settings
from clfeval.analyses.included import PlainData, saved_choice
from clfeval.analyses.stored import facts as stored_facts
from clfeval.analyses.stored.estimates import StoredEstimates, stored_metric
from clfeval.analyses.tables import PLACE, Record, TableResult
from clfeval.core.schema import Grouping, ModelSpec, Schema, Task
from clfeval.inference.estimating import IntervalSettings
from clfeval.io.thresholds import SavedChoice, is_saved_choice
from clfeval.metrics.availability import unavailable_reason
from clfeval.metrics.presets import default_metrics
from clfeval.report.result import Result

# fmt: off
_FIRST_KEYS = frozenset((
    "format", "clfeval", "task", "rows", "dropped", "classes", "positive", "direction", "models",
    "by", "weighted", "clusters", "intervals", "parameters", "metrics", "comparisons", "gaps",
    "calibration", "notes",
))
# fmt: on
# The keys that no included result may take.
OWN_KEYS = _FIRST_KEYS | {"ignored", "left_out", "by_each", stored_facts.KEY}
_TEXT_COLUMNS = (*PLACE, "note", "grade")
_TYPES = {"rows": int, "classes": list, "intervals": dict, "parameters": dict, "notes": list}


def read_result(entries: Mapping[str, Any]) -> tuple[Context, dict[str, Result]]:
    """Raises LookupError, TypeError or ValueError if the entries are damaged."""
    _check_form(entries)
    # In a result of 0.1.0, a key that came later is some included result's name.
    own_keys = _FIRST_KEYS if entries["clfeval"] == "0.1.0" else OWN_KEYS
    own = {key: value for key, value in entries.items() if key in own_keys}
    facts = own.get(stored_facts.KEY, {})
    schema = _schema(own, facts)
    store = StoredEstimates(schema, _settings(own, facts, schema), own)
    stored = {
        **(facts or stored_facts.facts_from_metrics(Context(store))),
        "entries": entries,
        "clfeval": entries["clfeval"],
        "notes": entries["notes"],
    }
    included = {key: value for key, value in entries.items() if key not in own_keys}
    if entries["calibration"]:
        stored["calibration"] = _table(entries["calibration"])
    has_deciles = schema.task == "binary" and store.is_default
    if has_deciles and "gains" in included and "gains" not in facts.get("included", ()):
        stored["gains"] = _table(included.pop("gains"))
    context = Context(store, stored)
    return context, {name: _result(context, name, data) for name, data in included.items()}


def _check_form(entries: Mapping[str, Any]) -> None:
    if entries["task"] not in get_args(Task):
        raise ValueError(f"the task {entries['task']!r} is unknown")
    for key, expected in _TYPES.items():
        if not isinstance(entries[key], expected):
            raise TypeError(f"{key} is not of the type {expected.__name__}")


def _schema(entries: Mapping[str, Any], facts: Mapping[str, Any]) -> Schema:
    groupings = facts.get("groupings", [])
    if not facts and entries["by"]:
        segments = dict.fromkeys(row["segment"] for row in entries["metrics"])
        groupings = [{"columns": entries["by"], "segments": [s for s in segments if s is not None]}]
    left_out: dict[Any, dict[str | None, int]] = {}
    dropped = [{"reason": "dropped", "segment": None, "rows": entries["dropped"]}]
    for row in entries.get("left_out", dropped):
        left_out.setdefault(row["reason"], {})[row["segment"]] = row["rows"]
    return Schema(
        task=entries["task"],
        classes=entries["classes"],
        models=[_model(model, entries) for model in entries["models"]],
        rows=entries["rows"],
        name=facts.get("name"),
        truth=facts.get("truth"),
        groupings=[_grouping(number, one, entries) for number, one in enumerate(groupings)],
        weighted=entries["weighted"],
        clusters=entries["clusters"],
        ratings=tuple(range(len(entries["classes"]))),
        left_out=left_out,
    )


def _grouping(number: int, grouping: Record, entries: Mapping[str, Any]) -> Grouping:
    columns = grouping["columns"]
    # Where the result does not say, a model's name is most likely that of its column.
    scored = {model["name"] for model in entries["models"] if model["score_kind"]}
    by_score = grouping.get("by_score", not scored.isdisjoint(columns))
    side_by_side = grouping.get("side_by_side", False)
    return Grouping(number, columns, grouping["segments"], side_by_side, by_score)


def _model(model: Record, entries: Mapping[str, Any]) -> ModelSpec:
    kind, confidence = model["score_kind"], model["score_kind"] == "confidence"
    if confidence:
        kind = "probability" if entries["task"] == "binary" else None
    lower = kind is not None and model.get("direction", entries["direction"]) == "lower"
    spec = ModelSpec(model["name"], kind, model["threshold"], model["labels"])
    return replace(spec, lower=lower, grades=model.get("grades", ()), confidence=confidence)


def _settings(entries: Mapping[str, Any], facts: Mapping[str, Any], schema: Schema) -> Settings:
    per_class = {row["metric"]: row["class"] is not None for row in entries["metrics"]}
    defaults = {
        metric.name
        for metric in default_metrics(schema)
        if not all(unavailable_reason(metric, schema, k) for k in range(len(schema.models)))
    }
    is_default = facts.get("default_metrics", per_class.keys() == defaults)
    baselines = [facts.get("baseline"), *(row["baseline"] for row in entries["comparisons"][:1])]
    known = {field.name for field in fields(IntervalSettings)}
    return Settings(
        None if is_default else [stored_metric(*pair) for pair in per_class.items()],
        IntervalSettings(
            **{key: value for key, value in entries["intervals"].items() if key in known}
        ),
        next((schema.model_names.index(name) for name in baselines if name is not None), 0),
        entries["parameters"],
    )


def _table(rows: list[Record]) -> pl.DataFrame:
    """JSON has no NaN, and no types for a column of nulls."""
    table = pl.DataFrame(rows, infer_schema_length=None, strict=False)
    blank: dict[Any, Any] = {
        name: pl.String if name in _TEXT_COLUMNS else pl.Float64
        for name, dtype in table.schema.items()
        if dtype == pl.Null
    }
    return table.cast(blank).with_columns(pl.col(pl.Float64).fill_null(math.nan))


def _result(context: Context, name: str, data: object) -> Result:
    if isinstance(data, dict) and data.keys() == {"passed", "outcomes"}:
        return Gate.from_data(data, [metric.name for metric in context.store.chosen])
    if is_saved_choice(data):
        return saved_choice(context, SavedChoice(data, context.schema.models))
    if isinstance(data, list) and data and isinstance(data[0], dict) and data[0].keys() >= {*PLACE}:
        table = _table(data)
        if (kind := TableResult.kind_of(table)) is not None:
            return kind(context, table, name)
    return PlainData(name, _with_tables(data))


def _with_tables(data: object) -> object:
    """Each list of records becomes a table, unless that would change a key or a value."""
    if isinstance(data, dict):
        return {key: _with_tables(entry) for key, entry in data.items()}
    if isinstance(data, list) and data and all(isinstance(row, dict) for row in data):
        with suppress(pl.exceptions.PolarsError, TypeError, ValueError, OverflowError):
            table = pl.DataFrame(data, infer_schema_length=None)
            if json.dumps(table.to_dicts()) == json.dumps(data):
                return table
    return data
