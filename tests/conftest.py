import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    group = parser.getgroup("differential", "the random cases of tests/differential")
    group.addoption("--cases", type=int, default=100, help="how many cases to draw")
    group.addoption("--first-seed", type=int, default=0, help="the seed of the first case")


@pytest.fixture
def pyplot():
    """Without a display, and with its figures closed afterward."""
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")
