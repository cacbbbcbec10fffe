"""The parts of a calibrator that need scikit-learn. Imported only when that is in use."""

from collections.abc import Mapping

from sklearn import get_config
from sklearn.exceptions import NotFittedError
from sklearn.utils import InputTags, Tags, TargetTags
from sklearn.utils.metadata_routing import MetadataRequest

from clfeval.core.errors import InputError


class NotFitted(InputError, NotFittedError):  # type: ignore[misc]
    """An InputError that scikit-learn knows too."""


def tags() -> Tags:
    """Neither classifier nor regressor: `y` holds labels, but `predict` gives probabilities."""
    return Tags(
        estimator_type=None,
        target_tags=TargetTags(required=True),
        input_tags=InputTags(one_d_array=True, two_d_array=True),
    )


def check_weight_request(request: bool | str | None) -> None:
    if not get_config()["enable_metadata_routing"]:
        raise InputError(
            "Metadata routing is off, so this request would have no effect. Call "
            "sklearn.set_config(enable_metadata_routing=True) first"
        )
    metadata_request("", {"fit": request})  # Refuses what is neither a flag nor a name.


def metadata_request(
    owner: str, weight_requests: Mapping[str, bool | str | None]
) -> MetadataRequest:
    """Where nothing was requested, scikit-learn refuses weights rather than drop them."""
    request = MetadataRequest(owner=owner)
    for method in ("fit", "score"):
        alias = weight_requests.get(method)
        getattr(request, method).add_request(param="sample_weight", alias=alias)
    return request
