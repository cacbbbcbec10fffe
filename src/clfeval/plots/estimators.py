"""Scores from a user's fitted classifier."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from clfeval.compat.arguments import Label, check_two_classes, positive_code
from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, check_choice

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

Classifier: TypeAlias = "BaseEstimator"
# Whatever the classifier takes: an array, a sparse matrix, a dataframe or a list of texts.
Features: TypeAlias = Any
ResponseMethod: TypeAlias = Literal["auto", "predict_proba", "decision_function"]

_METHODS = ("predict_proba", "decision_function")


class Response(NamedTuple):
    scores: Array
    pos_label: Label
    is_probability: bool


def fitted_classes(estimator: Classifier) -> Array:
    if not hasattr(estimator, "classes_"):
        raise InputError(
            f"This {type(estimator).__name__} is not a fitted classifier. Fit a classifier first"
        )
    return np.asarray(estimator.classes_)


def respond(
    estimator: Classifier,
    X: Features,
    response_method: ResponseMethod = "auto",
    pos_label: Label | None = None,
) -> Response:
    """The positive class's scores. By default that is the estimator's second class."""
    check_choice("response_method", response_method, ("auto", *_METHODS))
    classes = fitted_classes(estimator)
    check_two_classes(classes, "This chart needs a classifier of two. Use evaluate(...).plot")
    code = len(classes) - 1 if pos_label is None else positive_code(classes, pos_label)
    wanted = _METHODS if response_method == "auto" else (response_method,)
    if not (methods := [name for name in wanted if hasattr(estimator, name)]):
        raise InputError(
            f"{type(estimator).__name__} has no {' or '.join(wanted)}. Use a classifier that has"
        )
    scores = np.asarray(getattr(estimator, methods[0])(X))
    if scores.ndim == 2:
        scores = scores[:, code]
    elif code == 0:  # A decision function is the score of the second class.
        scores = -scores
    return Response(scores, classes.tolist()[code], methods[0] == "predict_proba")


def name_of(estimator: Classifier, name: str | None) -> str:
    return type(estimator).__name__ if name is None else name


def take_rows(values: Any, rows: Array) -> Any:
    """Rows of any container that scikit-learn takes, or None of None."""
    from sklearn.utils import _safe_indexing

    return None if values is None else _safe_indexing(values, rows)


def held_out(
    cv_results: Mapping[str, Any],
    X: Features,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    response_method: ResponseMethod,
    pos_label: Label | None,
) -> Iterator[tuple[ArrayLike, Response, ArrayLike | None]]:
    """The labels, scores and weights of each fold's test rows."""
    if not {"estimator", "indices"} <= cv_results.keys():
        raise InputError(
            "cv_results lacks the estimators or their rows. "
            "Call cross_validate with return_estimator=True and return_indices=True"
        )
    for estimator, rows in zip(cv_results["estimator"], cv_results["indices"]["test"], strict=True):
        response = respond(estimator, take_rows(X, rows), response_method, pos_label)
        yield take_rows(y, rows), response, take_rows(sample_weight, rows)
