"""The axis of the charts that are drawn against the score."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfeval.base.arrays import Array
from clfeval.charts.layout import shown
from clfeval.charts.records import Axis, padded
from clfeval.charts.thinning import COLUMNS
from clfeval.summaries.ranking import Ranking
from clfeval.summaries.stretch import Stretch

# Outliers may take this share of each class off either end of the axis.
_TAIL = 0.03
_MOST_TICKS = 21


class Scale(NamedTuple):
    """The scores in view. `whole`: they are whole numbers. `cut`: outliers lie beyond."""

    low: float
    high: float
    whole: bool
    cut: bool = False
    grades: Sequence[str] = ()

    @property
    def edges(self) -> Array:
        return np.linspace(self.low, self.high, COLUMNS + 1)

    def including(self, *scores: float | None) -> "Scale":
        ends = [each for each in scores if each is not None and math.isfinite(each)]
        return self._replace(low=min([self.low, *ends]), high=max([self.high, *ends]))

    def name(self, score: float) -> str:
        """A score as its user knows it, in a few characters."""
        if score in range(len(self.grades)):
            return shown(self.grades[int(score)], 20)
        if self.whole or abs(score) >= 1000:
            return f"{score:,.0f}" if score % 1 == 0 and abs(score) < 1e15 else f"{score:.6g}"
        return f"{score:.6g}" if 0.995 < score < 1 else f"{score:.3g}"

    def axis(self, label: str, limits: tuple[float, float] | None = None) -> Axis:
        ticks: dict[float, str] | None = None
        if self.grades:
            step = math.ceil(len(self.grades) / _MOST_TICKS)
            ticks = {k: self.name(k) for k in range(0, len(self.grades), step)}
            ticks = {k: name for k, name in ticks.items() if self.low <= k <= self.high}
        elif self.whole and self.high - self.low <= 5 and abs(self.high) < 1e4:
            ticks = {k: str(k) for k in range(math.ceil(self.low), int(self.high) + 1)}
        return Axis(label, padded(*(limits or (self.low, self.high))), ticks)


def _landmarks(stretch: Stretch) -> tuple[Array, Array, bool]:
    """Its end scores, those where either class's tails end, and whether its scores look whole."""
    scores, found = stretch.scores, []
    for cells, running, above, total in (
        (stretch.pos, stretch.tp, stretch.place.pos_above, stretch.positives),
        (stretch.neg, stretch.fp, stretch.place.neg_above, stretch.negatives),
    ):
        for weight in np.ravel(total) * [_TAIL, 1 - _TAIL]:
            if len(cells) and above < weight <= running[-1]:
                found.append(scores[running.searchsorted(weight)])
    ends = np.r_[scores[:1], scores[-1:]].astype(float)
    return ends, np.array(found, float), not np.any(scores[:COLUMNS] % 1)


def _find_scale(ranking: Ranking) -> Scale:
    parts = ranking.map(_landmarks)
    ends, tails = (np.concatenate([part[k] for part in parts]) for k in (0, 1))
    low, high = float(ends.min()), float(ends.max())
    inner_low, inner_high = (float(tails.min()), float(tails.max())) if len(tails) else (low, high)
    # A few far scores would otherwise squeeze all the rest into a corner.
    if spread := inner_high - inner_low:
        low = low if low > inner_low - 2 * spread else inner_low - spread / 2
        high = high if high < inner_high + 2 * spread else inner_high + spread / 2
    cut = bool(low > ends.min() or high < ends.max())
    return Scale(low, high, all(part[2] for part in parts), cut)


def score_scale(ranking: Ranking, grades: Sequence[str] = ()) -> Scale:
    return ranking.once(_find_scale)._replace(grades=grades)
