"""No type, in any container or file, loses digits, an order or a time zone on the way in."""

import datetime as dt
import json
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from clfeval import InputError, evaluate
from clfeval.backends import files
from clfeval.io import numbers
from clfeval.io.containers import declared_order, to_array
from clfeval.io.files import file_frame, open_file
from clfeval.io.frame import MemoryFrame
from clfeval.io.joining import join_truth
from clfeval.io.origin import Origin

TRUTH, SCORE = [0, 1, 0, 1, 0], [0.1, 0.9, 0.8, 0.2, 0.5]


def decimals(values):
    return [None if value is None else Decimal(value) for value in values]


def arrow_backed(array):
    return pd.Series(pd.arrays.ArrowExtensionArray(array))


def write_ipc(table, path, new=pa.ipc.new_file):
    with new(str(path), table.schema) as writer:
        writer.write_table(table, 2)


WRITERS = {
    "parquet": lambda table, path: pq.write_table(table, path, row_group_size=2),
    "arrow": write_ipc,
    "stream": lambda table, path: write_ipc(table, path, pa.ipc.new_stream),
}
# Each with the least of its values, which a float cannot tell from the next.
ARROW_TYPES = {
    "int64": (pa.int64(), -(2**62)),
    "uint64": (pa.uint64(), 2**63 + 2),
    "decimal128": (pa.decimal128(30, 2), 10**18),
    "decimal256": (pa.decimal256(76, 38), 10**18),
}
COLUMNS = {
    "list": (list, 2**62),
    "unsigned list": (list, 2**63 - 2),
    "list with nan": (lambda v: [np.nan if x is None else x for x in v], 2**62),
    "decimal list": (decimals, 2**62),
    "objects": (lambda v: np.array(v, object), 2**62),
    "masked": (lambda v: np.ma.masked_equal([x or 0 for x in v], 0), 2**62),
    "pandas Int64": (lambda v: pd.Series(v, dtype="Int64"), 2**62),
    "pandas UInt64": (lambda v: pd.Series(pd.array(v, "UInt64")), 2**63),
    "pandas category": (lambda v: pd.Series(v, dtype="Int64").astype("category"), 2**62),
    "polars Int64": (pl.Series, 2**62),
    "polars UInt64": (lambda v: pl.Series(v, dtype=pl.UInt64), 2**63),
    "polars Int128": (lambda v: pl.Series(v, dtype=pl.Int128), 2**62),
    "short Int128": (lambda v: pl.Series(v, dtype=pl.Int128), 5),
    "polars Decimal": (lambda v: pl.Series(decimals(v)), 2**62),
}
for name, (dtype, least) in ARROW_TYPES.items():

    def arrow(values, dtype=dtype):
        return pa.array(decimals(values) if pa.types.is_decimal(dtype) else values, dtype)

    COLUMNS[f"arrow {name}"] = arrow, least
    COLUMNS[f"pandas on {name}"] = lambda values, arrow=arrow: arrow_backed(arrow(values)), least


def long_columns(least, gap):
    """Two groups and four scores, and perhaps a last row of gaps."""
    groups, scores = [least, least, least + 1, least + 1], [least + k for k in (0, 3, 2, 1)]
    return {"g": groups + [None] * gap, "s": scores + [None] * gap}


def check_exact(data, least):
    ev = evaluate(data, truth="y", score="s", by="g", missing="drop")
    names = [str(least), str(least + 1)]
    assert set(ev.segments) == set(names)
    assert [ev.get("roc_auc", segment=name).value for name in names] == [1, 0]
    assert ev["roc_auc"].value == 0.75
    assert len(evaluate(data, truth="g", prediction="s", missing="drop").classes) == 4
    clustered = evaluate(data, truth="y", score="p", cluster="s", missing="drop")
    plain = evaluate(truth=TRUTH[:4], score=SCORE[:4], cluster=[0, 3, 2, 1])
    assert clustered["accuracy"].std_error == pytest.approx(plain["accuracy"].std_error)


def needs_long_float(gap):
    if gap and np.finfo(np.longdouble).nmant < 63:
        pytest.skip("no float here holds 64-bit integers")


@pytest.mark.parametrize("gap", [0, 1])
@pytest.mark.parametrize("kind", COLUMNS)
def test_long_integers_in_memory(kind, gap):
    needs_long_float(gap)
    make, least = COLUMNS[kind]
    columns = {name: make(values) for name, values in long_columns(least, gap).items()}
    check_exact({"y": TRUTH[: 4 + gap], "p": SCORE[: 4 + gap], **columns}, least)


@pytest.fixture(params=["whole", "in batches"])
def _either_way(request, monkeypatch):
    if request.param == "in batches":
        monkeypatch.setattr(files, "MOST_LOADED_BYTES", -1)
        monkeypatch.setattr(files, "BATCH_BYTES", 32)
        monkeypatch.setattr(file_frame, "_SMALL_FILES", 0)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("kind", ARROW_TYPES)
