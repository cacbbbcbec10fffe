"""Numbers as a reader wants to see them."""

import math


def format_number(value: float | None) -> str:
    """Three decimals, or as many as it takes to tell a small number from 0 or a score from 1."""
    if value is None or math.isnan(value):
        return "n/a"
    size = abs(value)
    if size >= 100:
        return f"{value:,.0f}" if size < 1e12 else f"{value:.3g}"
    if 1e-12 < size < 0.001:
        return f"{value:.5f}" if size >= 0.0001 else f"{value:.1e}"
    if 0.9995 <= size < 1 - 1e-12:
        return f"{math.trunc(value * 1e4) / 1e4:.4f}"
    return f"{round(value, 3) + 0.0:.3f}"


def format_amount(value: float) -> str:
    """A number of rows, or their weight."""
    return f"{value:,.0f}" if value >= 10 or value % 1 == 0 else f"{value:.3g}"


def format_p_value(p_value: float) -> str:
    if math.isnan(p_value):
        return "n/a"
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def format_rate(share: float) -> str:
    """A percentage for a column of a table."""
    if math.isnan(share):
        return "n/a"
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}"


def format_score(score: float | str | None) -> str:
    """A score or a grade; nothing for a missing one."""
    if not isinstance(score, float):
        return "" if score is None else str(score)
    if math.isnan(score):
        return ""
    return f"{score:.0f}" if 1e3 <= abs(score) < 1e12 else f"{score:.4g}"


def format_percent(share: float) -> str:
    """For a sentence: three digits, and never 100% for less than all."""
    text = f"{100 * share:.3g}"
    if text == "100" and share < 1:
        return "over 99.9%"
    return f"{text}%" if "e" not in text else "under 0.001%"


def format_estimate(value: float, low: float, high: float) -> str:
    """`0.020 (0.010 to 0.030)`."""
    return format_number(value) + (
        "" if math.isnan(low) else f" ({format_number(low)} to {format_number(high)})"
    )
