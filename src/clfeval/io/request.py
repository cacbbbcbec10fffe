"""Which columns or arrays play which part, and fetching them."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, TypeVar, get_args

from clfeval.core.errors import InputError, check_choice, listing, option, suggestion
from clfeval.core.scores import Scores
from clfeval.io.bands import QUANTILES, parse_edges
from clfeval.io.containers import library_of
from clfeval.io.frame import Frame, MemoryFrame, Role, find_column, folded, glob_columns, is_glob
from clfeval.io.left_out import LeftOut
from clfeval.io.origin import Column, Origin
from clfeval.io.score_kinds import StatedKind

Direction: TypeAlias = Literal["higher", "lower"]
PERIODS = ("day", "week", "month", "quarter", "year")
T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    """The keywords of `evaluate()` that say what to read and how to take it."""

    truth: Any
    score: Any = None
    class_scores: Any = None
    prediction: Any = None
    classes: Sequence[Any] | None = None
    positive: Any = None
    threshold: Any = None
    direction: Direction | Mapping[str, Direction] = "higher"
    score_kind: StatedKind | Mapping[str, StatedKind] | None = None
    grades: Sequence[Any] | Mapping[str, Sequence[Any]] | None = None
    weight: Any = None
    count: Any = None
    by: Any = None
    by_each: Any = None
    cluster: Any = None
    missing: Literal["error", "drop"] = "error"
    ignore: Any = None
    label_separator: str | None = None
    fold_case: bool = False
    date_format: str | None = None

    def __post_init__(self) -> None:
        for keyword, choices in (("direction", Direction), ("score_kind", StatedKind)):
            given = getattr(self, keyword)
            for value in given.values() if isinstance(given, Mapping) else filter(None, [given]):
                check_choice(keyword, value, get_args(choices))
        check_choice("missing", self.missing, ("error", "drop"))
        if self.label_separator is not None and not (
            isinstance(self.label_separator, str) and self.label_separator
        ):
            raise InputError(
                f"{option('label_separator')} takes the text between two labels, such as ','"
            )
        if self.truth is None:
            raise InputError(f"Say where the true labels are: {option('truth')}")
        if self.score is None and self.class_scores is None and self.prediction is None:
            raise InputError(
                f"There is nothing to evaluate. Give {option('score')}, "
                f"{option('class_scores')} or {option('prediction')}"
            )

    def is_lower(self, model: str) -> bool:
        return for_model(self.direction, model) == "lower"

    def stated_kind(self, model: str) -> StatedKind | None:
        return for_model(self.score_kind, model)


def for_model(given: T | Mapping[str, T], model: str) -> T | None:
    """An option that is one value for every model, or a dict by model."""
    if isinstance(given, Mapping):
        return next((value for name, value in given.items() if str(name) == model), None)
    return given


def check_model_names(keyword: str, given: object, models: Sequence[str]) -> None:
    """Refuse a dict by model that has some other key."""
    for name in map(str, given) if isinstance(given, Mapping) else ():
        if name not in models:
            raise InputError(
                f"{option(keyword)} names {name!r}, which is no model with scores. "
                f"{suggestion(name, models)}"
            )


@dataclass(eq=False)
class Part:
    """One column or array that was asked for. `name` is None for a bare array."""

    name: str | None
    role: Role
    column: Column
    # Of a column of segments: what follows its colon, its bands' edges, and if it is in `by_each`.
    banding: str | None = None
    edges: Sequence[float] | None = None
    side_by_side: bool = False
    # The checked values, once they have been read.
    values: Any = None
    # The order that the column's type gives its values, if any.
    order: Sequence[Any] | None = None


@dataclass
class Parts:
    """Every part. A model's entry has several parts when it has a column per class."""

    truth: list[Part]
    scores: dict[str, list[Part]]
    predictions: dict[str, list[Part]]
    by: list[Part]
    single: dict[str, Part]
    # Those that are columns of the frame, which `load` fills.
    wanted: list[Part] = field(default_factory=list)
    # What checking adds: a copy of each model's scores, its grades in order, the rows left out.
    tables: dict[str, Scores] = field(default_factory=dict)
    grades: dict[str, list[str]] = field(default_factory=dict)
    left_out: LeftOut = field(default_factory=Counter)

    def every(self) -> list[Part]:
        models = [*self.scores.values(), *self.predictions.values()]
        return [*self.truth, *(p for m in models for p in m), *self.by, *self.single.values()]

    def label_columns(self) -> list[Part]:
        """The truth and the predictions."""
        return [*self.truth, *(part for model in self.predictions.values() for part in model)]

    def groupings(self) -> list[list[Part]]:
        """The columns of `by` together, and then each of `by_each` alone."""
        crossed = [part for part in self.by if not part.side_by_side]
        alone = [[part] for part in self.by if part.side_by_side]
        return [crossed, *alone] if crossed else alone

    def scored_by(self, column: Part) -> str | None:
        """The model, if any, whose scores have this column's name."""
        for model, columns in self.scores.items():
            if column.name is not None and any(part.name == column.name for part in columns):
                return model
        return None

    def score_origin(self, model: str) -> Origin:
        """How messages name a model's scores."""
        first, *others = (part.column.origin for part in self.scores[model])
        return Origin(f"Model {model!r}", first.locate) if others else first

    def load(self, frame: Frame) -> None:
        columns = frame.load([(str(part.name), part.role) for part in self.wanted])
        for part, column in zip(self.wanted, columns, strict=True):
            part.column = column


