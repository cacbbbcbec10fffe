"""Whether rating grades saw more defaults than their probabilities allow."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from clfeval.analyses import evidence
from clfeval.analyses.bins import Bands, cut_into_bands, distinct_scores, thresholds_missed
from clfeval.analyses.cuts import Cuts, read_edges, score_range
from clfeval.analyses.selection import Selection
from clfeval.analyses.tables import Record, TableResult, labelled, row_counts, stacked, within
from clfeval.core.arrays import Array, ratio
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, option, plural
from clfeval.core.formatting import format_amount, format_p_value, format_percent, format_rate
from clfeval.core.schema import ALL_ROWS, Grouping
from clfeval.inference.design import SamplingDesign
from clfeval.inference.intervals import FEW_CLUSTERS, critical_value
from clfeval.inference.views import View, two_class_problem
from clfeval.report.blocks import Finding
from clfeval.summaries.fits.logistic import logit

# Up to this many distinct probabilities are taken to be a rating scale.
MOST_GRADES = 50


def mean_probability(grades: Bands) -> Array:
    # Rounding in the sum must not move the mean off a grade's one probability.
    return np.asarray(np.clip(grades.expected / grades.weight, grades.worst, grades.best))


def effective_rows(grades: Bands) -> Array:
    """How many unweighted rows would give the default rate the same variance under the null.

    Defaults and others are kept apart, since samples often keep every default and few others.
    """

    def row_weight(squares: Array, weight: Array) -> Array:
        overall = ratio(squares.sum(), weight.sum())
        return np.asarray(np.where(weight > 0, ratio(squares, weight), overall))

    of_pos = row_weight(grades.pos_squares, grades.pos)
    of_neg = row_weight(grades.neg_squares, grades.neg)
    mixed = of_pos + mean_probability(grades) * (of_neg - of_pos)
    return np.asarray(grades.weight / np.where(np.isnan(mixed), np.fmax(of_pos, of_neg), mixed))


def cluster_effects(
    rows: Dataset, positive: Array, grade: Array, grades: Bands
) -> tuple[Array, Array]:
    """For each grade, how much clustering shrinks its effective rows, and its clusters.

    `grade` is each row's entry in `grades`.
    """
    design = SamplingDesign(*rows.regrouped(grade, len(grades.band)))
    assert design.degrees_of_freedom is not None
    # Where all outcomes agree, nothing shows a cluster's rows to be independent.
    varies = (grades.pos > 0) & (grades.neg > 0)
    residual = positive - np.where(varies, grades.pos / grades.weight, 0.5)[grade]
    inflation = ratio(design.variance(residual), design.add_up(design.squared(residual)))
    # Korn and Graubard's allowance for a variance that rests on few clusters.
    few = (critical_value(0.95, design.degrees_of_freedom) / critical_value(0.95)) ** 2
    return np.maximum(inflation, 1) * few, design.degrees_of_freedom + 1


def p_values(grades: Bands, size: Array) -> tuple[Array, Array]:
    """Jeffreys' and the binomial one-sided p-value, for grades of `size` effective rows.

    With D defaults in N rows, these are the distribution functions of Beta(D + 1/2, N - D + 1/2)
    and of Beta(D, N - D + 1) at the mean probability. The latter is P(X >= D).
    """
    from scipy.special import betainc

    chance, scale = mean_probability(grades), size / grades.weight
    defaults, others = grades.pos * scale, grades.neg * scale
    tail = betainc(np.where(defaults == 0, 1, defaults), others + 1, chance)
    return betainc(defaults + 0.5, others + 0.5, chance), np.where(defaults == 0, 1.0, tail)


def backtest_table(
    selections: Sequence[Selection], bands: int | None = None, edges: Cuts | None = None
) -> pl.DataFrame:
    tables, groupings = [], selections[0].backend.schema.groupings
    crossed = groupings[0] if groupings and not groupings[0].side_by_side else ALL_ROWS
    for chosen in selections:
        cuts = read_edges(10 if bands is None else bands, edges, chosen)
        if cuts is not None and (cuts[0] < 0 or cuts[-1] > 1):
            raise InputError(f"A back-test's {option('edges')} are probabilities. Write 5% as 0.05")
        grouping = crossed if bands is None and cuts is None else ALL_ROWS
        view = chosen.view("a back-test", probabilities=True)
        ranking = chosen.backend.ranking(view, grouping)
        if grouping.splits:
            grades = cut_into_bands(ranking, 1, expected=True)
            names = pl.Series(grouping.segments).gather(grades.segment)
        else:
            usual = MOST_GRADES if distinct_scores(ranking) <= MOST_GRADES else 10
            grades = cut_into_bands(ranking, bands or usual, cuts, expected=True)
            names = pl.Series(grades.band + 1).cast(pl.String)
        zero = np.zeros(1, np.intp)
        ends = grades.best.max(keepdims=True), grades.worst.min(keepdims=True)
        whole = Bands(zero, zero, *ends, *(column.sum(keepdims=True) for column in grades[4:]))
        tables.append(_tested(chosen, view, grades, names, grouping))
        tables.append(_tested(chosen, view, whole, pl.Series([None], dtype=pl.String), ALL_ROWS))
    return stacked(tables)


def _tested(
    chosen: Selection, view: View, grades: Bands, names: pl.Series, grouping: Grouping
) -> pl.DataFrame:
    schema, size = chosen.backend.schema, effective_rows(grades)
    note = np.full(len(size), None)
    if schema.clusters is not None:
        rows = chosen.rows("a back-test of clustered rows")
        scores, positive, *_ = two_class_problem(rows, view)
        if (segment := rows.codes(grouping)) is None:
            grade = thresholds_missed(scores.values, grades.worst[::-1], lower=False)
        else:
            grade = grades.segment.searchsorted(segment)
        effect, clusters = cluster_effects(rows, positive, grade, grades)
        size = np.where(clusters < 3, np.nan, size / effect)
        note[clusters < FEW_CLUSTERS] = f"Rough test: fewer than {FEW_CLUSTERS} clusters"
        note[clusters < 3] = "No test: fewer than 3 clusters"
    jeffreys, binomial = p_values(grades, size)
    columns: dict[str, Array | pl.Series] = {
        "grade": names,
        **score_range(grades, chosen.model),
        "rows": row_counts(grades.weight, schema),
        "defaults": row_counts(grades.pos, schema),
        "default_rate": grades.pos / grades.weight,
        "mean_probability": mean_probability(grades),
        "effective_rows": size,
        "jeffreys_p": jeffreys,
        "binomial_p": np.where(np.isnan(size), np.nan, binomial),
        "note": pl.Series(note.tolist(), dtype=pl.String),
    }
    return labelled(chosen, columns)


class Backtest(TableResult):
    key = "backtest"
    title = heading = "Back-test"
    columns = (
        "grade",
        "rows",
        "defaults",
        "default_rate",
        "mean_probability",
        "jeffreys_p",
        "binomial_p",
        "note",
    )
    explanation = "A small p-value says that a grade has more defaults than its probability allows."

    def cells(self, row: Record) -> dict[str, str]:
        return {
            "": row["grade"] or "All",
            "Rows": format_amount(row["rows"]),
            "Defaults": format_amount(row["defaults"]),
            "Rate": format_rate(row["default_rate"]),
            "Predicted": format_rate(row["mean_probability"]),
            "Jeffreys p": format_p_value(row["jeffreys_p"]),
            "Binomial p": format_p_value(row["binomial_p"]),
        }

    def findings(self) -> Iterator[Finding]:
        tested = (
            self.table.drop_nulls("grade").drop_nans("binomial_p").filter(pl.col("note").is_null())
        )
        for (model,), grades in tested.group_by("model", maintain_order=True):
            cases = [
                f"grade '{row['grade']}'{within(row, ' of ')}, with "
                f"{format_percent(row['default_rate'])} "
                f"against {format_percent(row['mean_probability'])}"
                for row in grades.sort("binomial_p", maintain_order=True).to_dicts()
                if row["binomial_p"] < evidence.WARNING_LEVEL / len(tested)
                and logit(row["default_rate"]) - logit(row["mean_probability"])
                >= evidence.LOG_ODDS_SHIFT
            ]
            if cases:
                text = f"there are more defaults than predicted in {evidence.first_few(cases)}."
            else:
                text = (
                    f"of {plural(len(grades), 'grade')} back-tested, none has an excess of "
                    "defaults that is both clear and large."
                )
            yield Finding(
                "warning" if cases else "result", evidence.about(self.context, model, text)
            )
