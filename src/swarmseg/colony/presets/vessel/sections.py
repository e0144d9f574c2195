"""Filters within slices, where a vessel's cross-section is sharp whatever the slices' spacing."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from swarmseg.colony.site import Site
from swarmseg.geometry import Array

THIN = 7
"""The radius in voxels up to which a vessel is measured against what lies right beside it."""
CREST = 3
"""How many voxels from its edge a vessel is at its brightest."""
_TRUNCATE = 2.5


@dataclass(frozen=True)
class Slicing:
    axis: int
    """The axis across the slices: the coarsest, or z."""
    thinness: float
    """A voxel's side within a slice over that across, or 0 in a 2D image."""

    @classmethod
    def of(cls, site: Site) -> Self:
        sides, shape = site.volume.voxel_sides, site.volume.frame.shape
        if min(shape) == 1:
            return cls(shape.index(1), 0)
        axis = int(np.argmax(sides > 0.9 * sides.max()))
        return cls(axis, float(sides.min() / sides[axis]))

    def lengths(self, within: float, across: float) -> Array:
        return np.where(np.arange(3) == self.axis, across, within)

    def highest(self, values: Array, radius: int, across: int = 0) -> Array:
        return _running(np.maximum, values, self.lengths(radius, across))

    def ground(self, values: Array) -> Array:
        """The image without its thin vessels: an opening."""
        return self.highest(_running(np.minimum, values, self.lengths(THIN, 0)), THIN)


def smoothed(values: Array, blur: Array) -> Array:
    return ndimage.gaussian_filter(values, blur, truncate=_TRUNCATE)


def reach_of(blur: Array) -> Array:
    return np.ceil(_TRUNCATE * blur)


def _running(extreme: np.ufunc, values: Array, radii: Array) -> Array:
    """A box filter by doubling the box, which is several times faster than SciPy's."""
    values = np.pad(values, radii[:, None], mode="edge")
    for axis, radius in enumerate(radii):
        values, width = values.swapaxes(0, axis), 1
        while step := min(width, 2 * radius + 1 - width):
            values, width = extreme(values[step:], values[:-step]), width + step
        values = values.swapaxes(0, axis)
    return values
