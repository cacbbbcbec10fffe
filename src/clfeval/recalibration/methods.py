"""The five calibrators."""

import os
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, Literal, TypeAlias

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, listing, option
from clfeval.core.scores import ScoreKind
from clfeval.io.classes import find_label
from clfeval.recalibration import many_classes, two_classes
from clfeval.recalibration.calibrator import Calibrator, Label
from clfeval.recalibration.maps import LogisticMap, Map, SoftmaxMap
from clfeval.recalibration.two_classes import Training

# The positive class's share, or each class's, in the order of the columns or by label.
Rates: TypeAlias = float | Sequence[float] | Array | Mapping[Any, float]


class PlattCalibrator(Calibrator):
    """Calibrates with a logistic fit to Platt's smoothed targets.

    The fit is a line in the log odds if the scores are probabilities, and otherwise in the score.
    It suits few rows, and scores on any scale.

    Parameters
    ----------
    score_kind : {"probability", "logit", "rank"}, optional
        What the scores are; "rank" is a score on any other scale. By default it is inferred, as in
        `evaluate`.
    direction : {"higher", "lower"}, default "higher"
        Whether higher or lower scores point to the positive class.
    positive : label, optional
        The positive class, where the labels do not make it plain.
    classes : list, optional
        The class of each column of scores, in order, as in `evaluate`.

    Attributes
    ----------
    classes_ : list of str
        The class of each column of scores. For one column, the negative and the positive class.
    score_kind_ : str
        What the scores were taken to be.

    Examples
    --------
    >>> from clfeval import PlattCalibrator
    >>> scores, y = [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0, 0, 1, 0, 1, 1]
    >>> PlattCalibrator().fit(scores, y).predict([0.1, 0.9]).round(2).tolist()
    [0.26, 0.74]
    """

    method = "platt"
    _fit_one = staticmethod(two_classes.fit_platt)


class IsotonicCalibrator(Calibrator):
    """Calibrates with the best-fitting map that keeps the order of the scores.

    It suits thousands of rows. It makes ties, can give 0 and 1, and is flat beyond the scores that
    it was fitted to.

    Parameters
    ----------
    score_kind : {"probability", "logit", "rank"}, optional
        What the scores are; "rank" is a score on any other scale. By default it is inferred, as in
        `evaluate`.
    direction : {"higher", "lower"}, default "higher"
        Whether higher or lower scores point to the positive class.
    positive : label, optional
        The positive class, where the labels do not make it plain.
    classes : list, optional
        The class of each column of scores, in order, as in `evaluate`.

    Attributes
    ----------
    classes_ : list of str
        The class of each column of scores. For one column, the negative and the positive class.
    score_kind_ : str
        What the scores were taken to be.

    Examples
    --------
    >>> from clfeval import IsotonicCalibrator
    >>> scores, y = [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0, 0, 1, 0, 1, 1]
    >>> IsotonicCalibrator().fit(scores, y).predict([0.1, 0.5, 0.9]).tolist()
    [0.0, 0.5, 1.0]
    """

    method = "isotonic"
    _fit_one = staticmethod(two_classes.fit_isotonic)


class BetaCalibrator(Calibrator):
    """Calibrates with a logistic fit to ln(p) and ln(1 - p), which bends each end separately.

    The scores must be probabilities or logits.

    Parameters
    ----------
    score_kind : {"probability", "logit", "rank"}, optional
        What the scores are; "rank" is a score on any other scale. By default it is inferred, as in
        `evaluate`.
    direction : {"higher", "lower"}, default "higher"
        Whether higher or lower scores point to the positive class.
    positive : label, optional
        The positive class, where the labels do not make it plain.
    classes : list, optional
        The class of each column of scores, in order, as in `evaluate`.

    Attributes
    ----------
    classes_ : list of str
        The class of each column of scores. For one column, the negative and the positive class.
    score_kind_ : str
        What the scores were taken to be.

    Examples
    --------
    >>> from clfeval import BetaCalibrator
    >>> scores, y = [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0, 0, 1, 0, 1, 1]
    >>> BetaCalibrator().fit(scores, y).predict([0.1, 0.9]).round(2).tolist()
    [0.12, 0.88]
    """

    method = "beta"
    _needs_odds = True
    _fit_one = staticmethod(two_classes.fit_beta)


class TemperatureCalibrator(Calibrator):
    """Calibrates by dividing the logits by one number, so that no predicted class changes.

    Scores that are not probabilities are taken as logits.

    Parameters
    ----------
    score_kind : {"probability", "logit", "rank"}, optional
        What the scores are; "rank" is a score on any other scale. By default it is inferred, as in
        `evaluate`.
    direction : {"higher", "lower"}, default "higher"
        Only "higher" can be fitted, since the scores are logits.
    positive : label, optional
        The positive class, where the labels do not make it plain.
    classes : list, optional
        The class of each column of scores, in order, as in `evaluate`.

    Attributes
    ----------
    classes_ : list of str
        The class of each column of scores. For one column, the negative and the positive class.
    score_kind_ : str
        What the scores were taken to be.

    Examples
    --------
    >>> from clfeval import TemperatureCalibrator
    >>> scores, y = [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0, 0, 1, 0, 1, 1]
    >>> round(TemperatureCalibrator().fit(scores, y).temperature_, 2)
    1.11
    """

    method = "temperature"

    @property
    def temperature_(self) -> float:
        """The divisor of the logits: above 1 if the model was too sure, infinite if of no use."""
        fitted = self.maps_[0]
        assert isinstance(fitted, LogisticMap | SoftmaxMap)
        return 1 / fitted.slope if fitted.slope else inf

    def _fit_one(self, rows: Training) -> Map:
        return two_classes.fit_temperature(self._as_logits(rows))

    def _fit_many(self, rows: Training) -> list[Map]:
        return [many_classes.fit_softmax_temperature(self._as_logits(rows))]

    def _as_logits(self, rows: Training) -> Training:
        if rows.lower:
            raise InputError(
                f"Temperature scaling needs logits, so {option('direction', 'lower')} does not "
                "fit it. Use the platt or isotonic method"
            )
        return rows


