"""`clfeval evaluate`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from clfeval.cli import RuleFailedError, decisions, terminal
from clfeval.cli.by_model import lists_by_model, value_by_model
from clfeval.cli.config import load_config, with_rules_from_files
from clfeval.cli.outputs import OUTPUTS, check_targets, is_standard_output, write_all
from clfeval.cli.streams import emit, emit_document

EXAMPLES = """Examples:

clfeval evaluate loans.csv --truth status --positive default --score pd

clfeval evaluate loans.csv --truth bad --score old --score new --by opened:month --html report.html

clfeval evaluate softmax.parquet --truth label --class-scores 'prob_*' --json result.json

clfeval evaluate --config monthly.toml --require 'roc_auc.low>=0.8'
"""


def _in(panel: str) -> Any:
    def flag(help: str, *names: str, metavar: str | None = None, **more: Any) -> Any:
        return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel, **more)

    return flag


columns, scores, figures, files, outputs = map(
    _in, ("Columns", "Labels and scores", "Metrics and intervals", "Reading", "Outputs")
)
Text = str | None
Texts = list[str] | None


def evaluate(
    file: Annotated[
        str,
        typer.Argument(
            help="Predictions: a file, a folder, a glob, or - for standard input.", metavar="FILE"
        ),
    ],
    truth: Annotated[
        Texts, columns("True labels. Repeat for multilabel.", metavar="COLUMN")
    ] = None,
    score: Annotated[
        Texts, columns("The positive class's score. Repeat for each model.", metavar="COLUMN")
    ] = None,
    class_scores: Annotated[
        Texts,
        columns(
            "A score per class: repeat, or give a glob. MODEL=GLOB names a model.", metavar="COLUMN"
        ),
    ] = None,
    prediction: Annotated[Texts, columns("Predicted labels.", metavar="COLUMN")] = None,
    weight: Annotated[Text, columns("Sampling weights.", metavar="COLUMN")] = None,
    count: Annotated[Text, columns("How many rows each row stands for.", metavar="COLUMN")] = None,
    by: Annotated[
        Texts,
        columns(
            "Segments; repeat to cross them. For dates: COLUMN:day, :week, :month, :quarter or "
            ":year. For numbers: COLUMN:30,45,60, :quartile, :quintile or :decile.",
            metavar="COLUMN",
        ),
    ] = None,
    by_each: Annotated[
        Texts, columns("Segments as for --by, but side by side. Repeat.", metavar="COLUMN")
    ] = None,
    cluster: Annotated[
        Text, columns("Rows that are not independent share a value.", metavar="COLUMN")
    ] = None,
    positive: Annotated[Text, scores("The positive label.", metavar="LABEL")] = None,
    classes: Annotated[
        Texts, scores("The classes in order. Repeat.", "--class", metavar="LABEL")
    ] = None,
    ignore: Annotated[
        Texts, scores("Leave out rows with this true label, such as -100. Repeat.", metavar="LABEL")
    ] = None,
    label_separator: Annotated[
        Text, scores("Cells hold several labels, with this between them.", metavar="TEXT")
    ] = None,
    threshold: Annotated[
        Texts,
        scores(
            "Positive from here on; 0.5 for probabilities. NAME=NUMBER for one model or label.",
            metavar="NUMBER",
        ),
    ] = None,
    direction: Annotated[
        Texts,
        scores(
            "Which scores mean positive: higher (default) or lower. MODEL=WAY for one model.",
            metavar="WAY",
        ),
    ] = None,
    score_kind: Annotated[
        Texts,
        scores(
            "probability, logit, rank, or confidence in the predicted label. By default, scores "
            "within 0 to 1 are probabilities. MODEL=KIND for one model.",
            metavar="KIND",
        ),
    ] = None,
    grades: Annotated[
        Texts,
        scores(
            "A text score's grades, lowest first. Repeat, or use commas. MODEL=A,B,C for one "
            "model.",
            "--grade",
            metavar="GRADE",
        ),
    ] = None,
    fold_case: Annotated[
        bool, scores("Take labels that differ only in case as one.", "--fold-case")
    ] = False,
    metrics: Annotated[
        Texts, figures("Compute just these; see 'clfeval metrics'.", "--metric", metavar="NAME")
    ] = None,
    baseline: Annotated[
        Text, figures("The model to compare with; by default the first.", metavar="MODEL")
    ] = None,
    intervals: Annotated[
        Literal["auto", "bootstrap", "bca", "none"], figures("How intervals are made.")
    ] = "auto",
    confidence: Annotated[float, figures("The intervals' level.")] = 0.95,
    resamples: Annotated[int, figures("For the bootstrap.")] = 1000,
    seed: Annotated[int, figures("For the bootstrap and for folds.")] = 0,
    beta: Annotated[float, figures("For fbeta.")] = 2.0,
    max_fpr: Annotated[float, figures("For partial_auc.")] = 0.1,
    calibration_bins: Annotated[int, figures("For ece, mce and the reliability table.")] = 10,
    maximize: decisions.Maximize = None,
    minimize: decisions.Minimize = None,
    costs: decisions.Costs = None,
    at_least: decisions.AtLeast = None,
    at_most: decisions.AtMost = None,
    folds: decisions.Folds = 5,
    thresholds: decisions.Thresholds = False,
    at: decisions.At = None,
    decision_curve: decisions.DecisionCurve = False,
    risks: decisions.Risks = None,
    gains: decisions.Gains = False,
    reference: decisions.Reference = None,
    reference_segment: decisions.ReferenceSegment = None,
    backtest: decisions.Backtest = False,
    bands: decisions.Bands = None,
    edges: decisions.Edges = None,
    config: Annotated[
        list[Path] | None,
        files(
            "Take options from a TOML file. Repeat to add another over it.",
            metavar="FILE",
            callback=load_config,
            is_eager=True,
        ),
    ] = None,
    missing: Annotated[
        Literal["error", "drop"], files("For gaps, and for predictions without truth.")
    ] = "error",
    truth_file: Annotated[
        Text, files("A second file that holds the truth.", metavar="FILE")
    ] = None,
    id: Annotated[
        Texts, files("Join the truth file by this; otherwise by position.", metavar="COLUMN")
    ] = None,
    sheet: Annotated[Text, files("The workbook's sheet.", metavar="NAME")] = None,
    truth_sheet: Annotated[Text, files("The truth file's sheet.", metavar="NAME")] = None,
    date_format: Annotated[
        Text, files("How dates are written, such as %d/%m/%Y.", metavar="FORMAT")
    ] = None,
    require: Annotated[
        Texts,
        outputs(
            "Exit with 1 unless a rule such as 'roc_auc.low>=0.8' holds.",
            metavar="RULE",
            callback=with_rules_from_files,
        ),
    ] = None,
    json: Annotated[
        Text, outputs("Write the full result; - for standard output.", metavar="FILE")
    ] = None,
    html: Annotated[Text, outputs("Write the report, as one offline page.", metavar="FILE")] = None,
    excel: Annotated[Text, outputs("Write the result as a workbook.", metavar="FILE")] = None,
    markdown: Annotated[
        Text, outputs("Write the summary as Markdown; - for standard output.", metavar="FILE")
    ] = None,
    plots: Annotated[Text, outputs("Write every chart into a folder.", metavar="FOLDER")] = None,
    plot_format: Annotated[Literal["png", "svg", "pdf"], outputs("For --plots.")] = "png",
) -> None:
    """Evaluate one or several models from a file of their predictions."""
    keywords = dict(locals())
    from clfeval.api.evaluate import evaluate as run
    from clfeval.api.evaluation import document_of
    from clfeval.io.request import open_frame
    from clfeval.report.text import to_text

    for name in ("file", "config", "require", "plot_format"):
        del keywords[name]
    targets = {name: path for name in OUTPUTS if (path := keywords.pop(name))}
    further = decisions.Decisions.take(keywords)
    check_targets(targets, (file, truth_file, reference, *(config or ())))
    piped = [name for name, path in targets.items() if is_standard_output(path)]
    rules = _checked_rules(require, has_segments=bool(by or by_each))
    keywords["class_scores"] = _by_name(class_scores) or class_scores
    keywords["threshold"] = _threshold(threshold)
    keywords["grades"] = lists_by_model(grades, score or (), commas=True)
    keywords["direction"] = value_by_model("direction", direction) or "higher"
    keywords["score_kind"] = value_by_model("score_kind", score_kind)
    if not truth and str(file).lower().endswith(".json"):
        # A stored result is refused as such, before the user is asked for its columns.
        open_frame(file)
    with terminal.progress_bar():
        ev = further.added_to(run(file, **keywords), missing)
        checks = ev.check(rules) if rules else None
        ev = ev if checks is None else ev.including(checks=checks)
        output, document = write_all(ev, targets, plot_format), document_of(ev)
        summary = (
            "" if piped else to_text(document.summary(), terminal.width(), terminal.has_colour())
        )
    if not piped:
        emit(summary + "\n")
    else:
        emit_document(output)
        # Markdown shows the rules as readably as the summary does.
        if rules and piped != ["markdown"]:
            emit(to_text(list(document.included["checks"].summary())) + "\n", to_error=True)
    if checks is not None and not checks.passed:
        raise RuleFailedError


def _checked_rules(texts: Texts, *, has_segments: bool) -> list[str]:
    """Refuse, before any work, a rule that is mistyped or could check nothing."""
    from clfeval.analyses.checks.outcomes import check_segments
    from clfeval.analyses.checks.rules import parse_rule

    rules = [parse_rule(text) for text in texts or ()]
    for rule in rules:
        check_segments(rule, has_segments)
    return [rule.text for rule in rules]


def _by_name(values: Texts) -> dict[str, list[str]] | None:
    """Values of the form NAME=VALUE, gathered by name. None unless all have that form."""
    pairs = [value.partition("=") for value in values or ()]
    # Columns such as `label=cat` and `label=dog` are one model's, not globs.
    if not pairs or not all(name and value for name, _, value in pairs):
        return None
    by_name: dict[str, list[str]] = {}
    for name, _, value in pairs:
        by_name.setdefault(name, []).append(value)
    return by_name if len(by_name) > 1 else None


def _threshold(values: Texts) -> object:
    if not values:
        return None
    if all("=" in value for value in values):
        return dict(value.rsplit("=", 1) for value in values)
    return values[0] if len(values) == 1 else values
