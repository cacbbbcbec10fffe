"""What the short summary says, apart from how a terminal, Markdown or a notebook shows it."""

import math
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

from clfeval.analyses.checks.rules import Checks, Outcome
from clfeval.analyses.estimate import format_number
from clfeval.analyses.trivial import base_rates
from clfeval.core.errors import option, plural
from clfeval.core.schema import ModelSpec, Schema
from clfeval.evaluation.tables import confused_pair_table, confusion_cells, worst_class_table
from clfeval.metrics.declaration import Metric

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

MOST_LISTED = 10
_HEADLINES = {
    "Ranking": "roc_auc gini average_precision ks roc_auc_macro roc_auc_ovo "
    "average_precision_macro top_2_accuracy top_5_accuracy",
    "Probability": "brier log_loss calibration_slope ece",
    "Labels": "accuracy balanced_accuracy precision recall specificity f1 mcc "
    "precision_macro recall_macro f1_macro f1_micro",
}


class Grid(NamedTuple):
    """A table whose first column names its rows."""

    header: list[str]
    rows: list[list[str]]


Item = str | Grid


def summarise(ev: "Evaluation") -> list[Item]:
    """Sentences and tables, in reading order."""
    items: list[Item] = [what_was_read(ev), how_it_was_taken(ev)]
    items += metric_items(ev, headline_metrics(ev))
    if ev.task != "binary":
        items += _classes(ev)
    items += [*_comparisons(ev), *_segments(ev)]
    for result in ev.extras.values():
        items += extra_items(result)
    return [*items, *(f"Note: {note}" for note in ev.notes)]


def what_was_read(ev: "Evaluation") -> str:
    schema = ev.schema
    # A report is sent on, and need not show the folders of the machine that made it.
    path = PurePath(schema.name or "")
    name = path.name if path.is_absolute() else schema.name
    start = f"{name}: " if name and name != "the dataframe" else ""
    text = start + plural(schema.rows, "row")
    text += f" in {plural(schema.clusters, 'cluster')}" if schema.clusters else ""
    if schema.task == "binary":
        rate = float(base_rates(ev.backend)[0])
        share = f"{100 * rate:.3g}%"
        many = f"{share} by weight" if schema.weighted else f"{rate * schema.rows:,.0f} ({share})"
        return f"{text}, {many} positive: {schema.truth or 'truth'} is {schema.classes[1]!r}."
    noun = "class" if schema.task == "multiclass" else "label"
    return f"{text}{', weighted' * schema.weighted}, {plural(len(schema.classes), noun)}."


def how_it_was_taken(ev: "Evaluation", brackets: bool = True) -> str:
    ways: dict[str, list[str]] = {}
    for model in ev.schema.models:
        ways.setdefault(_way(model, ev.schema), []).append(model.name)
    sentences = [
        f"{', '.join(names)}: {way}." if len(ways) > 1 else f"{way[0].upper()}{way[1:]}."
        for way, names in ways.items()
    ]
    intervals = ev.settings.intervals
    if brackets and intervals.method != "none":
        sentences.append(f"Brackets hold {100 * intervals.confidence:g}% intervals.")
    return " ".join(sentences)


def _way(model: ModelSpec, schema: Schema) -> str:
    if model.confidence:
        return "predicted labels, with scores taken as their confidence"
    if model.kind is None:
        return "predicted labels, with no scores"
    taken = {"probability": "probabilities", "logit": "logits", "rank": "ranks"}[model.kind]
    taken = f"scores taken as {taken}" + ", lower meaning positive" * schema.lower
    if model.labels is None:
        return f"{taken}; label metrics need {option('threshold')}"
    if model.labels != "threshold":
        return f"{taken}; labels " + ("as given" if model.labels == "given" else "by best score")
    cut = model.threshold
    if isinstance(cut, list):
        cut = "each label's threshold"
    elif schema.grades and cut in range(len(schema.grades)):
        cut = schema.grades[int(cut)]
    return f"{taken}; positive at {cut} or {'less' if schema.lower else 'more'}"


def with_interval(value: float, low: float, high: float, *, count: bool = False) -> str:
    show = amount if count else format_number
    return show(value) + ("" if math.isnan(low) else f" [{show(low)}, {show(high)}]")


