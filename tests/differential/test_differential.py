"""Random combinations of features, each checked against brute force.

Run more cases, or one again, with:

    pytest tests/differential --cases 2000 --first-seed 1000
    pytest tests/differential --cases 1 --first-seed 1234
"""

import numpy as np
import pytest

from tests.differential.checks import Trial
from tests.differential.drawing import draw_case


def pytest_generate_tests(metafunc):
    if "seed" in metafunc.fixturenames:
        first, cases = map(metafunc.config.getoption, ("--first-seed", "--cases"))
        metafunc.parametrize("seed", range(first, first + cases))


def check(seed, folder, rows=None):
    rng = np.random.default_rng(seed)
    case = draw_case(rng, rows)
    if faults := Trial(rng, case, folder).run():
        pytest.fail("\n".join([f"Seed {seed}: {case}", "", *faults]), pytrace=False)


def test_a_random_case(seed, tmp_path):
    check(seed, tmp_path)


@pytest.mark.parametrize("rows", [2_049, 4_097, 8_193, 65_537, 262_145])
def test_a_case_just_past_a_limit(rows, tmp_path):
    """Large cases are drawn too rarely for a short run to be sure of one."""
    check(rows, tmp_path, rows)
