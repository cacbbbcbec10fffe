"""A scikit-learn classifier that calibrates another by cross-validation."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from clfeval.base.arrays import Array
from clfeval.base.errors import InputError, check_choice, listing
from clfeval.inputs.numbers import read_weights
from clfeval.inputs.origin import Origin, check_lengths
from clfeval.inputs.score_kinds import ScoreKind
from clfeval.recalibration.calibrator import Calibrator
from clfeval.recalibration.methods import METHODS

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, clone
    from sklearn.frozen import FrozenEstimator
    from sklearn.model_selection import check_cv
    from sklearn.svm import LinearSVC
    from sklearn.utils import _safe_indexing, column_or_1d, get_tags, indexable
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.parallel import Parallel, delayed
    from sklearn.utils.validation import check_is_fitted, has_fit_parameter
except ImportError as error:
    raise ImportError(
        "Calibrating an estimator needs scikit-learn: pip install 'clfeval[sklearn]'"
    ) from error


def raw_scores(estimator: Any, X: Any) -> Array:
    """Its decision function, or else its probabilities: one per row for two classes."""
    if hasattr(estimator, "decision_function"):
        return np.asarray(estimator.decision_function(X))
    found = np.asarray(estimator.predict_proba(X))
    return found[:, 1] if found.shape[1] == 2 else found


class CalibratedPair(NamedTuple):
    """A fitted estimator, and the calibrator of its scores."""

    estimator: Any
    calibrator: Calibrator

    def predict_proba(self, X: Any) -> Array:
        return self.probabilities(raw_scores(self.estimator, X))

    def probabilities(self, scores: Array) -> Array:
        """A column for each class, from the estimator's `raw_scores`."""
        found = self.calibrator.predict(scores)
        return found if found.ndim == 2 else np.column_stack([1 - found, found])


