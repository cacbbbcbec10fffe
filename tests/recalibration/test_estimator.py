import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn import calibration, config_context
from sklearn.datasets import make_classification
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, LeaveOneOut
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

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
        kind(RidgeClassifier(), method=method, cv=3, ensemble=ensemble).fit(X, y, weight)
        for kind in (CalibratedClassifierCV, calibration.CalibratedClassifierCV)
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


@pytest.mark.parametrize("positive", ["a", "b"])
def test_compare_calibration_turns_a_decision_function_to_the_positive(positive):
    X, y = problem()
    ev = clfeval.compare_calibration(RidgeClassifier(), X, y, X, y, cv=2, positive=positive)
    right = roc_auc_score(y, RidgeClassifier().fit(X, y).decision_function(X))
    for model in ("uncalibrated", "platt"):
        assert ev.get("roc_auc", model=model).value == pytest.approx(right)


@pytest.mark.filterwarnings("ignore")
def test_the_estimator_checks():
    check_estimator(CalibratedClassifierCV(RidgeClassifier(), cv=2))


@pytest.fixture
def routing():
    with config_context(enable_metadata_routing=True):
        yield


def ridge(request):
    return RidgeClassifier().set_fit_request(sample_weight=request)


ROUTED = {
    "asked": lambda: ridge(True),
    "declined": lambda: ridge(False),
    "renamed": lambda: ridge("exposure"),
    "pipeline": lambda: make_pipeline(
        StandardScaler().set_fit_request(sample_weight=False), ridge(True)
    ),
    "default": lambda: None,
}


@pytest.mark.parametrize("case", ROUTED)
def test_metadata_is_routed_as_scikit_learn_routes_it(routing, case):
    X, y = problem()
    metadata = {"sample_weight": 1 + 4.0 * (y == "b"), "groups": np.arange(600) % 7}
    if case == "renamed":
        metadata["exposure"] = 1 + 4.0 * (y == "a")
    ours, theirs = (
        kind(ROUTED[case](), cv=GroupKFold(3)).fit(X, y, **metadata)
        for kind in (CalibratedClassifierCV, calibration.CalibratedClassifierCV)
    )
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X), abs=2e-5)


@pytest.mark.parametrize("asks", [True, False])
def test_routing_reaches_the_fit_to_all_rows(routing, asks):
    X, y = problem()
    weight = 1 + 4.0 * (y == "b")
    wrapper = CalibratedClassifierCV(ridge(asks), cv=GroupKFold(3), ensemble=False)
    (pair,) = wrapper.fit(X, y, weight, np.arange(600) % 7).calibrated_classifiers_
    right = RidgeClassifier().fit(X, y, weight if asks else None)
    assert pair.estimator.coef_ == pytest.approx(right.coef_)


def test_routing_through_a_search_and_to_a_frozen_estimator(routing):
    X, y = problem()
    weight, groups = 1 + 4.0 * (y == "b"), np.arange(600) % 7
    with pytest.raises(UnsetMetadataPassedError):
        CalibratedClassifierCV(RidgeClassifier()).fit(X, y, weight)
    wrapper = CalibratedClassifierCV(ridge(False), cv=GroupKFold(2))
    wrapper.set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
    search = GridSearchCV(wrapper, {}, cv=2).fit(X, y, sample_weight=weight, groups=groups)
    assert search.predict_proba(X) == pytest.approx(
        wrapper.fit(X, y, weight, groups).predict_proba(X)
    )
    frozen = CalibratedClassifierCV(FrozenEstimator(RidgeClassifier().fit(X, y)))
    routed = frozen.fit(X, y, weight).predict_proba(X)
    with config_context(enable_metadata_routing=False):
        assert routed == pytest.approx(frozen.fit(X, y, weight).predict_proba(X))


def test_routing_with_nothing_to_route(routing):
    X, y = problem()
    routed = CalibratedClassifierCV(RidgeClassifier()).fit(X, y).predict_proba(X)
    theirs = calibration.CalibratedClassifierCV(RidgeClassifier()).fit(X, y)
    assert routed == pytest.approx(theirs.predict_proba(X), abs=2e-5)


@pytest.mark.parametrize("ensemble", [True, False])
def test_a_precomputed_kernel(ensemble):
    X, y = problem(rows=120)
    kernel, linear = (
        CalibratedClassifierCV(SVC(kernel=name, tol=1e-8), cv=2, ensemble=ensemble)
        for name in ("precomputed", "linear")
    )
    right = linear.fit(X, y).predict_proba(X[:9])
    assert kernel.fit(X @ X.T, y).predict_proba(X[:9] @ X.T) == pytest.approx(right, abs=1e-5)


def test_scores_of_pairs_are_not_taken_for_scores_of_classes():
    pairwise = make_pipeline(StandardScaler(), SVC(decision_function_shape="ovo"))
    with pytest.raises(InputError, match="decision_function_shape='ovr'"):
        CalibratedClassifierCV(pairwise, cv=2).fit(*problem(3, rows=90))
    X, y = problem(2, rows=90)
    assert CalibratedClassifierCV(pairwise, cv=2).fit(X, y).score(X, y) > 0.6
