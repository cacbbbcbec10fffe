import polars as pl
import pytest

from clfeval.core.errors import InputError
from clfeval.io.files import cells, open_file


@pytest.fixture
def column(save):
    """One column of a tab-separated file, beside a column that holds `other`."""

    def load(texts, role, other="a"):
        path = save("other\tx\n" + "".join(f"{other}\t{text}\n" for text in texts))
        return open_file(path).load([("x", role)])[0].values

    return load


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1e-3", "2E+2", ".5", "+1", "\u22122"], [0.001, 200.0, 0.5, 1.0, -2.0]),
        (["12.5%", "12.3 %", "100%", "0.5"], [0.125, 0.123, 1.0, 0.5]),
        (["12,3%", "0,5"], [0.123, 0.5]),
        (["0.5", "#DIV/0!", "#VALUE!"], [0.5, None, None]),
        (["1,234.5", "12"], [1234.5, 12.0]),
        (["1.234,5", "1.000"], [1234.5, 1000.0]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000.0]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["1,5E-03"], [0.0015]),
        (["\uff10.\uff15", " 2 "], [0.5, 2.0]),
        (["0.5", "", "NA", "#N/A", ".", "NULL", " n/a "], [0.5, *[None] * 6]),
        (["9007199254740993", "NA", "-1"], [9007199254740993, None, -1]),
        (["TRUE", "false"], [1, 0]),
        (["[0.1, 0.9]", "[0.25 0.75]", ""], [[0.1, 0.9], [0.25, 0.75], None]),
    ],
)
def test_numbers(texts, values, column):
    loaded = column(texts, "number").to_list()
    assert loaded == values
    assert type(loaded[0]) is type(values[0])


@pytest.mark.parametrize(
    ("texts", "other", "message"),
    [
        (["0.5", "about 1"], "a", "'about 1' on line 3, which is not a number"),
        (["$5"], "a", "not a number"),
        (["1.2.3"], "a", "not a number"),
        (["e5"], "a", "not a number"),
        (["12", "1,234"], "a", "'1,234' on line 3, where the mark may be for decimals"),
        (["12", "1.234"], "0,5", "'1.234' on line 3, where the mark may be for decimals"),
        (["0.5", "0.25", "0,75"], "a", "'0,75' on line 4, but other cells have a decimal point"),
        (["[0.1, x]"], "a", "not a list of numbers"),
    ],
)
def test_numbers_refused(texts, other, message, column):
    with pytest.raises(InputError, match=message):
        column(texts, "number", other)


def test_other_columns_settle_a_comma(column):
    assert column(["1,234"], "number", other="0.5").to_list() == [1234]
    assert column(["1,234"], "number", other="0,5").to_list() == [1.234]


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["TRUE", " false", "True", "NA", "1.0"], [True, False, True, None, True]),
        (["1", "1.0", " 0 ", "#N/A", "", "1,0"], [1, 1, 0, None, None, 1]),
        (["+1", "-1", "300"], [1, -1, 300]),
        (["9007199254740993", "9007199254740992"], [9007199254740993, 9007199254740992]),
        (["0.5", "1"], [0.5, 1.0]),
        (["007", "7"], ["007", "7"]),
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["2E5", "200000"], ["2E5", "200000"]),
        (["NA", "None", " EU ", "", " "], ["NA", "None", "EU", None, None]),
        (["a", "A"], ["a", "A"]),
        (["[1, 0]", "[0.0, 1.0]"], [[1.0, 0.0], [0.0, 1.0]]),
    ],
)
def test_labels(texts, values, column):
    loaded = column(texts, "label").to_list()
    assert loaded == values
    assert type(loaded[0]) is type(values[0])


def test_lists_of_labels_are_not_classes(column):
    with pytest.raises(InputError, match="holds lists"):
        column(["['cat', 'dog']", "['cat']"], "label")


def test_text_stays_as_typed(column):
    texts = ["007", "1.0", "NA", "None", "TRUE", "12%"]
    assert column([*texts, ""], "text").to_list() == [*texts, None]


def test_truth_and_prediction_take_one_type(save, read):
    path = save("y,q\n1,1\n2,2\n3a,2\n")
    assert read(path, y="label", q="label") == [["1", "2", "3a"], ["1", "2", "2"]]


def test_one_column_in_two_roles(save):
    columns = open_file(save("x,y\n01,1\n2,0\n")).load([("x", "number"), ("x", "text")])
    assert [column.values.to_list() for column in columns] == [[1, 2], ["01", "2"]]


@pytest.mark.usefixtures("small_blocks")
def test_the_last_cell_decides(column):
    assert column(["1"] * 500 + ["0.5"], "number").to_list() == [1.0] * 500 + [0.5]
    assert column(["1", "NA"] * 250 + ["x"], "label").to_list() == ["1", "NA"] * 250 + ["x"]
    with pytest.raises(
        InputError, match=r"'1\.5' on line 502, but other cells have a decimal comma"
    ):
        column(["0,5"] * 500 + ["1.5"], "number")


def test_many_values_are_not_coded(column, monkeypatch):
    monkeypatch.setattr(cells, "_MANY_VALUES", 3)
    ids = column([" 1", "2", "3", "4", ""], "text")
    assert (ids.dtype, ids.to_list()) == (pl.String, ["1", "2", "3", "4", None])
    assert column([" 1", "2", "3", "NA"], "label").to_list() == [1, 2, 3, None]


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(("role", "counted"), [("label", "classes"), ("segment", "segments")])
def test_an_id_is_refused_before_the_file_ends(role, counted, column, monkeypatch):
    monkeypatch.setattr(type(cells.reader_for(role)), "most", 3)
    assert column(["a", "b", "c", ""], role).to_list() == ["a", "b", "c", None]
    with pytest.raises(InputError, match=f"limit on {counted}. Is it an id or a score"):
        column([*map(str, range(500)), "a\tragged\trow"], role)
