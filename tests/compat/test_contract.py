"""What all the functions promise: their signatures, their refusals, and their use as scorers."""

import inspect
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, cross_validate

import clfeval as c
from tests.compat.originals import HOMES, original

nan = np.nan
PUBLIC = [name for name in c.compat.__all__ if inspect.isfunction(getattr(c, name))]
DROP_INS = [name for name in PUBLIC if any(hasattr(home, name) for home in HOMES)]
TABLES = ("coverage_error", "label_ranking_loss", "label_ranking_average_precision_score")
OF_ROWS = [name for name in PUBLIC if name not in ("auc", "make_index_balanced_accuracy")]


def test_signatures_are_the_originals():
    assert len(DROP_INS) == 41
    for name in DROP_INS:
        ours, theirs = (inspect.signature(f).parameters for f in (getattr(c, name), original(name)))
        kept = [each for each in theirs.values() if each.default != "deprecated"]
        assert [(p.name, p.kind) for p in ours.values()] == [(p.name, p.kind) for p in kept]
        for each in kept:
            # y_proba has a default only for the sake of its deprecated name.
            assert each.name == "y_proba" or repr(ours[each.name].default) == repr(each.default)


def test_importing_them_loads_only_numpy():
    heavy = "{'scipy', 'polars', 'pandas', 'sklearn', 'matplotlib'}"
    code = f"import sys, clfeval.compat; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def good_call(name):
    """The function, and arguments that it accepts."""
    function, truth = getattr(c, name), np.array([0.0, 1, 1, 0])
    parameters = list(inspect.signature(function).parameters)
    other = np.array([0.0, 1, 0, 1] if parameters[1] in ("y_pred", "y2") else [0.2, 0.7, 0.4, 0.5])
    if name in TABLES:
        truth, other = np.c_[truth, 1 - truth], np.c_[other, 1 - other]
    needs = {"beta": 2, "metric_func": c.f1_score, "k": 1}
    options = {key: value for key, value in needs.items() if key in parameters}
    if "sample_weight" in parameters:
        options["sample_weight"] = np.array([1.0, 2, 3, 4])
    return function, {parameters[0]: truth, parameters[1]: other}, options


def spoiled(values, bad):
    changed = values.astype(object if bad is None else float)
    changed[2] = bad
    return changed


@pytest.mark.parametrize("name", OF_ROWS)
def test_malformed_rows_are_refused_by_name(name):
    function, rows, options = good_call(name)
    given = {**rows, **options}
    for key in [*rows, *{"sample_weight"} & set(options)]:
        values = given[key]
        values.flags.writeable = False
        wrong = [values[:3], values[:0], np.ones((4, 2, 2)), 1.0, "text", [[1], [0, 1], [1], [0]]]
        wrong += [spoiled(values, bad) for bad in (nan, np.inf, None)]
        wrong += [np.ma.masked_equal(values, values.flat[1])]
        if key == "sample_weight":
            wrong += [spoiled(values, -1), values * 0]
        elif key in ("y_true", "y_pred", "y1", "y2"):
            wrong += [spoiled(values, 0.5)]
        for bad in wrong:
            with pytest.raises(c.InputError, match=key):
                function(**{**given, key: bad})
    function(**given)


