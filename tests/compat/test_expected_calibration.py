import numpy as np
import pytest

from clfeval import InputError, evaluate, expected_calibration_error
from tests.samples import binary, multiclass


def test_a_worked_example():
    y, p = [0, 1, 1, 0, 1, 1], [0.0, 0.25, 0.5, 0.6, 0.8, 1.0]
    assert expected_calibration_error(y, p, n_bins=2) == pytest.approx((1.25 + 0.4) / 6)
    got = expected_calibration_error(y, p, n_bins=3, strategy="quantile")
    assert got == pytest.approx((0.75 + 0.1 + 0.2) / 6)


@pytest.mark.parametrize("make", [binary, multiclass])
def test_it_is_the_ece_of_evaluate(make):
    data = make()
    right = evaluate(data, truth="y", score="b", weight="w", calibration_bins=15, metrics="ece")
    got = expected_calibration_error(data["y"], data["b"], n_bins=15, sample_weight=data["w"])
    assert got == pytest.approx(right["ece"].value)


def test_two_columns_are_the_positive_one():
    data = binary()
    names, table = np.array(["bad", "ok"])[data["y"]], np.column_stack([1 - data["b"], data["b"]])
    for label, column in (("bad", 0), ("ok", 1)):
        right = expected_calibration_error(names, table[:, column], pos_label=label)
        assert expected_calibration_error(names, table, pos_label=label) == right


@pytest.mark.parametrize(
    ("y", "p", "keywords", "message"),
    [
        ([0, 1], [0.1, 1.2], {}, "outside 0 to 1"),
        ([0, 1], [0.1, np.nan], {}, "no value"),
        (["a", "b"], [0.1, 0.2], {}, "Say which is positive"),
        ([0, 1], [0.1, 0.2], {"n_bins": 0}, "n_bins=0"),
        ([0, 1], [[0.1, 0.9], [0.2, 0.8]], {"pos_label": 2}, "pos_label"),
    ],
)
def test_bad_input_is_explained(y, p, keywords, message):
    with pytest.raises(InputError, match=message):
        expected_calibration_error(y, p, **keywords)
