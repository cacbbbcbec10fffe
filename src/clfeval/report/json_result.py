"""The JSON result. Within a format number, keys are only ever added."""

import json
from collections.abc import Mapping

import polars as pl
import polars.selectors as cs

FORMAT = 1


def to_json(entries: Mapping[str, object]) -> str:
    lines = (f"{json.dumps(key)}: {_encode(value)}" for key, value in entries.items())
    return "{" + ",\n".join(lines) + "}\n"


def _encode(value: object) -> str:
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
