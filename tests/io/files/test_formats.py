import datetime as dt
import gzip
import io
import json
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from clfeval.core.errors import InputError
from clfeval.io.files import open_file

DATA = {"y": [1, 0, 1], "p": [0.123456789012345, 1e-12, 1.0], "g": ["007", "NA", "é"]}
ROLES = {"y": "label", "p": "number", "g": "text"}
VALUES = list(DATA.values())
RECORDS = [dict(zip(DATA, row, strict=True)) for row in zip(*VALUES, strict=True)]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


def to_json(orient):
    return lambda path: pd.DataFrame(DATA).to_json(path, orient=orient, double_precision=15)


WRITERS = {
    "a.parquet": pl.DataFrame(DATA).write_parquet,
    "pandas.parquet": pd.DataFrame(DATA).astype({"g": "category"}).to_parquet,
    "a.arrow": pl.DataFrame(DATA).write_ipc,
    "a.arrows": pl.DataFrame(DATA).write_ipc_stream,
    "a.feather": pd.DataFrame(DATA).to_feather,
    "a.XLSX": lambda path: pl.DataFrame(DATA).write_excel(path),
    "a.npz": lambda path: np.savez(path, **DATA),
    "a.npy": lambda path: np.save(path, np.rec.fromarrays(VALUES, names=list(DATA))),
    "a.jsonl": pl.DataFrame(DATA).write_ndjson,
    "lines.json": lambda path: path.write_text(LINES.rstrip()),
    "a.jsonl.gz": lambda path: path.write_bytes(gzip.compress(LINES.encode())),
    "windows.jsonl": lambda path: path.write_text(LINES, "utf-16", newline="\r\n"),
    "array.jsonl": lambda path: path.write_text(json.dumps(RECORDS, indent=1)),
    "lists.json": lambda path: path.write_text(json.dumps(DATA)),
    "wrapped.json": lambda path: path.write_text(json.dumps({"v": 2, "rows": RECORDS})),
    **{f"{each}.json": to_json(each) for each in ("records", "columns", "index", "split", "table")},
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_from_a_path_and_from_a_pipe(name, tmp_path, read, monkeypatch):
    path = tmp_path / "copy [2] é" / name
    path.parent.mkdir()
    WRITERS[name](path)
    assert read(path, **ROLES) == VALUES
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert read("-", **ROLES) == VALUES


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.XLSX", "a.npz", "a.npy", "lists.json"])
def test_a_file_cut_short(name, tmp_path, read):
    path = tmp_path / name
    WRITERS[name](path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=name):
        read(path, **ROLES)


def test_json_lines_keep_their_numbers(save):
    text = '{"y": 1, "p": 1}\n\n{"p": "0.5", "y": true, "x": NaN}\n{"y": 0, "p": NaN}\n{"y": 0}\n'
    y, p = open_file(save(text, "a.jsonl")).load([("y", "label"), ("p", "number")])
    assert y.values.to_list() == [True, True, False, False]
    assert p.values.to_list() == [1, 0.5, None, None]
    assert p.origin.locate(2) == "on line 4"


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (LINES + '{"y": 1,\n', "a.jsonl", "Line 4 of .* not a JSON object"),
        ("// May\n" + LINES, "a.jsonl", "Line 1 of .* not a JSON object"),
        ('{"y": 1, "y": 0}\n' + LINES, "a.jsonl", "2 columns named 'y'"),
        ('[{"y": 1},\n{"y": 0},]', "a.json", "not valid JSON on line 2"),
        ('{"y": [1, 0], "p": [1]}', "a.json", "not a table"),
    ],
)
def test_bad_json(text, name, message, save, read):
    with pytest.raises(InputError, match=message):
        read(save(text, name), y="label")


def test_lists_of_class_scores(tmp_path, read):
    scores = [[0.25, 0.75], [1.0, 0.0]]
    frame = pl.DataFrame({"p": scores})
    frame.write_ndjson(tmp_path / "a.jsonl")
    frame.write_parquet(tmp_path / "a.parquet")
    np.save(tmp_path / "p.npy", np.array(scores, ">f4"))
    vectors = [
        {"type": 1, "size": None, "indices": None, "values": [0.25, 0.75]},
        {"type": 0, "size": 2, "indices": [0], "values": [1.0]},
    ]
    pl.DataFrame({"p": vectors}).write_parquet(tmp_path / "spark.parquet")
    for name in ("a.jsonl", "a.parquet", "p.npy", "spark.parquet"):
        assert read(tmp_path / name, p="number") == [scores]
    assert read(tmp_path / "p.npy", column_2="number") == [[0.75, 0.0]]


def test_stored_types_are_kept(tmp_path):
    types = {"p": pl.Float32, "grade": pl.Enum(["B", "A"])}
    pl.DataFrame({"p": [0.7], "grade": ["A"]}, types).write_parquet(tmp_path / "a.parquet")
    p, grade = open_file(tmp_path / "a.parquet").load([("p", "number"), ("grade", "number")])
    assert [p.values.dtype, grade.values.dtype] == list(types.values())
    assert p.origin.locate(0) == "in row 1"


def test_arrays_refused(tmp_path, read):
    np.savez(tmp_path / "a.npz", y=[1, 0], p=[0.5], o=np.array([{}, {}]))
    assert read(tmp_path / "a.npz", y="label") == [[1, 0]]
    with pytest.raises(InputError, match="pickled objects are never loaded"):
        read(tmp_path / "a.npz", o="label")
    with pytest.raises(InputError, match=r"y \(2,\), p \(1,\)"):
        read(tmp_path / "a.npz", y="label", p="number")


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write


def test_a_sheet_as_people_keep_it(workbook):
    rows = [
        [],
        [None, "Scores for May"],
        [None, "Y ", "p", "day"],
        [None, True, 0.123456789012345, dt.date(2024, 5, 1)],
        [],
        [None, "FALSE", "12.5%", "2024-05-02"],
        [None, 1, "#N/A", None],
    ]
    frame = open_file(workbook(Notes=[["Read me"], ["Made in May"]], Data=rows))
    y, p, day = frame.load([("y", "label"), ("p", "number"), ("day", "text")])
    assert y.values.to_list() == [True, False, True]
    assert p.values.to_list() == [0.123456789012345, 0.125, None]
    assert day.values.to_list() == ["2024-05-01", "2024-05-02", None]
    assert p.origin.locate(2) == "in row 7"
    assert frame.name.endswith("(sheet 'Data')")


def test_choosing_a_sheet(workbook, read, save):
    path = workbook(train=[["y", "p"], [1, 0.5], [1, 0.5]], test=[["y", "p"], [0, 0.25]], empty=[])
    assert read(path, sheet="Test", p="number") == [[0.25]]
    with pytest.raises(InputError, match="similar tables on the sheets 'train' and 'test'"):
        open_file(path)
    with pytest.raises(InputError, match="Did you mean 'test'"):
        open_file(path, sheet="tst")
    with pytest.raises(InputError, match="is empty"):
        open_file(path, sheet="empty")
    with pytest.raises(InputError, match="not a workbook"):
        open_file(save("y\n1\n"), sheet="test")


def test_totals_in_a_sheet(workbook, read):
    with pytest.raises(InputError, match=r"row 4 of .* row of totals"):
        read(workbook(a=[["id", "y"], [1, 1], [2, 1], ["Total", 2]]), y="label")
