"""`compare_calibration()`: an estimator before and after calibration, on test rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from clfeval.api.evaluate import evaluate
from clfeval.api.evaluation import Evaluation
from clfeval.core.errors import InputError, option
from clfeval.io.classes import find_label, label_text
from clfeval.recalibration.estimator import CalibratedClassifierCV, Features, Folds, raw_scores

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


def compare_calibration(
    estimator: "BaseEstimator",
    X_train: Features,
    y_train: ArrayLike,
    X_test: Features,
    y_test: ArrayLike,
    *,
    methods: Sequence[str] = ("isotonic", "platt"),
    cv: Folds = None,
    n_jobs: int | None = None,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    **keywords: Any,
) -> Evaluation:
    """Evaluate a classifier on test rows, before and after calibration.

    A copy of the estimator is fitted to the training rows, and each calibrator to its
    cross-validated scores there. The test rows play no part in any fit.

    Parameters
    ----------
    estimator : classifier
        A scikit-learn classifier. It is not changed.
    X_train : array-like
        The rows to fit and calibrate on, in any form that the estimator takes.
    y_train : array-like
        Their true labels.
    X_test : array-like
        The rows to evaluate on.
    y_test : array-like
        Their true labels.
    methods : list of str, default ("isotonic", "platt")
        Any of "platt", "isotonic", "beta", "temperature" and "prior_shift".
    cv : int, splitter or list of splits, optional
        The folds. By default, 5 folds stratified by class.
    n_jobs : int, optional
        How many folds to fit at once; -1 uses every core.
    sample_weight : array-like, optional
        A weight for each training row. Use the keyword `weight` for the test rows.
    groups : array-like, optional
        Each training row's group, for a splitter that keeps groups together.
    **keywords
        Keywords for `evaluate`, except `score_kind` and `classes`. By default `positive` is the
        estimator's second class.

    Returns
    -------
    Evaluation
        Of the model `uncalibrated`, and a model named after each method.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from clfeval import compare_calibration
    >>> X, y = make_classification(600, random_state=0)
    >>> ev = compare_calibration(GaussianNB(), X[:400], y[:400], X[400:], y[400:])
    >>> ev.models
    ['uncalibrated', 'isotonic', 'platt']
    """
    if "score_kind" in keywords or "classes" in keywords:
        raise InputError(
            f"The estimator decides {option('score_kind')} and {option('classes')}. Leave them out"
        )
    wrapper = CalibratedClassifierCV(estimator, cv=cv, n_jobs=n_jobs, ensemble=False)
    pairs = wrapper.fit_methods(methods, X_train, y_train, sample_weight, groups)
    fitted = pairs[0][0].estimator
    margins = raw_scores(fitted, X_test)
    has_probabilities = hasattr(fitted, "predict_proba")
    scores = {"uncalibrated": fitted.predict_proba(X_test) if has_probabilities else margins}
    for method, (pair,) in zip(methods, pairs, strict=True):
        scores[method] = pair.probabilities(margins)
    if len(wrapper.classes_) == 2:
        if keywords.get("positive") is None:
            keywords["positive"] = wrapper.classes_[1]
        names = list(map(label_text, wrapper.classes_.tolist()))
        if not has_probabilities and find_label(keywords["positive"], names) == names[0]:
            # A decision function is the score of the second class.
            scores["uncalibrated"] = -margins
    return evaluate(truth=y_test, score=scores, classes=wrapper.classes_, **keywords)
