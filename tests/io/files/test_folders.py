import datetime as dt
import os

import polars as pl
import pytest

from clfeval import InputError, evaluate
from clfeval.io.files import open_file

needs_links = pytest.mark.skipif(os.name == "nt", reason="links need a privilege")


@pytest.mark.parametrize(
    ("log", "kind"),
    [
        ("_delta_log/00000000000000000000.json", "a Delta table"),
        (".hoodie/hoodie.properties", "a Hudi table"),
        ("metadata/00001-abc.metadata.json", "an Iceberg table"),
        ("_spark_metadata/0", "a Spark stream"),
    ],
)
@pytest.mark.parametrize("given", [".", "table", "table/data/m=1", "table/*/*/*.csv", "**/*.csv"])
def test_a_table_with_a_log_is_refused(log, kind, given, save, read, tmp_path):
    save("{}", f"table/{log}")
    part = save("y\n1\n", "table/data/m=1/a.csv")
    with pytest.raises(InputError, match=f"table is .*{kind}.* pass that dataframe"):
        read(tmp_path / given, y="label")
    assert read(part, y="label") == [[1]]


def test_a_folder_called_metadata_is_no_log(save, read, tmp_path):
    save("y\n1\n", "metadata/a.csv")
    assert read(tmp_path, y="label") == [[1]]


@needs_links
@pytest.mark.parametrize("given", ["in", "in/*", "in/*/*.csv"])
def test_links_are_followed_and_each_file_is_read_once(given, save, read, tmp_path):
    save("y\n1\n", "in/m=1/a.csv")
    save("y\n2\n", "elsewhere/a.csv")
    (tmp_path / "in/m=2").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in/latest").symlink_to(tmp_path / "in/m=1")
    (tmp_path / "in/m=1/newest.csv").symlink_to(tmp_path / "in/m=1/a.csv")
    (tmp_path / "in/m=1/up").symlink_to(tmp_path / "in")
    assert read(tmp_path / given, y="label", m="text") == [[1, 2], ["1", "2"]]


@needs_links
@pytest.mark.parametrize(
    ("link", "given"), [("a/2.csv", "."), ("a/2.csv", "a/*.csv"), ("b", "."), ("b", "*/*.csv")]
)
def test_a_broken_link_is_refused(link, given, save, read, tmp_path):
    save("y\n1\n", "a/1.csv")
    (tmp_path / link).symlink_to(tmp_path / "gone")
    with pytest.raises(InputError, match=f"{link} is a link to something that is not there"):
        read(tmp_path / given, y="label")


@pytest.mark.parametrize("given", [".", "*/*.csv", "**/*.csv"])
def test_a_barred_folder_is_refused(given, save, read, tmp_path, monkeypatch):
    save("y\n1\n", "open/a.csv")
    save("y\n0\n", "barred/a.csv")

    # Permissions do not bind an administrator, who may be running the tests.
    def guarded(opener):
        def open_folder(path="."):
            if str(path).rstrip(os.sep).endswith("barred"):
                raise PermissionError(13, "Permission denied", str(path))
            return opener(path)

        return open_folder

    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    with pytest.raises(InputError, match="barred: Permission denied"):
        read(tmp_path / given, y="label")


@pytest.mark.parametrize("name", ["2.txt", "2", "2.csv.zst", "2.xls", "more/2.tab"])
def test_what_may_be_a_part_is_not_skipped(name, save, read, tmp_path):
    save("y\n1\n", "1.csv")
    save("y\n0\n", name)
    with pytest.raises(InputError, match=r"holds '.*2.*', which may be data too.*\*\.csv'"):
        read(tmp_path, y="label")
    assert read(tmp_path / "*.csv", y="label") == [[1]]


@pytest.mark.parametrize("part", ["1.csv", "part-00000"])
def test_documents_are_skipped(part, save, read, tmp_path):
    save("y\n1\n", part)
    for name in ("README.txt", "LICENSE", "run.py", "roc.PNG", "Thumbs.db", "_SUCCESS"):
        save("not data", name)
    save("", "done.txt")
    assert read(tmp_path, y="label") == [[1]]


def test_a_pattern_may_ask_for_hidden_names(save, read, tmp_path):
    save("y\n1\n", "run/_scores.csv")
    assert read(tmp_path / "*" / "_*.csv", y="label") == [[1]]


def test_times_of_different_types(tmp_path):
    late = pl.Series([dt.datetime(2024, 1, 31, 23, 30)] * 2)
    columns = [
        late.cast(pl.Datetime("ns")),
        late.cast(pl.Datetime("ms")),
        late.dt.replace_time_zone("America/New_York"),
        late.dt.date(),
        pl.Series([dt.datetime(9999, 12, 31)] * 2),
    ]
    for number, times in enumerate(columns):
        rows = pl.DataFrame({"y": [0, 1], "p": [0.1, 0.9], "t": times})
        rows.write_parquet(tmp_path / f"{number}.parquet")
    assert evaluate(tmp_path, truth="y", score="p", by="t:month").segments == ["2024-01", "9999-12"]


def test_nanoseconds_are_kept(tmp_path):
    for unit in ("ns", "us"):
        times = pl.Series([1, 2]).cast(pl.Datetime(unit))
        pl.DataFrame({"t": times}).write_parquet(tmp_path / f"{unit}.parquet")
    (column,) = open_file(tmp_path).load([("t", "text")])
    assert column.values.dt.epoch("ns").to_list() == [1, 2, 1000, 2000]


@pytest.mark.parametrize("other", [pl.UInt64, pl.Float64, pl.Decimal(10, 2)])
def test_long_ids_beside_a_part_of_another_type(other, tmp_path, read):
    pl.DataFrame({"g": [2**62, 2**62 + 1]}).write_parquet(tmp_path / "1.parquet")
    pl.DataFrame({"g": [7, None]}).cast(other).write_parquet(tmp_path / "2.parquet")
    assert read(tmp_path, g="text") == [[2**62, 2**62 + 1, 7, None]]
