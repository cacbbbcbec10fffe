"""A case: the rows, as plain arrays, and the way in which they are handed to clfeval."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Model:
    name: str
    scores: np.ndarray | None
    # Coded as the truth is.
    predictions: np.ndarray | None


@dataclass(frozen=True)
class Case:
    task: str
    # In the order of the score columns; for a binary task, the negative and then the positive.
    labels: list
    # Binary: booleans. Multi-class: positions in `labels`. Multilabel: a table of booleans.
    truth: np.ndarray
    models: list[Model]
    score_kind: str
    lower: bool = False
    threshold: float | None = None
    weight: np.ndarray | None = None
    count: np.ndarray | None = None
    cluster: np.ndarray | None = None
    groupings: dict[str, np.ndarray] = field(default_factory=dict)
    # By column, the rows whose value is withheld.
    nulls: dict[str, np.ndarray] = field(default_factory=dict)

    container: str = "numpy"
    path: str = "accumulator"
    states_kind: bool = True
    states_classes: bool = True
    one_hot: bool = False

    def __len__(self):
        return len(self.truth)

    @property
    def classes(self):
        return [
            str(label).lower() if isinstance(label, bool) else str(label) for label in self.labels
        ]

    @cached_property
    def mass(self):
        """How much each row counts: its weight times its count."""
        mass = np.ones(len(self))
        for factor in (self.weight, self.count):
            if factor is not None:
                mass = mass * factor
        return mass

    @cached_property
    def segment_of_row(self):
        names = None
        for column in self.groupings.values():
            text = column.astype(str)
            names = text if names is None else np.char.add(np.char.add(names, " / "), text)
        return names

    @cached_property
    def segments(self):
        """Each segment's rows as a case of their own, by name."""
        if not self.groupings:
            return {}
        names = self.segment_of_row
        return {str(name): self.take(names == name) for name in np.unique(names)}

    def part(self, segment):
        return self if segment is None else self.segments[segment]

    def model(self, name):
        return next(model for model in self.models if model.name == name)

    def take(self, rows):
        def taken(values):
            return None if values is None else values[rows]

        return replace(
            self,
            truth=self.truth[rows],
            models=[Model(m.name, taken(m.scores), taken(m.predictions)) for m in self.models],
            weight=taken(self.weight),
            count=taken(self.count),
            cluster=taken(self.cluster),
            groupings={name: column[rows] for name, column in self.groupings.items()},
            nulls={name: withheld[rows] for name, withheld in self.nulls.items()},
        )

    def counted(self):
        """Without the rows that have a null or no weight."""
        kept = self.mass > 0
        for withheld in self.nulls.values():
            kept &= ~withheld
        return replace(self.take(kept), nulls={})

    def __str__(self):
        models = [
            f"{model.name}: scores {getattr(model.scores, 'dtype', None)}, "
            f"predictions {model.predictions is not None}"
            for model in self.models
        ]
        weights = (
            None if self.weight is None else f"{self.weight.min():.3g} to {self.weight.max():.3g}"
        )
        return (
            f"{self.task}, {len(self):,} rows, {len(self.labels)} labels {self.labels[:6]}, "
            f"stated {self.states_classes}, one-hot {self.one_hot}\n"
            f"models {models}\n"
            f"{self.score_kind}, stated {self.states_kind}, lower {self.lower}, "
            f"threshold {self.threshold}\n"
            f"weights {weights}, counts {self.count is not None}, "
            f"clusters {self.cluster is not None}, by {list(self.groupings)} "
            f"({len(self.segments)} segments), nulls in {list(self.nulls)}\n"
            f"container {self.container}, path {self.path}"
        )
