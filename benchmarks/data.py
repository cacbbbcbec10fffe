"""Made-up predictions."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.special import expit, softmax

_FOLDER = TemporaryDirectory()


def binary(rows: int, rng: np.random.Generator, rate: float = 0.5):
    """Integer labels, and distinct probabilities with an AUC near 0.8."""
    truth = rng.permutation(np.arange(rows) < max(2, rate * rows)).astype(np.int64)
    margin = rng.normal(size=rows) + 1.2 * (truth - 0.5)
    return truth, expit(1.2 * margin + np.log(rate / (1 - rate)))


def multiclass(rows: int, classes: int, rng: np.random.Generator, dtype=np.float64):
    """Labels in which every class occurs, and a probability for each class."""
    truth = rng.permutation(np.arange(rows) % classes)
    logits = rng.standard_normal((rows, classes), dtype)
    logits[np.arange(rows), truth] += 2.5
    return truth, softmax(logits, axis=1)


def labels(rows: int, classes: int, rng: np.random.Generator):
    """True and predicted labels that agree in about 70% of the rows."""
    truth = rng.permutation(np.arange(rows) % classes)
    return truth, np.where(rng.random(rows) < 0.7, truth, rng.integers(classes, size=rows))


def scratch(name: str) -> Path:
    """A path in a folder that is removed at exit."""
    return Path(_FOLDER.name, name)
