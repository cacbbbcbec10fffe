"""The flags of `clfeval evaluate` that choose a threshold or ask for a further table."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from clfeval.cli.by_model import lists_by_model
from clfeval.core.errors import InputError, option

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation


def _flag(help: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel="Decisions")


_EITHER_OR = (("bands", "edges"), ("reference", "reference_segment"))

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
At = Annotated[
    _Texts,
    _flag(
        "Add them at just these thresholds, or MODEL=SCORE. Repeat, or use commas.", metavar="SCORE"
    ),
]
DecisionCurve = Annotated[bool, _flag("Add net benefit at each risk.", "--decision-curve")]
Risks = Annotated[_Texts, _flag("Add it at just these risks. Repeat.", "--risk", metavar="RISK")]
Gains = Annotated[bool, _flag("Add the gains table, also by segment.", "--gains")]
Reference = Annotated[_Text, _flag("Add PSI against this file's scores.", metavar="FILE")]
ReferenceSegment = Annotated[_Text, _flag("Add PSI against this segment.", metavar="SEGMENT")]
Backtest = Annotated[bool, _flag("Test each rating grade's default rate.", "--backtest")]
Bands = Annotated[int | None, _flag("Equal bands for gains, PSI and the back-test; usually 10.")]
Edges = Annotated[
    _Texts,
    _flag(
        "Part the bands here instead, or MODEL=SCORE. Repeat, or use commas.",
        "--edge",
        metavar="SCORE",
    ),
]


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
        flags = {field.name: keywords.pop(field.name) for field in fields(cls)}
        for keyword in ("costs", "at_least", "at_most"):
            flags[keyword] = _pairs(keyword, flags[keyword])
        for first, second in _EITHER_OR:
            if flags[first] is not None and flags[second]:
                raise InputError(f"Give {option(first)} or {option(second)}, not both")
        decisions = cls(**flags)
        decisions._check_values()
        return decisions

    @property
    def _goal(self) -> dict[str, Any]:
        names = ("maximize", "minimize", "costs", "at_least", "at_most")
        return {name: getattr(self, name) for name in names}

    def _check_values(self) -> None:
        """Refuse what would be refused whatever the rows are, without waiting for them."""
        from clfeval.analyses.cuts import check_bands
        from clfeval.analyses.decision.table import read_risks
        from clfeval.analyses.thresholds.goal import Wish, check_folds
        from clfeval.io.files.sources import source_files
        from clfeval.metrics.registry import find_metric

        check_folds(self.folds)
        if any(self._goal.values()):
            Wish(**self._goal).read(find_metric)
        if self.bands is not None:
            check_bands(self.bands)
        read_risks(self.risks or None)
        try:
            source_files(self.reference)
        except InputError as error:
            raise InputError(
                f"Cannot use the reference. {error}. For a segment, use "
                f"{option('reference_segment')}"
            ) from error

    def added_to(self, ev: "Evaluation", missing: Literal["error", "drop"]) -> "Evaluation":
        """The evaluation, including each result that was asked for."""
        results: dict[str, object] = {}
        if any(self._goal.values()):
            models = sorted(ev.models, key=lambda name: name != ev.baseline)
            results["threshold"] = ev.threshold(**self._goal, folds=self.folds, model=models)
        if self.thresholds or self.at:
            results["thresholds"] = ev.thresholds(
                at=lists_by_model(self.at, ev.models, commas=True)
            )
        if self.decision_curve or self.risks:
            results["decision_curve"] = ev.decision_curve(self.risks or None)
        bands, edges = (
            10 if self.bands is None else self.bands,
            lists_by_model(self.edges, ev.models, commas=True),
        )
        stability = self.reference is not None or self.reference_segment is not None
        banded = self.bands is not None or edges
        if self.gains or (banded and not (stability or self.backtest)):
            results["gains"] = ev.gains(bands, edges=edges, by_segment=bool(ev.segments))
        if stability:
            results["stability"] = ev.stability(
                self.reference and Path(self.reference),
                reference_segment=self.reference_segment,
                bands=bands,
                edges=edges,
                missing=missing,
            )
        if self.backtest:
            results["backtest"] = ev.backtest(self.bands, edges=edges)
        return ev.including(**results)


def _pairs(keyword: str, values: list[str] | None) -> dict[str, float] | None:
    results: dict[str, float] = {}
    for value in values or ():
        name, _, number = (part.strip() for part in value.partition("="))
        if name in results:
            raise InputError(f"{option(keyword)} gives {name} twice. Give it once")
        try:
            results[name] = float(number)
        except ValueError:
            example = option(keyword, "fn=5" if keyword == "costs" else "precision=0.7")
            raise InputError(
                f"{option(keyword, value)} is not a name and a number. Write it as {example}, "
                "and repeat the flag for each"
            ) from None
    return results or None
