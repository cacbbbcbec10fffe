"""Write the reference pages from the code: the metrics, the API and the command."""

import inspect
import re
import textwrap
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import typer

import clfeval
from clfeval.analyses.checks.outcomes import Checks
from clfeval.api.plots import Plots
from clfeval.cli.app import app
from clfeval.metrics.registry import METRICS

MADE = "<!-- Written by make_reference.py -->\n"
METRICS_INTRO = """\
K stands for a whole number and R for a rate such as 0.05. With several classes, add `_macro`,
`_weighted`, `_micro` or `_samples` for an average. [Methods](methods.md#intervals) explains the
intervals, and [Which metric](choosing.md) when to use what."""
# Public in Python, but only for clfeval's own use.
INTERNAL = {"self", "origin", "fit_dataset", "column_order"}
INTERNAL_MEMBERS = {
    "Ranking.of",
    "Ranking.clustered",
    "Ranking.map",
    "Ranking.once",
    "Ranking.add_up",
    "Ranking.sum_below",
    "Ranking.whole",
    "Ranking.counts_at",
    "Rows.part",
}
# Users get these from a call, and never construct them.
RESULT_CLASSES = {
    "Evaluation",
    "Plots",
    "Checks",
    "Estimate",
    "ThresholdChoice",
    "Metric",
    "Ranking",
}
# The main page, in order.
FIRST = [
    "evaluate",
    "Evaluation",
    "Plots",
    "Checks",
    "Estimate",
    "ThresholdChoice",
    "Accumulator",
    "load",
]
API_TITLES = {
    "api.md": "Evaluating",
    "api-functions.md": "Functions",
    "api-calibration.md": "Calibrators",
    "api-plots.md": "Displays",
    "api-metrics.md": "Own metrics and errors",
}
# The numpydoc sections that hold `name : type` entries, and those that hold text.
LIST_SECTIONS = {
    "Parameters",
    "Other Parameters",
    "Attributes",
    "Methods",
    "Returns",
    "Yields",
    "Raises",
    "Warns",
    "See Also",
}
TEXT_SECTIONS = {"Warnings", "Notes", "References", "Examples"}


