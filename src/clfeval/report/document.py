"""One document from all the results, in reading order."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from clfeval.core.errors import InputError, NeedsRowsError
from clfeval.report.blocks import Block, Finding, Heading, Item, Section, Sheet, unless_refused
from clfeval.report.result import Overview, Result

# The order of the topics. Those that are not listed follow.
_SUMMARY = ("metrics", "classes", "comparison", "segments")
_FINDINGS = ("comparison", "ranking", "threshold", "calibration", "classes", "segments")
_ENTRIES = ("metrics", "comparison", "segments")
# These close the page, after the sections of any included results.
_LAST_SECTIONS = ("metrics", "methods")


@dataclass(frozen=True)
class Document:
    """`standard` results are in the page's order. `included` ones are under their users' names."""

    overview: Overview
    standard: Sequence[Result]
    included: Mapping[str, Result]

    def _ordered(self, topics: Sequence[str]) -> list[Result]:
        place = {topic: number for number, topic in enumerate(topics)}
        return sorted(self.standard, key=lambda result: place.get(result.topic, len(topics)))

    def summary(self) -> list[Item]:
        """Sentences and tables for the terminal, Markdown and notebooks."""
        items: list[Item] = [*self.overview.opening()]
        for result in (*self._ordered(_SUMMARY), *self.included.values()):
            # The notes say what a stored result lacks.
            with suppress(NeedsRowsError):
                for item in result.summary():
                    items.append(item)
        return [*items, *(f"Note: {note}" for note in self.overview.notes())]

    def findings(self) -> list[Finding]:
        """Warnings first."""
        results = [(result.topic, result) for result in (self.overview, *self._ordered(_FINDINGS))]
        results += [(_anchor(name), result) for name, result in self.included.items()]
        findings = []
        for topic, result in results:
            # What a backend cannot give, its section explains.
            with suppress(InputError):
                for finding in result.findings():
                    findings.append(finding._replace(topic=finding.topic or topic))
        return sorted(findings, key=lambda finding: finding.kind != "warning")

    def sections(self) -> list[Section]:
        """The page's. One with nothing to show is left out."""
        first, middle, last = list[Section](), list[Section](), list[Section]()
        for result in self.standard:
            blocks = [*_details(result), *self._included_under(result)]
            place = first if result.leads else last if result.topic in _LAST_SECTIONS else middle
            place.append(Section(result.topic, result.title, blocks))
        for name, result in self.included.items():
            if not result.topic:
                section = Section(_anchor(name), _title(name, result), list(_details(result)))
                if result.leads:
                    first.insert(0, section)
                else:
                    middle.append(section)
        return [section for section in (*first, *middle, *last) if section.blocks]

    def _included_under(self, section: Result) -> Iterator[Block]:
        for name, result in self.included.items():
            if result.topic == section.topic:
                if (title := _title(name, result)) != section.title:
                    yield Heading(title, _anchor(name))
                yield from _details(result)

    def entries(self) -> dict[str, object]:
        """Those of the JSON result and the workbook."""
        entries = dict(self.overview.header())
        for result in self._ordered(_ENTRIES):
            with suppress(NeedsRowsError):
                if result.key and (data := result.data()) is not None:
                    entries[result.key] = data
        entries |= {name: result.data() for name, result in self.included.items()}
        return entries | {"notes": self.overview.notes()}

    def sheets(self) -> Iterator[Sheet]:
        """Those that the workbook has beyond its summary and the entries."""
        for result in (*self.standard, *self.included.values()):
            with suppress(NeedsRowsError):
                yield from result.sheets()


def _details(result: Result) -> Iterator[Block]:
    return unless_refused("The rest of this section", result.details())


def _anchor(name: str) -> str:
    """An included result's, which no standard section has."""
    return f"added-{name}"


def title_of(name: str) -> str:
    return (name[:1].upper() + name[1:]).replace("_", " ")


def _title(name: str, result: Result) -> str:
    return result.title if name == result.key else title_of(name)