class PriorShiftCalibrator(Calibrator):
    """Corrects probabilities for a change of base rate, as under-sampling or class weights make.

    With several classes, a rate is a list in the order of the columns, or a dict by class. With
    neither rate, the shift is fitted so that as many rows of each class are expected as `y` holds.

    Parameters
    ----------
    trained_rate : float, list or dict, optional
        The share of positives that the model was trained on. If only `true_rate` is given, the
        share in `y`.
    true_rate : float, list or dict, optional
        The share of positives where it will be used. If only `trained_rate` is given, the share in
        `y`.
    score_kind : {"probability", "logit", "rank"}, optional
        What the scores are; "rank" is a score on any other scale. By default it is inferred, as in
        `evaluate`.
    direction : {"higher", "lower"}, default "higher"
        Whether higher or lower scores point to the positive class.
    positive : label, optional
        The positive class, where the labels do not make it plain.
    classes : list, optional
        The class of each column of scores, in order, as in `evaluate`.

    Attributes
    ----------
    classes_ : list of str
        The class of each column of scores. For one column, the negative and the positive class.
    score_kind_ : str
        What the scores were taken to be.

    Examples
    --------
    >>> from clfeval import PriorShiftCalibrator
    >>> scores, y = [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0, 0, 1, 0, 1, 1]
    >>> shift = PriorShiftCalibrator(trained_rate=0.5, true_rate=0.1).fit(scores, y)
    >>> shift.predict([0.5, 0.9]).round(2).tolist()
    [0.1, 0.5]
    """

    method = "prior_shift"
    _needs_odds = True

    def __init__(
        self,
        trained_rate: Rates | None = None,
        true_rate: Rates | None = None,
        *,
        score_kind: ScoreKind | None = None,
        direction: Literal["higher", "lower"] = "higher",
        positive: Label | None = None,
        classes: Sequence[Label] | Array | None = None,
    ) -> None:
        super().__init__(
            score_kind=score_kind, direction=direction, positive=positive, classes=classes
        )
        self.trained_rate, self.true_rate = trained_rate, true_rate

    @property
    def _needs_outcomes(self) -> bool:
        return self.trained_rate is None or self.true_rate is None

    def _fit_one(self, rows: Training) -> Map:
        negative, positive = self._shifts(rows).tolist()
        return LogisticMap(1.0, positive - negative)

    def _fit_many(self, rows: Training) -> list[Map]:
        return [SoftmaxMap(1.0, self._shifts(rows))]

    def _shifts(self, rows: Training) -> Array:
        seen = np.bincount(rows.truth, rows.weight, len(self.classes_))
        give_both = f"Give {option('trained_rate')} and {option('true_rate')}"
        if self._needs_outcomes and not seen.all():
            absent = listing(np.array(self.classes_)[seen == 0])
            raise InputError(
                f"No row is of the class {absent}, so its rate is unknown. {give_both}"
            )
        if self.trained_rate is not None or self.true_rate is not None:
            trained, true = (self._rates(name, seen) for name in ("trained_rate", "true_rate"))
            return np.asarray(np.log(true / trained))
        if rows.values.ndim == 1:
            shifts = np.array([0, two_classes.fit_intercept(rows)])
        else:
            shifts = many_classes.fit_softmax_shifts(rows)
        if np.isnan(shifts).any():
            raise InputError(
                f"Too many probabilities are 0 or 1 for any shift to match the labels. {give_both}"
            )
        return shifts

    def _rates(self, keyword: str, seen: Array) -> Array:
        given = rates = getattr(self, keyword)
        if given is None:
            return np.asarray(seen / seen.sum())
        if isinstance(given, Mapping):
            by_class = {find_label(label, self.classes_): rate for label, rate in given.items()}
            rates = [by_class.get(name, np.nan) for name in self.classes_]
        try:
            shares = np.asarray(rates, np.float64).ravel()
        except (TypeError, ValueError):
            shares = np.empty(0)
        shares = np.append(1 - shares, shares) if len(shares) == 1 else shares
        if len(shares) != len(seen) or not (shares > 0).all() or abs(shares.sum() - 1) > 0.02:
            several = f"for each of {listing(self.classes_)}, adding up to 1"
            raise InputError(
                f"{option(keyword, given)} cannot be used. Give a share above 0 and below 1 "
                + (f"for the class {self.classes_[1]!r}" if len(seen) == 2 else several)
            )
        return shares


METHODS: dict[str, type[Calibrator]] = {kind.method: kind for kind in Calibrator.__subclasses__()}


def load_calibrator(path: str | os.PathLike[str]) -> Calibrator:
    """Read a fitted calibrator of any method from a file.

    Parameters
    ----------
    path : str or path
        The JSON file that `save` wrote.

    Returns
    -------
    Calibrator
        Of the class that was saved, and ready to predict.

    Examples
    --------
    >>> from clfeval import IsotonicCalibrator, load_calibrator
    >>> calibrator = IsotonicCalibrator().fit([0.1, 0.1, 0.9, 0.9], [0, 1, 1, 1])
    >>> calibrator.save("calibrator.json")
    >>> load_calibrator("calibrator.json")
    IsotonicCalibrator()
    """
    return Calibrator.load(path)
