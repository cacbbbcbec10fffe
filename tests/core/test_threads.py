import subprocess
import sys

import pytest

from clfeval.core import threads


@pytest.fixture(autouse=True)
def _many_threads(monkeypatch):
    monkeypatch.setattr(threads, "thread_count", lambda: 8)


def test_each_item_is_worked_on_once_and_comes_back_in_order():
    seen = []

    def work(item):
        seen.append(item)
        return -item

    assert threads.thread_map(work, range(50_000)) == list(range(0, -50_000, -1))
    assert sorted(seen) == list(range(50_000))


def test_an_error_in_any_thread_is_raised():
    with pytest.raises(ZeroDivisionError):
        threads.thread_map(lambda item: 1 / (item - 700), range(1000))


def test_importing_and_a_small_call_allocate_nothing_large():
    script = (
        "import numpy, tracemalloc; tracemalloc.start(); import clfeval\n"
        "clfeval.roc_auc_score([0, 1], [0.1, 0.2])\n"
        "now, peak = tracemalloc.get_traced_memory(); print(peak - now)"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script])) < 8 << 20
