"""The calibrators, ECE and the reliability table, each beside the usual way to get it."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from scipy.special import expit, logit, softmax
from sklearn.calibration import _SigmoidCalibration, _TemperatureScaling, calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import clfeval

CLASSES = 10


class UsualBeta:
    def fit(self, p, y):
        self.model = LogisticRegression(C=np.inf).fit(self.features(p), y)
        return self

    def predict(self, p):
        return self.model.predict_proba(self.features(p))[:, 1]

    def features(self, p):
        return np.column_stack([np.log(p), -np.log1p(-p)])


class UsualPriorShift:
    def fit(self, p, y):
        self.shift = logit(y.mean()) - logit(0.5)
        return self

    def predict(self, p):
        return expit(logit(p) + self.shift)


def usual_ece(y, p):
    observed, predicted = calibration_curve(y, p, n_bins=10)
    sizes = np.histogram(p, 10, (0, 1))[0]
    return np.average(np.abs(observed - predicted), weights=sizes[sizes > 0])


def _fit_and_predict(make, scores, truth):
    def fit():
        return make().fit(scores, truth)

    # Only the first call fits, so warm up before timing.
    fitted = cache(fit)
    return fit, lambda: fitted().predict(scores)


def calls(rows: int, rng) -> dict[str, tuple[Callable[[], object], Callable[[], object]]]:
    """Our call and the peer's, by name."""
    log_odds = rng.normal(-1, 1.4, rows)
    y, p = (rng.random(rows) < expit(log_odds)).astype(int), expit(1.5 * log_odds + 0.5)
    logits = rng.normal(0, 2, (max(rows // CLASSES, 100), CLASSES))
    labels = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    pairs = {
        "Platt": (clfeval.PlattCalibrator, _SigmoidCalibration, p, y),
        "Isotonic": (
            clfeval.IsotonicCalibrator,
            partial(IsotonicRegression, out_of_bounds="clip"),
            p,
            y,
        ),
        "Beta": (clfeval.BetaCalibrator, UsualBeta, p, y),
        "Temperature": (
            clfeval.TemperatureCalibrator,
            _TemperatureScaling,
            softmax(2 * logits, axis=1),
            labels,
        ),
        "PriorShift": (partial(clfeval.PriorShiftCalibrator, 0.5), UsualPriorShift, p, y),
    }
    found = {}
    for name, (ours, theirs, scores, truth) in pairs.items():
        both = (_fit_and_predict(each, scores, truth) for each in (ours, theirs))
        for step, pair in zip(("fit", "predict"), zip(*both, strict=True), strict=True):
            found[f"{name}Calibrator.{step}"] = pair
    found["expected_calibration_error"] = (
        lambda: clfeval.expected_calibration_error(y, p),
        lambda: usual_ece(y, p),
    )
    found["ev.calibration"] = (
        lambda: clfeval.evaluate(truth=y, score=p, metrics=[]).calibration(),
        lambda: calibration_curve(y, p, n_bins=10),
    )
    return found
