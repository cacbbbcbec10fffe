import pytest


@pytest.fixture
def pyplot():
    """Without a display, and with its figures closed afterward."""
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")
