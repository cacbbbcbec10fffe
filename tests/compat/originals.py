"""Seeded inputs, and the comparison of a function with the one that it stands in for."""

import warnings

import imblearn.metrics
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
import sklearn.calibration
import sklearn.metrics

import clfeval

HOMES = (sklearn.metrics, sklearn.calibration, imblearn.metrics)
CODINGS = [
    np.arange(6),
    np.arange(6, dtype=np.uint8),
    np.arange(6, dtype=np.float32),
    np.array([-7, 3, 4, 90, 10**6, 10**12]),
    np.array(["ant", "bee", "cat", "dog", "eel", "été"]),
]
BINARY_CODINGS = [
    np.array([0, 1]),
    np.array([0, 1], np.int8),
    np.array([0.0, 1.0]),
    np.array([-1, 1]),
    np.array([False, True]),
]


def original(name):
    return next(getattr(home, name) for home in HOMES if hasattr(home, name))


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def boxed(rng, values):
    """The same values in some container."""
    if not isinstance(values, np.ndarray):
        return values
    if values.ndim == 2:
        boxes = [np.asarray, np.asfortranarray, np.ndarray.tolist, pd.DataFrame, pl.from_numpy]
        return pick(rng, boxes)(values) if len(values) != values.shape[1] else values
    boxes = [np.asarray, np.ndarray.tolist, pd.Series, pl.Series, pa.array]
    return pick(rng, [*boxes, lambda own: own.repeat(2)[::2]])(values)


def weights(rng, rows):
    """None, fractions, or whole numbers with zeros among them."""
    whole = np.r_[1, rng.integers(0, 4, rows - 1)]
    return pick(rng, [None, None, rng.integers(1, 64, rows) / 16, whole])


def label_pair(rng, classes, coding=None):
    """Labels and predictions, either of which may lack some classes, and the classes."""
    coding = pick(rng, CODINGS)[:classes] if coding is None else coding
    rows = pick(rng, [3, 8, 60])
    truth = rng.integers(classes, size=rows)
    predicted = np.where(rng.random(rows) < 0.5, truth, rng.integers(classes, size=rows))
    return coding[truth], coding[predicted], coding


def indicators(rng, rows, labels):
    marks = rng.random((rows, labels)) < pick(rng, [0.15, 0.5, 0.8])
    return marks.astype(pick(rng, [bool, np.int8, int, float]))


def maybe_sparse(rng, table):
    kinds = [scipy.sparse.csr_array, scipy.sparse.csc_matrix, scipy.sparse.coo_array]
    return pick(rng, [np.asarray, np.asarray, *kinds])(table)


def scores(rng, shape):
    """Distinct or tied, signed or not, of any type."""
    normal = rng.normal(size=shape)
    kinds = [normal, normal.round(), normal.astype(np.float32), (normal * 3).astype(int)]
    return pick(rng, [*kinds, rng.random(shape), rng.random(shape).round(1)])


def softmax(rng, rows, classes):
    odds = pick(rng, [rng.random((rows, classes)), rng.integers(1, 4, (rows, classes))])
    return odds / odds.sum(axis=1, keepdims=True)


def every_class(rng, coding, rows):
    return rng.permutation(np.r_[coding, rng.choice(coding, rows - len(coding))])


def assert_same(got, expected, rtol=1e-9):
    if isinstance(expected, dict):
        assert list(got) == list(expected)
        got, expected = tuple(got.values()), tuple(expected.values())
    if isinstance(expected, tuple):
        assert isinstance(got, tuple)
        for mine, theirs in zip(got, expected, strict=True):
            assert_same(mine, theirs, rtol)
    elif expected is None or isinstance(expected, str):
        assert got == expected
    else:
        assert isinstance(got, np.ndarray) == isinstance(expected, np.ndarray)
        assert np.shape(got) == np.shape(expected)
        np.testing.assert_allclose(got, np.asarray(expected, float), rtol=rtol, atol=rtol / 100)


def outcome(function, *args, **options):
    """The result, and whether an undefined metric was warned of."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = function(*args, **options)
    return result, {each.category.__name__ for each in caught}


def compare(rng, name, *args, rtol=1e-9, **options):
    """Ours, on inputs in any container, gives the original's result or refuses as it does."""
    ours = getattr(clfeval, name)
    own_args = [boxed(rng, each) for each in args]
    own_options = {key: boxed(rng, value) for key, value in options.items()}
    try:
        expected, warned = outcome(original(name), *args, **options)
    except ValueError:
        with pytest.raises(clfeval.InputError):
            outcome(ours, *own_args, **own_options)
        return None
    got, own_warnings = outcome(ours, *own_args, **own_options)
    assert_same(got, expected, rtol)
    assert "RuntimeWarning" not in own_warnings
    assert warned or not own_warnings
    if "UndefinedMetricWarning" in warned:
        assert "UndefinedMetricWarning" in own_warnings
    return got
