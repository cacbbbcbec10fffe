"""Findings on the results that were added with `including`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import polars as pl
from scipy.special import chdtrc, logit

from clfeval.analyses import evidence
from clfeval.analyses.checks.rules import Checks
from clfeval.analyses.estimate import format_number
from clfeval.analyses.evidence import Finding, about, in_sentence, percent, worst_few
from clfeval.analyses.thresholds.choice import ThresholdChoice
from clfeval.core.errors import listing, plural

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

_PLACE = ["model", "segment", "class"]


def topic_of(key: str) -> str:
    """An added result's anchor, which no built-in section has."""
    return f"added-{key}"


def on_added(ev: "Evaluation") -> Iterator[Finding]:
    """A table is known by its columns, since its name is the user's choice."""
    for key, result in ev.extras.items():
        columns = set(result.columns) if isinstance(result, pl.DataFrame) else set()
        if isinstance(result, Checks):
            yield _checks(result, topic_of(key))
        elif isinstance(result, ThresholdChoice) and ev.task == "binary":
            yield from _chosen_thresholds(ev, result, topic_of(key))
        elif columns >= {*_PLACE, "psi", "rows", "reference_rows"}:
            yield from _stability(ev, result, topic_of(key))
        elif columns >= {*_PLACE, "grade", "binomial_p", "default_rate", "mean_probability"}:
            yield from _backtest(ev, result, topic_of(key))


def _checks(result: Checks, topic: str) -> Finding:
    failed = dict.fromkeys(each.rule for each in result.outcomes if not each.passed)
    text = result.verdict + f": {listing(failed)}" * bool(failed)
    return Finding("warning" if failed else "result", topic, f"{text}.")


def _chosen_thresholds(ev: "Evaluation", result: ThresholdChoice, topic: str) -> Iterator[Finding]:
    found = result.to_dict()
    name = found["maximize"] or found["minimize"]
    titles = {metric.name: in_sentence(metric) for metric in ev.figures.chosen}
    goal = f"{'highest' if found['maximize'] else 'lowest'} {titles.get(name, name)}"
    goal += " within the limits" * bool(found["at_least"] or found["at_most"])
    for each in [each for each in found["choices"] if each["met"]][: evidence.MOST_DESCRIBED]:
        value, there = each["value"], each["cross_fitted"] or each["in_sample"]
        if isinstance(value, float) and float(f"{value:.4g}") != value:
            value = f"about {value:.4g}" if abs(value) < 1000 else f"about {value:,.0f}"
        text = (
            f"the threshold with the {goal}{_within(each, ' in ')} is {value}. "
            f"{'Cross-fitted' if each['cross_fitted'] else 'In-sample'}, it flags "
            f"{percent(there['queue_rate'])} of rows and finds {percent(there['recall'])} of "
            f"'{ev.classes[1]}'."
        )
        yield Finding("result", topic, about(ev, each["model"], text))


def _within(row: dict[str, Any], before: str) -> str:
    names = [f"'{row[key]}'" for key in ("segment", "class") if row[key] is not None]
    return before + ", ".join(names) if names else ""


def _stability(ev: "Evaluation", table: pl.DataFrame, topic: str) -> Iterator[Finding]:
    indices = table.group_by(_PLACE, maintain_order=True).agg(
        pl.first("psi"), pl.sum("rows", "reference_rows"), bands=pl.len()
    )
    indices = indices.drop_nans("psi").sort("psi", descending=True, maintain_order=True)
    # The test needs the number of bands, and rows that are independent and count alike.
    testable = "band" in table and table["rows"].dtype.is_integer() and not ev.schema.clusters

    def is_large_and_clear(row: dict[str, Any]) -> bool:
        if not testable or row["psi"] < evidence.LARGE_PSI:
            return False
        # With no shift, PSI / (1/n + 1/m) is about chi-squared, like a test of homogeneity.
        statistic = row["psi"] / (1 / row["rows"] + 1 / row["reference_rows"])
        return bool(chdtrc(row["bands"] - 1, statistic) < evidence.WARNING_LEVEL / len(indices))

    for (model,), own in indices.group_by("model", maintain_order=True):
        rows = own.to_dicts()
        if shifted := list(filter(is_large_and_clear, rows)):
            cases = [f"PSI {format_number(row['psi'])}{_within(row, ' in ')}" for row in shifted]
            text = f"the scores have moved far from the reference's, with {worst_few(cases)}."
        else:
            text = f"the {'highest ' * (len(rows) > 1)}PSI against the reference is "
            text += f"{format_number(rows[0]['psi'])}{_within(rows[0], ', in ')}."
        yield Finding("warning" if shifted else "result", topic, about(ev, model, text))


def _backtest(ev: "Evaluation", table: pl.DataFrame, topic: str) -> Iterator[Finding]:
    tested = table.drop_nulls("grade").drop_nans("binomial_p").filter(pl.col("note").is_null())
    for (model,), own in tested.group_by("model", maintain_order=True):
        cases = [
            f"grade '{row['grade']}'{_within(row, ' of ')}, with {percent(row['default_rate'])} "
            f"against {percent(row['mean_probability'])}"
            for row in own.sort("binomial_p", maintain_order=True).to_dicts()
            if row["binomial_p"] < evidence.WARNING_LEVEL / len(tested)
            and logit(row["default_rate"])
            >= logit(row["mean_probability"]) + evidence.LOG_ODDS_SHIFT
        ]
        text = (
            f"there are more defaults than predicted in {worst_few(cases)}."
            if cases
            else f"of {plural(len(own), 'grade')} back-tested, none has an excess of defaults "
            "that is both clear and large."
        )
        yield Finding("warning" if cases else "result", topic, about(ev, model, text))
