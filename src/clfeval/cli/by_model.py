"""Flags that take one value for every model, or MODEL=VALUE for each."""

from collections.abc import Collection

from clfeval.core.errors import InputError, option


def value_by_model(keyword: str, values: list[str] | None) -> str | dict[str, str] | None:
    """Of several plain values, the last."""
    if not values:
        return None
    named = [value for value in values if "=" in value]
    if named and len(named) < len(values):
        raise InputError(
            f"{option(keyword)} is given both with and without a model's name. Name the model "
            f"each time, as in {option(keyword, named[0])}"
        )
    pairs = (value.rpartition("=") for value in named)
    return {model: value for model, _, value in pairs} if named else values[-1]


def lists_by_model(
    values: list[str] | None, models: Collection[str], commas: bool = False
) -> list[str] | dict[str, list[str]] | None:
    """A value may itself hold `=`, so only a model's name counts. `commas` part a lone value."""

    def parted(items: list[str]) -> list[str]:
        return items[0].split(",") if commas and len(items) == 1 else items

    if not values:
        return None
    pairs = [value.partition("=") for value in values]
    if not all(sign and model in models for model, sign, _ in pairs):
        return parted(values)
    by_model: dict[str, list[str]] = {}
    for model, _, value in pairs:
        by_model.setdefault(model, []).append(value)
    return {model: parted(items) for model, items in by_model.items()}