def test_long_integers_in_typed_files(kind, form, tmp_path):
    needs_long_float(gap=1)
    make, least = COLUMNS[f"arrow {kind}"]
    columns = {name: make(values) for name, values in long_columns(least, 1).items()}
    WRITERS[form](pa.table({"y": TRUTH, "p": SCORE, **columns}), tmp_path / "a")
    check_exact(tmp_path / "a", least)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("form", ["csv", "ndjson", "json", "parquet", "ipc"])
@pytest.mark.parametrize("least", [2**62, 2**63 - 2])
def test_long_integers_in_files_from_polars(least, form, tmp_path):
    needs_long_float(gap=1)
    dtype = pl.UInt64 if least > 2**62 else pl.Int128
    columns = {name: pl.Series(v, dtype=dtype) for name, v in long_columns(least, 1).items()}
    getattr(pl.DataFrame({"y": TRUTH, "p": SCORE, **columns}), f"write_{form}")(tmp_path / "a")
    check_exact(tmp_path / "a", least)


def test_scores_too_long_to_tell_apart(monkeypatch):
    with pytest.raises(InputError, match="too long to be told apart"):
        evaluate(truth=[0, 1], score=[2**70, 2**70 + 1])
    assert evaluate(truth=[0, 1], score=[2**70, 2**71])["roc_auc"].value == 1
    monkeypatch.setattr(numbers, "_HAS_LONG_FLOAT", False)
    with pytest.raises(InputError, match="too long to be told apart"):
        evaluate(truth=[0, 1, 1], score=[2**60, 2**60 + 1, None], missing="drop")


def test_decimal_fractions():
    fine = [Decimal("0.1"), Decimal("0.100000000000000000001")]
    for column in (fine, pl.Series(fine), pa.array(fine)):
        assert evaluate(truth=[0, 1], score=[0, 1], by=column).segments == list(map(str, fine))
    chances = decimals(["0.25", "0.75"])
    for dtype in (pa.decimal128(3, 2), pa.decimal256(76, 38)):
        assert evaluate(truth=[0, 1], score=pa.array(chances, dtype))["brier"].value == 1 / 16
    for table in (pl.Series([chances]), pl.DataFrame([chances], orient="row")):
        assert to_array(table, Origin("score")).tolist() == [[0.25, 0.75]]


UUIDS = [uuid.UUID(int=2**127 + 255 - k) for k in range(4)]
LONG = [2**200 + k for k in range(4)]
IDS = {
    "list": (UUIDS, UUIDS),
    "pandas": (pd.Series(UUIDS), UUIDS),
    "polars": (pl.Series(UUIDS), UUIDS),
    "bytes": (pl.Series([key.bytes for key in UUIDS]), UUIDS),
    "arrow": (pa.array([key.bytes for key in UUIDS], pa.uuid()), UUIDS),
    "pandas on arrow": (arrow_backed(pa.array([key.bytes for key in UUIDS], pa.uuid())), UUIDS),
    "long list": (LONG, LONG),
    "decimal256": (pa.array(decimals(LONG)), LONG),
    "UInt128": (pl.Series([key.int for key in UUIDS], dtype=pl.UInt128), [k.int for k in UUIDS]),
}


@pytest.mark.parametrize("kind", [*IDS, *WRITERS])
def test_an_id_matches_its_text(kind, tmp_path):
    column, ids = IDS.get(kind, IDS["arrow"])
    scores = {"id": column, "p": [0.1, 0.9, 0.2, 0.8]}
    if kind in WRITERS:
        WRITERS[kind](pa.table(scores), tmp_path / "a")
        scores = tmp_path / "a"
    truth = {"id": [str(key) for key in ids[::-1]], "y": [1, 0, 1, 0]}
    ev = evaluate(scores, truth_file=truth, id="id", truth="y", score="p", by="id")
    assert ev["accuracy"].value == 1
    assert sorted(ev.segments) == sorted(truth["id"])


def test_long_ids_in_json_lines(tmp_path):
    ids = [2**64 + k for k in range(2)]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"id": key}) + "\n" for key in ids))
    (column,) = open_file(tmp_path / "a.jsonl").load([("id", "text")])
    assert column.values.to_list() == list(map(str, ids))


@pytest.mark.parametrize("rows", [1, 1500])
def test_bytes_that_are_not_text_stay_apart(rows):
    by = np.array([b"\xff\x01", b"\xfe\x01"] * rows)
    assert evaluate(truth=[0, 1] * rows, score=[0, 1] * rows, by=by).segments == [
        "0xfe01",
        "0xff01",
    ]


ORDER = ["low", "mid", "high", "top"]
RATINGS = ["high", "low", None, "mid", "low"]


def ordered(values, order=ORDER):
    return pa.array(pd.Categorical(values, order, ordered=True))