@pytest.mark.parametrize("name", OF_ROWS)
def test_a_mistyped_positive_label_is_refused(name):
    function, rows, options = good_call(name)
    parameters = inspect.signature(function).parameters
    if "pos_label" in parameters:
        options |= {"average": "binary"} if "y_pred" in rows else {}
        with pytest.raises(c.InputError, match="Yes"):
            function(**rows, **options, pos_label="Yes")
    for option in {"average", "strategy", "zero_division", "weights"} & set(parameters):
        with pytest.raises(c.InputError, match=f"{option}='typo' is not known"):
            function(**rows, **{**options, option: "typo"})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: c.accuracy_score(["a", nan, "b"], ["a", nan, "a"]), "no value in 1 of 3"),
        (lambda: c.accuracy_score(["0", "1"], [0, 1]), "y_true holds text"),
        (lambda: c.accuracy_score([0, 1], np.eye(2)), "same form"),
        (lambda: c.accuracy_score(2 * np.eye(2), np.eye(2)), "Give 0 or 1"),
        (lambda: c.accuracy_score(2 * scipy.sparse.eye_array(2), np.eye(2)), "Give 0 or 1"),
        (lambda: c.f1_score([0, 1, 2], [0, 1, 2]), "3 labels.*Set average"),
        (lambda: c.f1_score([0, 1], [0, 1], labels=["0"], average=None), "labels holds text"),
        (lambda: c.f1_score([0, 1], [0, 1], labels=[], average=None), "labels is empty"),
        (lambda: c.f1_score(np.eye(2), np.eye(2), labels=[2], average=None), "from 0 to 1"),
        (lambda: c.confusion_matrix([0, 1], [0, 1], labels=[0, 1, 1]), "repeats 1"),
        (lambda: c.class_likelihood_ratios([0, 1], [0, 1], labels=[0, 5]), "data holds 1"),
        (lambda: c.roc_auc_score([0, 1, 2, 0], [0.1, 0.9, 0.5, 0.4]), "a column for each"),
        (lambda: c.roc_auc_score([0, 1], np.eye(2)), r"y_score\[:, 1\]"),
        (lambda: c.roc_auc_score([0, 1, 2], 2 * np.eye(3), multi_class="ovr"), "sum other than 1"),
        (lambda: c.gini_score(["fraud", "ok"], [0.9, 0.1]), "Say which is positive"),
        (lambda: c.brier_score_loss(["no", "yes"], [0.1, 0.9], pos_label="Yes"), "not among"),
        (lambda: c.brier_score_loss([0, 1], [-2.0, 3.0]), "outside 0 to 1"),
        (lambda: c.calibration_curve([0, 1, 1], [-3.0, nan, 7.0]), "no value"),
        (lambda: c.calibration_curve([0, 1], [0, 1], n_bins=10**9), "from 1 to"),
        (lambda: c.metric_at_thresholds([1, 2], [0, 1], c.f1_score), "y_true == 2"),
        (lambda: c.classification_report_imbalanced([0, 2], [0, 2], target_names="abc"), "3 names"),
        (
            lambda: c.classification_report(*[["accuracy", "b"]] * 2, output_dict=True),
            "two entries",
        ),
    ],
)
def test_refusals_name_the_cause(call, message):
    with pytest.raises(c.InputError, match=message):
        call()


def test_bytes_are_not_taken_for_other_text():
    with pytest.raises(TypeError, match="Decode"):
        c.accuracy_score([b"a", b"b"], ["a", "b"])


def test_stored_zeros_and_repeats_in_a_sparse_table_are_left_as_they_are():
    table = scipy.sparse.csr_array(([0.5, 0, 0.5, 1], [1, 0, 1, 0], [0, 3, 4]), shape=(2, 2))
    assert c.accuracy_score(table, [[0, 1], [1, 0]]) == 1
    assert (table.data.tolist(), table.indices.tolist()) == ([0.5, 0, 0.5, 1], [1, 0, 1, 0])


def scorers(home):
    chances = {"response_method": "predict_proba"}
    balanced = home("make_index_balanced_accuracy")()(home("geometric_mean_score"))
    return {
        "auc": make_scorer(home("roc_auc_score"), **chances),
        "ap": make_scorer(home("average_precision_score"), pos_label="bad", **chances),
        "loss": make_scorer(home("log_loss"), greater_is_better=False, **chances),
        "f2": make_scorer(home("fbeta_score"), beta=2, pos_label="bad"),
        "iba": make_scorer(balanced),
    }


def test_as_scorers():
    features, truth = make_classification(120, flip_y=0.2, random_state=0)
    truth, model = np.array(["good", "bad"])[truth], LogisticRegression()
    ours, theirs = scorers(lambda name: getattr(c, name)), scorers(original)
    got, expected = (
        cross_validate(model, features, truth, scoring=s, cv=2) for s in (ours, theirs)
    )
    search = GridSearchCV(model, {"C": [1.0]}, scoring=ours, refit="auc", cv=2, n_jobs=2)
    found = search.fit(features, truth).cv_results_
    for name in ours:
        assert got[f"test_{name}"] == pytest.approx(expected[f"test_{name}"])
        assert found[f"mean_test_{name}"][0] == pytest.approx(expected[f"test_{name}"].mean())
