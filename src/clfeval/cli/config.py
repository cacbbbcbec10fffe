"""Options from a TOML file. Flags on the command line win over it, but rules add up."""

import tomllib
from pathlib import Path
from typing import Any

import typer

from clfeval.core.errors import InputError, suggestion

# Relative to the TOML file, so that the job runs the same from any folder.
_PATHS = {"file", "truth_file", "reference", "json", "html", "excel", "markdown", "plots"}


def load_config(context: typer.Context, paths: list[Path] | None) -> list[Path] | None:
    """Make the files' values the command's defaults. A later file wins over an earlier one."""
    defaults: dict[str, Any] = {}
    for path in paths or ():
        options = _read_options(context, path)
        rules = [*defaults.get("require", ()), *options.get("require", ())]
        defaults |= options | {"require": rules}
    context.default_map = defaults
    return paths


def with_rules_from_files(context: typer.Context, rules: list[str] | None) -> list[str]:
    """The files' rules and then the flags', each once. A further rule must not loosen a gate."""
    from_files = (context.default_map or {}).get("require", ())
    return list(dict.fromkeys([*from_files, *(rules or ())]))


def _read_options(context: typer.Context, path: Path) -> dict[str, Any]:
    """One file's values by parameter. Its keys are flags or keywords."""
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the options in {path}: {error}. Give a TOML file") from error
    known = {
        spelling.lstrip("-").replace("-", "_"): parameter
        for parameter in context.command.params
        for spelling in (str(parameter.name), *parameter.opts)
        if parameter.name not in ("config", "help")
    }
    defaults: dict[str, Any] = {}
    for key, value in entries.items():
        if (parameter := known.get(key.replace("-", "_"))) is None:
            raise InputError(
                f"{path} has the unknown option {key!r}. {suggestion(key, list(known))}"
            )
        if parameter.name in defaults:
            raise InputError(f"{path} gives {key!r} twice, in two spellings. Give it once")
        if isinstance(value, dict):
            lists = {name: one if isinstance(one, list) else [one] for name, one in value.items()}
            value = [f"{name}={one}" for name, several in lists.items() for one in several]
        if isinstance(value, list) and not parameter.multiple:
            raise InputError(f"{key!r} in {path} takes one value, not a list")
        values = [str(entry) for entry in (value if isinstance(value, list) else [value])]
        if parameter.name in _PATHS and values != ["-"]:
            values = [str(path.parent / Path(entry).expanduser()) for entry in values]
        defaults[str(parameter.name)] = values if parameter.multiple else values[0]
    return defaults
