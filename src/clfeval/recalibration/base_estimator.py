"""scikit-learn's estimator protocol, for a class that works without scikit-learn."""

import inspect
import sys
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self

from clfeval.core.errors import InputError, check_choice

if TYPE_CHECKING:
    from sklearn.utils.metadata_routing import MetadataRequest


class Estimator:
    """Its parameters are its constructor's arguments, and it is fitted once it has `maps_`."""

    # What a meta-estimator is to pass as `sample_weight`, by method.
    _weight_requests: Mapping[str, bool | str | None] = MappingProxyType({})

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the constructor's arguments.

        Parameters
        ----------
        deep : bool, default True
            Has no effect, since a calibrator holds no other estimator.

        Returns
        -------
        dict
            Each argument's value, by name.

        Examples
        --------
        >>> from clfeval import PlattCalibrator
        >>> PlattCalibrator(positive="spam").get_params()["positive"]
        'spam'
        """
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments, for the next fit.

        Parameters
        ----------
        **params
            The new values, by name.

        Returns
        -------
        Calibrator
            This calibrator.

        Examples
        --------
        >>> from clfeval import PlattCalibrator
        >>> PlattCalibrator().set_params(direction="lower")
        PlattCalibrator(direction='lower')
        """
        for name, value in params.items():
            check_choice("parameter", name, list(self.get_params()))
            setattr(self, name, value)
        return self

    def set_fit_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether scikit-learn's metadata routing is to pass weights to `fit`.

        Parameters
        ----------
        sample_weight : bool, str or None
            True to get them, False not to, or the name that the meta-estimator gets them under.
            With None, it is an error to pass weights.

        Returns
        -------
        Calibrator
            This calibrator.

        Examples
        --------
        >>> import sklearn
        >>> from clfeval import PlattCalibrator
        >>> with sklearn.config_context(enable_metadata_routing=True):
        ...     PlattCalibrator().set_fit_request(sample_weight=True)
        PlattCalibrator()
        """
        return self._request_weights("fit", sample_weight)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether scikit-learn's metadata routing is to pass weights to `score`.

        Parameters
        ----------
        sample_weight : bool, str or None
            As in `set_fit_request`.

        Returns
        -------
        Calibrator
            This calibrator.

        Examples
        --------
        >>> import sklearn
        >>> from clfeval import PlattCalibrator
        >>> with sklearn.config_context(enable_metadata_routing=True):
        ...     PlattCalibrator().set_score_request(sample_weight=True)
        PlattCalibrator()
        """
        return self._request_weights("score", sample_weight)

    def get_metadata_routing(self) -> "MetadataRequest":
        """Tell scikit-learn whether `fit` and `score` have asked for weights.

        Returns
        -------
        sklearn.utils.metadata_routing.MetadataRequest
            What `set_fit_request` and `set_score_request` were told.

        Examples
        --------
        >>> from clfeval import PlattCalibrator
        >>> PlattCalibrator().get_metadata_routing().fit.requests
        {'sample_weight': None}
        """
        from clfeval.recalibration.sklearn_protocol import metadata_request

        return metadata_request(type(self).__name__, self._weight_requests)

    def __sklearn_tags__(self) -> Any:
        from clfeval.recalibration.sklearn_protocol import tags

        return tags()

    def __sklearn_clone__(self) -> Self:
        from sklearn.base import clone

        copy = type(self)(**clone(self.get_params(), safe=False))
        if self._weight_requests:
            copy._weight_requests = dict(self._weight_requests)
        return copy

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "maps_")

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        shown = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(shown)})"

    def _request_weights(self, method: str, request: bool | str | None) -> Self:
        from clfeval.recalibration.sklearn_protocol import check_weight_request

        check_weight_request(request)
        self._weight_requests = {**self._weight_requests, method: request}
        return self

    def _check_fitted(self) -> None:
        if self.__sklearn_is_fitted__():
            return
        message = f"This {type(self).__name__} has not been fitted. Call fit first"
        if "sklearn" in sys.modules:
            from clfeval.recalibration.sklearn_protocol import NotFitted

            raise NotFitted(message)
        raise InputError(message)
