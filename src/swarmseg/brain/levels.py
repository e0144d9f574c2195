"""The intensities of the three pure tissues, even where the histogram has no peak for one."""

from typing import NamedTuple, Self

import numpy as np

from swarmseg.geometry import Array

_DARKEST_SHARE, _FIRST_SHARES = 0.005, (0.4, 0.9)
"""The search starts from these quantiles."""
_ROUNDS = 12
_USUAL_CSF = 0.45
"""Over grey matter, in T1. It stands in where a tight mask has left no pure CSF."""
_WIDEST_GAP = 2.5
"""From CSF to grey matter, over that from grey to white: a low contrast brings all three close."""


class Levels(NamedTuple):
    csf: float
    gm: float
    wm: float
    has_pure_csf: bool

    @classmethod
    def of(cls, values: Array, purity: Array, is_deep: Array) -> Self:
        """Each is the median of the values that are nearer to it than to the others.

        CSF and white matter are judged by their even voxels. Grey matter is not: the cortex is too
        thin to be even, and the weights would draw its level up into the deep nuclei.
        CSF is judged by deep voxels alone, because a loose mask has bone and air at its rim.
        """
        order = np.argsort(values)
        values, ranks = values[order].astype(float), np.arange(len(values), dtype=float)
        even, deep = (np.cumsum(each[order], dtype=float) for each in (purity, purity * is_deep))

        def median(sums: Array, low: float, high: float) -> float:
            return float(np.interp(np.interp([low, high], values, sums).mean(), sums, values))

        def density(level: float, reach: float) -> float:
            return float(np.ptp(np.interp([level - reach, level + reach], values, deep)))

        darkest = float(np.quantile(values[is_deep[order]], _DARKEST_SHARE))
        gm, wm = values[np.multiply(_FIRST_SHARES, len(values)).astype(int)].tolist()
        for done in range(_ROUNDS):
            csf = median(deep, -np.inf, darkest + (gm - darkest) / 3)
            # Without ventricles the darkest peak is grey matter's own, so that settles first.
            is_apart, reach = done >= _ROUNDS / 2 and gm - csf > (wm - gm) / 2, (gm - csf) / 6
            has_peak = is_apart and density(csf, reach) > density((csf + gm) / 2, reach)
            if not has_peak:
                csf = min(csf, max(_USUAL_CSF * gm, gm - _WIDEST_GAP * (wm - gm)))
            edge = (gm + wm) / 2
            gm, wm = median(ranks, (csf + gm) / 2, edge), median(even, edge, np.inf)
        return cls(csf, gm, wm, has_peak)

    @property
    def array(self) -> Array:
        return np.array(self[:3])

    def band(self, tissue: str) -> tuple[float, float]:
        """The lowest and the highest intensity that the pure core of a tissue may have."""
        below, above = self.gm - self.csf, self.wm - self.gm
        reach = {"csf": below / 3, "gm": min(below, above) / 2, "wm": above / 2}[tissue]
        return getattr(self, tissue) - reach, getattr(self, tissue) + reach
