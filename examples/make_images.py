"""Make the pictures in docs/images. It needs the `test` extra and Chromium."""

import os
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import clfeval

os.chdir(Path(__file__).parent.parent)
IMAGES = Path("docs/images")
IMAGES.mkdir(exist_ok=True)

columns = {"truth": "diagnosis", "positive": "malignant", "score": ["logistic", "forest"]}
ev = clfeval.evaluate("examples/breast_cancer.csv", **columns)
for name, model in (("roc", None), ("calibration", None), ("thresholds", "forest")):
    getattr(ev.plot, name)(model=model).figure.savefig(IMAGES / f"{name}.png", dpi=90)

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1020, "height": 880})
    page.set_content(ev.to_html())
    page.screenshot(path=IMAGES / "report.png")
