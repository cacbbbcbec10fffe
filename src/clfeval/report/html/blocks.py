"""What a section of the report is made of. The templates escape all text but a chart's SVG."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from clfeval.core.errors import InputError
from clfeval.report.summary import Grid


class Figure(NamedTuple):
    """`reading` says how to read it. A `wide` one does not fit half the page."""

    svg: str
    reading: str
    wide: bool


class Columns(NamedTuple):
    """Blocks that flow through two columns. A chart or table too wide for one spans both."""

    blocks: Sequence["Block"]


class Slider(NamedTuple):
    """`choices` has `slider_data` for each model or label. `costs` are of the four outcomes."""

    choices: Sequence[dict[str, Any]]
    costs: dict[str, float]


class Terms(NamedTuple):
    """Names, and what they mean."""

    terms: Sequence[tuple[str, str]]


class Heading(NamedTuple):
    text: str
    topic: str = ""


Block: TypeAlias = str | Grid | Figure | Columns | Slider | Terms | Heading


class Section(NamedTuple):
    """`topic` is its anchor."""

    topic: str
    title: str
    blocks: Sequence[Block]


def unless_refused(what: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """A generator's blocks, or the reason why the evaluation cannot give them."""
    try:
        yield from blocks
    except InputError as error:
        yield f"{what} is left out. {error}."
