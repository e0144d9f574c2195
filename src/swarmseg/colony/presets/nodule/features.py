"""What the networks are told about cells and voxels. Features come first in every array."""

import numpy as np
from scipy import ndimage

from swarmseg.colony.presets.nodule.rays import RAYS, SAMPLES_A_CELL, SHELLS
from swarmseg.geometry import Array

HALO = 4
"""How many voxels away `textures` looks."""
_AIR, _BONE = -1000, 400
_MIDWAY, _UNIT = -400, 400


def densities(hounsfield: Array) -> Array:
    """About -1 in lung and 1 in soft tissue. Padding counts as air, and metal as bone."""
    scaled = hounsfield.clip(_AIR, _BONE)
    scaled -= _MIDWAY
    scaled /= _UNIT
    return scaled


def sampled(image: Array, voxels: Array) -> Array:
    """The image at (..., 3) fractional voxels. Its outermost voxels stand for what lies beyond."""
    coordinates = np.moveaxis(voxels, -1, 0)
    return ndimage.map_coordinates(image, coordinates, np.float32, order=1, mode="nearest")


def cell_features(profiles: Array, offsets: Array, sides: Array) -> Array:
    """From the densities at the rays' `SAMPLES`, for the cells at these offsets."""
    cells = profiles.reshape(SHELLS, SAMPLES_A_CELL, RAYS)
    mean, core = cells.mean(axis=1), cells[0].mean()
    darkest_so_far = np.minimum.accumulate(cells.min(axis=1))
    features = (
        *cells.swapaxes(0, 1),
        core,
        mean - core,
        mean.mean(axis=1, keepdims=True),
        darkest_so_far,
        mean - darkest_so_far,
        np.log(mean + 1.7),  # Spreads out the faint densities of ground glass.
        *position_features(offsets, sides),
    )
    return np.array(np.broadcast_arrays(*features), np.float32)


def position_features(offsets: Array, sides: Array) -> Array:
    """The distance from the fan's centre, and the thickness of a voxel along the ray."""
    squares = offsets**2 + 0.01
    distance = squares @ np.ones(3)
    thickness = squares @ sides**2 / distance
    return np.array([np.log(distance) / 2 - 2, np.log(thickness)], np.float32)


def textures(image: Array, sides: Array) -> Array:
    """Each voxel's density, and summaries of those around it."""
    fineness = sides.min() / sides
    in_plane = np.where(fineness > 0.6, 3, 1)
    return np.array(
        [
            image,
            ndimage.gaussian_filter(image, 0.8 * fineness, mode="nearest", truncate=2.5),
            ndimage.gaussian_filter(image, HALO / 2 * fineness, mode="nearest", truncate=2),
            ndimage.uniform_filter(image, 3, mode="nearest"),
            ndimage.maximum_filter(image, in_plane, mode="nearest"),
            ndimage.minimum_filter(image, in_plane, mode="nearest"),
        ]
    )
