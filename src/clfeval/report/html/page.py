"""The page: findings, then sections, through the templates."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

import jinja2

from clfeval import __version__
from clfeval.analyses.estimate import format_number
from clfeval.analyses.evidence import first_metric
from clfeval.analyses.thresholds.slider import SHOWN
from clfeval.core.escaping import printable
from clfeval.report.findings import findings
from clfeval.report.html.blocks import Heading
from clfeval.report.html.sections import sections
from clfeval.report.html.tables import in_panels, width_class
from clfeval.report.summary import cell, how_it_was_taken, what_was_read

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

_TILES = (
    "roc_auc roc_auc_macro",
    "average_precision average_precision_macro",
    "brier ks",
    "accuracy",
    "f1 f1_macro",
)
_MOST_TILES = 4
_BRACKETED = re.compile(r"(.*?)( \[[-\d.,e+inf/a ]+\])?", re.DOTALL)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("clfeval.report.html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__.lower(),
        "parted": _parted,
        "panels": in_panels,
        "width_class": width_class,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("report.html")


def to_html(ev: "Evaluation", title: str | None = None) -> str:
    found = sections(ev)
    headings = [block for section in found for block in section.blocks if type(block) is Heading]
    return _template().render(
        title="Classifier evaluation" if title is None else title,
        opening=[what_was_read(ev), how_it_was_taken(ev)],
        tiles=_tiles(ev),
        findings=findings(ev),
        notes=ev.notes,
        sections=found,
        titles={each.topic: each.title for each in found} | {h.topic: h.text for h in headings},
        slider_metrics=SHOWN,
        version=__version__,
    )


def _visible(value: Any) -> Any:
    """A control character in a label could reorder the text around it."""
    return printable(value.replace("\n", " ")) if type(value) is str else value


def _parted(text: str) -> tuple[str, str]:
    """A cell's value, and its interval if it has one."""
    found = _BRACKETED.fullmatch(text)
    assert found is not None
    return found[1], found[2] or ""


def _tiles(ev: "Evaluation") -> list[dict[str, Any]]:
    """The few figures that most readers come for."""
    models = ev.models if len(ev.models) <= 3 else [ev.baseline]
    usual = _TILES if ev.settings.metrics is None else [each.name for each in ev.figures.chosen]
    metrics = list(filter(None, (first_metric(ev, names, ev.baseline) for names in usual)))
    return [
        {
            "title": metric.title,
            "values": [
                (name * (len(ev.models) > 1), cell(ev, metric, model=name))
                for name in models
                if ev.figures.has(metric, ev.models.index(name))
            ],
            "trivial": format_number(ev.trivial(metric)),
        }
        for metric in metrics[:_MOST_TILES]
    ]