def amount(value: float) -> str:
    """A number of rows, or their weight."""
    return f"{value:,.0f}" if value >= 10 or value % 1 == 0 else f"{value:.3g}"


def p_text(p_value: float) -> str:
    return "n/a" if math.isnan(p_value) else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def cell(ev: "Evaluation", metric: Metric, **where: Any) -> str:
    found = ev.get(metric, **where)
    if metric.name.endswith("p_value"):
        return p_text(found.value)
    count = metric.interval == "total" and not math.isnan(found.value)
    return with_interval(found.value, found.low, found.high, count=count)


def _shown(ev: "Evaluation", names: str) -> list[Metric]:
    """Of these usual metrics, those that some model has as one figure."""
    figures, chosen = ev.figures, {metric.name: metric for metric in ev.figures.chosen}
    return [
        chosen[name]
        for name in names.split()
        if name in chosen
        and not figures.is_per_class(chosen[name])
        and not (name == "f1_micro" and ev.task == "multiclass")
        and any(figures.has(chosen[name], model) for model in figures.models)
    ]


def headline_metrics(ev: "Evaluation") -> dict[str, list[Metric]]:
    """The usual metrics under their titles, or else all that were asked for."""
    asked = ev.settings.metrics is not None
    single = [metric for metric in ev.figures.chosen if not ev.figures.is_per_class(metric)]
    return {"Metric": single} if asked else {k: _shown(ev, v) for k, v in _HEADLINES.items()}


def metric_items(
    ev: "Evaluation", groups: dict[str, list[Metric]], trivial: bool = True
) -> Iterator[Item]:
    """A table for each group, with a column for each model; then the notes on their figures."""
    reasons: dict[str, list[str]] = {}
    for title, metrics in groups.items():
        if title == "Labels" and ev.task == "binary" and metrics:
            yield _matrices(ev)
        rows = []
        for metric in metrics:
            cells = [cell(ev, metric, model=model) for model in ev.models]
            rows.append(
                [metric.title, *cells, *([format_number(ev.trivial(metric))] if trivial else [])]
            )
            for note in {ev.get(metric, model=model).note for model in ev.models}:
                if note is not None:
                    reasons.setdefault(note, []).append(metric.title)
        if rows:
            yield Grid([title, *ev.models, *["trivial"] * trivial], rows)
    yield from (f"{note} ({', '.join(titles)})." for note, titles in sorted(reasons.items()))


def _matrices(ev: "Evaluation") -> Grid:
    """The models' two-by-two tables side by side, positives first."""
    negative, positive = ev.classes
    header, rows = ["Predicted as"], [[f"Truly {positive}"], [f"Truly {negative}"]]
    for model in ev.schema.models:
        pairs = [["", ""]] * 2
        if model.labels:
            matrix = confusion_cells(ev.select(model.name))[0][::-1, ::-1]
            pairs = [list(map(amount, row)) for row in matrix]
        pairs = [[positive[:10], negative[:10]], *pairs]
        widths = [max(len(pair[side]) for pair in pairs) for side in (0, 1)]
        for line, (left, right) in zip([header, *rows], pairs, strict=True):
            line.append(f"{left:>{widths[0]}} | {right:>{widths[1]}}" if model.labels else "")
    return Grid(header, rows)


