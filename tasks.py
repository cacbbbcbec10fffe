"""Set up a virtual environment in .venv, then run one of the project's tasks in it.

python3 tasks.py example    evaluate the example, and write report.html
python3 tasks.py test       run the tests; further arguments go to pytest
python3 tasks.py lowest     run them on the lowest versions that pyproject.toml allows
python3 tasks.py lint       run ruff, mypy and import-linter
python3 tasks.py bench      time clfeval beside its peers; further arguments pick jobs
python3 tasks.py docs       write the reference pages, and build the manual into site/
"""

import os
import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
EXAMPLE = """clfeval evaluate examples/breast_cancer.csv --truth diagnosis --positive malignant
    --score logistic --score forest --html report.html"""
TEST = "pytest -q -n 2 --dist loadgroup"
# Each task's extra, and its commands.
TASKS = {
    "example": ("", [EXAMPLE]),
    "test": ("[test]", [TEST]),
    # Old libraries call what their own newer dependencies have deprecated.
    "lowest": ("[test]", [f"{TEST} -W ignore::DeprecationWarning"]),
    "lint": ("[test,lint]", ["ruff check", "ruff format --check", "mypy", "lint-imports"]),
    "bench": ("[bench]", ["python -m benchmarks"]),
    "docs": ("[test]", ["python docs/make_reference.py", "mkdocs build --strict"]),
}


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT, check=False).returncode:
        sys.exit(status)


def lowest_versions(project: str) -> list[str]:
    import tomllib

    entries = tomllib.loads(project)["project"]
    extras = entries["optional-dependencies"]
    wanted = [*entries["dependencies"], *extras["plotly"], *extras["dask"], *extras["spark"]]
    return [each.replace(">=", "==") for each in wanted]


def environment(extra: str, lowest: bool) -> Path:
    """The folder of programs in an environment that has the project and this extra."""
    home = ROOT / (".venv-lowest" if lowest else ".venv")
    programs = home / ("Scripts" if os.name == "nt" else "bin")
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    stamp = home / f"installed{extra}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == project:
        return programs
    print(f"Installing into {home.name}; this is done once.", flush=True)
    # Some systems have pip but no ensurepip, and others the reverse.
    own_pip = find_spec("ensurepip") is not None
    if not programs.exists():
        venv.create(home, with_pip=own_pip, symlinks=os.name != "nt")
    python = programs / "python"
    pip = [python, "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", python]
    run(*pip, "install", "-q", "-e", f".{extra}", *(lowest_versions(project) if lowest else ()))
    stamp.write_text(project, encoding="utf-8")
    return programs


def main() -> None:
    name, *arguments = sys.argv[1:] or [""]
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("clfeval needs Python 3.11 or later.")
    if name not in TASKS:
        sys.exit(__doc__)
    extra, commands = TASKS[name]
    programs = environment(extra, name == "lowest")
    for command in commands:
        program, *words = command.split()
        run(programs / program, *words, *arguments)


if __name__ == "__main__":
    main()