def open_frame(data: Any, sheet: str | None = None) -> Frame:
    """A path or a dataframe as a Frame."""
    if isinstance(data, str | os.PathLike):
        from clfeval.io.files import open_file

        return open_file(data, sheet=sheet)
    return MemoryFrame(data)


def as_names(value: Any) -> list[str] | None:
    """The column names in a string or a list of strings; None for anything else."""
    if isinstance(value, str):
        return [value]
    if isinstance(value, list | tuple) and value and all(isinstance(v, str) for v in value):
        return list(value)
    return None


def find_parts(request: Request, frame: Frame | None) -> Parts:
    """Resolve names against the frame's columns. Nothing is loaded yet."""
    finder = _Finder(frame)
    # As text, so that the cell `1,2` is never taken for a number.
    label_role: Role = "label" if request.label_separator is None else "labels"
    truth = finder.columns(request.truth, "truth", label_role)
    per_label = len(truth) > 1
    predictions = finder.models(request.prediction, "prediction", label_role, per_label)
    single = {
        keyword: finder.one(value, keyword, role)
        for keyword, value, role in (
            ("weight", request.weight, "number"),
            ("count", request.count, "number"),
            ("cluster", request.cluster, "text"),
        )
        if value is not None
    }
    by = finder.segments(request.by, "by")
    for part in finder.segments(request.by_each, "by_each"):
        if part.name is None:
            raise InputError(f"{option('by_each')} needs a name for each array. Give a dict")
        part.side_by_side = True
        by.append(part)
    scores = finder.models(request.score, "score", "number", per_label)
    for name, parts in scores.items():
        for part in parts if for_model(request.grades, name) is not None else ():
            part.role = "text"
    for name, parts in finder.models(request.class_scores, "class_scores", "number", True).items():
        _add(scores, name, parts)
    for keyword in ("direction", "score_kind", "grades"):
        check_model_names(keyword, getattr(request, keyword), list(scores))
    named_apart = isinstance(request.prediction, Mapping) and all(
        given is None or isinstance(given, Mapping)
        for given in (request.score, request.class_scores)
    )
    if scores and not named_apart and not predictions.keys() <= scores.keys():
        predictions = _paired_in_order(scores, predictions)
    return Parts(truth, scores, predictions, by, single, finder.wanted)


def _paired_in_order(
    scores: dict[str, list[Part]], predictions: dict[str, list[Part]]
) -> dict[str, list[Part]]:
    """The predictions under the names of the scores that they go with."""
    if len(scores) != len(predictions):
        raise InputError(
            f"There are scores for {listing(scores)} but predictions for {listing(predictions)}. "
            f"Give one {option('prediction')} for each {option('score')}, in the same order"
        )
    return dict(zip(scores, predictions.values(), strict=True))


def _add(models: dict[str, list[Part]], name: str, parts: list[Part]) -> None:
    if name in models:
        raise InputError(f"Two models have the name {name!r}. Give each once, or name them apart")
    models[name] = parts


