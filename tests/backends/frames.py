"""Rows in partitions: one is empty, one has a single class, and ties run across them all."""

import polars as pl

from tests import samples

CLASSES = ["ant", "bee", "cow", "doe"]


def _spread(data, names=None):
    columns = {}
    for name, values in data.items():
        if values.ndim == 1:
            columns[name] = values
        else:
            own = names or range(values.shape[1])
            columns |= {
                f"{name}_{each}": column for each, column in zip(own, values.T, strict=True)
            }
    return pl.DataFrame(columns)


def _parts(frame, alike):
    """`alike` picks the rows that the one-class partition is taken from."""
    frame = frame.with_row_index()
    first = frame.filter(alike).head(30)
    rest = frame.filter(~pl.col("index").is_in(first["index"].to_list()))
    return [each.drop("index") for each in (first, rest.clear(), rest[:200], rest[200:])]


def binary_parts(decimals=2):
    return _parts(_spread(samples.binary(600, 1, decimals)), pl.col("y") == 0)


def multiclass_parts():
    data = samples.multiclass(500, seed=2)
    data |= {name: data[name].round(4) for name in "ab"}
    frame = _spread(data, CLASSES).with_columns(y=pl.Series(CLASSES).gather(data["y"]))
    return _parts(frame, pl.col("y") == "cow")


def multilabel_parts():
    return _parts(_spread(samples.multilabel(500, seed=3)), pl.col("y_0") == 0)
