"""`compare_calibration()`: an estimator before and after calibration, on test rows."""

from collections.abc import Sequence
from typing import Any

from clfeval.api.evaluate import evaluate
from clfeval.api.evaluation import Evaluation
from clfeval.core.errors import InputError, option
from clfeval.io.classes import find_label, label_text
from clfeval.recalibration.estimator import CalibratedClassifierCV, raw_scores


def compare_calibration(
    estimator: Any,
    X_train: Any,
    y_train: Any,
    X_test: Any,
    y_test: Any,
    *,
    methods: Sequence[str] = ("isotonic", "platt"),
    cv: Any = None,
    n_jobs: int | None = None,
    sample_weight: Any = None,
    groups: Any = None,
    **keywords: Any,
) -> Evaluation:
    """An evaluation of the models `uncalibrated`, `isotonic` and `platt` on the test rows.

    A copy of the estimator is fitted to the training rows, and each calibrator to its
    cross-validated scores there. `cv`, `n_jobs`, `sample_weight` and `groups` are as in
    `CalibratedClassifierCV`. Other keywords go to `evaluate()`; `positive` is by default
    the estimator's second class.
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
