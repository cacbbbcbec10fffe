"""Where values came from, so that an error can point at them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError


def at_position(row: int) -> str:
    return f"at position {row:,}"


class Origin(NamedTuple):
    """`name` opens a sentence: `y_score`, `Column 'pd'`. `locate` ends one: `on line 212`."""

    name: str
    locate: Callable[[int], str] = at_position
    # For values that were gathered from many batches: how many rows each stands for.
    sizes: Array | None = None
    is_batch: bool = False

    def rows(self, values: int) -> int:
        """How many rows this many values stand for."""
        return values if self.sizes is None else int(self.sizes.sum())

    def fault(self, bad: Array, problem: str, remedy: str) -> InputError:
        """The error for the rows where `bad` is true."""
        rows = np.asarray(bad.reshape(len(bad), -1).any(axis=1))
        faults = np.count_nonzero(rows) if self.sizes is None else self.sizes[rows].sum()
        whole = f"{'a batch of ' if self.is_batch else ''}{self.rows(len(rows)):,} rows"
        error = InputError(
            f"{self.name} has {problem} in {faults:,} of {whole}, "
            f"first {self.locate(int(rows.argmax()))}. {remedy}"
        )
        error.located = True
        return error


class Column(NamedTuple):
    """Unchecked values in any container, and their origin."""

    values: Any
    origin: Origin


def check_lengths(lengths: dict[str, int]) -> None:
    """Refuse inputs, given by name, that differ in length."""
    if len(set(lengths.values())) > 1:
        first, *others = lengths.items()
        other = next(entry for entry in others if entry[1] != first[1])
        raise InputError(
            f"{first[0]} has {first[1]:,} rows but {other[0]} has {other[1]:,}. "
            "Give one value for each row"
        )
