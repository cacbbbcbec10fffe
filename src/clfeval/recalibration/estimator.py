"""A scikit-learn classifier that calibrates another by cross-validation."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, check_choice, listing
from clfeval.core.scores import ScoreKind
from clfeval.io.numbers import read_weights
from clfeval.io.origin import Origin, check_lengths
from clfeval.recalibration.calibrator import Calibrator
from clfeval.recalibration.methods import METHODS

try:
    from sklearn import get_config
    from sklearn.base import BaseEstimator, ClassifierMixin, clone
    from sklearn.frozen import FrozenEstimator
    from sklearn.model_selection import BaseCrossValidator, BaseShuffleSplit, check_cv
    from sklearn.svm import LinearSVC
    from sklearn.utils import _safe_indexing, column_or_1d, get_tags, indexable
    from sklearn.utils.metadata_routing import (
        UNUSED,
        MetadataRouter,
        MethodMapping,
        process_routing,
    )
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.parallel import Parallel, delayed
    from sklearn.utils.validation import check_is_fitted, has_fit_parameter
except ImportError as error:
    raise ImportError(
        "Calibrating an estimator needs scikit-learn: pip install 'clfeval[sklearn]'"
    ) from error

# Whatever the estimator takes: an array, a sparse matrix, a dataframe or a list of texts.
Features: TypeAlias = Any
Method: TypeAlias = Literal["sigmoid", "platt", "isotonic", "beta", "temperature", "prior_shift"]
Folds: TypeAlias = int | BaseCrossValidator | BaseShuffleSplit | Iterable[Sequence[Array]] | None


def raw_scores(estimator: BaseEstimator, X: Features) -> Array:
    """The decision function, or else the probabilities. With two classes, one per row."""
    if hasattr(estimator, "decision_function"):
        margins = np.asarray(estimator.decision_function(X))
        if margins.ndim == 2 and _scores_pairs(estimator):
            raise InputError(
                "With decision_function_shape='ovo' the estimator scores pairs of classes, and "
                "calibration needs a score for each class. Use decision_function_shape='ovr'"
            )
        return margins
    chances = np.asarray(estimator.predict_proba(X))
    return chances[:, 1] if chances.shape[1] == 2 else chances


def _scores_pairs(estimator: BaseEstimator) -> bool:
    """Whether scores are one-vs-one. Three classes make three pairs, so the shape cannot tell."""
    for wrapped in ("best_estimator_", "_final_estimator"):
        if hasattr(estimator, wrapped):
            return _scores_pairs(getattr(estimator, wrapped))
    return getattr(estimator, "decision_function_shape", None) == "ovo"


class CalibratedPair(NamedTuple):
    """A fitted estimator, and the calibrator of its scores."""

    estimator: BaseEstimator
    calibrator: Calibrator
    # Where X is a kernel or distances, the columns that stand for the estimator's training rows.
    columns: Array | None = None

    def predict_proba(self, X: Features) -> Array:
        if self.columns is not None:
            X = _safe_indexing(X, self.columns, axis=1)
        return self.probabilities(raw_scores(self.estimator, X))

    def probabilities(self, scores: Array) -> Array:
        """A column for each class, from the estimator's `raw_scores`."""
        chances = self.calibrator.predict(scores)
        return chances if chances.ndim == 2 else np.column_stack([1 - chances, chances])


class _Fit(NamedTuple):
    """A fitted estimator, and its scores for the rows `held` out. `columns` is as in a pair."""

    estimator: BaseEstimator
    scores: Array
    held: Array
    columns: Array | None = None


