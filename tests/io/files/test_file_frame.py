import polars as pl
import pytest

from clfeval.core.errors import InputError
from clfeval.io.files import open_file, typed


def test_a_folder_of_parts_in_natural_order(save, tmp_path):
    save("y,p\n1,1\n", "out/part-2.csv")
    save("P,y\n0.5,0\n\n0.25,x\n", "out/part-10.csv")
    for name in ("part-1.csv", "_SUCCESS"):
        save("", f"out/{name}")
    save("y,p\n", "out/part-3.csv")
    save(b"\0\1", "out/.part-2.csv.crc")
    save("Made in May", "out/README.md")
    for path in (tmp_path / "out", tmp_path / "out" / "part-*.csv", tmp_path / "**" / "*.csv"):
        y, p = open_file(path).load([("y", "label"), ("p", "number")])
        assert (y.values.to_list(), p.values.to_list()) == (["1", "0", "x"], [1, 0.5, 0.25])
        assert p.origin.locate(2) == f"on line 4 of {tmp_path / 'out' / 'part-10.csv'}"


def test_folder_names_are_columns(tmp_path, read):
    frame = pl.DataFrame({"p": [0.1, 0.2, 0.3], "y": [0, 1, 1], "g": ["a/b", "NA", None]})
    frame.to_pandas().to_parquet(tmp_path / "out", partition_cols=["y", "g"])
    rows = zip(*read(tmp_path / "out", p="number", y="label", g="text"), strict=True)
    assert sorted(rows) == frame.rows()
    assert read(tmp_path / "out", y="label") == [[0, 1, 1]]


def test_a_path_that_exists_is_never_a_glob(save, read):
    save("y\n0\n", "a1.csv")
    assert read(save("y\n1\n", "a[1].csv"), y="label") == [[1]]


def test_paths_refused(save, tmp_path, read):
    save("y\n1\n", "a.csv")
    save("z\n1\n", "b.csv")
    save('{"y": 1}', "c.json")
    for path, message in [
        (tmp_path / "none.csv", "There is no file"),
        (tmp_path / "*.tsv", "No data files"),
        (tmp_path, "holds '.csv' and '.json' files"),
        (tmp_path / "*.csv", "No column 'y' in .*b.csv"),
    ]:
        with pytest.raises(InputError, match=message):
            read(path, y="label")


def test_parts_of_different_types(tmp_path, read):
    pl.DataFrame({"p": [1], "y": [True], "g": [None]}).write_parquet(tmp_path / "1.parquet")
    pl.DataFrame({"p": [0.5], "y": ["x"], "g": ["a"]}).write_parquet(tmp_path / "2.parquet")
    assert read(tmp_path, p="number", g="text") == [[1, 0.5], [None, "a"]]
    with pytest.raises(InputError, match="Column 'y' mixes"):
        read(tmp_path, y="label")


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet", "ipc"])
@pytest.mark.parametrize("rows", [7, 100, 5000])
def test_batches_are_the_whole_in_pieces(kind, rows, tmp_path, monkeypatch):
    monkeypatch.setattr(typed, "_CHUNK_CELLS", 1)
    size = 1100 if kind in ("parquet", "ipc") else 120
    data = {
        "y": ["1", "0"] * (size // 2) + ["007"],
        "q": ["TRUE"] * size + ["NA"],
        "p": [*map(str, range(size)), "0.5"],
    }
    getattr(pl.DataFrame(data), f"write_{kind}")(tmp_path / "a")
    frame = open_file(tmp_path / "a")
    wanted = [("y", "label"), ("q", "label"), ("p", "number")]
    whole, batches = frame.load(wanted), list(frame.batches(wanted, rows))
    assert [len(batch[0].values) for batch in batches[:-1]] == [rows] * (size // rows)
    assert whole[0].values.to_list() == data["y"]
    for index, dtype in enumerate([pl.Categorical, pl.Boolean, pl.Float64]):
        assert all(isinstance(batch[index].values.dtype, dtype) for batch in batches)
        assert [cell for batch in batches for cell in batch[index].values] == list(
            whole[index].values
        )
    last = batches[-1][0]
    place = {"csv": "on line 122", "ndjson": "on line 121"}.get(kind, "in row 1,101")
    assert last.origin.locate(len(last.values) - 1) == place
