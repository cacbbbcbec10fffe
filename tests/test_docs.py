"""The manual's examples run, and its site builds with no broken link."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import clfeval
from docs import make_reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: title=\"(.*?)\")?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, pyplot):
    """Blocks of `python`, and the `clfeval` lines of `sh`. One with a title is saved as a file."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        for line in text.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("clfeval "):
                words = [sys.executable, "-m", *shlex.split(line, comments=True)]
                done = subprocess.run(words, capture_output=True, text=True, check=False)
                assert done.returncode == 0, (line, done.stdout, done.stderr)


def test_the_readme_shows_what_the_example_prints(monkeypatch):
    monkeypatch.chdir(ROOT)
    columns = {"truth": "diagnosis", "positive": "malignant", "score": ["logistic", "forest"]}
    printed = str(clfeval.evaluate("examples/breast_cancer.csv", **columns))
    assert printed in Path("README.md").read_text(encoding="utf-8")


def test_the_reference_is_up_to_date():
    for name, text in make_reference.pages().items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == text, "Run tasks.py docs"


def test_the_site_builds(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    done = subprocess.run(build, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_links_outside_the_site_lead_somewhere():
    for page in ROOT.glob("*.md"):
        links = re.findall(r"\]\(([^)#:]+)[#)]", page.read_text(encoding="utf-8"))
        assert [link for link in links if not (ROOT / link).exists()] == []
