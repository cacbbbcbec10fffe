"""What a section of the report is made of. The templates escape all text but a chart's SVG."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from clfeval.report.summary import Grid


class Figure(NamedTuple):
    """`reading` says how to read it. A `wide` one does not fit half the page."""

    svg: str
    reading: str
    wide: bool


class Figures(NamedTuple):
    """Charts side by side."""

    figures: Sequence[Figure]


class Slider(NamedTuple):
    """`choices` has `slider_data` for each model or label. `costs` are of the four outcomes."""

    choices: Sequence[dict[str, Any]]
    costs: dict[str, float]


class Terms(NamedTuple):
    """Names, and what they mean."""

    terms: Sequence[tuple[str, str]]


class Heading(NamedTuple):
    text: str


Block: TypeAlias = str | Grid | Figures | Slider | Terms | Heading


class Section(NamedTuple):
    """`topic` is its anchor."""

    topic: str
    title: str
    blocks: Sequence[Block]
