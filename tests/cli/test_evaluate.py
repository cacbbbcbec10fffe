"""`clfeval evaluate`: its flags, outputs, messages and exit status."""

import inspect
import json
import os
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

import clfeval
from clfeval.cli.evaluate import evaluate
from clfeval.metrics.registry import METRICS
from tests.samples import binary, multiclass

PLAIN = "evaluate data.csv --truth y --score a"


def test_every_keyword_has_a_flag():
    keywords = set(inspect.signature(clfeval.evaluate).parameters) - {"data"}
    assert keywords <= set(inspect.signature(evaluate).parameters)


def test_json_on_standard_output_is_alone_strict_and_right(command):
    done = command(f"{PLAIN} --score b --weight w --by region --json -")
    found = json.loads(done.out, parse_constant=pytest.fail)
    data, first = binary(), found["metrics"][0]
    assert (done.status, done.err) == (0, "")
    assert (first["model"], first["segment"], first["metric"]) == ("a", None, "roc_auc")
    assert first["value"] == pytest.approx(
        roc_auc_score(data["y"], data["a"], sample_weight=data["w"]), abs=1e-14
    )
    assert {row["segment"] for row in found["comparisons"]} == {None, "east", "north", "west"}


@pytest.mark.parametrize(
    ("text", "flags", "words"),
    [
        (None, "", ["bad.csv"]),
        ("", "", ["bad.csv", "empty"]),
        ("y,p\n", "", ["bad.csv", "no rows"]),
        ("y,pp\n0,0.1\n1,0.2\n", "", ["No column 'p'", "Did you mean 'pp'?"]),
        ("y,p\n0,0.1\n1,NaN\n", "", ["'p'", "1 of 2 rows", "line 3", "--missing drop"]),
        ("y,p\n0,0.1\n1,0.2\n2,0.3\n", "", ["'y'", "--class-scores"]),
        ("y,p\nok,0.1\nbad,0.2\n", "", ["'bad' and 'ok'", "--positive"]),
        ("y,p\nok,0.1\nbad,0.2\n", "--positive Bda", ["Bda", "'bad' and 'ok'"]),
        ("y,p\n0,0.1\n1,0.2\n", "--metric auk", ["Did you mean 'auc'?"]),
        ("y,p\n0,0.1\n1,0.2\n", "--resamples 1000000", ["--resamples", "100,000"]),
        ("y,p\n0,0.1\n1,0.2\n", "--require auc", ["'roc_auc>=0.8'"]),
        ("y,p\n0,0.1\n1,0.2\n", "--html bad.csv", ["would overwrite an input"]),
        ("y,p\n0,0.1\n1,0.2\n", "--html nowhere/a.html", ["no folder nowhere"]),
        ("y,p\n0,0.1\n1,0.2\n", "--excel -", ["standard output"]),
    ],
)
def test_bad_input_gets_one_message_and_status_2(command, text, flags, words):
    if text is not None:
        Path("bad.csv").write_text(text)
    done = command(f"evaluate bad.csv --truth y --score p --json out.json {flags}")
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert [word for word in words if word not in done.err] == [], done.err
    assert not Path("out.json").exists()


def test_no_part_of_a_glob_is_overwritten(command):
    Path("parts").mkdir()
    pl.read_csv("data.csv").write_ndjson("parts/1.json")
    done = command("evaluate parts/*.json --truth y --score a --json parts/1.json")
    assert (done.status, "would overwrite an input" in done.err) == (2, True)


def test_a_failed_rule_gives_status_1_and_every_output(command, folder):
    outputs = "--json r.json --html r.html --excel r.xlsx --markdown r.md --plots p"
    done = command(f"{PLAIN} {outputs} --plot-format svg --require auc>=0.99 --require f1>0")
    area = roc_auc_score(binary()["y"], binary()["a"])
    assert done.status == 1
    assert f"auc>=0.99 a {area:.4f} FAIL" in " ".join(done.out.split())
    assert "1 of 2 checks failed" in Path("r.md").read_text()
    assert json.loads(Path("r.json").read_text())["checks"]["passed"] is False
    assert "auc&gt;=0.99" in Path("r.html").read_text()
    assert Path("r.xlsx").stat().st_size
    assert "<svg" in Path("p/roc.svg").read_text()
    assert not list(folder.rglob(".*"))


