"""Integer sort keys that hold a score, to its last bit, and a label.

NumPy sorts values many times faster than it sorts indices, so the label is kept in the key's
lowest bit. Ascending keys run from the score that most suggests a positive to the one that
least does.
"""

from struct import Struct

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.blockwise import fill
from clfeval.core.scores import Scores
from clfeval.core.threads import block_map

_SIGNED = {size: np.dtype(f"i{size}") for size in (2, 4, 8)}
_UNSIGNED = {size: np.dtype(f"u{size}") for size in (2, 4, 8)}
_PAIRS = {
    2: (Struct("ee"), Struct("hh")),
    4: (Struct("ff"), Struct("ii")),
    8: (Struct("dd"), Struct("qq")),
}


class KeyCode:
    """The two-way map between one array's scores and its keys.

    A score first becomes an integer *level* in the same order. Its key is twice its distance
    from the best level, plus the label. `low` and `high` need only bound the values, as those
    of a whole table do for one column or segment.
    """

    def __init__(self, scores: Scores, lower: bool = False) -> None:
        values, low, high = scores
        self.dtype, self.lower = values.dtype, lower
        self.signed = self.dtype.kind == "f" and low < 0
        self.floor = 0
        self.distinct: Array | None = None
        bottom, top = 0, 1 << 64
        if self.dtype.kind != "f":
            bottom, top = int(low), int(high)
        elif self.dtype.itemsize <= 8:
            as_floats, as_bits = _PAIRS[values.itemsize]
            bottom, top = as_bits.unpack(as_floats.pack(abs(low), abs(high)))
            if self.signed:
                self.floor = max(_least_magnitude(values) - 1, 0)
                # A bound may lie nearer zero than any of these values, and so below the floor.
                bottom, top = -max(bottom - self.floor, 0), max(top - self.floor, 0)
                top = top if high > 0 else -top
        if top - bottom >= 1 << 63:
            self.distinct = np.unique(values)
            bottom, top = 0, len(self.distinct) - 1
        self.bits = (top - bottom).bit_length() + 1
        # Unsigned arithmetic wraps, and doubling drops the sign bit of -0.0.
        width = 32 if self.bits <= 32 else 64
        self.key_type = _UNSIGNED[width // 8]
        self._best_level = (bottom if lower else top) % (1 << 64)
        self.best = self._best_level % (1 << width)

    def _levels(self, values: Array) -> Array:
        if self.distinct is not None:
            return np.asarray(self.distinct.searchsorted(values))
        if self.dtype.kind != "f":
            return values
        bits = values.view(_SIGNED[values.itemsize])
        if not self.signed and values.itemsize > 2:
            return bits
        # Floats order as their sign and magnitude bits do. Closing the empty range around
        # zero frees the bit that the label needs.
        sign = bits >> (8 * values.itemsize - 1)
        level: Array = bits & ((1 << (8 * values.itemsize - 1)) - 1)
        level -= self.floor
        np.maximum(level, 0, out=level)
        level ^= sign
        level -= sign
        return level

    def keys(self, values: Array, positive: Array) -> Array:
        """The key of each row."""
        return fill(
            lambda block: self.block_keys(values[block], positive[block]),
            len(values),
            self.key_type,
        )

    def block_keys(self, values: Array, positive: Array) -> Array:
        levels = self._levels(values)
        same = levels.itemsize == self.key_type.itemsize
        levels = levels.view(self.key_type) if same else levels.astype(self.key_type)
        keys: Array = levels - self.best if self.lower else self.best - levels
        keys += keys
        keys |= positive
        return keys

    def scores(self, keys: Array) -> Array:
        """The scores that keys hold, in their original type."""
        steps = (keys >> 1).astype(np.uint64, copy=False)
        levels = self._best_level + steps if self.lower else self._best_level - steps
        if self.distinct is not None:
            return np.asarray(self.distinct[levels])
        if self.dtype.kind != "f":
            return np.asarray(levels.astype(self.dtype))
        bits = levels.astype(_SIGNED[self.dtype.itemsize])
        if not self.signed:
            return np.asarray(bits.view(self.dtype))
        size = (np.abs(bits) + self.floor).view(self.dtype)
        return np.asarray(size * np.sign(bits).astype(self.dtype))


def _least_magnitude(values: Array) -> int:
    """The bits of the smallest absolute value other than zero; 0 if all are zero."""
    bits = values.view(_UNSIGNED[values.itemsize])

    def least(block: slice) -> int:
        doubled = bits[block] << 1
        doubled -= 1  # Zero wraps round to the top.
        return int(doubled.min())

    doubled = (min(block_map(least, len(values))) + 1) % (1 << 8 * values.itemsize)
    return doubled // 2
