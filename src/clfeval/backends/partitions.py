"""What an engine provides: numbered records, kept and worked on wherever it likes."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import itemgetter
from typing import Any, NamedTuple, Protocol, Self, TypeAlias, TypeVar

T = TypeVar("T")

Record: TypeAlias = tuple[int, Any]
# How many results are combined at a time, and so how many the driver ever receives.
FAN_IN = 16


class Limits(NamedTuple):
    """What the driver may hold. An entry is a distinct score of one class in one segment."""

    # A ranking of up to this many entries is brought to the driver.
    held: int = 250_000
    # So many entries of such rankings are kept for later calls.
    kept: int = 4_000_000
    # Up to this many rows, or ten times that with many classes, two passes rank all the classes.
    two_pass: int = 1_000_000
    # The entries in each range of a ranking that stays on the workers.
    range: int = 1_000_000
    # The driver keeps a little for each block of a ranking. Past this many, blocks grow longer.
    blocks: int = 256
    # The cells of the table of truth against predictions.
    table: int = 50_000_000
    # The bytes that one pass over a ranking may bring back, as a whole curve would.
    returned: int = 1_000_000_000
    # Whether a call that needs all the rows may have them.
    fetch: bool = False


LIMITS = Limits()


class Partitions(Protocol):
    """Only `collect` and `fold` start a job. Work may run in other processes, and run twice."""

    def map(self, work: Callable[[int, Any], Iterable[Record]]) -> Self:
        """The records that `work` makes of each number and value."""

    def shuffle(self, spread: int | None = None, also: Self | None = None) -> Self:
        """A record for each number here or in `also`, with a list of its values in any order.

        `spread` is how many numbers there are, if not about as many as there are records.
        """

    def persist(self) -> Self:
        """The same records, kept from their first use until this and all made of it are gone."""

    def collect(self, work: Callable[[int, Any], T]) -> list[tuple[int, T]]:
        """`work` on each record, by rising number."""

    def fold(self, work: Callable[[int, Any], T], combine: Callable[[T, T], T]) -> T | None:
        """`work` on each record, combined in a fixed order. None if there are no records."""


def combined(combine: Callable[[T, T], T], values: Iterable[T | None]) -> T | None:
    """`combine` over those that are not None, in their order.

    Results of equally many values are paired, so that one which grows is seldom copied.
    """
    stack: list[T] = []
    for count, value in enumerate((given for given in values if given is not None), 1):
        stack.append(value)
        for _ in range((count & -count).bit_length() - 1):
            stack[-2:] = [combine(*stack[-2:])]
    return reduce(combine, stack) if stack else None


def by_sender(messages: Iterable[Record]) -> list[Record]:
    """Messages that open with their sender's number, in an order that no engine can change."""
    return sorted(messages, key=itemgetter(0))