def test_declared_order_in_memory():
    growing = pa.chunked_array([ordered(["high"], ORDER[1:3]), ordered(RATINGS)])
    for column in (ordered(RATINGS), growing, arrow_backed(growing)):
        assert declared_order(column) == ORDER
        ids = list(range(len(column)))
        sides = MemoryFrame({"id": ids[::-1]}), MemoryFrame({"id": ids, "y": column})
        (joined,) = join_truth(*sides, ["y"], ["id"], drop_unmatched=False).load([("y", "label")])
        assert declared_order(joined.values) == ORDER
        assert joined.values.to_pylist()[:5] == RATINGS[::-1]
    assert declared_order(pa.array(RATINGS).dictionary_encode()) is None
    assert declared_order(pa.chunked_array([ordered([]), ordered([], ORDER[::-1])])) is None


@pytest.mark.parametrize("role", ["label", "segment", "number", "text"])
@pytest.mark.parametrize("form", WRITERS)
def test_declared_order_in_files(form, role, tmp_path):
    WRITERS[form](pa.table({"r": ordered(["high"], ORDER[1:3])}), tmp_path / "1")
    WRITERS[form](pa.table({"r": ordered(RATINGS)}), tmp_path / "2")
    frame = open_file(tmp_path)
    whole, batches = frame.load([("r", role)]), list(frame.batches([("r", role)], 2))
    assert whole[0].values.to_list() == ["high", *RATINGS]
    assert [declared_order(column.values) for (column,) in [whole, *batches]] == [ORDER] * 4


def test_an_order_of_integers_in_an_arrow_file(tmp_path):
    write_ipc(pa.table({"r": ordered([1, 3, 2], [3, 2, 1])}), tmp_path / "a")
    (column,) = open_file(tmp_path / "a").load([("r", "label")])
    assert declared_order(column.values) == ["3", "2", "1"]


def test_no_order_is_made_up(tmp_path):
    pq.write_table(pa.table({"r": ordered(RATINGS)}), tmp_path / "plain", use_dictionary=False)
    pq.write_table(pa.table({"r": pa.array(RATINGS).dictionary_encode()}), tmp_path / "unordered")
    for number, order in enumerate([ORDER, ORDER[::-1]]):
        pq.write_table(pa.table({"r": ordered(RATINGS, order)}), tmp_path / f"rival{number}")
    for name in ("plain", "unordered", "rival*"):
        (column,) = open_file(tmp_path / name).load([("r", "label")])
        assert declared_order(column.values) is None
        assert column.values.to_list()[:5] == RATINGS


# Half an hour before March in UTC.
INSTANT = dt.datetime(2024, 2, 29, 23, 30, tzinfo=dt.UTC)


@pytest.mark.parametrize("form", ["arrow array", "pandas", *WRITERS])
@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (INSTANT, pa.timestamp("us", "Asia/Tokyo")),
        (INSTANT, pa.timestamp("ms", "+05:30")),
        (dt.date(2024, 3, 1), pa.date32()),
        (dt.date(2024, 3, 1), pa.date64()),
    ],
    ids=str,
)
def test_arrow_times_stay_in_their_zone(value, dtype, form, tmp_path):
    data = pa.table(
        {"y": [0, 1, 1], "p": [0.1, 0.9, 0.5], "t": pa.array([value] * 2 + [None], dtype)}
    )
    if form == "pandas":
        data = data.to_pandas(types_mapper=pd.ArrowDtype)
    elif form in WRITERS:
        WRITERS[form](data, tmp_path / "a")
        data = tmp_path / "a"
    assert evaluate(data, truth="y", score="p", by="t:month", missing="drop").segments == [
        "2024-03"
    ]


@pytest.mark.parametrize("unit", ["ms", "ns"])
def test_a_zoned_time_names_its_segment(unit):
    times = pa.array([INSTANT] * 2, pa.timestamp(unit, "Asia/Tokyo"))
    for by in (times, arrow_backed(times), times.to_pandas(), pl.Series(times)):
        assert evaluate(truth=[0, 1], score=[0, 1], by=by).segments == ["2024-03-01 08:30:00+09:00"]


def test_complex_scores_are_refused():
    with pytest.raises(InputError, match="something other than a number, such as 1j"):
        evaluate(truth=[0, 1], score=np.array([0.5, 1j], object))


def test_categories_with_gaps_in_a_feather_file(tmp_path):
    frame = pd.DataFrame({"y": TRUTH, "p": SCORE, "r": pd.Categorical(RATINGS)})
    frame.to_feather(tmp_path / "a")
    ev = evaluate(tmp_path / "a", truth="y", score="p", by="r", missing="drop")
    assert (ev.rows, set(ev.segments)) == (4, {"low", "mid", "high"})


def test_a_feather_file_with_intervals_in_another_column(tmp_path):
    pd.DataFrame({"y": TRUTH, "p": SCORE, "band": pd.cut(SCORE, 2)}).to_feather(tmp_path / "a")
    assert evaluate(tmp_path / "a", truth="y", score="p").rows == 5


def test_a_tensor_of_bfloat16_without_torch_methods():
    class Tensor:
        dtype = "bfloat16"

        def __dlpack__(self, **options):
            raise BufferError("Unsupported dtype in DLTensor")

        def __array__(self, dtype=None, copy=None):
            return np.array([0.25, 0.75], np.float32)

    assert evaluate(truth=[0, 1], score=Tensor())["brier"].value == 1 / 16
