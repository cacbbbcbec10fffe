import signal
import sys
from contextvars import copy_context
from typing import NamedTuple

import polars as pl
import pytest

from clfeval.cli import main
from tests.samples import binary


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with `data.csv` in it."""
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(binary()).write_csv("data.csv")
    return tmp_path


@pytest.fixture
def command(folder, monkeypatch, capsys):
    """Run the command in this process."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(words, *more):
        monkeypatch.setattr(sys, "argv", ["clfeval", *words.split(), *more])
        with pytest.raises(SystemExit) as stop:
            copy_context().run(main)
        return Done(stop.value.code or 0, *capsys.readouterr())

    return run
