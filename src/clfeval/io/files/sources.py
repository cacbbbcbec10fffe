"""The files behind inputs, which no output may replace."""

import os
from pathlib import Path

from clfeval.io.files.formats import reading
from clfeval.io.files.paths import find_parts, is_stream


def source_files(*inputs: object) -> list[Path]:
    """Each path itself, a folder's parts or a glob's matches. Other inputs have no files."""
    files: list[Path] = []
    for given in inputs:
        if not isinstance(given, str | os.PathLike):
            continue
        name = os.fspath(given)
        with reading(name):
            if is_stream(name):
                # The shell may have redirected a file to standard input.
                files.append(Path("/dev/stdin" if name == "-" else name))
            else:
                files += [part.path for part in find_parts(name)]
    return files