class CalibratedClassifierCV(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that calibrates another on the rows that each fold holds out.

    With scikit-learn's metadata routing, the estimator and the splitter get only what they request.
    `sample_weight` always weights the calibration.

    Parameters
    ----------
    estimator : classifier, optional
        The classifier to calibrate; by default a `LinearSVC`. Wrap one that is already fitted in
        `FrozenEstimator`.
    method : str, default "sigmoid"
        "sigmoid" (or "platt"), "isotonic", "beta", "temperature" or "prior_shift".
    cv : int, splitter or list of splits, optional
        The folds. By default, 5 folds stratified by class.
    n_jobs : int, optional
        How many folds to fit at once; -1 uses every core.
    ensemble : bool or "auto", default "auto"
        True or "auto" averages a calibrated estimator from each fold. False fits one estimator to
        all rows, and one calibrator to all held-out scores.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of the columns of `predict_proba`.
    calibrated_classifiers_ : list
        The fitted pairs, each with an `estimator` and a `calibrator`.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from clfeval import CalibratedClassifierCV
    >>> X, y = [[k] for k in range(12)], [0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]
    >>> model = CalibratedClassifierCV(GaussianNB(), method="isotonic", cv=3).fit(X, y)
    >>> model.predict([[0], [11]]).tolist()
    [0, 1]
    """

    # Only the splitter has a use for groups.
    __metadata_request__fit: ClassVar[dict[str, str]] = {"groups": UNUSED}

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        method: Method = "sigmoid",
        cv: Folds = None,
        n_jobs: int | None = None,
        ensemble: bool | Literal["auto"] = "auto",
    ) -> None:
        self.estimator, self.method, self.cv = estimator, method, cv
        self.n_jobs, self.ensemble = n_jobs, ensemble

    def fit(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **fit_params: Any,
    ) -> Self:
        """Fit the estimator in each fold, and calibrate it on the rows held out.

        A frozen estimator is not fitted again, and all the rows calibrate it.

        Parameters
        ----------
        X : array-like
            The rows, in any form that the estimator takes.
        y : array-like
            The true label of each row.
        sample_weight : array-like, optional
            A weight for each row. It weights the calibration, and the estimator's fit if that takes
            weights.
        groups : array-like, optional
            Each row's group, for a splitter that keeps groups together.
        **fit_params
            Keywords for the estimator's `fit`. Those with a value for each row are split with the
            rows.

        Returns
        -------
        CalibratedClassifierCV
            This classifier.

        Examples
        --------
        >>> from clfeval import CalibratedClassifierCV
        >>> X, y = [[k] for k in range(12)], [0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]
        >>> model = CalibratedClassifierCV(cv=3).fit(X, y)
        >>> len(model.calibrated_classifiers_)
        3
        """
        (pairs,) = self.fit_methods([self.method], X, y, sample_weight, groups, **fit_params)
        self.calibrated_classifiers_ = pairs
        for name in ("n_features_in_", "feature_names_in_"):
            if hasattr(pairs[0].estimator, name):
                setattr(self, name, getattr(pairs[0].estimator, name))
        if pairs[0].columns is not None:
            self.n_features_in_ = np.shape(X)[1]
        return self

    def fit_methods(
        self,
        methods: Sequence[str],
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **fit_params: Any,
    ) -> list[list[CalibratedPair]]:
        """Calibrate by several methods, fitting the estimator only once in each fold.

        This gives the fits back, and does not prepare the classifier to predict.

        Parameters
        ----------
        methods : list of str
            The methods to use, in place of `method`.
        X : array-like
            The rows, in any form that the estimator takes.
        y : array-like
            The true label of each row.
        sample_weight : array-like, optional
            A weight for each row. It weights the calibration, and the estimator's fit if that takes
            weights.
        groups : array-like, optional
            Each row's group, for a splitter that keeps groups together.
        **fit_params
            Keywords for the estimator's `fit`. Those with a value for each row are split with the
            rows.

        Returns
        -------
        list of list
            For each method, what `fit` would put in `calibrated_classifiers_`.

        Examples
        --------
        >>> from clfeval import CalibratedClassifierCV
        >>> X, y = [[k] for k in range(12)], [0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]
        >>> fits = CalibratedClassifierCV(cv=3).fit_methods(["platt", "isotonic"], X, y)
        >>> [pairs[0].calibrator.method for pairs in fits]
        ['platt', 'isotonic']
        """
        for method in methods or [""]:
            check_choice("method", method, ["sigmoid", *METHODS])
        check_choice("ensemble", self.ensemble, ("auto", True, False))
        y = column_or_1d(y, warn=True)
        check_classification_targets(y)
        X, truth = indexable(X, y)
        estimator, weight = self._base(), None
        if sample_weight is not None:
            weight = read_weights(sample_weight, Origin("sample_weight"))
            check_lengths({"y": len(truth), "sample_weight": len(weight)})
        fit_params, split_params = self._routed(weight, groups, fit_params)
        if isinstance(estimator, FrozenEstimator):
            self.classes_, codes = estimator.classes_, _codes_in(estimator.classes_, truth)
            fits = [_Fit(estimator, raw_scores(estimator, X), np.arange(len(truth)))]
        else:
            self.classes_, codes = np.unique(truth, return_inverse=True)
            splits = list(check_cv(self.cv, truth, classifier=True).split(X, truth, **split_params))
            self._check_splits(splits, codes)
            fits = Parallel(n_jobs=self.n_jobs)(
                delayed(_fit_fold)(clone(estimator), X, truth, *split, fit_params)
                for split in splits
            )
            if not self.ensemble:
                scores = np.concatenate([fit.scores for fit in fits])
                held = np.concatenate([fit.held for fit in fits])
                fits = [_Fit(clone(estimator).fit(X, truth, **fit_params), scores, held)]

        def calibrated(method: str, fit: _Fit) -> CalibratedPair:
            calibrator = self._calibrator(method, fit.estimator)
            held_weight = None if weight is None else weight[fit.held]
            calibrator.fit(fit.scores, codes[fit.held], held_weight)
            return CalibratedPair(fit.estimator, calibrator, fit.columns)

        return [[calibrated(method, fit) for fit in fits] for method in methods]

    def predict_proba(self, X: Features) -> NDArray[np.float64]:
        """Give each class's calibrated probability, averaged over the fitted pairs.

        Parameters
        ----------
        X : array-like
            The rows, in any form that the estimator takes.

        Returns
        -------
        ndarray of shape (rows, classes)
            A column for each of `classes_`.

        Examples
        --------
        >>> from clfeval import CalibratedClassifierCV
        >>> X, y = [[k] for k in range(12)], [0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]
        >>> model = CalibratedClassifierCV(cv=3).fit(X, y)
        >>> model.predict_proba([[0], [5], [11]]).shape
        (3, 2)
        """
        check_is_fitted(self, "calibrated_classifiers_")
        pairs = self.calibrated_classifiers_
        return np.asarray(sum(pair.predict_proba(X) for pair in pairs) / len(pairs))

    def predict(self, X: Features) -> Array:
        """Give the class that is most probable after calibration.

        Parameters
        ----------
        X : array-like
            The rows, in any form that the estimator takes.

        Returns
        -------
        ndarray
            A label for each row.

        Examples
        --------
        >>> from clfeval import CalibratedClassifierCV
        >>> X, y = [[k] for k in range(12)], [0, 0, 0, 0, 1, 0, 1, 0, 1, 1, 1, 1]
        >>> model = CalibratedClassifierCV(cv=3).fit(X, y)
        >>> model.predict([[0], [11]]).tolist()
        [0, 1]
        """
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inner = get_tags(self._base()).input_tags
        tags.input_tags.sparse, tags.input_tags.allow_nan = inner.sparse, inner.allow_nan
        tags.input_tags.pairwise = inner.pairwise
        return tags

    def get_metadata_routing(self) -> MetadataRouter:
        """Tell scikit-learn where the keywords of `fit` may go.

        Returns
        -------
        sklearn.utils.metadata_routing.MetadataRouter
            The routes to the estimator's `fit` and the splitter's `split`.

        Examples
        --------
        >>> from sklearn.model_selection import GroupKFold
        >>> from clfeval import CalibratedClassifierCV
        >>> router = CalibratedClassifierCV(cv=GroupKFold()).get_metadata_routing()
        >>> router.consumes("fit", ["groups"])
        {'groups'}
        """
        router = MetadataRouter(owner=type(self).__name__).add_self_request(self)
        estimator = self._base()
        if isinstance(estimator, FrozenEstimator):
            return router  # Nothing is fitted or split.
        if self.estimator is None and get_config()["enable_metadata_routing"]:
            # The user has no way to make this request of the default estimator.
            estimator.set_fit_request(sample_weight=True)
        to_fit, to_split = (MethodMapping().add(caller="fit", callee=to) for to in ("fit", "split"))
        router.add(estimator=estimator, method_mapping=to_fit)
        return router.add(splitter=self.cv, method_mapping=to_split)

    def _routed(
        self, weight: Array | None, groups: ArrayLike | None, fit_params: dict[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The keywords for the estimator's `fit`, and those for the splitter's `split`."""
        estimator = self._base()
        frozen = isinstance(estimator, FrozenEstimator)
        if get_config()["enable_metadata_routing"]:
            given = {"sample_weight": weight, "groups": groups, **fit_params}
            given = {name: value for name, value in given.items() if value is not None}
            routed = process_routing(self, "fit", **given)
            return ({}, {}) if frozen else (routed["estimator"]["fit"], routed["splitter"]["split"])
        if weight is not None and not frozen:
            if has_fit_parameter(estimator, "sample_weight"):
                fit_params = {**fit_params, "sample_weight": weight}
            else:
                message = "takes no sample_weight, so only its calibration is weighted"
                warnings.warn(f"{type(estimator).__name__} {message}", stacklevel=4)
        return fit_params, {"groups": groups}

    def _base(self) -> BaseEstimator:
        return LinearSVC(random_state=0) if self.estimator is None else self.estimator

    def _calibrator(self, method: str, fitted: BaseEstimator) -> Calibrator:
        method = "platt" if method == "sigmoid" else method
        kind: ScoreKind = "probability"
        if hasattr(fitted, "decision_function"):
            kind = "rank" if method in ("platt", "isotonic") else "logit"
        return METHODS[method](score_kind=kind, classes=list(range(max(len(self.classes_), 2))))

    def _check_splits(self, splits: list[tuple[Array, Array]], codes: Array) -> None:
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
    if unknown := [label for label in labels.tolist() if label not in position]:
        raise InputError(
            f"y has {listing(unknown)}, which the estimator was not fitted to. "
            f"Its classes are {listing(classes)}"
        )
    return np.asarray(np.array([position[label] for label in labels.tolist()])[codes])


def _fit_fold(
    estimator: BaseEstimator,
    X: Features,
    y: Array,
    train: Array,
    held: Array,
    fit_params: dict[str, Any],
) -> _Fit:
    def per_row(value: Any) -> bool:
        shape = (len(value),) if isinstance(value, list) else getattr(value, "shape", ())
        return shape[:1] == y.shape

    params = {k: _safe_indexing(v, train) if per_row(v) else v for k, v in fit_params.items()}
    X_train, X_held = _safe_indexing(X, train), _safe_indexing(X, held)
    columns = None
    if get_tags(estimator).input_tags.pairwise:
        columns = np.arange(len(y))[train]
        X_train, X_held = (_safe_indexing(rows, columns, axis=1) for rows in (X_train, X_held))
    estimator.fit(X_train, y[train], **params)
    return _Fit(estimator, raw_scores(estimator, X_held), np.arange(len(y))[held], columns)
