"""The flags of `clfeval evaluate` that choose a threshold or ask for a further table."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from clfeval.core.errors import InputError, check_choice, option

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation


def _flag(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Decisions")


_EITHER_OR = (("maximize", "minimize"), ("bands", "edges"), ("reference", "reference_segment"))

_Text = str | None
_Texts = list[str] | None

Maximize = Annotated[_Text, _flag("Choose the threshold where this is highest.", metavar="METRIC")]
Minimize = Annotated[_Text, _flag("Choose the threshold where this is lowest.", metavar="METRIC")]
Costs = Annotated[
    _Texts,
    _flag("Choose the cheapest threshold: fp=1, fn=5. Repeat.", "--cost", metavar="OUTCOME=COST"),
]
AtLeast = Annotated[
    _Texts, _flag("A floor for that choice: precision=0.7.", metavar="METRIC=VALUE")
]
AtMost = Annotated[_Texts, _flag("A ceiling for it: queue_rate=0.1.", metavar="METRIC=VALUE")]
Folds = Annotated[int, _flag("For cross-fitting the choice; 0 for none.")]
Thresholds = Annotated[bool, _flag("Add the label metrics at every threshold.", "--thresholds")]
At = Annotated[_Texts, _flag("Add them at just these thresholds. Repeat.", metavar="SCORE")]
DecisionCurve = Annotated[bool, _flag("Add net benefit at each risk.", "--decision-curve")]
Risks = Annotated[_Texts, _flag("Add it at just these risks. Repeat.", "--risk", metavar="RISK")]
Gains = Annotated[bool, _flag("Add the gains table, also by segment.", "--gains")]
Reference = Annotated[_Text, _flag("Add PSI against this file's scores.", metavar="FILE")]
ReferenceSegment = Annotated[_Text, _flag("Add PSI against this segment.", metavar="SEGMENT")]
Backtest = Annotated[bool, _flag("Test each rating grade's default rate.", "--backtest")]
Bands = Annotated[int | None, _flag("Equal bands for gains, PSI and the back-test; usually 10.")]
Edges = Annotated[_Texts, _flag("Part the bands here instead. Repeat.", "--edge", metavar="SCORE")]


@dataclass
class Decisions:
    """What those flags ask for."""

    maximize: str | None
    minimize: str | None
    costs: dict[str, float] | None
    at_least: dict[str, float] | None
    at_most: dict[str, float] | None
    folds: int
    thresholds: bool
    at: list[str] | None
    decision_curve: bool
    risks: list[str] | None
    gains: bool
    reference: str | None
    reference_segment: str | None
    backtest: bool
    bands: int | None
    edges: list[str] | None

    @classmethod
    def take(cls, keywords: dict[str, Any]) -> "Decisions":
        """Remove these flags from the command's, and check their form before any work."""
        own = {field.name: keywords.pop(field.name) for field in fields(cls)}
        for keyword in ("costs", "at_least", "at_most"):
            own[keyword] = _pairs(keyword, own[keyword])
        for first, second in _EITHER_OR:
            if own[first] is not None and own[second]:
                raise InputError(f"Give {option(first)} or {option(second)}, not both")
        decisions = cls(**own)
        decisions._check_values()
        return decisions

    def _check_values(self) -> None:
        """Refuse what would be refused whatever the rows are, without waiting for them."""
        from clfeval.evaluation.cuts import read_bands, read_cuts
        from clfeval.evaluation.decisions import MOST_FOLDS, OUTCOMES
        from clfeval.io.files.sources import source_files
        from clfeval.metrics.registry import find_metric

        for name in (self.maximize, self.minimize, *(self.at_least or ()), *(self.at_most or ())):
            if name not in (None, "cost"):
                find_metric(str(name))
        for outcome in self.costs or ():
            check_choice("costs", outcome, OUTCOMES)
        if (self.at_least or self.at_most) and not (self.maximize or self.minimize or self.costs):
            raise InputError(
                f"Say what the threshold is for: {option('maximize', 'f1')}, "
                f"{option('minimize', 'fpr')} or {option('costs')}"
            )
        if self.folds and not 2 <= self.folds <= MOST_FOLDS:
            raise InputError(
                f"{option('folds', self.folds)} is not a whole number from 2 to {MOST_FOLDS}. "
                "Try 5, or 0 for no cross-fitting"
            )
        if self.bands is not None:
            read_bands(self.bands, None, [])
        if self.risks and not all(0 <= risk < 1 for risk in read_cuts(self.risks, "risks", [])):
            raise InputError(
                f"{option('risks')} takes probabilities, from 0 to below 1. Write 5% as 0.05"
            )
        try:
            source_files(self.reference)
        except InputError as error:
            raise InputError(
                f"Cannot use the reference. {error}. For a segment, use "
                f"{option('reference_segment')}"
            ) from error

    def added_to(self, ev: "Evaluation", missing: Any) -> "Evaluation":
        """The evaluation, including each result that was asked for."""
        from clfeval.evaluation.decisions import choose_threshold

        found: dict[str, Any] = {}
        goal = {
            k: getattr(self, k) for k in ("maximize", "minimize", "costs", "at_least", "at_most")
        }
        if any(goal.values()):
            every = sorted(ev.select_each(), key=lambda each: each.model.name != ev.baseline)
            found["threshold"] = choose_threshold(ev, every, folds=self.folds, **goal)
        if self.thresholds or self.at:
            found["thresholds"] = ev.thresholds(at=self.at or None)
        if self.decision_curve or self.risks:
            found["decision_curve"] = ev.decision_curve(self.risks or None)
        bands, edges = 10 if self.bands is None else self.bands, self.edges or None
        stability = self.reference is not None or self.reference_segment is not None
        banded = self.bands is not None or edges
        if self.gains or (banded and not (stability or self.backtest)):
            found["gains"] = ev.gains(bands, edges=edges, by_segment=bool(ev.segments))
        if stability:
            found["stability"] = ev.stability(
                self.reference and Path(self.reference),
                reference_segment=self.reference_segment,
                bands=bands,
                edges=edges,
                missing=missing,
            )
        if self.backtest:
            found["backtest"] = ev.backtest(self.bands, edges=edges)
        return ev.including(**found)


def _pairs(keyword: str, values: list[str] | None) -> dict[str, float] | None:
    found: dict[str, float] = {}
    for value in values or ():
        name, _, number = (part.strip() for part in value.partition("="))
        if name in found:
            raise InputError(f"{option(keyword)} gives {name} twice. Give it once")
        try:
            found[name] = float(number)
        except ValueError:
            example = option(keyword, "fn=5" if keyword == "costs" else "precision=0.7")
            raise InputError(
                f"{option(keyword, value)} is not a name and a number. Write it as {example}, "
                "and repeat the flag for each"
            ) from None
    return found or None
