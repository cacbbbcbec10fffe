"""A fitted calibrator as JSON. Files of every earlier format must keep opening."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from clfeval.core.errors import InputError
from clfeval.core.scores import ScoreKind
from clfeval.core.writing import write_text
from clfeval.io.classes import label_text
from clfeval.recalibration.maps import BetaMap, IsotonicMap, LogisticMap, Map, SoftmaxMap

FORMAT = 1
MOST_BYTES = 1 << 30
_MAPS: dict[str, type[Map]] = {
    "logistic": LogisticMap,
    "beta": BetaMap,
    "isotonic": IsotonicMap,
    "softmax": SoftmaxMap,
}
_TYPES = {kind: name for name, kind in _MAPS.items()}
_LISTS = ("scores", "rates", "shifts")


class Saved(NamedTuple):
    """What a file holds, beside its format."""

    method: str
    parameters: dict[str, Any]
    classes: list[str]
    score_kind: ScoreKind
    columns: list[str] | None
    maps: list[Map]


def columns_taken(maps: list[Map]) -> int:
    """How many scores each row must have."""
    return len(maps[0].shifts) if isinstance(maps[0], SoftmaxMap) else len(maps)


def write(saved: Saved, path: str | os.PathLike[str] | None) -> str:
    """The JSON text, which also goes to `path` if there is one."""
    parameters = {
        name: {label_text(k): v for k, v in value.items()} if isinstance(value, Mapping) else value
        for name, value in saved.parameters.items()
    }
    maps = [{"type": _TYPES[type(fitted)], **fitted._asdict()} for fitted in saved.maps]
    content = {"format": FORMAT, **saved._asdict(), "parameters": parameters, "maps": maps}
    text = json.dumps(content, indent=1, allow_nan=False, ensure_ascii=False, default=_plain) + "\n"
    if path is not None:
        write_text(path, text)
    return text


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, range) else label_text(value)


def read(path: str | os.PathLike[str]) -> bytes:
    """A file's bytes."""
    try:
        source = Path(path).expanduser()
        if source.stat().st_size > MOST_BYTES:
            raise damaged(os.fspath(path), "it is over the limit of 1 GiB")
        return source.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path") from error


def damaged(name: str, cause: str) -> InputError:
    return InputError(
        f"{name} is damaged, or is not a saved calibrator: {cause}. "
        "Restore it, or fit and save again"
    )


def parse(text: str | bytes, name: str) -> Saved:
    """Read the JSON, and check everything that `predict` relies on."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise damaged(name, "it is not whole JSON") from error
    version = content.get("format") if isinstance(content, dict) else None
    if type(version) is not int or version < 1:
        raise damaged(name, "it has no format number")
    if version > FORMAT:
        raise InputError(
            f"{name} is in format {version}, and this clfeval reads up to format {FORMAT}. "
            "Upgrade clfeval"
        )
    try:
        saved = Saved(*(content[field] for field in Saved._fields))
        saved = saved._replace(maps=[_parse_map(entry) for entry in saved.maps])
        sound = _is_sound(saved)
    except KeyError as error:
        raise damaged(name, f"{error.args[0]!r:.40} is missing or not known") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise damaged(name, "a value is of the wrong type, or not finite") from error
    if not sound:
        raise damaged(name, "its parts do not fit together")
    return saved


def _parse_map(content: Any) -> Map:
    kind, fields = _MAPS[content["type"]], list[Any]()
    for field in kind._fields:
        value = np.asarray(content[field])
        if value.dtype.kind not in "fi" or value.ndim != (field in _LISTS):
            raise TypeError(field)
        value = np.asarray_chkfinite(value, np.float64)
        fields.append(value if value.ndim else float(value))
    return kind(*fields)


def _is_texts(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, str) for value in values)


def _is_sound(saved: Saved) -> bool:
    if not (saved.maps and _is_texts(saved.classes) and _is_texts(saved.columns or [])):
        return False
    width, classes = columns_taken(saved.maps), len(set(saved.classes))
    alone = isinstance(saved.maps[0], SoftmaxMap)
    return (
        isinstance(saved.method, str)
        and isinstance(saved.parameters, dict)
        and saved.score_kind in get_args(ScoreKind)
        and classes == len(saved.classes) == max(width, 2)
        and (saved.columns is None or len(saved.columns) in (1, width))
        and len(set(map(type, saved.maps))) == 1
        and (not alone or len(saved.maps) == 1 < width)
        and all(map(_is_sound_map, saved.maps))
    )


def _is_sound_map(fitted: Map) -> bool:
    if isinstance(fitted, LogisticMap | BetaMap):
        return fitted.low < fitted.high
    if isinstance(fitted, SoftmaxMap):
        return fitted.slope >= 0
    steps = np.diff(fitted.rates)
    return bool(
        len(fitted.scores) == len(fitted.rates) > 0
        and (fitted.scores[1:] > fitted.scores[:-1]).all()
        and 0 <= fitted.rates.min() <= fitted.rates.max() <= 1
        and ((steps >= 0).all() or (steps <= 0).all())
    )
