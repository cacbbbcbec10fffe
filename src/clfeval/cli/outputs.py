"""Where the command's results go."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from clfeval.core.errors import InputError, option
from clfeval.core.writing import STANDARD_OUTPUT, check_not_input, descriptor_of, is_appended_to

if TYPE_CHECKING:
    from clfeval.api.evaluation import Evaluation

OUTPUTS = ("json", "html", "excel", "markdown", "plots")
_TAKE_A_DASH = ("json", "markdown")
_TEXT = (*_TAKE_A_DASH, "html")


def is_standard_output(target: str) -> bool:
    return target == "-" or descriptor_of(Path(target).expanduser()) == STANDARD_OUTPUT


def check_targets(targets: Mapping[str, str], inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work, a target that cannot be written or is already in use."""
    if not targets:
        return
    from clfeval.io.files.sources import source_files

    input_files = source_files(*inputs)
    if sum(map(is_standard_output, targets.values())) > 1:
        raise InputError("Only one output can go to standard output. Give the others a file")
    replaced: set[Path] = set()
    for keyword, target in targets.items():
        if target == "-" and keyword not in _TAKE_A_DASH:
            raise InputError(f"{option(keyword)} cannot go to standard output. Give it a path")
        path = Path("/dev/stdout" if target == "-" else target).expanduser()
        flag = option(keyword, target)
        check_not_input(path, input_files, flag)
        if target == "-":
            continue
        if path.exists() and path.is_dir() != (keyword == "plots"):
            kind = "folder" if path.is_dir() else "file"
            raise InputError(f"{flag} is a {kind}. Choose another name")
        if is_appended_to(path):
            if not path.exists():
                raise InputError(f"{flag} is not open. Redirect it in the shell, or give a file")
            continue
        path = Path(os.path.realpath(path))
        if path in replaced:
            raise InputError(f"{flag} would overwrite another output. Choose another name")
        replaced.add(path)
        if keyword == "plots":
            folder = next(place for place in (path, *path.parents) if place.exists())
        else:
            folder = path.parent
        if not folder.is_dir():
            raise InputError(f"{flag}: there is no folder {Path(target).parent}. Make it first")
        if not os.access(folder, os.W_OK):
            raise InputError(f"{flag}: {folder} cannot be written to. Choose another place")


def write_all(ev: "Evaluation", targets: Mapping[str, str], plot_format: str) -> str:
    """Write each output. Returns the text of the one that is for standard output, if any."""
    document = ""
    for keyword, target in targets.items():
        write = getattr(ev, f"to_{keyword}")
        if keyword == "plots":
            write(target, format=plot_format)
        elif keyword in _TEXT and is_standard_output(target):
            document = write()
        else:
            write(target)
    return document
