"""What all formats share: limits, scaling, colour, and geometry from an affine."""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume

MOST_VOXELS = 2**33
RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
"""It is its own inverse."""

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class UnplacedVolume(Volume):
    """Its origin and direction are mere defaults, so they cannot disagree with another's."""


def spatial_shape(shape: Sequence[int]) -> tuple[int, ...]:
    """A header's (..., z, y, x) without further axes of length one, if it is that of a volume."""
    shape = tuple(map(int, shape))
    size = " × ".join(map(str, shape))
    if len(shape) < 2 or min(shape) < 1:
        raise InputError(f"its header gives a size of {size} voxels, which is no image")
    if prod(shape) > MOST_VOXELS:
        raise InputError(f"its header claims {size} voxels, over the limit of {MOST_VOXELS:,}")
    if (count := prod(shape[:-3])) > 1:
        raise InputError(
            f"it is 4D, with {count} time points or channels; save one as a file of its own"
        )
    return shape[-3:]


def rescaled(stored: Array, slope: ArrayLike, intercept: ArrayLike) -> Array:
    """`stored * slope + intercept`: int16 where that is exact, as in most CT, else float32."""
    slope, intercept = np.asarray(slope, float), np.asarray(intercept, float)
    if (slope == 1).all() and not intercept.any():
        return stored
    dtype: type = np.float32
    if stored.dtype.kind in "iu" and not (slope % 1).any() and not (intercept % 1).any():
        ends = np.array([float(end) * slope + intercept for end in (stored.min(), stored.max())])
        if abs(ends).max() < 2**15:
            dtype, slope, intercept = np.int16, slope.astype(int), intercept.astype(int)
    values: Array = np.multiply(stored, slope.astype(dtype), dtype=dtype, casting="unsafe")
    values += intercept.astype(dtype)
    return values


def grey(colours: Array) -> Array:
    """The brightness of pixels whose last axis is grey or RGB, with or without alpha."""
    return colours[..., 0] if colours.shape[-1] < 3 else colours[..., :3] @ _LUMA


def geometry(affine: Array, *, has_spacing: bool = True) -> dict[str, Any]:
    """The arguments of `Volume` for an affine from voxels (x, y, z) to LPS in mm.

    On a sheared grid, as from a tilted gantry, the spacing is measured at right angles to the rows
    and slices, so that its product is still a voxel's volume.
    """
    steps = affine[:3, :3]
    if not np.isfinite(affine).all() or np.linalg.matrix_rank(steps) < 3:
        raise InputError("its header is damaged: the voxels' axes do not span a volume")
    sides = abs(np.linalg.qr(steps).R.diagonal())
    spacing = sides[::-1].tolist() if has_spacing else None
    return {"spacing": spacing, "origin": affine[:3, 3], "direction": steps / sides}
