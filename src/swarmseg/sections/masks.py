"""Quick morphology and measures of shape for boolean images."""

import numpy as np
from scipy import ndimage

from swarmseg.geometry import Array


def shrunk(mask: Array, pixels: int) -> Array:
    """A mask eroded by a square. The frame does not count as an edge."""
    return ndimage.minimum_filter(mask, 2 * pixels + 1)


def rim_of(mask: Array) -> Array:
    """A mask's outermost two pixels. The frame counts as an edge."""
    return mask & ~ndimage.minimum_filter(mask, 5, mode="constant")


def filled(mask: Array) -> Array:
    """A mask without holes: `binary_fill_holes`, in a fraction of its time."""
    gaps, _ = ndimage.label(np.pad(~mask, 1, constant_values=True))
    return gaps[1:-1, 1:-1] != 1


def depths(mask: Array) -> Array:
    """The distance of each pixel from the nearest one outside the mask or the frame."""
    return ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]


def is_right_angled(mask: Array) -> bool:
    """Whether most edges run in two directions at right angles, as only man-made ones do."""
    smooth = ndimage.uniform_filter(ndimage.uniform_filter(mask.astype(np.float32), 4), 4)
    down, across = smooth[1:, 1:] - smooth[:-1, :-1], smooth[1:, :-1] - smooth[:-1, 1:]
    on_edge = abs(down) + abs(across) > 0.15
    normals = down[on_edge] + 1j * across[on_edge]
    # The fourth power makes the normals of a rectangle's four sides agree.
    return bool(abs(np.sum((normals / abs(normals)) ** 4)) > 0.6 * normals.size)
