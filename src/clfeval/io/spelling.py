"""One form for labels and ids that libraries hand over in several: decimals, UUIDs and bytes."""

from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np

from clfeval.core.arrays import Array
from clfeval.io.containers import may_be_rounded

_UUID_BYTES = 16


def plain_array(labels: list[Any]) -> Array:
    """Distinct labels as an array in which they are still distinct."""
    types = set(map(type, labels))
    if any(issubclass(kind, UUID) for kind in types):
        labels = [str(label) for label in labels]
    elif Decimal in types:
        labels = [_number(label) if isinstance(label, Decimal) else label for label in labels]
    elif types == {bytes} and not all(map(_is_text, labels)):
        labels = [bytes_text(label) for label in labels]
    array = np.array(labels)
    if may_be_rounded(array) and not all(isinstance(label, float) for label in labels):
        return np.array(labels, dtype=object)
    return array


def bytes_text(value: bytes) -> str:
    """Text if the bytes are text; otherwise a UUID, or hexadecimal digits."""
    if _is_text(value):
        return value.decode()
    return str(UUID(bytes=value)) if len(value) == _UUID_BYTES else f"0x{value.hex()}"


def _is_text(value: bytes) -> bool:
    return "".join(value.decode(errors="surrogateescape").split()).isprintable()


def _number(value: Decimal) -> int | float | Decimal:
    if value.is_finite() and value == value.to_integral_value():
        return int(value)
    return float(value) if Decimal(repr(float(value))) == value else value
