"""The report in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import clfeval
from clfeval.analyses.thresholds.slider import SHOWN
from clfeval.core.formatting import format_number
from tests.report.pages import AWKWARD, awkward
from tests.samples import binary


@pytest.fixture(scope="module")
def browser():
    if (program := shutil.which("chromium")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        yield it


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. The test fails on any console message, error or further request."""
    path, events, pages = tmp_path / "report.html", [], []

    def open_page(html, **options):
        path.write_text(html, "utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("request", lambda request: events.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert events == [path.as_uri()] * len(pages)


DATA = binary(2000)


@pytest.fixture(scope="module")
def html():
    ev = clfeval.evaluate(DATA, truth="y", score=["a", "b"], by="region")
    return ev.including(threshold=ev.threshold(maximize="f1"), gains=ev.gains(5)).to_html()


def shown(page):
    script = "all => Object.fromEntries(all.map(each => [each.dataset.show, each.innerText]))"
    return page.locator("[data-show]").evaluate_all(script)


def assert_as_the_library_says(page, model):
    found = shown(page)
    cut = float(found.pop("threshold"))
    ev = clfeval.evaluate(DATA, truth="y", score=model, threshold=cut, metrics=[])
    counts = {name: f"{ev[name]:,.0f}" for name in ("tp", "fp", "fn", "tn")}
    assert found == counts | {metric.name: format_number(ev[metric].value) for metric in SHOWN}
    return cut, ev


def test_the_slider_shows_the_librarys_figures(visit, html):
    page = visit(html)
    slider, seen = page.get_by_label("Threshold", exact=True), set()
    page.get_by_label("Cost of a false negative").fill("5")
    for model in ("a", "b"):
        page.get_by_label("Model or label").select_option(model)
        assert assert_as_the_library_says(page, model)[0] == 0.5
        for key in ("ArrowLeft", "PageDown", "PageDown", "Home", "PageUp", "End"):
            slider.press(key)
            cut, ev = assert_as_the_library_says(page, model)
            cost = ev["fp"].value + 5 * ev["fn"].value
            assert page.inner_text("[data-total]") == f"{cost:,.0f}"
            seen.add((model, cut))
    assert len(seen) == 12
    page.get_by_role("button", name="Reset").click()
    assert shown(page)["threshold"] == "0.5"


def test_the_cheapest_stop_is_the_librarys_choice(visit):
    ev = clfeval.evaluate(DATA, truth="y", score="a", metrics=["roc_auc"])
    best = ev.threshold(costs={"fp": 2, "fn": 7})
    page = visit(ev.including(threshold=best).to_html())
    page.get_by_role("button", name="Cheapest stop").click()
    assert page.inner_text("[data-total]") == f"{2 * best['fp'] + 7 * best['fn']:,.0f}"
    assert_as_the_library_says(page, "a")


def test_without_javascript_only_the_controls_are_missing(visit, html):
    page, scripted = visit(html, java_script_enabled=False), visit(html)
    assert not page.locator("input:visible, select:visible, button:visible").count()
    assert page.locator("svg:visible").count() == 12
    scripted.add_style_tag(content=".controls { display: none }")
    assert page.inner_text("body") == scripted.inner_text("body")


@pytest.mark.parametrize("task", ["binary", "multilabel"])
def test_labels_appear_as_typed(visit, task):
    page = visit(awkward(task).to_html())
    assert set(AWKWARD) <= set(page.locator("tbody th").all_inner_texts())
    page.get_by_label("Model or label").select_option(index=1)
    name = AWKWARD[2] if task == "binary" else f"{AWKWARD[0]}, {AWKWARD[1]}"
    assert page.inner_text("[data-name]") == name
    assert page.inner_text("[data-class='1'] >> nth=0") == AWKWARD[1]


@pytest.mark.parametrize(("media", "width"), [("screen", 1200), ("screen", 360), ("print", 688)])
def test_nothing_runs_off_the_page(visit, html, media, width):
    page = visit(html, viewport={"width": width, "height": 800})
    page.emulate_media(media=media)
    # On a phone, a wide table scrolls by itself.
    boxes = "html, .tile, #slider" + ", .table" * (width > 400)
    script = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(e => e.innerText)"
    assert page.locator(boxes).evaluate_all(script) == []
