"""The intensities of pure tissues, and the band that each of them owns."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from swarmseg.geometry import Array

_BINS = 400
_SMOOTHING, _LEAST_GAP = 0.025, 0.1
"""As shares of the main tissue's level."""
_LEAST_HEIGHT = 0.03
"""Of a peak, as a share of the tallest."""
_DIP = 0.8
"""Between two tissues, the histogram falls under this share of the lower peak."""
_OPEN_SIDE = 1.5
"""Where a tissue has no neighbour, one is assumed so many times as far off as on its other side."""


class Band(NamedTuple):
    """A tissue's level between those of its neighbours. Its edges lie halfway to them."""

    darker: float
    level: float
    brighter: float

    @classmethod
    def nearest(cls, value: float, levels: Array) -> Self:
        own = int(abs(levels - value).argmin())
        level, gaps = float(levels[own]), np.diff(levels).tolist()
        lone = max(abs(level) / 2, 1e-6)
        below, above = (_OPEN_SIDE * gaps[end] if gaps else lone for end in (0, -1))
        gaps = [below, *gaps, above]
        return cls(level - gaps[own], level, level + gaps[own + 1])

    @property
    def gap(self) -> float:
        """To the nearer neighbour."""
        return min(self.level - self.darker, self.brighter - self.level)

    def under(self, rule: str) -> Self:
        """Without an upper edge for the linear rule, or a lower one for the inverse."""
        return self._replace(
            darker=-np.inf if rule == "inverse" else self.darker,
            brighter=np.inf if rule == "linear" else self.brighter,
        )

    def edges(self, share: float = 0.5) -> Array:
        """The intensities at this share of the way to either neighbour."""
        return self.level + share * (np.array([self.darker, self.brighter]) - self.level)

    def holds(self, values: ArrayLike, share: float = 0.5) -> Array:
        low, high = self.edges(share).tolist()
        return np.greater(values, low) & np.less(values, high)

    def in_words(self, gain: float, black: float) -> str:
        low, high = self.edges() * gain + black
        if np.isinf(high):
            return f"linear, above {low:.4g} at the anthill"
        if np.isinf(low):
            return f"inverse, below {high:.4g} at the anthill"
        return f"band, from {low:.4g} to {high:.4g} at the anthill"


def tissue_levels(values: Array, weights: Array, known: float) -> Array:
    """One known level, and the peaks of a weighted histogram that stand clear of it, in order."""
    top = 1.25 * max(float(np.quantile(values, 0.995)) if values.size else 0, known)
    bins = (values * (_BINS / top) + 0.5).clip(0, _BINS).astype(int)
    counts = np.bincount(bins, weights, _BINS + 1)[:_BINS].astype(float)
    counts = ndimage.gaussian_filter1d(counts, _SMOOTHING * known * _BINS / top, mode="constant")
    is_tall = counts > _LEAST_HEIGHT * counts.max()
    summits = np.flatnonzero(is_tall & (counts == ndimage.maximum_filter1d(counts, 3)))
    levels = [known]
    for summit in sorted(summits, key=lambda each: -counts[each]):
        level = summit * top / _BINS
        is_apart = np.abs(np.subtract(levels, level)).min() > _LEAST_GAP * max(known, level)
        if is_apart and _saddle(counts, int(summit)) < _DIP * counts[summit]:
            levels.append(level)
    return np.sort(levels)


def _saddle(counts: Array, summit: int) -> float:
    """The lowest point on the easiest way to a taller peak, or 0 for the tallest."""
    ways = (counts[summit:], counts[summit::-1])
    return max(way[: (way > way[0]).argmax()].min() if way.max() > way[0] else 0 for way in ways)