def test_rules_go_to_standard_error_beside_json(command):
    done = command(f"{PLAIN} --by region --require each:auc.low>0.5 --json -")
    assert (done.status, json.loads(done.out)["checks"]["passed"]) == (0, True)
    assert "3 checks passed" in done.err


def test_a_rule_on_many_segments_is_shown_briefly(command):
    done = command(f"{PLAIN} --by site --metric accuracy --require each:accuracy>0.9")
    assert done.status == 1
    assert done.out.count("FAIL") == 10
    assert "of 40 failed" in done.out


def test_a_toml_file_gives_defaults_and_paths_of_its_own(command):
    Path("job").mkdir()
    Path("job/monthly.toml").write_text(
        'file = "../data.csv"\ntruth = "y"\nscore = ["a", "b"]\nthreshold = {a = 0.2, b = 0.4}\n'
        'json = "result.json"\nmax-fpr = 0.3\nbaseline = "a"\ngains = true\nmetric = "f1"\n'
    )
    assert command("evaluate --config job/monthly.toml --baseline b").status == 0
    found = json.loads(Path("job/result.json").read_text())
    assert [model["threshold"] for model in found["models"]] == [0.2, 0.4]
    assert (found["parameters"]["max_fpr"], found["comparisons"][0]["baseline"]) == (0.3, "b")
    assert len(found["gains"]) == 20


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("scroe = 'a'", "Did you mean 'score'?"),
        ("truth = ", "Give a TOML file"),
        ("metric = 'f1'\nmetrics = 'auc'", "two spellings"),
        ("weight = ['w', 'n']", "takes one value"),
    ],
)
def test_a_bad_toml_file_is_explained(command, text, words):
    Path("job.toml").write_text(text)
    done = command(f"{PLAIN} --config job.toml")
    assert (done.status, words in done.err) == (2, True)


def test_two_models_of_class_scores(command):
    data = multiclass()
    columns = {f"{model}_{k}": data[model][:, k] for model in "ab" for k in range(4)}
    pl.DataFrame({"y": data["y"], **columns}).write_parquet("classes.parquet")
    flags = "--truth y --class-scores old=a_* --class-scores new=b_* --metric auc_macro --json -"
    rows = json.loads(command(f"evaluate classes.parquet {flags}").out)["metrics"]
    assert {row["model"]: row["value"] for row in rows} == pytest.approx(
        {
            "old": roc_auc_score(data["y"], data["a"], multi_class="ovr"),
            "new": roc_auc_score(data["y"], data["b"], multi_class="ovr"),
        }
    )


@pytest.mark.parametrize("label", ["</script>", "=1+1", "$x{$", "[/bold]", "_other", "Vỡ nợ"])
def test_labels_appear_as_typed(command, label):
    pl.DataFrame({"y": [label, "no"] * 5, "p": [0.8, 0.3] * 5}).write_csv("odd.csv")
    words = "evaluate odd.csv --truth y --score p"
    assert f"Truly {label}" in command(words, "--positive", label).out
    assert label in command(words).err


def test_help_has_examples_and_the_list_has_every_metric(command):
    assert "Examples:" in command("evaluate --help").out
    listed = command("metrics").out.split()
    assert all(name.format(k="K", rate="R") in listed for name in METRICS)
    assert command("--version").out == f"clfeval {clfeval.__version__}\n"


