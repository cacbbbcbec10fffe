import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from clfeval.core.errors import InputError
from clfeval.io.files import open_file
from clfeval.io.frame import MemoryFrame
from clfeval.io.joining import join_truth

WANTED = [("y", "label"), ("p", "number")]


def join(predictions, truth, ids=("id",), drop=False):
    sides = [
        open_file(each) if hasattr(each, "suffix") else MemoryFrame(each)
        for each in (predictions, truth)
    ]
    return join_truth(*sides, ["y"], ids, drop_unmatched=drop)


def lists(frame, wanted=WANTED):
    return [np.asarray(column.values).tolist() for column in frame.load(wanted)]


@pytest.mark.parametrize("container", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_agrees_with_a_dictionary(container):
    rng = np.random.default_rng(0)
    truth = {
        (int(each % 20), f"v{each // 20}"): int(rng.integers(9)) for each in rng.permutation(60)
    }
    keys = [(int(each % 20), f"v{each // 20}") for each in rng.permutation(70)]

    def table(rows, **more):
        return container({"id": [a for a, _ in rows], "visit": [b for _, b in rows], **more})

    predictions = table(keys, p=list(range(70)), y=[-1] * 70)
    joined = join(predictions, table(truth, y=list(truth.values())), ["id", "Visit"], drop=True)
    kept = [at for at, key in enumerate(keys) if key in truth]
    assert lists(joined) == [[truth[keys[at]] for at in kept], kept]
    assert joined.dropped == 10


def test_a_glob_of_truth_in_another_case():
    sides = MemoryFrame({"Y_A": [0, 0]}), MemoryFrame({"Y_A": [1, 0]})
    joined = join_truth(*sides, ["y_*"], [], drop_unmatched=False)
    assert lists(joined, [("Y_A", "label")]) == [[1, 0]]


def test_a_shared_name_is_truth_once_and_then_the_predictions():
    joined = join({"y": [0, 0], "g": [1, 1]}, {"y": [1, 0], "g": [2, 2], "h": [3, 3]}, ids=())
    wanted = [("y", "label"), ("y", "label"), ("y", "number"), *((name, "text") for name in "ygh")]
    assert lists(joined, wanted) == [[1, 0], [0, 0], [0, 0], [1, 0], [1, 1], [3, 3]]


def test_truth_wins_in_another_case():
    assert lists(join({"y": [0], "p": [0.5]}, {"Y": [1]}, ids=())) == [[1], [0.5]]


def test_ids_across_formats(tmp_path):
    (tmp_path / "truth.csv").write_text("id,y\n9007199254740993,1\n\n7,\n")
    pl.DataFrame({"id": [7, 9007199254740993], "p": [1, 2]}).write_parquet(tmp_path / "p.parquet")
    y, _ = join(tmp_path / "p.parquet", tmp_path / "truth.csv").load(WANTED)
    assert y.values.to_list() == [None, 1]
    assert y.origin.locate(0) == f"on line 4 of {tmp_path / 'truth.csv'}"
    assert lists(join({"id": [2.0, 1.0], "p": [2, 1]}, {"id": ["1", "2"], "y": [1, 0]}))[0] == [
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("predicted", "known", "drop", "message"),
    [
        ([1, 2, 2], [1, 2], True, "repeated in the predictions: 2, first at position 2"),
        ([1, 2], [1, 1, 2], True, "repeated in the truth: 1, first at position 1"),
        ([1], [1, 2, 3], True, "no prediction for 2 of 3 ids in the truth: 2 and 3"),
        (
            [1, 2, 3, 4, 5],
            [1],
            False,
            "no truth for 4 of 5 ids.*2, 3, 4 and 1 more.*missing='drop'",
        ),
        (["007"], [7], True, "no prediction for 1 of 1 id.*'7'.*predictions are '007'"),
        ([1, None], [1], True, "'id' has no value in 1 of 2 rows"),
    ],
)
def test_refused_with_examples(predicted, known, drop, message):
    joined = join({"id": predicted, "p": predicted}, {"id": known, "y": known}, drop=drop)
    with pytest.raises(InputError, match=message):
        joined.load(WANTED)


def saved(columns, path):
    pl.DataFrame(columns).write_csv(path)
    return path


@pytest.mark.parametrize("ids", [[11, 12, 13], ["a", "b", "c"], [2**63 + k for k in range(3)]])
@pytest.mark.parametrize("form", [dict, pd.DataFrame, pl.DataFrame, pa.table, "csv"])
def test_the_same_ids_in_another_order_are_not_matched_by_position(ids, form, tmp_path):
    ids = np.array(ids)
    sides = [{"Case": ids, "p": [1, 2, 3]}, {"case": ids[::-1].copy(), "y": [1, 1, 0]}]
    if form == "csv":
        sides = [saved(side, tmp_path / f"{at}.csv") for at, side in enumerate(sides)]
    else:
        sides = [form(side) for side in sides]
    with pytest.raises(InputError, match=r"'Case' has the same values .* id='Case'.* rename"):
        join(*sides, ids=()).load(WANTED)
    assert lists(join(*sides, ids=["case"])) == [[0, 1, 1], [1, 2, 3]]


def test_two_ids_swapped_far_down_among_unreadable_columns(tmp_path):
    rows = pl.DataFrame({"tags": [["a"]] * 5000, "id": range(5000), "p": 0.5, "y": 1})
    rows.write_parquet(tmp_path / "a.parquet")
    rows[[*range(4998), 4999, 4998]].write_parquet(tmp_path / "b.parquet")
    with pytest.raises(InputError, match="id='id'"):
        join(tmp_path / "a.parquet", tmp_path / "b.parquet", ids=()).load(WANTED)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ([1, 2, 3], [1, 2, 3]),
        ([1, 2, 3], [4, 3, 2]),
        ([1, 1, 2], [2, 1, 1]),
        ([0.1, 0.2, 0.3], [0.3, 0.2, 0.1]),
        ([1, None, 3], [3, None, 1]),
        ([[1, 1], [2, 2], [3, 3]], [[3, 3], [2, 2], [1, 1]]),
        ([1, "a", {}], [{}, "a", 1]),
    ],
)
def test_other_shared_columns_are_no_obstacle(left, right):
    joined = join({"x": left, "p": [1, 2, 3], "y": [2, 1, 0]}, {"x": right, "y": [0, 1, 2]}, ids=())
    assert lists(joined) == [[0, 1, 2], [1, 2, 3]]


def test_ids_overrule_a_pandas_index():
    predictions = pd.DataFrame({"id": [1, 2], "p": [1, 2]}, index=[5, 6])
    truth = pd.DataFrame({"id": [2, 1], "y": [1, 0]}, index=[5, 6])
    y, p = join(predictions, truth).load(WANTED)
    assert y.values.tolist() == [0, 1]
    assert y.values.index.equals(p.values.index)


def test_unequal_lengths():
    with pytest.raises(InputError, match="2 rows in the predictions but 3 in the truth"):
        join({"p": [1, 2]}, {"y": [1, 0, 1]}, ids=(), drop=True).load(WANTED)