class _Finder:
    def __init__(self, frame: Frame | None) -> None:
        self.frame = frame
        self.wanted: list[Part] = []

    def names(self, value: Any, keyword: str) -> list[str] | None:
        if self.frame is None and isinstance(value, str):
            raise InputError(
                f"{option(keyword, value)} names a column, but there is no dataframe or file. "
                "Pass one first: evaluate(data, ...)"
            )
        return None if self.frame is None else as_names(value)

    def named(self, name: str, role: Any) -> Part:
        assert self.frame is not None
        column = find_column(name, self.frame.columns, self.frame.name)
        self.wanted.append(Part(column, role, Column(None, Origin(column))))
        return self.wanted[-1]

    def matching(self, pattern: str, role: Role) -> list[Part]:
        """A column by name, or those that match a glob and have no other part to play."""
        assert self.frame is not None
        if pattern in self.frame.columns or not is_glob(pattern):
            return [self.named(pattern, role)]
        taken = {part.name for part in self.wanted}
        matches = glob_columns(pattern, [name for name in self.frame.columns if name not in taken])
        if not matches:
            raise InputError(
                f"No column of {self.frame.name} matches {pattern!r}. "
                f"The columns are {listing(self.frame.columns, 12)}"
            )
        return [self.named(name, role) for name in matches]

    def columns(self, value: Any, keyword: str, role: Any) -> list[Part]:
        """Named columns, the columns of a dataframe, or one array of any shape."""
        if (names := self.names(value, keyword)) is not None:
            return [part for name in names for part in self.matching(name, role)]
        if hasattr(value, "columns") and library_of(value) in ("pandas", "polars", "pyarrow"):
            finder = _Finder(frame := MemoryFrame(value))
            parts = [finder.named(name, role) for name in frame.columns]
            Parts([], {}, {}, [], {}, parts).load(frame)
            return parts
        name = getattr(value, "name", None)
        name = name if isinstance(name, str) and name else None
        return [Part(name, role, Column(value, Origin(keyword)))]

    def one(self, value: Any, keyword: str, role: Any) -> Part:
        parts = self.columns(value, keyword, role)
        if len(parts) != 1:
            raise InputError(f"{option(keyword)} takes one column, not {len(parts)}")
        return parts[0]

    def models(self, value: Any, keyword: str, role: Role, together: bool) -> dict[str, list[Part]]:
        """A dict names the models. A list of names is a model each, unless they go `together`."""
        if value is None:
            return {}
        if isinstance(value, Mapping):
            return {str(k): self.columns(v, f"{keyword} {k!r}", role) for k, v in value.items()}
        parts = self.columns(value, keyword, role)
        if len(parts) > 1 and (together or self.names(value, keyword) is None):
            return {"model": parts}
        models: dict[str, list[Part]] = {}
        for part in parts:
            _add(models, part.name or "model", [part])
        return models

    def segments(self, value: Any, keyword: str) -> list[Part]:
        if value is None:
            return []
        if (names := self.names(value, keyword)) is not None:
            return [self.segment(name) for name in names]
        if (
            isinstance(value, list | tuple)
            and value
            and hasattr(value[0], "shape")
            and value[0].shape
        ):
            return [self.one(array, keyword, "text") for array in value]
        if not isinstance(value, Mapping):
            return self.columns(value, keyword, "text")
        parts = [self.one(array, f"{keyword} {name!r}", "text") for name, array in value.items()]
        for part, name in zip(parts, value, strict=True):
            if part not in self.wanted:
                part.name, part.banding = _split_banding(str(name))
        return parts

    def segment(self, name: str) -> Part:
        assert self.frame is not None
        stem, banding = (name, None) if name in self.frame.columns else _split_banding(name)
        if banding is None:
            _check_not_misspelt(name, self.frame.columns)
        role = "segment" if banding is None else "date" if banding in PERIODS else "number"
        part = self.named(stem, role)
        part.banding = banding
        return part


def _split_banding(name: str) -> tuple[str, str | None]:
    """A column's name, and the period, quantile or edges after its colon."""
    stem, colon, banding = name.rpartition(":")
    known = banding in PERIODS or banding in QUANTILES or parse_edges(banding)
    return (stem, banding) if colon and known else (name, None)


def _check_not_misspelt(name: str, columns: Sequence[str]) -> None:
    """Refuse a column's name that is followed by an unknown banding, as in `opened:weekly`."""
    stem, colon, _ = name.rpartition(":")
    known = set(map(folded, columns))
    if colon and folded(stem) in known and folded(name) not in known:
        from difflib import get_close_matches

        bandings = [*PERIODS, *QUANTILES]
        close = get_close_matches(name.removeprefix(f"{stem}:").lower(), bandings, n=1, cutoff=0.5)
        raise InputError(
            f"{name!r} is neither a column nor a way to group {stem!r}. "
            + (f"Did you mean {f'{stem}:{close[0]}'!r}? " if close else "")
            + f"After the colon, give edges such as 30,45,60 or one of {listing(bandings, 12)}"
        )
