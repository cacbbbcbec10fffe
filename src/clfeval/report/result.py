"""What an analysis gives the report. A subclass appears in every format with no further work."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from itertools import dropwhile, takewhile

from clfeval.report.blocks import Block, Finding, Item, Sheet, Tile, in_columns


class Result:
    """Every method is optional, and is called only when a format needs it."""

    # The page's section that it belongs to. Without one, it gets a section of its own.
    topic = ""
    title = ""
    # Its usual name in the JSON result.
    key = ""
    # What the page says before its tables.
    explanation = ""
    # Whether the page opens with it.
    leads = False

    def data(self) -> object:
        """For the JSON result and the workbook: Polars tables and plain values, nested at will."""
        return None

    def summary(self) -> Iterable[Item]:
        """For the terminal, Markdown and notebooks."""
        return ()

    def details(self) -> Iterable[Block]:
        """For the page. By default, the summary."""
        items = list(self.summary())
        opening = [self.explanation] if self.explanation else []
        return [*opening, *takewhile(_is_text, items), *in_columns(dropwhile(_is_text, items))]

    def findings(self) -> Iterable[Finding]:
        """For the top of the page and of the workbook."""
        return ()

    def sheets(self) -> Iterable[Sheet]:
        """For the workbook, beyond its `data`."""
        return ()


class Overview(Result, ABC):
    """What every format opens or closes with."""

    @abstractmethod
    def opening(self, brackets: bool = True) -> list[str]:
        """What was read, and how. `brackets` also explains how intervals are shown."""

    @abstractmethod
    def notes(self) -> list[str]:
        """What a reader should not miss."""

    @abstractmethod
    def tiles(self) -> list[Tile]:
        """The few values that most readers come for."""

    @abstractmethod
    def header(self) -> Mapping[str, object]:
        """The first entries of the JSON result."""


def _is_text(item: Block) -> bool:
    return isinstance(item, str)
