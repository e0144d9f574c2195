"""Filters within slices, where a vessel's cross-section is sharp whatever the slices' spacing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from swarmseg.colony.noise import noise_of
from swarmseg.colony.site import Site
from swarmseg.geometry import Array

THIN = 7
"""The radius in voxels up to which a vessel is measured against what lies right beside it."""
CREST = 2
"""How many voxels from its edge a vessel is at its brightest."""
_BLUR, _MOST_BLUR, _TRUNCATE = 0.8, 1.5, 2.5
_NOISY = 0.15
"""The noise, as a share of the contrast, above which slices are also mixed with each other."""


@dataclass(frozen=True)
class Slicing:
    axis: int
    """The axis across the slices: the coarsest, or z."""
    blur: tuple[float, float] = (_BLUR, 0)
    """The deviations of the smoothing, within and across slices."""
    is_solid: bool = False
    """Whether slices lie so close, or are so mixed, that a vessel's edge runs between them too."""

    @classmethod
    def of(cls, site: Site) -> Self:
        sides, shape = site.volume.voxel_sides, site.volume.frame.shape
        is_flat = min(shape) == 1
        plain = cls(shape.index(1) if is_flat else int(np.argmax(sides > 0.9 * sides.max())))
        thinness = 0 if is_flat else float(sides.min() / sides[plain.axis])
        near = site.read(site.around(plain.lengths(2 * THIN, 1)))
        low, high = np.quantile(plain.smoothed(near), [0.01, 0.99])
        noisiness = noise_of(near) / (_NOISY * (high - low)) if high > low else 0
        if noisiness <= 1:
            # With no spacing, a stack's slices are taken to lie far apart, as they mostly do.
            return cls(plain.axis, is_solid=site.volume.spacing is not None and thinness > 0.5)
        blur = min(_BLUR * float(noisiness) ** (1 / 3), _MOST_BLUR)
        return cls(plain.axis, (blur, blur * thinness), is_solid=True)

    @property
    def reach(self) -> Array:
        """How far the smoothing looks."""
        return np.ceil(_TRUNCATE * self.lengths(*self.blur))

    def smoothed(self, values: Array) -> Array:
        return ndimage.gaussian_filter(values, self.lengths(*self.blur), truncate=_TRUNCATE)

    def lengths(self, within: float, across: float) -> Array:
        return np.where(np.arange(3) == self.axis, across, within)

    def highest(self, values: Array, radius: int, across: int = 0) -> Array:
        return _running(np.maximum, values, self.lengths(radius, across))

    def ground(self, values: Array) -> Array:
        """The image without its thin vessels: an opening."""
        return self.highest(_running(np.minimum, values, self.lengths(THIN, 0)), THIN)


def _running(extreme: np.ufunc, values: Array, radii: Array) -> Array:
    """A box filter by doubling the box, which is several times faster than SciPy's."""
    values = np.pad(values, radii[:, None], mode="edge")
    for axis, radius in enumerate(radii):
        values, width = values.swapaxes(0, axis), 1
        while step := min(width, 2 * radius + 1 - width):
            values, width = extreme(values[step:], values[:-step]), width + step
        values = values.swapaxes(0, axis)
    return values
