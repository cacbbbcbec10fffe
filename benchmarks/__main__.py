"""Time clfeval beside its peers, check that the values agree, and print a Markdown table.

python -m benchmarks [GROUP ...] [--match TEXT] [--rows N] [--seed N] [--page]
"""

import argparse
import re
import sys
import warnings
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.measuring import Result, measure
from benchmarks.table import hardware, line, table

GROUPS = [
    "headline",
    "inputs",
    "evaluate",
    "functions",
    "decisions",
    "calibration",
    "charts",
    "processes",
    "growth",
]
PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"


def run_group(group: str, arguments: argparse.Namespace) -> list[Result]:
    """A group is a module of `jobs`: `calls(rows, rng)`, and its SIZES, PEER and MUST."""
    module = import_module(f"benchmarks.jobs.{group}")
    results = []
    for rows in [arguments.rows] if arguments.rows else getattr(module, "SIZES", [10**3, 10**6]):
        for name, job in module.calls(rows, np.random.default_rng([arguments.seed, rows])).items():
            if re.search(arguments.match, name):
                results.append(measure(module, name, rows, job))
                print(line([results[-1]]), file=sys.stderr, flush=True)
    return results


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.splitlines()[0])
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--match", default="", help="only jobs whose name matches this pattern")
    parser.add_argument("--rows", type=int, help="in place of each group's own sizes")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives fresh inputs")
    parser.add_argument("--page", action="store_true", help=f"put the table into {PAGE.name}")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    results = {group: run_group(group, arguments) for group in arguments.groups or GROUPS}
    text = f"{hardware()} Seed {arguments.seed}.\n\n{table(results)}\n"
    print(text)
    if arguments.page:
        start, _, end = PAGE.read_text(encoding="utf-8").split("<!-- timings -->\n")
        PAGE.write_text("<!-- timings -->\n".join([start, text, end]), encoding="utf-8")
    if wrong := [each.name for found in results.values() for each in found if each.agrees is False]:
        sys.exit(f"Values differ from the peer's: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
