"""Artificial objects whose truth is known, after section 4.1 of Fiorina et al. 2011.

The paper shows its objects but gives neither their sizes nor their intensities. These are ours.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from swarmseg.errors import InputError
from swarmseg.geometry import Array
from swarmseg.images.volume import Volume
from swarmseg.images.window import Voxel, as_voxel

SIDE = 70


@dataclass(frozen=True, eq=False)
class Phantom:
    volume: Volume
    truth: Array
    anthill: Voxel
    """The object's deepest voxel."""


def phantom(
    name: str, *, noise: float = 0, intensity: float = 700, background: float = 100, seed: int = 0
) -> Phantom:
    """One of `SHAPES` in a cube of 70³ voxels of 1 mm, with Gaussian noise of this deviation."""
    if name not in SHAPES:
        raise InputError(f"there is no phantom {name!r}; choose from {', '.join(SHAPES)}")
    truth = SHAPES[name](*(np.indices((SIDE,) * 3) - (SIDE - 1) / 2))
    grain = np.random.default_rng(seed).normal(0, noise, truth.shape)
    array = (np.where(truth, intensity, background) + grain).astype(np.float32)
    deepest = np.unravel_index(ndimage.distance_transform_cdt(truth).argmax(), truth.shape)
    return Phantom(Volume(array, (1, 1, 1), name=f"{name} (phantom)"), truth, as_voxel(deepest))


def _toroid(z: Array, y: Array, x: Array) -> Array:
    return np.hypot(np.hypot(y, x) - 21, z) <= 8


def _one_arm_bridge(z: Array, y: Array, x: Array) -> Array:
    """A thin span that ends in a thick arm."""
    span = (abs(z) < 3) & (abs(y) < 3) & (abs(x) < 28)
    return span | (abs(z) < 9) & (abs(y) < 24) & (abs(x - 20) < 8)


def _two_arm_bridge(z: Array, y: Array, x: Array) -> Array:
    return _one_arm_bridge(z, y, x) | _one_arm_bridge(z, y, -x)


def _highway(z: Array, y: Array, x: Array) -> Array:
    """Two roads that cross at different heights, and the ramp that winds from one to the other."""
    lower = (abs(z + 12) < 3) & (abs(y) < 6) & (abs(x) < 31)
    upper = (abs(z - 12) < 3) & (abs(x) < 6) & (abs(y) < 31)
    turn = np.arctan2(y, x) % (2 * np.pi) / (1.5 * np.pi)
    ramp = (abs(np.hypot(y, x) - 23) < 4) & (abs(z + 12 - 24 * turn) < 3) & (turn <= 1)
    return lower | upper | ramp


def _curved_tube(z: Array, y: Array, x: Array) -> Array:
    """Two turns of a helix, of radius 3."""
    pitch, radius = 24, 20
    height = (z - pitch * np.arctan2(y, x) / (2 * np.pi) + pitch / 2) % pitch - pitch / 2
    across = height * np.cos(np.arctan(pitch / (2 * np.pi * radius)))
    return (np.hypot(np.hypot(y, x) - radius, across) <= 3) & (abs(z - height) <= pitch)


SHAPES: dict[str, Callable[[Array, Array, Array], Array]] = {
    "toroid": _toroid,
    "one-arm bridge": _one_arm_bridge,
    "two-arm bridge": _two_arm_bridge,
    "highway": _highway,
    "curved tube": _curved_tube,
}
