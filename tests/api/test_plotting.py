"""`ev.plot`: what each chart shows, in both renderers."""

import html
import re

import matplotlib
import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

import clfeval
from clfeval.analyses.charts import CHARTS, applicable, chart
from clfeval.charts.matplotlib_renderer import to_svg
from tests.report.pages import AWKWARD, awkward
from tests.samples import TASKS, binary, multiclass

DATA = binary(decimals=2)
TRUTH, SCORE = DATA["y"], DATA["a"]


@pytest.fixture(scope="module")
def ev():
    return clfeval.evaluate(DATA, truth="y", score=["a", "b"], by="region")


def marks(ev, name, role="data", **options):
    return chart(ev._context, name, **options).panels[0].find(role)


def test_roc_curves_overlay_with_their_areas(ev):
    for line, model in zip(marks(ev, "roc"), "ab", strict=True):
        area = sk.roc_auc_score(TRUTH, DATA[model])
        assert np.trapezoid(line.y, line.x) == pytest.approx(area)
        assert line.label.startswith(f"{model}: AUC {area:.3f}")


def test_the_steps_of_precision_and_recall_cover_average_precision(ev):
    (line,) = marks(ev, "precision_recall", model="a")
    heights = {"pre": line.y[1:], "post": line.y[:-1]}[line.step]
    assert np.diff(line.x) @ heights == pytest.approx(sk.average_precision_score(TRUTH, SCORE))


def test_the_operating_point_is_that_of_the_threshold(ev, pyplot):
    tn, fp, fn, tp = sk.confusion_matrix(TRUTH, SCORE >= 0.5).ravel()
    drawn = [line.get_xydata() for line in ev.plot.roc(model="a").lines]
    points = [each[0] for each in drawn if len(each) == 1]
    assert any(each == pytest.approx([fp / (fp + tn), tp / (tp + fn)]) for each in points)


@pytest.mark.parametrize("normalize", [None, "true", "pred", "all"])
def test_the_confusion_matrix_shows_scikit_learns_cells(normalize):
    data = multiclass()
    ev = clfeval.evaluate(truth=data["y"], score=data["a"], metrics=[])
    (cells,) = chart(ev._context, "confusion", normalize=normalize).panels[0].marks
    shown = [[float(t.rstrip("%")) / (100 if "%" in t else 1) for t in row] for row in cells.texts]
    expected = sk.confusion_matrix(data["y"], data["a"].argmax(axis=1), normalize=normalize)
    assert np.array(shown) == pytest.approx(expected, abs=0.0051)


def test_the_calibration_points_are_the_bins(ev, pyplot):
    observed, predicted = calibration_curve(TRUTH, DATA["b"], n_bins=10)
    drawn = [line.get_xydata() for line in ev.plot.calibration(model="b").lines]
    expected = np.column_stack([predicted, observed])
    assert any(each.shape == expected.shape and np.allclose(each, expected) for each in drawn)


def test_segments_and_differences_are_points_with_their_intervals(ev):
    (points,) = marks(ev, "segments", model="a")
    found = [ev.get("roc_auc", segment=name) for name in ev.segments]
    assert sorted(points.low) == pytest.approx(sorted(each.low for each in found))
    (points,) = marks(ev, "comparison", metrics="roc_auc")
    areas = [sk.roc_auc_score(TRUTH, DATA[model]) for model in "ab"]
    assert points.x == pytest.approx([areas[1] - areas[0]])


@pytest.mark.parametrize("task", TASKS)
def test_every_chart_draws_in_both_renderers_and_leaves_settings_alone(task, pyplot):
    ev, before = awkward(task), dict(matplotlib.rcParams)
    assert applicable(ev._context) == list(CHARTS)
    for name in CHARTS:
        first = np.ravel(getattr(ev.plot, name)())[0]
        first.figure.canvas.draw()
        assert first.has_data()
        assert getattr(ev.plot, name)(backend="plotly").data
        pyplot.close("all")
    assert dict(matplotlib.rcParams) == before


