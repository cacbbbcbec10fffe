"""Running the examples of a page of the manual."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```(\w+)(?: title=\"(.*?)\")?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_examples(page, folder, monkeypatch):
    """Blocks of `python`, and the `clfeval` lines of `sh`. One with a title is saved as a file."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    monkeypatch.chdir(folder)
    names = {"__name__": "example"}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        for line in text.replace("\\\n", " ").splitlines() if language == "sh" else ():
            if line.startswith("clfeval "):
                words = [sys.executable, "-m", *shlex.split(line, comments=True)]
                done = subprocess.run(words, capture_output=True, text=True, check=False)
                assert done.returncode == 0, (line, done.stdout, done.stderr)
