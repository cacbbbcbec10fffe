import pytest

import clfeval
from tests.report.pages import AWKWARD, Page, awkward
from tests.samples import TASKS, binary


def test_the_view_is_small_and_leaves_the_notebook_alone():
    ev = clfeval.evaluate(binary(), truth="y", score="a")
    page, area = Page(ev._repr_html_()), ev["roc_auc"]
    assert f"ROC AUC {area:.3f} [{area.low:.3f}, {area.high:.3f}] 0.500" in page.text
    assert len(page.each("tr")) < 25
    assert not page.each("script") + page.each("style")


@pytest.mark.parametrize("task", TASKS)
def test_labels_appear_as_typed(task):
    page = Page(awkward(task)._repr_html_())
    assert all(label in "".join(page.texts) for label in AWKWARD)
    assert not page.each("b")
    # Two in one text node would be typeset as mathematics.
    assert all(text == "$" for text in page.texts if "$" in text)
