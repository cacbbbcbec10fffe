"""The manual's examples run, and its site builds with no broken link."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import clfeval
from docs import make_reference
from tests.manual import ROOT, run_examples

# The page on scale runs among the engines' tests.
PAGES = sorted({*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")} - {ROOT / "docs/scale.md"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, pyplot):
    run_examples(page, tmp_path, monkeypatch)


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
