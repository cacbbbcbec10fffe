import numpy as np
import pytest

from clfeval.analyses.ranking.points import CURVES, block_points, curve, join, opening_point, trace
from clfeval.io.numbers import read_scores
from clfeval.io.origin import Origin
from clfeval.summaries.sorted_rows import rank


def ranked(rows, digits, lower=False):
    rng = np.random.default_rng(rows)
    truth, score = rng.random(rows) < 0.4, rng.random(rows).round(digits)
    weight = rng.integers(0, 3, rows).astype(float)
    return truth, score, weight, rank(read_scores(score, Origin("score")), truth, weight, lower)


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("kind", CURVES)
def test_each_point_is_what_its_threshold_gives(kind, lower):
    truth, score, weight, ranking = ranked(60, 2, lower)
    points = curve(ranking, kind)
    cuts = np.unique(score[weight > 0])[:: 1 if lower else -1]
    cuts = cuts if kind == "lift" else np.r_[-np.inf if lower else np.inf, cuts]
    flagged = score <= cuts[:, None] if lower else score >= cuts[:, None]
    tpr, fpr = (flagged @ (weight * each) / (weight @ each) for each in (truth, ~truth))
    rows = flagged @ weight
    precision = np.where(rows > 0, flagged @ (weight * truth) / np.maximum(rows, 1), 1)
    expected = {
        "threshold": cuts,
        "fpr": fpr,
        "fnr": 1 - tpr,
        "gap": abs(tpr - fpr),
        "precision": precision,
        "share_of_rows": rows / weight.sum(),
        "lift": precision / np.average(truth, weights=weight),
        **dict.fromkeys(["tpr", "recall", "share_of_positives"], tpr),
    }
    assert len(points) >= 3
    for name, column in points.items():
        assert column == pytest.approx(expected[name])


@pytest.mark.parametrize("kind", CURVES)
def test_stretches_join_into_the_whole_curve(kind):
    ranking = ranked(150_000, 6)[-1]
    parts = trace(ranking, lambda block: block_points(block, kind))
    assert len(parts) > 1
    opening = opening_point(ranking, kind)
    joined = join(parts if opening is None else [opening, *parts])
    for name, column in curve(ranking, kind).items():
        np.testing.assert_allclose(joined[name], column, atol=1e-12)
