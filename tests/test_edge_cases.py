"""Edges of `evaluate()` that can be worked out by hand.

Those of the functions are in functions/test_known_answers.py and functions/test_contract.py, and
those of the calibrators in recalibration/test_methods.py.
"""

from fractions import Fraction
from math import isnan
from statistics import variance

import numpy as np
import pytest

import clfeval


def test_average_precision_without_positives_is_undefined():
    found = clfeval.evaluate(truth=[0] * 4, score=[0.8, 0.1, 0.3, 0.6])["average_precision"]
    assert isnan(found.value)
    assert found.note


def test_delongs_variance_gives_a_tie_half_credit():
    positives, negatives = [8, 5, 5, 2], [5, 3, 2, 2, 1]
    wins = [[Fraction(1 + (p > n) - (p < n), 2) for n in negatives] for p in positives]
    placements = [[sum(row) / len(row) for row in side] for side in (wins, zip(*wins, strict=True))]
    ev = clfeval.evaluate(truth=[1] * 4 + [0] * 5, score=positives + negatives)
    right = sum(variance(side) / len(side) for side in placements)
    assert ev["roc_auc"].std_error ** 2 == pytest.approx(float(right), rel=1e-12)


def test_the_positive_of_two_words_is_never_guessed():
    rows = {"truth": ["ill", "well", "well", "ill"], "score": [0.7, 0.2, 0.4, 0.6]}
    with pytest.raises(clfeval.InputError, match=r"'ill' and 'well'\. Say which is positive"):
        clfeval.evaluate(**rows)
    assert clfeval.evaluate(**rows, positive="ill")["roc_auc"].value == 1


@pytest.mark.parametrize(
    ("score", "threshold"),
    [
        ([0.25, 0.125], 0.25),
        (np.array([0.9, 0.2], np.float32), 0.9),  # Its float32 lies just below the float64.
        ([721, 720], 720.25),
    ],
)
def test_just_the_first_score_passes(score, threshold):
    ev = clfeval.evaluate(truth=[1, 1], score=score, threshold=threshold)
    assert (ev["tp"].value, ev["fn"].value) == (1, 1)
