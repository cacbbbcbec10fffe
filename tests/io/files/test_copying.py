import datetime as dt
import gzip
import json

import numpy as np
import openpyxl
import polars as pl
import pytest

from clfeval.core.errors import InputError
from clfeval.io.files import open_file

NEW = {"new": np.array([0.25, np.nan])}


@pytest.mark.parametrize(
    ("text", "copy"),
    [
        ('id,p\n007,1.50\n"a\nb",NA\n', 'id,p,new\n007,1.50,0.25\n"a\nb",NA,\n'),
        (
            "May\r\n\r\ny;p\r\n1;0,5\r\n;\r\n0;0,2\r\n",
            "May\r\n\r\ny;p;new\r\n1;0,5;0,25\r\n;\r\n0;0,2;\r\n",
        ),
        ('"y" "p"\n"1" 1 0.5\n"2" 0 0.2\n', '"y" "p" new\n"1" 1 0.5 0.25\n"2" 0 0.2 NA\n'),
        ("y,p\n1,0.5,\n0,0.2,\n", "y,p,new\n1,0.5,0.25\n0,0.2,\n"),
        ("n,n,p\na,b,1\nc,d,2", "n,n,p,new\na,b,1,0.25\nc,d,2,\n"),
        ("p\n0.5\n0.2\n", "p,new\n0.5,0.25\n0.2,\n"),
        ("g,p\né,1\nb,2\n".encode("cp1252"), "\ufeffg,p,new\né,1,0.25\nb,2,\n"),
    ],
)
def test_text_keeps_its_lines(text, copy, save, tmp_path):
    open_file(save(text)).write_with(NEW, tmp_path / "copy.csv")
    assert (tmp_path / "copy.csv").read_bytes().decode() == copy


SUFFIXES = ["csv", "tsv", "csv.gz", "jsonl", "json", "parquet", "feather", "xlsx", "npz"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_to_and_from_every_format(suffix, save, tmp_path, read):
    path = save("id,p,g\n007,0.123456789012345,=1+1\n8,1e-12,{=2}\n")
    values = [["007", "8"], [0.123456789012345, 1e-12], ["=1+1", "{=2}"]]
    for step, ending in enumerate([suffix, suffix, "parquet" if suffix == "csv" else "csv"]):
        copy = tmp_path / f"{step}.{ending}"
        open_file(path).write_with({f"new{step}": np.array([step, 0.5])}, copy)
        roles = {"id": "text", "p": "number", "g": "text", f"new{step}": "number"}
        assert read(copy, **roles) == [*values, [step, 0.5]]
        path = copy
    assert open_file(path).columns == ["id", "p", "g", "new0", "new1", "new2"]


def test_gzip_is_gzip(save, tmp_path):
    open_file(save("y,p\n1,1\n0,2\n")).write_with(NEW, tmp_path / "a.csv.gz")
    assert gzip.decompress((tmp_path / "a.csv.gz").read_bytes()).startswith(b"y,p,new\n")


def test_types_are_kept(tmp_path):
    frame = pl.DataFrame({"day": [dt.date(2024, 5, 1), None], "ok": [True, False], "n": [1, 2]})
    wide = frame.with_columns(p=pl.Series([[0.5], [1.0]], dtype=pl.List(pl.Float32)))
    wide.write_parquet(tmp_path / "a.parquet")
    open_file(tmp_path / "a.parquet").write_with(NEW, tmp_path / "b.parquet")
    copy = pl.read_parquet(tmp_path / "b.parquet").drop("new")
    assert (copy.schema, copy.rows()) == (wide.schema, wide.rows())
    frame.write_excel(tmp_path / "a.xlsx")
    open_file(tmp_path / "a.xlsx").write_with(NEW, tmp_path / "b.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "b.xlsx").active.values)
    assert rows[1:] == [(dt.datetime(2024, 5, 1), True, 1, 0.25), (None, False, 2, None)]


def test_json_records_keep_their_own_keys(save, tmp_path):
    path = save('{"p": 1.50, "x": {"a": [1]}}\n\n{"p": "NA"}\n', "a.jsonl")
    open_file(path).write_with(NEW, tmp_path / "b.jsonl")
    lines = (tmp_path / "b.jsonl").read_text().splitlines()
    assert lines[0] == '{"p": 1.50, "x": {"a": [1]}, "new": 0.25}'
    assert json.loads(lines[1]) == {"p": "NA", "new": None}


def test_parts_become_one_file(save, tmp_path):
    save("y;p\n01;0,5\n", "in/g=a/1.csv")
    save("p;y\n0,20;2\n", "in/g=b/1.csv")
    open_file(tmp_path / "in").write_with(NEW, tmp_path / "copy.csv")
    assert (tmp_path / "copy.csv").read_text() == "y;p;g;new\n01;0,5;a;0,25\n2;0,20;b;\n"


@pytest.mark.parametrize(
    ("new", "target", "message"),
    [
        (NEW, "data.csv", "is an input file"),
        (NEW, "link.csv", "is an input file"),
        ({"P": np.zeros(2)}, "old.csv", "already has a column 'P'"),
        ({"new": np.zeros(1)}, "old.csv", "has 2 rows but the new columns have 1"),
        ({"new": np.zeros(3)}, "new.parquet", "has 2 rows but the new columns have 3"),
        (NEW, "new.doc", "gives no format"),
        (NEW, "none/new.csv", "Cannot write"),
    ],
)
def test_a_refusal_changes_nothing(new, target, message, save, tmp_path):
    path = save("y,p\n1,0.5\n0,0.2\n")
    save("old", "old.csv")
    (tmp_path / "link.csv").hardlink_to(path)
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(InputError, match=message):
        open_file(path).write_with(new, tmp_path / target)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_new_integers_and_text(save, tmp_path):
    new = {"n": np.array([1, 2]), "label": np.array(["a,\nb", "c"])}
    open_file(save("y,p\n1,1\n0,2\n")).write_with(new, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text() == 'y,p,n,label\n1,1,1,"a,\nb"\n0,2,2,c\n'
