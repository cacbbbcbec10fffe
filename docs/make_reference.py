"""Write metrics.md, api.md and command.md from the code."""

import inspect
import re
import textwrap
from collections import defaultdict
from pathlib import Path

import typer

import clfeval
from clfeval.api.plots import Plots
from clfeval.cli.app import app
from clfeval.metrics.registry import METRICS

MADE = "<!-- Written by make_reference.py -->\n"
METRICS_INTRO = """\
K stands for a whole number and R for a rate such as 0.05. With several classes, add `_macro`,
`_weighted`, `_micro` or `_samples` for an average. [Methods](methods.md#intervals) explains the
intervals, and [Which metric](choosing.md) when to use what."""
# Public in Python, but only for clfeval's own use.
INTERNAL = {"self", "origin", "output", "select_each", "fit_dataset", "column_order"}
FIRST = ["evaluate", "Evaluation", "Plots", "Estimate", "ThresholdChoice", "Accumulator", "metric"]


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", "&#124;") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def metrics_page():
    families = defaultdict(list)
    for each in METRICS.values():
        names = ", ".join(
            f"`{name}`" for name in (each.name.format(k="K", rate="R"), *each.aliases)
        )
        span = "{:g} to {:g}".format(*each.bounds).replace("inf", "∞")
        cells = names, each.description, span, each.better or "", each.interval, each.source
        families[each.family].append(cells)
    header = ["Name and aliases", "Definition", "Range", "Better", "Interval", "Source"]
    parts = [f"## {family}\n\n{table(header, rows)}" for family, rows in families.items()]
    return ["# Metrics", METRICS_INTRO, *parts]


def public_names():
    found = {name: getattr(clfeval, name) for name in dir(clfeval) if name[0] != "_"}
    return {name: each for name, each in found.items() if callable(each) and _is_ours(each)}


def _is_ours(thing):
    return getattr(thing, "__module__", "").startswith("clfeval")


def _signature(name, call):
    own = [p for p in inspect.signature(call).parameters.values() if p.name not in INTERNAL]
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in own])
    return "\n".join(textwrap.wrap(f"{name}{bare}", 96, subsequent_indent="    "))


def _prose(thing):
    """A docstring, with its `keyword: meaning` lines as a list."""
    text = inspect.cleandoc(thing.__doc__ or "")
    return re.sub(r"^((?:\w+, )*\w+): ", r"- `\1`: ", text, flags=re.MULTILINE)


def _members(owner):
    """Those with a docstring; the others are not for users."""
    for name in dict.fromkeys(name for each in owner.__mro__ for name in vars(each)):
        member = getattr(owner, name, None)
        function = getattr(member, "fget", None) or getattr(member, "compute", member)
        if name[0] != "_" and inspect.isroutine(function) and _is_ours(function):
            shown = " ".join(_signature(name, member).split()) if function is member else name
            if function.__doc__ and name not in INTERNAL:
                yield f"**`{shown}`**\n\n{_prose(function)}"


def _entry(name, thing, members=True):
    yield f"### {name}"
    made_by_us = name in ("Evaluation", "Plots", "Estimate", "ThresholdChoice", "Metric", "Ranking")
    if not made_by_us and not (inspect.isclass(thing) and issubclass(thing, Exception)):
        yield f"```text\n{_signature(name, thing)}\n```"
    yield _prose(thing)
    if members and inspect.isclass(thing):
        yield from _members(thing)


def api_page():
    names, parts = public_names() | {"Plots": Plots}, ["# API", "## Evaluating"]
    for name in FIRST:
        parts += _entry(name, names.pop(name))
    groups = defaultdict(list)
    for name, thing in sorted(names.items()):
        title = "Functions" if ".compat." in thing.__module__ else "Summaries and errors"
        title = "Calibrating" if "calibrat" in thing.__module__ and title[0] == "S" else title
        # The calibrators' methods are all alike.
        groups[title] += _entry(name, thing, name in ("PlattCalibrator", "Counts"))
    for name in clfeval.plots.__all__:
        groups["clfeval.plots"] += _entry(name, getattr(clfeval.plots, name))
    return parts + [part for title, own in groups.items() for part in (f"## {title}", *own)]


def _commands(command, name):
    yield name, command
    for word, each in getattr(command, "commands", {}).items():
        yield from _commands(each, f"{name} {word}")


def _choices(command, name):
    """The values of a parameter whose annotation holds a `Literal`."""
    parameters = inspect.signature(inspect.unwrap(command.callback)).parameters
    literal = re.search(r"Literal\[(.*?)\]", str(parameters.get(name)))
    return re.findall(r"'(\w+)'", literal[1]) if literal else []


def command_page():
    parts = ["# The command"]
    for name, command in _commands(typer.main.get_command(app), "clfeval"):
        rows = []
        for each in command.params:
            choices = _choices(command, each.name) if command.callback else []
            takes = "" if each.name == "file" else "|".join(choices) or each.metavar or ""
            flag = " ".join(["FILE" if each.name == "file" else each.opts[0], takes]).strip()
            default = "" if each.default is None or each.default is False else str(each.default)
            if "completion" not in each.name:
                rows.append([f"`{flag}`".replace("|", "`, `"), each.help or "", default])
        parts += [f"## {name}", inspect.cleandoc(command.help or "")]
        parts += [table(["Flag", "Meaning", "Default"], rows)] * bool(rows)
    return parts


def pages():
    made = {"metrics.md": metrics_page, "api.md": api_page, "command.md": command_page}
    return {name: MADE + "\n\n".join(filter(None, make())) + "\n" for name, make in made.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
