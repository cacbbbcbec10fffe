"""What the report's tests share: awkward labels, and a page as a reader without scripts sees it."""

import json
import re
from html.parser import HTMLParser

import numpy as np

import clfeval
from tests.samples import binary, multiclass, multilabel

AWKWARD = ["</script>", "=1+1", "$x{$", "[/bold]", "_other", "Nguyễn Thị Hằng", "<b>&amp;\"'"]


def awkward(task):
    """An evaluation with awkward names for its classes, models and segments."""
    size = len(AWKWARD)
    data = {
        "binary": lambda: binary(400),
        "multiclass": lambda: multiclass(400, size),
        "multilabel": lambda: multilabel(400, size),
    }[task]()
    names, keywords = np.array(AWKWARD), {"classes": AWKWARD}
    truth = data["y"] if task == "multilabel" else names[data["y"]]
    if task == "binary":
        keywords = {"positive": AWKWARD[1]}
    score = {AWKWARD[0]: data["a"], AWKWARD[2]: data["b"]}
    return clfeval.evaluate(truth=truth, score=score, by=names[data["site"] % size], **keywords)


class Page(HTMLParser):
    """`texts` leaves out scripts, styles and charts, whose text is in `chart_texts`."""

    def __init__(self, html):
        super().__init__()
        self.html, self.texts, self.chart_texts, self.tags = html, [], [], []
        self._inside = None
        self.feed(html)
        self.text = " ".join(" ".join(self.texts).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))
        if tag in ("script", "style", "svg"):
            self._inside = self._inside or tag

    def handle_endtag(self, tag):
        if tag == self._inside:
            self._inside = None

    def handle_data(self, data):
        {None: self.texts, "svg": self.chart_texts}.get(self._inside, []).append(data)

    def each(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    @property
    def sections(self):
        return [each["id"] for each in self.each("section")]

    @property
    def stops(self):
        return json.loads(re.search('id="stops">(.*?)</script>', self.html)[1])
