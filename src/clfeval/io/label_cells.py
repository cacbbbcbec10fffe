"""Cells that hold several labels, as in `joy, love`."""

from collections.abc import Sequence

import numpy as np

from clfeval.core.arrays import Array
from clfeval.core.errors import InputError, option
from clfeval.io.classes import Named, label_text
from clfeval.io.labels import Labels
from clfeval.io.origin import Origin

_USUAL_SEPARATORS = (",", ";", "|")


def split_cell(cell: str, separator: str) -> list[str]:
    """The labels in a cell, which may also be a list as Python or JSON writes it."""
    cell = cell.strip()
    if cell.startswith("[") and cell.endswith("]"):
        pieces = [piece.strip().strip("'\"") for piece in cell[1:-1].split(separator)]
    else:
        pieces = [piece.strip() for piece in cell.split(separator)]
    return [piece for piece in pieces if piece]


class LabelCells:
    """A column of such cells. `labels` is what the cells hold, each label once."""

    def __init__(self, column: Labels, origin: Origin, separator: str, fold_case: bool) -> None:
        cells = [split_cell(cell, separator) for cell in column.classes.tolist()]
        originals = sorted({label for cell in cells for label in cell})
        spelling = {label: label_text(label) for label in originals}
        if fold_case:
            spelling = {label: name.lower() for label, name in spelling.items()}
        self._cells = [[spelling[label] for label in cell] for cell in cells]
        self.labels = Named(column.codes, list(spelling.values()), origin, originals)

    def lookup(self, classes: Sequence[str]) -> Array:
        """For each distinct cell, whether it holds each of the classes."""
        position = {name: code for code, name in enumerate(classes)}
        if strangers := [name for name in self.labels.names if name not in position]:
            bad = [any(name not in position for name in cell) for cell in self._cells]
            raise self.labels.outside(classes, strangers, np.array(bad))
        table = np.zeros((len(self._cells), len(classes)), np.bool_)
        for flags, cell in zip(table, self._cells, strict=True):
            flags[[position[name] for name in cell]] = True
        return table


def refuse_several_labels(columns: Sequence[Named]) -> None:
    """Refuse a cell whose parts all occur alone too. `tench, Tinca tinca` stays one label."""
    names = {name: column for column in columns for name in column.names}
    for separator in _USUAL_SEPARATORS:
        if not any(separator in name for name in names):
            continue
        cells = {name: split_cell(name, separator) for name in names}
        alone = {labels[0] for labels in cells.values() if len(labels) == 1}
        for name, labels in cells.items():
            if len(labels) > 1 and alone.issuperset(labels):
                raise InputError(
                    f"{names[name].origin.name} has the label {name[:60]!r}, whose parts are "
                    "labels too. If a cell holds several labels, use "
                    f"{option('label_separator', separator)}; if not, list every class in "
                    f"{option('classes')}"
                )
