"""Coarser grids over the same box, and morphology in mm."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy import ndimage

from swarmseg.geometry import Array


def coarse_grid(shape: ArrayLike, sides: Array, side: float) -> tuple[Array, Array]:
    """The shape and sides of voxels of about this side. Thicker slices stay as they are."""
    extent = np.multiply(shape, sides)
    coarse = np.clip(np.rint(extent / side), 1, shape).astype(int)
    return coarse, extent / coarse


def resized(array: Array, shape: ArrayLike) -> Array:
    """Float32: averaged where the new grid is coarser, and interpolated where it is finer."""
    for old, new in zip(array.shape, np.asarray(shape), strict=True):
        centres = ((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1)
        reach = (max(old / new, 1) + 1) / 2
        weights = (reach - abs(np.arange(old)[:, None] - centres)).clip(0, 1)
        array = np.tensordot(array, (weights / weights.sum(axis=0)).astype(np.float32), (0, 0))
    return array


def distance_from(mask: Array, sides: Array, limit: float) -> Array:
    """In mm, as far as `limit`. Stopping there makes it many times faster than SciPy's."""
    squares = np.where(mask, np.float32(0), np.float32(limit**2))
    for side in sides:
        rows = squares.reshape(len(squares), -1)
        squares = _nearest_row(rows, float(side), int(limit / side)).reshape(squares.shape)
        squares = np.ascontiguousarray(np.moveaxis(squares, 0, -1))
    return np.sqrt(squares)


def dilated(mask: Array, sides: Array, radius: float) -> Array:
    return distance_from(mask, sides, radius + 0.1) <= radius


def eroded(mask: Array, sides: Array, radius: float) -> Array:
    """The edge of the image wears nothing away."""
    return ~dilated(~mask, sides, radius)


def closed(mask: Array, sides: Array, radius: float) -> Array:
    """With its gaps bridged and its cavities filled."""
    margins = np.ceil(radius / sides).astype(int) + 1
    wide = dilated(np.pad(mask, margins[:, None]), sides, radius)
    return eroded(filled(wide), sides, radius)[tuple(slice(each, -each) for each in margins)]


def filled(mask: Array) -> Array:
    pieces, _ = ndimage.label(np.pad(~mask, 1, constant_values=True))
    return pieces[1:-1, 1:-1, 1:-1] != pieces[0, 0, 0]


def largest_piece(mask: Array) -> Array:
    pieces, _ = ndimage.label(mask)
    return pieces == 1 + np.bincount(pieces[mask], minlength=2)[1:].argmax()


@njit(cache=True, nogil=True, fastmath=True)
def _nearest_row(squares: Array, side: float, reach: int) -> Array:
    nearest = squares.copy()
    for row in range(len(squares)):
        own = nearest[row]
        for other in range(max(row - reach, 0), min(row + reach + 1, len(squares))):
            theirs, way = squares[other], np.float32(((other - row) * side) ** 2)
            for column in range(len(own)):
                own[column] = min(own[column], theirs[column] + way)
    return nearest
