"""What evaluate() accepts, and how it refuses the rest."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pytest import approx

import clfeval
from clfeval.analyses.metrics import metric_table
from clfeval.io.labels import encode
from clfeval.io.origin import Origin
from tests.samples import assert_same, multiclass

Y, P = [0, 1, 0, 1], [0.1, 0.4, 0.5, 0.8]
ANIMALS = {"truth": ["cat", "dog", "eel", "cat"]}
SOFTMAX = np.array([[0.7, 0.2, 0.1], [0.1, 0.6, 0.3], [0.2, 0.5, 0.3], [0.5, 0.1, 0.4]])


class Tensor:
    """Has what a deep-learning tensor has, and like one refuses export while on a device."""

    def __init__(self, values, attached=True, device=2):
        self.values, self.attached, self.device, self.dtype = (
            np.asarray(values),
            attached,
            device,
            "float32",
        )

    def detach(self):
        return Tensor(self.values, False, self.device)

    def cpu(self):
        return Tensor(self.values, self.attached, 1)

    def __dlpack_device__(self):
        return self.device, 0

    def __dlpack__(self, **options):
        if self.attached or self.device != 1:
            raise BufferError
        return self.values.__dlpack__(**options)


@pytest.mark.parametrize(
    "truth",
    [
        Tensor(Y),
        np.array(Y, ">i4"),
        np.array(Y, np.uint64),
        np.array(Y, np.float32)[:, None],
        np.ma.array(Y),
        pd.Series(Y, dtype="category"),
        pd.Series(Y, dtype="object"),
        pd.Series(Y, dtype="int64[pyarrow]"),
        pd.array(np.array(Y, bool), "boolean"),
        pd.Categorical(["no", "yes"] * 2, ["yes", "maybe", "no"]),
        pl.Series(["no", "yes"] * 2, dtype=pl.Enum(["yes", "no"])),
        pl.Series(["no", " Yes"] * 2, dtype=pl.Categorical),
        pa.chunked_array([["false", "TRUE"], ["False", "true"]]),
        pa.array(["0", "1"] * 2).dictionary_encode(),
        np.array([b"no", b"yes"] * 2),
        np.array(["no", "yes"] * 2, np.dtypes.StringDType()),
    ],
)
def test_kinds_of_truth(truth):
    assert clfeval.evaluate(truth=truth, score=Tensor(P))["roc_auc"].value == 0.75


@pytest.mark.parametrize(
    "values",
    [
        [0, 1],
        [-1, 1],
        [5, 9, 700],
        [-128, 127],
        [2**62, -(2**62)],
        [0.5, 1.0],
        ["é", "b", "ab"],
        list(map(str, range(900))),
    ],
)
@pytest.mark.parametrize("rows", [10, 300_000])
def test_labels_are_coded_as_numpy_would(values, rows):
    labels = np.random.default_rng(0).choice(values[1:], rows)
    labels = np.append(labels, values[0])  # One class turns up only at the very end.
    for each in (labels, labels.astype(np.int8) if values[0] == -128 else labels.tolist()):
        found = encode(each, Origin("y"))
        assert found.classes.tolist() == np.unique(labels).tolist()
        assert (found.classes[found.codes] == labels).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"truth": list("abab")}, "'a' and 'b'. Say which is positive: positive='a'"),
        ({"truth": [1, 2, 1, 2]}, "Say which is positive"),
        ({"truth": list("abab"), "positive": "c"}, "positive='c' is not a label"),
        ({"truth": list("aaaa"), "positive": "A"}, "positive='A' is not a label"),
        ({"truth": [0, 1, 2, 1]}, "3 labels.*first at position"),
        ({"truth": list("aAbb"), "positive": "b"}, "'A' and 'a' differ only in case"),
        ({"truth": [0, None, 1, None]}, "no value in 2 of 4 rows, first at position 1"),
        ({"truth": ["no", np.nan, "yes", "no"]}, "no value in 1 of 4"),
        ({"truth": pd.Series([0, pd.NA, 1, 1], dtype="Int64")}, "no value in 1 of 4"),
        ({"truth": pl.Series(["no", None, "yes", "no"])}, "no value in 1 of 4"),
        ({"truth": ["no", 1, "yes", 0]}, "mixes types"),
        ({"score": [0.1, 0.2, np.nan, 0.3]}, "score has no value.*missing='drop'"),
        ({"score": np.ma.array(P, mask=Y)}, "no value in 2 of 4"),
        ({"score": [0.1, np.inf, 0, 0]}, "infinite value in 1 of 4"),
        ({"score": [0.1, "high", 0, 0]}, "other than a number"),
        ({"score": P[:3]}, "truth has 4 rows but score has 3"),
        ({"truth": [], "score": []}, "empty"),
        ({"score": [2, 1, 0, 3], "score_kind": "probability"}, "outside 0 to 1 in 2 of 4"),
        ({"score_kind": "logit", "direction": "lower"}, "does not fit"),
        ({"weight": [1, -1, 1, 1]}, "negative value in 1 of 4"),
        ({"weight": [0, 0, 0, 0]}, "zero in every row"),
        ({"count": [1, 1.5, 1, 1]}, "whole numbers"),
        ({"by": ["a", None, "a", "b"]}, "by has no value"),
        ({"prediction": [0, 1, 2, 1]}, "label outside the classes"),
        ({"score": None, "prediction": P}, "scores belong in score="),
        ({"score": None}, "nothing to evaluate"),
        ({"score": "p"}, "there is no dataframe"),
        ({"threshold": np.nan}, "not a finite number"),
        ({"baseline": "other"}, "no model 'other'"),
        ({"confidence": 95}, "between 0 and 1"),
        ({"resamples": 10**7}, "limit"),
        ({"direction": "up"}, "'higher' and 'lower'"),
        ({"score": [np.nan] * 4, "missing": "drop"}, "none is left"),
        ({**ANIMALS, "score": SOFTMAX, "positive": "cat"}, "for two classes"),
        ({**ANIMALS, "score": SOFTMAX[:, :2]}, "3 labels"),
        ({**ANIMALS, "score": SOFTMAX, "classes": ["cat", "dog", "fox"]}, "outside the classes"),
        ({**ANIMALS, "score": SOFTMAX / 2, "score_kind": "probability"}, "do not add up to 1"),
        ({"truth": list("abab"), "score": SOFTMAX}, "List the columns' classes"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(clfeval.InputError, match=message):
        clfeval.evaluate(**{"truth": Y, "score": P, **options})


def test_an_id_or_a_score_in_the_wrong_place_is_refused():
    ids, flags = np.arange(1000), np.arange(1000) % 2
    for options, cause in (
        ({"truth": ids, "score": ids}, "Is it an id"),
        ({"truth": ids, "prediction": flags}, "Is it an id"),
        ({"truth": ids / 1000, "score": ids}, "looks like scores"),
        ({"truth": flags, "score": ids, "by": ids}, "Is it an id"),
    ):
        with pytest.raises(clfeval.InputError, match=cause):
            clfeval.evaluate(**options)


def test_a_dropped_row_goes_for_every_model_with_its_label():
    frame = {"y": [*Y, 2, 1], "a": [*P, None, 0.0], "b": [*P, 0.3, np.inf]}
    ev = clfeval.evaluate(frame, truth="y", score=["a", "b"], missing="drop")
    assert ev.metrics("roc_auc")["value"].to_list() == [0.75, 0.75]
    assert (ev.rows, ev.notes[0]) == (4, "Dropped 2 rows with a missing or infinite value.")


@pytest.mark.parametrize(
    ("score", "threshold", "direction", "found"),
    [
        ([0.5, 0.4], 0.5, "higher", 1),
        (np.float32([0.7, 0.1]), 0.7, "higher", 1),
        (np.float32([0.7, 0.1]), np.float64(0.7), "higher", 1),
        ([601, 600], 600.5, "higher", 1),
        ([601, 600], 600, "lower", 1),
        ([2**60 + 1, 2**60], 2**60 + 1, "higher", 1),
        (np.uint8([200, 0]), -1, "higher", 2),
    ],
)
def test_thresholds(score, threshold, direction, found):
    ev = clfeval.evaluate(truth=[1, 1], score=score, threshold=threshold, direction=direction)
    assert ev["tp"].value == found


@pytest.mark.parametrize(
    "pattern", ["{}", "prob_{}", ".pred_{}", "probability({})", "{}_score", "P({})"]
)
def test_class_columns_are_matched_by_name(pattern):
    columns = {
        pattern.format(name): SOFTMAX[:, k] for k, name in ((2, "eel"), (0, "cat"), (1, "dog"))
    }
    ev = clfeval.evaluate({**ANIMALS, **columns}, truth="truth", class_scores="*")
    assert ev["log_loss"].value == approx(-np.log([0.7, 0.6, 0.3, 0.5]).mean())


def test_names_that_end_alike_are_told_apart():
    frame = {"y": [1, 11, 0, 1], "p11": SOFTMAX[:, 1], "p1": SOFTMAX[:, 0], "p0": SOFTMAX[:, 2]}
    assert clfeval.evaluate(frame, truth="y", class_scores="p*")["accuracy"].value == 0.75


@pytest.mark.parametrize(
    ("names", "classes"),
    [
        (["a", "b", "c"], None),
        (["cat", "dog", "eel", "prob_cat"], None),
        (["p_cat", "p_dog", "q_eel"], None),
        (["dog", "cat", "other"], ["cat", "dog", "eel"]),
    ],
)
def test_ambiguous_class_columns_are_refused(names, classes):
    frame = {**ANIMALS, **dict.fromkeys(names, SOFTMAX[:, 0])}
    with pytest.raises(clfeval.InputError, match=r"cannot be matched|both fit"):
        clfeval.evaluate(frame, truth="truth", class_scores=names, classes=classes)


def test_class_scores_in_any_shape():
    data = multiclass()
    expected = clfeval.evaluate(truth=data["y"], score=data["a"]).metrics().drop("model")
    lists = data["a"].tolist()
    for score in (
        lists,
        pd.DataFrame(data["a"]),
        pd.Series(lists),
        pl.Series(lists),
        pa.array(lists),
    ):
        assert_same(
            metric_table(clfeval.evaluate(truth=data["y"], score=score)._context).drop("model"),
            expected,
        )


@pytest.mark.parametrize("save", [lambda p: p.astype(np.float16), lambda p: p.round(4)])
def test_rounded_softmax_is_still_probabilities(save):
    data = multiclass(40, classes=1000)
    ev = clfeval.evaluate(truth=data["y"], score=save(data["a"]), metrics="brier")
    assert ev["brier"].value == approx(
        ((data["a"] - np.eye(1000)[data["y"]]) ** 2).sum(1).mean(), rel=1e-3
    )


def test_two_columns_of_scores_are_a_binary_task():
    scores = np.column_stack([1 - np.array(P), P])
    for score, kind in ((scores, None), (np.log(scores) + 5, "logit")):
        ev = clfeval.evaluate(truth=Y, score=score, score_kind=kind)
        assert ev["brier"].value == approx(np.mean((np.array(P) - Y) ** 2))


def test_large_logits_keep_their_order():
    logits = np.zeros((4, 3))
    logits[:, 0] = [50, 60, 70, 80]
    ev = clfeval.evaluate(truth=[1, 2, 0, 0], score=logits, score_kind="logit")
    assert ev.get("roc_auc", class_=0).value == 1


def test_case_can_be_folded_or_kept():
    labels = {"truth": list("aAbb"), "prediction": list("AAbb")}
    assert clfeval.evaluate(**labels, fold_case=True, positive="A")["accuracy"].value == 1
    assert clfeval.evaluate(**labels, classes=list("aAb"))["accuracy"].value == 0.75


def test_truth_and_predictions_may_follow_different_conventions():
    assert clfeval.evaluate(truth=[False, True, True], prediction=[0, 1, 0])["recall"].value == 0.5


def test_ordered_grades_are_a_score():
    grades = ["AA", "B", "A", "CCC"]
    order = ["AA", "A", "B", "CCC"]
    for options in (
        {"score": grades, "grades": order},
        {"score": pd.Categorical(grades, order, ordered=True)},
    ):
        ev = clfeval.evaluate(truth=Y, threshold="B", **options)
        assert (ev["roc_auc"].value, ev["tp"].value, ev["fp"].value) == (1, 2, 0)


def test_segments_cross_and_dates_group():
    frame = pl.DataFrame(
        {"y": Y, "p": P, "zone": [10, 9, 10, 9], "day": ["2024-01-31", "2024-04-01"] * 2}
    )
    ev = clfeval.evaluate(frame, truth="y", score="p", by=["zone", "day:quarter"])
    assert ev.segments == ["9 / 2024-Q2", "10 / 2024-Q1"]
    assert ev.get("prevalence", segment=(9, "2024-Q2")).value == 1


def test_inputs_are_neither_changed_nor_kept():
    truth, score, weight = np.array(Y, bool), np.array(P), np.ones(4)
    ev = clfeval.evaluate(truth=truth, score=score, weight=weight, metrics=[])
    assert (truth.tolist(), score.tolist(), weight.tolist()) == (Y, P, [1] * 4)
    truth[:], score[:], weight[:2] = True, 0, 9
    assert ev["roc_auc"].value == 0.75


def test_label_columns_and_score_columns_may_each_have_an_affix():
    frame = pl.DataFrame(
        {"has_cat": [1, 0], "has_cow": [0, 1], "cow_prob": [0.1, 0.9], "cat_prob": [0.8, 0.3]}
    )
    ev = clfeval.evaluate(frame, truth=["has_cat", "has_cow"], class_scores="*_prob")
    assert (ev.classes, ev["roc_auc_macro"].value) == (["has_cat", "has_cow"], 1)


def test_a_glob_matches_padded_and_differently_cased_names():
    frame = pl.DataFrame({"Y": list("abc"), " P_A": [1, 0, 0], "P_B": [0, 1, 0], "P_C ": [0, 0, 1]})
    ev = clfeval.evaluate(frame, truth="y", class_scores="p_*")
    assert (ev.classes, ev["accuracy"].value) == (list("abc"), 1)
