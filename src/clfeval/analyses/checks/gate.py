"""The outcomes of the rules, as they are reported."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from clfeval.analyses.checks.outcomes import Checks, Outcome
from clfeval.analyses.checks.rules import parse_rule, shown_figure
from clfeval.analyses.display import ELSEWHERE, MOST_IN_SUMMARY, MOST_ON_PAGE
from clfeval.core.errors import listing
from clfeval.report.blocks import Alert, Finding, Item, Row, Table
from clfeval.report.result import Result

_MOST_PASSED_ON_PAGE = 12


class Gate(Result):
    key, title, leads = "checks", "Checks", True

    def __init__(self, checks: Checks) -> None:
        self.checks = checks

    @classmethod
    def from_data(cls, data: Mapping[str, Any], metric_names: list[str]) -> "Gate":
        outcomes = []
        for row in data["outcomes"]:
            value = math.nan if row["figure"] is None else float(row["figure"])
            shown = shown_figure(value, parse_rule(row["rule"], metric_names))
            place = row["model"], row["segment"], row["class"]
            outcomes.append(Outcome(row["rule"], *place, value, row["passed"], row["note"], shown))
        return cls(Checks(tuple(outcomes)))

    def data(self) -> dict[str, Any]:
        return self.checks.to_dict()

    def summary(self) -> list[Item]:
        """Each rule's outcomes. Of a long list, the first failures and the extreme passes."""
        by_rule: dict[str, list[Outcome]] = {}
        for outcome in self.checks.outcomes:
            by_rule.setdefault(outcome.rule, []).append(outcome)
        rows, remarks = [], []
        for rule, outcomes in by_rule.items():
            shown = outcomes
            if len(outcomes) > 2 * MOST_IN_SUMMARY:
                failed = [outcome for outcome in outcomes if not outcome.passed]
                passed = sorted(
                    (o for o in outcomes if o.passed), key=lambda outcome: outcome.figure
                )
                shown = [*failed[:MOST_IN_SUMMARY], *passed[:: max(1, len(passed) - 1)]]
                remarks.append(
                    f"{rule}: {len(failed):,} of {len(outcomes):,} failed; the JSON has all."
                )
            rows += [_row(outcome, outcome.shown) for outcome in shown]
            remarks += [f"{o.note} ({rule})." for o in shown if o.note and not o.passed]
        table = Table(["Rule", "On", "Figure", "Result"], rows)
        return [table, *dict.fromkeys(remarks), self.checks.verdict]

    def details(self) -> Iterator[Item]:
        """Failures first."""
        outcomes = self.checks.outcomes
        failed = [outcome for outcome in outcomes if not outcome.passed]
        passed = [outcome for outcome in outcomes if outcome.passed]
        shown = [*failed[:MOST_ON_PAGE], *passed[:_MOST_PASSED_ON_PAGE]]
        rows = [_row(o, f"{o.shown} ({o.note})" if o.note else o.shown) for o in shown]
        yield f"{self.checks.verdict}."
        yield Table(["Rule", "For", "Figure", "Result"], rows)
        if len(outcomes) > len(rows):
            yield f"Showing {len(rows)} of {len(outcomes):,}. {ELSEWHERE}"

    def findings(self) -> Iterator[Finding]:
        if failed := dict.fromkeys(o.rule for o in self.checks.outcomes if not o.passed):
            yield Finding("warning", f"{self.checks.verdict}: {listing(failed)}.")
        else:
            yield Finding("result", f"{self.checks.verdict}.")


def _row(outcome: Outcome, shown: str) -> Row:
    place = ", ".join(filter(None, (outcome.model, outcome.segment, outcome.class_)))
    return [outcome.rule, place, shown, "pass" if outcome.passed else Alert("FAIL")]
