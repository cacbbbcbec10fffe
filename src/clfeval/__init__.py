"""Evaluate classifiers from their predictions."""

from clfeval.base.errors import InputError as InputError
from clfeval.base.errors import UndefinedMetricWarning as UndefinedMetricWarning
from clfeval.functions import *  # noqa: F403

__version__ = "0.1.0"
