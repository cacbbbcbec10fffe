"""Fallback fonts for the letters that matplotlib's default font lacks."""

import warnings
from collections.abc import Iterable
from functools import cache

from matplotlib import font_manager
from matplotlib.text import Text

# matplotlib ships this font, which has a placeholder for every letter.
_PLACEHOLDERS = "Last Resort"


def _lacking(path: str, letters: frozenset[str]) -> frozenset[str]:
    font = font_manager.get_font(path)
    return frozenset(letter for letter in letters if not font.get_char_index(ord(letter)))


@cache
def _families_with(letters: frozenset[str]) -> tuple[str, ...]:
    """Warns once of letters that no font has, where matplotlib would warn at every drawing."""
    fonts = font_manager.fontManager.ttflist
    plain = {
        font.name: font.fname for font in fonts if (font.style, font.weight) == ("normal", 400)
    }
    families, placeholders = [], [name for name in plain if name.startswith(_PLACEHOLDERS)]
    for name in sorted(plain.keys() - placeholders, key=lambda name: ("Sans" not in name, name)):
        try:
            left = _lacking(plain[name], letters)
        except (OSError, RuntimeError):  # matplotlib's list outlives fonts that were removed.
            continue
        if left != letters:
            families.append(name)
        if not (letters := left):
            return tuple(families)
    warnings.warn(
        f"No installed font has the letters {''.join(sorted(letters))[:20]!r}, so the chart shows "
        "boxes for them. Install one that has, such as Noto Sans, or use SVG or backend='plotly'",
        stacklevel=2,
    )
    return (*families, *placeholders)


def find_fonts(texts: Iterable[Text]) -> None:
    """Add fallback fonts to the texts that need them."""
    needs = {
        text: _lacking(
            font_manager.findfont(text.get_fontproperties()), frozenset(letters) - {"\n"}
        )
        for text in texts
        if not (letters := text.get_text()).isascii()
    }
    if lacking := frozenset[str]().union(*needs.values()):
        for text in filter(needs.get, needs):
            text.set_fontfamily([*text.get_fontfamily(), *_families_with(lacking)])
