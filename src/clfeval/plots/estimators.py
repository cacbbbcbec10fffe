"""Scores from a user's fitted classifier."""

from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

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
) -> tuple[Array, Label, bool]:
    """The positive class's scores, its label, and whether the scores are probabilities."""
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
    return scores, classes.tolist()[code], methods[0] == "predict_proba"


def name_of(estimator: Classifier, name: str | None) -> str:
    return type(estimator).__name__ if name is None else name


def take_rows(values: Any, rows: Array) -> Any:
    """Rows of any container that scikit-learn takes, or None of None."""
    from sklearn.utils import _safe_indexing

    return None if values is None else _safe_indexing(values, rows)
