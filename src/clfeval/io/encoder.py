"""One reading for all the rows, which codes them whole or a batch at a time."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from clfeval.core.arrays import Array, index_type
from clfeval.core.blockwise import extremes
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, option
from clfeval.core.schema import ModelColumns, ModelSpec, Schema
from clfeval.core.scores import ScoreKind, Scores, best_class, class_log_odds, passes
from clfeval.io.classes import recoded
from clfeval.io.labels import Labels
from clfeval.io.left_out import SegmentKey, by_segment, left_out_notes
from clfeval.io.profile import Profile, ScoreProfile
from clfeval.io.request import Parts, Request
from clfeval.io.score_kinds import StatedKind, can_be_probabilities
from clfeval.io.segments import banded_key, make_grouping, segment_name
from clfeval.io.tasks import decide_task
from clfeval.io.thresholds import (
    check_probability_threshold,
    check_shared_threshold,
    model_threshold,
)

_DEFAULT_THRESHOLDS = {"probability": 0.5, "logit": 0.0}
# Variances multiply weights together, which beyond this range would leave that of a float.
LEAST_WEIGHT, GREATEST_WEIGHT = 1e-120, 1e120


class Encoder:
    """`parts` holds checked rows, or each distinct label once, standing for all its rows."""

    def __init__(
        self,
        request: Request,
        parts: Parts,
        profile: Profile,
        segments: Sequence[Sequence[SegmentKey]],
        name: str | None,
    ) -> None:
        self._coding = decide_task(parts, request, profile)
        weighted = "weight" in parts.single
        if weighted and not LEAST_WEIGHT <= profile.largest_weight <= GREATEST_WEIGHT:
            raise InputError(
                f"The largest {option('weight')} is {profile.largest_weight:g}; the limits are "
                f"{LEAST_WEIGHT:g} and {GREATEST_WEIGHT:g}. Multiply the weights by a constant"
            )
        columns = parts.groupings()
        groupings = [make_grouping(k, parts, keys) for k, keys in enumerate(segments)]
        names = [name for grouping in groupings for name in grouping.segments]
        if len(set(names)) < len(names):
            repeated = Counter(names).most_common(1)[0][0]
            raise InputError(
                f"Two groupings have the segment {repeated!r}. Give each column once in "
                f"{option('by_each')}"
            )
        left_out = by_segment(
            profile.left_out, lambda k, key: segment_name(columns[k], banded_key(columns[k], key))
        )
        model_names = dict.fromkeys([*parts.scores, *parts.predictions])
        models = [self._model(model, request, parts, profile) for model in model_names]
        ranges = {model: (scores.low, scores.high) for model, scores in profile.scores.items()}
        check_shared_threshold(request.threshold, models, ranges)
        self.schema = Schema(
            task=self._coding.task,
            classes=self._coding.classes,
            models=models,
            rows=profile.rows,
            name=name,
            truth=parts.truth[0].name if len(parts.truth) == 1 else None,
            groupings=groupings,
            ratings=self._coding.ratings,
            weighted=weighted,
            size_columns={k: p.name for k, p in parts.single.items() if p.name and k != "cluster"},
            left_out=left_out,
            notes=left_out_notes(left_out, names),
        )

    def _model(self, name: str, request: Request, parts: Parts, profile: Profile) -> ModelSpec:
        if name not in parts.scores:
            return ModelSpec(name, None, None, "given")
        coding, scores, given = self._coding, profile.scores[name], name in parts.predictions
        columns = ModelColumns(
            [part.name for part in parts.scores[name] if part.name],
            coding.column_classes.get(name, []),
            parts.predictions[name][0].name if given else None,
        )
        grades, lower, stated = (
            parts.grades.get(name, []),
            request.is_lower(name),
            request.stated_kind(name),
        )
        kind = self._kind(scores, "rank" if grades else stated, lower)
        model = ModelSpec(
            name,
            kind,
            lower=lower,
            grades=grades,
            confidence=stated == "confidence",
            overshoots=kind == "probability" and bool(scores.low < 0 or scores.high > 1),
            columns=columns,
        )
        if coding.task == "multiclass":
            kind_of_table = None if model.confidence else kind
            return replace(model, kind=kind_of_table, labels="given" if given else "argmax")
        labels = coding.classes if coding.task == "multilabel" else []
        threshold = model_threshold(request.threshold, model, [*parts.scores], labels)
        if threshold is None:
            threshold = _DEFAULT_THRESHOLDS.get(kind)
        elif kind == "probability":
            check_probability_threshold(
                threshold, name, parts.tables[name].values.dtype.kind != "f"
            )
        if given:
            return replace(model, threshold=threshold, labels="given")
        return replace(
            model, threshold=threshold, labels=None if threshold is None else "threshold"
        )

    def _kind(self, scores: ScoreProfile, stated: StatedKind | None, lower: bool) -> ScoreKind:
        if stated is not None:
            return "probability" if stated == "confidence" else stated
        if lower or not can_be_probabilities(scores.low, scores.high):
            return "rank"
        exclusive = self._coding.task != "multilabel" and scores.columns
        return "rank" if exclusive and not scores.sums_to_one else "probability"

    def encode(self, parts: Parts, groups: Sequence[Array]) -> Dataset:
        """Checked rows whose labels are coded as those given to the constructor were."""
        coding, schema = self._coding, self.schema
        scores, predicted = [], []
        for model in schema.models:
            labels = None
            if model.name in coding.predictions:
                coder = coding.predictions[model.name]
                labels = coder.apply(parts.predictions[model.name], schema.task)
            table = parts.tables.get(model.name)
            if table is not None:
                table = self._scores(model, table, labels)
                if model.labels == "argmax":
                    labels = best_class(table.values, model.lower)
                elif model.labels == "threshold":
                    labels = passes(table.values, model.threshold, model.lower)
            scores.append(table)
            predicted.append(labels)

        weight, count, cluster = (
            part.values if (part := parts.single.get(keyword)) else None
            for keyword in ("weight", "count", "cluster")
        )
        count = None if count is None else count.copy()
        total = count if weight is None else weight * (1.0 if count is None else count)
        return Dataset(
            schema if cluster is None else replace(schema, clusters=len(cluster.classes)),
            coding.truth.apply(parts.truth, schema.task),
            scores,
            predicted,
            weight=total,
            squares=None if weight is None else total * weight,
            count=count,
            cluster=None if cluster is None else _cluster_codes(cluster),
            groups=groups,
        )

    def _scores(self, model: ModelSpec, table: Scores, predicted: Array | None) -> Scores:
        """In the order of the classes, and for a binary task those of the positive class."""
        values, task = table.values, self.schema.task
        if model.confidence and task == "binary":
            assert predicted is not None
            values = np.where(predicted, values, 1 - values)
        elif values.ndim == 2:
            if model.columns.classes != self.schema.classes:
                place = {name: k for k, name in enumerate(model.columns.classes)}
                values = values[:, [place[name] for name in self.schema.classes]]
            if model.kind == "logit" and task != "multilabel":
                values = class_log_odds(values)
            if task == "binary":
                values = values[:, 1].copy()
        return table if values is table.values else Scores(values, *extremes(values))


def _cluster_codes(clusters: Labels) -> Array:
    """Numbers that a file gave as text are put in order as numbers, so that draws are the same."""
    if clusters.classes.dtype.kind == "U":
        with suppress(ValueError):
            order = clusters.classes.astype(np.float64).argsort(kind="stable")
            return recoded(clusters.codes, order.argsort().astype(index_type(len(order))))
    return clusters.codes.copy()
