"""What was read and how it was taken, in sentences, in tiles and at the head of the JSON result."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import PurePath

from clfeval.analyses.context import Context
from clfeval.analyses.display import cell
from clfeval.analyses.metrics import headline_metrics
from clfeval.analyses.notes import find_notes
from clfeval.core.errors import NeedsRowsError, option, plural
from clfeval.core.formatting import format_number
from clfeval.core.schema import ModelSpec
from clfeval.core.version import VERSION
from clfeval.metrics.presets import TILES
from clfeval.report.blocks import Finding, Sheet, Tile, object_table
from clfeval.report.json_result import FORMAT
from clfeval.report.result import Overview

FEW_EVENTS = 30
_MOST_TILES = 4
_KINDS = {"probability": "probabilities", "logit": "logits", "rank": "ranks"}


def data_name(context: Context) -> str | None:
    """A report is sent on, and need not show the folders of the machine that made it."""
    name = context.schema.name
    path = PurePath(name or "")
    return None if name == "the dataframe" else path.name if path.is_absolute() else name


def what_was_read(context: Context) -> str:
    schema, name = context.schema, data_name(context)
    text = plural(schema.rows, "row")
    if name:
        text = f"{name}: {text}"
    if schema.clusters:
        text += f" in {plural(schema.clusters, 'cluster')}"
    if schema.task != "binary":
        classes = plural(len(schema.classes), "class" if schema.task == "multiclass" else "label")
        return f"{text}, weighted, {classes}." if schema.weighted else f"{text}, {classes}."
    positive = f"positive: {schema.truth or 'truth'} is {schema.classes[1]!r}."
    try:
        rate = float(context.base_rates[0])
    except NeedsRowsError:
        return f"{text}; {positive}"
    share = f"{100 * rate:.3g}%"
    many = f"{share} by weight" if schema.weighted else f"{rate * schema.rows:,.0f} ({share})"
    return f"{text}, {many} {positive}"


def how_it_was_taken(context: Context) -> str:
    ways: dict[str, list[str]] = {}
    for model in context.schema.models:
        ways.setdefault(_way(model), []).append(model.name)
    if len(ways) == 1:
        (way,) = ways
        return f"{way[0].upper()}{way[1:]}."
    return " ".join(f"{', '.join(names)}: {way}." for way, names in ways.items())


def _way(model: ModelSpec) -> str:
    if model.confidence:
        return "predicted labels, with scores taken as their confidence"
    if model.kind is None:
        return "predicted labels, with no scores"
    taken = f"scores taken as {_KINDS[model.kind]}"
    if model.lower:
        taken += ", lower meaning positive"
    if model.labels is None:
        return f"{taken}; label metrics need {option('threshold')}"
    if model.labels != "threshold":
        return f"{taken}; labels " + ("as given" if model.labels == "given" else "by best score")
    return f"{taken}; positive at {model.shown_threshold} or {'less' if model.lower else 'more'}"


class EvaluationOverview(Overview):
    topic = "metrics"

    def __init__(self, context: Context) -> None:
        self.context = context

    def opening(self, brackets: bool = True) -> list[str]:
        how, level = how_it_was_taken(self.context), self.context.settings.intervals.level
        if brackets and level is not None:
            how += f" Brackets hold {100 * level:g}% intervals."
        return [what_was_read(self.context), how]

    def notes(self) -> list[str]:
        return self.context.remember(find_notes)

    def findings(self) -> Iterator[Finding]:
        schema = self.context.schema
        if self.context.stored:
            yield Finding("result", "This is a stored result. Its charts and slider need the rows.")
        if schema.task != "binary" or schema.weighted:
            return
        positives = round(float(self.context.base_rates[0]) * schema.rows)
        size, name = min(zip((schema.rows - positives, positives), schema.classes, strict=True))
        if 0 < size < FEW_EVENTS:
            text = f"With only {plural(size, 'row')} of '{name}', these figures are uncertain."
            yield Finding("result", text)

    def tiles(self) -> list[Tile]:
        context, store = self.context, self.context.store
        models = context.models if len(context.models) <= 3 else [context.baseline]
        names = context.names if len(context.names) > 1 else [""]
        groups = TILES if store.is_default else [(metric.name,) for metric in store.chosen]
        metrics = filter(None, (store.first_held(group, context.baseline) for group in groups))
        return [
            Tile(
                metric.title,
                [(names[k], cell(context, metric, k)) for k in models if store.has(metric, k)],
                format_number(context.trivial(metric)),
            )
            for metric in list(metrics)[:_MOST_TILES]
        ]

    def sheets(self) -> Iterator[Sheet]:
        context, rows = self.context, []
        for metrics in headline_metrics(context).values():
            for metric in metrics:
                for one in (context.estimate(metric, model) for model in context.models):
                    numbers = one.value, one.low, one.high, context.trivial(metric)
                    rows.append((metric.title, one.model, *numbers, one.note))
        level = f"{100 * context.settings.intervals.confidence:g}%"
        header = [
            "Metric",
            "Model",
            "Value",
            f"{level} low",
            f"{level} high",
            "Trivial model",
            "Note",
        ]
        yield Sheet(
            "Summary", object_table({n: [row[k] for row in rows] for k, n in enumerate(header)})
        )

    def header(self) -> dict[str, object]:
        schema, settings = self.context.schema, self.context.settings
        scored = [model for model in schema.models if model.has_scores]
        return {
            "format": FORMAT,
            "clfeval": self.context.stored.get("clfeval", VERSION),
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
            "direction": "lower" if scored and scored[0].lower else "higher",
            "models": [
                {
                    "name": model.name,
                    "score_kind": "confidence" if model.confidence else model.kind,
                    "threshold": model.threshold,
                    "labels": model.labels,
                    "direction": "lower" if model.lower else "higher",
                    "grades": list(model.grades),
                }
                for model in schema.models
            ],
            "by": [name for g in schema.groupings if not g.side_by_side for name in g.columns],
            "by_each": [grouping.title for grouping in schema.groupings if grouping.side_by_side],
            "weighted": schema.weighted,
            "clusters": schema.clusters,
            "intervals": asdict(settings.intervals),
            "parameters": settings.parameters,
        }
