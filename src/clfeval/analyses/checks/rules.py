"""Rules such as `roc_auc.low>=0.8`."""

import math
import operator
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from clfeval.core.errors import InputError, listing
from clfeval.metrics.registry import find_metric

LONGEST_RULE = 1000

_SIGNS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "==": operator.eq,
}
# What may follow a metric's name, and the column that holds that figure.
_FIGURES = {"": "value", **{f".{each}": each for each in ("value", "low", "high", "std_error")}}
_FIGURES |= {
    f".difference{'' if each == 'difference' else '.' + each}": each
    for each in ("difference", "low", "high", "std_error", "p_value", "p_holm")
}
_RULE = re.compile(
    r"(?P<each>each\s*:\s*)?(?P<metric>\w+(?:\.[0-9]\w*)?)(?P<before>(?:\.\w+)*)\s*"
    r"(?:\[(?P<choices>.*)\](?P<after>(?:\.\w+)*)\s*)?(?P<sign>[<>=]=|[<>])\s*"
    r"(?P<bound>[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?)\s*(?P<percent>%?)",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"""\s*(model|class|segment)\s*=\s*(?:"([^"]*)"\s*|'([^']*)'\s*|([^,]+))(?:,|\Z)"""
)
# An F1 of exactly 4/5 may be computed as 0.7999999999999999, and must still reach 0.8.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Rule:
    """A figure, a bound on it, and where it applies. `figure` names a column of the result."""

    text: str
    metric: str
    figure: str
    difference: bool
    sign: str
    bound: float
    each: bool = False
    model: str | None = None
    segment: str | None = None
    class_: str | None = None
    # The size of the terms that the figure is made of, where those may cancel to about zero.
    scale: float = 0.0

    def accepts(self, figure: float) -> bool:
        """Whether a figure meets the bound. An undefined one never does."""
        level = math.isclose(figure, self.bound, rel_tol=_ROUNDING, abs_tol=_ROUNDING * self.scale)
        return math.isfinite(figure) and _SIGNS[self.sign](
            self.bound if level else figure, self.bound
        )


def parse_rule(text: str, own_metrics: Collection[str] = ()) -> Rule:
    """Read `[each:]metric[.figure][[model=..., class=..., segment=...]] sign number`."""
    if not isinstance(text, str) or len(text) > LONGEST_RULE:
        raise InputError(f"A rule is text of at most {LONGEST_RULE:,} characters: 'roc_auc>=0.8'")
    text = text.strip()
    match = _RULE.fullmatch(text.replace("\u2265", ">=").replace("\u2264", "<="))
    if match is None:
        shell = "" if re.search("[<>]", text) else ". A shell needs the quotes, or it takes the >"
        raise InputError(
            f"Cannot read the rule {text!r}. Give a metric, one of >= <= > < ==, and a number, "
            f"as in 'roc_auc>=0.8'{shell}"
        )
    ending = (match["before"] + (match["after"] or "")).lower()
    if ending not in _FIGURES:
        raise InputError(
            f"The rule {text!r} asks for {ending!r}. After a metric may come "
            f"{listing(filter(None, _FIGURES), 12)}"
        )
    digits, _, exponent = match["bound"].lower().partition("e")
    bound = float(f"{digits}e{int(exponent or 0) - 2 * len(match['percent'])}")
    if math.isinf(bound):
        raise InputError(f"The number in the rule {text!r} is too large. Give a finite one")
    choices = {} if match["choices"] is None else _choices(match["choices"], text)
    if match["each"] and "segment" in choices:
        raise InputError(f"The rule {text!r} has both each: and one segment. Leave one out")
    return Rule(
        text=text,
        metric=name if (name := match["metric"]) in own_metrics else find_metric(name).name,
        figure=_FIGURES[ending],
        difference=ending.startswith(".difference"),
        sign=match["sign"],
        bound=bound,
        each=bool(match["each"]),
        model=choices.get("model"),
        segment=choices.get("segment"),
        class_=choices.get("class"),
    )


def _choices(text: str, rule: str) -> dict[str, str]:
    choices: dict[str, str] = {}
    at = 0
    while at < len(text) or not choices:
        match = _CHOICE.match(text, at)
        if match is None or match[1] in choices:
            raise InputError(
                f"Cannot read the brackets in the rule {rule!r}. Give each of model, class and "
                "segment at most once, as in 'recall[model=forest, class=cat]>=0.7'"
            )
        choices[match[1]] = match[2] or match[3] or (match[4] or "").strip()
        at = match.end()
    return choices


def shown_figure(figure: float, rule: Rule) -> str:
    """With enough digits that it cannot seem to contradict the verdict."""
    if not math.isfinite(figure):
        return "undefined"
    if figure.is_integer():
        return f"{figure:,.0f}"
    texts = (f"{figure:.{digits}g}" for digits in range(4, 18))
    return next(text for text in texts if rule.accepts(float(text)) == rule.accepts(figure))
