"""Results as a Markdown table."""

import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.measuring import Result

_HEADER = ["Job", "Rows", "clfeval", "Peer", "Ratio", "Target", "Peak MB, ours : peer's"]
_LIBRARIES = ["numpy", "polars", "pandas", "scikit-learn", "rapidstats", "scors", "polars-ds"]


def hardware() -> str:
    about = Path("/proc/cpuinfo")
    text = about.read_text() if about.exists() else ""
    processor = (re.findall(r"model name\s*: (.*)", text) or [platform.processor()])[0]
    vectors = ", AVX-512" if "avx512f" in text else ", AVX2" if "avx2" in text else ""
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return (
        f"{processor}, {os.cpu_count()} cores{vectors}; {platform.system()}; "
        f"Python {platform.python_version()}, {libraries}."
    )


def _number(value: float) -> str:
    return (
        f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}" if value >= 0.995 else f"{value:.2f}"
    )


def _time(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{_number(seconds * scale)} {unit}"


def _rows(rows: int) -> str:
    return f"{rows / 1e6:g}M" if rows >= 1e6 else f"{rows / 1e3:g}k" if rows else ""


def _ratio(result: Result) -> str:
    text = f"{_number(result.ratio)}x" + " DIFFERS" * (result.agrees is False)
    return f"**{text}**" if result.ratio < (result.must or 1) else text


def line(sizes: Sequence[Result]) -> str:
    """One job at each of its sizes; memory is that of the last."""

    def each(texts: Iterable[str], merge: bool = False) -> str:
        found = list(texts)
        return found[0] if merge and len(set(found)) == 1 else " / ".join(found)

    cells = [
        sizes[0].name,
        each(_rows(size.rows) for size in sizes),
        each(_time(size.seconds[0]) for size in sizes),
        each((size.peer for size in sizes), merge=True),
        each(map(_ratio, sizes)),
        each((f"{size.must:g}x" if size.must else "" for size in sizes), merge=True),
        "{:,.0f} : {:,.0f}".format(*sizes[-1].megabytes),
    ]
    return f"| {' | '.join(cells)} |"


def table(groups: Mapping[str, Sequence[Result]]) -> str:
    """Within each group, the worst ratio first."""
    lines = [f"| {' | '.join(_HEADER)} |", "|---" * len(_HEADER) + "|"]
    for group, results in groups.items():
        jobs: dict[str, list[Result]] = {}
        for result in results:
            jobs.setdefault(result.name, []).append(result)
        lines.append(f"| **{group}**" + " |" * len(_HEADER))
        lines += map(line, sorted(jobs.values(), key=lambda own: min(r.ratio for r in own)))
    return "\n".join(lines)
