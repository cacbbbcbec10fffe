"""The command's Decisions panel."""

import json

import polars as pl
import pytest

import clfeval
from clfeval.cli.app import app
from clfeval.core.errors import in_command
from tests.samples import binary


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(binary()).write_csv("now.csv")
    pl.DataFrame(binary(seed=1)).drop("y").write_csv("then.csv")

    def run(flags):
        words = "evaluate now.csv --truth y --score a --score b --metric auc --resamples 50"
        token = in_command.set(True)
        try:
            app([*words.split(), *flags.split()], standalone_mode=False)
        finally:
            in_command.reset(token)
        return capsys.readouterr().out

    return run


def test_json_holds_what_the_library_gives(run):
    found = json.loads(
        run(
            "--by region --weight w --baseline b --cost fp=1 --cost fn=4 --at-most queue_rate=0.5 "
            "--thresholds --decision-curve --gains --reference then.csv --backtest --bands 4 "
            "--json -"
        )
    )
    ev = clfeval.evaluate(
        "now.csv", truth="y", score=["a", "b"], by="region", weight="w", metrics=[]
    )
    goal = {"costs": {"fp": 1, "fn": 4}, "at_most": {"queue_rate": 0.5}}
    expected = {model: ev.threshold(model=model, **goal).value for model in "ba"}
    assert {each["model"]: each["value"] for each in found["threshold"]["choices"]} == expected
    assert found["threshold"]["value"] == expected["b"]
    for name, table, column in (
        ("thresholds", ev.thresholds(), "recall"),
        ("decision_curve", ev.decision_curve(), "low"),
        ("gains", ev.gains(4, by_segment=True), "lift"),
        ("stability", ev.stability("then.csv", bands=4), "term"),
        ("backtest", ev.backtest(4), "jeffreys_p"),
    ):
        assert [row[column] for row in found[name]] == table[column].to_list()


@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        (
            "--maximize recall --at-least precision=0.6",
            "highest recall with precision at least 0.6",
        ),
        ("--edge 0.2 --edge 0.5", "Gains: b"),
        ("--thresholds", "Showing 20 of 300 rows"),
        ("--at 0.25", "  0.25  "),
        ("--risk 0.15", "Treat all"),
        ("--by region --reference-segment east", "b, west"),
        ("--by site --reference then.csv", "Stability: the worst of 82"),
        ("--backtest --markdown -", "| All | 300 |"),
    ],
)
def test_results_are_printed(run, flags, shown):
    assert shown in run(flags)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--cost 5", "Write it as --cost fn=5"),
        ("--cost fp=1 --cost fp=2", "gives fp twice"),
        ("--at-least recall=0.5", "--maximize f1"),
        ("--maximize f1 --at-least recall=1 --at-most fpr=0", "within reach"),
        ("--edge high", "--edge high is not a finite number"),
        ("--bands 3 --edge 0.5", "not both"),
        ("--reference-segment east", "Segments come from --by"),
        ("--reference then.csv --json then.csv", "would overwrite an input"),
    ],
)
def test_refusals(run, flags, message):
    with pytest.raises(clfeval.InputError, match=message):
        run(flags)


def test_edges_and_thresholds_take_commas(command):
    words = "evaluate data.csv --truth y --score a --score b --json -"
    entries = json.loads(command(f"{words} --edge a=0.3,0.6 --at 0.2,0.4").out)
    assert [row["model"] for row in entries["gains"]].count("a") == 3
    assert [row["threshold"] for row in entries["thresholds"]].count(0.4) == 2