class Documented(NamedTuple):
    """A public function, class, method or property."""

    name: str
    # For a property, its getter.
    target: object
    # What a user passes. None for a property, and for a class that users do not construct.
    parameters: list[inspect.Parameter] | None
    is_property: bool = False

    @property
    def docstring(self):
        if inspect.isclass(self.target):
            return inspect.cleandoc(self.target.__doc__ or "")
        return inspect.getdoc(self.target) or ""


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    cells = ([" ".join(cell.split()).replace("|", "&#124;") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def metrics_page():
    families = defaultdict(list)
    for metric in METRICS.values():
        names = ", ".join(
            f"`{name}`" for name in (metric.name.format(k="K", rate="R"), *metric.aliases)
        )
        span = "{:g} to {:g}".format(*metric.bounds).replace("inf", "∞")
        cells = names, metric.description, span, metric.better or "", metric.interval, metric.source
        families[metric.family].append(cells)
    header = ["Name and aliases", "Definition", "Range", "Better", "Interval", "Source"]
    parts = [f"## {family}\n\n{table(header, rows)}" for family, rows in families.items()]
    return ["# Metrics", METRICS_INTRO, *parts]


def _parameters(call, skip=0):
    parameters = list(inspect.signature(call).parameters.values())[skip:]
    return [parameter for parameter in parameters if parameter.name not in INTERNAL]


def public_api():
    """The functions and classes of `clfeval` and `clfeval.plots`, and the classes of results."""
    targets = {name: getattr(clfeval, name) for name in clfeval.__all__}
    targets |= {name: getattr(clfeval.plots, name) for name in clfeval.plots.__all__}
    targets |= {"Plots": Plots, "Checks": Checks}
    for name in sorted(
        targets, key=lambda name: (FIRST.index(name) if name in FIRST else len(FIRST), name)
    ):
        target = targets[name]
        is_error = inspect.isclass(target) and issubclass(target, Exception)
        parameters = None if is_error or name in RESULT_CLASSES else _parameters(target)
        yield Documented(name, target, parameters)


def members(owner):
    """A class's public methods and properties, with those that it inherits from clfeval's."""
    classes = owner.target.__mro__ if inspect.isclass(owner.target) else ()
    for name in dict.fromkeys(name for base in classes for name in vars(base)):
        if name.startswith("_") or name in INTERNAL or f"{owner.name}.{name}" in INTERNAL_MEMBERS:
            continue
        declared = inspect.getattr_static(owner.target, name)
        # A property, functools' cached one, or clfeval's.
        getters = (getattr(declared, slot, None) for slot in ("fget", "func", "compute"))
        getter = next(filter(None, getters), None)
        function = getter or getattr(owner.target, name, None)
        if not (inspect.isroutine(function) and _is_ours(function)):
            continue
        if getter:
            yield Documented(f"{owner.name}.{name}", getter, None, is_property=True)
        else:
            skip = 0 if isinstance(declared, staticmethod | classmethod) else 1
            parameters = _parameters(function, skip)
            yield Documented(
                f"{owner.name}.{name}", getattr(function, "__func__", function), parameters
            )


def _is_ours(function):
    return (getattr(function, "__module__", None) or "").startswith("clfeval")


def split_sections(docstring):
    """A numpydoc docstring's opening text, and its sections by title."""
    opening, *rest = re.split(r"^(\w[\w ]*)\n-{3,}$", docstring, flags=re.MULTILINE)
    bodies = (body.strip("\n") for body in rest[1::2])
    return opening.strip(), dict(zip(rest[::2], bodies, strict=True))


def split_entries(section):
    """The name, type and description of each entry. A lone name or type comes as the name."""
    for entry in re.split(r"\n(?=\S)", section):
        header, _, description = entry.partition("\n")
        name, _, kind = header.partition(" :")
        yield name.replace("\\", ""), kind.strip(), textwrap.dedent(description).strip()


def _prose(text):
    """Markdown has no Sphinx roles, and needs a blank line before a list."""
    text = re.sub(r":\w+:`~?", "`", text)
    return re.sub(r"^(?![-*] | )(.+)\n(?=[-*] )", r"\1\n\n", text, flags=re.MULTILINE)


def _list_item(name, kind, description):
    item = f"- `{name}`"
    if kind:
        item += f" (*{kind}*)"
    if description:
        item += ": " + textwrap.indent(_prose(description), "    ").lstrip()
    return item


def _examples(section):
    paragraphs = re.split(r"\n\n+", section)
    for is_code, run in groupby(paragraphs, key=lambda text: text.startswith(">>>")):
        text = "\n\n".join(run)
        if is_code:
            text = re.sub(r" *# doctest:.*|<BLANKLINE>", "", text)
            yield f"```pycon\n{text}\n```"
        else:
            yield _prose(text)


def _markdown(entry, level):
    yield f"{'#' * level} {entry.name}"
    if entry.parameters is not None:
        bare = [parameter.replace(annotation=parameter.empty) for parameter in entry.parameters]
        call = f"{entry.name.rpartition('.')[2]}{inspect.Signature(bare)}"
        yield "\n".join(["```text", *textwrap.wrap(call, 88, subsequent_indent="    "), "```"])
    opening, sections = split_sections(entry.docstring)
    yield _prose(opening)
    for title, section in sections.items():
        yield f"**{title}**"
        if title in LIST_SECTIONS:
            items = [_list_item(*parts) for parts in split_entries(section)]
            # An item of several paragraphs ends only at a blank line.
            yield ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)
        else:
            yield from _examples(section)


def _page_of(entry):
    if entry.name in FIRST:
        return "api.md"
    if entry.name in clfeval.plots.__all__:
        return "api-plots.md"
    if entry.name in clfeval.compat.__all__:
        return "api-functions.md"
    if "calibrat" in entry.name.lower():
        return "api-calibration.md"
    if entry.target.__module__.split(".")[1] in ("core", "metrics", "summaries"):
        return "api-metrics.md"
    return "api.md"


def api_pages():
    parts = {}
    for page, title in API_TITLES.items():
        others = ", ".join(f"[{API_TITLES[name]}]({name})" for name in API_TITLES if name != page)
        parts[page] = [f"# API: {title}", f"The other pages of the API: {others}."]
    # A method that several classes share is described under the first.
    described = {}
    for entry in public_api():
        page, shared = _page_of(entry), []
        parts[page] += _markdown(entry, 2)
        methods = []
        for member in members(entry):
            first = described.setdefault((page, member.target), member.name)
            if first == member.name:
                methods += _markdown(member, 3)
            else:
                anchor = first.replace(".", "").lower()
                shared.append(f"[`{member.name.rpartition('.')[2]}`](#{anchor})")
        if shared:
            parts[page].append(f"It also has {', '.join(shared)}.")
        parts[page] += methods
    return parts


def _commands(command, name):
    yield name, command
    for word, subcommand in getattr(command, "commands", {}).items():
        yield from _commands(subcommand, f"{name} {word}")


def _choices(command, name):
    """The values of a parameter whose annotation holds a `Literal`."""
    parameters = inspect.signature(inspect.unwrap(command.callback)).parameters
    literal = re.search(r"Literal\[(.*?)\]", str(parameters.get(name)))
    return re.findall(r"'(\w+)'", literal[1]) if literal else []


def command_page():
    parts = ["# The command"]
    for name, command in _commands(typer.main.get_command(app), "clfeval"):
        rows = []
        for option in command.params:
            choices = _choices(command, option.name) if command.callback else []
            takes = "" if option.name == "file" else "|".join(choices) or option.metavar or ""
            flag = " ".join(["FILE" if option.name == "file" else option.opts[0], takes]).strip()
            default = (
                "" if option.default is None or option.default is False else str(option.default)
            )
            if "completion" not in option.name:
                rows.append([f"`{flag}`".replace("|", "`, `"), option.help or "", default])
        parts += [f"## {name}", inspect.cleandoc(command.help or "")]
        if rows:
            parts.append(table(["Flag", "Meaning", "Default"], rows))
    return parts


def pages():
    made = {"metrics.md": metrics_page(), **api_pages(), "command.md": command_page()}
    return {name: MADE + "\n\n".join(filter(None, parts)) + "\n" for name, parts in made.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8")