def test_an_id_as_by_is_refused_while_the_file_is_read(command, monkeypatch):
    monkeypatch.setattr("clfeval.io.files.cells.SegmentReader.most", 20)
    done = command(f"{PLAIN} --by site")
    assert (done.status, "more than 20 different values" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("flags", "status", "rules"),
    [
        ("--config strict.toml", 1, ["auc>0.99"]),
        ("--config strict.toml --require auc>0.1", 1, ["auc>0.99", "auc>0.1"]),
        ("--require auc>0.99 --config lax.toml", 1, ["auc>0.1", "auc>0.99"]),
        ("--config strict.toml --config lax.toml", 1, ["auc>0.99", "auc>0.1"]),
        ("--config lax.toml --require auc>0.1", 0, ["auc>0.1"]),
    ],
)
def test_rules_from_files_and_flags_add_up(command, flags, status, rules):
    Path("strict.toml").write_text('require = ["auc>0.99"]')
    Path("lax.toml").write_text('require = "auc>0.1"')
    done = command(f"{PLAIN} {flags}")
    shown = [line.split()[0] for line in done.out.splitlines() if line.startswith("  auc>")]
    assert (done.status, shown) == (status, rules)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--maximize f11", "Did you mean"),
        ("--maximize f1 --minimize fpr", "not both"),
        ("--maximize f1 --folds 1000", "--folds 1000"),
        ("--maximize f1 --at-least precison=0.5", "Did you mean 'precision'?"),
        ("--at-least precision=0.5", "what the threshold is for"),
        ("--cost fx=1", "'fp'"),
        ("--bands 1000000", "--bands 1000000"),
        ("--risk 5", "Write 5% as 0.05"),
        ("--reference absent.csv", "no file 'absent.csv'"),
        ("--require each:auc>0.5", "needs segments"),
        ("--json r --html ./r", "another output"),
        ("--json - --markdown -", "Only one output"),
        ("--plots data.csv/charts", "no folder data.csv"),
    ],
)
def test_flags_are_refused_before_the_rows_are_read(command, monkeypatch, flags, words):
    monkeypatch.setattr(import_module("clfeval.api.evaluate"), "evaluate", None)
    done = command(f"{PLAIN} {flags}")
    assert (done.status, words in done.err) == (2, True), done.err


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("flag", ["--truth-file", "--reference", "--config"])
def test_a_link_to_an_input_is_no_output(command, link, flag):
    Path("other").write_text("" if flag == "--config" else Path("data.csv").read_text())
    link(Path("r.json"), "other")
    done = command(f"{PLAIN} {flag} other --json r.json")
    assert (done.status, "would overwrite an input" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (KeyError("lost"), 3),
        (EOFError("lost"), 3),
        (pl.exceptions.PanicException("lost"), 3),
        (OSError(5, "lost"), 2),
    ],
)
def test_an_unexpected_error_is_no_failed_rule(command, monkeypatch, error, status):
    def fail(*_):
        raise error

    monkeypatch.setattr("clfeval.cli.evaluate.write_all", fail)
    done = command(PLAIN)
    assert (done.status, "lost" in done.err, "Traceback" in done.err) == (status, True, False)
    monkeypatch.setenv("CLFEVAL_TRACEBACK", "1")
    done = command(PLAIN)
    assert (done.status, "in fail" in done.err) == (status, True)


def test_a_quoted_glob_is_not_expanded_on_windows(command, monkeypatch):
    Path("a.bak").touch()
    monkeypatch.setattr("typer.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    assert "'a.*'" in command("evaluate data.csv --truth y --class-scores a.*").err


def test_label_flags_reach_the_library_even_with_a_negative_label(command, monkeypatch):
    def record(_, **keywords):
        given.update(keywords)
        raise clfeval.InputError("Enough")

    given = {}
    monkeypatch.setattr(import_module("clfeval.api.evaluate"), "evaluate", record)
    command(f"{PLAIN} --ignore -100 --ignore 255 --label-separator ; --score-kind confidence")
    assert list(given["ignore"]) == ["-100", "255"]
    assert (given["label_separator"], given["score_kind"]) == (";", "confidence")


def test_a_stored_result_is_not_taken_for_predictions(command):
    command("evaluate data.csv --truth y --score a --json result.json")
    done = command("evaluate result.json")
    assert done.status == 2
    assert "stored result" in done.err
    assert "clfeval.load()" in done.err
