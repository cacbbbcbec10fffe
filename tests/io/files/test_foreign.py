import gzip
import lzma
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy.io import savemat

from clfeval import InputError
from clfeval.io.files import open_file

FRAME = pd.DataFrame({"y": [0, 1], "p": [0.25, 0.75]})
SERIALISED = b"X\n\0\0\0\3\0\4\4\1\0\3\5\0\0\0\0\5UTF-8"


def write_sqlite(path):
    with closing(sqlite3.connect(path)) as database:
        FRAME.to_sql("scores", database)


@pytest.mark.parametrize(
    ("write", "kind"),
    [
        (FRAME.to_stata, "a Stata file"),
        (lambda path: FRAME.to_stata(path, version=118), "a Stata file"),
        (FRAME.to_pickle, "a Python pickle"),
        (FRAME.to_orc, "an ORC file"),
        (pl.DataFrame(FRAME).write_avro, "an Avro file"),
        (write_sqlite, "an SQLite database"),
        (lambda path: savemat(path, {"y": np.ones(2)}), "a MATLAB file"),
        (
            lambda path: path.write_bytes(pa.compress(b"y\n1\n", "zstd")),
            "compressed with Zstandard",
        ),
    ],
)
def test_what_libraries_write_is_named(write, kind, tmp_path):
    write(tmp_path / "a.data")
    with pytest.raises(InputError, match=f"a.data is {kind}"):
        open_file(tmp_path / "a.data")


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (gzip.compress(SERIALISED), "an RDS file.*write.csv"),
        (b"A\n3\n263169\n197888\n5\nUTF-8\n", "an RDS file"),
        (lzma.compress(b"RDX3\n" + SERIALISED), "an RData file"),
        (b"$FL2@(#) IBM SPSS STATISTICS", "an SPSS file"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "a SAS file"),
        ("% Made in May\n\n@RELATION r\n@attribute y {0,1}\n@data\n1\n", "an ARFF file"),
        ("y\tq\ndiscrete\tdiscrete\n\t\na\tb\n", "an Orange file"),
        ("y,p\nd,c\nclass,\na,0.5\n", "an Orange file"),
        ("y\tq\r\nno yes\tno yes\r\nclass\tmeta\r\nno\tyes\r\n", "an Orange file"),
    ],
    ids=range(9),
)
def test_named_by_content(content, kind, save):
    with pytest.raises(InputError, match=f"data.csv is {kind}"):
        open_file(save(content))


def test_a_sheet_from_orange(tmp_path, read):
    pl.DataFrame({"y": ["discrete", "class", "a"]}).write_excel(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="is an Orange file"):
        read(tmp_path / "a.xlsx", y="label")


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("y", ["d", "c", "d"]),
        ("y", ["discrete", "continuous", "discrete"]),
        ("y", ["new york", "meta", "apple"]),
        ("A", ["3", "263169", "5"]),
        ("ORC", ["a", "b", "c"]),
    ],
)
def test_lookalikes_are_data(name, labels, save, read):
    path = save(f"{name},q\n" + "".join(f"{label},{label}\n" for label in labels))
    assert read(path, q="text") == [labels]
