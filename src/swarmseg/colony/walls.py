"""Look out from an anthill along rays, for the wall that encloses it.

A wall is a tolerance around the intensity inside, which most rays exceed at once and by far. Noise
and texture exceed a tolerance too, but only just.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from swarmseg.geometry import Array

REACH = 24
"""The length of a ray, in samples."""

_TOLERANCES = 0.8 ** np.arange(28)
"""As shares of the largest departure that any ray meets."""
_LEAST_TOLERANCE = 2.5
"""In standard deviations of the noise."""
_SMOOTHEST = 0.15
"""Roughness below this share of the tolerance makes a wall no better."""
_CLEAR = 0.6
"""The quality of a wall that surely encloses an object, whatever lies farther out."""
_SAME_WALL = 3.0
"""Walls whose heights differ by less than this factor may be one."""


@dataclass(frozen=True)
class Wall:
    quality: float
    """From 0 to 1: the share of rays that it stops, less for a rough inside."""
    inside: float
    darker: float | None
    """The intensity beyond it, where that is lower than inside."""
    brighter: float | None
    darker_share: float
    """The share of the stopped rays that meet something darker."""


def profiles_from(values: Array, start: Array) -> Array:
    """The values along rays, shape (rays, REACH). They are NaN beyond the array."""
    voxels = start + _rays(is_flat=len(values) == 1)
    is_inside: Array = np.asarray(((voxels >= 0) & (voxels < values.shape)).all(axis=-1))
    z, y, x = np.moveaxis(voxels * is_inside[..., None], -1, 0)
    return np.where(is_inside, values[z, y, x], np.nan)


def best_wall(profiles: Array, noise: float, blur: float, nearest: int) -> Wall | None:
    """The clearest wall from `nearest` samples on, given the profiles' noise and blur."""
    inside, found = float(profiles[0, 0]), None
    for _ in range(2):  # The second time, the intensity inside is known from many voxels.
        if found := _best_around(profiles, inside, noise, blur, nearest):
            inside = found.inside
    return found


def innermost(qualities: Array, heights: Array) -> int:
    """The best wall, but not one behind a clear and far lower one, as an organ's is to a lesion."""
    lowest = heights[qualities >= _CLEAR].min(initial=np.inf)
    return int(np.where(heights <= _SAME_WALL * lowest, qualities, 0).argmax())


def _best_around(
    profiles: Array, inside: float, noise: float, blur: float, nearest: int
) -> Wall | None:
    departure = np.nan_to_num(profiles - inside)
    farthest = np.maximum.accumulate(abs(departure), axis=1)
    tolerances = farthest.max() * _TOLERANCES[2:]
    tolerances = tolerances[tolerances > _LEAST_TOLERANCE * noise, None]
    if not len(tolerances):
        return None
    # From here on the axes are tolerance and ray.
    rays = np.arange(len(profiles))
    exits = (farthest <= tolerances[..., None]).sum(axis=-1)
    is_stopped = (exits < REACH) & (exits >= nearest)
    beyond = np.minimum(exits + 2 + 2 * blur + 0.2 * exits, REACH - 1).astype(int)
    heights = np.where(is_stopped, farthest[rays, beyond], np.inf)
    middles = np.sort(heights)[np.arange(len(heights)), (is_stopped.sum(axis=1) - 1) // 2]
    steepness = np.clip((heights / tolerances - 1.2) / 0.6, 0, 1) * is_stopped
    # The right tolerance is half of the wall's height.
    halfway = np.exp(-2 * np.log2(middles / (2 * tolerances[:, 0])) ** 2)
    last_inside = np.maximum(exits - 1 - int(blur), 0)
    squares = np.cumsum(departure**2, axis=1)[rays, last_inside].sum(axis=1)
    samples = np.cumsum(~np.isnan(profiles), axis=1)[rays, last_inside].sum(axis=1)
    roughness = np.maximum(np.sqrt(squares / samples), noise) / tolerances[:, 0]
    quality = steepness.mean(axis=1) * halfway * _SMOOTHEST / np.hypot(roughness, _SMOOTHEST)
    best = innermost(quality, tolerances[:, 0])
    if not quality[best] > 0:
        return None

    is_darker = departure[rays, np.minimum(exits[best], REACH - 1)] < 0
    darker, brighter = (
        heights[best, (steepness[best] > 0.5) & side] for side in (is_darker, ~is_darker)
    )
    darker_share = len(darker) / max(1, len(darker) + len(brighter))
    return Wall(
        # The slope between two objects has a darker and a brighter side, too.
        float(quality[best]) * max(darker_share, 1 - darker_share),
        float(np.nanmedian(profiles[np.arange(REACH) <= last_inside[best, :, None]])),
        inside - float(np.median(darker)) if len(darker) else None,
        inside + float(np.median(brighter)) if len(brighter) else None,
        darker_share,
    )


@cache
def _rays(is_flat: bool) -> Array:
    """Offsets of shape (rays, REACH, 3), towards each voxel on the surface of a cube."""
    side = 8 if is_flat else 2
    span = range(-side, side + 1)
    targets = np.array(list(product([0] if is_flat else span, span, span)))
    targets = targets[abs(targets).max(axis=1) == side]
    return np.round(targets[:, None] / side * np.arange(REACH)[:, None]).astype(int)
