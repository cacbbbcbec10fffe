import json
from pathlib import Path

import polars as pl
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from clfeval import InputError, evaluate, load, metric
from tests.outputs import every_format, formats_without, workbook
from tests.samples import TASKS, assert_same, binary

# Written by the first release, from `tests.samples`. Never make these anew: they are what users
# have stored.
STORED = Path(__file__).parent / "format_1"
NAMES = ["binary", "binary_defaults", "multiclass", "multilabel"]


def stored(name):
    return json.loads((STORED / f"{name}.json").read_text())


def saved(ev, folder):
    ev.to_json(folder / "result.json")
    return load(folder / "result.json")


@pytest.mark.parametrize("name", NAMES)
def test_format_1_opens_whole(name):
    entries, ev = stored(name), load(STORED / f"{name}.json")
    assert json.loads(ev.to_json()) == entries
    assert (ev.task, ev.rows, ev.classes) == (entries["task"], 300, entries["classes"])
    assert ev.metrics().fill_nan(None).to_dicts() == entries["metrics"]
    for row in entries["metrics"]:
        place = {"model": row["model"], "segment": row["segment"], "class_": row["class"]}
        assert ev.get(row["metric"], **place).value == row["value"]


def test_format_1_keeps_its_comparisons_gaps_and_included_results():
    entries, ev = stored("binary"), load(STORED / "binary.json")
    assert ev.segments == ["east", "north", "west"]
    assert ev.compare().fill_nan(None).to_dicts() == entries["comparisons"]
    assert ev.gaps().fill_nan(None).to_dicts() == entries["gaps"]
    for name in ("gains", "backtest", "thresholds", "stability", "decision_curve"):
        assert ev.included[name].fill_nan(None).to_dicts() == entries[name]
    for name in ("threshold", "run"):
        assert ev.included[name] == entries[name]
    checks = ev.included["checks"]
    assert checks.to_dict() == entries["checks"]


@pytest.mark.parametrize(
    ("name", "shown"),
    list(zip(NAMES, ["roc_auc", "roc_auc", "accuracy", "f1_micro"], strict=True)),
)
def test_format_1_is_written_in_every_format(name, shown, tmp_path):
    ev = load(STORED / f"{name}.json")
    value = next(row["value"] for row in stored(name)["metrics"] if row["metric"] == shown)
    texts = every_format(ev, tmp_path)
    for rounded in ("terminal", "notebook", "markdown", "html"):
        assert f"{value:.3f}" in texts[rounded]
    assert len(workbook(ev, tmp_path)["Metrics"]) == 1 + len(stored(name)["metrics"])
    if name == "binary":
        for words in ("r7", "recall>=0.99", "0.22"):
            assert formats_without(words, texts) == [], words


def test_format_1_gates():
    ev, data = load(STORED / "binary.json"), binary(decimals=2)
    expected = [roc_auc_score(data["y"], data[model]) for model in "ab"]
    outcomes = ev.check("roc_auc>=0.78").outcomes
    assert [outcome.figure for outcome in outcomes] == approx(expected)
    assert [outcome.passed for outcome in outcomes] == [True, False]
    assert len(ev.check("each:roc_auc.low>=0.5").outcomes) == 6
    assert not ev.check("roc_auc.difference>0")
    gated = ev.including(later=ev.check("brier<=1"))
    assert json.loads(gated.to_json())["later"]["passed"] is True


@pytest.mark.parametrize(
    "call",
    [
        lambda ev: ev["log_loss"],
        lambda ev: ev.metrics("log_loss"),
        lambda ev: ev.compare("log_loss"),
        lambda ev: ev.check("log_loss<1"),
        lambda ev: ev.compare(baseline="b"),
        lambda ev: ev.gaps(reference="east"),
        lambda ev: ev.gaps(scale="ratio"),
        lambda ev: ev.confusion(segment="east"),
        lambda ev: ev.curve(),
        lambda ev: ev.thresholds(),
        lambda ev: ev.threshold("f1"),
        lambda ev: ev.decision_curve(),
        lambda ev: ev.gains(7),
        lambda ev: ev.backtest(),
        lambda ev: ev.stability("east"),
        lambda ev: ev.calibration("isotonic"),
        lambda ev: ev.recalibration(),
        lambda ev: ev.plot.roc(),
    ],
)
def test_what_needs_the_rows_says_so(call):
    with pytest.raises(InputError, match=r"needs the rows.*Evaluate the data again"):
        call(load(STORED / "binary.json"))


