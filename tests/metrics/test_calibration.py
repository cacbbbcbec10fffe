"""Every calibration metric against its definition, and in every form that a ranking takes."""

import pickle

import cloudpickle
import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from clfeval.core.scores import Scores
from clfeval.metrics.registry import METRICS
from clfeval.summaries.rank_block import Cells
from clfeval.summaries.ranking import MemoryBlocks, Ranking
from clfeval.summaries.sorted_rows import SortedRows

NAMES = [
    name
    for name, each in METRICS.items()
    if each.family == "Probability" and name not in ("brier", "log_loss")
]
WITH_INTERVALS = [name for name in NAMES if METRICS[name].interval != "none"]


def sample(rows, seed=0, digits=None):
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-1, 1.4, rows)
    chance = special.expit(1.5 * log_odds + 0.4)
    truth = rng.random(rows) < special.expit(log_odds)
    return truth, chance if digits is None else chance.round(digits), rng.uniform(0.2, 3, rows)


def sorted_rows(truth, chance, weight=None, squares=None, **more):
    chance = np.asarray(chance)
    scores = Scores(chance, chance.min(), chance.max())
    return SortedRows(scores, np.asarray(truth, bool), weight, squares, **more)


def measure(*args, **more):
    ranking = sorted_rows(*args, **more).ranking()
    return {name: METRICS[name](ranking) for name in NAMES}


def logistic_fit(features, truth, weight):
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-13)
    return fit.fit(features, truth, sample_weight=weight)


