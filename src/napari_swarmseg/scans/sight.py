"""What the user sees under the pointer in the 3D view."""

import numpy as np
from napari.layers import Image

from napari_swarmseg.sources import levels_of, sliceable
from swarmseg.geometry import Array

_STEP = 0.5
"""Between two samples of a ray, in voxels."""
_PEAK_DEPTH = 0.25
"""A peak is what lies within this share of the ray's range from its top."""


def seen_along(layer: Image, point: Array, direction: Array) -> Array | None:
    """The point of the layer that gives a ray its colour, or None if the ray shows nothing."""
    shape = np.array(layer.data.shape[: layer.ndim])
    direction = direction / np.linalg.norm(direction)
    reach = np.linalg.norm(shape[direction != 0])
    distances = (shape / 2 - point) @ direction + np.arange(-reach, reach, _STEP)
    ray = np.floor(point + distances[:, None] * direction + 0.5).astype(int)
    ray = ray[((ray >= 0) & (ray < shape)).all(axis=1)]
    if not len(ray):
        return None
    if layer.depiction == "plane":
        heights = (ray[:, -3:] - layer.plane.position) @ layer.plane.normal
        return ray[abs(heights).argmin()] if abs(heights).min() <= 1 else None
    sample = _seen(layer, _values(layer, ray, shape))
    return None if sample is None else ray[sample]


def _values(layer: Image, ray: Array, shape: Array) -> Array:
    level = sliceable(levels_of(layer)[layer.data_level])
    where = tuple((ray * level.shape[: layer.ndim] // shape).T)
    values = np.asarray(getattr(level, "vindex", level)[where], float)
    return values[:, :3].mean(axis=1) if layer.rgb else values


def _seen(layer: Image, values: Array) -> int | None:
    low, high = layer.contrast_limits
    if layer.rendering == "iso":
        inside = values >= layer.iso_threshold
        return _middle_of_run(inside, int(inside.argmax()), reach=4) if inside.any() else None
    light = (values - low) / (high - low)
    light = np.nan_to_num(1 - light if layer.rendering == "minip" else light, posinf=0, neginf=0)
    shown = light.clip(0, 1)
    if not shown.any():
        return None
    if layer.rendering == "attenuated_mip":
        light = shown * np.exp(-layer.attenuation * _STEP * shown.cumsum())
    elif layer.rendering == "translucent":
        light = shown * np.cumprod(np.r_[1, 1 - shown[:-1]])
    # The very brightest voxel is often noise on an object's edge, and its middle is safer.
    is_peak = light >= light.max() - _PEAK_DEPTH * np.ptp(light)
    return _middle_of_run(is_peak, int(light.argmax()), reach=len(light))


def _middle_of_run(is_in: Array, member: int, reach: int) -> int:
    gaps = np.flatnonzero(~is_in)
    first = gaps[gaps < member].max(initial=-1) + 1
    last = gaps[gaps > member].min(initial=len(is_in)) - 1
    return int(first + min(last, first + reach)) // 2