@pytest.mark.parametrize("task", TASKS)
def test_a_fresh_result_opens_whole(task, tmp_path):
    data = TASKS[task]()
    ev = evaluate(
        truth=data["y"],
        score={"a": data["a"], "b": data["b"]},
        by=data["region"],
        by_each={"count": data["n"]},
        weight=data["w"],
        baseline="b",
    )
    ev = ev.including(checks=ev.check("accuracy>=0.99"), gains=ev.gains(2))
    loaded = saved(ev, tmp_path)
    assert json.loads(loaded.to_json()) == json.loads(ev.to_json())
    assert (loaded.segments, loaded.baseline, loaded.notes) == (ev.segments, "b", ev.notes)
    for table in ("metrics", "compare", "gaps"):
        assert_same(getattr(loaded, table)(), getattr(ev, table)())
    assert loaded.to_markdown() == ev.to_markdown()
    assert formats_without("accuracy>=0.99", every_format(loaded, tmp_path)) == []


def test_a_users_own_metric_opens_without_its_formula(tmp_path):
    @metric(better="lower")
    def misses_per_hit(counts):
        return counts.fn / counts.tp

    ev = evaluate(pl.DataFrame(binary()), truth="y", score="a", metrics=[misses_per_hit])
    loaded = saved(ev, tmp_path)
    assert loaded["misses_per_hit"].value == ev[misses_per_hit].value
    assert loaded.check("misses_per_hit<100")
    assert f"{ev[misses_per_hit].value:.3f}" in every_format(loaded, tmp_path)["html"]


def test_the_stored_file_is_not_overwritten(tmp_path):
    loaded = saved(load(STORED / "multiclass.json"), tmp_path)
    with pytest.raises(InputError, match="input"):
        loaded.to_markdown(tmp_path / "result.json")
    assert json.loads((tmp_path / "result.json").read_text()) == stored("multiclass")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "Cannot read"),
        (b"", "not JSON"),
        (b"\xff\x00\xfe", "not JSON"),
        ((STORED / "binary.json").read_bytes()[:3000], "not JSON"),
        (b"[1]", "not a result"),
        (b'{"format": 1, "method": "platt"}', "load_calibrator"),
        (b'{"format": 2, "metrics": []}', "Upgrade clfeval"),
    ],
    ids=range(7),
)
def test_another_file_is_refused(content, words, tmp_path):
    if content is not None:
        (tmp_path / "result.json").write_bytes(content)
    with pytest.raises(InputError, match=words):
        load(tmp_path / "result.json")


DAMAGE = {
    "no models": lambda entries: entries.pop("models"),
    "empty models": lambda entries: entries.update(models=[]),
    "no comparisons": lambda entries: entries.pop("comparisons"),
    "metrics as text": lambda entries: entries.update(metrics="gone"),
    "a row lost": lambda entries: entries["metrics"].pop(),
    "a row twice": lambda entries: entries["metrics"].append(entries["metrics"][0]),
    "a value as text": lambda entries: entries["metrics"][0].update(value="high"),
    "a value lost": lambda entries: entries["metrics"][0].pop("value"),
    "an unknown model": lambda entries: entries["metrics"][0].update(model="z"),
    "an unknown task": lambda entries: entries.update(task="regression"),
    "intervals as text": lambda entries: entries.update(intervals="auto"),
    "rows as text": lambda entries: entries.update(rows="many"),
    "notes as a number": lambda entries: entries.update(notes=3),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_result_is_refused(damage, tmp_path):
    entries = stored("binary")
    damage(entries)
    (tmp_path / "result.json").write_text(json.dumps(entries))
    with pytest.raises(InputError, match="is damaged"):
        load(tmp_path / "result.json")


def test_a_part_of_the_gaps_is_kept_but_not_taken_for_the_whole(tmp_path):
    entries = stored("binary")
    entries["gaps"].pop()
    (tmp_path / "result.json").write_text(json.dumps(entries))
    ev = load(tmp_path / "result.json")
    assert json.loads(every_format(ev, tmp_path)["json"]) == entries
    with pytest.raises(InputError, match="needs the rows"):
        ev.gaps()


def test_the_order_of_stored_rows_does_not_matter(tmp_path):
    entries = stored("multiclass")
    entries["metrics"].reverse()
    (tmp_path / "result.json").write_text(json.dumps(entries))
    assert_same(
        load(tmp_path / "result.json").metrics(), load(STORED / "multiclass.json").metrics()
    )
