"""How far a vessel must stand out from its surroundings, and the deposit that follows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from swarmseg.colony.presets.vessel.sections import CREST, THIN, Slicing
from swarmseg.colony.terrain import BREAK_EVEN
from swarmseg.geometry import Array

_EDGE, _SHARP_EDGE = 0.35, 0.47
"""An edge as a share of the crest beside it. In a lone slice, half would cut off dim branches."""
_THIN_SHARE, _WIDE_SHARE = 0.015, 0.1
"""The least contrast, as a share of the brightest vessels'. Haze is wide, but seldom thin."""
_THIN_STEPS, _WIDE_STEPS = 3, 8
"""The same in grey levels, which hide the noise of a dim or denoised image."""
_THIN_SPREADS, _WIDE_SPREADS = 3, 6
"""The same in the spread of the background's intensities."""
_FEWEST_LEVELS = 20
"""With fewer, an image is a drawing, and its steps are no rounding."""
_WALL_MARGIN = 3


@dataclass(frozen=True)
class Contrast:
    """Intensities here are multiplied by `sign`, so that vessels are bright."""

    slicing: Slicing
    sign: int
    background: float
    grain: float
    """How far the background usually lies above its opening."""
    least_thin: float
    least_wide: float
    wall: float = np.inf
    """Whatever is wide and brighter than this is no vessel, and nor is its rim."""

    @classmethod
    def of(cls, sample: Array, counts: Array, slicing: Slicing, sign: int) -> Self:
        """From the voxels of a sample where `counts` is true."""
        smooth = slicing.smoothed(sign * sample)
        values, relief, crests = (
            each[counts][::3]
            for each in (smooth, smooth - slicing.ground(smooth), slicing.highest(smooth, CREST))
        )
        low, background, high, bright = np.quantile(values, [0.1, 0.2, 0.35, 0.995])
        grain, clutter = np.quantile(relief[crests <= np.median(crests)], [0.5, 0.9])
        levels = np.unique(sample.ravel()[::7])
        step = np.diff(levels).min() if len(levels) >= _FEWEST_LEVELS else 0
        span, spread = bright - background, high - low
        # Uneven tissue shows in both the spread and the clutter, uneven light only in the spread.
        uneven = np.clip(_THIN_SPREADS * spread, 2 * clutter - grain, 4 * clutter)
        thin = max(uneven, _THIN_STEPS * step, _THIN_SHARE * span, 1e-12)
        wide = max(_WIDE_SPREADS * spread, _WIDE_STEPS * step, _WIDE_SHARE * span, thin)
        return cls(slicing, sign, *map(float, (background, grain, thin, wide)))

    @property
    def halo(self) -> Array:
        return self.slicing.reach + self.slicing.lengths(2 * THIN + _WALL_MARGIN, 1)

    def deposit(self, values: Array) -> Array:
        """0.5 on a vessel's edge, whether it stands out as a thin vessel or as a wide one."""
        slicing = self.slicing
        smooth = slicing.smoothed(self.sign * values) - self.background
        ground = slicing.ground(smooth)
        crest = slicing.highest(smooth, CREST, across=int(slicing.is_solid))
        edge, base = _SHARP_EDGE if slicing.is_solid else _EDGE, ground + self.grain
        relief = smooth - base
        deposit = BREAK_EVEN * relief / np.maximum(edge * (crest - base), self.least_thin)
        wide = BREAK_EVEN * smooth / np.maximum(edge * crest, self.least_wide)
        deposit = np.maximum(deposit, wide * (ground > self.least_wide / 2)).clip(0, 1)
        if np.isfinite(self.wall):
            is_wall = ground > self.wall - self.background
            deposit[slicing.highest(is_wall, _WALL_MARGIN, across=1)] = 0
        return deposit
