import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from clfeval import InputError, PlattCalibrator, PriorShiftCalibrator, load_calibrator
from clfeval.cli.recalibrate import app
from clfeval.recalibration.methods import METHODS
from tests.samples import binary, multiclass

FIT = "fit held.csv --truth status --positive bad --score pd -o saved.json"
APPLY = "apply new.csv --calibrator saved.json -o out.csv"
NEW = 'id,pd,note\r\n007,0.10,"a, b"\r\n008,.5,\r\n007,0.10,=1+1\r\n'


def run(line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = binary()
    status = np.array(["ok", "bad"])[found["y"]]
    pl.DataFrame({"status": status, "pd": found["b"], "n": found["n"]}).write_csv("held.csv")
    (tmp_path / "new.csv").write_bytes(NEW.encode())
    return found


@pytest.mark.parametrize("method", METHODS)
def test_apply_adds_the_librarys_numbers_and_changes_nothing_else(method, data, tmp_path):
    assert f"Fitted {method} to {data['n'].sum()} rows" in run(f"{FIT} --method {method} --count n")
    assert "3 rows" in run(APPLY)
    lines = [
        line.rsplit(",", 1) for line in (tmp_path / "out.csv").read_bytes().decode().splitlines()
    ]
    assert [kept for kept, _ in lines] == NEW.splitlines()
    right = METHODS[method]().fit(data["b"], data["y"], data["n"]).predict([0.1, 0.5, 0.1])
    assert lines[0][1] == "pd_calibrated"
    assert [float(added) for _, added in lines[1:]] == pytest.approx(right)


def test_known_rates(data):
    run(f"{FIT} --method prior_shift --trained-rate 0.5 --true-rate 0.1")
    assert PriorShiftCalibrator.load("saved.json").predict([0.5]) == pytest.approx([0.1])


@pytest.mark.parametrize("kind", ["probability", "logit"])
def test_class_columns_follow_their_names(kind, data):
    data, names = multiclass(classes=3), ["cat", "ant", "bee"]
    scores = data["a"] if kind == "probability" else np.log(data["a"]) + 5
    frame = pl.DataFrame(scores, schema=[f"p_{name}" for name in names])
    frame.with_columns(label=np.array(names)[data["y"]]).write_csv("held.csv")
    frame.select(reversed(frame.columns)).write_csv("new.csv")
    run(f"fit held.csv --truth label --class-scores p_* --score-kind {kind} -o saved.json")
    right = PlattCalibrator(score_kind=kind).fit(scores, data["y"]).predict(scores)
    for more in ("", " --class-scores p_*"):
        run(APPLY + more)
        got = pl.read_csv("out.csv").select(f"calibrated_{name}" for name in names)
        assert got.to_numpy() == pytest.approx(right)


def test_a_missing_score_is_refused_or_its_row_kept(data, tmp_path):
    run(FIT)
    (tmp_path / "new.csv").write_text("id,risk\n1,0.2\n2,\n")
    with pytest.raises(InputError, match="no value in 1 of 2 rows, first on line 3"):
        run(f"{APPLY} --score risk")
    assert not (tmp_path / "out.csv").exists()
    assert "empty in 1 row" in run(f"{APPLY} --score risk --missing keep --column p")
    right = load_calibrator("saved.json").predict([0.2])[0]
    assert pl.read_csv("out.csv").rows() == [(1, 0.2, right), (2, None, None)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (FIT.replace("saved.json", "held.csv"), "would overwrite an input"),
        (FIT.replace("held.csv", "h*.csv").replace("saved.json", "held.csv"), "overwrite an input"),
        (APPLY.replace("out.csv", "./new.csv"), "would overwrite an input"),
        (APPLY.replace("out.csv", "saved.json"), "would overwrite an input"),
        (APPLY.replace("saved.json", "held.csv"), "not a saved calibrator"),
        (f"{APPLY} --column note", "already has a column 'note'"),
        (f"{APPLY} --score id", "outside 0 to 1"),
        (f"{FIT} --true-rate 0.1", "prior_shift"),
        (FIT.replace("--score pd", ""), "Give either"),
    ],
)
def test_mistakes_are_explained_and_nothing_is_lost(line, message, data, tmp_path):
    run(FIT)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=message):
        run(line)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_command_names_flags_and_shows_no_traceback(data):
    line = [
        sys.executable,
        "-m",
        "clfeval",
        "recalibrate",
        *FIT.replace("--positive bad", "").split(),
    ]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert done.stderr.startswith("Error: Column 'status'")
    assert "--positive bad" in done.stderr
