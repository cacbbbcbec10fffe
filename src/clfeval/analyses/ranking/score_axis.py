"""The axis of the charts that are drawn against the score."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clfeval.analyses.ranking.thinning import COLUMNS
from clfeval.charts.layout import shown
from clfeval.charts.records import Axis, log_axis, padded
from clfeval.core.arrays import Array
from clfeval.summaries.rank_block import RankBlock
from clfeval.summaries.ranking import Ranking

# Outliers may take this share of each class off either end of the axis.
_TAIL = 0.03
_MOST_TICKS = 21
# The axis is logarithmic if both classes' medians would lie within this share of its start,
# and the tails are at least this many times apart.
_SQUEEZED, _LEAST_RATIO = 0.12, 50


class Scale(NamedTuple):
    """The scores in view. `whole`: they are whole numbers. `cut`: outliers lie beyond."""

    low: float
    high: float
    whole: bool
    cut: bool = False
    grades: Sequence[str] = ()
    log: bool = False

    def divided(self, parts: int) -> Array:
        """The edges of parts that look equally wide."""
        spaced = np.geomspace if self.log else np.linspace
        return np.asarray(spaced(self.low, self.high, parts + 1))

    @property
    def edges(self) -> Array:
        return self.divided(COLUMNS)

    def if_near(self, score: float | None) -> float | None:
        """None for a score so far off that showing it would squeeze the rest."""
        if score is None or self.log:
            return score if score and self.low / 1e3 <= score <= self.high * 1e3 else None
        reach = 2 * (self.high - self.low) or math.inf
        return score if self.low - reach < score < self.high + reach else None

    def including(self, *scores: float | None) -> "Scale":
        least = 0 if self.log else -math.inf
        ends = [score for score in scores if score is not None and least < score < math.inf]
        return self._replace(low=min([self.low, *ends]), high=max([self.high, *ends]))

    def name(self, score: float) -> str:
        """A score as its user knows it, in a few characters."""
        if score in range(len(self.grades)):
            return shown(self.grades[int(score)], 20)
        if self.whole or abs(score) >= 1000:
            return f"{score:,.0f}" if score % 1 == 0 and abs(score) < 1e15 else f"{score:.6g}"
        # A short score is given whole: 13.99 does not pass a threshold of 14.
        short = math.isclose(float(f"{score:.4g}"), score, rel_tol=1e-7)
        return f"{score:.6g}" if short or 0.995 < score < 1 else f"{score:.3g}"

    def axis(self, label: str, outliers: str = "not shown") -> Axis:
        remarks = ["log scale"] if self.log else []
        if self.cut:
            remarks.append(f"outliers {outliers}")
        if remarks:
            label += f" ({', '.join(remarks)})"
        if self.log:
            return log_axis(label, self.low, self.high)
        ticks: dict[float, str] | None = None
        if self.grades:
            step = math.ceil(len(self.grades) / _MOST_TICKS)
            ticks = {k: self.name(k) for k in range(0, len(self.grades), step)}
            ticks = {k: name for k, name in ticks.items() if self.low <= k <= self.high}
        elif self.whole and self.high - self.low <= 5 and abs(self.high) < 1e4:
            ticks = {k: str(k) for k in range(math.ceil(self.low), int(self.high) + 1)}
        return Axis(label, padded(self.low, self.high), ticks)


def _landmarks(block: RankBlock) -> tuple[Array, Array, Array, bool]:
    """A block's end scores, the class quantiles inside it, and whether its scores look whole."""
    scores, tails, medians = block.scores, list[float](), list[float]()
    for cells, running, above, total in (
        (block.pos, block.tp, block.offset.pos_above, block.positives),
        (block.neg, block.fp, block.offset.neg_above, block.negatives),
    ):
        for share, landmarks in ((_TAIL, tails), (0.5, medians), (1 - _TAIL, tails)):
            if len(cells) and above < (weight := share * np.ravel(total)[0]) <= running[-1]:
                landmarks.append(scores[running.searchsorted(weight)])
    ends = np.r_[scores[:1], scores[-1:]].astype(float)
    return ends, np.array(tails, float), np.array(medians, float), not np.any(scores[:COLUMNS] % 1)


def _find_scales(ranking: Ranking) -> tuple[Scale, Scale]:
    """The linear scale, and the one that shows the scores best."""
    parts = ranking.map(_landmarks)
    ends, tails, medians = (np.concatenate(column) for column in list(zip(*parts, strict=True))[:3])
    low, high = float(ends.min()), float(ends.max())
    inner_low, inner_high = (float(tails.min()), float(tails.max())) if len(tails) else (low, high)
    # A few far scores would otherwise squeeze all the rest into a corner.
    if spread := inner_high - inner_low:
        low = low if low > inner_low - 2 * spread else inner_low - spread / 2
        high = high if high < inner_high + 2 * spread else inner_high + spread / 2
    cut = bool(low > ends.min() or high < ends.max())
    linear = Scale(low, high, all(part[3] for part in parts), cut)
    squeezed = (medians < low + _SQUEEZED * (high - low)).all()
    if linear.whole or not (squeezed and 0 < inner_low < inner_high / _LEAST_RATIO):
        return linear, linear
    low, high = max(float(ends.min()), inner_low / 100), min(float(ends.max()), inner_high * 100)
    return linear, Scale(low, high, False, bool(low > ends.min() or high < ends.max()), log=True)


def linear_scale(ranking: Ranking) -> Scale:
    return ranking.once(_find_scales)[0]


def score_scale(ranking: Ranking, grades: Sequence[str] = ()) -> Scale:
    """Logarithmic where most scores are tiny beside the rest, as a rare outcome's risks are."""
    return ranking.once(_find_scales)[1]._replace(grades=grades)
