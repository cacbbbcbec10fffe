import math

import numpy as np
import openpyxl
import polars as pl
import pytest
from sklearn.metrics import confusion_matrix

import clfeval
from clfeval.core.errors import InputError
from clfeval.report import sheets
from clfeval.report.sheets import Sheet, write_workbook
from tests.report.pages import AWKWARD, awkward
from tests.samples import TASKS, binary, multiclass


@pytest.fixture
def path(tmp_path):
    return tmp_path / "result.xlsx"


def read(path):
    """Each sheet's rows. No cell may be a formula or a link."""
    book = openpyxl.load_workbook(path)
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)
    return {sheet.title: list(sheet.values) for sheet in book}


def test_the_tables_read_back_with_numbers_as_numbers(path):
    ev = clfeval.evaluate(binary(), truth="y", score=["a", "b"], by="region")
    ev.to_excel(path)
    book = read(path)
    names = "Summary Metrics Confusion Comparisons Gaps Calibration Gains Models About"
    assert " ".join(book) == names
    for name, table in (("Metrics", ev.metrics()), ("Gaps", ev.gaps()), ("Gains", ev.gains())):
        header, *rows = book[name]
        assert list(header) == table.columns
        for row, expected in zip(rows, table.fill_nan(None).rows(), strict=True):
            # A score that Excel would round is text.
            cells = zip(header, row, strict=True)
            assert [float(c) if title.endswith("_score") else c for title, c in cells] == [
                pytest.approx(cell, rel=1e-15) if isinstance(cell, float) else cell
                for cell in expected
            ]
    area = ev["roc_auc"]
    assert (
        "ROC AUC",
        "a",
        *map(pytest.approx, (area.value, area.low, area.high)),
        0.5,
        None,
    ) in book["Summary"]
    assert book["Summary"][1][0].startswith("300 rows")
    assert dict(book["About"])["rows"] == 300


def test_the_confusion_matrix_is_scikit_learns(path):
    data = multiclass()
    clfeval.evaluate(truth=data["y"], score=data["a"]).to_excel(path)
    header, *rows = read(path)["Confusion"]
    assert header[2:] == ("0", "1", "2", "3")
    expected = confusion_matrix(data["y"], data["a"].argmax(axis=1))
    assert np.array_equal([row[2:] for row in rows], expected)


def test_many_classes_list_their_errors(path):
    truth = np.arange(300)
    clfeval.evaluate(truth=truth, prediction=truth.clip(2), metrics=["accuracy"]).to_excel(path)
    assert [row[1:4] for row in read(path)["Confused pairs"][1:]] == [("0", "2", 1), ("1", "2", 1)]


def test_added_results_become_sheets(path):
    ev = clfeval.evaluate(binary(), truth="y", score="a")
    best = ev.threshold(maximize="f1")
    ev.including(threshold=best, checks=ev.check("f1>2"), backtest=ev.backtest(4)).to_excel(path)
    book = read(path)
    assert dict(zip(*book["Threshold choices"], strict=True))["value"] == str(best.value)
    assert dict(zip(*book["Checks outcomes"], strict=True))["passed"] is False
    assert len(book["Backtest"]) == 6


@pytest.mark.parametrize("task", TASKS)
def test_labels_appear_as_typed(path, task):
    awkward(task).to_excel(path)
    models, segments, classes, *_ = map(set, zip(*read(path)["Metrics"][1:], strict=True))
    assert models == {AWKWARD[0], AWKWARD[2]}
    assert segments == {None, *AWKWARD}
    assert task == "binary" or classes == {None, *AWKWARD}


def test_text_that_looks_like_something_else_stays_text(path):
    texts = [
        "=1+1",
        "{=A1}",
        "+1",
        "@a",
        "007",
        "1e3",
        "mailto:a",
        " a ",
        "<r>a & b</r>",
        "<r></r>",
    ]
    write_workbook(path, [Sheet("T", pl.DataFrame({"=A1": texts}), prose=["=2+2"])])
    assert [row[0] for row in read(path)["T"]] == ["=2+2", None, "=A1", *texts]


def test_undefined_is_empty_and_infinity_is_text(path):
    write_workbook(path, [Sheet("T", pl.DataFrame({"x": [math.nan, math.inf, 1e-300]}))])
    assert read(path)["T"][1:] == [(None,), ("inf",), (1e-300,)]


def test_a_long_table_goes_on_in_the_next_sheet(path, monkeypatch):
    monkeypatch.setattr(sheets, "SHEET_ROWS", 4)
    write_workbook(path, [Sheet("T", pl.DataFrame({"x": range(9)}))])
    assert {name: [row[0] for row in rows] for name, rows in read(path).items()} == {
        "T": ["x", 0, 1, 2, 3],
        "T (2)": ["x", 4, 5, 6, 7],
        "T (3)": ["x", 8],
    }


def test_sheets_get_names_that_excel_accepts(path):
    names = ["a/b[c]:*?", "x" * 40, "X" * 41, "History", "'", "😀" * 30]
    write_workbook(path, [Sheet(name, pl.DataFrame({"x": [1]})) for name in names])
    found = list(read(path))
    assert found[:5] == ["a b c", "x" * 25, "X" * 25 + " (2)", "History (2)", "Table"]
    assert len(found[5].encode("utf-16-le")) <= 2 * 31


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: pl.DataFrame({"x": ["a" * 40_000]}), "32,767 characters"),
        (lambda: pl.DataFrame(np.zeros((1, 16_385))), "16,385 columns"),
        (lambda: pl.select(pl.repeat(True, 50_000_001)), "the limit is 50,000,000"),
    ],
)
def test_what_excel_cannot_hold_is_refused_and_nothing_is_lost(path, make, words):
    path.write_text("before")
    with pytest.raises(InputError, match=words):
        write_workbook(path, [Sheet("T", make())])
    assert [each.read_text() for each in path.parent.iterdir()] == ["before"]


def test_the_same_input_gives_the_same_bytes(path):
    ev, other = clfeval.evaluate(binary(), truth="y", score="a"), path.with_stem("other")
    ev.to_excel(path)
    ev.to_excel(other)
    assert path.read_bytes() == other.read_bytes()