def test_labels_appear_as_typed():
    ev = awkward("multiclass")
    for name in ("confusion", "segments"):
        texts = re.findall(r">([^<]+)</text>", to_svg(chart(ev._context, name)))
        assert set(AWKWARD) <= set(map(html.unescape, texts))
    legend = html.unescape(to_svg(chart(ev._context, "roc", model=ev.baseline)))
    assert all(f">{label}: AUC" in legend for label in AWKWARD)
    names = [trace.name or "" for trace in ev.plot.roc(model=ev.baseline, backend="plotly").data]
    assert not any("<b>" in name or "</script>" in name for name in names)
    assert set(AWKWARD) <= {html.unescape(name).partition(": AUC")[0] for name in names}


def test_given_axes_are_drawn_on_and_returned(ev, pyplot):
    figure, (left, right) = pyplot.subplots(1, 2)
    assert ev.plot.roc(ax=left) is left
    assert (pyplot.get_fignums(), right.has_data()) == ([figure.number], False)


@pytest.mark.parametrize(
    ("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<")]
)
def test_files_need_no_pyplot_figure(tmp_path, pyplot, format, start):
    ev = clfeval.evaluate(truth=TRUTH, prediction=SCORE >= 0.5)
    assert ev.to_plots(tmp_path / "new", format) == [path := tmp_path / f"new/confusion.{format}"]
    assert (path.read_bytes().startswith(start), pyplot.get_fignums()) == (True, [])


@pytest.mark.parametrize(
    "rows",
    [
        {"truth": [1, 1, 1], "score": [0.2, 0.5, 0.9]},
        {"truth": [0, 1, 0, 1], "score": [0.5] * 4},
        {"truth": [0, 1], "score": [0.0, 1.0]},
        {"truth": [0, 1, 1], "score": [700, 520, 610], "direction": "lower"},
        {"truth": [0, 1, 1], "score": ["A", "C", "B"], "grades": list("ABC")},
    ],
    ids=["one class", "one score", "perfect", "points", "grades"],
)
def test_odd_inputs_still_draw(rows):
    ev = clfeval.evaluate(**rows)
    assert all("nan" not in to_svg(chart(ev._context, name)) for name in applicable(ev._context))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda plot: plot.calibration(), "probabilities"),
        (lambda plot: plot.segments(), "by="),
        (lambda plot: plot.roc(model="other"), "other"),
        (lambda plot: plot.roc(backend="bokeh"), "plotly"),
    ],
)
def test_a_chart_that_cannot_be_drawn_says_why(call, message):
    with pytest.raises(clfeval.InputError, match=message):
        call(clfeval.evaluate(truth=TRUTH, score=SCORE * 1000).plot)


def test_of_many_classes_the_worst_are_shown():
    data = multiclass(3000, 30)
    ev = clfeval.evaluate(truth=data["y"], score=data["a"], metrics=[])
    areas = sk.roc_auc_score(data["y"], data["a"], multi_class="ovr", average=None)
    found = chart(ev._context, "roc")
    assert "6 worst of 30" in found.title
    names = [line.label.partition(":")[0] for line in found.panels[0].find("data")]
    assert names[:6] == list(map(str, areas.argsort()[:6]))
    assert "of 30 classes" in to_svg(chart(ev._context, "confusion"))


def test_of_many_segments_some_are_shown():
    data = binary(3000)
    ev = clfeval.evaluate(truth=data["y"], score=data["a"], by=np.arange(3000) % 60, metrics=[])
    found = chart(ev._context, "segments")
    assert (len(found.panels[0].find("data")[0].x), "of 60" in found.title) == (20, True)


def test_one_axes_is_divided_for_several_panels(ev, pyplot):
    figure, ax = pyplot.subplots()
    assert list(ev.plot.ks(ax=ax)) == figure.axes != [ax]


def test_letters_that_no_font_has_get_one_warning(pyplot):
    ev = clfeval.evaluate(truth=TRUTH, score={"\U0010fffa": SCORE, "b": SCORE}, metrics=[])
    with pytest.warns(UserWarning, match="No installed font") as caught:
        ev.plot.roc()
    assert len(caught) == 1
