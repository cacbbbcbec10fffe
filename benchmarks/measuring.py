"""The time, peak memory and value of one job, for clfeval and for each peer."""

import ctypes
import gc
import re
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

Call = Callable[[], Any]

# Calls take turns, so that a busy spell falls on all alike, until this much time has gone.
SECONDS_PER_JOB = 1.0
SECONDS_PER_TURN = 0.02
LEAST_TURNS, SLOW_SECONDS = 3, 3.0


class Job(NamedTuple):
    """`peers` is one call, or several by name, of which the fastest counts."""

    ours: Call
    peers: Call | Mapping[str, Call]
    must: float | None = None
    # Whether the calls return the same figures in the same layout.
    comparable: bool | None = None


class Peak(NamedTuple):
    """Returned by a call that ran in another process, with that process's peak."""

    megabytes: float


class Result(NamedTuple):
    name: str
    rows: int
    peer: str
    seconds: tuple[float, float]
    megabytes: tuple[float, float]
    must: float | None
    agrees: bool | None

    @property
    def ratio(self) -> float:
        return self.seconds[1] / self.seconds[0]


def measure(group: ModuleType, name: str, rows: int, job: Job | tuple[Call, Call]) -> Result:
    ours, peers, must, comparable = Job(*job)
    peers = {getattr(group, "PEER", "script"): peers} if callable(peers) else peers
    calls = [ours, *peers.values()]
    if comparable is None:
        comparable = getattr(group, "COMPARABLE", False)
    values, seconds, peaks = zip(*map(_first_call, calls), strict=True)
    agrees = all(agree(values[0], each) for each in values[1:]) if comparable else None
    del values
    best = _best_times(calls, list(seconds))
    peer = 1 + int(np.argmin(best[1:]))
    return Result(
        name,
        rows,
        list(peers)[peer - 1],
        (best[0], best[peer]),
        (peaks[0], peaks[peer]),
        must or getattr(group, "MUST", None),
        agrees,
    )


def _best_times(calls: list[Call], best: list[float]) -> list[float]:
    started, turns = time.perf_counter(), 0
    while turns < LEAST_TURNS or time.perf_counter() - started < SECONDS_PER_JOB:
        turns += 1
        for k, call in enumerate(calls):
            # A slow call is timed twice, and a peer far behind the best one no more.
            if turns > 1 and (best[k] > SLOW_SECONDS or (k and best[k] > 2 * min(best[1:]))):
                continue
            repeats = max(1, int(SECONDS_PER_TURN / best[k]))
            start = time.perf_counter()
            for _ in range(repeats):
                call()
            best[k] = min(best[k], (time.perf_counter() - start) / repeats)
    return best


def _first_call(call: Call) -> tuple[Any, float, float]:
    """The value, the seconds, and how far resident memory rose (on Linux)."""
    gc.collect()
    before = np.nan
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = peak_megabytes()
    start = time.perf_counter()
    value = call()
    seconds = time.perf_counter() - start
    if isinstance(value, Peak):
        return value, seconds, value.megabytes
    return value, seconds, np.nan if np.isnan(before) else peak_megabytes() - before


def peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1.024e-3


def agree(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, str):
        return ours == theirs
    if isinstance(ours, tuple | list):
        return len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if ours is None or theirs is None:
        return ours is theirs
    same_shape = np.shape(ours) == np.shape(theirs)
    # Some peers sum in float32.
    return same_shape and np.allclose(ours, theirs, rtol=1e-6, atol=1e-12, equal_nan=True)
