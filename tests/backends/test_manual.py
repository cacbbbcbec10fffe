import pytest

from tests.manual import ROOT, run_examples


@pytest.mark.xdist_group("spark")
def test_the_page_on_scale_runs(spark, tmp_path, monkeypatch):
    run_examples(ROOT / "docs/scale.md", tmp_path, monkeypatch)
