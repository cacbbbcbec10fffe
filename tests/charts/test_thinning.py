import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve, roc_curve

import clfeval
from clfeval.analyses.charts import chart
from clfeval.analyses.ranking.thinning import COLUMNS, UNIT_EDGES, visible
from tests.samples import binary


@pytest.mark.parametrize("step", [1, -1])
def test_each_column_keeps_its_ends_and_its_extremes(step):
    rng = np.random.default_rng(0)
    x, y = np.sort(rng.random(50_000))[::step], rng.normal(size=50_000)
    kept, column = visible(x, UNIT_EDGES, [y]), np.ceil(x * COLUMNS)
    expected = set()
    for at in (np.flatnonzero(column == k) for k in np.unique(column)):
        expected |= {at[0], at[-1], at[y[at].argmin()], at[y[at].argmax()]}
    assert kept.tolist() == sorted(expected)


@pytest.mark.parametrize("kind", ["roc", "precision_recall"])
def test_a_long_curve_is_short_and_keeps_its_area(kind):
    data = binary(300_000)
    ev = clfeval.evaluate(truth=data["y"], score=data["a"], metrics=[])
    (line,) = chart(ev._context, kind).panels[0].find("data")
    if kind == "roc":
        x, y, _ = roc_curve(data["y"], data["a"])
    else:
        y, x = (values[::-1] for values in precision_recall_curve(data["y"], data["a"])[:2])
    assert len(line.x) <= 4 * COLUMNS + 10 < len(x)
    assert np.trapezoid(line.y, line.x) == pytest.approx(np.trapezoid(y, x), abs=2e-4)
