"""The metrics of predicted labels against their originals."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse

import clfeval
from tests.compat.originals import (
    BINARY_CODINGS,
    assert_same,
    compare,
    every_class,
    indicators,
    label_pair,
    maybe_sparse,
    original,
    outcome,
    pick,
    weights,
)

PER_CLASS = [
    "precision_score",
    "recall_score",
    "f1_score",
    "fbeta_score",
    "jaccard_score",
    "precision_recall_fscore_support",
]
TRIALS = 40


def trials(count=TRIALS):
    return (np.random.default_rng(seed) for seed in range(count))


def some_labels(rng, classes):
    return pick(rng, [None, None, rng.permutation(classes)[: rng.integers(1, len(classes) + 1)]])


def any_task(rng):
    """Truth, predictions, classes and weights."""
    if rng.random() < 0.4:
        rows, labels = pick(rng, [3, 30]), pick(rng, [2, 5])
        pair = [maybe_sparse(rng, indicators(rng, rows, labels)) for _ in range(2)]
        return *pair, np.arange(labels), weights(rng, rows)
    truth, predicted, classes = label_pair(rng, pick(rng, [2, 3, 6]))
    return truth, predicted, classes, weights(rng, len(truth))


def per_class_options(rng, name):
    substitutes = ["warn", 0, 1.0] + [np.nan] * (name != "jaccard_score")
    beta = {"beta": pick(rng, [0, 0.5, 2, np.inf])} if "fbeta" in name or "fscore" in name else {}
    # At these two the original takes 0/0 as 0 without its warning.
    silent = name == "fbeta_score" and beta["beta"] in (0, np.inf)
    return {"zero_division": pick(rng, substitutes[silent:]), **beta}


@pytest.mark.parametrize("name", PER_CLASS)
def test_averages(name):
    for rng in trials(60):
        truth, predicted, classes, weight = any_task(rng)
        average = pick(rng, [None, "micro", "macro", "weighted", "samples"])
        options = {"labels": some_labels(rng, classes), **per_class_options(rng, name)}
        compare(rng, name, truth, predicted, average=average, sample_weight=weight, **options)


@pytest.mark.parametrize("name", PER_CLASS)
def test_one_class_of_two(name):
    for rng in trials(25):
        truth, predicted, classes = label_pair(rng, 2, pick(rng, [None, *BINARY_CODINGS]))
        options = {"pos_label": pick(rng, classes.tolist()), **per_class_options(rng, name)}
        weight = weights(rng, len(truth))
        compare(rng, name, truth, predicted, average="binary", sample_weight=weight, **options)


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("accuracy_score", {"normalize": [True, False]}),
        ("zero_one_loss", {"normalize": [True, False]}),
        ("hamming_loss", {}),
        ("matthews_corrcoef", {}),
        ("balanced_accuracy_score", {}),
        ("confusion_matrix", {"normalize": [None, "true", "pred", "all"], "labels": []}),
        ("multilabel_confusion_matrix", {"samplewise": [True, False], "labels": []}),
        (
            "cohen_kappa_score",
            {
                "weights": [None, "linear", "quadratic"],
                "replace_undefined_by": [np.nan, 0.5],
                "labels": [],
            },
        ),
    ],
)
def test_whole_task(name, choices):
    for rng in trials(60):
        truth, predicted, classes, weight = any_task(rng)
        options = {
            key: pick(rng, values) if values else some_labels(rng, classes)
            for key, values in choices.items()
        }
        if scipy.sparse.issparse(truth) or scipy.sparse.issparse(predicted):
            if name in ("matthews_corrcoef", "balanced_accuracy_score", "confusion_matrix"):
                continue
            if name == "cohen_kappa_score":
                continue
        compare(rng, name, truth, predicted, sample_weight=weight, **options)


def test_adjusted_balanced_accuracy_and_likelihood_ratios():
    for rng in trials():
        coding = pick(rng, [*BINARY_CODINGS, np.array(["no", "yes"])])
        truth, predicted = every_class(rng, coding, 6), rng.choice(coding, 6)
        weight = pick(rng, [None, rng.random(6)])
        compare(
            rng, "balanced_accuracy_score", truth, predicted, adjusted=True, sample_weight=weight
        )
        substitute = pick(rng, [np.nan, 1.0, {"LR+": np.inf, "LR-": 0.0}])
        options = {"labels": pick(rng, [None, coding[::-1]]), "replace_undefined_by": substitute}
        compare(rng, "class_likelihood_ratios", truth, predicted, sample_weight=weight, **options)


@pytest.mark.parametrize(
    "name",
    [
        "sensitivity_score",
        "specificity_score",
        "sensitivity_specificity_support",
        "geometric_mean_score",
    ],
)
def test_imbalanced_rates_count_weights_as_repeated_rows(name):
    for rng in trials():
        classes = label_pair(rng, pick(rng, [2, 4]))[2]
        truth, predicted = every_class(rng, classes, 12), rng.choice(classes, 12)
        options = {"average": pick(rng, [None, "micro", "macro", "weighted", "binary"])}
        if options["average"] == "binary":
            options["pos_label"] = classes[-1].item()
        else:
            options["labels"] = some_labels(rng, classes)
        if name == "geometric_mean_score" and rng.random() < 0.4:
            options = {"labels": some_labels(rng, classes), "correction": pick(rng, [0.0, 0.01])}
        if compare(rng, name, truth, predicted, **options) is not None:
            count = rng.integers(1, 4, 12)
            got = getattr(clfeval, name)(truth, predicted, sample_weight=count, **options)
            assert_same(
                got, original(name)(truth.repeat(count), predicted.repeat(count), **options)
            )


def test_ordinal_error():
    for rng in trials(15):
        classes = np.array([-2, 1, 2, 7])
        truth, predicted = every_class(rng, classes, 20), rng.choice(classes, 20)
        weight = pick(rng, [None, rng.random(20)])
        compare(rng, "macro_averaged_mean_absolute_error", truth, predicted, sample_weight=weight)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("geometric_mean_score", {}),
        ("geometric_mean_score", {"average": None}),
        ("accuracy_score", {}),
        ("jaccard_score", {}),
        ("f1_score", {"pos_label": 0}),
        ("recall_score", {"average": "weighted"}),
        ("matthews_corrcoef", {}),
    ],
)
def test_index_balanced_accuracy(name, options):
    for rng in trials(4):
        truth, predicted = (every_class(rng, np.arange(2), 30) for _ in range(2))
        settings = {"alpha": rng.random(), "squared": pick(rng, [True, False])}
        ours = clfeval.make_index_balanced_accuracy(**settings)(getattr(clfeval, name))
        theirs = original("make_index_balanced_accuracy")(**settings)(original(name))
        assert_same(ours(truth, predicted, **options), theirs(truth, predicted, **options))


def test_npv_is_the_precision_of_the_negatives():
    for rng in trials(20):
        truth, predicted = (indicators(rng, 20, 3).astype(int) for _ in range(2))
        average = pick(rng, [None, "micro", "macro", "samples"])
        options = {"average": average, "sample_weight": weights(rng, 20), "zero_division": 1}
        got = clfeval.npv_score(maybe_sparse(rng, truth), predicted, **options)
        assert_same(got, original("precision_score")(1 - truth, 1 - predicted, **options))


@pytest.mark.parametrize("name", ["classification_report", "classification_report_imbalanced"])
def test_reports(name):
    for rng in trials(30):
        classes = label_pair(rng, pick(rng, [2, 5]))[2]
        truth = every_class(rng, classes, 37)
        predicted, weight = np.r_[truth[:9], rng.choice(classes, 28)], None
        if name == "classification_report":
            weight = weights(rng, 37)
            if rng.random() < 0.3:
                truth, predicted = (indicators(rng, 37, len(classes)) for _ in range(2))
                classes = np.arange(len(classes))
        labels = some_labels(rng, classes)
        names = [f"a long name {k}" for k in range(len(classes if labels is None else labels))]
        options = {
            "labels": labels,
            "target_names": pick(rng, [None, names]),
            "digits": pick(rng, [2, 4, 7]),
            "output_dict": pick(rng, [True, False]),
            "zero_division": pick(rng, ["warn", 0, 1]),
        }
        args = (truth, predicted)
        got = outcome(getattr(clfeval, name), *args, sample_weight=weight, **options)[0]
        assert_same(got, outcome(original(name), *args, sample_weight=weight, **options)[0])


def test_result_types():
    truth, predicted = [0, 1, 1, 2], [0, 1, 2, 2]
    for weight in (None, [1, 2, 3, 4], [0.5, 1, 1, 1]):
        for name, part in [
            ("confusion_matrix", np.s_[:]),
            ("multilabel_confusion_matrix", np.s_[:]),
            ("precision_recall_fscore_support", 3),
        ]:
            got = getattr(clfeval, name)(truth, predicted, sample_weight=weight)[part]
            assert got.dtype == original(name)(truth, predicted, sample_weight=weight)[part].dtype
    for name in ("f1_score", "jaccard_score", "specificity_score", "geometric_mean_score"):
        got = getattr(clfeval, name)(truth, predicted, average="macro")
        assert type(got) is type(original(name)(truth, predicted, average="macro"))


@pytest.mark.parametrize("classes", [2, 10, 300])
def test_many_blocks(classes):
    rng = np.random.default_rng(classes)
    truth, predicted = rng.integers(classes, size=(2, 300_000))
    for weight in (None, rng.random(300_000)):
        expected = np.zeros((classes, classes))
        np.add.at(expected, (truth, predicted), 1 if weight is None else weight)
        assert_same(clfeval.confusion_matrix(truth, predicted, sample_weight=weight), expected)
        got = clfeval.recall_score(truth, predicted, sample_weight=weight, average=None)
        assert_same(got, expected.diagonal() / expected.sum(axis=1))


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def test_fifty_thousand_classes_need_no_matrix():
    truth, predicted = np.random.default_rng(0).integers(50_000, size=(2, 1_000_000))

    def work():
        clfeval.precision_recall_fscore_support(truth, predicted, zero_division=0)
        clfeval.cohen_kappa_score(truth, predicted, labels=np.arange(40_000))
        clfeval.matthews_corrcoef(truth, predicted)
        clfeval.macro_averaged_mean_absolute_error(truth, predicted)
        with pytest.raises(clfeval.InputError, match="at most 25,000"):
            clfeval.confusion_matrix(truth, predicted)
        with pytest.raises(clfeval.InputError, match="at most 5,000"):
            clfeval.cohen_kappa_score(truth, predicted, weights="linear")

    assert peak_megabytes(work) < 100


def test_sparse_tables_stay_sparse():
    size = 100_000
    truth = scipy.sparse.eye_array(size, format="csr")
    predicted = truth + scipy.sparse.eye_array(size, k=1, format="csr")

    def work():
        assert clfeval.recall_score(truth, predicted, average="samples") == 1
        assert clfeval.precision_score(truth, predicted, average="micro") == size / (2 * size - 1)
        assert clfeval.accuracy_score(truth, predicted) == 1 / size

    assert peak_megabytes(work) < 50
