"""How far a vessel must stand out from its surroundings, and the deposit that follows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from swarmseg.colony.presets.vessel.sections import CREST, THIN, Slicing, reach_of, smoothed
from swarmseg.geometry import Array

_EDGE = 0.4
"""A vessel's edge, as a share of its crest. Half would break dim branches off bright ones."""
_NEXT_SLICE = 0.6
"""How much a crest in the next slice counts: enough to drop a vessel's faint image in this one."""
_CLUTTERS, _GREY_STEPS, _THIN_SHARE = 2.0, 2.25, 0.015
"""A thin vessel exceeds the background's clutter, the image's rounding and a share of its range."""
_SPREADS, _WIDE_SHARE = 4.0, 0.1
"""A wide one exceeds the background's spread and a larger share, since haze is wide too."""
_WALL_MARGIN = 3


@dataclass(frozen=True)
class Contrast:
    """Intensities here are multiplied by `sign`, so that vessels are bright."""

    slicing: Slicing
    blur: Array
    sign: int
    background: float
    grain: float
    """How far the background usually lies above its opening."""
    least_thin: float
    least_wide: float
    wall: float = np.inf
    """Whatever is wide and brighter than this is no vessel, and nor is its rim."""

    @classmethod
    def of(cls, sample: Array, counts: Array, slicing: Slicing, blur: Array, sign: int) -> Self:
        """From the voxels of a sample where `counts` is true."""
        smooth = smoothed(sign * sample, blur)
        relief = (smooth - slicing.ground(smooth))[counts][::3]
        values = smooth[counts][::3]
        low, background, high, middle, bright = np.quantile(values, [0.1, 0.2, 0.35, 0.5, 0.995])
        calm = slicing.highest(smooth, CREST)[counts][::3]
        grain, clutter = np.quantile(relief[calm <= np.median(calm)], [0.5, 0.9])
        steps = np.diff(np.unique(sample.ravel()[::7]))
        step, span = steps.min() if len(steps) > 8 else 0, bright - background
        thin = max(_CLUTTERS * clutter - grain, _GREY_STEPS * step, _THIN_SHARE * span, 1e-12)
        wide = max(_SPREADS * (high - low), _WIDE_SHARE * span, thin)
        return cls(slicing, blur, sign, *map(float, (background, grain, thin, wide)))

    @property
    def halo(self) -> Array:
        return reach_of(self.blur) + self.slicing.lengths(2 * THIN + _WALL_MARGIN, 1)

    def deposit(self, values: Array) -> Array:
        """0.5 on a vessel's edge, whether it stands out as a thin vessel or as a wide one."""
        smooth = smoothed(self.sign * values, self.blur) - self.background
        ground, crest = self.slicing.ground(smooth), self.slicing.highest(smooth, CREST)
        beside = self.slicing.highest(crest, 0, across=1)
        base = ground + self.grain
        height = np.maximum(crest - base, _NEXT_SLICE * (beside - base))
        thin = (smooth - base) / np.maximum(_EDGE * height, self.least_thin)
        height = np.maximum(crest, _NEXT_SLICE * beside)
        wide = np.minimum(
            smooth / np.maximum(_EDGE * height, self.least_wide), ground / self.least_wide
        )
        deposit = np.clip(np.maximum(thin, wide * (wide > 0.9)) / 2, 0, 1)
        if np.isfinite(self.wall):
            is_wall = ground > self.wall - self.background
            deposit[self.slicing.highest(is_wall, _WALL_MARGIN, across=1)] = 0
        return deposit
