"""Seeded data and brute-force oracles that several test modules share."""

import numpy as np
import polars as pl
from scipy.special import expit, softmax


def binary(rows=300, seed=0, decimals=None):
    """Two models' probabilities, with weights, counts, segments and clusters."""
    rng = np.random.default_rng(seed)
    risk = rng.normal(-0.8, 1.4, rows)
    scores = {"a": expit(risk), "b": expit(0.8 * risk + rng.normal(0.2, 0.7, rows))}
    if decimals is not None:
        scores = {name: each.round(decimals).clip(0.01, 0.99) for name, each in scores.items()}
    return {"y": (rng.random(rows) < expit(risk)).astype(int), **scores, **_design(rows, rng)}


def multiclass(rows=300, classes=4, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.choice(classes, rows, p=softmax(np.linspace(0, 1, classes)))
    a, b = (
        softmax(rng.normal(size=(rows, classes)) + skill * np.eye(classes)[truth], axis=1)
        for skill in (1.5, 1.0)
    )
    return {"y": truth, "a": a, "b": b, **_design(rows, rng)}


def multilabel(rows=300, labels=3, seed=0):
    rng = np.random.default_rng(seed)
    risk = rng.normal(-0.3, 1.4, (rows, labels)) + rng.normal(size=(rows, 1))
    truth = (rng.random(risk.shape) < expit(risk)).astype(int)
    b = expit(risk + rng.normal(size=risk.shape))
    return {"y": truth, "a": expit(risk), "b": b, **_design(rows, rng)}


TASKS = {"binary": binary, "multiclass": multiclass, "multilabel": multilabel}


def _design(rows, rng):
    return {
        "w": rng.lognormal(0, 0.6, rows),
        "n": rng.integers(1, 4, rows),
        "region": rng.choice(["east", "north", "west"], rows),
        "site": rng.integers(0, 40, rows),
    }


def take(data, rows):
    return {name: values[rows] for name, values in data.items()}


def assert_same(left, right, tolerance=1e-9):
    """Two tidy tables agree in every figure."""
    keys = [name for name in ("model", "segment", "class", "metric") if name in left.columns]
    left, right = (each.sort(keys) for each in (left, right))
    assert left.select(keys).equals(right.select(keys))
    for name in left.select(pl.selectors.float()).columns:
        close = np.isclose(left[name], right[name], tolerance, tolerance, equal_nan=True)
        assert close.all(), (name, left.filter(~close).rows()[:3], right.filter(~close).rows()[:3])


def pair_credit(truth, score):
    """1, 1/2 or 0 for each pair of a positive (rows) and a negative (columns)."""
    positives, negatives = score[truth == 1][:, None], score[truth == 0]
    return (positives > negatives) + 0.5 * (positives == negatives)
