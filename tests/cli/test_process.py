"""What only a real process shows: pipes, terminals, signals and what gets imported."""

import json
import os
import signal
import subprocess
import sys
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
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_long_work_shows_progress_and_stops_quietly(folder, stop):
    pl.DataFrame(binary(50_000)).write_csv("data.csv")
    Path("r.json").write_text("earlier")
    words = ["evaluate", "data.csv", *PLAIN, "--metric", "ap", "--json", "r.json"]
    words += ["--intervals", "bootstrap", "--resamples", "100000"]
    status, shown = in_terminal(words, b"Resamples", stop)
    assert (status, b"Traceback" in shown) == (130, False)
    assert sorted(each.name for each in folder.iterdir()) == ["data.csv", "r.json"]
    assert Path("r.json").read_text() == "earlier"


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
