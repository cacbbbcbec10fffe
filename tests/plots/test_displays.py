"""scikit-learn's displays: the same arguments, data, attributes and labels."""

import inspect

import numpy as np
import pytest
import sklearn.calibration
import sklearn.metrics
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate

from clfeval import plots

FEATURES, CODES = make_classification(300, random_state=0)
TRUTH = np.array(["no", "yes"])[CODES]
MODEL = LogisticRegression().fit(FEATURES, TRUTH)
FIELDS = {
    "RocCurveDisplay": ["fpr", "tpr", "roc_auc"],
    "PrecisionRecallDisplay": ["precision", "recall", "average_precision"],
    "DetCurveDisplay": ["fpr", "fnr"],
    "CalibrationDisplay": ["prob_true", "prob_pred"],
    "ConfusionMatrixDisplay": ["confusion_matrix"],
}
# What the originals take only to warn that it is deprecated.
DEPRECATED = {"y_pred", "estimator_name", "kwargs"}

pytestmark = pytest.mark.usefixtures("pyplot")


def both(name):
    home = sklearn.calibration if name == "CalibrationDisplay" else sklearn.metrics
    return getattr(plots, name), getattr(home, name)


def words(ax):
    legend = ax.get_legend()
    entries = sorted(text.get_text() for text in legend.get_texts()) if legend else []
    return ax.get_xlabel(), ax.get_ylabel(), entries


def assert_alike(name, ours, theirs):
    for field in FIELDS[name]:
        assert getattr(ours, field) == pytest.approx(getattr(theirs, field))
    assert words(ours.ax_) == words(theirs.ax_)
    assert ours.figure_ is ours.ax_.figure


@pytest.mark.parametrize("name", FIELDS)
@pytest.mark.parametrize("method", ["__init__", "plot", "from_predictions", "from_estimator"])
def test_every_argument_is_taken(name, method):
    ours, theirs = (inspect.signature(getattr(kind, method)).parameters for kind in both(name))
    assert set(theirs) - set(ours) <= DEPRECATED


@pytest.mark.parametrize("name", FIELDS)
def test_from_an_estimator(name):
    assert_alike(name, *(kind.from_estimator(MODEL, FEATURES, TRUTH) for kind in both(name)))


@pytest.mark.parametrize("name", list(FIELDS)[:4])
def test_from_scores_for_the_other_class(name):
    score = MODEL.predict_proba(FEATURES)[:, 0]
    options = {"pos_label": "no", "name": "mine"}
    assert_alike(name, *(kind.from_predictions(TRUTH, score, **options) for kind in both(name)))


def test_the_matrix_has_the_same_texts():
    options = {"normalize": "true", "sample_weight": np.linspace(1, 2, 300), "values_format": ".1%"}
    ours, theirs = (
        kind.from_predictions(TRUTH, MODEL.predict(FEATURES), **options)
        for kind in both("ConfusionMatrixDisplay")
    )
    texts = [[text.get_text() for text in display.text_.ravel()] for display in (ours, theirs)]
    assert texts[0] == texts[1]


def test_curves_share_axes_and_take_matplotlibs_keywords():
    first = plots.RocCurveDisplay.from_estimator(MODEL, FEATURES, TRUTH, plot_chance_level=True)
    second = plots.RocCurveDisplay(fpr=[0, 0.2, 1], tpr=[0, 0.7, 1], name="other")
    second.plot(first.ax_, curve_kwargs={"color": "red"})
    assert second.line_.get_color() == "red"
    assert len(words(first.ax_)[2]) == 3


def test_a_curve_for_each_fold():
    folds = cross_validate(MODEL, FEATURES, CODES, return_estimator=True, return_indices=True)
    ours, theirs = (
        kind.from_cv_results(folds, FEATURES, CODES) for kind in both("RocCurveDisplay")
    )
    assert ours.roc_auc == pytest.approx(theirs.roc_auc)
    assert len(ours.line_) == 5


def test_each_folds_precision_is_for_the_chosen_class_and_weights():
    folds = cross_validate(MODEL, FEATURES, TRUTH, return_estimator=True, return_indices=True)
    weight = np.linspace(1, 2, 300)
    display = plots.PrecisionRecallDisplay.from_cv_results(
        folds, FEATURES, TRUTH, sample_weight=weight, pos_label="no"
    )
    for k, rows in enumerate(folds["indices"]["test"]):
        is_no, score = TRUTH[rows] == "no", folds["estimator"][k].predict_proba(FEATURES[rows])
        area = sklearn.metrics.average_precision_score(
            is_no, score[:, 0], sample_weight=weight[rows]
        )
        assert display.average_precision[k] == pytest.approx(area)
        rate = np.average(is_no, weights=weight[rows])
        assert display.prevalence_pos_label[k] == pytest.approx(rate)
