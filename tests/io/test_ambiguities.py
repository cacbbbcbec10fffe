"""Each refusal is narrow: it has a way past, and its look-alike that is correct still works."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn.metrics as sk
from pytest import approx
from scipy.special import log_softmax

import clfeval
from clfeval import Accumulator, InputError, evaluate

ARRAYS = ("truth", "score", "prediction", "by")


def in_batches(**keywords):
    columns = {name: np.asarray(keywords.pop(name)) for name in ARRAYS if name in keywords}
    accumulator = Accumulator(**keywords)
    for rows in np.array_split(np.arange(len(columns["truth"])), 3):
        accumulator.update(**{name: values[rows] for name, values in columns.items()})
    return accumulator.result()


@pytest.fixture(params=[evaluate, in_batches])
def run(request):
    return request.param


@pytest.fixture
def rng():
    return np.random.default_rng(12)


def softmax_of(codes, classes, rng, lead=0.7):
    scores = rng.random((len(codes), classes)) + lead * np.eye(classes)[codes]
    return scores / scores.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    "labels",
    [["Maybe", "No", "Yes"], ["FALSE", "Half", "TRUE"], [" z", "a", "b"], ["1", "2", "3"]],
)
def test_unnamed_columns_follow_the_labels_as_they_came(labels, run, rng):
    codes = rng.integers(3, size=300)
    scores = softmax_of(codes, 3, rng)
    ev = run(truth=np.array(labels)[codes], score=scores)
    assert ev["accuracy"].value == approx(np.mean(scores.argmax(axis=1) == codes))


def test_two_unnamed_columns_follow_the_labels_as_they_came(run, rng):
    codes = rng.integers(2, size=200)
    scores = softmax_of(codes, 2, rng)
    ev = run(truth=np.array(["Yes", "maybe"])[codes], score=scores, positive="Yes")
    assert ev["roc_auc"].value == approx(sk.roc_auc_score(codes == 0, scores[:, 0]))


def test_two_unnamed_columns_beside_one_label(run):
    given = {"truth": ["bad"] * 3, "score": [[0.8, 0.2]] * 3, "positive": "bad"}
    with pytest.raises(InputError, match="classes="):
        run(**given)
    assert run(**given, classes=["bad", "good"])["recall"].value == 1


def test_numerals_as_text_have_two_orders(run, rng):
    labels, codes = np.sort(np.arange(11).astype(str)), rng.integers(11, size=400)
    scores = softmax_of(codes, 11, rng)
    with pytest.raises(InputError, match=r"written as text.*classes="):
        run(truth=labels[codes], score=scores)
    ev = run(truth=labels[codes], score=scores, classes=labels)
    assert ev["accuracy"].value == approx(np.mean(scores.argmax(axis=1) == codes))


def test_labels_from_one_with_the_last_absent(run, rng):
    codes = rng.integers(3, size=300)
    with pytest.raises(InputError, match="far better"):
        run(truth=codes + 1, score=softmax_of(codes, 4, rng))
    assert run(truth=codes + 1, score=softmax_of(codes + 1, 4, rng, 5))["accuracy"].value == 1


def test_columns_in_the_order_of_the_categories(rng):
    codes = rng.integers(3, size=300)
    truth = pd.Series(pd.Categorical.from_codes(codes, ["low", "mid", "high"], ordered=True))
    with pytest.raises(InputError, match="far better"):
        evaluate(truth=truth, score=softmax_of(codes, 3, rng))
    as_sorted = softmax_of(np.array([1, 2, 0])[codes], 3, rng, 5)
    assert evaluate(truth=truth, score=as_sorted)["accuracy"].value == 1


@pytest.mark.parametrize("order", [[1, 0], [2, 0, 1], [0, 1, 2, 4, 3]])
def test_predictions_that_contradict_the_columns(order, run, rng):
    codes = rng.integers(len(order), size=400)
    scores, labels = softmax_of(codes, len(order), rng), np.array(order)
    given = {"truth": labels[codes], "prediction": labels[scores.argmax(axis=1)], "score": scores}
    with pytest.raises(InputError, match=r"prediction is mostly.*classes="):
        run(**given)
    assert run(**given, classes=order)["log_loss"].value == approx(sk.log_loss(codes, scores))


@pytest.mark.parametrize("costs", [[1, 30], [1, 3, 9], [50, 1, 1, 4]])
def test_labels_tuned_for_costs_contradict_nothing(costs, run, rng):
    codes = rng.integers(len(costs), size=400)
    scores = softmax_of(codes, len(costs), rng, 0.2)
    predicted = (scores * costs).argmax(axis=1)
    ev = run(truth=codes, prediction=predicted, score=scores)
    assert ev["accuracy"].value == approx(np.mean(predicted == codes))


@pytest.mark.parametrize("padding", [-100, 255])
def test_padding_is_refused_then_ignored_and_counted(padding, run):
    truth = [0, padding, 1, 2, padding, padding]
    scores = np.eye(4)[[0, 3, 1, 1, 3, 3]]
    with pytest.raises(InputError, match=f"ignore={padding}"):
        run(truth=truth, score=scores)
    scores[1] = np.nan
    ev = run(truth=truth, score=scores, ignore=padding, by=list("aaabbc"))
    assert (ev.rows, ev["accuracy"].value) == (3, approx(2 / 3))
    assert "Left out 3 rows with an ignored label: 1 in 'a', 1 in 'b', 1 in 'c'." in ev.notes
    assert "No rows are left in 1 segment: 'c'." in ev.notes


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        ([-1, 0, 1], {}),
        ([-100, 0, 100], {}),
        ([0, 128, 255], {}),
        ([253, 254, 255], {}),
        ([0, 1, 255], {"classes": [0, 1, 255]}),
        ([0, 255], {"positive": 255}),
    ],
)
def test_labels_that_are_no_padding(labels, options, run):
    ev = run(truth=labels * 2, prediction=labels * 2, **options)
    assert ev.classes == list(map(str, labels))


def test_255_among_many_columns():
    assert evaluate(truth=[0, 1, 255], score=np.eye(300)[[0, 1, 255]])["accuracy"].value == 1


def test_a_calibrator_refuses_padding(rng):
    with pytest.raises(InputError, match="padding"):
        clfeval.TemperatureCalibrator().fit(softmax_of([0, 1, 2], 3, rng), [0, 1, -100])


def test_two_raw_columns(run, rng):
    truth = rng.integers(2, size=300)
    logits = rng.normal(size=(300, 2)) + np.eye(2)[truth]
    margin = logits[:, 1] - logits[:, 0]
    right = approx(sk.roc_auc_score(truth, margin))
    with pytest.raises(InputError, match="score_kind='logit'"):
        run(truth=truth, score=logits)
    assert run(truth=truth, score=logits, score_kind="logit")["roc_auc"].value == right
    for alike in (log_softmax(logits, axis=1), np.c_[-margin, margin], np.c_[50 - margin, margin]):
        assert run(truth=truth, score=alike)["roc_auc"].value == right


def test_one_hot_truth(run, rng):
    codes = rng.integers(4, size=200)
    truth, scores = np.eye(4)[codes], softmax_of(codes, 4, rng)
    for given in ({"score": scores}, {"score": np.log(scores), "score_kind": "logit"}):
        ev = run(truth=truth, **given)
        assert (ev.task, ev["log_loss"].value) == ("multiclass", approx(sk.log_loss(codes, scores)))
    assert run(truth=truth, score=scores, threshold=0.5).task == "multilabel"
    assert run(truth=truth, score=rng.random((200, 4))).task == "multilabel"
    truth[-1] = 1
    assert run(truth=truth, score=scores).task == "multilabel"


def test_two_one_hot_columns_are_binary(run, rng):
    codes = rng.integers(2, size=200)
    scores = softmax_of(codes, 2, rng)
    ev = run(truth=np.eye(2)[codes], score=scores)
    assert ev["roc_auc"].value == approx(sk.roc_auc_score(codes, scores[:, 1]))


def test_confidence_with_two_classes(run, rng):
    chance = rng.random(300)
    truth, predicted = rng.random(300) < chance, chance >= 0.5
    given = {"truth": truth, "prediction": predicted}
    confidence = np.maximum(chance, 1 - chance)
    with pytest.raises(InputError, match="score_kind='confidence'"):
        run(**given, score=confidence)
    ev = run(**given, score=confidence, score_kind="confidence")
    assert ev["roc_auc"].value == approx(sk.roc_auc_score(truth, chance))
    assert ev["brier"].value == approx(sk.brier_score_loss(truth, chance))
    # High probabilities that a high threshold parts are no confidences.
    ev = run(**given, score=0.5 + chance / 2)
    assert ev["roc_auc"].value == approx(sk.roc_auc_score(truth, chance))


def test_confidence_with_more_classes(run, rng):
    codes = rng.integers(4, size=300)
    scores = softmax_of(codes, 4, rng, 0.4)
    given = {"truth": codes, "prediction": scores.argmax(axis=1), "score": scores.max(axis=1)}
    with pytest.raises(InputError, match="score_kind='confidence'"):
        run(**given)
    ev, whole = run(**given, score_kind="confidence"), evaluate(truth=codes, score=scores)
    assert (ev["ece"].value, ev["ece"].high) == approx((whole["ece"].value, whole["ece"].high))
    assert ev.calibration()["observed"].to_list() == approx(whole.calibration()["observed"])
    assert "score for each class" in ev["roc_auc_macro"].note
    assert "Probability of the best class" in ev.to_html()


def test_several_labels_in_a_cell(run):
    truth = ["joy, love", "joy", "", "fear,love", "love", "['joy', 'fear']"]
    guess = ["joy", "joy, fear", "", "love , fear", "", "joy"]
    with pytest.raises(InputError, match="label_separator=','"):
        run(truth=truth, prediction=guess)
    ev = run(truth=truth, prediction=guess, label_separator=",")
    assert (ev.task, ev.classes) == ("multilabel", ["fear", "joy", "love"])
    assert ev["f1_micro"].value == approx(2 * 5 / (2 * 5 + 1 + 3))
    whole = ["a", "b", "a, b"]
    assert run(truth=whole, prediction=whole, classes=whole).classes == whole


def test_a_comma_within_one_label(run):
    names = ["tench, Tinca tinca", "maillot", "maillot, tank suit"]
    assert run(truth=names, prediction=names).classes == sorted(names)


def test_cells_in_a_file_with_scores_and_a_truth_file(tmp_path):
    (tmp_path / "truth.csv").write_text('id,tags\n1,"1,2"\n2,\n3,2\n')
    (tmp_path / "guess.csv").write_text('id,tags,p_2,p_1\n3,1,.9,.2\n1,"1,2",.8,.7\n2,,.1,.3\n')
    ev = evaluate(
        tmp_path / "guess.csv",
        truth_file=tmp_path / "truth.csv",
        id="id",
        truth="tags",
        prediction="tags",
        class_scores="p_*",
        label_separator=",",
    )
    assert (ev["roc_auc_macro"].value, ev["accuracy"].value) == (1, approx(2 / 3))


def test_an_index_in_another_order():
    truth, score = pd.Series([0, 0, 1, 1]), pd.Series([0.1, 0.2, 0.8, 0.9])
    frame = pd.DataFrame({"y": truth[::-1]})
    for call in (
        lambda: evaluate(truth=truth[::-1], score=score),
        lambda: evaluate(frame, truth="y", score=score),
        lambda: evaluate({"y": truth[::-1], "p": score}, truth="y", score="p"),
    ):
        with pytest.raises(InputError, match=r"\.to_numpy\(\).*\.reindex\(\)"):
            call()
    assert evaluate(truth=truth.set_axis([7, 3, 9, 1]), score=score)["roc_auc"].value == 1
    assert clfeval.roc_auc_score(truth[::-1], score) == 0


def test_dicts_with_different_keys_are_different_models():
    rows = {"y": [0, 1, 0, 1], "p": [0.2, 0.3, 0.05, 0.4], "q": [0, 0, 0, 1]}
    ev = evaluate(rows, truth="y", score={"risk": "p"}, prediction={"test": "q"}, threshold=0.1)
    assert [ev.get("recall", model=name).value for name in ev.models] == [1, 0.5]
    assert evaluate(rows, truth="y", score="p", prediction="q").models == ["p"]


def test_a_threshold_outside_the_probabilities(run):
    given = {"truth": [0, 1, 1], "score": [0.0, 0.4, 1.0]}
    with pytest.raises(InputError, match=r"Write 50% as 0\.5"):
        run(**given, threshold=50)
    assert run(**given, threshold=50, score_kind="rank")["queue_rate"].value == 0
    assert run(**given, threshold=np.nextafter(1, 2))["queue_rate"].value == 0


def test_probabilities_just_outside_are_ranked_as_they_are(run):
    ev = run(truth=[0, 0, 1, 0], score=[-1e-9, 1.0, 1.00001, 0.5])
    assert (ev["roc_auc"].value, ev["brier"].value) == (1, approx(1.25 / 4))
    assert ev.calibration()["predicted"].max() == 1


def test_crossed_segments_keep_apart(run):
    given = {"truth": [0, 1] * 2, "score": [0.1, 0.9, 0.9, 0.1]}
    by = {"a": ["x / y"] * 2 + ["x"] * 2, "b": ["z"] * 2 + ["y / z"] * 2}
    ev = (
        evaluate(**given, by=by)
        if run is evaluate
        else Accumulator().update(**given, by=by).result()
    )
    assert ev.segments == ['"x" / "y / z"', '"x / y" / "z"']
    assert ev.get("roc_auc", segment=("x", "y / z")).value == 0


@pytest.mark.parametrize("positive", ["bad", "good"])
def test_a_reference_has_the_same_columns(positive, rng):
    chance = rng.beta(1, 5, 500)
    truth, scores = np.where(rng.random(500) < chance, "bad", "good"), np.c_[chance, 1 - chance]
    for given in (scores, scores[:, int(positive == "good")]):
        ev = evaluate(truth=truth, score=given, positive=positive)
        assert ev.stability(scores, per_band=False)["psi"][0] == 0


def test_a_reference_beside_ordered_classes(rng):
    codes = rng.integers(3, size=300)
    truth = pd.Series(pd.Categorical.from_codes(codes, ["low", "mid", "high"], ordered=True))
    scores = softmax_of(np.array([1, 2, 0])[codes], 3, rng) * [1, 2, 4]
    assert (evaluate(truth=truth, score=scores).stability(scores)["psi"] == 0).all()


def test_a_reference_of_confidences(rng):
    chance = rng.beta(1, 3, 400)
    rows = {"y": rng.random(400) < chance, "q": chance > 0.5, "c": np.maximum(chance, 1 - chance)}
    ev = evaluate(rows, truth="y", prediction="q", score="c", score_kind="confidence")
    assert ev.stability(rows, per_band=False)["psi"][0] == 0


def test_long_integer_scores_beside_a_batch_of_floats():
    accumulator = Accumulator().update(truth=[0, 1], score=[2**60, 2**60 + 1])
    with pytest.raises(InputError, match="same type"):
        accumulator.update(truth=[0, 1], score=[0.5, 1.5])


def test_listed_classes_keep_their_names(run):
    ev = run(truth=[-1, 1, -1, 1], score=np.eye(3)[[0, 2, 0, 2]], classes=[-1, 0, 1])
    assert (ev.classes, ev["accuracy"].value) == (["-1", "0", "1"], 1)
    assert run(truth=[0, 2, 3], prediction=[1, 1, 1], classes=range(4))["accuracy"].value == 0
    assert run(truth=[-1, 1, 0], prediction=[-1, 1, 1], ignore=0).rows == 2


@pytest.mark.parametrize("score", [[0.9, 0.95] * 19 + [0.9, 0.4], [90, 95] * 20])
def test_confidence_as_people_state_it(score, run):
    labels = ["yes", "no"] * 20
    with pytest.raises(InputError, match="score_kind='confidence'"):
        run(truth=labels, prediction=labels, score=score)


def test_numerals_that_a_file_holds_as_text(tmp_path):
    rows = pl.DataFrame({"y": ["1", "10", "2"] * 9, "p": np.tile(np.eye(3), (9, 1))})
    rows.write_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="classes="):
        evaluate(tmp_path / "a.parquet", truth="y", score="p")


def test_listing_the_columns_keeps_the_order_of_the_categories():
    truth = pd.Series(pd.Categorical(["low", "low", "high", "high"], ["low", "mid", "high"], True))
    ev = evaluate(truth=truth, score=np.eye(3)[[1, 2, 0, 2]], classes=["high", "low", "mid"])
    assert ev["qwk"].value == approx(2 / 3)
    with pytest.raises(InputError, match="order of the classes"):
        evaluate(truth=[1, 2, 3, 3], prediction=[1, 2, 3, 255], ignore=255, metrics="qwk")


def test_long_integers_beside_a_column_with_a_gap():
    long = 2**60
    rows = {"y": [0, 1, 2, 0], "p0": [long + 2, long, long + 1, long], "p1": [0, 1, 0, None]}
    rows["p2"] = [long, long, long + 3, long]
    ev = evaluate(rows, truth="y", class_scores="p*", missing="drop")
    assert ev["roc_auc_macro"].value == 1
