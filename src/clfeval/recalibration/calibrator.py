"""What every calibrator shares: reading its input, predicting, and saving."""

import os
from collections.abc import Sequence
from typing import ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clfeval.core.arrays import Array
from clfeval.core.dataset import Dataset
from clfeval.core.errors import InputError, check_choice, listing, option, plural
from clfeval.core.scores import ScoreKind, Scores
from clfeval.core.threads import block_map, rows_per_block
from clfeval.io import classes as rules
from clfeval.io.ambiguities import refuse_padding
from clfeval.io.class_columns import column_classes
from clfeval.io.containers import one_column
from clfeval.io.dask_columns import computed_together
from clfeval.io.labels import read_labels
from clfeval.io.numbers import read_scores, read_weights
from clfeval.io.origin import Origin, check_lengths
from clfeval.io.score_kinds import check_near_probabilities, resolve_kind
from clfeval.recalibration import storage
from clfeval.recalibration.base_estimator import Estimator
from clfeval.recalibration.many_classes import apply_each_class, fit_each_class
from clfeval.recalibration.maps import Map, SoftmaxMap, log_chances
from clfeval.recalibration.two_classes import Training

Label: TypeAlias = int | float | bool | str

_SCORES, _TRUTH = Origin("scores"), Origin("y")


class Calibrator(Estimator):
    """A map from a model's scores to probabilities, learned from rows the model has not seen.

    Each method is a subclass, which fits the maps in `maps_`.
    """

    method: ClassVar[str]
    # Whether the method works only on probabilities and logits.
    _needs_odds: ClassVar[bool] = False
    classes_: list[str]
    score_kind_: ScoreKind
    maps_: list[Map]
    # The names of the columns of scores, if they had any.
    columns_: list[str] | None

    def __init__(
        self,
        *,
        score_kind: ScoreKind | None = None,
        direction: Literal["higher", "lower"] = "higher",
        positive: Label | None = None,
        classes: Sequence[Label] | Array | None = None,
    ) -> None:
        self.score_kind, self.direction = score_kind, direction
        self.positive, self.classes = positive, classes

    def fit(self, scores: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the map from scores to probabilities.

        Use rows that the model was not trained on, since it is too sure of those.

        Parameters
        ----------
        scores : array-like
            One score for each row, or a column of scores for each class.
        y : array-like
            The true label of each row.
        sample_weight : array-like, optional
            A weight for each row. A weight of 2 counts the row twice.

        Returns
        -------
        Calibrator
            This calibrator.

        Examples
        --------
        >>> from clfeval import PlattCalibrator
        >>> y = ["paid", "default", "paid", "default"]
        >>> PlattCalibrator(positive="default").fit([0.1, 0.4, 0.5, 0.8], y).classes_
        ['paid', 'default']
        """
        check_choice("direction", self.direction, ("higher", "lower"))
        scores, y, sample_weight = computed_together(scores, y, sample_weight)
        read, names = _read(scores, _SCORES), _column_names(scores)
        values, lower = read.values, self.direction == "lower"
        kind = resolve_kind(read, _SCORES, self.score_kind, lower=lower, exclusive=values.ndim > 1)
        values = _within_range(read, kind)
        classes, truth = self._read_truth(y, values, names)
        check_lengths({"scores": len(values), "y": len(truth)})
        weight, squares = _read_weight(sample_weight, len(values)), None
        if weight is not None:
            if not weight.all():
                values, truth, weight = (column[weight > 0] for column in (values, truth, weight))
            # Weights below 1 must not make a large sample look like a small one.
            squares = None if weight.min() >= 1 else weight * np.minimum(weight, 1)
        return self._learn(Training(values, truth, kind, weight, squares, lower), classes, names)

    def fit_dataset(self, rows: Dataset, model: int = 0, columns: list[str] | None = None) -> Self:
        """Learn from one model of rows that `evaluate()` has read."""
        schema, kind = rows.schema, rows.schema.models[model].kind
        assert kind is not None
        values = class_scores(rows, model)
        training = Training(
            values, rows.truth, kind, rows.weight, rows.squares, schema.models[model].lower
        )
        return self._learn(training, schema.classes, columns)

    def predict(self, scores: ArrayLike, *, origin: Origin = _SCORES) -> NDArray[np.float64]:
        """Turn scores into calibrated probabilities.

        Parameters
        ----------
        scores : array-like
            Laid out as they were for the fit. Named columns may come in any order.

        Returns
        -------
        ndarray
            For one score per row, the probability of the positive class. Otherwise, a column for
            each of `classes_`.

        Examples
        --------
        >>> from clfeval import IsotonicCalibrator
        >>> calibrator = IsotonicCalibrator().fit([0.1, 0.1, 0.9, 0.9], [0, 1, 1, 1])
        >>> calibrator.predict([0.1, 0.9]).tolist()
        [0.5, 1.0]
        """
        self._check_fitted()
        checked, maps, kind = _read(scores, origin), self.maps_, self.score_kind_
        values = checked.values
        given = 1 if values.ndim == 1 else values.shape[1]
        if given != (width := storage.columns_taken(maps)):
            raise InputError(
                f"{origin.name} has {plural(given, 'value')} per row, but the calibrator was "
                f"fitted to {width}. Give scores laid out as they were for the fit"
            )
        if kind == "probability" and self.method != "isotonic":
            check_near_probabilities(checked, origin, "The calibrator was fitted to probabilities")
            values = _within_range(checked, kind)
        if width > 1 and (names := _column_names(scores)) and names != self.columns_:
            values = values[:, self.column_order(names)]
        out = np.empty(values.shape)

        def convert(at: slice) -> None:
            if len(maps) == 1:
                out[at] = maps[0].apply(values[at], kind)
            else:
                out[at] = apply_each_class(maps, values[at], kind)

        whole_rows = isinstance(maps[0], SoftmaxMap)
        block_map(convert, len(values), max(rows_per_block(width), 1 if whole_rows else 4096))
        return out

    def score(
        self, scores: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """The negative Brier score after calibration, so that a search maximises it.

        Parameters
        ----------
        scores : array-like
            Laid out as they were for the fit.
        y : array-like
            The true labels.
        sample_weight : array-like, optional
            A weight for each row.

        Returns
        -------
        float
            From -1 to 0 with two classes. With more, the squared errors of the classes are
            added up, and it is from -2 to 0.

        Examples
        --------
        >>> from clfeval import IsotonicCalibrator
        >>> scores, y = [0.1, 0.1, 0.9, 0.9], [0, 1, 1, 1]
        >>> IsotonicCalibrator().fit(scores, y).score(scores, y)
        -0.125
        """
        scores, y, sample_weight = computed_together(scores, y, sample_weight)
        errors = self.predict(scores)
        named = rules.name_labels(read_labels(y, _TRUTH), _TRUTH)
        names = [rules.find_label(name, self.classes_) for name in named.names]
        truth = named._replace(names=names).positions(self.classes_)
        check_lengths({"scores": len(errors), "y": len(truth)})
        if errors.ndim == 1:
            losses = (errors - truth) ** 2
        else:
            errors[np.arange(len(truth)), truth] -= 1
            losses = (errors**2).sum(axis=1) / (2 if len(self.classes_) == 2 else 1)
        return -float(np.average(losses, weights=_read_weight(sample_weight, len(truth))))

    @property
    def n_features_in_(self) -> int:
        """How many scores each row had in the fit."""
        return storage.columns_taken(self.maps_)

    def column_order(self, names: list[str]) -> list[int]:
        """Where each class's column lies among columns of these names."""
        if self.columns_ is not None and sorted(names) == sorted(self.columns_):
            return [names.index(name) for name in self.columns_]
        classes = column_classes(names, len(names), self.classes_, self.classes_)
        return [classes.index(name) for name in self.classes_]

    def to_json(self, path: str | os.PathLike[str] | None = None) -> str:
        """Give the fitted calibrator as JSON, which later releases can also read.

        Parameters
        ----------
        path : str or path, optional
            A file to write the text to as well.

        Returns
        -------
        str
            The JSON text.

        Examples
        --------
        >>> import json
        >>> from clfeval import IsotonicCalibrator
        >>> calibrator = IsotonicCalibrator().fit([0.1, 0.1, 0.9, 0.9], [0, 1, 1, 1])
        >>> json.loads(calibrator.to_json())["method"]
        'isotonic'
        """
        self._check_fitted()
        fit = self.classes_, self.score_kind_, self.columns_, self.maps_
        return storage.write(storage.Saved(self.method, self.get_params(), *fit), path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted calibrator to a JSON file, whole or not at all.

        Parameters
        ----------
        path : str or path
            The file to write. One that exists is replaced.

        Examples
        --------
        >>> from clfeval import IsotonicCalibrator
        >>> calibrator = IsotonicCalibrator().fit([0.1, 0.1, 0.9, 0.9], [0, 1, 1, 1])
        >>> calibrator.save("calibrator.json")
        """
        self.to_json(path)

    @classmethod
    def from_json(cls, text: str | bytes, name: str = "The text") -> Self:
        """Read a fitted calibrator of this class from JSON text.

        Parameters
        ----------
        text : str or bytes
            What `to_json` gave.
        name : str, default "The text"
            What an error message calls the text.

        Returns
        -------
        Calibrator
            Ready to predict.

        Examples
        --------
        >>> from clfeval import IsotonicCalibrator
        >>> calibrator = IsotonicCalibrator().fit([0.1, 0.1, 0.9, 0.9], [0, 1, 1, 1])
        >>> IsotonicCalibrator.from_json(calibrator.to_json()).predict([0.1]).tolist()
        [0.5]
        """
        saved = storage.parse(text, name)
        family = [cls, *cls.__subclasses__()]
        kinds = {kind.method: kind for kind in reversed(family) if hasattr(kind, "method")}
        if saved.method not in kinds:
            raise InputError(
                f"{name} holds a calibrator of the method {saved.method!r}, not "
                f"{listing(sorted(kinds))}. Open it with clfeval.load_calibrator"
            )
        loaded = kinds[saved.method]()
        if saved.parameters.keys() - loaded.get_params().keys():
            raise storage.damaged(name, "it has a parameter that this method lacks")
        loaded.set_params(**saved.parameters)
        loaded.classes_, loaded.score_kind_, loaded.columns_, loaded.maps_ = saved[2:]
        return loaded

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a fitted calibrator of this class from a file.

        Parameters
        ----------
        path : str or path
            The JSON file that `save` wrote.

        Returns
        -------
        Calibrator
            Ready to predict.

        Examples
        --------
        >>> from clfeval import IsotonicCalibrator
        >>> calibrator = IsotonicCalibrator().fit([0.1, 0.1, 0.9, 0.9], [0, 1, 1, 1])
        >>> calibrator.save("calibrator.json")
        >>> IsotonicCalibrator.load("calibrator.json").predict([0.1]).tolist()
        [0.5]
        """
        return cls.from_json(storage.read(path), os.fspath(path))

    def _fit_one(self, rows: Training) -> Map:
        raise NotImplementedError

    def _fit_many(self, rows: Training) -> list[Map]:
        return fit_each_class(self._fit_one, rows)

    def _learn(self, rows: Training, classes: list[str], columns: list[str] | None) -> Self:
        if self._needs_odds and rows.kind == "rank":
            raise InputError(
                f"The {self.method} method needs probabilities or logits, and these scores are not "
                f"probabilities. If they are logits, use {option('score_kind', 'logit')}; if not, "
                "use the platt or isotonic method"
            )
        if self._needs_outcomes and rows.truth.min() == rows.truth.max():
            raise InputError(
                f"Every row is of the class {classes[int(rows.truth[0])]!r}, so there is nothing "
                "to calibrate against. Give rows of more than one class"
            )
        self.classes_, self.score_kind_, self.columns_ = classes, rows.kind, columns
        vars(self).pop("maps_", None)  # A failed fit must not leave the last one in place.
        self.maps_ = [self._fit_one(rows)] if rows.values.ndim == 1 else self._fit_many(rows)
        return self

    @property
    def _needs_outcomes(self) -> bool:
        return True

    def _read_truth(
        self, y: ArrayLike, values: Array, names: list[str] | None
    ) -> tuple[list[str], Array]:
        named = rules.name_labels(read_labels(y, _TRUTH), _TRUTH)
        labels, listed = list(dict.fromkeys(named.names)), None
        if self.classes is not None:
            listed = rules.find_labels(list(self.classes), labels)
        if values.ndim == 2:
            if listed is None and names is None:
                refuse_padding(named, values.shape[1], [], "Leave those rows out")
            classes = column_classes(names, values.shape[1], labels, listed)
            return classes, named.positions(classes)
        if len(listed or labels) > 2:
            raise InputError(
                f"There are the classes {listing(listed or labels)}, but one score per row fits "
                "two. Give a column of scores for each class"
            )
        classes = rules.binary_classes(listed or labels, self.positive, _TRUTH)
        return classes, named.positions(classes).view(np.bool_)


def class_scores(rows: Dataset, model: int) -> Array:
    """A model's scores as a calibrator takes them: a Dataset holds log odds, not logits."""
    scores = rows.scores[model]
    assert scores is not None
    if rows.schema.task == "multiclass" and rows.schema.models[model].kind == "logit":
        return log_chances(scores.values)[0]
    return _within_range(scores, rows.schema.models[model].kind)


def _within_range(scores: Scores, kind: ScoreKind | None) -> Array:
    """Clip probabilities that rounding left just outside 0 to 1."""
    overshoots = kind == "probability" and (scores.low < 0 or scores.high > 1)
    return scores.values.clip(0, 1) if overshoots else scores.values


def _read(scores: ArrayLike, origin: Origin) -> Scores:
    checked = read_scores(scores, origin)
    if checked.values.ndim == 2 and checked.values.shape[1] > 1:
        return checked
    return checked._replace(values=one_column(checked.values, origin))


def _read_weight(sample_weight: ArrayLike | None, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    weight = read_weights(sample_weight, Origin("sample_weight"))
    check_lengths({"scores": rows, "sample_weight": len(weight)})
    return weight


def _column_names(scores: ArrayLike) -> list[str] | None:
    names = getattr(scores, "column_names" if hasattr(scores, "num_rows") else "columns", None)
    return None if names is None else list(map(str, names))
