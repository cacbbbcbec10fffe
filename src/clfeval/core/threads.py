"""Cache-sized blocks, spread over threads.

Blocks do not depend on the number of threads, and results come back in order, so sums are
the same on every machine.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

T = TypeVar("T")
R = TypeVar("R")

BLOCK = 1 << 16
# For passes so light that, in shorter blocks, threads would mostly wait for the GIL.
LONG_BLOCK = 4 * BLOCK
# Waking a thread costs about as much as a pass over this many blocks.
_FEW_BLOCKS = 4

_pools: "dict[int, ThreadPoolExecutor]" = {}
_local = threading.local()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pools.clear)


@cache
def _keep_freed_blocks() -> None:
    # glibc returns freed memory to the system, and the page faults that follow can triple the time
    # of a pass. Freeing one array this large raises its mmap threshold. No page is touched.
    np.empty(24 << 20, np.uint8)


def thread_count() -> int:
    """The cores this process may use, or CLFEVAL_THREADS or OMP_NUM_THREADS if that is less."""
    if getattr(_local, "busy", False):
        return 1
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limit = os.environ.get("CLFEVAL_THREADS") or os.environ.get("OMP_NUM_THREADS") or ""
    return max(1, min(cores or 1, int(limit) if limit.isdigit() else 16))


def thread_map(work: Callable[[T], R], items: Sequence[T], *, at_least: int = 2) -> list[R]:
    """`work` on each item, in threads if there are `at_least` items. Nested calls run inline."""
    threads = 1
    if len(items) >= at_least:
        _keep_freed_blocks()
        threads = thread_count()
    if threads == 1:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    results: list[Any] = [None] * len(items)
    # A deque is safe to share between threads. Without the GIL, an iterator is not.
    waiting = deque(range(len(items)))

    def drain() -> None:
        _local.busy = True
        try:
            while True:
                try:
                    index = waiting.popleft()
                except IndexError:
                    return
                results[index] = work(items[index])
        finally:
            _local.busy = False
            # After an error or Ctrl-C, leave nothing for the other threads to start.
            waiting.clear()

    pool = _pools.get(threads) or _pools.setdefault(threads, ThreadPoolExecutor(threads - 1))
    helpers = [pool.submit(copy_context().run, drain) for _ in range(threads - 1)]
    try:
        drain()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return results


def blocks(rows: int, size: int = BLOCK) -> list[slice]:
    """Slices of at most `size` that cover the rows; one empty slice if there are none."""
    if rows > size:
        _keep_freed_blocks()
    return [slice(start, min(start + size, rows)) for start in range(0, max(rows, 1), size)]


def block_map(work: Callable[[slice], R], rows: int, size: int = BLOCK) -> list[R]:
    """`work` on each block of rows."""
    if rows <= size:
        return [work(slice(0, rows))]
    return thread_map(work, blocks(rows, size), at_least=_FEW_BLOCKS)


def rows_per_block(width: int, block: int = BLOCK) -> int:
    """How many rows of `width` values make a block."""
    return max(1, block // max(width, 1))
