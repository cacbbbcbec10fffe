"""The calls of scikit-plot and yellowbrick, checked against scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

import clfeval
from clfeval import plots
from tests.samples import binary, multiclass

TWO, MANY = binary(), multiclass()
TRUTH, CHANCES = TWO["y"], np.column_stack([1 - TWO["a"], TWO["a"]])

pytestmark = pytest.mark.usefixtures("pyplot")


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_confusion_matrix():
    predicted = MANY["a"].argmax(axis=1)
    ax = plots.plot_confusion_matrix(MANY["y"], predicted, title="Mine")
    expected = sk.confusion_matrix(MANY["y"], predicted).ravel().tolist()
    assert ([int(text.get_text()) for text in ax.texts], ax.get_title()) == (expected, "Mine")


def test_roc_of_each_class_and_the_averages():
    ax = plots.plot_roc(MANY["y"], MANY["a"], classes_to_plot=[1, 3])
    areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in ax.lines]
    marks = np.eye(4)[MANY["y"]]
    by_class = sk.roc_auc_score(marks, MANY["a"], average=None)
    for area in (
        by_class[1],
        by_class[3],
        by_class.mean(),
        sk.roc_auc_score(marks, MANY["a"], average="micro"),
    ):
        assert np.isclose(areas, area, atol=1e-3).any()


def test_precision_and_recall_of_each_class():
    entries = " ".join(legend(plots.plot_precision_recall(MANY["y"], MANY["a"])))
    by_class = sk.average_precision_score(np.eye(4)[MANY["y"]], MANY["a"], average=None)
    assert all(f"{value:.3f}" in entries for value in by_class)


def test_ks():
    gap = ks_2samp(TWO["a"][TRUTH == 1], TWO["a"][TRUTH == 0]).statistic
    assert f"KS statistic: {gap:.3f}" in " ".join(legend(plots.plot_ks_statistic(TRUTH, CHANCES)))


@pytest.mark.parametrize(("plot", "over"), [("plot_cumulative_gain", 1), ("plot_lift_curve", 0.2)])
def test_gain_and_lift_in_the_top_fifth(plot, over):
    captured = TRUTH[np.argsort(-TWO["a"])[:60]].sum() / TRUTH.sum()
    heights = [
        np.interp(0.2, *line.get_data()) for line in getattr(plots, plot)(TRUTH, CHANCES).lines
    ]
    assert np.isclose(heights, captured / over).any()


def test_calibration_curves():
    ax = plots.plot_calibration_curve(TRUTH, [CHANCES, TWO["b"]], ["first", "second"], n_bins=5)
    (line,) = (line for line in ax.lines if line.get_label() == "second")
    assert line.get_ydata() == pytest.approx(calibration_curve(TRUTH, TWO["b"], n_bins=5)[0])


def test_a_two_class_chart_refuses_more():
    with pytest.raises(clfeval.InputError, match="is for two"):
        plots.plot_ks_statistic(MANY["y"], MANY["a"])


def test_discrimination_threshold(tmp_path):
    features, truth = make_classification(300, random_state=0)
    folds = StratifiedKFold(3)
    chart = plots.DiscriminationThreshold(LogisticRegression(), cv=folds, exclude="queue_rate")
    chart.fit(features, truth).show(tmp_path / "chart.png")
    scores = []
    for train, test in folds.split(features, truth):
        model = LogisticRegression().fit(features[train], truth[train])
        scores.append(sk.f1_score(truth[test], model.predict(features[test])))
    at_half = np.interp(0.5, chart.thresholds_, chart.cv_scores_["fscore"])
    assert at_half == pytest.approx(np.median(scores))
    assert "queue_rate" not in chart.cv_scores_
    assert chart.score(features, truth) == (chart.predict(features) == truth).mean()
    assert (tmp_path / "chart.png").stat().st_size > 1000


def test_columns_are_in_the_order_of_predict_proba():
    labels = np.array(["No", "Unsure", "Yes", "absent"])
    ax = plots.plot_roc(labels[MANY["y"]], MANY["a"], plot_micro=False, plot_macro=False)
    areas = sk.roc_auc_score(np.eye(4)[MANY["y"]], MANY["a"], average=None)
    right = [f"Class {name} (AUC = {area:.3f})" for name, area in zip(labels, areas, strict=True)]
    assert legend(ax)[:4] == right


def test_a_calibration_curve_refuses_columns_of_absent_classes():
    rows = MANY["y"] >= 2
    with pytest.raises(clfeval.InputError, match="y_true has two labels"):
        plots.plot_calibration_curve(MANY["y"][rows], [MANY["a"][rows]])