class CalibratedClassifierCV(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Calibrates an estimator on the rows that each fold holds out.

    estimator: by default a `LinearSVC`. Wrap a fitted one in `FrozenEstimator`.
    method: `sigmoid` (or `platt`), `isotonic`, `beta`, `temperature` or `prior_shift`.
    cv: a number of stratified folds (5 by default), a splitter, or a list of splits.
    ensemble: average a calibrated estimator from each fold. If false, fit one calibrator to
        all the held-out scores, and one estimator to all rows. `auto` is true unless frozen.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        method: str = "sigmoid",
        cv: Any = None,
        n_jobs: int | None = None,
        ensemble: bool | str = "auto",
    ) -> None:
        self.estimator, self.method, self.cv = estimator, method, cv
        self.n_jobs, self.ensemble = n_jobs, ensemble

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **fit_params: Any
    ) -> Self:
        """`groups` goes to the splitter, and `fit_params` to the estimator."""
        (pairs,) = self.fit_methods([self.method], X, y, sample_weight, groups, **fit_params)
        self.calibrated_classifiers_ = pairs
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(pairs[0].estimator, name):
                setattr(self, name, getattr(pairs[0].estimator, name))
        return self

    def fit_methods(
        self,
        methods: Sequence[str],
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        **fit_params: Any,
    ) -> list[list[CalibratedPair]]:
        """The calibrated estimators of several methods, which share the estimator's fits."""
        for method in methods or [""]:
            check_choice("method", method, ["sigmoid", *METHODS])
        check_choice("ensemble", self.ensemble, ("auto", True, False))
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        X, y = indexable(X, y)
        estimator, weight = self._base(), None
        if sample_weight is not None:
            weight = read_weights(sample_weight, Origin("sample_weight"))
            check_lengths({"y": len(y), "sample_weight": len(weight)})
        if isinstance(estimator, FrozenEstimator):
            self.classes_, codes = estimator.classes_, _codes_in(estimator.classes_, y)
            fits = [(estimator, raw_scores(estimator, X), np.arange(len(y)))]
        else:
            self.classes_, codes = np.unique(y, return_inverse=True)
            if weight is not None and has_fit_parameter(estimator, "sample_weight"):
                fit_params["sample_weight"] = weight
            elif weight is not None:
                message = "takes no sample_weight, so only its calibration is weighted"
                warnings.warn(f"{type(estimator).__name__} {message}", stacklevel=3)
            splits = list(check_cv(self.cv, y, classifier=True).split(X, y, groups))
            self._check_splits(splits, codes)
            fits = Parallel(n_jobs=self.n_jobs)(
                delayed(_fit_fold)(clone(estimator), X, y, *split, fit_params) for split in splits
            )
            if not self.ensemble:
                scores, held = (np.concatenate([fit[k] for fit in fits]) for k in (1, 2))
                fits = [(clone(estimator).fit(X, y, **fit_params), scores, held)]

        def calibrated(method: str, fitted: Any, scores: Array, held: Array) -> CalibratedPair:
            calibrator, own = (
                self._calibrator(method, fitted),
                None if weight is None else weight[held],
            )
            return CalibratedPair(fitted, calibrator.fit(scores, codes[held], own))

        return [[calibrated(method, *fit) for fit in fits] for method in methods]

    def predict_proba(self, X: Any) -> Array:
        """A column of probabilities for each of `classes_`."""
        check_is_fitted(self, "calibrated_classifiers_")
        pairs = self.calibrated_classifiers_
        return np.asarray(sum(pair.predict_proba(X) for pair in pairs) / len(pairs))

    def predict(self, X: Any) -> Array:
        """The most probable class after calibration."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        own = get_tags(self._base()).input_tags
        tags.input_tags.sparse, tags.input_tags.allow_nan = own.sparse, own.allow_nan
        return tags

    def _base(self) -> Any:
        return LinearSVC(random_state=0) if self.estimator is None else self.estimator

    def _calibrator(self, method: str, fitted: Any) -> Calibrator:
        method = "platt" if method == "sigmoid" else method
        kind: ScoreKind = "probability"
        if hasattr(fitted, "decision_function"):
            kind = "rank" if method in ("platt", "isotonic") else "logit"
        return METHODS[method](score_kind=kind, classes=list(range(max(len(self.classes_), 2))))

    def _check_splits(self, splits: list[tuple[Any, Any]], codes: Array) -> None:
        for train, held in splits:
            if not (seen := np.bincount(codes[train], minlength=len(self.classes_))).all():
                raise InputError(
                    f"A training fold has no row of the class {listing(self.classes_[seen == 0])}. "
                    "Use stratified folds, or give more rows of it"
                )
            if self.ensemble and len(np.unique(codes[held])) < 2 <= len(self.classes_):
                raise InputError(
                    "A held-out fold has only one class, so it cannot be calibrated. Use fewer "
                    "or stratified folds, or ensemble=False"
                )


def _codes_in(classes: Array, y: Array) -> Array:
    labels, codes = np.unique(y, return_inverse=True)
    position = {label: code for code, label in enumerate(classes.tolist())}
    if strangers := [label for label in labels.tolist() if label not in position]:
        raise InputError(
            f"y has {listing(strangers)}, which the estimator was not fitted to. "
            f"Its classes are {listing(classes)}"
        )
    return np.asarray(np.array([position[label] for label in labels.tolist()])[codes])


def _fit_fold(
    estimator: Any, X: Any, y: Array, train: Any, held: Any, fit_params: dict[str, Any]
) -> tuple[Any, Array, Array]:
    """An estimator fitted to the training rows, its scores for the held ones, and those rows."""

    def per_row(value: Any) -> bool:
        shape = (len(value),) if isinstance(value, list) else getattr(value, "shape", ())
        return shape[:1] == y.shape

    own = {k: _safe_indexing(v, train) if per_row(v) else v for k, v in fit_params.items()}
    estimator.fit(_safe_indexing(X, train), y[train], **own)
    return estimator, raw_scores(estimator, _safe_indexing(X, held)), np.arange(len(y))[held]