def _classes(ev: "Evaluation") -> Iterator[Item]:
    figures, model = ev.figures, ev.settings.baseline
    metrics = [m for m in figures.chosen if figures.is_per_class(m) and figures.has(m, model)]
    if ev.settings.metrics is None:
        metrics = [
            m for name in ("precision", "recall", "roc_auc") for m in metrics if m.name == name
        ]
    if not metrics:
        return
    title, classes, whose = "Class", ev.classes, f" ({ev.baseline})" * (len(ev.models) > 1)
    if len(classes) > MOST_LISTED:
        worst = next((m for m in metrics if m.name == "recall"), metrics[0])
        title = f"Worst by {worst.name}"
        classes = worst_class_table(ev, worst.name, MOST_LISTED // 2, None)["class"].to_list()
    rows = [
        [
            name,
            amount(ev.get("support", class_=name).value),
            *(cell(ev, m, class_=name) for m in metrics),
        ]
        for name in classes
    ]
    yield Grid([title + whose, "Rows", *(metric.title for metric in metrics)], rows)
    if ev.task == "multiclass" and ev.settings.metrics is None:
        pairs = confused_pair_table(ev.select(), 3).rows()
        rows = [[f"{a} as {b}", amount(size), f"{share:.1%}"] for a, b, size, share in pairs]
        if rows:
            yield Grid(["Most confused" + whose, "Rows", "Of the class"], rows)


def _key_metrics(ev: "Evaluation", most: int) -> list[Metric]:
    if ev.settings.metrics is not None:
        single = (m for m in ev.figures.chosen if not ev.figures.is_per_class(m))
        return [metric for metric in single if metric.interval != "none"][:most]
    return _shown(ev, "roc_auc roc_auc_macro brier accuracy f1 f1_macro")[:most]


def _comparisons(ev: "Evaluation") -> Iterator[Item]:
    if len(ev.models) < 2:
        return
    metrics = _key_metrics(ev, 3 if len(ev.models) == 2 else 1)
    titles, several = {metric.name: metric.title for metric in metrics}, len(ev.models) > 2
    rows = [
        [
            f"{row['model']}, {titles[row['metric']]}",
            with_interval(row["difference"], row["low"], row["high"]),
            p_text(row["p_value"]),
            *[p_text(row["p_holm"])] * several,
        ]
        for row in ev.comparison_table(metrics, segments=False).drop_nans("difference").to_dicts()
    ]
    if rows:
        yield Grid([f"Against {ev.baseline}", "Difference", "p", *["Holm's p"] * several], rows)


def _segments(ev: "Evaluation") -> Iterator[Item]:
    """The main metric, or the first few of those that were asked for."""
    metrics = _key_metrics(ev, 1 if ev.settings.metrics is None else 3) if ev.segments else []
    return (_by_segment(ev, metric) for metric in metrics)


def _by_segment(ev: "Evaluation", metric: Metric) -> Grid:
    names, title = ev.segments, f"{metric.title} by {', '.join(ev.schema.by)}"
    if len(names) > MOST_LISTED + 2:
        table = ev.metric_table(metric).filter(pl.col("model") == ev.baseline).drop_nulls("segment")
        worst = table.drop_nans("value").sort(
            "value", descending=metric.better == "lower", maintain_order=True
        )
        title += f": the worst of {len(names):,}"
        names = worst["segment"].head(MOST_LISTED // 2).to_list()
    rows = [[name, *(cell(ev, metric, model=m, segment=name) for m in ev.models)] for name in names]
    return Grid([title, *ev.models], rows)


def _check_items(checks: Checks) -> list[Item]:
    """Each rule with its figures. Of a long list, the first failures and the extreme passes."""
    rules: dict[str, list[Outcome]] = {}
    for outcome in checks.outcomes:
        rules.setdefault(outcome.rule, []).append(outcome)
    rows, remarks = [], {}
    for rule, outcomes in rules.items():
        shown = outcomes
        if len(outcomes) > 2 * MOST_LISTED:
            failed = [each for each in outcomes if not each.passed]
            passed = sorted((each for each in outcomes if each.passed), key=lambda o: o.figure)
            shown = [*failed[:MOST_LISTED], *passed[:: max(1, len(passed) - 1)]]
            remarks[f"{rule}: {len(failed):,} of {len(outcomes):,} failed; the JSON has all."] = 0
        for each in shown:
            where = ", ".join(filter(None, (each.model, each.segment, each.class_)))
            rows.append([rule, where, each.shown, "pass" if each.passed else "FAIL"])
            if each.note and not each.passed:
                remarks[f"{each.note} ({rule})."] = 0
    return [Grid(["Rule", "On", "Figure", "Result"], rows), *remarks, checks.verdict]


def extra_items(result: Any) -> Sequence[Item]:
    """A result that was added with `including`: a known table, or one with a `summary()`."""
    from clfeval.report.decision_text import table_items

    if isinstance(result, Checks):
        return _check_items(result)
    shows_itself = hasattr(type(result), "summary")
    found: Sequence[Any] = result.summary() if shows_itself else table_items(result)
    return [each if isinstance(each, str) else Grid(*each) for each in found]
