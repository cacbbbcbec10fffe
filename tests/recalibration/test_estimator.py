import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn import calibration
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, LeaveOneOut
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import clfeval
from clfeval import CalibratedClassifierCV, InputError


def problem(classes=2, rows=600):
    X, y = make_classification(
        rows, 8, n_informative=4, n_classes=classes, flip_y=0.1, random_state=0
    )
    return X, np.array(list("abc"))[y]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("ensemble", [True, False])
@pytest.mark.parametrize("method", ["sigmoid", "isotonic", "temperature"])
def test_it_agrees_with_scikit_learn_on_a_decision_function(classes, ensemble, method):
    X, y = problem(classes)
    weight = np.random.default_rng(0).integers(1, 4, len(y)).astype(float)
    ours, theirs = (
        each(RidgeClassifier(), method=method, cv=3, ensemble=ensemble).fit(X, y, weight)
        for each in (CalibratedClassifierCV, calibration.CalibratedClassifierCV)
    )
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=2e-5)
    assert (ours.predict(X) == theirs.predict(X)).all()


def test_platt_takes_the_logits_of_probabilities():
    X, y = problem()
    model = GaussianNB().fit(X[:300], y[:300])
    frozen = CalibratedClassifierCV(FrozenEstimator(model)).fit(X[300:], y[300:])
    logits = np.diff(model.predict_log_proba(X))
    right = clfeval.PlattCalibrator(positive="b").fit(logits[300:], y[300:]).predict(logits)
    assert frozen.predict_proba(X)[:, 1] == pytest.approx(right, abs=1e-6)


def test_it_works_in_a_search_over_a_frame():
    X, y = problem()
    frame = pd.DataFrame(X, columns=list("stuvwxyz"))
    wrapper = CalibratedClassifierCV(LogisticRegression(), method="beta", cv=2)
    search = GridSearchCV(wrapper, {"estimator__C": [1e-3, 1]}, cv=2, scoring="neg_log_loss")
    best = search.fit(frame, y).best_estimator_
    assert list(best.feature_names_in_) == list(frame)
    assert search.best_params_["estimator__C"] == best.calibrated_classifiers_[0].estimator.C


def test_groups_reach_the_splitter_in_any_number_of_jobs():
    (X, y), groups = problem(), np.arange(600) % 7
    listed = CalibratedClassifierCV(GaussianNB(), cv=list(GroupKFold(3).split(X, y, groups)))
    with parallel_config(backend="threading"):
        split = CalibratedClassifierCV(GaussianNB(), cv=GroupKFold(3), n_jobs=2)
        split.fit(X, y, groups=groups)
    assert split.predict_proba(X) == pytest.approx(listed.fit(X, y).predict_proba(X))


def test_unusable_folds_and_options_are_explained():
    X, y = problem(rows=40)
    order = y.argsort()
    with pytest.raises(InputError, match="ensemble=False"):
        CalibratedClassifierCV(GaussianNB(), cv=LeaveOneOut()).fit(X, y)
    with pytest.raises(InputError, match="training fold has no row of the class"):
        CalibratedClassifierCV(GaussianNB(), cv=KFold(2), ensemble=False).fit(X[order], y[order])
    with pytest.raises(InputError, match="method='spline' is not known"):
        CalibratedClassifierCV(method="spline").fit(X, y)
    with pytest.warns(UserWarning, match="only its calibration is weighted"):
        CalibratedClassifierCV(KNeighborsClassifier(), cv=2).fit(X, y, np.ones(40))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("estimator", [GaussianNB(), RidgeClassifier()])
def test_compare_calibration(classes, estimator):
    X, y = problem(classes)
    ev = clfeval.compare_calibration(estimator, X[:400], y[:400], X[400:], y[400:], cv=3)
    assert ev.models == ["uncalibrated", "isotonic", "platt"]
    assert not hasattr(estimator, "classes_")
    for method in ev.models[1:]:
        alone = CalibratedClassifierCV(estimator, method=method, cv=3, ensemble=False)
        chances = alone.fit(X[:400], y[:400]).predict_proba(X[400:])
        right = clfeval.brier_score_loss(y[400:], chances)
        assert ev.get("brier", model=method).value == pytest.approx(right)
