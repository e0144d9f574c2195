"""Bring a mask onto the grid of the image that it belongs to."""

import numpy as np

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.formats.voxels import UnplacedVolume
from swarmseg.images.volume import Volume

_LEEWAY = 0.1
"""In voxels, at the corners. Headers round their numbers."""


def on_grid_of(like: Volume, other: Volume) -> Array:
    """`other`'s voxels in `like`'s order. The two may differ by swapped or flipped axes only.

    A file that does not say where it lies, such as a TIFF, need only have the same shape.
    """
    stored = np.asarray(other.array).reshape(other.frame.shape)
    are_placed = _is_placed(like) and _is_placed(other)
    array = _reordered(stored, np.linalg.solve(like.affine, other.affine)) if are_placed else stored
    if array is None or array.shape != like.frame.shape:
        raise InputError(
            f"{other.name}: it is not on the image's grid; resample it first. "
            f"It has {_in_words(other)}, and the image has {_in_words(like)}"
        )
    return array.reshape(like.shape)


def _is_placed(volume: Volume) -> bool:
    return volume.spacing is not None and not isinstance(volume, UnplacedVolume)


def _reordered(array: Array, to_like: Array) -> Array | None:
    """None unless `to_like` takes each voxel onto one of a box that starts at zero."""
    turn = np.rint(to_like[:3, :3])
    if not np.array_equal(turn @ turn.T, np.eye(3)):
        return None
    last = np.array(array.shape) - 1
    shift = -np.minimum(turn, 0) @ last
    drift = abs(to_like[:3, :3] - turn) @ last + abs(to_like[:3, 3] - shift)
    if drift.max() > _LEEWAY:
        return None
    flipped = tuple(np.flatnonzero(turn.sum(axis=1) < 0).tolist())
    return np.flip(array.transpose(abs(turn).argmax(axis=1)), flipped)


def _in_words(volume: Volume) -> str:
    words = f"{' × '.join(map(str, volume.shape))} voxels"
    if volume.spacing and _is_placed(volume):
        sides = " × ".join(f"{side:.4g}" for side in volume.spacing)
        words += f" of {sides} mm from ({', '.join(f'{mm:.5g}' for mm in volume.origin)})"
        axes = volume.direction.T.round(3) + 0.0
        words += f" along {', '.join(str(tuple(axis)) for axis in axes.tolist())}"
    return words
