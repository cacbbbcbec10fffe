"""`clfeval recalibrate`."""

from typing import Annotated, Any, Literal

import typer

from clfeval.cli.outputs import check_targets, is_standard_output
from clfeval.cli.streams import emit
from clfeval.core.errors import InputError, listing, option, plural
from clfeval.core.escaping import printable

app = typer.Typer(
    no_args_is_help=True, help="Learn a map from scores to better probabilities, and apply it."
)

FIT_EXAMPLE = (
    "Example: clfeval recalibrate fit holdout.csv --truth bad --score pd --output calibrator.json"
)
APPLY_EXAMPLE = (
    "Example: clfeval recalibrate apply new.csv --calibrator calibrator.json --output scored.csv"
)
Text = str | None
Texts = list[str] | None


def _flag(help: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, help=help, metavar=metavar)


File = Annotated[
    str, typer.Argument(help="A file, a folder, a glob, or - for standard input.", metavar="FILE")
]
ClassScores = Annotated[Texts, _flag("A score per class: repeat, or give a glob.", "COLUMN")]
Sheet = Annotated[Text, _flag("The workbook's sheet.", "NAME")]


@app.command(epilog=FIT_EXAMPLE, no_args_is_help=True)
def fit(
    file: File,
    truth: Annotated[str, _flag("True labels.", "COLUMN")],
    output: Annotated[
        str, _flag("Where to save the calibrator, as JSON.", "FILE", "--output", "-o")
    ],
    score: Annotated[Text, _flag("The positive class's score.", "COLUMN")] = None,
    class_scores: ClassScores = None,
    method: Annotated[
        Literal["platt", "isotonic", "beta", "temperature", "prior_shift"], _flag("How to fit.")
    ] = "platt",
    positive: Annotated[Text, _flag("The positive label.", "LABEL")] = None,
    classes: Annotated[Texts, _flag("The classes in order. Repeat.", "LABEL", "--class")] = None,
    direction: Annotated[
        Literal["higher", "lower"], _flag("Which scores mean positive.")
    ] = "higher",
    score_kind: Annotated[
        Literal["probability", "logit", "rank"] | None,
        _flag("By default, scores within 0 to 1 are probabilities."),
    ] = None,
    weight: Annotated[Text, _flag("Sampling weights.", "COLUMN")] = None,
    count: Annotated[Text, _flag("How many rows each row stands for.", "COLUMN")] = None,
    trained_rate: Annotated[
        list[float] | None,
        _flag("For prior_shift: the base rate in training. Repeat per class.", "RATE"),
    ] = None,
    true_rate: Annotated[
        list[float] | None,
        _flag("For prior_shift: the base rate in use. Repeat per class.", "RATE"),
    ] = None,
    missing: Annotated[Literal["error", "drop"], _flag("For rows with gaps.")] = "error",
    sheet: Sheet = None,
) -> None:
    """Fit a calibrator to rows that the model was not trained on, and save it."""
    from clfeval.io.reading import read_dataset
    from clfeval.io.request import Request, find_parts, open_frame
    from clfeval.recalibration.methods import METHODS

    check_targets({"output": output}, [file])
    _check_one_given(score, class_scores)
    given = {"trained_rate": trained_rate, "true_rate": true_rate}
    rates: dict[str, Any] = {
        name: values[0] if len(values) == 1 else values for name, values in given.items() if values
    }
    if rates and method != "prior_shift":
        raise InputError(f"{option(next(iter(rates)))} needs {option('method', 'prior_shift')}")
    taken: dict[str, Any] = {"positive": positive, "classes": classes or None}
    taken |= {"direction": direction, "score_kind": score_kind}
    request = Request(
        truth, score, class_scores or None, weight=weight, count=count, missing=missing, **taken
    )
    frame = open_frame(file, sheet)
    rows = read_dataset(request, frame)
    schema, parts = rows.schema, find_parts(request, frame).scores
    names = [str(part.name) for of_model in parts.values() for part in of_model]
    if (
        schema.task == "multilabel"
        or len(parts) > 1
        or (schema.task == "binary" and len(names) > 1)
    ):
        raise InputError(
            f"A calibrator is for one column of truth and one model. Give one {option('truth')}, "
            f"and for two classes the positive one's {option('score')} alone"
        )
    if len(names) > 1:
        column_classes = list(schema.models[0].columns.classes)
        names = [names[column_classes.index(name)] for name in schema.classes]
    calibrator = METHODS[method](**taken, **rates).fit_dataset(rows, columns=names)
    calibrator.save(output)
    kind = {"probability": "probabilities", "logit": "logits", "rank": "raw scores"}
    _say(
        *schema.notes,
        f"Fitted {method} to {plural(schema.rows, 'row')} of {kind[calibrator.score_kind_]}, "
        f"and saved it to {output}.",
        beside=output,
    )


