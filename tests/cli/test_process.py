"""What only a real process shows: pipes, terminals, signals and what gets imported."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest

from tests.samples import binary

COMMAND = [sys.executable, "-m", "clfeval"]
PLAIN = ["--truth", "y", "--score", "a"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals and signals")
pytestmark = pytest.mark.usefixtures("folder")


def test_standard_input_and_no_colour_in_a_pipe():
    done = subprocess.run(
        [*COMMAND, "evaluate", "-", *PLAIN],
        input=Path("data.csv").read_bytes(),
        capture_output=True,
        check=True,
    )
    assert b"300 rows" in done.stdout
    assert (b"\x1b" in done.stdout, done.stderr) == (False, b"")


@posix
def test_a_closed_pipe_ends_quietly_and_keeps_the_status():
    read, write = os.pipe()
    os.close(read)
    words = ["evaluate", "data.csv", *PLAIN, "--json", "r.json", "--require", "auc>0.99"]
    done = subprocess.run([*COMMAND, *words], stdout=write, stderr=subprocess.PIPE, check=False)
    os.close(write)
    assert (done.returncode, done.stderr) == (1, b"")
    assert json.loads(Path("r.json").read_text())["rows"] == 300


def in_terminal(words, until=None, send=None):
    """The status and output of the command, which is sent a signal once it has shown `until`."""
    screen, own = os.openpty()
    settings = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    with subprocess.Popen([*COMMAND, *words], stdout=own, stderr=own, env=settings) as process:
        os.close(own)
        shown = b""
        with suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
                if until and until in shown:
                    process.send_signal(send)
                    until = None
        os.close(screen)
    return process.returncode, shown


@posix
def test_a_terminal_gets_colour():
    status, shown = in_terminal(["evaluate", "data.csv", *PLAIN])
    assert (status, b"\x1b[1mRanking" in shown) == (0, True)


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_long_work_shows_progress_and_stops_quietly(folder, stop):
    pl.DataFrame(binary(50_000)).write_csv("data.csv")
    Path("r.json").write_text("earlier")
    words = ["evaluate", "data.csv", *PLAIN, "--metric", "ap", "--json", "r.json"]
    words += ["--intervals", "bootstrap", "--resamples", "100000"]
    status, shown = in_terminal(words, b"Resamples", getattr(signal, stop))
    assert (status, b"Traceback" in shown) == (130, False)
    assert sorted(each.name for each in folder.iterdir()) == ["data.csv", "r.json"]
    assert Path("r.json").read_text() == "earlier"


@posix
@pytest.mark.parametrize("stop", ["SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("nohup", [False, True])
def test_a_signal_leaves_no_copy_of_standard_input(folder, stop, nohup):
    (scratch := folder / "scratch").mkdir()
    words = [*(["nohup"] if nohup else []), *COMMAND, "evaluate", "-", *PLAIN]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(words, env=os.environ | {"TMPDIR": str(scratch)}, **pipes) as process:
        while not list(scratch.glob("*/*")) and process.poll() is None:
            time.sleep(0.02)
        for _ in range(2):
            process.send_signal(getattr(signal, stop))
        _, errors = process.communicate(Path("data.csv").read_bytes())
    assert (process.returncode, errors) == (0 if nohup and stop == "SIGHUP" else 130, b"")
    assert not list(scratch.iterdir())


def in_shell(line):
    """Run a line in which `run` is the command on data.csv."""
    run = shlex.join([*COMMAND, "evaluate", *PLAIN])
    script = f'run() {{ {run} "${{DATA:-data.csv}}" "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script], capture_output=True, encoding="utf-8", check=False)


@posix
@pytest.mark.parametrize(
    "line",
    [
        "{ echo before; run --json /dev/stdout; echo after; } > log",
        "{ echo before; run --json log; echo after; } > log",
        "{ echo before; run --json /dev/stdout; echo after; } | cat > log",
        "echo before > log; run --json /dev/stderr 2>> log; echo after >> log",
        "{ echo before >&3; run --json /dev/fd/3; echo after >&3; } 3> log",
    ],
)
def test_an_output_takes_its_turn_in_a_shared_stream(line):
    in_shell(line)
    first, *document, last = Path("log").read_text().splitlines()
    assert (first, json.loads("".join(document))["rows"], last) == ("before", 300, "after")


@posix
def test_a_workbook_on_standard_output_is_alone():
    done = in_shell("run --excel /dev/stdout --require 'auc>0.99' | cat > r.xlsx")
    assert "FAIL" in done.stderr
    assert pl.read_excel("r.xlsx", sheet_name="Metrics").height
    assert Path("r.xlsx").read_bytes()[-22:-18] == b"PK\x05\x06"  # A zip file's last record.


@posix
def test_a_document_on_standard_output_is_utf8_in_any_locale():
    pl.DataFrame({"y": ["né", "ok"], "a": [0.9, 0.1]}).write_csv("data.csv")
    done = in_shell("export PYTHONIOENCODING=ascii; run --positive né --json -")
    assert json.loads(done.stdout)["classes"] == ["ok", "né"]


@posix
@pytest.mark.parametrize(
    "line", ["DATA=-; run --json data.csv < data.csv", "run --json - >> data.csv"]
)
def test_a_redirected_input_is_kept(line):
    before = Path("data.csv").read_bytes()
    done = in_shell(line)
    assert (done.returncode, "would overwrite an input" in done.stderr) == (2, True)
    assert Path("data.csv").read_bytes() == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    "line",
    [
        "run --require 'auc>0.99' > /dev/full",
        "run --json - --require 'auc>0.5' 2> /dev/full",
        "run --excel /dev/full",
        "run --json /dev/fd/9",
        "run --help > /dev/full",
        "run --metric auk 2> /dev/full",
        "run --no-such-flag 2> /dev/full",
        "run --metric auk 2>&-",
        "run >&-",
    ],
)
def test_a_failed_write_is_no_verdict(line):
    done = in_shell(line)
    assert done.returncode == 2
    assert done.stderr.count("\n") <= 1, done.stderr


@posix
def test_help_in_a_closed_pipe_is_no_verdict():
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([*COMMAND, "--help"], stdout=write, stderr=subprocess.PIPE, check=False)
    os.close(write)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("has_sklearn", [True, False])
def test_import_star_gives_the_public_names_alone(has_sklearn):
    script = "" if has_sklearn else "__import__('sys').modules['sklearn'] = None\n"
    script += "from clfeval import *\nprint(*dir())"
    names = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert {"evaluate", "Accumulator", "InputError", "metric", "roc_auc_score"} <= names
    assert not {"Any", "import_module", "base", "functions"} & names
    assert ("CalibratedClassifierCV" in names) == has_sklearn


def test_the_shell_can_complete_a_flag():
    asked = {"_CLFEVAL_COMPLETE": "complete_bash", "COMP_CWORD": "2"}
    asked["COMP_WORDS"] = "clfeval evaluate --tru"
    done = subprocess.run(COMMAND, env=os.environ | asked, capture_output=True, check=True)
    assert done.stdout.split() == [b"--truth", b"--truth-file", b"--truth-sheet"]


def test_importing_and_the_functions_load_only_numpy():
    script = (
        "import sys; before = set(sys.modules); import clfeval\n"
        "clfeval.roc_auc_score([0, 1], [0.1, 0.2]); clfeval.f1_score([0, 1], [0, 1])\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) - sys.stdlib_module_names == {"clfeval", "numpy"}
