"""The subcommands."""

from typing import Annotated

import typer

from clfeval import __version__
from clfeval.cli import evaluate, recalibrate, terminal
from clfeval.cli.streams import emit

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        emit(f"clfeval {__version__}\n")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Evaluate classifiers from their predictions.

    Exit status: 0 done, 1 a --require rule failed, 2 bad input, usage or output, 3 an unexpected
    error.
    """


app.command(epilog=evaluate.EXAMPLES, no_args_is_help=True)(evaluate.evaluate)
app.add_typer(recalibrate.app, name="recalibrate")


@app.command()
def metrics() -> None:
    """List the metrics, with their range, better direction and aliases."""
    from clfeval.metrics.registry import METRICS
    from clfeval.report.blocks import Item, Table
    from clfeval.report.text import to_text

    families: dict[str, list[list[str]]] = {}
    for metric in METRICS.values():
        row = [metric.name.format(k="K", rate="R"), "{:g} to {:g}".format(*metric.bounds)]
        families.setdefault(metric.family, []).append(
            [*row, metric.better or "", ", ".join(metric.aliases)]
        )
    items: list[Item] = [
        Table([name, "Range", "Better", "Aliases"], rows) for name, rows in families.items()
    ]
    items.append(
        "K is a whole number and R a rate such as 0.05. With several classes, add _macro, "
        "_weighted, _micro or _samples to a name for an average."
    )
    emit(to_text(items, terminal.width(), terminal.has_colour()) + "\n")
