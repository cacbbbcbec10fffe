"""Every public call has a numpydoc docstring with all its parameters and a working example."""

import doctest
import shutil

import pytest

from docs.make_reference import (
    LIST_SECTIONS,
    TEXT_SECTIONS,
    members,
    public_api,
    split_entries,
    split_sections,
)
from tests.manual import ROOT


def public_entries():
    """A method that several classes share comes once."""
    entries = {}
    for owner in public_api():
        for entry in (owner, *members(owner)):
            entries.setdefault(entry.target, entry)
    return list(entries.values())


def for_each(entries):
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: entry.name)


ENTRIES = public_entries()


def test_each_kind_of_public_name_is_collected():
    names = {entry.name for entry in ENTRIES}
    assert names >= {"evaluate", "f1_score", "InputError", "Evaluation.check", "Plots.roc"}
    assert names >= {"Checks.passed", "RocCurveDisplay.from_predictions"}


@for_each(ENTRIES)
def test_the_docstring_is_numpydoc(entry):
    summary, sections = split_sections(entry.docstring)
    assert summary, "It needs a summary"
    assert set(sections) <= LIST_SECTIONS | TEXT_SECTIONS
    assert all(sections.values()), "A section is empty"
    if not entry.is_property:
        assert ">>>" in sections.get("Examples", ""), "It needs an Examples section"


@for_each([entry for entry in ENTRIES if entry.parameters is not None])
def test_every_parameter_is_described(entry):
    _, sections = split_sections(entry.docstring)
    described = set()
    for title in {"Parameters", "Other Parameters"} & set(sections):
        for names, _, description in split_entries(sections[title]):
            assert description, f"{names} needs a description, indented on the next line"
            described |= {name.strip(" *") for name in names.split(",")}
    expected = {parameter.name for parameter in entry.parameters}
    assert not expected - described, "These are missing under Parameters"
    # The keywords that `**options` takes may be listed by name.
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in entry.parameters):
        assert not described - expected, "These are not in the signature"


@for_each([entry for entry in ENTRIES if ">>>" in entry.docstring])
def test_the_examples_run(entry, tmp_path, monkeypatch, pyplot):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(entry.docstring, {}, entry.name, None, None)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    report = []
    outcome = doctest.DocTestRunner(verbose=False, optionflags=flags).run(
        examples, out=report.append
    )
    assert not outcome.failed, "".join(report)
