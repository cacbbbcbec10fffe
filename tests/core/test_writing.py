import os
from pathlib import Path

import pytest

from clfeval import InputError, evaluate
from clfeval.core.writing import whole_file, write_text


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def write():
        with whole_file(tmp_path / "a.txt") as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    write_text(tmp_path / "a.txt", "old")
    with pytest.raises(KeyboardInterrupt):
        write()
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_link_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_place_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot write .*nowhere"):
        write_text(tmp_path / "nowhere" / "a.txt", "text")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_gets_whole_outputs_only(tmp_path):
    def write_half():
        with whole_file(pipe) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt

    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with pytest.raises(KeyboardInterrupt):
            write_half()
        write_text(pipe, "whole")
        assert (reader.read(), pipe.is_fifo()) == ("whole", True)


@pytest.mark.skipif(os.name != "posix", reason="needs /dev/fd")
def test_a_link_to_a_descriptor_writes_at_its_position(tmp_path):
    with (tmp_path / "log").open("wb", buffering=0) as log:
        (tmp_path / "link").symlink_to(f"/dev/fd/{log.fileno()}")
        log.write(b"1")
        write_text(tmp_path / "link", "2")
        log.write(b"3")
    assert (tmp_path / "log").read_text() == "123"


def test_a_step_summary_gains_paragraphs_and_other_files_are_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    monkeypatch.chdir(tmp_path)
    for text in ("one\n", "two\n"):
        write_text("summary", text)
        write_text("other", text)
    assert (tmp_path / "summary").read_text() == "one\n\ntwo\n"
    assert (tmp_path / "other").read_text() == "two\n"


@pytest.mark.parametrize("link", [None, Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("writer", ["json", "markdown", "html", "excel", "plots"])
def test_no_writer_replaces_an_input(tmp_path, monkeypatch, writer, link):
    monkeypatch.chdir(tmp_path)
    rows = "y,p\n0,0.1\n1,0.9\n0,0.4\n1,0.3\n"
    inputs = [tmp_path / name / "roc.png" for name in ("scores", "truth", "reference", "earlier")]
    for path in inputs:
        path.parent.mkdir()
        path.write_text(rows)
    ev = evaluate("scores/*.png", truth_file="truth/roc.png", truth="y", score="p")
    ev = ev.including(stability=ev.stability("reference/roc.png"))
    ev.stability(evaluate("earlier/roc.png", truth="y", score="p"))
    monkeypatch.chdir(tmp_path.parent)
    for path in inputs:
        target = path
        if link:
            target = path.parent / "linked" / path.name
            target.parent.mkdir()
            link(target, path)
        with pytest.raises(InputError, match="would overwrite an input"):
            getattr(ev, f"to_{writer}")(target.parent if writer == "plots" else target)
        assert path.read_text() == rows