@pytest.mark.parametrize("digits", [None, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_values_match_their_definitions(digits, weighted):
    y, p, w = sample(2000, digits=digits)
    got = measure(y, p, w if weighted else None)
    w = w if weighted else np.ones(len(y))
    base = np.average(y, weights=w)
    best = IsotonicRegression().fit(p, y, sample_weight=w).predict(p)
    loss, least = (np.average((each - y) ** 2, weights=w) for each in (p, best))
    bins = np.linspace(0, 1, 11)[1:-1].searchsorted(p)
    gaps = np.abs(np.bincount(bins, w * (y - p)))
    z, inside = special.logit(p), (p > 0) & (p < 1)
    right = {
        "oe_ratio": w @ y / (w @ p),
        "brier_skill": 1 - loss / (base * (1 - base)),
        "brier_uncertainty": base * (1 - base),
        "brier_miscalibration": loss - least,
        "brier_discrimination": base * (1 - base) - least,
        "ece": gaps.sum() / w.sum(),
        "mce": (gaps / np.bincount(bins, w)).max(),
        "calibration_intercept": optimize.brentq(lambda a: w @ (y - special.expit(z + a)), -9, 9),
        "calibration_slope": logistic_fit(z[inside, None], y[inside], w[inside]).coef_[0, 0],
    }
    assert {name: got[name] for name in right} == pytest.approx(right, abs=1e-9)


def test_ici_matches_a_spline_fit_to_the_rows():
    from scipy.interpolate import CubicSpline

    y, p, _ = sample(5000)
    z = special.logit(p)
    balance = np.where(y, 1 / y.sum(), 1 / (~y).sum())
    knots = np.quantile(z, [0.05, 0.35, 0.65, 0.95], weights=balance, method="inverted_cdf")
    spline, within = CubicSpline(knots, np.eye(4), bc_type="natural"), z.clip(knots[0], knots[-1])
    basis = (spline(within) + spline(within, 1) * (z - within)[:, None])[:, 1:]
    curve = logistic_fit(basis, y, None).predict_proba(basis)[:, 1]
    assert measure(y, p)["ici"] == pytest.approx(np.abs(curve - p).mean(), rel=2e-3)


def test_tests_match_the_textbook():
    y, p, _ = sample(300, seed=3)
    got = measure(y, p)
    z = (y - p) @ (1 - 2 * p) / np.sqrt((1 - 2 * p) ** 2 @ (p * (1 - p)))
    observed, expected = (each[p.argsort()].reshape(10, 30).sum(axis=1) for each in (y, p))
    statistic = ((observed - expected) ** 2 / (expected * (1 - expected / 30))).sum()
    assert got["spiegelhalter_z"] == pytest.approx(z)
    assert got["spiegelhalter_p_value"] == pytest.approx(2 * stats.norm.sf(abs(z)))
    assert got["hosmer_lemeshow_p_value"] == pytest.approx(stats.chi2.sf(statistic, 10))


def test_design_effect_weakens_the_tests_and_widens_the_allowance():
    ranking = sorted_rows(*sample(300)[:2]).ranking()
    clustered = ranking.clustered(4.0)
    z, groups, ece = (METRICS[n] for n in ("spiegelhalter_z", "hosmer_lemeshow_p_value", "ece"))
    assert z(clustered) == pytest.approx(z(ranking) / 2)
    assert groups(clustered) > groups(ranking)
    assert ece.bias(clustered) == pytest.approx(2 * ece.bias(ranking))


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_scale_of_sampling_weights_changes_nothing(scale):
    y, p, w = sample(500)
    plain, scaled = (sorted_rows(y, p, each, each**2).ranking() for each in (w, w * scale))
    for each in map(METRICS.get, NAMES):
        assert each(scaled) == pytest.approx(each(plain), rel=1e-9), each
        if each.bias:
            assert each.bias(scaled) == pytest.approx(each.bias(plain), rel=1e-9), each


def test_counts_are_repeated_rows():
    y, p, w = sample(300)
    count = w.astype(int)
    repeated = measure(y.repeat(count), p.repeat(count))
    assert measure(y, p, count.astype(float)) == pytest.approx(repeated, rel=1e-9)


def per_row(rows, ranking, influence):
    """Each row's influence, by a function that has been to another process and back."""
    influence = pickle.loads(cloudpickle.dumps(influence))

    def spread(block):
        return rows.layout(block.offset.number).to_rows(*influence(block))

    found = np.empty(len(rows.order))
    found[rows.order] = np.concatenate(ranking.map(spread))
    return found


@pytest.mark.parametrize("name", WITH_INTERVALS)
def test_influence_is_the_derivative_by_a_rows_weight(name):
    y, p, w = sample(400, seed=1, digits=2)
    y[:4], p[:4] = [0, 1, 0, 1], [0, 0, 1, 1]
    group, each = np.arange(400) % 3 // 2, METRICS[name]
    rows = sorted_rows(y, p, w, group=group, groups=2)
    ranking = rows.ranking()
    got = per_row(rows, ranking, each.influence(ranking))
    nudge = 1e-4 * np.eye(400)[:60]
    change = (each(rows.reweighted(w + nudge)) - each(rows.reweighted(w - nudge))) / 2e-4
    assert got[:60] == pytest.approx(change.sum(axis=1), abs=2e-3 * np.abs(change).max())


def test_segments_are_measured_as_if_alone():
    y, p, w = sample(600, digits=2)
    group = np.random.default_rng(0).geometric(0.2, 600).clip(max=30)
    w[::7] = 0
    together = measure(y, p, w, w**2, group=group, groups=32)
    for number in range(32):
        at = (group == number) & (w > 0)
        alone = (
            measure(y[at], p[at], w[at], w[at] ** 2) if at.any() else dict.fromkeys(NAMES, np.nan)
        )
        own = {name: values[number] for name, values in together.items()}
        assert own == pytest.approx(alone, abs=1e-7, nan_ok=True), number


def test_where_the_stretches_are_cut_changes_nothing():
    y, p, w = sample(3000, digits=3)
    whole = sorted_rows(y, p, w, w**2).ranking()
    columns = (np.split(each, [1, 200, 203, 700]) for each in whole.whole().cells.columns())
    cut = Ranking(MemoryBlocks([Cells(*each) for each in zip(*columns, strict=True)]))
    for each in map(METRICS.get, NAMES):
        assert each(cut) == pytest.approx(each(whole), abs=1e-12), each


def test_a_long_ranking_is_exact():
    y, p, _ = sample(300_000)
    got, z = measure(y, p.astype(np.float32)), special.logit(p.astype(np.float32).astype(float))
    slope = logistic_fit(z[:, None], y, None).coef_[0, 0]
    assert got["calibration_slope"] == pytest.approx(slope, abs=1e-9)
    assert special.expit(z + got["calibration_intercept"]).sum() == pytest.approx(y.sum(), rel=1e-9)


@pytest.mark.parametrize(
    ("truth", "chance", "undefined"),
    [
        ([0, 0, 1, 1], [0.1, 0.2, 0.7, 0.9], {"calibration_slope"}),
        ([1, 1, 0, 0], [0.1, 0.2, 0.7, 0.9], {"calibration_slope"}),
        ([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.9], {"calibration_slope"}),
        ([0, 1, 0, 1], [0.3, 0.3, 0.3, 0.3], {"calibration_slope"}),
        ([0, 1, 0, 1], [0.3, 0.30001, 0.30002, 0.30003], set()),
        ([0, 1, 0, 1], [1e-300, 1e-200, 1e-100, 1e-50], set()),
        ([0, 0, 0], [0.1, 0.2, 0.3], {"calibration_slope", "calibration_intercept", "brier_skill"}),
        ([1, 1, 0], [0.0, 0.3, 0.6], {"calibration_slope", "calibration_intercept"}),
        (
            [0, 1, 1],
            [0, 0, 1],
            {
                "calibration_slope",
                "calibration_intercept",
                "spiegelhalter_z",
                "spiegelhalter_p_value",
            },
        ),
    ],
)
def test_awkward_input_is_undefined_or_in_range(truth, chance, undefined):
    ranking = sorted_rows(truth, chance).ranking()
    for each in map(METRICS.get, NAMES):
        value = each(ranking)
        assert np.isnan(value) == (each.name in undefined), each
        assert np.isnan(value) or each.bounds[0] <= value <= each.bounds[1], each
        influence = np.concatenate(ranking.map(each.influence(ranking))[0], axis=None)
        assert np.isnan(value) or np.isfinite(influence).all(), each
        assert each.bias is None or each.bias(ranking) >= 0, each


def test_a_certain_and_wrong_row_counts_everywhere_but_in_the_slope():
    y, p, _ = sample(500)
    before, after = measure(y, p), measure(np.append(y, True), np.append(p, 0))
    assert after["calibration_slope"] == pytest.approx(before["calibration_slope"])
    shifted = special.expit(special.logit(p) + after["calibration_intercept"])
    assert shifted.sum() == pytest.approx(y.sum() + 1)
    assert 501 * after["ici"] == pytest.approx(500 * before["ici"] + 1)
