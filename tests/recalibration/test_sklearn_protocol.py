"""Calibrators inside scikit-learn's own tools."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.exceptions import NotFittedError, UnsetMetadataPassedError
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks, estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from clfeval import InputError, PlattCalibrator, PriorShiftCalibrator
from clfeval.recalibration.methods import METHODS
from tests.samples import binary, multiclass

each_method = pytest.mark.parametrize("method", METHODS.values())

# The others fit features that are no scores of the classes, or look for scikit-learn's wording.
CHECKS = [
    "check_estimator_cloneable",
    "check_estimator_repr",
    "check_valid_tag_types",
    "check_no_attributes_set_in_init",
    "check_estimators_unfitted",
    "check_do_not_raise_errors_in_init_or_set_params",
    "check_parameters_default_constructible",
    "check_get_params_invariance",
    "check_set_params",
]
# These fit scores outside 0 to 1.
CHECKS_THAT_FIT = [
    "check_estimators_pickle",
    "check_fit_check_is_fitted",
    "check_fit_idempotent",
    "check_pipeline_consistency",
    "check_sample_weights_not_overwritten",
    "check_sample_weights_shape",
]


@each_method
def test_the_estimator_checks(method):
    for check in CHECKS:
        getattr(estimator_checks, check)(method.__name__, method())
    rates = (0.5, 0.2) if method is PriorShiftCalibrator else ()
    for check in CHECKS_THAT_FIT:
        getattr(estimator_checks, check)(method.__name__, method(*rates, score_kind="logit"))


@each_method
@pytest.mark.parametrize("make", [binary, multiclass])
def test_cross_val_predict_gives_each_fold_its_own_fit(method, make):
    data = make()
    p, y = data["a"], data["y"]
    right = [method().fit(p[train], y[train]).predict(p[held]) for train, held in KFold(2).split(p)]
    assert cross_val_predict(method(), p, y, cv=2) == pytest.approx(np.concatenate(right))


@pytest.mark.parametrize("make", [binary, multiclass])
def test_score_is_the_negative_brier_score(make):
    data = make()
    p, y, weight = data["a"], data["y"], data["w"]
    fitted = PlattCalibrator().fit(p, y)
    right = -brier_score_loss(y, fitted.predict(p), sample_weight=weight)
    assert fitted.score(p, y, weight) == pytest.approx(right)


def test_two_columns_score_as_one():
    data = binary()
    p, y = np.column_stack([1 - data["a"], data["a"]]), data["y"]
    one = PlattCalibrator().fit(p[:, 1], y).score(p[:, 1], y)
    assert PlattCalibrator().fit(p, y).score(p, y) == pytest.approx(one)


def test_a_search_over_a_pipeline_whose_positive_sorts_first():
    rng = np.random.default_rng(0)
    p = rng.random(2000)
    y, frame = np.where(rng.random(2000) < p, "bad", "good"), pd.DataFrame({"percent": 100 * p})
    calibrator = PriorShiftCalibrator(0.5, positive="bad")
    pipeline = make_pipeline(FunctionTransformer(lambda percent: percent / 100), calibrator)
    grid = {"priorshiftcalibrator__true_rate": [0.1, 0.5, 0.9]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(frame, y)
    assert search.predict(frame) == pytest.approx(p)
    assert search.n_features_in_ == 1
    assert "PriorShiftCalibrator" in estimator_html_repr(search)


def test_a_failed_fit_leaves_it_unfitted():
    calibrator = PriorShiftCalibrator(true_rate=2)
    with pytest.raises(InputError, match="true_rate"):
        calibrator.fit([0.2, 0.8], [0, 1])
    with pytest.raises(NotFittedError):
        check_is_fitted(calibrator)
    with pytest.raises(InputError, match="Call fit first"):
        calibrator.predict([0.5])


def test_weights_are_routed_only_on_request():
    data = binary()
    p, y, weight = data["a"], data["y"], 1 + 9.0 * data["y"]
    with pytest.raises(InputError, match="enable_metadata_routing"):
        PlattCalibrator().set_fit_request(sample_weight=True)
    with sklearn.config_context(enable_metadata_routing=True):
        with pytest.raises(UnsetMetadataPassedError):
            cross_validate(PlattCalibrator(), p, y, params={"sample_weight": weight})
        asking = PlattCalibrator().set_fit_request(sample_weight="exposure")
        asking = pickle.loads(pickle.dumps(clone(asking.set_score_request(sample_weight=False))))
        result = cross_validate(asking, p, y, cv=2, params={"exposure": weight})
    right = [
        PlattCalibrator().fit(p[train], y[train], weight[train]).score(p[held], y[held])
        for train, held in KFold(2).split(p)
    ]
    assert result["test_score"] == pytest.approx(right)


def test_a_calibrator_alone_does_not_import_scikit_learn():
    code = """
import sys, clfeval
calibrator = clfeval.IsotonicCalibrator()
try:
    calibrator.predict([0.5])
except clfeval.InputError:
    calibrator.fit([0.2, 0.8], [0, 1]).score([0.2, 0.8], [0, 1])
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("labels", [["No", "Unsure", "Yes", "absent"], ["1", "10", "11", "2"]])
@pytest.mark.parametrize("categorical", [False, True])
def test_unnamed_columns_are_in_the_order_of_predict_proba(labels, categorical):
    data = multiclass()
    y = np.array(labels)[data["y"]]
    y = pd.Series(pd.Categorical(y, labels[::-1], ordered=True)) if categorical else y
    right = PlattCalibrator().fit(data["a"], data["y"]).predict(data["a"])
    assert PlattCalibrator().fit(data["a"], y).predict(data["a"]) == pytest.approx(right)