@app.command(epilog=APPLY_EXAMPLE, no_args_is_help=True)
def apply(
    file: File,
    calibrator: Annotated[str, _flag("What 'recalibrate fit' saved.", "FILE")],
    output: Annotated[str, _flag("Where to write the copy.", "FILE", "--output", "-o")],
    score: Annotated[Text, _flag("The score; by default the column of the fit.", "COLUMN")] = None,
    class_scores: ClassScores = None,
    column: Annotated[
        Text, _flag("The new column's name; with several classes, their names' start.", "NAME")
    ] = None,
    missing: Annotated[
        Literal["error", "keep"],
        _flag("'keep' leaves the new cell empty where a score is missing."),
    ] = "error",
    sheet: Sheet = None,
) -> None:
    """Write a copy of a file, with every row and column, and the calibrated probability added."""
    import numpy as np

    from clfeval.io.files import open_file
    from clfeval.io.numbers import check_finite, to_numbers
    from clfeval.io.origin import Origin
    from clfeval.io.request import Request, find_parts
    from clfeval.recalibration.methods import load_calibrator

    check_targets({"output": output}, [file, calibrator])
    fitted = load_calibrator(calibrator)
    if score or class_scores or not fitted.columns_:
        _check_one_given(score, class_scores)
    frame = open_file(file, sheet=sheet)
    parts = find_parts(Request([], class_scores=score or class_scores or fitted.columns_), frame)
    wanted = [part for of_model in parts.scores.values() for part in of_model]
    parts.load(frame)
    names, origin = [str(part.name) for part in wanted], wanted[0].column.origin
    columns = [to_numbers(*part.column) for part in wanted]
    remedy = f"Fill them in, or use {option('missing', 'keep')}"
    for part, values in zip(wanted, columns, strict=True):
        known = values if missing == "error" else np.where(np.isnan(values), 0, values)
        check_finite(known, part.column.origin, remedy)
    scores = np.column_stack(columns)
    gaps = np.isnan(scores).any(axis=1)
    scores[gaps] = 0
    if len(names) > 1:
        scores, origin = (
            scores[:, fitted.column_order(names)],
            Origin("The class scores", origin.locate),
        )
    chances = fitted.predict(scores, origin=origin)
    chances[gaps] = np.nan
    if chances.ndim == 1:
        added = {column or f"{names[0]}_calibrated": chances}
    else:
        pairs = zip(fitted.classes_, chances.T, strict=True)
        added = {f"{column or 'calibrated'}_{name}": values for name, values in pairs}
    frame.write_with(added, output)
    empty = f" It is empty in {plural(int(gaps.sum()), 'row')} with no score." if gaps.any() else ""
    rows = plural(len(scores), "row")
    _say(f"Wrote {rows} to {output}, adding {listing(added)}.{empty}", beside=output)


def _check_one_given(score: Text, class_scores: Texts) -> None:
    if bool(score) == bool(class_scores):
        raise InputError(f"Give either {option('score')} or {option('class_scores')}")


def _say(*lines: str, beside: str) -> None:
    """Print the lines where they do not mix with the output `beside`."""
    emit("".join(printable(line) + "\n" for line in lines), to_error=is_standard_output(beside))
