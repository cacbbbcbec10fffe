"""Where the command's results go."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from clfeval.base.errors import InputError, option

if TYPE_CHECKING:
    from clfeval.evaluation.result import Evaluation

OUTPUTS = ("json", "html", "excel", "markdown", "plots")
_TEXT = ("json", "markdown")


def check_targets(targets: Mapping[str, str], inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work, a target that cannot be written or is already in use."""
    if not targets:
        return
    taken = {part.resolve(): "an input" for each in inputs if each for part in _files(str(each))}
    if list(targets.values()).count("-") > 1:
        raise InputError("Only one output can go to standard output. Give the others a file")
    for keyword, target in targets.items():
        path, flag = Path(target).expanduser().resolve(), option(keyword, target)
        if target == "-":
            if keyword not in _TEXT:
                raise InputError(f"{option(keyword)} cannot go to standard output. Give it a path")
        elif path in taken:
            raise InputError(f"{flag} would overwrite {taken[path]}. Choose another name")
        elif keyword != "plots" and not path.parent.is_dir():
            raise InputError(f"{flag}: there is no folder {Path(target).parent}. Make it first")
        elif path.exists() and path.is_dir() != (keyword == "plots"):
            raise InputError(
                f"{flag} is a {'folder' if path.is_dir() else 'file'}. Choose another name"
            )
        taken[path] = "another output"


def _files(given: str) -> list[Path]:
    """What an input stands for: itself, a folder's parts or a glob's matches."""
    from clfeval.inputs.files.formats import reading
    from clfeval.inputs.files.paths import find_parts, is_stream

    with reading(given):
        return [] if is_stream(given) else [part.path for part in find_parts(given)]


def write_all(ev: "Evaluation", targets: Mapping[str, str], plot_format: str) -> str | None:
    """Write each output. Returns the text that is meant for standard output, if there is one."""
    text = None
    for keyword, target in targets.items():
        options = {"format": plot_format} if keyword == "plots" else {}
        made = getattr(ev, f"to_{keyword}")(None if target == "-" else target, **options)
        text = made if target == "-" else text
    return text
